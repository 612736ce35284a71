package auto

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
)

// records turns the records of a file, or of a range of its lines, into rows.
type records struct {
	*lines.Reader
	survey  *survey
	options *options
	skip    int
	buffer  []string
	surveys bool // it checks all that it reads, and adds the rows to the survey
	value   value
	marks   record.Marks

	// The current rows:
	grid
	spans []vector.Span
	lines []int64 // in which they start, counted from the start of the range; only if it surveys
}

func (s *survey) records(source *lines.Reader, o *options) *records {
	r := &records{Reader: source, survey: s, options: o}
	if source.From == 0 {
		r.skip = s.skip
	}
	if s.multiLine {
		r.cutAtRecords()
	}
	return r
}

// cutAtRecords lets quoted cells hold line ends. The range starts at a record. Quotes mean nothing in the file's comments.
func (r *records) cutAtRecords() {
	s, comments := r.survey.syntax, r.survey.comments
	if r.From > 0 {
		comments = 0
	}
	r.Cut = func(data []byte) (length, advance int) {
		if comments == 0 {
			return s.cut(data)
		}
		if length, advance = (syntax{}).cut(data); advance > 0 {
			comments--
		}
		return length, advance
	}
}

// next moves to the next rows, and returns their number, which is 0 at the end.
func (r *records) next(most int) (int, error) {
	s := r.survey
	r.width, r.places, r.spans, r.lines = s.width, r.places[:0], r.spans[:0], r.lines[:0]
	for len(r.spans) == 0 {
		text, spans, err := r.Next(min(most, batchCells/max(s.width, 1)))
		if len(spans) == 0 {
			return 0, err
		}
		if err := r.addAll(text, spans); err != nil {
			return 0, err
		}
	}
	if r.surveys {
		s.addRows(&r.grid, r.lines, r.From == 0, &r.value, r.options)
		r.noteStart()
	}
	return len(r.spans), nil
}

// addAll adds the rows among some records to the current ones.
func (r *records) addAll(text []byte, spans []vector.Span) error {
	s, last := r.survey, spans[len(spans)-1]
	isAllText := !r.surveys || isText(text[spans[0].Off:last.Off+last.Len])
	r.text = text
	r.marks.Reset(text, spans, s.separator, s.quote, s.escape())
	mayBeSimple := isAllText && s.quoting == nil && s.width > 0
	for _, span := range spans {
		isRow, line := true, s.lines+1
		if mayBeSimple && r.skip == 0 && r.addSimple(span) {
			if r.surveys {
				s.lines = line
			}
		} else {
			var err error
			if isRow, err = r.addAny(span, isAllText); err != nil {
				return err
			}
		}
		if isRow {
			r.spans, r.lines = append(r.spans, span), append(r.lines, line)
		}
	}
	return nil
}

// addSimple adds a record that is plainly a row, and whose cells stand as they are written. It reports whether it is one.
func (r *records) addSimple(span vector.Span) bool {
	s, text, before := r.survey, r.text, len(r.places)
	r.places = slices.Grow(r.places, s.width)
	cells := r.places[before:][:s.width]
	if separators, ok := r.marks.Separators(span, s.width); ok {
		start := span.Off
		for i, end := range separators {
			cells[i], start = vector.Span{Off: start, Len: end - start}, end+1
		}
		cells[len(separators)] = vector.Span{Off: start, Len: span.Off + span.Len - start}
	} else if r.Cut != nil && hasLineEnd(text[span.Off:][:span.Len]) {
		return false
	} else if ok, _ := r.marks.Cells(span, cells); !ok {
		return false
	}
	var filled uint32
	for _, c := range cells {
		if c.Len > 0 && (text[c.Off] <= ' ' || !s.keepSpace && text[c.Off+c.Len-1] <= ' ') {
			return false
		}
		filled |= c.Len
	}
	if filled == 0 || text[span.Off+span.Len-1] == '\r' || len(s.header) > 0 && viewOf(text, cells[0]) == s.header[0] {
		return false
	}
	for i := 0; s.null != "" && i < len(cells); i++ {
		if viewOf(text, cells[i]) == s.null {
			cells[i].Len = 0
		}
	}
	r.places = r.places[:before+s.width]
	return true
}

