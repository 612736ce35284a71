package microbatch

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/table/stream"
)

// Trigger says when batches start. With the zero value, each does as soon as there are rows.
type Trigger struct {
	// Interval, if positive, starts them only at its multiples on the clock, apart from the first.
	Interval time.Duration
	// AvailableNow ends the query after the rows that had arrived at its start.
	AvailableNow bool
}

// pollingDelay returns how long a query without an interval waits after a look that has found nothing. It is at
// least Spark's 10 ms, and keeps the listing of a large or remote folder to a tenth of the time. Beyond that,
// the query rests only as long as all its sources ask.
func pollingDelay(sources []stream.Source, look time.Duration) time.Duration {
	const shortest, longest = 10 * time.Millisecond, 10 * time.Second
	rest := longest
	for _, source := range sources {
		if resting, ok := source.(stream.Resting); ok {
			rest = min(rest, resting.Rest())
		} else {
			rest = 0
		}
	}
	return min(max(9*look, rest, shortest), longest)
}

// Run runs batches until the query is done, fails, or ctx ends. It then frees all that the query holds.
func (q *Query) Run(ctx context.Context) (err error) {
	defer func() { err = cmp.Or(err, q.close()) }()
	if err := q.resume(ctx); err != nil {
		return err
	}
	var waiting []chan struct{}
	for ctx.Err() == nil {
		waiting = append(waiting, q.waiters.take()...)
		began := time.Now()
		found, err := q.round(ctx, began)
		switch {
		case err != nil:
			return err
		case found == ended || found == nothing && q.spec.Trigger.AvailableNow:
			return nil
		case found == nothing:
			for _, idle := range waiting {
				close(idle)
			}
			waiting = nil
		}
		q.pause(ctx, began, found)
	}
	return ctx.Err()
}

// pause waits for the next trigger after the one that began at some time.
func (q *Query) pause(ctx context.Context, began time.Time, found finding) {
	delay, poked := pollingDelay(q.sources, time.Since(began)), q.waiters.poked
	if interval := q.spec.Trigger.Interval; interval > 0 {
		sinceMultiple := time.Duration(began.UnixNano()) % interval
		delay, poked = interval-sinceMultiple-time.Since(began), nil
	} else if found == work {
		return
	}
	select {
	case <-time.After(delay):
	case <-poked:
	case <-ctx.Done():
	}
}

// ProcessAllAvailable waits until a round that has begun since the call finds nothing to do.
func (q *Query) ProcessAllAvailable(ctx context.Context) error {
	select {
	case <-q.waiters.add():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// waiters are the calls of ProcessAllAvailable that no round has taken up yet.
type waiters struct {
	poked chan struct{} // ends a pause early

	mu   sync.Mutex
	idle []chan struct{}
}

func newWaiters() waiters { return waiters{poked: make(chan struct{}, 1)} }

func (w *waiters) add() <-chan struct{} {
	idle := make(chan struct{})
	w.mu.Lock()
	w.idle = append(w.idle, idle)
	w.mu.Unlock()
	select {
	case w.poked <- struct{}{}:
	default:
	}
	return idle
}

func (w *waiters) take() []chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.idle
	w.idle = nil
	return taken
}
