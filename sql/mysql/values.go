package mysql

import (
	"encoding/hex"
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// Cell is a value of an INSERT: a number as text, or the bytes of any other literal.
type Cell struct {
	Text   []byte
	Null   bool
	Number bool
}

// Values reads the rows of INSERT ... VALUES one at a time. A syntax tree of them all would take many times their size.
type Values struct {
	Columns []string // nil unless the statement lists them

	token string // empty at the end
	rest  string // what follows the token
	row   []Cell // whose buffers serve every row
}

var errNotLiteral = errors.New("the INSERT is more than a list of literal values, so only a server can run it")

// maxColumns is the most that a MySQL table has.
const maxColumns = 4096

// OpenValues reads an INSERT up to its first row. The statement must not change while rows are read.
func OpenValues(statement string) (*Values, error) {
	v := &Values{rest: statement}
	for v.advance(); v.token != "(" && !v.is("VALUES", "VALUE"); v.advance() {
		if v.token == "" || v.is("SELECT", "SET") {
			return nil, errNotLiteral
		}
	}
	if v.take("(") {
		for !v.take(")") {
			if v.token == "" || len(v.Columns) == maxColumns || v.Columns != nil && !v.take(",") {
				return nil, errNotLiteral
			}
			v.Columns = append(v.Columns, v.name())
		}
	}
	if !v.take("VALUES", "VALUE") || v.token != "(" {
		return nil, errNotLiteral
	}
	return v, nil
}

// Next returns a row, which is good until the next call, or nil after the last.
func (v *Values) Next() ([]Cell, error) {
	if v.token == "" {
		return nil, nil
	}
	if !v.take("(") {
		return nil, errNotLiteral
	}
	n := 0
	for more := true; more; more = v.take(",") {
		if n == len(v.row) {
			v.row = append(v.row, Cell{})
		}
		v.row[n] = Cell{Text: v.row[n].Text[:0]}
		if n == maxColumns || !v.literal(&v.row[n]) {
			return nil, errNotLiteral
		}
		n++
	}
	if !v.take(")") || v.token != "" && (!v.take(",") || v.token == "") {
		return nil, errNotLiteral
	}
	return v.row[:n], nil
}

func (v *Values) advance() {
	v.token = ""
	for v.token == "" && v.rest != "" {
		n, skip := numberLen(v.rest), false
		if n == 0 {
			n, skip = tokenLen(v.rest)
		}
		if !skip {
			v.token = v.rest[:n]
		}
		v.rest = v.rest[n:]
	}
}

// numberLen returns the length of the unsigned decimal number that s starts with, or 0.
func numberLen(s string) int {
	digitsFrom := func(i int) int {
		for i < len(s) && '0' <= s[i] && s[i] <= '9' {
			i++
		}
		return i
	}
	n := digitsFrom(0)
	if n < len(s) && s[n] == '.' {
		n = digitsFrom(n + 1)
	}
	if n == 0 || s[:n] == "." {
		return 0
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		start := n + 1
		if s[start] == '-' || s[start] == '+' {
			start++
		}
		if end := digitsFrom(start); end > start {
			n = end
		}
	}
	if n < len(s) && isWordByte(s[n]) { // as in 0x41
		return 0
	}
	return n
}

func (v *Values) is(words ...string) bool { return token{text: v.token}.is(words...) }

func (v *Values) take(words ...string) bool {
	found := v.is(words...)
	if found {
		v.advance()
	}
	return found
}

func (v *Values) isQuoted(quotes string) bool {
	return len(v.token) > 1 && strings.IndexByte(quotes, v.token[0]) >= 0 && v.token[len(v.token)-1] == v.token[0]
}

func (v *Values) name() string {
	if v.isQuoted("`\"") {
		return string(v.appendQuoted(nil))
	}
	name := strings.Clone(v.token)
	v.advance()
	return name
}

// literal reads a value into an empty cell, and reports whether there was one.
func (v *Values) literal(c *Cell) (ok bool) {
	if strings.HasPrefix(v.token, "_") || v.is("N") { // a character set, as in _binary 'a'
		v.advance()
	}
	switch {
	case v.isQuoted(`'"`):
		for v.isQuoted(`'"`) {
			c.Text = v.appendQuoted(c.Text)
		}
		return true
	case v.is("-", "+") || numberLen(v.token) > 0:
		return v.number(c)
	case v.is("NULL"):
		c.Null, ok = true, true
	case v.is("TRUE"):
		c.Text, c.Number, ok = append(c.Text, '1'), true, true
	case v.is("FALSE"):
		c.Text, c.Number, ok = append(c.Text, '0'), true, true
	case strings.HasPrefix(v.token, "0x"), strings.HasPrefix(v.token, "0b"):
		c.Text, ok = appendDigits(c.Text, v.token[1], v.token[2:])
	case v.is("x", "b") && strings.HasPrefix(v.rest, "'"):
		base := v.token[0] | 0x20
		v.advance()
		c.Text, ok = appendDigits(c.Text, base, strings.Trim(v.token, "'"))
	}
	v.advance()
	return ok
}

func (v *Values) number(c *Cell) bool {
	if v.token == "-" {
		c.Text = append(c.Text, '-')
	}
	v.take("-", "+")
	digits := v.token
	v.advance()
	c.Number = true
	if numberLen(digits) == 0 {
		return false
	}
	if !strings.ContainsAny(digits, "eE") {
		c.Text = append(c.Text, digits...)
		return true
	}
	f, err := strconv.ParseFloat(digits, 64)
	c.Text = strconv.AppendFloat(c.Text, f, 'g', -1, 64)
	return err == nil
}

// appendQuoted reads a quoted text. A doubled quote ends one token and starts another.
func (v *Values) appendQuoted(text []byte) []byte {
	for quote := v.token[0]; ; text = append(text, quote) {
		if body := v.token[1 : len(v.token)-1]; quote == '`' {
			text = append(text, body...)
		} else {
			text = appendUnescaped(text, body)
		}
		doubled := v.rest != "" && v.rest[0] == quote
		v.advance()
		if !doubled || !v.isQuoted(string(quote)) {
			return text
		}
	}
}

func appendUnescaped(text []byte, s string) []byte {
	const letters, meanings = "0bnrtZ", "\x00\b\n\r\t\x1a"
	for {
		plain, rest, _ := strings.Cut(s, `\`)
		text = append(text, plain...)
		if rest == "" {
			return text
		}
		switch at := strings.IndexByte(letters, rest[0]); {
		case at >= 0:
			text = append(text, meanings[at])
		case rest[0] == '%' || rest[0] == '_': // These keep their backslash, for LIKE.
			text = append(text, '\\', rest[0])
		default:
			text = append(text, rest[0])
		}
		s = rest[1:]
	}
}

// appendDigits adds the bytes that some digits spell, in the base x or b.
func appendDigits(text []byte, base byte, digits string) (_ []byte, ok bool) {
	if base == 'x' {
		text, err := hex.AppendDecode(text, []byte(strings.Repeat("0", len(digits)%2)+digits))
		return text, err == nil
	}
	const mostBits = 64 // in a BIT column
	if len(digits) > mostBits {
		return text, false
	}
	bits, ok := new(big.Int).SetString("0"+digits, 2)
	if !ok {
		return text, false
	}
	return append(text, bits.FillBytes(make([]byte, (len(digits)+7)/8))...), true
}
