package auto

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// widen returns the type that holds the values of two types, if there is one. Scalars of different kinds meet in STRING.
func (u *union) widen(a, b types.DataType) (types.DataType, bool) {
	const doubleDigits = 15
	switch {
	case a == b || b == types.NullType:
		return a, true
	case a == types.NullType:
		return b, true
	case a.IsNested() || b.IsNested():
		return u.widenParts(a, b)
	case a == types.VariantType || b == types.VariantType:
		return a, false
	case a == types.BinaryType || b == types.BinaryType:
		return types.BinaryType, a.IsString() || b.IsString()
	case a.IsIntegral() && b.IsIntegral(), a.Kind() == b.Kind() && a.Kind() == types.KindTime:
		if a.Kind() > b.Kind() || a.Precision() > b.Precision() {
			return a, true
		}
		return b, true
	}
	outgrowsDouble := func(t types.DataType) bool { return cast.IsDecimal(t) && t.Precision() > doubleDigits }
	wider := record.Widen(a, b)
	if wider == types.DoubleType && (outgrowsDouble(a) || outgrowsDouble(b)) {
		return types.StringType, true
	}
	return wider, true
}

// widenParts is widen for nested types. Structs have the fields of both.
func (u *union) widenParts(a, b types.DataType) (types.DataType, bool) {
	if a.Kind() != b.Kind() {
		return a, false
	}
	parts := a.Fields()
	for k, f := range b.Fields() {
		if k = u.partOf(a, k, f.Name); k < 0 {
			parts = append(parts, types.Field{Name: f.Name, Type: f.Type, Nullable: true})
			continue
		}
		var ok bool
		if parts[k].Type, ok = u.widen(parts[k].Type, f.Type); !ok {
			return a, false
		}
	}
	return nested(a.Kind(), parts), true
}

// nested returns the type of a kind that has the given parts, all of which may be NULL.
func nested(kind types.Kind, parts []types.Field) types.DataType {
	switch kind {
	case types.KindArray:
		return cast.Nullable(types.ArrayType(parts[0].Type, true))
	case types.KindMap:
		return cast.Nullable(types.MapType(parts[0].Type, parts[1].Type, true))
	default:
		return cast.Nullable(types.StructType(parts...))
	}
}

// holds reports whether a type needs no widening for the values of another.
func (u *union) holds(t, other types.DataType) bool {
	wider, ok := u.widen(t, other)
	return ok && wider == t
}

func isAllNull(v *vector.Vector) bool {
	return v.Len == 0 || v.Nulls != nil && !slices.Contains(v.Nulls, false)
}

// typeOfRows returns a vector's type, with VOID for it or for each part of it that is NULL in all rows.
func typeOfRows(v *vector.Vector) types.DataType {
	switch {
	case isAllNull(v):
		return types.NullType
	case !v.Type.IsNested():
		return v.Type
	}
	parts := v.Type.Fields()
	for k, kid := range v.Kids {
		parts[k].Type = typeOfRows(kid)
	}
	return nested(v.Type.Kind(), parts)
}

// partOf returns the part of t that matches part k of another type of its kind, or -1. A struct's go by name.
func (u *union) partOf(t types.DataType, k int, name string) int {
	if t.Kind() != types.KindStruct {
		return k
	}
	return slices.IndexFunc(t.Fields(), func(f types.Field) bool { return u.key(f.Name) == u.key(name) })
}

// converter returns a flat vector as another type. The result may borrow from it.
type converter func(in *vector.Vector) (*vector.Vector, error)

// newConverter returns the converter of a column to a type that widen gives. Where it gives none, all rows must be NULL.
func (u *union) newConverter(column string, from, to types.DataType) converter {
	if from == to {
		return func(in *vector.Vector) (*vector.Vector, error) { return in, nil }
	}
	if from.IsNested() && from.Kind() == to.Kind() {
		return u.newPartsConverter(column, from, to)
	}
	convert, refusal := cast.NewConverter(from, to, cast.ANSI, u.settings)
	return func(in *vector.Vector) (*vector.Vector, error) {
		if isAllNull(in) {
			return allNull(to, in.Len), nil
		}
		if refusal != nil {
			return nil, refusal
		}
		if from == types.LongType && to == types.DoubleType {
			for i, n := range vector.Values[int64](in) {
				if !in.IsNull(i) && (n > 1<<53 || n < -1<<53) {
					return nil, fmt.Errorf("its column `%s` has %d, too long for the DOUBLE that other files have; "+
						"give a schema in which it is STRING", column, n)
				}
			}
		}
		out := vector.Make(to, in.Len)
		return out, convert(out, in)
	}
}

func allNull(t types.DataType, rows int) *vector.Vector {
	out := vector.New(t)
	out.Repeat(vector.Null(t), 0, rows)
	return out
}

func (u *union) newPartsConverter(column string, from, to types.DataType) converter {
	places, parts := make([]int, to.NumFields()), make([]converter, to.NumFields())
	for k, f := range to.Fields() {
		if places[k] = u.partOf(from, k, f.Name); places[k] >= 0 {
			parts[k] = u.newConverter(column, from.Field(places[k]).Type, f.Type)
		}
	}
	return func(in *vector.Vector) (_ *vector.Vector, err error) {
		out := &vector.Vector{Type: to, Layout: in.Layout, Len: in.Len, Nulls: in.Nulls, Data: in.Data}
		out.Kids = make([]*vector.Vector, len(parts))
		for k, convert := range parts {
			if convert == nil {
				out.Kids[k] = allNull(to.Field(k).Type, in.Len)
			} else if out.Kids[k], err = convert(in.Kids[places[k]]); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}
