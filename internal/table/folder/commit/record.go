// Package commit changes the files of a folder all or nothing. It is not offered
// to users and may change.
//
// No system can swap several files at once, so a record in the folder tells
// readers which to pass over: first the new files, while they are moved in, and
// then the old ones, while they are deleted. Replacing the one record by the
// other is the commit. Whoever writes next deletes what a record left behind hides.
package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

// The names that a write uses in its folder. Spark and Hadoop pass over them, as they start with _.
const (
	ownPrefix   = "_gosql_"
	recordName  = ownPrefix + "commit"
	lockName    = ownPrefix + "lock"
	gateName    = ownPrefix + "committing"
	slowName    = ownPrefix + "listing"
	stagingName = ownPrefix + "staging"
)

// IsOwn reports whether a name is one that a write uses for itself.
func IsOwn(name string) bool { return strings.HasPrefix(name, ownPrefix) }

const version = 1

// record is the JSON in the file recordName.
type record struct {
	Version   int      `json:"version"`
	Committed bool     `json:"committed"`
	Hidden    []string `json:"hidden"` // slash-separated paths below the folder
	// A folder with no file that counts is not there if it holds a hidden one or Drop has it, unless Keep has it.
	// The two decide no rows, so a reader that passes over them still reads the right ones.
	Drop []string `json:"drop,omitempty"`
	Keep []string `json:"keep,omitempty"`
}

func (r *record) names() []string { return slices.Concat(r.Hidden, r.Drop, r.Keep) }

// emptied returns the folders that go if they are empty, each after its parent.
func (r *record) emptied() []string {
	kept := withAncestors(r.Keep)
	return slices.DeleteFunc(withAncestors(slices.Concat(parents(r.Hidden), r.Drop)), func(name string) bool {
		_, isKept := slices.BinarySearch(kept, name)
		return isKept
	})
}

// readRecord returns the folder's record, or nil if it has none.
func readRecord(ctx context.Context, folder storage.Path) (*record, error) {
	path := folder.Join(recordName)
	data, err := path.ReadAll(ctx)
	if err != nil {
		return nil, storage.UnlessMissing(err)
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("the commit record %s is damaged: %w", path, err)
	}
	if r.Version != version {
		return nil, fmt.Errorf("the commit record %s has version %d, and this release reads version %d",
			path, r.Version, version)
	}
	for _, name := range r.names() {
		if !filepath.IsLocal(name) || folder.Join(name) == folder {
			return nil, fmt.Errorf("the commit record %s is damaged: %q is not in its folder", path, name)
		}
	}
	return &r, nil
}

// Filter tells which files the records of unfinished writes hide. It reads each
// record once, so make it after listing the files. The zero value is ready.
type Filter struct {
	read, hidden, emptied map[storage.Path]bool
}

// Hides reports whether a file that was found below root is not part of the data.
// The record may lie in any folder up to root, or up to its [Top].
func (f *Filter) Hides(ctx context.Context, file, root storage.Path) (bool, error) {
	if err := f.load(ctx, file.Parent(), root); err != nil {
		return false, err
	}
	for ; len(f.hidden) > 0 && !file.IsTop(); file = file.Parent() { // A hidden link may lead to a folder.
		if f.hidden[file] {
			return true, nil
		}
	}
	return false, nil
}

// HidesEmpty is Hides for a folder below root that has no file that counts.
func (f *Filter) HidesEmpty(ctx context.Context, folder, root storage.Path) (bool, error) {
	err := f.load(ctx, folder.Parent(), root)
	return f.emptied[folder], err
}

// load reads the records of a folder and of those above it.
func (f *Filter) load(ctx context.Context, folder, root storage.Path) error {
	if f.read == nil {
		f.read, f.hidden, f.emptied = map[storage.Path]bool{}, map[storage.Path]bool{}, map[storage.Path]bool{}
	}
	if f.read[folder] {
		return nil
	}
	f.read[folder] = true
	r, err := readRecord(ctx, folder)
	isAboveRoot := len(folder.Name) < len(root.Name)
	switch {
	case isAboveRoot && errors.Is(err, fs.ErrPermission): // It lies outside gosql.files.root.
		return nil
	case err != nil:
		return err
	case r != nil:
		for _, name := range r.Hidden {
			f.hidden[folder.Join(name)] = true
		}
		for _, name := range r.emptied() {
			f.emptied[folder.Join(name)] = true
		}
	}
	if folder.IsTop() || len(folder.Name) <= len(root.Name) && folder == Top(folder) {
		return nil
	}
	return f.load(ctx, folder.Parent(), root)
}
