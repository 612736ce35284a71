package files

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// finder lists the files that a table's paths stand for.
type finder struct {
	disk      sandbox.Root
	paths     []string // absolute
	base      string   // where partition folders start, if not at each path
	recursive bool
	names     []string // the patterns of pathGlobFilter, one of which a file's name must match
}

// found is a file, and the folder below which folders may be partitions.
type found struct {
	File
	root  string
	depth int // how many folders lie between the path that led to it and the file
}

func newFinder(disk sandbox.Root, paths []string, o *Options) (*finder, error) {
	if path, ok := o.Lookup("path"); ok && !slices.Contains(paths, path) {
		paths = append(slices.Clone(paths), path)
	}
	if len(paths) == 0 {
		return nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "no path is given to read from; set the option path")
	}
	f := &finder{disk: disk, recursive: o.Bool("recursiveFileLookup", false)}
	o.Only("ignoreCorruptFiles", "false")
	o.Only("ignoreMissingFiles", "false")
	if filter, ok := o.Lookup("pathGlobFilter"); ok {
		var err error
		if f.names, err = expandBraces(filter); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		local, err := LocalPath(disk, path)
		if err != nil {
			return nil, err
		}
		f.paths = append(f.paths, local)
	}
	var err error
	if base, ok := o.Lookup("basePath"); ok {
		f.base, err = LocalPath(disk, base)
	}
	return f, err
}

// A scheme has two letters or more, which leaves Windows its drives.
var scheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+):/`)

// LocalPath returns the absolute path that a path or a file: URL stands for. It refuses other URLs.
func LocalPath(disk sandbox.Root, path string) (string, error) {
	if path == "" {
		return "", types.Errorf("INVALID_EMPTY_LOCATION", "a path cannot be empty")
	}
	if m := scheme.FindStringSubmatch(path); m != nil {
		if !strings.EqualFold(m[1], "file") {
			return "", types.Errorf("UNSUPPORTED_FEATURE", "%s:// paths are not supported, only local files", m[1])
		}
		path = path[len("file:"):]
		if rest, ok := strings.CutPrefix(path, "//"); ok {
			if path = strings.TrimPrefix(rest, "localhost"); !strings.HasPrefix(path, "/") {
				return "", types.Errorf("UNSUPPORTED_FEATURE", "file://%s names another host; a local file is file:///path", rest)
			}
		}
		if filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	}
	return disk.Abs(path)
}

// list returns the committed files in the order of the paths, and by name within
// each. A write may commit while a folder is read, so a listing counts once it
// equals the one before, which at first is last.
func (f *finder) list(ctx context.Context, last []found) ([]found, error) {
	const patience = 20 // listings, after which it is another program that keeps adding files
	for tries := 1; ; tries++ {
		all, err := f.walkPaths(ctx)
		if err != nil {
			return nil, err
		}
		records := commit.Filter{Root: f.disk}
		kept := make([]found, 0, len(all))
		for _, file := range all {
			if hidden, err := records.Hides(file.Path, file.root); err != nil {
				return nil, Failed(file.root, err)
			} else if !hidden {
				kept = append(kept, file)
			}
		}
		if tries == patience || last != nil && slices.EqualFunc(kept, last, func(a, b found) bool { return a.Path == b.Path }) {
			return kept, nil
		}
		last = kept
	}
}

func (f *finder) walkPaths(ctx context.Context) ([]found, error) {
	var all []found
	for _, path := range f.paths {
		matches, err := match(f.disk, path)
		if err != nil {
			return nil, err
		}
		for _, path := range matches {
			info, err := f.disk.Stat(path)
			if err != nil && f.gone(path) {
				continue
			} else if err != nil {
				return nil, Failed(path, err)
			}
			root := path
			if !info.IsDir() {
				root = filepath.Dir(path)
			}
			if f.base != "" {
				if rel, err := filepath.Rel(f.base, root); err != nil || !filepath.IsLocal(rel) {
					return nil, types.Errorf("INVALID_OPTIONS", "%s does not lie in the option basePath, %s", path, f.base)
				}
				root = f.base
			}
			if all, err = f.walk(ctx, all, path, info, found{root: root, depth: -1}); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// walk appends the file at path, or the visible files in the folder at path.
func (f *finder) walk(ctx context.Context, all []found, path string, info fs.FileInfo, at found) ([]found, error) {
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return nil, Failed(path, errors.New("it is a pipe or a device, not a file"))
		}
		if f.admits(info.Name()) {
			at.File = File{path, info.Size(), info.ModTime(), f.disk}
			all = append(all, at)
		}
		return all, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := f.disk.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Failed(path, err)
	}
	at.depth++
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		child := filepath.Join(path, entry.Name())
		if info, err = f.disk.Stat(child); err != nil && f.gone(child) {
			continue
		} else if err != nil {
			return nil, Failed(child, err)
		}
		if all, err = f.walk(ctx, all, child, info, at); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// gone reports whether a name has been deleted since it was listed, which a broken link has not.
func (f *finder) gone(path string) bool {
	info, err := f.disk.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()
}

func (f *finder) admits(name string) bool {
	return f.names == nil || slices.ContainsFunc(f.names, func(pattern string) bool {
		ok, _ := filepath.Match(pattern, name) // expandBraces has checked the pattern
		return ok
	})
}

// hidden reports whether a name is one that tools give to markers, checksums and unfinished work.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
