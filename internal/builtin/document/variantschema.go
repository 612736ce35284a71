package document

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// typeOfVariant returns the type of what v holds, with a struct for an object.
func typeOfVariant(v variant.Value) types.DataType {
	switch v.Kind() {
	case variant.Array:
		element := types.NullType
		for e := range v.Elements() {
			element = unite(element, typeOfVariant(e))
		}
		return types.ArrayType(element, true)
	case variant.Object:
		var fields types.Schema
		for key, member := range v.Members() {
			fields = append(fields, types.Field{Name: strings.Clone(key), Type: typeOfVariant(member), Nullable: true})
		}
		return types.StructType(fields...)
	default:
		return v.Type()
	}
}

// unite returns the type that holds the values of a and b, which is VARIANT if no other does.
func unite(a, b types.DataType) types.DataType {
	switch {
	case a == b || b == types.NullType:
		return a
	case a.Kind() == types.KindArray && b.Kind() == types.KindArray:
		return types.ArrayType(unite(a.Element(), b.Element()), true)
	case a.Kind() == types.KindStruct && b.Kind() == types.KindStruct:
		return types.StructType(uniteFields(a.Fields(), b.Fields())...)
	}
	if t := record.Widen(a, b); t != types.StringType || a == types.NullType {
		return t
	}
	return types.VariantType
}

// uniteFields merges two lists that are in order of name.
func uniteFields(a, b types.Schema) (all types.Schema) {
	for len(a) > 0 && len(b) > 0 {
		if b[0].Name < a[0].Name {
			a, b = b, a
		}
		if a[0].Name == b[0].Name {
			a[0].Type, b = unite(a[0].Type, b[0].Type), b[1:]
		}
		all, a = append(all, a[0]), a[1:]
	}
	return append(append(all, a...), b...)
}

// variantSQL is t.SQL() with OBJECT for STRUCT.
func variantSQL(t types.DataType) string {
	switch t.Kind() {
	case types.KindArray:
		return "ARRAY<" + variantSQL(t.Element()) + ">"
	case types.KindStruct:
		fields := make([]string, t.NumFields())
		for k, f := range t.Fields() {
			quoted := types.StructType(types.Field{Name: f.Name, Nullable: true}).SQL()
			fields[k] = quoted[len("STRUCT<"):len(quoted)-len("VOID>")] + variantSQL(f.Type)
		}
		return "OBJECT<" + strings.Join(fields, ", ") + ">"
	default:
		return t.SQL()
	}
}

func bindSchemaOfVariant(c *builtin.Call) (expr.Expr, error) {
	err := c.ExpectAsIs(builtin.Variant)
	return c.Strict(types.StringType, builtin.Map1(func(v string) string { return variantSQL(typeOfVariant(variant.Value(v))) })), err
}

func bindSchemaOfVariantAgg(c *builtin.Call) (expr.Expr, error) {
	err := c.ExpectAsIs(builtin.Variant)
	return &expr.Aggregate{Args: c.Args, T: types.StringType, Fn: &expr.AggregateFunction{
		Name: c.Func.Name, State: types.StringType, IgnoresDuplicates: true, New: func() expr.Accumulator { return &unitedTypes{} },
	}}, err
}

// unitedTypes has a type for each group. It crosses a shuffle as SQL.
type unitedTypes struct {
	groups []types.DataType
	bytes  int64
}

func (u *unitedTypes) Resize(groups int) {
	u.groups = append(u.groups[:min(groups, len(u.groups))], make([]types.DataType, max(groups-len(u.groups), 0))...)
	if groups == 0 {
		u.bytes = 0
	}
}

func (u *unitedTypes) Size() int64 { return u.bytes + 16*int64(cap(u.groups)) }

// add unites a group's type with t. Groups may share their types, but each is counted.
func (u *unitedTypes) add(group int32, t types.DataType) {
	before := u.groups[group]
	if after := unite(before, t); after != before {
		u.groups[group], u.bytes = after, u.bytes+typeBytes(after)-typeBytes(before)
	}
}

// typeBytes returns about what t takes, with the copies of its names that uniting and printing make.
func typeBytes(t types.DataType) (bytes int64) {
	const fieldBytes, copies = 128, 6
	for k := range t.NumFields() {
		bytes += fieldBytes + copies*int64(len(t.Field(k).Name)) + typeBytes(t.Field(k).Type)
	}
	return bytes
}

func (u *unitedTypes) Update(groups []int32, args []*vector.Vector) error {
	for i, g := range groups {
		if !args[0].IsNull(i) {
			u.add(g, typeOfVariant(variantAt(args[0], i)))
		}
	}
	return nil
}

func (u *unitedTypes) Merge(groups []int32, state *vector.Vector) error {
	for i, g := range groups {
		t, err := parseType(strings.Clone(state.Str(i)), conf.Settings{})
		if err != nil {
			return err
		}
		u.add(g, t)
	}
	return nil
}

func (u *unitedTypes) State(out *vector.Vector, first int) error {
	for i := range out.Len {
		out.SetStr(i, u.groups[first+i].SQL())
	}
	return nil
}

func (u *unitedTypes) Final(out *vector.Vector, first int) error {
	for i := range out.Len {
		out.SetStr(i, variantSQL(u.groups[first+i]))
	}
	return nil
}
