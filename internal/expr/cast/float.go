package cast

import (
	"math"
	"strconv"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// AppendDouble adds f as Java prints a double: 1.0, 0.001, 1.0E7, NaN, -Infinity.
func AppendDouble(dst []byte, f float64) []byte { return appendFloat(dst, f, 64) }

// AppendFloat adds f as Java prints a float.
func AppendFloat(dst []byte, f float32) []byte { return appendFloat(dst, float64(f), 32) }

func appendFloat(dst []byte, f float64, size int) []byte {
	if math.IsNaN(f) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	if math.IsInf(f, 1) {
		return append(dst, "Infinity"...)
	}
	digits, exponent := decimal.FloatDigits(f, size)
	numeral := decimal.Int128{Lo: digits}
	after := numeral.Digits() - 1
	if magnitude := exponent + after; magnitude < -3 || magnitude >= 7 {
		return strconv.AppendInt(append(appendWithPoint(dst, numeral, after), 'E'), int64(magnitude), 10)
	}
	return appendWithPoint(dst, numeral, -exponent)
}

func appendWithPoint(dst []byte, numeral decimal.Int128, scale int) []byte {
	if dst = numeral.Append(dst, scale); scale <= 0 {
		return append(dst, ".0"...)
	}
	return dst
}
