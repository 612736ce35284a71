package client

import (
	"cmp"
	"slices"
	"strings"
)

// Interval is the row keys from Start up to, but without, Stop. An empty Stop is the table's end.
type Interval struct{ Start, Stop string }

// Through returns the keys from first to last, both included. Either may be longer than a key can be.
func Through(first, last string) Interval { return Interval{From(first).Start, after(last)} }

// From returns the keys from first on.
func From(first string) Interval { return Interval{Start: first[:min(len(first), LongestKey)]} }

// after returns the least key that is greater than some bytes, or "" if there is none.
func after(key string) string {
	if len(key) < LongestKey {
		return key + "\x00"
	}
	for last := LongestKey - 1; last >= 0; last-- {
		if key[last] != 0xff {
			return string(append([]byte(key[:last]), key[last]+1))
		}
	}
	return ""
}

func (i Interval) isEmpty() bool { return i.Stop != "" && i.Start >= i.Stop }

func (i Interval) endsBy(key string) bool { return i.Stop != "" && i.Stop <= key }

func (i Interval) overlap(j Interval) Interval {
	return Interval{max(i.Start, j.Start), min(cmp.Or(i.Stop, j.Stop), cmp.Or(j.Stop, i.Stop))}
}

// Keys is a set of row keys, as intervals that ascend, lie apart and are not empty.
type Keys []Interval

// AllKeys returns the set of all keys.
func AllKeys() Keys { return Keys{{}} }

// Union returns the keys of some intervals, which it rearranges.
func Union(intervals []Interval) (keys Keys) {
	intervals = slices.DeleteFunc(intervals, Interval.isEmpty)
	slices.SortFunc(intervals, func(a, b Interval) int { return strings.Compare(a.Start, b.Start) })
	for _, next := range intervals {
		switch last := len(keys) - 1; {
		case last < 0 || keys[last].endsBy(next.Start):
			keys = append(keys, next)
		case next.Stop == "" || keys[last].endsBy(next.Stop):
			keys[last].Stop = next.Stop
		}
	}
	return keys
}

// Intersect returns the keys that are in both sets.
func (k Keys) Intersect(other Keys) (both Keys) {
	for len(k) > 0 && len(other) > 0 {
		overlap := k[0].overlap(other[0])
		if !overlap.isEmpty() {
			both = append(both, overlap)
		}
		if overlap.Stop == k[0].Stop {
			k = k[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}
