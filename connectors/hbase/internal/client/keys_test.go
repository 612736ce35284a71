package client

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func holds(intervals []Interval, key string) bool {
	return slices.ContainsFunc(intervals, func(i Interval) bool { return i.Start <= key && (i.Stop == "" || key < i.Stop) })
}

func TestSetsOfKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"", "\x00", "a", "a\x00", "ab", "b", "c", "\xff", "\xff\xff"}
	some := func() (intervals []Interval) {
		for range random.IntN(4) {
			intervals = append(intervals, Interval{keys[random.IntN(len(keys))], keys[random.IntN(len(keys))]})
		}
		return intervals
	}
	for range 5000 {
		a, b := some(), some()
		both := Union(slices.Clone(a)).Intersect(Union(slices.Clone(b)))
		for _, key := range keys {
			require.Equal(t, holds(a, key) && holds(b, key), holds(both, key), "%q in %q and %q", key, a, b)
		}
		for i, interval := range both {
			require.False(t, interval.isEmpty())
			require.True(t, i == 0 || both[i-1].endsBy(interval.Start))
		}
	}
}

func TestBoundsAreNoLongerThanAKey(t *testing.T) {
	longest := strings.Repeat("a", LongestKey-2) + "b\xff"
	want := Interval{longest, strings.Repeat("a", LongestKey-2) + "c"}
	require.Equal(t, want, Through(longest, longest))
	require.Equal(t, want, Through(longest+"x", longest+"y"))
	require.Empty(t, after(strings.Repeat("\xff", LongestKey)))
}
