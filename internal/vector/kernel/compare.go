package kernel

import (
	"bytes"
	"encoding/binary"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
)

// SelectEqual keeps the rows i where (a[i] = b[other[i]]) is want, in the order
// of vector.Compare. Both are flat, sel and other are not nil, and what it does
// with a row where either is NULL is undefined.
func SelectEqual(a, b *vector.Vector, other []int32, want bool, sel, out []int32) []int32 {
	switch a.Layout {
	case vector.Int32:
		return selectEqual[int32](a, b, other, want, sel, out)
	case vector.Int64:
		return selectEqual[int64](a, b, other, want, sel, out)
	case vector.Float64:
		return selectEqual[float64](a, b, other, want, sel, out)
	case vector.Bytes:
		return selectEqualStrings(a, b, other, want, sel, out)
	case vector.Struct:
		return selectEqualStructs(a, b, other, want, sel, out)
	default:
		n := 0
		for _, i := range sel {
			out[n] = i
			n += Bit((vector.Compare(a, int(i), b, int(other[i])) == 0) == want)
		}
		return out[:n]
	}
}

// selectEqualStructs compares a field at a time.
func selectEqualStructs(a, b *vector.Vector, other []int32, want bool, sel, out []int32) []int32 {
	scratch := recycle.Get[int32](2 * len(sel))
	defer recycle.Put(&scratch)
	same, next, spare := sel, scratch[:len(sel)], scratch[len(sel):]
	for k, field := range a.Kids {
		same, next, spare = SelectSame(field, b.Kids[k], other, same, next), spare, next
	}
	if !want {
		return Except(sel, same, out)
	}
	return out[:copy(out[:len(same)], same)]
}

// selectEqualStrings first loads a run of b's strings in loops without branches,
// so that their cache misses overlap when b is a large table.
func selectEqualStrings(a, b *vector.Vector, other []int32, want bool, sel, out []int32) []int32 {
	n, xs, ys, left, right := 0, vector.Values[vector.Span](a), vector.Values[vector.Span](b), a.Bytes, b.Bytes
	var spans [64]vector.Span
	var heads [64]uint64
	for ; len(sel) > 0; sel = sel[min(len(spans), len(sel)):] {
		run := sel[:min(len(spans), len(sel))]
		for k, i := range run {
			spans[k] = ys[other[i]]
		}
		for k := range run {
			heads[k] = head(right, spans[k])
		}
		for k, i := range run {
			x, y := xs[i], spans[k]
			equal := x.Len == y.Len && head(left, x) == heads[k] && (x.Len <= 8 || bytes.Equal(left[x.Off+8:x.Off+x.Len], right[y.Off+8:y.Off+y.Len]))
			out[n] = i
			n += Bit(equal == want)
		}
	}
	return out[:n]
}

// head returns the first eight bytes of a string, padded with zeros.
func head(heap []byte, s vector.Span) uint64 {
	if rest := heap[s.Off:]; len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) & (1<<(8*min(s.Len, 8)) - 1)
	}
	var word [8]byte
	copy(word[:], heap[s.Off:s.Off+s.Len])
	return binary.LittleEndian.Uint64(word[:])
}

func selectEqual[T vector.Number](a, b *vector.Vector, other []int32, want bool, sel, out []int32) []int32 {
	n, xs, ys := 0, vector.Values[T](a), vector.Values[T](b)
	for _, i := range sel {
		x, y := xs[i], ys[other[i]]
		out[n] = i
		n += (Bit(x == y) | Bit(vector.IsNaN(x))&Bit(vector.IsNaN(y))) ^ Bit(!want)
	}
	return out[:n]
}

// SelectLess keeps the rows i where (a[i] < b[i]) is want, on the terms of [SelectEqual].
func SelectLess(a, b *vector.Vector, want bool, sel, out []int32) []int32 {
	switch a.Layout {
	case vector.Int32:
		return selectLess[int32](a, b, want, sel, out)
	case vector.Int64:
		return selectLess[int64](a, b, want, sel, out)
	case vector.Float32:
		return selectLess[float32](a, b, want, sel, out)
	case vector.Float64:
		return selectLess[float64](a, b, want, sel, out)
	case vector.Int128:
		n, xs, ys := 0, vector.Values[decimal.Int128](a), vector.Values[decimal.Int128](b)
		for _, i := range sel {
			out[n] = i
			n += Bit(xs[i].Less(ys[i]) == want)
		}
		return out[:n]
	default:
		n := 0
		for _, i := range sel {
			out[n] = i
			n += Bit((vector.Compare(a, int(i), b, int(i)) < 0) == want)
		}
		return out[:n]
	}
}

func selectLess[T vector.Number](a, b *vector.Vector, want bool, sel, out []int32) []int32 {
	n, xs, ys := 0, vector.Values[T](a), vector.Values[T](b)
	for _, i := range sel {
		x, y := xs[i], ys[i]
		out[n] = i
		n += (Bit(x < y) | Bit(vector.IsNaN(y))&Bit(!vector.IsNaN(x))) ^ Bit(!want)
	}
	return out[:n]
}

// SelectSame keeps the rows i where a[i] <=> b[other[i]]: NULL equals NULL. Out may not be sel.
func SelectSame(a, b *vector.Vector, other, sel, out []int32) []int32 {
	if a.Nulls == nil && b.Nulls == nil {
		return SelectEqual(a, b, other, true, sel, out)
	}
	equal := SelectEqual(a, b, other, true, sel, out[:len(sel)])
	// Merge from the back, so that the rows found equal are read before they are overwritten.
	at, e := len(sel), len(equal)-1
	for k := len(sel) - 1; k >= 0; k-- {
		i := sel[k]
		same := e >= 0 && equal[e] == i
		e -= Bit(same)
		if x, y := a.IsNull(int(i)), b.IsNull(int(other[i])); x && y || same && !x && !y {
			at--
			out[at] = i
		}
	}
	return out[:copy(out, out[at:len(sel)])]
}
