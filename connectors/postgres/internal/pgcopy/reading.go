package pgcopy

import (
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// decodeFunc writes the values that cells point at in data to out, which has a row for each.
type decodeFunc func(out *vector.Vector, data []byte, cells []cell) error

// reading is how the values of a type are fetched.
type reading struct {
	sentAs string // the type that the server casts them to first, if any
	decode decodeFunc
	gives  types.DataType
}

// Select returns the expression by which a binary COPY fetches a column that is wanted as some type.
func Select(c Column, want types.DataType) string {
	r, depth := columnReading(c, want, calendar.UTC)
	value, kind, brackets := Quote(c.Name), c.Kind, ""
	if depth > 0 {
		kind, brackets = c.Element.Kind, "[]"
	}
	if r.sentAs == "" {
		return value
	}
	if r.sentAs == "text" && (kind == "inet" || kind == "bool" && depth == 0) {
		// Their casts to text give 10.0.0.1/32 and true, where a client such as Spark gets 10.0.0.1 and t.
		value = "CASE WHEN " + value + " IS NOT NULL THEN pg_catalog.concat(" + value + ") END"
	}
	return value + "::pg_catalog." + r.sentAs + brackets
}

// columnReading returns the reading of a column's values or, if they are wanted as arrays of some depth, of their
// elements.
func columnReading(c Column, want types.DataType, zone *calendar.Zone) (_ reading, depth int) {
	if c.Element == nil || want.Kind() != types.KindArray {
		return readingOf(c.Type, want, zone), 0
	}
	want, depth = innermost(want)
	return readingOf(*c.Element, want, zone), depth
}

// readingOf picks the reading whose values are nearest to the type that is wanted, so that none is rounded twice.
// A value that is wanted as a string, or whose type has no decoder, is the server's text for it.
func readingOf(t Type, want types.DataType, zone *calendar.Zone) reading {
	asText := reading{"text", decodeBytes, types.StringType}
	switch t.Kind {
	case "text", "varchar", "bpchar", "name", "json", "xml", "enum":
		return reading{"", decodeBytes, types.StringType}
	case "uuid":
		return reading{"", decodeUUIDs, types.StringType}
	}
	if want.IsString() {
		return asText
	}
	switch t.Kind {
	case "bool":
		return reading{"", fixed(1, func(b []byte) (bool, error) { return b[0] != 0, nil }), types.BooleanType}
	case "int2":
		return reading{"", fixed(2, func(b []byte) (int16, error) { return int16Of(b), nil }), types.ShortType}
	case "int4":
		return reading{"", fixed(4, func(b []byte) (int32, error) { return int32Of(b), nil }), types.IntegerType}
	case "int8":
		return reading{"", fixed(8, func(b []byte) (int64, error) { return int64Of(b), nil }), types.LongType}
	case "oid":
		return reading{"int8", readingOf(Type{Kind: "int8"}, want, zone).decode, types.LongType}
	case "float4":
		return reading{"", fixed(4, float32Of), types.FloatType}
	case "float8":
		return reading{"", fixed(8, float64Of), types.DoubleType}
	case "bytea":
		return reading{"", decodeBytes, types.BinaryType}
	case "numeric", "money":
		return numberReading(t, want)
	case "date", "timestamp", "timestamptz", "time", "timetz":
		return datetimeReading(t, want, zone)
	}
	return asText
}

func numberReading(t Type, want types.DataType) reading {
	sentAs := ""
	if t.Kind == "money" {
		sentAs = "numeric"
	}
	switch {
	case want.Kind() == types.KindDecimal:
		return reading{sentAs, numerics(decimal.HalfUp), want}
	case want.IsIntegral():
		return reading{sentAs, numerics(decimal.Down), types.DecimalType(types.MaxPrecision, 0)}
	case want.IsFloating() && t.Kind == "numeric":
		return reading{"text", decodeBytes, types.StringType} // It may be NaN, or have any number of digits.
	}
	return reading{sentAs, numerics(decimal.HalfUp), types.DecimalType(types.MaxPrecision, 18)}
}

// fixed returns the decoder of a type whose values all have one size.
func fixed[T vector.Fixed](size int32, value func([]byte) (T, error)) decodeFunc {
	return func(out *vector.Vector, data []byte, cells []cell) (err error) {
		values := vector.Values[T](out)
		for i, c := range cells {
			switch {
			case c.size == size:
				if values[i], err = value(c.in(data)); err != nil {
					return err
				}
			case c.isNull():
				out.SetNull(i)
			default:
				return errDamaged
			}
		}
		return nil
	}
}

func int16Of(b []byte) int16 { return int16(binary.BigEndian.Uint16(b)) }
func int32Of(b []byte) int32 { return int32(binary.BigEndian.Uint32(b)) }
func int64Of(b []byte) int64 { return int64(binary.BigEndian.Uint64(b)) }

func float32Of(b []byte) (float32, error) {
	return math.Float32frombits(binary.BigEndian.Uint32(b)), nil
}
func float64Of(b []byte) (float64, error) {
	return math.Float64frombits(binary.BigEndian.Uint64(b)), nil
}

// decodeBytes leaves the values where they are. The server has converted and checked any text.
func decodeBytes(out *vector.Vector, data []byte, cells []cell) error {
	out.Borrow(data)
	spans := vector.Values[vector.Span](out)
	for i, c := range cells {
		if c.isNull() {
			out.SetNull(i)
			continue
		}
		spans[i] = vector.Span{Off: uint32(c.at), Len: uint32(c.size)}
	}
	return nil
}

func decodeUUIDs(out *vector.Vector, data []byte, cells []cell) error {
	for i, c := range cells {
		if c.isNull() {
			out.SetNull(i)
			continue
		}
		if c.size != 16 {
			return errDamaged
		}
		id := c.in(data)
		text := hex.AppendEncode(out.Bytes, id[:4])
		for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
			text = hex.AppendEncode(append(text, '-'), group)
		}
		out.EndBytes(i, text)
	}
	return nil
}
