package folder

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// finder says which files a table's paths stand for.
type finder struct {
	paths     []storage.Path
	shown     string        // the paths as the user wrote them, but with no secret of a URL
	base      *storage.Path // where partition folders start, if not at each path
	recursive bool
	// everything is for the format auto. It leaves out no file, and reads ** as any number of folders.
	everything bool
	names      []string // the patterns of pathGlobFilter, one of which a file's name must match
	most       int64    // the bytes of memory that a list of the files may take
	// kinds has the storage.Kind that each remote path last had. It only tells which request to make first.
	kinds sync.Map
	// streams has the path of each stream's output of which the paths lead to a part.
	streams sync.Map
	// If keepsLogs, keptLogs has the *streamLog of each stream's output, so that a walk reads only the new entries.
	keepsLogs bool
	keptLogs  sync.Map
}

func mostListed(settings conf.Settings) int64 {
	return memory.ForPlanning(conf.MemoryLimit.Get(settings))
}

// newFinder reads the options that bear on finding files.
func newFinder(locations []string, source format.Source) (_ *finder, err error) {
	o := source.Options
	locations = o.Paths(locations)
	if len(locations) == 0 {
		return nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "no path is given to read from; set the option path")
	}
	f := &finder{paths: make([]storage.Path, len(locations)), everything: source.Lossless, most: mostListed(source.Settings)}
	f.recursive = o.Bool("recursiveFileLookup", false)
	o.Only("ignoreCorruptFiles", "false")
	o.Only("ignoreMissingFiles", "false")
	if filter, ok := o.Lookup("pathGlobFilter"); ok {
		if f.names, err = expandBraces(filter); err != nil {
			return nil, err
		}
	}
	shown := slices.Clone(locations)
	for i, location := range locations {
		if f.paths[i], err = storage.Resolve(location, source.Settings); err != nil {
			return nil, err
		}
		if f.paths[i].IsRemote() {
			shown[i] = f.paths[i].String()
		}
	}
	f.shown = strings.Join(shown, ", ")
	if location, ok := o.Lookup("basePath"); ok {
		f.base = new(storage.Path)
		*f.base, err = storage.Resolve(location, source.Settings)
	}
	return f, err
}

// finderKey is equal for finders that give the same listing. It holds the storages themselves, since one
// location can stand for several: on two endpoints, with two logins, or with two queries.
type finderKey struct {
	paths      pathChain
	base       storage.Path
	names      string
	everything bool
}

// pathChain is a list of paths that can be compared.
type pathChain struct {
	last   storage.Path
	before any // a pathChain, or nil
}

func (f *finder) key() finderKey {
	key := finderKey{names: fmt.Sprintf("%q", f.names), everything: f.everything}
	if f.base != nil {
		key.base = *f.base
	}
	for _, path := range f.paths {
		key.paths = pathChain{path, key.paths}
	}
	return key
}

func (f *finder) isRemote() bool { return slices.ContainsFunc(f.paths, storage.Path.IsRemote) }

// tooManyFiles returns the error for a list of files that outgrows its share of memory.
func (f *finder) tooManyFiles(count int64) error {
	return types.Errorf("UNABLE_TO_ACQUIRE_MEMORY",
		"%s has more than %d files, whose list takes the %d MiB that %s leaves for it; raise that, or read fewer at once",
		f.paths[0], count, f.most>>20, conf.MemoryLimit.Name)
}

func (f *finder) admits(name string) bool {
	if f.everything && isDesktopFile(name) {
		return false
	}
	return f.names == nil || slices.ContainsFunc(f.names, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // expandBraces has checked the pattern.
		return ok
	})
}

// isDesktopFile reports whether a name is that of Excel's lock for an open workbook, or of Windows' notes on a folder.
func isDesktopFile(name string) bool {
	return strings.HasPrefix(name, "~$") || name == "Thumbs.db" || name == "desktop.ini"
}

// hidden reports whether a name is one that tools give to markers, checksums and unfinished work.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
