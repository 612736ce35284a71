package parquet

import (
	"context"
	"math"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Stats reads every footer. Damage that only makes an estimate unknown is left for a scan to report.
func (p *parquetFormat) Stats(ctx context.Context, schema types.Schema, list []format.File) (format.Stats, error) {
	stats := format.Stats{Columnar: true, Columns: make([]format.ColumnStats, len(schema))}
	summaries := make([]summary, len(schema))
	p.footers.keepOnly(list)
	err := p.footers.inOrder(ctx, list, func(file format.File, f *footer, err error) error {
		if err != nil {
			return format.Failed(file.Path, err)
		}
		for _, group := range f.groups {
			stats.Rows += group.rows
		}
		b := newBinder(f, p.reading)
		for i, field := range schema {
			if column, err := b.column(i).field(f.root, field); err == nil {
				summaries[i].addFile(f, column)
			}
		}
		return nil
	})
	if err != nil {
		return stats, err
	}
	finish := func(ctx context.Context, i int) error {
		stats.Columns[i] = summaries[i].finish(ctx, schema[i].Type)
		return nil
	}
	if len(list) > 0 && list[0].IsRemote() { // A column may need the header of a dictionary.
		return stats, parallel.Overlap(ctx, len(schema), finish)
	}
	for i := range schema {
		_ = finish(ctx, i)
	}
	return stats, nil
}

// summary adds up the chunks of one column.
type summary struct {
	min, max  *vector.Vector
	unbounded bool
	// overlaps counts the chunks that start below the end of those before. Few do if the files are sorted by the column.
	chunks, overlaps int
	values, nulls    int64
	stringBytes      float64

	// largest is the chunk with the most values, which serves as a sample.
	largest       *chunk
	largestFooter *footer
	largestValues int64
	// counted adds up the distinct counts that chunks state, and countedValues their values.
	counted, countedValues, mostCounted int64
}

func (s *summary) addFile(f *footer, b *binding) {
	limits := newBounds(b)
	for g := range f.groups {
		group := &f.groups[g]
		if b.node == nil {
			s.nulls += group.rows
		}
		if !b.isLeaf() {
			continue
		}
		c := &group.chunks[b.node.leaf.index]
		nulls := min(max(c.nulls, 0), group.rows)
		values := group.rows - nulls
		if s.nulls += nulls; values == 0 {
			continue
		}
		s.chunks, s.values = s.chunks+1, s.values+values
		s.addBounds(limits, c)
		s.stringBytes += stringBytes(c, limits, values)
		if values > s.largestValues {
			s.largest, s.largestFooter, s.largestValues = c, f, values
		}
		if 0 < c.distinct && c.distinct <= values {
			s.counted, s.countedValues, s.mostCounted = s.counted+c.distinct, s.countedValues+values, max(s.mostCounted, c.distinct)
		}
	}
}

func (s *summary) addBounds(b bounds, c *chunk) {
	if !b.load(c) {
		s.unbounded = true
		return
	}
	if s.max != nil && vector.Compare(b.min, 0, s.max, 0) < 0 {
		s.overlaps++
	}
	if s.min == nil || vector.Compare(b.min, 0, s.min, 0) < 0 {
		s.min = b.min.Row(0)
	}
	if s.max == nil || vector.Compare(b.max, 0, s.max, 0) > 0 {
		s.max = b.max.Row(0)
	}
}

// stringBytes estimates the bytes of a chunk's strings. A dictionary's size says little, so there the bounds stand for the rest.
func stringBytes(c *chunk, b bounds, values int64) float64 {
	switch {
	case b.min.Layout != vector.Bytes:
		return 0
	case c.stringBytes > 0:
		return float64(c.stringBytes)
	}
	stored := float64(max(c.uncompressed-4*values, 0))
	if c.dictionary {
		return max(stored, float64(values)*float64(len(c.min)+len(c.max))/2)
	}
	return stored
}

func (s *summary) finish(ctx context.Context, t types.DataType) format.ColumnStats {
	stats := format.ColumnStats{Nulls: s.nulls}
	if s.values == 0 {
		return stats
	}
	stats.Width = float64(vector.LayoutOf(t).Width()) + s.stringBytes/float64(s.values)
	distinct := s.distinct(ctx)
	if !s.unbounded {
		stats.Min, stats.Max = s.min, s.max
		if s.min.Layout.IsInteger() {
			distinct = min(distinct, float64(s.max.Int(0))-float64(s.min.Int(0))+1)
		}
	}
	stats.Distinct = int64(math.Round(distinct))
	return stats
}

// distinct estimates the column's distinct values from those of its chunks, or returns 0.
func (s *summary) distinct(ctx context.Context) float64 {
	total, sample := float64(s.values), float64(s.largestValues)
	seen := float64(s.largest.distinct)
	if seen <= 0 || seen > sample {
		if s.counted > 0 && 2*s.countedValues > s.values {
			seen = float64(s.mostCounted)
		} else {
			seen = dictionarySize(ctx, s.largestFooter, s.largest)
		}
	}
	if seen == 0 || seen >= sample || !s.unbounded && s.overlaps <= s.chunks/10 {
		return min(seen, sample) * total / sample
	}
	// Of d equally likely values, n draws show d(1 - exp(-n/d)). Find the d that explains the sample.
	shown := func(d, n float64) float64 { return -d * math.Expm1(-n/d) }
	low, high := seen, sample*sample
	for range 50 {
		if middle := math.Sqrt(low * high); shown(middle, sample) < seen {
			low = middle
		} else {
			high = middle
		}
	}
	return max(shown(low, total), float64(s.mostCounted))
}

// dictionarySize returns the entries of a chunk's dictionary, or 0 if it has none or gave it up when it grew too large.
func dictionarySize(ctx context.Context, f *footer, c *chunk) float64 {
	if !c.dictionary {
		return 0
	}
	h, _, err := firstPages(ctx, f, c)
	if err != nil {
		return 0
	}
	const slack = 1024 // for headers
	if codes := float64(c.values) * (math.Log2(float64(h.values)+1) + 3) / 8; float64(c.uncompressed-int64(h.uncompressed)) > codes+slack {
		return 0
	}
	return float64(h.values)
}
