package parser

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func classOf(err error) string {
	if e, ok := errors.AsType[*types.Error](err); ok {
		return e.Class
	}
	return syntaxError
}

// string = piece {piece} .
func (p *parser) string() string {
	first := p.piece()
	if !p.atNextPiece() {
		return first
	}
	parts := []string{first}
	for p.atNextPiece() {
		parts = append(parts, p.piece())
	}
	return strings.Join(parts, "")
}

// piece = STRING | marker .
func (p *parser) piece() string {
	if p.markerLen(0) > 0 {
		return p.markerText()
	}
	if p.tok.kind != tokString {
		p.unexpected("a string")
	}
	return p.unquote(p.text(p.next()))
}

// pieceLen returns how many tokens the piece n tokens ahead has, or 0 if there is none.
func (p *parser) pieceLen(n int) int {
	if p.peek(n).kind == tokString {
		return 1
	}
	return p.markerLen(n)
}

// atNextPiece reports whether a string goes on. Without an argument of its name, :a is a path into a variant.
func (p *parser) atNextPiece() bool {
	if p.markerLen(0) < 2 {
		return p.tok.kind == tokString
	}
	if p.opts.Argument == nil {
		return false
	}
	_, bound := p.opts.Argument(p.text(p.peek(1)), 0)
	return bound
}

func (p *parser) unquote(text string) string {
	quote := text[0]
	if quote|0x20 == 'r' {
		return text[2 : len(text)-1]
	}
	s := text[1 : len(text)-1]
	if strings.IndexByte(s, '\\') < 0 && strings.IndexByte(s, quote) < 0 {
		return s
	}
	b := make([]byte, 0, len(s))
	for s != "" {
		n := 1
		switch {
		case s[0] == quote:
			b, n = append(b, quote), 2
		case s[0] != '\\':
			b = append(b, s[0])
		case p.opts.EscapedStringLiterals:
			b, n = append(b, s[:2]...), 2
		default:
			b, n = appendEscape(b, s)
		}
		s = s[n:]
	}
	return string(b)
}

