package catalog

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// batchesInSplit is about how many batches one task reads.
const batchesInSplit = 64

// Table returns the columns of the schema as a table that has whatever rows r holds at each scan.
func (r *Rows) Table(name string, schema types.Schema) format.Table {
	return memoryTable{r, name, types.StructType(schema...)}
}

// memoryTable is comparable, so that two scans of one table can be seen to be the same.
type memoryTable struct {
	rows   *Rows
	name   string
	schema types.DataType
}

func (t memoryTable) String() string       { return "memory " + t.name }
func (t memoryTable) Schema() types.Schema { return t.schema.Fields() }

// chunks returns the rows, and for each of t's columns its place in them: ALTER TABLE may have added others.
func (t memoryTable) chunks() (chunks []*chunk, places []int) {
	c := t.rows.Content()
	for _, p := range c.Partitions {
		chunks = append(chunks, p.chunks...)
	}
	for i := range t.schema.NumFields() {
		if len(c.Schema) != t.schema.NumFields() {
			i = slices.Index(c.Schema.Names(), t.schema.Field(i).Name)
		}
		places = append(places, i)
	}
	return chunks, places
}

func (t memoryTable) Stats(ctx context.Context) (format.Stats, error) {
	chunks, places := t.chunks()
	stats, totals := format.Stats{}, make([]summary, len(places))
	for _, c := range chunks {
		if err := ctx.Err(); err != nil {
			return stats, err
		}
		stats.Rows += int64(c.Len)
		for i, place := range places {
			totals[i].add(c.summary(place))
		}
	}
	for i := range totals {
		stats.Columns = append(stats.Columns, totals[i].stats(stats.Rows))
	}
	return stats, nil
}

func (t memoryTable) Splits(_ context.Context, request format.Request) ([]format.Split, error) {
	chunks, places := t.chunks()
	columns := make([]int, len(request.Columns))
	for i, column := range request.Columns {
		columns[i] = places[column]
	}
	var splits []format.Split
	var last *split
	for _, c := range chunks {
		if slices.ContainsFunc(request.Ranges, func(r format.Range) bool { return c.summary(places[r.Column]).excludes(r) }) {
			continue
		}
		if last == nil || last.rows >= batchesInSplit*request.BatchSize {
			last = &split{columns: columns, batchSize: request.BatchSize}
			splits = append(splits, last)
		}
		last.chunks, last.rows = append(last.chunks, c), last.rows+c.Len
	}
	return splits, nil
}

type split struct {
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
	r.views[i].View(&vector.Batch{Cols: r.loaded.Cols[r.columns[i]:][:1]}, r.from, r.to)
	return r.views[i].Cols[0], nil
}

func (r *reader) Close() error { return nil }
