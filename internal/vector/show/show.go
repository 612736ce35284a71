// Package show draws rows of text as Spark's show does. It is not offered to
// users and may change.
package show

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// Table is the first rows of a result, as text.
type Table struct {
	Header []string
	Rows   [][]string
	More   bool // the result has further rows
}

// Options are the arguments of Spark's show.
type Options struct {
	// Truncate is the most characters of a cell that are shown, with cells set
	// to the right. Zero shows them whole, set to the left.
	Truncate int
	Vertical bool
}

const minColumnWidth = 3

// Render returns what Spark's show prints, ending with a line break.
func (t Table) Render(o Options) string {
	header := mapCells(t.Header, Escape)
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		rows[i] = mapCells(row, func(cell string) string { return truncate(Escape(cell), o.Truncate) })
	}
	var text []byte
	switch {
	case o.Vertical && len(rows) == 0:
		return "(0 rows)\n"
	case o.Vertical:
		text = appendRecords(text, header, rows)
	default:
		grid := Grid{Right: o.Truncate > 0, Measure: Width}
		grid.Fit(header)
		for _, row := range rows {
			grid.Fit(row)
		}
		text = grid.AppendHeader(text, header)
		for _, row := range rows {
			text = grid.AppendRow(text, row)
		}
		text = grid.AppendRule(text)
	}
	switch {
	case t.More && len(rows) == 1:
		text = append(text, "only showing top 1 row"...)
	case t.More:
		text = fmt.Appendf(text, "only showing top %d rows", len(rows))
	}
	return string(append(text, '\n'))
}

// Grid draws the lines of a table one at a time.
type Grid struct {
	Right   bool             // set cells to the right
	Measure func(string) int // the columns that a cell takes on the screen
	widths  []int
}

// Fit widens the columns to hold a row.
func (g *Grid) Fit(row []string) {
	for i, cell := range row {
		if i == len(g.widths) {
			g.widths = append(g.widths, minColumnWidth)
		}
		g.widths[i] = max(g.widths[i], g.Measure(cell))
	}
}

// AppendHeader appends the column names between two rules.
func (g *Grid) AppendHeader(text []byte, names []string) []byte {
	return g.AppendRule(g.AppendRow(g.AppendRule(text), names))
}

// AppendRule appends a line such as +---+---+.
func (g *Grid) AppendRule(text []byte) []byte {
	text = append(text, '+')
	for i, width := range g.widths {
		if i > 0 {
			text = append(text, '+')
		}
		text = fill(text, '-', width)
	}
	return append(text, "+\n"...)
}

// AppendRow appends a line of cells. One that is too wide for its column pushes the rest along.
func (g *Grid) AppendRow(text []byte, row []string) []byte {
	text = append(text, '|')
	for i, cell := range row {
		if i > 0 {
			text = append(text, '|')
		}
		if gap := g.widths[i] - g.Measure(cell); g.Right {
			text = append(fill(text, ' ', gap), cell...)
		} else {
			text = fill(append(text, cell...), ' ', gap)
		}
	}
	return append(text, "|\n"...)
}

func appendRecords(text []byte, header []string, rows [][]string) []byte {
	names, values := widest(header), minColumnWidth
	for _, row := range rows {
		values = max(values, widest(row))
	}
	for n, row := range rows {
		title := fmt.Sprintf("-RECORD %d", n)
		text = append(fill(append(text, title...), '-', names+values+5-len(title)), '\n')
		for i, cell := range row {
			text = fill(append(append(text, ' '), header[i]...), ' ', names-Width(header[i]))
			text = fill(append(append(text, " | "...), cell...), ' ', values-Width(cell))
			text = append(text, " \n"...)
		}
	}
	return text
}

func widest(cells []string) int {
	width := minColumnWidth
	for _, cell := range cells {
		width = max(width, Width(cell))
	}
	return width
}

func fill(text []byte, c byte, n int) []byte {
	for range n {
		text = append(text, c)
	}
	return text
}

func mapCells(cells []string, f func(string) string) []string {
	mapped := make([]string, len(cells))
	for i, cell := range cells {
		mapped[i] = f(cell)
	}
	return mapped
}

var escapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// Escape spells out the seven control characters that Spark does.
func Escape(cell string) string { return escapes.Replace(cell) }

// truncate counts in UTF-16 units, as Java does. Half of a pair prints as a question mark there.
func truncate(cell string, most int) string {
	if most <= 0 || len(cell) <= most {
		return cell
	}
	units := utf16.Encode([]rune(cell))
	if len(units) <= most {
		return cell
	}
	tail := ""
	if most > len("...") {
		most, tail = most-len("..."), "..."
	}
	if last := units[most-1]; 0xD800 <= last && last < 0xDC00 {
		units[most-1] = '?'
	}
	return string(utf16.Decode(units[:most])) + tail
}

// fullWidth has the first and last character of each block that Spark counts twice.
var fullWidth = [...][2]rune{
	{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF},
	{0xFE10, 0xFE19}, {0xFE30, 0xFE6F}, {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6},
}

// Width returns the columns that Spark takes a cell to fill.
func Width(cell string) int {
	width := 0
	for _, r := range cell {
		width += utf16.RuneLen(r)
		for _, block := range fullWidth {
			if block[0] <= r && r <= block[1] {
				width++
			}
		}
	}
	return width
}
