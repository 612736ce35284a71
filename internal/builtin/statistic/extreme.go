package statistic

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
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
	for i, g := range groups {
		if group := int(g); !args[1].IsNull(i) && (y.IsNull(group) || e.sign*vector.Compare(args[1], i, y, group) >= 0) {
			x.CopyRow(group, args[0], i)
			y.CopyRow(group, args[1], i)
		}
	}
	const slack = 1 << 20
	if e.best.Size() > 4*e.compact+slack {
		live := vector.New(e.best.Type)
		live.AppendRows(e.best, nil)
		e.best, e.compact = live, live.Size()
	}
	return nil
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
