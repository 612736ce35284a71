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

// readsOnlyOnce reports whether an optimized plan scans a snapshot that is not repeatable.
func readsOnlyOnce(p logical.Plan) bool {
	if scan, ok := p.(*logical.Scan); ok {
		return !scan.Snapshot.Repeatable()
	}
	return slices.ContainsFunc(p.Children(), readsOnlyOnce)
}

// joinMentions makes one mention of the scans that must agree, although the analyzer made them apart. Those are the scans
// of a [table.Unsteady] snapshot. Where there are several plans it is all scans, since each plan has a copy of one FROM.
func joinMentions(plans []logical.Plan) []logical.Plan {
	first := map[table.Snapshot]*logical.Mention{}
	return syntax.MapList(plans, func(p logical.Plan) logical.Plan {
		return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
			if _, unsteady := s.Snapshot.(table.Unsteady); !unsteady && len(plans) == 1 {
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
				all[n.Mention] = &memtable.Replay{
					Source: n.Snapshot, Schema: n.Table.Schema(), Pool: r.Memory, Context: r.Context,
				}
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
