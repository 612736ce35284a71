package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// pairing assembles batches whose columns come from both inputs of a join.
type pairing struct {
	origins []origin
	own     []*vector.Vector
	out     vector.Batch
	padding padding
}

type origin struct{ side, place int }

// markSide is the side of the column that the join itself makes.
const markSide = -1

func newPairing(join *physical.Node, columns []*expr.Column) *pairing {
	p := &pairing{own: newBatch(columns).Cols, out: vector.Batch{Cols: make([]*vector.Vector, len(columns))}}
	for _, c := range columns {
		o := origin{side: markSide}
		for side, input := range join.Inputs {
			if place := placeOf(c, input.Columns); place >= 0 {
				o = origin{side, place}
			}
		}
		p.origins = append(p.origins, o)
	}
	return p
}

// pairs returns rows of the probe batch beside rows of the table, which may be absent.
func (p *pairing) pairs(probe *vector.Batch, rows []int32, table *joinTable, matches []int32) *vector.Batch {
	p.padding.set(matches)
	whole := len(rows) == probe.Len && slices.Equal(rows, vector.Sequence(probe.Len))
	for i, o := range p.origins {
		v := p.own[i]
		switch {
		case o.side == physical.Probe && whole:
			v = probe.Cols[o.place]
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
		v := p.own[i]
		switch o.side {
		case side:
			v = b.Cols[o.place]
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
