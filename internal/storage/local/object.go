package local

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/gosql-engine/gosql/internal/storage"
)

type object struct {
	*os.File
	info storage.Info
}

func (d Disk) Open(_ context.Context, name string) (storage.Object, error) {
	file, err := d.open(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &object{file, describe(info)}, nil
}

func (o *object) Info() storage.Info { return o.info }

func (o *object) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	return o.File.ReadAt(p, offset)
}

// writer keeps no file open between writes, so a job can fill any number of them at once.
type writer struct {
	disk       Disk
	name       string
	hasContent bool
	unsent     int // bytes that the disk has not been told to begin on
}

func (d Disk) Create(_ context.Context, name string, access storage.Access) (storage.Writer, error) {
	mode := fs.FileMode(0o666)
	if access == storage.Private {
		mode = 0o600
	}
	file, err := d.open(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return nil, err
	}
	return &writer{disk: d, name: name}, classify(file.Close())
}

func (w *writer) Write(p []byte) (n int, err error) {
	const worthSending = 4 << 20
	w.hasContent = true
	err = w.withFile(func(file *os.File) error {
		n, err = file.Write(p)
		if w.unsent += n; w.unsent >= worthSending {
			startWriteback(file)
			w.unsent = 0
		}
		return err
	})
	return n, err
}

func (w *writer) Finish(context.Context) error {
	if !w.hasContent {
		return nil
	}
	return w.withFile((*os.File).Sync)
}

func (w *writer) Abort() error { return w.disk.reach(w.name, files.Remove) }

func (w *writer) withFile(use func(*os.File) error) error {
	file, err := w.disk.open(w.name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return classify(errors.Join(use(file), file.Close()))
}

// PutIfAbsent fills a draft beside the name, and links it there. A kill may leave the draft, whose name starts with a dot.
func (d Disk) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	draft := storage.Path{Storage: d, Name: path.Join(path.Dir(name), ".draft-"+rand.Text())}
	if err := draft.WriteAll(ctx, data, access); err != nil {
		return err
	}
	err := d.reachBoth(draft.Name, name, linkOrMove)
	_ = draft.Delete(ctx) // The outcome does not depend on it.
	if err != nil {
		return err
	}
	return d.SyncFolder(ctx, path.Dir(name))
}

// linkOrMove gives a file a name that is free. Without links, as on FAT, only a lock can keep two callers apart.
func linkOrMove(in files, from, to string) error {
	err := in.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	if _, missing := in.Lstat(to); !errors.Is(missing, fs.ErrNotExist) {
		return errors.Join(err, fs.ErrExist)
	}
	return in.Rename(from, to)
}
