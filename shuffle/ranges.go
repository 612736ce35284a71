package shuffle

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// Bounds cuts an ordering into ranges that hold about as many rows each.
type Bounds struct {
	// Ties gives the rows that equal bound k the partition 2k+1, and range k the
	// partition 2k. Every range is then smaller than the whole, however often a key repeats.
	Ties bool

	keys  []int          // the columns that order the rows
	upper *kernel.Ladder // the last key of each range but the last
}

func (b *Bounds) keysOf(rows *vector.Batch) []*vector.Vector {
	keys := make([]*vector.Vector, len(b.keys))
	for k, i := range b.keys {
		keys[k] = rows.Cols[i]
	}
	return keys
}

// MostRanges returns how many ranges o is worth cutting into. Each block should give a range a long run of rows.
func (o *Output) MostRanges(workers int) int64 {
	const leastRun, largestRange, perWorker = 256, 16 << 20, 4
	var blocks, bytes int64
	for _, b := range slices.Concat(o.tasks...) {
		blocks, bytes = blocks+1, bytes+b.bytes
	}
	return max(o.Rows()/(max(blocks, 1)*leastRun), bytes/largestRange, int64(perWorker*workers))
}

// Sample returns the bounds of up to count ranges over the given columns of o, which must hold a row or more.
// Very large keys give fewer ranges, since few of them can be held.
func (o *Output) Sample(ctx context.Context, keys []int, orders []kernel.Order, count int) (*Bounds, error) {
	const perRange = 100 // samples; the sizes of ranges then differ by about a tenth
	bounds, shares := &Bounds{keys: keys}, o.sharesToSample()
	step, samples := max(int(o.Rows())/(perRange*count), 1), make([]*vector.Batch, len(shares))
	err := parallel.Each(ctx, len(shares), func(ctx context.Context, i int) (err error) {
		samples[i], err = o.sample(ctx, shares[i], bounds, step, 4*o.blockBytes/int64(len(shares)))
		return err
	})
	if err != nil {
		return nil, err
	}
	sample := samples[0]
	for _, more := range samples[1:] {
		sample.Append(more)
	}
	order, err := kernel.Sort(ctx, sample.Cols, orders, sample.Len)
	if err != nil {
		return nil, err
	}
	count = min(count, len(order)+1)
	sample.Sel = make([]int32, count-1)
	for p := range sample.Sel {
		sample.Sel[p] = order[max((p+1)*len(order)/count-1, 0)]
	}
	bounds.upper = kernel.NewLadder(sample.Clone().Cols, orders)
	return bounds, nil
}

// sharesToSample divides the blocks among goroutines, if some must be read from the file and their rows are small.
func (o *Output) sharesToSample() [][]block {
	const mostShares, smallRow = 32, 4 << 10
	blocks := slices.Concat(o.tasks...)
	isSpilled := func(b block) bool { return b.rows == nil }
	hasLargeRows := func(b block) bool { return b.bytes > smallRow*int64(b.len) }
	if !slices.ContainsFunc(blocks, isSpilled) || slices.ContainsFunc(blocks, hasLargeRows) {
		return [][]block{blocks}
	}
	return slices.Collect(slices.Chunk(blocks, len(blocks)/mostShares+1))
}

// sample returns the keys of the first row of some blocks, and then of about one in so many, or fewer to keep within a size.
func (o *Output) sample(ctx context.Context, blocks []block, of *Bounds, step int, most int64) (*vector.Batch, error) {
	sample, next := &vector.Batch{Cols: of.keysOf(vector.NewBatch(o.columns))}, 0
	err := o.NewReader(blockRows).readBlocks(blocks, physical.Span{To: o.partitions}, func(b *vector.Batch) error {
		// Uneven steps keep a period in the data from hiding part of it.
		for ; next < b.Len; next += 1 + int(kernel.Mix(uint64(sample.Len))%uint64(2*step-1)) {
			for k, i := range of.keys {
				sample.Cols[k].AppendRow(b.Cols[i], next)
			}
			if sample.Len++; sample.Len > 1 && sample.Used() > most {
				sample, step = everyOther(sample), 2*step
			}
		}
		next -= b.Len
		return context.Cause(ctx)
	})
	return sample, err
}

// everyOther returns a copy of half the rows, among them the last.
func everyOther(rows *vector.Batch) *vector.Batch {
	for i := (rows.Len + 1) % 2; i < rows.Len; i += 2 {
		rows.Sel = append(rows.Sel, int32(i))
	}
	return rows.Clone()
}

// Recut gives an output of one partition so many. It cannot be read until all its tasks have been spread.
func (o *Output) Recut(partitions int) { o.partitions = partitions }

// Spread moves the rows of one map task of w's output to their ranges. Blocks in memory are ordered where they lie.
func (b *Bounds) Spread(ctx context.Context, task int, w *Writer) error {
	o := w.output
	blocks, reader := o.tasks[task], o.NewReader(blockRows)
	o.tasks[task] = nil
	w.Begin(task)
	var targets []int32
	for _, old := range blocks {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if old.rows == nil {
			if err := reader.readBlocks([]block{old}, physical.Span{To: 1}, func(rows *vector.Batch) error {
				targets = b.targetsOf(rows, targets)
				return w.Write(rows, targets)
			}); err != nil {
				return err
			}
			continue
		}
		if err := w.End(); err != nil {
			return err
		}
		targets = b.targetsOf(old.rows, targets)
		old.starts, w.order = make([]int32, o.partitions+1), vector.Resize(w.order, old.len)
		if orderByTarget(targets, old.starts, w.order); !slices.IsSorted(targets) {
			w.reorder(old.rows)
		}
		o.tasks[task] = append(o.tasks[task], old)
	}
	return w.End()
}

// targetsOf returns the partition of each row, in the memory of targets.
func (b *Bounds) targetsOf(rows *vector.Batch, targets []int32) []int32 {
	targets = vector.Resize(targets, rows.Len)
	if b.upper.Place(b.keysOf(rows), targets); !b.Ties {
		for i := range targets {
			targets[i] >>= 1
		}
	}
	return targets
}

// reorder puts rows in w.order.
func (w *Writer) reorder(rows *vector.Batch) {
	if w.segment == nil {
		w.segment = vector.NewBatch(w.output.columns)
	}
	for i, column := range rows.Cols {
		w.segment.Cols[i].Gather(column, w.order)
		overwrite(column, w.segment.Cols[i])
	}
}

// overwrite gives v the rows that were gathered from it. Its strings and list elements stay where they are.
func overwrite(v, gathered *vector.Vector) {
	copy(v.Data, gathered.Data)
	copy(v.Nulls, gathered.Nulls)
	if v.Layout == vector.Struct {
		for k, kid := range v.Kids {
			overwrite(kid, gathered.Kids[k])
		}
	}
}
