package javaregex

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// charSet is ranges of characters, in order, that do not touch. Every class and
// every letter that ignores case is spelled out as one, so the engines' own
// ideas of \w, \s or (?i) play no part.
type charSet []charRange

type charRange struct{ first, last rune }

// chars returns the set of the ranges given as first, last, first, last and so on.
func chars(bounds ...rune) charSet {
	var set charSet
	for i := 0; i < len(bounds); i += 2 {
		set = append(set, charRange{bounds[i], bounds[i+1]})
	}
	return set.or(nil)
}

// ranges is chars with the bounds in a string.
func ranges(bounds string) charSet { return chars([]rune(bounds)...) }

func tables(list ...*unicode.RangeTable) charSet {
	var bounds []rune
	add := func(first, last, stride rune) {
		if stride == 1 {
			bounds = append(bounds, first, last)
			return
		}
		for c := first; c <= last; c += stride {
			bounds = append(bounds, c, c)
		}
	}
	for _, table := range list {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return chars(bounds...)
}

func (s charSet) or(other charSet) charSet {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b charRange) int { return int(a.first - b.first) })
	merged := all[:0]
	for _, r := range all {
		if n := len(merged); n > 0 && r.first <= merged[n-1].last+1 {
			merged[n-1].last = max(merged[n-1].last, r.last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s charSet) not() charSet {
	var gaps charSet
	next := rune(0)
	for _, r := range s {
		if r.first > next {
			gaps = append(gaps, charRange{next, r.first - 1})
		}
		next = r.last + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, charRange{next, unicode.MaxRune})
	}
	return gaps
}

func (s charSet) and(other charSet) charSet { return s.not().or(other.not()).not() }

func (s charSet) has(c rune) bool {
	return slices.ContainsFunc(s, func(r charRange) bool { return r.first <= c && c <= r.last })
}

// anyCase adds the other cases of the letters in s: of all, or of those in ASCII.
func (s charSet) anyCase(beyondASCII bool) charSet {
	limit := rune('z')
	if beyondASCII {
		limit = rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	}
	var bounds []rune
	for _, r := range s {
		for c := r.first; c <= min(r.last, limit); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if other <= limit {
					bounds = append(bounds, other, other)
				}
			}
		}
	}
	return s.or(chars(bounds...))
}

// String spells the set as both engines read it.
func (s charSet) String() string {
	switch {
	case len(s) == 0:
		return `[^\x{0}-\x{10FFFF}]`
	case len(s) == 1 && s[0].first == s[0].last:
		return fmt.Sprintf(`\x{%X}`, s[0].first)
	}
	var b strings.Builder
	for _, r := range s {
		fmt.Fprintf(&b, `\x{%X}-\x{%X}`, r.first, r.last)
	}
	return "[" + b.String() + "]"
}
