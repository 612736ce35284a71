package folder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/vector"
)

// writer encodes one task's rows into a file for each partition.
type writer struct {
	*transaction
	ctx      context.Context
	router   *table.Router[*output]
	outputs  []*output
	parts    []table.Part
	budget   int64 // the bytes that all encoders together may hold
	buffered int64
	flat     []*vector.Vector
}

// output is one partition, and the file of it that is being written.
type output struct {
	values   []string
	file     commit.Staged
	encoder  format.Encoder // nil between files
	rows     int64
	buffered int64
}

func (x *transaction) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return x.newWriter(ctx, budget), nil
}

func (x *transaction) newWriter(ctx context.Context, budget int64) *writer {
	w := &writer{transaction: x, ctx: ctx, budget: budget, flat: make([]*vector.Vector, len(x.intent.Schema))}
	w.router = table.NewRouter(x.intent.Schema, x.keys, x.source.Settings, w.addOutput)
	return w
}

// emptyFile stages a file with no rows.
func (x *transaction) emptyFile(ctx context.Context) (*staged, error) {
	w, o := x.newWriter(ctx, 0), &output{}
	if err := w.startFile(o); err != nil {
		return nil, writeFailed(x.path, err)
	}
	return w.parts[0].(*staged), writeFailed(x.path, w.endFile(o))
}

func (w *writer) addOutput(values []string) (*output, error) {
	if name := strings.Join(values, "/"); !utf8.ValidString(name) {
		return nil, fmt.Errorf("the partition %q is not text in UTF-8", name)
	}
	o := &output{values: values}
	w.outputs = append(w.outputs, o)
	return o, nil
}

func (w *writer) Write(b *vector.Batch) error {
	flat := vector.Batch{Cols: make([]*vector.Vector, len(b.Cols)), Len: b.Len, Sel: b.Sel}
	for i, column := range b.Cols {
		flat.Cols[i] = column.Flat(&w.flat[i])
	}
	return writeFailed(w.path, w.router.Route(&flat, w.send))
}

// send writes the live rows of a batch to their partition, in a new file whenever one has its most rows.
func (w *writer) send(o *output, b *vector.Batch) error {
	data := vector.Batch{Len: b.Len}
	for _, column := range w.data {
		data.Cols = append(data.Cols, b.Cols[column])
	}
	for rest := b.Live(); len(rest) > 0; {
		if err := w.startFile(o); err != nil {
			return err
		}
		n := int64(len(rest))
		if w.maxRows > 0 {
			n = min(n, w.maxRows-o.rows)
		}
		data.Sel, rest = rest[:n], rest[n:]
		if int(n) == data.Len {
			data.Sel = nil
		}
		if err := o.encoder.Write(&data); err != nil {
			return err
		}
		o.rows += n
		if o.rows == w.maxRows {
			if err := w.endFile(o); err != nil {
				return err
			}
		}
	}
	w.account(o)
	return w.keepToBudget()
}

func (w *writer) account(o *output) {
	w.buffered -= o.buffered
	o.buffered = 0
	if o.encoder != nil {
		o.buffered = o.encoder.Buffered()
	}
	w.buffered += o.buffered
}

// keepToBudget flushes the fullest encoders, down to half the budget so that it is not needed at every batch.
func (w *writer) keepToBudget() error {
	if w.buffered <= w.budget {
		return nil
	}
	fullestFirst := func(a, b *output) int { return cmp.Compare(b.buffered, a.buffered) }
	for _, o := range slices.SortedFunc(slices.Values(w.outputs), fullestFirst) {
		if w.buffered <= w.budget/2 || o.buffered == 0 {
			break
		}
		if err := o.encoder.Flush(); err != nil {
			return err
		}
		w.account(o)
	}
	return nil
}

func (w *writer) Buffered() int64 { return w.buffered }

// startFile gives an output a file, unless it has one.
func (w *writer) startFile(o *output) (err error) {
	if o.encoder != nil {
		return nil
	}
	if o.file, err = w.held.Stage(w.ctx); err != nil {
		return err
	}
	o.encoder, o.rows = w.encoding.New(w.ctx, o.file), 0
	w.parts = append(w.parts, &staged{o.file, o.values})
	return nil
}

func (w *writer) endFile(o *output) error {
	encoder := o.encoder
	if encoder == nil {
		return nil
	}
	o.encoder = nil
	if err := encoder.Close(); err != nil {
		return err
	}
	return o.file.Finish(w.ctx)
}

func (w *writer) Finish() ([]table.Part, error) {
	for _, o := range w.outputs {
		if err := cmp.Or(w.ctx.Err(), w.endFile(o)); err != nil {
			return nil, writeFailed(w.path, err)
		}
	}
	return w.parts, nil
}
