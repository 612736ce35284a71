package gotype

import (
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// reader stores row i of a flat vector in the zero Go value at dst.
type reader func(v *vector.Vector, i int, dst unsafe.Pointer) error

// Reader copies values out of vectors. It is safe for many goroutines.
type Reader[T any] struct{ read reader }

// NewReader returns a reader of values of a SQL type. What names them in errors, and timestamps get the zone.
func NewReader[T any](from types.DataType, what string, zone *time.Location) (Reader[T], error) {
	read, err := readerPlan{zone}.nullable(reflect.TypeFor[T](), from, what)
	return Reader[T]{read}, err
}

// NewRowReader returns a reader of the rows of a struct vector. A struct takes
// columns by name, and a Row all of them; any other T takes the only column.
func NewRowReader[T any](columns types.Schema, zone *time.Location) (Reader[T], error) {
	t := reflect.TypeFor[T]()
	if IsRecord(t) {
		return NewReader[T](types.StructType(columns...), "a row", zone)
	}
	if len(columns) != 1 {
		return Reader[T]{}, types.Errorf("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
			"a %s holds one column, but the rows are %s; use a struct or a Row", t, columns)
	}
	only, err := NewReader[T](columns[0].Type, "the column "+columns[0].Name, zone)
	return Reader[T]{func(v *vector.Vector, i int, dst unsafe.Pointer) error { return only.read(v.Kids[0], i, dst) }}, err
}

// Read overwrites *dst with row i of a flat vector. The value shares no memory with the vector.
func (r Reader[T]) Read(v *vector.Vector, i int, dst *T) error {
	*dst = *new(T)
	return r.read(v, i, unsafe.Pointer(dst))
}

// AsStruct returns a flat batch with no selection as a vector for a row reader.
func AsStruct(b *vector.Batch) *vector.Vector {
	return &vector.Vector{Layout: vector.Struct, Len: b.Len, Kids: b.Cols}
}

type readerPlan struct{ zone *time.Location }

func mismatch(what string, from types.DataType, to reflect.Type) error {
	return types.Errorf("CANNOT_UP_CAST_DATATYPE",
		"%s has the SQL type %s, which the Go type %s cannot hold exactly; cast it, or use %s",
		what, from.SQL(), to, natural(from))
}

// HoldsNull reports whether a Go type has a value that stands for NULL.
func HoldsNull(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface || isNullWrapper(t)
}

// nullable returns a reader that handles NULL too.
func (p readerPlan) nullable(to reflect.Type, from types.DataType, what string) (reader, error) {
	var read reader
	var err error
	if from != types.NullType {
		read, err = p.value(to, from, what)
	}
	hasNil := HoldsNull(to)
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		switch {
		case !v.IsNull(i):
			return read(v, i, dst)
		case hasNil:
			return nil
		}
		return types.Errorf("NOT_NULL_ASSERT_VIOLATION",
			"%s is NULL, which the Go type %s cannot hold; use *%[2]s or sql.Null[%[2]s]", what, to)
	}, err
}

// value returns a reader of rows that are not NULL.
func (p readerPlan) value(to reflect.Type, from types.DataType, what string) (reader, error) {
	switch {
	case to == interfaceType:
		return p.boxed(from, what)
	case to.Kind() == reflect.Pointer:
		read, err := p.value(to.Elem(), from, what)
		return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
			*(*unsafe.Pointer)(dst) = reflect.New(to.Elem()).UnsafePointer()
			return read(v, i, *(*unsafe.Pointer)(dst))
		}, err
	case isNullWrapper(to):
		read, err := p.value(to.Field(0).Type, from, what)
		valid := to.Field(1).Offset
		return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
			*(*bool)(unsafe.Add(dst, valid)) = true
			return read(v, i, dst)
		}, err
	case from.Kind() == types.KindStruct && to == rowType:
		return p.row(from)
	case from.Kind() == types.KindStruct && IsRecord(to):
		return p.record(to, from)
	case from.Kind() == types.KindArray && to.Kind() == reflect.Slice:
		read, err := p.nullable(to.Elem(), from.Element(), "an element of "+what)
		return sliceOf(to, func(v *vector.Vector, j int, dst unsafe.Pointer) error { return read(v.Kids[0], j, dst) }), err
	case from.Kind() == types.KindMap && to.Kind() == reflect.Slice && to.Elem() == mapEntryType:
		read, err := p.record(mapEntryType, from)
		return sliceOf(to, read), err
	case from.Kind() == types.KindMap && to.Kind() == reflect.Map:
		return p.goMap(to, from, what)
	}
	if read := p.scalar(to, from, what); read != nil {
		return read, nil
	}
	return nil, mismatch(what, from, to)
}

