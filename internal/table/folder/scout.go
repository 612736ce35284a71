package folder

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// scout stands between one walk and the storages. A remote one is asked ahead of the walk, for many things at once,
// and its answers are kept, failures too. So the walk can take one step after another, and wait for none.
type scout struct {
	*finder
	count, held atomic.Int64  // the entries that have been listed, and about the bytes that they take
	searches    chan struct{} // bounds the requests of all the globs together

	mu      sync.Mutex
	folders map[storage.Path]folderEntries
	names   map[storage.Path]error // what Lstat gave
}

// folderEntries is all that lies directly in a folder, in the order of the names.
type folderEntries struct {
	entries []storage.Info
	err     error
}

func (f folderEntries) has(name string) bool {
	_, found := slices.BinarySearchFunc(f.entries, storage.Info{Name: name}, byName)
	return found
}

func byName(a, b storage.Info) int { return strings.Compare(a.Name, b.Name) }

func newScout(f *finder) *scout {
	return &scout{
		finder: f, searches: make(chan struct{}, parallel.MostRequests),
		folders: map[storage.Path]folderEntries{}, names: map[storage.Path]error{},
	}
}

// matchPaths returns what each of the finder's paths stands for, once the folders among that have been listed.
// A path that is no glob takes one round trip, and on a [storage.Flat] so does all that lies below it.
func (s *scout) matchPaths(ctx context.Context) ([][]entry, error) {
	matches := make([][]entry, len(s.paths))
	if err := each(ctx, s.isRemote(), len(s.paths), func(ctx context.Context, i int) (err error) {
		matches[i], err = s.matchPath(ctx, s.paths[i])
		matches[i] = outermost(matches[i], s.everything)
		return err
	}); err != nil || !s.isRemote() {
		return matches, err
	}
	var folders, tops []storage.Path
	for i, pattern := range s.paths {
		for _, m := range matches[i] {
			if m.Kind == storage.Folder {
				folders = append(folders, m.path)
			}
			if top, matters := topOf(m, pattern); matters && (tops == nil || top != tops[len(tops)-1]) {
				tops = append(tops, top)
			}
		}
	}
	return matches, together(ctx,
		func(ctx context.Context) error { return s.listTrees(ctx, folders) },
		func(ctx context.Context) error { return s.lookForLogs(ctx, tops, folders) })
}

// matchPath is match that asks at the same time for what the walk is likely to need next.
func (s *scout) matchPath(ctx context.Context, path storage.Path) (matches []entry, _ error) {
	const fewPaths = 8 // More are seldom folders.
	if !path.IsRemote() {
		return s.match(ctx, path)
	}
	match := func(ctx context.Context) (err error) {
		if matches, err = s.match(ctx, path); len(matches) == 1 && matches[0].path == path {
			s.kinds.Store(path, matches[0].Kind)
		}
		return err
	}
	list := func(ctx context.Context) error {
		s.listOnce(ctx, path)
		return nil
	}
	listOrMatch := func(ctx context.Context) error {
		if found := s.listOnce(ctx, path); found.entries == nil && storage.UnlessMissing(found.err) == nil {
			return match(ctx)
		}
		matches = []entry{{path, storage.Info{Name: path.Base(), Kind: storage.Folder}}}
		return nil
	}
	lookForLog := func(ctx context.Context) error {
		top, listed := likelyTop(path)
		return s.lookForLogs(ctx, []storage.Path{top}, listed)
	}
	var err error
	switch kind, isKnown := s.kinds.Load(path); {
	case kind == storage.Folder:
		err = together(ctx, listOrMatch, lookForLog)
	case isKnown || len(s.paths) > fewPaths:
		err = match(ctx)
	case IsGlob(path):
		err = together(ctx, match, lookForLog)
	default:
		err = together(ctx, match, list, lookForLog)
	}
	return matches, err
}

// lookForLogs asks for the names that would show a log at some tops, except in folders that will be listed anyway.
func (s *scout) lookForLogs(ctx context.Context, tops, listed []storage.Path) error {
	isListed := map[storage.Path]bool{}
	for _, folder := range listed {
		isListed[folder] = true
	}
	signs := map[storage.Path]bool{}
	for _, top := range tops {
		for _, sign := range signsOf(top) {
			if sign.IsRemote() && !isListed[sign.Parent()] {
				signs[sign] = true
			}
		}
	}
	wanted := slices.Collect(maps.Keys(signs))
	return parallel.Overlap(ctx, len(wanted), func(ctx context.Context, i int) error {
		_ = s.lookUp(ctx, wanted[i]) // It is kept for whoever needs it.
		return nil
	})
}

// lookUp returns nil if something has a name, and otherwise an error as Lstat does.
func (s *scout) lookUp(ctx context.Context, path storage.Path) error {
	s.mu.Lock()
	folder, isListed := s.folders[path.Parent()]
	err, isKnown := s.names[path]
	s.mu.Unlock()
	switch {
	case isListed && folder.has(path.Base()):
		return nil
	case isListed && folder.err == nil:
		return fs.ErrNotExist
	case isKnown:
		return err
	}
	_, err = path.Lstat(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[path] = err
	return err
}

// each calls f for 0 to n-1, all at once if the calls are remote, until one fails.
func each(ctx context.Context, areRemote bool, n int, f func(ctx context.Context, i int) error) error {
	if !areRemote || n == 1 {
		for i := range n {
			if err := f(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	return parallel.Overlap(ctx, n, f)
}

// together makes some calls at once. The first to fail ends the others.
func together(ctx context.Context, calls ...func(context.Context) error) error {
	return parallel.Overlap(ctx, len(calls), func(ctx context.Context, i int) error { return calls[i](ctx) })
}
