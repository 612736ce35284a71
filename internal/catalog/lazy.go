package catalog

import (
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// FrameCache is the analyzer.Planner of a cached DataFrame, whose one input is
// the frame itself. The first action that scans it keeps the rows.
type FrameCache struct {
	store   *Store
	filling chan struct{} // holds a token while it is being filled
	table   atomic.Pointer[format.Table]
	dropped atomic.Bool
}

// NewFrameCache returns an empty cache.
func (s *Store) NewFrameCache() *FrameCache {
	return &FrameCache{store: s, filling: make(chan struct{}, 1)}
}

func (*FrameCache) String() string { return "a cached DataFrame" }

// CachesRows makes it an analyzer.Cache.
func (*FrameCache) CachesRows() {}

// Drop lets go of the rows. From then on, the frame is computed at each action.
func (c *FrameCache) Drop() {
	c.dropped.Store(true)
	c.table.Store(nil)
}

// Dropped reports whether Drop has been called.
func (c *FrameCache) Dropped() bool { return c.dropped.Load() }

// Plan returns a scan of the cache.
func (c *FrameCache) Plan(q *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	if c.Dropped() {
		return inputs[0], nil
	}
	return logical.NewScan(&lazyTable{c, *q, inputs[0]}), nil
}

type lazyTable struct {
	cache *FrameCache
	query builtin.QueryContext
	plan  logical.Plan
}

func (t *lazyTable) String() string       { return "cache" }
func (t *lazyTable) Schema() types.Schema { return logical.Schema(t.plan) }

func (t *lazyTable) Stats(ctx context.Context) (format.Stats, error) {
	if table := t.cache.table.Load(); table != nil {
		return (*table).Stats(ctx)
	}
	return format.Stats{Rows: int64(min(estimate.New(ctx).Rows(t.plan), 1e18))}, nil
}

func (t *lazyTable) Splits(ctx context.Context, request format.Request) ([]format.Split, error) {
	c := t.cache
	select {
	case c.filling <- struct{}{}:
		defer func() { <-c.filling }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	table := c.table.Load()
	if table == nil {
		q := t.query
		q.Context = ctx
		filled, err := c.store.Materialize(&q, "cache", t.plan)
		if err != nil {
			return nil, err
		}
		table = &filled
		if c.table.Store(table); c.Dropped() {
			c.table.Store(nil)
		}
	}
	return (*table).Splits(ctx, request)
}
