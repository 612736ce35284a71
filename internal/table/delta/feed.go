package delta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// feed is the rows that some versions of a table have changed.
type feed struct {
	table *Table // with the columns that the changes are read as
	start int64
	end   *int64 // nil for the latest version of each statement
}

// changes returns the feed between two moments, which both belong to it. The end may be nil.
func (t *Table) changes(ctx context.Context, start moment, end *moment) (View, error) {
	state, err := t.log.Latest(ctx)
	if err != nil {
		return nil, err
	}
	f := &feed{}
	if f.start, err = t.firstVersionFrom(ctx, start); err != nil {
		return nil, err
	}
	if f.start > state.Version {
		return nil, types.Errorf("DELTA_CDC_START_VERSION_AFTER_LATEST",
			"the changes are to start at version %d, and the latest of %s is %d", f.start, t.root, state.Version)
	}
	if end != nil {
		last, err := t.versionAt(ctx, *end)
		switch {
		case err != nil:
			return nil, err
		case last < f.start:
			return nil, types.Errorf("DELTA_INVALID_CDC_RANGE",
				"the changes are to end at version %d, which is before their start at %d", last, f.start)
		case last < state.Version && state.Mapping() != meta.MapNone: // As in Spark, it has the names of that time.
			if state, err = t.log.At(ctx, last); err != nil {
				return nil, err
			}
		}
		f.end = &last
	}
	f.table = t.defined(state.Definition)
	return f, f.checkNames()
}

func (f *feed) checkNames() error {
	for _, column := range meta.FeedColumns {
		if slices.ContainsFunc(f.table.schema, func(own types.Field) bool { return strings.EqualFold(own.Name, column.Name) }) {
			return types.Errorf("RESERVED_CDC_COLUMNS_ON_WRITE",
				"%s has a column `%s`, which a change feed has too", f.table.root, column.Name)
		}
	}
	return nil
}

// firstVersionFrom returns the first version that was made at a moment or after it.
func (t *Table) firstVersionFrom(ctx context.Context, m moment) (int64, error) {
	if m.time == nil {
		return m.version, nil
	}
	commits, err := t.log.Commits(ctx)
	if err != nil {
		return 0, err
	}
	for _, commit := range commits {
		if !commit.Time.Before(m.time.Truncate(time.Millisecond)) {
			return commit.Version, nil
		}
	}
	return t.log.VersionAt(ctx, *m.time) // It has the error for a time after the last commit.
}

func (f *feed) String() string {
	text := fmt.Sprintf("changes of %s from version %d", f.table, f.start)
	if f.end != nil {
		text += fmt.Sprintf(" to %d", *f.end)
	}
	return text
}

func (f *feed) Schema() types.Schema   { return slices.Concat(f.table.schema, meta.FeedColumns) }
func (f *feed) Declared() types.Schema { return slices.Concat(f.table.Declared(), meta.FeedColumns) }

func (f *feed) With(context.Context, map[string]string, conf.Settings) (View, error) {
	return nil, errTravelInView
}

// Version implements [table.Versioned].
func (f *feed) Version(ctx context.Context, scope *table.Scope) (string, error) {
	version, err := f.table.Version(ctx, scope)
	return f.String() + version, err
}

// Snapshot reads the log's entries of the versions.
func (f *feed) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	latest, err := f.table.state(ctx, scope)
	if err != nil {
		return nil, err
	}
	last := latest.Version
	if f.end != nil {
		last = min(last, *f.end)
	}
	first, err := f.table.log.At(ctx, f.start)
	if err != nil {
		return nil, err
	}
	commits := sync.OnceValues(func() ([]txlog.Commit, error) { return f.table.log.Commits(ctx) })
	definition := first.Definition
	var files []changedFile
	for version := f.start; version <= last; version++ {
		actions, err := f.table.log.Actions(ctx, version)
		if err != nil {
			return nil, err
		}
		before := definition
		if definition, err = f.table.log.DefinitionAfter(definition, actions); err != nil {
			return nil, err
		}
		if version == f.start || definition != before {
			if err := f.check(definition, version); err != nil {
				return nil, err
			}
		}
		commit, err := f.commitOf(version, definition, actions, commits)
		if err != nil {
			return nil, err
		}
		changed, err := f.changedFiles(ctx, commit, actions)
		if err != nil {
			return nil, err
		}
		files = append(files, changed...)
	}
	return f.snapshotOf(files)
}

// commitOf gives a version its time. It asks for all the commits only if it must, as that may read every entry.
func (f *feed) commitOf(
	version int64, definition *meta.Definition, actions []txlog.Action, all func() ([]txlog.Commit, error),
) (txlog.Commit, error) {
	if millis := txlog.Field[int64](txlog.InfoOf(actions), "inCommitTimestamp"); millis != nil && definition.InCommitTimestamps() {
		return txlog.Commit{Version: version, Time: time.UnixMilli(*millis)}, nil
	}
	commits, err := all()
	if err != nil {
		return txlog.Commit{}, err
	}
	i, ok := slices.BinarySearchFunc(commits, version, func(c txlog.Commit, v int64) int { return cmp.Compare(c.Version, v) })
	if !ok {
		return txlog.Commit{}, types.Errorf("DELTA_MISSING_CHANGE_DATA",
			"the log of %s no longer has version %d", f.table.root, version)
	}
	return commits[i], nil
}

// check fails unless a version with some definition has recorded its changes, and they fit the feed's columns.
func (f *feed) check(definition *meta.Definition, version int64) error {
	if !definition.KeepsFeed() {
		return types.Errorf("DELTA_MISSING_CHANGE_DATA", "%s did not record its changes at version %d; "+
			"it does so from when its property delta.enableChangeDataFeed is set to true", f.table.root, version)
	}
	change := breakingChange(definition, f.table.definition, true)
	if change == "" {
		return nil
	}
	class := "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE"
	if version == f.start {
		class = "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA"
	}
	return types.Errorf(class, "the changes of %s at version %d do not fit the columns that are read: %s; "+
		"read the versions before and after that apart", f.table.root, version, change)
}
