package exec

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/internal/vector/rangeindex"
	"github.com/gosql-engine/gosql/physical"
)

// This file indexes a join's table for the paths of its physical.Search.

// searchOf returns how a join finds its pairs where many rows share a key. Without a planned search, those rows
// are still laid side by side, from where they are quicker to pair than along a chain.
func searchOf(op *physical.Join) *physical.Search {
	if op.Search != nil {
		return op.Search
	}
	return &physical.Search{Paths: []physical.Path{{}}, Rest: op.Residual}
}

// pathTerms is what one input of a join computes for a path.
type pathTerms struct {
	filter   expr.Expr
	keys     []expr.Expr // the join's, and then the path's
	nullSafe []bool
	bounds   []expr.Expr
	ops      []expr.CompareOp // of the bounds
}

func termsOf(op *physical.Join, path physical.Path, side int) pathTerms {
	t := pathTerms{filter: path.Filters[side], keys: slices.Clone(op.Sides[side].Keys), nullSafe: slices.Clone(op.NullSafe)}
	for _, c := range path.Keys {
		t.keys, t.nullSafe = append(t.keys, c.Sides[side]), append(t.nullSafe, c.Op == expr.Same)
	}
	for _, c := range orderBounds(path.Bounds) {
		t.bounds, t.ops = append(t.bounds, c.Sides[side]), append(t.ops, c.Op)
	}
	return t
}

// isLower reports whether "probe op build" sets a lower limit to the build value.
func isLower(op expr.CompareOp) bool { return op == expr.Lt || op == expr.Le }

// orderBounds puts first the two bounds that are likely to leave the fewest rows, as the index does most for those.
// Best is a build value between two limits, then a probe value between two build values, then an overlap.
func orderBounds(bounds []physical.Comparison) []physical.Comparison {
	const mostConsidered = 16
	best, ordered := 0, bounds
	for i, a := range bounds[:min(len(bounds), mostConsidered)] {
		for k, b := range bounds[:i] {
			score := 1
			for side, points := range [...]int{physical.Probe: 1, physical.Build: 2} {
				score += points * kernel.Bit(expr.Equal(a.Sides[side], b.Sides[side]))
			}
			if isLower(a.Op) != isLower(b.Op) && score > best {
				best, ordered = score, slices.Concat([]physical.Comparison{b, a}, bounds[:k], bounds[k+1:i], bounds[i+1:])
			}
		}
	}
	return ordered
}

// pathIndex is the build rows that pass a path's filter, indexed by its keys and bounds.
type pathIndex struct {
	keys   *hashtable.Index // nil if there are none; it may be the table's own
	ranges *rangeindex.Index
	size   int64
}

// isCrowded reports whether a row of the table shares its key with more than so many others, going by a sample.
func (t *joinTable) isCrowded(others int) bool {
	samples := min(len(t.next), 1024)
	steps := samples * others / 2 // A walk from a random row sees half of its chain.
	for i := 0; i < samples && steps >= 0; i++ {
		row := int32(int64(i) * int64(len(t.next)) / int64(samples))
		for ; t.next[row] != hashtable.Missing && steps >= 0; steps-- {
			row = t.next[row]
		}
	}
	return steps < 0
}

// indexPaths sets t.paths, unless the keys leave few pairs to try, there is no room, or an expression fails.
// The table has been finished.
func (t *joinTable) indexPaths(task *expr.Task, op *physical.Join, columns []*expr.Column) error {
	// Indexing a large table misses the cache for each row, which takes longer chains to make up for.
	const largeFrom = 16 << 10
	forSearch, forLayout := 5, 16
	if t.rows.Len > largeFrom {
		forSearch, forLayout = 48, 96
	}
	worthwhile := op.Search != nil && t.isCrowded(forSearch)
	if op.Search == nil && newLoopPlan(op, columns) == nil {
		worthwhile = (op.Pairs || op.Residual != nil || op.Test != nil) && t.isCrowded(forLayout)
	}
	if !worthwhile {
		return nil
	}
	paths := searchOf(op).Paths
	for i, path := range paths {
		terms := termsOf(op, path, physical.Build)
		room := rangeindex.PeakSize(t.rows.Len, len(terms.bounds))
		if len(path.Keys) > 0 || terms.filter != nil {
			room += tableSize(hashtable.SharedSize(t.rows.Len), int64(t.rows.Len))
		}
		var x *pathIndex
		if t.memory.FitsShared(t.size() + room) {
			x = t.indexPath(task, terms, len(path.Keys) == 0, columns)
		}
		if x == nil {
			t.paths = nil
			break
		}
		if i < len(paths)-1 && x.ranges != nil {
			x.ranges.Locate(t.rows.Len)
		}
		t.paths = append(t.paths, x)
	}
	if err := context.Cause(task.Context); err != nil {
		return err
	}
	return t.memory.Hold(t.size())
}

// indexPath returns nil if it fails. Trying all pairs then meets the same error, if the query is to have it.
// The index of a filter that no row passes has no ranges.
func (t *joinTable) indexPath(task *expr.Task, terms pathTerms, tableKeys bool, columns []*expr.Column) *pathIndex {
	x, passed := &pathIndex{}, *t.rows
	if terms.filter != nil {
		filter := eval.NewPredicate(terms.filter, columns, task)
		defer filter.Close()
		var err error
		if passed.Sel, err = filter.Select(t.rows); err != nil {
			return nil
		}
		if len(passed.Sel) == 0 {
			return x
		}
	}
	var exprs []expr.Expr
	if tableKeys && passed.Sel == nil {
		x.keys = t.index
	} else {
		exprs = slices.Clone(terms.keys)
	}
	keyCount := len(exprs)
	places := make([]int, len(terms.bounds))
	for i, e := range terms.bounds {
		if places[i] = expr.Index(exprs, e); places[i] < 0 {
			places[i], exprs = len(exprs), append(exprs, e)
		}
	}
	program := eval.New(exprs, columns, task)
	defer program.Close()
	values, err := program.Run(&passed)
	if err != nil {
		return nil
	}
	x.size = t.sizeBeside(values)
	if keyCount > 0 {
		if x.keys, err = t.newIndex(task.Context, values[:keyCount], terms.nullSafe); err != nil {
			return nil
		}
		x.size += x.keys.Size()
	}
	rows := rangeindex.Rows{Len: passed.Rows(), OneGroup: x.keys == nil, Names: passed.Sel}
	if x.keys != nil {
		rows.Next = x.keys.Next
	}
	bounds := make([]rangeindex.Bound, len(places))
	for i, op := range terms.ops {
		bounds[i] = rangeindex.Bound{Values: values[places[i]], Above: isLower(op), Strict: op == expr.Lt || op == expr.Gt}
	}
	if x.ranges, err = rangeindex.New(task.Context, rows, bounds); err != nil {
		return nil
	}
	return x
}

// sizeBeside returns the bytes of the values that are not columns of the table.
func (t *joinTable) sizeBeside(values []*vector.Vector) (size int64) {
	for _, v := range values {
		if !slices.Contains(t.rows.Cols, v) {
			size += v.Size()
		}
	}
	return size
}
