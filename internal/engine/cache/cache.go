// Package cache keeps the rows of a query in memory, for CACHE TABLE and for a DataFrame's Cache.
// The first scan fills a cache. It is not offered to users and may change.
package cache

import (
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/planner/logical"
)

// store is the place of one cache's rows.
type store struct {
	jobs    *job.Runtime
	filling chan struct{} // holds a token while it is being filled
	filled  atomic.Pointer[content]
	dropped atomic.Bool
}

// content is rows, and what they were computed from.
type content struct {
	origin
	rows *memtable.Table
}

// origin identifies all that a query's rows depend on, as far as a cache follows it.
type origin struct {
	definitions []any
	versions    string
}

func (o origin) equals(other origin) bool {
	return o.versions == other.versions && slices.Equal(o.definitions, other.definitions)
}

// Held returns the cache's columns and size, if it is filled.
func (s *store) Held() (columns []string, rows, bytes int64, ok bool) {
	c := s.filled.Load()
	if c == nil {
		return nil, 0, 0, false
	}
	rows, bytes = c.rows.Size()
	return c.rows.Schema().Names(), rows, bytes, true
}

// Named is the cache of a table or a view. It is filled again when a table, view, function
// or variable behind it has changed. As in Spark, it does not notice what other programs do to files.
type Named struct{ store }

// NewNamed returns an empty cache.
func NewNamed(jobs *job.Runtime) *Named {
	return &Named{store{jobs: jobs, filling: make(chan struct{}, 1)}}
}

// Table implements [catalog.Cache].
func (c *Named) Table(q *builtin.QueryContext, name string, plan logical.Plan, definitions []any) table.Table {
	return &cached{store: &c.store, name: "cached " + name, query: *q, plan: plan, definitions: definitions, follows: true}
}

// Frame is the analyzer.Planner of a cached DataFrame, whose one input is the frame itself. It is filled only once.
type Frame struct{ store }

// NewFrame returns an empty cache.
func NewFrame(jobs *job.Runtime) *Frame {
	return &Frame{store{jobs: jobs, filling: make(chan struct{}, 1)}}
}

func (*Frame) String() string { return "a cached DataFrame" }

// CachesRows makes it an analyzer.Cache.
func (*Frame) CachesRows() {}

// Drop lets go of the rows. From then on, the frame is computed at each action.
func (c *Frame) Drop() {
	c.dropped.Store(true)
	c.filled.Store(nil)
}

// Dropped reports whether Drop has been called.
func (c *Frame) Dropped() bool { return c.dropped.Load() }

// Plan returns a scan of the cache.
func (c *Frame) Plan(q *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	if c.Dropped() {
		return inputs[0], nil
	}
	if err := logical.RefuseStream(inputs[0]); err != nil {
		return nil, err
	}
	return logical.NewScan(&cached{store: &c.store, name: "cache", query: *q, plan: inputs[0]}), nil
}
