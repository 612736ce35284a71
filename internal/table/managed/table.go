// Package managed is the tables of a warehouse. Each is a folder of Parquet files, and a query that has begun
// finishes on its snapshot whatever is written or dropped meanwhile. It is not offered to users and may change.
//
// A query holds a lease on its table, in the form of a lock. Files that are removed while a lease is held are
// retired rather than deleted: they move aside, where the query still finds them. Whoever ends the last lease
// that needs them deletes them. docs/warehouse.md gives the names.
package managed

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// Definition is what the catalog knows of a table, and does for it.
type Definition struct {
	Name        string
	Folder      string
	Columns     types.Schema // with the columns of PartitionBy last
	PartitionBy []string
	// IsNamed reports whether the catalog, as it was last read, has a table with this folder.
	IsNamed func() bool
	// IsDropped reports whether the catalog has just ceased to name the folder, which then goes once nobody writes to it.
	IsDropped func(context.Context) (bool, error)
	// Successor is asked once the table has been dropped. It returns the table that has this one's name now.
	Successor func(context.Context) (*Table, error)
	// Written is called once a statement has ended its writes to the table.
	Written func(context.Context)
}

// Table is a table of a warehouse.
type Table struct {
	Definition
	area  *Area
	files *folder.Table
}

// Open returns the table of a definition. It touches no storage.
func (a *Area) Open(d Definition) (*Table, error) {
	path := a.Path(d.Folder)
	path.Storage = retaining{a.disk, a, d.Folder}
	files, err := folder.OpenOwned(path, d.Columns, d.PartitionBy)
	return &Table{d, a, files}, err
}

func (t *Table) String() string       { return t.files.String() }
func (t *Table) Schema() types.Schema { return t.files.Schema() }

// MetadataColumn implements [table.Described].
func (t *Table) MetadataColumn() types.Field { return t.files.MetadataColumn() }

type (
	leaseKey     storage.Path
	successorKey storage.Path
	droppedKey   storage.Path
)

// Snapshot is that of the table's successor, if the table has been replaced since the query was analyzed.
func (t *Table) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	snapshot, err := t.ownSnapshot(ctx, scope)
	if !errors.Is(err, fs.ErrNotExist) {
		return snapshot, err
	}
	next, err := t.successor(ctx, scope, err)
	if err != nil {
		return nil, err
	}
	return scope.Snapshot(ctx, next)
}

// ownSnapshot takes its lease before it lists the files, so every commit that removes one of them sees the lease.
func (t *Table) ownSnapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	endLease, err := table.Share(scope, leaseKey(t.area.Path(t.Folder)), func() (func(), error) {
		if !t.IsNamed() { // The folder of a dropped table stays for a while if it is being written.
			return nil, fmt.Errorf("%s: %w", t.Name, fs.ErrNotExist)
		}
		return t.area.lease(ctx, scope, t.Folder)
	})
	if err != nil {
		return nil, err
	}
	snapshot, err := t.files.Snapshot(ctx, scope)
	if errors.Is(err, fs.ErrNotExist) {
		endLease() // Or else queries that still know the dropped table could keep its files for ever.
	}
	return snapshot, err
}

// successor returns the table that has taken t's place, or else the error that showed t's folder to be missing.
func (t *Table) successor(ctx context.Context, scope *table.Scope, missing error) (*Table, error) {
	next, err := table.Share(scope, successorKey(t.area.Path(t.Folder)), func() (*Table, error) { return t.Successor(ctx) })
	switch {
	case err != nil:
		return nil, err
	case next.Folder == t.Folder:
		return nil, missing
	case !sameColumns(next, t):
		return nil, types.Errorf("TABLE_OR_VIEW_NOT_FOUND",
			"%s has been dropped, and the table that has its name now has other columns", t.Name)
	}
	return next, nil
}

func sameColumns(a, b *Table) bool {
	return a.Schema().String() == b.Schema().String() && slices.Equal(a.PartitionBy, b.PartitionBy)
}

// Version implements [table.Versioned], for the writes of any process.
func (t *Table) Version(ctx context.Context, scope *table.Scope) (string, error) {
	snapshot, err := scope.Snapshot(ctx, t)
	if err != nil {
		return "", err
	}
	return snapshot.(*folder.Snapshot).Fingerprint(), nil
}

// Sink implements [table.Writable]. It never makes the folder, so a write that races a DROP leaves nothing behind.
func (t *Table) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	retire := func(ctx context.Context, files []storage.Path) error {
		return t.area.withReserve(ctx, func() error { return t.area.retire(ctx, t.Folder, files) })
	}
	files, err := t.files.OwnedSink(insert, commit.Options{MustExist: true, IsDraft: !t.IsNamed(), Dispose: retire})
	if err != nil {
		return nil, err
	}
	sink := *files
	sink.Begin = func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		scope.OnEnd(func() { // It runs once the folder has been released.
			ctx := context.WithoutCancel(ctx)
			t.Written(ctx)
			t.area.Sweep(ctx)
			t.area.Restock(ctx)
		})
		transaction, err := files.Begin(ctx, scope, intent)
		if err == nil {
			err = t.checkNotDropped(ctx, scope)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return transaction, err
		}
		next, err := t.successor(ctx, scope, err)
		if err != nil {
			return nil, err
		}
		nextSink, err := next.Sink(ctx, insert)
		if err != nil {
			return nil, err
		}
		return nextSink.Begin(ctx, scope, intent)
	}
	return &sink, nil
}

// checkNotDropped is for a write that has got its lock. It may have waited for a statement that replaced the table.
func (t *Table) checkNotDropped(ctx context.Context, scope *table.Scope) error {
	isDropped, err := table.Share(scope, droppedKey(t.area.Path(t.Folder)), func() (bool, error) { return t.IsDropped(ctx) })
	if isDropped {
		return fmt.Errorf("%s: %w", t.Name, fs.ErrNotExist)
	}
	return err
}

// Edit implements [table.Editable]. It edits the table's successor, if the table has been replaced.
func (t *Table) Edit(ctx context.Context, scope *table.Scope, insert table.Insert) (table.Editor, error) {
	insert, err := folder.Exactly(insert)
	if err != nil {
		return nil, err
	}
	sink, err := t.Sink(ctx, insert)
	if err != nil {
		return nil, err
	}
	if _, err := sink.Begin(ctx, scope, table.Intent{Mode: table.Append}); err != nil { // The lock comes first.
		return nil, err
	}
	snapshot, err := t.ownSnapshot(ctx, scope)
	if err == nil {
		return snapshot.(*folder.Snapshot).Editor(ctx, sink)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	next, err := t.successor(ctx, scope, err)
	if err != nil {
		return nil, err
	}
	return next.Edit(ctx, scope, insert)
}
