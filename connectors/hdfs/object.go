package hdfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/gosql-engine/gosql/connectors/hdfs/internal/protocol"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

func (f fileSystem) Open(ctx context.Context, name string) (storage.Object, error) {
	var opened object
	err := f.do("open", name, func() error {
		const mostTries = 10 // The file may be replaced between the two steps.
		for try := 1; ; try++ {
			version, err := f.client.Stat(ctx, name)
			if err != nil {
				return err
			}
			if version.Kind == storage.Folder {
				return errors.New("it is a folder")
			}
			opened = f.object(name, version)
			if err := opened.reader.Locate(ctx); !errors.Is(err, storage.ErrChanged) || try == mostTries {
				return err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (f fileSystem) OpenKnown(_ context.Context, name string, version storage.Info) (storage.Object, error) {
	if err := f.allowed.Check(scheme, f.authority, name); err != nil {
		return nil, err
	}
	return f.object(name, version), nil
}

func (f fileSystem) object(name string, version storage.Info) object {
	return object{f, name, version, f.client.NewReader(name, version)}
}

type object struct {
	files   fileSystem
	name    string
	version storage.Info
	reader  *protocol.Reader
}

func (o object) Info() storage.Info { return o.version }
func (o object) Close() error       { return nil }

func (o object) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	n, err := o.reader.ReadAt(ctx, p, offset)
	if errors.Is(err, io.EOF) && offset+int64(n) >= o.version.Size {
		return n, io.EOF
	}
	return n, o.files.failure("read", o.name, err)
}

func (f fileSystem) Create(ctx context.Context, name string, access storage.Access) (storage.Writer, error) {
	w := &writer{ctx: ctx, files: f, name: name}
	if err := f.do("create", name, func() error { return w.create(access) }); err != nil {
		return nil, err
	}
	return w, nil
}

// writer is a [storage.Buffering].
type writer struct {
	ctx   context.Context // that of Create, which bounds each Write
	files fileSystem
	name  string
	file  *protocol.Writer
}

func (w *writer) create(access storage.Access) (err error) {
	mode := protocol.Mode{Wanted: 0o666, Umask: w.files.umask}
	if access == storage.Private {
		mode.Wanted = 0o600
	}
	w.file, err = w.files.client.Create(w.ctx, w.name, mode, w.files.layout)
	return err
}

func (w *writer) Buffered() int64 { return w.file.Buffered() }

func (w *writer) Write(p []byte) (int, error) {
	if err := w.file.Write(w.ctx, p); err != nil {
		return 0, w.files.failure("write", w.name, err)
	}
	return len(p), nil
}

func (w *writer) Finish(ctx context.Context) error {
	return w.files.failure("write", w.name, w.file.Finish(ctx))
}

func (w *writer) Abort() error {
	w.file.Abandon()
	ctx, cancel := parallel.Outlast(w.ctx, timeToTidy)
	defer cancel()
	return storage.UnlessMissing(w.files.failure("delete", w.name, w.files.client.Delete(ctx, w.name)))
}

// timeToTidy is how long tidying up may go on after its context has ended.
const timeToTidy = 2 * time.Second

// PutIfAbsent writes a hidden file, and gives it the name by a rename that does not replace.
func (f fileSystem) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	return f.do("put", name, func() error {
		draft := &writer{ctx: ctx, files: f, name: path.Join(path.Dir(name), ".draft-"+rand.Text())}
		if err := draft.create(access); err != nil {
			return err
		}
		err := draft.file.Write(ctx, data)
		if err == nil {
			err = draft.file.Finish(ctx)
		}
		if err != nil {
			_ = draft.Abort() // The outcome does not depend on it.
			return err
		}
		return draft.publish(name)
	})
}

// publish settles a rename whose answer was lost. Once the draft is gone, no request that is still under way can move
// it, and the file's id tells whether one has.
func (w *writer) publish(name string) error {
	const replace = false
	failure := w.files.client.Rename(w.ctx, w.name, name, replace)
	if failure == nil {
		return nil
	}
	var found storage.Info
	err := w.Abort()
	if err == nil {
		ctx, cancel := parallel.Outlast(w.ctx, timeToTidy)
		defer cancel()
		found, err = w.files.client.Stat(ctx, name)
	}
	switch {
	case found.Identity == w.file.Identity():
		return nil
	case storage.UnlessMissing(err) != nil && !errors.Is(failure, fs.ErrExist):
		return fmt.Errorf("the file may or may not have been made: %w", failure)
	}
	return failure
}
