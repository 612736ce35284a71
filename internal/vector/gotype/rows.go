package gotype

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// RowWriter copies Go values of one type into batches, a row each. It is safe for many goroutines.
type RowWriter struct {
	Schema types.Schema
	write  writer // into a struct vector
}

// NewRowWriter returns the writer of a Go type. A struct gives a column for each
// field, and any other type the column "value". A Row or a []any needs a schema instead.
func NewRowWriter(t reflect.Type, schema types.Schema) (RowWriter, error) {
	switch untyped := t == rowType || t == reflect.TypeFor[[]any](); {
	case untyped && schema == nil:
		return RowWriter{}, types.Errorf("CANNOT_INFER_SCHEMA", "rows of the Go type %s need a schema", t)
	case t == rowType:
		return RowWriter{schema, func(v *vector.Vector, i int, src unsafe.Pointer) error {
			return writeFields(v, i, (*types.Row)(src).Values())
		}}, nil
	case untyped:
		return RowWriter{schema, func(v *vector.Vector, i int, src unsafe.Pointer) error { return writeFields(v, i, *(*[]any)(src)) }}, nil
	case schema != nil:
		return RowWriter{}, types.Errorf("INVALID_PARAMETER_VALUE",
			"a schema is for rows that are Row or []any; a %s gives its own, which ToDF and To can change", t)
	}
	f, err := FieldOf(t)
	if err != nil {
		return RowWriter{}, err
	}
	write := writerOf(t, "a value")
	if !IsRecord(t) {
		f.Name = "value"
		return RowWriter{types.Schema{f}, func(v *vector.Vector, i int, src unsafe.Pointer) error { return write(v.Kids[0], i, src) }}, nil
	}
	return RowWriter{f.Type.Fields(), func(v *vector.Vector, i int, src unsafe.Pointer) error {
		if f.Nullable && isNil(src) {
			return types.Errorf("NOT_NULL_ASSERT_VIOLATION", "a row is a nil %s", t)
		}
		return write(v, i, src)
	}}, nil
}

// A batch ends at this many rows, or sooner if they are very large.
const batchRows, batchBytes = 2048, 64 << 20

func isFull(rows *vector.Vector, n int) bool {
	return n == rows.Len || n%16 == 0 && rows.Size() > batchBytes
}

// Batches copies a slice of w's type.
func (w RowWriter) Batches(slice reflect.Value) ([]*vector.Batch, error) {
	var batches []*vector.Batch
	first, size, t := slice.UnsafePointer(), int(slice.Type().Elem().Size()), types.StructType(w.Schema...)
	for done, total := 0, slice.Len(); done < total; {
		rows, n := vector.Make(t, min(batchRows, total-done)), 0
		for n == 0 || !isFull(rows, n) {
			if err := w.write(rows, n, unsafe.Add(first, (done+n)*size)); err != nil {
				return nil, err
			}
			n++
		}
		rows.Truncate(n)
		batches, done = append(batches, &vector.Batch{Cols: rows.Kids, Len: n}), done+n
	}
	return batches, nil
}

// Sink gathers rows and lends them out a batch at a time.
type Sink[T any] struct {
	write writer
	emit  func(*vector.Batch) error
	rows  *vector.Vector
	n     int
	row   T // has an address, which spares an allocation a row
}

// NewSink returns a sink for the writer of T.
func NewSink[T any](w RowWriter, emit func(*vector.Batch) error) *Sink[T] {
	return &Sink[T]{write: w.write, emit: emit, rows: vector.Make(types.StructType(w.Schema...), batchRows)}
}

// Add copies a row.
func (s *Sink[T]) Add(row T) error {
	s.row = row
	if err := s.write(s.rows, s.n, unsafe.Pointer(&s.row)); err != nil {
		return err
	}
	if s.n++; isFull(s.rows, s.n) {
		return s.Flush()
	}
	return nil
}

// Flush emits the rows that are waiting.
func (s *Sink[T]) Flush() error {
	if s.n == 0 {
		return nil
	}
	s.rows.Truncate(s.n)
	err := s.emit(&vector.Batch{Cols: s.rows.Kids, Len: s.n})
	s.rows.Reset(batchRows)
	s.n = 0
	return err
}

// Needed returns the places of the columns that a row reader of T reads.
func Needed[T any](columns types.Schema) []int {
	all := make([]int, len(columns))
	for i := range all {
		all[i] = i
	}
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || t == rowType || !IsRecord(t) {
		return all
	}
	var places []int
	for _, m := range members(t, 0) {
		place, err := kidNamed(types.StructType(columns...), m)
		if err != nil {
			return all // The reader reports it.
		}
		places = append(places, place)
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// RequireWhole refuses a type that has a field which a writer leaves out. The type is one that FieldOf takes.
func RequireWhole(t reflect.Type) error {
	switch t.Kind() {
	case reflect.Map:
		if err := RequireWhole(t.Key()); err != nil {
			return err
		}
		return RequireWhole(t.Elem())
	case reflect.Pointer, reflect.Slice:
		return RequireWhole(t.Elem())
	case reflect.Struct:
		if _, ok := special[t]; ok {
			return nil
		}
		for field := range t.Fields() {
			if field.Tag.Get("gosql") == "-" || !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
				return types.Errorf("ENCODER_NOT_FOUND",
					"the field %s.%s would be lost between stages; export it", t.Name(), field.Name)
			}
			if err := RequireWhole(field.Type); err != nil {
				return err
			}
		}
	}
	return nil
}
