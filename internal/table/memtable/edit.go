package memtable

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/types"
)

// editor is the [table.Editor] of a table, whose parts are its chunks.
type editor struct {
	*pieces
	sink *table.Sink
}

// piece is a chunk as a part.
type piece struct {
	*chunk
	number int
	values []string
}

func (p *piece) Partition() []string { return p.values }

// pieces is the snapshot of some chunks, in which each is a split of its own.
type pieces struct {
	table.Snapshot // of the whole table, for its statistics
	schema         types.Schema
	list           []*piece
}

// Edit implements [table.Editable].
func (t *Table) Edit(ctx context.Context, scope *table.Scope, insert table.Insert) (table.Editor, error) {
	if err := t.takeTurn(ctx, scope); err != nil {
		return nil, err
	}
	whole, err := scope.Snapshot(ctx, t)
	if err != nil {
		return nil, err
	}
	start := whole.(*snapshot).content
	if err := t.checkColumns(start); err != nil {
		return nil, err
	}
	e := &editor{pieces: &pieces{Snapshot: whole, schema: t.schema}}
	for _, p := range start.partitions {
		for _, c := range p.chunks {
			e.list = append(e.list, &piece{c, len(e.list), p.values})
		}
	}
	begin := func(_ context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		x := t.begin(scope, insert.Settings)
		return x, x.evolve(intent.Schema)
	}
	e.sink = t.sink(insert.Settings, begin)
	return e, nil
}

func (e *editor) Schema() types.Schema       { return e.schema }
func (e *editor) Part(number int) table.Part { return e.list[number] }
func (e *editor) Sink() *table.Sink          { return e.sink }

func (e *editor) Deleted(context.Context, int) (*roaring64.Bitmap, error) { return nil, nil }

func (e *editor) Only(parts []int) table.Snapshot {
	some := &pieces{Snapshot: e.Snapshot, schema: e.schema}
	for _, number := range parts {
		some.list = append(some.list, e.list[number])
	}
	return some
}

// Scan leaves out the chunks that lie outside a range.
func (s *pieces) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	whole := s.Snapshot.(*snapshot)
	scan := table.Scan{Ranges: slices.Repeat([]table.Support{table.Inexact}, len(request.Ranges))}
	for _, p := range s.list {
		if whole.excludes(p.chunk, request.Ranges) {
			continue
		}
		one := whole.newSplit(request)
		one.chunks = []*chunk{p.chunk}
		scan.Splits = append(scan.Splits, placed{one, p.number})
	}
	return scan, nil
}

// placed is the split of one chunk.
type placed struct {
	*split
	number int
}

func (p placed) Place() table.Place {
	rows := int64(p.chunks[0].Len)
	return table.Place{Part: p.number, Rows: rows, PartRows: rows}
}

// evolve has the commit give the table the columns of an edit's rows. New ones go ahead of the partition columns.
func (x *transaction) evolve(given types.Schema) error {
	old, grown := types.StructType(x.schema...), cast.Nullable(types.StructType(given...))
	if reshape.Exact.Beyond(grown, old) == nil {
		return nil
	}
	wider, err := reshape.Exact.Union(old, grown)
	if err != nil {
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "a column of %s cannot change its type: %w", x.name, err)
	}
	fields := wider.Fields()
	keys := len(x.schema) - len(x.partitionBy)
	x.stored = slices.Concat(fields[:keys], fields[len(x.schema):], fields[keys:len(x.schema)])
	return nil
}

// Latest returns the table with the columns that its rows have now, which are more after an edit that added some.
func (t *Table) Latest() *Table { return &Table{t.rows, t.name, t.content.Load().schema} }
