package hbase

import (
	"math"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// canSeek reports whether the values in a range have their keys in a few intervals. That is not so for
// a decimal, which may be stored with any scale, and is of no use for a boolean.
func canSeek(t types.DataType) bool { return t != types.BooleanType && t.Kind() != types.KindDecimal }

// keysOf returns at least all the row keys whose values are in a range.
func keysOf(t types.DataType, r format.Range) client.Keys {
	if r.Values == nil {
		return client.Union(between(t, r.Min, r.Max))
	}
	var intervals []client.Interval
	for _, value := range r.Values {
		intervals = append(intervals, between(t, value, value)...)
	}
	return client.Union(intervals)
}

// between returns the keys from one value to another. Either may be nil for no bound.
func between(t types.DataType, least, most *vector.Vector) []client.Interval {
	switch {
	case least != nil && least.IsNull(0), most != nil && most.IsNull(0):
		return client.AllKeys()
	case isBytes(t):
		return []client.Interval{bytesBetween(least, most)}
	case t == types.FloatType || t == types.DoubleType:
		return floatsBetween(t, least, most)
	}
	width := widthOf(t)
	high := int64(math.MaxInt64) >> (64 - 8*width)
	low := -high - 1
	if least != nil {
		low, _ = storedAs(least)
	}
	if most != nil {
		_, high = storedAs(most)
	}
	// HBase compares bytes without a sign, so negative numbers lie behind all others.
	var intervals []client.Interval
	if from := max(low, 0); from <= high {
		intervals = append(intervals, bitsBetween(uint64(from), uint64(high), width))
	}
	if to := min(high, -1); low <= to {
		intervals = append(intervals, bitsBetween(uint64(low), uint64(to), width))
	}
	return intervals
}

// storedAs returns the bounds of the stored numbers that may be read as a value.
func storedAs(v *vector.Vector) (low, high int64) {
	n := v.Int(0)
	switch v.Type {
	case types.DateType: // No time zone is a whole day from UTC.
		return (n - 1) * millisPerDay, (n + 2) * millisPerDay
	case types.TimestampType:
		n = calendar.FloorDiv(n, calendar.MicrosPerMilli)
	}
	return n, n
}

func bytesBetween(least, most *vector.Vector) client.Interval {
	var first string
	if least != nil {
		first = string(least.BytesAt(0))
	}
	if most == nil {
		return client.From(first)
	}
	return client.Through(first, string(most.BytesAt(0)))
}

// floatsBetween follows Spark, where -0.0 equals 0.0 and NaN is the greatest. The keys
// ascend from 0.0 to infinity and its NaNs, and then descend from -0.0 to minus infinity and its NaNs.
func floatsBetween(t types.DataType, least, most *vector.Vector) (intervals []client.Interval) {
	low, high := math.Inf(-1), math.NaN()
	if least != nil {
		low = least.Float(0)
	}
	if most != nil {
		high = most.Float(0)
	}
	width := widthOf(t)
	sign := uint64(1) << (8*width - 1)
	if math.IsNaN(high) {
		high = math.Inf(1)
		firstNaN, lastNaN := floatBits(high, t)+1, sign-1
		intervals = append(intervals, bitsBetween(firstNaN, lastNaN, width))
		intervals = append(intervals, bitsBetween(sign|firstNaN, sign|lastNaN, width))
	}
	size := func(f float64) uint64 { return floatBits(math.Abs(f), t) }
	if low <= high && high >= 0 {
		intervals = append(intervals, bitsBetween(size(max(low, 0)), size(high), width))
	}
	if low <= high && low <= 0 {
		intervals = append(intervals, bitsBetween(sign|size(min(high, 0)), sign|size(low), width))
	}
	return intervals
}

func bitsBetween(first, last uint64, width int) client.Interval {
	return client.Through(string(appendBits(nil, first, width)), string(appendBits(nil, last, width)))
}
