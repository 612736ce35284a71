// Package storagetest is a storage for tests: the local disk, with a hook ahead
// of each call that can fail it, stall it, or have its process seem to die. It
// can also act as an object store, or as a remote file system with no locks. It
// is not offered to users and may change.
package storagetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
)

const scheme = "faulty"

var (
	// ErrInjected is the failure that [FailAt] gives.
	ErrInjected = errors.New("an injected failure")
	// ErrDied, returned by a hook, kills the storage's process: its locks end, and all its calls fail.
	ErrDied = errors.New("the process has died")
	// ErrAnswerLost, returned by a hook, lets the call happen and then fails it.
	ErrAnswerLost = errors.New("the answer was lost")
)

// Call is one call of a storage.
type Call struct {
	Number int    // from 1, since the hook was set
	Method string // such as "Rename"
	Name   string // within the folder of the test
}

// Hook runs ahead of a call, which does not happen if it returns an error. It may block, and may use other storages.
type Hook func(Call) error

// FailAt returns a hook that fails one call with err.
func FailAt(number int, err error) Hook {
	return func(c Call) error {
		if c.Number == number {
			return err
		}
		return nil
	}
}

// RunAt returns a hook that stalls one call until do has run.
func RunAt(number int, do func()) Hook {
	return func(c Call) error {
		if c.Number == number {
			do()
		}
		return nil
	}
}

// Storage is one process's view of a local folder. From [New] it is a [storage.FileSystem] and a [storage.Locker].
// It saves the time of syncing, since no test cuts the power.
type Storage struct {
	disk   local.Disk
	folder string // as the disk names it
	host   string
	view   storage.Storage // what its paths lead to: itself, or a flavour of it

	mu    sync.Mutex
	hook  Hook
	calls int
	bulk  int
	dead  bool
	locks map[*lock]bool
}

var (
	hosts    sync.Map // from the host in a URL to its *Storage
	lastHost atomic.Int64
)

func init() {
	storage.Register(scheme, func(location string, _ conf.Settings) (storage.Path, error) {
		host, name, _ := strings.Cut(strings.TrimPrefix(location, scheme+"://"), "/")
		s, ok := hosts.Load(host)
		if !ok {
			return storage.Path{}, fmt.Errorf("no test has the storage %s", location)
		}
		return s.(*Storage).Path(name), nil
	})
}

// New returns a storage of the files in a local folder. Several may share one, as processes do.
func New(t testing.TB, folder string) *Storage {
	path, err := storage.Resolve(folder, conf.Settings{})
	require.NoError(t, err)
	s := &Storage{disk: path.Storage.(local.Disk), folder: path.Name, locks: map[*lock]bool{}}
	s.host, s.view = fmt.Sprint("process", lastHost.Add(1)), s
	hosts.Store(s.host, s)
	t.Cleanup(func() { hosts.Delete(s.host) })
	return s
}

// Path returns a path in the storage. Its String is a URL that SQL can name.
func (s *Storage) Path(name string) storage.Path {
	return storage.Path{Storage: s.view, Name: "/"}.Join(name)
}

// SetHook replaces the hook, which may be nil, and counts calls from 1 again.
func (s *Storage) SetHook(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook, s.calls, s.bulk = hook, 0, 0
}

// Calls returns how many calls there have been since the hook was set.
func (s *Storage) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// Bulk returns how many bytes have been read, written or listed as names since the hook was set.
func (s *Storage) Bulk() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bulk
}

func (s *Storage) addBulk(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bulk += bytes
}

// call runs do on the name that the disk has for a name, unless the hook objects.
func (s *Storage) call(method, name string, do func(name string) error) error {
	s.mu.Lock()
	s.calls++
	hook, number, dead := s.hook, s.calls, s.dead
	s.mu.Unlock()
	if dead {
		return ErrDied
	}
	if hook != nil {
		err := hook(Call{number, method, name})
		switch {
		case errors.Is(err, ErrDied):
			s.Kill()
		case errors.Is(err, ErrAnswerLost):
			_ = do(s.folder + name) // Nobody hears how it went.
		}
		if err != nil {
			return err
		}
	}
	return do(s.folder + name)
}

func ask[T any](
	ctx context.Context, s *Storage, method, name string, do func(context.Context, string) (T, error),
) (T, error) {
	var result T
	if _, isRemote := s.view.(storage.Remote); isRemote && ctx.Err() != nil {
		return result, ctx.Err()
	}
	err := s.call(method, name, func(name string) (err error) {
		result, err = do(ctx, name)
		return err
	})
	return result, err
}

func (s *Storage) Location(name string) string { return scheme + "://" + s.host + name }

func (s *Storage) Stat(ctx context.Context, name string) (storage.Info, error) {
	return ask(ctx, s, "Stat", name, s.disk.Stat)
}

func (s *Storage) Lstat(ctx context.Context, name string) (storage.Info, error) {
	return ask(ctx, s, "Lstat", name, s.disk.Lstat)
}

func (s *Storage) List(ctx context.Context, folder string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		if err := s.call("List", folder, func(name string) error {
			for entry, err := range s.disk.List(ctx, name) {
				s.addBulk(len(entry.Name))
				if !yield(entry, err) {
					break
				}
			}
			return nil
		}); err != nil {
			yield(storage.Info{}, err)
		}
	}
}

func (s *Storage) Delete(ctx context.Context, name string) error {
	return s.call("Delete", name, func(name string) error { return s.disk.Delete(ctx, name) })
}

func (s *Storage) MakeFolder(ctx context.Context, name string) error {
	return s.call("MakeFolder", name, func(name string) error { return s.disk.MakeFolder(ctx, name) })
}

func (s *Storage) SyncFolder(ctx context.Context, name string) error {
	_, err := ask(ctx, s, "SyncFolder", name, s.disk.Stat)
	return err
}

func (s *Storage) Rename(ctx context.Context, from, to string) error {
	return s.call("Rename", to, func(to string) error { return s.disk.Rename(ctx, s.folder+from, to) })
}

func (s *Storage) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	s.addBulk(len(data))
	return s.call("PutIfAbsent", name, func(name string) error {
		draft := path.Join(path.Dir(name), ".draft-"+rand.Text())
		w, err := s.disk.Create(ctx, draft, access)
		if err != nil {
			return err
		}
		defer w.Abort() //nolint:errcheck // The outcome does not depend on it.
		if _, err := w.Write(data); err != nil {
			return err
		}
		return os.Link(s.disk.Location(draft), s.disk.Location(name))
	})
}
