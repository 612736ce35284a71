package delta

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/types"
)

// Vacuum is a search for the files that no version of a table needs any more, within a time of retention.
type Vacuum struct {
	table      *Table
	retention  time.Duration
	cutoff     time.Time // What was written or removed after it stays.
	parameters map[string]string
	state      *txlog.State // the one that the garbage has been checked against

	listed  map[storage.Path]bool // the plain files, of any age
	garbage []garbageFile
	folders [][]visitedFolder // by depth, the deepest first
}

type garbageFile struct {
	path storage.Path
	fingerprint
}

// fingerprint is the same under all the names of a file.
type fingerprint struct {
	size, modified int64
	identity       string
}

func fingerprintOf(info storage.Info) fingerprint {
	return fingerprint{info.Size, info.Modified.UnixNano(), info.Identity}
}

type visitedFolder struct {
	path  storage.Path
	isOld bool
}

// PlanVacuum finds the garbage, and changes nothing. Without retain, the table's own retention counts.
func (t *Table) PlanVacuum(ctx context.Context, retain *time.Duration, settings conf.Settings) (*Vacuum, error) {
	state, err := t.log.Latest(ctx)
	if err != nil {
		return nil, err
	}
	if err := state.CheckWrite(); err != nil { // A feature that we lack may keep files of its own.
		return nil, err
	}
	v := &Vacuum{table: t, listed: map[storage.Path]bool{}}
	if err := v.setRetention(state, retain, conf.DeltaRetentionCheck.Get(settings)); err != nil {
		return nil, err
	}
	if err := v.visit(ctx, []visitedFolder{{path: t.root}}, state); err != nil {
		return nil, err
	}
	if state, err = t.log.Latest(ctx); err != nil { // What was committed during the listing stays.
		return nil, err
	}
	return v, v.spare(ctx, state)
}

func (v *Vacuum) setRetention(state *txlog.State, retain *time.Duration, isChecked bool) error {
	usual, err := state.FileRetention()
	if err != nil {
		return err
	}
	v.retention = usual
	v.parameters = map[string]string{
		"retentionCheckEnabled": strconv.FormatBool(isChecked),
		txlog.DefaultRetention:  strconv.FormatInt(usual.Milliseconds(), 10),
	}
	if retain != nil {
		v.retention = *retain
		v.parameters[txlog.SpecifiedRetention] = strconv.FormatInt(retain.Milliseconds(), 10)
	}
	v.cutoff = time.Now().Add(-v.retention)
	switch {
	case v.retention < 0:
		return types.Errorf("DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE", "VACUUM cannot RETAIN less than 0 hours")
	case v.retention < usual && isChecked:
		return types.Errorf("DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT",
			"%s keeps removed files for %g hours, and to RETAIN less could delete files that a running query or write needs; "+
				"if none is running, SET %s=false first", v.table.Root(), usual.Hours(), conf.DeltaRetentionCheck.Name)
	}
	return nil
}

// visit notes the old files of some folders and those below them. It follows no link, and leaves another table alone.
func (v *Vacuum) visit(ctx context.Context, folders []visitedFolder, state *txlog.State) error {
	entries := make([][]storage.Info, len(folders))
	if err := storage.Each(ctx, v.table.root, fileset.All(len(folders)), func(ctx context.Context, i int) (err error) {
		entries[i], err = folders[i].path.Entries(ctx)
		return storage.UnlessMissing(err)
	}); err != nil {
		return err
	}
	var below []visitedFolder
	for i, folder := range folders {
		isLog := func(entry storage.Info) bool { return entry.Name == txlog.Folder }
		if folder.path == v.table.root || !slices.ContainsFunc(entries[i], isLog) {
			below = append(below, v.note(folder.path, entries[i], state)...)
		}
	}
	if below == nil {
		return nil
	}
	err := v.visit(ctx, below, state)
	v.folders = append(v.folders, below)
	return err
}

