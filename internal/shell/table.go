package shell

import (
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/show"
)

// pageRows is how many rows a table holds back to measure its columns. Later pages may widen them.
const pageRows = 1000

// table streams a result to a file or a pipe, as Spark's show does when it cuts nothing short.
type table struct {
	w        io.Writer
	printers []cast.Printer
	grid     show.Grid
	header   []string // nil once it has been drawn
	page     [][]string
	text     []byte
}

func newTable(o output) resultWriter {
	if o.layout == command.Document {
		return document{o.w}
	}
	if o.terminal {
		return &box{output: o, printers: o.printers(cast.AsShown)}
	}
	t := &table{w: o.w, printers: o.printers(cast.AsShown), grid: show.Grid{Measure: runewidth.StringWidth}}
	for _, f := range o.schema {
		t.header = append(t.header, escape(f.Name))
	}
	t.grid.Fit(t.header)
	return t
}

func (t *table) write(b *vector.Batch) error {
	for _, i := range b.Live() {
		row := make([]string, len(b.Cols))
		for k, column := range b.Cols {
			t.text = t.printers[k](t.text[:0], column, int(i))
			row[k] = escape(string(t.text))
		}
		t.grid.Fit(row)
		t.page = append(t.page, row)
	}
	if len(t.page) < pageRows {
		return nil
	}
	_, err := t.w.Write(t.drawPage())
	return err
}

func (t *table) drawPage() []byte {
	t.text = t.text[:0]
	if t.header != nil {
		t.text, t.header = t.grid.AppendHeader(t.text, t.header), nil
	}
	for _, row := range t.page {
		t.text = t.grid.AppendRow(t.text, row)
	}
	t.page = t.page[:0]
	return t.text
}

func (t *table) finish() error {
	_, err := t.w.Write(t.grid.AppendRule(t.drawPage()))
	return err
}

// document prints a plan or a definition as the lines that it is.
type document struct{ w io.Writer }

func (d document) write(b *vector.Batch) error {
	var scratch *vector.Vector
	column := b.Cols[0].Flat(&scratch)
	for _, i := range b.Live() {
		if _, err := io.WriteString(d.w, escapeLines(strings.TrimRight(column.Str(int(i)), "\n"))+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func (document) finish() error { return nil }
