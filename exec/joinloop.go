package exec

import (
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// This file tests all pairs of a join that has no keys. It holds a row of one input fixed, and tests it against a
// batch of the other. So no pair is copied, and a function sees a constant, such as a pattern that it compiles once.

// loopPlan is a join's condition, split so that what reads only one input is computed once for each of its rows.
type loopPlan struct {
	parts     [2][]expr.Named // by Probe and Build
	condition expr.Expr       // on the parts
	// pattern is the input that gives a function the string which it looks for, or -1.
	pattern int
}

// newLoopPlan returns nil for a join that is no such loop.
func newLoopPlan(op *physical.Join, build []*expr.Column) *loopPlan {
	if len(op.NullSafe) > 0 || op.Residual == nil || op.Test != nil || expr.IsVolatile(op.Residual) {
		return nil
	}
	l, inBuild := &loopPlan{pattern: -1}, expr.SetOf(build)
	inputs, sides := expr.Free(op.Residual), map[expr.Expr]int{}
	var split func(e expr.Expr) expr.Expr
	split = func(e expr.Expr) expr.Expr {
		_, isLambda := e.(*expr.Lambda)
		free, side := expr.Free(e), physical.Probe
		if free.Meets(inBuild) {
			side = physical.Build
		}
		if isLambda || len(free) == 0 || !free.Within(inputs) || side == physical.Build && !free.Within(inBuild) {
			e = expr.MapChildren(e, split)
			if call, ok := e.(*expr.Call); ok && len(call.Args) > 1 && call.Args[1].Type().IsString() {
				if side, ok := sides[call.Args[1]]; ok {
					l.pattern = side
				}
			}
			return e
		}
		at := slices.IndexFunc(l.parts[side], func(part expr.Named) bool { return expr.Equal(part.Expr, e) })
		if at < 0 {
			at, l.parts[side] = len(l.parts[side]), append(l.parts[side], expr.As(e, "part"))
			sides[l.parts[side][at].Column] = side
		}
		return l.parts[side][at].Column
	}
	l.condition = split(op.Residual)
	return l
}

// computeLoopParts sets t.loopParts, unless there is no use or no room for them. If one fails, the join's condition
// may never come to it, so the join then pairs the rows and tests that as it is written.
func (t *joinTable) computeLoopParts(task *expr.Task, op *physical.Join, columns []*expr.Column) {
	l := newLoopPlan(op, columns)
	if l == nil || t.rows.Len < 2 || t.paths != nil && l.pattern != physical.Probe {
		return
	}
	program := eval.New(expr.Exprs(l.parts[physical.Build]), columns, task)
	defer program.Close()
	if values, err := program.Run(t.rows); err == nil && t.memory.FitsShared(t.size()+t.sizeBeside(values)) {
		t.loopParts = &vector.Batch{Cols: values, Len: t.rows.Len}
	}
}

// looper is one worker's state for a loopPlan.
type looper struct {
	*loopPlan
	probeParts *eval.Program
	predicate  *eval.Predicate
	fixed      [2][]*vector.Vector // the parts of each input's fixed row
	view, pair vector.Batch
	passed     []uint64 // a bit for each pair of some probe rows
	open       []int32
	pairs      int // how many are in the making
}

func (w *worker) newLooper(n *physical.Node, op *physical.Join) *looper {
	l := &looper{loopPlan: newLoopPlan(op, n.Inputs[physical.Build].Columns)}
	l.probeParts = eval.New(expr.Exprs(l.parts[physical.Probe]), n.Inputs[physical.Probe].Columns, &w.task)
	l.predicate = eval.NewPredicate(l.condition, expr.Columns(slices.Concat(l.parts[:]...)), &w.task)
	for side, parts := range l.parts {
		l.fixed[side] = newBatch(expr.Columns(parts)).Cols
	}
	return l
}

// test returns the rows in the view, of those in sel, that pass the condition beside one row of the other input's parts.
func (l *looper) test(side int, parts *vector.Batch, row int, sel []int32) ([]int32, error) {
	for i, v := range l.fixed[side] {
		v.Repeat(parts.Cols[i], row, l.view.Len)
	}
	var columns [2][]*vector.Vector
	columns[side], columns[1-side] = l.fixed[side], l.view.Cols[:len(l.parts[1-side])]
	l.pair = vector.Batch{Cols: append(append(l.pair.Cols[:0], columns[0]...), columns[1]...), Len: l.view.Len, Sel: sel}
	return l.predicate.Select(&l.pair)
}

// loop matches b with all rows of the table. It reports false, having done nothing, if a part of the condition fails.
func (p *prober) loop(b *vector.Batch, emit emitFunc) (done bool, err error) {
	l := p.looper
	values, failed := l.probeParts.Run(b)
	if failed != nil {
		return false, nil //nolint:nilerr // The condition as it is written decides whether that is an error.
	}
	parts := &vector.Batch{Cols: values, Len: b.Rows()}
	// A view takes its columns' structure from the first batch that it shows.
	l.view, l.pairs, p.tested = vector.Batch{}, 0, nil
	if l.pattern == physical.Build || l.pattern != physical.Probe && p.table.rows.Len < parts.Len/8 {
		err = p.loopOverTable(b, parts, emit)
	} else {
		err = p.loopOverBatch(b, parts, emit)
	}
	if err != nil {
		return true, err
	}
	return true, p.match(b, p.rows[:l.pairs], p.matches[:l.pairs], emit)
}

// addPair takes a pair that has passed the condition.
func (p *prober) addPair(b *vector.Batch, row, match int32, emit emitFunc) error {
	l := p.looper
	p.rows[l.pairs], p.matches[l.pairs] = row, match
	if l.pairs++; l.pairs < len(p.rows) {
		return nil
	}
	l.pairs = 0
	return p.match(b, p.rows, p.matches, emit)
}

// loopOverBatch holds each probe row fixed in turn.
func (p *prober) loopOverBatch(b, parts *vector.Batch, emit emitFunc) error {
	l, table := p.looper, p.table.loopParts
	for k, row := range b.Live() {
		// Where one match settles a row, the first tests are short.
		size := p.batchSize
		if p.settlesProbeRows() {
			size = min(size, 64)
		}
		for from := 0; from < table.Len; from, size = from+size, min(4*size, p.batchSize) {
			if err := p.checkpoint(); err != nil {
				return err
			}
			l.view.View(table, from, min(from+size, table.Len))
			passed, err := l.test(physical.Probe, parts, k, nil)
			if err != nil {
				return err
			}
			if p.settlesProbeRows() && len(passed) > 0 {
				p.probeMatched[row] = true
				break
			}
			for _, match := range passed {
				if err := p.addPair(b, row, int32(from)+match, emit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// loopOverTable holds each build row fixed in turn. The pairs that pass wait in a bitmap, to come out by probe row.
func (p *prober) loopOverTable(b, parts *vector.Batch, emit emitFunc) error {
	const bitmapWords = 128 << 10
	l, width := p.looper, (p.table.rows.Len+63)/64
	size := max(bitmapWords/width, 1)
	for from := 0; from < parts.Len; from += size {
		rows := b.Live()[from:min(from+size, parts.Len)]
		l.view.View(parts, from, from+len(rows))
		l.passed = vector.Resize(l.passed, width*len(rows))
		if err := p.fillBitmap(width); err != nil {
			return err
		}
		for at, word := range l.passed {
			for ; word != 0; word &= word - 1 {
				if err := p.addPair(b, rows[at/width], int32(at%width*64+bits.TrailingZeros64(word)), emit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// fillBitmap tests the probe rows in the view against all build rows. Each has width words.
func (p *prober) fillBitmap(width int) error {
	l := p.looper
	clear(l.passed)
	l.open = append(l.open[:0], vector.Sequence(l.view.Len)...)
	var sel []int32
	for match := 0; match < p.table.rows.Len && len(l.open) > 0; match++ {
		if err := p.checkpoint(); err != nil {
			return err
		}
		passed, err := l.test(physical.Build, p.table.loopParts, match, sel)
		if err != nil {
			return err
		}
		for _, k := range passed {
			l.passed[int(k)*width+match/64] |= 1 << (match % 64)
		}
		if p.settlesProbeRows() && len(passed) > 0 {
			l.open = kernel.Except(l.open, passed, l.open)
			sel = l.open
		}
	}
	return nil
}
