package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls f for 0 to n-1, handed out in that order, and returns once all calls have ended. The first
// error cancels f's context, leaves out the calls that remain, and is returned. A panic becomes an error.
//
// The caller makes calls itself, and other goroutines join it while the context's scheduler has free slots.
// Each never waits for a slot, so it is safe inside a task, inside another Each, and under a lock.
// For the same reason one call of f must not wait for a later one.
func Each(ctx context.Context, n int, f func(ctx context.Context, i int) error) error {
	b := bindingOf(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	l := &loop{scheduler: b.scheduler, inSlot: b.scheduler.inSlot(ctx), cancel: cancel, n: n, f: f}
	func() {
		defer l.helpers.Wait()
		cancelOnFailure(cancel, func() error { return l.lead(ctx, b.hasSlot) })
	}()
	return context.Cause(ctx)
}

// loop is one call of Each.
type loop struct {
	scheduler *Scheduler
	inSlot    context.Context
	cancel    context.CancelCauseFunc
	n         int
	f         func(context.Context, int) error
	next      atomic.Int64
	helpers   sync.WaitGroup
}

func (l *loop) take() (i int, ok bool) {
	i = int(l.next.Add(1) - 1)
	return i, i < l.n && l.inSlot.Err() == nil
}

// lead makes calls on the goroutine that called Each.
func (l *loop) lead(ctx context.Context, hasSlot bool) error {
	// It keeps its slot from call to call. A helper would otherwise take it
	// in between, and there would be more calls under way than slots.
	h, holds := new(hold), false
	defer l.scheduler.release(h)
	for i, ok := l.take(); ok; i, ok = l.take() {
		if holds && (l.scheduler.isWanted() || h.lost.Load()) {
			l.scheduler.release(h)
			holds = false
		}
		holds = holds || !hasSlot && l.scheduler.tryAcquire(h)
		var err error
		if hasSlot || holds {
			err = l.call(i)
		} else {
			err = l.f(ctx, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// call makes one call in a slot, after it has put the free slots to work on the calls that remain.
func (l *loop) call(i int) error {
	for left := l.n - int(l.next.Load()); left > 0; left-- {
		h := new(hold)
		if !l.scheduler.tryAcquire(h) {
			break
		}
		l.helpers.Go(func() {
			defer l.scheduler.release(h)
			cancelOnFailure(l.cancel, func() error { return l.help(h) })
		})
	}
	return l.f(l.inSlot, i)
}

// help makes calls until none is left, or a task wants the slot.
func (l *loop) help(h *hold) error {
	for !l.scheduler.isWanted() && !h.lost.Load() {
		i, ok := l.take()
		if !ok {
			break
		}
		if err := l.call(i); err != nil {
			return err
		}
	}
	return nil
}
