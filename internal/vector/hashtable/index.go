package hashtable

import (
	"context"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Index finds the rows that have a key, as a join or IN needs. Once built, it is safe for many goroutines.
type Index struct {
	// Next has, for each row, the next with the same key, or Missing. It is nil if keys are unique.
	Next []int32
	// Set is the keys, if they are one integer column in which NULL matches nothing.
	Set *IntSet

	nullSafe []bool
	first    []int32 // by the number of a key, its first row
	// A key's number is its rank in Set if that is exact, and otherwise its group.
	before  []int32
	grouper *Grouper
}

// step is the rows that are indexed at a time.
const step = 4096

// NewIndex indexes the rows of flat key columns. A NULL matches nothing, except
// in a column that is marked in nullSafe.
func NewIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool) (*Index, error) {
	return newIndex(ctx, keys, nullSafe, false)
}

// NewSharedIndex is NewIndex on all the workers that are free. The keys must not change while the index is
// in use. Its table is sized by the rows rather than by the distinct keys, as [SharedSize] says.
func NewSharedIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool) (*Index, error) {
	return newIndex(ctx, keys, nullSafe, true)
}

func newIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool, shared bool) (_ *Index, err error) {
	x, n := &Index{nullSafe: nullSafe}, keys[0].Len
	numbers := make([]int32, n)
	var count int // of the numbers that a key can have
	var values []int64
	if len(keys) == 1 && keys[0].Layout.IsInteger() && (!nullSafe[0] || keys[0].Nulls == nil) {
		values = kernel.Int64s(keys[0], &values)
		x.Set, x.nullSafe = NewIntSet(values, keys[0].Nulls), []bool{false}
	}
	switch {
	case x.Set != nil && x.Set.Exact:
		x.before, count = x.Set.ranks()
		if shared {
			err = eachRun(ctx, n, func(_ *Probe, from, to int) { x.rankRows(keys[0], values, numbers, from, to) })
		} else {
			x.rankRows(keys[0], values, numbers, 0, n)
		}
	case shared:
		x.grouper, err = groupShared(ctx, keys, numbers)
		count = n
	default:
		x.grouper, err = groupAll(ctx, keys, numbers)
		count = x.grouper.Len()
	}
	if err != nil {
		return nil, err
	}
	x.chain(numbers, count)
	return x, nil
}

// rankRows sets the numbers of some rows of a key whose set is exact. Values are the key's, as int64s.
func (x *Index) rankRows(key *vector.Vector, values []int64, numbers []int32, from, to int) {
	for i := from; i < to; i++ {
		numbers[i] = Missing
		if !key.IsNull(i) {
			numbers[i] = x.Set.rank(x.before, values[i])
		}
	}
}

// groupAll returns a table of flat keys of any length, and sets the group of each row.
func groupAll(ctx context.Context, keys []*vector.Vector, groups []int32) (*Grouper, error) {
	columns := make([]types.DataType, len(keys))
	for k, key := range keys {
		columns[k] = key.Type
	}
	g := NewGrouper(columns)
	if g.packed == nil {
		g.reserve(min(len(groups), 1<<20)) // Most build keys are unique.
	}
	part := vector.NewBatch(columns).Cols
	for from := 0; from < len(groups) && ctx.Err() == nil; from += step {
		to := min(from+step, len(groups))
		for k, key := range keys {
			part[k].Slice(key, from, to)
		}
		g.Insert(part, groups[from:to])
	}
	return g, context.Cause(ctx)
}

// chain links the rows of each key in ascending order. It takes over numbers as Next.
func (x *Index) chain(numbers []int32, count int) {
	x.first = make([]int32, count)
	vector.Fill(x.first, Missing)
	for i := len(numbers) - 1; i >= 0; i-- {
		if number := numbers[i]; number != Missing {
			numbers[i], x.first[number] = x.first[number], int32(i)
			if numbers[i] != Missing {
				x.Next = numbers
			}
		}
	}
}

// Recycle gives up the index's memory for reuse. Nothing may use the index afterwards.
func (x *Index) Recycle() {
	if x.grouper != nil {
		x.grouper.Recycle()
	}
}

// Size returns the bytes that the index holds.
func (x *Index) Size() int64 {
	size := int64(4 * (len(x.Next) + len(x.first) + len(x.before)))
	if x.Set != nil {
		size += x.Set.Size()
	}
	if x.grouper != nil {
		size += x.grouper.Size()
	}
	return size
}

// Lookup returns the rows of keys that have a match, in order, and the first
// match of each. Both lie in p, and the caller may write them.
func (x *Index) Lookup(p *Probe, keys []*vector.Vector) (rows, matches []int32) {
	n := keys[0].Len
	p.rows, p.matches = vector.Resize(p.rows, n), vector.Resize(p.matches, n)
	if x.grouper == nil {
		key := p.flatten(keys)[0]
		rows = x.Set.Select(key, vector.Sequence(n), p.rows)
		values := kernel.Int64s(key, &p.words)
		for k, i := range rows {
			p.matches[k] = x.first[x.Set.rank(x.before, values[i])]
		}
		return rows, p.matches[:len(rows)]
	}
	x.grouper.Find(p, keys, p.matches)
	found := 0
	for i, group := range p.matches {
		p.rows[found] = int32(i)
		found += kernel.Bit(group != Missing)
	}
	rows = p.rows[:found]
	for k, key := range keys {
		if !x.nullSafe[k] {
			rows = kernel.DropNulls(key, rows)
		}
	}
	for k, i := range rows {
		p.matches[k] = x.first[p.matches[i]]
	}
	return rows, p.matches[:len(rows)]
}

// All is what Lookup would give if each of n rows matched a table's first row.
func (p *Probe) All(n int) (rows, matches []int32) {
	p.rows, p.matches = append(p.rows[:0], vector.Sequence(n)...), vector.Resize(p.matches, n)
	clear(p.matches)
	return p.rows, p.matches
}
