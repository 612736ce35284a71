package incremental

import (
	"math"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// extent is the earliest and the latest of the event times that a batch has shown to one [logical.Watermark].
type extent struct {
	mu       sync.Mutex
	min, max int64 // in microseconds
	hasRun   bool
}

func newExtent() *extent { return &extent{min: math.MaxInt64, max: math.MinInt64} }

func (x *extent) isEmpty() bool { return x.min > x.max }

// watch is a kernel that takes in some times, and keeps every row.
func (x *extent) watch(out *vector.Vector, args []*vector.Vector) error {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i, micros := range vector.Values[int64](args[0]) {
		if !args[0].IsNull(i) {
			least, most = min(least, micros), max(most, micros)
		}
	}
	vector.Fill(vector.Values[bool](out), true)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.min, x.max, x.hasRun = min(x.min, least), max(x.max, most), true
	return nil
}

// watched is a [logical.Watermark] in one batch.
type watched struct {
	*extent
	rows  logical.Plan // the input, which shows its times to the extent as it runs
	delay time.Duration
}

func watch(n *logical.Watermark, input logical.Plan) watched {
	x := newExtent()
	return watched{x, observed(input, "note_event_time", timeOf(n.Column), x.watch), n.Delay}
}

// watermark returns the watermark that the batch's rows alone would give.
func (w watched) watermark() int64 {
	if w.isEmpty() {
		return 0
	}
	return w.max/1000 - w.delay.Milliseconds()
}
