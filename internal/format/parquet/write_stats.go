package parquet

import (
	"slices"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/vector"
)

// extremes is the rows of the least and the greatest of some of a vector's values. NaN is the greatest.
type extremes struct{ least, most int }

// findExtremes looks at the rows of v from up to to, of which there is one or more.
func findExtremes(v *vector.Vector, from, to int) (e extremes) {
	switch v.Layout {
	case vector.Int32:
		e = extremesOf(vector.Values[int32](v)[from:to])
	case vector.Int64:
		e = extremesOf(vector.Values[int64](v)[from:to])
	case vector.Float32:
		e = extremesOf(vector.Values[float32](v)[from:to])
	case vector.Float64:
		e = extremesOf(vector.Values[float64](v)[from:to])
	case vector.Bytes:
		return extremeStrings(v, from, vector.Sequence(to-from))
	default:
		e = extremes{from, from}
		for i := from + 1; i < to; i++ {
			e = e.with(v, extremes{i, i})
		}
		return e
	}
	return extremes{from + e.least, from + e.most}
}

func extremesOf[T int32 | int64 | float32 | float64](values []T) (e extremes) {
	low, high := values[0], values[0]
	for i, v := range values {
		switch {
		case v >= low && v <= high:
		case v < low:
			low, e.least = v, i
		case v > high:
			high, e.most = v, i
		default:
			return extremes{i, i} // It is NaN, and then no bounds are written.
		}
	}
	return e
}

// extremeStrings looks at rows that count from a first one.
func extremeStrings(v *vector.Vector, first int, rows []int32) extremes {
	e := extremes{first + int(rows[0]), first + int(rows[0])}
	low, high := v.Str(e.least), v.Str(e.most)
	for _, row := range rows {
		i := first + int(row)
		if s := v.Str(i); s < low {
			low, e.least = s, i
		} else if s > high {
			high, e.most = s, i
		}
	}
	return e
}

// with returns the extremes of both.
func (e extremes) with(v *vector.Vector, other extremes) extremes {
	if vector.Compare(v, other.least, v, e.least) < 0 {
		e.least = other.least
	}
	if vector.Compare(v, other.most, v, e.most) > 0 {
		e.most = other.most
	}
	return e
}

// longestBound is the bytes of the longest bound that is written whole; a footer is read whole.
const longestBound = 1024

// limits returns extremes as the statistics min_value and max_value, or nil if readers are better off without them.
// Those of strings are slices of v.
func limits(e *element, v *vector.Vector, at extremes) (least, most []byte) {
	switch {
	case e.physical == physInt96: // which has no order
		return nil, nil
	case e.physical == physBytes:
		return nonNil(v.BytesAt(at.least)), nonNil(v.BytesAt(at.most))
	case v.Type.IsFloating() && isNaN(v.Row(at.most)):
		return nil, nil
	}
	least, most = appendPlain(nil, e, v, at.least, at.least+1), appendPlain(nil, e, v, at.most, at.most+1)
	if v.Type.IsFloating() { // the format wants a zero to be -0.0 as the least and +0.0 as the greatest
		last := len(least) - 1
		isZero := func(b []byte) bool { return b[last]&0x7f == 0 && slices.Max(b[:last]) == 0 }
		if isZero(least) {
			least[last] = 0x80
		}
		if isZero(most) {
			most[last] = 0
		}
	}
	return least, most
}

func nonNil(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}

// shortBounds returns a copy of a page's bounds, cut short where they are long. Text stays valid UTF-8. The greatest
// is nil if it cannot be cut and is too long as it is.
func shortBounds(least, most []byte) (_, _ []byte) {
	const short = 64
	end := min(len(least), short)
	for end > 0 && end < len(least) && !utf8.RuneStart(least[end]) {
		end--
	}
	least = slices.Clone(least[:end])
	for last := short - 1; len(most) > short && last >= 0; last-- {
		if most[last] < utf8.RuneSelf-1 {
			return least, append(slices.Clone(most[:last]), most[last]+1)
		}
	}
	if len(most) > longestBound {
		return least, nil
	}
	return least, slices.Clone(most)
}
