package secret

import (
	"iter"
	"slices"
	"strings"
)

// Token is a piece of SQL text, as the scanner of either dialect cuts it.
type Token struct {
	Span
	Kind TokenKind
	// Value is the content of a string or a quoted name, and otherwise the text.
	Value string
}

// TokenKind tells tokens apart.
type TokenKind uint8

// The kinds of token.
const (
	Symbol TokenKind = iota
	Word
	QuotedName
	String
	Number
	Comment
	Unclosed // a string, a quoted name or a comment that runs to the end of the text
)

// IsLiteral reports whether t is a string or a number.
func (t Token) IsLiteral() bool { return t.Kind == String || t.Kind == Number }

// Found is the secrets of one SQL text.
type Found struct {
	Spans []Span // where they are written
	// Values are what they stand for, without quotes and escapes. A plan or a message may repeat them.
	Values []string
}

// Add records a secret.
func (f *Found) Add(span Span, value string) {
	if IsWorthHiding(value) {
		f.Spans = append(f.Spans, span)
		f.Values = append(f.Values, value)
	}
}

// HideError returns an error, which may be nil, with the secrets hidden in its message.
func (f *Found) HideError(err error) error {
	if err == nil {
		return nil
	}
	var filter Filter
	filter.Add(f.Values...)
	return filter.HideError(err)
}

// AddWithin records the secrets that strings, quoted names and comments have inside them, wherever they stand.
func (f *Found) AddWithin(text string, tokens iter.Seq[Token]) {
	var pieces []Token // of a string, which neighbours continue
	for t := range tokens {
		switch t.Kind {
		case String:
			pieces = append(pieces, t)
			continue
		case Comment:
			f.addInside(text, t)
			continue
		case QuotedName:
			f.addInside(text, t)
		default:
		}
		f.addInString(text, pieces)
		pieces = pieces[:0]
	}
	f.addInString(text, pieces)
}

func (f *Found) addInString(text string, pieces []Token) {
	if len(pieces) == 0 {
		return
	}
	var value strings.Builder
	for _, piece := range pieces {
		value.WriteString(piece.Value)
	}
	f.addInside(text, Token{Span: Span{pieces[0].From, pieces[len(pieces)-1].To}, Value: value.String()})
}

func (f *Found) addInside(text string, t Token) {
	parts := InValue(t.Value)
	if parts == nil {
		return
	}
	start := strings.Index(text[t.From:t.To], t.Value)
	for _, part := range parts {
		written := t.Span // With escapes, the part's place in the text is not known.
		if start >= 0 {
			written = Span{t.From + start + part.From, t.From + start + part.To}
		}
		f.Add(written, t.Value[part.From:part.To])
	}
}

// AddLiterals records every string and number.
func (f *Found) AddLiterals(tokens iter.Seq[Token]) {
	for t := range tokens {
		if t.IsLiteral() {
			f.Add(t.Span, t.Value)
		}
	}
}

// Unparsed returns whatever may be secret in a text that does not parse. If the text points to a secret at all,
// that is every literal, and the words after each such pointer, which a missing quote may have left bare.
func Unparsed(text string, tokens iter.Seq[Token]) Found {
	var found Found
	first := pointerEnd(text)
	if first < 0 {
		return found
	}
	found.AddWithin(text, tokens)
	found.AddLiterals(tokens)
	toEnd := prefixLen(strings.TrimSpace(text), "set") > 0 // The value of SET has no quotes, and no end but that of the text.
	for t := range tokens {
		toEnd = toEnd || t.Kind == Unclosed
	}
	bare := false
	for t := range tokens {
		switch {
		case t.Kind == Unclosed:
			found.Add(t.Span, t.Value[1:])
		case t.From < first:
		case !toEnd && endsValue(t):
			bare = false
		case t.Kind == Symbol && bare:
			found.Spans = append(found.Spans, t.Span)
		case bare && !t.IsLiteral():
			found.Add(t.Span, t.Value)
		}
		bare = bare || toEnd && t.To >= first || t.Kind != Comment && pointerEnd(t.Value) >= 0
	}
	return found
}

// pointerEnd returns the end of the first thing in text that points to a secret, or -1.
func pointerEnd(text string) int {
	ends := []int{nameEnd(text), cipherEnd(text)}
	if at := strings.Index(text, "://"); at >= 0 && strings.Contains(text[at:], "@") {
		ends = append(ends, at+len("://"))
	}
	if ends = slices.DeleteFunc(ends, func(end int) bool { return end < 0 }); len(ends) == 0 {
		return -1
	}
	return slices.Min(ends)
}

func endsValue(t Token) bool {
	switch strings.ToUpper(t.Value) {
	case ",", ")", "AND", "AS", "FROM", "OR", "WHERE":
		return t.Kind == Symbol || t.Kind == Word
	}
	return false
}
