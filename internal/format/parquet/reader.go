package parquet

import (
	"context"
	"fmt"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// column reads one of the table's columns from a row group.
type column interface {
	// read passes over skip rows and returns the next n, as [format.Reader.Column] does.
	read(skip int64, n int, sel []int32) (*vector.Vector, error)
}

// groupReader reads a row group. It touches the file only for the columns and rows that are asked for.
type groupReader struct {
	ctx       context.Context
	footer    *footer
	index     int
	bindings  []*binding
	batchSize int

	file    *format.Handle
	columns []column
	reached []int64 // for each column, the first row that it has not passed
	leaves  []*leafReader
	first   int64 // the batch's first row
	rows    int
}

func newGroupReader(ctx context.Context, f *footer, index int, bindings []*binding, batchSize int) *groupReader {
	const batchBytes = 16 << 20
	group := &f.groups[index]
	if perRow := boundBytes(bindings, group.chunks) / max(group.rows, 1); perRow > 0 {
		batchSize = int(min(int64(batchSize), batchBytes/perRow+1))
	}
	return &groupReader{
		ctx: ctx, footer: f, index: index, bindings: bindings, batchSize: batchSize,
		columns: make([]column, len(bindings)), reached: make([]int64, len(bindings)),
	}
}

// boundBytes returns the uncompressed size of the chunks that the bindings read.
func boundBytes(bindings []*binding, chunks []chunk) (size int64) {
	for _, b := range bindings {
		if size += boundBytes(b.kids, chunks); b.convert != nil {
			size += chunks[b.node.leaf.index].uncompressed
		}
	}
	return size
}

func (g *groupReader) Next() (int, error) {
	g.first += int64(g.rows)
	g.rows = int(min(g.footer.groups[g.index].rows-g.first, int64(g.batchSize)))
	return g.rows, nil
}

func (g *groupReader) Column(i int, sel []int32) (v *vector.Vector, err error) {
	if g.file == nil {
		if g.file, err = g.footer.file.Open(g.ctx); err != nil {
			return nil, err
		}
	}
	if b := g.bindings[i]; g.columns[i] == nil && b.isLeaf() {
		g.columns[i] = flatColumn{newLeafReader(g, b.node.leaf, b.typ, b.convert)}
	} else if g.columns[i] == nil {
		g.columns[i] = newNestedColumn(g, b)
	}
	if v, err = g.columns[i].read(g.first-g.reached[i], g.rows, sel); err != nil {
		return nil, fmt.Errorf("row group %d, %w", g.index, err)
	}
	g.reached[i] = g.first + int64(g.rows)
	return v, nil
}

func (g *groupReader) BufferedBytes() (size int64) {
	for _, r := range g.leaves {
		if size += r.pages.raw.size() + r.pages.plain.size() + r.decoded.size() + r.decodedLengths.size(); r.dict != nil {
			size += r.dict.Size()
		}
	}
	return size
}

func (g *groupReader) Close() error {
	for _, r := range g.leaves {
		r.release()
	}
	file := g.file
	if g.leaves, g.file = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}
