package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// shortcuts names the optional part of Decorrelate: every form that does without a domain join.
const shortcuts = "DecorrelationShortcuts"

// decorrelate turns each subquery and lateral join into plain joins, innermost first.
//
//	Filter EXISTS (Filter r.k = l.k (r)) (l)  =>  Join semi on r.k = l.k (l, r)
//	Project [(Aggregate [count(*)] (Filter r.k = l.k (r)))] (l)
//	=>  Project [coalesce(n, 0)] (Join left outer on r.k = l.k (l, Aggregate by [r.k] [count(*) AS n] (r)))
func decorrelate(o *optimizer, root logical.Plan) logical.Plan {
	return logical.Rewrite(root, func(p logical.Plan) logical.Plan {
		j, joins := p.(*logical.Join)
		switch {
		case o.stopped():
			return p
		case joins && j.Lateral:
			return o.unnestLateral(j)
		case !slices.ContainsFunc(logical.Exprs(p), hasSubquery):
			return p
		case joins:
			return project(o.unnestCondition(j), p.Output())
		}
		if f, ok := p.(*logical.Filter); ok {
			return project(o.unnestFilter(f.Input, f.Condition), p.Output())
		}
		query := o.newOuterQuery(p.Children()[0])
		query.threeValued = negatedAbove(root, p)
		rewritten := logical.MapExprs(p, query.replace)
		return project(withInput(rewritten, query.plan), p.Output())
	})
}

func hasSubquery(e expr.Expr) bool { return expr.Contains[*logical.Subquery](e) }

// outerQuery is the input of a node whose expressions hold subqueries. It gains a join for each.
type outerQuery struct {
	*optimizer
	input, plan logical.Plan // without the joins, and with them
	own         expr.Set     // the columns of input
	opened      int          // subqueries
	replaced    map[*logical.Subquery]expr.Expr
	// threeValued lets IN and NOT IN be NULL, as the standard has it. Spark plans one that is used as a value
	// as an existence join, whose result is never NULL, so that an unknown outcome is FALSE.
	threeValued bool
}

func (o *optimizer) newOuterQuery(p logical.Plan) *outerQuery {
	return &outerQuery{optimizer: o, input: p, plan: p, own: outputs(p), replaced: map[*logical.Subquery]expr.Expr{}}
}

// replace returns e in terms of the columns that it adds to q.plan.
func (q *outerQuery) replace(e expr.Expr) expr.Expr {
	if q.stopped() {
		return e
	}
	switch n := e.(type) {
	case *expr.Lambda:
		params := expr.SetOf(n.Params)
		if expr.Any(n.Body, func(e expr.Expr) bool { _, ok := e.(*logical.Subquery); return ok && reads(e, params) }) {
			q.fail(types.Errorf("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
				"a subquery cannot read the parameters of a lambda"))
			return e
		}
	case *expr.Not:
		if s, _ := existenceTest(n); s != nil && s.Nullable() && !q.threeValued {
			return orFalse(not(q.value(s, true)))
		}
		if inwards := simplifyBooleans(q.optimizer, n); inwards != e && hasSubquery(e) {
			return q.replace(inwards)
		}
	case *logical.Subquery:
		if q.replaced[n] == nil {
			nullOperand := len(n.Values) == 1 && isNull(n.Values[0]) // Spark folds NULL IN (...) before it plans a join.
			q.replaced[n] = q.value(n, q.threeValued || nullOperand)
		}
		return q.replaced[n]
	}
	return expr.MapChildren(e, q.replace)
}

