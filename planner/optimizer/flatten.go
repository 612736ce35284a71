package optimizer

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// This is the general way to decorrelate, after Neumann and Kemper, "Unnesting
// Arbitrary Queries": run the subquery once for all the distinct values of its
// parameters, called the domain, with the parameters as columns.

// flat is a plan that reads no parameters. For any values of them in the
// domain, its rows that have those values in the carrier columns are the rows of
// the plan that it stands for. Rows with other values may be anything.
type flat struct {
	plan     logical.Plan
	carriers []carrier
	order    []expr.SortKey // what the rows are sorted by, for a limit above
}

// carrier is the column that holds a parameter's value.
type carrier struct {
	param  expr.ID
	column *expr.Column
	// notNull means that there are no rows for a NULL value: those with NULL in the column stand for nothing.
	notNull bool
}

func (f flat) carrier(param expr.ID) (carrier, bool) {
	if i := slices.IndexFunc(f.carriers, func(c carrier) bool { return c.param == param }); i >= 0 {
		return f.carriers[i], true
	}
	return carrier{}, false
}

func (f flat) columns() []*expr.Column {
	return mapped(f.carriers, func(c carrier) *expr.Column { return c.column })
}

func (f flat) params() expr.Set {
	params := expr.Set{}
	for _, c := range f.carriers {
		params.Add(c.param)
	}
	return params
}

// exact returns f without the rows whose NULL carriers stand for nothing, for a node that cannot tell them apart.
func (f flat) exact() flat {
	for _, c := range f.carriers {
		if c.notNull && c.column.Null {
			f.plan = filter(f.plan, expr.IsNotNull(c.column))
		}
	}
	return f
}

// resolve returns e with carriers in place of parameters.
func (f flat) resolve(e expr.Expr) expr.Expr {
	by := make(map[expr.ID]expr.Expr, len(f.carriers))
	for _, c := range f.carriers {
		by[c.param] = c.column
	}
	return expr.Substitute(e, by)
}

// holds returns the test that the carrier has the value.
func (c carrier) holds(value expr.Expr, notNull bool) expr.Expr {
	if c.notNull || notNull || !c.column.Null || !value.Nullable() {
		return equals(value, c.column)
	}
	return expr.NewCompare(expr.Same, value, c.column)
}

// match returns the test that two rows belong to the same values of the parameters.
func match(a, b flat) expr.Expr {
	var tests []expr.Expr
	for _, x := range a.carriers {
		if y, ok := b.carrier(x.param); ok {
			tests = append(tests, y.holds(x.column, x.notNull))
		}
	}
	return expr.AllOf(tests...)
}

// matchArgs returns the test that a row of f belongs to a left row.
func (d *dependent) matchArgs(f flat) expr.Expr {
	return expr.AllOf(mapped(f.carriers, func(c carrier) expr.Expr { return c.holds(d.args[c.param], false) })...)
}

// domain returns the distinct values that the left rows give the parameters, and perhaps more.
func (d *dependent) domain(params expr.Set) flat {
	wanted := among(d.params, params)
	args := substituteAll(expr.List(wanted), d.args)
	nodes := 0
	logical.Walk(d.source, func(logical.Plan) bool { nodes++; return true })
	source := domainSource(d.source, expr.Free(args...), nodes > maxCopied)
	if anyNode(source, hasVolatile) {
		d.fail(types.Errorf("UNSUPPORTED_FEATURE",
			"this subquery needs the outer query's rows twice, which is not supported when they depend on a function such as rand"))
	}
	if i := slices.IndexFunc(wanted, func(c *expr.Column) bool { return !cast.IsOrderable(c.T) }); i >= 0 {
		d.fail(types.Errorf("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
			"this subquery cannot read the outer column %s, as values of type %s cannot be compared",
			wanted[i].Name, wanted[i].T.SQL()))
	}
	if d.stopped() || !d.spend(logical.Bytes(source)) {
		source = noRows(source) // The result is dropped.
	}
	p := logical.Clone(&logical.Aggregate{Input: source, Keys: naming(mapped(wanted, (*expr.Column).Fresh), args)})
	f := flat{plan: p}
	for i, c := range p.Output() {
		f.carriers = append(f.carriers, carrier{param: wanted[i].ID, column: c})
	}
	return f
}

// maxCopied is the most nodes of an outer query that a domain copies in full.
// In a stack of queries that each need a domain, the plan would double at each.
const maxCopied = 200

