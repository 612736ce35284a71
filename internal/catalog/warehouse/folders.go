package warehouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

const marksName = "_gosql_marks"

// mark returns the mark of a folder that the catalog may not name. That of a new table is a folder with its maker's
// lock in it. That of a table to be dropped is an empty file, so that any number of them fit on a full disk.
func (w *Warehouse) mark(folder string) storage.Path { return w.root.Join(marksName, folder) }

// Names reports whether the catalog, as it was last read, has a table with a folder.
func (w *Warehouse) Names(folder string) bool { return w.log.catalog.folders[folder] > 0 }

// IsMarked reports whether a Change would have to look at a table's folder.
func (w *Warehouse) IsMarked(ctx context.Context, folder string) bool {
	marked, _ := w.mark(folder).Exists(ctx)
	return marked
}

// IsMarkedToDrop reports whether a Change has set out to drop a table, whose folder is still there.
func (w *Warehouse) IsMarkedToDrop(ctx context.Context, folder string) (bool, error) {
	info, err := w.mark(folder).Stat(ctx)
	return err == nil && info.Kind == storage.File, storage.UnlessMissing(err)
}

// NewFolder makes a folder for a table, and keeps it until release is called.
// After that, the next Change drops it unless the catalog names it.
func (w *Warehouse) NewFolder(ctx context.Context, database, table string) (folder string, release func(), err error) {
	w.Rows.Restock(ctx)
	// No name is used twice, so that a table can be renamed, and a query on one that was dropped cannot read another.
	folder = fmt.Sprintf("%.40s-%.60s-%s", database, table, strings.ToLower(rand.Text()[:12]))
	mark, err := commit.Hold(ctx, w.mark(folder), commit.Options{Stays: true})
	if err != nil {
		return "", nil, w.failed(err)
	}
	release = func() { mark.Release(ctx) }
	if err := w.Rows.Create(ctx, folder); err != nil {
		release()
		return "", nil, w.failed(err)
	}
	return folder, release, nil
}

// markAll marks the folders of tables that the catalog is about to stop naming.
func (w *Warehouse) markAll(ctx context.Context, tables []Table) error {
	tables = slices.DeleteFunc(tables, func(t Table) bool { return t.Folder == "" })
	if len(tables) == 0 {
		return nil
	}
	marks := w.root.Join(marksName)
	if err := marks.MakeFolders(ctx); err != nil {
		return err
	}
	for _, t := range tables {
		if err := w.mark(t.Folder).WriteAll(ctx, nil, storage.Usual); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return marks.SyncFolder(ctx)
}

// sweep removes the marks that nobody holds, and drops their folders unless the catalog names them.
func (w *Warehouse) sweep(ctx context.Context) {
	marks, _ := w.root.Join(marksName).Entries(ctx)
	for _, mark := range marks {
		_ = w.sweepMark(ctx, mark) // The next change tries again.
	}
}

func (w *Warehouse) sweepMark(ctx context.Context, mark storage.Info) error {
	dropUnlessNamed := func() error {
		if w.Names(mark.Name) {
			return nil
		}
		return w.Rows.Drop(ctx, mark.Name)
	}
	var err error
	if mark.Kind == storage.Folder {
		err = whileLocked(ctx, w.mark(mark.Name), dropUnlessNamed)
	} else {
		err = dropUnlessNamed()
	}
	if err != nil {
		return err
	}
	// This fails if the maker of a new table, who had only just made the mark, has locked it since.
	return w.mark(mark.Name).Delete(ctx)
}

func whileLocked(ctx context.Context, folder storage.Path, work func() error) error {
	lock, err := commit.TryLock(ctx, folder)
	if err != nil {
		return err
	}
	return errors.Join(work(), lock.Release())
}
