package incremental

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// aggregation is GROUP BY on a stream. An ordinary job gives the state of each group that a batch has rows of, and
// that is merged into the stored one.
//
// The store has a row for each group: its keys, and then the [expr.AggregateFunction.State] of each aggregate.
// That is a stored format.
type aggregation struct {
	keys, aggregates []expr.Named
	mode             stream.OutputMode
	// time is the index of the key that carries event time, or -1 if no row is ever late.
	time  int
	store *state.Store
}

func newAggregate(s *site, n *logical.Aggregate) (operator, error) {
	if i := slices.IndexFunc(n.Keys, func(key expr.Named) bool { return temporal.IsMergedSession(key.Expr) }); i >= 0 {
		return newSessions(s, n, i)
	}
	a := &aggregation{keys: n.Keys, aggregates: n.Aggregates, mode: s.mode, time: -1}
	if s.mode != stream.Complete {
		time, err := s.times.only(expr.Columns(n.Keys))
		if err != nil {
			return nil, err
		}
		if time != nil {
			a.time = expr.Index(expr.Columns(n.Keys), time)
		}
	}
	a.open(s, n, len(n.Keys))
	return a, nil
}

// open makes the store, whose rows are found by so many of the keys.
func (a *aggregation) open(s *site, n *logical.Aggregate, keys int) {
	columns := expr.Types(expr.Columns(a.keys))
	for _, item := range a.aggregates {
		columns = append(columns, item.Expr.(*expr.Aggregate).Fn.State)
	}
	a.store = s.newStore(state.Layout{Meaning: meaningOfGroups(s, n, a.expires()), Columns: columns, Keys: keys})
}

// meaningOfGroups names the types that the aggregates read, as a state need not show those: the sum of decimals has
// no scale. It also says whether groups are dropped, since a query that outputs all of them would miss those.
func meaningOfGroups(s *site, n *logical.Aggregate, expires bool) string {
	text := "groups"
	if len(n.Keys) > 0 {
		text += " by " + s.describe(expr.Exprs(n.Keys)...)
	}
	var read []string
	for _, item := range n.Aggregates {
		expr.Walk(item.Expr, func(e expr.Expr) bool {
			if _, isColumn := e.(*expr.Column); isColumn || slices.Contains(item.Expr.(*expr.Aggregate).Args, e) {
				read = append(read, e.Type().String())
			}
			return true
		})
	}
	if len(n.Aggregates) > 0 {
		text += " with " + s.describe(expr.Exprs(n.Aggregates)...)
	}
	if len(read) > 0 {
		text += " of " + shortened(strings.Join(read, ", "))
	}
	if expires {
		text += ", until the watermark passes"
	}
	return text
}

func (a *aggregation) name() string { return "stateStoreSave" }

// evicts holds even if no key carries event time. Spark then runs batches without rows too, and one
// without keys outputs its row in each.
func (a *aggregation) evicts() bool { return a.mode != stream.Complete }

// expires reports whether groups are dropped as the watermark passes.
func (a *aggregation) expires() bool { return a.time >= 0 && a.mode != stream.Complete }

func (a *aggregation) advance(s *step, inputs []logical.Plan) (logical.Plan, error) {
	return a.change(s, func(m *merger) error {
		return s.each(a.states(s, inputs[0]), m.inPieces(func(groups *vector.Batch) error { return a.merge(m, groups) }))
	})
}

// states returns the plan of a batch's own groups that are not late, with the columns of the store.
func (a *aggregation) states(s *step, input logical.Plan) logical.Plan {
	groups := &logical.Aggregate{Input: input, Keys: a.keys}
	for _, item := range a.aggregates {
		groups.Aggregates = append(groups.Aggregates, expr.As(item.Expr.(*expr.Aggregate).Partial(), item.Column.Name))
	}
	if a.time < 0 {
		return groups
	}
	return s.dropLate(groups, a.keys[a.time].Column)
}

// change has update bring the store up to date, and returns the output of the batch: the keys, and then the results.
func (a *aggregation) change(s *step, update func(*merger) error) (logical.Plan, error) {
	columns := expr.Columns(slices.Concat(a.keys, a.aggregates))
	return s.collect(columns, func(output func(*vector.Batch) error) error {
		m := newMerger(s, a.aggregates, output)
		defer m.close()
		return parallel.Guard(func() error { // A vector that grows too large panics with its error.
			if err := update(m); err != nil {
				return err
			}
			return a.finish(m)
		})
	})
}

// merge adds the states of some groups, each of which a batch has once, to the stored ones.
func (a *aggregation) merge(m *merger, groups *vector.Batch) error {
	keys := &vector.Batch{Cols: groups.Cols[:len(a.keys)], Len: groups.Len}
	m.reset(groups.Len)
	var stored int64 // bytes
	err := a.store.Find(m.query.Context, keys, func(found state.Rows, asked []int32) error {
		if stored += found.Used(); stored > m.pieceBytes && groups.Len > 1 {
			return nil
		}
		m.replaced = append(m.replaced, found.IDs...)
		return m.merge(asked, found.Cols[len(a.keys):])
	})
	switch {
	case err != nil:
		return err
	case stored > m.pieceBytes && groups.Len > 1:
		return m.split(groups, stored, func(piece *vector.Batch) error { return a.merge(m, piece) })
	}
	// The new rows come second, which matters to first, collect_list and their like.
	if err := m.merge(vector.Sequence(groups.Len), groups.Cols[len(a.keys):]); err != nil {
		return err
	}
	if err := a.save(m, keys); err != nil || a.mode != stream.Update {
		return err
	}
	return m.outputResults(keys)
}

// save stores the groups that m holds, in place of the rows that it has merged into them.
func (a *aggregation) save(m *merger, keys *vector.Batch) error {
	rows, err := m.withStates(keys)
	if err != nil {
		return err
	}
	if err := a.store.Remove(m.query.Context, m.replaced); err != nil {
		return err
	}
	m.figures.NumRowsUpdated += int64(rows.Len)
	if !a.expires() {
		return a.store.Add(m.query.Context, rows, nil)
	}
	m.times = expiries(m.times, keys.Cols[a.time])
	return a.store.Add(m.query.Context, rows, m.times)
}

// expiries returns the time of each timestamp, or the end of each window. A NULL never expires.
func expiries(times []int64, key *vector.Vector) []int64 {
	ends := key
	if key.Layout == vector.Struct {
		ends = key.Kids[1]
	}
	times = append(times[:0], vector.Values[int64](ends)...)
	for i, isNull := range key.Nulls {
		if isNull {
			times[i] = state.Never
		}
	}
	return times
}

// finish drops the groups that the watermark has passed, and outputs those that the mode asks for at a batch's end.
func (a *aggregation) finish(m *merger) error {
	outputStored := m.inPieces(func(rows *vector.Batch) error {
		m.reset(rows.Len)
		if err := m.merge(vector.Sequence(rows.Len), rows.Cols[len(a.keys):]); err != nil {
			return err
		}
		return m.outputResults(&vector.Batch{Cols: rows.Cols[:len(a.keys)], Len: rows.Len})
	})
	output := func(rows state.Rows) error { return outputStored(rows.Batch) }
	switch {
	case a.mode == stream.Complete:
		return a.store.All(m.query.Context, output)
	case !a.expires():
		return nil
	case a.mode == stream.Update:
		output = nil
	}
	before := a.store.Size().Rows
	err := a.store.Expire(m.query.Context, micros(m.evict), output)
	m.figures.NumRowsRemoved += before - a.store.Size().Rows
	return err
}
