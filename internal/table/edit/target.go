package edit

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Target is a table as the first pass of an edit scans it. It is both a Table and its Snapshot.
//
// Its columns are the editor's, then _metadata if the table has that, then the number of each row's part and the row's
// position in it.
type Target struct {
	table  table.Editable
	editor table.Editor
	schema types.Schema

	mu    sync.Mutex
	sizes map[int]partSize // of the parts that have been opened
}

type partSize struct{ rows, deleted int64 }

// Open takes the state that an edit starts from. It comes before any other snapshot of the scope.
func Open(ctx context.Context, scope *table.Scope, of table.Editable, insert table.Insert) (*Target, error) {
	editor, err := of.Edit(ctx, scope, insert)
	if err != nil {
		return nil, err
	}
	t := &Target{table: of, editor: editor, schema: slices.Clone(editor.Schema()), sizes: map[int]partSize{}}
	if files, ok := of.(table.Described); ok {
		t.schema = append(t.schema, files.MetadataColumn())
	}
	t.schema = append(t.schema,
		types.Field{Name: "_part", Type: types.IntegerType}, types.Field{Name: "_position", Type: types.LongType})
	return t, nil
}

// Visible returns the first columns, which a statement may name.
func (t *Target) Visible() types.Schema { return t.table.Schema() }

// Stored returns the visible columns, and those after them that an edit carries over.
func (t *Target) Stored() types.Schema { return t.editor.Schema() }

// Keys returns the places of the partition columns. A folder's name may have them in other letter case.
func (t *Target) Keys() (keys []int) {
	names := t.Visible().Names()
	for _, key := range t.editor.Sink().PartitionBy {
		at := slices.Index(names, key)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		}
		if at >= 0 {
			keys = append(keys, at)
		}
	}
	return keys
}

func (t *Target) String() string       { return t.table.String() }
func (t *Target) Schema() types.Schema { return t.schema }
func (t *Target) Repeatable() bool     { return t.editor.Repeatable() }

// Snapshot returns t.
func (t *Target) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return t, nil }

// Stats knows nothing of the columns that are not stored.
func (t *Target) Stats(ctx context.Context) (format.Stats, error) {
	stats, err := t.editor.Stats(ctx)
	if stats.Columns != nil {
		known := stats.Columns[:min(len(stats.Columns), len(t.Stored()))]
		stats.Columns = slices.Concat(known, make([]format.ColumnStats, len(t.schema)-len(known)))
	}
	return stats, err
}

// partColumn is followed by that of the position.
func (t *Target) partColumn() int { return len(t.schema) - 2 }

// Scan passes the ranges on, since no plan tests a row's place. It heeds no limit, as the editor counts deleted rows.
func (t *Target) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	inner := table.Request{Request: request.Request}
	inner.Columns, inner.Unbroken = nil, true
	columns := make([]int, len(request.Columns))
	for i, column := range request.Columns {
		switch column {
		case t.partColumn():
			columns[i] = partNumber
		case t.partColumn() + 1:
			columns[i] = position
		default:
			columns[i] = len(inner.Columns)
			inner.Columns = append(inner.Columns, column)
		}
	}
	scan, err := t.editor.Scan(ctx, inner)
	for i, split := range scan.Splits {
		scan.Splits[i] = &targetSplit{target: t, source: split.(table.PlacedSplit), columns: columns}
	}
	return scan, err
}

// deleted returns the rows that a part no longer has, and notes its size.
func (t *Target) deleted(ctx context.Context, place table.Place) (*roaring64.Bitmap, error) {
	deleted, err := t.editor.Deleted(ctx, place.Part)
	size := partSize{rows: place.PartRows}
	if deleted != nil {
		size.deleted = int64(deleted.GetCardinality())
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sizes[place.Part] = size
	return deleted, err
}

func (t *Target) sizeOf(part int) partSize {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sizes[part]
}

// These stand in place of a column of the editor's scan.
const (
	partNumber = -1
	position   = -2
)

type targetSplit struct {
	target  *Target
	source  table.PlacedSplit
	columns []int // for each one that was asked for, its place in the source
}

// Needs implements [table.FetchingSplit].
func (s *targetSplit) Needs() fetch.Needs { return table.NeedsOf(s.source) }

func (s *targetSplit) Open(ctx context.Context) (format.Reader, error) {
	place := s.source.Place()
	deleted, err := s.target.deleted(ctx, place)
	if err != nil {
		return nil, err
	}
	source, err := s.source.Open(ctx)
	if err != nil {
		return nil, err
	}
	r := &placeReader{Reader: source, columns: s.columns, part: int32(place.Part), firstRow: place.FirstRow}
	r.parts, r.positions = vector.New(types.IntegerType), vector.New(types.LongType)
	return table.Without(r, place.FirstRow, deleted), nil
}

// placeReader adds to each row its place.
type placeReader struct {
	format.Reader
	columns          []int
	part             int32
	firstRow         int64 // of the batch
	rows             int
	parts, positions *vector.Vector
}

func (r *placeReader) Next() (_ int, err error) {
	r.firstRow += int64(r.rows)
	r.rows, err = r.Reader.Next()
	return r.rows, err
}

func (r *placeReader) Column(i int, sel []int32) (*vector.Vector, error) {
	switch r.columns[i] {
	case partNumber:
		if r.parts.Len != r.rows {
			r.parts.Reset(r.rows)
			vector.Fill(vector.Values[int32](r.parts), r.part)
		}
		return r.parts, nil
	case position:
		r.positions.Reset(r.rows)
		positions := vector.Values[int64](r.positions)
		for row := range positions {
			positions[row] = r.firstRow + int64(row)
		}
		return r.positions, nil
	}
	return r.Reader.Column(r.columns[i], sel)
}

func (r *placeReader) BufferedBytes() int64 { return format.BufferedBytes(r.Reader) }
