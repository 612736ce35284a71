package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// structOf returns the struct type that has t's fields: t itself, or the element of an array.
func structOf(t types.DataType) (types.DataType, bool) {
	if t.Kind() == types.KindArray {
		t = t.Element()
	}
	return t, t.Kind() == types.KindStruct
}

// fields follows a path of names from v. The result is named after the last.
func (e *env) fields(v value, path []string) value {
	for _, name := range path {
		root := v.root
		v = e.field(v, name)
		v.name, v.root = name, root
	}
	return v
}

// field returns v.name, of a struct, an array of structs or a map.
func (e *env) field(v value, name string) value {
	t, ok := structOf(v.Type())
	if !ok {
		return e.subscript(v, value{Expr: expr.Str(name), text: name})
	}
	i := e.fieldIndex(t, name)
	if i < 0 {
		fail("FIELD_NOT_FOUND",
			"%s has no field %s%s", v.text, syntax.Quote(name), suggest.Phrase(suggest.Closest(name, t.Fields().Names())))
	}
	return value{Expr: collection.Field(v.Expr, i), text: v.text + "." + name}
}

// fieldIndex returns the place of a struct's field, or -1.
func (e *env) fieldIndex(t types.DataType, name string) int {
	switch found := e.fieldsCalled(t, name); len(found) {
	case 0:
		return -1
	case 1:
		return found[0]
	}
	fail("AMBIGUOUS_REFERENCE_TO_FIELDS", "the struct has more than one field named %s", syntax.Quote(name))
	return -1
}

// fieldNames is a struct's type, and how its names are compared.
type fieldNames struct {
	t             types.DataType
	caseSensitive bool
}

// fieldsCalled returns the places of the fields that have a name. Each type is indexed once.
func (e *env) fieldsCalled(t types.DataType, name string) []int {
	places, ok := e.fieldPlaces[fieldNames{t, e.caseSensitive}]
	if !ok {
		e.spend(t.NumFields() * logical.ColumnBytes)
		places = make(map[string][]int, t.NumFields())
		for i := range t.NumFields() {
			key := e.fold(t.Field(i).Name)
			places[key] = append(places[key], i)
		}
		e.fieldPlaces[fieldNames{t, e.caseSensitive}] = places
	}
	return places[e.fold(name)]
}

// subscript returns v[index].
func (e *env) subscript(v, index value) value {
	var key string
	if l, ok := index.Expr.(*expr.Literal); ok && l.Type().IsString() && !l.Nullable() {
		key = string(l.Value.BytesAt(0))
		if _, hasFields := structOf(v.Type()); hasFields {
			field := e.field(v, key)
			field.key = key
			return field
		}
	}
	if v.Type().Kind() == types.KindStruct {
		fail("INVALID_EXTRACT_FIELD_TYPE", "a struct's field is picked by a string literal, and %s is none", index.text)
	}
	c := &builtin.Call{QueryContext: e.q, Args: []expr.Expr{v.Expr, index.Expr}, Texts: []string{v.text, index.text}, Pos: e.at.Pos()}
	x := must(collection.Subscript(c))
	return value{Expr: x, text: c.Text, key: key}
}

// mergeFields returns a with the fields that only b has, in its structs at any depth.
func (e *env) mergeFields(a, b types.DataType) types.DataType {
	switch {
	case a.Kind() != b.Kind():
		return a
	case a.Kind() == types.KindArray:
		return types.ArrayType(e.mergeFields(a.Element(), b.Element()), a.ContainsNull())
	case a.Kind() == types.KindMap:
		return types.MapType(a.Field(0).Type, e.mergeFields(a.Field(1).Type, b.Field(1).Type), a.Field(1).Nullable)
	case a.Kind() != types.KindStruct:
		return a
	}
	fields := a.Fields()
	for _, f := range b.Fields() {
		if i := e.fieldIndex(a, f.Name); i >= 0 {
			fields[i].Type = e.mergeFields(fields[i].Type, f.Type)
		} else {
			fields = append(fields, f)
		}
	}
	return types.StructType(fields...)
}

