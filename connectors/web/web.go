// Package web lets a program read files at http:// and https:// URLs. Import it for its effect:
//
//	import _ "github.com/gosql-engine/gosql/connectors/web"
//
// A URL then serves wherever the path of a file does, as in SELECT * FROM 'https://example.com/sales.csv'.
// See docs/web.md.
package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	storage.Register("http", resolve)
	storage.Register("https", resolve)
}

// resource is a storage that holds one file, the one at its URL. It knows without a request that no other name is
// there, so a server is never asked for the logs and markers that may lie beside a file.
type resource struct {
	address
	allowed storage.Allowed
	policy  network.Policy
	spill   spill.Dir
}

var _ storage.Remote = resource{}

func resolve(location string, settings conf.Settings) (storage.Path, error) {
	at, err := parseAddress(location)
	if err != nil {
		return storage.Path{}, err
	}
	r := resource{at, storage.AllowedBy(settings), network.PolicyOf(settings), spill.DirOf(settings)}
	return storage.Path{Storage: r, Name: at.name}, checkPlace(r.allowed, r.url())
}

func (r resource) Location(name string) string {
	if name == r.name {
		return r.String()
	}
	return r.origin + name
}

func (r resource) Stat(ctx context.Context, name string) (info storage.Info, err error) {
	if name != r.name {
		return r.describeOther(name)
	}
	err = network.Retry(ctx, func() error {
		info, err = r.describe(ctx)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(name, "*[{") {
		return info, r.unsupported()
	}
	return info, err
}

func (r resource) Open(ctx context.Context, name string) (storage.Object, error) {
	if name != r.name {
		return nil, r.missing(name)
	}
	info, err := r.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.open(info), nil
}

func (r resource) OpenKnown(ctx context.Context, name string, version storage.Info) (storage.Object, error) {
	if name != r.name {
		return nil, r.missing(name)
	}
	if version.Identity != "" {
		return r.open(version), nil
	}
	now, err := r.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	if now.Size != version.Size {
		return nil, storage.ErrChanged
	}
	return r.open(now), nil
}

// describeOther is Stat for a name that is not the file's. Only the folders above the file are there.
func (r resource) describeOther(name string) (storage.Info, error) {
	if name == "/" || strings.HasPrefix(r.name, name+"/") {
		return storage.Info{Name: path.Base(name), Kind: storage.Folder}, nil
	}
	return storage.Info{}, r.missing(name)
}

func (r resource) missing(name string) error {
	return fmt.Errorf("%s: %w", r.Location(name), fs.ErrNotExist)
}

func (r resource) List(context.Context, string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) { yield(storage.Info{}, r.unsupported()) }
}

func (r resource) Create(context.Context, string, storage.Access) (storage.Writer, error) {
	return nil, r.unsupported()
}

func (r resource) PutIfAbsent(context.Context, string, []byte, storage.Access) error {
	return r.unsupported()
}

func (r resource) Delete(context.Context, string) error { return r.unsupported() }

func (r resource) unsupported() error {
	return types.Errorf("UNSUPPORTED_FEATURE",
		"%s is on the web, where single files are read; globs, folders, Delta tables and writes are not supported", r)
}
