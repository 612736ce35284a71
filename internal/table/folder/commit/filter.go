package commit

import (
	"context"
	"errors"
	"io/fs"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Filter tells which files the records of unfinished writes hide. It reads each
// record once, so make it after listing the files. The zero value is ready.
// On a remote storage it knows only the records that [Filter.Fetch] has read.
type Filter struct {
	read, hidden, emptied map[storage.Path]bool

	signs  map[storage.Path][]storage.Info // of each remote folder that has been listed
	wanted map[storage.Path]bool           // the remote folders whose records count; true if one must be readable
}

// Hides reports whether a file that was found below root is not part of the data.
// The record may lie in any folder up to root, or up to its [Top].
func (f *Filter) Hides(ctx context.Context, file, root storage.Path) (bool, error) {
	if err := f.load(ctx, file.Parent(), root); err != nil {
		return false, err
	}
	for ; len(f.hidden) > 0 && !file.IsTop(); file = file.Parent() { // A hidden link may lead to a folder.
		if f.hidden[file] {
			return true, nil
		}
	}
	return false, nil
}

// HidesEmpty is Hides for a folder below root that has no file that counts.
func (f *Filter) HidesEmpty(ctx context.Context, folder, root storage.Path) (bool, error) {
	err := f.load(ctx, folder.Parent(), root)
	return f.emptied[folder], err
}

// load reads the records of a local folder and of those above it.
func (f *Filter) load(ctx context.Context, folder, root storage.Path) error {
	if f.read[folder] || folder.IsRemote() {
		return nil
	}
	set(&f.read, folder, true)
	r, err := readRecord(ctx, folder)
	switch {
	case isAbove(folder, root) && errors.Is(err, fs.ErrPermission): // It lies outside gosql.files.root.
		return nil
	case err != nil:
		return err
	case r != nil:
		f.apply(folder, r)
	}
	if isOutermost(folder, root) {
		return nil
	}
	return f.load(ctx, folder.Parent(), root)
}

func (f *Filter) apply(folder storage.Path, r *record) {
	for _, name := range r.Hidden {
		set(&f.hidden, folder.Join(name), true)
	}
	for _, name := range r.emptied() {
		set(&f.emptied, folder.Join(name), true)
	}
}

func set[V any](values *map[storage.Path]V, path storage.Path, value V) {
	if *values == nil {
		*values = map[storage.Path]V{}
	}
	(*values)[path] = value
}

func isAbove(folder, root storage.Path) bool { return len(folder.Name) < len(root.Name) }

// isOutermost reports whether no record above a folder bears on the files below root.
func isOutermost(folder, root storage.Path) bool {
	return folder.IsTop() || len(folder.Name) <= len(root.Name) && folder == Top(folder)
}
