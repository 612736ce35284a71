package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
)

// maxColumns is Spark's default limit for CSV.
const maxColumns = 20480

// firstRows is how many tell whether a column of text was meant to be numbers or dates.
const firstRows = 100

// survey is what a pass over a whole file has found, or over a part of one.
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
	preamble   int64 // at least the bytes before the first row
	multiLine  bool  // some cell holds a line end, so the file can be cut only at starts
	quoting    *quoting
	starts     []int64 // the offsets of some records, in order
	wasScanned bool    // the scans of a [guess] have made it
	isHead     bool    // it stops after [lines.HeadBytes], and the file goes on

	// For a workbook:
	sheet       string
	merged      string   // some cells of several rows of the table
	sheetRow    grid     // scratch space
	otherSheets []string // that the user may have meant
}

// newSurvey reads a whole file, or of delimited text only the head if it is told to.
func newSurvey(ctx context.Context, file format.File, o *options, onlyHead bool) (s *survey, err error) {
	magic, err := magicOf(ctx, file)
	switch {
	case err != nil:
	case strings.HasPrefix(magic, zipMagic):
		o.sheetTurn.Lock()
		defer o.sheetTurn.Unlock()
		s, err = surveySheet(ctx, file, o)
	case o.sheet != "":
		err = errors.New("it is no workbook, so the option sheet has no meaning")
	default:
		s, err = surveyText(ctx, file, o, onlyHead)
	}
	if err != nil {
		return nil, err
	}
	s.nameColumns()
	return s, nil
}

// surveyText tries the ways that quotes are used, from the commonest on. If none fits, the error is that of the first.
func surveyText(ctx context.Context, file format.File, o *options, onlyHead bool) (*survey, error) {
	sample, err := readSample(ctx, o.dialect, file)
	if err != nil {
		return nil, err
	}
	s := &survey{file: file, isHead: onlyHead}
	if err = s.scan(ctx, sample, o); err == nil || ctx.Err() != nil || o.quote == 0 {
		return s, err
	}
	escaped := *o
	escaped.backslash = true // Spark and MySQL write \" where others write ""
	if other := (&survey{file: file, isHead: onlyHead}); !o.backslash && other.scan(ctx, sample, &escaped) == nil {
		return other, nil
	}
	if o.quoteGiven || o.padRows || errors.Is(err, errMayJoinRows) || errors.Is(err, errLastQuote) {
		return nil, err
	}
	plain := *o
	plain.quote, plain.quoteGiven = 0, true
	other := &survey{file: file, isHead: onlyHead, quoting: &quoting{}}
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
	if !s.isHead && s.quoting == nil && s.scanParts(ctx, o) == nil {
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
	r := s.surveying(source, o, before)
	if before == nil {
		r.cutAtRecords()
	}
	if s.isHead {
		source.StopAtHead()
	}
	for ctx.Err() == nil {
		rows, err := r.next(1 << 10)
		if rows > 0 {
			continue
		}
		if s.isHead = s.isHead && source.StopsEarly(); s.isHead {
			s.total = example{}
		}
		return err
	}
	return ctx.Err()
}

// surveying returns the records of a range, which add their rows to s as they are read. For before, see scanRange.
func (s *survey) surveying(source *lines.Reader, o *options, before []*profile) *records {
	for i := range s.width {
		s.profiles = append(s.profiles, &profile{fits: o.fits})
		if before != nil {
			s.profiles[i].fits = before[i].fits
		}
	}
	r := s.records(source, o)
	r.surveys = true
	return r
}

// addRows narrows the profiles by some rows, which start in the given lines.
// Only rows from the start of the file count towards their leaning.
func (s *survey) addRows(g *grid, lines []int64, fromStart bool, v *value, o *options) {
	for i, p := range s.profiles[:g.width] {
		for row := 0; fromStart && row < len(lines) && s.rows+int64(row) < firstRows; row++ {
			p.lean(g.cell(row, i))
		}
		for row := 0; row < len(lines) && (p.fits != 0 || !p.filled); row++ {
			if row = p.passFamiliarNumbers(g, row, i); row == len(lines) {
				break
			}
			cell := g.cell(row, i)
			if cell == "" {
				continue
			}
			p.filled = true
			if p.fits == 0 || p.addPlain(cell, v) {
				continue
			}
			if cell = strings.TrimSpace(cell); cell != "" {
				p.add(example{s.file.Path, cell, lines[row]}, v, o)
			}
		}
	}
	s.rows += int64(len(lines))
	s.noteLastRow(g, len(lines)-1, example{file: s.file.Path, line: lines[len(lines)-1]})
}

// noteLastRow looks whether the last row so far is labelled as a sum.
func (s *survey) noteLastRow(g *grid, row int, at example) {
	s.total = example{}
	words := []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"}
	for i := range min(g.width, 2) {
		cell := g.cell(row, i)
		label := strings.Trim(cell, " :")
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, label) }) {
			at.cell = strings.Clone(cell)
			s.total = at
		}
	}
}
