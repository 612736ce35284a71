package eval_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func TestKernelsMeetOnlyLiveRows(t *testing.T) {
	batch := batchOf(longs("1", null, "3", "4"))
	batch.Sel = []int32{0, 1, 3}
	for strict, want := range map[bool][]string{true: {"1", "4"}, false: {"1", null, "4"}} {
		var seen []string
		got := run(t, compile(t, spy(expr.Function{Strict: strict}, a, &seen)), batch)
		assert.Equal(t, []string{"1", null, "4"}, got)
		assert.Equal(t, want, seen, "strict: %t", strict)
	}
}

func TestWhatLiesUnderANullRaisesNoError(t *testing.T) {
	got := run(t, compile(t, divide(a, b, true)), batchOf(longs("6", "6"), longs(null, "2")))
	assert.Equal(t, []string{null, "3"}, got)
}

func TestANullArgumentSparesTheLaterOnes(t *testing.T) {
	e := divide(a, divide(expr.Long(4), b, false), false)
	assert.Equal(t, []string{null, "3"}, run(t, compile(t, e), batchOf(longs(null, "6"), longs("0", "2"))))
}

func TestABranchRunsOnlyOnTheRowsThatReachIt(t *testing.T) {
	var seen []string
	watched := spy(expr.Function{}, b, &seen)
	aIsOne, bIsPositive := expr.NewCompare(expr.Eq, a, expr.Long(1)), expr.NewCompare(expr.Gt, watched, expr.Long(0))
	for _, c := range []struct {
		e    expr.Expr
		want []string
	}{
		{expr.If(aIsOne, watched, a), []string{"10"}},
		{expr.If(aIsOne, a, watched), []string{"20", "30"}},
		{&expr.Coalesce{Args: []expr.Expr{a, watched}}, []string{"30"}},
		{expr.AllOf(aIsOne, bIsPositive), []string{"10", "30"}},
		{expr.AnyOf(aIsOne, bIsPositive), []string{"20", "30"}},
	} {
		seen = nil
		run(t, compile(t, c.e), batchOf(longs("1", "2", null), longs("10", "20", "30")))
		assert.Equal(t, c.want, seen, "%s", c.e)
	}
}

func TestAnErrorHasThePositionOfItsCall(t *testing.T) {
	inner := divide(a, b, false)
	outer := divide(inner, a, false)
	inner.Pos, outer.Pos = types.Position{Line: 2}, types.Position{Line: 1}
	for _, dividends := range []*vector.Vector{longs("1", "1"), longs(null, "1")} {
		_, err := compile(t, outer).Run(batchOf(dividends, longs("1", "0")))
		var failure *types.Error
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, 2, failure.Position.Line)
	}
}

func TestTryCatchesOnlyTheErrorsOfValues(t *testing.T) {
	batch := batchOf(longs("1", "2", "3", "2", "5"))
	caught := &expr.Try{Arg: failing(a, "2", types.Errorf("CAST_OVERFLOW", "too large"))}
	assert.Equal(t, []string{"1", null, "3", null, "5"}, run(t, compile(t, caught), batch))
	for _, cause := range []error{context.Canceled, types.Errorf("INTERNAL_ERROR", "a fault of ours")} {
		_, err := compile(t, &expr.Try{Arg: failing(a, "2", cause)}).Run(batch)
		assert.ErrorContains(t, err, cause.Error())
	}
}

func TestAColumnThatIsNotInTheInputIsAnError(t *testing.T) {
	_, err := compile(t, a.Fresh()).Run(batchOf(longs("1")))
	assert.ErrorContains(t, err, "INTERNAL_ERROR")
}

func TestAPredicateNeedsOnlyTheColumnsThatItLists(t *testing.T) {
	p := eval.NewPredicate(expr.NewCompare(expr.Gt, b, expr.Long(5)), input, taskOf(t))
	assert.Equal(t, []int{1}, p.Columns)
	rows, err := p.Select(batchOf(nil, longs("1", null)))
	require.NoError(t, err)
	assert.Equal(t, []int32{}, rows, "nil would stand for all rows")
}

func TestALambdaSeesTheColumnsOfItsOwnRow(t *testing.T) {
	// apply(a, x -> x / b), in a branch and with a NULL, so that the kernel's rows are not the batch's.
	x := expr.NewColumn("x", types.LongType, false)
	apply := &expr.Function{Name: "apply", Strict: true, New: func(env *expr.Env) expr.Kernel {
		return func(out *vector.Vector, args []*vector.Vector) error {
			results, err := env.Lambdas[1](args[:1], vector.Sequence(out.Len))
			if err == nil {
				out.Gather(results, nil)
			}
			return err
		}
	}}
	call := expr.NewCall(apply, types.LongType, a, &expr.Lambda{Params: []*expr.Column{x}, Body: divide(x, b, false)})
	e := expr.If(expr.NewCompare(expr.Eq, b, expr.Long(0)), expr.Long(-1), call)
	batch := batchOf(longs("12", null, "12", "12"), longs("0", "2", "3", "4"))
	assert.Equal(t, []string{"-1", null, "4", "3"}, run(t, compile(t, e), batch))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := eval.New([]expr.Expr{e}, input, &expr.Task{Context: cancelled}).Run(batch)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAConstantIsRefusedBeforeItGrowsTooLarge(t *testing.T) {
	taking := func(bytes int64) expr.Expr {
		kernel := func(out *vector.Vector, _ []*vector.Vector) error {
			out.Expect(bytes)
			out.SetStr(0, "done")
			return nil
		}
		return expr.NewCall(&expr.Function{Name: "taking", New: expr.Stateless(kernel)}, types.StringType)
	}
	value, err := eval.Constant(t.Context(), taking(eval.MaxConstantBytes/4))
	require.NoError(t, err)
	assert.Equal(t, []string{"done"}, texts(value))
	_, err = eval.Constant(t.Context(), taking(eval.MaxConstantBytes+1))
	assert.ErrorContains(t, err, "EXCEED_LIMIT_LENGTH")
}
