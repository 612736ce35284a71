package statistic

import (
	"cmp"
	"container/heap"
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

// This file has the sliding accumulators, whose rows leave in the order that they came.

// slidingPercentile is an exact percentile. A second argument says how often each row counts.
type slidingPercentile struct {
	numbers ranking
	write   func(out *vector.Vector, i int, n int64, value func(rank int64) float64)
}

func (s *slidingPercentile) Size() int64 { return s.numbers.size() }

func (s *slidingPercentile) Add(args []*vector.Vector, from, to int) error {
	for i := from; i < to; i++ {
		times := frequencyAt(args, i)
		if _, err := addFrequency(s.numbers.count, times); err != nil {
			return err
		}
		s.numbers.add(floatAt(args[0], i), times)
	}
	return nil
}

func (s *slidingPercentile) Remove(args []*vector.Vector, from, to int) {
	for i := from; i < to; i++ {
		s.numbers.add(floatAt(args[0], i), -frequencyAt(args, i))
	}
}

func frequencyAt(args []*vector.Vector, i int) int64 {
	switch {
	case anyNull(args, i):
		return 0
	case len(args) > 1:
		return args[1].Int(i)
	}
	return 1
}

func (s *slidingPercentile) Final(out *vector.Vector, i int) error {
	s.write(out, i, s.numbers.count, s.numbers.at)
	return nil
}

// slidingQuantiles gives the answers of a summary. Until that has absorbed any numbers, which
// rank it picks depends only on how many they are.
type slidingQuantiles struct {
	fractions fractions
	tolerance float64
	numbers   ranking
	inOrder   []float64

	summary *quantiles // of the first numbers, or nil
}

func (s *slidingQuantiles) Size() int64 {
	const summaryBytes = 64 * mostPending
	return s.numbers.size() + int64(16*len(s.inOrder)+min(64*len(s.inOrder), summaryBytes))
}

func (s *slidingQuantiles) Add(args []*vector.Vector, from, to int) error {
	for i := from; i < to; i++ {
		if !args[0].IsNull(i) {
			s.inOrder = append(s.inOrder, floatAt(args[0], i))
			s.numbers.add(floatAt(args[0], i), 1)
		}
	}
	return nil
}

func (s *slidingQuantiles) Remove(args []*vector.Vector, from, to int) {
	for i := from; i < to; i++ {
		if !args[0].IsNull(i) {
			s.numbers.add(s.inOrder[0], -1)
			s.inOrder, s.summary = s.inOrder[1:], nil
		}
	}
}

func (s *slidingQuantiles) Final(out *vector.Vector, i int) error {
	switch n := s.numbers.count; {
	case n == 0:
		out.SetNull(i)
	case n < mostPending:
		s.fractions.write(out, i, func(fraction float64) float64 {
			return s.numbers.at(pickedRank(s.tolerance, fraction, n) - 1)
		})
	default:
		if s.summary == nil {
			s.summary = &quantiles{tolerance: s.tolerance}
		}
		for _, x := range s.inOrder[int(s.summary.count)+len(s.summary.pending):] {
			s.summary.add(x)
		}
		s.fractions.write(out, i, s.summary.settled().at)
	}
	return nil
}

// pickedRank returns the rank, from 1, of the number that a summary of n pending numbers picks.
// It follows compress and at, but skips over the samples that lie evenly apart.
func pickedRank(tolerance, fraction float64, n int64) int64 {
	if fraction <= tolerance {
		return 1
	}
	if fraction >= 1-tolerance {
		return n
	}
	q := quantiles{tolerance: tolerance}
	sampleAt := func(rank int64) (gap, slack int64) {
		if rank > 1 && rank < n {
			slack = int64(q.allowance(rank))
		}
		return max(min(int64(math.Ceil(q.allowance(n)))-slack-1, rank-1), 1), slack
	}
	lastGap, _ := sampleAt(n)
	gap, slack := sampleAt(n - lastGap)
	margin, wanted, picked := max(lastGap, gap+slack)/2, int64(math.Ceil(fraction*float64(n))), n
	for rank := n; rank >= max(wanted-margin, 1); rank -= gap {
		if gap, slack = sampleAt(rank); rank+slack-margin <= wanted {
			picked = rank
		}
		sameSlackFrom := int64(float64(slack)/(2*tolerance)) + 2
		if far := rank - max(sameSlackFrom, wanted+margin); rank < n && far > gap {
			gap *= far / gap
		}
	}
	return picked
}

// slidingMode is a heap of the values that it has, with the mode on top.
type slidingMode struct {
	ties    int // as from modeTies
	values  *hashtable.Grouper
	entries []modeEntry // by value
	heap    []int32
	slots   int // of Spark's table, by which the heap is ordered

	picked *vector.Vector
	found  []int32
}

type modeEntry struct {
	count int64
	hash  int32
	place int32 // in the heap, if count is not 0
}

func newSlidingMode(t types.DataType, ties int) *slidingMode {
	return &slidingMode{ties: ties, values: hashtable.NewGrouper([]types.DataType{t}), picked: vector.New(t)}
}

func (s *slidingMode) Size() int64 { return s.values.Size() + int64(20*cap(s.entries)) }

func (s *slidingMode) Add(args []*vector.Vector, from, to int) error {
	s.change(args[0], from, to, 1)
	return nil
}

func (s *slidingMode) Remove(args []*vector.Vector, from, to int) { s.change(args[0], from, to, -1) }

func (s *slidingMode) change(v *vector.Vector, from, to int, by int64) {
	if from == to {
		return
	}
	s.picked.Slice(v, from, to)
	s.found = vector.Resize(s.found, to-from)
	s.values.Insert([]*vector.Vector{s.picked}, s.found)
	for len(s.entries) < s.values.Len() {
		s.entries = append(s.entries, modeEntry{hash: tableHash(s.values.Keys[0], len(s.entries))})
	}
	for k, value := range s.found {
		if s.picked.IsNull(k) {
			continue
		}
		entry := &s.entries[value]
		switch entry.count += by; entry.count {
		case 0:
			heap.Remove(s, int(entry.place))
		case by:
			entry.place, s.heap = int32(len(s.heap)), append(s.heap, value)
			fallthrough
		default:
			heap.Fix(s, int(entry.place))
		}
	}
}

func (s *slidingMode) Final(out *vector.Vector, i int) error {
	if len(s.heap) == 0 {
		out.SetNull(i)
		return nil
	}
	if slots := tableSlots(len(s.heap)); s.ties == 0 && slots != s.slots {
		s.slots = slots
		heap.Init(s)
	}
	out.CopyRow(i, s.values.Keys[0], int(s.heap[0]))
	return nil
}

func (s *slidingMode) Len() int { return len(s.heap) }

func (s *slidingMode) Less(i, j int) bool {
	a, b := s.entries[s.heap[i]], s.entries[s.heap[j]]
	if a.count != b.count {
		return a.count > b.count
	}
	if slotA, slotB := int(a.hash)&(s.slots-1), int(b.hash)&(s.slots-1); s.ties == 0 && slotA != slotB {
		return slotA < slotB
	}
	values := s.values.Keys[0]
	return cmp.Or(s.ties, 1)*vector.Compare(values, int(s.heap[i]), values, int(s.heap[j])) < 0
}

func (s *slidingMode) Swap(i, j int) {
	s.heap[i], s.heap[j] = s.heap[j], s.heap[i]
	s.entries[s.heap[i]].place, s.entries[s.heap[j]].place = int32(i), int32(j)
}

// Push is not called: a value is appended and then fixed, which boxes nothing.
func (s *slidingMode) Push(value any) { s.heap = append(s.heap, value.(int32)) }

func (s *slidingMode) Pop() any {
	s.heap = s.heap[:len(s.heap)-1]
	return nil
}
