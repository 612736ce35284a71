// Package types holds Spark SQL's data types and schemas, the Go values that
// stand for SQL values, and the error type of every gosql package.
package types

import "fmt"

// Kind tells the families of data types apart.
type Kind uint8

// The kinds of data type. Later releases may add more.
const (
	KindNull Kind = iota
	KindBoolean
	KindByte
	KindShort
	KindInteger
	KindLong
	KindFloat
	KindDouble
	KindDecimal
	KindString
	KindChar
	KindVarchar
	KindBinary
	KindDate
	KindTimestamp
	KindTimestampNTZ
	KindTime
	KindYearMonthInterval
	KindDayTimeInterval
	KindCalendarInterval
	KindArray
	KindMap
	KindStruct
	KindVariant
)

// DataType is a Spark SQL type. Two DataTypes are equal under == when they
// agree in everything, field names and nullability included. The zero value
// is [NullType].
type DataType struct {
	kind   Kind
	a, b   int32 // precision and scale, a length, or an interval's first and last unit
	nested *nested
}

// The types that take no parameters, named as in Spark.
var (
	NullType             = DataType{kind: KindNull}
	BooleanType          = DataType{kind: KindBoolean}
	ByteType             = DataType{kind: KindByte}
	ShortType            = DataType{kind: KindShort}
	IntegerType          = DataType{kind: KindInteger}
	LongType             = DataType{kind: KindLong}
	FloatType            = DataType{kind: KindFloat}
	DoubleType           = DataType{kind: KindDouble}
	StringType           = DataType{kind: KindString}
	BinaryType           = DataType{kind: KindBinary}
	DateType             = DataType{kind: KindDate}
	TimestampType        = DataType{kind: KindTimestamp}
	TimestampNTZType     = DataType{kind: KindTimestampNTZ}
	CalendarIntervalType = DataType{kind: KindCalendarInterval}
	VariantType          = DataType{kind: KindVariant}
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// DecimalType is DECIMAL(precision, scale).
func DecimalType(precision, scale int) DataType {
	return DataType{kind: KindDecimal, a: int32(precision), b: int32(scale)}
}

// CharType is CHAR(length).
func CharType(length int) DataType { return DataType{kind: KindChar, a: int32(length)} }

// VarcharType is VARCHAR(length).
func VarcharType(length int) DataType { return DataType{kind: KindVarchar, a: int32(length)} }

// TimeType is TIME(precision), a time of day with 0 to 6 digits after the second.
func TimeType(precision int) DataType { return DataType{kind: KindTime, a: int32(precision)} }

// IntervalUnit is one end of an interval type, such as DAY in INTERVAL DAY TO SECOND.
type IntervalUnit uint8

// The interval units, largest first.
const (
	Year IntervalUnit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// String returns the unit's name in lower case.
func (u IntervalUnit) String() string {
	if u > Second {
		return fmt.Sprintf("unit(%d)", u)
	}
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[u]
}

// YearMonthIntervalType is INTERVAL start TO end, for units from [Year] to [Month].
func YearMonthIntervalType(start, end IntervalUnit) DataType {
	return DataType{kind: KindYearMonthInterval, a: int32(start), b: int32(end)}
}

// DayTimeIntervalType is INTERVAL start TO end, for units from [Day] to [Second].
func DayTimeIntervalType(start, end IntervalUnit) DataType {
	return DataType{kind: KindDayTimeInterval, a: int32(start), b: int32(end)}
}

// Kind returns the family that t belongs to.
func (t DataType) Kind() Kind { return t.kind }

// Precision returns the digits of a decimal type, or those after the second of a time type.
func (t DataType) Precision() int { return int(t.a) }

// Scale returns the digits after the point of a decimal type.
func (t DataType) Scale() int { return int(t.b) }

// Length returns the characters of a char or varchar type.
func (t DataType) Length() int { return int(t.a) }

// Units returns the first and last unit of a year-month or day-time interval type.
func (t DataType) Units() (start, end IntervalUnit) { return IntervalUnit(t.a), IntervalUnit(t.b) }

// IsIntegral reports whether t is tinyint, smallint, int or bigint.
func (t DataType) IsIntegral() bool { return KindByte <= t.kind && t.kind <= KindLong }

// IsFloating reports whether t is float or double.
func (t DataType) IsFloating() bool { return t.kind == KindFloat || t.kind == KindDouble }

// IsNumeric reports whether t is integral, floating or decimal.
func (t DataType) IsNumeric() bool { return KindByte <= t.kind && t.kind <= KindDecimal }

// IsString reports whether t is string, char or varchar.
func (t DataType) IsString() bool { return KindString <= t.kind && t.kind <= KindVarchar }

// IsNested reports whether t is an array, a map or a struct.
func (t DataType) IsNested() bool { return t.nested != nil }
