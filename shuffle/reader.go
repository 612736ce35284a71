package shuffle

import (
	"context"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// Reader reads partitions of an Output, for one goroutine.
type Reader struct {
	output    *Output
	batchSize int
	view      vector.Batch
	pending   *vector.Batch

	segment        *vector.Batch
	encoded, plain []byte
}

// NewReader returns a reader that gives about batchSize rows at a time.
func (o *Output) NewReader(batchSize int) *Reader {
	return &Reader{output: o, batchSize: batchSize, pending: vector.NewBatch(o.columns)}
}

// Read gives the rows of a span as flat batches with no selection. The rows of
// each partition come in the order that they were written, task by task.
func (r *Reader) Read(s physical.Span, emit func(*vector.Batch) error) error {
	tasks := r.output.tasks
	if s.EndTask > 0 {
		tasks = tasks[s.FirstTask:s.EndTask]
	}
	r.pending.Reset()
	for _, blocks := range tasks {
		if err := r.passBlocks(blocks, s, emit); err != nil {
			return err
		}
	}
	return r.flush(emit)
}

// ReadRows is Read for the rows from up to to of an output of one partition.
func (r *Reader) ReadRows(from, to int64, emit func(*vector.Batch) error) error {
	var blocks []block
	var at, end int64 // the first row of those, and the end of the blocks so far
	for _, own := range r.output.tasks {
		for _, b := range own {
			if end += int64(b.len); end <= from {
				at = end
			} else if max(end-int64(b.len), from) < to {
				blocks = append(blocks, b)
			}
		}
	}
	var view vector.Batch
	return r.readBlocks(blocks, physical.Span{To: 1}, func(b *vector.Batch) error {
		first, last := max(from-at, 0), min(to-at, int64(b.Len))
		if at += int64(b.Len); first >= last {
			return nil
		}
		view.View(b, int(first), int(last))
		return emit(&view)
	})
}

// readBlocks is Read for some blocks.
func (r *Reader) readBlocks(blocks []block, s physical.Span, emit func(*vector.Batch) error) error {
	r.pending.Reset()
	if err := r.passBlocks(blocks, s, emit); err != nil {
		return err
	}
	return r.flush(emit)
}

func (r *Reader) passBlocks(blocks []block, s physical.Span, emit func(*vector.Batch) error) (err error) {
	for _, b := range blocks {
		if b.rows == nil {
			err = r.load(b, s, emit)
		} else {
			first, end := b.span(s.From, s.To)
			err = r.pass(b.rows, first, end, emit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load passes on the rows of a span from a block that is in the file.
func (r *Reader) load(b block, s physical.Span, emit func(*vector.Batch) error) (err error) {
	start := b.segments[s.From]
	if r.encoded = vector.Resize(r.encoded, int(b.segments[s.To]-start)); len(r.encoded) == 0 {
		return nil
	}
	if r.segment == nil {
		r.segment = vector.NewBatch(r.output.columns)
	}
	if err := r.output.file.Read(r.encoded, b.offset+int64(start)); err != nil {
		return err
	}
	for p := s.From; p < s.To; p++ {
		segment := r.encoded[b.segments[p]-start : b.segments[p+1]-start]
		if len(segment) == 0 {
			continue
		}
		if r.plain, err = r.output.file.Decode(r.segment, segment, r.plain); err != nil {
			return err
		}
		if err := r.pass(r.segment, 0, r.segment.Len, emit); err != nil {
			return err
		}
	}
	return nil
}

// pass emits a long run of rows where it lies, and packs short ones together.
func (r *Reader) pass(rows *vector.Batch, first, end int, emit func(*vector.Batch) error) error {
	if first == end {
		return nil
	}
	long := 8*(end-first) >= r.batchSize
	if long || r.pending.Len+end-first > r.batchSize {
		if err := r.flush(emit); err != nil {
			return err
		}
	}
	if long {
		return rows.Chunks(&r.view, first, end, r.batchSize, emit)
	}
	r.view.View(rows, first, end)
	if r.pending.Append(&r.view); r.pending.Used() >= r.output.blockBytes {
		return r.flush(emit)
	}
	return nil
}

func (r *Reader) flush(emit func(*vector.Batch) error) error {
	if r.pending.Len == 0 {
		return nil
	}
	defer r.pending.Reset()
	return emit(r.pending)
}

// readAll calls f on all rows of o, in the order of the map tasks.
func (o *Output) readAll(ctx context.Context, f func(*vector.Batch)) error {
	return o.NewReader(blockRows).Read(physical.Span{To: o.partitions}, func(b *vector.Batch) error {
		f(b)
		return context.Cause(ctx)
	})
}
