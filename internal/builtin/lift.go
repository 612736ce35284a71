package builtin

import (
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// The adapters here lift a plain Go function over vectors, at the price of a
// call for each row. Hot functions have loops of their own.

// Value is the Go types that a lifted function takes and returns. A string
// stands for string or binary, and an argument is good only during the call.
type Value interface{ vector.Fixed | string }

// ErrNull, returned by a lifted function, makes that row's result NULL.
var ErrNull error = nullResult{}

type nullResult struct{}

func (nullResult) Error() string { return "the result is NULL" }

// Rows returns a kernel that calls f for each row i, to write row i of out.
func Rows(f func(out *vector.Vector, args []*vector.Vector, i int) error) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			if err := f(out, args, i); err == ErrNull { //nolint:errorlint // ErrNull is never wrapped.
				out.SetNull(i)
			} else if err != nil {
				return err
			}
			out.Expect(0)
		}
		return nil
	}
}

// Map1 lifts a function that cannot fail.
func Map1[A, R Value](f func(A) R) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, results := open[A](args[0]), open[R](out)
		for i := range out.Len {
			if r := f(a.at(i)); results.fixed != nil {
				results.fixed[i] = r
			} else {
				Set(out, i, r)
			}
		}
		return nil
	}
}

// Map2 is [Map1] for two arguments.
func Map2[A, B, R Value](f func(A, B) R) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, b, results := open[A](args[0]), open[B](args[1]), open[R](out)
		for i := range out.Len {
			if r := f(a.at(i), b.at(i)); results.fixed != nil {
				results.fixed[i] = r
			} else {
				Set(out, i, r)
			}
		}
		return nil
	}
}

// Map3 is [Map1] for three arguments.
func Map3[A, B, C, R Value](f func(A, B, C) R) expr.Kernel {
	return Lift3(func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
}

// Lift1 lifts a function that may return an error, or [ErrNull].
func Lift1[A, R Value](f func(A) (R, error)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, results := open[A](args[0]), open[R](out)
		for i := range out.Len {
			if r, err := f(a.at(i)); err == nil && results.fixed != nil {
				results.fixed[i] = r
			} else if err := finishRow(out, i, r, err); err != nil {
				return err
			}
		}
		return nil
	}
}

// Lift2 is [Lift1] for two arguments.
func Lift2[A, B, R Value](f func(A, B) (R, error)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, b, results := open[A](args[0]), open[B](args[1]), open[R](out)
		for i := range out.Len {
			if r, err := f(a.at(i), b.at(i)); err == nil && results.fixed != nil {
				results.fixed[i] = r
			} else if err := finishRow(out, i, r, err); err != nil {
				return err
			}
		}
		return nil
	}
}

// Lift3 is [Lift1] for three arguments.
func Lift3[A, B, C, R Value](f func(A, B, C) (R, error)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		a, b, c, results := open[A](args[0]), open[B](args[1]), open[C](args[2]), open[R](out)
		for i := range out.Len {
			if r, err := f(a.at(i), b.at(i), c.at(i)); err == nil && results.fixed != nil {
				results.fixed[i] = r
			} else if err := finishRow(out, i, r, err); err != nil {
				return err
			}
		}
		return nil
	}
}

// finishRow writes what a lifted function has returned for row i, and returns any error but [ErrNull].
func finishRow[R Value](out *vector.Vector, i int, result R, err error) error {
	Set(out, i, result)
	out.Expect(0)
	if err == ErrNull { //nolint:errorlint // ErrNull is never wrapped.
		out.SetNull(i)
		return nil
	}
	return err
}

// column is a flat vector, opened for a loop.
type column[T Value] struct {
	fixed []T // nil if T is string
	spans []vector.Span
	bytes string
}

func open[T Value](v *vector.Vector) (c column[T]) {
	if _, isString := any((*T)(nil)).(*string); isString {
		c.spans, c.bytes = vector.Values[vector.Span](v), unsafe.String(unsafe.SliceData(v.Bytes), len(v.Bytes))
	} else if v.Len > 0 {
		c.fixed = unsafe.Slice(vector.At[T](v, 0), v.Len)
	}
	return c
}

func (c *column[T]) at(i int) T {
	if c.fixed != nil {
		return c.fixed[i]
	}
	s := c.bytes[c.spans[i].Off:][:c.spans[i].Len]
	return *(*T)(unsafe.Pointer(&s))
}

// Keyword returns the name of a unit, a mode or the like in upper case. A value that is too long to be one is not copied.
func Keyword(name string) string {
	if len(name) > 64 {
		return name
	}
	return strings.ToUpper(name)
}

// Get returns row i of a flat vector.
func Get[T Value](v *vector.Vector, i int) T {
	var value T
	if s, ok := any(&value).(*string); ok {
		*s = v.Str(i)
		return value
	}
	return *vector.At[T](v, i)
}

// Set writes row i.
func Set[T Value](v *vector.Vector, i int, value T) {
	if s, ok := any(&value).(*string); ok {
		v.SetStr(i, *s)
		return
	}
	*vector.At[T](v, i) = value
}
