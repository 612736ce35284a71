package logical

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Scan reads columns of a table.
type Scan struct {
	leaf
	Table table.Table
	// Snapshot is nil in an analyzed plan, which may run many times. [Bind] sets it for one action.
	Snapshot table.Snapshot
	// Mention is the same in all scans that stand for one place in the query, such as the copies that a rule makes.
	Mention *Mention
	// Origin, in the scan of a stream, is what asked for it. Each analysis opens that anew, but it is one stream.
	Origin  syntax.Relation
	Columns []*expr.Column
	Indexes []int // for each column, its place in the table's schema
}

// Mention is a place where a query names a table. Only its address counts.
type Mention struct{ _ byte }

// NewScan returns a scan of every column of t, and then of the hidden ones that follow those.
func NewScan(t table.Table, hidden ...types.Field) *Scan {
	fields := append(slices.Clip(t.Schema()), hidden...)
	s := &Scan{Table: t, Mention: &Mention{}, Columns: make([]*expr.Column, len(fields)), Indexes: make([]int, len(fields))}
	for i, f := range fields {
		s.Columns[i], s.Indexes[i] = expr.NewColumn(f.Name, f.Type, f.Nullable), i
	}
	return s
}

// MapScans returns p with f applied to each scan, in its subqueries too.
func MapScans(p Plan, f func(*Scan) *Scan) Plan {
	if s, ok := p.(*Scan); ok {
		return f(s)
	}
	done := map[*Subquery]*Subquery{} // One that is used in two places stays one.
	var inPlan func(Plan) Plan
	inExpr := func(e expr.Expr) expr.Expr {
		s, ok := e.(*Subquery)
		if !ok {
			return e
		}
		if done[s] == nil {
			done[s] = s
			if inner := inPlan(s.Plan); inner != s.Plan {
				done[s] = s.WithPlan(inner)
			}
		}
		return done[s]
	}
	inWholeExpr := func(e expr.Expr) expr.Expr { return expr.Rewrite(e, inExpr) }
	inPlan = func(p Plan) Plan {
		if s, ok := p.(*Scan); ok {
			return f(s)
		}
		return mapNode(p, inPlan, inWholeExpr)
	}
	return inPlan(p)
}

// Tables returns the tables that p scans, each once.
func Tables(p Plan) (tables []table.Table) {
	seen := map[table.Table]bool{}
	MapScans(p, func(s *Scan) *Scan {
		if !seen[s.Table] {
			seen[s.Table] = true
			tables = append(tables, s.Table)
		}
		return s
	})
	return tables
}

// Bind returns p with the scope's snapshot in each scan that has none.
func Bind(ctx context.Context, scope *table.Scope, p Plan) (_ Plan, err error) {
	listed := false
	p = MapScans(p, func(s *Scan) *Scan {
		if s.Snapshot != nil || err != nil {
			return s
		}
		if !listed && table.IsRemote(s.Table) {
			listed = true
			takeRemoteSnapshots(ctx, scope, p)
		}
		bound := *s
		bound.Snapshot, err = scope.Snapshot(ctx, s.Table)
		return &bound
	})
	return p, err
}

// takeRemoteSnapshots has the scope wait for all remote tables at once. It keeps their errors too.
func takeRemoteSnapshots(ctx context.Context, scope *table.Scope, p Plan) {
	var remote []table.Table
	MapScans(p, func(s *Scan) *Scan {
		if s.Snapshot == nil && table.IsRemote(s.Table) && !slices.Contains(remote, s.Table) {
			remote = append(remote, s.Table)
		}
		return s
	})
	_ = parallel.Overlap(ctx, len(remote), func(_ context.Context, i int) error {
		// A snapshot may go on using its context, and that of the call ends with the calls.
		_, err := scope.Snapshot(parallel.WithoutLender(ctx), remote[i])
		return err
	})
}

// Reuse is [Clone] for a plan that the query names once more, such as a view's. Its scans are new mentions.
func Reuse(p Plan) Plan {
	renewed := map[*Mention]*Mention{}
	return MapScans(Clone(p), func(s *Scan) *Scan {
		if renewed[s.Mention] == nil {
			renewed[s.Mention] = &Mention{}
		}
		s.Mention = renewed[s.Mention] // The clone is ours to change.
		return s
	})
}
