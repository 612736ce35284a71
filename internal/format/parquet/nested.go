package parquet

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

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
	starts []uint32 // for each list, its first element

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
		inner := c.newPart(g, kid)
		p.parts = append(p.parts, inner)
		if p.source == nil || inner.source != nil && inner.source.leaf.maxRep < p.source.leaf.maxRep {
			p.source = inner.source
		}
	}
	if p.source == nil && b.node != nil {
		l, t := b.node.leaf, b.typ
		if !b.isLeaf() { // No field is wanted that the file has, so another gives the shape.
			l, t = smallestLeaf(b.node, g.group()), types.BooleanType
		}
		p.source = newRecordReader(g, newLeafReader(g, l, t, b.convert), b.node.slot)
		c.leaves = append(c.leaves, p.source)
	}
	return p
}

// smallestLeaf returns the leaf below n that is the least work to read in a row group.
func smallestLeaf(n *node, group *rowGroup) *leaf {
	best := n.leaf
	for _, kid := range n.kids {
		l := smallestLeaf(kid, group)
		if c := &group.chunks[l.index]; c.refusal() == nil && c.uncompressed < group.chunks[best.index].uncompressed {
			best = l
		}
	}
	return best
}

func (c *nestedColumn) read(skip int64, n int, _ []int32) (*vector.Vector, error) {
	for _, r := range c.leaves {
		err := r.skipRecords(skip)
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
	case p.isLeaf():
		return nil, p.source.locate(errLevel)
	}
	rows := p.shape()
	if rows < 0 || len(p.nulls) != n {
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
		spans, starts := vector.Values[vector.Span](p.out), p.starts[:n+1]
		for i := range spans {
			spans[i] = vector.Span{Off: starts[i], Len: starts[i+1] - starts[i]}
		}
		p.out.BorrowKids(p.kids...)
	}
	if slices.Contains(p.nulls, true) {
		p.out.Nulls = p.nulls
	}
	return p.out, nil
}

// shape finds the part's rows in the levels. It returns how many rows its kids have, or -1 if the levels are damaged.
func (p *part) shape() (rows int) {
	own, reps, defs := p.node.levels, p.source.repLevels, p.source.defLevels
	if own.rep == p.source.leaf.maxRep {
		p.nulls, _ = findRows(p.nulls, defs, own.slot, own.def)
		return len(p.nulls)
	}
	p.nulls, p.starts = vector.Resize(p.nulls, len(defs)+1), vector.Resize(p.starts, len(defs)+1)
	find := findLists
	if p.source.leaf.maxRep == 1 {
		find = findOuterLists
	}
	n, elements, ok := find(p.nulls, p.starts, reps, defs, own)
	switch p.nulls = p.nulls[:n]; {
	case p.out.Layout != vector.List:
		return n
	case !ok:
		return -1
	}
	return elements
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
