package auto

import (
	"strings"
)

// number is what a cell says as a number.
type number struct {
	text            []byte // as Go and Java write it
	whole, fraction int    // digits
	floating        bool   // it has an exponent, or is NaN or infinite
	marked          bool   // it has a point or a comma
}

// parse reads a number whose decimal mark is '.' or ','. The other, a space or
// an apostrophe may group thousands. Codes such as 01067 and +4930123456 are no numbers.
func (n *number) parse(cell string, mark byte) bool {
	*n = number{text: n.text[:0]}
	plus := false
	switch last := len(cell) - 1; {
	case last < 0:
		return false
	case cell[0] == '+':
		cell, plus = cell[1:], true
	case cell[0] == '-':
		cell, n.text = cell[1:], append(n.text, '-')
	case strings.HasPrefix(cell, "−"):
		cell, n.text = cell[len("−"):], append(n.text, '-')
	case cell[0] == '(' && cell[last] == ')': // as accountants write it
		cell, n.text = cell[1:last], append(n.text, '-')
	case cell[last] == '-':
		cell, n.text = cell[:last], append(n.text, '-')
	}
	if cell == "NaN" || cell == "nan" && len(n.text) == 0 || cell == "Infinity" || cell == "Inf" || cell == "inf" {
		n.text, n.floating = append(n.text, cell...), true
		return true
	}
	rest, ok := n.parseWhole(cell, mark)
	if !ok || n.whole > 1 && cell[0] == '0' {
		return false
	}
	if rest != "" && rest[0] == mark {
		if n.fraction, n.marked = digits(rest[1:]), true; n.fraction == 0 {
			return false
		}
		n.text, rest = append(append(n.text, '.'), rest[1:1+n.fraction]...), rest[1+n.fraction:]
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		power := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "-"), "+")
		signed := len(power) == len(rest)-2
		if !signed && (n.fraction == 0 || len(power) != len(rest)-1) || power == "" || digits(power) != len(power) || len(power) > 3 || len(power) == 3 && power > "308" {
			return false // 12E45 is more often a code
		}
		n.text, n.floating, rest = append(n.text, rest...), true, ""
	}
	return rest == "" && n.whole+n.fraction > 0 && (!plus || n.fraction > 0 || n.whole < 8)
}

// parseWhole reads the digits before the mark: plain, in threes, or in India's twos and a three.
func (n *number) parseWhole(cell string, mark byte) (rest string, ok bool) {
	n.whole = digits(cell)
	n.text, rest = append(n.text, cell[:n.whole]...), cell[n.whole:]
	if rest == "" || rest[0] == mark || n.whole == 0 || n.whole > 3 {
		return rest, true
	}
	other := ","
	if mark == ',' {
		other = "."
	}
	for _, gap := range [...]string{other, " ", "'", "\u00a0", "\u202f", "’"} {
		if !strings.HasPrefix(rest, gap) {
			continue
		}
		group := 0
		for n.marked = gap == other; strings.HasPrefix(rest, gap); rest = rest[group:] {
			rest = rest[len(gap):]
			if group = digits(rest); group != 3 && (group != 2 || gap != ",") {
				return "", false
			}
			n.text, n.whole = append(n.text, rest[:group]...), n.whole+group
		}
		return rest, group == 3
	}
	return rest, true
}

// digits returns how many digits text starts with.
func digits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}
