package exec

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// pass emits each row as the state of a group of its own.
func (a *aggregator) pass(b *vector.Batch, values []*vector.Vector, emit emitFunc) error {
	for _, f := range a.inputs {
		f.renew(false)
	}
	if err := a.update(b, values, vector.Sequence(b.Rows()), b.Rows()); err != nil {
		return err
	}
	return a.emit(values[:a.keys], 0, b.Rows(), emit)
}

// flush emits every group.
func (a *aggregator) flush(emit emitFunc) error {
	keys := a.results.Cols[:a.keys]
	rows := a.rowsWithin(a.batchBytes, a.size(), a.len())
	for first := 0; first < a.len(); first += rows {
		n := min(rows, a.len()-first)
		for k, key := range keys {
			// The elements of a list are borrowed from the table, all at once.
			a.grouper.Key(key, k, first, first+n)
			dropNegativeZeros(key, first == 0)
		}
		if err := a.emit(keys, first, n, emit); err != nil {
			return err
		}
	}
	if a.resultMeter.Total() > a.task.Budget.Piece {
		a.renewResults(a.results.Types())
	}
	return nil
}

func (a *aggregator) emit(keys []*vector.Vector, first, n int, emit emitFunc) error {
	results := a.results.Cols[a.keys:]
	for i, f := range a.inputs {
		results[i].Reset(n)
		write := f.Final
		if a.phase == physical.Partial || f.call.Fn.GivesState {
			write = f.State
		}
		if err := write(results[i], first); err != nil {
			return err
		}
		results[i].Settle()
	}
	a.out = vector.Batch{Cols: append(append(a.out.Cols[:0], keys...), results...), Len: n}
	return emit(&a.out)
}

// dropNegativeZeros writes 0.0 for -0.0, as Spark does in grouping keys.
func dropNegativeZeros(v *vector.Vector, inLists bool) {
	switch v.Layout {
	case vector.Float32:
		addZero(vector.Values[float32](v))
	case vector.Float64:
		addZero(vector.Values[float64](v))
	default:
		for _, kid := range v.Kids {
			if inLists || v.Layout == vector.Struct {
				dropNegativeZeros(kid, inLists)
			}
		}
	}
}

func addZero[T vector.Float](values []T) {
	for i, x := range values {
		if x == 0 {
			values[i] = 0
		}
	}
}
