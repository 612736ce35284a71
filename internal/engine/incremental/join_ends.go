package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// windowEnds is a set of the two fields of a window.
type windowEnds uint8

const bothEnds windowEnds = 0b11

// windowReads has the ends of each window column that are read by the nodes noted so far.
//
// A window of which a join and the nodes above it read only one end is no event time in that join. Spark's optimizer
// takes the end out of it below the join, and the end alone is an ordinary timestamp.
type windowReads map[expr.ID]windowEnds

// note adds what a node reads. It has been called on the nodes above, and on none below.
func (r windowReads) note(p logical.Plan) {
	switch n := p.(type) {
	case *logical.Project:
		r.noteItems(n.Items)
		return
	case *logical.Extend:
		r.noteItems(n.Items)
		return
	case *logical.Union:
		for _, input := range n.Inputs {
			for i, c := range input.Output() {
				r[c.ID] |= r[n.Columns[i].ID]
			}
		}
	case *logical.Deduplicate, *logical.Watermark: // Spark takes no end out of a window below these.
		r.read(expr.List(p.Output())...)
	}
	r.read(logical.Exprs(p)...)
}

// noteItems goes backwards, since an item may read those before it.
func (r windowReads) noteItems(items []expr.Named) {
	for _, item := range slices.Backward(items) {
		if c, ok := item.Expr.(*expr.Column); ok {
			r[c.ID] |= r[item.Column.ID]
		} else {
			r.read(item.Expr)
		}
	}
}

func (r windowReads) read(list ...expr.Expr) {
	for _, e := range list {
		switch e := e.(type) {
		case *expr.Column:
			r[e.ID] = bothEnds
		case *expr.Call:
			if index, ok := fieldIndex(e); ok && temporal.IsWindow(e.Args[0].Type()) {
				if c, ok := e.Args[0].(*expr.Column); ok {
					r[c.ID] |= 1 << index
					continue
				}
			}
		}
		r.read(e.Children()...)
	}
}

// halfRead returns the windows among the inputs of a join of which only one end is read so far.
func (r windowReads) halfRead(j *logical.Join) (windows []*expr.Column) {
	for _, input := range j.Children() {
		for _, c := range input.Output() {
			if r[c.ID] != 0 && r[c.ID] != bothEnds {
				windows = append(windows, c)
			}
		}
	}
	return windows
}
