package pgcopy

import (
	"encoding/binary"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A numeric is four 16-bit numbers and then groups of four digits, from the highest down. The four are the count of
// the groups, the power of 10000 that the first stands for, the sign, and the digits to show behind the point.
const (
	numericHeader = 8
	groupDigits   = 4
	groupBase     = 10000

	signPlus          = 0x0000
	signMinus         = 0x4000
	signNaN           = 0xC000
	signInfinity      = 0xD000
	signMinusInfinity = 0xF000
)

func outOfRange(what string) error { return types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE", "%s", what) }

// numerics returns the decoder of numerics to the decimal type of its vector. The mode is HalfUp or Down.
func numerics(mode decimal.Rounding) decodeFunc {
	return func(out *vector.Vector, data []byte, cells []cell) error {
		precision, scale := out.Type.Precision(), out.Type.Scale()
		for i, c := range cells {
			if c.isNull() {
				out.SetNull(i)
				continue
			}
			unscaled, err := decodeNumeric(c.in(data), precision, scale, mode)
			if err != nil {
				return err
			}
			out.SetDecimal(i, unscaled)
		}
		return nil
	}
}

func decodeNumeric(b []byte, precision, scale int, mode decimal.Rounding) (n decimal.Int128, err error) {
	if len(b) < numericHeader || len(b) != numericHeader+2*int(binary.BigEndian.Uint16(b)) {
		return n, errDamaged
	}
	sign := binary.BigEndian.Uint16(b[4:])
	switch sign {
	case signPlus, signMinus:
	case signNaN:
		return n, outOfRange("NaN")
	case signInfinity, signMinusInfinity:
		return n, outOfRange("infinity")
	default:
		return n, errDamaged
	}
	// So many digits of the unscaled value are still to come, if the first group has all its four.
	left := groupDigits*(int(int16Of(b[2:]))+1) + scale
	groups := b[numericHeader:]
	if len(groups) == 0 {
		return n, nil
	}
	over := left - precision
	if over >= groupDigits || over > 0 && int64(int16Of(groups)) >= decimal.ShortPow10(groupDigits-over) {
		return n, outOfRange("it has too many digits before the point")
	}
	for ; len(groups) > 0 && left >= 0; groups = groups[2:] {
		group := int64(binary.BigEndian.Uint16(groups))
		if group >= groupBase {
			return n, errDamaged
		}
		if left >= groupDigits {
			n = shiftIn(n, groupBase, group)
			left -= groupDigits
			continue
		}
		unit := decimal.ShortPow10(groupDigits - left)
		if mode == decimal.HalfUp {
			group += unit / 2
		}
		n = shiftIn(n, decimal.ShortPow10(left), group/unit)
		left = -1
	}
	if left > 0 {
		n = n.MulWrap(decimal.Pow10(min(left, decimal.MaxDigits)))
	}
	if !n.Fits(precision) {
		return n, outOfRange("it has too many digits before the point once it is rounded")
	}
	if sign == signMinus {
		n = n.Neg()
	}
	return n, nil
}

// shiftIn returns n*factor + addend. None of them is negative.
func shiftIn(n decimal.Int128, factor, addend int64) decimal.Int128 {
	high, low := bits.Mul64(n.Lo, uint64(factor))
	low, carry := bits.Add64(low, uint64(addend), 0)
	return decimal.Int128{Lo: low, Hi: n.Hi*factor + int64(high+carry)}
}

// shiftOut returns the quotient and the remainder of n, which is not negative, by a small number.
func shiftOut(n decimal.Int128, divisor uint64) (decimal.Int128, uint64) {
	if n.Hi == 0 {
		return decimal.Int128{Lo: n.Lo / divisor}, n.Lo % divisor
	}
	low, remainder := bits.Div64(uint64(n.Hi)%divisor, n.Lo, divisor)
	return decimal.Int128{Lo: low, Hi: n.Hi / int64(divisor)}, remainder
}

// appendNumeric adds unscaled/10^scale. The server drops the groups of zeros at its ends.
func appendNumeric(dst []byte, unscaled decimal.Int128, scale int) []byte {
	var groups [decimal.MaxDigits/groupDigits + 2]uint16 // from the lowest up
	count, n := 0, unscaled.Abs()
	var group uint64
	if odd := scale % groupDigits; odd > 0 {
		n, group = shiftOut(n, uint64(decimal.ShortPow10(odd)))
		groups[0] = uint16(group) * uint16(decimal.ShortPow10(groupDigits-odd))
		count++
	}
	for ; !n.IsZero(); count++ {
		n, group = shiftOut(n, groupBase)
		groups[count] = uint16(group)
	}
	sign := signPlus
	if unscaled.Hi < 0 {
		sign = signMinus
	}
	behindPoint := (scale + groupDigits - 1) / groupDigits
	for _, field := range [...]int{count, count - behindPoint - 1, sign, scale} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	for i := count - 1; i >= 0; i-- {
		dst = binary.BigEndian.AppendUint16(dst, groups[i])
	}
	return dst
}
