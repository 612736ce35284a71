package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokEOF    tokenKind = iota
	tokWord             // a keyword or an unquoted name
	tokQuoted           // a quoted name
	tokString
	tokNumber
	tokSymbol   // an operator, punctuation or a stray character
	tokUnclosed // a string, quoted name or comment that runs to the end of the text
	tokSpace    // white space or a comment, which only the scanner sees
)

// scanner finds where tokens end.
type scanner struct {
	src    string
	opts   Options
	inHint bool
}

// scan returns the kind and the end of the token that starts at i.
func (s *scanner) scan(i int) (tokenKind, int) {
	rest := s.src[i:]
	switch c := rest[0]; {
	case c == '`':
		return s.quoted(i, tokQuoted, false, true)
	case c == '"' && s.opts.DoubleQuotedIdentifiers:
		return s.quoted(i, tokQuoted, false, true)
	case c == '\'' || c == '"':
		return s.quoted(i, tokString, true, !s.opts.ConsecutiveStrings)
	case (c == 'r' || c == 'R') && len(rest) > 1 && (rest[1] == '\'' || rest[1] == '"'):
		return s.quoted(i+1, tokString, false, false)
	case strings.HasPrefix(rest, "--"):
		return tokSpace, i + lineCommentLen(rest)
	case strings.HasPrefix(rest, "/*+"):
		s.inHint = true
		return tokSymbol, i + 3
	case strings.HasPrefix(rest, "/*"):
		return s.blockComment(i)
	case s.inHint && strings.HasPrefix(rest, "*/"):
		s.inHint = false
		return tokSymbol, i + 2
	}
	word := wordLen(rest)
	if n := numberLen(rest); n > 0 && n >= word {
		return tokNumber, i + n
	}
	if word > 0 {
		return tokWord, i + word
	}
	r, size := utf8.DecodeRuneInString(rest)
	if unicode.IsSpace(r) || r == '\uFEFF' {
		return tokSpace, i + size
	}
	return tokSymbol, i + max(size, operatorLen(rest))
}

// quoted scans from the opening quote at i.
func (s *scanner) quoted(i int, kind tokenKind, backslashes, doubling bool) (tokenKind, int) {
	quote := s.src[i]
	for i++; i < len(s.src); i++ {
		switch c := s.src[i]; {
		case c == '\\' && backslashes:
			i++
		case c != quote:
		case doubling && i+1 < len(s.src) && s.src[i+1] == quote:
			i++
		default:
			return kind, i + 1
		}
	}
	return tokUnclosed, len(s.src)
}

// blockComment scans a comment, which may hold others. A hint inside it opens nothing.
func (s *scanner) blockComment(i int) (tokenKind, int) {
	depth := 0
	for i < len(s.src) {
		switch rest := s.src[i:]; {
		case strings.HasPrefix(rest, "/*+"):
			i += 3
		case strings.HasPrefix(rest, "/*"):
			depth++
			i += 2
		case strings.HasPrefix(rest, "*/"):
			i += 2
			if depth--; depth == 0 {
				return tokSpace, i
			}
		default:
			i++
		}
	}
	return tokUnclosed, i
}

// lineCommentLen runs to the end of the line. A backslash there continues the comment.
func lineCommentLen(s string) int {
	for i := 2; i < len(s); i++ {
		if s[i] == '\r' || s[i] == '\n' && s[i-1] != '\\' {
			return i
		}
	}
	return len(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func wordLen(s string) int {
	i := 0
	for i < len(s) {
		if isWordByte(s[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r < utf8.RuneSelf || !unicode.IsLetter(r) {
			break
		}
		i += size
	}
	return i
}

func skipDigits(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// numberLen measures the number that s starts with, suffix included. One with
// a point must not run into a word, so that t.1a is a field of t.
func numberLen(s string) int {
	whole := skipDigits(s, 0)
	i, point := whole, false
	if i < len(s) && s[i] == '.' {
		i, point = skipDigits(s, i+1), true
	}
	if i == 0 || point && i == 1 {
		return 0
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		digits := i + 1
		if digits < len(s) && (s[digits] == '+' || s[digits] == '-') {
			digits++
		}
		if end := skipDigits(s, digits); end > digits {
			i = end
		}
	}
	if i < len(s) {
		switch c := s[i] | 0x20; {
		case c == 'b' && i+1 < len(s) && s[i+1]|0x20 == 'd':
			i += 2
		case c == 'd' || c == 'f', i == whole && (c == 'l' || c == 's' || c == 'y'):
			i++
		}
	}
	if point && i < len(s) && isWordByte(s[i]) {
		return whole
	}
	return i
}

func operatorLen(s string) int {
	if strings.HasPrefix(s, "<=>") || strings.HasPrefix(s, ">>>") {
		return 3
	}
	switch s[:min(2, len(s))] {
	case "==", "<>", "!=", "<=", ">=", "!>", "!<", "<<", ">>", "||", "|>", "->", "=>", "::":
		return 2
	}
	return 1
}
