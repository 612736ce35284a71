package text

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string", builtin.Func{
		Name: "format_string", Aliases: []string{"printf"}, Params: "format[, value...]",
		Help: "The values, laid out by a format of Java's Formatter such as '%s: %5.2f'.", Bind: bindFormatString,
	})
}

func bindFormatString(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, nil); err != nil {
		return nil, err
	}
	if format, ok := c.Args[0].(*expr.Literal); ok && strings.Contains(format.Value.Str(0), "%0$") {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.ZERO_INDEX",
			"the values of %s are numbered from %%1$, so there is no %%0$", c.Name)
	}
	call := c.Apply(types.StringType, expr.Function{New: func(*expr.Env) expr.Kernel {
		formats, toUpper := lastUsed[[]directive]{make: parseFormat}, upper().append
		return growing(func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
			if args[0].IsNull(i) {
				return nil, builtin.ErrNull
			}
			directives, err := formats.get(args[0].Str(i))
			dst, size := out.Bytes, int64(0)
			for k := range directives {
				size += int64(max(directives[k].width, directives[k].precision, 0))
			}
			if err := reserve("format_string", out, size); err != nil {
				return nil, err
			}
			for k := range directives {
				d := &directives[k]
				dst = append(dst, d.before...)
				if grown, ok := d.appendPlain(dst, args, i); ok {
					dst = grown
					continue
				}
				var text string
				if text, err = d.format(args, i); err != nil {
					break
				}
				if d.upper {
					text = asString(toUpper(nil, text))
				}
				dst = d.pad(dst, text)
			}
			return dst, err
		})
	}})
	call.Null = c.Args[0].Nullable()
	return call, nil
}

// directive is some plain text and then %[index$][flags][width][.precision]verb.
type directive struct {
	before, source   string
	arg              int // from 1; 0 for a verb that takes none
	flags            string
	width, precision int  // -1 if not given
	verb             byte // in lower case; 0 after the last directive
	upper            bool
}

var directiveSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^%(?:(\d{1,9})\$)?([-#+ 0,(<]*)(\d{1,18})?(?:\.(\d{1,18}))?([bBhHsScCdoxXeEfgGaAtT%n])`)
})

// The flags that each verb takes; a . stands for a precision.
var verbFlags = map[byte]string{
	'b': "<-.", 'h': "<-.", 's': "<-.", 'c': "<-", 't': "<-", '%': "-", 'n': "",
	'd': "<-+ 0,(", 'o': "<-#0", 'x': "<-#0", 'e': "<-#+ 0(.", 'f': "<-#+ 0,(.", 'g': "<-+ 0,(.", 'a': "<-#+ 0.",
}

func badFormat(source, problem string) error {
	return types.Errorf("INVALID_PARAMETER_VALUE.PATTERN", "%.20q in the format %s", source, problem)
}

