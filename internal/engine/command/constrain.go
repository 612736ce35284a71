package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// constrain returns a plan that fails on a row of the input which breaks the rules of a shape, if there is one.
// Values has the input's value for each column of the shape. With a guard, only the rows for which it is true count.
func (x *execution) constrain(input logical.Plan, shape *table.Shape, values []expr.Expr, guard expr.Expr) (logical.Plan, error) {
	if shape == nil {
		return input, nil
	}
	values = slices.Clone(values)
	for _, i := range shape.Partitions {
		values[i] = asPartitionValue(values[i])
	}
	var demands []expr.Expr
	for i, c := range shape.Columns {
		if refusesNull(c) {
			demands = append(demands, demandNotNull(c, values[i]))
		}
		if text, ok := shape.Generated[c.Name]; ok {
			want, err := x.generated(shape, c, values)
			if err != nil {
				return nil, err
			}
			if slices.Contains(shape.Partitions, i) {
				want = asPartitionValue(want)
			}
			check := table.Check{Name: "Generated Column", Condition: c.Name + " <=> " + text}
			demands = append(demands, x.demand(check, expr.NewCompare(expr.Same, values[i], want), shape, values))
		}
	}
	for _, check := range shape.Checks {
		condition, err := x.bindOver(check.Condition, shape.Columns, values)
		if err != nil {
			return nil, err
		}
		if condition.Type() != types.BooleanType {
			return nil, types.Errorf("DELTA_NON_BOOLEAN_CHECK_CONSTRAINT",
				"the constraint %s (%s) is %s, and no condition", check.Name, check.Condition, condition.Type().SQL())
		}
		demands = append(demands, x.demand(check, condition, shape, values))
	}
	if demands == nil {
		return input, nil
	}
	all := expr.AllOf(demands...)
	if guard != nil {
		all = expr.If(guard, all, expr.Bool(true))
	}
	return &logical.Filter{Input: input, Condition: all}, nil
}

// bindOver analyzes an expression that a table keeps as text, for a row in which its columns have some values.
func (x *execution) bindOver(text string, columns types.Schema, values []expr.Expr) (expr.Expr, error) {
	parsed, err := parser.Expression(text, ParserOptions(x.q.Settings))
	if err != nil {
		return nil, err
	}
	row := &logical.Values{}
	for i, c := range columns {
		row.Columns = append(row.Columns, expr.NewColumn(c.Name, values[i].Type(), true))
	}
	input := analyzer.RelationOf(row)
	names := x.names.Fresh()
	plan, err := names.Analyzer(x.q, x.args).Plan(&syntax.Project{Input: input, Exprs: []syntax.Expr{parsed}})
	if err != nil {
		return nil, err
	}
	var bound expr.Expr = plan.Output()[0]
	for project, ok := plan.(*logical.Project); ok; project, ok = plan.(*logical.Project) {
		bound, plan = replaceColumns(bound, project.Output(), expr.Exprs(project.Items)), project.Input
	}
	if _, ok := plan.(*logical.Values); !ok || hasSubquery(parsed) || names.Used.Variables != nil || names.Used.Functions != nil {
		return nil, types.Errorf("DELTA_UNSUPPORTED_EXPRESSION_CHECK_CONSTRAINT",
			"%s needs more than the row itself and built-in functions, so a table cannot demand it of each row", text)
	}
	return replaceColumns(bound, plan.Output(), values), nil
}

func replaceColumns(e expr.Expr, columns []*expr.Column, values []expr.Expr) expr.Expr {
	by := make(map[expr.ID]expr.Expr, len(columns))
	for i, c := range columns {
		by[c.ID] = values[i]
	}
	return expr.Substitute(e, by)
}

// assertion returns a condition that is true unless test fails. It is volatile, so that the optimizer neither drops it
// nor moves it to rows that are not written.
func assertion(name, key string, test func(args []*vector.Vector) error, args ...expr.Expr) expr.Expr {
	fn := &expr.Function{Name: name, Key: key, Volatile: true}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		vector.Fill(vector.Values[bool](out), true)
		return test(args)
	})
	return &expr.Call{Fn: fn, Args: args, T: types.BooleanType}
}

