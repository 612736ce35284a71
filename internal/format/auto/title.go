package auto

import (
	"slices"
	"strings"
)

// maxTitleRows is how far down a table may start after a blank line, if the rows above it outnumber its own.
const maxTitleRows = 40

// skipTitle returns the first of some rows that belongs to the table, which has the given length of row.
// It is unsure if the first row could be a title as well as a header with blank cells.
func skipTitle(rows []row, length int) (start int, isSure bool) {
	width, full := 0, 0
	for _, r := range rows {
		if len(r.cells) == length {
			width, full = max(width, used(r.cells)), max(full, filled(r.cells))
		}
	}
	start = slices.IndexFunc(rows, func(r row) bool { return len(r.cells) >= width && 2*filled(r.cells) > full })
	isSure = true
	if start > 0 {
		var titled bool
		if titled, isSure = isBelowTitle(rows, start, length); !titled {
			start = skipProse(rows[:start])
		}
	}
	start = max(start, 0)
	if width == 1 {
		start = max(start, skipRemarks(rows))
	}
	if start+2 < len(rows) && groupsColumns(rows[start].cells, rows[start+1].cells, width, rows[start+2:]) {
		start++
	}
	return start, isSure
}

// skipRemarks returns the header of a single column, if the rows above it start with "# ", and otherwise 0.
// No length of row sets those apart.
func skipRemarks(rows []row) int {
	start := slices.IndexFunc(rows, func(r row) bool { return len(r.cells) > 0 && !strings.HasPrefix(r.cells[0], "# ") })
	if start <= 0 || headerEvidence(rows[start].cells, rows[start+1:]) < weak {
		return 0
	}
	return start
}

// isBelowTitle reports whether the short or mostly empty rows above a full one are a title, and that one the header.
// Otherwise they are a header with blank cells, and rows with few values.
func isBelowTitle(rows []row, start, length int) (titled, isSure bool) {
	above, below := rows[start-1], rows[start+1:]
	found := headerEvidence(rows[start].cells, below)
	switch {
	case found < weak || isTable(rows[:start]):
		return false, true
	case rows[start].index > above.index+1: // A blank line parts them.
		return true, true
	case len(above.cells) >= length && hasNotes(rows[0].cells, below):
		return false, true
	case found > weak:
		return true, true
	case slices.ContainsFunc(rows[:start], func(r row) bool { return filled(r.cells) > 1 }):
		return false, true
	case len(above.cells) == 1 || isProse(rows[0].cells):
		return true, true
	}
	return false, filled(rows[start].cells) <= 2
}

// hasNotes reports whether most rows have values only where a row has names, so that its blank cells are over stray notes.
func hasNotes(header []string, below []row) bool {
	within := 0
	for _, r := range below {
		if used(r.cells) <= used(header) {
			within++
		}
	}
	return 2*within > len(below)
}

// isProse reports whether a row is one cell of several words.
func isProse(cells []string) bool {
	return filled(cells) == 1 && strings.Contains(strings.TrimSpace(cells[used(cells)-1]), " ")
}

// skipProse returns the first row of several cells if those above it are prose or set apart, and otherwise 0.
func skipProse(rows []row) int {
	start := slices.IndexFunc(rows, func(r row) bool { return filled(r.cells) > 1 })
	if start <= 0 || !isProse(rows[0].cells) && rows[start].index == rows[start-1].index+1 {
		return 0
	}
	return start
}

// groupsColumns reports whether a row is a spreadsheet's merged cells:
// it has gaps, over a row of text that has none, over numbers or dates.
func groupsColumns(upper, lower []string, width int, below []row) bool {
	if len(upper) < width || len(lower) < width {
		return false
	}
	isTyped := func(cell string) bool { return kindOf(cell) != textCell }
	left := slices.IndexFunc(lower, func(cell string) bool { return cell != "" })
	return left < width && slices.Contains(upper[left+1:width], "") && !slices.ContainsFunc(upper, isTyped) &&
		!slices.Contains(lower[left:width], "") && !slices.ContainsFunc(lower, isTyped) &&
		!hasNotes(upper, below) && headerEvidence(lower, below) == strong
}

// belowDetails returns the rows that follow a blank line, if they are wider than the narrow ones above it, as
// the bookings of a bank statement are than the details of the account. Otherwise it returns all.
func belowDetails(rows []row) []row {
	const mostDetails = 3 // cells, as in a label, an amount and a currency
	widest := 0
	for i := 1; i < min(len(rows), maxTitleRows); i++ {
		if widest = max(widest, used(rows[i-1].cells)); widest > mostDetails {
			break
		}
		isApart := rows[i].index > rows[i-1].index+1
		isWider := filled(rows[i].cells) > max(widest, 2)
		if isApart && isWider && !isTable(rows[:i]) && headerEvidence(rows[i].cells, rows[i+1:]) > weak {
			return rows[i:]
		}
	}
	return rows
}

// isTable reports whether some rows are a table of their own: a header right above several rows that agree in kind.
func isTable(rows []row) bool {
	if len(rows) < 3 || filled(rows[0].cells) < 2 || rows[2].index != rows[0].index+2 {
		return false
	}
	for i := range rows[0].cells {
		if counts := countKinds(cellsAt(rows[1:], i)); slices.Max(counts[:]) < counts[textCell]+counts.typed() {
			return false
		}
	}
	return !strings.HasSuffix(rows[0].cells[0], ":") && headerEvidence(rows[0].cells, rows[1:]) == strong
}

// filled returns the number of cells that are not empty.
func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}
