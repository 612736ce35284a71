package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
)

// maxColumns is Spark's default limit for CSV.
const maxColumns = 20480

// firstRows is how many tell whether a column of text was meant to be numbers or dates.
const firstRows = 100

// survey is what a pass over a whole file has found.
type survey struct {
	layout
	file        format.File
	profiles    []*profile // by place among a row's cells
	rows, lines int64
	total       example // the last row's label, if that is a word for a sum

	// The columns, once the pass has ended.
	names  []string
	places map[string]int // by name in lower case

	// For delimited text:
	preamble  int64 // at least the bytes before the first row
	multiLine bool  // some cell holds a line end, so the file cannot be cut at lines
	quoting   *quoting

	// For a workbook:
	sheet       string
	merged      string   // some cells of several rows of the table
	otherSheets []string // that the user may have meant
}

// newSurvey holds sheetTurn while it reads a workbook.
func newSurvey(ctx context.Context, file format.File, o *options, sheetTurn sync.Locker) (s *survey, err error) {
	magic, err := magicOf(ctx, file)
	switch {
	case err != nil:
	case strings.HasPrefix(magic, zipMagic):
		sheetTurn.Lock()
		defer sheetTurn.Unlock()
		s, err = surveySheet(ctx, file, o)
	case o.sheet != "":
		err = errors.New("it is no workbook, so the option sheet has no meaning")
	default:
		s, err = surveyText(ctx, file, o)
	}
	if err != nil {
		return nil, err
	}
	s.nameColumns()
	return s, nil
}

// surveyText tries the ways that quotes are used, from the commonest on. If none fits, the error is that of the first.
func surveyText(ctx context.Context, file format.File, o *options) (*survey, error) {
	sample, err := readSample(ctx, o.dialect, file)
	if err != nil {
		return nil, err
	}
	s := &survey{file: file}
	if err = s.scan(ctx, sample, o); err == nil || ctx.Err() != nil || o.quote == 0 {
		return s, err
	}
	escaped := *o
	escaped.backslash = true // Spark and MySQL write \" where others write ""
	if other := (&survey{file: file}); !o.backslash && other.scan(ctx, sample, &escaped) == nil {
		return other, nil
	}
	if o.quoteGiven || o.padRows || errors.Is(err, errMayJoinRows) || errors.Is(err, errLastQuote) {
		return nil, err
	}
	plain := *o
	plain.quote, plain.quoteGiven = 0, true
	other := &survey{file: file, quoting: &quoting{}}
	if other.scan(ctx, sample, &plain) == nil && other.width > 1 && other.quoting.isPlainText(other.rows, other.separator) {
		return other, nil
	}
	return nil, err
}

// nameColumns leaves out the columns that have neither a name nor a value: those at the end or, in a sheet, all.
func (s *survey) nameColumns() {
	var places []int
	var header []string
	isWanted := false
	for i, p := range slices.Backward(s.profiles) {
		name := ""
		if i < len(s.header) {
			name = s.header[i]
		}
		if isWanted = isWanted && s.sheet == "" || name != "" || p.filled; isWanted {
			places, header = append(places, i), append(header, name)
		}
	}
	slices.Reverse(places)
	slices.Reverse(header)
	s.names, s.places = names(header, len(header)), make(map[string]int, len(header))
	for i, name := range s.names {
		s.places[strings.ToLower(name)] = places[i]
	}
}

// placeOf returns the place of a column among a row's cells, or -1.
func (s *survey) placeOf(name string) int {
	if i, ok := s.places[strings.ToLower(name)]; ok {
		return i
	}
	return -1
}

func (s *survey) scan(ctx context.Context, sample string, o *options) (err error) {
	if s.layout, err = findLayout(sample, o); err != nil {
		return err
	}
	if s.width > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", s.width, maxColumns)
	}
	if s.quoting == nil && s.scanParts(ctx, o) == nil {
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
	for i := range s.width {
		if s.profiles = append(s.profiles, &profile{fits: o.fits}); before != nil {
			s.profiles[i].fits = before[i].fits
		}
	}
	r := s.records(source, o)
	if before == nil {
		r.cutAtRecords()
	}
	var v value
	for at := (example{file: s.file.Path, line: 1}); ctx.Err() == nil; {
		text, spans, err := source.Next(1 << 10)
		if len(spans) == 0 {
			return err
		}
		var label [2]string // of the last row
		labelAt := example{}
		for _, span := range spans {
			line := text[span.Off:][:span.Len]
			if !isText(line) {
				return lines.NotText(at.line)
			}
			if r.skip > 0 {
				s.preamble += int64(len(line) + len("\uFEFF\r\n"))
			}
			breaks := 0
			if source.Cut != nil {
				breaks = max(strings.Count(record.View(line), "\n"), strings.Count(record.View(line), "\r"))
			}
			cells, err := r.checkedCells(record.View(line), breaks)
			if err != nil {
				return fmt.Errorf("line %d: %w", at.line, err)
			}
			if cells != nil {
				s.addRow(cells, at, before == nil, &v, o)
				copy(label[:], cells)
				labelAt = at
			}
			s.lines, s.multiLine = s.lines+1+int64(breaks), s.multiLine || breaks > 0
			at.line = s.lines + 1
		}
		if labelAt.line > 0 {
			s.noteLastRow(label[:], labelAt)
		}
	}
	return ctx.Err()
}

// addRow narrows the profiles by a row's cells. Only rows from the start of the file count towards their leaning.
func (s *survey) addRow(cells []string, at example, fromStart bool, v *value, o *options) {
	for i, cell := range cells {
		if cell == "" {
			continue
		}
		p := s.profiles[i]
		if p.filled = true; s.rows < firstRows && fromStart {
			if p.leaning--; len(cell) < 64 && isNearlyTyped(cell) {
				p.leaning += 2
			}
		}
		if p.fits != 0 {
			if at.cell = strings.TrimSpace(cell); at.cell != "" {
				p.add(at, v, o)
			}
		}
	}
	s.rows++
}

// noteLastRow looks whether the last row so far is labelled as a sum.
func (s *survey) noteLastRow(cells []string, at example) {
	s.total = example{}
	words := []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}
	for _, cell := range cells[:min(len(cells), 2)] {
		label := strings.Trim(cell, " :")
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, label) }) {
			at.cell = strings.Clone(cell)
			s.total = at
		}
	}
}
