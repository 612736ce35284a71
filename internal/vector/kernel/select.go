// Package kernel holds the tight loops that operators share: selecting,
// comparing, hashing and sorting the rows of vectors. It is not offered to
// users and may change.
package kernel

import (
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
)

// The functions that select write the rows of sel that pass to out, and return
// that part of it. A nil sel means every row; any other ascends. Out has room for all of sel, and
// may be sel itself. They write each row and advance only on a pass, because a
// branch on data is mispredicted half the time.

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// SelectFlags keeps the rows whose flag is want.
func SelectFlags(flags []bool, want bool, sel, out []int32) []int32 {
	var done, n int
	if sel == nil || len(sel) == len(flags) {
		done, n = flagBlocks(flags, want, out)
		sel = vector.Sequence(len(flags))[done:]
	}
	for _, i := range sel {
		out[n] = i
		n += Bit(flags[i] == want)
	}
	return out[:n]
}

// DropNulls removes from rows, in place, those that are NULL in v.
func DropNulls(v *vector.Vector, rows []int32) []int32 {
	if v.Nulls == nil || len(rows) == 0 {
		return rows
	}
	return SelectFlags(v.Nulls, false, rows, rows)
}

// SelectCodes keeps the rows whose code is true in the table.
func SelectCodes(codes []int32, table []bool, sel, out []int32) []int32 {
	n := 0
	if sel == nil {
		for i, code := range codes {
			out[n] = int32(i)
			n += Bit(table[code])
		}
	}
	for _, i := range sel {
		out[n] = i
		n += Bit(table[codes[i]])
	}
	return out[:n]
}

// SelectRange keeps the rows of a flat integer vector that lie in [lo, hi] and are not NULL.
func SelectRange(v *vector.Vector, lo, hi int64, sel, out []int32) []int32 {
	if lo > hi {
		return out[:0]
	}
	switch v.Layout {
	case vector.Int8:
		out = selectRange(vector.Values[int8](v), lo, hi, sel, out)
	case vector.Int16:
		out = selectRange(vector.Values[int16](v), lo, hi, sel, out)
	case vector.Int32:
		out = selectRange(vector.Values[int32](v), lo, hi, sel, out)
	default:
		out = selectRange(vector.Values[int64](v), lo, hi, sel, out)
	}
	return DropNulls(v, out)
}

func selectRange[T vector.Integer](values []T, lo, hi int64, sel, out []int32) []int32 {
	sel, n := selectBlocks(values, lo, hi, nil, sel, out)
	span := uint64(hi - lo)
	for _, i := range sel {
		out[n] = i
		n += Bit(uint64(int64(values[i])-lo) <= span)
	}
	return out[:n]
}

// SelectMembers keeps the rows whose bit value-lo is set in words. None is set past hi-lo, and the last word is 0.
func SelectMembers[T vector.Integer](values []T, lo, hi int64, words []uint64, sel, out []int32) []int32 {
	sel, n := selectBlocks(values, lo, hi, words, sel, out)
	last := uint64(len(words) - 1)
	for _, i := range sel {
		k := uint64(int64(values[i]) - lo)
		out[n] = i
		n += int(words[min(k/64, last)] >> (k % 64) & 1)
	}
	return out[:n]
}

// selectBlocks gives vector instructions their turn if sel is every row. It returns the rows left to test, and how many have passed.
func selectBlocks[T vector.Integer](values []T, lo, hi int64, words []uint64, sel, out []int32) (rest []int32, n int) {
	if sel != nil && len(sel) < len(values) {
		return sel, 0
	}
	done, n := integerBlocks(values, lo, hi, words, out)
	return vector.Sequence(len(values))[done:], n
}

// Except keeps the rows of sel, which must not be nil, that are not in drop. Both ascend.
func Except(sel, drop, out []int32) []int32 {
	// Where many rows go, marking them is quicker than a merge, in which each step waits for the one before.
	var marks [4096]bool
	if len(drop) > 32 && len(sel) > 0 && max(sel[len(sel)-1], drop[len(drop)-1]) < int32(len(marks)) {
		for _, i := range drop {
			marks[i] = true
		}
		return SelectFlags(marks[:sel[len(sel)-1]+1], false, sel, out)
	}
	n, d := 0, 0
	for k, i := range sel {
		if d == len(drop) {
			return out[:n+copy(out[n:], sel[k:])]
		}
		hit := Bit(drop[d] == i)
		out[n] = i
		n, d = n+1-hit, d+hit
	}
	return out[:n]
}

// Int64s returns the rows of a flat integer or boolean vector as int64s: its own, or a copy in *scratch.
func Int64s(v *vector.Vector, scratch *[]int64) []int64 {
	if v.Layout == vector.Int64 {
		return vector.Values[int64](v)
	}
	*scratch = vector.Resize(*scratch, v.Len)
	switch v.Layout {
	case vector.Int8, vector.Bool:
		widen(*scratch, vector.Values[int8](v))
	case vector.Int16:
		widen(*scratch, vector.Values[int16](v))
	default:
		widen(*scratch, vector.Values[int32](v))
	}
	return *scratch
}

func widen[T vector.Integer](dst []int64, src []T) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = int64(x)
	}
}

// Bounds returns the least and greatest of the values that are not NULL; lo > hi if there are none.
func Bounds[T vector.Integer](values []T, nulls []bool) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	for i, x := range values {
		if nulls == nil || !nulls[i] {
			lo, hi = min(lo, int64(x)), max(hi, int64(x))
		}
	}
	return lo, hi
}

// BoundsOf is Bounds for a flat integer or boolean vector.
func BoundsOf(v *vector.Vector) (lo, hi int64) {
	switch v.Layout {
	case vector.Int8, vector.Bool:
		return Bounds(vector.Values[int8](v), v.Nulls)
	case vector.Int16:
		return Bounds(vector.Values[int16](v), v.Nulls)
	case vector.Int32:
		return Bounds(vector.Values[int32](v), v.Nulls)
	default:
		return Bounds(vector.Values[int64](v), v.Nulls)
	}
}
