package text

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string", builtin.Func{
		Name: "format_number", Params: "number, decimalsOrPattern",
		Help: "The number with commas between thousands and so many decimals, or by a pattern of Java's DecimalFormat such as #,##0.00.", Bind: bindFormatNumber,
	})
}

func bindFormatNumber(c *builtin.Call) (expr.Expr, error) {
	if err := c.ExpectAsIs(builtin.Numeric, builtin.Int.Or(builtin.String)); err != nil {
		return nil, err
	}
	return nullable(typed(types.StringType, expr.Function{Strict: true, New: func(*expr.Env) expr.Kernel {
		patterns := lastUsed[numberPattern]{make: parseNumberPattern}
		return appending(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
			if args[1].Type.IsString() {
				pattern, err := patterns.get(args[1].Str(i))
				return append(dst, pattern.format(args[0], i)...), err
			}
			if args[1].Int(i) < 0 {
				return nil, builtin.ErrNull
			}
			if grown, ok := appendGrouped(dst, args[0], i, int(args[1].Int(i))); ok {
				return grown, nil
			}
			return append(dst, withDecimals(int(args[1].Int(i))).format(args[0], i)...), nil
		})
	}}, nil))(c)
}

// appendGrouped is withDecimals for a number of the usual size, without making strings.
func appendGrouped(dst []byte, v *vector.Vector, i, decimals int) (_ []byte, ok bool) {
	var n decimal.Int128
	if v.Type.IsFloating() {
		// A numeral that is a tie goes by the double's exact value, which the general way looks at.
		nearest, certain := decimal.FarFromTie(v.Float(i) * math.Pow10(decimals))
		n, ok = decimal.FromInt64(int64(nearest)), certain && decimals <= decimal.MaxShort
	} else {
		n, ok = v.Decimal(i).Rescale(decimals-v.Type.Scale(), decimal.HalfEven)
	}
	if !ok || n.IsZero() { // A zero may have a sign.
		return dst, false
	}
	var buffer [64]byte
	text, whole := n.Abs().Append(buffer[:0], decimals), max(n.Digits()-decimals, 1)
	if n.Sign() < 0 {
		dst = append(dst, '-')
	}
	for k, b := range text {
		if 0 < k && k < whole && (whole-k)%3 == 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, b)
	}
	return dst, true
}

// numberPattern is a pattern of Java's DecimalFormat, in the US locale.
type numberPattern struct {
	prefixes, suffixes                   [2]string // of positive and negative numbers
	leastWhole, mostWhole                int       // mostWhole counts only with an exponent
	leastFraction, mostFraction          int
	groupSize, exponentDigits, powerOf10 int
	alwaysPoint                          bool
}

func withDecimals(n int) numberPattern {
	n = min(n, 340) // as in Java
	return numberPattern{prefixes: [2]string{"", "-"}, leastWhole: 1, leastFraction: n, mostFraction: n, groupSize: 3}
}

// numberSyntax has the groups prefix, whole digits, point and fraction, exponent digits, suffix, and the negative prefix and suffix.
var numberSyntax = sync.OnceValue(func() *regexp.Regexp {
	const affix = `((?:'[^']*'|[^'#0,.;])*)`
	return regexp.MustCompile(`^` + affix + `([#,]*[0,]*)(\.0*#*)?(?:E(0+))?` + affix + `(?:;` + affix + `[#0,.]*(?:E0+)?` + affix + `)?$`)
})

