package optimizer

import (
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// dependent is a plan, right, that is to run once for each row of left.
type dependent struct {
	*optimizer
	left, right logical.Plan
	source      logical.Plan // left, or what it was before other subqueries were joined to it
	// right reads left only through params, whose values are args.
	params []*expr.Column
	args   map[expr.ID]expr.Expr
	isArg  expr.Set // the IDs of params
	// countBug makes an aggregate without GROUP BY give no row for a left row that has no match.
	countBug bool
}

// newDependent takes in own those of left's columns that the arguments may read.
func (o *optimizer) newDependent(
	left logical.Plan, own expr.Set, right logical.Plan, params []*expr.Column, args []expr.Expr,
) *dependent {
	d := &dependent{optimizer: o, left: left, source: left, args: map[expr.ID]expr.Expr{}, isArg: expr.Set{}}
	// What comes from a query further out is a constant here.
	if len(params) == 0 {
		d.right = right
		return d
	}
	further, used := map[expr.ID]expr.Expr{}, expr.SetOf(logical.OuterColumns(right))
	for i, param := range params {
		if !reads(args[i], own) {
			further[param.ID] = args[i]
		} else if used.Has(param.ID) {
			d.addParam(param, args[i])
		}
	}
	d.right = logical.Substitute(right, further)
	d.pullOutOfMaps()
	return d
}

// pullOutOfMaps makes a parameter of each value that is read from a parameter
// such as a map, which cannot itself be a key of the domain.
func (d *dependent) pullOutOfMaps() {
	_, opaque := partition(d.params, func(c *expr.Column) bool { return cast.IsOrderable(c.T) })
	if len(opaque) == 0 {
		return
	}
	var pulled expr.Numbering
	known, isOpaque := len(d.params), expr.SetOf(opaque)
	pull := func(e expr.Expr) expr.Expr {
		if _, ok := e.(*expr.Call); !ok || !cast.IsOrderable(e.Type()) || !reads(e, isOpaque) || !readsOnly(e, d.isArg) || expr.IsVolatile(e) {
			return e
		}
		i, isNew := pulled.Add(e)
		if isNew {
			d.addParam(expr.As(e, "key").Column, expr.Substitute(e, d.args))
		}
		return d.params[known+i]
	}
	d.right = logical.Rewrite(d.right, func(p logical.Plan) logical.Plan {
		return logical.MapExprs(p, func(e expr.Expr) expr.Expr { return expr.Rewrite(e, pull) })
	})
}

func (d *dependent) addParam(param *expr.Column, arg expr.Expr) {
	d.params, d.args[param.ID] = append(d.params, param), arg
	d.isArg.Add(param.ID)
}

func (d *dependent) correlated(e expr.Expr) bool { return reads(e, d.isArg) }

func (d *dependent) correlatedNode(p logical.Plan) bool {
	return slices.ContainsFunc(logical.Exprs(p), d.correlated)
}

// join returns the plain join of the type that pairs each left row with its own right rows.
func (d *dependent) join(t logical.JoinType, condition expr.Expr) *logical.Join {
	if len(d.params) == 0 {
		return newJoin(t, d.left, d.right, condition)
	}
	if d.enabled(shortcuts) {
		if right, hoisted := d.hoist(d.right); !anyNode(right, d.correlatedNode) {
			return newJoin(t, d.left, right, expr.Substitute(expr.AllOf(hoisted...), d.args), condition)
		}
	}
	right := d.flatten(d.right)
	return newJoin(t, d.left, right.plan, d.matchArgs(right), condition)
}

// hoist takes out of p the correlated conditions that can as well be tested
// on its output, and adds the columns that they need to that output.
func (d *dependent) hoist(p logical.Plan) (logical.Plan, []expr.Expr) {
	if hasVolatile(p) {
		return p, nil
	}
	switch n := p.(type) {
	case *logical.Sort, *logical.Repartition:
		return d.hoist(p.Children()[0])
	case *logical.Filter:
		input, hoisted := d.hoist(n.Input)
		own, plain := partition(expr.Conjuncts(n.Condition), d.correlated)
		return filter(input, plain...), append(hoisted, own...)
	case *logical.Project:
		input, hoisted := d.hoist(n.Input)
		return &logical.Project{Input: input, Items: keeping(n.Items, among(input.Output(), expr.Free(hoisted...))...)}, hoisted
	case *logical.Extend, *logical.Generate:
		input, hoisted := d.hoist(p.Children()[0])
		return withInput(p, input), hoisted
	case *logical.Join:
		if !followsLeft(n.Type) {
			break
		}
		left, hoisted := d.hoist(n.Left)
		if n.Type != logical.Inner {
			return rejoin(n, left, n.Right, n.Condition), hoisted
		}
		right, more := d.hoist(n.Right)
		own, plain := partition(expr.Conjuncts(n.Condition), d.correlated)
		return rejoin(n, left, right, plain...), slices.Concat(hoisted, more, own)
	}
	return p, nil
}

// oneRow is a dependent plan of at most one row, as expressions on the left rows.
type oneRow struct {
	plan    logical.Plan          // the left rows, each once, with the columns that the expressions need
	present expr.Expr             // whether there is a row
	values  map[expr.ID]expr.Expr // its columns, to be evaluated only if there is
}

func (r oneRow) orNull(c *expr.Column) expr.Expr {
	value := expr.Substitute(c, r.values)
	if isBool(r.present, true) {
		return value
	}
	return expr.If(r.present, value, expr.Null(c.T))
}

// passes returns whether there is a row and the condition, if any, holds for it.
func (r oneRow) passes(condition expr.Expr) expr.Expr {
	switch condition = expr.Substitute(condition, r.values); {
	case condition == nil:
		return r.present
	case isBool(r.present, true):
		return condition
	}
	return expr.If(r.present, condition, expr.Bool(false))
}

// asOneRow handles a right input that has no FROM, or that aggregates without
// GROUP BY. What it computes from the aggregates is computed after the join, so
// it is right also for a left row that has no match.
func (d *dependent) asOneRow() (oneRow, bool) {
	if !d.enabled(shortcuts) || d.countBug {
		return oneRow{}, false
	}
	return d.oneRowOf(d.right)
}

func (d *dependent) oneRowOf(p logical.Plan) (row oneRow, ok bool) {
	if hasVolatile(p) {
		return row, false
	}
	switch n := p.(type) {
	case *logical.Values:
		return oneRow{d.left, expr.Bool(true), maps.Clone(d.args)}, isOneRow(n)
	case *logical.Sort:
		return d.oneRowOf(n.Input)
	case *logical.Limit:
		if n.Offset == 0 && n.Count != 0 {
			return d.oneRowOf(n.Input)
		}
	case *logical.Filter:
		if row, ok = d.oneRowOf(n.Input); ok {
			row.present = row.passes(n.Condition)
		}
	case *logical.Project:
		row, ok = d.oneRowOf(n.Input)
		if ok = ok && all(n.Items, func(item expr.Named) bool { return growth(item.Expr, row.values) <= maxInlined }); ok {
			maps.Copy(row.values, pairing(n.Output(), substituteAll(expr.Exprs(n.Items), row.values)))
		}
	case *logical.Aggregate:
		if len(n.Keys) == 0 && len(d.params) > 0 {
			groups := d.group(n)
			joined, values := d.joinGroups(d.left, groups.plan.(*logical.Aggregate), d.matchArgs(groups))
			row, ok = oneRow{joined, expr.Bool(true), pairing(n.Output(), values)}, true
			maps.Copy(row.values, d.args)
		}
	}
	return row, ok
}

// joinGroups joins each left row to its group, and returns the aggregates in
// terms of the join. Without a group they have their values for no rows, such as 0 for count.
func (d *dependent) joinGroups(
	left logical.Plan, groups *logical.Aggregate, condition expr.Expr,
) (logical.Plan, []expr.Expr) {
	renamed := &logical.Aggregate{Input: groups.Input, Keys: groups.Keys}
	var markers []expr.Named
	values := mapped(groups.Aggregates, func(item expr.Named) expr.Expr {
		item.Column = item.Column.Fresh()
		renamed.Aggregates = append(renamed.Aggregates, item)
		value, empty := item.Column.OrNull(), d.ofNoRows(item.Expr.(*expr.Aggregate))
		switch {
		case isNull(empty):
			return value
		case !item.Expr.Nullable():
			return &expr.Coalesce{Args: []expr.Expr{value, empty}}
		case markers == nil:
			markers = []expr.Named{expr.As(expr.Bool(true), "matched")}
		}
		return expr.If(markers[0].Column.OrNull(), value, empty)
	})
	return newJoin(logical.LeftOuter, left, extend(renamed, markers...), condition), values
}

func (o *optimizer) ofNoRows(a *expr.Aggregate) expr.Expr {
	state, result := a.Fn.New(), vector.Make(a.T, 1)
	state.Resize(1)
	if err := state.Final(result, 0); err != nil {
		o.fail(err)
	}
	return &expr.Literal{Value: result}
}
