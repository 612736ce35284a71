package storagetest

import (
	"context"
	"testing"

	"github.com/gosql-engine/gosql/internal/storage"
)

// NewRemoteFileSystem is [New] for a storage such as HDFS: its paths lead to a [storage.FileSystem] that is
// a [storage.Remote] and has no locks. Each call stands for a round trip.
func NewRemoteFileSystem(t testing.TB, folder string) *Storage {
	s := New(t, folder)
	s.view = remoteFileSystem{s}
	return s
}

type remoteFileSystem struct{ storage.FileSystem }

func (r remoteFileSystem) OpenKnown(_ context.Context, name string, version storage.Info) (storage.Object, error) {
	s := r.FileSystem.(*Storage)
	return pinned{s, name, version, s.disk.Stat}, nil
}

// pinned is an object on a server, which each read finds anew by its name.
type pinned struct {
	storage *Storage
	name    string
	version storage.Info
	stat    func(ctx context.Context, onDisk string) (storage.Info, error)
}

func (p pinned) Info() storage.Info { return p.version }
func (p pinned) Close() error       { return nil }

func (p pinned) ReadAt(ctx context.Context, into []byte, offset int64) (int, error) {
	p.storage.addBulk(len(into))
	return ask(ctx, p.storage, "ReadAt", p.name, func(ctx context.Context, onDisk string) (int, error) {
		opened, err := p.storage.disk.Open(ctx, onDisk)
		if err != nil {
			return 0, err
		}
		defer opened.Close() //nolint:errcheck // Nothing is written through it.
		now, err := p.stat(ctx, onDisk)
		if err != nil {
			return 0, err
		}
		if now.Size != p.version.Size || p.version.Identity != "" && now.Identity != p.version.Identity {
			return 0, storage.ErrChanged
		}
		return opened.ReadAt(ctx, into, offset)
	})
}
