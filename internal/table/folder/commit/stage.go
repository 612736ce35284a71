package commit

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/storage"
)

// stager holds files back in a remote folder. Each is published or aborted, whichever comes first, and only once.
type stager interface {
	// stage starts a file that is going to have a name, which has the token of the writer's claim in it.
	stage(ctx context.Context, name string) (*heldBack, error)
	// abort makes sure that a file of any writer is never published, unless it has been.
	abort(ctx context.Context, file ticket) error
	// sweep aborts the files of the writer with a token, as far as they can be found.
	sweep(ctx context.Context, token string) error
}

// heldBack is a file that is staged in a remote folder.
type heldBack struct {
	storage.Writer
	name    string
	id      func() string // once it is finished
	publish func(context.Context) error
}

func (h *heldBack) ticket() ticket { return ticket{h.name, h.id()} }

// uploads stages files as pending uploads.
type uploads struct {
	store  storage.Uploader
	folder storage.Path
}

func (u uploads) stage(ctx context.Context, name string) (*heldBack, error) {
	upload, err := u.store.Upload(ctx, u.folder.Join(name).Name)
	if err != nil {
		return nil, err
	}
	return &heldBack{upload, name, func() string { return upload.Pending().ID }, upload.Publish}, nil
}

func (u uploads) abort(ctx context.Context, file ticket) error {
	return storage.UnlessMissing(u.store.AbortUpload(ctx, storage.Pending{Name: u.folder.Join(file.Name).Name, ID: file.ID}))
}

// sweep finds nothing where uploads may not be listed. They then only take room, until the bucket's rules end them.
func (u uploads) sweep(ctx context.Context, token string) error {
	var found []storage.Pending
	for pending, err := range u.store.Uploads(ctx, u.folder.Name) {
		if err != nil {
			return unlessRefused(err)
		}
		if strings.Contains(pending.Name, token) {
			found = append(found, pending)
		}
	}
	return unlessRefused(storage.Each(ctx, u.folder, found, u.store.AbortUpload))
}

// renames stages files in a folder of the writer's own.
type renames struct {
	folder storage.Path
	token  string
	count  atomic.Int64

	mu     sync.Mutex
	isMade bool
}

func (r *renames) stage(ctx context.Context, name string) (*heldBack, error) {
	if err := r.makeStaging(ctx); err != nil {
		return nil, err
	}
	id := stagingPrefix + r.token + "/" + strconv.FormatInt(r.count.Add(1), 10)
	w, err := r.folder.Join(id).Create(ctx, storage.Usual)
	if err != nil {
		return nil, err
	}
	publish := func(ctx context.Context) error { return r.folder.Join(id).Rename(ctx, r.folder.Join(name)) }
	return &heldBack{w, name, func() string { return id }, publish}, nil
}

func (r *renames) makeStaging(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isMade {
		return nil
	}
	err := unlessTaken(r.folder.Join(stagingPrefix + r.token).MakeFolder(ctx))
	r.isMade = err == nil
	return err
}

func (r *renames) abort(ctx context.Context, file ticket) error {
	return storage.UnlessMissing(r.folder.Join(file.ID).Delete(ctx))
}

// sweep leaves the staging folder if its writer has added to it meanwhile.
func (r *renames) sweep(ctx context.Context, token string) error {
	staging := r.folder.Join(stagingPrefix + token)
	entries, err := staging.Entries(ctx)
	if err != nil {
		return storage.UnlessMissing(err)
	}
	if err := storage.Each(ctx, staging, entries, func(ctx context.Context, entry storage.Info) error {
		return storage.UnlessMissing(staging.Join(entry.Name).Delete(ctx))
	}); err != nil {
		return err
	}
	return unlessTaken(storage.UnlessMissing(staging.Delete(ctx)))
}
