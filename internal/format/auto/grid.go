package auto

import (
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
)

// grid is the cells of some rows, as places in a text. An empty one is NULL.
type grid struct {
	text   []byte
	places []vector.Span // row by row
	width  int
}

// batchCells bounds the cells of a batch of wide rows.
const batchCells = 1 << 17

func viewOf(text []byte, s vector.Span) string { return record.View(text[s.Off:][:s.Len]) }

func (g *grid) cell(row, column int) string { return viewOf(g.text, g.places[row*g.width+column]) }

// addRow adds a row, cut or filled to the width. It appends the cells to the grid's text or a start of it, and returns that.
func (g *grid) addRow(text []byte, cells []string) []byte {
	for i := range g.width {
		start := len(text)
		if i < len(cells) {
			text = append(text, cells[i]...)
		}
		g.places = append(g.places, vector.Span{Off: uint32(start), Len: uint32(len(text) - start)})
	}
	return text
}
