package catalog

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// unopened is the Files of a table in a warehouse. They are opened at their
// first use, so that one table whose files or server are gone hinders no other,
// and can be dropped. It is never scanned itself: see [Table.Open].
type unopened struct {
	format.Table // nil until it is opened
	mu           sync.Mutex
	store        *Store
	spec         format.Spec
}

// Reopen gives a table of the warehouse new Files, for its columns and options as they are now.
func (s *Store) Reopen(t *Table) {
	spec := format.Spec{Format: t.Format, Options: map[string]string{}, Schema: Plain(t.Schema()), Logger: s.logger}
	if t.Folder != "" {
		// The zone keeps the folders of timestamps from meaning one thing to this session and another to the next.
		spec.Format, spec.Paths, spec.Options["timezone"] = "parquet", []string{s.FolderOf(t)}, "UTC"
	} else {
		for _, o := range t.Options {
			spec.Options[strings.ToLower(o.Key)] = o.Value
		}
		if t.Location != "" {
			spec.Paths = []string{t.Location}
		}
	}
	t.Files = &unopened{store: s, spec: spec}
}

// FolderOf returns where the rows of a table with a Folder are.
func (s *Store) FolderOf(t *Table) string { return s.warehouse.Path(t.Folder) }

// Open returns the table's Files, ready to be scanned.
func (t *Table) Open(ctx context.Context, settings conf.Settings) (format.Table, error) {
	u, ok := t.Files.(*unopened)
	if !ok {
		return t.Files, nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.Table != nil {
		return u.Table, nil
	}
	if t.Folder != "" { // we wrote the files, with the columns' very names
		settings, _ = conf.Settings{}.With(conf.CaseSensitive.Name, "true")
	}
	opened, err := u.store.opener(u.spec.Format)(ctx, u.spec, settings)
	if err != nil {
		return nil, err
	}
	if found := opened.Schema().Names(); !slices.Equal(found, u.spec.Schema.Names()) {
		return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE", "the files of %s now have the columns %s; drop the table and create it again", t.Name, strings.Join(found, ", "))
	}
	u.Table = opened
	return opened, nil
}

// folderState changes at each write to a table in the warehouse, whichever process makes it, so that caches notice.
func (s *Store) folderState(t *Table) (modified int64) {
	if info, err := os.Stat(s.FolderOf(t)); err == nil { // a write makes and removes its lock there
		modified = info.ModTime().UnixNano()
	}
	return modified + s.writes.Load()
}

// Wrote tells caches of a write to a table in the warehouse, as a folder's time may be too coarse to.
func (s *Store) Wrote() { s.writes.Add(1) }
