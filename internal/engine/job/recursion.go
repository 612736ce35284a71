package job

import (
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// unroll runs each recursive CTE of p, and returns p with their rows in their places.
func (r *run) unroll(p logical.Plan, account *memory.Account) (_ logical.Plan, err error) {
	var visit func(logical.Plan) logical.Plan
	visit = func(p logical.Plan) logical.Plan {
		recursive, ok := p.(*logical.Recursive)
		if !ok || err != nil {
			return logical.MapChildren(p, visit)
		}
		values := &logical.Values{Columns: recursive.Columns}
		values.Batches, err = r.recurse(recursive, account.Reserve("a recursive CTE"))
		return values
	}
	return visit(p), err
}

func (r *run) recurse(p *logical.Recursive, reserved *memory.Reservation) ([]*vector.Batch, error) {
	var all []*vector.Batch
	var rows, size int64
	outer := r.round
	defer func() { r.round = outer }()
	for round, next := int64(0), p.Anchor; ; round++ {
		first, stages := len(all), len(r.report.Stages)
		if err := r.plan(next, nil, func(b *vector.Batch) error {
			if all, rows = append(all, b), rows+int64(b.Len); p.MaxRows >= 0 && rows > p.MaxRows && (p.Enough <= 0 || p.Enough > p.MaxRows) {
				return types.Errorf("RECURSION_ROW_LIMIT_EXCEEDED",
					"a recursive CTE made over %d rows; spark.sql.cteRecursionRowLimit sets that limit", p.MaxRows)
			}
			size += b.Size()
			return reserved.Need(size)
		}); err != nil {
			return nil, err
		}
		if round > 1 {
			r.report.Stages = r.report.Stages[:stages] // One round shows what all look like.
		}
		if len(all) == first || p.Enough > 0 && rows >= p.Enough {
			return all, nil
		}
		if p.MaxRounds >= 0 && round >= p.MaxRounds {
			return nil, types.Errorf("RECURSION_LEVEL_LIMIT_EXCEEDED",
				"a recursive CTE still gave rows after %d rounds; spark.sql.cteRecursionLevelLimit sets that limit",
				p.MaxRounds)
		}
		r.round = outer + int(round)
		next = withLastRound(p.Step, p, all[first:len(all):len(all)])
	}
}

// withLastRound returns step with rows in place of the work table of a recursion.
func withLastRound(step logical.Plan, of *logical.Recursive, rows []*vector.Batch) logical.Plan {
	switch n := step.(type) {
	case *logical.WorkTable:
		if n.Table == of.Table {
			return &logical.Values{Columns: n.Columns, Batches: rows}
		}
	case *logical.Recursive:
		if n.Table == of.Table {
			return n
		}
	}
	return logical.MapChildren(step, func(child logical.Plan) logical.Plan { return withLastRound(child, of, rows) })
}
