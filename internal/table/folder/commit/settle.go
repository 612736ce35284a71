package commit

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
)

// settleLeftover settles the record of a commit that was cut short, if there is one.
func (f *Folder) settleLeftover(ctx context.Context) error {
	r, err := readRecord(ctx, f.path)
	if err != nil {
		return err
	}
	return f.settle(ctx, r)
}

// settle removes what a record hides, puts the marker back, and drops the record, which may be nil.
func (f *Folder) settle(ctx context.Context, r *record) error {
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

func (f *Folder) removeHidden(ctx context.Context, r *record) error {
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
	files := make([]storage.Path, len(r.Hidden))
	for i, name := range r.Hidden {
		files[i] = f.path.Join(name)
	}
	remove := Delete
	if r.Committed && f.options.Dispose != nil {
		remove = f.options.Dispose
	}
	if err := remove(ctx, files); err != nil {
		return err
	}
	if err := f.prune(ctx, r.emptied()); err != nil {
		return err
	}
	return f.sync(ctx, gone)
}

// Delete deletes those of some files that are there.
func Delete(ctx context.Context, files []storage.Path) error {
	for _, file := range files {
		if err := file.Delete(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

// prune deletes the empty ones among some folders, each of which comes after its parent.
func (f *Folder) prune(ctx context.Context, folders []string) error {
	for _, name := range slices.Backward(folders) {
		err := storage.UnlessMissing(f.path.Join(name).Delete(ctx))
		// Where we may not delete, the error does not say whether the folder is empty.
		if err != nil && !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}
