package udf

import "context"

// Func0 makes a function of no arguments, which is [Function.Nondeterministic].
func Func0[R any](fn func() R) Function { return Func0Err(func() (R, error) { return fn(), nil }) }

// Func0Err is [Func0] for a function that may fail.
func Func0Err[R any](fn func() (R, error)) Function {
	return Func0Context(func(context.Context) (R, error) { return fn() })
}

// Func0Context is [Func0Err] for a function that takes the query's context.
func Func0Context[R any](fn func(context.Context) (R, error)) Function {
	return scalar(0, func(*binding) func() batch[R] {
		return func() batch[R] {
			return func(in *input, out []R) (err error) {
				for i := 0; i < len(out) && err == nil && in.goesOn(); i++ {
					out[i], err = fn(in.task.Context)
				}
				return err
			}
		}
	}).Nondeterministic()
}

// Func1 makes a function of one argument.
func Func1[A, R any](fn func(A) R) Function {
	return batch1(func(in *input, a []A, out []R) error {
		for i := 0; i < len(out) && in.goesOn(); i++ {
			out[i] = fn(a[i])
		}
		return nil
	})
}

// Func1Err is [Func1] for a function that may fail.
func Func1Err[A, R any](fn func(A) (R, error)) Function {
	return Func1Context(func(_ context.Context, a A) (R, error) { return fn(a) })
}

// Func1Context is [Func1Err] for a function that takes the query's context.
func Func1Context[A, R any](fn func(context.Context, A) (R, error)) Function {
	return batch1(func(in *input, a []A, out []R) (err error) {
		for i := 0; i < len(out) && err == nil && in.goesOn(); i++ {
			out[i], err = fn(in.task.Context, a[i])
		}
		return err
	})
}

// Func2 makes a function of two arguments.
func Func2[A, B, R any](fn func(A, B) R) Function {
	return batch2(func(in *input, a []A, b []B, out []R) error {
		for i := 0; i < len(out) && in.goesOn(); i++ {
			out[i] = fn(a[i], b[i])
		}
		return nil
	})
}

// Func2Err is [Func2] for a function that may fail.
func Func2Err[A, B, R any](fn func(A, B) (R, error)) Function {
	return Func2Context(func(_ context.Context, a A, b B) (R, error) { return fn(a, b) })
}

// Func2Context is [Func2Err] for a function that takes the query's context.
func Func2Context[A, B, R any](fn func(context.Context, A, B) (R, error)) Function {
	return batch2(func(in *input, a []A, b []B, out []R) (err error) {
		for i := 0; i < len(out) && err == nil && in.goesOn(); i++ {
			out[i], err = fn(in.task.Context, a[i], b[i])
		}
		return err
	})
}

// Func3 makes a function of three arguments.
func Func3[A, B, C, R any](fn func(A, B, C) R) Function {
	return batch3(func(in *input, a []A, b []B, c []C, out []R) error {
		for i := 0; i < len(out) && in.goesOn(); i++ {
			out[i] = fn(a[i], b[i], c[i])
		}
		return nil
	})
}

// Func3Err is [Func3] for a function that may fail.
func Func3Err[A, B, C, R any](fn func(A, B, C) (R, error)) Function {
	return Func3Context(func(_ context.Context, a A, b B, c C) (R, error) { return fn(a, b, c) })
}

// Func3Context is [Func3Err] for a function that takes the query's context.
func Func3Context[A, B, C, R any](fn func(context.Context, A, B, C) (R, error)) Function {
	return batch3(func(in *input, a []A, b []B, c []C, out []R) (err error) {
		for i := 0; i < len(out) && err == nil && in.goesOn(); i++ {
			out[i], err = fn(in.task.Context, a[i], b[i], c[i])
		}
		return err
	})
}

// Func4 makes a function of four arguments.
func Func4[A, B, C, D, R any](fn func(A, B, C, D) R) Function {
	return batch4(func(in *input, a []A, b []B, c []C, d []D, out []R) error {
		for i := 0; i < len(out) && in.goesOn(); i++ {
			out[i] = fn(a[i], b[i], c[i], d[i])
		}
		return nil
	})
}

// Func4Err is [Func4] for a function that may fail.
func Func4Err[A, B, C, D, R any](fn func(A, B, C, D) (R, error)) Function {
	return Func4Context(func(_ context.Context, a A, b B, c C, d D) (R, error) { return fn(a, b, c, d) })
}

// Func4Context is [Func4Err] for a function that takes the query's context.
func Func4Context[A, B, C, D, R any](fn func(context.Context, A, B, C, D) (R, error)) Function {
	return batch4(func(in *input, a []A, b []B, c []C, d []D, out []R) (err error) {
		for i := 0; i < len(out) && err == nil && in.goesOn(); i++ {
			out[i], err = fn(in.task.Context, a[i], b[i], c[i], d[i])
		}
		return err
	})
}
