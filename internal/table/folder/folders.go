package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// The functions here serve the warehouse, whose folders SQL cannot name, and so may lie anywhere.

// PartitionFolder returns the slash-separated path that a write gives to a partition.
func PartitionFolder(keys, values []string) string {
	parts := []string{"."}
	for k, value := range values {
		parts = append(parts, escape(keys[k])+"="+escape(value))
	}
	return path.Join(parts...)
}

// Partitions returns the values of the partitions below a folder: those that have committed files, or are empty folders.
func Partitions(folder string, keys []string) (found [][]string, err error) {
	err = filepath.WalkDir(folder, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		_, values, _ := parseFolders(dir, folder)
		if len(values) < len(keys) {
			if dir != folder && !strings.Contains(entry.Name(), "=") {
				return fs.SkipDir
			}
			return nil
		}
		entries, err := os.ReadDir(dir)
		var records commit.Filter
		if len(entries) == 0 || slices.ContainsFunc(entries, func(file fs.DirEntry) bool {
			hidden, failure := records.Hides(filepath.Join(dir, file.Name()), folder)
			err = errors.Join(err, failure)
			return !hidden
		}) {
			found = append(found, values)
		}
		if err != nil {
			return err
		}
		return fs.SkipDir
	})
	return found, err
}

// Clear deletes the files in some folders below one, "." being the whole, all or nothing. It calls choose for them once
// no other write can begin, and afterwards leaves the folders to keep, empty if they were cleared or are new.
func Clear(ctx context.Context, folder string, choose func() (cleared, kept []string, err error)) (err error) {
	w, err := commit.Begin(ctx, sandbox.Anywhere, folder)
	if err != nil {
		return writeFailed(folder, err)
	}
	defer func() { err = errors.Join(err, writeFailed(folder, w.Close())) }()
	cleared, kept, err := choose()
	if err != nil {
		return err
	}
	if err := w.Commit(ctx, cleared); err != nil {
		return writeFailed(folder, err)
	}
	for _, name := range cleared {
		for ; name != "."; name = path.Dir(name) {
			_ = os.Remove(filepath.Join(folder, name)) // fails unless it is there and empty
		}
	}
	for _, name := range kept {
		if err := os.MkdirAll(filepath.Join(folder, name), 0o777); err != nil {
			return writeFailed(folder, err)
		}
	}
	return nil
}
