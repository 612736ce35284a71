package auto

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// evidence is how much speaks for a row being the header of those below it.
type evidence uint8

const (
	none     evidence = iota // it is data
	unsure                   // it could as well be either
	weak                     // it is text over text
	numbered                 // it has numbers, which label the columns
	strong                   // it has text over numbers or dates, or the user has said so
)

// kindCounts is how many cells of a column are of each kind.
type kindCounts [dateCell + 1]int

func (c kindCounts) mostlyTyped() bool { return c[numberCell]+c[dateCell]+c[booleanCell] > c[textCell] }

// cellsAt returns those of a column that are not empty, from enough rows to judge it by.
func cellsAt(rows []row, column int) (cells []string) {
	for _, r := range rows {
		if column < len(r.cells) && r.cells[column] != "" && len(cells) < firstRows {
			cells = append(cells, strings.TrimSpace(r.cells[column]))
		}
	}
	return cells
}

func countKinds(cells []string) (counts kindCounts) {
	for _, cell := range cells {
		if !standsForNull(cell) {
			counts[kindOf(cell)]++
		}
	}
	return counts
}

// standsForNull reports whether a cell is one of the usual ways to write that there is no value.
func standsForNull(cell string) bool {
	return slices.Contains([]string{"NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", `\N`, "-", "?"}, cell)
}

// headerEvidence weighs whether a row names the columns of those below.
func headerEvidence(cells []string, below []row) evidence {
	var numbers []int // the columns in which it has one
	allText, likeData := true, false
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		column := cellsAt(below, i)
		kind, counts := kindOf(cell), countKinds(column)
		if counts.mostlyTyped() && standsForNull(cell) {
			allText = false
			continue
		}
		if counts.mostlyTyped() && (kind == textCell || counts[kind] == 0) {
			return strong
		}
		if kind == numberCell {
			numbers = append(numbers, i)
		}
		allText = allText && kind == textCell
		likeData = likeData || kind == textCell && sharesItsForm(cell, column)
	}
	switch {
	case likeData:
		return none
	case !allText:
		return labelEvidence(cells, numbers, below)
	case recurs(cells, below):
		return unsure
	}
	return weak
}

// sharesItsForm reports whether a text and all those below it are addresses, or codes that start with a digit.
func sharesItsForm(cell string, column []string) bool {
	for _, hasForm := range []func(string) bool{
		func(c string) bool { return strings.Index(c, "@") > 0 },
		func(c string) bool { return strings.Contains(c, "://") },
		func(c string) bool { return digits(strings.TrimLeft(c, "+($€£")) > 0 && kindOf(c) == textCell },
	} {
		if hasForm(cell) && len(column) > 0 && !slices.ContainsFunc(column, func(c string) bool { return !hasForm(c) }) {
			return true
		}
	}
	return false
}

// recurs reports whether a would-be name is also a value of its column, and an often one.
func recurs(cells []string, below []row) bool {
	counts, rows := make([]int, len(cells)), 0
	for _, r := range below {
		if slices.Equal(r.cells, cells) { // as in files that were joined
			continue
		}
		rows++
		for i, cell := range r.cells[:min(len(r.cells), len(cells))] {
			if len(cell) > 1 && cell == cells[i] {
				counts[i]++
			}
		}
	}
	return len(cells) > 1 && 10*slices.Max(counts) > rows
}

// labelEvidence weighs whether the numbers that a row has in some columns are labels, such as years or sizes.
func labelEvidence(cells []string, columns []int, below []row) evidence {
	labels := valuesAt(cells, columns)
	if len(labels) == 0 || len(below) == 0 || !isMonotonic(labels) {
		return none
	}
	// Each of these stays true if it holds in all the columns.
	periods, alone, apart, outside, whole := true, true, true, true, true
	for k, i := range columns {
		column := cellsAt(below, i)
		periods = periods && isPeriod(cells[i])
		alone = alone && !slices.ContainsFunc(column, func(c string) bool { return isPeriod(c) && len(c) == len(cells[i]) })
		least, most, hasFraction := extent(column)
		apart = apart && digits(cells[i]) == digits(cells[columns[0]]) && digits(cells[i]) > 2 && labels[k] > 20*most
		outside = outside && (labels[k] < least || labels[k] > most)
		whole = whole && (hasFraction || least > most) && digits(cells[i]) == len(cells[i])
	}
	next := valuesAt(below[0].cells, columns)
	isSeries := len(labels) > 2 && hasOneStep(labels)
	// pandas numbers the columns that have no names from 0.
	fromZero := len(labels) > 1 && labels[0] == 0 && labels[1] == 1 && hasOneStep(labels) && len(labels) == filled(cells)
	switch {
	case periods && alone && (len(labels) > 1 || len(cells) > 1 && columns[0] > 0), apart && len(labels) > 1:
		return numbered
	case fromZero && cells[0] == "", (isSeries || fromZero) && whole:
		return numbered
	case len(next) == len(labels) && hasOneStep(slices.Concat(labels, next)):
		return none // The next row counts on.
	case fromZero && isSeries:
		return numbered
	case fromZero:
		return unsure
	case !isSeries && !(periods && len(labels) > 1), len(next) > 2 && hasOneStep(next) && !periods:
		return none
	case periods && hasOneStep(labels) && labels[1]-labels[0] == 1 && (len(next) < 2 || next[1]-next[0] != 1):
		return numbered
	case isSeries && outside && len(labels) < filled(cells):
		return numbered
	case isSeries && !periods:
		return unsure
	}
	return none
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

// isMonotonic reports whether values only rise or only fall.
func isMonotonic(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if (values[i]-values[i-1])*(values[1]-values[0]) <= 0 {
			return false
		}
	}
	return true
}

func hasOneStep(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if step := values[1] - values[0]; math.Abs(values[i]-values[i-1]-step) > math.Abs(step)/1e6 {
			return false
		}
	}
	return true
}

// isPeriod reports whether a cell is a year, perhaps followed by a month or a week, and a day: 2024, 202403, 20240325.
func isPeriod(cell string) bool {
	if digits(cell) != len(cell) || len(cell) != 4 && len(cell) != 6 && len(cell) != 8 || cell[:4] < "1900" || cell[:4] > "2100" {
		return false
	}
	switch len(cell) {
	case 6:
		return "01" <= cell[4:] && cell[4:] <= "53"
	case 8:
		return "01" <= cell[4:6] && cell[4:6] <= "12" && "01" <= cell[6:] && cell[6:] <= "31"
	}
	return true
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
