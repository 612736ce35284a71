package parquet

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// entries is a column's way down to one of its parts: for each entry its levels, and the row of the part that it stands at.
type entries struct {
	reps []int32 // nil while nothing above is repeated
	defs []int32
	rows []int32 // -1 where something above is NULL or empty
}

// shred calls emit for each leaf below n, with the leaf's levels and the rows of its vector that hold values.
func shred(n *node, v *vector.Vector, in entries, emit func(*leaf, *vector.Vector, entries) error) error {
	out := entries{in.reps, make([]int32, len(in.rows)), make([]int32, len(in.rows))}
	for i, row := range in.rows {
		out.defs[i], out.rows[i] = n.def, row
		if row < 0 || v.IsNull(int(row)) {
			if out.defs[i], out.rows[i] = in.defs[i], -1; row >= 0 && in.defs[i] == n.def {
				return errors.New("a map has a NULL key")
			}
		}
	}
	if n.kind == types.KindNull {
		return emit(n.leaf, v, out)
	}
	if n.variant {
		v = splitVariants(v, out.rows)
	} else if n.kind != types.KindStruct {
		out = expand(v, out, n.repeat())
	}
	for k, kid := range n.kids {
		if err := shred(kid, v.Kids[k], out, emit); err != nil {
			return err
		}
	}
	return nil
}

// expand replaces each entry that stands at a list by one for each element.
func expand(lists *vector.Vector, in entries, element levels) (out entries) {
	add := func(rep, def, row int32) {
		out.reps, out.defs, out.rows = append(out.reps, rep), append(out.defs, def), append(out.rows, row)
	}
	for i, row := range in.rows {
		var rep int32
		var from, to int
		if in.reps != nil {
			rep = in.reps[i]
		}
		if row >= 0 {
			from, to = lists.Range(int(row))
		}
		if from == to {
			add(rep, in.defs[i], -1)
		}
		for ; from < to; from, rep = from+1, element.rep {
			add(rep, element.def, int32(from))
		}
	}
	return out
}
