package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// sessions is GROUP BY with a session window. A job gives the state of each row's own session, in order, and those
// are merged with each other and with the stored sessions that they touch.
//
// Its aggregation has the other keys first, and then the start and the end of the session as two more. The store finds
// rows by the other keys alone, and no two sessions that share those touch each other.
type sessions struct {
	aggregation
	node    *logical.Aggregate
	session int // its index among the node's keys
}

func newSessions(s *site, n *logical.Aggregate, session int) (operator, error) {
	key := n.Keys[session]
	switch {
	case s.mode == stream.Update:
		return nil, types.Errorf("STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION",
			"session windows cannot be output in update mode, as a session may merge into another; use append or complete")
	case len(n.Keys) == 1:
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_3068", "on a stream, GROUP BY needs another key beside session_window")
	case key.Expr.Nullable():
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "a stream cannot be grouped by a session that may be NULL")
	}
	time, err := s.times.only(expr.Columns(n.Keys))
	if err != nil {
		return nil, err
	}
	own := key.Expr.Children()[0]
	start, end := expr.As(collection.Field(own, 0), "start"), expr.As(collection.Field(own, 1), "end")
	keys := append(slices.Delete(slices.Clone(n.Keys), session, session+1), start, end)
	op := &sessions{aggregation{keys: keys, aggregates: n.Aggregates, mode: s.mode, time: -1}, n, session}
	switch {
	case time == key.Column:
		op.time = len(keys) - 1
	case time != nil:
		op.time = expr.Index(expr.Columns(keys), time)
	}
	op.open(s, n, len(keys)-2)
	return op, nil
}

func (op *sessions) name() string { return "sessionWindowStateStoreSaveExec" }

// advance drops a row if its own session is late, even where it touches one that is not. As in Spark, that also holds
// in complete mode.
func (op *sessions) advance(s *step, inputs []logical.Plan) (logical.Plan, error) {
	sorted := &logical.Sort{Input: op.states(s, inputs[0])}
	for _, key := range op.keys {
		sorted.Keys = append(sorted.Keys, expr.SortKey{Expr: key.Column, NullsFirst: true})
	}
	rows, err := op.change(s, func(m *merger) error {
		if isEmpty(sorted.Input) {
			return nil
		}
		merging := newSessionMerger(&op.aggregation, m)
		if err := s.each(sorted, m.inPieces(merging.add)); err != nil {
			return err
		}
		return merging.flush()
	})
	if err != nil {
		return nil, err
	}
	items := expr.Keep(op.node.Output()...)
	bounds := expr.Columns(op.keys[len(op.keys)-2:])
	items[op.session].Expr = collection.Struct([]string{"start", "end"}, expr.List(bounds))
	return &logical.Project{Input: rows, Items: items}, nil
}
