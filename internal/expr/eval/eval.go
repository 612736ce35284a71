// Package eval runs expressions on batches. What it compiles holds scratch
// space, so each goroutine compiles its own. It is not offered to users and may change.
package eval

import "github.com/gosql-engine/gosql/internal/vector"

// node is a compiled expression.
type node interface {
	// eval returns a flat vector with a row for each of sel, or for each of in's
	// if sel is nil; in.Sel is ignored. It is good until the next call.
	eval(in *vector.Batch, sel []int32) (*vector.Vector, error)
}

// test is a compiled predicate.
type test interface {
	// filter returns the rows of sel for which the predicate is true, never nil.
	// They are good until the next call.
	filter(in *vector.Batch, sel []int32) ([]int32, error)
}

// live returns sel as a list.
func live(in *vector.Batch, sel []int32) []int32 {
	if sel == nil {
		return vector.Sequence(in.Len)
	}
	return sel
}

// count returns how many rows sel stands for.
func count(in *vector.Batch, sel []int32) int {
	if sel == nil {
		return in.Len
	}
	return len(sel)
}

// through turns places in sel into the rows that it lists there, in place.
func through(sel, places []int32) []int32 {
	if sel != nil {
		for k, place := range places {
			places[k] = sel[place]
		}
	}
	return places
}
