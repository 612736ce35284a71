package exec

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// contest drops the rows that cannot be among the first of their group. It holds no rows, only the least sort
// words of each group, which stay good from task to task. It gives up where too few rows lose.
type contest struct {
	op        *physical.Contenders
	key       int
	order     kernel.Order
	groupKeys []int
	threshold *threshold // or nil
	memory    *memory.Reservation

	table  *hashtable.Groups // nil without groupKeys
	bounds []uint64          // by group: a row with a greater word has lost
	best   [][]uint64        // by group: some words up to its bound, among them the least
	held   int64             // the room in best

	seen, passed int64
	givenUp      bool

	flat         *vector.Vector
	picked       []*vector.Vector
	words        []uint64
	groups, rows []int32
}

func (w *worker) contenders(n *physical.Node, op *physical.Contenders, input operator) operator {
	c := &contest{
		op: op, key: placeOf(op.Key.Expr, n.Columns), order: ordersOf([]expr.SortKey{op.Key})[0],
		groupKeys: placesOf(op.PartitionBy, n.Columns), memory: w.memory.Reserve("a top-N"),
	}
	if len(c.groupKeys) > 0 {
		c.table, c.picked = hashtable.NewGroups(expr.Types(op.PartitionBy)), vector.NewBatch(expr.Types(op.PartitionBy)).Cols
	}
	if op.Threshold != nil {
		c.threshold = w.filters.threshold(op.Threshold)
	}
	w.recycleLater(c.giveUp)
	var out vector.Batch
	return eachBatch(input, func(b *vector.Batch, emit emitFunc) error {
		if c.givenUp {
			return emit(b)
		}
		if out = *b; c.judge(b) < b.Rows() {
			out.Sel = c.rows
		}
		if !c.pays() {
			c.giveUp()
		}
		return emit(&out)
	})
}

// judge sets c.rows to the live rows of b that have not lost, and returns how many they are.
func (c *contest) judge(b *vector.Batch) int {
	live := b.Live()
	c.words, c.rows = vector.Resize(c.words, len(live)), vector.Resize(c.rows, len(live))
	kernel.Words(b.Cols[c.key].Flat(&c.flat), c.order, live, c.words)
	c.findGroups(b)
	words, groups, bounds := c.words, c.groups[:len(c.words)], c.bounds
	// In a batch that is in the opposite order, each row would beat all before it.
	k, step := 0, 1
	if last := len(words) - 1; words[last] < words[0] {
		k, step = last, -1
	}
	for ; uint(k) < uint(len(words)); k += step {
		if words[k] < bounds[groups[k]] {
			c.enter(groups[k], words[k])
		}
	}
	n := 0
	for k, word := range words {
		c.rows[n] = live[k]
		n += kernel.Bit(word <= bounds[groups[k]])
	}
	c.rows, c.seen, c.passed = c.rows[:n], c.seen+int64(len(live)), c.passed+int64(n)
	return n
}

func (c *contest) findGroups(b *vector.Batch) {
	c.groups = vector.Resize(c.groups, b.Rows())
	count := 1
	if c.table != nil {
		for k, place := range c.groupKeys {
			c.picked[k].Pick(b.Cols[place], b.Sel)
		}
		c.table.Insert(c.picked, c.groups)
		count = c.table.Len()
	}
	for len(c.bounds) < count {
		c.bounds, c.best = append(c.bounds, math.MaxUint64), append(c.best, nil)
	}
}

// enter notes a word. Once a group has twice as many as count, the greater half goes.
func (c *contest) enter(group int32, word uint64) {
	room := cap(c.best[group])
	c.best[group] = append(c.best[group], word)
	best, top := c.best[group], int(c.op.Top)
	c.held += int64(cap(best) - room)
	if len(best) < 2*top {
		return
	}
	if c.op.Distinct {
		slices.Sort(best)
		if best = slices.Compact(best); len(best) < top {
			c.best[group] = best
			return
		}
	} else {
		selectNth(best, top-1)
	}
	c.best[group], c.bounds[group] = best[:top], best[top-1]
	if c.threshold != nil {
		c.threshold.narrow(c.order.IntegerOf(best[top-1]), c.order.Descending)
	}
}

// selectNth moves the word that has index n in their order there, with none greater before it.
func selectNth(words []uint64, n int) {
	for tries := 2 * bits.Len(uint(len(words))); len(words) > 12 && tries > 0; tries-- {
		pivot, less := words[len(words)/2], 0
		for i, word := range words {
			words[i], words[less] = words[less], word
			less += kernel.Bit(word < pivot)
		}
		if less == 0 {
			break // Many may equal the pivot, which a sort copes with.
		}
		if n < less {
			words = words[:less]
		} else {
			words, n = words[less:], n-less
		}
	}
	slices.Sort(words)
}

// pays reports whether the contest is small, and drops enough rows or may yet do so.
func (c *contest) pays() bool {
	const mostGroups, trialRows, groupBytes = 1 << 16, 1 << 17, 32
	groups := int64(len(c.bounds))
	size := 8*c.held + groupBytes*groups
	if c.table != nil {
		size += c.table.Size()
	}
	onTrial := c.seen < trialRows+16*c.op.Top*groups
	return groups <= mostGroups && (onTrial || 4*c.passed < 3*c.seen) && c.memory.Fits(size)
}

func (c *contest) giveUp() {
	if c.table != nil {
		c.table.Recycle()
	}
	c.givenUp, c.table, c.bounds, c.best = true, nil, nil, nil
	c.memory.Release()
}
