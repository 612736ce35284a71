package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// Where a batch has few groups, neighbouring rows often share one, and each update waits for the one before it
// to reach memory. So the rows are listed by group once, and each aggregate totals a list in registers.
const (
	fewGroups = 64
	// mostListed bounds the room for the lists, each of which could take the whole batch.
	mostListed = 1 << 18
)

// rowLists has the rows of a batch by group.
type rowLists struct {
	rows  []int32
	lists [][]int32
}

// list returns the rows of each of so many groups, in order, or nil if that would not pay.
func (l *rowLists) list(groups []int32, total int) [][]int32 {
	const cacheLine = 16 // Lists that start a power of two apart would compete for a place in the cache.
	stride := len(groups) + cacheLine
	if total > fewGroups || len(groups) < 8*total || total*stride > mostListed {
		return nil
	}
	l.rows = vector.Resize(l.rows, total*stride)
	var ends [fewGroups]int32
	for group := range total {
		ends[group] = int32(group * stride)
	}
	rows := l.rows
	for i, group := range groups {
		end := &ends[group&(fewGroups-1)]
		rows[*end] = int32(i)
		*end++
	}
	l.lists = l.lists[:0]
	for group, end := range ends[:total] {
		l.lists = append(l.lists, rows[group*stride:end])
	}
	return l.lists
}

// listRows returns the rows by group if there are few groups, and several aggregates that gain from that.
func (a *aggregator) listRows(groups []int32, total int) [][]int32 {
	if a.keys == 0 || a.phase == physical.Final || total > fewGroups {
		return nil
	}
	takers := 0
	for _, f := range a.inputs {
		takers += kernel.Bit(f.takesLists())
	}
	if takers < 3 {
		return nil
	}
	return a.byGroup.list(groups, total)
}

func (f *aggregateInput) takesLists() bool {
	_, ok := f.Accumulator.(expr.ListAccumulator)
	return ok && f.filter == nil && f.seen == nil
}

func (f *aggregateInput) addLists(values []*vector.Vector, lists [][]int32) {
	f.args = pick(f.args, values, f.places)
	accumulator := f.Accumulator.(expr.ListAccumulator)
	for group, rows := range lists {
		accumulator.UpdateGroup(group, rows, f.args)
	}
}
