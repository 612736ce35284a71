package optimizer

import (
	"math/big"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// unwrapCasts compares in the narrower type when a cast only widens, so that
// no row is cast and a scan can use its statistics.
//
//	cast(a AS BIGINT) = 5L  =>  a = 5
//	cast(a AS DECIMAL(11,1)) < 2.5  =>  a <= 2
func unwrapCasts(_ *optimizer, e expr.Expr) expr.Expr {
	switch n := e.(type) {
	case *expr.Compare:
		if arg, ok := widened(n.Left); ok {
			value, exact := roundDown(n.Right, arg.Type())
			switch {
			case value == nil:
			case exact:
				return expr.NewCompare(n.Op, arg, value)
			case n.Op == expr.Lt || n.Op == expr.Le:
				return expr.NewCompare(expr.Le, arg, value)
			case n.Op == expr.Gt || n.Op == expr.Ge:
				return expr.NewCompare(expr.Gt, arg, value)
			}
		}
	case *expr.In:
		if arg, ok := widened(n.Args[0]); ok {
			args := []expr.Expr{arg}
			for _, item := range n.Args[1:] {
				value, exact := roundDown(item, arg.Type())
				if !exact {
					return e
				}
				args = append(args, value)
			}
			return &expr.In{Args: args}
		}
	}
	return e
}

// widened returns x if e casts the exact number x to a type that holds all its values.
func widened(e expr.Expr) (expr.Expr, bool) {
	c, ok := e.(*expr.Call)
	if !ok || c.Fn.Name != "cast" {
		return nil, false
	}
	whole, scale, ok := digits(c.Args[0].Type())
	if !ok {
		return nil, false
	}
	const exactInDouble = 15
	if c.T == types.DoubleType {
		return c.Args[0], scale == 0 && whole <= exactInDouble
	}
	toWhole, toScale, ok := digits(c.T)
	if c.T.IsIntegral() && !c.Args[0].Type().IsIntegral() {
		toWhole-- // an integer type holds only some numbers of its greatest length
	}
	return c.Args[0], ok && toWhole >= whole && toScale >= scale
}

// digits returns the most digits of an exact number before and after the point.
func digits(t types.DataType) (whole, scale int, ok bool) {
	switch t.Kind() {
	case types.KindByte:
		return 3, 0, true
	case types.KindShort:
		return 5, 0, true
	case types.KindInteger:
		return 10, 0, true
	case types.KindLong:
		return 19, 0, true
	case types.KindDecimal:
		return t.Precision() - t.Scale(), t.Scale(), true
	default:
		return 0, 0, false
	}
}

// roundDown returns the greatest value of type t that is not above the literal
// e, and whether they are equal. It returns nil if e is no number within t's range.
func roundDown(e expr.Expr, t types.DataType) (value expr.Expr, exact bool) {
	l, ok := e.(*expr.Literal)
	if !ok || l.Nullable() {
		return nil, false
	}
	number := new(big.Rat)
	switch from := l.Type(); {
	case from == types.DoubleType:
		if number.SetFloat64(vector.Values[float64](l.Value)[0]) == nil {
			return nil, false
		}
	case from.IsIntegral():
		number.SetInt64(l.Value.Int(0))
	default:
		d := l.Value.Decimal(0)
		unscaled := new(big.Int).Lsh(big.NewInt(d.Hi), 64)
		number.SetFrac(unscaled.Add(unscaled, new(big.Int).SetUint64(d.Lo)), powerOfTen(from.Scale()))
	}
	whole, scale, _ := digits(t)
	scaled := new(big.Int).Mul(number.Num(), powerOfTen(scale))
	floor, rest := new(big.Int).DivMod(scaled, number.Denom(), new(big.Int))
	out := vector.Make(t, 1)
	switch {
	case !floor.IsInt64() || floor.CmpAbs(powerOfTen(whole+scale)) >= 0:
		return nil, false
	case !t.IsIntegral():
		out.SetDecimal(0, decimal.Int128{Hi: floor.Int64() >> 63, Lo: uint64(floor.Int64())})
	case floor.BitLen() < 8*out.Layout.Width():
		out.SetInt(0, floor.Int64())
	default:
		return nil, false
	}
	return &expr.Literal{Value: out}, rest.Sign() == 0
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
