package decimal

import (
	"math"
	"strconv"
	"strings"
)

// Append adds x/10^scale to dst, with exactly scale digits after the point and no exponent.
func (x Int128) Append(dst []byte, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	magnitude := x.Abs()
	if magnitude.Hi == 0 && 0 < scale && scale <= MaxShort {
		unit := powers[scale].Lo
		return AppendPadded(append(AppendPadded(dst, magnitude.Lo/unit, 1), '.'), magnitude.Lo%unit, scale)
	}
	var buffer [MaxDigits + 10]byte
	digits := appendDigits(buffer[:0], magnitude)
	if scale <= 0 {
		dst = append(dst, digits...)
		for ; scale < 0 && !x.IsZero(); scale++ {
			dst = append(dst, '0')
		}
		return dst
	}
	whole := len(digits) - scale
	if whole > 0 {
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	for dst = append(dst, "0."...); whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// AppendScientific is Append as Java's BigDecimal.toString has it: below 10^-6 it writes an exponent, as in 1.5E-8.
func (x Int128) AppendScientific(dst []byte, scale int) []byte {
	after := x.Digits() - 1
	if after-scale >= -6 {
		return x.Append(dst, scale)
	}
	return strconv.AppendInt(append(x.Append(dst, after), 'E'), int64(after-scale), 10)
}

// Text is Append as a string.
func (x Int128) Text(scale int) string { return string(x.Append(nil, scale)) }

func appendDigits(dst []byte, magnitude Int128) []byte {
	if magnitude.Hi == 0 {
		return AppendPadded(dst, magnitude.Lo, 1)
	}
	high, low := divide(magnitude, powers[MaxShort+1])
	return AppendPadded(AppendPadded(dst, high.Lo, 1), low.Lo, MaxShort+1)
}

// Numeral is a number as it was written, of any size.
type Numeral struct {
	negative        bool
	whole, fraction string // the digits around the point, without the number's leading zeros
	scale           int
}

// Scan reads what Java's BigDecimal does: a sign, digits with a point, and an exponent. Spaces are not allowed.
func Scan(text string) (n Numeral, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	n.whole, text = cutDigits(text)
	if rest, found := strings.CutPrefix(text, "."); found {
		n.fraction, text = cutDigits(rest)
	}
	if n.whole == "" && n.fraction == "" {
		return n, false
	}
	scale := int64(len(n.fraction))
	if text != "" {
		exponent, err := strconv.ParseInt(text[1:], 10, 32)
		if scale -= exponent; err != nil || text[0]|0x20 != 'e' || scale > math.MaxInt32 {
			return n, false
		}
	}
	n.scale = int(scale)
	if n.whole = strings.TrimLeft(n.whole, "0"); n.whole == "" {
		n.fraction = strings.TrimLeft(n.fraction, "0")
	}
	return n, true
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

// Precision returns the digits from the first that is not 0 to the last written; zero has one.
func (n Numeral) Precision() int { return max(len(n.whole)+len(n.fraction), 1) }

// Scale returns the digits after the point, less the exponent. It is negative for 1E3.
func (n Numeral) Scale() int { return n.scale }

// Unscaled returns n*10^scale rounded half up, and whether that has at most [MaxDigits] digits.
func (n Numeral) Unscaled(scale int) (Int128, bool) {
	written := len(n.whole) + len(n.fraction)
	keep := written + scale - n.scale
	if written == 0 || keep < 0 {
		return Int128{}, true
	}
	if keep > MaxDigits {
		return Int128{}, false
	}
	var x Int128
	for i := 0; i < keep; {
		chunk, count := uint64(0), min(keep-i, MaxShort)
		for end := i + count; i < end; i++ {
			chunk = chunk*10 + n.digit(i)
		}
		x = x.MulWrap(powers[count]).Add(Int128{Lo: chunk})
	}
	if n.digit(keep) >= 5 {
		x = x.Add(Int128{Lo: 1})
	}
	return x.negIf(n.negative), x.Fits(MaxDigits)
}

func (n Numeral) digit(i int) uint64 {
	if i < len(n.whole) {
		return uint64(n.whole[i] - '0')
	}
	if i -= len(n.whole); i < len(n.fraction) {
		return uint64(n.fraction[i] - '0')
	}
	return 0
}

// ScanPlain reads the usual numeral, such as -12.50, as digits/10^scale. It reports false
// for any other: one with a plus sign or an exponent, or of more than [MaxShort] bytes.
func ScanPlain(text string) (digits int64, scale int, ok bool) {
	unsigned, negative := strings.CutPrefix(text, "-")
	if unsigned == "" || unsigned == "." || len(unsigned) > MaxShort {
		return 0, 0, false
	}
	point := -1
	for i := range len(unsigned) {
		switch digit := unsigned[i] - '0'; {
		case digit <= 9:
			digits = digits*10 + int64(digit)
		case unsigned[i] == '.' && point < 0:
			point, scale = i, len(unsigned)-i-1
		default:
			return 0, 0, false
		}
	}
	if negative {
		digits = -digits
	}
	return digits, scale, true
}

// Parse returns the unscaled value of text as a DECIMAL(precision, scale),
// rounded half up, and whether it is a number that fits.
func Parse(text string, precision, scale int) (Int128, bool) {
	if digits, after, ok := ScanPlain(text); ok && after <= scale && scale-after+len(text) <= MaxShort {
		x := FromInt64(digits * ShortPow10(scale-after))
		return x, x.Fits(precision)
	}
	n, ok := Scan(text)
	if !ok {
		return Int128{}, false
	}
	x, ok := n.Unscaled(scale)
	return x, ok && x.Fits(precision)
}