// appendEscape undoes the escape that s starts with, and returns its length too.
func appendEscape(b []byte, s string) ([]byte, int) {
	if r, ok := codePoint(s, `\u`, 4, 16); ok {
		if low, ok := codePoint(s[6:], `\u`, 4, 16); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf8.AppendRune(b, utf16.DecodeRune(r, low)), 12
		}
		if utf16.IsSurrogate(r) {
			r = '?' // as Java encodes half a pair
		}
		return utf8.AppendRune(b, r), 6
	}
	if r, ok := codePoint(s, `\U`, 8, 16); ok {
		return utf8.AppendRune(b, r), 10
	}
	if r, ok := codePoint(s, `\`, 3, 8); ok && r < 0o200 {
		return append(b, byte(r)), 4
	}
	if i := strings.IndexByte("0bnrtZ", s[1]); i >= 0 {
		return append(b, "\x00\b\n\r\t\x1a"[i]), 2
	}
	if s[1] == '%' || s[1] == '_' { // These stay escaped, for LIKE.
		return append(b, s[:2]...), 2
	}
	return append(b, s[1]), 2
}

func codePoint(s, prefix string, digits, base int) (rune, bool) {
	s, ok := strings.CutPrefix(s, prefix)
	if !ok || len(s) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(s[:digits], base, 31)
	return rune(n), err == nil
}

// integer = NUMBER | marker , of digits alone.
func (p *parser) integer() int {
	if at := p.here(); p.markerLen(0) > 0 {
		text := p.markerText()
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			p.fail(at, syntaxError, "this marker needs a whole number, not %.40q", text)
		}
		return int(n)
	}
	if !p.atDigits() {
		p.unexpected("a whole number")
	}
	text := p.text(p.tok)
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		p.fail(p.here(), "INVALID_NUMERIC_LITERAL_RANGE", "%s is too large here", text)
	}
	p.next()
	return int(n)
}

func (p *parser) atDigits() bool {
	text := p.text(p.tok)
	return p.tok.kind == tokNumber && skipDigits(text, 0) == len(text)
}

// number = ["-"] NUMBER .
func (p *parser) number() *syntax.Literal {
	at, sign := p.here(), ""
	if p.accept("-") {
		sign = "-"
	}
	if p.tok.kind != tokNumber {
		p.unexpected("a number")
	}
	written := p.text(p.next())
	digits := strings.TrimRight(written, "bBdDfFlLsSyY")
	lit := &syntax.Literal{At: at, Text: sign + digits}
	exponent := strings.ContainsAny(digits, "eE")
	fits := true
	switch suffix := strings.ToUpper(written[len(digits):]); {
	case suffix == "Y":
		lit.Kind, fits = syntax.ByteLiteral, fitsInt(lit.Text, 8)
	case suffix == "S":
		lit.Kind, fits = syntax.ShortLiteral, fitsInt(lit.Text, 16)
	case suffix == "L":
		lit.Kind, fits = syntax.LongLiteral, fitsInt(lit.Text, 64)
	case suffix == "F":
		lit.Kind, fits = syntax.FloatLiteral, fitsFloat(digits, math.MaxFloat32)
	case suffix == "D", suffix == "" && exponent && !p.opts.ExponentAsDecimal:
		lit.Kind, fits = syntax.DoubleLiteral, fitsFloat(digits, math.MaxFloat64)
	default:
		lit.Kind = syntax.IntegerLiteral
		if suffix == "BD" || exponent || strings.Contains(digits, ".") {
			lit.Kind = syntax.DecimalLiteral
		}
		if !fitsDecimal(digits) {
			p.fail(at, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
				"%.60s needs more than the %d digits that a decimal holds", digits, types.MaxPrecision)
		}
	}
	if !fits {
		p.fail(at, "INVALID_NUMERIC_LITERAL_RANGE", "%.60s is outside the range of its type", sign+written)
	}
	return lit
}

func fitsInt(text string, bits int) bool {
	_, err := strconv.ParseInt(text, 10, bits)
	return err == nil
}

func fitsFloat(digits string, limit float64) bool {
	f, err := strconv.ParseFloat(digits, 64)
	return err == nil && f <= limit
}

func fitsDecimal(digits string) bool {
	exponent := int64(0)
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(digits[i+1:], 10, 32); err != nil {
			return false
		}
		digits = digits[:i]
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	precision := int64(len(strings.TrimLeft(whole+fraction, "0")))
	scale := int64(len(fraction)) - exponent
	return max(precision, scale, precision-scale) <= types.MaxPrecision
}

// typedLiteral = ("DATE" | "TIME" | "TIMESTAMP" | "TIMESTAMP_LTZ" | "TIMESTAMP_NTZ" | "INTERVAL" | "X") string .
func (p *parser) typedLiteral() syntax.Expr {
	word := p.next()
	lit := &syntax.Literal{At: p.pos(word), Text: p.string()}
	switch word.key {
	case "DATE":
		lit.Kind = syntax.DateLiteral
	case "TIME":
		lit.Kind = syntax.TimeLiteral
	case "TIMESTAMP":
		lit.Kind = syntax.TimestampLiteral
	case "TIMESTAMP_LTZ":
		lit.Kind = syntax.TimestampLTZLiteral
	case "TIMESTAMP_NTZ":
		lit.Kind = syntax.TimestampNTZLiteral
	case "INTERVAL":
		lit.Kind = syntax.IntervalLiteral
	case "X":
		bytes, err := hex.DecodeString(strings.Repeat("0", len(lit.Text)%2) + lit.Text)
		if err != nil {
			p.fail(lit.At, "INVALID_TYPED_LITERAL", "%.60q is not hexadecimal", lit.Text)
		}
		lit.Kind, lit.Text = syntax.BinaryLiteral, string(bytes)
	default:
		p.fail(lit.At, "UNSUPPORTED_TYPED_LITERAL",
			"%s before a string is no kind of literal: those are DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ, TIMESTAMP_NTZ, INTERVAL and X",
			p.text(word))
	}
	return lit
}

// intervalUnit returns the unit that t names, singular and in lower case, or "".
func intervalUnit(t *token) string {
	switch unit := strings.TrimSuffix(t.key, "S"); unit {
	case "YEAR", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND":
		return strings.ToLower(unit)
	}
	return ""
}

// atIntervalPart reports whether a value and a unit start n tokens ahead.
func (p *parser) atIntervalPart(n int) bool {
	if p.peek(n).is("+", "-") {
		n++
	}
	value := p.peek(n)
	for value.kind == tokString && p.peek(n+1).kind == tokString {
		n++
	}
	plainNumber := value.kind == tokNumber && strings.Trim(p.text(value), "0123456789.") == ""
	return (plainNumber || value.kind == tokString) && intervalUnit(p.peek(n+1)) != ""
}

// interval = "INTERVAL" intervalPart {intervalPart} .
func (p *parser) interval() syntax.Expr {
	interval := &syntax.Interval{At: p.pos(p.next())}
	for p.atIntervalPart(0) {
		part := p.intervalPart()
		if len(interval.Parts) > 0 && (part.To != "" || interval.Parts[0].To != "") {
			p.fail(interval.At, invalidSyntax, "an interval with TO has one value and nothing more")
		}
		interval.Parts = append(interval.Parts, part)
	}
	return interval
}

// intervalPart = ["+" | "-"] (NUMBER | string) unit ["TO" unit] .
func (p *parser) intervalPart() (part syntax.IntervalPart) {
	at, minus := p.here(), p.tok.key == "-"
	p.acceptAny("+", "-")
	quoted := p.tok.kind == tokString
	if quoted {
		part.Value = p.string()
	} else {
		part.Value = p.text(p.next())
	}
	if minus {
		var wasNegative bool
		if part.Value, wasNegative = strings.CutPrefix(part.Value, "-"); !wasNegative {
			part.Value = "-" + part.Value
		}
	}
	from := p.next()
	part.Unit = intervalUnit(from)
	if p.tok.key != "TO" || intervalUnit(p.peek(1)) == "" {
		if strings.ContainsFunc(part.Value, unicode.IsLetter) {
			p.fail(at, invalidSyntax, "%q is not a number of %ss", part.Value, part.Unit)
		}
		return part
	}
	p.next()
	start, startOK := unitOf(from)
	end, endOK := unitOf(p.tok)
	if !startOK || !endOK {
		p.unexpected("a range of units from YEAR, MONTH, DAY, HOUR, MINUTE and SECOND")
	}
	part.To = intervalUnit(p.next())
	if !quoted {
		p.fail(at, invalidSyntax, "the value of an interval with TO must be a string")
	}
	if !isUnitRange(start, end) {
		p.fail(at, "INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION", "no interval runs from %s to %s", start, end)
	}
	return part
}
