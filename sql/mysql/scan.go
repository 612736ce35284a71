package mysql

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// maxTokens bounds the names, keywords and operators in a statement, since the
// TiDB parser walks its tree recursively. Literals and commas do not count.
const maxTokens = 500_000

// token is a word, a quoted text, a comment that is never closed, or any other single character.
type token struct {
	text   string
	offset int
}

// tokens cuts text by MySQL's lexical rules, and leaves out space and comments.
// MySQL runs what is inside /*! ... */, so that is not a comment.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for i := 0; i < len(text); {
			n, skip := tokenLen(text[i:])
			if !skip && !yield(token{text[i : i+n], i}) {
				return
			}
			i += n
		}
	}
}

func tokenLen(s string) (n int, skip bool) {
	switch c := s[0]; {
	case c <= ' ':
		return 1, true
	case c == '#', strings.HasPrefix(s, "--") && (len(s) == 2 || s[2] <= ' '):
		line, _, _ := strings.Cut(s, "\n")
		return len(line), true
	case strings.HasPrefix(s, "/*") && !strings.HasPrefix(s, "/*!") && !strings.HasPrefix(s, "/*T!"):
		if end := strings.Index(s[2:], "*/"); end >= 0 {
			return end + 4, true
		}
		return len(s), false
	case c == '\'' || c == '"' || c == '`':
		for n = 1; n < len(s) && s[n] != c; n++ {
			if s[n] == '\\' && c != '`' {
				n++
			}
		}
		return min(n+1, len(s)), false
	}
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return max(n, 1), false
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func (k token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, k.text) })
}

// Split is [parser.Split] by MySQL's rules for strings and comments.
func Split(script string) (complete []parser.Piece, rest parser.Piece) {
	line, counted, start := 1, 0, -1
	for token := range tokens(script) {
		switch {
		case token.text == ";":
			if start >= 0 {
				complete = append(complete, rest)
			}
			start, rest = -1, parser.Piece{}
			continue
		case start < 0:
			start = token.offset
			line += strings.Count(script[counted:start], "\n")
			counted = start
		}
		rest = parser.Piece{Text: script[start : token.offset+len(token.text)], Line: line}
	}
	return complete, rest
}

// screen refuses what the TiDB parser would misread or choke on, and finds the parameter markers.
func (t *translator) screen() {
	var before, last token
	depth, count := 0, 0
	for token := range tokens(t.src) {
		switch c := token.text[0]; {
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case c == '?':
			t.markers = append(t.markers, token.offset)
		case isNumber(token.text):
			if len(token.text) > types.MaxPrecision {
				t.moveTo(token.offset)
				t.fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "a number may have at most %d digits", types.MaxPrecision)
			}
		case c != ',' && c != '\'' && c != '"' && c != '.' && !token.is("NULL"):
			count++
		}
		if depth > parser.MaxNesting || count > maxTokens {
			t.moveTo(token.offset)
			t.fail(tooComplex,
				"a statement may nest %d levels deep, and hold %d names and operators", parser.MaxNesting, maxTokens)
		}
		// In a FULL JOIN b, the parser takes FULL for the alias of a.
		if token.is("JOIN", "OUTER") && last.is("FULL", "ANTI", "SEMI") && !before.is("AS", "FROM", "JOIN", ".", ",", "(") {
			t.moveTo(last.offset)
			t.refuse(strings.ToUpper(last.text) + " JOIN")
		}
		before, last = last, token
	}
}
