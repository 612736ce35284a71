// Package warehouse keeps a catalog and its tables' folders on disk, for any
// number of processes. docs/warehouse.md gives the format. It is not offered to
// users and may change.
//
// The catalog is one file, replaced whole under a lock, so readers need none. A
// table's folder is filled before the catalog names it and deleted after it no
// longer does. Meanwhile a mark lets whoever comes next clear up after a kill.
package warehouse

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

const (
	catalogName = "catalog.json"
	tablesName  = "tables"
	marksName   = "_gosql_marks"
	// patience bounds the wait for the catalog, which others hold only while they write that one file.
	patience = time.Minute
)

// Warehouse is a folder. Load and Change are for one goroutine at a time.
type Warehouse struct {
	path    string
	data    []byte // of catalog
	catalog *Catalog
}

// Open opens the warehouse in a folder. If there is none, it makes one with the first catalog.
func Open(location string, first *Catalog) (*Warehouse, error) {
	path, err := files.LocalPath(sandbox.Anywhere, location)
	if err != nil {
		return nil, err
	}
	w := &Warehouse{path: path}
	if _, err := w.Load(); !errors.Is(err, fs.ErrNotExist) {
		return w, err
	}
	return w, w.holding(func(held *commit.Held) error {
		if _, err := w.Load(); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if entries, _ := os.ReadDir(filepath.Join(path, tablesName)); len(entries) > 0 {
			return w.Failed(fmt.Errorf("it has %s, but no %s", tablesName, catalogName))
		}
		w.catalog = first
		return w.Failed(w.save(held, first))
	})
}

// Failed returns err as a fault of the warehouse, or nil if err is nil.
func (w *Warehouse) Failed(err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf("CANNOT_LOAD_CATALOG", "cannot use the warehouse %s: %w", w.path, err)
}

// Load returns the catalog as it is now: the same as last time, unless it has changed. It must not be written.
func (w *Warehouse) Load() (*Catalog, error) {
	data, err := os.ReadFile(filepath.Join(w.path, catalogName))
	if err != nil {
		return nil, w.Failed(err)
	}
	if w.catalog == nil || !bytes.Equal(data, w.data) {
		c, err := decode(data)
		if err != nil {
			return nil, w.Failed(err)
		}
		w.data, w.catalog = data, c
	}
	return w.catalog, nil
}

func (w *Warehouse) holding(work func(*commit.Held) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	held, err := commit.Hold(ctx, w.path)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("another process has held its catalog for a minute")
	}
	if err != nil {
		return w.Failed(err)
	}
	defer func() { _ = held.Release() }() // a lock file that stays behind locks nothing
	return work(held)
}

// Change replaces the latest catalog by what change makes of it, and deletes the folders that it no longer names.
func (w *Warehouse) Change(change func(*Catalog) (*Catalog, error)) error {
	return w.holding(func(held *commit.Held) error {
		latest, err := w.Load()
		if err != nil {
			return err
		}
		changed, err := change(latest)
		if err != nil {
			return err
		}
		if err := w.save(held, changed); err != nil {
			return w.Failed(err)
		}
		w.sweep()
		return nil
	})
}

var secret = regexp.MustCompile(`(?i)password|://[^"/]*@`)

func (w *Warehouse) save(held *commit.Held, c *Catalog) error {
	data, err := c.encode()
	if err != nil || bytes.Equal(data, w.data) {
		return err
	}
	before, after := w.catalog.folders(), c.folders()
	for folder := range before {
		if !after[folder] {
			if err := os.MkdirAll(filepath.Join(w.path, marksName, folder), 0o777); err != nil {
				return err
			}
		}
	}
	if len(after) > 0 {
		if err := held.Sync(tablesName); err != nil {
			return err
		}
	}
	mode := fs.FileMode(0o666)
	for _, d := range c.Databases {
		for _, t := range d.Tables {
			if secret.MatchString(fmt.Sprint(t.Options)) {
				mode = 0o600
			}
		}
	}
	if err := held.Replace(catalogName, data, mode); err != nil {
		return err
	}
	w.data, w.catalog = data, c
	return nil
}

// Path returns where a table's folder is.
func (w *Warehouse) Path(folder string) string { return filepath.Join(w.path, tablesName, folder) }

// NewFolder makes a folder for a table. Once the catalog names it, or never
// will, call done. If that is never called, the folder stays for the life of the process.
func (w *Warehouse) NewFolder(ctx context.Context, database, table string) (folder string, done func(), err error) {
	// No name is used twice, so that a table can be renamed, and a query on one that was dropped cannot read another.
	folder = fmt.Sprintf("%.40s-%.60s-%s", database, table, strings.ToLower(rand.Text()[:12]))
	mark, err := commit.Hold(ctx, filepath.Join(w.path, marksName, folder))
	if err != nil {
		return "", nil, w.Failed(err)
	}
	if err := os.MkdirAll(w.Path(folder), 0o777); err != nil {
		return "", nil, w.Failed(errors.Join(err, mark.Release()))
	}
	return folder, func() { _ = mark.Release() }, nil
}

// sweep removes the marks that nobody holds, and their folders unless the
// catalog names them. What cannot be removed now is left for the next change.
func (w *Warehouse) sweep() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	free := func(path string) bool {
		held, err := commit.Hold(now, path)
		return err == nil && held.Release() == nil
	}
	marks, _ := os.ReadDir(filepath.Join(w.path, marksName))
	named := w.catalog.folders()
	for _, entry := range marks {
		folder, mark := entry.Name(), filepath.Join(w.path, marksName, entry.Name())
		held, err := commit.Hold(now, mark)
		if err != nil {
			continue
		}
		_, err = os.Stat(w.Path(folder))
		settled := named[folder] || errors.Is(err, fs.ErrNotExist) ||
			// Moved first, so that a query finds the whole table or none.
			free(w.Path(folder)) && os.Rename(w.Path(folder), filepath.Join(mark, "dropped")) == nil
		_ = os.RemoveAll(filepath.Join(mark, "dropped"))
		if _ = held.Release(); settled {
			_ = os.Remove(mark)
		}
	}
}
