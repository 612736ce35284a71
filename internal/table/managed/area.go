package managed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// Area is the part of a warehouse that holds rows. It is safe for many goroutines and processes.
type Area struct {
	disk    disk
	tables  storage.Path
	readers storage.Path // has the leases and the retired files
	reserve storage.Path
}

// disk is what a warehouse needs of its storage.
type disk interface {
	storage.FileSystem
	storage.Locker
}

// NewArea returns the area of the warehouse in a folder. It touches no storage.
func NewArea(warehouse storage.Path) (*Area, error) {
	d, ok := warehouse.Storage.(disk)
	if !ok {
		return nil, fmt.Errorf("its storage has no renames or no locks: %w", errors.ErrUnsupported)
	}
	return &Area{d, warehouse.Join("tables"), warehouse.Join("_gosql_readers"), warehouse.Join("_gosql_reserve")}, nil
}

// Path returns where a table's folder is.
func (a *Area) Path(folder string) storage.Path { return a.tables.Join(folder) }

// IsEmpty reports whether no table has a folder.
func (a *Area) IsEmpty(ctx context.Context) (bool, error) {
	for _, err := range a.tables.List(ctx) {
		return err != nil, storage.UnlessMissing(err)
	}
	return true, nil
}

// Create makes the folder of a table with no rows.
func (a *Area) Create(ctx context.Context, folder string) error {
	if err := a.Path(folder).MakeFolders(ctx); err != nil {
		return err
	}
	// Tools that copy files often leave out a folder that is empty.
	return a.Path(folder).Join(commit.Marker).WriteAll(ctx, nil, storage.Usual)
}

// Drop retires a table's folder in one step, so that a query finds the whole table or none.
// It fails with [storage.ErrLocked] while the table is being written. Sweep gives the space back.
func (a *Area) Drop(ctx context.Context, folder string) error {
	return a.withReserve(ctx, func() error { return a.drop(ctx, folder) })
}

func (a *Area) drop(ctx context.Context, folder string) error {
	lock, err := commit.TryLock(ctx, a.Path(folder))
	if err != nil {
		return storage.UnlessMissing(err)
	}
	if runtime.GOOS == "windows" { // It renames no folder that has an open file.
		_ = lock.Release()
	} else {
		defer lock.Release() //nolint:errcheck // The lock's file has moved with the folder.
	}
	if err := a.readers.MakeFolders(ctx); err != nil {
		return err
	}
	if err := a.Path(folder).Rename(ctx, a.path(newClaim(folder, math.MaxInt, dropped))); err != nil {
		return err
	}
	return a.tables.SyncFolder(ctx)
}
