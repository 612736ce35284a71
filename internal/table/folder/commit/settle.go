package commit

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
)

// settleLeftover settles the record of a commit that was cut short, if there is one.
func (f *locked) settleLeftover(ctx context.Context) error {
	r, err := readRecord(ctx, f.path)
	if err != nil {
		return err
	}
	return f.settle(ctx, r)
}

// settle removes what a record hides, puts the marker back, and drops the record, which may be nil.
func (f *locked) settle(ctx context.Context, r *record) error {
	if r != nil {
		if err := f.removeHidden(ctx, r); err != nil {
			return err
		}
	}
	if err := f.returnMarker(ctx, r != nil && r.Committed); err != nil || r == nil {
		return err
	}
	return f.path.Join(recordName).Delete(ctx)
}

func (f *locked) removeHidden(ctx context.Context, r *record) error {
	if err := f.path.SyncFolder(ctx); err != nil { // Nothing may go before the record is sure to stay.
		return err
	}
	gone := slices.Concat(r.Hidden, r.Drop)
	if len(gone) == 0 {
		return nil
	}
	if _, _, err := f.findFolders(ctx, slices.Concat(parents(r.Hidden), r.Drop)); err != nil {
		return err
	}
	remove := Delete
	if r.Committed && f.options.Dispose != nil {
		remove = f.options.Dispose
	}
	if err := remove(ctx, f.paths(r.Hidden)); err != nil {
		return err
	}
	if err := f.prune(ctx, r.emptied()); err != nil {
		return err
	}
	return f.sync(ctx, gone)
}

// Delete deletes those of some files in one storage that are there.
func Delete(ctx context.Context, files []storage.Path) error {
	if len(files) == 0 {
		return nil
	}
	return storage.Each(ctx, files[0], files, func(ctx context.Context, file storage.Path) error {
		return storage.UnlessMissing(file.Delete(ctx))
	})
}

// paths returns the paths of some names in the folder.
func (f place) paths(names []string) []storage.Path {
	paths := make([]storage.Path, len(names))
	for i, name := range names {
		paths[i] = f.path.Join(name)
	}
	return paths
}

// prune deletes the empty ones among some folders, each before its parent.
func (f place) prune(ctx context.Context, folders []string) error {
	for _, level := range slices.Backward(byDepth(folders)) {
		if err := storage.Each(ctx, f.path, level, func(ctx context.Context, name string) error {
			// Where we may not delete, the error does not say whether the folder is empty.
			return unlessRefused(unlessTaken(storage.UnlessMissing(f.path.Join(name).Delete(ctx))))
		}); err != nil {
			return err
		}
	}
	return nil
}
