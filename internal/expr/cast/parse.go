package cast

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Trim drops the spaces and ASCII control characters around text, as casts do.
func Trim(text string) string { return trim(text, 0x7f) }

// javaTrim is Trim for floats and decimals, around which DEL is not dropped.
func javaTrim(text string) string { return trim(text, ' ') }

// trim drops the bytes up to a space, and one other, from both ends.
func trim(text string, other byte) string {
	for text != "" && (text[0] <= ' ' || text[0] == other) {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] <= ' ' || text[n-1] == other); n-- {
		text = text[:n-1]
	}
	return text
}

// ParseInt reads a sign and digits, with no spaces, as an integer of the given bits.
func ParseInt(text string, size int) (int64, bool) {
	negative := text != "" && text[0] == '-'
	if negative || text != "" && text[0] == '+' {
		text = text[1:]
	}
	var n uint64
	for i := range len(text) {
		digit := uint64(text[i] - '0')
		if digit > 9 || n > math.MaxInt64/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	if negative {
		return -int64(n), text != "" && n <= 1<<(size-1)
	}
	return int64(n), text != "" && n < 1<<(size-1)
}

// parseWhole is ParseInt for a number that may have a fraction, which it drops.
func parseWhole(text string, size int) (int64, bool) {
	whole, fraction, found := strings.Cut(text, ".")
	if strings.Trim(fraction, "0123456789") != "" {
		return 0, false
	}
	if found && (whole == "" || whole == "+" || whole == "-") {
		return 0, true
	}
	return ParseInt(whole, size)
}

// ParseJavaFloat reads a float of 32 or 64 bits as Java's parseDouble does: it
// takes spaces around it, a final d or f, hexadecimal, and exactly NaN and Infinity.
func ParseJavaFloat(text string, size int) (float64, bool) {
	// Both operands of the division are exact, so it rounds as parsing does.
	if digits, scale, ok := decimal.ScanPlain(text); ok && size == 64 && digits != 0 && max(digits, -digits) <= 1<<53 {
		return float64(digits) / float64(decimal.ShortPow10(scale)), true
	}
	text = javaTrim(text)
	if text == "" {
		return 0, false
	}
	switch last := text[len(text)-1]; {
	case last == 'N' || last == 'y':
		if text == "NaN" || text[1:] == "NaN" && (text[0] == '+' || text[0] == '-') {
			return math.NaN(), true
		}
		if !strings.HasSuffix(text, "Infinity") {
			return 0, false
		}
	case last|0x20 == 'd' || last|0x20 == 'f':
		if text = text[:len(text)-1]; text == "" || text[len(text)-1] > '9' {
			return 0, false
		}
	case last > '9':
		return 0, false
	}
	f, err := strconv.ParseFloat(text, size)
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(text, '_') < 0
}

// ParseFloat reads a float of 32 or 64 bits as CAST does: it also takes inf, infinity and nan in any case.
func ParseFloat(text string, size int) (float64, bool) {
	if f, ok := ParseJavaFloat(text, size); ok {
		return f, true
	}
	switch lowerWord(javaTrim(text)) {
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	case "nan":
		return math.NaN(), true
	}
	return 0, false
}

// ParseBool reads a boolean as CAST does.
func ParseBool(text string) (value, ok bool) {
	switch lowerWord(Trim(text)) {
	case "t", "true", "y", "yes", "1":
		return true, true
	case "f", "false", "n", "no", "0":
		return false, true
	}
	return false, false
}

// fromString converts a string to a boolean or a number.
func fromString(to types.DataType, mode Mode) conversion {
	parse := parser(to, mode)
	return conversion{total: mode != ANSI, nullable: true, kernel: func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			if text := args[0].Str(i); !parse(out, i, text) {
				if mode == ANSI {
					return parseError(text, to)
				}
				out.SetNull(i)
			}
		}
		return nil
	}}
}

// parser returns a function that writes row i and reports whether text was valid.
func parser(to types.DataType, mode Mode) func(out *vector.Vector, i int, text string) bool {
	switch to.Kind() {
	case types.KindBoolean:
		return func(out *vector.Vector, i int, text string) (ok bool) {
			vector.Values[bool](out)[i], ok = ParseBool(text)
			return ok
		}
	case types.KindFloat:
		return func(out *vector.Vector, i int, text string) bool {
			f, ok := ParseFloat(text, 32)
			vector.Values[float32](out)[i] = float32(f)
			return ok
		}
	case types.KindDouble:
		return func(out *vector.Vector, i int, text string) (ok bool) {
			vector.Values[float64](out)[i], ok = ParseFloat(text, 64)
			return ok
		}
	case types.KindDecimal:
		return func(out *vector.Vector, i int, text string) bool {
			x, ok := decimal.Parse(javaTrim(text), to.Precision(), to.Scale())
			if !ok {
				x, ok = decimal.Parse(strings.Map(asciiDigit, javaTrim(text)), to.Precision(), to.Scale())
			}
			out.SetDecimal(i, x)
			return ok
		}
	default:
		size := 8 * vector.LayoutOf(to).Width()
		return func(out *vector.Vector, i int, text string) bool {
			n, ok := ParseInt(Trim(text), size)
			if !ok && mode == Legacy {
				n, ok = parseWhole(Trim(text), size)
			}
			out.SetInt(i, n)
			return ok
		}
	}
}

// asciiDigit turns a digit of any script, which Java's decimals take, into 0 to 9.
func asciiDigit(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	zero := r // Unicode keeps each script's digits together and in order.
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

func parseError(text string, to types.DataType) error {
	switch n, ok := decimal.Scan(javaTrim(text)); {
	case !ok || !IsDecimal(to):
		return invalidInput(text, to)
	case n.Precision()-n.Scale() > types.MaxPrecision:
		return types.Errorf("NUMERIC_OUT_OF_SUPPORTED_RANGE",
			"%.100q has over %d digits before the point", text, types.MaxPrecision)
	}
	return OutOfRange(text, to)
}

// lowerWord returns a word such as Infinity in lower case. A text that is too long to be one is not copied.
func lowerWord(text string) string {
	if len(text) > 16 {
		return text
	}
	return strings.ToLower(text)
}
