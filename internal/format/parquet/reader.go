package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// column reads one of the table's columns from a row group.
type column interface {
	// read passes over skip rows and returns the next n, as [format.Reader.Column] does.
	read(skip int64, n int, sel []int32) (*vector.Vector, error)
}

// groupReader reads a row group. It reads pages only for the columns and rows that are asked for.
type groupReader struct {
	ctx       context.Context
	footer    *footer
	index     int
	bindings  []*binding
	budget    *format.Budget
	batchSize int
	dense     []stretch // those that the batch has not passed

	file    readerAtCloser
	columns []column
	reached []int64 // for each column, the first row that it has not passed
	leaves  []*leafReader
	first   int64 // the batch's first row
	rows    int
}

type readerAtCloser interface {
	io.ReaderAt
	io.Closer
}

func newGroupReader(ctx context.Context, f *footer, index int, bindings []*binding, request format.Request) *groupReader {
	return &groupReader{
		ctx: ctx, footer: f, index: index, bindings: bindings, budget: request.NewBudget(), batchSize: request.BatchSize,
		columns: make([]column, len(bindings)), reached: make([]int64, len(bindings)),
	}
}

func (g *groupReader) group() *rowGroup { return &g.footer.groups[g.index] }

func (g *groupReader) open() error {
	if g.file != nil {
		return nil
	}
	file, err := g.footer.file.Open(g.ctx)
	if err == nil {
		g.file = file
	}
	return err
}

func (g *groupReader) Next() (int, error) {
	if g.first == 0 && g.rows == 0 {
		if err := g.sizeBatches(); err != nil {
			return 0, err
		}
	}
	g.first += int64(g.rows)
	g.rows = g.shorten(int(min(g.group().rows-g.first, int64(g.batchSize))))
	return g.rows, nil
}

func (g *groupReader) Column(i int, sel []int32) (v *vector.Vector, err error) {
	if g.columns[i] == nil {
		if g.columns[i], err = g.newColumn(g.bindings[i]); err != nil {
			return nil, err
		}
	}
	if v, err = g.columns[i].read(g.first-g.reached[i], g.rows, sel); err != nil {
		return nil, fmt.Errorf("row group %d, %w", g.index, err)
	}
	g.reached[i] = g.first + int64(g.rows)
	return v, nil
}

func (g *groupReader) newColumn(b *binding) (column, error) {
	if err := g.open(); err != nil {
		return nil, err
	}
	if err := g.budget.Take(g.scratchBytes(b)); err != nil {
		return nil, err
	}
	if b.isLeaf() {
		return flatColumn{newLeafReader(g, b.node.leaf, b.typ, b.convert)}, nil
	}
	return newNestedColumn(g, b), nil
}

// scratchBytes returns what the readers of a column hold whatever its pages are.
func (g *groupReader) scratchBytes(b *binding) int64 {
	const readerBytes, codeAndFlag, level = 1024, 4 + 1, 4
	if b.isLeaf() {
		return readerBytes + int64(g.batchSize)*(codeAndFlag+valueBytes(b.node.leaf, b.typ))
	}
	var size int64
	for l := range leavesOf(b) {
		size += readerBytes + int64(levelStep(g.batchSize))*(level+codeAndFlag+valueBytes(l.node.leaf, l.typ))
	}
	return size
}

func (g *groupReader) Close() error {
	keepScratch := !g.budget.IsTight(0)
	for _, r := range g.leaves {
		r.release(keepScratch)
	}
	g.budget.Release()
	file := g.file
	g.leaves, g.columns, g.file = nil, nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}
