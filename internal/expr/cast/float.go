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
	if 1e-3 <= f && f < 1e7 { // Here Java prints the shortest numeral, without an exponent.
		// Prices and the like have few digits. If 15 of them read back as a double, no others are shorter.
		if n := uint64(int64(f*1e8 + 0.5)); float64(int64(n))/1e8 == f && (size == 64 || n%1e8 == 0) {
			return decimal.AppendFraction(append(decimal.AppendPadded(dst, n/1e8, 1), '.'), n%1e8)
		}
		return strconv.AppendFloat(dst, f, 'f', -1, size)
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
