package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// rank computes the functions that depend only on a row's place.
func (r *Rows) rank(a *expr.Analytic) *vector.Vector {
	out := vector.Make(a.T, r.batch.Len)
	var dense int32
	for i, p := range r.partitions {
		peers, place, size := r.peers[i], int32(i)-p.start, p.end-p.start
		switch a.Kind {
		case expr.RowNumber:
			vector.Values[int32](out)[i] = place + 1
		case expr.Rank:
			vector.Values[int32](out)[i] = peers.start - p.start + 1
		case expr.DenseRank:
			dense = dense*int32(kernel.Bit(place > 0)) + int32(kernel.Bit(peers.start == int32(i)))
			vector.Values[int32](out)[i] = dense
		case expr.PercentRank:
			vector.Values[float64](out)[i] = float64(peers.start-p.start) / float64(max(size-1, 1))
		case expr.CumeDist:
			vector.Values[float64](out)[i] = float64(peers.end-p.start) / float64(size)
		default:
			vector.Values[int32](out)[i] = tile(place, size, int32(a.Offset)) + 1
		}
	}
	return out
}

// tile returns the bucket of a row, when the first buckets take one more row than the rest.
func tile(place, size, buckets int32) int32 {
	each, larger := size/buckets, size%buckets
	if place < larger*(each+1) {
		return place / (each + 1)
	}
	return (place - larger) / each
}

// valueOf computes the functions that give another row's value.
func (r *Rows) valueOf(w *expr.Window, a *expr.Analytic) (*result, error) {
	values, err := r.values(nil, a.Args[0])
	if err != nil {
		return nil, err
	}
	value, n := values[0], r.batch.Len
	// The rows that count, and for each row how many of them come before it.
	counted, before := vector.Sequence(n), vector.Sequence(n+1)
	if a.IgnoreNulls && value.Nulls != nil && a.Offset != 0 {
		counted, before = kernel.SelectFlags(value.Nulls, false, nil, make([]int32, n)), make([]int32, n+1)
		for i, null := range value.Nulls {
			before[i+1] = before[i] + int32(kernel.Bit(!null))
		}
	}
	within := r.partitions
	if a.Kind == expr.NthValue {
		if within, err = r.frames(w); err != nil {
			return nil, err
		}
	}
	sources, missing := make([]int32, n), []int32{}
	for i, s := range within {
		k := int(before[i]) + a.Offset
		if a.Kind == expr.NthValue {
			k = int(before[s.start]) + a.Offset - 1
		} else if a.Offset > 0 {
			k = int(before[i+1]) + a.Offset - 1
		}
		if int(before[s.start]) <= k && k < int(before[s.end]) {
			sources[i] = counted[k]
		} else {
			sources[i], missing = int32(n+len(missing)), append(missing, int32(i))
		}
	}
	fallback := expr.Expr(expr.Null(a.T))
	if a.Kind == expr.Lead && len(a.Args) > 1 {
		fallback = a.Args[1]
	}
	if values, err = r.values(missing, fallback); err != nil {
		return nil, err
	}
	entries := r.meter.Watch(vector.New(a.T))
	entries.AppendRows(value, nil)
	entries.AppendRows(values[0], nil)
	return &result{entries: entries, which: sources}, nil
}
