// Package arrowconv converts types and vectors to and from Apache Arrow's, as
// Spark maps them. It is not offered to users and may change.
package arrowconv

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql-engine/gosql/types"
)

var plainTypes = map[arrow.Type]types.DataType{
	arrow.NULL: types.NullType, arrow.BOOL: types.BooleanType,
	arrow.INT8: types.ByteType, arrow.INT16: types.ShortType, arrow.INT32: types.IntegerType, arrow.INT64: types.LongType,
	arrow.UINT8: types.ShortType, arrow.UINT16: types.IntegerType, arrow.UINT32: types.LongType, arrow.UINT64: types.DecimalType(20, 0),
	arrow.FLOAT16: types.FloatType, arrow.FLOAT32: types.FloatType, arrow.FLOAT64: types.DoubleType,
	arrow.STRING: types.StringType, arrow.LARGE_STRING: types.StringType, arrow.STRING_VIEW: types.StringType,
	arrow.BINARY: types.BinaryType, arrow.LARGE_BINARY: types.BinaryType, arrow.BINARY_VIEW: types.BinaryType, arrow.FIXED_SIZE_BINARY: types.BinaryType,
	arrow.DATE32: types.DateType, arrow.DATE64: types.DateType, arrow.TIME32: types.TimeType(6), arrow.TIME64: types.TimeType(6),
	arrow.DURATION:                types.DayTimeIntervalType(types.Day, types.Second),
	arrow.INTERVAL_MONTHS:         types.YearMonthIntervalType(types.Year, types.Month),
	arrow.INTERVAL_MONTH_DAY_NANO: types.CalendarIntervalType,
}

// Type returns the SQL type that holds an Arrow type's values. Every part of it is nullable.
func Type(t arrow.DataType) (types.DataType, error) {
	if plain, ok := plainTypes[t.ID()]; ok {
		return plain, nil
	}
	switch t := t.(type) {
	case arrow.ExtensionType:
		return Type(t.StorageType())
	case *arrow.DictionaryType:
		return Type(t.ValueType)
	case *arrow.RunEndEncodedType:
		return Type(t.Encoded())
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZType, nil
		}
		return types.TimestampType, nil
	case *arrow.Decimal128Type:
		if 0 <= t.Scale && t.Scale <= t.Precision && 0 < t.Precision && t.Precision <= types.MaxPrecision {
			return types.DecimalType(int(t.Precision), int(t.Scale)), nil
		}
	case *arrow.MapType:
		parts, err := Schema([]arrow.Field{t.KeyField(), t.ItemField()})
		if err != nil {
			return types.NullType, err
		}
		return types.MapType(parts[0].Type, parts[1].Type, true), nil
	case arrow.ListLikeType:
		element, err := Type(t.Elem())
		return types.ArrayType(element, true), err
	case *arrow.StructType:
		fields, err := Schema(t.Fields())
		return types.StructType(fields...), err
	}
	return types.NullType, types.Errorf("UNSUPPORTED_ARROWTYPE", "Spark SQL has no type for Arrow's %s", t)
}

// Schema is [Type] for columns.
func Schema(fields []arrow.Field) (types.Schema, error) {
	schema := make(types.Schema, len(fields))
	for i, f := range fields {
		t, err := Type(f.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", f.Name, err)
		}
		schema[i] = types.Field{Name: f.Name, Type: t, Nullable: true}
	}
	return schema, nil
}

var plainArrowTypes = map[types.Kind]arrow.DataType{
	types.KindNull: arrow.Null, types.KindBoolean: arrow.FixedWidthTypes.Boolean,
	types.KindByte: arrow.PrimitiveTypes.Int8, types.KindShort: arrow.PrimitiveTypes.Int16,
	types.KindInteger: arrow.PrimitiveTypes.Int32, types.KindLong: arrow.PrimitiveTypes.Int64,
	types.KindFloat: arrow.PrimitiveTypes.Float32, types.KindDouble: arrow.PrimitiveTypes.Float64,
	types.KindString: arrow.BinaryTypes.String, types.KindChar: arrow.BinaryTypes.String, types.KindVarchar: arrow.BinaryTypes.String,
	types.KindBinary: arrow.BinaryTypes.Binary, types.KindDate: arrow.FixedWidthTypes.Date32, types.KindTime: arrow.FixedWidthTypes.Time64ns,
	types.KindTimestamp:         &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	types.KindTimestampNTZ:      &arrow.TimestampType{Unit: arrow.Microsecond},
	types.KindYearMonthInterval: arrow.FixedWidthTypes.MonthInterval, types.KindDayTimeInterval: arrow.FixedWidthTypes.Duration_us,
	types.KindCalendarInterval: arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// ArrowType returns the Arrow type for an SQL type. Every part of it is nullable, but a map's keys.
func ArrowType(t types.DataType) (arrow.DataType, error) {
	if plain, ok := plainArrowTypes[t.Kind()]; ok {
		return plain, nil
	}
	parts, err := ArrowFields(t.Fields())
	if err != nil {
		return nil, err
	}
	switch t.Kind() {
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}, nil
	case types.KindArray:
		return arrow.ListOfField(parts[0]), nil
	case types.KindMap:
		return arrow.MapOf(parts[0].Type, parts[1].Type), nil
	case types.KindStruct:
		return arrow.StructOf(parts...), nil
	default:
		return nil, types.Errorf("UNSUPPORTED_DATATYPE", "%s cannot be converted to Arrow", t.SQL())
	}
}

// ArrowFields is [ArrowType] for columns.
func ArrowFields(schema types.Schema) ([]arrow.Field, error) {
	fields := make([]arrow.Field, len(schema))
	for i, f := range schema {
		t, err := ArrowType(f.Type)
		if err != nil {
			return nil, err
		}
		fields[i] = arrow.Field{Name: f.Name, Type: t, Nullable: true}
	}
	return fields, nil
}
