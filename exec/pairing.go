package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// pairing assembles batches whose columns come from both inputs of a join.
type pairing struct {
	columns []*expr.Column
	origins []origin
	own     []*vector.Vector
	out     vector.Batch
	padding padding
}

type origin struct{ side, place int }

// markSide is the side of the column that the join itself makes.
const markSide = -1

func newPairing(join *physical.Node, columns []*expr.Column) *pairing {
	p := &pairing{
		columns: columns, origins: make([]origin, len(columns)), own: make([]*vector.Vector, len(columns)),
		out: vector.Batch{Cols: make([]*vector.Vector, len(columns))},
	}
	// In a chain of joins one input is wide, and its columns come in their order, so only the other is indexed.
	wide := physical.Probe
	if len(join.Inputs[physical.Build].Columns) > len(join.Inputs[wide].Columns) {
		wide = physical.Build
	}
	narrow, others, last := indexOf(join.Inputs[1-wide].Columns), join.Inputs[wide].Columns, 0
	for i, c := range columns {
		p.origins[i] = origin{side: markSide}
		if place, ok := narrow[c.ID]; ok {
			p.origins[i] = origin{1 - wide, place}
			continue
		}
		place := placeOf(c, others[last:]) + last
		if place < last {
			place = placeOf(c, others)
		}
		if place >= 0 {
			p.origins[i], last = origin{wide, place}, place
		}
	}
	return p
}

// vector returns the pairing's own vector for a column. One that is only ever passed on needs none.
func (p *pairing) vector(i int) *vector.Vector {
	if p.own[i] == nil {
		p.own[i] = vector.New(p.columns[i].T)
	}
	return p.own[i]
}

// pairs returns rows of the probe batch beside rows of the table, which may be absent.
func (p *pairing) pairs(probe *vector.Batch, rows []int32, table *joinTable, matches []int32) *vector.Batch {
	p.padding.set(matches)
	whole := len(rows) == probe.Len && slices.Equal(rows, vector.Sequence(probe.Len))
	for i, o := range p.origins {
		if o.side == physical.Probe && whole {
			p.out.Cols[i] = probe.Cols[o.place]
			continue
		}
		v := p.vector(i)
		switch {
		case o.side == physical.Probe:
			v.Pick(probe.Cols[o.place], rows)
		case v.Layout == vector.Bytes:
			// The table's column is the dictionary: no string is touched, and work on it is done once a row of the table.
			copy(v.ResetCodes(table.dicts[o.place], len(matches)), matches)
			if nulls := table.rows.Cols[o.place].Nulls; nulls != nil {
				for k, mask := 0, v.NullMask(); k < len(mask); k++ {
					mask[k] = nulls[matches[k]]
				}
			}
			p.padding.mark(v)
		default:
			p.padding.gather(v, table.rows.Cols[o.place])
		}
		p.out.Cols[i] = v
	}
	p.out.Len, p.out.Sel = len(rows), nil
	return &p.out
}

// alone returns rows of one side's batch, with NULL for the other side and the mark from the flags.
func (p *pairing) alone(side int, b *vector.Batch, rows []int32, matched, unknown []bool) *vector.Batch {
	for i, o := range p.origins {
		if o.side == side {
			p.out.Cols[i] = b.Cols[o.place]
			continue
		}
		v := p.vector(i)
		switch o.side {
		case markSide:
			v.Reset(b.Len)
			copy(vector.Values[bool](v), matched)
			for row, null := range unknown {
				if null && !matched[row] {
					v.SetNull(row)
				}
			}
		default:
			v.Reset(b.Len)
			vector.Fill(v.NullMask(), true)
		}
		p.out.Cols[i] = v
	}
	if p.out.Len, p.out.Sel = b.Len, rows; len(rows) == b.Len {
		p.out.Sel = nil
	}
	return &p.out
}
