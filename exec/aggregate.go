package exec

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// aggregator is a hash aggregation, in any phase.
type aggregator struct {
	*worker
	phase physical.Phase
	// enough is the groups at which a partial aggregation ends its stage, or 0.
	enough int
	// program gives the keys, and then the values that the inputs share.
	program *eval.Program
	keys    int
	grouper *hashtable.Groups // nil without keys
	inputs  []*aggregateInput
	memory  *memory.Reservation

	groups  []int32
	flat    []*vector.Vector
	scratch []*vector.Vector
	partial combining
	byGroup rowLists
	results *vector.Batch
	out     vector.Batch
	// resultMeter watches the results, which may copy all that the states hold.
	resultMeter *vector.Meter

	// For spilling.
	columns        []*expr.Column
	keyExprs       []expr.Expr
	full           bool // the table takes no new groups
	oversized      bool // its memory is beyond its share
	known, unknown []int32
}

func (w *worker) aggregate(n *physical.Node, op *physical.Aggregate, input operator) operator {
	columns := n.Inputs[0].Columns
	a := &aggregator{worker: w, phase: op.Phase, enough: int(min(op.Enough, math.MaxInt32)), keys: len(op.Keys), memory: w.memory.Reserve("an aggregation")}
	var values expr.Numbering
	for _, key := range op.Keys {
		values.Append(key.Expr)
	}
	for i, item := range op.Aggregates {
		call := item.Expr.(*expr.Aggregate)
		f := &aggregateInput{call: call, task: &w.task}
		if op.Phase == physical.Final {
			f.places = []int{a.keys + i}
		} else {
			f.compile(&values, columns, &w.task)
		}
		a.inputs = append(a.inputs, f)
	}
	exprs := values.List
	if op.Phase == physical.Final {
		exprs = expr.List(columns)
	}
	a.program = eval.New(exprs, columns, &w.task)
	a.program.Copied = a.copied(exprs)
	a.resultMeter = w.task.Budget.NewMeter()
	a.renewResults(expr.Types(n.Columns))
	a.flat, a.scratch = make([]*vector.Vector, len(exprs)), make([]*vector.Vector, len(exprs))
	a.columns, a.keyExprs = columns, exprs[:a.keys]
	w.recycleLater(a.recycle)
	if !combinesAcrossTasks(op) {
		return func(partition int, emit emitFunc) error {
			defer a.memory.Release()
			return a.run(func(each emitFunc) error { return input(partition, each) }, 1, emit)
		}
	}
	startsRun := true
	return func(partition int, emit emitFunc) error {
		if startsRun {
			a.restart()
		}
		startsRun = w.slot.Last
		if err := input(partition, func(b *vector.Batch) error { return a.add(b, emit) }); err != nil || !w.slot.Last {
			return err
		}
		defer a.memory.Release()
		return a.flush(emit)
	}
}

// restart forgets all that earlier tasks have left, so that the output does not depend on which of them the worker ran.
func (a *aggregator) restart() {
	a.recycle()
	a.renew(true)
	a.partial = newCombining()
}

// copied lists the values that the table and the accumulators may keep. A key that is a column fits as its batch does.
func (a *aggregator) copied(exprs []expr.Expr) (places []int) {
	for k, key := range exprs[:a.keys] {
		if _, isColumn := key.(*expr.Column); !isColumn {
			places = append(places, k)
		}
	}
	for _, f := range a.inputs {
		places = append(places, f.places...)
	}
	return slices.DeleteFunc(places, func(i int) bool { return vector.LayoutOf(exprs[i].Type()).IsFixed() })
}

func (a *aggregator) renewResults(columns []types.DataType) {
	a.resultMeter.Clear()
	a.results, a.out = vector.NewBatch(columns), vector.Batch{}
	for _, col := range a.results.Cols {
		a.resultMeter.Watch(col)
	}
}

// combinesAcrossTasks reports whether a worker may keep one table for a run of
// tasks, which sends each group on once rather than once a task. The tasks of a run
// follow each other, so the rows of a group stay in order.
func combinesAcrossTasks(op *physical.Aggregate) bool {
	return op.Phase == physical.Partial && len(op.Keys) > 0 &&
		!slices.ContainsFunc(op.Aggregates, func(a expr.Named) bool { return a.Expr.(*expr.Aggregate).Fn.Partitioned })
}

// run aggregates rows. Once the table is as large as memory allows, the rows of
// groups that it lacks are set aside by hash, and aggregated in turn afterwards.
func (a *aggregator) run(rows source, depth int, emit emitFunc) error {
	a.renew(a.oversized)
	a.partial, a.full = newCombining(), false
	var aside *overflow
	defer func() { aside.release() }()
	err := rows(func(b *vector.Batch) (err error) {
		if !a.full {
			if b, err = a.addUntilFull(b, emit); err != nil || b == nil {
				return err
			}
		}
		if aside == nil {
			aside = a.newOverflow(a.columns, a.keyExprs, depth)
		}
		if b, err = a.divert(b, aside); err != nil || b.Rows() == 0 {
			return err
		}
		return a.add(b, emit)
	})
	if err == nil {
		err = a.flush(emit)
	}
	if err != nil || aside == nil {
		return err
	}
	return aside.each(func(part int) error { return a.run(aside.part(part), depth+1, emit) })
}

// errEnoughGroups ends a task of a DISTINCT under a LIMIT, which has sent on all the groups that are needed.
var errEnoughGroups = errors.New("there are enough groups")

