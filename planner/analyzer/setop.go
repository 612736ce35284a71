package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (e *env) setOperation(n *syntax.SetOp) *relation {
	inputs := syntax.MapList(n.Inputs, e.relation)
	if n.ByName {
		inputs = e.alignByName(inputs, n.AllowMissing)
	}
	return e.combine(n, inputs)
}

func (e *env) combine(n *syntax.SetOp, inputs []*relation) *relation {
	if n.Kind == syntax.Union {
		if n.All {
			return e.unionAll(inputs)
		}
		return e.withMergedSessions(distinct(e.unionAll(inputs)))
	}
	name, joinType := "INTERSECT", logical.Semi
	if n.Kind == syntax.Except {
		name, joinType = "EXCEPT", logical.Anti
	}
	widened := e.widen(name, inputs)
	left, right := widened[0], widened[1]
	requireComparable(left.columns)
	if n.Kind == syntax.Intersect {
		left = e.batchOnly(left, name)
	}
	right = e.batchOnly(right, name)
	if n.All {
		return e.countCopies(left, right, n.Kind)
	}
	// In a chain, the rows are distinct already, unless a cast has made some alike.
	first, isChain := n.Inputs[0].(*syntax.SetOp)
	if !isChain || first.All || left.plan != inputs[0].plan {
		return e.withMergedSessions(distinct(joinRows(joinType, left, right)))
	}
	if before, ok := left.plan.(*logical.Join); ok && before.Type == logical.Anti && joinType == logical.Anti {
		// (a EXCEPT b) EXCEPT c is a EXCEPT (b UNION ALL c), which takes one pass.
		left, right = left.over(before.Left), e.unionAll([]*relation{relationOf(before.Right), right})
	}
	return joinRows(joinType, left, right)
}

// joinRows returns the semi or anti join on all columns.
func joinRows(t logical.JoinType, left, right *relation) *relation {
	equal := make([]expr.Expr, len(left.columns))
	for i, a := range left.columns {
		equal[i] = expr.NewCompare(expr.Same, a.Column, right.columns[i].Column)
	}
	join := &logical.Join{Type: t, Left: left.plan, Right: right.exact(), Condition: expr.AllOf(equal...)}
	return &relation{plan: join, columns: left.columns}
}

func requireSameWidth(operation string, first, other *relation, place int) {
	if len(first.columns) != len(other.columns) {
		fail("NUM_COLUMNS_MISMATCH", "the first input of %s has %d columns, but input %d has %d",
			operation, len(first.columns), place, len(other.columns))
	}
}

// widen casts the inputs of a set operation to their common types.
func (e *env) widen(operation string, inputs []*relation) []*relation {
	common := expr.Types(columnsOf(inputs[0].columns))
	for k, in := range inputs[1:] {
		requireSameWidth(operation, inputs[0], in, k+2)
		for i, a := range in.columns {
			t, ok := e.commonType(common[i], a.T)
			if !ok {
				fail("INCOMPATIBLE_COLUMN_TYPE", "column %d of %s is %s in input %d, which does not go with %s",
					i+1, operation, a.T.SQL(), k+2, common[i].SQL())
			}
			common[i] = t
		}
	}
	return syntax.MapList(inputs, func(in *relation) *relation { return e.castColumns(in, common) })
}

// withNamesOf returns t with the field names of a type that has the same shape and leaves, or else as it is.
func withNamesOf(model, t types.DataType) types.DataType {
	if !cast.SameShape(model, t) {
		return t
	}
	i := -1
	return mapParts(t, func(f types.Field) types.Field {
		i++
		f.Name, f.Type = model.Field(i).Name, withNamesOf(model.Field(i).Type, f.Type)
		return f
	})
}

// castColumns returns r with columns of the given types.
func (e *env) castColumns(r *relation, want []types.DataType) *relation {
	items, columns := expr.Keep(columnsOf(r.columns)...), slices.Clone(r.columns)
	for i, a := range r.columns {
		if a.T != want[i] {
			items[i] = expr.As(e.cast(a.Column, want[i]), a.Name)
			columns[i] = attribute{Column: items[i].Column, origin: a.origin}
		}
	}
	if slices.Equal(want, expr.Types(columnsOf(r.columns))) {
		return &relation{plan: r.plan, columns: columns}
	}
	return &relation{plan: &logical.Project{Input: r.plan, Items: items}, columns: columns}
}

