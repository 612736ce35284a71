// Package local is the storage of the machine's own files. Importing it serves
// plain paths and file: URLs. A session that has gosql.files.root gets a storage
// that holds nothing outside that folder. It is not offered to users and may change.
package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

func init() { storage.Register(storage.LocalScheme, resolve) }

// Disk is a [storage.FileSystem], a [storage.Seeker] and a [storage.Locker].
type Disk struct {
	volume string // on Windows, the drive or the share
	root   string // if set, the absolute path of the folder that holds all that may be reached
}

// resolve takes a relative path to start at the root, if there is one.
func resolve(location string, settings conf.Settings) (storage.Path, error) {
	path, err := withoutScheme(location)
	if err != nil {
		return storage.Path{}, err
	}
	root := conf.FilesRoot.Get(settings)
	if root != "" && !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return storage.Path{}, err
	}
	volume := filepath.VolumeName(path)
	name := "/" + strings.TrimPrefix(filepath.ToSlash(path[len(volume):]), "/")
	return storage.Path{Storage: Disk{volume, root}, Name: name}, nil
}

// withoutScheme returns the path in a file: URL, or the location itself if it is none.
func withoutScheme(location string) (string, error) {
	const prefix = "file:/"
	if len(location) < len(prefix) || !strings.EqualFold(location[:len(prefix)], prefix) {
		return location, nil
	}
	path := location[len(prefix)-1:]
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		path = strings.TrimPrefix(rest, "localhost")
		if !strings.HasPrefix(path, "/") {
			return "", types.Errorf("UNSUPPORTED_FEATURE",
				"file://%s names another host; a local file is file:///path", rest)
		}
	}
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return path, nil
}

func (d Disk) Location(name string) string { return d.volume + filepath.FromSlash(name) }

func (d Disk) Stat(_ context.Context, name string) (storage.Info, error) {
	return d.stat(name, files.Stat)
}

func (d Disk) Lstat(_ context.Context, name string) (storage.Info, error) {
	return d.stat(name, files.Lstat)
}

func (d Disk) stat(name string, stat func(files, string) (fs.FileInfo, error)) (info storage.Info, err error) {
	err = d.reach(name, func(in files, path string) error {
		found, err := stat(in, path)
		if err == nil {
			info = describe(found)
		}
		return err
	})
	return info, err
}

func describe(info fs.FileInfo) storage.Info {
	kind := storage.Device
	switch {
	case info.Mode().IsRegular():
		kind = storage.File
	case info.IsDir():
		kind = storage.Folder
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // Windows has the latter for a junction.
		kind = storage.Link
	}
	return storage.Info{Name: info.Name(), Kind: kind, Size: info.Size(), Modified: info.ModTime(), Identity: identity(info)}
}

// List describes an entry only once it is reached, so a caller that stops early pays for few.
func (d Disk) List(ctx context.Context, folder string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		if err := d.list(ctx, folder, yield); err != nil {
			yield(storage.Info{}, err)
		}
	}
}

func (d Disk) list(ctx context.Context, folder string, yield func(storage.Info, error) bool) error {
	file, err := d.open(folder, os.O_RDONLY|onlyFolder, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Nothing is written through it.
	for page := 8; ctx.Err() == nil; page = min(2*page, 1024) {
		entries, err := file.Readdir(page) // It leaves out what is deleted meanwhile.
		for _, entry := range entries {
			if !yield(describe(entry), nil) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return classify(err)
		}
	}
	return ctx.Err()
}

// ListAfter reads every name, but describes only those that are wanted, which is the costly part.
func (d Disk) ListAfter(ctx context.Context, folder, after string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		names, err := d.names(folder)
		if err != nil {
			yield(storage.Info{}, err)
			return
		}
		for _, name := range names {
			if name <= after {
				continue
			}
			info, err := d.Lstat(ctx, path.Join(folder, name))
			if errors.Is(err, fs.ErrNotExist) { // It was deleted meanwhile.
				continue
			}
			if err = cmp.Or(err, ctx.Err()); !yield(info, err) || err != nil {
				return
			}
		}
	}
}

func (d Disk) names(folder string) ([]string, error) {
	file, err := d.open(folder, os.O_RDONLY|onlyFolder, 0)
	if err != nil {
		return nil, err
	}
	names, err := file.Readdirnames(0)
	return names, classify(errors.Join(err, file.Close()))
}

func (d Disk) Delete(_ context.Context, name string) error { return d.reach(name, files.Remove) }

func (d Disk) MakeFolder(_ context.Context, name string) error {
	return d.reach(name, func(in files, path string) error { return in.Mkdir(path, 0o777) })
}

func (d Disk) Rename(_ context.Context, from, to string) error {
	return d.reachBoth(from, to, files.Rename)
}

func (d Disk) open(name string, flags int, mode fs.FileMode) (file *os.File, err error) {
	err = d.reach(name, func(in files, path string) error {
		file, err = in.OpenFile(path, flags, mode)
		return err
	})
	return file, err
}

// classified is an error of the system that also counts as one of those that package storage names.
type classified struct {
	error
	class error
}

func (e classified) Unwrap() []error { return []error{e.error, e.class} }

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case isFull(err):
		return classified{err, storage.ErrFull}
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG): // Nothing can have such a name.
		return classified{err, fs.ErrNotExist}
	case errors.Is(err, syscall.EROFS):
		return classified{err, fs.ErrPermission}
	}
	return err
}
