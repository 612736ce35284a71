package udf

// Batch1 makes a function that is called for up to a few thousand rows at a time,
// which suits a remote call or a model. It sets out[i] from a[i]. The slices have
// one length, out starts as zero values, and both are reused after it returns.
func Batch1[A, R any](fn func(a []A, out []R) error) Function {
	return scalar(1, func(p *binding) func() batch[R] {
		a := parameter[A](p)
		return func() batch[R] {
			a := a
			return func(in *input, out []R) error {
				if a := a.read(in); in.err == nil {
					return fn(a, out)
				}
				return nil
			}
		}
	})
}

// Batch2 is [Batch1] for two arguments.
func Batch2[A, B, R any](fn func(a []A, b []B, out []R) error) Function {
	return scalar(2, func(p *binding) func() batch[R] {
		a, b := parameter[A](p), parameter[B](p)
		return func() batch[R] {
			a, b := a, b
			return func(in *input, out []R) error {
				if a, b := a.read(in), b.read(in); in.err == nil {
					return fn(a, b, out)
				}
				return nil
			}
		}
	})
}

// Batch3 is [Batch1] for three arguments.
func Batch3[A, B, C, R any](fn func(a []A, b []B, c []C, out []R) error) Function {
	return scalar(3, func(p *binding) func() batch[R] {
		a, b, c := parameter[A](p), parameter[B](p), parameter[C](p)
		return func() batch[R] {
			a, b, c := a, b, c
			return func(in *input, out []R) error {
				if a, b, c := a.read(in), b.read(in), c.read(in); in.err == nil {
					return fn(a, b, c, out)
				}
				return nil
			}
		}
	})
}

// Batch4 is [Batch1] for four arguments.
func Batch4[A, B, C, D, R any](fn func(a []A, b []B, c []C, d []D, out []R) error) Function {
	return scalar(4, func(p *binding) func() batch[R] {
		a, b, c, d := parameter[A](p), parameter[B](p), parameter[C](p), parameter[D](p)
		return func() batch[R] {
			a, b, c, d := a, b, c, d
			return func(in *input, out []R) error {
				if a, b, c, d := a.read(in), b.read(in), c.read(in), d.read(in); in.err == nil {
					return fn(a, b, c, d, out)
				}
				return nil
			}
		}
	})
}
