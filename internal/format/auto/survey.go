package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
)

// maxColumns is Spark's default limit for CSV.
const maxColumns = 20480

// firstRows is how many tell whether a column of text was meant to be numbers or dates.
const firstRows = 100

// survey is what a pass over a whole file has found.
type survey struct {
	layout
	file        format.File
	profiles    []*profile
	rows, lines int64
	preamble    int64 // at least the bytes before the first row
	multiLine   bool  // some cell holds a line end, so the file cannot be cut at lines
}

func newSurvey(ctx context.Context, file format.File, o *options) (*survey, error) {
	sample, err := readSample(ctx, o.dialect, file)
	if err != nil {
		return nil, err
	}
	l := findLayout(sample, o)
	if len(l.names) > maxColumns {
		return nil, fmt.Errorf("it has %d columns, and the limit is %d", len(l.names), maxColumns)
	}
	s := &survey{layout: l, file: file}
	if err = s.scan(ctx, o); err != nil && !s.backslash && ctx.Err() == nil { // Spark and MySQL write \" where others write ""
		escaped := *o
		escaped.backslash = true
		if other := (&survey{layout: findLayout(sample, &escaped), file: file}); other.scan(ctx, o) == nil {
			return other, nil
		}
	}
	return s, err
}

func (s *survey) index(name string) int {
	return slices.IndexFunc(s.names, func(other string) bool { return strings.EqualFold(name, other) })
}

func (s *survey) scan(ctx context.Context, o *options) error {
	if s.scanParts(ctx, o) == nil {
		return nil
	}
	return s.scanRange(ctx, lines.All(s.file), o, nil)
}

// scanRange surveys from the start by records; or a later part by lines, trying only the spellings that fit before it.
func (s *survey) scanRange(ctx context.Context, within lines.Range, o *options, before []*profile) (err error) {
	source, err := o.dialect.Open(ctx, within)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	for i := range s.names {
		if s.profiles = append(s.profiles, &profile{fits: o.fits}); before != nil {
			s.profiles[i].fits = before[i].fits
		}
	}
	r := s.records(source, o)
	if before == nil {
		source.Cut = s.cut
	}
	var v value
	for at := (example{file: s.file.Path, line: 1}); ctx.Err() == nil; {
		text, spans, err := source.Next(1 << 10)
		if len(spans) == 0 {
			return err
		}
		for _, span := range spans {
			line := text[span.Off:][:span.Len]
			if !isText(line) {
				return notText(at.line)
			}
			if r.skip > 0 {
				s.preamble += int64(len(line) + len("\uFEFF\r\n"))
			}
			cells, err := r.cells(record.View(line))
			if err != nil {
				return fmt.Errorf("line %d: %w", at.line, err)
			}
			for i, cell := range cells {
				p := s.profiles[i]
				if s.rows < firstRows && before == nil && cell != "" {
					if p.leaning--; len(cell) < 64 && isNearlyTyped(cell) {
						p.leaning += 2
					}
				}
				if p.fits != 0 && cell != "" {
					if at.cell = strings.TrimSpace(cell); at.cell != "" {
						p.add(at, &v, o)
					}
				}
			}
			if cells != nil {
				s.rows++
			}
			if s.lines++; source.Cut != nil {
				breaks := max(strings.Count(record.View(line), "\n"), strings.Count(record.View(line), "\r"))
				s.lines, s.multiLine = s.lines+int64(breaks), s.multiLine || breaks > 0
			}
			at.line = s.lines + 1
		}
	}
	return ctx.Err()
}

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
		source.Cut = s.cut
	}
	return r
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
	filled, width := used(r.buffer), len(s.names)
	switch {
	case filled == 0:
		return nil, nil
	case filled > width:
		return nil, fmt.Errorf("the row has %d cells, and the table %d columns; quote the cells that hold the separator, or set the option sep or skipRows",
			filled, width)
	case len(r.buffer) < width && !r.options.padRows:
		return nil, fmt.Errorf("the row has %d cell(s), and the table %d columns; if the file is whole, set the option padRows to fill such rows with NULL",
			len(r.buffer), width)
	}
	for len(r.buffer) < width {
		r.buffer = append(r.buffer, "")
	}
	cells := r.buffer[:width]
	if width > 1 && slices.Equal(cells, s.header) { // of files that were joined
		return nil, nil
	}
	if null := r.options.null; null != "" {
		for i, cell := range cells {
			if cell == null {
				cells[i] = ""
			}
		}
	}
	return cells, nil
}

// line returns the number of the line in which a record starts.
func (r *records) line(span vector.Span) int64 {
	n, _ := r.Line(span) // 0 if the file has gone
	return n
}
