package table

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Write is the rows of one query on their way into a sink. Tasks hand in their parts, and Commit adds them all.
type Write struct {
	*Sink
	intent      Intent
	static      []string
	transaction Transaction

	mu      sync.Mutex
	written map[int][]Part // by task
	rows    int64
}

// BeginWrite starts a write, or returns [ErrSkipped]. It must come before the snapshots
// that the rows are read from, so that a table which is rewritten from itself loses no other write.
func BeginWrite(ctx context.Context, scope *Scope, sink *Sink, intent Intent) (*Write, error) {
	intent.Exclusive = intent.Exclusive || intent.IfNotExists
	transaction, err := sink.Begin(ctx, scope, intent)
	if err != nil {
		return nil, err
	}
	w := &Write{Sink: sink, intent: intent, static: sink.Values(intent.Static), transaction: transaction}
	w.written = map[int][]Part{}
	if !intent.IfNotExists {
		return w, nil
	}
	there, err := transaction.Parts(ctx, [][]string{w.static})
	if err != nil || len(there) > 0 {
		return nil, cmp.Or(err, ErrSkipped)
	}
	return w, nil
}

// Task runs one task of the write: fill gives rows to the writer. Many may run at once.
func (w *Write) Task(ctx context.Context, task int, budget int64, fill func(Writer) error) error {
	writer, err := w.transaction.NewWriter(context.WithValue(ctx, taskKey{}, task), budget)
	if err != nil {
		return err
	}
	counted := &countingWriter{Writer: writer}
	if err := fill(counted); err != nil {
		return err
	}
	parts, err := writer.Finish()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written[task] = parts
	w.rows += counted.rows
	return err
}

type taskKey struct{}

// TaskOf returns the number of the task whose writer has a context, or 0. The parts are added in that order.
func TaskOf(ctx context.Context) int {
	task, _ := ctx.Value(taskKey{}).(int)
	return task
}

type countingWriter struct {
	Writer
	rows int64
}

func (c *countingWriter) Write(b *vector.Batch) error {
	c.rows += int64(b.Rows())
	return c.Writer.Write(b)
}

// Rows returns how many rows the tasks have written. It comes after the last of them.
func (w *Write) Rows() int64 { return w.rows }

// Commit adds what the tasks wrote, in their order, and removes what that replaces.
func (w *Write) Commit(ctx context.Context) (err error) {
	var change Change
	for _, task := range slices.Sorted(maps.Keys(w.written)) {
		change.Add = append(change.Add, w.written[task]...)
	}
	isOnePartition := len(w.static) == len(w.PartitionBy)
	if w.intent.Mode == Overwrite {
		replaced := [][]string{w.static}
		if w.Dynamic && !isOnePartition {
			replaced = Partitions(change.Add)
		}
		change.Remove, err = w.transaction.Parts(ctx, replaced)
		if err != nil {
			return err
		}
	}
	if isOnePartition && change.Add == nil {
		change.Add = []Part{EmptyPartition(w.static)}
	}
	return w.transaction.Commit(ctx, change)
}

// Partitions returns the values of the partitions that parts lie in, each once.
func Partitions(parts []Part) (partitions [][]string) {
	seen := map[string]bool{}
	for _, part := range parts {
		key := PartitionKey(part.Partition())
		if !seen[key] {
			seen[key] = true
			partitions = append(partitions, part.Partition())
		}
	}
	return partitions
}
