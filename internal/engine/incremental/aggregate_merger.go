package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
)

// merger merges the states of an aggregation's groups, a piece at a time. It lasts for one batch.
type merger struct {
	*step
	output func(*vector.Batch) error

	accumulators    []expr.Accumulator
	states, results []*vector.Vector // one for each accumulator
	// replaced has the stored rows that have been merged into the piece.
	replaced []state.RowID
	times    []int64

	account *memory.Account
	memory  *memory.Reservation
	// pieceBytes bounds the new rows of a piece, and its stored ones, unless it has only one of those.
	pieceBytes int64
}

// copiesOfState counts the accumulator, which grows by doubling, the column of states, and that of results.
const copiesOfState = 4

func newMerger(s *step, aggregates []expr.Named, output func(*vector.Batch) error) *merger {
	m := &merger{step: s, output: output, account: s.runtime.Memory.Open(s.runtime.Workers())}
	m.memory, m.pieceBytes = m.account.Reserve("the groups of a stream"), m.account.BatchBytes()/copiesOfState
	task := &expr.Task{Context: s.query.Context}
	for _, item := range aggregates {
		call := item.Expr.(*expr.Aggregate)
		m.accumulators = append(m.accumulators, call.Fn.Open(task))
		m.states, m.results = append(m.states, vector.New(call.Fn.State)), append(m.results, vector.New(call.T))
	}
	return m
}

func (m *merger) close() {
	for _, accumulator := range m.accumulators {
		if a, ok := accumulator.(expr.RecyclingAccumulator); ok {
			a.Recycle()
		}
	}
	m.account.Close()
}

// reset starts a piece of so many groups, all empty.
func (m *merger) reset(groups int) {
	m.replaced = m.replaced[:0]
	m.resize(0)
	m.resize(groups)
}

func (m *merger) resize(groups int) {
	for _, a := range m.accumulators {
		a.Resize(groups)
	}
}

// merge adds row k of the states, which are a column for each aggregate, to group groups[k].
func (m *merger) merge(groups []int32, states []*vector.Vector) error {
	bytes := copiesOfState * vector.ReachOf(states, 0, len(groups))
	for _, a := range m.accumulators {
		bytes += 2 * a.Size()
	}
	if err := m.charge(m.memory, bytes); err != nil {
		return err
	}
	for i, a := range m.accumulators {
		if err := a.Merge(groups, states[i]); err != nil {
			return err
		}
	}
	return nil
}

// charge lets a piece of the usual size overdraw the pool, which the job that gives the rows may have filled.
func (m *merger) charge(r *memory.Reservation, bytes int64) error {
	const usualPieces = 16
	if bytes <= usualPieces*m.pieceBytes {
		return r.Hold(bytes)
	}
	return r.Need(bytes)
}

// inPieces returns a function that calls f with its rows, in as many pieces as their own bytes ask for.
func (m *merger) inPieces(f func(*vector.Batch) error) func(*vector.Batch) error {
	return func(rows *vector.Batch) error {
		if !vector.ReachesOver(rows.Cols, rows.Len, m.pieceBytes) {
			return f(rows)
		}
		var piece vector.Batch
		for from := 0; from < rows.Len; from += piece.Len {
			n, _ := vector.FirstWithin(rows.Cols, rows.Live()[from:], m.pieceBytes)
			piece.View(rows, from, from+n)
			if err := f(&piece); err != nil {
				return err
			}
		}
		return nil
	}
}

// split calls f with parts of a piece, for which the store has too many bytes to take it at once.
func (m *merger) split(rows *vector.Batch, stored int64, f func(*vector.Batch) error) error {
	size := max(int64(rows.Len)*m.pieceBytes/(2*stored), 1)
	return rows.Chunks(&vector.Batch{}, 0, rows.Len, int(size), f)
}

// withStates returns the keys of the piece's groups, followed by their states. It is good until the next call.
func (m *merger) withStates(keys *vector.Batch) (*vector.Batch, error) {
	return m.write(keys, m.states, expr.Accumulator.State)
}

// outputResults outputs the keys of the piece's groups, followed by their results.
func (m *merger) outputResults(keys *vector.Batch) error {
	rows, err := m.write(keys, m.results, expr.Accumulator.Final)
	if err != nil {
		return err
	}
	return m.output(rows)
}

func (m *merger) write(
	keys *vector.Batch, columns []*vector.Vector, write func(expr.Accumulator, *vector.Vector, int) error,
) (*vector.Batch, error) {
	for i, a := range m.accumulators {
		columns[i].Reset(keys.Len)
		if err := write(a, columns[i], 0); err != nil {
			return nil, err
		}
	}
	return &vector.Batch{Cols: slices.Concat(keys.Cols, columns), Len: keys.Len}, nil
}
