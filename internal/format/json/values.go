package json

import (
	"errors"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
)

// valueCutter makes a record of each value of a file, and of each element of an array at its top, wherever the
// lines end. What lies between values becomes empty records.
type valueCutter struct {
	scanner jsontext.Scanner
	inArray bool
}

// cut is a [lines.Cutter].
func (c *valueCutter) cut(data []byte) (length, advance int) {
	text := record.View(data)
	switch gap := len(text) - len(strings.TrimLeft(text, ", \t\r\n")); {
	case gap > 0:
		return 0, gap
	case text[0] == '[' && !c.inArray, text[0] == ']' && c.inArray:
		c.inArray = !c.inArray
		return 0, 1
	}
	s := &c.scanner
	s.Reset(text)
	if s.Peek(); s.Offset() > 0 && s.Offset() < len(text) { // It has passed a comment.
		return 0, s.Offset()
	}
	if s.Skip(); !s.Failed() && s.Offset() < len(text) {
		return s.Offset(), s.Offset()
	}
	if !s.Failed() || mayBeCutShort(s, text) {
		return 0, 0
	}
	// A broken record ends with the line of its fault.
	if n := strings.IndexAny(text[s.FaultOffset():], "\r\n"); n >= 0 {
		return s.FaultOffset() + n, s.FaultOffset() + n + 1
	}
	return len(text), len(text)
}

// mayBeCutShort reports whether the fault that a scanner has found in text may be only that the text ends there.
func mayBeCutShort(s *jsontext.Scanner, text string) bool {
	const longestToken = 16
	inComment := s.Comments && strings.Contains(text[max(s.FaultOffset()-2, 0):s.FaultOffset()], "/*")
	return len(text)-s.FaultOffset() < longestToken || inComment
}

// end fails if the file has ended too early.
func (c *valueCutter) end() error {
	if c.inArray {
		return errors.New("the file ends before the ] of its array, so it has been cut short")
	}
	return nil
}

// startsAsLines reports whether a file that starts with head may have a value on each line.
func startsAsLines(head string, isAll bool, syntax jsontext.Syntax) bool {
	s := jsontext.Scanner{Syntax: syntax}
	s.Reset(head)
	if s.Peek() == jsontext.Array {
		return false
	}
	start := s.Offset()
	if s.Skip(); s.Failed() {
		return isAll || !mayBeCutShort(&s, head)
	}
	rest := strings.TrimLeft(head[s.Offset():], " \t")
	return !strings.ContainsAny(s.Since(start), "\r\n") && (rest == "" || rest[0] == '\r' || rest[0] == '\n')
}

// records reads the records of a range, by lines or by values.
type records struct {
	*lines.Records
	values *valueCutter // nil unless they are read by values
}

func (f *jsonFormat) records(r *lines.Records) *records {
	switch {
	case f.byValues:
		values := &valueCutter{scanner: jsontext.Scanner{Syntax: f.options.Syntax}}
		r.Cut = values.cut
		return &records{r, values}
	case f.options.MultiLine:
		r.Cut = lines.NeverCut
	}
	return &records{Records: r}
}

func (r *records) next(most int) ([]byte, []vector.Span, error) {
	text, spans, err := r.Next(most)
	if len(spans) == 0 && err == nil && r.values != nil && !r.StopsEarly() {
		err = r.values.end()
	}
	return text, spans, err
}
