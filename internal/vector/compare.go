package vector

import (
	"bytes"
	"cmp"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// Compare orders row i of a and row j of b, flat vectors of one type, as Spark
// sorts: NULL first, -0.0 equal to 0.0, NaN last and equal to itself, strings
// by their bytes, nested values part by part. Hot loops use package kernel.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if x, y := a.IsNull(i), b.IsNull(j); x || y {
		return compareBools(y, x)
	}
	switch a.Layout {
	case Bool:
		return compareBools(Values[bool](a)[i], Values[bool](b)[j])
	case Int128:
		return Values[decimal.Int128](a)[i].Cmp(Values[decimal.Int128](b)[j])
	case Float32:
		return CompareFloats(Values[float32](a)[i], Values[float32](b)[j])
	case Float64:
		return CompareFloats(Values[float64](a)[i], Values[float64](b)[j])
	case Calendar:
		x, y := Values[Interval](a)[i], Values[Interval](b)[j]
		return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Micros, y.Micros))
	case Bytes:
		return bytes.Compare(a.BytesAt(i), b.BytesAt(j))
	case List:
		x, xEnd := a.Range(i)
		y, yEnd := b.Range(j)
		for ; x < xEnd && y < yEnd; x, y = x+1, y+1 {
			if c := compareKids(a, x, b, y); c != 0 {
				return c
			}
		}
		return cmp.Compare(xEnd-x, yEnd-y)
	case Struct:
		return compareKids(a, i, b, j)
	default:
		return cmp.Compare(a.Int(i), b.Int(j))
	}
}

func compareKids(a *Vector, i int, b *Vector, j int) int {
	for k, kid := range a.Kids {
		if c := Compare(kid, i, b.Kids[k], j); c != 0 {
			return c
		}
	}
	return 0
}

// CompareFloats orders x and y with NaN last and equal to itself.
func CompareFloats[T Float](x, y T) int { return cmp.Compare(-y, -x) }

func compareBools(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

// IsNaN compiles to false for integers.
func IsNaN[T Number](x T) bool { return x != x } //nolint:gocritic // Only NaN differs from itself.
