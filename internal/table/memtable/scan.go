package memtable

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// batchesInSplit is about how many batches one task reads.
const batchesInSplit = 64

// snapshot is a table's columns of one content.
type snapshot struct {
	*content
	fields types.Schema // the table's, whose structs may lack fields that the content's have got since
	places []int        // of the columns in the content's rows
}

func (s *snapshot) Repeatable() bool { return true }

// Partitions implements [table.Partitioned].
func (s *snapshot) Partitions() (values [][]string) {
	for _, p := range s.partitions {
		values = append(values, p.values)
	}
	return values
}

func (s *snapshot) Stats(ctx context.Context) (format.Stats, error) {
	stats, totals := format.Stats{Columnar: true}, make([]summary, len(s.places))
	for c := range s.chunks {
		if err := ctx.Err(); err != nil {
			return stats, err
		}
		stats.Rows += int64(c.Len)
		for i, place := range s.places {
			totals[i].add(c.summary(place))
		}
	}
	for i := range totals {
		stats.Columns = append(stats.Columns, totals[i].stats(stats.Rows))
	}
	return stats, nil
}

// CanAggregate implements [table.Aggregator].
func (s *snapshot) CanAggregate(a table.Aggregate) bool { return a.Function == table.Count }

// Aggregate counts the rows.
func (s *snapshot) Aggregate(context.Context, table.Aggregate, format.Request) (*vector.Vector, error) {
	var rows int64
	for c := range s.chunks {
		rows += int64(c.Len)
	}
	return vector.Of(types.LongType, rows), nil
}

// Scan leaves out the chunks that lie outside a range, or beyond the limit.
func (s *snapshot) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	scan := table.Scan{Ranges: slices.Repeat([]table.Support{table.Inexact}, len(request.Ranges))}
	var last *split
	var rows int64
	for c := range s.chunks {
		if request.Limit > 0 && rows >= request.Limit {
			break
		}
		if s.excludes(c, request.Ranges) {
			continue
		}
		if last == nil || last.rows >= batchesInSplit*request.BatchSize {
			last = s.newSplit(request)
			scan.Splits = append(scan.Splits, last)
		}
		last.chunks = append(last.chunks, c)
		last.rows += c.Len
		rows += int64(c.Len)
	}
	return scan, nil
}

// excludes reports whether all rows of a chunk lie outside one of the ranges.
func (s *snapshot) excludes(c *chunk, ranges []format.Range) bool {
	return slices.ContainsFunc(ranges, func(r format.Range) bool { return c.summary(s.places[r.Column]).excludes(r) })
}

func (s *snapshot) newSplit(request table.Request) *split {
	return &split{of: s, columns: request.Columns, batchSize: request.BatchSize}
}

type split struct {
	of              *snapshot
	chunks          []*chunk
	columns         []int
	rows, batchSize int
}

func (s *split) Open(context.Context) (format.Reader, error) {
	return &reader{split: *s, views: make([]vector.Batch, len(s.columns))}, nil
}

type reader struct {
	split
	loaded   *vector.Batch  // the rows of chunks[0]
	from, to int            // the current batch among them
	views    []vector.Batch // of one column each
}

func (r *reader) Next() (_ int, err error) {
	if len(r.chunks) > 0 && r.to == r.chunks[0].Len {
		r.chunks, r.to = r.chunks[1:], 0
	}
	if len(r.chunks) == 0 {
		return 0, nil
	}
	if r.to == 0 {
		if r.loaded, err = r.chunks[0].load(); err != nil {
			return 0, err
		}
	}
	r.from, r.to = r.to, min(r.to+r.batchSize, r.chunks[0].Len)
	return r.to - r.from, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	column := r.columns[i]
	r.views[i].View(&vector.Batch{Cols: r.loaded.Cols[r.of.places[column]:][:1]}, r.from, r.to)
	return reshape.Exact.To(r.views[i].Cols[0], r.of.fields[column].Type), nil
}

func (r *reader) Close() error { return nil }
