// Package delta is Delta Lake tables: Parquet files, and a log that says which of them count. It is not offered to
// users and may change.
package delta

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/types"
)

// Name is what the format is called.
const Name = "delta"

// Table is a Delta table with the columns that it had at one version. Each statement reads its latest files as those.
type Table struct {
	root       storage.Path
	source     format.Source
	log        *txlog.Log
	definition *meta.Definition
	schema     types.Schema
	format     format.Format
	latest     atomic.Pointer[Snapshot] // nil until it has been read
	successor  atomic.Pointer[Table]    // what Current gave last, if that was another
}

// IsRemote implements [table.Remote].
func (t *Table) IsRemote() bool { return t.root.IsRemote() }

// defined returns the table of the same log that has the columns of a definition.
func (t *Table) defined(definition *meta.Definition) *Table {
	if definition == t.definition {
		return t
	}
	schema := cast.StoredColumns(definition.Schema())
	return &Table{
		root: t.root, source: t.source, log: t.log,
		definition: definition, schema: schema, format: newFormat(t.source, definition),
	}
}

// newFormat reads the columns of a definition that are no partition columns, and then some more by their names.
func newFormat(source format.Source, definition *meta.Definition, more ...parquet.Stored) format.Format {
	mapping := parquet.Mapping{ByID: definition.Mapping() == meta.MapByID}
	for i, column := range storedAs(definition.Fields) {
		if !isPartition(definition, i) {
			mapping.Columns = append(mapping.Columns, column)
		}
	}
	mapping.Columns = append(mapping.Columns, more...)
	return parquet.NewMapped(source, mapping)
}

func storedAs(fields []meta.Field) (stored []parquet.Stored) {
	for _, f := range fields {
		stored = append(stored, parquet.Stored{Name: f.PhysicalName, ID: f.ID, Parts: storedAs(f.Parts)})
	}
	return stored
}

func (t *Table) String() string { return Name + " " + t.root.String() }

// Schema has every column nullable, as nothing holds the files of other writers to NOT NULL.
func (t *Table) Schema() types.Schema { return t.schema }

// Log returns the table's log.
func (t *Table) Log() *txlog.Log { return t.log }

// Root returns the table's folder.
func (t *Table) Root() storage.Path { return t.root }

// Definition returns what the table's columns were taken from.
func (t *Table) Definition() *meta.Definition { return t.definition }

// Declared implements [View].
func (t *Table) Declared() types.Schema { return t.definition.Schema() }

// MetadataColumn implements [table.Described].
func (t *Table) MetadataColumn() types.Field { return fileset.MetadataColumn(t.format) }

// Current implements [table.Evolving]. It returns a *Table.
func (t *Table) Current(ctx context.Context) (table.Table, error) {
	state, err := t.latestState(ctx)
	if err != nil {
		return nil, err
	}
	if next := t.successor.Load(); next != nil && next.definition == state.Definition {
		return next, nil
	}
	next := t.defined(state.Definition)
	if next != t {
		t.successor.Store(next)
		t.latest.Store(nil)
	}
	return next, nil
}

func (t *Table) latestState(ctx context.Context) (*txlog.State, error) {
	state, err := t.log.Latest(ctx)
	return state, t.unlessAbsent(ctx, err)
}

// unlessAbsent gives the log's error for a folder without a table the class that Spark has for it.
func (t *Table) unlessAbsent(ctx context.Context, err error) error {
	if !errors.Is(err, txlog.ErrNoTable) {
		return err
	}
	if exists, failure := t.root.Exists(ctx); failure == nil && !exists {
		return types.Errorf("PATH_NOT_FOUND", "%s does not exist: %w", t.root, txlog.ErrNoTable)
	}
	return types.Errorf("DELTA_TABLE_NOT_FOUND", "%s has no entries in %s: %w", t.root, txlog.Folder, txlog.ErrNoTable)
}

type stateKey storage.Path

// state returns the one state that a statement sees of the table, however often it names it.
func (t *Table) state(ctx context.Context, scope *table.Scope) (*txlog.State, error) {
	return table.Share(scope, stateKey(t.root), func() (*txlog.State, error) { return t.latestState(ctx) })
}

// Version implements [table.Versioned], for the writes of any program.
func (t *Table) Version(ctx context.Context, scope *table.Scope) (string, error) {
	state, err := t.state(ctx, scope)
	if err != nil {
		return "", err
	}
	return t.versionOf(state), nil
}

// versionOf tells apart even the tables that have followed each other in one folder, and the columns that one
// version is read with.
func (t *Table) versionOf(state *txlog.State) string {
	return fmt.Sprintf("%s@%d%s", state.ID, state.Version, t.definition.SchemaString)
}

// Snapshot returns a [*Snapshot] of the latest version. It fails if that no longer has the table's columns.
func (t *Table) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	state, err := t.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	if latest := t.latest.Load(); latest != nil && latest.state == state {
		return latest, nil
	}
	if err := t.checkUnchanged(state); err != nil {
		return nil, err
	}
	s, err := t.snapshotOf(state, state.Files, false)
	if err != nil {
		return nil, err
	}
	t.latest.Store(s)
	return s, nil
}

// checkUnchanged fails unless the files of a state can be read as the table's columns.
func (t *Table) checkUnchanged(state *txlog.State) error {
	if change := breakingChange(t.definition, state.Definition, false); change != "" {
		return types.Errorf("DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS",
			"the table at %s has changed since the query was made: %s; make the query or the DataFrame again", t.root, change)
	}
	return nil
}
