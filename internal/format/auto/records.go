package auto

import (
	"errors"
	"fmt"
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

	// The current rows:
	table []string // the survey's width of cells for each
	spans []vector.Span
	lines []int64 // in which they start, counted from the start of the range; only if it surveys
}

// batchCells bounds the cells of a batch of wide rows.
const batchCells = 1 << 17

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

// cutAtRecords lets quoted cells hold line ends, from the start of the file. Quotes mean nothing in its comments.
func (r *records) cutAtRecords() {
	s, comments := r.survey.syntax, r.survey.comments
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
	r.table, r.spans, r.lines = r.table[:0], r.spans[:0], r.lines[:0]
	for len(r.spans) == 0 {
		text, spans, err := r.Next(min(most, batchCells/max(s.width, 1)))
		if len(spans) == 0 {
			return 0, err
		}
		if r.surveys {
			err = r.check(text, spans)
		} else {
			err = r.split(text, spans)
		}
		if err != nil {
			return 0, err
		}
	}
	if r.surveys {
		s.addRows(r.table, r.lines, r.From == 0, &r.value, r.options)
	}
	return len(r.spans), nil
}

// split adds the rows among some records to the current ones.
func (r *records) split(text []byte, spans []vector.Span) error {
	for _, span := range spans {
		cells, err := r.cells(record.View(text[span.Off:][:span.Len]))
		if err != nil {
			return fmt.Errorf("line %d: %w", r.line(span), err)
		}
		if cells != nil {
			r.table, r.spans = appendRow(r.table, cells, r.survey.width), append(r.spans, span)
		}
	}
	return nil
}

// check is split for a survey.
func (r *records) check(text []byte, spans []vector.Span) error {
	s, last := r.survey, spans[len(spans)-1]
	isAllText := isText(text[spans[0].Off : last.Off+last.Len])
	for _, span := range spans {
		line, number := text[span.Off:][:span.Len], s.lines+1
		if !isAllText && !isText(line) {
			return lines.NotText(number)
		}
		if r.skip > 0 {
			s.preamble += int64(len(line) + len("\uFEFF\r\n"))
		}
		breaks := 0
		if r.Cut != nil {
			breaks = max(strings.Count(record.View(line), "\n"), strings.Count(record.View(line), "\r"))
		}
		cells, err := r.checkedCells(record.View(line), breaks)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if cells != nil {
			r.table, r.spans, r.lines = appendRow(r.table, cells, s.width), append(r.spans, span), append(r.lines, number)
		}
		s.lines, s.multiLine = number+int64(breaks), s.multiLine || breaks > 0
	}
	return nil
}

// appendRow adds exactly so many cells to a table: a row's first, and empty ones for those that it lacks.
func appendRow(table, cells []string, width int) []string {
	if len(cells) >= width {
		return append(table, cells[:width]...)
	}
	return append(append(table, cells...), make([]string, width-len(cells))...)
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