// open returns s ready to be joined to q.plan, and for IN the test of a row.
func (q *outerQuery) open(s *logical.Subquery) (d *dependent, test expr.Expr) {
	s = expr.MapChildren(s, q.replace).(*logical.Subquery)
	q.opened++
	q.spend(logical.NodeBytes + (len(q.own)+q.opened)*logical.ColumnBytes)
	// The analyzer may use one subquery in two places.
	p := decorrelate(q.optimizer, logical.CloneOutside(s.Plan))
	countBug := s.Kind != logical.Scalar && conf.LegacyExistsCountBug.Get(q.query.Settings)
	switch s.Kind {
	case logical.Exists:
		if !countBug {
			p = forExistence(p)
		}
	case logical.In:
		values := s.Values
		if !all(values, func(e expr.Expr) bool { return isColumn(e) && reads(e, q.own) }) {
			var columns []*expr.Column
			q.plan, columns = materialize(q.plan, values...)
			values = expr.List(columns)
		}
		tests := make([]expr.Expr, len(values))
		for i, c := range p.Output() {
			tests[i] = equals(values[i], c)
		}
		test = expr.AllOf(tests...)
	case logical.Scalar:
	}
	// Unless it has to, this does not look through the joins of all the subqueries before.
	source, own := q.input, q.own
	if args := expr.Free(s.Args...); !args.Within(own) && args.Meets(addedTo(q.input, q.plan)) {
		source, own = q.plan, outputs(q.plan)
	}
	d = q.newDependent(q.plan, own, p, s.Params, s.Args)
	d.source = source
	d.countBug = countBug
	return d, test
}

// addedTo returns the columns of after that are not those of before.
func addedTo(before, after logical.Plan) expr.Set {
	added := outputs(after)
	for _, c := range before.Output() {
		delete(added, c.ID)
	}
	return added
}

// forExistence strips from p what has no bearing on whether it has a row.
func forExistence(p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Project, *logical.Extend, *logical.Sort, *logical.Window, *logical.Repartition:
		return forExistence(p.Children()[0])
	case *logical.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return forExistence(n.Input)
		}
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			return logical.OneRow()
		}
		return forExistence(n.Input)
	}
	return p
}

// value joins s to q.plan and returns what stands for it.
func (q *outerQuery) value(s *logical.Subquery, threeValued bool) expr.Expr {
	d, test := q.open(s)
	if row, ok := d.asOneRow(); ok {
		q.plan = row.plan
		switch {
		case s.Kind == logical.Scalar:
			return row.orNull(d.right.Output()[0])
		case s.Kind == logical.In && threeValued:
			return row.passes(test)
		}
		return orFalse(row.passes(test))
	}
	if s.Kind == logical.Scalar {
		result := d.right.Output()[0].OrNull()
		if len(d.params) == 0 {
			// As a relation of exactly one row, it can go wherever join ordering likes.
			q.plan = newJoin(logical.Inner, q.plan, padToOneRow(d.right))
		} else {
			q.plan = d.join(logical.Single, nil)
		}
		return result
	}
	var j *logical.Join
	if test != nil && test.Nullable() && threeValued {
		j = d.join(logical.MarkIn, nil)
		j.Test = test
	} else {
		j = d.join(logical.Mark, test)
	}
	j.Mark, q.plan = expr.NewColumn("exists", types.BooleanType, j.Test != nil), j
	return j.Mark
}

// padToOneRow returns p's only row, or one of NULLs.
func padToOneRow(p logical.Plan) logical.Plan {
	if exactlyOneRow(p) {
		return p
	}
	return newJoin(logical.Single, logical.OneRow(), p)
}

// unnestFilter filters p by a condition that holds subqueries. The result may have further columns.
func (o *optimizer) unnestFilter(p logical.Plan, condition expr.Expr) logical.Plan {
	// The plain conjuncts go first, so that a domain is taken from as few rows as possible.
	var plain, rest []expr.Expr
	guarded := false
	for _, c := range expr.Conjuncts(condition) {
		if s, _ := existenceTest(c); hasSubquery(c) {
			rest, guarded = append(rest, c), guarded || s == nil
		} else if guarded && !harmless(c) {
			rest = append(rest, c)
		} else {
			plain = append(plain, c)
		}
	}
	q := o.newOuterQuery(filter(p, plain...))
	for _, c := range rest {
		if o.stopped() {
			break
		}
		if s, negated := existenceTest(c); s != nil && o.enabled(shortcuts) && (!negated || !s.Nullable()) {
			q.keepIf(s, negated)
		} else {
			c = q.replace(c)
			q.plan = filter(q.plan, c)
		}
	}
	return q.plan
}

// existenceTest returns the subquery if e is [NOT] EXISTS or [NOT] IN.
func existenceTest(e expr.Expr) (s *logical.Subquery, negated bool) {
	if n, ok := e.(*expr.Not); ok {
		e, negated = n.Arg, true
	}
	if s, ok := e.(*logical.Subquery); ok && s.Kind != logical.Scalar {
		return s, negated
	}
	return nil, false
}

