package hashtable

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Index finds the rows that have a key, as a join or IN needs. Once built, it is safe for many goroutines.
type Index struct {
	// Next has, for each row, the next with the same key, or Missing. It is nil if keys are unique.
	Next []int32
	// Set is the keys, if they are one integer column that an exact set can hold, and in which NULL matches nothing.
	Set *IntSet

	nullSafe []bool
	// A key's number is its rank in Set if there is one, and otherwise its group.
	first   []int32 // by the number of a key, its first row; nil if that is the number itself
	before  []int32 // the ranks of Set; nil if it has no gaps
	grouper *Grouper
	buckets *buckets // takes the place of all that
}

// step is the rows that are indexed at a time.
const step = 4096

// NewIndex indexes the rows of flat key columns. A NULL matches nothing, except
// in a column that is marked in nullSafe.
func NewIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool) (*Index, error) {
	return newIndex(crew{ctx, false}, keys, nullSafe)
}

// NewSharedIndex is NewIndex on all the workers that are free. The keys must not change while the index is
// in use. Its table is sized by the rows rather than by the distinct keys, as [SharedSize] says.
func NewSharedIndex(ctx context.Context, keys []*vector.Vector, nullSafe []bool) (*Index, error) {
	return newIndex(crew{ctx, true}, keys, nullSafe)
}

func newIndex(c crew, keys []*vector.Vector, nullSafe []bool) (_ *Index, err error) {
	if key := keys[0]; len(keys) == 1 && key.Layout.IsInteger() && (!nullSafe[0] || key.Nulls == nil) {
		s, err := c.survey(key)
		if err != nil {
			return nil, err
		}
		if s.fitsBitmap() {
			return rankIndex(c, key, s)
		}
	}
	x := &Index{nullSafe: nullSafe}
	var digits []digit
	// One column needs no digits unless its NULLs match.
	if c.shared && (len(keys) > 1 || nullSafe[0]) {
		if digits, err = digitsOf(c, keys); err != nil {
			return nil, err
		}
	}
	const bucketsFrom = 8 << 10 // For fewer rows, a Grouper is as quick to build and quicker to probe.
	if c.shared || keys[0].Len >= bucketsFrom {
		if x.buckets = bucketsFor(keys, nullSafe, digits); x.buckets != nil {
			x.Next, err = x.buckets.build(c, keys, nullSafe)
			return x, err
		}
	}
	groups := make([]int32, keys[0].Len)
	if c.shared {
		x.grouper, err = groupShared(c, keys, digits, groups)
	} else {
		x.grouper, err = groupAll(c.ctx, keys, groups)
	}
	if err != nil || isSequence(groups) {
		return x, err
	}
	err = x.chain(c, groups, x.grouper.Len())
	if !c.shared && x.grouper.Len() == len(groups) {
		x.Next = nil
	}
	return x, err
}

func isSequence(numbers []int32) bool {
	for i, number := range numbers {
		if int(number) != i {
			return false
		}
	}
	return true
}

