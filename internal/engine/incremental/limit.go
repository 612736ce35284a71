package incremental

import (
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// limit outputs the first rows of a stream, across batches.
//
// Its store, which checkpoints hold, has one row once it has output any: how many those are.
type limit struct {
	count  int64
	passed *state.Store
}

func newLimit(s *site, n *logical.Limit) operator {
	const meaning = "the number of rows that have passed a limit"
	return &limit{n.Count, s.newStore(state.Layout{Meaning: meaning, Columns: []types.DataType{types.LongType}})}
}

func (*limit) name() string { return "globalLimit" }
func (*limit) evicts() bool { return false }

func (l *limit) advance(s *step, inputs []logical.Plan) (logical.Plan, error) {
	var before int64
	var stored []state.RowID
	err := l.passed.All(s.query.Context, func(rows state.Rows) error {
		before, stored = rows.Cols[0].Int(0), []state.RowID{rows.IDs[0]}
		return nil
	})
	if err != nil {
		return nil, err
	}
	passed := before
	first, err := s.collect(inputs[0].Output(), func(add func(*vector.Batch) error) error {
		return s.each(inputs[0], func(rows *vector.Batch) error {
			taken := max(0, min(int64(rows.Len), l.count-passed))
			passed += taken
			return add(&vector.Batch{Cols: rows.Cols, Len: rows.Len, Sel: vector.Sequence(int(taken))})
		})
	})
	if err != nil || passed == before {
		return first, err
	}
	if err := l.passed.Remove(s.query.Context, stored); err != nil {
		return nil, err
	}
	s.figures.NumRowsUpdated = 1
	count := &vector.Batch{Cols: []*vector.Vector{vector.Of(types.LongType, passed)}, Len: 1}
	return first, l.passed.Add(s.query.Context, count, nil)
}
