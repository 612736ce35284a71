package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// rank computes the functions that depend only on a row's place.
func (r *Rows) rank(a *expr.Analytic) *vector.Vector {
	out := vector.Make(a.T, r.batch.Len)
	if a.Kind == expr.RowNumber || a.Kind == expr.Ntile {
		places := vector.Values[int32](out)
		for p := range r.partitions().each {
			for i := p.start; i < p.end; i++ {
				places[i] = i - p.start + 1
			}
			if a.Kind == expr.Ntile {
				fillTiles(places[p.start:p.end], 0, p.end-p.start, int32(a.Offset))
			}
		}
		return out
	}
	var p span
	var dense int32
	ends := r.partitions()[1:]
	for peers := range r.peers().each {
		if peers.start == p.end {
			p, ends, dense = span{p.end, ends[0]}, ends[1:], 0
		}
		dense++
		switch size := p.end - p.start; a.Kind {
		case expr.Rank:
			fill(out, peers, peers.start-p.start+1)
		case expr.DenseRank:
			fill(out, peers, dense)
		case expr.PercentRank:
			fill(out, peers, float64(peers.start-p.start)/float64(max(size-1, 1)))
		default:
			fill(out, peers, float64(peers.end-p.start)/float64(size))
		}
	}
	return out
}

func fill[T vector.Fixed](v *vector.Vector, rows span, value T) {
	vector.Fill(vector.Values[T](v)[rows.start:rows.end], value)
}

// fillTiles writes the buckets of a partition's rows from the given place on. The first buckets take one row more.
func fillTiles(tiles []int32, place, size, buckets int32) {
	each, larger := size/buckets, size%buckets
	tile := place / (each + 1)
	if tile >= larger {
		tile = (place - larger) / each
	}
	for len(tiles) > 0 {
		tile++
		n := min(int(tile*each+min(tile, larger)-place), len(tiles))
		vector.Fill(tiles[:n], tile)
		tiles, place = tiles[n:], place+int32(n)
	}
}

// valueOf computes, for some rows, the functions that give another row's value.
func (r *Rows) valueOf(w *expr.Window, a *expr.Analytic, rows span) (*result, error) {
	values, err := r.values(nil, a.Args[0])
	if err != nil {
		return nil, err
	}
	value, n := values[0], r.batch.Len
	// The rows that count, and for each row how many of them come before it.
	before := vector.Sequence(n + 1)
	counted := before
	if a.IgnoreNulls && value.Nulls != nil && a.Offset != 0 {
		counted, before = kernel.SelectFlags(value.Nulls, false, nil, scratch[int32](r, n)), scratch[int32](r, n+1)
		before[0] = 0
		for i, null := range value.Nulls {
			before[i+1] = before[i] + int32(kernel.Bit(!null))
		}
	}
	within := wholePartition
	if a.Kind == expr.NthValue {
		within = shapeOf(w)
	}
	frames, err := r.frames(within)
	if err != nil {
		return nil, err
	}
	sources := scratch[int32](r, n)
	for i := rows.start; i < rows.end; i++ {
		s, k := frames[i], int(before[i])+a.Offset
		if a.Kind == expr.NthValue {
			k = int(before[s.start]) + a.Offset - 1
		} else if a.Offset > 0 {
			k = int(before[i+1]) + a.Offset - 1
		}
		sources[i] = noEntry
		if int(before[s.start]) <= k && k < int(before[s.end]) {
			sources[i] = counted[k]
		}
	}
	found := &result{entries: value, which: sources}
	if a.Kind == expr.Lead && len(a.Args) > 1 {
		err = r.fallBack(found, rows, a.Args[1])
	}
	return found, err
}

// fallBack gives the rows that have no entry the value of an expression.
func (r *Rows) fallBack(found *result, rows span, fallback expr.Expr) error {
	if l, ok := fallback.(*expr.Literal); ok && l.Nullable() {
		return nil
	}
	missing := scratch[int32](r, r.batch.Len)[:0]
	for i := rows.start; i < rows.end; i++ {
		if found.which[i] == noEntry {
			found.which[i], missing = int32(r.batch.Len+len(missing)), append(missing, i)
		}
	}
	values, err := r.values(missing, fallback)
	if err == nil {
		found.entries = r.joined(found.entries, values[0])
	}
	return err
}

// joined returns a copy of the rows of one vector and then of another.
func (r *Rows) joined(first, second *vector.Vector) *vector.Vector {
	both := r.meter.Watch(vector.New(first.Type))
	both.AppendRows(first, nil)
	both.AppendRows(second, nil)
	return both
}
