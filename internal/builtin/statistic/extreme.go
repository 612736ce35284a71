package statistic

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "max_by", Params: "x, y", Help: "The x of the row with the greatest y.", Bind: extremeBy(1)},
		{Name: "min_by", Params: "x, y", Help: "The x of the row with the least y.", Bind: extremeBy(-1)},
	}...)
}

func extremeBy(sign int) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		if !cast.IsOrderable(c.Type(1)) {
			return nil, c.Mismatch("INVALID_ORDERING_TYPE", "%s has no order", c.Type(1).SQL())
		}
		state := types.StructType(types.Field{Name: "x", Type: c.Type(0), Nullable: true}, types.Field{Name: "y", Type: c.Type(1), Nullable: true})
		return aggregate(c, c.Type(0), expr.AggregateFunction{
			State: state, Ordered: true,
			New: func() expr.Accumulator { return &extremes{sign: sign, best: vector.New(state)} },
		}, c.Args...), nil
	}
}

// extremes keeps the pair with the extreme y of each group; of equals, the last.
type extremes struct {
	sign    int
	best    *vector.Vector // a struct of x and y, both NULL in an empty group
	compact int64          // the size of best when it last held no replaced strings or elements
	rows    []int32
}

func (e *extremes) Size() int64 { return e.best.Size() }

func (e *extremes) Resize(groups int) {
	if groups == 0 {
		e.best.Reset(0)
	}
	for i := e.best.Grow(groups - e.best.Len); i < groups; i++ {
		e.best.Kids[0].SetNull(i)
		e.best.Kids[1].SetNull(i)
	}
}

func (e *extremes) Update(groups []int32, args []*vector.Vector) error {
	x, y := e.best.Kids[0], e.best.Kids[1]
	e.rows = kernel.DropNulls(args[1], append(e.rows[:0], vector.Sequence(len(groups))...))
	switch y.Layout {
	case vector.Int32:
		e.rows = improve[int32](y, args[1], groups, e.rows, e.sign)
	case vector.Int64:
		e.rows = improve[int64](y, args[1], groups, e.rows, e.sign)
	case vector.Float64:
		e.rows = improve[float64](y, args[1], groups, e.rows, e.sign)
	default:
		e.rows = improveAny(y, args[1], groups, e.rows, e.sign)
	}
	for _, i := range e.rows {
		x.CopyRow(int(groups[i]), args[0], int(i))
	}
	const slack = 1 << 20
	if e.best.Size() > 4*e.compact+slack {
		live := vector.New(e.best.Type)
		live.AppendRows(e.best, nil)
		e.best, e.compact = live, live.Size()
	}
	return nil
}

// improve gives each group in best the extreme of its rows of keys, and returns the rows that have that value.
func improve[T vector.Number](best, keys *vector.Vector, groups, rows []int32, sign int) []int32 {
	values, offered := vector.Values[T](best), vector.Values[T](keys)
	empty := best.Nulls
	n := 0
	for _, i := range rows {
		if g := groups[i]; empty != nil && empty[g] || sign*cmpNumbers(offered[i], values[g]) >= 0 {
			values[g], rows[n] = offered[i], i
			n++
			if empty != nil {
				empty[g] = false
			}
		}
	}
	return slices.DeleteFunc(rows[:n], func(i int32) bool { return cmpNumbers(offered[i], values[groups[i]]) != 0 })
}

// improveAny is improve for keys of any type. It also returns rows that a later one has beaten.
func improveAny(best, keys *vector.Vector, groups, rows []int32, sign int) []int32 {
	winners := rows[:0]
	for _, i := range rows {
		if g := int(groups[i]); best.IsNull(g) || sign*vector.Compare(keys, int(i), best, g) >= 0 {
			best.CopyRow(g, keys, int(i))
			winners = append(winners, i)
		}
	}
	return winners
}

// cmpNumbers orders NaN last.
func cmpNumbers[T vector.Number](a, b T) int {
	return kernel.Bit(a > b || vector.IsNaN(a)) - kernel.Bit(b > a || vector.IsNaN(b))
}

func (e *extremes) Merge(groups []int32, state *vector.Vector) error {
	return e.Update(groups, state.Kids)
}

func (e *extremes) State(out *vector.Vector, first int) error { return copyRows(out, e.best, first) }
func (e *extremes) Final(out *vector.Vector, first int) error {
	return copyRows(out, e.best.Kids[0], first)
}

func copyRows(out, from *vector.Vector, first int) error {
	n := out.Len
	out.Reset(0)
	out.AppendRange(from, first, first+n)
	return nil
}
