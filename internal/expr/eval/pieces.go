package eval

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// remeasureAfter is how many pieces run on the same buffers. A meter counts the most
// that they have held, so only new ones can show that the values have become smaller.
const remeasureAfter = 64

// uncut is the rows of a piece until a batch has proved too large.
const uncut = math.MaxInt32

// pieces runs compiled expressions on as many rows at a time as keep their values within the task's budget.
//
// Their meter refuses a piece before it takes too much, and the piece is then tried again with fewer rows.
// A single row may take what the pool can spare. A volatile function must see each row once, so there the
// pieces start small and grow instead.
type pieces struct {
	task    *expr.Task
	input   []*expr.Column
	compile func(*compiler) // makes the nodes anew, which drops their buffers
	meter   *vector.Meter
	scratch *vector.Meter // Fewer rows would not make this less, so it has no ceiling.

	volatile []expr.Kernel // They outlast the nodes, as they have state.
	plain    bool          // Whole dictionaries are not computed, as one may have been what was too large.
	rows     int           // the most in a piece
	age      int           // the pieces that have been cut since the nodes were made
	piece    vector.Batch
}

// start compiles the expressions, and returns the input columns that they read.
func (p *pieces) start(input []*expr.Column, task *expr.Task, compile func(*compiler)) (used []int) {
	*p = pieces{task: task, input: input, compile: compile, rows: uncut}
	p.meter, p.scratch = task.Budget.NewMeter(), task.Budget.NewMeter()
	unit := p.renew()
	if len(p.volatile) > 0 && unit.swells && task.Budget != nil {
		p.rows, p.plain = 1, true
		unit = p.renew()
	}
	return unit.used
}

func (p *pieces) renew() *compiler {
	p.Close()
	c := newCompiler(p.input, &unit{task: p.task, meter: p.meter, scratch: p.scratch, volatile: p.volatile})
	c.plain, c.allowance = p.plain, p.scratch.NewAllowance()
	p.compile(c)
	p.volatile, p.age = c.volatile, 0
	return c
}

// Close gives back the memory that has been counted, for a task that goes on without the expressions.
func (p *pieces) Close() {
	p.meter.Clear()
	p.scratch.Clear()
}

// each cuts b's live rows into pieces, and calls compute and then use for each. Compute may be abandoned halfway.
func (p *pieces) each(b *vector.Batch, compute, use func(piece *vector.Batch) error) error {
	if p.task.Budget == nil {
		if err := compute(b); err != nil {
			return err
		}
		return use(b)
	}
	if p.meter.Total() > p.task.Budget.Piece {
		p.renew()
	}
	p.meter.Touch()
	p.scratch.Touch()
	var live []int32
	for done, total := 0, b.Rows(); ; {
		piece, n := b, min(p.rows, total-done)
		if n < total {
			if live == nil {
				live = b.Live()
			}
			p.piece = vector.Batch{Cols: b.Cols, Len: b.Len, Sel: live[done : done+n]}
			piece = &p.piece
			if err := p.beforeCut(); err != nil {
				return err
			}
		}
		again, err := p.try(piece, compute)
		if again {
			continue
		}
		if err == nil {
			err = use(piece)
		}
		if done += n; err != nil || done == total {
			return err
		}
	}
}

func (p *pieces) beforeCut() error {
	if p.age++; p.age > remeasureAfter {
		p.renew()
	}
	return p.task.Checkpoint()
}

// try computes a piece, and chooses the size of the next. It reports whether the piece is to be tried again.
func (p *pieces) try(piece *vector.Batch, compute func(*vector.Batch) error) (again bool, err error) {
	n, limit, before := piece.Rows(), p.task.Budget.Piece, p.meter.Total()
	repeatable := len(p.volatile) == 0
	lastResort := n <= 1 && p.plain
	p.meter.Ceiling = 0
	if repeatable && !lastResort {
		p.meter.Ceiling = limit
	}
	err = p.attempt(piece, compute)
	switch total := p.meter.Total(); {
	case p.meter.Refusal != nil:
		p.rows, p.plain = max(n/4, 1), true
		p.renew()
		return repeatable && (!lastResort || before > 0), err
	case total > max(limit, before):
		p.rows = max(int(int64(n)*limit/total), 1)
	case total < limit/2 && n == p.rows:
		p.rows = min(2*n, uncut)
	}
	return false, err
}

func (p *pieces) attempt(piece *vector.Batch, compute func(*vector.Batch) error) (err error) {
	defer p.meter.Recover(&err)
	return compute(piece)
}

// unit is what the compilers of one list of expressions, and of the lambdas in them, share.
type unit struct {
	task           *expr.Task
	meter, scratch *vector.Meter
	// volatile has the kernels of volatile calls in the order of compiling, of which reused have been met.
	volatile []expr.Kernel
	reused   int
	swells   bool // a call makes strings or lists

	// compiled is the bytes of the nodes. Each worker compiles all of what may be millions.
	compiled  int64
	allowance vector.Allowance
}

// nodeBytes is about what a node takes with its kernel.
const nodeBytes = 384

func (u *unit) charge(bytes int64) {
	u.compiled += bytes
	u.allowance.Need(u.compiled)
}

// newVector returns a vector for a node's values.
func (u *unit) newVector(t types.DataType) *vector.Vector {
	u.charge(vector.OverheadOf(t))
	return u.meter.Watch(vector.New(t))
}

// kernel returns the kernel of a call.
func (u *unit) kernel(e *expr.Call, env *expr.Env) expr.Kernel {
	u.swells = u.swells || !vector.LayoutOf(e.T).IsFixed()
	if !e.Fn.Volatile {
		return e.Fn.New(env)
	}
	if u.reused == len(u.volatile) {
		u.volatile = append(slices.Clip(u.volatile), e.Fn.New(env))
	}
	u.reused++
	return u.volatile[u.reused-1]
}
