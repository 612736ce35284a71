package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net"

	"github.com/gosql-engine/gosql/connectors/hdfs/internal/protocol"
	"github.com/gosql-engine/gosql/internal/storage"
)

// fileSystem is one name service as one user sees it.
type fileSystem struct {
	authority string
	client    protocol.Client
	layout    protocol.Layout
	umask     fs.FileMode
	allowed   storage.Allowed
}

var (
	_ storage.FileSystem = fileSystem{}
	_ storage.Remote     = fileSystem{}
)

func (f fileSystem) Location(name string) string { return scheme + "://" + f.authority + name }

// do runs an action on a name, if that is allowed.
func (f fileSystem) do(verb, name string, action func() error) error {
	if err := f.allowed.Check(scheme, f.authority, name); err != nil {
		return err
	}
	return f.failure(verb, name, action())
}

// failure says where an error happened, if there is one.
func (f fileSystem) failure(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && f.authority == lookup.Name+":"+defaultPort {
		err = fmt.Errorf("%s is neither a known host nor a name service in HADOOP_CONF_DIR", lookup.Name)
	}
	return &storage.Error{Location: f.Location(name), Err: fmt.Errorf("%s: %w", verb, err)}
}

func (f fileSystem) Stat(ctx context.Context, name string) (info storage.Info, err error) {
	err = f.do("stat", name, func() error {
		info, err = f.client.Stat(ctx, name)
		return err
	})
	return info, err
}

// Lstat is Stat, since Hadoop has its links turned off.
func (f fileSystem) Lstat(ctx context.Context, name string) (storage.Info, error) {
	return f.Stat(ctx, name)
}

func (f fileSystem) List(ctx context.Context, folder string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		if err := f.do("list", folder, func() error { return f.list(ctx, folder, yield) }); err != nil {
			yield(storage.Info{}, err)
		}
	}
}

func (f fileSystem) list(ctx context.Context, folder string, yield func(storage.Info, error) bool) error {
	for after := ""; ; {
		page, more, err := f.client.ListPage(ctx, folder, after)
		for _, entry := range page {
			if after = entry.Name; !yield(entry, nil) {
				return nil
			}
		}
		if !more {
			return err
		}
	}
}

func (f fileSystem) Delete(ctx context.Context, name string) error {
	return f.do("delete", name, func() error { return f.client.Delete(ctx, name) })
}

// MakeFolder may succeed for several callers at once, since HDFS does not say who made a folder.
func (f fileSystem) MakeFolder(ctx context.Context, name string) error {
	return f.do("make folder", name, func() error {
		_, err := f.client.Stat(ctx, name)
		switch {
		case err == nil:
			return fs.ErrExist
		case errors.Is(err, fs.ErrNotExist):
			return f.client.MakeFolder(ctx, name, protocol.Mode{Wanted: fs.ModePerm, Umask: f.umask})
		}
		return err
	})
}

func (f fileSystem) Rename(ctx context.Context, from, to string) error {
	if err := f.allowed.Check(scheme, f.authority, to); err != nil {
		return err
	}
	const replace = true
	return f.do("rename", from, func() error { return f.client.Rename(ctx, from, to, replace) })
}

// SyncFolder has nothing to wait for: a name node logs each change before it answers.
func (f fileSystem) SyncFolder(_ context.Context, name string) error {
	return f.allowed.Check(scheme, f.authority, name)
}
