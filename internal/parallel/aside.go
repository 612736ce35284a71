package parallel

import "context"

// Aside starts work on another goroutine if the context's scheduler has a free slot, and reports whether it has.
// Work must not panic, and should return as soon as mayGoOn reports false, which is when a task wants the slot.
func Aside(ctx context.Context, work func(mayGoOn func() bool)) bool {
	s, h := bindingOf(ctx).scheduler, new(hold)
	if !s.tryAcquire(h) {
		return false
	}
	go func() {
		defer s.release(h)
		work(func() bool { return !s.isWanted() && !h.lost.Load() && ctx.Err() == nil })
	}()
	return true
}
