package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// files is what a Disk needs of an [os.Root], or of the whole system.
type files interface {
	OpenFile(path string, flags int, mode fs.FileMode) (*os.File, error)
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	Mkdir(path string, mode fs.FileMode) error
	Remove(path string) error
	Rename(from, to string) error
	Link(from, to string) error
}

// anywhere is the files of a Disk that has no root.
type anywhere struct{}

func (anywhere) Stat(path string) (fs.FileInfo, error)     { return os.Stat(path) }
func (anywhere) Lstat(path string) (fs.FileInfo, error)    { return os.Lstat(path) }
func (anywhere) Mkdir(path string, mode fs.FileMode) error { return os.Mkdir(path, mode) }
func (anywhere) Remove(path string) error                  { return os.Remove(path) }
func (anywhere) Rename(from, to string) error              { return os.Rename(from, to) }
func (anywhere) Link(from, to string) error                { return os.Link(from, to) }

func (anywhere) OpenFile(path string, flags int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flags, mode)
}

// reach calls use with the path that a name has among the files that d may touch.
func (d Disk) reach(name string, use func(in files, path string) error) error {
	return d.reachBoth(name, name, func(in files, path, _ string) error { return use(in, path) })
}

// reachBoth is reach for two names. The root is opened each time, so a table that is kept holds nothing open.
func (d Disk) reachBoth(first, second string, use func(in files, first, second string) error) error {
	paths := [...]string{d.Location(first), d.Location(second)}
	if d.root == "" {
		return classify(use(anywhere{}, paths[0], paths[1]))
	}
	for i, path := range paths {
		within, err := filepath.Rel(d.root, path)
		if err != nil || !filepath.IsLocal(within) {
			return outside(path)
		}
		paths[i] = within
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Nothing is written through the folder's own descriptor.
	err = use(root, paths[0], paths[1])
	if err == nil {
		return nil
	}
	// Package os does not export its error for an escape, so ask it for one.
	if _, escape := root.Lstat(".."); errors.Is(err, errors.Unwrap(escape)) {
		return outside(d.Location(first))
	}
	return classify(err)
}

func outside(path string) error {
	return types.Errorf("INSUFFICIENT_PERMISSIONS", "%s leads outside %s: %w", path, conf.FilesRoot.Name, fs.ErrPermission)
}