// record reads the kids of a vector into the struct's fields of the same names.
func (p readerPlan) record(to reflect.Type, from types.DataType) (reader, error) {
	type part struct {
		read   reader
		kid    int
		offset uintptr
	}
	var parts []part
	for _, m := range members(to, 0) {
		kid, err := kidNamed(from, m)
		if err != nil {
			return nil, err
		}
		read, err := p.nullable(m.typ, from.Field(kid).Type, "the column "+from.Field(kid).Name+" for the field "+m.path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{read, kid, m.offset})
	}
	if parts == nil {
		return nil, types.Errorf("ENCODER_NOT_FOUND", "the Go type %s has no exported fields to fill", to)
	}
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		for _, part := range parts {
			if err := part.read(v.Kids[part.kid], i, unsafe.Add(dst, part.offset)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func kidNamed(from types.DataType, m member) (int, error) {
	names := from.Fields().Names()
	for _, same := range [...]func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		found := -1
		for k, name := range names {
			if same(name, m.name) && found >= 0 {
				return 0, types.Errorf("AMBIGUOUS_REFERENCE", "the field %s matches several columns named %s", m.path, name)
			} else if same(name, m.name) {
				found = k
			}
		}
		if found >= 0 {
			return found, nil
		}
	}
	return 0, types.Errorf("UNRESOLVED_COLUMN.WITH_SUGGESTION",
		"the field %s needs a column named %s, but there are only %s; a `gosql:\"name\"` tag names another",
		m.path, m.name, strings.Join(names, ", "))
}

// sliceOf reads a list, given a reader of one row of its kids.
func sliceOf(to reflect.Type, element reader) reader {
	size := int(to.Elem().Size())
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		from, end := v.Range(i)
		slice := reflect.MakeSlice(to, end-from, end-from)
		reflect.NewAt(to, dst).Elem().Set(slice)
		for j := from; j < end; j++ {
			if err := element(v, j, unsafe.Add(slice.UnsafePointer(), (j-from)*size)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p readerPlan) goMap(to reflect.Type, from types.DataType, what string) (reader, error) {
	if to.Key() == interfaceType && (from.Key().IsNested() || from.Key() == types.BinaryType) {
		return nil, mismatch(what, from, to)
	}
	readKey, err := p.nullable(to.Key(), from.Key(), "a key of "+what)
	if err != nil {
		return nil, err
	}
	readValue, err := p.nullable(to.Elem(), from.Value(), "a value of "+what)
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		first, end := v.Range(i)
		m := reflect.MakeMapWithSize(to, end-first)
		reflect.NewAt(to, dst).Elem().Set(m)
		for j := first; j < end; j++ {
			key, value := reflect.New(to.Key()), reflect.New(to.Elem())
			if err := readKey(v.Kids[0], j, key.UnsafePointer()); err != nil {
				return err
			}
			if err := readValue(v.Kids[1], j, value.UnsafePointer()); err != nil {
				return err
			}
			m.SetMapIndex(key.Elem(), value.Elem())
		}
		if m.Len() < end-first {
			return types.Errorf("DUPLICATED_MAP_KEY", "%s has keys that are equal as the Go type %s", what, to.Key())
		}
		return nil
	}, err
}

func (p readerPlan) row(from types.DataType) (reader, error) {
	reads := make([]reader, from.NumFields())
	for k, f := range from.Fields() {
		var err error
		if reads[k], err = p.nullable(interfaceType, f.Type, "the column "+f.Name); err != nil {
			return nil, err
		}
	}
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		values := make([]any, len(reads))
		*(*types.Row)(dst) = types.NewRow(from, values...)
		for k, read := range reads {
			if err := read(v.Kids[k], i, unsafe.Pointer(&values[k])); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// boxed reads into an interface, as the Go type that types.Row lists.
func (p readerPlan) boxed(from types.DataType, what string) (reader, error) {
	to := natural(from)
	if to == nil {
		return nil, types.Errorf("UNSUPPORTED_DATATYPE",
			"%s has the SQL type %s, which has no Go type; cast it to a string", what, from.SQL())
	}
	read, err := p.value(to, from, what)
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		value := reflect.New(to)
		err := read(v, i, value.UnsafePointer())
		*(*any)(dst) = value.Elem().Interface()
		return err
	}, err
}

// natural returns the Go type that stands for a SQL type.
func natural(t types.DataType) reflect.Type { return naturals[t.Kind()] }

var naturals = map[types.Kind]reflect.Type{
	types.KindBoolean: reflect.TypeFor[bool](), types.KindByte: reflect.TypeFor[int8](), types.KindShort: reflect.TypeFor[int16](),
	types.KindInteger: reflect.TypeFor[int32](), types.KindLong: reflect.TypeFor[int64](),
	types.KindFloat: reflect.TypeFor[float32](), types.KindDouble: reflect.TypeFor[float64](), types.KindDecimal: decimalType,
	types.KindString: reflect.TypeFor[string](), types.KindChar: reflect.TypeFor[string](), types.KindVarchar: reflect.TypeFor[string](),
	types.KindBinary: reflect.TypeFor[[]byte](), types.KindDate: dateType, types.KindTime: clockType,
	types.KindTimestamp: timeType, types.KindTimestampNTZ: localType, types.KindYearMonthInterval: monthsType,
	types.KindDayTimeInterval: durationType, types.KindCalendarInterval: calendarType, types.KindVariant: variantType,
	types.KindArray: reflect.TypeFor[[]any](), types.KindMap: reflect.TypeFor[[]types.MapEntry](), types.KindStruct: rowType,
}
