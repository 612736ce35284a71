// Package collection declares the functions of arrays, maps and structs, those
// that take lambdas, and the generators. It is not offered to users and may change.
package collection

import (
	"cmp"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Most kernels here only work out which rows of their input make up the
// result, whatever its type, and then gather those rows.

// none stands for NULL in a list of rows.
const none = -1

// matchSwell is the swell of a kernel that keeps several indexes for each element.
const matchSwell = 6

// MaxElements is the longest array that a function makes from a count, or by flattening.
const MaxElements = 1 << 27

// checkLength refuses an array of n elements, to be added to so many in the column out, before it is made.
func checkLength(name string, out *vector.Vector, n uint64, elements int) error {
	if n > MaxElements {
		return types.Errorf("COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER",
			"%s would make an array of %d elements, and the limit is %d", name, n, MaxElements)
	}
	kid := out.Kids[0]
	kid.Expect((int64(n) + int64(elements-kid.Len)) * int64(kid.Layout.Width()))
	return nil
}

// gather makes out the listed rows of src, with NULL for none. It borrows from src.
func gather(out, src *vector.Vector, rows []int32) {
	switch {
	case len(rows) == 0 || src.Len == 0:
		out.Reset(len(rows))
		if len(rows) > 0 {
			vector.Fill(out.NullMask(), true)
		}
	case !slices.Contains(rows, none):
		out.Gather(src, rows)
	default:
		safe := make([]int32, len(rows))
		for k, row := range rows {
			safe[k] = max(row, 0)
		}
		out.Gather(src, safe)
		out.Const = false
		nulls := out.NullMask()
		for k, row := range rows {
			nulls[k] = nulls[k] || row == none
		}
	}
}

func appendRange(rows []int32, from, to int) []int32 {
	for j := from; j < to; j++ {
		rows = append(rows, int32(j))
	}
	return rows
}

func length(list *vector.Vector, i int) int { return int(vector.Values[vector.Span](list)[i].Len) }

func setRange(list *vector.Vector, i, from, to int) {
	vector.Values[vector.Span](list)[i] = vector.Span{Off: uint32(from), Len: uint32(to - from)}
}

// choosingOne returns a strict function whose result in row i is an element, or a map's value, of args[0].
func choosingOne(choose func(args []*vector.Vector, i int) (row int, err error)) expr.Function {
	return expr.Function{Strict: true, New: func(*expr.Env) expr.Kernel {
		var rows []int32
		return func(out *vector.Vector, args []*vector.Vector) error {
			rows = vector.Resize(rows, out.Len)
			for i := range rows {
				row, err := choose(args, i)
				if err != nil {
					return err
				}
				rows[i] = int32(row)
			}
			gather(out, args[0].Kids[len(args[0].Kids)-1], rows)
			return nil
		}
	}}
}

// choosing returns a strict function whose result in row i is an array of the elements of args[0] that choose appends.
func choosing(choose func(rows []int32, args []*vector.Vector, i int) []int32) expr.Function {
	return expr.Function{Strict: true, Total: true, New: func(*expr.Env) expr.Kernel {
		var rows []int32
		return func(out *vector.Vector, args []*vector.Vector) error {
			rows = rows[:0]
			for i := range out.Len {
				start := len(rows)
				rows = choose(rows, args, i)
				setRange(out, i, start, len(rows))
			}
			gather(out.Kids[0], args[0].Kids[0], rows)
			return nil
		}
	}}
}

// total returns a strict function that cannot fail.
func total(k expr.Kernel) expr.Function {
	return expr.Function{Strict: true, Total: true, New: expr.Stateless(k)}
}

// borrowing is total for a kernel whose work does not grow with the lists that it is given.
func borrowing(k expr.Kernel) expr.Function {
	fn := total(k)
	fn.Borrows = true
	return fn
}

func orNull(call *expr.Call) *expr.Call {
	call.Null = true
	return call
}

// find returns the first of the rows from up to to of elements that equals row i of value, or none.
func find(elements *vector.Vector, from, to int, value *vector.Vector, i int) int {
	if !value.IsNull(i) {
		switch elements.Layout {
		case vector.Int32:
			return findValue(elements, from, to, vector.Values[int32](value)[i])
		case vector.Int64:
			return findValue(elements, from, to, vector.Values[int64](value)[i])
		case vector.Bytes:
			return findString(elements, from, to, value.Str(i))
		default:
		}
	}
	for j := from; j < to; j++ {
		if vector.Compare(elements, j, value, i) == 0 {
			return j
		}
	}
	return none
}

func findValue[T vector.Integer](elements *vector.Vector, from, to int, value T) int {
	for k, x := range vector.Values[T](elements)[from:to] {
		if x == value && !elements.IsNull(from+k) {
			return from + k
		}
	}
	return none
}

func findString(elements *vector.Vector, from, to int, value string) int {
	for k, span := range vector.Values[vector.Span](elements)[from:to] {
		if int(span.Len) == len(value) && string(elements.Bytes[span.Off:][:span.Len]) == value && !elements.IsNull(from+k) {
			return from + k
		}
	}
	return none
}

// few is how many elements are matched faster by searching than by sorting.
const few = 32

// equals finds the equal values within a run of rows.
type equals struct {
	signedZeros  bool // the values are floats, and -0.0 is not 0.0
	first, order []int32
}

func (e *equals) compare(v *vector.Vector, a, b int32) int {
	c := vector.Compare(v, int(a), v, int(b))
	if c == 0 && e.signedZeros && !v.IsNull(int(a)) {
		return cmp.Compare(inverse(v, a), inverse(v, b))
	}
	return c
}

// inverse returns 1/x for a float, which tells the zeros apart.
func inverse(v *vector.Vector, i int32) float64 {
	if v.Layout == vector.Float32 {
		return 1 / float64(vector.Values[float32](v)[i])
	}
	return 1 / vector.Values[float64](v)[i]
}

// firsts returns, for each row from up to to of v, the first such row with the
// same value. NULL equals NULL. The result is good until the next call.
func (e *equals) firsts(v *vector.Vector, from, to int) []int32 {
	e.first = vector.Resize(e.first, to-from)
	if to-from <= few && (v.Layout == vector.Int32 || v.Layout == vector.Int64 || v.Layout == vector.Bytes) {
		for j := from; j < to; j++ {
			e.first[j-from] = int32(find(v, from, j+1, v, j))
		}
		return e.first
	}
	e.order = appendRange(e.order[:0], from, to)
	slices.SortFunc(e.order, func(a, b int32) int { return cmp.Or(e.compare(v, a, b), int(a-b)) })
	var leader int32
	for k, j := range e.order {
		if k == 0 || e.compare(v, leader, j) != 0 {
			leader = j
		}
		e.first[int(j)-from] = leader
	}
	return e.first
}

// eachRow returns a kernel for a function that is not strict in every argument:
// the result is NULL where one of the listed arguments is, and elsewhere f writes it.
func eachRow(strict []int, f func(out *vector.Vector, args []*vector.Vector, i int) error) expr.Kernel {
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		for _, k := range strict {
			if args[k].IsNull(i) {
				return builtin.ErrNull
			}
		}
		return f(out, args, i)
	})
}
