package incremental

import (
	"context"
	"slices"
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
	rows := memtable.NewBuilder(r.runtime.Memory, "rows of a batch", schema, r.query.Settings)
	r.scope.OnEnd(rows.Discard)
	if err := produce(rows.Add); err != nil {
		return nil, err
	}
	scan := &logical.Scan{Mention: &logical.Mention{}}
	defined := expr.Set{}
	for i, c := range columns {
		if !defined.Has(c.ID) {
			defined.Add(c.ID)
			scan.Columns, scan.Indexes = append(scan.Columns, c), append(scan.Indexes, i)
		}
	}
	if count, _ := rows.Size(); count == 0 {
		return withColumns(&logical.Values{Columns: scan.Columns}, columns), nil
	}
	snapshot, err := r.scope.Snapshot(r.query.Context, rows.Table())
	scan.Table = &lent{of: rows.Table(), snapshot: snapshot, run: r}
	return withColumns(scan, columns), err
}

// materialize runs a plan now, and returns one that gives the same rows until the batch ends.
func (r *run) materialize(p logical.Plan) (logical.Plan, error) {
	return r.collect(p.Output(), func(add func(*vector.Batch) error) error { return r.each(p, add) })
}

// withColumns returns a plan that outputs the given columns of p.
func withColumns(p logical.Plan, columns []*expr.Column) logical.Plan {
	if slices.EqualFunc(p.Output(), columns, func(a, b *expr.Column) bool { return *a == *b }) {
		return p
	}
	return &logical.Project{Input: p, Items: expr.Keep(columns...)}
}

// isEmpty reports whether a plan plainly has no rows, as that of a stream with nothing new has not.
func isEmpty(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Values:
		return len(n.Batches) == 0
	case *logical.Union:
		return !slices.ContainsFunc(n.Inputs, func(input logical.Plan) bool { return !isEmpty(input) })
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
	rows     atomic.Pointer[int64] // nil until a scan has counted them
}

// SetRowCount is called by a scan that has read all rows.
func (t *lent) SetRowCount(rows int64) { t.rows.Store(&rows) }

// IsRemote implements [table.Remote], by which a scan knows to fetch ahead.
func (t *lent) IsRemote() bool { return table.IsRemote(t.of) }

// count returns the number of rows. It takes a job if every scan so far has skipped some.
func (t *lent) count() (rows int64, err error) {
	if counted := t.rows.Load(); counted != nil {
		return *counted, nil
	}
	count, err := t.run.query.Build("count", expr.Int(1))
	if err != nil {
		return 0, err
	}
	counting := &logical.Aggregate{Input: logical.NewScan(t), Aggregates: []expr.Named{expr.As(count, "rows")}}
	err = t.run.each(counting, func(b *vector.Batch) error {
		rows = b.Cols[0].Int(0)
		return nil
	})
	return rows, err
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
