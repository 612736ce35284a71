// Package rangeindex finds the rows whose values lie within some bounds, as a join on inequalities needs.
// It is not offered to users and may change.
//
// Rows are sorted by the values of the first bound, within groups that share a key. So the bounds on those
// values pick a run of rows by binary search. Other bounds are tested along that run, under a tree that has
// the least value of each block of rows, and so passes over the blocks that cannot match.
package rangeindex

import (
	"context"
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
)

// Bound asks that a row's value be below a limit that each search gives, in the order of vector.Compare.
// A NULL on either side fails it.
type Bound struct {
	Values *vector.Vector // flat; bounds on the same values have the same pointer
	Above  bool           // the value must be above the limit instead
	Strict bool           // the value may not equal the limit
}

// Rows describes what is indexed.
type Rows struct {
	Len int
	// Next links the rows of each group in ascending order, as in hashtable.Index. Nil gives each row a group of its own.
	Next []int32
	// OneGroup puts all rows in group 0, whatever Next is.
	OneGroup bool
	// Names, if not nil, has the number by which searches call each row. Otherwise that is its place.
	Names []int32
}

// Index is safe for many goroutines.
type Index struct {
	names  []int32 // the rows without a NULL, by group and then by word
	groups []run   // by the first row of a group, where it lies in names
	places []int32 // by the name of a row, where it lies in names; see [Index.Locate]

	bounds []bound
	words  []int64 // of the first bound, beside names
	// The rest is for the bounds on other values than the first's, which are the tested ones.
	tested int
	// tree[l] has, for each block of fanOut^l rows, the least word of each tested bound.
	tree [][]int64
	// least is the least word of the first tested bound, from the start of the group up to each row.
	least []int64
}

type run struct{ from, to int32 }

// bound is a Bound in the form word <= limit.
type bound struct {
	scale
	strict bool
	column int // among the tested bounds, or -1 for one on the sorted values
}

// A node of the tree covers fanOut of the level below, which is one cache line.
const (
	fanOutBits = 3
	fanOut     = 1 << fanOutBits
)

// PeakSize returns about the most bytes that New takes.
func PeakSize(rows, bounds int) int64 {
	const grouping, sorting, eachBound = 20, 56, 20
	return int64(rows) * int64(grouping+sorting*min(bounds, 1)+eachBound*bounds)
}

// New indexes rows, on the workers that are free. The values must not change while the index is in use.
func New(ctx context.Context, rows Rows, bounds []Bound) (*Index, error) {
	x, groups := &Index{}, groupsOf(rows, bounds)
	var words [][]int64 // of the first bound, and then of each tested one
	for i, b := range bounds {
		if i > 0 && b.Values == bounds[0].Values {
			x.bounds = append(x.bounds, bound{x.bounds[0].facing(b.Above), b.Strict, -1})
			continue
		}
		s, own, err := newScale(ctx, b.Values, b.Above)
		if err != nil {
			return nil, err
		}
		x.bounds = append(x.bounds, bound{s, b.Strict, len(words) - 1})
		words = append(words, own)
	}
	x.placeGroups(groups, rows.OneGroup)
	if len(bounds) > 0 {
		var err error
		if x.words, err = sortWithinGroups(ctx, x.names, groups, words[0]); err != nil {
			return nil, err
		}
		x.growTree(words[1:])
	}
	if rows.Names != nil {
		for at, row := range x.names {
			x.names[at] = rows.Names[row]
		}
	}
	return x, nil
}

// groupsOf returns for each row the first row of its group, or Missing if it has a NULL and so meets no search.
func groupsOf(rows Rows, bounds []Bound) []int32 {
	groups := make([]int32, rows.Len)
	if !rows.OneGroup {
		for row := range groups {
			groups[row] = int32(row)
		}
		for row, next := range rows.Next {
			if next != hashtable.Missing {
				groups[next] = groups[row]
			}
		}
	}
	for _, b := range bounds {
		for row, null := range b.Values.Nulls {
			if null {
				groups[row] = hashtable.Missing
			}
		}
	}
	return groups
}

// placeGroups lays the rows out by group, each group's in ascending order.
func (x *Index) placeGroups(groups []int32, oneGroup bool) {
	count := len(groups)
	if oneGroup {
		count = 1
	}
	x.groups = make([]run, count)
	for _, group := range groups {
		if group != hashtable.Missing {
			x.groups[group].to++
		}
	}
	var end int32
	for group, r := range x.groups {
		x.groups[group] = run{end, end}
		end += r.to
	}
	x.names = make([]int32, end)
	for row, group := range groups {
		if group != hashtable.Missing {
			x.names[x.groups[group].to] = int32(row)
			x.groups[group].to++
		}
	}
}

// growTree takes the words of each tested bound, by row.
func (x *Index) growTree(words [][]int64) {
	width := len(words)
	if x.tested = width; width == 0 {
		return
	}
	level := make([]int64, width*len(x.names))
	for column, own := range words {
		for at, row := range x.names {
			level[at*width+column] = own[row]
		}
	}
	x.least = make([]int64, len(x.names))
	for _, r := range x.groups {
		least := int64(math.MaxInt64)
		for at := r.from; at < r.to; at++ {
			least = min(least, level[int(at)*width])
			x.least[at] = least
		}
	}
	// Only whole blocks have a node, as a search skips a block from its end.
	for len(level) > 0 {
		x.tree = append(x.tree, level)
		nodes := len(level) / width / fanOut
		above := make([]int64, nodes*width)
		vector.Fill(above, math.MaxInt64)
		for node := range nodes * fanOut {
			for column, word := range level[node*width:][:width] {
				at := node/fanOut*width + column
				above[at] = min(above[at], word)
			}
		}
		level = above
	}
}

// Locate makes [Search.Has] work, for rows whose names are below n. It is called before any search.
func (x *Index) Locate(n int) {
	x.places = make([]int32, n)
	vector.Fill(x.places, hashtable.Missing)
	for at, name := range x.names {
		x.places[name] = int32(at)
	}
}

// Len returns how many rows a search can find.
func (x *Index) Len() int { return len(x.names) }

// Size returns the bytes that the index holds.
func (x *Index) Size() int64 {
	size := 4*(len(x.names)+len(x.places)) + 8*(len(x.groups)+len(x.words)+len(x.least))
	for _, level := range x.tree {
		size += 8 * len(level)
	}
	for _, b := range x.bounds {
		size += 4 * len(b.rungs)
	}
	return int64(size)
}
