package lineage

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
	"github.com/gosql-engine/gosql/types"
)

// encoded is the columns of a batch of elements: a row has the bytes of one.
var encoded = []types.DataType{types.BinaryType}

const (
	batchRows  = 1024
	batchBytes = 64 << 10
)

// encoder gathers elements in a batch.
type encoder[T any] struct {
	codec codec.Codec[T]
	batch *vector.Batch
	value T // lends an address, so that no element escapes to the heap
}

func newEncoder[T any](c codec.Codec[T]) encoder[T] {
	return encoder[T]{codec: c, batch: vector.NewBatch(encoded)}
}

func (e *encoder[T]) add(value T) (full bool) {
	column := e.batch.Cols[0]
	e.value = value
	column.EndBytes(column.Grow(1), e.codec.Append(column.Bytes, &e.value))
	e.batch.Len++
	return e.batch.Len == batchRows || len(column.Bytes) >= batchBytes
}

func decode[T any](t *Task, c codec.Codec[T], b *vector.Batch, emit func(T) error) error {
	var value T
	for i := range b.Len {
		if err := t.check(); err != nil {
			return err
		}
		c.Decode(b.Cols[0].BytesAt(i), &value)
		if err := emit(value); err != nil {
			return err
		}
	}
	return nil
}

// writer writes one task's elements to an output.
type writer[T any] struct {
	encoder[T]
	to      *shuffle.Writer
	targets []int32
}

func newWriter[T any](c codec.Codec[T], output *shuffle.Output, task int) *writer[T] {
	w := &writer[T]{encoder: newEncoder(c), to: output.NewWriter()}
	w.to.Begin(task)
	return w
}

func (w *writer[T]) write(value T, partition int) error {
	if w.targets = append(w.targets, int32(partition)); w.add(value) {
		return w.flush()
	}
	return nil
}

func (w *writer[T]) flush() error {
	err := w.to.Write(w.batch, w.targets)
	w.batch.Reset()
	w.targets = w.targets[:0]
	return err
}

// end hands over what has been written. More may follow.
func (w *writer[T]) end() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.to.End()
}

func read[T any](t *Task, output *shuffle.Output, c codec.Codec[T], span physical.Span, emit func(T) error) error {
	return output.NewReader(batchRows).Read(span, func(b *vector.Batch) error { return decode(t, c, b, emit) })
}
