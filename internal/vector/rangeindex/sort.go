package rangeindex

import (
	"cmp"
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// pieceRows is about how many rows are sorted at a time. So many stay in the cache, and make work for one worker.
const pieceRows = 32 << 10

// sortWithinGroups sorts rows, which are in the order of their groups, by their words as well.
// It returns the words in the new order.
func sortWithinGroups(ctx context.Context, rows, groups []int32, words []int64) ([]int64, error) {
	var pieces [][]int32
	for rest := rows; len(rest) > 0; {
		// A piece is whole groups, or a part of one long group.
		n := min(pieceRows, len(rest))
		last := groups[rest[n-1]]
		byGroup := func(row, group int32) int { return cmp.Compare(groups[row], group) }
		from, _ := slices.BinarySearchFunc(rest, last, byGroup)
		to, _ := slices.BinarySearchFunc(rest, last+1, byGroup)
		if to-from <= pieceRows {
			pieces = append(pieces, rest[:to])
		} else {
			parts, err := cutByWord(ctx, rest[from:to], words)
			if err != nil {
				return nil, err
			}
			pieces = append(append(pieces, rest[:from]), parts...)
		}
		rest = rest[to:]
	}
	sorted := make([]int64, len(rows))
	starts := make([]int, len(pieces)+1)
	for i, piece := range pieces {
		starts[i+1] = starts[i] + len(piece)
	}
	return sorted, parallel.Each(ctx, len(pieces), func(ctx context.Context, i int) error {
		return sortPiece(ctx, pieces[i], groups, words, sorted[starts[i]:])
	})
}

// cutByWord orders the rows of one group into parts, such that no word of a part is above one of the next.
func cutByWord(ctx context.Context, rows []int32, words []int64) ([][]int32, error) {
	const mostParts, samplesEach = 256, 16
	count := min(len(rows)/pieceRows+1, mostParts)
	samples := make([]int64, count*samplesEach)
	for i := range samples {
		samples[i] = words[rows[kernel.Mix(uint64(i))%uint64(len(rows))]]
	}
	slices.Sort(samples)
	ends := make([]int64, count-1)
	for i := range ends {
		ends[i] = samples[(i+1)*samplesEach]
	}
	// Each stretch of the rows counts its share of every part, and then moves it there.
	stretches, partOf := slices.Collect(slices.Chunk(slices.Clone(rows), pieceRows)), make([]uint8, len(rows))
	places := make([][mostParts]int, len(stretches))
	err := parallel.Each(ctx, len(stretches), func(_ context.Context, s int) error {
		for i, row := range stretches[s] {
			part := countUpTo(ends, words[row])
			partOf[s*pieceRows+i] = uint8(part)
			places[s][part]++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	parts, end := make([][]int32, count), 0
	for part := range parts {
		start := end
		for s := range places {
			places[s][part], end = end, end+places[s][part]
		}
		parts[part] = rows[start:end]
	}
	return parts, parallel.Each(ctx, len(stretches), func(_ context.Context, s int) error {
		for i, row := range stretches[s] {
			place := &places[s][partOf[s*pieceRows+i]]
			rows[*place] = row
			*place++
		}
		return nil
	})
}

// countUpTo returns how many of the words, which ascend and are at least one, are at most limit.
func countUpTo(words []int64, limit int64) int {
	from := 0
	for n := len(words); n > 1; n -= n / 2 {
		from += n / 2 & -kernel.Bit(words[from+n/2-1] <= limit)
	}
	return from + kernel.Bit(words[from] <= limit)
}

// sortPiece sorts rows by group and word, and writes their words to sorted.
func sortPiece(ctx context.Context, rows, groups []int32, words, sorted []int64) error {
	keys := []*vector.Vector{vector.Make(types.IntegerType, len(rows)), vector.Make(types.LongType, len(rows))}
	ownGroups, ownWords := vector.Values[int32](keys[0]), vector.Values[int64](keys[1])
	for i, row := range rows {
		ownGroups[i], ownWords[i] = groups[row], words[row]
	}
	if len(rows) > 0 && ownGroups[0] == ownGroups[len(rows)-1] {
		keys = keys[1:]
	}
	order, err := kernel.Sort(ctx, keys, make([]kernel.Order, len(keys)), len(rows))
	if err != nil {
		return err
	}
	for i, from := range order {
		order[i], sorted[i] = rows[from], ownWords[from]
	}
	copy(rows, order)
	return nil
}
