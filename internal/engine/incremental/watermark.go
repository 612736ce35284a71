package incremental

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// extent is the earliest and the latest of the event times that one watermark has seen in a batch.
type extent struct {
	of       *logical.Watermark // the first of its nodes
	mu       sync.Mutex
	min, max int64 // in microseconds
}

func (x *extent) isEmpty() bool { return x.min > x.max }

func (x *extent) add(times *vector.Vector) {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i, micros := range vector.Values[int64](times) {
		if !times.IsNull(i) {
			least, most = min(least, micros), max(most, micros)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.min, x.max = min(x.min, least), max(x.max, most)
}

// extents has one for each watermark of a query, in the order of their nodes from the left.
// Checkpoints store their values in that order.
type extents []*extent

// watched is the input of a [logical.Watermark], which adds its times to an extent as it runs.
type watched struct {
	rows   logical.Plan
	hasRun atomic.Bool
}

// watch returns what stands for a node in a batch.
func (all *extents) watch(n *logical.Watermark, input logical.Plan) *watched {
	at := slices.IndexFunc(*all, func(x *extent) bool { return x.of.Origin == n.Origin })
	if at < 0 {
		at, *all = len(*all), append(*all, &extent{of: n, min: math.MaxInt64, max: math.MinInt64})
	}
	x, w := (*all)[at], &watched{}
	note := func(out *vector.Vector, args []*vector.Vector) error {
		x.add(args[0])
		vector.Fill(vector.Values[bool](out), true)
		return nil
	}
	w.rows = observed(input, "note_event_time", timeOf(n.Column), func(*expr.Env) expr.Kernel {
		w.hasRun.Store(true)
		return note
	})
	return w
}

// next returns the watermarks of the batch after one that ran by now.
func (all extents) next(now stream.Watermarks, followsFastest bool) stream.Watermarks {
	next := stream.Watermarks{Evict: now.Evict, Late: now.Evict}
	if len(all) == 0 {
		return next
	}
	next.Columns = make([]int64, len(all))
	if len(now.Columns) == len(all) { // Otherwise the query has changed, and they start afresh.
		copy(next.Columns, now.Columns)
	}
	for i, x := range all {
		if !x.isEmpty() {
			next.Columns[i] = max(next.Columns[i], x.max/1000-x.of.Delay.Milliseconds())
		}
	}
	chosen := slices.Min(next.Columns)
	if followsFastest {
		chosen = slices.Max(next.Columns)
	}
	next.Evict = max(next.Evict, chosen)
	return next
}

// report has the times of the first column that had any, as Spark's does.
func (all extents) report(now stream.Watermarks) (t event.EventTime) {
	if len(all) == 0 {
		return t
	}
	t.Watermark = time.UnixMilli(now.Evict).UTC()
	if first := slices.IndexFunc(all, func(x *extent) bool { return !x.isEmpty() }); first >= 0 {
		t.Min, t.Max = time.UnixMilli(all[first].min/1000).UTC(), time.UnixMilli(all[first].max/1000).UTC()
	}
	return t
}
