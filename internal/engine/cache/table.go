package cache

import (
	"context"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// cached is a plan as a table that is read through a cache.
type cached struct {
	*store
	name        string
	query       builtin.QueryContext // of the analysis
	plan        logical.Plan
	definitions []any
	follows     bool // whether writes to the plan's tables make the rows stale
}

func (t *cached) String() string       { return t.name }
func (t *cached) Schema() types.Schema { return logical.Schema(t.plan) }

// Inputs implements [table.Derived].
func (t *cached) Inputs() []table.Table { return logical.Tables(t.plan) }

// Version implements [table.Versioned].
func (t *cached) Version(ctx context.Context, scope *table.Scope) (string, error) {
	if !t.follows {
		return "", nil
	}
	var versions strings.Builder
	for _, input := range t.Inputs() {
		if versioned, ok := input.(table.Versioned); ok {
			version, err := versioned.Version(ctx, scope)
			if err != nil {
				return "", err
			}
			versions.WriteString(version + ";")
		}
	}
	return versions.String(), nil
}

type contentKey struct{ *store }

// Snapshot returns the rows that are held, if they are current. Otherwise it takes the
// snapshots of the plan's tables, so that a cache that is filled later agrees with the rest of the statement.
func (t *cached) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	versions, err := t.Version(ctx, scope)
	if err != nil {
		return nil, err
	}
	now := origin{t.definitions, versions}
	held, _ := table.Share(scope, contentKey{t.store}, func() (*content, error) { return t.filled.Load(), nil })
	if held != nil && held.equals(now) {
		return scope.Snapshot(ctx, held.rows)
	}
	bound, err := logical.Bind(ctx, scope, t.plan)
	return &pending{table: t, scope: scope, origin: now, plan: bound, started: time.Now()}, err
}

// pending is the snapshot of a cache that the first scan has to fill.
type pending struct {
	table   *cached
	scope   *table.Scope
	origin  origin
	plan    logical.Plan // bound
	started time.Time
	rows    *memtable.Table // guarded by the cache's token
}

func (p *pending) Repeatable() bool { return true }

func (p *pending) Stats(ctx context.Context) (format.Stats, error) {
	return format.Stats{Rows: int64(min(estimate.New(ctx).Rows(p.plan), 1e18))}, nil
}

func (p *pending) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	rows, err := p.fill(ctx)
	if err != nil {
		return table.Scan{}, err
	}
	snapshot, err := p.scope.Snapshot(ctx, rows)
	if err != nil {
		return table.Scan{}, err
	}
	return snapshot.Scan(ctx, request)
}

// fill returns the rows, which it computes unless another scan has just done so.
func (p *pending) fill(ctx context.Context) (_ *memtable.Table, err error) {
	t := p.table
	select {
	case t.filling <- struct{}{}:
		defer func() { <-t.filling }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if p.rows != nil {
		return p.rows, nil
	}
	if held := t.filled.Load(); held != nil && held.equals(p.origin) {
		p.rows = held.rows
		return p.rows, nil
	}
	q := t.query
	q.Context, q.Now = ctx, p.started
	if p.rows, err = t.jobs.Materialize(&q, t.name, p.plan); err != nil {
		return nil, err
	}
	t.filled.Store(&content{p.origin, p.rows})
	if t.dropped.Load() {
		t.filled.Store(nil)
	}
	return p.rows, nil
}