func parseNumberPattern(text string) (numberPattern, error) {
	if text == "" {
		return withDecimals(0), nil
	}
	m := numberSyntax().FindStringSubmatch(text)
	if m == nil || strings.HasSuffix(m[2], ",") {
		return numberPattern{}, types.Errorf("INVALID_FORMAT.UNEXPECTED_TOKEN",
			"%q is not a number pattern such as #,##0.00", text)
	}
	whole, fraction := m[2], strings.TrimPrefix(m[3], ".")
	p := numberPattern{
		leastWhole: strings.Count(whole, "0"), mostWhole: len(whole) - strings.Count(whole, ","),
		leastFraction: strings.Count(fraction, "0"), mostFraction: len(fraction), exponentDigits: len(m[4]),
		alwaysPoint: m[3] != "" && (whole == "" || fraction == ""),
	}
	if at := strings.LastIndexByte(whole, ','); at >= 0 {
		p.groupSize = len(whole) - at - 1
	}
	if m[3] != "" && p.leastWhole+p.leastFraction == 0 { // The # nearest the point counts as a 0.
		if p.leastWhole = min(p.mostWhole, 1); p.leastWhole == 0 {
			p.leastFraction = min(p.mostFraction, 1)
		}
	}
	p.prefixes[1], p.suffixes[1] = p.affix(m[6]), p.affix(m[7])
	p.powerOf10 = 0
	p.prefixes[0], p.suffixes[0] = p.affix(m[1]), p.affix(m[5])
	if m[6]+m[7] == "" || m[6] == m[1] && m[7] == m[5] {
		p.prefixes[1], p.suffixes[1] = "-"+p.prefixes[0], p.suffixes[0]
	}
	return p, nil
}

// affix returns the text of a prefix or a suffix, and notes any percent or per mille sign in it.
func (p *numberPattern) affix(pattern string) string {
	var b strings.Builder
	pieces := strings.Split(pattern, "'")
	for k, piece := range pieces {
		switch {
		case piece == "" && k > 0 && k < len(pieces)-1:
			piece = "'"
		case k%2 == 1:
		case strings.Contains(piece, "%"):
			p.powerOf10 = 2
		case strings.Contains(piece, "‰"):
			p.powerOf10 = 3
		default:
			piece = strings.ReplaceAll(strings.ReplaceAll(piece, "¤¤", "USD"), "¤", "$")
		}
		b.WriteString(piece)
	}
	return b.String()
}

func (p numberPattern) format(v *vector.Vector, i int) string {
	var n numeral
	if v.Type.IsFloating() {
		f := v.Float(i) * math.Pow10(p.powerOf10)
		switch {
		case math.IsNaN(f):
			return "NaN"
		case math.IsInf(f, 0):
			return p.signed(f < 0, "∞")
		}
		if n = floatNumeral(f); n.isTie(p.keeps(n)) { // The double itself may lie to one side.
			const allDigits = 767
			n = parseNumeral(strconv.FormatFloat(f, 'e', allDigits, 64))
		}
	} else {
		n = parseNumeral(v.Decimal(i).Text(v.Type.Scale()))
		n.point += p.powerOf10
	}
	return p.signed(n.negative, p.digits(n.round(p.keeps(n), true)))
}

func (p numberPattern) signed(negative bool, digits string) string {
	if negative {
		return p.prefixes[1] + digits + p.suffixes[1]
	}
	return p.prefixes[0] + digits + p.suffixes[0]
}

// keeps returns how many of n's digits the pattern shows.
func (p numberPattern) keeps(n numeral) int {
	if p.exponentDigits > 0 {
		return p.mostWhole + p.mostFraction
	}
	return n.point + p.mostFraction
}

func (p numberPattern) digits(n numeral) string {
	if p.exponentDigits == 0 {
		whole, fraction := n.whole(p.leastWhole), n.fraction(p.leastFraction)
		if whole+fraction == "" {
			whole = "0"
		}
		return withPoint(grouped(whole, p.groupSize), fraction, p.alwaysPoint)
	}
	wholeDigits := p.leastWhole
	if p.mostWhole > 1 && p.mostWhole > p.leastWhole { // The exponent is a multiple of mostWhole.
		wholeDigits = ((n.point-1)%p.mostWhole+p.mostWhole)%p.mostWhole + 1
	}
	n, power := n.scientific(wholeDigits)
	sign, exponent := "", strconv.Itoa(max(power, -power))
	if power < 0 {
		sign = "-"
	}
	whole := n.whole(p.leastWhole)
	return withPoint(whole, n.fraction(p.leastWhole+p.leastFraction-len(whole)), p.alwaysPoint) + "E" + sign + zeros(p.exponentDigits-len(exponent)) + exponent
}
