package storagetest

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

// StoreOptions say what kind of object store [NewObjectStore] makes.
type StoreOptions struct {
	PageSize          int  // the entries that one call of a listing gives; 0 for 1,000
	IgnoresConditions bool // PutIfAbsent fails with errors.ErrUnsupported
}

// NewObjectStore is [New] for a storage such as S3: its paths lead to a [storage.Flat] that is a [storage.Uploader]
// and a [storage.Seeker]. Each call stands for a round trip. As there, times are in whole seconds, and small objects
// with the same content have the same identity. An empty folder on the disk stands for an object that marks one.
func NewObjectStore(t testing.TB, folder string, options StoreOptions) *Storage {
	s := New(t, folder)
	shared, _ := buckets.LoadOrStore(s.folder, &bucket{uploads: map[string]storage.Pending{}})
	t.Cleanup(func() { buckets.Delete(s.folder) })
	if options.PageSize == 0 {
		options.PageSize = 1000
	}
	s.view = &store{s, shared.(*bucket), options}
	return s
}

// bucket is what the stores of one folder share. Its mutex makes each call one step.
type bucket struct {
	sync.Mutex
	uploads    map[string]storage.Pending // by ID
	lastUpload int
}

var buckets sync.Map // from a folder, as the disk names it, to its *bucket

type store struct {
	process *Storage
	bucket  *bucket
	options StoreOptions
}

// request makes one call, whose function gets the name that the disk has.
func (s *store) request(ctx context.Context, method, name string, do func(onDisk string) error) error {
	_, err := ask(ctx, s.process, method, name, func(_ context.Context, onDisk string) (none struct{}, _ error) {
		s.bucket.Lock()
		defer s.bucket.Unlock()
		return none, do(onDisk)
	})
	return err
}

func (s *store) Location(name string) string { return s.process.Location(name) }

func (s *store) describe(ctx context.Context, onDisk string) (storage.Info, error) {
	const small = 1 << 16
	info, err := s.process.disk.Stat(ctx, onDisk)
	if err != nil || info.Kind == storage.Folder {
		return storage.Info{Name: info.Name, Kind: storage.Folder}, err
	}
	info.Modified = info.Modified.Truncate(time.Second)
	if info.Size > small {
		return info, nil
	}
	content, err := os.ReadFile(s.process.disk.Location(onDisk))
	info.Identity = fmt.Sprintf("%08x", crc32.ChecksumIEEE(content))
	return info, err
}

func (s *store) Stat(ctx context.Context, name string) (info storage.Info, err error) {
	err = s.request(ctx, "Stat", name, func(onDisk string) (err error) {
		info, err = s.describe(ctx, onDisk)
		return err
	})
	return info, err
}

