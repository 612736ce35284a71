package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/format/xlsx"
)

// openSheet is the sheet of a workbook that the options choose, with its file.
type openSheet struct {
	*xlsx.Sheet
	file   *format.Handle
	others []string // the sheets that are not read
}

func newOpenSheet(ctx context.Context, file format.File, o *options) (*openSheet, error) {
	f, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	const smallBook = 512 << 10 // A zip file is read from its end, and then here and there.
	f.Expect(fetch.Range{Start: file.Size - smallBook, End: file.Size})
	book, err := xlsx.Open(f, file.Size, o.mostHeld)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	sheet, err := book.Sheet(o.sheet)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &openSheet{sheet, f, slices.DeleteFunc(book.Sheets(), func(name string) bool { return name == sheet.Name })}, nil
}

func (s *openSheet) Close() error { return errors.Join(s.Sheet.Close(), s.file.Close()) }

// sample returns the first rows that the option skipRows leaves.
func (s *openSheet) sample(o *options) (sample []xlsx.Row, err error) {
	for size := 0; len(sample) < sampleLines && (size < sampleBytes || len(sample) < 3); {
		r, err := s.Next()
		if r.Cells == nil {
			return sample, err
		}
		if r.Number > o.skip {
			sample, size = append(sample, r), size+sizeOf(r.Cells)
		}
	}
	return sample, nil
}

// sizeOf returns the bytes that some cells would take as delimited text.
func sizeOf(cells []string) (bytes int) {
	for _, cell := range cells {
		bytes += len(cell) + 1
	}
	return bytes
}

// findSheetLayout is findLayout for a sheet, whose rows are all as long as the longest.
func findSheetLayout(sample []xlsx.Row, o *options) (layout, error) {
	length := 0
	for _, r := range sample {
		length = max(length, len(r.Cells))
	}
	var rows []row
	for _, r := range sample {
		if filled(r.Cells) == 0 || length*len(rows) > sampleBytes {
			continue
		}
		cells := make([]string, length)
		for i, cell := range r.Cells {
			cells[i] = strings.TrimSpace(cell)
		}
		rows = append(rows, row{index: r.Number - 1, text: strings.TrimSpace(strings.Join(r.Cells, " ")), cells: cells})
	}
	l := layout{null: o.null, skip: o.skip}
	if len(rows) == 0 {
		return l, nil
	}
	err := l.place(rows, o)
	return l, err
}

// surveySheet is a pass over a workbook.
func surveySheet(ctx context.Context, file format.File, o *options) (_ *survey, err error) {
	sheet, err := newOpenSheet(ctx, file, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, sheet.Close()) }()
	sample, err := sheet.sample(o)
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 && len(sheet.others) > 0 && o.sheet == "" {
		return nil, fmt.Errorf("its first sheet, %q, is empty; set the option sheet to one of %q", sheet.Name, sheet.others)
	}
	s := &survey{file: file, sheet: sheet.Name}
	if o.sheet == "" {
		s.otherSheets = sheet.others
	}
	if s.layout, err = findSheetLayout(sample, o); err != nil {
		return nil, err
	}
	var v value
	s.widen(len(s.header), o)
	for _, r := range sample {
		s.addSheetRow(r, &v, o)
	}
	for ctx.Err() == nil {
		r, err := sheet.Next()
		if r.Cells == nil {
			if sheet.MergedTo > s.skip {
				s.merged = sheet.Merged
			}
			return s, err
		}
		s.addSheetRow(r, &v, o)
	}
	return nil, ctx.Err()
}

// widen gives the survey of a sheet at least so many columns.
func (s *survey) widen(width int, o *options) {
	fits := o.fits
	if fits&numbers != 0 {
		fits = fits&^numbers | decimalPoint
	}
	for len(s.profiles) < width {
		s.profiles = append(s.profiles, &profile{fits: fits})
	}
}

// isSheetRow reports whether a row of the sheet is one of the table, and makes empty the cells that stand for NULL.
func (s *survey) isSheetRow(r xlsx.Row) bool {
	if r.Number <= s.skip || s.repeatsHeader(r.Cells) {
		return false
	}
	s.blankNulls(r.Cells)
	return true
}

func (s *survey) addSheetRow(r xlsx.Row, v *value, o *options) {
	if !s.isSheetRow(r) {
		return
	}
	s.widen(len(r.Cells), o)
	at := example{file: s.file.Path, line: int64(r.Number)}
	for i, cell := range r.Cells {
		switch p := s.profiles[i]; {
		case r.Kinds[i] == xlsx.Uncomputed && p.uncomputed.line == 0:
			p.uncomputed, p.filled = at, true
		case cell == "":
		case r.Kinds[i] == xlsx.Value:
			p.codes.hasNumberCell = true
		default:
			p.codes.hasTextCell, p.codes.hasWordyCell = true, p.codes.hasWordyCell || digits(cell) < len(cell)
		}
	}
	g := &s.sheetRow
	g.places, g.width = g.places[:0], len(r.Cells)
	g.text = g.addRow(g.text[:0], r.Cells)
	s.addRows(g, []int64{at.line}, true, v, o)
}

// sheetReader reads the table of a sheet.
type sheetReader struct {
	*openSheet
	cellBatch
	survey    *survey
	batchSize int
	numbers   []int64 // of the batch's rows
}

func (s *survey) sheetSplits(columns []column, batchSize int, o *options) []format.Split {
	return []format.Split{{Length: s.file.Size, Open: func(ctx context.Context) (format.Reader, error) {
		sheet, err := newOpenSheet(ctx, s.file, o)
		if err != nil {
			return nil, err
		}
		r := &sheetReader{openSheet: sheet, survey: s, batchSize: batchSize}
		r.cellBatch = newCellBatch(columns, o, func(row int32) int64 { return r.numbers[row] })
		for _, c := range columns {
			r.width = max(r.width, c.place+1)
		}
		return r, nil
	}}}
}

func (r *sheetReader) Next() (int, error) {
	const batchBytes = 1 << 20
	r.text, r.places, r.rows, r.numbers = r.text[:0], r.places[:0], 0, r.numbers[:0]
	for size := 0; r.rows < r.batchSize && size < batchBytes && len(r.places) < batchCells; {
		row, err := r.Sheet.Next()
		if row.Cells == nil {
			return r.rows, err
		}
		if r.survey.isSheetRow(row) {
			r.text, r.rows = r.addRow(r.text, row.Cells), r.rows+1
			r.numbers, size = append(r.numbers, int64(row.Number)), size+sizeOf(row.Cells)
		}
	}
	return r.rows, nil
}
