// Package statistic holds the aggregate functions beyond count, sum, min and their
// like: moments, percentiles, collections and sketches. Each is a few plain functions
// over one of the accumulators in block.go, rows.go and summary.go.
// It is not offered to users and may change.
package statistic

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const family = "aggregate"

type binder = func(*builtin.Call) (expr.Expr, error)

func register(funcs ...builtin.Func) {
	for i := range funcs {
		funcs[i].Kind = builtin.Aggregate
	}
	builtin.Register(family, funcs...)
}

// aggregate returns fn applied to args, under the declared name. Its result may be NULL.
func aggregate(c *builtin.Call, t types.DataType, fn expr.AggregateFunction, args ...expr.Expr) *expr.Aggregate {
	fn.Name = c.Func.Name
	return &expr.Aggregate{Fn: &fn, Args: args, T: t, Null: true}
}

func neverNull(a *expr.Aggregate) *expr.Aggregate {
	a.Null = false
	return a
}

// setting returns argument i, which must be a constant and not NULL.
func setting(c *builtin.Call, i int) (*vector.Vector, error) {
	v, err := c.MustConstant(i)
	if err == nil && v.IsNull(0) {
		err = c.Mismatch("UNEXPECTED_NULL", "argument %d is NULL", i+1)
	}
	return v, err
}

// countSetting is setting for a whole number from least up to the largest int.
func countSetting(c *builtin.Call, i int, least int64) (int, error) {
	v, err := setting(c, i)
	if err != nil {
		return 0, err
	}
	if n := v.Int(0); n < least || n > math.MaxInt32 {
		return 0, c.Mismatch("VALUE_OUT_OF_RANGE", "argument %d must be from %d to %d, but is %d", i+1, least, math.MaxInt32, n)
	}
	return int(v.Int(0)), nil
}

// callText returns name(args) for a function that names its column itself.
func callText(c *builtin.Call, name string, args ...string) string {
	if c.Distinct {
		return name + "(DISTINCT " + strings.Join(args, ", ") + ")"
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func anyNull(args []*vector.Vector, i int) bool {
	return slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.IsNull(i) })
}

// floatAt returns row i of a vector of numbers, dates, timestamps or intervals.
func floatAt(v *vector.Vector, i int) float64 {
	switch {
	case v.Layout == vector.Float64:
		return vector.Values[float64](v)[i]
	case v.Layout == vector.Float32:
		return float64(vector.Values[float32](v)[i])
	case cast.IsDecimal(v.Type):
		return v.Decimal(i).Float64(v.Type.Scale())
	}
	return float64(v.Int(i))
}

// setFloat undoes floatAt, dropping any fraction for an integer.
func setFloat(v *vector.Vector, i int, f float64) {
	switch {
	case v.Layout == vector.Float64:
		vector.Values[float64](v)[i] = f
	case v.Layout == vector.Float32:
		vector.Values[float32](v)[i] = float32(f)
	case cast.IsDecimal(v.Type):
		d, ok := decimal.FromFloat(f, v.Type.Scale())
		if v.SetDecimal(i, d); !ok || !d.Fits(v.Type.Precision()) { // A double can round up to one digit more.
			v.SetNull(i)
		}
	default:
		v.SetInt(i, cast.Truncate(f, math.MaxInt64))
	}
}

// resize returns s with n elements; those that are new are zero.
func resize[T any](s []T, n int) []T {
	if n <= len(s) {
		clear(s[n:])
		return s[:n]
	}
	return append(s, make([]T, n-len(s))...)
}

// asBytes returns the memory of s, whose elements hold no pointers and no padding. Checkpoints store these bytes, which
// are little-endian like those of every vector, so the fields of a state must stay as they are.
func asBytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// fromBytes undoes asBytes, copying into scratch.
func fromBytes[T any](scratch []T, b []byte) []T {
	var zero T
	scratch = vector.Resize(scratch, len(b)/int(unsafe.Sizeof(zero)))
	copy(asBytes(scratch), b)
	return scratch
}
