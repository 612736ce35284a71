package udf

import "context"

// Batch1 makes a function that is called for up to a few thousand rows at a time,
// which suits a remote call or a model. It sets out[i] from a[i]. The slices have
// one length, out starts as zero values, and both are reused after it returns.
func Batch1[A, R any](fn func(a []A, out []R) error) Function {
	return batch1(func(_ *input, a []A, out []R) error { return fn(a, out) })
}

// Batch1Context is [Batch1] for a function that takes the query's context.
func Batch1Context[A, R any](fn func(ctx context.Context, a []A, out []R) error) Function {
	return batch1(func(in *input, a []A, out []R) error { return fn(in.task.Context, a, out) })
}

// Batch2 is [Batch1] for two arguments.
func Batch2[A, B, R any](fn func(a []A, b []B, out []R) error) Function {
	return batch2(func(_ *input, a []A, b []B, out []R) error { return fn(a, b, out) })
}

// Batch2Context is [Batch2] for a function that takes the query's context.
func Batch2Context[A, B, R any](fn func(ctx context.Context, a []A, b []B, out []R) error) Function {
	return batch2(func(in *input, a []A, b []B, out []R) error { return fn(in.task.Context, a, b, out) })
}

// Batch3 is [Batch1] for three arguments.
func Batch3[A, B, C, R any](fn func(a []A, b []B, c []C, out []R) error) Function {
	return batch3(func(_ *input, a []A, b []B, c []C, out []R) error { return fn(a, b, c, out) })
}

// Batch3Context is [Batch3] for a function that takes the query's context.
func Batch3Context[A, B, C, R any](
	fn func(ctx context.Context, a []A, b []B, c []C, out []R) error,
) Function {
	return batch3(func(in *input, a []A, b []B, c []C, out []R) error {
		return fn(in.task.Context, a, b, c, out)
	})
}

// Batch4 is [Batch1] for four arguments.
func Batch4[A, B, C, D, R any](fn func(a []A, b []B, c []C, d []D, out []R) error) Function {
	return batch4(func(_ *input, a []A, b []B, c []C, d []D, out []R) error { return fn(a, b, c, d, out) })
}

// Batch4Context is [Batch4] for a function that takes the query's context.
func Batch4Context[A, B, C, D, R any](
	fn func(ctx context.Context, a []A, b []B, c []C, d []D, out []R) error,
) Function {
	return batch4(func(in *input, a []A, b []B, c []C, d []D, out []R) error {
		return fn(in.task.Context, a, b, c, d, out)
	})
}

func batch1[A, R any](fn func(in *input, a []A, out []R) error) Function {
	return scalar(1, func(p *binding) func() batch[R] {
		a := parameter[A](p)
		return func() batch[R] {
			a := a
			return func(in *input, out []R) error {
				if a := a.read(in); in.goesOn() {
					return fn(in, a, out)
				}
				return nil
			}
		}
	})
}

func batch2[A, B, R any](fn func(in *input, a []A, b []B, out []R) error) Function {
	return scalar(2, func(p *binding) func() batch[R] {
		a, b := parameter[A](p), parameter[B](p)
		return func() batch[R] {
			a, b := a, b
			return func(in *input, out []R) error {
				if a, b := a.read(in), b.read(in); in.goesOn() {
					return fn(in, a, b, out)
				}
				return nil
			}
		}
	})
}

func batch3[A, B, C, R any](fn func(in *input, a []A, b []B, c []C, out []R) error) Function {
	return scalar(3, func(p *binding) func() batch[R] {
		a, b, c := parameter[A](p), parameter[B](p), parameter[C](p)
		return func() batch[R] {
			a, b, c := a, b, c
			return func(in *input, out []R) error {
				if a, b, c := a.read(in), b.read(in), c.read(in); in.goesOn() {
					return fn(in, a, b, c, out)
				}
				return nil
			}
		}
	})
}

func batch4[A, B, C, D, R any](fn func(in *input, a []A, b []B, c []C, d []D, out []R) error) Function {
	return scalar(4, func(p *binding) func() batch[R] {
		a, b, c, d := parameter[A](p), parameter[B](p), parameter[C](p), parameter[D](p)
		return func() batch[R] {
			a, b, c, d := a, b, c, d
			return func(in *input, out []R) error {
				if a, b, c, d := a.read(in), b.read(in), c.read(in), d.read(in); in.goesOn() {
					return fn(in, a, b, c, d, out)
				}
				return nil
			}
		}
	})
}
