package analyzer

import (
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// evolve adds to the schema the columns and struct fields of the source that some clauses give values to.
// Those that the table has keep their types, unless the table widens them.
func (c *change) evolve(source *relation, clauses []syntax.MergeClause) {
	offered := types.StructType(logical.Schema(source.exact())...)
	var paths [][]string
	columns := c.assignable()
	for _, clause := range clauses {
		if clause.Star {
			paths = append(paths, nil)
		}
		for _, a := range clause.Set {
			paths = append(paths, c.unqualified(columns, a.Column))
		}
	}
	wanted, ok := c.selected(offered, paths)
	if !ok {
		return
	}
	c.declared = c.widen(c.mergeFields(types.StructType(c.declared...), wanted), wanted).Fields()
	c.setSchema()
}

// widen gives the parts of a type those of another, as far as the table allows.
func (c *change) widen(t, given types.DataType) types.DataType {
	switch {
	case c.target.Widens == nil:
		return t
	case c.target.Widens(t, given):
		return given
	case !t.IsNested() || t.Kind() != given.Kind():
		return t
	}
	place := -1
	return mapParts(t, func(f types.Field) types.Field {
		if place++; t.Kind() != types.KindStruct {
			f.Type = c.widen(f.Type, given.Field(place).Type)
		} else if at := c.fieldIndex(given, f.Name); at >= 0 {
			f.Type = c.widen(f.Type, given.Field(at).Type)
		}
		return f
	})
}

// unqualified returns the left side of an assignment without the table's name. Its column need not exist yet.
func (c *change) unqualified(columns *relation, name []string) []string {
	if _, fields, ok := c.match(columns, reference{parts: name}); ok {
		return name[len(name)-len(fields)-1:]
	}
	for n := len(name) - 1; n > 0; n-- {
		if c.endsWith(c.name, name[:n]) {
			return name[n:]
		}
	}
	return name
}

// selected returns as much of a type as some paths name. The empty path names all of it.
func (c *change) selected(t types.DataType, paths [][]string) (_ types.DataType, isNamed bool) {
	inside := map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 {
			return t, true
		}
		inside[c.fold(path[0])] = append(inside[c.fold(path[0])], path[1:])
	}
	if t.Kind() != types.KindStruct {
		return t, false
	}
	var fields []types.Field
	for _, f := range t.Fields() {
		if f.Type, isNamed = c.selected(f.Type, inside[c.fold(f.Name)]); isNamed {
			fields = append(fields, f)
		}
	}
	return types.StructType(fields...), fields != nil
}
