package expr

import "github.com/gosql-engine/gosql/internal/vector"

// The abilities in this file are optional. With one, an aggregate takes a few steps for each frame of a window.

// NoGroup stands in a [Step] for a group without rows.
const NoGroup = -1

// Step sets the state of group Into: to that of group Base, merged with that of group Other,
// and updated with the rows from From up to To. Into may be Base, but not Other.
type Step struct{ Into, Base, Other, From, To int32 }

// SteppingAccumulator is an accumulator with states of one size, to which the order of rows matters only in rounding.
type SteppingAccumulator interface {
	// Take takes the steps in order.
	Take(steps []Step, args []*vector.Vector) error
}

// ChoosingAccumulator is an accumulator whose result is the first argument of one of its rows.
type ChoosingAccumulator interface {
	Choice() Choice
}

// Choice says which row that is.
type Choice struct {
	Key       int  // the argument that decides
	Sign      int  // 1 if the greatest key wins, -1 if the least, and 0 if all tie
	Last      bool // of rows that tie, the last wins rather than the first
	SkipNulls bool // a row whose key is NULL never wins; it must be set unless Sign is 0
}

// SlidingAccumulator is an accumulator of one group, whose Final takes little time however many rows it has.
type SlidingAccumulator interface {
	// Add adds the rows of args from up to to.
	Add(args []*vector.Vector, from, to int) error
	// Remove takes out the rows that were added first, which it is given again.
	Remove(args []*vector.Vector, from, to int)
	// Final writes row i of out.
	Final(out *vector.Vector, i int) error
	// Size is as in [Accumulator].
	Size() int64
}
