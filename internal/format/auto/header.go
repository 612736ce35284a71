package auto

import (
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

func (c kindCounts) typed() int        { return c[numberCell] + c[dateCell] + c[booleanCell] }
func (c kindCounts) mostlyTyped() bool { return c.typed() > c[textCell] }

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
