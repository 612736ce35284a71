package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// ForStream rewrites the plan of a streaming query once, before it is cut at the operators that keep state. Each
// batch's pieces go through [Optimize] as well. Joins and deduplications are given just the columns that are read.
//
// These rules decide which rows move a watermark and what state holds, as their like do in Spark. So they use no
// statistics and cannot be excluded, and a change to what they do may keep a checkpoint from fitting its query.
func ForStream(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error) {
	o := newOptimizer(q)
	o.infersCalls = true
	for _, b := range streamBatches {
		p = o.runBatch(b, p)
	}
	keepsRows := func(p logical.Plan) bool {
		switch p.(type) {
		case *logical.Join, *logical.Deduplicate:
			return true
		}
		return false
	}
	return pruner{used: expr.Set{}, isNarrow: keepsRows}.exactly(p, p.Output()), o.err
}

var streamBatches = []*batch{
	{rounds: 1, required: true, rules: []rule{{"ExposeConjuncts", upward(exposeConjuncts)}}},
	streamFilters,
	{rounds: 1, required: true, then: streamFilters, rules: []rule{
		{"DeriveFiltersFromOr", upward(deriveStreamFilters)},
		{"InferFilters", inferStreamFilters},
		{"InferPresence", upward(inferPresence)},
	}},
}

var streamFilters = &batch{rounds: fixedPoint, required: true, rules: []rule{
	{"NarrowOuterJoins", narrowOuterJoins},
	{"PushPredicates", downward(pushStreamPredicates)},
}}

// ReadClock returns p with q.Now in the place of each call that reads the clock.
func ReadClock(q *builtin.QueryContext, p logical.Plan) logical.Plan {
	return readClock(newOptimizer(q), p)
}

// pushStreamPredicates is pushPredicates for the nodes that read a stream.
func pushStreamPredicates(o *optimizer, p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Filter:
		if logical.IsStreaming(n) {
			return o.pushStreamFilter(n)
		}
	case *logical.Join:
		if !n.Lateral && !expr.ReadsClock(n.Condition) && logical.IsStreaming(n) {
			return o.pushCondition(n)
		}
	}
	return p
}

// pushStreamFilter moves the conjuncts of a filter that may pass its input.
func (o *optimizer) pushStreamFilter(f *logical.Filter) logical.Plan {
	if _, ok := f.Input.(*logical.Filter); ok {
		return mergeFilters(f)
	}
	moved, kept := splitMovable(expr.Conjuncts(f.Condition), false, func(e expr.Expr) bool {
		return mayPassOnStream(e, f.Input)
	})
	if len(moved) == 0 {
		return f
	}
	if w, ok := f.Input.(*logical.Watermark); ok {
		return filter(withInput(w, filter(w.Input, moved...)), kept...)
	}
	if j, ok := f.Input.(*logical.Join); ok && slices.ContainsFunc(moved, expr.Contains[*logical.Subquery]) {
		// A subquery goes straight to its side, since a condition between two streams cannot hold one.
		if left, right, rest := o.distribute(j, expr.AllOf(moved...), takesFilter); left != j.Left || right != j.Right {
			return filter(rejoin(j, left, right, j.Condition), append(rest, kept...)...)
		}
		subqueries, others := partition(moved, expr.Contains[*logical.Subquery])
		if moved, kept = others, append(subqueries, kept...); len(moved) == 0 {
			return f
		}
	}
	movable := &logical.Filter{Input: f.Input, Condition: expr.AllOf(moved...)}
	if pushed := o.pushFilter(movable); pushed != movable {
		return filter(pushed, kept...)
	}
	return f
}

// mayPassOnStream reports whether a stream is no reason to keep a conjunct above a node.
func mayPassOnStream(e expr.Expr, p logical.Plan) bool {
	if expr.ReadsClock(e) { // It would be tested when a row comes in, rather than when one goes out.
		return false
	}
	switch n := p.(type) {
	case *logical.Watermark: // As in Spark, the rows that such a conjunct drops then do not move the watermark.
		return !expr.Free(e).Has(n.Column.ID)
	case *logical.Join:
		return !n.Lateral
	case *logical.Aggregate: // The subquery's table may change between a group's rows and its output.
		return !expr.Contains[*logical.Subquery](e)
	}
	return true
}

// inferStreamFilters is inferFilters, which would be wrong with a lateral join: a filter in its right side may read
// the left one's columns, and yet drop none of their rows.
func inferStreamFilters(o *optimizer, p logical.Plan) logical.Plan {
	if anyNode(p, func(p logical.Plan) bool { j, ok := p.(*logical.Join); return ok && j.Lateral }) {
		return p
	}
	return inferFilters(o, p)
}

// inferPresence drops the rows of a stream that a node would drop for a NULL or an empty list.
// Spark does too, so such rows neither move its watermarks nor enter its state.
//
//	Join on l.k = r.k (l, r)  =>  Join on l.k = r.k (Filter l.k IS NOT NULL (l), Filter r.k IS NOT NULL (r))
//
// It would be wrong for a side whose rows without a match are output.
func inferPresence(o *optimizer, p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Filter:
		if _, ok := n.Input.(*logical.Watermark); ok {
			return withInput(n, withoutNulls(n.Input, n.Condition))
		}
	case *logical.Join:
		left, right := n.Left, n.Right
		if takesCondition(n.Type, logical.Left) {
			left = withoutNulls(left, n.Condition)
		}
		if takesCondition(n.Type, logical.Right) {
			right = withoutNulls(right, n.Condition)
		}
		return rejoin(n, left, right, n.Condition)
	case *logical.Generate:
		if isColumn(n.Generator.Arg) && !n.Generator.Outer && logical.IsStreaming(n) {
			return withInput(n, filter(n.Input, o.hasElements(n.Generator.Arg)))
		}
	}
	return p
}

// withoutNulls returns a stream without the rows that have NULL where a condition needs a value.
func withoutNulls(p logical.Plan, condition expr.Expr) logical.Plan {
	if condition == nil || !logical.IsStreaming(p) {
		return p
	}
	var tests []expr.Expr
	for _, c := range among(p.Output(), expr.Free(condition)) {
		if c.Null && slices.ContainsFunc(expr.Conjuncts(condition), func(e expr.Expr) bool { return passesNull(e, c) }) {
			tests = append(tests, expr.IsNotNull(c))
		}
	}
	return filter(p, tests...)
}

// passesNull reports whether only strict operators lie between e and a use of a column. Spark looks no further.
func passesNull(e expr.Expr, c *expr.Column) bool {
	isStrict := false
	switch n := e.(type) {
	case *expr.Column:
		return n.ID == c.ID
	case *expr.Call:
		isStrict = n.Fn.Strict
	case *expr.Compare:
		isStrict = n.Op != expr.Same
	case *expr.Not:
		isStrict = true
	}
	return isStrict && slices.ContainsFunc(e.Children(), func(arg expr.Expr) bool { return passesNull(arg, c) })
}

func (o *optimizer) hasElements(list expr.Expr) expr.Expr {
	size, err := o.query.Build("size", list)
	if err != nil {
		o.fail(err)
		return nil
	}
	return expr.NewCompare(expr.Gt, size, expr.Int(0))
}
