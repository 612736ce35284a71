package s3

import (
	"cmp"
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// writer gathers an object part by part. One that ends within its first part takes a single request, unless it is held back.
type writer struct {
	draft
	ctx       context.Context
	isHeld    bool
	part      part
	multipart *multipart // nil until the first part is sent
	mayBeMade bool       // A request to make the object has been sent.
	err       error      // why nothing more can be written
}

var _ storage.Buffering = (*writer)(nil)

// Create asks nothing of the server, so a name that is taken shows only at Finish.
func (b bucket) Create(ctx context.Context, name string, access storage.Access) (storage.Writer, error) {
	d, err := b.newDraft(name, access)
	if err != nil {
		return nil, err
	}
	return &writer{draft: d, ctx: ctx}, nil
}

func (b bucket) Upload(ctx context.Context, name string) (storage.Upload, error) {
	d, err := b.newDraft(name, storage.Usual)
	if err != nil {
		return nil, err
	}
	return upload{&writer{draft: d, ctx: ctx, isHeld: true}}, nil
}

// upload is a writer that is held back.
type upload struct{ *writer }

// Pending has an ID only once the upload is finished, since the server hears of it with its first part.
func (w upload) Pending() storage.Pending {
	pending := storage.Pending{Name: "/" + w.key}
	if w.multipart != nil {
		pending.ID = w.multipart.id
	}
	return pending
}

func (w *writer) Buffered() int64 { return w.part.buffered() + w.multipart.buffered() }

func (w *writer) Write(p []byte) (int, error) {
	rest := p
	for len(rest) > 0 && w.err == nil {
		size := partSize(w.multipart.count())
		if w.part.size == size {
			w.err = w.sendPart(w.ctx)
			continue
		}
		n := min(len(rest), size-w.part.size)
		w.part.add(rest[:n], size)
		rest = rest[n:]
	}
	return len(p) - len(rest), w.bucket.failed(w.key, w.err)
}

func (w *writer) Spill(to storage.Storage) error {
	if w.multipart != nil {
		w.multipart.sending.Wait()
	}
	return w.part.spill(w.ctx, to)
}

func (w *writer) sendPart(ctx context.Context) (err error) {
	if w.multipart == nil {
		if w.multipart, err = w.startMultipart(ctx); err != nil {
			return err
		}
	}
	return w.multipart.send(ctx, &w.part)
}

// errFinished is what keeps a finished writer from taking more.
var errFinished = errors.New("the object is finished")

func (w *writer) Finish(ctx context.Context) error {
	if w.err == nil {
		w.err = w.finish(ctx)
	}
	w.part = part{}
	if w.err != nil {
		return w.bucket.failed(w.key, w.err)
	}
	w.err = errFinished
	return nil
}

func (w *writer) finish(ctx context.Context) error {
	if w.multipart == nil && !w.isHeld {
		content, err := w.part.take(ctx)
		if err != nil {
			return err
		}
		return w.makeUnlessTaken(ctx, func(ifNoneMatch *string) error { return w.put(ctx, content, ifNoneMatch) })
	}
	if err := w.sendPart(ctx); err != nil {
		return err
	}
	if err := w.multipart.wait(ctx); err != nil || w.isHeld {
		return err
	}
	return w.makeUnlessTaken(ctx, func(ifNoneMatch *string) error { return w.multipart.complete(ctx, ifNoneMatch) })
}

// makeUnlessTaken spares another's object where the store can. Whoever relies on that uses PutIfAbsent.
func (w *writer) makeUnlessTaken(ctx context.Context, request func(ifNoneMatch *string) error) error {
	w.mayBeMade = true
	if !w.bucket.rejectsCondition.Load() {
		if err := request(ifAbsent); !errors.Is(err, errors.ErrUnsupported) {
			return w.settle(ctx, err)
		}
	}
	err := w.settle(ctx, request(nil))
	if err == nil {
		w.bucket.rejectsCondition.Store(true)
	}
	return err
}

// Publish replaces any object that has the name, as a rename would.
func (w upload) Publish(ctx context.Context) error {
	if !errors.Is(w.err, errFinished) {
		return w.bucket.failed(w.key, cmp.Or(w.err, errors.New("the upload is not finished")))
	}
	w.mayBeMade = true
	return w.bucket.failed(w.key, w.settle(ctx, w.multipart.complete(ctx, nil)))
}

var errAborted = &refusal{code: "NoSuchUpload"}

// Abort also works once the context has ended. It never deletes another writer's object.
func (w *writer) Abort() error {
	ctx, cancel := parallel.Outlast(w.ctx, timeToTidy)
	defer cancel()
	w.part, w.err = part{}, errAborted
	if w.multipart != nil {
		if err := w.multipart.abort(ctx); err != nil {
			return w.bucket.failed(w.key, err)
		}
	}
	if !w.mayBeMade {
		return nil
	}
	isMade, err := w.isMade(ctx)
	if isMade {
		err = w.bucket.deleteKey(ctx, w.key)
	}
	return w.bucket.failed(w.key, err)
}