func parseFormat(format string) ([]directive, error) {
	var directives []directive
	next, last := 0, 0
	for {
		at := strings.IndexByte(format, '%')
		if at < 0 {
			return append(directives, directive{before: format}), nil
		}
		m := directiveSyntax().FindStringSubmatch(format[at:])
		if m == nil {
			return nil, badFormat(format[at:], "is no directive; write %% for a percent sign")
		}
		d := directive{before: format[:at], source: m[0], flags: m[2], verb: strings.ToLower(m[5])[0]}
		d.width, _ = strconv.Atoi(cmp.Or(m[3], "-1"))
		d.precision, _ = strconv.Atoi(cmp.Or(m[4], "-1"))
		d.upper = d.verb != m[5][0]
		switch {
		case d.verb == '%' || d.verb == 'n':
		case d.has('<'):
			d.arg = last
		case m[1] != "":
			d.arg, _ = strconv.Atoi(m[1])
			last = d.arg
		default:
			next++
			d.arg, last = next, next
		}
		if err := d.check(); err != nil {
			return nil, err
		}
		directives, format = append(directives, d), format[at+len(m[0]):]
	}
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func (d directive) check() error {
	allowed := verbFlags[d.verb]
	switch {
	case strings.Trim(d.flags, allowed) != "" || d.precision >= 0 && !strings.HasSuffix(allowed, "."):
		return badFormat(d.source, "has a flag or a precision that its letter does not take")
	case d.has('+') && d.has(' ') || d.has('-') && d.has('0'):
		return badFormat(d.source, "has flags that contradict each other")
	case d.width < 0 && (d.has('-') || d.has('0')):
		return badFormat(d.source, "needs a width")
	}
	return checkSize("format_string", int64(max(d.width, d.precision)))
}

func (d directive) pad(dst []byte, text string) []byte {
	spaces := strings.Repeat(" ", max(d.width-countUnits(text), 0))
	if d.has('-') {
		text, spaces = spaces, text
	}
	return append(append(dst, spaces...), text...)
}

// appendPlain adds the text of the commonest directives, such as %s, %d, %05d and %.2f, without making a string.
func (d *directive) appendPlain(dst []byte, args []*vector.Vector, i int) (_ []byte, ok bool) {
	if d.verb == 0 {
		return dst, true
	}
	if d.upper || d.arg < 1 || d.arg >= len(args) || args[d.arg].IsNull(i) {
		return dst, false
	}
	v, bare := args[d.arg], d.flags == "" && d.width < 0
	switch {
	case d.verb == 's' && bare && d.precision < 0 && v.Type.IsString():
		return append(dst, v.Str(i)...), true
	case d.verb == 'd' && bare && v.Type.IsIntegral():
		return decimal.AppendInt(dst, v.Int(i)), true
	case d.verb == 'd' && d.flags == "0" && d.width <= 20 && v.Type.IsIntegral() && v.Int(i) >= 0:
		return decimal.AppendPadded(dst, uint64(v.Int(i)), d.width), true
	case d.verb == 'f' && bare && d.precision >= 0 && v.Type.IsFloating():
		// A negative number that rounds to zero keeps its sign.
		f := v.Float(i)
		if n, ok := decimal.RoundFloat(f, d.precision, decimal.HalfUp); ok && (n != 0 || !math.Signbit(f)) {
			return decimal.FromInt64(n).Append(dst, d.precision), true
		}
	}
	return dst, false
}

// format returns the directive's text before it is padded. As in Spark, dates, timestamps and intervals are the integers that store them.
func (d directive) format(args []*vector.Vector, i int) (string, error) {
	switch {
	case d.verb == 0:
		return "", nil
	case d.verb == '%':
		return "%", nil
	case d.verb == 'n':
		return "\n", nil
	case d.arg < 1 || d.arg >= len(args):
		return "", badFormat(d.source, "has no value")
	}
	v := args[d.arg]
	integer := v.Layout.IsInteger() && !cast.IsDecimal(v.Type)
	switch {
	case d.verb == 'b':
		return d.cut(strconv.FormatBool(!v.IsNull(i) && (v.Layout != vector.Bool || builtin.Get[bool](v, i)))), nil
	case v.IsNull(i):
		return d.cut("null"), nil
	case d.verb == 's':
		text, err := javaString(v, i)
		return d.cut(text), err
	case d.verb == 'c' && integer && v.Layout != vector.Int64 && utf8.ValidRune(rune(v.Int(i))):
		return string(rune(v.Int(i))), nil
	case strings.IndexByte("dox", d.verb) >= 0 && integer:
		return d.integer(v.Int(i), 8*v.Layout.Width()), nil
	case strings.IndexByte("efg", d.verb) >= 0 && v.Type.IsFloating():
		return d.float(v.Float(i)), nil
	case strings.IndexByte("aht", d.verb) >= 0:
		return "", types.Errorf("UNSUPPORTED_FEATURE", "the directive %s of format_string is not supported", d.source)
	}
	return "", badFormat(d.source, "cannot show this "+v.Type.SQL()+"; cast it to a type that suits the directive")
}

func (d directive) cut(text string) string {
	if d.precision < 0 {
		return text
	}
	return text[:skipUnits(text, d.precision)]
}

func javaString(v *vector.Vector, i int) (string, error) {
	switch t := v.Type; {
	case t.IsString():
		return v.Str(i), nil
	case t == types.BooleanType:
		return strconv.FormatBool(builtin.Get[bool](v, i)), nil
	case t == types.FloatType:
		return string(cast.AppendFloat(nil, builtin.Get[float32](v, i))), nil
	case t == types.DoubleType:
		return string(cast.AppendDouble(nil, builtin.Get[float64](v, i))), nil
	case cast.IsDecimal(t):
		return string(v.Decimal(i).AppendScientific(nil, t.Scale())), nil
	case v.Layout.IsInteger():
		return strconv.FormatInt(v.Int(i), 10), nil
	}
	return "", types.Errorf("UNSUPPORTED_FEATURE",
		"format_string does not support a value of type %s; cast it to STRING", v.Type.SQL())
}

func (d directive) groupSize() int {
	if d.has(',') {
		return 3
	}
	return 0
}

// signed adds the sign, and any zeros between it and the digits.
func (d directive) signed(negative bool, digits string) string {
	var prefix, suffix string
	switch {
	case negative && d.has('('):
		prefix, suffix = "(", ")"
	case negative:
		prefix = "-"
	case d.has('+'):
		prefix = "+"
	case d.has(' '):
		prefix = " "
	case d.has('#') && d.verb == 'x':
		prefix = "0x"
	case d.has('#') && d.verb == 'o':
		prefix = "0"
	}
	if d.has('0') && digits != "Infinity" {
		prefix += zeros(d.width - len(prefix) - len(digits) - len(suffix))
	}
	return prefix + digits + suffix
}

func (d directive) integer(n int64, bits int) string {
	switch unsigned := uint64(n) << (64 - bits) >> (64 - bits); d.verb {
	case 'o':
		return d.signed(false, strconv.FormatUint(unsigned, 8))
	case 'x':
		return d.signed(false, strconv.FormatUint(unsigned, 16))
	}
	return d.signed(n < 0, grouped(strings.TrimPrefix(strconv.FormatInt(n, 10), "-"), d.groupSize()))
}

// float rounds the digits that Java prints for f, not its exact value, and rounds ties up.
func (d directive) float(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 0):
		return d.signed(f < 0, "Infinity")
	}
	n, decimals, scientific := floatNumeral(f), d.precision, d.verb == 'e'
	if decimals < 0 {
		decimals = 6
	}
	if d.verb == 'g' {
		significant := max(decimals, 1)
		n = n.round(significant, false)
		_, power := n.scientific(1)
		if decimals, scientific = significant-1, power < -4 || power >= significant; !scientific {
			decimals -= power
		}
	}
	exponent := ""
	if scientific {
		var power int
		n, power = n.round(decimals+1, false).scientific(1)
		exponent = fmt.Sprintf("e%+03d", power)
	}
	n = n.round(n.point+decimals, false)
	return d.signed(n.negative, withPoint(grouped(n.whole(1), d.groupSize()), n.fraction(decimals), d.has('#'))+exponent)
}
