package parallel

import "context"

// Lender is [Worker.Await], or what does the same for another holder of a slot.
type Lender func(wait func()) error

// WithLender returns a context under which [Await] lends a slot. Only the goroutine that holds the
// slot may call Await with it. [Each] and [Overlap] give no other goroutine the lender.
func WithLender(ctx context.Context, lend Lender) context.Context {
	b := bindingOf(ctx)
	b.lend = lend
	return context.WithValue(ctx, bindingKey{}, b)
}

// Await calls wait, which blocks until a server answers or ctx ends.
// If the context has a lender, others have the caller's slot meanwhile.
func Await(ctx context.Context, wait func() error) (err error) {
	lend := bindingOf(ctx).lend
	if lend == nil {
		return wait()
	}
	if cancelled := lend(func() { err = wait() }); err == nil {
		return cancelled
	}
	return err
}

// WithoutLender returns a context that other goroutines may use.
func WithoutLender(ctx context.Context) context.Context {
	if bindingOf(ctx).lend == nil {
		return ctx
	}
	return WithLender(ctx, nil)
}
