// Package mysqltype says what MySQL's column types and values are in Spark SQL,
// for a server and for a dump alike. It is not offered to users and may change.
package mysqltype

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Column is a column as MySQL declares it.
type Column struct {
	Name     string
	Kind     string // the type's name in upper case, such as VARCHAR
	Unsigned bool
	// Length is the first number after the type's name, and Scale the second.
	Length, Scale int
}

// Mapping is the choices that Spark and Connector/J offer on types.
type Mapping struct {
	preferNTZ, tinyIsBool, yearIsDate, zeroIsNull bool
}

// NewMapping reads the options on types.
func NewMapping(o *format.Options, settings conf.Settings) Mapping {
	m := Mapping{
		preferNTZ:  o.Bool("preferTimestampNTZ", conf.TimestampType.Get(settings) == "TIMESTAMP_NTZ"),
		tinyIsBool: o.Bool("tinyInt1isBit", true),
		yearIsDate: o.Bool("yearIsDateType", true),
	}
	switch strings.ReplaceAll(strings.ToLower(o.String("zeroDateTimeBehavior", "exception")), "_", "") {
	case "converttonull":
		m.zeroIsNull = true
	case "exception":
	default:
		o.Invalid("zeroDateTimeBehavior", "it takes EXCEPTION or CONVERT_TO_NULL")
	}
	return m
}

// Type returns the type that a column is read as.
func (m Mapping) Type(c Column) types.DataType {
	pick := func(first bool, a, b types.DataType) types.DataType {
		if first {
			return a
		}
		return b
	}
	switch c.Kind {
	case "TINYINT":
		return pick(c.Unsigned, types.ShortType, pick(c.Length == 1 && m.tinyIsBool, types.BooleanType, types.ByteType))
	case "SMALLINT":
		return pick(c.Unsigned, types.IntegerType, types.ShortType)
	case "MEDIUMINT":
		return types.IntegerType
	case "INT", "INTEGER":
		return pick(c.Unsigned, types.LongType, types.IntegerType)
	case "BIGINT":
		return pick(c.Unsigned, types.DecimalType(20, 0), types.LongType)
	case "BIT":
		return pick(c.Length <= 1, types.BooleanType, types.BinaryType)
	case "FLOAT":
		return types.FloatType
	case "DOUBLE":
		return types.DoubleType
	case "DECIMAL":
		// As in Spark, the digits that are too many are taken from behind the point.
		precision := max(c.Length, c.Scale, 1)
		excess := max(precision-types.MaxPrecision, 0)
		return types.DecimalType(precision-excess, max(c.Scale-excess, 0))
	case "DATE":
		return types.DateType
	case "YEAR":
		return pick(m.yearIsDate, types.DateType, types.ShortType)
	case "DATETIME":
		return pick(m.preferNTZ, types.TimestampNTZType, types.TimestampType)
	case "TIMESTAMP":
		return types.TimestampType
	case "TIME":
		return types.TimeType(6)
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "VECTOR",
		"GEOMETRY", "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION", "GEOMCOLLECTION":
		return types.BinaryType
	}
	return types.StringType
}

// BatchBytes returns the size at which a reader ends a batch of large values early.
// Each worker holds a few copies of its batch, so batches are smaller where there are many workers.
func BatchBytes(workers int) int { return max(vector.BatchBytes/max(workers, 1), 256<<10) }

// Decoder gathers a column's values in MySQL's text form, and converts them a batch at a time.
type Decoder struct {
	column     Column
	native     types.DataType
	zeroIsNull bool
	text       *vector.Vector
	steps      []step
}

type step struct {
	convert cast.Converter
	out     *vector.Vector
}

// Decoder returns a decoder of c as the type want. TIMESTAMP values are in the
// given zone. If that is empty they are in the session's, as DATETIME values always are.
func (m Mapping) Decoder(c Column, want types.DataType, zone string, settings conf.Settings) (*Decoder, error) {
	d := &Decoder{column: c, native: m.Type(c), zeroIsNull: m.zeroIsNull}
	path := []types.DataType{types.StringType, d.native, want}
	switch {
	case d.native == types.BinaryType:
		path = path[1:]
	case d.native == types.BooleanType && want.IsNumeric():
		d.native, path = want, []types.DataType{types.StringType, want} // TINYINT(1) may hold 2
	case d.native != types.BooleanType && c.Kind != "TIMESTAMP" && (want == types.StringType || cast.IsDecimal(d.native) && !want.IsIntegral()):
		path = []types.DataType{types.StringType, want} // for the values that the native type cannot hold
	}
	d.text = vector.New(path[0])
	for i, to := range path[1:] {
		if to == path[i] {
			continue
		}
		s := settings
		if i == 0 && c.Kind == "TIMESTAMP" && zone != "" {
			var err error
			if s, err = s.With(conf.TimeZone.Name, zone); err != nil {
				return nil, err
			}
		}
		convert, err := cast.NewConverter(path[i], to, cast.ANSI, s)
		if err != nil {
			return nil, fmt.Errorf("the %s column `%s` cannot be read as %s: %w", c.Kind, c.Name, want.SQL(), err)
		}
		d.steps = append(d.steps, step{convert, vector.New(to)})
	}
	return d, nil
}

// Reset starts a batch.
func (d *Decoder) Reset() { d.text.Reset(0) }

// AppendNull adds a NULL.
func (d *Decoder) AppendNull() { d.text.AppendNull() }

// Append adds a value as MySQL prints it. That of a BIT column is its bytes.
func (d *Decoder) Append(value []byte) error {
	kind := d.column.Kind
	switch {
	case kind == "BIT" && d.native != types.BinaryType:
		value = strconv.AppendInt(nil, int64(len(bytes.TrimLeft(value, "\x00"))), 10)
	case d.native == types.BooleanType && string(value) != "0":
		value = []byte("1")
	case d.native == types.StringType && !utf8.Valid(value):
		return fmt.Errorf("the column `%s` has text that is not UTF-8; for a dump in another charset, set the option encoding",
			d.column.Name)
	case cast.IsDatetime(d.native) && (bytes.HasPrefix(value, []byte("0000-00-00")) || kind == "YEAR" && len(bytes.Trim(value, "0")) == 0):
		if d.zeroIsNull {
			d.text.AppendNull()
			return nil
		}
		if len(d.steps) > 0 {
			return fmt.Errorf("the column `%s` has the zero date %s; to read it as NULL, set the option zeroDateTimeBehavior to CONVERT_TO_NULL",
				d.column.Name, value)
		}
	}
	d.text.SetBytes(d.text.Grow(1), value)
	return nil
}

// Vector returns the batch, which is good until Reset.
func (d *Decoder) Vector() (*vector.Vector, error) {
	v := d.text
	for _, s := range d.steps {
		s.out.Reset(v.Len)
		if err := s.convert(s.out, v); err != nil {
			class := "CAST_INVALID_INPUT"
			if e, ok := errors.AsType[*types.Error](err); ok {
				class, err = e.Class, errors.New(strings.Split(e.Message, "; ")[0]) // the rest is advice on casts in SQL
			}
			return nil, types.Errorf(class,
				"the %s column `%s` has a value that %s cannot hold (%w); give a schema that has it as STRING",
				d.column.Kind, d.column.Name, s.out.Type.SQL(), err)
		}
		v = s.out
	}
	return v, nil
}