// rankIndex indexes an integer key whose range fits a bitmap.
func rankIndex(c crew, key *vector.Vector, s survey) (_ *Index, err error) {
	x := &Index{}
	if x.Set, err = c.newIntSet(key, s); err != nil {
		return nil, err
	}
	before, count := x.Set.ranks()
	if int64(count) != s.max-s.min+1 {
		x.before = before
	}
	if s.ascends {
		return x, nil
	}
	unique, numbers := count == s.present, []int32(nil)
	if unique {
		x.first = make([]int32, count)
	} else {
		numbers = make([]int32, key.Len)
	}
	err = c.eachRunOf(key, func(from int, values []int64, nulls []bool) {
		for i, value := range values {
			number := int32(Missing)
			if nulls == nil || !nulls[i] {
				number = x.Set.rank(x.before, value)
			}
			if !unique {
				numbers[from+i] = number
			} else if number != Missing {
				x.first[number] = int32(from + i)
			}
		}
	})
	if err != nil || unique {
		return x, err
	}
	return x, x.chain(c, numbers, count)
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

// chain links the rows of each key in ascending order, given the numbers of their keys, which are below count.
// Each worker reads all the numbers, and links the rows whose number is in its own range.
func (x *Index) chain(c crew, numbers []int32, count int) error {
	x.first, x.Next = make([]int32, count), numbers
	shares := c.size()
	if shares > 1 {
		x.Next = make([]int32, len(numbers))
	}
	return c.each(shares, func(share int) {
		lo, hi := share*count/shares, (share+1)*count/shares
		vector.Fill(x.first[lo:hi], Missing)
		if share == 0 {
			lo = Missing
		}
		own := make([]int32, step)
		for end := len(numbers); end > 0; end -= step {
			n := 0
			for i := max(end-step, 0); i < end; i++ {
				own[n] = int32(i)
				n += kernel.Bit(uint(int(numbers[i])-lo) < uint(hi-lo))
			}
			for _, i := range slices.Backward(own[:n]) {
				if number := numbers[i]; number == Missing {
					x.Next[i] = Missing
				} else {
					x.Next[i], x.first[number] = x.first[number], i
				}
			}
		}
	})
}

// Recycle gives up the index's memory for reuse. Nothing may use the index afterwards.
func (x *Index) Recycle() {
	if x.grouper != nil {
		x.grouper.Recycle()
	}
	if x.buckets != nil {
		x.buckets.recycle()
	}
}

// Size returns the bytes that the index holds.
func (x *Index) Size() int64 {
	size := int64(4 * (len(x.Next) + len(x.first) + len(x.before)))
	switch {
	case x.grouper != nil:
		return size + x.grouper.Size()
	case x.buckets != nil:
		return size + x.buckets.size()
	}
	return size + x.Set.Size()
}

// Lookup returns the rows of keys that have a match, in order, and the first
// match of each. Both lie in p, and the caller may write them.
func (x *Index) Lookup(p *Probe, keys []*vector.Vector) (rows, matches []int32) {
	n := keys[0].Len
	p.rows, p.matches = vector.Resize(p.rows, n), vector.Resize(p.matches, n)
	switch {
	case x.Set != nil:
		rows = x.findRanks(p, p.flatten(keys)[0])
	case x.buckets != nil:
		rows = x.buckets.find(p, p.flatten(keys), x.nullSafe)
	default:
		rows = x.findGroups(p, keys)
	}
	matches = p.matches[:len(rows)]
	if first := x.first; first != nil {
		for k, number := range matches {
			matches[k] = first[number]
		}
	}
	return rows, matches
}

// findRanks returns the rows that have a match, and puts the numbers of their keys in p.matches.
func (x *Index) findRanks(p *Probe, key *vector.Vector) []int32 {
	rows := x.Set.Select(key, vector.Sequence(key.Len), p.rows)
	values, numbers := kernel.Int64s(key, &p.words), p.matches[:len(rows)]
	for k, i := range rows {
		numbers[k] = x.Set.rank(x.before, values[i])
	}
	return rows
}

// findGroups is findRanks for a hash table. It looks each entry of a dictionary up only once.
func (x *Index) findGroups(p *Probe, keys []*vector.Vector) []int32 {
	if p.cached != x {
		p.Forget()
		p.cached = x
	}
	// The cache takes no Missing, so it holds each group plus one.
	offset := int32(1)
	if !p.codes.resolve(keys, p.matches, func(unseen []*vector.Vector, groups []int32) {
		x.grouper.Find(p, unseen, groups)
		for i := range groups {
			groups[i]++
		}
	}) {
		offset = 0
		x.grouper.Find(p, keys, p.matches)
	}
	found := 0
	for i, group := range p.matches {
		p.rows[found] = int32(i)
		found += kernel.Bit(group-offset != Missing)
	}
	rows := p.rows[:found]
	for k, key := range keys {
		if !x.nullSafe[k] {
			rows = kernel.DropNulls(key, rows)
		}
	}
	for k, i := range rows {
		p.matches[k] = p.matches[i] - offset
	}
	return rows
}

// Forget drops what p remembers of the last index that it was used on.
func (p *Probe) Forget() { p.cached, p.codes.dicts = nil, p.codes.dicts[:0] }

// All is what Lookup would give if each of n rows matched a table's first row.
func (p *Probe) All(n int) (rows, matches []int32) {
	p.rows, p.matches = append(p.rows[:0], vector.Sequence(n)...), vector.Resize(p.matches, n)
	clear(p.matches)
	return p.rows, p.matches
}