func (e *env) unionAll(inputs []*relation) *relation {
	if len(inputs) == 1 {
		return inputs[0]
	}
	inputs = e.widen("UNION", inputs)
	columns := slices.Clone(inputs[0].columns)
	for i, a := range columns {
		columns[i].Column, columns[i].comment = a.Fresh(), ""
		for _, in := range inputs {
			columns[i].Null = columns[i].Null || in.columns[i].Null
		}
	}
	return &relation{plan: &logical.Union{Inputs: syntax.MapList(inputs, (*relation).exact), Columns: columnsOf(columns)}, columns: columns}
}

// countCopies plans INTERSECT ALL or EXCEPT ALL: it counts each distinct row
// on both sides, and repeats it as often as the counts say.
func (e *env) countCopies(left, right *relation, kind syntax.SetKind) *relation {
	tag := func(r *relation, isLeft bool) *relation {
		side := expr.As(expr.Bool(isLeft), "left")
		return &relation{plan: extend(r.plan, side), columns: append(slices.Clip(r.columns), attributeOf(side.Column))}
	}
	both := e.unionAll([]*relation{tag(left, true), tag(right, false)})
	columns, isLeft := both.columns[:len(left.columns)], both.columns[len(left.columns)].Column
	onLeft := expr.As(filtered(e.build("count", expr.Int(1)), isLeft), "left_rows")
	onRight := expr.As(filtered(e.build("count", expr.Int(1)), &expr.Not{Arg: isLeft}), "right_rows")
	counts := &logical.Aggregate{Input: both.plan, Keys: expr.Keep(columnsOf(columns)...), Aggregates: []expr.Named{onLeft, onRight}}
	copies := e.build("least", onLeft.Column, onRight.Column)
	if kind == syntax.Except {
		copies = e.build("-", onLeft.Column, onRight.Column)
	}
	return &relation{plan: e.repeatRows(counts, copies), columns: columns}
}

// repeatRows gives each row of p so many times, or not at all if that is not positive.
func (e *env) repeatRows(p logical.Plan, times expr.Expr) logical.Plan {
	g := e.build("explode", e.build("array_repeat", expr.Bool(true), e.cast(times, types.IntegerType))).(*expr.Generator)
	return &logical.Generate{Input: p, Generator: g, Columns: generatorColumns(g, nil)}
}

// alignByName orders the columns of every input as the first has them, with those that it lacks at the end.
func (e *env) alignByName(inputs []*relation, allowMissing bool) []*relation {
	var fields types.Schema
	place := map[string]int{}
	for k, in := range inputs {
		for _, a := range in.columns {
			if len(e.called(in, a.Name)) > 1 {
				fail("COLUMN_ALREADY_EXISTS",
					"a union by name cannot tell the columns named %s apart", syntax.Quote(a.Name))
			}
			if i, ok := place[e.fold(a.Name)]; ok {
				fields[i].Type = e.mergeFields(fields[i].Type, a.T)
			} else if k == 0 || allowMissing {
				place[e.fold(a.Name)], fields = len(fields), append(fields, types.Field{Name: a.Name, Type: a.T})
			}
		}
	}
	aligned := make([]*relation, len(inputs))
	for k, in := range inputs {
		items := make([]expr.Named, len(fields))
		for i, f := range fields {
			if found := e.called(in, f.Name); len(found) > 0 {
				items[i] = expr.As(e.alignFields(found[0].Column, f.Type, allowMissing), f.Name)
			} else if items[i] = expr.As(expr.Null(f.Type), f.Name); !allowMissing {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES",
					"input %d of a union by name has no column %s", k+1, syntax.Quote(f.Name))
			}
		}
		aligned[k] = relationOf(&logical.Project{Input: in.plan, Items: items})
		if !allowMissing {
			requireSameWidth("UNION", inputs[0], in, k+1)
		}
	}
	for i, a := range inputs[0].columns {
		aligned[0].columns[i].origin, aligned[0].columns[i].qualifier = a.origin, a.qualifier
	}
	return aligned
}
