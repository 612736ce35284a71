package hbase

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Values are stored as Bytes.toBytes does in Java: numbers with their highest byte first, and text in UTF-8.
// As in hbase-spark, a timestamp is its milliseconds since 1970, and a date those of its local midnight.

const storedTypes = "BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, STRING, BINARY, DATE and TIMESTAMP"

func canStore(t types.DataType) bool {
	return widthOf(t) > 0 || isBytes(t) || t.Kind() == types.KindDecimal
}

func isBytes(t types.DataType) bool { return t == types.StringType || t == types.BinaryType }

// widthOf returns how many bytes each value of a type has, or 0 if that varies.
func widthOf(t types.DataType) int {
	switch t {
	case types.BooleanType, types.ByteType:
		return 1
	case types.ShortType:
		return 2
	case types.IntegerType, types.FloatType:
		return 4
	case types.LongType, types.DoubleType, types.DateType, types.TimestampType:
		return 8
	}
	return 0
}

const (
	millisPerDay = calendar.MicrosPerDay / calendar.MicrosPerMilli
	firstDay     = -25567 // 1900-01-01
	// firstMilli is a day earlier, which is early enough for every time zone.
	firstMilli = (firstDay - 1) * millisPerDay
)

// Before 1900, java.sql.Date and Timestamp have other zone offsets than Spark SQL, and then another calendar.
var errAncient = errors.New("a time before 1900 is not supported, as Java would count its milliseconds differently")

// encode appends a value that is not NULL.
func encode(dst []byte, v *vector.Vector, i int, zone *calendar.Zone) ([]byte, error) {
	switch t := v.Type; {
	case isBytes(t):
		return append(dst, v.BytesAt(i)...), nil
	case t.IsIntegral():
		return appendBits(dst, uint64(v.Int(i)), widthOf(t)), nil
	case t == types.BooleanType && vector.Values[bool](v)[i]:
		return append(dst, 0xff), nil
	case t == types.BooleanType:
		return append(dst, 0), nil
	case t == types.FloatType || t == types.DoubleType:
		return appendBits(dst, floatBits(v.Float(i), t), widthOf(t)), nil
	case t.Kind() == types.KindDecimal:
		return appendDecimal(dst, v.Decimal(i), t.Scale()), nil
	}
	millis, err := toMillis(v, i, zone)
	return appendBits(dst, uint64(millis), 8), err
}

// appendBits appends the lowest bytes of a number.
func appendBits(dst []byte, bits uint64, width int) []byte {
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], bits)
	return append(dst, all[8-width:]...)
}

// floatBits gives every NaN the bits that Java's has.
func floatBits(f float64, t types.DataType) uint64 {
	switch {
	case t == types.FloatType && math.IsNaN(f):
		return 0x7fc0_0000
	case t == types.FloatType:
		return uint64(math.Float32bits(float32(f)))
	case math.IsNaN(f):
		return 0x7ff8_0000_0000_0000
	}
	return math.Float64bits(f)
}

// appendDecimal appends the scale, and then the shortest two's complement of the unscaled value.
func appendDecimal(dst []byte, unscaled decimal.Int128, scale int) []byte {
	var all [16]byte
	binary.BigEndian.PutUint64(all[:], uint64(unscaled.Hi))
	binary.BigEndian.PutUint64(all[8:], unscaled.Lo)
	digits := all[:]
	for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 { // The first byte only repeats the sign.
		digits = digits[1:]
	}
	return append(binary.BigEndian.AppendUint32(dst, uint32(scale)), digits...)
}

func toMillis(v *vector.Vector, i int, zone *calendar.Zone) (int64, error) {
	micros := v.Int(i)
	if v.Type == types.DateType {
		var ok bool
		if micros, ok = zone.Instant(calendar.Local{Days: v.Int(i)}); !ok {
			return 0, errors.New("the date is out of range")
		}
	}
	millis := calendar.FloorDiv(micros, calendar.MicrosPerMilli)
	if millis < firstMilli {
		return 0, errAncient
	}
	return millis, nil
}

// decode sets row i to a stored value. Bytes that are no value of its type are an error.
func decode(v *vector.Vector, i int, stored []byte, zone *calendar.Zone) error {
	t := v.Type
	switch {
	case isBytes(t):
		v.SetBytes(i, stored)
		return nil
	case len(stored) == 0:
		v.SetNull(i)
		return nil
	case t.Kind() == types.KindDecimal:
		return decodeDecimal(v, i, stored)
	case len(stored) != widthOf(t):
		return fmt.Errorf("it has %d bytes, and %s takes %d", len(stored), t.SQL(), widthOf(t))
	}
	n := int64(int8(stored[0]))
	for _, b := range stored[1:] {
		n = n<<8 | int64(b)
	}
	switch t {
	case types.BooleanType:
		vector.Values[bool](v)[i] = n != 0
	case types.FloatType:
		vector.Values[float32](v)[i] = math.Float32frombits(uint32(n))
	case types.DoubleType:
		vector.Values[float64](v)[i] = math.Float64frombits(uint64(n))
	case types.DateType, types.TimestampType:
		return decodeMillis(v, i, n, zone)
	default:
		v.SetInt(i, n)
	}
	return nil
}

func decodeMillis(v *vector.Vector, i int, millis int64, zone *calendar.Zone) error {
	if millis < firstMilli {
		return errAncient
	}
	n, ok := calendar.MulAdd(millis, calendar.MicrosPerMilli, 0)
	if !ok {
		return fmt.Errorf("%d milliseconds are out of the range of %s", millis, v.Type.SQL())
	}
	if v.Type == types.DateType {
		n = zone.Local(n).Days
	}
	v.SetInt(i, n)
	return nil
}

// decodeDecimal takes a BigDecimal of any scale, if the column's type holds it exactly.
func decodeDecimal(v *vector.Vector, i int, stored []byte) error {
	const scaleBytes, longest, farthestShift = 4, 128, 400 // The bounds keep the arithmetic on other data small.
	if len(stored) <= scaleBytes || len(stored) > longest {
		return fmt.Errorf("its %d bytes are no BigDecimal", len(stored))
	}
	scale, digits := int64(int32(binary.BigEndian.Uint32(stored))), stored[scaleBytes:]
	shift := int64(v.Type.Scale()) - scale
	if max(shift, -shift) > farthestShift {
		return fmt.Errorf("it is no BigDecimal, or has the scale %d", scale)
	}
	n := new(big.Int).SetBytes(digits)
	if int8(digits[0]) < 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	scaled, isExact := n, true
	if shift != 0 {
		scaled = decimal.RescaleBig(new(big.Int).Set(n), int(shift), decimal.HalfUp)
		isExact = decimal.RescaleBig(new(big.Int).Set(scaled), int(-shift), decimal.HalfUp).Cmp(n) == 0
	}
	unscaled, ok := decimal.FromBig(scaled)
	if !ok || !isExact || !unscaled.Fits(v.Type.Precision()) {
		return fmt.Errorf("%sE%d does not fit %s", n, -scale, v.Type.SQL())
	}
	v.SetDecimal(i, unscaled)
	return nil
}
