package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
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
	filters   []rangeFilter
	wanted    []rowRange // in order; those that the batch has not passed
	started   bool

	// request is nil unless the file is remote.
	request     *format.Request
	probes      bool // a Bloom filter was likely to rule it out
	expectsLate bool // its late columns are on their way

	file    openFile
	columns []column
	reached []int64 // for each column, the first row that it has not passed
	leaves  []*leafReader
	first   int64 // the batch's first row
	rows    int
}

// openFile is what a reader uses of a [format.Handle].
type openFile interface {
	io.ReaderAt
	io.Closer
	Expect(...fetch.Range)
	Peeking() io.ReaderAt
}

func newGroupReader(ctx context.Context, f *footer, index int, bindings []*binding, request format.Request) *groupReader {
	return &groupReader{
		ctx: ctx, footer: f, index: index, bindings: bindings, budget: request.NewBudget(), batchSize: request.BatchSize,
		columns: make([]column, len(bindings)), reached: make([]int64, len(bindings)),
		wanted: []rowRange{{0, f.groups[index].rows}},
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
	if !g.started {
		if err := g.start(); err != nil {
			return 0, err
		}
	}
	g.first, g.rows = g.first+int64(g.rows), 0
	for len(g.wanted) > 0 && g.wanted[0].end <= g.first {
		g.wanted = g.wanted[1:]
	}
	if len(g.wanted) > 0 {
		g.first = max(g.first, g.wanted[0].first)
		g.rows = g.shorten(int(min(g.wanted[0].end-g.first, int64(g.batchSize))))
	}
	return g.rows, nil
}

// start leaves out the rows that the file's indexes rule out, and sizes the batches for the rest.
func (g *groupReader) start() error {
	g.started = true
	if err := g.expectIndexes(); err != nil {
		return err
	}
	for _, f := range g.filters {
		if err := g.narrow(f); err != nil {
			return fmt.Errorf("row group %d, column %s, %w", g.index, f.node.leaf.path, err)
		}
		if len(g.wanted) == 0 {
			return nil
		}
	}
	g.expectColumns(false)
	return g.sizeBatches()
}

// narrow applies a filter to a chunk's Bloom filter and to its page index.
func (g *groupReader) narrow(f rangeFilter) error {
	if !f.isLeaf() {
		return nil
	}
	c := &g.group().chunks[f.node.leaf.index]
	values, mayNarrow := f.within(c)
	if !mayNarrow {
		return nil
	}
	if found, err := g.mayHold(f.binding, c, values); err != nil {
		return fmt.Errorf("its Bloom filter: %w", err)
	} else if !found {
		g.wanted = nil
		return nil
	}
	rows, err := g.rowsInRange(f, c)
	if err != nil {
		return fmt.Errorf("its page index: %w", err)
	}
	g.wanted = intersect(g.wanted, rows)
	return nil
}

func (g *groupReader) Column(i int, sel []int32) (v *vector.Vector, err error) {
	if g.columns[i] == nil {
		if g.request != nil && !g.expectsLate && isLate(g.request, i) {
			g.expectsLate = true
			g.expectColumns(true)
		}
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

// codeAndFlag counts the bytes that decoding takes for a value besides the value.
const codeAndFlag = 4 + 1

// scratchBytes returns what the readers of a column hold whatever its pages are.
func (g *groupReader) scratchBytes(b *binding) int64 {
	const readerBytes = 1024
	if b.isLeaf() {
		return readerBytes + int64(g.batchSize)*(codeAndFlag+valueBytes(b.node.leaf, b.typ))
	}
	var size int64
	for l := range leavesOf(b) {
		size += readerBytes + int64(levelStep(g.batchSize))*(1+codeAndFlag+valueBytes(l.node.leaf, l.typ))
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
