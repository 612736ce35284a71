package hashtable

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// digit numbers the values of one column of a key, from lo to hi, from 1. NULL is 0.
type digit struct{ lo, hi int64 }

// base is below 2 if the digit has more values than a word.
func (d digit) base() uint64 { return uint64(d.hi-d.lo) + 2 }

// wider returns d with more values at each end, as far as int64 has them.
func (d digit) wider(below, above int64) digit {
	return digit{max(d.lo, math.MinInt64+below) - below, min(d.hi, math.MaxInt64-above) + above}
}

// areDigits reports whether all columns of a key can be digits.
func areDigits(keys []*vector.Vector) bool {
	return !slices.ContainsFunc(keys, func(key *vector.Vector) bool {
		return !key.Layout.IsInteger() && key.Layout != vector.Bool
	})
}

// digitsFor returns the narrowest digits that spell the keys of all the batches.
func digitsFor(batches ...[]*vector.Vector) []digit {
	digits := make([]digit, len(batches[0]))
	for k := range digits {
		d := digit{math.MaxInt64, math.MinInt64}
		for _, keys := range batches {
			lo, hi := kernel.BoundsOf(keys[k])
			d = digit{min(d.lo, lo), max(d.hi, hi)}
		}
		if d.lo <= d.hi { // Otherwise all are NULL.
			digits[k] = d
		}
	}
	return digits
}

// countWords returns how many words the digits spell. It reports false if those do not fit 64 bits.
func countWords(digits []digit) (words uint64, ok bool) {
	words = 1
	for _, d := range digits {
		over, product := bits.Mul64(words, d.base())
		if over != 0 || d.base() < 2 {
			return 0, false
		}
		words = product
	}
	return words, true
}

// withSlack returns the needed digits, each wider by half at any end at which it has outgrown the old one.
// Keys in ascending order then cost few rebuilds.
func withSlack(needed, old []digit) []digit {
	digits := slices.Clone(needed)
	for k, was := range old {
		d := digits[k]
		slack := int64(min(uint64(d.hi-d.lo)/2, 1<<60))
		digits[k] = d.wider(slack*int64(kernel.Bit(d.lo < was.lo)), slack*int64(kernel.Bit(d.hi > was.hi)))
	}
	return digits
}

// widest returns digits that share out the bits which a word has to spare beyond those that spell so many words.
func widest(digits []digit, words uint64) []digit {
	if len(digits) == 1 && digits[0].lo > math.MinInt64+1 {
		return []digit{{math.MinInt64 + 2, math.MaxInt64}}
	}
	spare := max(63-bits.Len64(words), 0) / len(digits)
	digits = slices.Clone(digits)
	for k, d := range digits {
		room := int64(d.base()<<spare-d.base()) / 2
		digits[k] = d.wider(room, room)
	}
	return digits
}

// spell sets each key's word. It reports whether the digits cover all keys; the words of others mean nothing.
func spell(digits []digit, keys []*vector.Vector, words []uint64) (covered bool) {
	clear(words)
	covered = true
	for k, key := range keys {
		var farthest uint64
		switch d := digits[k]; key.Layout {
		case vector.Int64:
			farthest = appendDigit(d, vector.Values[int64](key), key.Nulls, words)
		case vector.Int32:
			farthest = appendDigit(d, vector.Values[int32](key), key.Nulls, words)
		case vector.Int16:
			farthest = appendDigit(d, vector.Values[int16](key), key.Nulls, words)
		default:
			farthest = appendDigit(d, vector.Values[int8](key), key.Nulls, words)
		}
		covered = covered && farthest <= uint64(digits[k].hi-digits[k].lo)
	}
	return covered
}

// appendDigit adds a digit to each word, and returns how far above lo the values go. One below lo is very far above.
func appendDigit[T vector.Integer](d digit, values []T, nulls []bool, words []uint64) (farthest uint64) {
	base, lo, words := d.base(), uint64(d.lo), words[:len(values)]
	if nulls == nil {
		for i, x := range values {
			offset := uint64(x) - lo
			words[i], farthest = words[i]*base+offset+1, max(farthest, offset)
		}
		return farthest
	}
	for i, null := range nulls[:len(values)] {
		present := uint64(kernel.Bit(!null))
		offset := (uint64(values[i]) - lo) & -present
		words[i], farthest = words[i]*base+offset+present, max(farthest, offset)
	}
	return farthest
}
