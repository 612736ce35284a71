package statistic

import (
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
)

// ranking is numbers that come and go, among which it finds one by its rank. NaN is last.
// It is a B-tree that counts what lies below each entry. The zero value is empty.
type ranking struct {
	root  rankNode
	count int64
	nodes int64 // that have been made, less those dropped
}

// rankNode has, in a leaf, distinct numbers. Elsewhere it has the bounds from which its children start, but for the first.
type rankNode struct {
	keys     []uint64
	counts   []int64
	children []*rankNode
}

const rankBranching = 32

func (r *ranking) size() int64 { return (r.nodes + 1) * 32 * rankBranching }

// add adds a number so many times, or takes it out if that is negative.
func (r *ranking) add(x float64, times int64) {
	if times == 0 {
		return
	}
	if vector.IsNaN(x) {
		x = math.NaN()
	}
	key := math.Float64bits(x)
	r.addBelow(&r.root, key^(uint64(int64(key)>>63)|1<<63), times)
	switch r.count += times; {
	case r.count == 0:
		r.root = rankNode{}
	case len(r.root.keys) > rankBranching:
		old := r.root
		r.root = rankNode{keys: []uint64{0}, counts: []int64{r.count}, children: []*rankNode{&old}}
		r.nodes++
		r.split(&r.root, 0)
	}
}

func (r *ranking) addBelow(n *rankNode, key uint64, times int64) {
	if n.children == nil {
		i, found := slices.BinarySearch(n.keys, key)
		if !found {
			n.keys, n.counts = slices.Insert(n.keys, i, key), slices.Insert(n.counts, i, 0)
		}
		if n.counts[i] += times; n.counts[i] == 0 {
			n.keys, n.counts = slices.Delete(n.keys, i, i+1), slices.Delete(n.counts, i, i+1)
		}
		return
	}
	i, found := slices.BinarySearch(n.keys[1:], key)
	if found {
		i++
	}
	r.addBelow(n.children[i], key, times)
	switch n.counts[i] += times; {
	case n.counts[i] == 0:
		n.keys, n.counts = slices.Delete(n.keys, i, i+1), slices.Delete(n.counts, i, i+1)
		n.children = slices.Delete(n.children, i, i+1)
		r.nodes--
	case len(n.children[i].keys) > rankBranching:
		r.split(n, i)
	}
}

// split gives the upper half of child i to a new one.
func (r *ranking) split(n *rankNode, i int) {
	const half = rankBranching / 2
	lower := n.children[i]
	upper := &rankNode{keys: slices.Clone(lower.keys[half:]), counts: slices.Clone(lower.counts[half:])}
	lower.keys, lower.counts = lower.keys[:half], lower.counts[:half]
	if lower.children != nil {
		lower.children, upper.children = lower.children[:half], slices.Clone(lower.children[half:])
	}
	var moved int64
	for _, count := range upper.counts {
		moved += count
	}
	n.counts[i] -= moved
	n.keys, n.counts = slices.Insert(n.keys, i+1, upper.keys[0]), slices.Insert(n.counts, i+1, moved)
	n.children = slices.Insert(n.children, i+1, upper)
	r.nodes++
}

// at returns the number that has a rank, from 0.
func (r *ranking) at(rank int64) float64 {
	for n := &r.root; ; {
		i := 0
		for ; rank >= n.counts[i]; i++ {
			rank -= n.counts[i]
		}
		if n.children == nil {
			return math.Float64frombits(n.keys[i] ^ (^uint64(int64(n.keys[i])>>63) | 1<<63))
		}
		n = n.children[i]
	}
}
