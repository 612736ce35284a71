package udf

// Func0 makes a function of no arguments, which is [Function.Nondeterministic].
func Func0[R any](fn func() R) Function { return Func0Err(func() (R, error) { return fn(), nil }) }

// Func0Err is [Func0] for a function that may fail.
func Func0Err[R any](fn func() (R, error)) Function {
	return scalar(0, func(*binding) func() batch[R] {
		return func() batch[R] {
			return func(_ *input, out []R) (err error) {
				for i := 0; i < len(out) && err == nil; i++ {
					out[i], err = fn()
				}
				return err
			}
		}
	}).Nondeterministic()
}

// Func1 makes a function of one argument.
func Func1[A, R any](fn func(A) R) Function {
	return Batch1(func(a []A, out []R) error {
		for i := range out {
			out[i] = fn(a[i])
		}
		return nil
	})
}

// Func1Err is [Func1] for a function that may fail.
func Func1Err[A, R any](fn func(A) (R, error)) Function {
	return Batch1(func(a []A, out []R) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = fn(a[i])
		}
		return err
	})
}

// Func2 makes a function of two arguments.
func Func2[A, B, R any](fn func(A, B) R) Function {
	return Batch2(func(a []A, b []B, out []R) error {
		for i := range out {
			out[i] = fn(a[i], b[i])
		}
		return nil
	})
}

// Func2Err is [Func2] for a function that may fail.
func Func2Err[A, B, R any](fn func(A, B) (R, error)) Function {
	return Batch2(func(a []A, b []B, out []R) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = fn(a[i], b[i])
		}
		return err
	})
}

// Func3 makes a function of three arguments.
func Func3[A, B, C, R any](fn func(A, B, C) R) Function {
	return Batch3(func(a []A, b []B, c []C, out []R) error {
		for i := range out {
			out[i] = fn(a[i], b[i], c[i])
		}
		return nil
	})
}

// Func3Err is [Func3] for a function that may fail.
func Func3Err[A, B, C, R any](fn func(A, B, C) (R, error)) Function {
	return Batch3(func(a []A, b []B, c []C, out []R) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = fn(a[i], b[i], c[i])
		}
		return err
	})
}

// Func4 makes a function of four arguments.
func Func4[A, B, C, D, R any](fn func(A, B, C, D) R) Function {
	return Batch4(func(a []A, b []B, c []C, d []D, out []R) error {
		for i := range out {
			out[i] = fn(a[i], b[i], c[i], d[i])
		}
		return nil
	})
}

// Func4Err is [Func4] for a function that may fail.
func Func4Err[A, B, C, D, R any](fn func(A, B, C, D) (R, error)) Function {
	return Batch4(func(a []A, b []B, c []C, d []D, out []R) (err error) {
		for i := 0; i < len(out) && err == nil; i++ {
			out[i], err = fn(a[i], b[i], c[i], d[i])
		}
		return err
	})
}
