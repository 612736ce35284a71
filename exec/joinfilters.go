package exec

import (
	"context"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// fillFilters sets t.filters, for a table whose keys are indexed.
func (t *joinTable) fillFilters(task *expr.Task, op *physical.Join, columns []*expr.Column) error {
	t.filters = make([]*hashtable.IntSet, len(op.Filters))
	for i, f := range op.Filters {
		if f.Bounds != nil {
			t.filters[i] = t.rangeWithin(task, f.Bounds, columns)
		}
	}
	return parallel.Each(task.Context, len(op.Filters), func(ctx context.Context, i int) (err error) {
		switch f := op.Filters[i]; {
		case f.Bounds != nil:
		case op.NullSafe[f.Key] && slices.Contains(t.keys[f.Key].Nulls, true):
		case t.index.Set != nil:
			t.filters[i] = t.index.Set
		default:
			t.filters[i], err = hashtable.NewIntSet(ctx, t.keys[f.Key], t.shared)
		}
		return err
	})
}

// rangeWithin returns the range in which a probe value must lie to meet the bounds of any build row.
// It returns nil if a bound fails, as the join's condition may never come to that.
func (t *joinTable) rangeWithin(task *expr.Task, bounds []physical.Comparison, columns []*expr.Column) *hashtable.IntSet {
	most := int64(math.MaxInt64) >> (64 - 8*vector.LayoutOf(bounds[0].Sides[physical.Probe].Type()).Width())
	lo, hi := -most-1, most
	for _, c := range bounds {
		program := eval.New([]expr.Expr{c.Sides[physical.Build]}, columns, task)
		values, err := program.Run(t.rows)
		if err != nil {
			program.Close()
			return nil
		}
		least, greatest := kernel.BoundsOf(values[0])
		program.Close()
		if isLower(c.Op) {
			hi = min(hi, greatest)
		} else {
			lo = max(lo, least)
		}
	}
	return hashtable.NewIntRange(lo, hi)
}
