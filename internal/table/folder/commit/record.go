// Package commit changes the files of a folder all or nothing. It is not offered
// to users and may change.
//
// No system can swap several files at once, so a record in the folder tells
// readers which to pass over: first the new files, while they are moved in, and
// then the old ones, while they are deleted. Replacing the one record by the
// other is the commit. Whoever writes next deletes what a record left behind hides.
package commit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

// The names that a write uses in its folder. Spark and Hadoop pass over them, as they start with _.
const (
	recordName  = "_gosql_commit"
	lockName    = "_gosql_lock"
	stagingName = "_gosql_staging"
	successName = "_SUCCESS"
)

const version = 1

// record is the JSON in the file recordName.
type record struct {
	Version   int      `json:"version"`
	Committed bool     `json:"committed"`
	Hidden    []string `json:"hidden"` // slash-separated paths below the folder
}

// readRecord returns the folder's record, or nil if it has none.
func readRecord(disk sandbox.Root, folder string) (*record, error) {
	path := filepath.Join(folder, recordName)
	data, err := disk.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("the commit record %s is damaged: %w", path, err)
	}
	if r.Version != version {
		return nil, fmt.Errorf("the commit record %s has version %d, and this release reads version %d", path, r.Version, version)
	}
	return &r, nil
}

// Filter tells which files the records of unfinished writes hide. It reads each
// record once, so make it after listing the files. The zero value is ready.
type Filter struct {
	Root   sandbox.Root
	read   map[string]bool
	hidden map[string]bool
}

// Hides reports whether the file at path, found below top, is not part of the
// data. The record may lie in any folder up to top, or above if top is a partition.
func (f *Filter) Hides(path, top string) (bool, error) {
	if f.read == nil {
		f.read, f.hidden = map[string]bool{}, map[string]bool{}
	}
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		if err := f.load(folder); err != nil {
			return false, err
		}
		if folder == filepath.Dir(folder) || folder == string(f.Root) || len(folder) <= len(top) && !strings.Contains(filepath.Base(folder), "=") {
			break
		}
	}
	for ; len(f.hidden) > 0 && path != filepath.Dir(path); path = filepath.Dir(path) { // a hidden link may lead to a folder
		if f.hidden[path] {
			return true, nil
		}
	}
	return false, nil
}

func (f *Filter) load(folder string) error {
	if f.read[folder] {
		return nil
	}
	f.read[folder] = true
	r, err := readRecord(f.Root, folder)
	if r != nil {
		for _, name := range r.Hidden {
			f.hidden[filepath.Join(folder, filepath.FromSlash(name))] = true
		}
	}
	return err
}
