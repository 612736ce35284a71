package expr

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Kernel computes a function on a batch. Out has been Reset to the batch's row
// count, and args are flat vectors of that many rows, all of them live. It may
// borrow from args (Gather, Borrow). It returns the error of the first row that
// fails; *types.Error is what TRY catches.
type Kernel func(out *vector.Vector, args []*vector.Vector) error

// Function is a scalar function bound to the types and settings of one call.
type Function struct {
	// Name is the function's main name, or its operator, such as "+" or "like".
	// Every cast is named "cast" and has one argument.
	Name string
	// Key is whatever else tells it from another call of that name with the same
	// arguments and result type, such as a mode or a struct field's index.
	Key string
	// Strict means that a NULL argument gives NULL. The evaluator sees to that,
	// so the kernel never meets a NULL, though it may return one.
	Strict bool
	// Cheap lets the evaluator run a strict kernel on the arbitrary values under
	// NULLs rather than take those rows out; if it fails, it is run again without them.
	Cheap bool
	// Total means that no input makes it fail, so the optimizer may evaluate it on more rows than the query asks.
	Total bool
	// Volatile means that it is not a function of its arguments, like rand.
	// It is never folded, shared, repeated or moved.
	Volatile bool
	// Swell is the most bytes that the kernel takes, its result included, for each byte of the strings and list
	// elements in its arguments. They are charged before it runs. 0 stands for what is usual: enough to copy the
	// arguments into the result, if that is a string or a list. A kernel whose needs follow from anything else,
	// such as a count, calls Expect on its result.
	Swell int
	// Borrows means that the kernel's time and memory do not depend on the size of its arguments, as with size.
	Borrows bool
	// At is set if the function reads the clock, and returns its value at a time. See [NewClockCall].
	At func(now time.Time) *Literal
	// New returns a kernel for one goroutine, which may keep scratch space and caches in it.
	New func(env *Env) Kernel
}

// NoSwell is the Swell of a kernel that needs no scratch space, and whose result is charged as it is written, or borrows.
const NoSwell = -1

// Stateless returns a Function.New for a kernel that goroutines can share.
func Stateless(k Kernel) func(*Env) Kernel { return func(*Env) Kernel { return k } }

// Env is what a kernel knows of where it runs.
type Env struct {
	// Task is updated as the worker moves from one partition to the next.
	Task *Task
	// Meter is to watch the vectors that the kernel keeps, if they can outgrow its arguments.
	Meter *vector.Meter
	// Scratch is to count what the kernel takes however few its rows are, such as a compiled pattern.
	Scratch *vector.Meter
	// Lambdas has, at the index of each argument that is a Lambda, its compiled
	// form. The kernel's args are nil there.
	Lambdas []Closure
}

// Task is the piece of work that a kernel is running in.
type Task struct {
	Context   context.Context
	Yield     func() error // what Checkpoint does in a task that has a worker; may be nil
	Partition int
	Round     int     // of the recursive step that the task is in, from 0; it shifts random seeds
	Budget    *Budget // for what expressions compute; may be nil
}

// Checkpoint returns the error of a cancelled task, and lets tasks that have waited long for its worker go first.
// It costs a few nanoseconds. Whatever may run long calls it, on the task's goroutine.
func (t *Task) Checkpoint() error {
	if t.Yield != nil {
		return t.Yield()
	}
	if t.Context.Err() != nil {
		return context.Cause(t.Context)
	}
	return nil
}

// Closure evaluates a lambda on len(rows) sets of parameters. Set k sees the
// columns of the kernel's row rows[k]. The result is flat, and good until the next call.
type Closure func(params []*vector.Vector, rows []int32) (*vector.Vector, error)

// Call applies a scalar function.
type Call struct {
	Fn   *Function
	Args []Expr
	T    types.DataType
	Null bool
	Pos  types.Position // where its errors are reported
}

// NewCall returns a call whose result may be NULL only if an argument may.
func NewCall(fn *Function, t types.DataType, args ...Expr) *Call {
	return &Call{Fn: fn, Args: args, T: t, Null: AnyNullable(args...)}
}

func (c *Call) Type() types.DataType { return c.T }
func (c *Call) Nullable() bool       { return c.Null }
func (c *Call) Children() []Expr     { return c.Args }
func (c *Call) WithChildren(args []Expr) Expr {
	// A rewrite can bring in a column from the padded side of an outer join.
	null := c.Null || c.Fn.Strict && AnyNullable(args...)
	return &Call{Fn: c.Fn, Args: args, T: c.T, Null: null, Pos: c.Pos}
}

// Lambda is an argument of a higher-order function. Body refers to Params as to any column.
type Lambda struct {
	Params []*Column
	Body   Expr
}

func (l *Lambda) Type() types.DataType          { return l.Body.Type() }
func (l *Lambda) Nullable() bool                { return l.Body.Nullable() }
func (l *Lambda) Children() []Expr              { return []Expr{l.Body} }
func (l *Lambda) WithChildren(args []Expr) Expr { return &Lambda{l.Params, args[0]} }

// Generator turns each row into many: one for each element of the array or map
// Arg. Every generator is such an unnesting; stack and json_tuple build an array
// first. The analyzer moves it into a logical.Generate.
type Generator struct {
	Arg      Expr
	Position bool         // the first column counts the elements from 0
	Spread   bool         // the elements are structs, and each field is a column
	Outer    bool         // an empty or NULL Arg gives one row of NULLs
	Fields   types.Schema // the columns, with their default names
}

func (g *Generator) Type() types.DataType {
	return types.ArrayType(types.StructType(g.Fields...), false)
}
func (g *Generator) Nullable() bool   { return false }
func (g *Generator) Children() []Expr { return []Expr{g.Arg} }
func (g *Generator) WithChildren(args []Expr) Expr {
	c := *g
	c.Arg = args[0]
	return &c
}
