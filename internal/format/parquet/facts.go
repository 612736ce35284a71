package parquet

import (
	"fmt"
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// writerName is how our files name their writer. Java's reader wants this shape before it trusts the statistics of strings.
const writerName = "gosql version 1 (build 1)"

// facts returns what a row group's statistics say for certain of a column.
func (f *footer) facts(b *binding, g int) (facts format.Facts) {
	group := &f.groups[g]
	if b.node == nil {
		return format.ConstantFacts(vector.Null(b.typ), group.rows)
	}
	if !b.isLeaf() {
		return facts
	}
	l := b.node.leaf
	c := &group.chunks[l.index]
	switch {
	case c.refusal() != nil:
		return facts
	case l.maxDef == 0:
		facts.Counted = true
	case l.path.depth == 1: // Writers have differed on whether a field counts as NULL where its struct is.
		facts.Nulls, facts.Counted = c.nulls, c.countsNulls && 0 <= c.nulls && c.nulls <= group.rows
	}
	limits := newBounds(b)
	if !limits.load(c) {
		if facts.Counted && facts.Nulls == group.rows {
			return format.ConstantFacts(vector.Null(b.typ), group.rows)
		}
		return facts
	}
	if facts.Counted && facts.Nulls == group.rows { // It has bounds and no values, so neither is to be believed.
		return format.Facts{}
	}
	exactMin, exactMax := f.isExact(limits, c)
	if exactMin {
		facts.Min = limits.min
	}
	if exactMax {
		facts.Max = limits.max
	}
	return facts
}

// isExact reports whether the bounds that are loaded from a chunk are its least and its greatest value.
func (f *footer) isExact(b bounds, c *chunk) (least, greatest bool) {
	switch l := b.node.leaf; {
	case l.physical >= physBytes: // A writer may shorten these, and only newer ones say whether they have.
		isOurs := f.writer == writerName
		return c.exactMin || isOurs, c.exactMax || isOurs
	case l.physical != physFloat && l.physical != physDouble:
		return !c.shortened, !c.shortened
	case c.signedOrder || c.shortened: // Before the newer fields, a NaN could spoil the comparisons.
		return false, false
	}
	// Writers turn a least zero into -0.0 and a greatest into 0.0, and leave out NaN, which Spark's max gives.
	low, high := b.min.Float(0), b.max.Float(0)
	return low != 0 || !math.Signbit(low), (high != 0 || math.Signbit(high)) && f.boundsMeanNoNaN()
}

// boundsMeanNoNaN reports whether the file's writer gives no bounds for a chunk that holds a NaN.
func (f *footer) boundsMeanNoNaN() bool {
	version, byDuckDB := strings.CutPrefix(f.writer, "DuckDB version v")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || !byDuckDB {
		return f.writer == writerName
	}
	return major > 1 || major == 1 && minor >= 3
}
