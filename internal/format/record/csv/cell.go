package csv

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/format/record"
)

// Splitter takes records apart into cells. It is for one goroutine.
type Splitter struct {
	*Options
	// LineEnd, if set, ends a record wherever it is not within quotes.
	LineEnd string
	// FoldCRLF turns \r\n within quotes into \n.
	FoldCRLF bool

	built []byte // the last cell, if it is not a piece of the text
	err   error
}

// cell is one value of a record.
type cell struct {
	from, to int  // in the text, unless built
	built    bool // it lies in Splitter.built
	quoted   bool
	stray    bool // a quote within it was not escaped
	open     bool // its closing quote is missing
	end      int  // of the separator or the end of the record that follows
}

// stopsAt reports whether a cell that is outside quotes ends at i.
func (s *Splitter) stopsAt(text string, i int) bool {
	return i == len(text) || strings.HasPrefix(text[i:], s.Separator) || s.LineEnd != "" && strings.HasPrefix(text[i:], s.LineEnd)
}

// stop returns the first place from i on where an unquoted cell ends.
func (s *Splitter) stop(text string, i int) int {
	if s.LineEnd == "" {
		if n := strings.Index(text[i:], s.Separator); n >= 0 {
			return i + n
		}
		return len(text)
	}
	for separator, lineEnd := s.Separator[0], s.LineEnd[0]; i < len(text); i++ {
		if c := text[i]; (c == separator || c == lineEnd) && s.stopsAt(text, i) {
			break
		}
	}
	return i
}

func (s *Splitter) skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' && !s.stopsAt(text, i) {
		i++
	}
	return i
}

func (s *Splitter) trimmed(text string, from, to int) int {
	for s.TrimTrailing && to > from && text[to-1] <= ' ' {
		to--
	}
	return to
}

// cell reads the cell that starts at i.
func (s *Splitter) cell(text string, i int) cell {
	if s.TrimLeading {
		i = s.skipSpace(text, i)
	}
	if i == len(text) || text[i] != s.Quote || s.Quote == 0 {
		end := s.stop(text, i)
		return cell{from: i, to: s.trimmed(text, i, end), end: end}
	}
	if n := strings.IndexByte(text[i+1:], s.Quote); n >= 0 && s.stopsAt(text, i+n+2) && !s.FoldCRLF {
		if inner := text[i+1 : i+1+n]; strings.IndexByte(inner, s.Escape) < 0 {
			return cell{from: i + 1, to: i + 1 + n, quoted: true, end: i + n + 2}
		}
	}
	return s.escapedCell(text, i+1)
}

// escapedCell reads on from an opening quote.
func (s *Splitter) escapedCell(text string, i int) cell {
	c := cell{built: true, quoted: true}
	for s.built = s.built[:0]; i < len(text); i++ {
		here, next := text[i], byte(0)
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case next != 0 && (here == s.Escape && next == s.Quote || here == s.EscapeEscape && next == s.Escape) && here != 0:
			s.built = append(s.built, next)
			i++
		case here == '\r' && next == '\n' && s.FoldCRLF, here == s.Escape && here != s.Quote && i+1 == len(text):
		case here != s.Quote || next == s.Quote:
			s.built = append(s.built, here)
		case next == s.Escape && next != 0:
			s.built, c.stray = append(s.built, here, next), true
			i++
		default:
			if c.end = s.skipSpace(text, i+1); s.stopsAt(text, c.end) {
				return c
			}
			if c.stray = true; s.stray != stopAtClosingQuote {
				return s.strayCell(text, i, c)
			}
			s.built = append(s.built, here)
		}
	}
	if c.end, c.open = len(text), true; len(s.built) == 0 && text[len(text)-1] == s.Quote {
		s.built = append(s.built, s.Quote) // a quote alone is text
	}
	return c
}

// strayCell ends a cell in which the quote at i is followed by more text.
func (s *Splitter) strayCell(text string, i int, c cell) cell {
	c.end = s.stop(text, c.end)
	switch s.stray {
	case raiseError:
		s.err = errors.New("a quote within a quoted cell is not escaped, and unescapedQuoteHandling is RAISE_ERROR")
	case skipValue:
		return cell{stray: true, end: c.end}
	default:
	}
	s.built = append(s.built, 0)
	copy(s.built[1:], s.built)
	s.built[0] = s.Quote
	s.built = append(s.built, text[i:s.trimmed(text, i, c.end)]...)
	return c
}

// value returns the text of the last cell read, and checks it against the limit.
func (s *Splitter) value(text string, c cell) string {
	value := text[c.from:c.to]
	if c.built {
		value = record.View(s.built)
	}
	if s.MaxChars >= 0 && len(value) > s.MaxChars && utf8.RuneCountInString(value) > s.MaxChars {
		s.err = fmt.Errorf("a cell is longer than the %d characters that the option maxCharsPerColumn allows", s.MaxChars)
	}
	if value == "" && c.quoted {
		return s.Empty
	}
	return value
}

func (s *Splitter) checkCount(cells int) error {
	if cells > s.MaxColumns {
		return fmt.Errorf("a record has more than the %d cells that the option maxColumns allows", s.MaxColumns)
	}
	return s.err
}

// Each calls f with every cell of a record, in order. NULL comes as the text for
// it, and a value is good only during the call.
func (s *Splitter) Each(text string, f func(index int, value string)) error {
	for n, i := 0, 0; i <= len(text); n++ {
		c := s.cell(text, i)
		value := s.value(text, c)
		if err := s.checkCount(n + 1); err != nil {
			return err
		}
		if value == "" && !c.quoted {
			value = s.Null
		}
		f(n, value)
		i = c.end + len(s.Separator)
	}
	return nil
}

// Cells returns a copy of every cell of a record.
func (s *Splitter) Cells(text string) (cells []string, err error) {
	err = s.Each(text, func(_ int, value string) { cells = append(cells, strings.Clone(value)) })
	return cells, err
}

// Cut finds the first record of text, in which quoted cells may hold LineEnd.
// It returns its length and the bytes up to the next record, or 0 for the
// latter if the record may go on past the text.
func (s *Splitter) Cut(b []byte) (length, advance int) {
	text := record.View(b)
	length = strings.Index(text, s.LineEnd)
	if length < 0 {
		return 0, 0
	}
	if strings.IndexByte(text[:length], s.Quote) >= 0 && (s.Comment == 0 || text[0] != s.Comment) {
		for length = s.cell(text, 0).end; !strings.HasPrefix(text[length:], s.LineEnd); {
			if length == len(text) {
				return 0, 0
			}
			length = s.cell(text, length+len(s.Separator)).end
		}
	}
	return length, length + len(s.LineEnd)
}
