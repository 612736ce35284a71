package parquet

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// A batch's rows are chosen before any of its columns is read, so their width is judged from the footer and from
// the headers of pages. Where that misjudges, the budget still holds.

// stretch is the rows of a page whose values are long.
type stretch struct {
	first, end int64
	batchSize  int
}

// leavesOf yields the leaves that the bindings read.
func leavesOf(bindings ...*binding) iter.Seq[*binding] {
	return func(yield func(*binding) bool) { walkLeaves(bindings, yield) }
}

func walkLeaves(bindings []*binding, yield func(*binding) bool) bool {
	for _, b := range bindings {
		if b.isLeaf() && !yield(b) || !walkLeaves(b.kids, yield) {
			return false
		}
	}
	return true
}

// valueBytes returns what a value takes in a vector of type t, apart from bytes that it borrows from its page.
func valueBytes(l *leaf, t types.DataType) int64 {
	const span = 8
	size := int64(vector.LayoutOf(t).Width())
	switch {
	case l.annotation == asUUID:
		return size + arrowconv.UUIDLength
	case l.physical == physBytes:
		return size + span
	default:
		return size
	}
}

// sizeBatches lowers the size of batches to what the mean width of the rows allows, and finds the dense stretches.
func (g *groupReader) sizeBatches() error {
	group := g.group()
	batches := max(float64(group.rows)/float64(g.batchSize), 1)
	var total float64
	for b := range leavesOf(g.bindings...) {
		l := b.node.leaf
		c := &group.chunks[l.index]
		values := float64(c.values)
		size := float64(max(c.uncompressed, c.stringBytes, 0))
		// The footer hides how often the words of a dictionary are used, and where in the chunk its long values lie.
		mayRepeat := c.dictionary && size*values/batches > vector.BatchBytes
		mayCluster := l.maxRep == 0 && size > 4*vector.BatchBytes
		if l.physical == physBytes && c.refusal() == nil && (mayRepeat || mayCluster) {
			if err := g.open(); err != nil {
				return err
			}
			size = max(size, values*g.survey(c, mayCluster))
		}
		width := float64(max(vector.LayoutOf(b.typ).Width(), l.width()))
		if l.maxRep > 0 {
			width += entryBytes
		}
		total += max(size, values*width)
	}
	width := min(total/float64(max(group.rows, 1)), vector.BatchBytes)
	g.batchSize = vector.RowsOfWidth(int64(width), g.batchSize)
	slices.SortFunc(g.dense, func(a, b stretch) int { return cmp.Compare(a.first, b.first) })
	return nil
}

// survey returns the mean length of the words in a chunk's dictionary. If asked, it goes on to note the dense pages.
// Damage ends it, and is left for the reading of the column to report.
func (g *groupReader) survey(c *chunk, everyPage bool) (wordLength float64) {
	pages := newPager(g.file.Peeking(), g.footer, c, nil)
	defer pages.release()
	for row := int64(0); row < c.values; {
		h, err := pages.header()
		if err != nil || h.values == 0 {
			break
		}
		width := int64(h.uncompressed / h.values)
		if h.kind == dictionaryPage {
			wordLength = float64(width)
		}
		if !everyPage {
			break
		}
		if h.kind == dataPage || h.kind == dataPageV2 {
			if size := vector.RowsOfWidth(width, g.batchSize); size < g.batchSize {
				g.dense = append(g.dense, stretch{row, row + int64(h.values), size})
			}
			row += int64(h.values)
		}
	}
	return wordLength
}

// shorten returns how many of the next rows make a batch: it ends before a dense stretch, or soon within it.
func (g *groupReader) shorten(rows int) int {
	for len(g.dense) > 0 && g.dense[0].end <= g.first {
		g.dense = g.dense[1:]
	}
	for _, s := range g.dense {
		if s.first >= g.first+int64(rows) {
			break
		}
		if s.end > g.first {
			rows = min(rows, max(int(s.first-g.first), s.batchSize))
		}
	}
	return rows
}
