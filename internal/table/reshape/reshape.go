// Package reshape moves values between nested types that differ only in which fields their structs have, as those of
// one column do once fields have been added to it. It is not offered to users and may change.
package reshape

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Names reports whether two names are of the same field.
type Names func(a, b string) bool

// Exact tells names apart by letter case too.
var Exact Names = func(a, b string) bool { return a == b }

// place returns where a nested type has the part that another of its kind has at i, or -1.
func (same Names) place(in, of types.DataType, i int) int {
	if in.Kind() != types.KindStruct {
		return i
	}
	name := of.Field(i).Name
	if i < in.NumFields() && same(in.Field(i).Name, name) {
		return i
	}
	return slices.IndexFunc(in.Fields(), func(f types.Field) bool { return same(f.Name, name) })
}

// Union returns the type that has the fields of a, and then those that only b has. It fails if they disagree on one.
func (same Names) Union(a, b types.DataType) (types.DataType, error) {
	switch {
	case a == b || a.IsString() && b.IsString():
		return a, nil
	case a.Kind() != b.Kind() || !a.IsNested():
		return a, fmt.Errorf("is %s rather than %s", b.SQL(), a.SQL())
	}
	parts := a.Fields()
	for i, f := range b.Fields() {
		at := same.place(a, b, i)
		if at < 0 {
			parts = append(parts, f)
			continue
		}
		var err error
		if parts[at].Type, err = same.Union(parts[at].Type, f.Type); err != nil {
			return a, fmt.Errorf("`%s` %w", f.Name, err)
		}
	}
	switch a.Kind() {
	case types.KindArray:
		return types.ArrayType(parts[0].Type, true), nil
	case types.KindMap:
		return types.MapType(parts[0].Type, parts[1].Type, true), nil
	default:
		return types.StructType(parts...), nil
	}
}

// Beyond returns the paths of the fields that a has and b lacks, but not those of the fields inside them.
func (same Names) Beyond(a, b types.DataType) (paths []string) {
	if a == b || a.Kind() != b.Kind() || !a.IsNested() {
		return nil
	}
	for i, f := range a.Fields() {
		at := same.place(b, a, i)
		if at < 0 {
			paths = append(paths, f.Name)
			continue
		}
		for _, inner := range same.Beyond(f.Type, b.Field(at).Type) {
			paths = append(paths, f.Name+"."+inner)
		}
	}
	return paths
}

// To returns v as another type, with NULL in the fields that v lacks. The result borrows from v.
func (same Names) To(v *vector.Vector, t types.DataType) *vector.Vector {
	if v.Type == t || !t.IsNested() {
		return v
	}
	v = v.Flat(new(*vector.Vector))
	shaped := view(v, t)
	shaped.Kids = make([]*vector.Vector, t.NumFields())
	for i, f := range t.Fields() {
		if at := same.place(v.Type, t, i); at >= 0 {
			shaped.Kids[i] = same.To(v.Kids[at], f.Type)
		} else {
			shaped.Kids[i] = Nulls(f.Type, v.Len)
		}
	}
	return shaped
}

// ErrChangedList is the error of Graft for a list in which it cannot tell which old element a new one stands for.
var ErrChangedList = errors.New("an array or a map was changed whose elements have fields that were not read")

// Graft is To, except that the fields which v lacks keep the values that they have in old. Both vectors are flat.
func (same Names) Graft(v, old *vector.Vector, t types.DataType) (*vector.Vector, error) {
	switch {
	case same.Beyond(old.Type, v.Type) == nil:
		return same.To(v, t), nil
	case t.Kind() != types.KindStruct:
		return same.graftLists(v, old, t)
	}
	shaped := view(v, t)
	shaped.Kids = slices.Clone(same.To(v, t).Kids)
	for i, f := range t.Fields() {
		was := same.place(old.Type, t, i)
		if was < 0 {
			continue
		}
		at := same.place(v.Type, t, i)
		if at < 0 {
			shaped.Kids[i] = same.To(field(old, was), f.Type)
			continue
		}
		var err error
		if shaped.Kids[i], err = same.Graft(field(v, at), field(old, was), f.Type); err != nil {
			return nil, err
		}
	}
	return shaped, nil
}

// graftLists takes the old list where all that was read of it has stayed as it was.
func (same Names) graftLists(v, old *vector.Vector, t types.DataType) (*vector.Vector, error) {
	read := same.To(old, v.Type)
	now, before, readBefore := same.To(v, t), same.To(old, t), same.To(read, t)
	grafted := vector.New(t)
	for i := range v.Len {
		from, to := v.Range(i)
		switch {
		case v.IsNull(i) || from == to || vector.Compare(before, i, readBefore, i) == 0:
			grafted.AppendRow(now, i)
		case vector.Compare(v, i, read, i) == 0:
			grafted.AppendRow(before, i)
		default:
			return nil, ErrChangedList
		}
	}
	return grafted, nil
}

// field returns a field of a struct, with NULL wherever the struct is NULL.
func field(of *vector.Vector, i int) *vector.Vector {
	kid := of.Kids[i]
	if of.Nulls == nil {
		return kid
	}
	masked := view(kid, kid.Type)
	masked.Nulls = make([]bool, of.Len)
	for row := range masked.Nulls {
		masked.Nulls[row] = of.Nulls[row] || kid.IsNull(row)
	}
	return masked
}

// view returns a vector that shares all the memory of the flat vector v, and is only to be read.
func view(v *vector.Vector, t types.DataType) *vector.Vector {
	return &vector.Vector{Type: t, Layout: v.Layout, Len: v.Len, Nulls: v.Nulls, Data: v.Data, Bytes: v.Bytes, Kids: v.Kids}
}

// Nulls returns n rows that are NULL.
func Nulls(t types.DataType, n int) *vector.Vector {
	v := vector.New(t)
	v.Repeat(vector.Null(t), 0, n)
	return v
}
