package auto

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// labels is the numbers in a row that may be the header, and how they compare with the columns below.
type labels struct {
	values []float64
	next   []float64 // those of the next row in the same columns, or nil if it lacks one

	// Each of these holds for every label.
	periods bool // it is a year, a month or a day in digits
	alone   bool // no cell below is such a period
	longer  bool // it has as many digits as the others, at least three, and more than any number below
	far     bool // it is twenty times any number below
	outside bool // it is less or greater than all the numbers below
	whole   bool // it is whole, and some number below is not
	padded  bool // it starts with a needless 0, and no cell below does
}

func newLabels(cells []string, columns []int, below []row) labels {
	l := labels{values: valuesAt(cells, columns), next: valuesAt(below[0].cells, columns)}
	l.periods, l.alone, l.longer, l.far, l.outside, l.whole, l.padded = true, true, true, true, true, true, true
	isPadded := func(cell string) bool { return cell[0] == '0' && digits(cell) > 1 }
	for k, x := range l.values {
		cell, column := cells[columns[k]], slices.DeleteFunc(cellsAt(below, columns[k]), func(c string) bool { return c == "" })
		least, most, hasFraction := extent(column)
		n := digits(cell)
		l.periods = l.periods && isPeriod(cell)
		l.alone = l.alone && !slices.ContainsFunc(column, func(c string) bool { return isPeriod(c) && len(c) == len(cell) })
		l.longer = l.longer && n == digits(cells[columns[0]]) && n > 2 && most < math.Pow10(n-1)
		l.far = l.far && x > 20*most
		l.outside = l.outside && (x < least || x > most)
		l.whole = l.whole && n == len(cell) && (hasFraction || least > most)
		l.padded = l.padded && (isPadded(cell) || k > 0) && !slices.ContainsFunc(column, isPadded)
	}
	return l
}

// labelEvidence weighs whether the numbers that a row has in some columns are labels, such as years or sizes.
func labelEvidence(cells []string, columns []int, below []row) evidence {
	if len(columns) == 0 || len(below) == 0 {
		return none
	}
	l := newLabels(cells, columns, below)
	n := len(l.values)
	if n == 0 || len(slices.Compact(slices.Sorted(slices.Values(l.values)))) < n {
		return none
	}
	hasName := n < filled(cells) // of a column that labels the rows
	counts := n > 1 && hasOneStep(l.values) && l.values[1]-l.values[0] == 1
	isSeries := n > 2 && hasOneStep(l.values)
	fromZero := l.values[0] == 0 && !hasName && (counts || n == 1 && cells[0] == "") // as pandas numbers columns
	switch {
	case l.periods && l.alone && (n > 1 || columns[0] > 0),
		l.longer && l.far && n > 1,
		l.padded && counts,
		fromZero && cells[0] == "",
		l.whole && (isSeries || fromZero):
		return numbered
	case l.next != nil && n > 1 && hasOneStep(slices.Concat(l.values, l.next)):
		return none // The next row counts on.
	case fromZero && isSeries,
		l.periods && counts && (l.next == nil || l.next[1]-l.next[0] != 1):
		return numbered
	case l.periods, isSeries && len(l.next) > 2 && hasOneStep(l.next):
		return none
	case isSeries && l.outside && hasName:
		return numbered
	case isSeries, fromZero, hasName && counts && l.values[0] == 1 && l.outside, hasName && l.longer && n > 1,
		n > 1 && slices.IsSorted(l.values) && namesRows(cells[0], cellsAt(below, 0)),
		n >= longRun && risesAlone(l.values, columns, below):
		return unsure
	}
	return none
}

// longRun is how many numbers are in rising order by chance less than once in a hundred rows.
const longRun = 5

// risesAlone reports whether some numbers are in rising order, as minutes or doses are, and those of no row below.
func risesAlone(values []float64, columns []int, below []row) bool {
	rises := func(r row) bool {
		others := valuesAt(r.cells, columns)
		return others != nil && slices.IsSorted(others)
	}
	return slices.IsSorted(values) && !slices.ContainsFunc(below, rises)
}

// rowWords are what the first column of a pivot table is usually called.
var rowWords = strings.Fields(`age area brand category city class code country customer department district gender
	group id item key label model month name product quarter region sample segment shop size sku state station store
	team type user week year`)

// namesRows reports whether a cell is such a word. It says nothing if the column lists such words, as a table of
// statistics about columns does.
func namesRows(cell string, column []string) bool {
	isRowWord := func(c string) bool { return slices.Contains(rowWords, strings.ToLower(strings.TrimSpace(c))) }
	return isRowWord(cell) && !slices.ContainsFunc(column, isRowWord)
}

// valuesAt returns the numbers in some columns of a row, or nil if one has none.
func valuesAt(cells []string, columns []int) (values []float64) {
	for _, i := range columns {
		if i >= len(cells) {
			return nil
		}
		x, ok := roughValue(cells[i])
		if !ok {
			return nil
		}
		values = append(values, x)
	}
	return values
}

// roughValue reads a number in the first spelling that fits it.
func roughValue(cell string) (float64, bool) {
	var n number
	if cell = strings.TrimSpace(cell); digits(cell) < len(cell) && (n.parse(cell, '.') || n.parse(cell, ',')) {
		cell = string(n.text)
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil
}

// extent returns the least and the greatest number among some cells.
func extent(cells []string) (least, most float64, hasFraction bool) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, cell := range cells {
		if x, ok := roughValue(cell); ok {
			least, most, hasFraction = min(least, x), max(most, x), hasFraction || strings.ContainsAny(cell, ".,")
		}
	}
	return least, most, hasFraction
}

func hasOneStep(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if step := values[1] - values[0]; !(math.Abs(values[i]-values[i-1]-step) <= math.Abs(step)/1e6) {
			return false
		}
	}
	return true
}

// isPeriod reports whether a cell is a year, perhaps followed by a month or a week, and a day: 2024, 202403, 20240325.
func isPeriod(cell string) bool {
	if digits(cell) != len(cell) || len(cell) < 4 || cell[:4] < "1900" || cell[:4] > "2100" {
		return false
	}
	switch len(cell) {
	case 6:
		return "01" <= cell[4:] && cell[4:] <= "53"
	case 8:
		return "01" <= cell[4:6] && cell[4:6] <= "12" && "01" <= cell[6:] && cell[6:] <= "31"
	}
	return len(cell) == 4
}
