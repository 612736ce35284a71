package job

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// replays has the snapshots that stand in for those which can be read only once, by their mention.
type replays map[*logical.Mention]*memtable.Replay

// replays finds the mentions that optimized plans would read more than once, of snapshots that are not repeatable.
// A CTE that is used twice does so, and so do some correlated subqueries and each round of a recursion.
func (r *run) replays(plans []logical.Plan) replays {
	all, reads := replays{}, map[*logical.Mention]int{}
	var visit func(p logical.Plan, times int)
	visit = func(p logical.Plan, times int) {
		switch n := p.(type) {
		case *logical.Scan:
			if n.Snapshot.Repeatable() {
				return
			}
			if all[n.Mention] == nil {
				all[n.Mention] = &memtable.Replay{Source: n.Snapshot, Schema: n.Table.Schema(), Pool: r.Memory, Context: r.Context}
			}
			all[n.Mention].Columns = append(all[n.Mention].Columns, n.Indexes...)
			reads[n.Mention] += times
		case *logical.Recursive:
			visit(n.Anchor, times)
			visit(n.Step, 2)
		default:
			for _, child := range p.Children() {
				visit(child, times)
			}
		}
	}
	for _, p := range plans {
		visit(p, 1)
	}
	for mention, replay := range all {
		if reads[mention] == 1 {
			delete(all, mention)
			continue
		}
		slices.Sort(replay.Columns)
		replay.Columns = slices.Compact(replay.Columns)
		r.snapshots.OnEnd(replay.Close)
	}
	return all
}

func (all replays) apply(p logical.Plan) logical.Plan {
	if len(all) == 0 {
		return p
	}
	return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
		if all[s.Mention] == nil {
			return s
		}
		replayed := *s
		replayed.Snapshot = all[s.Mention]
		return &replayed
	})
}

// Keep implements [analyzer.Jobs].
func (rt *Runtime) Keep(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error) {
	var scope table.Scope
	defer scope.End()
	repeatable := true
	for _, t := range logical.Tables(p) {
		snapshot, err := scope.Snapshot(q.Context, t)
		if err != nil {
			return nil, err
		}
		repeatable = repeatable && snapshot.Repeatable()
	}
	if repeatable {
		return p, nil
	}
	var columns []*expr.Column
	for _, c := range p.Output() {
		if expr.Index(columns, c) < 0 {
			columns = append(columns, c)
		}
	}
	rows, err := rt.Materialize(q, "the input of a pivot", &logical.Project{Input: p, Items: expr.Keep(columns...)})
	if err != nil {
		return nil, err
	}
	scan := logical.NewScan(rows)
	scan.Columns = columns
	return &logical.Project{Input: scan, Items: expr.Keep(p.Output()...)}, nil
}

// Materialize runs a plan and returns its rows as a table in memory.
func (rt *Runtime) Materialize(q *builtin.QueryContext, name string, p logical.Plan) (*memtable.Table, error) {
	return memtable.Fill(rt.Memory, name, logical.Schema(p), q.Settings, func(add func(*vector.Batch) error) error {
		return rt.Query(q, p, add)
	})
}
