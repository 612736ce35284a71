package gotype

import (
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// writer copies the Go value at src into row i of a vector, which has not been written yet.
type writer func(v *vector.Vector, i int, src unsafe.Pointer) error

// Writer copies values into vectors. It is safe for many goroutines.
type Writer[T any] struct {
	// Field is the SQL type of T, and whether it may be NULL.
	Field types.Field
	write writer
}

// NewWriter returns the writer of a Go type.
func NewWriter[T any]() (w Writer[T], err error) {
	if w.Field, err = FieldOf(reflect.TypeFor[T]()); err == nil {
		w.write = writerOf(reflect.TypeFor[T](), "a value")
	}
	return w, err
}

// Write copies *src into row i of a vector of w's type, which has been Reset or grown.
func (w Writer[T]) Write(v *vector.Vector, i int, src *T) error {
	return w.write(v, i, unsafe.Pointer(src))
}

// Literal returns a Go value as one row. As in SQL, a number has the narrowest
// of its usual types: an int that fits 32 bits is an INT, and a Decimal has its own digits.
func Literal(value any) (*vector.Vector, error) {
	switch x := value.(type) {
	case nil:
		return vector.Null(types.NullType), nil
	case int:
		if int(int32(x)) == x {
			value = int32(x)
		}
	case types.Decimal:
		unscaled, scale := decimal.Value(x).Parts()
		v := vector.Make(types.DecimalType(max(unscaled.Digits(), scale), scale), 1)
		v.SetDecimal(0, unscaled)
		return v, nil
	case types.Row:
		v := vector.Make(types.StructType(x.Schema()...), 1)
		return v, writeFields(v, 0, x.Values())
	case *types.Decimal:
		if x != nil {
			return Literal(*x)
		}
	}
	t := reflect.TypeOf(value)
	f, err := FieldOf(t)
	if err != nil {
		return nil, err
	}
	v, copied := vector.Make(f.Type, 1), reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(value))
	return v, writerOf(t, "a value")(v, 0, copied.UnsafePointer())
}

// writerOf returns the writer of a type that FieldOf takes.
func writerOf(t reflect.Type, what string) writer {
	switch _, isSpecial := special[t]; {
	case isSpecial:
		return specialWriter(t, what)
	case isNullWrapper(t):
		write, valid := writerOf(t.Field(0).Type, what), t.Field(1).Offset
		return orNull(func(src unsafe.Pointer) bool { return !*(*bool)(unsafe.Add(src, valid)) }, write)
	case isBytes(t):
		return orNull(isNil, taking(func(v *vector.Vector, i int, b []byte) { v.SetBytes(i, b) }))
	}
	switch t.Kind() {
	case reflect.Bool:
		return taking(store[bool])
	case reflect.Int64:
		return taking(store[int64])
	case reflect.Float32:
		return taking(store[float32])
	case reflect.Float64:
		return taking(store[float64])
	case reflect.String:
		return taking((*vector.Vector).SetStr)
	case reflect.Pointer:
		write := writerOf(t.Elem(), what)
		return orNull(isNil, func(v *vector.Vector, i int, src unsafe.Pointer) error { return write(v, i, *(*unsafe.Pointer)(src)) })
	case reflect.Slice:
		return orNull(isNil, sliceWriter(t, what))
	case reflect.Map:
		return orNull(isNil, mapWriter(t, what))
	case reflect.Struct:
		return structWriter(t)
	default:
		load := integers[t.Kind()].load
		return func(v *vector.Vector, i int, src unsafe.Pointer) error {
			v.SetDecimal(i, load(src))
			return nil
		}
	}
}

func taking[T any](set func(v *vector.Vector, i int, value T)) writer {
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		set(v, i, *(*T)(src))
		return nil
	}
}

func store[T vector.Fixed](v *vector.Vector, i int, value T) { vector.Values[T](v)[i] = value }

// isNil tests a pointer, a slice or a map: the first word of each is nil when it is.
func isNil(src unsafe.Pointer) bool { return *(*unsafe.Pointer)(src) == nil }

func orNull(isNull func(unsafe.Pointer) bool, write writer) writer {
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		if isNull(src) {
			v.SetNull(i)
			return nil
		}
		return write(v, i, src)
	}
}

