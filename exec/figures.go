package exec

import (
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// Figures is what running a stage showed.
type Figures struct {
	Stage   *physical.Stage
	Tasks   int
	Elapsed time.Duration
	Written shuffle.Written // by a shuffle-map stage

	start   time.Time
	spilled atomic.Int64              // the bytes that its exchange and its operators wrote to disk
	meters  map[*physical.Node]*meter // filled before the first task starts
}

// meter counts the work of one operator, over all tasks.
type meter struct {
	rows  atomic.Int64 // output
	nanos atomic.Int64 // in this operator alone, if the job is traced
}

// Describe returns the stage as its events give it, but without a status.
func (f *Figures) Describe() event.Stage {
	d := f.Stage.Describe(func(n *physical.Node) (int64, time.Duration) {
		if m := f.meters[n]; m != nil {
			return m.rows.Load(), time.Duration(m.nanos.Load())
		}
		return 0, 0
	})
	d.Tasks, d.Start, d.Elapsed, d.SpilledBytes = f.Tasks, f.start, f.Elapsed, f.spilled.Load()
	if d.Write != nil {
		d.Write.Rows, d.Write.Bytes, d.Write.Sizes = f.Written.Rows, f.Written.Bytes(), f.Written.Sizes
	}
	return d
}
