package statistic

import (
	"unsafe"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// block is an aggregate whose state is a fixed number of values for each group, at first
// all zero. T holds no pointers. Rows with a NULL argument are skipped.
type block[T any] struct {
	width  int
	update func(state []T, args []*vector.Vector, i int) error
	// updateRows, if set, is a quicker way to update with some rows, each in its group. It gets all the states.
	updateRows func(states []T, groups, rows []int32, args []*vector.Vector)
	merge      func(state, other []T)
	final      func(state []T, out *vector.Vector, i int) error
}

func (b block[T]) function(key string) expr.AggregateFunction {
	return expr.AggregateFunction{
		Key: key, State: types.BinaryType, GroupBytes: int64(b.width) * int64(unsafe.Sizeof(*new(T))),
		New: func() expr.Accumulator { return &blocks[T]{block: b} },
	}
}

type blocks[T any] struct {
	block[T]
	states, scratch []T
	rows            []int32
}

func (b *blocks[T]) of(group int) []T { return b.states[group*b.width:][:b.width] }

func (b *blocks[T]) Resize(groups int) { b.states = resize(b.states, groups*b.width) }

func (b *blocks[T]) Size() int64 { return int64(len(asBytes(b.states[:cap(b.states)]))) }

func (b *blocks[T]) Update(groups []int32, args []*vector.Vector) error {
	b.rows = append(b.rows[:0], vector.Sequence(len(groups))...)
	for _, arg := range args {
		b.rows = kernel.DropNulls(arg, b.rows)
	}
	if b.updateRows != nil {
		b.updateRows(b.states, groups, b.rows, args)
		return nil
	}
	for _, i := range b.rows {
		if err := b.update(b.of(int(groups[i])), args, int(i)); err != nil {
			return err
		}
	}
	return nil
}

func (b *blocks[T]) Merge(groups []int32, state *vector.Vector) error {
	for i, group := range groups {
		b.scratch = fromBytes(b.scratch, state.BytesAt(i))
		b.merge(b.of(int(group)), b.scratch)
	}
	return nil
}

func (b *blocks[T]) State(out *vector.Vector, first int) error {
	for i := range out.Len {
		out.SetBytes(i, asBytes(b.of(first+i)))
	}
	return nil
}

func (b *blocks[T]) Final(out *vector.Vector, first int) error {
	for i := range out.Len {
		if err := b.final(b.of(first+i), out, i); err != nil {
			return err
		}
	}
	return nil
}
