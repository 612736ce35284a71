// Package vector holds columns of values in reusable, pointer-free buffers, and
// the batches of them that flow between operators. It is not offered to users
// and may change.
package vector

import (
	"math"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/types"
)

// Vector is a column of values. Whoever made it writes it; those it is handed
// to only read it, and only until the call that handed it over returns.
type Vector struct {
	Type   types.DataType
	Layout Layout
	// Const promises that all rows are equal. They are stored like any others,
	// so code may use the promise or ignore it.
	Const bool
	Len   int
	// Nulls is nil when no row is NULL; otherwise it has Len entries. Under a
	// NULL lies any value, though always a Span or a code that is safe to follow.
	Nulls []bool
	// Data has Len values of the layout's Go type, or Len int32 codes if Dict is set.
	Data []byte
	// Bytes is what the spans of the Bytes layout point into.
	Bytes []byte
	// Kids are the parts of a nested type. They are never dictionary-encoded.
	Kids []*Vector
	// Dict, if set, holds the values that the codes in Data stand for. It has a
	// row or more, no NULLs and no Dict, and is never written again, so its
	// address can key a cache. Only columns of a Batch may have one: kernels and
	// accumulators see flat vectors.
	Dict *Vector
	// Longest, if it is not 0 in a dictionary of strings, promises that none has more bytes.
	Longest uint32

	// Gather borrows Bytes, or a list's Kids. Our own wait here for the next Reset.
	borrowed bool
	ownBytes []byte
	ownKids  []*Vector
	ownNulls []bool

	allowance Allowance
	recycled  bool // Data and Bytes are from package recycle
}

// New returns an empty vector of type t.
func New(t types.DataType) *Vector {
	v := &Vector{Type: t, Layout: LayoutOf(t)}
	for i := range t.NumFields() {
		v.Kids = append(v.Kids, New(t.Field(i).Type))
	}
	return v
}

// Make returns a vector of n rows, as after Reset.
func Make(t types.DataType, n int) *Vector {
	v := New(t)
	v.Reset(n)
	return v
}

// Reset makes v a flat vector of n rows that are not NULL (unless the type is
// void), reusing its buffers. Strings and lists start empty. Fixed-width values
// are arbitrary, and the caller writes each.
func (v *Vector) Reset(n int) {
	v.release()
	v.Bytes = v.Bytes[:0]
	for _, kid := range v.Kids {
		kid.Reset(0)
	}
	v.Grow(n)
}

// release empties v and gives back what it borrowed.
func (v *Vector) release() {
	if v.borrowed {
		v.Bytes, v.Kids, v.borrowed = v.ownBytes, v.ownKids, false
	}
	v.Const, v.Len, v.Nulls, v.Dict, v.Data = false, 0, nil, nil, v.Data[:0]
}

// ResetCodes makes v n rows of codes into dict, and returns the codes to be written.
func (v *Vector) ResetCodes(dict *Vector, n int) []int32 {
	v.release()
	v.Expect(4 * int64(n))
	v.Len, v.Dict, v.Data = n, dict, extend(v.Data, 4*n)
	return v.Codes()
}

// Grow adds n rows like those of Reset and returns the index of the first.
// Slices from [Values] are stale afterwards.
func (v *Vector) Grow(n int) int {
	at, size := v.Len, len(v.Data)
	v.Len += n
	if v.Len > math.MaxInt32 {
		panic(errTooLarge)
	}
	if more := n * v.Layout.Width(); size+more > cap(v.Data) {
		v.Expect(int64(max(more, 2*cap(v.Data)-size))) // as extend does
	} else {
		v.Expect(int64(more))
	}
	if v.recycled {
		recycle.Grow(&v.Data, size+n*v.Layout.Width())
	}
	v.Data = extend(v.Data, n*v.Layout.Width())
	switch v.Layout {
	case Bytes, List:
		clear(v.Data[size:])
	case Struct:
		for _, kid := range v.Kids {
			kid.Grow(n)
		}
	default:
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, make([]bool, n)...)
		v.ownNulls = v.Nulls
	}
	if v.Type.Kind() == types.KindNull && n > 0 {
		Fill(v.NullMask()[at:], true)
	}
	return at
}

// Truncate drops the rows from n on.
func (v *Vector) Truncate(n int) {
	if v.Len > 0 {
		v.Data = v.Data[:len(v.Data)/v.Len*n]
	}
	v.Len = n
	if v.Nulls != nil {
		v.Nulls = v.Nulls[:n]
	}
	if v.Layout == Struct {
		for _, kid := range v.Kids {
			kid.Truncate(n)
		}
	}
}

// errTooLarge is raised as a panic, which a task turns into its query's error.
var errTooLarge = types.Errorf("EXCEED_LIMIT_LENGTH",
	"one column of a batch or a hash table would hold over 4 GiB or 2^31 rows")

// extend lengthens b by n bytes of any value, in memory aligned for every layout.
func extend(b []byte, n int) []byte {
	size := len(b) + n
	if size > cap(b) {
		words := make([]uint64, (max(size, 2*cap(b))+7)/8)
		grown := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
		copy(grown, b)
		b = grown
	}
	return b[:size]
}

// Values returns the rows of a flat vector. T must be the Go type of its layout.
func Values[T Fixed](v *Vector) []T { return reinterpret[T](v.Data)[:v.Len] }

// At returns the address of row i, for generic code that cannot name [Fixed]. T must be the Go type of v's layout.
func At[T any](v *Vector, i int) *T { return &reinterpret[T](v.Data)[i] }

func reinterpret[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}

func flagBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// Codes returns the rows of a dictionary vector, as indexes into Dict.
func (v *Vector) Codes() []int32 { return reinterpret[int32](v.Data) }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) { v.NullMask()[i] = true }

// NullMask returns Nulls for writing, first making it if there is none.
func (v *Vector) NullMask() []bool {
	if v.Nulls == nil {
		if v.ownNulls == nil || cap(v.ownNulls) < v.Len {
			v.ownNulls = make([]bool, v.Len)
		}
		v.Nulls = v.ownNulls[:v.Len]
		clear(v.Nulls)
	}
	return v.Nulls
}

// overhead is what a vector takes besides its buffers. It matters where there are thousands of columns.
const overhead = int64(unsafe.Sizeof(Vector{}))

// OverheadOf returns what vectors of the types take besides their buffers.
func OverheadOf(columns ...types.DataType) (bytes int64) {
	for _, t := range columns {
		bytes += overhead
		for k := range t.NumFields() {
			bytes += OverheadOf(t.Field(k).Type)
		}
	}
	return bytes
}

// Size returns the bytes of memory that v holds, leaving out what it borrows.
func (v *Vector) Size() int64 {
	bytes, kids := v.Bytes, v.Kids
	if v.borrowed {
		bytes, kids = v.ownBytes, v.ownKids
	}
	size := overhead + int64(cap(v.Data)+cap(v.ownNulls)+cap(bytes))
	for _, kid := range kids {
		size += kid.Size()
	}
	return size
}

// Fill sets every element of s to value.
func Fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// Resize returns s with n elements of any value, reusing its memory if it can. The result is never nil.
func Resize[T any](s []T, n int) []T {
	if s == nil || cap(s) < n {
		return make([]T, n, max(n, 2*cap(s)))
	}
	return s[:n]
}
