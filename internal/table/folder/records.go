package folder

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// applyRecords sets aside what the records of unfinished commits hide, and notes which commits the walk has seen.
func (w *walker) applyRecords(ctx context.Context) error {
	if err := w.fetchRecords(ctx); err != nil {
		return err
	}
	if err := w.setAside(ctx); err != nil {
		return err
	}
	for _, top := range w.tops {
		if !top.IsRemote() {
			marker, _ := top.Join(commit.Marker).Stat(ctx) // One that cannot be seen counts as none.
			w.markers = append(w.markers, marker)
		}
	}
	return nil
}

// fetchRecords reads the records on remote storages. It asks nothing about a file that a path names by itself.
func (w *walker) fetchRecords(ctx context.Context) (err error) {
	if !slices.ContainsFunc(w.tops, storage.Path.IsRemote) {
		return nil
	}
	for _, file := range w.files {
		if file.At.IsRemote() && (file.depth >= 0 || !slices.Contains(w.paths, file.At)) {
			w.records.Want(file.At.Parent(), file.root)
		}
	}
	w.markers, err = w.records.Fetch(ctx)
	if errors.Is(err, commit.ErrOvertaken) {
		w.disturbed = true
		return nil
	}
	return format.Failed(w.paths[0].String(), err)
}

func (w *walker) setAside(ctx context.Context) error {
	withheldIn := map[storage.Path]int{}
	visible := w.files[:0]
	for _, file := range w.files {
		switch withheld, err := w.records.Hides(ctx, file.At, file.root); {
		case err != nil:
			return format.Failed(file.root.String(), err)
		case withheld:
			w.withheld = append(w.withheld, file.At)
			withheldIn[file.At.Parent()]++
		default:
			visible = append(visible, file)
		}
	}
	w.files = visible
	for _, folder := range w.folders {
		if folder.entries > withheldIn[folder.path] {
			continue
		}
		switch withheld, err := w.records.HidesEmpty(ctx, folder.path, folder.root); {
		case err != nil:
			return format.Failed(folder.root.String(), err)
		case withheld:
			w.withheld = append(w.withheld, folder.path)
		default:
			w.emptyFolders = append(w.emptyFolders, folder.path)
		}
	}
	return nil
}
