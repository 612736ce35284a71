// Package eval runs expressions on batches. What it compiles holds scratch
// space, so each goroutine compiles its own. It is not offered to users and may change.
package eval

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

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

// Program computes a list of expressions.
type Program struct {
	nodes []node
	used  []int // the input columns that are read
	dense vector.Batch
	out   []*vector.Vector
}

// New compiles expressions for batches of the input columns.
func New(exprs []expr.Expr, input []*expr.Column, task *expr.Task) *Program {
	c := newCompiler(input, task)
	p := &Program{out: make([]*vector.Vector, len(exprs))}
	for _, e := range exprs {
		p.nodes = append(p.nodes, c.compile(e))
	}
	p.used, p.dense.Cols = c.used, make([]*vector.Vector, len(input))
	for _, i := range p.used {
		p.dense.Cols[i] = vector.New(input[i].T)
	}
	return p
}

// Run returns, for each expression, a flat vector with a row for each live row
// of b. They are good until the next call, and no longer than b.
func (p *Program) Run(b *vector.Batch) ([]*vector.Vector, error) { return p.run(b, false) }

// RunEncoded is Run for a caller that takes dictionary vectors too.
func (p *Program) RunEncoded(b *vector.Batch) ([]*vector.Vector, error) { return p.run(b, true) }

func (p *Program) run(b *vector.Batch, encoded bool) (_ []*vector.Vector, err error) {
	if b.Sel != nil {
		for _, i := range p.used {
			p.dense.Cols[i].Pick(b.Cols[i], b.Sel)
		}
		p.dense.Len, b = len(b.Sel), &p.dense
	}
	for i, n := range p.nodes {
		if e, ok := n.(encoder); ok && encoded {
			if p.out[i] = e.encoded(b); p.out[i] != nil {
				continue
			}
		}
		if p.out[i], err = n.eval(b, nil); err != nil {
			return nil, err
		}
	}
	return p.out, nil
}

// encoder is a node that can sometimes give a dictionary vector for all of a batch's rows.
type encoder interface {
	encoded(in *vector.Batch) *vector.Vector // nil if not this time
}

// Predicate tests rows.
type Predicate struct {
	test test
	// Columns lists the input columns that it reads; a batch needs no others.
	Columns []int
}

// NewPredicate compiles a condition for batches of the input columns.
func NewPredicate(condition expr.Expr, input []*expr.Column, task *expr.Task) *Predicate {
	c := newCompiler(input, task)
	return &Predicate{test: c.test(condition), Columns: c.used}
}

// Select returns the live rows of b for which the condition is true, never nil.
// They are good until the next call.
func (p *Predicate) Select(b *vector.Batch) ([]int32, error) { return p.test.filter(b, b.Sel) }

// MaxConstantBytes is the most memory that computing a value may take before its query runs.
const MaxConstantBytes = 64 << 20

var errLargeConstant = types.Errorf("EXCEED_LIMIT_LENGTH",
	"a value that is needed to plan the query may take at most %d bytes", MaxConstantBytes)

// Constant returns the value of an expression that reads no column, as one flat row.
func Constant(ctx context.Context, e expr.Expr) (_ *vector.Vector, err error) {
	if l, ok := e.(*expr.Literal); ok {
		return l.Value, nil
	}
	meter := &vector.Meter{Allow: func(total int64) error {
		if total > MaxConstantBytes {
			err = errLargeConstant
		}
		return err
	}}
	defer func() {
		if errors.Is(err, errLargeConstant) {
			_ = recover() // The meter raised it.
		}
	}()
	v, err := newCompiler(nil, &expr.Task{Context: ctx, Meter: meter}).compile(e).eval(&vector.Batch{Len: 1}, nil)
	if err != nil {
		return nil, err
	}
	value := vector.New(e.Type())
	value.AppendRow(v, 0)
	return value, nil
}