// demand asserts that the condition of a check is true.
func (x *execution) demand(check table.Check, condition expr.Expr, shape *table.Shape, values []expr.Expr) expr.Expr {
	rule := "the invariant"
	if check.Name != "" {
		rule = "the CHECK constraint " + check.Name
	}
	return x.demandOf(check.Name, condition, shape.Columns, values, func(row string) error {
		return types.Errorf("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "a row breaks %s (%s): %s", rule, check.Condition, row)
	})
}

// demandOf asserts that a condition on the values of some columns is true. Refuse is shown the values that it reads.
func (x *execution) demandOf(
	key string, condition expr.Expr, columns types.Schema, values []expr.Expr, refuse func(row string) error,
) expr.Expr {
	args, read := []expr.Expr{condition}, expr.Free(condition)
	var names []string
	for i, value := range values {
		if expr.Free(value).Meets(read) {
			args, names = append(args, value), append(names, columns[i].Name)
		}
	}
	settings := x.q.Settings
	return assertion("check", key, func(args []*vector.Vector) error {
		for row, holds := range vector.Values[bool](args[0]) {
			if holds && !args[0].IsNull(row) {
				continue
			}
			shown := make([]string, len(names))
			for k, name := range names {
				shown[k] = name + " = " + cast.Text(args[k+1], row, cast.AsShown, settings)
			}
			return refuse(fmt.Sprintf("%.500s", strings.Join(shown, ", ")))
		}
		return nil
	}, args...)
}

// refusesNull reports whether a field or any part of it is NOT NULL. The keys of a map are so anyway.
func refusesNull(f types.Field) bool { return !f.Nullable || f.Type != cast.Nullable(f.Type) }

func demandNotNull(c types.Field, value expr.Expr) expr.Expr {
	return assertion("not_null", c.Name, func(args []*vector.Vector) error {
		if path := findNull(c, args[0], vector.Sequence(args[0].Len)); path != nil {
			return types.Errorf("DELTA_NOT_NULL_CONSTRAINT_VIOLATED",
				"%s is NOT NULL, but a row has NULL there", syntax.Quote(path...))
		}
		return nil
	}, value)
}

// findNull returns the path of a part of a field that is NULL in one of some rows, although it may not be.
func findNull(f types.Field, v *vector.Vector, rows []int32) []string {
	isNull := func(row int32) bool { return v.IsNull(int(row)) }
	if v.Nulls != nil && slices.ContainsFunc(rows, isNull) {
		if path := requiredField(f); path != nil {
			return path
		}
		rows = slices.DeleteFunc(slices.Clone(rows), isNull)
	}
	if f.Type == cast.Nullable(f.Type) {
		return nil
	}
	if v.Layout == vector.List {
		rows = elementRows(v, rows)
	}
	for k, part := range f.Type.Fields() {
		if path := findNull(part, v.Kids[k], rows); path != nil {
			return slices.Insert(path, 0, f.Name)
		}
	}
	return nil
}

// requiredField returns the path of a field that must have a value: f itself, or one of its struct.
// As in Delta Lake, the fields of a struct that is NULL count as NULL.
func requiredField(f types.Field) []string {
	if !f.Nullable {
		return []string{f.Name}
	}
	if f.Type.Kind() != types.KindStruct {
		return nil
	}
	for _, inner := range f.Type.Fields() {
		if path := requiredField(inner); path != nil {
			return slices.Insert(path, 0, f.Name)
		}
	}
	return nil
}

// elementRows returns where the elements of some lists lie.
func elementRows(lists *vector.Vector, rows []int32) (elements []int32) {
	for _, row := range rows {
		for at, end := lists.Range(int(row)); at < end; at++ {
			elements = append(elements, int32(at))
		}
	}
	return elements
}
