package gotype

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// writeFields writes values whose Go types are known only at run time into the fields of a struct vector.
func writeFields(v *vector.Vector, i int, values []any) error {
	if len(values) != len(v.Kids) {
		return types.Errorf("FIELD_STRUCT_LENGTH_MISMATCH",
			"%d values were given for the %d fields of %s", len(values), len(v.Kids), v.Type)
	}
	for k, value := range values {
		if err := writeAny(v.Kids[k], i, value, v.Type.Field(k)); err != nil {
			return err
		}
	}
	return nil
}

func writeAny(v *vector.Vector, i int, value any, f types.Field) error {
	x := reflect.ValueOf(value)
	for x.Kind() == reflect.Pointer {
		x = x.Elem()
	}
	if x.IsValid() && isNullWrapper(x.Type()) {
		if x.Field(1).Bool() {
			return writeAny(v, i, x.Field(0).Interface(), f)
		}
		x = reflect.Value{}
	}
	switch kind := x.Kind(); {
	case !x.IsValid() || (kind == reflect.Slice || kind == reflect.Map) && x.IsNil():
		if v.SetNull(i); !f.Nullable {
			return types.Errorf("NOT_NULL_ASSERT_VIOLATION", "%s is nil, but may not be NULL", f.Name)
		}
		return nil
	case f.Type.IsNested():
		return writeNested(v, i, x, f)
	case f.Type.IsNumeric() && x.Type() != durationType && (x.CanInt() || x.CanUint() || x.CanFloat()):
		return writeNumber(v, i, x, f)
	}
	w := scalarWriter(x.Type())
	if w.write == nil || w.kind != f.Type.Kind() {
		return unsuited(x, f)
	}
	copied := reflect.New(x.Type())
	copied.Elem().Set(x)
	return w.write(v, i, copied.UnsafePointer())
}

func unsuited(x reflect.Value, f types.Field) error {
	return types.Errorf("FIELD_DATA_TYPE_UNACCEPTABLE",
		"%s has the SQL type %s, which cannot hold the Go %s %.40s", f.Name, f.Type.SQL(), x.Type(), fmt.Sprint(x))
}

type kindWriter struct {
	kind  types.Kind
	write writer // nil for a type that stands for none
}

var scalarWriters sync.Map // from reflect.Type to kindWriter

func scalarWriter(t reflect.Type) (w kindWriter) {
	if known, ok := scalarWriters.Load(t); ok {
		return known.(kindWriter)
	}
	if f, err := FieldOf(t); err == nil {
		w = kindWriter{f.Type.Kind(), writerOf(t, "a value")}
	}
	scalarWriters.Store(t, w)
	return w
}

// writeNumber takes an integer that fits, and a float for a floating type.
func writeNumber(v *vector.Vector, i int, x reflect.Value, f types.Field) error {
	if f.Type.IsFloating() {
		n := x.Convert(reflect.TypeFor[float64]()).Float()
		if f.Type == types.FloatType {
			store(v, i, float32(n))
		} else {
			store(v, i, n)
		}
		return nil
	}
	var n decimal.Int128
	switch {
	case x.CanInt():
		n = widened(x.Int())
	case x.CanUint():
		n = widened(x.Uint())
	default:
		return unsuited(x, f)
	}
	fits := true
	if !f.Type.IsIntegral() {
		n, fits = n.Rescale(f.Type.Scale(), decimal.HalfUp)
		fits = fits && n.Fits(f.Type.Precision())
	}
	if v.SetDecimal(i, n); !fits || v.Decimal(i) != n {
		return unsuited(x, f)
	}
	return nil
}

func writeNested(v *vector.Vector, i int, x reflect.Value, f types.Field) error {
	switch value, kind := x.Interface(), f.Type.Kind(); {
	case kind == types.KindArray && x.Kind() == reflect.Slice:
		start, element := v.Kids[0].Grow(x.Len()), f.Type.Field(0)
		element.Name = "an element of " + f.Name
		v.EndList(i, start)
		for j := range x.Len() {
			if err := writeAny(v.Kids[0], start+j, x.Index(j).Interface(), element); err != nil {
				return err
			}
		}
		return nil
	case kind == types.KindStruct && x.Type() == rowType:
		return writeFields(v, i, value.(types.Row).Values())
	case kind == types.KindStruct && x.Type() == reflect.TypeFor[[]any]():
		return writeFields(v, i, value.([]any))
	case kind == types.KindMap && x.Type() == reflect.TypeFor[[]types.MapEntry]():
		return writeEntries(v, i, value.([]types.MapEntry), f, false)
	case kind == types.KindMap && x.Kind() == reflect.Map:
		entries := make([]types.MapEntry, 0, x.Len())
		for key, value := range x.Seq2() {
			entries = append(entries, types.MapEntry{Key: key.Interface(), Value: value.Interface()})
		}
		return writeEntries(v, i, entries, f, true)
	}
	return unsuited(x, f)
}

func writeEntries(v *vector.Vector, i int, entries []types.MapEntry, f types.Field, sorted bool) error {
	key, value := f.Type.Field(0), f.Type.Field(1)
	key.Name, value.Name = "a key of "+f.Name, "a value of "+f.Name
	keys, values := vector.Make(key.Type, len(entries)), vector.Make(value.Type, len(entries))
	for j, e := range entries {
		if err := cmp.Or(writeAny(keys, j, e.Key, key), writeAny(values, j, e.Value, value)); err != nil {
			return err
		}
	}
	return appendEntries(v, i, []*vector.Vector{keys, values}, f.Name, sorted)
}

// appendEntries makes row i of a map the given keys and values, in the order of the keys if sorted is set.
func appendEntries(v *vector.Vector, i int, entries []*vector.Vector, what string, sorted bool) error {
	compare := func(a, b int32) int { return vector.Compare(entries[0], int(a), entries[0], int(b)) }
	order, start := slices.Clone(vector.Sequence(entries[0].Len)), v.Kids[0].Len
	slices.SortFunc(order, compare)
	for j := 1; j < len(order); j++ {
		if compare(order[j-1], order[j]) == 0 {
			return types.Errorf("DUPLICATED_MAP_KEY", "%s has keys that are equal in SQL", what)
		}
	}
	if !sorted {
		order = nil
	}
	for k, kid := range v.Kids {
		kid.AppendRows(entries[k], order)
	}
	v.EndList(i, start)
	return nil
}
