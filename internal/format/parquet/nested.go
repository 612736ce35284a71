package parquet

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// maxEntries limits the values that one batch of a nested column holds in each leaf.
const maxEntries = 1 << 28

// recordReader reads whole records of a leaf inside a nested column.
type recordReader struct {
	*leafReader
	slot int32 // the definition level from which an entry is a row of out

	step  int     // how many levels are read at a time
	ahead []int32 // repetition levels of the page, read but not yet taken
	chunk []int32 // the memory of ahead

	// The records last read:
	repLevels, defLevels []int32
	out                  *vector.Vector
}

// levelStep follows the size of batches, so that thousands of leaves do not each hold much.
func levelStep(batchSize int) int { return min(max(2*batchSize, 256), 4096) }

// entryBytes counts the two levels of a nested leaf's entry, and the flag and the span that it may get in the part above.
const entryBytes = 4 + 4 + 1 + 8

func (r *recordReader) readRecords(n int) error {
	r.repLevels, r.defLevels = r.repLevels[:0], r.defLevels[:0]
	r.out.Reset(0)
	// A record of a repeated leaf is whole only once the next one starts, perhaps in a later page.
	for n > 0 || r.leaf.maxRep > 0 && (r.left > 0 || r.unread > 0) {
		if err := r.lookAhead(); err != nil {
			return err
		}
		k := 0
		for ; k < len(r.ahead) && (n > 0 || r.ahead[k] != 0); k++ {
			if r.ahead[k] == 0 {
				n--
			}
		}
		if err := r.take(k); err != nil || len(r.ahead) > 0 {
			return err
		}
	}
	return nil
}

// lookAhead makes sure that ahead is not empty.
func (r *recordReader) lookAhead() error {
	if len(r.ahead) > 0 {
		return nil
	}
	if err := r.nextPage(); err != nil {
		return err
	}
	r.chunk = vector.Resize(r.chunk, min(r.left, r.step))
	r.ahead = r.chunk
	return readLevels(&r.reps, r.ahead, r.leaf.maxRep)
}

func readLevels(h *hybrid, dst []int32, most int32) error {
	if most == 0 {
		clear(dst)
		return nil
	}
	if err := h.read(dst); err != nil {
		return err
	}
	if !allBelow(dst, int(most)+1) {
		return errLevel
	}
	return nil
}

// take adds the next k entries to the records.
func (r *recordReader) take(k int) error {
	at := len(r.defLevels)
	if at+k > maxEntries {
		return fmt.Errorf("a batch of rows holds over %d of its values; lower gosql.exec.batchSize", maxEntries)
	}
	levelBytes := int64(at+k) * entryBytes
	if err := r.expect(levelBytes + int64(len(r.out.Data)+len(r.out.Bytes))); err != nil {
		return err
	}
	r.repLevels, r.ahead, r.left = append(r.repLevels, r.ahead[:k]...), r.ahead[k:], r.left-k
	r.defLevels = slices.Grow(r.defLevels, k)[:at+k]
	if err := readLevels(&r.defs, r.defLevels[at:], r.leaf.maxDef); err != nil || r.convert == nil {
		return err
	}
	nulls, valid := r.nulls[:0], 0
	for _, def := range r.defLevels[at:] {
		if def >= r.slot {
			nulls = append(nulls, def < r.leaf.maxDef)
		}
		if def == r.leaf.maxDef {
			valid++
		}
	}
	r.nulls = nulls
	piece := r.vector(pieceSlot, r.typ)
	if err := r.read(piece, len(nulls), nulls, valid, nil); err != nil {
		return err
	}
	return r.appendTo(r.out, piece, piece.Len, levelBytes)
}

// nestedColumn reads the leaves of an array, a map or a struct, and assembles them.
type nestedColumn struct {
	root   *part
	leaves []*recordReader
}

// part is the vector for one binding.
type part struct {
	*binding
	source *recordReader // any leaf at or below the part, whose levels give its shape
	parts  []*part
	out    *vector.Vector
	kids   []*vector.Vector
	nulls  []bool
	spans  []vector.Span

	variantBytes int64 // charged for the values of out
}

