package eval_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Each expression is compiled once and meets many batches, so that anything left over from one shows in the next.
func TestRandomExpressionsAgreeWithARowAtATime(t *testing.T) {
	for seed := range uint64(500) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		condition := g.expr(types.BooleanType, 4)
		exprs := []expr.Expr{condition, g.expr(types.LongType, 4), g.expr(types.StringType, 3)}
		program, predicate := eval.New(exprs, input, taskOf(t)), eval.NewPredicate(condition, input, taskOf(t))
		dictionary := words("x", "", "y")
		for range 6 {
			batch, rows := g.batch(dictionary)
			results, err := pick(g, program.Run, program.RunEncoded)(batch)
			require.NoError(t, err, "seed %d", seed)
			for i, e := range exprs {
				want := []string{}
				for _, r := range batch.Live() {
					want = append(want, rows[r].value(e))
				}
				require.Equal(t, want, texts(results[i]), "seed %d: %s", seed, e)
			}

			want := append([]int32{}, batch.Live()...)
			want = slices.DeleteFunc(want, func(r int32) bool { return rows[r].value(condition) != "true" })
			got, err := predicate.Select(batch)
			require.NoError(t, err, "seed %d", seed)
			require.Equal(t, want, got, "seed %d: %s", seed, condition)
		}
	}
}

// row is the model: it has the texts of the input's columns, and evaluates by SQL's definitions.
type row [3]string

func (r row) value(e expr.Expr) string {
	var args []string
	for _, child := range e.Children() {
		args = append(args, r.value(child))
	}
	switch e := e.(type) {
	case *expr.Column:
		return r[slices.Index(input, e)]
	case *expr.Literal:
		return texts(e.Value)[0]
	case *expr.Try: // The generator puts each division right inside a Try, so a failure is a NULL.
		return args[0]
	case *expr.Call:
		if slices.Contains(args, null) || args[1] == "0" {
			return null
		}
		return strconv.FormatInt(number(args[0])/number(args[1]), 10)
	case *expr.Case:
		for ; len(args) > 1; args = args[2:] {
			if args[0] == "true" {
				return args[1]
			}
		}
		return args[0]
	case *expr.Coalesce:
		return append(slices.DeleteFunc(args, func(arg string) bool { return arg == null }), null)[0]
	case *expr.Compare:
		return compared(e.Op, e.Left.Type(), args[0], args[1])
	case *expr.In:
		for i, item := range args[1:] {
			args[1+i] = compared(expr.Eq, e.Args[0].Type(), args[0], item)
		}
		return connected(args[1:], true)
	case *expr.And:
		return connected(args, false)
	case *expr.Or:
		return connected(args, true)
	case *expr.Not:
		return map[string]string{"true": "false", "false": "true", null: null}[args[0]]
	case *expr.IsNull:
		return strconv.FormatBool(args[0] == null)
	}
	panic("the model lacks " + e.String())
}

func compared(op expr.CompareOp, t types.DataType, x, y string) string {
	if op == expr.Same {
		return strconv.FormatBool(x == y)
	}
	if x == null || y == null {
		return null
	}
	order := cmp.Compare(x, y)
	if t == types.LongType {
		order = cmp.Compare(number(x), number(y))
	}
	return strconv.FormatBool(map[expr.CompareOp]bool{
		expr.Eq: order == 0, expr.Ne: order != 0,
		expr.Lt: order < 0, expr.Le: order <= 0,
		expr.Gt: order > 0, expr.Ge: order >= 0,
	}[op])
}

// connected is OR if true decides, and AND if false does.
func connected(operands []string, decisive bool) string {
	switch {
	case slices.Contains(operands, strconv.FormatBool(decisive)):
		return strconv.FormatBool(decisive)
	case slices.Contains(operands, null):
		return null
	}
	return strconv.FormatBool(!decisive)
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) long() int64 {
	return pick[int64](g, 0, 0, 1, 2, 3, -1, math.MinInt64, math.MaxInt64)
}

// batch returns some rows, and a batch of them that may have NULLs, a selection and a dictionary.
func (g generator) batch(dictionary *vector.Vector) (*vector.Batch, []row) {
	n, nullShare := 1+g.IntN(40), pick(g, 0, 0.3, 1)
	as, bs, codes := make([]string, n), make([]string, n), make([]int32, n)
	for i := range n {
		as[i], bs[i], codes[i] = strconv.FormatInt(g.long(), 10), strconv.FormatInt(g.long(), 10), g.Int32N(3)
		if g.Float64() < nullShare {
			as[i] = null
		}
		if g.Float64() < nullShare/2 {
			bs[i] = null
		}
		if g.Float64() < nullShare {
			codes[i] = -1
		}
	}
	var scratch *vector.Vector
	strings := encoded(dictionary, codes...)
	batch := batchOf(longs(as...), longs(bs...), pick(g, strings, strings.Flat(&scratch)))
	if g.IntN(2) == 0 {
		batch.Sel = slices.DeleteFunc(slices.Clone(vector.Sequence(n)), func(int32) bool { return g.IntN(2) == 0 })
	}
	rows := make([]row, n)
	for i, text := range texts(strings) {
		rows[i] = row{as[i], bs[i], text}
	}
	return batch, rows
}

func (g generator) leaf(t types.DataType) expr.Expr {
	switch {
	case g.IntN(12) == 0:
		return expr.Null(t)
	case t == types.LongType:
		return pick[expr.Expr](g, a, b, expr.Long(g.long()))
	case t == types.StringType:
		return pick[expr.Expr](g, s, expr.Str(pick(g, "x", "", "z")))
	}
	return expr.NewCompare(expr.CompareOp(g.IntN(int(expr.Same)+1)), a, expr.Long(g.long()))
}

func (g generator) expr(t types.DataType, depth int) expr.Expr {
	if depth == 0 || g.IntN(6) == 0 {
		return g.leaf(t)
	}
	of := func(t types.DataType) expr.Expr { return g.expr(t, depth-1) }
	boolean, operand := types.BooleanType, pick(g, types.LongType, types.StringType)
	switch choice := g.IntN(8); {
	case choice == 0:
		return &expr.Case{Args: []expr.Expr{of(boolean), of(t), of(boolean), of(t), of(t)}}
	case choice == 1 || t == types.StringType && choice < 5:
		return &expr.Coalesce{Args: []expr.Expr{of(t), of(t), of(t)}}
	case t == types.StringType:
		return expr.If(of(boolean), of(t), of(t))
	case t == types.LongType:
		return &expr.Try{Arg: divide(of(t), of(t), g.IntN(2) == 0)}
	case choice == 2:
		return expr.NewCompare(expr.CompareOp(g.IntN(int(expr.Same)+1)), of(operand), of(operand))
	case choice == 3:
		return &expr.In{Args: []expr.Expr{of(operand), g.leaf(operand), g.leaf(operand), g.leaf(operand)}}
	case choice == 4:
		return &expr.And{Args: []expr.Expr{of(t), of(t), of(t)}}
	case choice == 5:
		return &expr.Or{Args: []expr.Expr{of(t), of(t), of(t)}}
	case choice == 6:
		return &expr.Not{Arg: of(t)}
	}
	return &expr.IsNull{Arg: of(operand)}
}
