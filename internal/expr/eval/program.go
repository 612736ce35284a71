package eval

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Program computes a list of expressions.
type Program struct {
	pieces
	// Copied lists the results that the caller of Each copies, once for each copy. A piece leaves room for that.
	Copied []int

	steps  []node
	staged vector.Batch // the input's columns, and then the results of steps
	nodes  []node
	used   []int // the input columns that are read
	dense  vector.Batch
	out    []*vector.Vector
	copies vector.Allowance

	// The results of a batch that Run had to cut.
	whole      []*vector.Vector
	wholeMeter *vector.Meter
}

// New compiles expressions for batches of the input columns.
func New(exprs []expr.Expr, input []*expr.Column, task *expr.Task) *Program {
	return NewStepwise(nil, exprs, input, task)
}

// NewStepwise is New for expressions that also read the columns of steps. Each step may read those before it.
func NewStepwise(steps []expr.Named, exprs []expr.Expr, input []*expr.Column, task *expr.Task) *Program {
	p := &Program{out: make([]*vector.Vector, len(exprs))}
	p.start(append(slices.Clip(input), expr.Columns(steps)...), task, func(c *compiler) {
		clear(p.out)
		p.steps, p.nodes, p.staged.Cols = nil, nil, nil // The old ones are garbage while the new are made.
		p.steps = c.compileAll(expr.Exprs(steps))
		p.nodes, p.copies = c.compileAll(exprs), c.meter.NewAllowance()
		p.used, p.dense.Cols = c.used, make([]*vector.Vector, len(input))
		if len(steps) > 0 {
			p.used = slices.DeleteFunc(slices.Clone(c.used), func(i int) bool { return i >= len(input) })
			p.staged.Cols = make([]*vector.Vector, len(c.input))
		}
	})
	return p
}

// CopiesAll sets Copied for a caller that copies each result once.
func (p *Program) CopiesAll() {
	for i := range p.out {
		p.Copied = append(p.Copied, i)
	}
}

// Each calls use for one piece of b after the other, with a vector for each expression that has a row for each
// live row of the piece. They may have dictionaries, and are good until use returns. Most batches are one piece.
func (p *Program) Each(b *vector.Batch, use func(piece *vector.Batch, values []*vector.Vector) error) error {
	return p.each(b,
		func(piece *vector.Batch) error { return p.compute(piece, true) },
		func(piece *vector.Batch) error { return use(piece, p.out) })
}

// Run returns, for each expression, a flat vector with a row for each live row
// of b. They are good until the next call, and no longer than b.
func (p *Program) Run(b *vector.Batch) ([]*vector.Vector, error) { return p.run(b, false) }

// RunEncoded is Run for a caller that takes dictionary vectors too.
func (p *Program) RunEncoded(b *vector.Batch) ([]*vector.Vector, error) { return p.run(b, true) }

func (p *Program) run(b *vector.Batch, encoded bool) ([]*vector.Vector, error) {
	p.dropWhole()
	compute := func(piece *vector.Batch) error { return p.compute(piece, encoded) }
	err := p.each(b, compute, func(piece *vector.Batch) error {
		if piece == b {
			return nil
		}
		return p.addToWhole()
	})
	if p.whole != nil {
		return p.whole, err
	}
	return p.out, err
}

func (p *Program) addToWhole() (err error) {
	if p.whole == nil {
		p.wholeMeter = p.task.Budget.NewMeter()
		for _, v := range p.out {
			p.whole = append(p.whole, p.wholeMeter.Watch(vector.New(v.Type)))
		}
	}
	defer p.wholeMeter.Recover(&err)
	for i, v := range p.out {
		p.whole[i].AppendRows(v, nil)
	}
	return nil
}

func (p *Program) dropWhole() {
	if p.whole != nil {
		p.wholeMeter.Clear()
		p.whole = nil
	}
}

// Close gives back the memory that has been counted, for a task that goes on without the program.
func (p *Program) Close() {
	p.dropWhole()
	p.pieces.Close()
}

func (p *Program) compute(b *vector.Batch, encoded bool) (err error) {
	if b.Sel != nil {
		b = p.compact(b)
	}
	if len(p.steps) > 0 {
		if err := p.stage(b); err != nil {
			return err
		}
		b = &p.staged
	}
	for i, n := range p.nodes {
		if e, ok := n.(encoder); ok && encoded {
			if p.out[i] = e.encoded(b); p.out[i] != nil {
				continue
			}
		}
		if p.out[i], err = n.eval(b, nil); err != nil {
			return err
		}
	}
	var copied int64
	for _, i := range p.Copied {
		if v := p.out[i]; v.MayReach(vector.BatchBytes / int64(len(p.Copied))) {
			copied += v.Reach(0, v.Len)
		}
	}
	p.copies.Need(copied)
	return nil
}

// stage computes the steps on a batch that has no selection.
func (p *Program) stage(b *vector.Batch) (err error) {
	first := len(p.staged.Cols) - len(p.steps)
	copy(p.staged.Cols[:first], b.Cols)
	p.staged.Len = b.Len
	for i, step := range p.steps {
		if p.staged.Cols[first+i], err = step.eval(&p.staged, nil); err != nil {
			return err
		}
	}
	return nil
}

// compact returns the live rows of the columns that are read.
func (p *Program) compact(b *vector.Batch) *vector.Batch {
	for _, i := range p.used {
		if p.dense.Cols[i] == nil {
			p.dense.Cols[i] = p.meter.Watch(vector.New(p.input[i].T))
		}
		p.dense.Cols[i].Pick(b.Cols[i], b.Sel)
	}
	p.dense.Len = len(b.Sel)
	return &p.dense
}

// encoder is a node that can sometimes give a dictionary vector for all of a batch's rows.
type encoder interface {
	encoded(in *vector.Batch) *vector.Vector // nil if not this time
}

// Predicate tests rows.
type Predicate struct {
	pieces
	// Columns lists the input columns that it reads; a batch needs no others.
	Columns []int

	test   test
	passed []int32 // in the last piece
}

// NewPredicate compiles a condition for batches of the input columns.
func NewPredicate(condition expr.Expr, input []*expr.Column, task *expr.Task) *Predicate {
	p := &Predicate{}
	p.Columns = p.start(input, task, func(c *compiler) { p.test = c.test(condition) })
	return p
}

// Select returns the live rows of b for which the condition is true, never nil.
// They are good until the next call.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) {
	var kept []int32
	filter := func(piece *vector.Batch) (err error) {
		p.passed, err = p.test.filter(piece, piece.Sel)
		return err
	}
	err := p.each(b, filter, func(piece *vector.Batch) error {
		if piece == b {
			kept = p.passed
		} else {
			kept = append(kept, p.passed...)
		}
		return nil
	})
	if kept == nil {
		kept = []int32{}
	}
	return kept, err
}
