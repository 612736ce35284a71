package incremental

import (
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// run is what all the work on one batch shares.
type run struct {
	query   *builtin.QueryContext
	runtime *job.Runtime
	scope   *table.Scope // it ends with the batch
	isOver  atomic.Bool
}

func newRun(q *builtin.QueryContext, runtime *job.Runtime, scope *table.Scope) *run {
	r := &run{query: q, runtime: runtime, scope: scope}
	scope.OnEnd(func() { r.isOver.Store(true) })
	return r
}

// each runs a plan as a job, and gives its rows to yield, in order. Each batch is flat and has no selection.
func (r *run) each(p logical.Plan, yield func(*vector.Batch) error) error {
	if isEmpty(p) {
		return nil
	}
	return r.runtime.Query(r.query, p, yield)
}

// collect copies the live rows that produce lends to add into a table, which is charged and lasts as long as the
// batch. It returns a plan that outputs them as the given columns.
func (r *run) collect(columns []*expr.Column, produce func(add func(*vector.Batch) error) error) (logical.Plan, error) {
	schema := logical.Schema(&logical.Values{Columns: columns})
	rows, err := memtable.Fill(r.runtime.Memory, "rows of a batch", schema, r.query.Settings, produce)
	if err != nil {
		return nil, err
	}
	r.scope.OnEnd(rows.Discard)
	snapshot, err := r.scope.Snapshot(r.query.Context, rows)
	if err != nil {
		return nil, err
	}
	if count, _ := rows.Size(); count == 0 {
		snapshot = nil
	}
	scan := &logical.Scan{Table: &lent{rows, snapshot, r}, Mention: &logical.Mention{}}
	for i, c := range columns {
		if expr.Index(scan.Columns, c) < 0 {
			scan.Columns, scan.Indexes = append(scan.Columns, c), append(scan.Indexes, i)
		}
	}
	switch {
	case snapshot == nil:
		return withColumns(&logical.Values{Columns: scan.Columns}, columns), nil
	default:
		return withColumns(scan, columns), nil
	}
}

// materialize runs a plan now, and returns one that gives the same rows until the batch ends.
func (r *run) materialize(p logical.Plan) (logical.Plan, error) {
	return r.collect(p.Output(), func(add func(*vector.Batch) error) error { return r.each(p, add) })
}

// withColumns returns a plan that outputs the given columns of p.
func withColumns(p logical.Plan, columns []*expr.Column) logical.Plan {
	output := p.Output()
	isSame := len(output) == len(columns)
	for i := 0; isSame && i < len(columns); i++ {
		isSame = *output[i] == *columns[i]
	}
	if isSame {
		return p
	}
	return &logical.Project{Input: p, Items: expr.Keep(columns...)}
}

// isEmpty reports whether a plan plainly has no rows, as that of a stream with nothing new has not.
func isEmpty(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Values:
		return len(n.Batches) == 0
	case *logical.Aggregate:
		return len(n.Keys) > 0 && isEmpty(n.Input)
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate, *logical.Expand, *logical.Repartition:
		return isEmpty(p.Children()[0])
	}
	return false
}

// lent is rows of one batch as a table. A plan that outlives the batch can no longer read it.
type lent struct {
	of       table.Table
	snapshot table.Snapshot
	run      *run
}

func (t *lent) String() string       { return t.of.String() }
func (t *lent) Schema() types.Schema { return t.of.Schema() }

func (t *lent) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) {
	if t.run.isOver.Load() {
		return nil, types.Errorf("STREAM_BATCH_ENDED",
			"the DataFrame of a batch can be read only until the function of ForeachBatch returns")
	}
	return t.snapshot, nil
}
