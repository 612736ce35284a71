package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Excel's limits.
const maxRows, maxColumns = 1 << 20, 1 << 14

// Kind is how a cell is stored.
type Kind uint8

// The kinds.
const (
	Text       Kind = iota // or an error, such as #N/A; or nothing
	Value                  // a number, a boolean, a date or a time
	Uncomputed             // a formula that was saved without its result
)

// Row is a row that has a value.
type Row struct {
	Number int // from 1
	// Cells go from column A to the last with a value. A number has a decimal point, and dates and times are as in ISO 8601.
	Cells []string
	Kinds []Kind
}

// Sheet reads the rows of a sheet.
type Sheet struct {
	Name string
	// Merged is the lowest range of several rows that are merged, such as A2:A5, once Next has reached the end.
	// Only its first cell has a value. MergedTo is its last row.
	Merged   string
	MergedTo int

	book    *Workbook
	part    *part
	formats []numberFormat // by style
	// Shared string i is strings[ends[i-1]:ends[i]].
	strings string
	ends    []uint32
	number  int // of the last row
	buffer  []byte
}

// Sheet opens the sheet of a name, or of a number from 1. For "" it opens the first that is not hidden.
func (w *Workbook) Sheet(name string) (*Sheet, error) {
	found, err := w.find(name)
	if err != nil {
		return nil, err
	}
	s := &Sheet{Name: found.name, book: w}
	if s.part, err = w.open(found.part); err != nil {
		return nil, err
	}
	if s.formats, err = w.readFormats(); err == nil {
		err = s.readStrings()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the sheet, though not the workbook's file.
func (s *Sheet) Close() error { return s.part.Close() }

// BufferedBytes returns the size of the workbook's shared strings.
func (s *Sheet) BufferedBytes() int64 { return int64(len(s.strings) + 4*cap(s.ends)) }

// readStrings loads the texts that cells refer to by number.
func (s *Sheet) readStrings() (err error) {
	name := partOfKind(s.book.related, "sharedStrings")
	if s.book.parts[name] == nil {
		return nil
	}
	p, err := s.book.open(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	var all strings.Builder
	err = p.eachElement(func(e xml.StartElement) (err error) {
		if e.Name.Local != "si" {
			return nil
		}
		if s.buffer, _, err = p.appendText(s.buffer[:0]); err != nil {
			return err
		}
		all.WriteString(unescape(string(s.buffer)))
		s.ends = append(s.ends, uint32(all.Len()))
		return s.book.checkHeld("its texts take", all.Len()+4*len(s.ends))
	})
	s.strings = all.String()
	return err
}

func (w *Workbook) checkHeld(what string, bytes int) error {
	if most := min(w.most, 1<<31); int64(bytes) > most {
		return fmt.Errorf("%s more than the limit of %d MiB, which follows gosql.memory.limit", what, most>>20)
	}
	return nil
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// unescape undoes the escapes for what XML cannot hold, such as _x000D_, and makes each line end \n.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	text = escaped().ReplaceAllStringFunc(text, func(code string) string {
		c, _ := strconv.ParseUint(code[2:6], 16, 16) // The pattern admits only four hex digits.
		return string(rune(c))
	})
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Next returns the next row that has a value, or one without cells at the end.
func (s *Sheet) Next() (row Row, err error) {
	column, size := 0, 0
	for {
		token, err := s.part.next()
		switch e := token.(type) {
		case nil:
			return Row{}, err
		case xml.EndElement:
			if e.Name.Local == "row" && row.Cells != nil {
				row.Number = s.number
				return row, nil
			}
		case xml.StartElement:
			switch e.Name.Local {
			case "row":
				column, err = 0, s.startRow(attribute(e, "r"))
			case "mergeCell":
				s.noteMerged(attribute(e, "ref"))
			case "c":
				if column, err = s.addCell(&row, column, e); err == nil && column == len(row.Cells) {
					size += len(row.Cells[column-1])
					err = s.book.checkHeld("the row takes", size)
				}
			}
			if err != nil {
				return Row{}, fmt.Errorf("row %d of the sheet %q: %w", s.number, s.Name, err)
			}
		}
	}
}

func (s *Sheet) noteMerged(cells string) {
	isLetter := func(c rune) bool { return c > '9' }
	first, last, _ := strings.Cut(cells, ":")
	first, last = strings.TrimFunc(first, isLetter), strings.TrimFunc(last, isLetter)
	if to, err := strconv.Atoi(last); err == nil && first != last && to > s.MergedTo {
		s.Merged, s.MergedTo = cells, to
	}
}

// startRow moves to the row of a number, or to the next for "".
func (s *Sheet) startRow(number string) error {
	if n, err := strconv.Atoi(number); err == nil {
		s.number = n
	} else {
		s.number++
	}
	if s.number < 1 || s.number > maxRows {
		return fmt.Errorf("a sheet has at most %d rows", maxRows)
	}
	return nil
}

// addCell reads the cell that e starts, which follows the given column, and returns its column. Both count from 1.
func (s *Sheet) addCell(row *Row, after int, e xml.StartElement) (column int, err error) {
	for _, c := range []byte(attribute(e, "r")) {
		if letter := c | 0x20 - 'a'; letter < 26 && column <= maxColumns {
			column = 26*column + int(letter) + 1
		}
	}
	if column == 0 {
		column = after + 1
	}
	if column > maxColumns || column <= len(row.Cells) {
		return 0, fmt.Errorf("its cells are out of order, or more than %d", maxColumns)
	}
	text, kind, err := s.readCell(e)
	if err == nil && (kind == Uncomputed || strings.TrimSpace(text) != "") {
		row.Cells = append(append(row.Cells, make([]string, column-1-len(row.Cells))...), text)
		row.Kinds = append(append(row.Kinds, make([]Kind, column-1-len(row.Kinds))...), kind)
	}
	return column, err
}

func (s *Sheet) readCell(e xml.StartElement) (text string, kind Kind, err error) {
	var hasFormula bool
	if s.buffer, hasFormula, err = s.part.appendText(s.buffer[:0]); err != nil {
		return "", Text, err
	}
	text, storedAs := string(s.buffer), attribute(e, "t")
	// Where a writer cannot compute a formula, it leaves the result out or saves 0.
	if hasFormula && (text == "" && storedAs != "str" || text == "0" && storedAs != "b" && s.book.isUncomputed) {
		return "", Uncomputed, nil
	}
	var format numberFormat
	if style, err := strconv.Atoi(cmp.Or(attribute(e, "s"), "0")); err == nil && 0 <= style && style < len(s.formats) {
		format = s.formats[style]
	}
	switch {
	case text == "":
		return "", Text, nil
	case storedAs == "s":
		text, err = s.sharedString(text)
		return text, Text, err
	case storedAs == "b":
		return strconv.FormatBool(isTrue(text)), Value, nil
	case storedAs == "d" && !format.hasTime:
		return strings.TrimSuffix(strings.TrimSuffix(text, "Z"), "T00:00:00"), Value, nil
	case storedAs == "d":
		return strings.TrimSuffix(text, "Z"), Value, nil
	case format.hasDate && text[0] == '-' && !s.book.from1904: // Writers differ by a day in what that means.
		return text, Text, nil
	case storedAs == "" || storedAs == "n":
		return format.print(strings.TrimSpace(text), s.book.from1904), Value, nil
	}
	return unescape(text), Text, nil
}

func (s *Sheet) sharedString(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	switch {
	case err != nil || i < 0 || i >= len(s.ends):
		return "", fmt.Errorf("a cell refers to the text %.20q, and the workbook has %d", number, len(s.ends))
	case i == 0:
		return s.strings[:s.ends[0]], nil
	}
	return s.strings[s.ends[i-1]:s.ends[i]], nil
}
