// Package sandbox is the way to every file that a query can name. It keeps a
// session that has gosql.files.root below that folder, and off the network. It is
// not offered to users and may change.
package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// Root is the absolute path of the folder that holds all that may be reached.
// Its methods do what their namesakes in os and filepath do.
type Root string

// Anywhere is the Root that allows every file.
const Anywhere Root = ""

const refused = "INSUFFICIENT_PERMISSIONS"

// Of returns the root of a session.
func Of(settings conf.Settings) Root { return Root(conf.FilesRoot.Get(settings)) }

// RefuseNetwork returns an error unless the named source may open a connection.
func (r Root) RefuseNetwork(source string) error {
	if r == Anywhere {
		return nil
	}
	return types.Errorf(refused, "%s is a network source, and a session with %s opens none: %w", source, conf.FilesRoot.Name, fs.ErrPermission)
}

// Abs takes a relative path to start at the root, if there is one. The other methods want its result.
func (r Root) Abs(path string) (string, error) {
	if r == Anywhere || filepath.IsAbs(path) {
		return filepath.Abs(path)
	}
	return filepath.Join(string(r), path), nil
}

func outside(path string) error {
	return types.Errorf(refused, "%s leads outside %s: %w", path, conf.FilesRoot.Name, fs.ErrPermission)
}

// reach calls free if there is no root, and else confined with the path's name in
// the root. The root is opened each time, so a table that is kept holds nothing open.
func reach[T any](r Root, path string, free func(string) (T, error), confined func(*os.Root, string) (T, error)) (result T, err error) {
	if r == Anywhere {
		return free(path)
	}
	name, err := filepath.Rel(string(r), path)
	if err != nil || !filepath.IsLocal(name) {
		return result, outside(path)
	}
	root, err := os.OpenRoot(string(r))
	if err != nil {
		return result, err
	}
	defer root.Close() //nolint:errcheck // Nothing is written through the folder's own descriptor.
	if result, err = confined(root, name); err != nil {
		// Package os does not export its error for an escape, so ask it for one.
		if _, escape := root.Lstat(".."); errors.Is(err, errors.Unwrap(escape)) {
			err = outside(path)
		}
	}
	return result, err
}

// Open opens a file for reading.
func (r Root) Open(path string) (*os.File, error) { return r.OpenFile(path, os.O_RDONLY) }

// OpenFile opens a file with the flags of [os.OpenFile].
func (r Root) OpenFile(path string, flags int) (*os.File, error) {
	return reach(r, path,
		func(path string) (*os.File, error) { return os.OpenFile(path, flags, 0o666) },
		func(root *os.Root, name string) (*os.File, error) { return root.OpenFile(name, flags, 0o666) })
}

// OpenRoot opens a folder.
func (r Root) OpenRoot(path string) (*os.Root, error) {
	return reach(r, path, os.OpenRoot, (*os.Root).OpenRoot)
}

// ReadFile returns all of a file.
func (r Root) ReadFile(path string) ([]byte, error) {
	return reach(r, path, os.ReadFile, (*os.Root).ReadFile)
}

// Stat describes a file, or what a link leads to.
func (r Root) Stat(path string) (fs.FileInfo, error) { return reach(r, path, os.Stat, (*os.Root).Stat) }

// Lstat describes a file or a link.
func (r Root) Lstat(path string) (fs.FileInfo, error) {
	return reach(r, path, os.Lstat, (*os.Root).Lstat)
}

// ReadDir lists a folder by name.
func (r Root) ReadDir(path string) ([]fs.DirEntry, error) {
	return reach(r, path, os.ReadDir, func(root *os.Root, name string) ([]fs.DirEntry, error) {
		return fs.ReadDir(root.FS(), filepath.ToSlash(name))
	})
}

// Glob returns the paths that match. It looks in no folder that a link outside the root leads to.
func (r Root) Glob(pattern string) ([]string, error) {
	return reach(r, pattern, filepath.Glob, func(root *os.Root, name string) ([]string, error) {
		matches, err := fs.Glob(root.FS(), filepath.ToSlash(name))
		for i, match := range matches {
			matches[i] = filepath.Join(string(r), match)
		}
		return matches, err
	})
}

// MkdirAll makes a folder and those above it.
func (r Root) MkdirAll(path string) error {
	_, err := reach(r, path,
		func(path string) (struct{}, error) { return struct{}{}, os.MkdirAll(path, 0o777) },
		func(root *os.Root, name string) (struct{}, error) { return struct{}{}, root.MkdirAll(name, 0o777) })
	return err
}

// Remove deletes a file or an empty folder.
func (r Root) Remove(path string) error {
	_, err := reach(r, path,
		func(path string) (struct{}, error) { return struct{}{}, os.Remove(path) },
		func(root *os.Root, name string) (struct{}, error) { return struct{}{}, root.Remove(name) })
	return err
}