func (s *store) Open(ctx context.Context, name string) (storage.Object, error) {
	var info storage.Info
	err := s.request(ctx, "Open", name, func(onDisk string) (err error) {
		if info, err = s.describe(ctx, onDisk); err == nil && info.Kind == storage.Folder {
			return fs.ErrNotExist
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.OpenKnown(ctx, name, info)
}

func (s *store) OpenKnown(_ context.Context, name string, version storage.Info) (storage.Object, error) {
	return pinned{s.process, name, version, s.describe}, nil
}

func (s *store) List(ctx context.Context, folder string) iter.Seq2[storage.Info, error] {
	return s.list(ctx, query{method: "List", folder: folder, mustExist: true})
}

func (s *store) ListAfter(ctx context.Context, folder, after string) iter.Seq2[storage.Info, error] {
	return s.list(ctx, query{method: "ListAfter", folder: folder, after: after, mustExist: true})
}

func (s *store) ListPrefix(ctx context.Context, folder, prefix string) iter.Seq2[storage.Info, error] {
	return s.list(ctx, query{method: "ListPrefix", folder: folder, prefix: prefix})
}

func (s *store) ListTree(ctx context.Context, folder, prefix string) iter.Seq2[storage.Info, error] {
	return s.list(ctx, query{method: "ListTree", folder: folder, prefix: prefix, deep: true})
}

// query is what a listing asks for.
type query struct {
	method, folder, prefix, after string
	deep, mustExist               bool
}

// list gives the entries in the order of their keys. Each page shows the store at another moment.
func (s *store) list(ctx context.Context, q query) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		for q, more := q, true; more; q.mustExist = false {
			var page []storage.Info
			err := s.request(ctx, q.method, q.folder, func(onDisk string) (err error) {
				page, err = s.page(ctx, onDisk, q)
				return err
			})
			if err != nil {
				yield(storage.Info{}, err)
				return
			}
			more = len(page) > s.options.PageSize
			for _, entry := range page[:min(len(page), s.options.PageSize)] {
				s.process.addBulk(len(entry.Name))
				if q.after = keyOf(entry); !yield(entry, nil) {
					return
				}
			}
		}
	}
}

func keyOf(entry storage.Info) string {
	if entry.Kind == storage.Folder {
		return entry.Name + "/"
	}
	return entry.Name
}

// page returns the next entries, and one more if there is one.
func (s *store) page(ctx context.Context, onDisk string, q query) (page []storage.Info, err error) {
	keys, err := keysIn(s.process.disk.Location(onDisk), "", q.deep)
	if err != nil && q.mustExist {
		return nil, fmt.Errorf("%s: %w", s.Location(q.folder), fs.ErrNotExist)
	}
	slices.Sort(keys)
	for _, key := range keys {
		if key <= q.after || !strings.HasPrefix(key, q.prefix) || len(page) > s.options.PageSize {
			continue
		}
		info, err := s.describe(ctx, path.Join(onDisk, key))
		if err != nil {
			return nil, err
		}
		info.Name = path.Clean(key)
		page = append(page, info)
	}
	return page, nil
}

// keysIn returns the names in a folder below root, with a slash after each folder. If deep is set,
// a folder that is not empty gives way to what it holds.
func keysIn(root, folder string, deep bool) (keys []string, err error) {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	for _, entry := range entries {
		key := folder + entry.Name()
		var inner []string
		if entry.IsDir() {
			key += "/"
		}
		if entry.IsDir() && deep {
			inner, _ = keysIn(root, key, deep) // One that cannot be read counts as empty.
		}
		if keys = append(keys, inner...); inner == nil {
			keys = append(keys, key)
		}
	}
	return keys, err
}

func (s *store) PutIfAbsent(ctx context.Context, name string, data []byte, _ storage.Access) error {
	s.process.addBulk(len(data))
	return s.request(ctx, "PutIfAbsent", name, func(onDisk string) error {
		if s.options.IgnoresConditions {
			return fmt.Errorf("the store of %s ignores conditional puts: %w", s.Location(name), errors.ErrUnsupported)
		}
		if _, err := s.describe(ctx, onDisk); err == nil {
			return fmt.Errorf("%s: %w", s.Location(name), fs.ErrExist)
		}
		return s.put(onDisk, data)
	})
}

func (s *store) put(onDisk string, data []byte) error {
	file := s.process.disk.Location(onDisk)
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

// MarkFolder lasts only until the folder has been emptied, as the disk cannot tell a marker from none.
func (s *store) MarkFolder(ctx context.Context, name string) error {
	return s.request(ctx, "MarkFolder", name, func(onDisk string) error {
		return os.MkdirAll(s.process.disk.Location(onDisk), 0o750)
	})
}

// Delete takes with an object the folders that were there only for its sake.
func (s *store) Delete(ctx context.Context, name string) error {
	return s.request(ctx, "Delete", name, func(onDisk string) error {
		err := s.process.disk.Delete(ctx, onDisk)
		for isGone := err == nil; isGone && len(path.Dir(onDisk)) > len(s.process.folder); {
			onDisk = path.Dir(onDisk)
			isGone = s.process.disk.Delete(ctx, onDisk) == nil
		}
		return storage.UnlessMissing(err)
	})
}
