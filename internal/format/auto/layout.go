package auto

import (
	"fmt"
	"slices"
	"strings"
)

// layout is where the table lies in a file.
type layout struct {
	syntax
	skip     int      // the records before the first row, the header included
	comments int      // how many of those are the lines of comment at the start
	titles   []string // the text among the others that is neither blank nor the header
	header   []string // as written, up to its last name; nil if there is none
	evidence evidence // for the header
	// A row has at least so many cells, and none past the width that is not empty. Those between have no names.
	least, width int
	null         string // a text for NULL
}

// headerDoubt is the error for a row that may or may not be the header.
type headerDoubt struct {
	row
	what, fix string
}

func (d *headerDoubt) Error() string {
	return fmt.Sprintf("%.80q may be the header or %s; set the option %s", d.text, d.what, d.fix)
}

// repeatsHeader reports whether a row is the header once more, as in files that were joined. Numbers may recur by chance.
func (l *layout) repeatsHeader(cells []string) bool {
	if len(l.header) < 2 || len(cells) < len(l.header) || cells[0] != l.header[0] {
		return false
	}
	return slices.Equal(cells[:used(cells)], l.header) &&
		slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && kindOf(cell) == textCell })
}

// blankNulls makes empty the cells that stand for NULL.
func (l *layout) blankNulls(cells []string) {
	if l.null == "" {
		return
	}
	for i, cell := range cells {
		if cell == l.null {
			cells[i] = ""
		}
	}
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
const separators = string(hiveSeparator) + "\t;|,"

// hiveSeparator is that of Hive's tables, which have no header and no quotes, and \N for NULL.
const hiveSeparator = '\x01'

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
		if strings.IndexByte(sample, separator) < 0 {
			continue
		}
		s := syntax{separator: separator, quote: o.quote, backslash: o.backslash}
		if separator == hiveSeparator && !o.quoteGiven {
			s.quote = 0
		}
		if first := (syntax{separator: separator}).rows(sample, o.skip); !o.quoteGiven && len(first) > 0 && allSingleQuoted(first[0].cells) {
			s.quote = '\''
		}
		lenient := s
		lenient.backslash = s.backslash || strings.Contains(sample, `\"`) && slices.ContainsFunc(s.rows(sample, o.skip), func(r row) bool { return r.bad })
		rows := belowDetails(lenient.rows(sample, o.skip))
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
	if comments, rest := splitComments(sample); len(comments) > 0 {
		sample = rest
	}
	s, regular := findSyntax(sample, &options{quote: '"'})
	return regular && (s.separator == '\t' || !mostlyPadded(s.rows(sample, 0), s.separator))
}

// splitComments returns the lines at the start that begin with #, with the blank ones among them, and the rest.
// If no line is left, none is a comment.
func splitComments(sample string) (comments []string, rest string) {
	rest = sample
	for line := range strings.Lines(sample) {
		if line[0] != '#' && (comments == nil || strings.TrimSpace(line) != "") {
			return comments, rest
		}
		comments, rest = append(comments, line), rest[len(line):]
	}
	return nil, sample
}

// findLayout finds the table in the first lines of delimited text.
func findLayout(sample string, o *options) (layout, error) {
	comments, rest := splitComments(sample)
	if o.skipGiven || comments == nil {
		return findPlainLayout(sample, o)
	}
	l, err := findPlainLayout(rest, o)
	n := len(comments)
	for l.evidence != strong && n > 0 && l.isRow(comments[n-1], n == len(comments)) {
		n--
	}
	if n < len(comments) {
		told := *o
		if n == len(comments)-1 && o.header == "" && !isNumbered(comments[n]) {
			told.header = "true"
		}
		if l, err = findPlainLayout(strings.Join(comments[n:], "")+rest, &told); len(l.header) > 0 && l.header[0] != "#" {
			l.header[0] = strings.TrimPrefix(l.header[0], "#")
		}
	}
	l.comments, l.skip = n, l.skip+n
	return l, err
}

