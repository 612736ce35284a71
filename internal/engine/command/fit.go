package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// fit returns a query with the columns of a shape, which fails on a row that breaks its rules. The shape may be nil.
// Columns and fields are matched by name, in any letter case. Whoever made the shape has refused the rest.
func (x *execution) fit(query logical.Plan, shape *table.Shape) (logical.Plan, error) {
	if shape == nil {
		return query, nil
	}
	given := map[string]*expr.Column{}
	for _, c := range query.Output() {
		given[strings.ToLower(c.Name)] = c
	}
	project := &logical.Project{Input: query}
	var missing []int
	for i, c := range shape.Columns {
		var value expr.Expr = expr.Null(types.NullType)
		if column, ok := given[strings.ToLower(c.Name)]; ok {
			value = collection.Rearrange(column, c.Type, strings.EqualFold)
		} else if text, ok := shape.Defaults[c.Name]; ok {
			var err error
			if value, err = x.bindOver(text, nil, nil); err != nil {
				return nil, err
			}
		} else {
			missing = append(missing, i)
		}
		value, err := cast.Assign(value, cast.Nullable(c.Type), c.Name, x.q.Settings, types.Position{})
		if err != nil {
			return nil, err
		}
		project.Items = append(project.Items, expr.As(value, c.Name))
	}
	complete, err := x.generate(project, shape, missing)
	if err != nil {
		return nil, err
	}
	return x.constrain(complete, shape, expr.List(complete.Output()), nil)
}

// fitWrite is fit, in which a generated column that an INSERT has left out is computed rather than NULL.
func (x *execution) fitWrite(w *write, shape *table.Shape) (logical.Plan, error) {
	if shape == nil {
		return w.plan, nil
	}
	given := slices.DeleteFunc(slices.Clone(w.plan.Output()), func(c *expr.Column) bool {
		return shape.Generated[c.Name] != "" && slices.Contains(w.omitted, c.Name)
	})
	return x.fit(&logical.Project{Input: w.plan, Items: expr.Keep(given...)}, shape)
}

// generate computes those of some columns that a shape generates. The rows have the shape's columns.
func (x *execution) generate(rows logical.Plan, shape *table.Shape, columns []int) (logical.Plan, error) {
	project := &logical.Project{Input: rows, Items: expr.Keep(rows.Output()...)}
	for _, i := range columns {
		c := shape.Columns[i]
		if _, ok := shape.Generated[c.Name]; !ok {
			continue
		}
		value, err := x.generated(shape, c, expr.List(rows.Output()))
		if err != nil {
			return nil, err
		}
		project.Items[i] = expr.As(value, c.Name)
	}
	return project, nil
}

// generated returns what a generated column has in a row with some values.
func (x *execution) generated(shape *table.Shape, c types.Field, values []expr.Expr) (expr.Expr, error) {
	value, err := x.bindOver(shape.Generated[c.Name], shape.Columns, values)
	if err != nil {
		return nil, err
	}
	return cast.Assign(value, cast.Nullable(c.Type), c.Name, x.q.Settings, types.Position{})
}
