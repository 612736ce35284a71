package delta

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// editor is a version of a table that rows are about to be changed in. It notes what its scans ask for, since
// another writer's file is no conflict if none of them would have read it.
type editor struct {
	*Snapshot
	sink  *sink
	saver *saver // of a save that replaces some rows, which has the say on the columns

	mu    sync.Mutex
	scans [][]format.Range
}

// Edit implements [table.Editable].
func (t *Table) Edit(ctx context.Context, scope *table.Scope, insert table.Insert) (table.Editor, error) {
	state, err := t.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(state.CheckWrite(), checkSameColumns(t.root, t.definition, state.Definition)); err != nil {
		return nil, err
	}
	source, err := format.NewSource(insert.Options, insert.Settings, nil)
	if err != nil {
		return nil, err
	}
	source.Options.Allow("mergeSchema") // The statement decides on the columns.
	e := &editor{}
	if _, isSave := source.Options.Lookup(ReplaceWhere); isSave {
		if e.saver, err = newSaver(t, insert.Options, insert.Settings); err != nil {
			return nil, err
		}
		e.saver.partitionBy, source = insert.PartitionBy, e.saver.source
	}
	if e.Snapshot, err = t.snapshotOf(state, state.Files, true); err != nil {
		return nil, err
	}
	e.sink, err = newSink(t, source, e.plan)
	e.sink.PartitionBy, e.sink.Dynamic = state.PartitionColumns, false
	return e, err
}

func (e *editor) plan(_ context.Context, intent table.Intent) (outline, error) {
	definition, err := e.define(intent)
	return outline{base: e.state, definition: definition, reads: []func(*txlog.Add) bool{e.mayHaveRead}}, err
}

func (e *editor) define(intent table.Intent) (*meta.Definition, error) {
	if e.saver == nil {
		return e.state.WithSchema(intent.Schema)
	}
	if err := checkDistinctFields(intent.Schema); err != nil {
		return nil, err
	}
	return e.saver.define(e.state.Definition, intent)
}

func (e *editor) Schema() types.Schema { return e.table.schema }

func (e *editor) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	e.mu.Lock()
	e.scans = append(e.scans, slices.Clone(request.Ranges))
	e.mu.Unlock()
	return e.Snapshot.Scan(ctx, request)
}

// mayHaveRead is true of every file if there was no scan, as when the log has told all that was needed.
func (e *editor) mayHaveRead(add *txlog.Add) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.scans == nil || slices.ContainsFunc(e.scans, func(ranges []format.Range) bool { return e.mayMatch(add, ranges) })
}

func (e *editor) Only(parts []int) table.Snapshot { return e.Set.Only(parts) }

func (e *editor) Part(number int) table.Part { return e.part(number) }

func (e *editor) Deleted(ctx context.Context, part int) (*roaring64.Bitmap, error) {
	return e.deleted(ctx, part)
}

func (e *editor) Sink() *table.Sink { return &e.sink.Sink }