// note takes in the files among a folder's entries, and returns the folders.
func (v *Vacuum) note(folder storage.Path, entries []storage.Info, state *txlog.State) (folders []visitedFolder) {
	for _, entry := range entries {
		path, isOld := folder.Join(entry.Name), entry.Modified.Before(v.cutoff)
		switch {
		case isHidden(entry.Name, state):
		case entry.Kind == storage.Folder:
			folders = append(folders, visitedFolder{path, isOld && path.HasFolders()})
		case entry.Kind == storage.File:
			if v.listed[path] = true; isOld {
				v.garbage = append(v.garbage, garbageFile{path, fingerprintOf(entry)})
			}
		}
	}
	return folders
}

// isHidden reports whether a name is that of the log, or of something else that is no data.
func isHidden(name string, state *txlog.State) bool {
	isPartition := func(column int) bool { return strings.HasPrefix(name, state.Fields[column].PhysicalName+"=") }
	return (name[0] == '.' || name[0] == '_') && name != "_change_data" && !slices.ContainsFunc(state.Partitions(), isPartition)
}

// spare takes out of the garbage what a state needs, and whatever no writer of Delta tables could have left.
func (v *Vacuum) spare(ctx context.Context, state *txlog.State) error {
	removals, err := v.removals(ctx, state)
	if err != nil {
		return err
	}
	needed, expired := v.table.newFileSet(), v.table.newFileSet()
	for _, add := range state.Files {
		needed.add(add.Path, add.DeletionVector)
	}
	for _, r := range removals {
		if r.DeletionTimestamp > v.cutoff.UnixMilli() {
			needed.add(r.Path, r.DeletionVector)
		} else {
			expired.add(r.Path, r.DeletionVector)
		}
	}
	if needed.err != nil {
		return needed.err
	}
	v.state = state
	v.garbage = slices.DeleteFunc(v.garbage, func(f garbageFile) bool {
		name := f.path.Base()
		isData := strings.HasSuffix(name, ".parquet") || strings.HasPrefix(name, "deletion_vector_") || expired.paths[f.path]
		return !isData || needed.paths[f.path]
	})
	return v.spareAliased(ctx, needed)
}

// spareAliased takes out of the garbage the files that are needed under another name, such as through a link.
func (v *Vacuum) spareAliased(ctx context.Context, needed *fileSet) error {
	if len(v.garbage) == 0 {
		return nil
	}
	aliased := map[fingerprint]bool{}
	for path := range needed.paths {
		if v.listed[path] {
			continue
		}
		info, err := path.Stat(ctx)
		if err == nil {
			aliased[fingerprintOf(info)] = true
		}
		if err := cmp.Or(ctx.Err(), storage.UnlessMissing(err)); err != nil {
			return err
		}
	}
	v.garbage = slices.DeleteFunc(v.garbage, func(f garbageFile) bool { return aliased[f.fingerprint] })
	return nil
}

// removals returns a state's tombstones. If the retention outlasts those, the older ones come from the commits.
func (v *Vacuum) removals(ctx context.Context, state *txlog.State) ([]*txlog.Remove, error) {
	usual, err := state.FileRetention()
	if err != nil || v.retention <= usual {
		return state.Tombstones, err
	}
	commits, err := v.table.log.Commits(ctx)
	if err != nil {
		return nil, err
	}
	removals := slices.Clip(state.Tombstones)
	for _, commit := range commits {
		if commit.Time.Before(v.cutoff) {
			continue
		}
		actions, err := v.table.log.Actions(ctx, commit.Version)
		if err != nil {
			return nil, err
		}
		for _, a := range actions {
			if a.Remove != nil {
				removals = append(removals, a.Remove)
			}
		}
	}
	return removals, nil
}

// Garbage returns the files that Run would delete.
func (v *Vacuum) Garbage() []string {
	paths := make([]string, len(v.garbage))
	for i, f := range v.garbage {
		paths[i] = f.path.String()
	}
	slices.Sort(paths)
	return paths
}

