package auto

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/vector"
)

// records turns the records of a file, or of a range of its lines, into rows.
type records struct {
	*lines.Reader
	survey  *survey
	options *options
	skip    int
	buffer  []string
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