// isNumbered reports whether a line starts as #1 or #00ff00 does, with a value.
func isNumbered(line string) bool { return digits(line[1:]) > 0 }

// isRow reports whether a line that starts with # belongs to the table, as the header of NumPy or of VCF does.
func (l *layout) isRow(line string, isLast bool) bool {
	cells, err := l.split(nil, strings.TrimSuffix(line, "\n"))
	switch {
	case err != nil || len(cells) < l.least || used(cells) > l.width || line[0] != '#' || strings.HasPrefix(line, "##"):
		return false
	case !strings.HasPrefix(line, "# "):
		return true
	case !isLast || l.width < 2 || strings.Contains(line, ": "):
		return false
	}
	words := 2 // in a name, as in "time (s)"
	if l.header != nil {
		words = 1
	}
	cells[0] = cells[0][1:]
	return !slices.ContainsFunc(cells, func(cell string) bool { return len(strings.Fields(cell)) > words })
}

// findPlainLayout is findLayout where no line is a comment.
func findPlainLayout(sample string, given *options) (layout, error) {
	o := *given
	if hint, _, _ := strings.Cut(sample, "\n"); len(hint) == len("sep=;") && strings.HasPrefix(hint, "sep=") { // Excel's
		o.separator, o.skip = hint[4], max(o.skip, 1)
	}
	s, _ := findSyntax(sample, &o)
	l, rows := layout{syntax: s, skip: o.skip, null: o.null}, s.rows(sample, o.skip)
	if len(rows) == 0 {
		return l, nil
	}
	if s.separator == hiveSeparator && o.null == "" {
		l.null = `\N`
	}
	err := l.place(rows, &o)
	if o.separator == noSeparator && s.separator == ',' && len(rows[0].cells) == 1 && l.hasOneColumn(rows) {
		o.separator = ';'
		return findPlainLayout(sample, &o)
	}
	// Space is padding if the first row or most cells have it, and otherwise part of the data.
	rows = rows[len(l.titles):]
	l.keepSpace = true
	asWritten, _ := l.split(nil, rows[0].text) // a fault shows when the row is read
	l.keepSpace = slices.Equal(asWritten, rows[0].cells) && !mostlyPadded(rows, s.separator)
	return l, err
}

// hasOneColumn reports whether the commas below a first row of one cell lie within values, such as 1,5 or "Li, Al".
func (l *layout) hasOneColumn(rows []row) bool {
	isName := !isProse(rows[0].cells) && rows[1].index == rows[0].index+1
	return l.titles == nil || l.evidence == weak && isName && mostlyPadded(rows, ',')
}

// place finds the title, the header and the width of the table in some rows, of which there is at least one.
func (l *layout) place(rows []row, o *options) (err error) {
	table := rows
	if !o.skipGiven {
		table = belowDetails(rows)
	}
	length, _ := usualLength(table)
	start := 0
	if !o.skipGiven && o.header != "false" {
		var isSure bool
		start, isSure = skipTitle(table, length)
		if start += len(rows) - len(table); !isSure && o.header == "" {
			err = &headerDoubt{rows[0], "a title", "skipRows to 1 if it is a title, or to 0"}
		}
	}
	for _, r := range rows[:start] {
		l.titles = append(l.titles, r.text)
	}
	first := rows[start]
	switch o.header {
	case "true":
		l.evidence = strong
	case "":
		l.evidence = headerEvidence(first.cells, rows[start+1:])
	}
	if l.separator == hiveSeparator && l.evidence < strong {
		l.evidence = none
	}
	if l.evidence == unsure && err == nil {
		err = &headerDoubt{first, "a row", "header to true or false"}
	}
	l.skip, l.least, l.width = first.index, max(widestOf(rows[start:], length), used(first.cells)), max(length, used(first.cells))
	if l.evidence >= weak {
		l.skip, l.header = first.index+1, slices.Clone(first.cells[:used(first.cells)])
		if len(first.cells) != length { // A later cell past the header is an error at its line.
			l.width = len(l.header)
		}
		l.least = len(l.header)
	}
	return err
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
