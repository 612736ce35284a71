// Package gotype converts between Go values and vectors. It inspects a Go type
// once and returns functions that move values by address. It is not offered to
// users and may change.
package gotype

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

var (
	timeType      = reflect.TypeFor[time.Time]()
	durationType  = reflect.TypeFor[time.Duration]()
	decimalType   = reflect.TypeFor[types.Decimal]()
	dateType      = reflect.TypeFor[types.Date]()
	clockType     = reflect.TypeFor[types.Time]()
	localType     = reflect.TypeFor[types.TimestampNTZ]()
	monthsType    = reflect.TypeFor[types.YearMonthInterval]()
	calendarType  = reflect.TypeFor[types.CalendarInterval]()
	variantType   = reflect.TypeFor[types.Variant]()
	rowType       = reflect.TypeFor[types.Row]()
	mapEntryType  = reflect.TypeFor[types.MapEntry]()
	interfaceType = reflect.TypeFor[any]()
)

// special lists the Go types whose SQL type does not follow from their kind.
var special = map[reflect.Type]types.DataType{
	timeType: types.TimestampType, durationType: types.DayTimeIntervalType(types.Day, types.Second),
	decimalType: types.DecimalType(38, 18), dateType: types.DateType, clockType: types.TimeType(6), localType: types.TimestampNTZType,
	monthsType: types.YearMonthIntervalType(types.Year, types.Month), calendarType: types.CalendarIntervalType, variantType: types.VariantType,
}

var byKind = map[reflect.Kind]types.DataType{
	reflect.Bool: types.BooleanType, reflect.String: types.StringType, reflect.Float32: types.FloatType, reflect.Float64: types.DoubleType,
	reflect.Int8: types.ByteType, reflect.Int16: types.ShortType, reflect.Int32: types.IntegerType, reflect.Int64: types.LongType, reflect.Int: types.LongType,
	reflect.Uint8: types.ShortType, reflect.Uint16: types.IntegerType, reflect.Uint32: types.LongType,
	reflect.Uint64: types.DecimalType(20, 0), reflect.Uint: types.DecimalType(20, 0),
}

// isNullWrapper reports whether t is sql.Null[T], sql.NullString or the like: a value, and then Valid.
func isNullWrapper(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// IsRecord reports whether t, or what it points to, stands for a whole row rather than for one value.
func IsRecord(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	_, scalar := special[t]
	return t.Kind() == reflect.Struct && !scalar && !isNullWrapper(t)
}

// member is a field of a Go struct that stands for a column.
type member struct {
	name, path string
	typ        reflect.Type
	offset     uintptr
	option     string // what follows the name in its tag
}

// members returns t's exported fields, with those of embedded structs in their places.
func members(t reflect.Type, base uintptr) []member {
	var list []member
	for field := range t.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("gosql"), ",")
		switch {
		case name == "-":
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct && IsRecord(field.Type):
			list = append(list, members(field.Type, base+field.Offset)...)
		case field.IsExported():
			if name == "" {
				name = field.Name
			}
			list = append(list, member{name, t.Name() + "." + field.Name, field.Type, base + field.Offset, option})
		}
	}
	return list
}

// FieldOf returns the SQL type of a Go type, and whether its values may be NULL.
func FieldOf(t reflect.Type) (types.Field, error) { return fieldOf(t, "", nil) }

func fieldOf(t reflect.Type, option string, outer []reflect.Type) (f types.Field, err error) {
	if slices.Contains(outer, t) {
		return f, types.Errorf("CANNOT_HAVE_CIRCULAR_REFERENCES_IN_CLASS", "%s contains itself, which no SQL type does", t)
	}
	outer = append(outer, t)
	switch {
	case t.Kind() == reflect.Pointer:
		f, err = fieldOf(t.Elem(), option, outer)
	case isNullWrapper(t):
		f, err = fieldOf(t.Field(0).Type, option, outer)
	case isBytes(t):
		f.Type = types.BinaryType
	case t.Kind() == reflect.Slice:
		f, err = fieldOf(t.Elem(), option, outer)
		f.Type = types.ArrayType(f.Type, f.Nullable)
	case t.Kind() == reflect.Map:
		var key types.Field
		if key, err = fieldOf(t.Key(), "", outer); err == nil {
			f, err = fieldOf(t.Elem(), option, outer)
		}
		f.Type = types.MapType(key.Type, f.Type, f.Nullable)
	default:
		f.Type, err = plainType(t, option, outer)
		return f, err
	}
	f.Nullable = true
	return f, err
}

// plainType returns the SQL type of a Go type that has no nil.
func plainType(t reflect.Type, option string, outer []reflect.Type) (types.DataType, error) {
	if option != "" {
		var precision, scale int
		if _, err := fmt.Sscanf(option, "decimal(%d,%d)", &precision, &scale); err != nil || t != decimalType ||
			precision < 1 || precision > decimal.MaxDigits || scale < 0 || scale > precision {
			return types.NullType, types.Errorf("UNSUPPORTED_DATATYPE",
				"the tag option %q does not suit %s: the only one is decimal(precision,scale), for a Decimal", option, t)
		}
		return types.DecimalType(precision, scale), nil
	}
	if sql, ok := special[t]; ok {
		return sql, nil
	}
	if sql, ok := byKind[t.Kind()]; ok {
		return sql, nil
	}
	var fields []types.Field
	if t.Kind() == reflect.Struct {
		for _, m := range members(t, 0) {
			f, err := fieldOf(m.typ, m.option, outer)
			if err != nil {
				return types.NullType, fmt.Errorf("%w, in the field %s", err, m.path)
			}
			f.Name = m.name
			fields = append(fields, f)
		}
	}
	if fields == nil {
		return types.NullType, types.Errorf("ENCODER_NOT_FOUND", "no SQL type stands for the Go type %s", t)
	}
	return types.StructType(fields...), nil
}
