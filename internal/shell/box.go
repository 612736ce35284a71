package shell

import (
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
)

const (
	endRows     = 20 // shown at each end of a long result
	narrowest   = 10 // that a column is squeezed to before others are left out
	cellPadding = 3  // a rule and two spaces
	gap         = -1 // stands for the columns that are left out
)

// box draws a result to fit a terminal, once it is complete.
type box struct {
	output
	printers   []cast.Printer
	head, tail []place
	rows       int
}

// place is a row of a batch.
type place struct {
	batch *vector.Batch
	row   int
}

func (x *box) write(b *vector.Batch) error {
	x.rows += b.Len
	row := 0
	for ; row < b.Len && (len(x.head) < endRows || x.layout != command.Rows); row++ {
		x.head = append(x.head, place{b, row})
	}
	for row = max(row, b.Len-endRows); row < b.Len; row++ {
		x.tail = append(x.tail, place{b, row})
	}
	x.tail = slices.Delete(x.tail, 0, max(0, len(x.tail)-endRows))
	return nil
}

// cell is text with the way to show it.
type cell struct {
	text  string
	style style
}

// cells returns the names, the types and the rows to be shown.
func (x *box) cells() [][]cell {
	lines := make([][]cell, 2)
	for _, f := range x.schema {
		lines[0], lines[1] = append(lines[0], cell{escape(f.Name), bold}), append(lines[1], cell{escape(f.Type.String()), faint})
	}
	for i, at := range slices.Concat(x.head, x.tail) {
		if i == len(x.head) && x.rows > len(x.head)+len(x.tail) {
			lines = append(lines, slices.Repeat([]cell{{"⋮", faint}}, len(x.schema)))
		}
		line := make([]cell, len(x.schema))
		for k, column := range at.batch.Cols {
			if line[k].text = escape(string(x.printers[k](nil, column, at.row))); column.IsNull(at.row) {
				line[k].style = faint
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// fit chooses the columns to show, from both ends, and narrows the widest of them until all fit.
// A number is never cut short, as it would read as another.
func (x *box) fit(lines [][]cell) (columns []int, widths map[int]int) {
	widths, least := map[int]int{gap: 1}, map[int]int{gap: 1}
	for k, f := range x.schema {
		for i, line := range lines {
			width := min(runewidth.StringWidth(line[k].text), x.width)
			widths[k] = max(widths[k], width)
			if i < 2 || !f.Type.IsNumeric() {
				width = min(width, narrowest)
			}
			least[k] = max(least[k], width)
		}
		columns = append(columns, k)
	}
	total := func(of map[int]int) int {
		sum := 1
		for _, k := range columns {
			sum += of[k] + cellPadding
		}
		return sum
	}
	for all, shown := columns, min(len(columns)-1, x.width/cellPadding); shown > 0 && total(least) > x.width; shown-- {
		columns = slices.Concat(all[:(shown+1)/2], []int{gap}, all[len(all)-shown/2:])
	}
	for excess := total(widths) - x.width; excess > 0; excess-- {
		widest := gap
		for _, k := range columns {
			if widths[k] > least[k] && widths[k] >= widths[widest] {
				widest = k
			}
		}
		if widest == gap {
			break
		}
		widths[widest]--
	}
	return columns, widths
}

func (x *box) finish() error {
	lines := x.cells()
	columns, widths := x.fit(lines)
	var text strings.Builder
	rule := func(left, between, right string) {
		parts := make([]string, len(columns))
		for i, k := range columns {
			parts[i] = strings.Repeat("─", widths[k]+2)
		}
		text.WriteString(x.colours.paint(faint, left+strings.Join(parts, between)+right) + "\n")
	}
	bar := x.colours.paint(faint, "│")
	rule("┌", "┬", "┐")
	for i, line := range lines {
		if i == 2 {
			rule("├", "┼", "┤")
		}
		for _, k := range columns {
			c, fill := cell{"…", faint}, runewidth.FillRight
			if k != gap {
				if c = line[k]; x.schema[k].Type.IsNumeric() {
					fill = runewidth.FillLeft
				}
			}
			text.WriteString(bar + " " + x.colours.paint(c.style, fill(runewidth.Truncate(c.text, widths[k], "…"), widths[k])) + " ")
		}
		text.WriteString(bar + "\n")
	}
	rule("└", "┴", "┘")
	if shown := len(x.head) + len(x.tail); shown < x.rows {
		x.leftOut(counted(shown, "row") + " shown")
	}
	if slices.Contains(columns, gap) {
		x.leftOut(counted(len(x.schema)-len(columns)+1, "column") + " hidden")
	}
	_, err := io.WriteString(x.w, text.String())
	return err
}
