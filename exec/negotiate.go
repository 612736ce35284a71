package exec

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// negotiate offers a scan's columns, ranges and limit to its snapshot. It returns
// the splits, and the terms of the condition that are left for the engine to test.
func (s *stageRun) negotiate(ctx context.Context, op *physical.Scan) ([]table.Split, []expr.Expr, *tally, error) {
	terms := expr.Conjuncts(op.Condition)
	request, sources := s.newRequest(op, terms)
	request.BatchSize = s.batchSize
	request.Ranges = append(request.Ranges, s.keyRanges(op)...)
	if op.Condition == nil && op.Filters == nil {
		request.Limit = op.Limit
	}
	scan, err := op.Snapshot.Scan(ctx, request)
	if err != nil {
		return nil, nil, nil, err
	}
	counted := newTally(op.Table, request, scan)
	if scan.Ranges == nil {
		return scan.Splits, terms, counted, nil
	}
	applied := map[expr.Expr]bool{}
	for i, term := range sources {
		applied[term] = scan.Ranges[i] == table.Exact && isRange(term)
	}
	left := slices.DeleteFunc(slices.Clone(terms), func(term expr.Expr) bool { return applied[term] })
	return scan.Splits, left, counted, nil
}

// newRequest returns what is known of a scan before any stage has run, and the term that each range comes from.
func (j *Job) newRequest(op *physical.Scan, terms []expr.Expr) (request table.Request, sources []expr.Expr) {
	request.Request = format.Request{
		Columns: op.Indexes, Workers: j.scheduler.Workers(), Settings: j.settings, Memory: j.memory,
	}
	for _, term := range terms {
		arg, r := rangeOf(term)
		if c, ok := arg.(*expr.Column); ok {
			r.Column = op.Indexes[placeOf(c, op.Columns)]
			request.Ranges = append(request.Ranges, r)
			sources = append(sources, term)
		}
	}
	if table.IsRemote(op.Table) {
		request.Late = lateColumns(op)
	}
	return request, sources
}

// keyRanges returns the bounds that the build sides of joins put on a scan's columns.
func (j *Job) keyRanges(op *physical.Scan) (ranges []format.Range) {
	for _, f := range op.Filters {
		if set := j.filters.keySet(f.Source); set != nil {
			t := op.Columns[f.Column].T
			r := format.Range{Column: op.Indexes[f.Column], Min: vector.Make(t, 1), Max: vector.Make(t, 1)}
			r.Min.SetInt(0, set.Min)
			r.Max.SetInt(0, set.Max)
			ranges = append(ranges, r)
		}
	}
	return ranges
}

// isRange reports whether a term that has bounds is true for every value within them.
func isRange(term expr.Expr) bool {
	_, op, _, ok := eval.AgainstLiteral(term)
	return ok && op != expr.Gt && op != expr.Lt
}

// rangeOf returns the values of arg for which a predicate can be true. Arg is nil if the predicate has no such form.
func rangeOf(term expr.Expr) (arg expr.Expr, r format.Range) {
	if arg, op, value, ok := eval.AgainstLiteral(term); ok {
		switch op {
		case expr.Eq, expr.Same:
			return arg, format.Range{Min: value, Max: value, Values: []*vector.Vector{value}}
		case expr.Gt, expr.Ge:
			return arg, format.Range{Min: value}
		case expr.Lt, expr.Le:
			return arg, format.Range{Max: value}
		default:
		}
	}
	in, ok := term.(*expr.In)
	if !ok {
		return nil, r
	}
	for _, item := range in.Args[1:] {
		l, ok := item.(*expr.Literal)
		if !ok || l.Nullable() {
			return nil, r
		}
		r.Values = append(r.Values, l.Value)
	}
	if r.Values != nil {
		order := func(a, b *vector.Vector) int { return vector.Compare(a, 0, b, 0) }
		slices.SortFunc(r.Values, order)
		r.Min, r.Max = r.Values[0], r.Values[len(r.Values)-1]
	}
	return in.Args[0], r
}