// domainSource strips from p what only adds other columns, and random filters.
// From a large plan it strips other subqueries' filters too. The result has every value of the columns that p has.
func domainSource(p logical.Plan, columns expr.Set, large bool) logical.Plan {
	switch n := p.(type) {
	case *logical.Project, *logical.Extend, *logical.Sort, *logical.Window:
	case *logical.Filter:
		input := n.Input
		if large {
			input = domainSource(input, columns, large)
		}
		stripped := addedTo(input, n.Input)
		_, kept := partition(expr.Conjuncts(n.Condition), func(e expr.Expr) bool {
			return expr.IsVolatile(e) || reads(e, stripped) || input != n.Input && expr.CanFail(e)
		})
		return filter(input, kept...)
	case *logical.Join:
		if !keepsEachLeftRowOnce(n) && (!large || !asksExistence(n.Type)) {
			return p
		}
	default:
		return p
	}
	input := p.Children()[0]
	if len(among(input.Output(), columns)) < len(among(p.Output(), columns)) {
		return p
	}
	return domainSource(input, columns, large)
}

// carry returns f with a carrier for each of the parameters among the IDs.
func (d *dependent) carry(f flat, ids expr.Set) flat {
	params, missing := f.params(), false
	for _, param := range among(d.params, ids) {
		missing = missing || !params.Has(param.ID)
		params.Add(param.ID)
	}
	if !missing {
		return f
	}
	joined := joinFlat(&logical.Join{}, f, d.domain(params))
	joined.order = f.order
	return joined
}

// joinFlat joins the rows of a and b that belong together as j, an inner join, does.
func joinFlat(j *logical.Join, a, b flat) flat {
	_, more := partition(b.carriers, func(c carrier) bool { _, ok := a.carrier(c.param); return ok })
	return flat{plan: rejoin(j, a.plan, b.plan, match(a, b)), carriers: slices.Concat(a.carriers, more)}
}

// above returns p, a node with one input, on top of that input flattened.
func (d *dependent) above(p logical.Plan) flat {
	f := d.carry(d.flatten(p.Children()[0]), expr.Free(logical.Exprs(p)...))
	f.plan = withInput(logical.MapExprs(p, f.resolve), f.plan)
	return f
}

func (d *dependent) flatten(p logical.Plan) flat {
	switch n := p.(type) {
	case *logical.Filter:
		return d.flattenFilter(d.flatten(n.Input), n.Condition)
	case *logical.Project:
		f := d.above(n)
		top := f.plan.(*logical.Project)
		sortColumns := among(top.Input.Output(), expr.Free(expr.KeyExprs(f.order)...))
		f.plan = &logical.Project{Input: top.Input, Items: keeping(top.Items, append(f.columns(), sortColumns...)...)}
		return f
	case *logical.Aggregate:
		return d.flattenAggregate(n)
	case *logical.Window:
		f := d.above(n)
		top := *f.plan.(*logical.Window)
		top.PartitionBy = slices.Concat(top.PartitionBy, expr.List(f.columns()))
		return flat{plan: &top, carriers: f.carriers}
	case *logical.Sort:
		f := d.above(n)
		f.order = f.plan.(*logical.Sort).Keys
		return f
	case *logical.Limit:
		return d.flattenLimit(n)
	case *logical.Extend, *logical.Generate, *logical.Repartition:
		return d.above(p)
	case *logical.Expand:
		f := d.above(n)
		top, carriers := f.plan.(*logical.Expand), freshCarriers(f.carriers)
		rows := mapped(top.Rows, func(row []expr.Expr) []expr.Expr { return slices.Concat(row, expr.List(f.columns())) })
		columns := slices.Concat(top.Columns, flat{carriers: carriers}.columns())
		return flat{plan: &logical.Expand{Input: top.Input, Columns: columns, Rows: rows}, carriers: carriers}
	case *logical.Union:
		return d.flattenUnion(n)
	case *logical.Join:
		return d.flattenJoin(n)
	}
	if anyNode(p, d.correlatedNode) {
		d.refuse("a recursive CTE")
	}
	return flat{plan: p}
}

func freshCarriers(carriers []carrier) []carrier {
	return mapped(carriers, func(c carrier) carrier { return carrier{c.param, c.column.OrNull().Fresh(), c.notNull} })
}

// flattenFilter needs no domain for a parameter that the condition equates with
// a value of the row: that value is its carrier.
func (d *dependent) flattenFilter(f flat, condition expr.Expr) flat {
	correlated, plain := partition(expr.Conjuncts(condition), func(e expr.Expr) bool { return d.correlated(e) || expr.IsVolatile(e) })
	f.plan = filter(f.plan, plain...)
	var rest []expr.Expr
	for _, c := range correlated {
		param, value, notNull := d.equatedParam(c)
		if _, carried := f.carrier(param); value == nil || carried {
			rest = append(rest, c)
			continue
		}
		p, columns := materialize(f.plan, value)
		f.plan, f.carriers = p, append(slices.Clip(f.carriers), carrier{param, columns[0], notNull})
	}
	f = d.carry(f, expr.Free(rest...))
	f.plan = filter(f.plan, mapped(rest, f.resolve)...)
	return f
}

