package stages

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

const probe, build = physical.Probe, physical.Build

// join broadcasts the build input if it is small enough, and otherwise partitions both inputs alike.
func (p placer) join(n *physical.Node, j *physical.Join, in []placed) (unknown physical.Partitioning) {
	if in[build].Scheme != physical.Broadcast {
		_, probeKnown := p.written(in[probe].Node)
		_, buildKnown := p.written(in[build].Node)
		if j.CanSwap() && !j.Hinted && probeKnown && buildKnown && j.Sides[probe].Bytes < j.Sides[build].Bytes {
			n.SwapInputs()
			in[probe], in[build] = in[build], in[probe]
		}
		small := (j.Hinted || p.worthBroadcasting(j)) && !p.tooLarge[j]
		j.Broadcast = small || j.MustBroadcast()
		if j.Broadcast {
			in[build] = in[build].exchange(&physical.Exchange{To: physical.Partitioning{Scheme: physical.Broadcast, Count: 1}, Join: j})
		}
	}
	if j.Broadcast {
		spread := in[probe].Scheme == physical.RoundRobin && in[probe].Count > 0
		if !spread && p.worthSpreading(j) {
			to := physical.Partitioning{Scheme: physical.RoundRobin, Count: p.Workers}
			in[probe] = in[probe].exchange(&physical.Exchange{To: to, Fixed: true})
		}
		if j.Sides[build].Keep != physical.KeepNone {
			return unknown // The build rows come out in partitions of their own.
		}
		return in[probe].Partitioning
	}
	if in[probe].isSingle() && in[build].isSingle() {
		return single
	}
	p.coPartition(j, in)
	for side := range in {
		if j.Sides[1-side].Keep == physical.KeepNone {
			return in[side].Partitioning
		}
	}
	return unknown
}

// worthBroadcasting reports whether the build input is under the threshold. A large table is slow to build
// and to probe unless its key is one dense integer, so it must spare a far larger shuffle.
func (p placer) worthBroadcasting(j *physical.Join) bool {
	const slowFrom = 32 << 20
	in := j.Sides[build]
	oneInteger, bytes := len(in.Keys) == 1 && vector.LayoutOf(in.Keys[0].Type()).IsInteger(), in.Bytes
	if in.Sparse {
		bytes *= 2 // Its index is larger than its rows may be.
	}
	quick := bytes < slowFrom || oneInteger && !in.Sparse
	return in.Bytes <= p.broadcast && (quick || j.Sides[probe].Bytes > 4*bytes)
}

// worthSpreading reports whether a join without keys may have much work for few probe rows.
// Those would be too few tasks to keep all workers busy.
func (p placer) worthSpreading(j *physical.Join) bool {
	const taskRows, fewPartners, fewPairs = 128 << 10, 100, 8 << 20
	rows, partners := j.Sides[probe].Rows, j.Sides[build].Rows
	return len(j.NullSafe) == 0 && p.Workers > 1 && rows < float64(taskRows*p.Workers) &&
		partners > fewPartners && rows*partners > fewPairs
}

// coPartition hashes both inputs on the same keys into as many partitions. If one
// is hashed on some of the keys already, the other follows it.
func (p placer) coPartition(j *physical.Join, in []placed) {
	var chosen []int
	for k := range j.NullSafe {
		chosen = append(chosen, k)
	}
	count := p.partitions
	for side := range in {
		if keys := j.Sides[side].Keys; in[side].Scheme == physical.Hash && in[side].clusters(keys) {
			chosen, count = placesIn(keys, in[side].Keys), in[side].Count
		}
	}
	// A build input that may turn out small runs on its own even so: a broadcast of it would spare the probe input's shuffle.
	measure := p.adaptive && p.broadcast > 0 && !p.tooLarge[j] &&
		in[probe].Scheme != physical.Hash && mayShrink(in[build].Node)
	for side := range in {
		to := physical.Partitioning{Scheme: physical.Hash, Count: count}
		for _, k := range chosen {
			to.Keys = append(to.Keys, j.Sides[side].Keys[k])
		}
		if measure || in[side].Scheme != physical.Hash || in[side].Count != count || !slices.EqualFunc(in[side].Keys, to.Keys, expr.Equal) {
			in[side] = in[side].exchange(&physical.Exchange{To: to})
		}
	}
}

// mayShrink reports whether n's stage drops rows by a test whose outcome is only guessed.
func mayShrink(n *physical.Node) bool {
	switch n.Op.(type) {
	case *physical.Exchange:
		return false
	case *physical.Filter, *physical.Join:
		return true
	}
	return slices.ContainsFunc(n.Inputs, mayShrink)
}
