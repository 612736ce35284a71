package exec

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

// aggregateInput brings rows to one accumulator, through its FILTER and DISTINCT.
type aggregateInput struct {
	expr.Accumulator
	call   *expr.Aggregate
	places []int // of its arguments among the aggregator's values, unless it has a filter
	args   []*vector.Vector

	filter        *eval.Predicate
	program       *eval.Program
	byRow, groups []int32
	passed        vector.Batch

	seen         *hashtable.Grouper // pairs of a group and arguments
	pairs, fresh []int32
	taken        []bool
	key          []*vector.Vector
	firsts       *vector.Batch

	screened *vector.Vector

	task *expr.Task
}

// compile sets f up for its call, and adds to shared the arguments that f takes from there.
func (f *aggregateInput) compile(shared *expr.Numbering, columns []*expr.Column, task *expr.Task) {
	call := f.call
	if call.Distinct {
		f.firsts, f.key = vector.NewBatch(f.pairTypes()), []*vector.Vector{vector.New(types.IntegerType)}
	}
	if call.Filter != nil {
		f.filter, f.program = eval.NewPredicate(call.Filter, columns, task), eval.New(call.Args, columns, task)
		f.program.CopiesAll()
		return
	}
	for _, arg := range call.Args {
		i, _ := shared.Add(arg)
		f.places = append(f.places, i)
	}
}

// renew forgets all groups and, if drop is set, their memory too.
func (f *aggregateInput) renew(drop bool) {
	if drop || f.Accumulator == nil {
		f.Accumulator = f.call.Fn.Open(f.task)
	}
	f.Resize(0)
	if f.seen != nil {
		f.seen.Recycle()
	}
	if f.call.Distinct {
		f.seen = hashtable.NewGrouper(f.pairTypes())
	}
}

func (f *aggregateInput) recycle() {
	if a, ok := f.Accumulator.(expr.RecyclingAccumulator); ok {
		a.Recycle()
	}
	if f.seen != nil {
		f.seen.Recycle()
	}
}

func (f *aggregateInput) pairTypes() []types.DataType {
	return append([]types.DataType{types.IntegerType}, expr.Types(f.call.Args)...)
}

func (f *aggregateInput) size() int64 {
	if f.seen != nil {
		return f.Size() + f.seen.Size()
	}
	return f.Size()
}

func (f *aggregateInput) add(b *vector.Batch, values []*vector.Vector, groups []int32, ungrouped bool) (err error) {
	f.args = pick(f.args, values, f.places)
	args := f.args
	if f.filter != nil {
		if groups, args, err = f.applyFilter(b, groups); err != nil || len(groups) == 0 {
			return err
		}
	}
	if f.seen != nil {
		groups, args = f.firstSeen(groups, args)
	}
	if all, ok := f.Accumulator.(expr.UngroupedAccumulator); ok && ungrouped {
		return all.UpdateAll(len(groups), args)
	}
	return f.Update(groups, args)
}

// screen returns the rows that can change the state, if the accumulator can tell those by a dictionary.
// A state that is merged is a struct, which has none.
func (f *aggregateInput) screen(values []*vector.Vector, groups []int32) (rows []int32, ok bool) {
	accumulator, screens := f.Accumulator.(expr.ScreeningAccumulator)
	if !screens || f.filter != nil || f.seen != nil || values[f.places[0]].Dict == nil {
		return nil, false
	}
	return accumulator.Screen(groups, values[f.places[0]])
}

// addRows adds the rows that screen has left.
func (f *aggregateInput) addRows(values []*vector.Vector, groups, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	coded := values[f.places[0]]
	if f.screened == nil {
		f.screened = vector.New(coded.Type)
	}
	f.screened.Gather(coded, rows)
	f.groups = vector.Resize(f.groups, len(rows))
	for k, row := range rows {
		f.groups[k] = groups[row]
	}
	f.args = append(f.args[:0], f.screened)
	return f.Update(f.groups, f.args)
}

func (f *aggregateInput) applyFilter(b *vector.Batch, groups []int32) (_ []int32, args []*vector.Vector, err error) {
	f.passed = *b
	if f.passed.Sel, err = f.filter.Select(b); err != nil || len(f.passed.Sel) == 0 {
		return nil, nil, err
	}
	if b.Sel != nil {
		f.byRow = vector.Resize(f.byRow, b.Len)
		for k, row := range b.Sel {
			f.byRow[row] = groups[k]
		}
		groups = f.byRow
	}
	passed := vector.Resize(f.groups, len(f.passed.Sel))
	for k, row := range f.passed.Sel {
		passed[k] = groups[row]
	}
	f.groups = passed
	args, err = f.program.Run(&f.passed)
	return f.groups, args, err
}

// firstSeen keeps the rows whose arguments their group has not had before.
func (f *aggregateInput) firstSeen(groups []int32, args []*vector.Vector) ([]int32, []*vector.Vector) {
	f.key = append(f.key[:1], args...)
	f.key[0].Reset(len(groups))
	copy(vector.Values[int32](f.key[0]), groups)
	known := int32(f.seen.Len())
	f.pairs, f.taken, f.fresh = vector.Resize(f.pairs, len(groups)), vector.Resize(f.taken, len(groups)), vector.Resize(f.fresh, 0)
	f.seen.Insert(f.key, f.pairs)
	clear(f.taken)
	for i, pair := range f.pairs {
		if pair >= known && !f.taken[pair-known] {
			f.taken[pair-known], f.fresh = true, append(f.fresh, int32(i))
		}
	}
	for k, col := range f.firsts.Cols {
		col.Gather(f.key[k], f.fresh)
	}
	return vector.Values[int32](f.firsts.Cols[0]), f.firsts.Cols[1:]
}
