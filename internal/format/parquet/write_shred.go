package parquet

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// present stands for the definition level of an entry that nothing has made NULL or empty so far.
const present = 255

// entries is a column's way down to one of its parts. A part without NULLs or lists hands them on as they are.
type entries struct {
	count int
	reps  []uint8 // nil while nothing above is repeated
	defs  []uint8 // nil if all are present
	// rows has the part's row for each of the entries that are present. Nil stands for its first rows.
	rows    []int32
	present int
	def     int32 // the level that those have reached
}

// presentRows returns rows, which is not nil.
func (e *entries) presentRows() []int32 {
	if e.rows == nil {
		return vector.Sequence(e.present)
	}
	return e.rows
}

// shred calls emit for each leaf below n, with the leaf's levels and the rows of its vector that hold values.
func shred(n *node, v *vector.Vector, in entries, emit func(*leaf, *vector.Vector, entries) error) error {
	if v.Nulls != nil {
		kept := dropNulls(v.Nulls, in)
		defer recycle.Put(&kept.defs)
		defer recycle.Put(&kept.rows)
		if kept.present < in.present && in.def == n.def {
			return errors.New("a map has a NULL key")
		}
		if kept.present < in.present {
			in = kept
		}
	}
	in.def = n.def
	switch {
	case n.kind == types.KindNull:
		return emit(n.leaf, v, in)
	case n.variant:
		v = splitVariants(v, in.presentRows())
	case n.kind != types.KindStruct:
		in = expand(vector.Values[vector.Span](v), in, n.repeat())
		defer recycle.Put(&in.reps)
		defer recycle.Put(&in.defs)
		defer recycle.Put(&in.rows)
	}
	for k, kid := range n.kids {
		if err := shred(kid, v.Kids[k], in, emit); err != nil {
			return err
		}
	}
	return nil
}

// dropNulls ends the way of the entries whose row is NULL. The new defs and rows are the caller's to recycle.
func dropNulls(nulls []bool, in entries) entries {
	defs, rows, kept := recycle.Get[uint8](in.count), recycle.Get[int32](in.present+1), 0
	levels, from := [2]uint8{present, uint8(in.def)}, in.presentRows()
	for i := range defs {
		if in.defs != nil && in.defs[i] != present {
			defs[i] = in.defs[i]
			continue
		}
		isNull := count(nulls[from[0]])
		defs[i], rows[kept] = levels[isNull], from[0]
		kept, from = kept+1-isNull, from[1:]
	}
	in.defs, in.rows, in.present = defs, rows[:kept], kept
	return in
}

// expand replaces each entry that stands at a list by one for each element. The new slices are the caller's to recycle.
func expand(lists []vector.Span, in entries, element levels) entries {
	out, from, inOrder := entries{count: in.count - in.present, def: element.def}, in.presentRows(), true
	for _, row := range from {
		list := lists[row]
		inOrder = inOrder && (list.Len == 0 || int(list.Off) == out.present)
		out.count, out.present = out.count+max(int(list.Len), 1), out.present+int(list.Len)
	}
	if !inOrder {
		out.rows = recycle.Get[int32](out.present)[:0]
		for _, row := range from {
			for k := range lists[row].Len {
				out.rows = append(out.rows, int32(lists[row].Off+k))
			}
		}
	}
	out.reps, out.defs = filled(out.count, uint8(element.rep)), filled(out.count, present)
	levels := [2]uint8{present, uint8(in.def)}
	for i, at := 0, 0; i < in.count; i++ {
		if out.reps[at] = 0; in.reps != nil {
			out.reps[at] = in.reps[i]
		}
		if in.defs != nil && in.defs[i] != present {
			out.defs[at], at = in.defs[i], at+1
			continue
		}
		length := int(lists[from[0]].Len)
		out.defs[at] = levels[count(length == 0)]
		at, from = at+max(length, 1), from[1:]
	}
	return out
}

// filled returns a recycled slice of n equal levels.
func filled(n int, level uint8) []uint8 {
	s := recycle.Get[uint8](n)
	for done := copy(s, []uint8{level}); done < n; {
		done += copy(s[done:], s[:done])
	}
	return s
}