// equatedParam returns the two sides if e equates a parameter with an
// uncorrelated value. An expression of parameters becomes a parameter itself.
func (d *dependent) equatedParam(e expr.Expr) (param expr.ID, value expr.Expr, notNull bool) {
	c, ok := e.(*expr.Compare)
	if !ok || c.Op != expr.Eq && c.Op != expr.Same || expr.IsVolatile(e) || !d.enabled(shortcuts) {
		return 0, nil, false
	}
	for _, pair := range bothWays(c) {
		outer, inner := pair[0], pair[1]
		if !d.correlated(outer) || !readsOnly(outer, d.isArg) || d.correlated(inner) {
			continue
		}
		column, ok := outer.(*expr.Column)
		if !ok || column.T.IsFloating() { // -0.0 must not be replaced by the 0.0 that it equals
			column = expr.As(outer, "key").Column
			d.addParam(column, expr.Substitute(outer, d.args))
		}
		return column.ID, inner, c.Op == expr.Eq
	}
	return 0, nil, false
}

// group returns a flattened, which has no row for values of the parameters that give it no input.
func (d *dependent) group(a *logical.Aggregate) flat {
	f := d.above(a)
	top := *f.plan.(*logical.Aggregate)
	top.Keys = keeping(top.Keys, f.columns()...)
	return flat{plan: &top, carriers: f.carriers}
}

func (d *dependent) flattenAggregate(a *logical.Aggregate) flat {
	groups := d.group(a)
	if len(a.Keys) > 0 || len(groups.carriers) == 0 || d.countBug {
		return groups
	}
	f := d.domain(groups.params())
	joined, values := d.joinGroups(f.plan, groups.plan.(*logical.Aggregate), match(f, groups))
	f.plan = &logical.Project{Input: joined, Items: keeping(naming(a.Output(), values), f.columns()...)}
	return f
}

// flattenLimit numbers the rows of each value of the parameters.
func (d *dependent) flattenLimit(l *logical.Limit) flat {
	f := d.flatten(l.Input)
	if len(f.carriers) == 0 {
		f.plan = withInput(l, f.plan)
		return f
	}
	if sorted, ok := f.plan.(*logical.Sort); ok {
		f.plan = sorted.Input
	}
	number := expr.As(&expr.Window{
		Fn:    &expr.Analytic{Kind: expr.RowNumber, Name: "row_number", T: types.IntegerType},
		Start: expr.Bound{Unbounded: true},
	}, "row_number")
	bound := func(op expr.CompareOp, rows int64) expr.Expr {
		return expr.NewCompare(op, number.Column, expr.Int(int32(min(rows, math.MaxInt32))))
	}
	var tests []expr.Expr
	if l.Offset > 0 {
		tests = append(tests, bound(expr.Gt, l.Offset))
	}
	if l.Count != logical.NoLimit {
		tests = append(tests, bound(expr.Le, min(l.Offset, math.MaxInt32)+min(l.Count, math.MaxInt32)))
	}
	window := &logical.Window{Input: f.plan, PartitionBy: expr.List(f.columns()), OrderBy: f.order, Functions: []expr.Named{number}}
	f.plan = filter(window, tests...)
	return f
}

func (d *dependent) flattenUnion(u *logical.Union) flat {
	inputs, params := mapped(u.Inputs, d.flatten), expr.Set{}
	for _, input := range inputs {
		params.AddAll(input.params())
	}
	f := flat{carriers: freshCarriers(mapped(among(d.params, params), func(p *expr.Column) carrier { return carrier{param: p.ID, column: p} }))}
	top := &logical.Union{Columns: slices.Concat(u.Columns, f.columns())}
	for i, input := range inputs {
		input = d.carry(input, params).exact()
		columns := slices.Clip(u.Inputs[i].Output())
		for k, c := range f.carriers {
			own, _ := input.carrier(c.param)
			columns, f.carriers[k].notNull = append(columns, own.column), own.notNull && (i == 0 || c.notNull)
		}
		top.Inputs = append(top.Inputs, project(input.plan, columns))
	}
	f.plan = top
	return f
}

func (d *dependent) flattenJoin(j *logical.Join) flat {
	left, right := d.flatten(j.Left), d.flatten(j.Right)
	if j.Type == logical.Inner {
		return d.flattenFilter(joinFlat(j, left, right), j.Condition)
	}
	// The side whose unmatched rows count must have them for every value of the parameters.
	params := expr.Free(j.Condition)
	params.AddAll(left.params())
	params.AddAll(right.params())
	kept := &left
	if j.Type == logical.RightOuter {
		kept = &right
	}
	if *kept = d.carry(*kept, params); j.Type == logical.FullOuter && len(kept.carriers) > 0 {
		d.refuse("a full outer join")
	}
	return flat{plan: rejoin(j, left.plan, right.plan, match(left, right), kept.resolve(j.Condition)), carriers: kept.carriers}
}

func (d *dependent) refuse(what string) {
	d.fail(types.Errorf("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
		"%s cannot read the columns of an outer query", what))
}