// Run deletes the garbage, between two commits that record it. A write that is committed before the
// first keeps its files, and one of ours that comes after it fails if it might have lost any.
func (v *Vacuum) Run(ctx context.Context) error {
	var bytes int64
	for _, f := range v.garbage {
		bytes += f.size
	}
	metrics := map[string]int64{"numFilesToDelete": int64(len(v.garbage)), "sizeOfDataToDelete": bytes}
	version, err := v.record(ctx, table.Operation{Name: txlog.VacuumStart, Parameters: v.parameters, Metrics: metrics})
	if err != nil {
		return err
	}
	state, err := v.table.log.At(ctx, version)
	if err != nil {
		return err
	}
	if err := v.spare(ctx, state); err != nil {
		return err
	}
	if err := v.delete(ctx); err != nil {
		return err
	}
	if v.state, err = v.table.log.Latest(ctx); err != nil {
		return err
	}
	metrics = map[string]int64{"numDeletedFiles": int64(len(v.garbage)), "numVacuumedDirectories": int64(len(slices.Concat(v.folders...)) + 1)}
	_, err = v.record(ctx, table.Operation{Name: "VACUUM END", Parameters: map[string]string{"status": "COMPLETED"}, Metrics: metrics})
	return err
}

func (v *Vacuum) record(ctx context.Context, operation table.Operation) (version int64, err error) {
	return v.table.log.Commit(ctx, txlog.Proposal{Base: v.state, Operation: operation})
}

// delete removes the folders that it empties too, since the name of a partition is data.
func (v *Vacuum) delete(ctx context.Context) error {
	root := v.table.root
	var thinned sync.Map // the folders that have lost something
	err := storage.Each(ctx, root, v.garbage, func(ctx context.Context, f garbageFile) error {
		err := ctx.Err()
		if !root.IsRemote() { // Hadoop leaves checksums on a local disk.
			err = errors.Join(err, storage.UnlessMissing(f.path.Parent().Join("."+f.path.Base()+".crc").Delete(ctx)))
		}
		thinned.Store(f.path.Parent(), true)
		return cannotDelete(f.path, errors.Join(err, storage.UnlessMissing(f.path.Delete(ctx))))
	})
	for i := 0; i < len(v.folders) && err == nil; i++ {
		err = storage.Each(ctx, root, v.folders[i], func(ctx context.Context, f visitedFolder) error {
			if _, isThinned := thinned.Load(f.path); !f.isOld && !isThinned {
				return nil
			}
			err := storage.UnlessMissing(f.path.Delete(ctx))
			if errors.Is(err, fs.ErrExist) { // The folder is not empty.
				return nil
			}
			thinned.Store(f.path.Parent(), true)
			return cannotDelete(f.path, err)
		})
	}
	if err != nil {
		return err
	}
	return cannotDelete(root, v.abortUploads(ctx))
}

// abortUploads ends the old uploads that killed writers of ours have left, if we may.
func (v *Vacuum) abortUploads(ctx context.Context) error {
	store, ok := v.table.root.Storage.(storage.Uploader)
	if !ok {
		return nil
	}
	var old []storage.Pending
	for upload, err := range store.Uploads(ctx, v.table.root.Name) {
		if errors.Is(err, fs.ErrPermission) {
			return nil
		} else if err != nil {
			return err
		}
		isOld := v.retention == 0 || !upload.Started.IsZero() && upload.Started.Before(v.cutoff) // Some stores tell no time.
		if isOld && strings.Contains(path.Base(upload.Name), "-gosql.") {
			old = append(old, upload)
		}
	}
	return storage.Each(ctx, v.table.root, old, store.AbortUpload)
}

func cannotDelete(path storage.Path, err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("TASK_WRITE_FAILED", "VACUUM cannot delete %s: %w", path, storage.CauseAt(path.String(), err))
}
