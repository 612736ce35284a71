package job

import (
	"cmp"
	"slices"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// replays has the snapshots that stand in for those which can be read only once, by their mention.
type replays map[*logical.Mention]*memtable.Replay

// asOneMention returns the plans of one FROM with several INSERTs. Each has a copy of that FROM,
// which the statement names only once, so all scans of a table become one mention.
func asOneMention(plans []logical.Plan) []logical.Plan {
	first := map[table.Table]*logical.Mention{}
	return syntax.MapList(plans, func(p logical.Plan) logical.Plan {
		return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
			first[s.Table] = cmp.Or(first[s.Table], s.Mention)
			shared := *s
			shared.Mention = first[s.Table]
			return &shared
		})
	})
}

// joinUnsteady makes one mention of all the scans of each [table.Unsteady] snapshot, so that they agree.
func joinUnsteady(plans []logical.Plan) []logical.Plan {
	first := map[table.Snapshot]*logical.Mention{}
	return syntax.MapList(plans, func(p logical.Plan) logical.Plan {
		return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
			if _, ok := s.Snapshot.(table.Unsteady); !ok {
				return s
			}
			first[s.Snapshot] = cmp.Or(first[s.Snapshot], s.Mention)
			shared := *s
			shared.Mention = first[s.Snapshot]
			return &shared
		})
	})
}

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
