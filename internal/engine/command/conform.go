package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// conform returns the query with the table's columns and types. Targets names the column that each of its own fills.
func (x *execution) conform(w *write, query logical.Plan, targets []string, byName bool) (logical.Plan, error) {
	t, output, names := w.table, query.Output(), w.table.Schema().Names()
	values := make([]expr.Expr, len(t.Columns))
	places := x.places(names)
	for i, name := range targets {
		switch at, ok := places[x.fold(name)]; {
		case !ok || w.static.valueOf(names[at]) != nil:
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS",
				"%s has no column %s for the query to fill", t.Name, syntax.Quote(name))
		case values[at] != nil:
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.AMBIGUOUS_COLUMN_NAME",
				"the query has two columns named %s", syntax.Quote(name))
		default:
			values[at] = output[i]
		}
	}
	project := &logical.Project{Input: query}
	for i, c := range t.Columns {
		value, err := x.columnValue(w, c, values[i], byName)
		if err != nil {
			return nil, err
		}
		project.Items = append(project.Items, expr.As(value, c.Name))
	}
	return project, nil
}

// columnValue returns what is stored in a column, given what the query has for it, if anything.
func (x *execution) columnValue(w *write, c catalog.Column, value expr.Expr, byName bool) (_ expr.Expr, err error) {
	if fixed := w.static.valueOf(c.Name); fixed != nil {
		return &expr.Literal{Value: fixed}, nil
	}
	if value == nil {
		w.omitted = append(w.omitted, c.Name)
		stored, err := x.omitted(w.table, c)
		if err != nil {
			return nil, err
		}
		value = &expr.Literal{Value: stored}
	}
	if byName {
		if value, err = x.matchFields(value, c.Type, c.Name); err != nil {
			return nil, err
		}
	}
	if w.castValues {
		if value, err = cast.AsMySQL(value, c.Type, x.q.Settings, types.Position{}); err != nil {
			return nil, err
		}
	}
	if value, err = cast.Assign(value, c.Type, c.Name, x.q.Settings, types.Position{}); err != nil {
		return nil, err
	}
	if slices.Contains(w.table.PartitionBy, c.Name) {
		value = asPartitionValue(value)
	}
	return value, nil
}

// asPartitionValue returns what a partition column has once a value is stored. A folder cannot tell the empty text from NULL.
func asPartitionValue(value expr.Expr) expr.Expr {
	if !value.Type().IsString() {
		return value
	}
	return expr.If(expr.NewCompare(expr.Eq, value, expr.Str("")), expr.Null(types.StringType), value)
}

// matchFields puts the fields of each struct in a value into the order that a column has them in.
func (x *execution) matchFields(value expr.Expr, want types.DataType, column string) (expr.Expr, error) {
	if err := x.checkSameFields(value.Type(), want, column); err != nil {
		return nil, err
	}
	return collection.Rearrange(value, want, format.SameName(x.q.Settings)), nil
}

// checkSameFields fails unless the structs inside two types have the same names, in any order.
func (x *execution) checkSameFields(have, want types.DataType, column string) error {
	if have.Kind() != want.Kind() {
		return nil
	}
	places := x.places(have.Fields().Names())
	for _, f := range want.Fields() {
		at, ok := places[x.fold(f.Name)]
		if !ok {
			return types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA",
				"the query has no field for %s", syntax.Quote(column, f.Name))
		}
		if err := x.checkSameFields(have.Field(at).Type, f.Type, column); err != nil {
			return err
		}
	}
	if have.NumFields() > want.NumFields() {
		return types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_STRUCT_FIELDS",
			"the query has more fields than the column %s", syntax.Quote(column))
	}
	return nil
}
