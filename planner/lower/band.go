package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// This file finds bounds in conditions on the difference of two values. The bounds may let more pairs
// through than the condition, which is still tested, but never fewer.
//
//	abs(a.x - b.x) < c  =>  a.x <= b.x + c AND a.x >= b.x - c

// band is a condition that keeps a difference on one side of a width, or on both.
type band struct {
	difference   *expr.Call
	width        expr.Expr
	below, above bool // the difference is at most the width; it is at least the width, or if both, its negative
}

// bandOf returns a comparison as a band.
func bandOf(e expr.Expr) (b band, ok bool) {
	c, ok := e.(*expr.Compare)
	if !ok || c.Op == expr.Ne || c.Op == expr.Same || c.Op == expr.Eq {
		return b, false
	}
	for _, c := range [...]*expr.Compare{c, expr.NewCompare(c.Op.Flip(), c.Right, c.Left)} {
		call, _ := c.Left.(*expr.Call)
		b = band{width: c.Right, below: c.Op == expr.Lt || c.Op == expr.Le}
		b.above = !b.below
		if call != nil && call.Fn.Name == "abs" && b.below {
			call, _ = call.Args[0].(*expr.Call)
			b.above = true
		}
		if call != nil && len(call.Args) == 2 && (call.Fn.Name == "-" || call.Fn.Name == "datediff") {
			b.difference = call
			return b, true
		}
	}
	return b, false
}

// bandBounds returns the bounds that follow from one of the terms of a conjunction, if it is a band.
func (s sides) bandBounds(term expr.Expr, terms []expr.Expr) (bounds []physical.Comparison) {
	b, ok := bandOf(term)
	if !ok {
		return nil
	}
	m, ok := measureOf(b.difference)
	if !ok || m.needsBothEnds && !b.isClosedBy(terms) {
		return nil
	}
	x, y := b.difference.Args[0], b.difference.Args[1]
	add := func(op expr.CompareOp, direction, sign int64) {
		// The width goes with the operand whose input it reads.
		if c, ok := s.across(op, x, m.shifted(y, b.width, sign, direction)); ok {
			bounds = append(bounds, c)
		} else if c, ok := s.across(op, m.shifted(x, b.width, -sign, -direction), y); ok {
			bounds = append(bounds, c)
		}
	}
	switch {
	case b.below && b.above:
		add(expr.Le, 1, 1)
		add(expr.Ge, -1, -1)
	case b.below:
		add(expr.Le, 1, 1)
	default:
		add(expr.Ge, -1, 1)
	}
	return bounds
}

// isClosedBy reports whether the terms keep b's difference between two numbers.
func (b band) isClosedBy(terms []expr.Expr) bool {
	below, above := b.below && b.above, b.below && b.above // Under abs, the width itself decides about NaN.
	for _, term := range terms {
		if other, ok := bandOf(term); ok && expr.Equal(other.difference, b.difference) && isFinite(other.width) {
			below, above = below || other.below, above || other.above
		}
	}
	return below && above
}

// isFinite reports whether e is known to be neither infinite nor NaN.
func isFinite(e expr.Expr) bool {
	if !e.Type().IsFloating() {
		return true
	}
	l, ok := e.(*expr.Literal)
	return ok && math.Abs(l.Value.Float(0)) <= math.MaxFloat64
}

// measure says how a difference relates to the stored values of its operands.
type measure struct {
	unit  int64 // the difference of two operands that are 1 apart
	slack int64 // by how much it may be off, as a distance of operands
	// needsBothEnds means that a difference may come out far from the true one: as NaN, or wrapped around.
	needsBothEnds bool
}

// measureOf reports false for a difference that does not grow with the distance of its operands.
func measureOf(difference *expr.Call) (m measure, ok bool) {
	x, y, t := difference.Args[0].Type(), difference.Args[1].Type(), difference.T
	m.unit = 1
	switch {
	case x.Kind() != y.Kind():
		return m, false
	case t.IsFloating(), difference.Fn.Name == "datediff":
		m.needsBothEnds = true
		return m, true
	case x.IsIntegral():
		return m, !difference.Fn.Total // Without ANSI mode it wraps around.
	case x.Kind() == types.KindDecimal:
		short := func(d types.DataType) bool { return vector.LayoutOf(d).IsInteger() && d.Scale() == t.Scale() }
		return m, short(x) && short(y) && short(t)
	case t.Kind() != types.KindDayTimeInterval:
		return m, false
	case x == types.DateType:
		return measure{unit: calendar.MicrosPerDay, slack: 1}, true
	case x == types.TimestampType && !isInUTC(difference.Fn):
		// It is a difference of local times, and two offsets of a zone are at most 36 hours apart.
		m.slack = 36 * calendar.MicrosPerDay / 24
	}
	return m, x == types.TimestampType || x == types.TimestampNTZType
}

// isInUTC reports whether a function of timestamps was bound in UTC. Its key is its zone and its ANSI mode.
func isInUTC(f *expr.Function) bool {
	return slices.ContainsFunc([]string{"UTC", "Etc/UTC", "GMT", "Z"}, func(zone string) bool {
		return f.Key == fmt.Sprint(zone, true) || f.Key == fmt.Sprint(zone, false)
	})
}

// shifted returns x + sign * width as a bigint or a double. It never fails, and errs only upward if direction
// is 1, or downward if it is -1.
func (m measure) shifted(x, width expr.Expr, sign, direction int64) expr.Expr {
	fn := &expr.Function{Name: "+", Key: fmt.Sprint("band", m, direction), Strict: true, Cheap: true, Total: true}
	if sign < 0 {
		fn.Name = "-"
	}
	if x.Type().IsFloating() {
		fn.New = expr.Stateless(shiftFloats(float64(sign), float64(direction)))
		return expr.NewCall(fn, types.DoubleType, x, width)
	}
	fn.New = func(*expr.Env) expr.Kernel { return m.shiftIntegers(sign, direction) }
	return expr.NewCall(fn, types.LongType, x, width)
}

func (m measure) shiftIntegers(sign, direction int64) expr.Kernel {
	var scratch [2][]int64
	return func(out *vector.Vector, args []*vector.Vector) error {
		xs, widths := kernel.Int64s(args[0], &scratch[0]), kernel.Int64s(args[1], &scratch[1])
		for i, shifted := 0, vector.Values[int64](out); i < len(shifted); i++ {
			width := widths[i]
			if m.unit != 1 {
				width /= m.unit
			}
			moved, exact := addExactly(xs[i], sign*width)
			moved, stillExact := addExactly(moved, direction*m.slack)
			if shifted[i] = moved; !exact || !stillExact || width == math.MinInt64 {
				shifted[i] = math.MaxInt64 ^ direction>>1 // the end of the range in that direction
			}
		}
		return nil
	}
}

func addExactly(x, y int64) (sum int64, ok bool) { return x + y, (x+y > x) == (y > 0) }

func shiftFloats(sign, direction float64) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		rounding := 0x1p-50 // a few times what the subtraction and this sum can be off by
		if args[0].Layout == vector.Float32 {
			rounding = 0x1p-21
		}
		farthest := math.Inf(-1)
		if direction > 0 {
			farthest = math.NaN() // It sorts last.
		}
		for i, shifted := 0, vector.Values[float64](out); i < len(shifted); i++ {
			x, width := args[0].Float(i), args[1].Float(i)
			shifted[i] = x + sign*width + direction*rounding*(math.Abs(x)+math.Abs(width))
			if math.IsNaN(shifted[i]) || math.IsInf(shifted[i], 0) {
				shifted[i] = farthest
			}
		}
		return nil
	}
}