// alignFields returns x with the fields of its structs ordered as in model.
func (e *env) alignFields(x expr.Expr, model types.DataType, allowMissing bool) expr.Expr {
	t := x.Type()
	switch {
	case t == model || t.Kind() != model.Kind() || !holds(t, types.KindStruct) || t.Kind() == types.KindMap:
		return x
	case t.Kind() == types.KindArray:
		return e.transform(x, func(element *expr.Column) expr.Expr { return e.alignFields(element, model.Element(), allowMissing) })
	}
	parts := syntax.MapList(model.Fields(), func(f types.Field) expr.Expr {
		i := e.fieldIndex(t, f.Name)
		if i >= 0 {
			return e.alignFields(collection.Field(x, i), f.Type, allowMissing)
		}
		if !allowMissing {
			fail("FIELD_NOT_FOUND", "a union by name needs the field %s in %s", syntax.Quote(f.Name), t.SQL())
		}
		return expr.Null(f.Type)
	})
	return keepNull(x, collection.Struct(model.Fields().Names(), parts))
}

// keepNull returns rebuilt, or NULL where the original is.
func keepNull(original, rebuilt expr.Expr) expr.Expr {
	if !original.Nullable() {
		return rebuilt
	}
	return expr.If(&expr.IsNull{Arg: original}, expr.Null(rebuilt.Type()), rebuilt)
}

// transform applies body to each element of an array.
func (e *env) transform(array expr.Expr, body func(*expr.Column) expr.Expr) expr.Expr {
	return e.build("transform", array, openLambda(1, func(params types.Schema) (*expr.Lambda, string, error) {
		element := expr.NewColumn(params[0].Name, params[0].Type, params[0].Nullable)
		return &expr.Lambda{Params: []*expr.Column{element}, Body: body(element)}, "", nil
	}))
}

// without returns the values less the columns or nested fields that the paths name, as * EXCEPT does.
func (e *env) without(values []value, paths [][]string) []value {
	var kept []value
	for _, v := range values {
		var inside [][]string
		for _, path := range paths {
			if e.same(path[0], v.name) {
				inside = append(inside, path[1:])
			}
		}
		if v, ok := e.prune(v, inside); ok {
			kept = append(kept, v)
		}
	}
	return kept
}

// prune removes fields from v. An empty path removes v itself, and then the result is false.
func (e *env) prune(v value, paths [][]string) (value, bool) {
	whole := slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 })
	switch {
	case len(paths) == 0:
		return v, true
	case whole && len(paths) > 1:
		fail("EXCEPT_OVERLAPPING_COLUMNS", "%s is left out more than once", syntax.Quote(v.name))
	case whole:
		return v, false
	case v.Type().Kind() != types.KindStruct:
		fail("EXCEPT_NESTED_COLUMN_INVALID_TYPE",
			"only a struct's fields can be left out, and %s is %s", syntax.Quote(v.name), v.Type().SQL())
	}
	kept := e.without(structFields(v), paths)
	names := syntax.MapList(kept, func(v value) string { return v.name })
	return value{Expr: collection.Struct(names, exprsOf(kept)), text: v.text, name: v.name}, true
}

func structFields(v value) []value {
	values := make([]value, v.Type().NumFields())
	for i := range values {
		name := v.Type().Field(i).Name
		values[i] = value{Expr: collection.Field(v.Expr, i), text: v.text + "." + name, name: name}
	}
	return values
}

// sortMaps returns x with the entries of its maps in the order of their keys, so that equal maps are stored alike.
func (e *env) sortMaps(x expr.Expr) expr.Expr {
	switch t := x.Type(); {
	case !holds(t, types.KindMap):
		return x
	case t.Kind() == types.KindArray:
		return e.cast(e.transform(x, func(element *expr.Column) expr.Expr { return e.sortMaps(element) }), t)
	case t.Kind() == types.KindStruct:
		parts := syntax.MapList(structFields(value{Expr: x}), func(v value) expr.Expr { return e.sortMaps(v.Expr) })
		return e.cast(keepNull(x, collection.Struct(t.Fields().Names(), parts)), t)
	default:
		keys := e.build("sort_array", e.build("map_keys", x))
		values := e.transform(keys, func(key *expr.Column) expr.Expr { return e.sortMaps(e.build("element_at", x, key)) })
		return e.cast(e.build("map_from_arrays", keys, values), t)
	}
}