func newNestedColumn(g *groupReader, b *binding) *nestedColumn {
	c := &nestedColumn{}
	c.root = c.newPart(g, b)
	return c
}

func (c *nestedColumn) newPart(g *groupReader, b *binding) *part {
	p := &part{binding: b, out: vector.New(b.typ), kids: make([]*vector.Vector, len(b.kids))}
	for _, kid := range b.kids {
		if p.parts = append(p.parts, c.newPart(g, kid)); p.source == nil {
			p.source = p.parts[len(p.parts)-1].source
		}
	}
	if p.source == nil && b.node != nil {
		t := b.typ
		if !b.isLeaf() { // None of the fields wanted is in the file, so another gives the shape.
			t = types.BooleanType
		}
		r := newLeafReader(g, b.node.leaf, t, b.convert)
		p.source = &recordReader{leafReader: r, slot: b.node.slot, out: r.vector(joinedSlot, t)}
		p.source.step = levelStep(g.batchSize)
		c.leaves = append(c.leaves, p.source)
	}
	return p
}

func (c *nestedColumn) read(skip int64, n int, _ []int32) (*vector.Vector, error) {
	for _, r := range c.leaves {
		var err error
		for rest := skip; rest > 0 && err == nil; rest -= int64(n) {
			err = r.readRecords(int(min(rest, int64(n))))
		}
		if err == nil {
			err = r.readRecords(n)
		}
		if err != nil {
			return nil, r.locate(err)
		}
	}
	return c.root.assemble(n)
}

// assemble returns the part's vector, which its parent expects to have n rows.
func (p *part) assemble(n int) (*vector.Vector, error) {
	switch {
	case p.node == nil:
		return allNull(p.out, n), nil
	case p.isLeaf() && p.source.out.Len == n:
		return p.source.out, nil
	}
	rows := p.shape()
	if p.isLeaf() || rows < 0 || len(p.nulls) != n {
		return nil, p.source.locate(errLevel)
	}
	for i, kid := range p.parts {
		var err error
		if p.kids[i], err = kid.assemble(rows); err != nil {
			return nil, err
		}
	}
	switch p.out.Layout {
	case vector.Struct:
		p.out.Len, p.out.Kids, p.out.Nulls = n, p.kids, nil
	case vector.Bytes:
		if err := p.joinVariants(); err != nil {
			return nil, err
		}
	default:
		p.out.Reset(n)
		copy(vector.Values[vector.Span](p.out), p.spans)
		p.out.BorrowKids(p.kids...)
	}
	if slices.Contains(p.nulls, true) {
		p.out.Nulls = p.nulls
	}
	return p.out, nil
}

// shape finds the part's rows in the levels. It returns how many rows its kids have, or -1 if the levels are damaged.
func (p *part) shape() (rows int) {
	own, list := p.node.levels, p.out.Layout == vector.List
	element := own.repeat()
	p.nulls, p.spans = p.nulls[:0], p.spans[:0]
	previous := int32(0) // the definition level of the entry before
	for i, def := range p.source.defLevels {
		rep := p.source.repLevels[i]
		if list && rep >= element.rep && min(previous, def) < element.slot {
			return -1 // It would go on with a list that has no elements.
		}
		previous = def
		if rep <= own.rep && def >= own.slot {
			p.nulls, p.spans = append(p.nulls, def < own.def), append(p.spans, vector.Span{Off: uint32(rows)})
		}
		if list && rep <= element.rep && def >= element.slot {
			p.spans[len(p.spans)-1].Len++
			rows++
		}
	}
	if list {
		return rows
	}
	return len(p.nulls)
}

// allNull makes v n NULLs.
func allNull(v *vector.Vector, n int) *vector.Vector {
	if v.Len != n {
		v.Reset(n)
		clear(v.Data)
		vector.Fill(v.NullMask(), true)
	}
	return v
}
