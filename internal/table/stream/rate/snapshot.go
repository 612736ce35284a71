package rate

import (
	"cmp"
	"context"
	"math"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// snapshot is the rows of one batch.
type snapshot struct {
	first, count int64
	began        int64   // the time of the first row, in milliseconds
	step         float64 // from one row's time to the next
	partitions   int64
}

func (*snapshot) Repeatable() bool { return true }

func (s *snapshot) Stats(context.Context) (format.Stats, error) {
	return format.Stats{Rows: s.count}, nil
}

func (s *snapshot) Scan(_ context.Context, request table.Request) (scan table.Scan, _ error) {
	const mostPartitions = 1 << 16
	partitions := min(cmp.Or(s.partitions, int64(request.Workers)), mostPartitions)
	each := (s.count-1)/max(partitions, 1) + 1
	for from := int64(0); from < s.count; from += each {
		scan.Splits = append(scan.Splits, split{s, request.Request, from, min(each, s.count-from)})
	}
	return scan, nil
}

// split is so many rows of a snapshot, from the one that has a number on.
type split struct {
	*snapshot
	request    format.Request
	from, left int64
}

func (s split) Open(context.Context) (format.Reader, error) {
	return &reader{split: s, times: vector.New(types.TimestampType), values: vector.New(types.LongType)}, nil
}

type reader struct {
	split
	times, values *vector.Vector
}

func (r *reader) Next() (int, error) {
	n := int(min(r.left, int64(r.request.BatchSize)))
	r.times.Reset(n)
	r.values.Reset(n)
	times, values := vector.Values[int64](r.times), vector.Values[int64](r.values)
	for i := range n {
		row := r.from + int64(i)
		times[i] = 1000 * (r.began + int64(math.Round(float64(row)*r.step)))
		values[i] = r.first + row
	}
	r.from += int64(n)
	r.left -= int64(n)
	return n, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	return [...]*vector.Vector{r.times, r.values}[r.request.Columns[i]], nil
}

func (*reader) Close() error { return nil }
