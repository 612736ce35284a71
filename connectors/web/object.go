package web

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// object is one version of a file. It is read from its copy, once there is one, and otherwise by ranges.
type object struct {
	resource
	described storage.Info
	version   version
	copy      atomic.Pointer[localCopy]
}

func (r resource) open(info storage.Info) *object {
	o := &object{resource: r, described: info, version: parseVersion(info.Identity)}
	o.setCopy(copies.take(r.keyOf(info)))
	return o
}

func (o *object) setCopy(kept *localCopy) {
	if old := o.copy.Swap(kept); old != nil {
		copies.release(old)
	}
}

func (o *object) Info() storage.Info { return o.described }

func (o *object) Close() error {
	o.setCopy(nil)
	return nil
}

func (o *object) ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	inFile := int(min(int64(len(p)), max(o.described.Size-offset, 0)))
	for n < inFile {
		err := network.Retry(ctx, func() error {
			count, err := o.readSome(ctx, p[n:inFile], offset+int64(n))
			if n += count; count > 0 && network.IsTransient(err) {
				return nil // A transfer that was cut goes on from there, and so comes to an end.
			}
			return err
		})
		if err != nil {
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// readSome fills p, which ends within the file, or the start of it.
func (o *object) readSome(ctx context.Context, p []byte, offset int64) (int, error) {
	kept := o.copy.Load()
	if kept == nil && o.version.hash == "" {
		if n, err := o.readRange(ctx, p, offset); !errors.Is(err, errNeedsCopy) {
			return n, err
		}
	}
	if kept == nil {
		var err error
		kept, err = copies.takeOrFetch(ctx, o.keyOf(o.described), func() (*fetched, error) { return o.fetchWhole(ctx) })
		if err != nil {
			return 0, err
		}
		o.setCopy(kept)
	}
	if err := kept.file.Read(p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (o *object) readRange(ctx context.Context, p []byte, offset int64) (int, error) {
	answer, err := o.get(ctx, o.version.rangeHeader(offset, int64(len(p))))
	if errors.Is(err, errNoSuchRange) {
		return 0, storage.ErrChanged
	}
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close() //nolint:errcheck // It is only read.
	sent, isPart := partOf(answer)
	switch {
	case !o.version.admits(answer) || isPart && sent.size != o.described.Size:
		return 0, storage.ErrChanged
	case !isPart || sent.offset != offset:
		return 0, errNeedsCopy
	}
	return io.ReadFull(answer.Body, p[:min(sent.length, int64(len(p)))]) // A server may send less than was asked for.
}

// fetchWhole is for a copy that has expired, or a server that has stopped sending ranges.
func (o *object) fetchWhole(ctx context.Context) (*fetched, error) {
	answer, err := o.get(ctx, http.Header{})
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close() //nolint:errcheck // It is only read.
	if o.version.hash == "" && !o.version.admits(answer) {
		return nil, storage.ErrChanged
	}
	whole, err := o.download(answer)
	if err != nil {
		return nil, err
	}
	if whole.size != o.described.Size || o.version.hash != "" && whole.hash != o.version.hash {
		whole.file.Close()
		return nil, storage.ErrChanged
	}
	return whole, nil
}