// errFull ends the pieces of a batch once the table takes no new groups.
var errFull = errors.New("the table is full")

// addUntilFull is add for a table that may fill up within the batch. It returns the rows that are left, or nil.
func (a *aggregator) addUntilFull(b *vector.Batch, emit emitFunc) (*vector.Batch, error) {
	added := 0
	err := a.program.Each(b, func(piece *vector.Batch, values []*vector.Vector) error {
		added += piece.Rows()
		err := a.addValues(piece, values, emit)
		if err == nil && a.full && added < b.Rows() {
			return errFull
		}
		return err
	})
	if errors.Is(err, errFull) {
		return &vector.Batch{Cols: b.Cols, Len: b.Len, Sel: b.Live()[added:]}, nil
	}
	return nil, err
}

// divert sets aside the rows whose group is not in the table, and returns the others.
func (a *aggregator) divert(b *vector.Batch, aside *overflow) (*vector.Batch, error) {
	keys, err := aside.keys.Run(b)
	if err != nil {
		return nil, err
	}
	a.groups = vector.Resize(a.groups, b.Rows())
	a.grouper.Find(keys, a.groups)
	a.known, a.unknown = vector.Resize(a.known, 0), vector.Resize(a.unknown, 0)
	for k, row := range b.Live() {
		if a.groups[k] == hashtable.Missing {
			a.unknown = append(a.unknown, row)
		} else {
			a.known = append(a.known, row)
		}
	}
	return &vector.Batch{Cols: b.Cols, Len: b.Len, Sel: a.known}, aside.add(&vector.Batch{Cols: b.Cols, Len: b.Len, Sel: a.unknown})
}

// renew empties the table. It keeps the table's memory unless that is more than may be reserved.
func (a *aggregator) renew(drop bool) {
	a.oversized = false
	switch {
	case a.keys > 0 && (drop || a.grouper == nil):
		a.grouper = hashtable.NewGroups(expr.Types(a.keyExprs))
	case a.keys > 0:
		a.grouper.Reset()
	}
	for _, f := range a.inputs {
		f.renew(drop)
		f.Resize(a.len())
	}
}

func (a *aggregator) recycle() {
	if a.grouper != nil {
		a.grouper.Recycle()
	}
	for _, f := range a.inputs {
		f.recycle()
	}
}

func (a *aggregator) size() (bytes int64) {
	if a.grouper != nil {
		bytes = a.grouper.Size()
	}
	for _, f := range a.inputs {
		bytes += f.size()
	}
	return bytes
}

func (a *aggregator) len() int {
	if a.grouper == nil {
		return 1
	}
	return a.grouper.Len()
}

func (a *aggregator) add(b *vector.Batch, emit emitFunc) error {
	return a.program.Each(b, func(piece *vector.Batch, values []*vector.Vector) error {
		return a.addValues(piece, values, emit)
	})
}

func (a *aggregator) addValues(b *vector.Batch, values []*vector.Vector, emit emitFunc) error {
	if a.partial.bypass && !a.partial.passed(b.Rows()) {
		return a.pass(b, values, emit)
	}
	if a.partial.bypass {
		a.partial = newCombining()
		a.renew(false)
	}
	before := a.len()
	a.groups = vector.Resize(a.groups, b.Rows())
	if a.grouper != nil {
		a.grouper.Insert(values[:a.keys], a.groups)
	}
	if err := a.update(b, values, a.groups, a.len()); err != nil {
		return err
	}
	size, lists := a.size(), int64(0)
	for _, f := range a.inputs {
		if f.call.Fn.State.Kind() == types.KindArray {
			lists += f.size()
		}
	}
	isDue := a.phase == physical.Partial && a.keys > 0 && a.partial.added(a.groups, before, a.len(), a.grouper.IsDense())
	mostLists := a.batchBytes / 2 // A shuffle copies whole each state that keeps its rows.
	switch fits := a.memory.Fits(size); {
	case a.phase == physical.Partial && (!fits || lists > mostLists):
		if a.keys > 0 && !isDue {
			a.partial.flushed(a.len())
		}
		defer a.renew(true)
		return a.flush(emit)
	case a.phase == physical.Partial && a.enough > 0 && a.len() >= a.enough:
		defer a.renew(false)
		return cmp.Or(a.flush(emit), errEnoughGroups)
	case isDue:
		defer a.renew(false)
		return a.flush(emit)
	case !fits && a.keys > 0 && !a.full:
		a.full, a.oversized = true, true
		return a.memory.Hold(size)
	case !fits:
		a.oversized = true
		return a.memory.Need(size + size/2) // The next batch may double the states before they are measured.
	}
	return nil
}

// update adds a batch to the given groups of every aggregate. Without keys, all groups are 0.
func (a *aggregator) update(b *vector.Batch, values []*vector.Vector, groups []int32, total int) error {
	clear(a.flat)
	lists := a.listRows(groups, total)
	for _, f := range a.inputs {
		f.Resize(total)
		if rows, ok := f.screen(values, groups); ok {
			if err := f.addRows(values, groups, rows); err != nil {
				return err
			}
			continue
		}
		for _, i := range f.places {
			if a.flat[i] == nil {
				a.flat[i] = values[i].Flat(&a.scratch[i])
			}
		}
		var err error
		switch {
		case a.phase == physical.Final:
			err = f.Merge(groups, a.flat[f.places[0]])
		case lists != nil && f.takesLists():
			f.addLists(a.flat, lists)
		default:
			err = f.add(b, a.flat, groups, a.keys == 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
