package lineage

import (
	"context"
	"runtime"
	"sync"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
	"github.com/gosql-engine/gosql/types"
)

// exchange is the output of a map stage. It outlasts the job, so that later ones can skip the stage.
type exchange struct {
	from       *Step
	detail     string
	columns    []types.DataType
	partitions int
	fill       func(context.Context, *stage, *shuffle.Output) error

	writing chan struct{} // a lock
	written *event.Write
	output  *held
}

// newExchange makes s read an exchange, whose output goes once it is unreachable or the session stops.
func (s *Step) newExchange(from *Step, detail string, partitions int) *exchange {
	x := &exchange{from: from, detail: detail, columns: encoded, partitions: partitions, writing: make(chan struct{}, 1), output: &held{}}
	freeWith(x, s.engine, x.output.close)
	s.wide = append(s.wide, x)
	return x
}

// freeWith calls free, which must not refer to the owner, when that is unreachable or the session stops.
func freeWith[T any](owner *T, e *engine.Engine, free func()) {
	runtime.AddCleanup(owner, func(cancel func() bool) {
		if cancel() {
			free()
		}
	}, e.AfterStop(free))
}

func (x *exchange) write(ctx context.Context, s *stage) error {
	output := newOutput(s.job.engine, x.columns, x.from.partitions, x.partitions, &s.spilled)
	defer func() {
		if output != nil {
			output.Release()
		}
	}()
	if err := x.fill(ctx, s, output); err != nil {
		return err
	}
	x.written = &event.Write{Detail: x.detail, Rows: output.Rows(), Sizes: output.Sizes()}
	for _, size := range x.written.Sizes {
		x.written.Bytes += size
	}
	s.Write = x.written
	x.output.set(output)
	output = nil
	return nil
}

// mapTasks returns a fill that runs a task on each partition of the input.
func mapTasks[T any](
	c codec.Codec[T], task func(t *Task, partition int, w *writer[T]) error,
) func(context.Context, *stage, *shuffle.Output) error {
	return func(ctx context.Context, s *stage, output *shuffle.Output) error {
		return s.run(ctx, 0, func(t *Task, partition int) error {
			output.DropTask(partition)
			w := newWriter(c, output, partition)
			if err := task(t, partition, w); err != nil {
				return err
			}
			return w.end()
		})
	}
}

// readExchange gives the elements of a span of x.
func readExchange[T any](t *Task, x *exchange, c codec.Codec[T], span physical.Span, emit func(T) error) error {
	defer runtime.KeepAlive(x)
	return x.output.use(func(output *shuffle.Output) error { return read(t, output, c, span, emit) })
}

func partitionSpan(p int) physical.Span { return physical.Span{From: p, To: p + 1} }

func taskSpan(from, to int) physical.Span { return physical.Span{To: 1, FirstTask: from, EndTask: to} }

// held keeps an output until it is closed and its last reader has left, since its memory is not the collector's.
type held struct {
	mu      sync.Mutex
	output  *shuffle.Output
	readers int
	closed  bool
}

func (h *held) change(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if change(); h.closed && h.readers == 0 && h.output != nil {
		h.output.Release()
		h.output = nil
	}
}

func (h *held) set(output *shuffle.Output) { h.change(func() { h.output = output }) }

func (h *held) close() { h.change(func() { h.closed = true }) }

func (h *held) present() (present bool) {
	h.change(func() { present = h.output != nil })
	return present
}

func (h *held) use(read func(*shuffle.Output) error) error {
	var output *shuffle.Output
	h.change(func() { output, h.readers = h.output, h.readers+1 })
	defer h.change(func() { h.readers-- })
	if output == nil {
		return types.Errorf("INVALID_HANDLE.SESSION_CLOSED", "the session that held a shuffle's output has been stopped")
	}
	return read(output)
}
