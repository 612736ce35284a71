package edit

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// mostHeld is the most bytes of new rows that a task keeps for the second pass, where they join the rows that are copied.
// Files of their own would be small, and each edit would leave the table with more.
const mostHeld = 32 << 20

// heldRows is what a task hands on in place of a part that it has written.
type heldRows []*vector.Batch

func (heldRows) Partition() []string { return nil }

// changeWriter takes the changes of one task.
type changeWriter struct {
	*Edit
	ctx    context.Context
	budget int64

	// New rows are held until they are too many. From then on all go to the writer.
	holding   heldRows
	heldBytes int64
	reserved  *memory.Reservation
	writer    table.Writer

	feedWriter table.Writer
	widener    widener
	changeType *vector.Vector

	flat         [RowColumns]*vector.Vector
	fresh, taken []int32
}

func newChangeWriter(ctx context.Context, e *Edit, budget int64) *changeWriter {
	if e.KeepsFeed() {
		budget /= 2
	}
	return &changeWriter{
		Edit: e, ctx: ctx, budget: budget, reserved: e.account.Reserve("the new rows of an edit"),
		widener: newWidener(e.spec.Schema), changeType: vector.New(types.StringType),
	}
}

func (w *changeWriter) Write(b *vector.Batch) (err error) {
	column := func(i int) *vector.Vector { return b.Cols[i].Flat(&w.flat[i]) }
	c := changes{
		clauses:   vector.Values[int32](column(ClauseColumn)),
		parts:     vector.Values[int32](column(PartColumn)),
		positions: vector.Values[int64](column(PositionColumn)),
	}
	if w.fresh, err = w.ledger.note(c, b.Live(), w.fresh[:0]); err != nil {
		return err
	}
	if w.KeepsFeed() {
		if err := w.record(b, c); err != nil {
			return err
		}
	}
	if rows := w.rowsOf(c, Action.Writes); len(rows) > 0 {
		return w.add(withRows(w.newColumns(b), b.Len, rows), b.Cols[PartColumn])
	}
	return nil
}

// rowsOf returns the fresh changes whose actions pass a test. They are good until the next call.
func (w *changeWriter) rowsOf(c changes, wanted func(Action) bool) []int32 {
	w.taken = w.taken[:0]
	for _, row := range w.fresh {
		if wanted(w.spec.Clauses[c.clauses[row]]) {
			w.taken = append(w.taken, row)
		}
	}
	return w.taken
}

func withRows(columns []*vector.Vector, length int, rows []int32) *vector.Batch {
	if len(rows) == length {
		rows = nil
	}
	return &vector.Batch{Cols: columns, Len: length, Sel: rows}
}

func (w *changeWriter) newColumns(b *vector.Batch) []*vector.Vector {
	return slices.Clip(b.Cols[len(b.Cols)-len(w.spec.Schema):])
}

func (w *changeWriter) oldColumns(b *vector.Batch) (columns []*vector.Vector, err error) {
	columns = make([]*vector.Vector, len(w.spec.Schema))
	copy(columns, b.Cols[RowColumns:][:len(w.target.Stored())])
	for i, old := range columns {
		if columns[i], err = w.widener.column(i, old, b.Len); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// add takes new rows, with the parts that they were in.
func (w *changeWriter) add(rows *vector.Batch, parts *vector.Vector) (err error) {
	if w.writer != nil {
		return w.writer.Write(rows)
	}
	kept := (&vector.Batch{Cols: append(rows.Cols, parts), Len: rows.Len, Sel: rows.Sel}).Clone()
	w.holding = append(w.holding, kept)
	w.heldBytes += kept.Size() + vector.OverheadOf(kept.Types()...)
	if w.heldBytes <= min(w.budget/2, mostHeld) && w.reserved.Fits(w.heldBytes) {
		return nil
	}
	if w.writer, err = w.transaction.NewWriter(w.ctx, w.budget); err != nil {
		return err
	}
	for _, b := range w.holding {
		if err := w.writer.Write(&vector.Batch{Cols: b.Cols[:len(rows.Cols)], Len: b.Len}); err != nil {
			return err
		}
	}
	w.holding = nil
	w.reserved.Release()
	return nil
}

// feedEntries lists the rows that the actions add to a feed.
var feedEntries = []struct {
	action     Action
	changeType string
	isOld      bool
}{
	{Delete, table.Deleted, true},
	{Update, table.BeforeUpdate, true},
	{Update, table.AfterUpdate, false},
	{Insert, table.Inserted, false},
}

// record writes the fresh changes to the feed.
func (w *changeWriter) record(b *vector.Batch, c changes) (err error) {
	for _, entry := range feedEntries {
		rows := w.rowsOf(c, func(a Action) bool { return a == entry.action })
		if len(rows) == 0 {
			continue
		}
		if w.feedWriter == nil {
			if w.feedWriter, err = w.feed.NewFeedWriter(w.ctx, w.budget); err != nil {
				return err
			}
		}
		var columns []*vector.Vector
		if !entry.isOld {
			columns = w.newColumns(b)
		} else if columns, err = w.oldColumns(b); err != nil {
			return err
		}
		w.changeType.Repeat(vector.OfStrings(types.StringType, entry.changeType), 0, b.Len)
		if err := w.feedWriter.Write(withRows(append(columns, w.changeType), b.Len, rows)); err != nil {
			return err
		}
	}
	return nil
}

func (w *changeWriter) Buffered() (bytes int64) {
	for _, writer := range [...]table.Writer{w.writer, w.feedWriter} {
		if writer != nil {
			bytes += writer.Buffered()
		}
	}
	return bytes
}

func (w *changeWriter) Finish() ([]table.Part, error) {
	parts := []table.Part{w.holding}
	for _, writer := range [...]table.Writer{w.writer, w.feedWriter} {
		if writer == nil {
			continue
		}
		written, err := writer.Finish()
		if err != nil {
			return nil, err
		}
		parts = append(parts, written...)
	}
	return parts, nil
}
