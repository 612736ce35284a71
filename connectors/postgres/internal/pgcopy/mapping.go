package pgcopy

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// maxDimensions is the most that an array has on the server.
const maxDimensions = 6

// Mapping is the choices that Spark offers on types.
type Mapping struct{ preferNTZ bool }

// NewMapping reads the options on types.
func NewMapping(o *format.Options, settings conf.Settings) Mapping {
	return Mapping{preferNTZ: o.Bool("preferTimestampNTZ", conf.TimestampType.Get(settings) == "TIMESTAMP_NTZ")}
}

// Type returns the type that a column is read as.
func (m Mapping) Type(c Column) types.DataType {
	if c.Element == nil {
		return m.scalarType(c.Type)
	}
	t := m.elementType(*c.Element)
	for range min(max(c.Dimensions, 1), maxDimensions) {
		t = types.ArrayType(t, true)
	}
	return t
}

var plainTypes = map[string]types.DataType{
	"bool": types.BooleanType, "int2": types.ShortType, "int4": types.IntegerType, "int8": types.LongType,
	"float4": types.FloatType, "float8": types.DoubleType, "bytea": types.BinaryType, "date": types.DateType,
	"timestamptz": types.TimestampType, "timetz": types.TimestampType,
}

func (m Mapping) scalarType(t Type) types.DataType {
	if plain, ok := plainTypes[t.Kind]; ok {
		return plain
	}
	switch {
	case t.Kind == "oid":
		return types.DecimalType(20, 0)
	case t.Kind == "numeric":
		// As in Spark, the digits that are too many are taken from behind the point.
		precision, scale := decimalDigits(t)
		excess := max(precision-types.MaxPrecision, 0)
		return types.DecimalType(precision-excess, max(scale-excess, 0))
	case t.Kind == "bit" && t.Modifier == 1:
		return types.BooleanType
	case t.Kind == "bit":
		return types.BinaryType
	case t.Kind == "bpchar" && t.Modifier > modifierBase:
		return types.CharType(int(t.Modifier - modifierBase))
	case t.Kind == "varchar" && t.Modifier > modifierBase:
		return types.VarcharType(int(t.Modifier - modifierBase))
	case (t.Kind == "timestamp" || t.Kind == "time") && m.preferNTZ:
		return types.TimestampNTZType
	case t.Kind == "timestamp" || t.Kind == "time":
		return types.TimestampType
	}
	return types.StringType
}

// elementType differs from scalarType where Spark's rules for arrays do.
func (m Mapping) elementType(t Type) types.DataType {
	switch t.Kind {
	case "oid":
		return types.LongType
	case "numeric":
		precision, scale := decimalDigits(t)
		return types.DecimalType(min(precision, types.MaxPrecision), min(scale, types.MaxPrecision))
	}
	return m.scalarType(t)
}

// decimalDigits returns the digits of a decimal type for a numeric, which may be more than Spark allows.
func decimalDigits(t Type) (precision, scale int) {
	precision, scale, declared := t.digits()
	switch {
	case !declared:
		return types.MaxPrecision, 18
	case scale < 0:
		return precision - scale, 0
	}
	return max(precision, scale), scale
}

var columnTypes = map[types.Kind]string{
	types.KindBoolean: "BOOLEAN", types.KindByte: "SMALLINT", types.KindShort: "SMALLINT",
	types.KindInteger: "INTEGER", types.KindLong: "BIGINT", types.KindFloat: "FLOAT4", types.KindDouble: "FLOAT8",
	types.KindString: "TEXT", types.KindBinary: "BYTEA", types.KindDate: "DATE", types.KindTime: "TIME",
	types.KindTimestamp: "TIMESTAMP WITH TIME ZONE", types.KindTimestampNTZ: "TIMESTAMP",
}

// ColumnType returns the type that a new table has for a field. It refuses the types that PostgreSQL lacks.
func ColumnType(f types.Field) (string, error) {
	t, depth := innermost(f.Type)
	name := columnTypes[t.Kind()]
	switch {
	case t.Kind() == types.KindDecimal:
		name = fmt.Sprintf("NUMERIC(%d,%d)", t.Precision(), t.Scale())
	case t.IsString() && name == "":
		name = t.SQL()
	}
	if name == "" || depth > maxDimensions {
		return "", types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
			"PostgreSQL cannot hold the column %s, which is %s; cast it, or use to_json", Quote(f.Name), f.Type.SQL())
	}
	for range depth {
		name += "[]"
	}
	return name, nil
}

// innermost returns the type that lies inside all the arrays of t, and how many those are.
func innermost(t types.DataType) (_ types.DataType, depth int) {
	for ; t.Kind() == types.KindArray; depth++ {
		t = t.Element()
	}
	return t, depth
}

// Holds reports whether a column is of the kind for values of some type.
// A value that is too long or too large for it then fails the write. Only a time may be rounded, to the column's digits.
func (m Mapping) Holds(c Column, written types.DataType) bool {
	read, readDepth := innermost(m.Type(c))
	written, depth := innermost(written)
	if depth != readDepth {
		return false
	}
	t := c.Type
	if t.Element != nil {
		t = *t.Element
	}
	isWhole := t.Kind == "int2" || t.Kind == "int4" || t.Kind == "int8" || t.Kind == "oid"
	switch {
	case written.IsIntegral() || written.Kind() == types.KindDecimal:
		_, scale, declared := t.digits()
		if t.Kind == "numeric" {
			return !declared || scaleOf(written) <= scale
		}
		return isWhole && scaleOf(written) == 0
	case written == types.FloatType:
		return read.IsFloating()
	case written == types.TimestampType || written == types.TimestampNTZType:
		return t.Kind == "timestamp" || t.Kind == "timestamptz"
	case written.Kind() == types.KindTime:
		return t.Kind == "time"
	}
	return written == read || written.IsString() && read.IsString()
}

// scaleOf returns the digits behind the point of an integer or decimal type.
func scaleOf(t types.DataType) int {
	if t.IsIntegral() {
		return 0
	}
	return t.Scale()
}
