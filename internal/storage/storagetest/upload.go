package storagetest

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

// put is an object of a store that is sent in one call, when it is finished.
type put struct {
	bytes.Buffer
	store    *store
	name     string
	finished bool
}

func (s *store) Create(_ context.Context, name string, _ storage.Access) (storage.Writer, error) {
	return &put{store: s, name: name}, nil
}

func (p *put) Buffered() int64 { return int64(p.Len()) }

func (p *put) Finish(ctx context.Context) error {
	p.store.process.addBulk(p.Len())
	p.finished = true
	return p.store.request(ctx, "Finish", p.name, func(onDisk string) error { return p.store.put(onDisk, p.Bytes()) })
}

func (p *put) Abort() error {
	if !p.finished {
		return nil
	}
	return p.store.Delete(context.Background(), p.name)
}

// upload is an object that a store holds back.
type upload struct {
	content bytes.Buffer
	store   *store
	pending storage.Pending
}

func (s *store) Upload(ctx context.Context, name string) (storage.Upload, error) {
	u := &upload{store: s}
	return u, s.request(ctx, "Upload", name, func(string) error {
		s.bucket.lastUpload++
		u.pending = storage.Pending{Name: name, ID: strconv.Itoa(s.bucket.lastUpload), Started: time.Now()}
		s.bucket.uploads[u.pending.ID] = u.pending
		return nil
	})
}

func (u *upload) Pending() storage.Pending { return u.pending }

func (u *upload) Write(p []byte) (int, error) { return u.content.Write(p) }

func (u *upload) Finish(ctx context.Context) error {
	u.store.process.addBulk(u.content.Len())
	return u.store.request(ctx, "Finish", u.pending.Name, func(string) error { return u.checkPending() })
}

func (u *upload) checkPending() error {
	if _, ok := u.store.bucket.uploads[u.pending.ID]; !ok {
		return fmt.Errorf("the upload of %s: %w", u.store.Location(u.pending.Name), fs.ErrNotExist)
	}
	return nil
}

func (u *upload) Publish(ctx context.Context) error {
	return u.store.request(ctx, "Publish", u.pending.Name, func(onDisk string) error {
		if err := u.checkPending(); err != nil {
			return err
		}
		delete(u.store.bucket.uploads, u.pending.ID)
		return u.store.put(onDisk, u.content.Bytes())
	})
}

func (u *upload) Abort() error { return u.store.AbortUpload(context.Background(), u.pending) }

func (s *store) AbortUpload(ctx context.Context, pending storage.Pending) error {
	return s.request(ctx, "AbortUpload", pending.Name, func(string) error {
		delete(s.bucket.uploads, pending.ID)
		return nil
	})
}

func (s *store) Uploads(ctx context.Context, folder string) iter.Seq2[storage.Pending, error] {
	return func(yield func(storage.Pending, error) bool) {
		var below []storage.Pending
		err := s.request(ctx, "Uploads", folder, func(string) error {
			for _, pending := range s.bucket.uploads {
				if strings.HasPrefix(pending.Name, strings.TrimSuffix(folder, "/")+"/") {
					below = append(below, pending)
				}
			}
			return nil
		})
		if err != nil {
			yield(storage.Pending{}, err)
			return
		}
		for _, pending := range below {
			if !yield(pending, nil) {
				return
			}
		}
	}
}

var (
	_ storage.Flat     = (*store)(nil)
	_ storage.Uploader = (*store)(nil)
	_ storage.Seeker   = (*store)(nil)
)
