package warehouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

const (
	marksName   = "_gosql_marks"
	reserveName = "_gosql_reserve"
	// reserveBytes is room for a change to the catalog, or for a commit that removes about 4,000 files.
	reserveBytes = 256 << 10
)

// mark returns the mark of a folder that the catalog may not name.
func (w *Warehouse) mark(folder string) storage.Path { return w.root.Join(marksName, folder) }

// IsMarked reports whether a Change would have to look at a table's folder.
func (w *Warehouse) IsMarked(ctx context.Context, folder string) bool {
	marked, _ := w.mark(folder).Exists(ctx)
	return marked
}

// NewFolder makes a folder for a table, and keeps it until release is called.
// After that, the next Change drops it unless the catalog names it.
func (w *Warehouse) NewFolder(ctx context.Context, database, table string) (folder string, release func(), err error) {
	w.Restock(ctx)
	// No name is used twice, so that a table can be renamed, and a query on one that was dropped cannot read another.
	folder = fmt.Sprintf("%.40s-%.60s-%s", database, table, strings.ToLower(rand.Text()[:12]))
	mark, err := commit.Hold(ctx, w.mark(folder), commit.Options{})
	if err != nil {
		return "", nil, w.failed(err)
	}
	mark.Existed = true // or else releasing it would remove it
	release = func() { mark.Release(ctx) }
	if err := w.Rows.Create(ctx, folder); err != nil {
		release()
		return "", nil, w.failed(err)
	}
	return folder, release, nil
}

// sweep removes the marks that nobody holds, and drops their folders unless the catalog names them.
// What cannot be dropped now is left for the next change.
func (w *Warehouse) sweep(ctx context.Context) {
	marks, _ := w.root.Join(marksName).Entries(ctx)
	for _, entry := range marks {
		folder := entry.Name
		lock, err := commit.TryLock(ctx, w.mark(folder))
		if err != nil {
			continue
		}
		if w.log.catalog.folders[folder] == 0 {
			err = w.Rows.Drop(ctx, folder)
		}
		if lock.Release() == nil && err == nil {
			_ = w.mark(folder).DeleteAll(ctx)
		}
	}
}

// Restock sets some space aside, if there is any, so that [Warehouse.Freeing] works once the disk is full.
func (w *Warehouse) Restock(ctx context.Context) {
	reserve := w.root.Join(reserveName)
	if info, err := reserve.Stat(ctx); err == nil && info.Size == reserveBytes {
		return
	}
	filler := make([]byte, reserveBytes)
	_, _ = rand.Read(filler) // It never fails. A file system may compress zeros to nothing.
	_ = reserve.Delete(ctx)
	_ = reserve.WriteAll(ctx, filler, storage.Usual)
}

// Freeing runs work that frees space, and that needs a little itself. If the disk is full, it runs it again on the reserve.
func (w *Warehouse) Freeing(ctx context.Context, work func() error) error {
	err := work()
	if !errors.Is(err, storage.ErrFull) || w.root.Join(reserveName).Delete(ctx) != nil {
		return err
	}
	defer w.Restock(ctx)
	return work()
}
