package commit

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
)

// settle removes what a record hides, puts the marker back, and drops the record, which may be nil.
func (f *Folder) settle(ctx context.Context, r *record, keep []string) error {
	if r != nil {
		if err := f.removeHidden(ctx, r, keep); err != nil {
			return err
		}
	}
	if err := f.path.Join(stagingName, Marker).Rename(ctx, f.path.Join(Marker)); storage.UnlessMissing(err) != nil {
		return err
	}
	if r == nil {
		return nil
	}
	if r.Committed {
		if err := f.mark(ctx); err != nil {
			return err
		}
	}
	return f.path.Join(recordName).Delete(ctx)
}

func (f *Folder) removeHidden(ctx context.Context, r *record, keep []string) error {
	if err := f.path.SyncFolder(ctx); err != nil { // Nothing may go before the record is sure to stay.
		return err
	}
	if err := f.checkFolders(ctx, parents(r.Hidden)); err != nil || len(r.Hidden) == 0 {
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
	f.prune(ctx, parents(r.Hidden), keep)
	return f.sync(ctx, r.Hidden)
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

// prune deletes the empty ones among some folders and those above them, except those to keep.
func (f *Folder) prune(ctx context.Context, folders, keep []string) {
	kept := make(map[string]bool, len(keep))
	for _, name := range keep {
		kept[name] = true
	}
	for _, name := range slices.Backward(withAncestors(folders)) {
		if !kept[name] {
			_ = f.path.Join(name).Delete(ctx) // It fails unless the folder is empty.
		}
	}
}
