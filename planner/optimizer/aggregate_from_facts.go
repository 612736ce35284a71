package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// aggregateFromFacts takes count, min and max from the statistics of the splits that have them and that lie wholly
// inside the filter. Only the other splits are read.
//
//	Aggregate [max(a)] (Filter b > 0 (Scan t))  =>
//	Aggregate [merge] (Union (Values, Aggregate [max(a)] (Filter b > 0 (Scan of the rest))))
//
// It would be wrong with keys, with a FILTER, or from statistics that are only bounds.
func aggregateFromFacts(o *optimizer, a *logical.Aggregate) logical.Plan {
	input, terms := a.Input, []expr.Expr(nil)
	if f, ok := input.(*logical.Filter); ok {
		input, terms = f.Input, expr.Conjuncts(f.Condition)
	}
	scan, ok := input.(*logical.Scan)
	if !ok || len(a.Keys) > 0 || len(a.Aggregates) == 0 || !table.KnowsSplits(scan.Snapshot) {
		return a
	}
	t, ok := newTally(scan, terms, a.Aggregates)
	if !ok {
		return a
	}
	request := format.Request{Columns: scan.Indexes, Ranges: t.ranges(scan), Workers: 1, Settings: o.query.Settings}
	answer, err := scan.Snapshot.Scan(o.query.Context, table.Request{Request: request})
	if err != nil { // The scan will meet it again.
		return a
	}
	known := map[table.Origin]bool{}
	for _, split := range answer.Splits {
		if split := split.(table.KnownSplit); t.add(split) {
			known[split.Origin()] = true
		}
	}
	row := &logical.Values{Columns: a.Output(), Batches: []*vector.Batch{{Cols: t.values, Len: 1}}}
	switch len(known) {
	case len(answer.Splits):
		return row
	case 0:
		return a
	}
	rest := *scan
	rest.Snapshot = &table.Remainder{Snapshot: scan.Snapshot, Without: known}
	return mergedWith(a, filter(&rest, terms...), row)
}

// mergedWith returns the aggregates of some rows together with a row of results for others. For count, min and max,
// a result is a state.
func mergedWith(a *logical.Aggregate, rows logical.Plan, results *logical.Values) logical.Plan {
	early, late := make([]expr.Named, len(a.Aggregates)), make([]expr.Named, len(a.Aggregates))
	for i, item := range a.Aggregates {
		if early[i], late[i] = twoPhases(item); early[i].Column.T != item.Column.T {
			return a
		}
	}
	states := expr.Columns(early)
	for i := range early {
		early[i].Column = states[i].Fresh()
	}
	results.Columns = mapped(states, (*expr.Column).Fresh)
	both := &logical.Union{Columns: states, Inputs: []logical.Plan{results, &logical.Aggregate{Input: rows, Aggregates: early}}}
	return &logical.Aggregate{Input: both, Aggregates: late}
}

// tally adds up the facts of splits.
type tally struct {
	tests  []columnTest
	wanted []table.Aggregate // whose columns count among the scan's, and are -1 for count(*)
	values []*vector.Vector  // for each, its result so far
}

// columnTest is a term that compares one of a scan's columns with a value or, without one, wants it not to be NULL.
type columnTest struct {
	column int
	op     expr.CompareOp
	value  *vector.Vector
}

func newTally(scan *logical.Scan, terms []expr.Expr, aggregates []expr.Named) (t *tally, ok bool) {
	t = &tally{}
	for _, term := range terms {
		arg, op, value, _ := eval.AgainstLiteral(term)
		if negated, ok := term.(*expr.Not); ok {
			if test, ok := negated.Arg.(*expr.IsNull); ok {
				arg = test.Arg
			}
		}
		column := expr.Index(scan.Columns, arg)
		if column < 0 {
			return nil, false
		}
		t.tests = append(t.tests, columnTest{column, op, value})
	}
	functions := map[string]table.Function{"count": table.Count, "min": table.Min, "max": table.Max}
	for _, item := range aggregates {
		call := item.Expr.(*expr.Aggregate)
		function, ok := functions[call.Fn.Name]
		column := -1
		if len(call.Args) == 1 {
			column = expr.Index(scan.Columns, call.Args[0])
		}
		if !ok || call.Filter != nil || call.Distinct || column < 0 && len(call.Args) > 0 {
			return nil, false
		}
		first := vector.Null(call.T)
		if function == table.Count {
			first = vector.Of[int64](types.LongType, 0)
		}
		t.wanted, t.values = append(t.wanted, table.Aggregate{Function: function, Column: column}), append(t.values, first)
	}
	return t, true
}

// ranges returns those outside which no row passes the tests.
func (t *tally) ranges(scan *logical.Scan) (ranges []format.Range) {
	for _, test := range t.tests {
		r := format.Range{Column: scan.Indexes[test.column]}
		if slices.Contains([]expr.CompareOp{expr.Eq, expr.Same, expr.Gt, expr.Ge}, test.op) {
			r.Min = test.value
		}
		if slices.Contains([]expr.CompareOp{expr.Eq, expr.Same, expr.Lt, expr.Le}, test.op) {
			r.Max = test.value
		}
		ranges = append(ranges, r)
	}
	return ranges
}

// holdsForAll reports whether facts show that every row passes the test.
func (t columnTest) holdsForAll(facts format.Facts) bool {
	if !facts.Counted || facts.Nulls > 0 {
		return false
	}
	if t.value == nil {
		return true
	}
	if facts.Min == nil || facts.Max == nil {
		return false
	}
	low, high := vector.Compare(facts.Min, 0, t.value, 0), vector.Compare(facts.Max, 0, t.value, 0)
	switch t.op {
	case expr.Eq, expr.Same:
		return low == 0 && high == 0
	case expr.Gt:
		return low > 0
	case expr.Ge:
		return low >= 0
	case expr.Lt:
		return high < 0
	case expr.Le:
		return high <= 0
	default:
		return false
	}
}

// add counts a split in, and reports whether its facts were enough for that.
func (t *tally) add(split table.KnownSplit) bool {
	if !all(t.tests, func(test columnTest) bool { return test.holdsForAll(split.Facts(test.column)) }) {
		return false
	}
	results := mapped(t.wanted, func(a table.Aggregate) *vector.Vector { return resultOf(a, split) })
	if slices.Contains(results, nil) {
		return false
	}
	for i, result := range results {
		switch sofar, function := t.values[i], t.wanted[i].Function; {
		case function == table.Count:
			sofar.SetInt(0, sofar.Int(0)+result.Int(0))
		case result.IsNull(0):
		case sofar.IsNull(0),
			function == table.Min && vector.Compare(result, 0, sofar, 0) < 0,
			function == table.Max && vector.Compare(result, 0, sofar, 0) > 0:
			t.values[i] = result.Row(0)
		}
	}
	return true
}

// resultOf returns an aggregate of one split, or nil if its facts do not tell.
func resultOf(a table.Aggregate, split table.KnownSplit) *vector.Vector {
	facts := format.Facts{Counted: true}
	if a.Column >= 0 {
		facts = split.Facts(a.Column)
	}
	switch {
	case a.Function == table.Min:
		return facts.Min
	case a.Function == table.Max:
		return facts.Max
	case facts.Counted:
		return vector.Of(types.LongType, split.Rows()-facts.Nulls)
	}
	return nil
}
