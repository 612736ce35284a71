package job

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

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