// keepIf keeps the rows of q.plan for which s finds a match or, if negated, none.
func (q *outerQuery) keepIf(s *logical.Subquery, negated bool) {
	d, test := q.open(s)
	row, ok := d.asOneRow()
	switch {
	case ok && negated:
		q.plan = filter(row.plan, not(orFalse(row.passes(test))))
	case ok:
		q.plan = filter(row.plan, row.passes(test))
	case negated:
		q.plan = d.join(logical.Anti, test)
	default:
		q.plan = d.join(logical.Semi, test)
	}
}

// unnestCondition rewrites a join whose condition holds subqueries. The result may have further columns.
func (o *optimizer) unnestCondition(j *logical.Join) logical.Plan {
	leftColumns, rightColumns := outputs(j.Left), outputs(j.Right)
	refused := func(e expr.Expr) bool {
		s, ok := e.(*logical.Subquery)
		return ok && (s.Kind != logical.Scalar || j.Type == logical.FullOuter) && reads(s, leftColumns) && reads(s, rightColumns)
	}
	switch {
	case expr.Any(j.Condition, refused):
		o.fail(types.Errorf("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
			"a subquery in the condition of a join cannot read both of its sides"))
		return j
	case j.Type == logical.Inner:
		return o.unnestFilter(rejoin(j, j.Left, j.Right), j.Condition)
	}
	left, right := o.newOuterQuery(j.Left), o.newOuterQuery(j.Right)
	left.threeValued, right.threeValued = true, true
	var replace func(expr.Expr) expr.Expr
	replace = func(e expr.Expr) expr.Expr {
		s, ok := e.(*logical.Subquery)
		switch {
		case !ok:
			return expr.MapChildren(e, replace)
		case !reads(s, rightColumns):
			return left.replace(s)
		case !reads(s, leftColumns):
			return right.replace(s)
		}
		return s
	}
	condition := replace(j.Condition)
	switch {
	case o.err != nil || !hasSubquery(condition):
		return rejoin(j, left.plan, right.plan, condition)
	case j.Type == logical.RightOuter:
		return o.unnestLateral(newJoin(logical.LeftOuter, right.plan, left.plan, condition))
	}
	return o.unnestLateral(newJoin(j.Type, left.plan, right.plan, condition))
}

// unnestLateral rewrites a join whose right input may read the left's columns.
func (o *optimizer) unnestLateral(j *logical.Join) logical.Plan {
	right, condition := j.Right, j.Condition
	if hasSubquery(condition) {
		right, condition = o.unnestFilter(right, condition), nil
	}
	if j.Type == logical.Inner && o.enabled(shortcuts) {
		if stacked, ok := stackOn(j.Left, right); ok {
			return project(filter(stacked, condition), j.Output())
		}
	}
	s := logical.NewSubquery(logical.Exists, nil, right)
	d := o.newDependent(j.Left, outputs(j.Left), s.Plan, s.Params, s.Args)
	if len(d.params) > 0 && !followsLeft(j.Type) {
		o.fail(types.Errorf("UNSUPPORTED_FEATURE", "a lateral %s join is not supported", j.Type))
		return j
	}
	if j.Type != logical.Inner && j.Type != logical.LeftOuter || expr.IsVolatile(condition) {
		return project(d.join(j.Type, condition), j.Output())
	}
	row, ok := d.asOneRow()
	if !ok {
		return project(d.join(j.Type, condition), j.Output())
	}
	if row.present = row.passes(condition); j.Type == logical.Inner {
		row.plan, row.present = filter(row.plan, row.present), expr.Bool(true)
	}
	columns := among(j.Output(), outputs(j.Right))
	return project(extend(row.plan, naming(columns, mapped(columns, row.orNull))...), j.Output())
}

// stackOn handles a right input that reads no table, such as LATERAL explode(a), by running it on the left rows.
func stackOn(left, right logical.Plan) (logical.Plan, bool) {
	switch right.(type) {
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate:
	default:
		return left, isOneRow(right)
	}
	input, ok := stackOn(left, right.Children()[0])
	if n, projects := right.(*logical.Project); ok && projects {
		return &logical.Project{Input: input, Items: keeping(n.Items, left.Output()...)}, true
	}
	return withInput(right, input), ok
}
