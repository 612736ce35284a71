package numeric_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	_ "github.com/gosql-engine/gosql/internal/builtin/library"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func exactType(r *rand.Rand) types.DataType {
	if r.IntN(2) == 0 {
		return []types.DataType{types.ByteType, types.ShortType, types.IntegerType, types.LongType}[r.IntN(4)]
	}
	precision := 1 + r.IntN(38)
	return types.DecimalType(precision, r.IntN(precision+1))
}

// limit returns the largest unscaled value of t.
func limit(t types.DataType) decimal.Int128 {
	if t.IsIntegral() {
		return decimal.FromInt64(1<<(8*vector.LayoutOf(t).Width()-1) - 1)
	}
	return decimal.Pow10(t.Precision()).Sub(decimal.FromInt64(1))
}

// column returns values of about one size, so that some batches take each fast path.
func column(r *rand.Rand, t types.DataType, rows int) *vector.Vector {
	v, most := vector.Make(t, rows), limit(t).Big()
	most.Rsh(most, r.UintN(2)*r.UintN(uint(most.BitLen())))
	for i := range rows {
		n := new(big.Int).Mul(most, big.NewInt(min(max(r.Int64N(2400)-1200, -1000), 1000)))
		x, _ := decimal.FromBig(n.Quo(n, big.NewInt(1000)))
		if v.SetDecimal(i, x); r.IntN(20) == 0 {
			v.SetNull(i)
		}
	}
	return v
}

func rational(v *vector.Vector, i int) *big.Rat {
	return new(big.Rat).SetFrac(v.Decimal(i).Big(), decimal.Pow10(v.Type.Scale()).Big())
}

func TestExactArithmeticAgreesWithRationals(t *testing.T) {
	const rows = 8
	r, q := rand.New(rand.NewPCG(5, 6)), &builtin.QueryContext{Context: t.Context()}
	operators := []struct {
		name  string
		exact func(z, x, y *big.Rat) *big.Rat
	}{{"try_add", (*big.Rat).Add}, {"try_subtract", (*big.Rat).Sub}, {"try_multiply", (*big.Rat).Mul}, {"try_divide", (*big.Rat).Quo}}
	for round := range 4000 {
		op, a, b := operators[round%len(operators)], column(r, exactType(r), rows), column(r, exactType(r), rows)
		inputs := []*expr.Column{expr.NewColumn("a", a.Type, true), expr.NewColumn("b", b.Type, true)}
		e, err := q.Build(op.name, inputs[0], inputs[1])
		require.NoError(t, err)
		if e.Type().IsFloating() {
			continue
		}
		results, err := eval.New([]expr.Expr{e}, inputs, &expr.Task{Context: t.Context()}).Run(&vector.Batch{Cols: []*vector.Vector{a, b}, Len: rows})
		require.NoError(t, err)
		for i := range rows {
			want := "NULL"
			if !a.IsNull(i) && !b.IsNull(i) && (op.name != "try_divide" || !b.Decimal(i).IsZero()) {
				want = stored(op.exact(new(big.Rat), rational(a, i), rational(b, i)), e.Type())
			}
			require.Equal(t, want, cast.Text(results[0], i, cast.AsString, q.Settings), "%s of %s %s and %s %s", op.name, a.Type, rational(a, i), b.Type, rational(b, i))
		}
	}
}

// stored returns x as a value of type t prints, or NULL if it does not fit.
func stored(x *big.Rat, t types.DataType) string {
	x.SetString(x.FloatString(t.Scale()))
	most := new(big.Rat).SetFrac(limit(t).Big(), decimal.Pow10(t.Scale()).Big())
	least := new(big.Rat).Neg(most)
	if t.IsIntegral() {
		least.Sub(least, big.NewRat(1, 1))
	}
	if x.Cmp(most) > 0 || x.Cmp(least) < 0 {
		return "NULL"
	}
	return x.FloatString(t.Scale())
}

func TestHotExpressionsNeedNoCastsOrChecks(t *testing.T) {
	q := &builtin.QueryContext{Context: t.Context()}
	price := expr.NewColumn("price", types.DecimalType(15, 2), false)
	build := func(name string, args ...expr.Expr) expr.Expr {
		e, err := q.Build(name, args...)
		require.NoError(t, err)
		return e
	}
	discounted := build("*", price, build("-", expr.Int(1), price))
	assert.False(t, expr.CanFail(discounted))
	assert.NotContains(t, build("*", discounted, price).String(), "cast")
	for _, bound := range []expr.Expr{expr.Long(24), expr.Value(types.DecimalType(3, 3), int64(55))} {
		assert.Same(t, price, build("<", price, bound).Children()[0])
	}
}
