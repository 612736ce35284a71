package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Change is what one commit does. Its names are slash-separated paths below the folder.
type Change struct {
	Add    []Addition
	Remove []string // files
	// A folder that loses its last file is deleted, and so are those in DropFolders
	// if they are empty, unless KeepFolders has them. Those are made if need be.
	DropFolders, KeepFolders []string
}

// Addition gives a staged file a name that no file has had.
type Addition struct {
	File Staged
	Name string
}

// ErrCommitted marks a failure that came after the change had taken effect.
var ErrCommitted = errors.New("the new data is committed, but the folder may not be tidy until the next write")

// Commit makes a change. If it fails, the data is as it was, unless the error is [ErrCommitted].
func (f *Folder) Commit(ctx context.Context, change Change) error {
	added := make([]string, len(change.Add))
	for i, a := range change.Add {
		added[i] = a.Name
	}
	if err := f.checkFolders(ctx, slices.Concat(parents(added), change.KeepFolders)); err != nil {
		return err
	}
	defer fenceReaders(ctx, f.path).Release()
	r, err := f.publish(ctx, change, added)
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		if r, unreadable := readRecord(ctx, f.path); unreadable == nil {
			_ = f.settle(ctx, r, nil) // Otherwise Release or the next write does it.
		}
		return err
	}
	if err := f.finish(ctx, r, change, added); err != nil {
		return fmt.Errorf("%w: %w", ErrCommitted, err)
	}
	return nil
}

// checkFolders refuses to write through a link, which could lead anywhere.
func (f *Folder) checkFolders(ctx context.Context, folders []string) error {
	for _, name := range withAncestors(folders) {
		info, err := f.path.Join(name).Lstat(ctx)
		if err == nil && info.Kind != storage.Folder {
			return fmt.Errorf("%s is a file or a link, where a partition's folder must be", name)
		}
		if err := storage.UnlessMissing(err); err != nil {
			return err
		}
	}
	return nil
}

// publish takes a change up to the step that makes it count, and returns the record that it leaves, if any.
func (f *Folder) publish(ctx context.Context, change Change, added []string) (*record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(added) <= 1 && len(change.Remove) == 0 { // One rename is all or nothing by itself.
		return nil, f.moveIn(ctx, change.Add)
	}
	if err := f.withdrawMarkers(ctx, change.Remove); err != nil {
		return nil, err
	}
	if len(added) > 0 {
		if err := f.putRecord(ctx, &record{Hidden: added}); err != nil {
			return nil, err
		}
		if err := f.path.SyncFolder(ctx); err != nil {
			return nil, err
		}
		if err := f.moveIn(ctx, change.Add); err != nil {
			return nil, err
		}
		if err := errors.Join(f.sync(ctx, added), ctx.Err()); err != nil {
			return nil, err
		}
	}
	committed := &record{Committed: true, Hidden: change.Remove}
	return committed, f.putRecord(ctx, committed)
}

// finish tidies up after a change that counts.
func (f *Folder) finish(ctx context.Context, r *record, change Change, added []string) error {
	for _, name := range change.KeepFolders {
		if err := f.path.Join(name).MakeFolders(ctx); err != nil {
			return err
		}
	}
	if r == nil {
		if err := errors.Join(f.mark(ctx), f.sync(ctx, added)); err != nil {
			return err
		}
	} else if err := f.settle(ctx, r, change.KeepFolders); err != nil {
		return err
	}
	f.prune(ctx, change.DropFolders, change.KeepFolders)
	return nil
}

// withdrawMarkers takes away what tells other programs that the folder is whole, since for a while it is not.
// The folder's own marker waits in the staging folder, so that it can come back if the change is undone.
func (f *Folder) withdrawMarkers(ctx context.Context, removed []string) error {
	if _, err := f.nextStaged(ctx); err != nil {
		return err
	}
	if err := f.path.Join(Marker).Rename(ctx, f.path.Join(stagingName, Marker)); storage.UnlessMissing(err) != nil {
		return err
	}
	for _, name := range removed {
		if path.Base(name) != Marker {
			continue
		}
		if err := f.path.Join(name).Delete(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

// mark makes the marker, unless it is there.
func (f *Folder) mark(ctx context.Context) error {
	err := f.path.Join(Marker).WriteAll(ctx, nil, storage.Usual)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (f *Folder) moveIn(ctx context.Context, additions []Addition) error {
	made := map[storage.Path]bool{f.path: true}
	for _, a := range additions {
		to := f.path.Join(a.Name)
		if err := f.makeFolders(ctx, to.Parent(), made); err != nil {
			return err
		}
		if err := a.File.path.Rename(ctx, to); err != nil {
			return err
		}
	}
	return nil
}

// makeFolders syncs nothing, since a commit syncs each folder once when all its files are in.
func (f *Folder) makeFolders(ctx context.Context, folder storage.Path, made map[storage.Path]bool) error {
	if made[folder] {
		return nil
	}
	made[folder] = true
	if err := f.makeFolders(ctx, folder.Parent(), made); err != nil {
		return err
	}
	if err := folder.MakeFolder(ctx); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// putRecord replaces the folder's record in one step.
func (f *Folder) putRecord(ctx context.Context, r *record) error {
	r.Version = version
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	draft, err := f.nextStaged(ctx)
	if err != nil {
		return err
	}
	if err := draft.WriteAll(ctx, data, storage.Usual); err != nil {
		return err
	}
	return draft.Rename(ctx, f.path.Join(recordName))
}

// sync makes the presence or absence of some files outlast a power cut.
func (f *Folder) sync(ctx context.Context, files []string) error {
	for _, name := range append(withAncestors(parents(files)), ".") {
		if err := f.path.Join(name).SyncFolder(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

func parents(files []string) []string {
	folders := make([]string, len(files))
	for i, name := range files {
		folders[i] = path.Dir(name)
	}
	return folders
}

// withAncestors returns some folders and those above them, each once and after its parent. It leaves out ".".
func withAncestors(folders []string) []string {
	all := map[string]bool{}
	for _, name := range folders {
		for name = path.Clean(name); name != "." && !all[name]; name = path.Dir(name) {
			all[name] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}
