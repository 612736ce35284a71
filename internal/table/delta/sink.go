package delta

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// sink is a table, or the folder of one to come, with the options that every write has.
type sink struct {
	table.Sink
	table  *Table // which has no columns if it may not exist yet
	root   storage.Path
	source format.Source

	maxRows      int64 // of a file; 0 or less for no limit
	userMetadata string
	// appID is empty unless the write is to happen only once for appVersion.
	appID      string
	appVersion int64
}

// undefined returns a table that has not been looked at, and need not exist.
func undefined(root storage.Path, settings conf.Settings) *Table {
	source, _ := format.NewSource(nil, settings, nil) // Only an option can be wrong.
	return &Table{root: root, source: source, log: txlog.Open(root, source)}
}

// newSink returns a sink whose transactions start from what plan gives.
func newSink(t *Table, source format.Source, plan func(context.Context, table.Intent) (outline, error)) (*sink, error) {
	s := &sink{table: t, root: t.root, source: source}
	s.Location, s.Settings = t.root.String(), logSettings
	s.maxRows, s.Dynamic = rolling.ReadOptions(source)
	s.userMetadata = source.Options.String("userMetadata", conf.DeltaUserMetadata.Get(source.Settings))
	s.Begin = func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		o, err := plan(ctx, intent)
		if err != nil {
			return nil, err
		}
		return s.start(ctx, scope, intent, o)
	}
	source.Options.Only("dataChange", "true")
	return s, cmp.Or(t.root.CheckWritable(), s.readApplication())
}

// readApplication takes txnAppId and txnVersion from the options, or if those have neither, from the settings.
func (s *sink) readApplication() error {
	id, version := s.source.Options.String("txnAppId", ""), s.source.Options.String("txnVersion", "")
	if id == "" && version == "" {
		id, version = conf.DeltaAppID.Get(s.source.Settings), conf.DeltaAppVersion.Get(s.source.Settings)
	}
	if (id == "") != (version == "") {
		return types.Errorf("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS", "txnAppId and txnVersion must be given together")
	}
	number, err := strconv.ParseUint(version, 10, 63)
	if err != nil && version != "" {
		return types.Errorf("DELTA_ILLEGAL_OPTION", "txnVersion takes a whole number from 0 on, not %q", version)
	}
	s.appID, s.appVersion = id, int64(number)
	return nil
}

// admit refuses or skips a write to a table before it has made any file.
func (s *sink) admit(base *txlog.State) error {
	if done, ok := base.Txns[s.appID]; ok && s.appID != "" && done.Version >= s.appVersion {
		return table.ErrSkipped
	}
	return base.CheckWrite()
}

func (s *sink) isOwnTable(t table.Table) bool {
	other, ok := t.(*Table)
	return ok && local.Real(other.Root()).String() == local.Real(s.root).String()
}

// Sink implements [table.Writable]. Its rows must have been made for the columns that the table has when they are written.
func (t *Table) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	s, err := newSaver(t, insert.Options, insert.Settings)
	if err != nil {
		return nil, err
	}
	s.known, s.PartitionBy = t.Definition(), t.Definition().PartitionColumns
	return &s.Sink, nil
}

// NewDefiningSink returns a sink whose commit gives a table a definition, and the rows that are written in place of
// any that it has. The base is the state that is replaced, or nil for a new table.
func NewDefiningSink(
	root storage.Path, base *txlog.State, definition *meta.Definition, operation table.Operation,
	options map[string]string, settings conf.Settings,
) (*table.Sink, error) {
	o := outline{base: base, definition: definition, operation: operation}
	if base != nil {
		o.replaced, o.reads = base.Files, []func(*txlog.Add) bool{anyFile}
	}
	s, err := newFixedSink(undefined(root, settings), o, options, settings)
	if err != nil {
		return nil, err
	}
	return &s.Sink, nil
}

// rewritingSink returns a sink whose commit puts what is written in place of some files that have the same rows.
func (t *Table) rewritingSink(
	state *txlog.State, files []*txlog.Add, operation table.Operation, settings conf.Settings,
) (*table.Sink, error) {
	o := outline{base: state, definition: state.Definition, operation: operation, replaced: files, rearranges: true}
	s, err := newFixedSink(t, o, nil, settings)
	if err != nil {
		return nil, err
	}
	s.appID = "" // The settings are for writes that change rows.
	return &s.Sink, nil
}

func newFixedSink(t *Table, o outline, options map[string]string, settings conf.Settings) (*sink, error) {
	source, err := format.NewSource(options, settings, nil)
	if err != nil {
		return nil, err
	}
	source.Options.Allow("mergeSchema", "overwriteSchema") // The definition is given.
	if o.base == nil {
		source.Options.Allow(ReplaceWhere)
	}
	s, err := newSink(t, source, func(context.Context, table.Intent) (outline, error) { return o, nil })
	s.PartitionBy, s.Dynamic = o.definition.PartitionColumns, false
	return s, err
}

// Find returns the latest state of the table in a folder, or nil if there is none.
func Find(ctx context.Context, root storage.Path, settings conf.Settings) (*txlog.State, error) {
	state, err := undefined(root, settings).log.Latest(ctx)
	if errors.Is(err, txlog.ErrNoTable) {
		return nil, nil
	}
	return state, err
}