func hasLineEnd(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0
}

// addAny adds a record if it is a row. The cells take the place of the record's text, which is no shorter.
func (r *records) addAny(span vector.Span, isKnownText bool) (isRow bool, err error) {
	var cells []string
	if r.surveys {
		cells, err = r.surveyedCells(r.text[span.Off:][:span.Len], isKnownText)
	} else if cells, err = r.cells(viewOf(r.text, span)); err != nil {
		err = fmt.Errorf("line %d: %w", r.line(span), err)
	}
	if err != nil || cells == nil {
		return false, err
	}
	r.addRow(r.text[:span.Off], cells)
	return true, nil
}

// surveyedCells is checkedCells that counts the record's lines.
func (r *records) surveyedCells(text []byte, isKnownText bool) ([]string, error) {
	s, line := r.survey, r.survey.lines+1
	if !isKnownText && !isText(text) {
		return nil, lines.NotText(line)
	}
	if r.skip > 0 {
		s.preamble += int64(len(text) + len("\uFEFF\r\n"))
	}
	breaks := 0
	if r.Cut != nil {
		breaks = max(strings.Count(record.View(text), "\n"), strings.Count(record.View(text), "\r"))
	}
	cells, err := r.checkedCells(record.View(text), breaks)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	s.lines, s.multiLine = line+int64(breaks), s.multiLine || breaks > 0
	return cells, nil
}

// cells returns a cell for each column, empty for NULL; or nil for a record that is no row.
func (r *records) cells(text string) (_ []string, err error) {
	if r.skip > 0 {
		r.skip--
		return nil, nil
	}
	s := r.survey
	if r.buffer, err = s.split(r.buffer[:0], text); err != nil {
		return nil, err
	}
	switch n := used(r.buffer); {
	case n == 0 && (s.width != 1 || text != `""`): // That is how pandas writes NULL in a table of one column.
		return nil, nil
	case n > s.width, n > s.least && len(r.buffer) > s.width:
		return nil, fmt.Errorf("the row has %d cells, and the table %d columns; "+
			"quote the cells that hold the separator, or set the option sep or skipRows", n, s.least)
	case len(r.buffer) < s.least && !r.options.padRows:
		return nil, fmt.Errorf("the row has %d cell(s), and the table %d columns; "+
			"if the file is whole, set the option padRows to fill such rows with NULL", len(r.buffer), s.least)
	}
	cells := r.buffer[:min(len(r.buffer), s.width)]
	if s.repeatsHeader(cells) {
		return nil, nil
	}
	s.blankNulls(cells)
	return cells, nil
}

// checkedCells is cells for a survey, which also looks at how quotes are used. The record has so many line ends.
func (r *records) checkedCells(text string, breaks int) ([]string, error) {
	s, isAbove := r.survey, r.skip > 0
	cells, err := r.cells(text)
	switch {
	case isAbove && breaks > 0 && !r.options.quoteGiven:
		r.buffer, _ = s.split(r.buffer[:0], text) // What lies above the rows may be anything, but must not hold any.
		err = s.checkJoins(text, r.buffer)
	case errors.Is(err, errOpenQuote) && s.separator != '\t' && !strings.ContainsAny(text, "\r\n"):
		return nil, errLastQuote
	case cells != nil && s.quoting != nil:
		s.quoting.add(cells, '"')
	case cells != nil && breaks > 0 && !r.options.quoteGiven:
		err = s.checkJoins(text, r.buffer)
	}
	return cells, err
}

// line returns the number of the line in which a record starts.
func (r *records) line(span vector.Span) int64 {
	n, _ := r.Line(span) // 0 if the file has gone
	return n
}
