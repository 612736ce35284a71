package expr

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Accumulator holds one aggregate's state for groups numbered from 0. The
// vectors that it is given are flat and borrowed, and may hold NULLs.
type Accumulator interface {
	// Resize sets the number of groups. New ones are empty; Resize(0) starts afresh.
	Resize(groups int)
	// Update adds row k of args to group groups[k], in order.
	Update(groups []int32, args []*vector.Vector) error
	// Merge adds row k of a vector that State wrote to group groups[k], in order.
	Merge(groups []int32, state *vector.Vector) error
	// State writes the partial state of out.Len groups, from first on, to out, which has been Reset.
	State(out *vector.Vector, first int) error
	// Final is State for the results. It leaves the state alone, so that a window can go on updating.
	Final(out *vector.Vector, first int) error
	// Size returns about how many bytes the state holds, in constant time.
	Size() int64
}

// UngroupedAccumulator is an optional fast path for aggregates without GROUP BY.
type UngroupedAccumulator interface {
	// UpdateAll adds all n rows of args to group 0.
	UpdateAll(n int, args []*vector.Vector) error
}

// ListAccumulator is an optional fast path for batches that have few groups.
type ListAccumulator interface {
	// UpdateGroup adds some rows of args, which ascend, to one group.
	UpdateGroup(group int, rows []int32, args []*vector.Vector)
}

// ScreeningAccumulator is an optional fast path for one argument that has a dictionary.
type ScreeningAccumulator interface {
	// Screen returns the rows that Update needs to see, or false if it cannot tell. They are good until the next call.
	Screen(groups []int32, coded *vector.Vector) (rows []int32, ok bool)
}

// RecyclingAccumulator is an accumulator whose memory another can reuse.
type RecyclingAccumulator interface {
	// Recycle gives up the state, and leaves no groups.
	Recycle()
}

// SlowAccumulator is an accumulator that may run long on one batch, and so calls [Task.Checkpoint].
type SlowAccumulator interface {
	SetTask(task *Task)
}

// Open returns a new accumulator for the goroutine of a task.
func (f *AggregateFunction) Open(task *Task) Accumulator {
	a := f.New()
	if slow, ok := a.(SlowAccumulator); ok {
		slow.SetTask(task)
	}
	return a
}

// AggregateFunction is an aggregate bound to the types and settings of one call.
type AggregateFunction struct {
	Name, Key string // as in Function
	// State is the type of the partial state that crosses a shuffle: a struct if it has several parts.
	// Streaming queries keep it in their checkpoints, so the type and the meaning of its values are a stored format.
	State types.DataType
	// GivesState means that the result is the state, and not what Final makes of it. See [Aggregate.Partial].
	GivesState bool
	// Ordered means that the result depends on the order of the rows, as with first and collect_list.
	Ordered bool
	// Partitioned means that it also depends on where the partitions end, as with percentile_approx.
	Partitioned bool
	// IgnoresDuplicates means that DISTINCT makes no difference, as with min.
	IgnoresDuplicates bool
	// GroupBytes is what each group's state takes from the start, if that is far more than its type suggests.
	GroupBytes int64
	New        func() Accumulator
	// NewSliding, unless it is nil, is for the long frames of a window.
	NewSliding func() SlidingAccumulator
}

// Aggregate applies an aggregate function. The analyzer moves it into a
// logical.Aggregate or a Window. WITHIN GROUP keys are among Args.
type Aggregate struct {
	Fn       *AggregateFunction
	Args     []Expr // none for count(*)
	Distinct bool
	Filter   Expr // nil for none; Args are evaluated only on the rows that pass
	T        types.DataType
	Null     bool
}

// Partial returns a call that gives the state of a, for [Accumulator.Merge]. It has another name, so that no rule
// takes it for a, and the same accumulators, so that it is as fast.
func (a *Aggregate) Partial() *Aggregate {
	fn, call := *a.Fn, *a
	fn.Name, fn.GivesState = "partial_"+fn.Name, true
	call.Fn, call.T, call.Null = &fn, fn.State, true
	return &call
}

func (a *Aggregate) Type() types.DataType { return a.T }
func (a *Aggregate) Nullable() bool       { return a.Null }
func (a *Aggregate) Children() []Expr {
	if a.Filter == nil {
		return a.Args
	}
	return append(a.Args[:len(a.Args):len(a.Args)], a.Filter)
}

func (a *Aggregate) WithChildren(args []Expr) Expr {
	c := *a
	c.Args = args[:len(a.Args)]
	if a.Filter != nil {
		c.Filter = args[len(a.Args)]
	}
	return &c
}

// SortKey is one key of an ordering.
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// AnalyticKind names a function that exists only over a window.
type AnalyticKind uint8

// The analytic functions, with their Args and Offset.
const (
	RowNumber   AnalyticKind = iota
	Rank                     //
	DenseRank                //
	PercentRank              //
	CumeDist                 //
	Ntile                    // Offset buckets
	Lead                     // Args[0] of the row Offset ahead, or behind for lag; else Args[1]
	NthValue                 // Args[0] of the frame's row Offset, from 1
)

// Analytic applies a function that exists only over a window.
type Analytic struct {
	Kind        AnalyticKind
	Name        string
	Args        []Expr
	Offset      int
	IgnoreNulls bool
	T           types.DataType
	Null        bool
}

func (a *Analytic) Type() types.DataType { return a.T }
func (a *Analytic) Nullable() bool       { return a.Null }
func (a *Analytic) Children() []Expr     { return a.Args }
func (a *Analytic) WithChildren(args []Expr) Expr {
	c := *a
	c.Args = args
	return &c
}

// Bound is one end of a window frame. The zero value is CURRENT ROW.
type Bound struct {
	Unbounded bool
	// Rows is the distance in a ROWS frame: negative for PRECEDING.
	Rows int64
	// Key, in a RANGE frame with an offset, is the sort key's value at this end,
	// such as key - 5, cast to the type of the window's only sort key.
	Key Expr
}

// Window is Fn, an *Analytic or an *Aggregate without DISTINCT or FILTER, over a frame. The partitioning
// and order belong to the logical.Window that holds it.
type Window struct {
	Fn         Expr
	Range      bool // RANGE rather than ROWS
	Start, End Bound
}

func (w *Window) Type() types.DataType { return w.Fn.Type() }
func (w *Window) Nullable() bool       { return w.Fn.Nullable() }
func (w *Window) Children() []Expr {
	children := []Expr{w.Fn}
	for _, key := range [...]Expr{w.Start.Key, w.End.Key} {
		if key != nil {
			children = append(children, key)
		}
	}
	return children
}

func (w *Window) WithChildren(args []Expr) Expr {
	c := *w
	c.Fn = args[0]
	if c.Start.Key != nil {
		c.Start.Key = args[1]
	}
	if c.End.Key != nil {
		c.End.Key = args[len(args)-1]
	}
	return &c
}
