package auto

import (
	"slices"
	"strconv"
	"strings"
)

// layout is where the table lies in a file.
type layout struct {
	syntax
	skip   int      // the records before the first row, the header included
	titles []string // the text among those that is neither blank nor the header
	header []string // as written; nil if there is none
	names  []string
}

// row is a record of the sample that is not blank.
type row struct {
	index int // among all records
	text  string
	cells []string
	bad   bool // its quotes make no sense
}

func (s syntax) rows(sample string, skip int) (rows []row) {
	data := []byte(sample)
	for index := 0; len(data) > 0; index++ {
		length, advance := s.cut(data)
		if advance == 0 {
			length, advance = len(data), len(data)
		}
		text := string(data[:length])
		if cells, err := s.split(nil, text); used(cells) > 0 && index >= skip {
			rows = append(rows, row{index, text, cells, err != nil})
		}
		data = data[advance:]
	}
	return rows
}

// usualLength returns the commonest number of cells, the greater in a tie, and how many rows have it.
func usualLength(rows []row) (length, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if n := len(r.cells); !r.bad {
			if counts[n]++; counts[n] > count || counts[n] == count && n > length {
				length, count = n, counts[n]
			}
		}
	}
	return length, count
}

// separators are in order of preference. The comma comes last, since it also occurs in numbers and prose.
const separators = "\t;|,"

// noSeparator stands for that of a file with one column. Text never has it.
const noSeparator = 0

// findSyntax returns the separator that cuts the most rows alike, and whether it cuts nearly all so.
func findSyntax(sample string, o *options) (best syntax, regular bool) {
	candidates := separators
	if o.separator != noSeparator {
		candidates = string([]byte{o.separator})
	}
	best = syntax{separator: o.separator, quote: o.quote, backslash: o.backslash}
	most, widest := 0, 0
	for _, separator := range []byte(candidates) {
		s := syntax{separator: separator, quote: o.quote, backslash: o.backslash}
		if first := (syntax{separator: separator}).rows(sample, o.skip); !o.quoteGiven && len(first) > 0 && allSingleQuoted(first[0].cells) {
			s.quote = '\''
		}
		lenient := s
		lenient.backslash = s.backslash || strings.Contains(sample, `\"`) && slices.ContainsFunc(s.rows(sample, o.skip), func(r row) bool { return r.bad })
		rows := lenient.rows(sample, o.skip)
		all := len(rows)
		length, count := usualLength(slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(r.cells) == 1 }))
		// Where the first row is one cell, a title, most others must be cut for it to be a table.
		if count == 0 || len(rows[0].cells) == 1 && (count < 2 || count*2 < all) {
			continue
		}
		if count > most || count == most && length > 2*widest {
			best, most, widest, regular = s, count, length, count > 1 && count >= all-min(3, all/4)
		}
	}
	return best, regular
}

func allSingleQuoted(cells []string) bool {
	return !slices.ContainsFunc(cells, func(c string) bool { return len(c) < 2 || c[0] != '\'' || c[len(c)-1] != '\'' })
}

// looksLikeTable tells a table from prose.
func looksLikeTable(sample string) bool {
	s, regular := findSyntax(sample, &options{quote: '"'})
	return regular && (s.separator == '\t' || !mostlyPadded(s.rows(sample, 0), s.separator))
}