func structWriter(t reflect.Type) writer {
	fields := members(t, 0)
	writes := make([]writer, len(fields))
	for k, m := range fields {
		writes[k] = writerOf(m.typ, "the field "+m.path)
	}
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		for k, write := range writes {
			if err := write(v.Kids[k], i, unsafe.Add(src, fields[k].offset)); err != nil {
				return err
			}
		}
		return nil
	}
}

func sliceWriter(t reflect.Type, what string) writer {
	write, size := writerOf(t.Elem(), "an element of "+what), int(t.Elem().Size())
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		slice := *(*[]byte)(src) // Only its address and length are used.
		start := v.Kids[0].Grow(len(slice))
		v.EndList(i, start)
		for j := range slice {
			if err := write(v.Kids[0], start+j, unsafe.Add(unsafe.Pointer(unsafe.SliceData(slice)), j*size)); err != nil {
				return err
			}
		}
		return nil
	}
}

// mapWriter writes entries in the order of their keys, since Go's own order changes from run to run.
func mapWriter(t reflect.Type, what string) writer {
	writes := [...]writer{writerOf(t.Key(), "a key of "+what), writerOf(t.Elem(), "a value of "+what)}
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		entries := vector.New(v.Type).Kids
		parts := [...]reflect.Value{reflect.New(t.Key()), reflect.New(t.Elem())}
		for it := reflect.NewAt(t, src).Elem().MapRange(); it.Next(); {
			parts[0].Elem().SetIterKey(it)
			parts[1].Elem().SetIterValue(it)
			for k, kid := range entries {
				if err := writes[k](kid, kid.Grow(1), parts[k].UnsafePointer()); err != nil {
					return err
				}
			}
		}
		if entries[0].Nulls != nil {
			return types.Errorf("NULL_MAP_KEY", "%s has a nil key", what)
		}
		return appendEntries(v, i, entries, what, true)
	}
}

// checked makes a writer of a conversion to an integer layout that may fail.
func checked[T any](what, why string, convert func(T) (int64, bool)) writer {
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		n, ok := convert(*(*T)(src))
		if v.SetInt(i, n); !ok {
			return types.Errorf("CAST_OVERFLOW", "%s is %#v, which %s", what, *(*T)(src), why)
		}
		return nil
	}
}

// micros drops what is below a microsecond, as Spark does; every time.Now has some.
func micros(t time.Time) (int64, bool) {
	return t.UnixMicro(), t.Unix() < math.MaxInt64/1_000_000 && t.Unix() > math.MinInt64/1_000_000
}

// localMicros is micros for a date and time that must be ones that the calendar has.
func localMicros(local types.TimestampNTZ) (int64, bool) {
	t := local.In(time.UTC)
	n, ok := micros(t)
	return n, ok && types.TimestampNTZOf(t) == local
}

func specialWriter(t reflect.Type, what string) writer {
	switch t {
	case timeType:
		return checked(what, "is beyond the range of a timestamp", micros)
	case localType:
		return checked(what, "is no date and time", localMicros)
	case dateType:
		return checked(what, "is no date", func(d types.Date) (int64, bool) {
			t := d.In(time.UTC)
			days := t.Unix() / secondsPerDay
			return days, types.DateOf(t) == d && days == int64(int32(days))
		})
	case clockType:
		return checked(what, "is no time of day", func(t types.Time) (int64, bool) {
			n, ok := localMicros(types.TimestampNTZ{Date: types.Date{Year: 1970, Month: 1, Day: 1}, Time: t})
			return 1000 * n, ok
		})
	case durationType:
		return taking(func(v *vector.Vector, i int, d time.Duration) { store(v, i, d.Microseconds()) })
	case variantType:
		return writeVariant
	case monthsType:
		return taking(store[int32])
	case calendarType:
		return taking(store[vector.Interval])
	}
	return func(v *vector.Vector, i int, src unsafe.Pointer) error {
		unscaled, scale := (*decimal.Value)(src).Parts()
		scaled, ok := unscaled.Rescale(v.Type.Scale()-scale, decimal.HalfUp)
		if back, _ := scaled.Rescale(scale-v.Type.Scale(), decimal.HalfUp); !ok || back != unscaled || !scaled.Fits(v.Type.Precision()) {
			return types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION",
				"%s is %s, which %s cannot hold; a tag such as `gosql:\",decimal(38,2)\"` sets the type",
				what, unscaled.Text(scale), v.Type.SQL())
		}
		v.SetDecimal(i, scaled)
		return nil
	}
}
