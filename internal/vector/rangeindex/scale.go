package rangeindex

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// scale turns values into words, which are int64s in the same order. Integers of all widths share one scale, and so
// do floats. A value of any other type is measured by its place among the indexed values.
type scale struct {
	flip   int64 // all ones to reverse the order
	values *vector.Vector
	rungs  []int32 // a row for each distinct value, in ascending order; nil for numbers
}

// newScale returns the scale of some values, and their words.
func newScale(ctx context.Context, values *vector.Vector, reversed bool) (scale, []int64, error) {
	s, words := scale{values: values}.facing(reversed), make([]int64, values.Len)
	if l := values.Layout; l.IsInteger() || l == vector.Float32 || l == vector.Float64 {
		s.measure(values, words)
		return s, words, nil
	}
	ranks, err := hashtable.Ranks(ctx, []*vector.Vector{values}, []kernel.Order{{NullsFirst: true}})
	if err != nil {
		return s, nil, err
	}
	rungs, count := make([]int32, values.Len), int32(0)
	for row, rank := range vector.Values[int32](ranks) {
		rungs[rank], count = int32(row), max(count, rank+1)
		words[row] = (2*int64(rank) + 1) ^ s.flip // The even words are for what lies between two rungs.
	}
	s.rungs = slices.Clone(rungs[:count])
	return s, words, nil
}

// facing returns the scale in ascending order, or reversed.
func (s scale) facing(reversed bool) scale {
	s.flip = -int64(kernel.Bit(reversed))
	return s
}

// measure writes the words of a flat vector. That of a NULL is arbitrary.
func (s scale) measure(v *vector.Vector, words []int64) {
	switch {
	case v.Layout.IsInteger():
		copy(words, kernel.Int64s(v, &words))
	case v.Layout == vector.Float32:
		floatWords(vector.Values[float32](v), words)
	case v.Layout == vector.Float64:
		floatWords(vector.Values[float64](v), words)
	default:
		for i := range words {
			if !v.IsNull(i) {
				words[i] = s.place(v, i)
			}
		}
	}
	if s.flip != 0 {
		for i, word := range words {
			words[i] = ^word
		}
	}
}

// floatWords gives both zeros one word, and every NaN the greatest.
func floatWords[T vector.Float](values []T, words []int64) {
	for i, x := range values {
		word := int64(math.Float64bits(float64(x)) &^ (1 << 63))
		switch {
		case vector.IsNaN(x):
			word = math.MaxInt64
		case x < 0:
			word = -word
		}
		words[i] = word
	}
}

// place returns the word of row i, which is not NULL, from its place among the rungs.
func (s scale) place(v *vector.Vector, i int) int64 {
	below, ties := slices.BinarySearchFunc(s.rungs, i, func(rung int32, i int) int {
		if v.Layout == vector.Bytes && !s.values.IsNull(int(rung)) {
			return bytes.Compare(s.values.BytesAt(int(rung)), v.BytesAt(i))
		}
		return vector.Compare(s.values, int(rung), v, i)
	})
	return int64(2*below + kernel.Bit(ties))
}
