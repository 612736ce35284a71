// Package scratch is a storage that is private to the process, for tables that need files and have no location.
// Its bytes lie in spill files, so nothing is left of them after a kill, and their space comes back once no object in
// them can be reached. Like an object store, it has no real folders. It is not offered to users and may change.
package scratch

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"iter"
	"path"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
)

// fileSize is the size at which a spill file is followed by a new one. It bounds what one live object keeps from going.
const fileSize = 32 << 20

// Space implements [storage.Storage].
type Space struct {
	id  string
	dir spill.Dir

	mu      sync.Mutex
	folders map[string]map[string]*object // by the name of the folder and that of the entry, which is nil for a folder
	file    *spill.File                   // that takes new bytes
	used    int                           // of file
}

// New returns an empty storage. It makes no file until something is written.
func New(dir spill.Dir) *Space {
	return &Space{
		id: strings.ToLower(rand.Text()[:12]), dir: dir,
		folders: map[string]map[string]*object{}, file: new(spill.File),
	}
}

// Location returns a URL that tells the space from others. It cannot be resolved.
func (s *Space) Location(name string) string { return "scratch://" + s.id + name }

func (s *Space) failed(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: s.Location(name), Err: err}
}

func (s *Space) Stat(_ context.Context, name string) (storage.Info, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.folders[path.Dir(name)][path.Base(name)]
	if !ok && name != "/" {
		return storage.Info{}, s.failed("stat", name, fs.ErrNotExist)
	}
	return describe(path.Base(name), o), nil
}

func describe(base string, o *object) storage.Info {
	if o == nil {
		return storage.Info{Name: base, Kind: storage.Folder}
	}
	return o.info
}

func (s *Space) List(_ context.Context, folder string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		entries := s.entries(folder)
		if entries == nil && folder != "/" {
			yield(storage.Info{}, s.failed("list", folder, fs.ErrNotExist))
		}
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func (s *Space) entries(folder string) (entries []storage.Info) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for base, o := range s.folders[folder] {
		entries = append(entries, describe(base, o))
	}
	return entries
}

func (s *Space) Open(_ context.Context, name string) (storage.Object, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o := s.folders[path.Dir(name)][path.Base(name)]; o != nil {
		return o, nil
	}
	return nil, s.failed("open", name, fs.ErrNotExist)
}

// Create returns a writer whose object nobody sees before it is finished.
func (s *Space) Create(ctx context.Context, name string, _ storage.Access) (storage.Writer, error) {
	if _, err := s.Stat(ctx, name); err == nil {
		return nil, s.failed("create", name, fs.ErrExist)
	}
	return &writer{space: s, name: name}, nil
}

func (s *Space) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	return storage.Path{Storage: s, Name: name}.WriteAll(ctx, data, access)
}

// Delete also removes the folders that it leaves empty.
func (s *Space) Delete(_ context.Context, name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch o, ok := s.folders[path.Dir(name)][path.Base(name)]; {
	case !ok:
		return s.failed("delete", name, fs.ErrNotExist)
	case o == nil:
		return s.failed("delete", name, fs.ErrExist)
	}
	for ; name != "/" && len(s.folders[name]) == 0; name = path.Dir(name) {
		delete(s.folders, name)
		delete(s.folders[path.Dir(name)], path.Base(name))
	}
	if len(s.folders["/"]) == 0 {
		s.file, s.used = new(spill.File), 0
	}
	return nil
}

// add gives an object a name that is free, and makes the folders above it.
func (s *Space) add(name string, o *object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, taken := s.folders[path.Dir(name)][path.Base(name)]; taken {
		return s.failed("create", name, fs.ErrExist)
	}
	o.info.Name, o.info.Modified = path.Base(name), time.Now()
	for ; name != "/"; name, o = path.Dir(name), nil {
		folder := path.Dir(name)
		if s.folders[folder] == nil {
			s.folders[folder] = map[string]*object{}
		}
		s.folders[folder][path.Base(name)] = o
	}
	return nil
}

// fileFor returns the spill file that takes some more bytes.
func (s *Space) fileFor(bytes int) *spill.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used >= fileSize {
		s.file, s.used = new(spill.File), 0
	}
	s.used += bytes
	return s.file
}

// object is never written once it has a name.
type object struct {
	info    storage.Info
	extents []extent
}

// extent is the bytes of an object from start to end, which lie at an offset in a file.
type extent struct {
	start, end int64
	file       *spill.File
	offset     int64
}

func (o *object) Info() storage.Info { return o.info }
func (o *object) Close() error       { return nil }

func (o *object) ReadAt(_ context.Context, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	first := sort.Search(len(o.extents), func(i int) bool { return o.extents[i].end > offset })
	for _, e := range o.extents[first:] {
		if n == len(p) {
			break
		}
		at := offset + int64(n)
		count := int(min(int64(len(p)-n), e.end-at))
		if err := e.file.Read(p[n:n+count], e.offset+at-e.start); err != nil {
			return n, err
		}
		n += count
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

type writer struct {
	space    *Space
	name     string
	object   object
	finished bool
}

func (w *writer) Write(p []byte) (int, error) {
	file, start := w.space.fileFor(len(p)), w.object.info.Size
	offset, err := file.Append(w.space.dir, p)
	if err != nil {
		return 0, err
	}
	w.object.info.Size += int64(len(p))
	w.object.extents = append(w.object.extents, extent{start, w.object.info.Size, file, offset})
	return len(p), nil
}

func (w *writer) Finish(context.Context) error {
	err := w.space.add(w.name, &w.object)
	w.finished = err == nil
	return err
}

func (w *writer) Abort() error {
	if !w.finished {
		return nil
	}
	return w.space.Delete(context.Background(), w.name)
}
