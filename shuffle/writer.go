package shuffle

import (
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// A block is cut at either size: small enough to be ordered in cache, large
// enough that each of 200 partitions gets a run worth reading.
const (
	blockRows       = 32 << 10
	mostBlockBytes  = 4 << 20
	leastBlockBytes = 1 << 20 // where memory is short
)

// Writer writes the output of the map tasks that one goroutine runs.
type Writer struct {
	output  *Output
	task    int
	staged  *vector.Batch
	targets []int32 // the partition of each staged row
	order   []int32

	segment        *vector.Batch
	plain, encoded []byte
}

// NewWriter returns a writer. Each task's rows go between Begin and End.
func (o *Output) NewWriter() *Writer {
	return &Writer{output: o, staged: vector.NewRecycled(o.columns)}
}

// Recycle gives up the writer's buffers for reuse, after End.
func (w *Writer) Recycle() { w.staged.Recycle() }

// Begin starts a map task's output.
func (w *Writer) Begin(task int) {
	w.task, w.targets = task, w.targets[:0]
	w.staged.Reset()
}

// Write adds the live rows of b, each to its partition in targets. A writer
// that is always given nil puts all in partition 0.
func (w *Writer) Write(b *vector.Batch, targets []int32) error {
	if !vector.ReachesOver(b.Cols, b.Len, w.output.blockBytes) {
		return w.add(b, targets)
	}
	// A block is copied several times on its way to the file and back, so it must not take all of a large batch.
	for rows := b.Live(); len(rows) > 0; {
		n, _ := vector.FirstWithin(b.Cols, rows, w.output.blockBytes)
		own := targets[:min(n, len(targets))]
		if err := w.add(&vector.Batch{Cols: b.Cols, Len: b.Len, Sel: rows[:n]}, own); err != nil {
			return err
		}
		rows, targets = rows[n:], targets[len(own):]
	}
	return nil
}

func (w *Writer) add(b *vector.Batch, targets []int32) error {
	w.staged.Append(b)
	w.targets = append(w.targets, targets...)
	if w.staged.Len < blockRows && w.staged.Used() < w.output.blockBytes {
		return nil
	}
	return w.End()
}

// End hands over what has been written.
func (w *Writer) End() error {
	if w.staged.Len == 0 {
		return nil
	}
	defer w.Begin(w.task)
	b := block{len: w.staged.Len, bytes: w.staged.Used()}
	if len(w.targets) > 0 {
		b.starts = make([]int32, w.output.partitions+1)
		w.order = vector.Resize(w.order, len(w.targets))
		orderByTarget(w.targets, b.starts, w.order)
		w.staged.Sel = w.order
	}
	if memory := w.output.Memory.Block(w.staged.PackedSize(), w.output.overhead); memory != nil {
		b.rows = w.staged.Pack(memory)
	} else if err := w.spill(&b); err != nil {
		return err
	}
	w.output.tasks[w.task] = append(w.output.tasks[w.task], b)
	return nil
}

// spill writes the staged rows to the output's file, a segment for each partition that has any.
func (w *Writer) spill(b *block) error {
	order := w.staged.Live()
	w.encoded, b.segments = w.encoded[:0], make([]uint32, w.output.partitions+1)
	for p := range w.output.partitions {
		if from, to := b.span(p, p+1); from < to {
			w.plain = w.segmentOf(order[from:to]).Encode(w.plain[:0])
			w.encoded = spill.AppendSegment(w.encoded, w.plain)
		}
		b.segments[p+1] = uint32(len(w.encoded))
	}
	var err error
	b.offset, err = w.output.file.Append(w.output.Dir, w.encoded)
	w.output.Spilled.Add(int64(len(w.encoded)))
	return err
}

// segmentOf returns the staged rows of one partition, without a selection.
func (w *Writer) segmentOf(rows []int32) *vector.Batch {
	if len(rows) == w.staged.Len { // They are then in the order that they came.
		return &vector.Batch{Cols: w.staged.Cols, Len: w.staged.Len}
	}
	if w.segment == nil {
		w.segment = vector.NewBatch(w.output.columns)
	}
	w.staged.Sel = rows
	w.segment.Reset()
	w.segment.Append(w.staged)
	return w.segment
}

// orderByTarget is a counting sort. It lists the rows in order, and fills in where each partition starts.
func orderByTarget(targets, starts, order []int32) {
	next := starts[1:]
	for _, target := range targets {
		next[target]++
	}
	var at int32
	for p, count := range next {
		next[p], at = at, at+count
	}
	for i, target := range targets {
		order[next[target]] = int32(i)
		next[target]++
	}
}

// Partitioner assigns rows to partitions, for one goroutine. What it returns is good until the next call.
type Partitioner struct {
	Count int
	// Seed, if not 0, spreads rows that another seed put in one partition.
	Seed    uint64
	hashes  []uint64
	targets []int32
}

// ByHash assigns the rows of flat key columns. It uses the high half of the hash, and hash tables the low.
func (p *Partitioner) ByHash(keys []*vector.Vector) []int32 {
	p.hashes, p.targets = vector.Resize(p.hashes, keys[0].Len), vector.Resize(p.targets, keys[0].Len)
	kernel.Hash(keys, p.hashes)
	for i, h := range p.hashes {
		if p.Seed != 0 {
			h = kernel.Mix(h + p.Seed)
		}
		p.targets[i] = int32(h >> 32 * uint64(p.Count) >> 32)
	}
	return p.targets
}

// InTurn deals out n rows, the first of which is number first.
func (p *Partitioner) InTurn(first, n int) []int32 {
	p.targets = vector.Resize(p.targets, n)
	for i := range p.targets {
		p.targets[i] = int32((first + i) % p.Count)
	}
	return p.targets
}
