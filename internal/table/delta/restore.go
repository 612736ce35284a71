package delta

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// Restored is the row that RESTORE gives.
type Restored struct {
	Bytes         int64 `gosql:"table_size_after_restore"`
	Files         int64 `gosql:"num_of_files_after_restore"`
	RemovedFiles  int64 `gosql:"num_removed_files"`
	RestoredFiles int64 `gosql:"num_restored_files"`
	RemovedBytes  int64 `gosql:"removed_files_size"`
	RestoredBytes int64 `gosql:"restored_files_size"`
}

// restoreClasses has the classes that RESTORE gives to the errors of time travel.
var restoreClasses = map[string]string{
	"DELTA_VERSION_NOT_FOUND":                       "DELTA_CANNOT_RESTORE_TABLE_VERSION",
	"DELTA_TIMESTAMP_GREATER_THAN_COMMIT":           "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER",
	"DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION": "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER",
}

// Restore commits a new version that has the rows, columns and properties of an earlier one.
// The options name that one as a reader's do, with versionAsOf or timestampAsOf.
func (t *Table) Restore(ctx context.Context, options map[string]string, settings conf.Settings) (Restored, error) {
	view, err := t.With(ctx, options, settings)
	if refusal, ok := errors.AsType[*types.Error](err); ok && restoreClasses[refusal.Class] != "" {
		err = types.Errorf(restoreClasses[refusal.Class], "%s", refusal.Message)
	}
	if err != nil {
		return Restored{}, err
	}
	then := view.(past).snapshot.state
	now, err := t.log.Latest(ctx)
	if err != nil {
		return Restored{}, err
	}
	restored, removed := filesOnlyIn(then, now), filesOnlyIn(now, then)
	if err := t.checkStillThere(ctx, restored, then.Version); err != nil {
		return Restored{}, err
	}
	actions := restoreDefinition(now, then)
	for _, add := range removed {
		actions = append(actions, txlog.Action{Remove: txlog.Removal(add, time.Now(), true)})
	}
	for _, add := range restored {
		again := *add
		again.DataChange = true
		actions = append(actions, txlog.Action{Add: &again})
	}
	r := Restored{
		Files: int64(len(then.Files)), Bytes: sizeOf(then.Files),
		RemovedFiles: int64(len(removed)), RemovedBytes: sizeOf(removed),
		RestoredFiles: int64(len(restored)), RestoredBytes: sizeOf(restored),
	}
	parameters := map[string]string{"version": strconv.FormatInt(then.Version, 10)}
	operation := table.Operation{Name: "RESTORE", Parameters: parameters, Metrics: map[string]int64{
		"numOfFilesAfterRestore": r.Files, "tableSizeAfterRestore": r.Bytes,
		"numRemovedFiles": r.RemovedFiles, "removedFilesSize": r.RemovedBytes,
		"numRestoredFiles": r.RestoredFiles, "restoredFilesSize": r.RestoredBytes,
	}}
	_, err = t.log.Commit(ctx, txlog.Proposal{Base: now, Actions: actions, Operation: operation, Read: txlog.Reads{Any: true}})
	return r, err
}

// filesOnlyIn returns the files of a state that another lacks, or has with other deleted rows.
func filesOnlyIn(state, other *txlog.State) []*txlog.Add {
	key := func(add *txlog.Add) [2]string { return [2]string{txlog.PathKey(add.Path), add.DeletionVector.ID()} }
	shared := make(map[[2]string]bool, len(other.Files))
	for _, add := range other.Files {
		shared[key(add)] = true
	}
	return slices.DeleteFunc(slices.Clone(state.Files), func(add *txlog.Add) bool { return shared[key(add)] })
}

func (t *Table) checkStillThere(ctx context.Context, files []*txlog.Add, version int64) error {
	needed := t.newFileSet()
	for _, add := range files {
		needed.add(add.Path, add.DeletionVector)
	}
	if needed.err != nil {
		return needed.err
	}
	return storage.Each(ctx, t.root, slices.Collect(maps.Keys(needed.paths)), func(ctx context.Context, path storage.Path) error {
		_, err := path.Stat(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			return types.Errorf("FAILED_READ_FILE.FILE_NOT_EXIST",
				"version %d cannot be restored, since its file %s is gone, as after a VACUUM", version, path)
		}
		return err
	})
}

// restoreDefinition returns the actions that give a table an earlier definition.
func restoreDefinition(now, then *txlog.State) (actions []txlog.Action) {
	protocol, metadata := now.Restored(then.Definition)
	if !protocol.Equal(now.Protocol) {
		actions = append(actions, txlog.Action{Protocol: &protocol})
	}
	if !reflect.DeepEqual(metadata, now.Metadata) {
		actions = append(actions, txlog.Action{Metadata: &metadata})
	}
	// The clustering columns must be among the columns.
	was, had := then.Domains[clusteringDomain]
	if is := now.Domains[clusteringDomain]; is != was {
		was.Domain, was.Removed = clusteringDomain, !had
		actions = append(actions, txlog.Action{Domain: &was})
	}
	return actions
}
