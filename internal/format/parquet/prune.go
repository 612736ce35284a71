package parquet

import (
	"math"
	"slices"
	"sort"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// bounds reads the least and the greatest value of a leaf's chunks, as the table's type.
type bounds struct {
	*binding
	min, max *vector.Vector
}

func newBounds(b *binding) bounds { return bounds{b, vector.New(b.typ), vector.New(b.typ)} }

// load sets min and max from a chunk's statistics, and reports whether they can be trusted. NaN is in neither.
func (b bounds) load(c *chunk) bool {
	l := b.node.leaf
	if c.signedOrder && (l.unsigned || l.physical >= physBytes) {
		return false
	}
	unordered := l.physical == physInt96 || slices.Contains([]annotation{asInterval, asFloat16, asInt128}, l.annotation)
	return !l.foreignOrder && !unordered &&
		b.decode(b.min, c.min) && b.decode(b.max, c.max) && vector.Compare(b.min, 0, b.max, 0) <= 0
}

func (b bounds) decode(dst *vector.Vector, raw []byte) bool {
	var spans []vector.Span
	switch l := b.node.leaf; {
	case raw == nil:
		return false
	case l.physical == physBytes:
		spans = []vector.Span{{Len: uint32(len(raw))}}
	case l.physical == physBoolean && (len(raw) != 1 || raw[0] > 1), l.physical != physBoolean && len(raw) != l.width():
		return false
	}
	dst.Reset(1)
	return b.convert(dst, raw, spans) == nil && !isNaN(dst)
}

func isNaN(v *vector.Vector) bool { return v.Type.IsFloating() && math.IsNaN(v.Float(0)) }

// rangeFilter finds row groups and pages that have no row in a range.
type rangeFilter struct {
	bounds
	want format.Range
}

func newRangeFilter(b *binding, want format.Range) rangeFilter {
	// NaN is the greatest value, and any chunk may hold one unseen.
	if b.typ.IsFloating() && (want.Max == nil || isNaN(want.Max)) {
		want.Min, want.Max, want.Values = nil, nil, nil
	}
	return rangeFilter{newBounds(b), want}
}

func (f rangeFilter) excludes(group *rowGroup) bool {
	if !f.isLeaf() {
		return f.node == nil
	}
	c := &group.chunks[f.node.leaf.index]
	if !f.load(c) {
		return c.nulls == group.rows && f.node.leaf.maxDef > 0
	}
	return f.misses()
}

// within returns the wanted values that a chunk's bounds allow, and whether its indexes could rule out any of its rows.
func (f rangeFilter) within(c *chunk) (values []*vector.Vector, mayNarrow bool) {
	switch {
	case c.refusal() != nil:
		return nil, false
	case !f.load(c):
		return f.want.Values, true
	case f.covers():
		return nil, false
	}
	return f.candidates(), true
}

// misses reports whether no wanted value lies between the bounds that are loaded.
func (f rangeFilter) misses() bool {
	if f.want.Values != nil {
		return len(f.candidates()) == 0
	}
	return f.want.Min != nil && vector.Compare(f.max, 0, f.want.Min, 0) < 0 ||
		f.want.Max != nil && vector.Compare(f.min, 0, f.want.Max, 0) > 0
}

// covers reports whether every value between the bounds that are loaded is wanted.
func (f rangeFilter) covers() bool {
	return f.want.Values == nil &&
		(f.want.Min == nil || vector.Compare(f.min, 0, f.want.Min, 0) >= 0) &&
		(f.want.Max == nil || vector.Compare(f.max, 0, f.want.Max, 0) <= 0)
}

// candidates returns those of the wanted values that lie between the bounds that are loaded.
func (f rangeFilter) candidates() []*vector.Vector {
	values := f.want.Values
	values = values[sort.Search(len(values), func(i int) bool { return vector.Compare(values[i], 0, f.min, 0) >= 0 }):]
	return values[:sort.Search(len(values), func(i int) bool { return vector.Compare(values[i], 0, f.max, 0) > 0 })]
}
