package hashtable

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Groups is the Grouper of an aggregation, for one goroutine. In a key of several
// columns, it first numbers the values of each that comes with a dictionary or as a constant, and
// then hashes and compares those numbers rather than the strings.
type Groups struct {
	columns []types.DataType
	table   *Grouper   // made for the first batch
	values  []*Grouper // for each column that is numbered
	numbers []*vector.Vector
	keys    []*vector.Vector
	probes  []Probe // one for each column, and one for the table
}

// NewGroups returns an empty table for keys of one or more columns.
func NewGroups(columns []types.DataType) *Groups {
	n := len(columns)
	return &Groups{
		columns: columns, values: make([]*Grouper, n), numbers: make([]*vector.Vector, n),
		keys: make([]*vector.Vector, n), probes: make([]Probe, n+1),
	}
}

func (g *Groups) start(keys []*vector.Vector) {
	stored := make([]types.DataType, len(keys))
	direct := len(keys) == 1 || codeCount(keys) > 0
	for k, key := range keys {
		if stored[k] = g.columns[k]; !direct && (key.Const || codeCount(keys[k:k+1]) > 0) && key.Layout == vector.Bytes {
			stored[k], g.values[k], g.numbers[k] = types.IntegerType, NewGrouper(g.columns[k:k+1]), vector.New(types.IntegerType)
		}
	}
	g.table = NewGrouper(stored)
}

// numbered returns keys with numbers in place of values, as the given lookup finds them.
func (g *Groups) numbered(keys []*vector.Vector, lookup func(k int, numbers []int32)) []*vector.Vector {
	for k, key := range keys {
		if g.keys[k] = key; g.values[k] != nil {
			g.keys[k] = g.numbers[k]
			g.numbers[k].Reset(key.Len)
			lookup(k, vector.Values[int32](g.numbers[k]))
		}
	}
	return g.keys
}

// Insert is [Grouper.Insert].
func (g *Groups) Insert(keys []*vector.Vector, groups []int32) {
	if g.table == nil {
		g.start(keys)
	}
	number := func(k int, numbers []int32) { g.values[k].Insert(keys[k:k+1], numbers) }
	g.table.Insert(g.numbered(keys, number), groups)
}

// Find is [Grouper.Find], after at least one Insert.
func (g *Groups) Find(keys []*vector.Vector, groups []int32) {
	g.table.Find(&g.probes[len(keys)], g.numbered(keys, func(k int, numbers []int32) { g.values[k].Find(&g.probes[k], keys[k:k+1], numbers) }), groups)
}

// Len returns the number of groups.
func (g *Groups) Len() int {
	if g.table == nil {
		return 0
	}
	return g.table.Len()
}

// IsDense reports whether the keys index an array, so that many groups cost little more than few.
func (g *Groups) IsDense() bool {
	return g.table != nil && g.table.packed != nil && !g.table.packed.hashed
}

// Key makes out column k of the keys of the groups from up to to. It borrows from the table.
func (g *Groups) Key(out *vector.Vector, k, from, to int) {
	if g.values[k] == nil {
		out.Slice(g.table.Keys[k], from, to)
	} else {
		out.Gather(g.values[k].Keys[0], vector.Values[int32](g.table.Keys[k])[from:to])
	}
}

func (g *Groups) each(f func(*Grouper)) {
	for _, values := range g.values {
		if values != nil {
			f(values)
		}
	}
	if g.table != nil {
		f(g.table)
	}
}

// Size returns the bytes that the table holds.
func (g *Groups) Size() (size int64) {
	g.each(func(part *Grouper) { size += part.Size() })
	return size
}

// Recycle is [Grouper.Recycle].
func (g *Groups) Recycle() { g.each((*Grouper).Recycle) }

// Reset empties the table and keeps its memory.
func (g *Groups) Reset() { g.each((*Grouper).Reset) }
