package dataframe

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// selected returns the trees of a result's columns. As in Spark, one from
// GetField is named s.a, though the same in SQL, or inside a struct, is named a.
func selected(b *dsl.Builder, columns []dsl.Column) []syntax.Expr {
	exprs := b.Exprs(columns)
	for i, e := range exprs {
		if field, ok := e.(*syntax.Field); ok {
			exprs[i] = &syntax.Opaque{At: field.At, Payload: namedByText{}, Args: []syntax.Expr{e}}
		}
	}
	return exprs
}

// namedByText is the payload that gives its argument, without that one's name.
type namedByText struct{}

func (namedByText) String() string { return "GetField" }

func (namedByText) Bind(c *builtin.Call) (expr.Expr, error) {
	c.Text = c.Texts[0]
	return c.Args[0], nil
}

// WithField adds a field to the struct c, or replaces the one of that name. A
// name such as "address.city" reaches into an inner struct. A NULL struct stays NULL.
func (c Column) WithField(name string, value any) Column {
	operand := dsl.Operand(value)
	return newColumn(func(b *dsl.Builder) syntax.Expr {
		return &syntax.Opaque{Payload: fieldEdit(fieldPath(b, name)), Args: []syntax.Expr{c.expr(b), b.Expr(operand)}}
	})
}

// DropFields removes fields, named as for WithField, from the struct c. One that is not there is ignored.
func (c Column) DropFields(names ...string) Column {
	for _, name := range names {
		whole := c
		c = newColumn(func(b *dsl.Builder) syntax.Expr {
			return &syntax.Opaque{Payload: fieldEdit(fieldPath(b, name)), Args: []syntax.Expr{whole.expr(b)}}
		})
	}
	return c
}

func fieldPath(b *dsl.Builder, name string) []string {
	path, star := b.Name(name)
	if star {
		b.Fail(badArgument("%q does not name one field", name))
	}
	return path
}

// fieldEdit is the payload that sets the field at a path to its second argument, or with one argument drops it.
type fieldEdit []string

func (fieldEdit) String() string { return "update_fields" }

func (path fieldEdit) Bind(c *builtin.Call) (expr.Expr, error) {
	c.Text = "update_fields(" + c.Texts[0] + ", dropfield())"
	if len(c.Args) > 1 {
		c.Text = "update_fields(" + c.Texts[0] + ", WithField(" + c.Texts[1] + "))"
	}
	return path.apply(c, c.Args[0])
}

func (path fieldEdit) apply(c *builtin.Call, whole expr.Expr) (expr.Expr, error) {
	if whole.Type().Kind() != types.KindStruct {
		return nil, c.Mismatch("UNEXPECTED_INPUT_TYPE", "only a struct has the field %s, not %s", syntax.Quote(path[0]), whole.Type().SQL())
	}
	var names []string
	var values []expr.Expr
	found, sets := false, len(c.Args) > 1
	isNull, old := takeApart(whole)
	for i, f := range whole.Type().Fields() {
		name, value := f.Name, old[i]
		if catalog.Fold(c.Settings, name) == catalog.Fold(c.Settings, path[0]) {
			var err error
			switch found = true; {
			case len(path) > 1:
				if value, err = path[1:].apply(c, value); err != nil {
					return nil, err
				}
			case sets:
				name, value = path[0], c.Args[1]
			default:
				continue
			}
		}
		names, values = append(names, name), append(values, value)
	}
	switch {
	case !found && len(path) > 1:
		return nil, types.Errorf("FIELD_NOT_FOUND",
			"there is no field %s among %s", syntax.Quote(path[0]), strings.Join(names, ", "))
	case !found && sets:
		names, values = append(names, path[0]), append(values, c.Args[1])
	case names == nil:
		return nil, c.Mismatch("CANNOT_DROP_ALL_FIELDS", "a struct needs a field")
	}
	edited := collection.Struct(slices.Clip(names), values)
	if isNull == nil {
		return edited, nil
	}
	return expr.If(isNull, expr.Null(edited.Type()), edited), nil
}

// takeApart returns when a struct is NULL, or nil if never, and its fields otherwise. It looks into the result
// of an earlier edit, since reading each field from a copy of that would grow exponentially along a chain.
func takeApart(whole expr.Expr) (isNull expr.Expr, fields []expr.Expr) {
	built := whole
	if guard, ok := whole.(*expr.Case); ok && len(guard.Args) == 3 {
		if result, ok := guard.Args[1].(*expr.Literal); ok && result.Nullable() {
			isNull, built = guard.Args[0], guard.Args[2]
		}
	}
	if call, ok := built.(*expr.Call); ok && call.Fn.Name == "named_struct" && len(call.Args) == whole.Type().NumFields() {
		return isNull, call.Args
	}
	for i := range whole.Type().NumFields() {
		fields = append(fields, collection.Field(whole, i))
	}
	if !whole.Nullable() {
		return nil, fields
	}
	return &expr.IsNull{Arg: whole}, fields
}
