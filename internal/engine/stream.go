package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Stream is a streaming query that has started, on any backend. It is safe for many goroutines.
type Stream struct {
	frame     Frame // in the engine that is the query's own
	name      string
	id, runID string
	run       StreamRun
	trace     *trace.Stream
	life      context.Context // the one that it was started with
	stop      context.CancelCauseFunc
	done      chan struct{}
	err       error // set before done is closed

	mu     sync.Mutex
	recent []event.Progress
}

// errStreamStopped is why a query that was told to stop has ended, which is no failure.
var errStreamStopped = errors.New("the streaming query has been stopped")

// IsStreaming reports whether the frame reads a stream.
func (f Frame) IsStreaming(ctx context.Context) (is bool, err error) {
	err = f.act(ctx, func(ctx context.Context, b Backend) (err error) {
		is, err = b.IsStreaming(ctx, f.relation)
		return err
	})
	return is, err
}

// StartStream starts a streaming query, which runs until ctx ends. Each, if set, becomes the spec's ForeachBatch.
func (f Frame) StartStream(
	ctx context.Context, spec microbatch.Spec, each func(context.Context, Frame, int64) error,
) (*Stream, error) {
	if err := f.checkWrite(); err != nil {
		return nil, err
	}
	f.engine = f.engine.forStream()
	s := &Stream{frame: f, name: spec.Name, life: ctx, done: make(chan struct{})}
	spec.Report = s.report
	if each != nil {
		spec.ForeachBatch = func(ctx context.Context, batch syntax.Relation, id int64) error {
			return each(f.engine.Catalog().WithPins(ctx), f.With(batch), id)
		}
	}
	if err := f.engine.streams.admit(s); err != nil {
		return nil, err
	}
	err := f.act(ctx, func(ctx context.Context, b Backend) (err error) {
		s.run, err = b.OpenStream(ctx, f.relation, spec)
		return err
	})
	if err != nil {
		f.engine.streams.withdraw(s)
		return nil, err
	}
	s.id, s.runID = s.run.IDs()
	ctx, s.stop = context.WithCancelCause(ctx)
	started := event.Stream{ID: s.id, RunID: s.runID, Name: s.name}
	started.Sources, started.Sink = s.run.Describe()
	s.trace = f.engine.Events().StartStream(started)
	f.engine.streams.show(s)
	go s.live(ctx)
	return s, nil
}

// forStream returns an engine that keeps e's current settings, and the views that it makes itself. It is e otherwise.
func (e *Engine) forStream() *Engine {
	own := *e
	own.session.Catalog = e.session.Catalog.Pinning()
	own.session.Settings = conf.NewLive(e.Settings().Current())
	own.backend = e.backend.Connection(own.session)
	own.session.Settings = own.backend.Settings()
	return &own
}

// live is the goroutine of a query.
func (s *Stream) live(ctx context.Context) {
	e := s.frame.engine
	unwatch := e.AfterStop(func() { s.stop(errStopped) })
	// Only runtime.Goexit, as in a test's FailNow, leaves this error in place.
	err := errors.New("the function of ForeachBatch ended its goroutine")
	defer func() {
		s.end(ctx, err)
		unwatch()
		s.stop(nil)
	}()
	err = e.shield(labelled(ctx, s.frame.source), s.run.Run)
}

func (s *Stream) end(ctx context.Context, err error) {
	e := s.frame.engine
	defer e.streams.end(s)
	switch {
	case err == nil:
		s.trace.End(nil)
	case ctx.Err() != nil: // Whatever a batch says of being cancelled, the next run repeats it.
		s.err = whyEnded(ctx)
		s.trace.End(context.Canceled)
	default:
		if !types.HasClass(err, "STREAM_FAILED") {
			err = types.Errorf("STREAM_FAILED", "the streaming query %s failed: %w", cmp.Or(s.name, s.id), err)
		}
		s.err = e.hideSecrets(err, s.frame.source, s.frame.relation)
		e.Logger().Error("a streaming query has failed", "error", s.err) // Nobody may be waiting for it.
		s.trace.End(s.err)
	}
}

// whyEnded returns nil for a query that was told to stop. Any error is the context's own, as well as its cause.
func whyEnded(ctx context.Context) error {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errStreamStopped):
		return nil
	case errors.Is(cause, errStopped) || errors.Is(cause, ctx.Err()):
		return cause
	default:
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
}

func (s *Stream) report(p event.Progress) {
	most := conf.RecentProgress.Get(s.frame.engine.Settings().Current())
	s.mu.Lock()
	s.recent = append(s.recent[max(0, len(s.recent)+1-most):], p)
	s.mu.Unlock()
	s.trace.Progress(p)
}

// IDs returns the ID that the query has in every run on its checkpoint, and that of this run.
func (s *Stream) IDs() (id, runID string) { return s.id, s.runID }

// Name returns the name that the query was given, or "".
func (s *Stream) Name() string { return s.name }

// Recent returns the progress of at most the last so many batches, the oldest first.
func (s *Stream) Recent(most int) []event.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.recent[max(0, len(s.recent)-most):])
}

// Done is closed once the query has ended, and freed what it held.
func (s *Stream) Done() <-chan struct{} { return s.done }

// Err returns what has ended the query. It is nil while that runs, and if it has finished or was told to stop.
func (s *Stream) Err() error {
	select {
	case <-s.done:
		return s.err
	default:
		return nil
	}
}

// Await waits for the query to end and returns [Stream.Err], or else for ctx to end and returns its error.
func (s *Stream) Await(ctx context.Context) error {
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
	}
	// One context often serves both. The caller then takes the query to be over, and exits or starts it again.
	// The wait has an end, since a function of the caller's may pay no heed to its context.
	const longestEnding = 10 * time.Second
	if s.life.Err() != nil {
		select {
		case <-s.done:
		case <-time.After(longestEnding):
		}
	}
	select {
	case <-s.done:
		return s.err
	default:
		return ctx.Err()
	}
}

// Stop ends the query and waits for that.
func (s *Stream) Stop() {
	s.stop(errStreamStopped)
	s.await()
}

// await waits for a query that is ending, unless the caller is a function that a query has called. That query
// would be waiting for the caller.
func (s *Stream) await() {
	live := runtime.FuncForPC(reflect.ValueOf((*Stream).live).Pointer()).Name()
	stack := make([]uintptr, 1024)
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == live {
			return
		}
	}
	<-s.done
}

// ProcessAllAvailable waits until the rows that have arrived are committed, or the query ends.
func (s *Stream) ProcessAllAvailable(ctx context.Context) error {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.done:
			cancel()
		case <-waiting.Done():
		}
	}()
	err := s.run.ProcessAllAvailable(waiting)
	select {
	case <-s.done:
		return s.err
	default:
		return s.frame.engine.hideSecrets(err, s.frame.source, s.frame.relation)
	}
}
