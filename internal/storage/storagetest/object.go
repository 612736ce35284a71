package storagetest

import (
	"context"

	"github.com/gosql-engine/gosql/internal/storage"
)

type object struct {
	storage.Object
	storage *Storage
	name    string
}

func (s *Storage) Open(ctx context.Context, name string) (storage.Object, error) {
	opened, err := ask(ctx, s, "Open", name, s.disk.Open)
	if err != nil {
		return nil, err
	}
	return object{opened, s, name}, nil
}

func (o object) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	o.storage.addBulk(len(p))
	return ask(ctx, o.storage, "ReadAt", o.name, func(ctx context.Context, _ string) (int, error) {
		return o.Object.ReadAt(ctx, p, offset)
	})
}

type writer struct {
	inner   storage.Writer
	storage *Storage
	name    string
}

func (s *Storage) Create(ctx context.Context, name string, access storage.Access) (storage.Writer, error) {
	return ask(ctx, s, "Create", name, func(ctx context.Context, onDisk string) (storage.Writer, error) {
		inner, err := s.disk.Create(ctx, onDisk, access)
		return writer{inner, s, name}, err
	})
}

func (w writer) Write(p []byte) (n int, err error) {
	w.storage.addBulk(len(p))
	err = w.storage.call("Write", w.name, func(string) error {
		n, err = w.inner.Write(p)
		return err
	})
	return n, err
}

func (w writer) Finish(context.Context) error {
	return w.storage.call("Finish", w.name, func(string) error { return nil })
}

func (w writer) Abort() error {
	return w.storage.call("Abort", w.name, func(string) error { return w.inner.Abort() })
}