func findLayout(sample string, given *options) layout {
	o := *given
	if hint, _, _ := strings.Cut(sample, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") { // Excel's
		o.separator, o.skip = hint[4], max(o.skip, 1)
	}
	s, _ := findSyntax(sample, &o)
	l, rows := layout{syntax: s}, s.rows(sample, o.skip)
	if len(rows) == 0 {
		return l
	}
	length, _ := usualLength(rows)
	width, start := widestOf(rows, length), 0
	if !o.skipGiven && o.header != "false" {
		start = slices.IndexFunc(rows, func(r row) bool { return !isTitle(r.cells, width) })
		if start < 0 || start > 0 && !isHeader(rows[start].cells, rows[start+1:]) {
			start = 0
		}
		if start+2 < len(rows) && groupsColumns(rows[start].cells, rows[start+1].cells, width, rows[start+2:]) {
			start++
		}
		if start == 0 && len(rows[0].cells) == 1 && width > 1 && o.separator == noSeparator && s.separator == ',' { // one column of 1,5
			o.separator = ';'
			return findLayout(sample, &o)
		}
	}
	for _, r := range rows[:start] {
		l.titles = append(l.titles, r.text)
	}
	first := rows[start]
	l.skip, width = first.index, max(width, used(first.cells))
	if o.header == "true" || o.header == "" && isHeader(first.cells, rows[start+1:]) {
		if width = used(first.cells); len(first.cells) == length { // a later cell past the header is an error at its line
			width = max(width, widestOf(rows[start:], length))
		}
		l.skip, l.header = first.index+1, first.cells[:width]
	}
	// Space is padding if the first row or most cells have it, and otherwise part of the data.
	l.keepSpace = true
	asWritten, _ := l.split(nil, first.text) // a fault shows when the row is read
	l.keepSpace = slices.Equal(asWritten, first.cells) && !mostlyPadded(rows[start:], s.separator)
	l.names = names(l.header, width)
	return l
}

// mostlyPadded reports whether a space follows most separators.
func mostlyPadded(rows []row, separator byte) bool {
	padded, all := 0, 0
	for _, r := range rows {
		padded, all = padded+strings.Count(r.text, string(separator)+" "), all+strings.Count(r.text, string(separator))
	}
	return padded*2 > all
}

// widestOf returns the most cells that are used in any row of a length.
func widestOf(rows []row, length int) (width int) {
	for _, r := range rows {
		if len(r.cells) == length {
			width = max(width, used(r.cells))
		}
	}
	return width
}

// isTitle reports whether a row above the table is too short, or fills no more than the first half of the width.
func isTitle(cells []string, width int) bool {
	return len(cells) < width || used(cells)*2 <= width
}

// groupsColumns reports whether a row is a spreadsheet's merged cells: it has gaps, over a row of text that has none, over numbers or dates.
func groupsColumns(upper, lower []string, width int, below []row) bool {
	isTyped := func(cell string) bool { return kindOf(cell) != textCell }
	return len(upper) >= width && len(lower) >= width && slices.Contains(upper[1:max(width, 1)], "") && !slices.ContainsFunc(upper, isTyped) &&
		!slices.Contains(lower[:width], "") && !slices.ContainsFunc(lower, isTyped) && slices.ContainsFunc(below[0].cells, isTyped)
}

// isHeader reports whether a row names the columns of those below: it is all
// text, or has something else over a column of numbers or dates, or counts years.
func isHeader(cells []string, below []row) bool {
	allText, years := true, 0
	for i, cell := range cells {
		kind := kindOf(cell)
		if cell == "" {
			continue
		}
		counts, sameYear := map[cellKind]int{}, false
		for _, r := range below {
			if i < len(r.cells) && r.cells[i] != "" {
				counts[kindOf(r.cells[i])]++
				sameYear = sameYear || isYear(r.cells[i])
			}
		}
		if typed := counts[numberCell] + counts[dateCell] + counts[booleanCell]; typed > counts[textCell] && (kind == textCell || counts[kind] == 0) {
			return true
		}
		if isYear(cell) && !sameYear && len(counts) > 0 {
			years++
		}
		allText = allText && kind == textCell
	}
	return allText || years > 1
}

func isYear(cell string) bool {
	year, err := strconv.Atoi(cell)
	return err == nil && 1900 <= year && year <= 2100
}

// names returns distinct names: those in the header, and Spark's _c0 and so on for the rest.
func names(header []string, width int) []string {
	list, taken := make([]string, width), map[string]bool{}
	for i := range list {
		name := "_c" + strconv.Itoa(i)
		if i < len(header) && strings.TrimSpace(header[i]) != "" {
			name = strings.TrimSpace(header[i])
		}
		list[i] = name
		for n := 2; taken[strings.ToLower(list[i])]; n = max(n+1, i+1) {
			list[i] = name + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(list[i])] = true
	}
	return list
}
