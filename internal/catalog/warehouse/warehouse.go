// Package warehouse keeps a catalog and its tables' folders on disk, for any
// number of processes. docs/warehouse.md gives the format. It is not offered to
// users and may change.
//
// The catalog is a checkpoint and a log of the changes since. Changes take a lock, and readers
// need none. A table's folder is filled before the catalog names it and deleted after it no
// longer does. Meanwhile a mark lets whoever comes next clear up after a kill.
package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/managed"
	"github.com/gosql-engine/gosql/types"
)

// patience bounds the wait for the catalog, which others hold only while they write one change.
const patience = time.Minute

// Warehouse is a folder. While Refresh or Change runs, other goroutines may use only Rows, NewFolder and IsMarked.
type Warehouse struct {
	// Rows holds the rows of its tables.
	Rows *managed.Area

	root  storage.Path
	log   log
	adopt func(Edit) error
}

// Open opens the warehouse in a folder, which gosql.files.root does not confine. If there is none, it makes one with
// the first edits. Each edit that the caller has not made through Change is later handed to adopt, once and in order.
func Open(ctx context.Context, location string, first []Edit, adopt func(Edit) error) (*Warehouse, error) {
	root, err := storage.Resolve(location, conf.Settings{})
	if err != nil {
		return nil, err
	}
	if root.IsRemote() {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"a warehouse must be a local folder, and %s is not; keep it on a disk, and give its tables a LOCATION there", root)
	}
	w := &Warehouse{root: root, log: newLog(root), adopt: adopt}
	if w.Rows, err = managed.NewArea(root); err != nil {
		return nil, w.failed(err)
	}
	if err := w.log.read(ctx); !errors.Is(err, fs.ErrNotExist) {
		return w, w.failed(err)
	}
	if err := root.MakeFolders(ctx); err != nil {
		return nil, w.failed(err)
	}
	return w, w.holding(ctx, func() error { return w.failed(w.create(ctx, first)) })
}

func (w *Warehouse) create(ctx context.Context, first []Edit) error {
	if err := w.log.read(ctx); !errors.Is(err, fs.ErrNotExist) { // Another process may have been quicker.
		return err
	}
	switch empty, err := w.Rows.IsEmpty(ctx); {
	case err != nil:
		return err
	case !empty:
		return fmt.Errorf("it has tables, but no %s", catalogName)
	}
	switch entries, err := w.log.entries(ctx); {
	case err != nil:
		return err
	case entries != nil:
		return fmt.Errorf("it has a %s, but no %s", logName, catalogName)
	}
	return w.log.write(ctx, first)
}

// failed returns err as a fault of the warehouse, or nil if err is nil.
func (w *Warehouse) failed(err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("CANNOT_LOAD_CATALOG", "cannot use the warehouse %s: %w", w.root, err)
}

// Refresh hands what other processes have changed to adopt. An edit that adopt refuses comes again the next time.
func (w *Warehouse) Refresh(ctx context.Context) error {
	if err := w.log.read(ctx); err != nil {
		return w.failed(err)
	}
	for ; len(w.log.unseen) > 0; w.log.unseen = w.log.unseen[1:] {
		if err := w.adopt(w.log.unseen[0]); err != nil {
			return w.failed(err)
		}
	}
	return nil
}

func (w *Warehouse) holding(ctx context.Context, work func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock, err := storage.Await(ctx, func() (storage.Lock, error) { return commit.TryLock(ctx, w.root) })
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("another process has held its catalog for a minute")
	}
	if err != nil {
		return w.failed(err)
	}
	defer lock.Release() //nolint:errcheck // A lock file that stays behind locks nothing.
	return work()
}

// Change refreshes, and then records the edits that decide returns, all or nothing, while no other process can.
// It drops the folders that the catalog no longer names, whose space a sweep of Rows then gives back.
func (w *Warehouse) Change(ctx context.Context, decide func() ([]Edit, error)) error {
	return w.holding(ctx, func() error {
		if err := w.Refresh(ctx); err != nil {
			return err
		}
		edits, err := decide()
		if err != nil {
			return err
		}
		if err := w.record(ctx, slices.DeleteFunc(edits, w.log.catalog.has)); err != nil {
			return w.failed(err)
		}
		w.sweep(ctx)
		return nil
	})
}

func (w *Warehouse) record(ctx context.Context, edits []Edit) error {
	if len(edits) == 0 {
		return nil
	}
	if err := w.markAll(ctx, w.log.catalog.replacedBy(edits)); err != nil {
		return err
	}
	return w.log.write(ctx, edits)
}
