package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// File is one version of a file. Two are equal if they are the same version.
type File struct {
	Path string // as users know it
	At   storage.Path
	storage.Info
	// WrittenOnce is set for a file that a log names. Only its size tells its version, as the log's time is not the storage's.
	WrittenOnce bool
	// From and To keep a [Growing] format to the records that start between those offsets. A To of 0 is the file's end.
	From, To int64
}

// End returns the offset before which the wanted records start.
func (f File) End() int64 { return cmp.Or(f.To, f.Size) }

// NewFile returns the version of the file at a path that info describes.
func NewFile(at storage.Path, info storage.Info) File {
	return File{Path: at.String(), At: at, Info: info}
}

// IsRemote reports whether each read of the file that has not been foreseen waits for a server.
func (f File) IsRemote() bool { return f.At.IsRemote() }

// Same reports whether two files are one version. A server may give the same one different times.
func (f File) Same(other File) bool {
	if f.IsRemote() && f.Identity != "" {
		f.Modified = other.Modified
	}
	return f == other
}

// Needs describes ranges of a remote file that are read side by side.
func (f File) Needs(ranges []fetch.Range) fetch.Needs {
	return fetch.Needs{Source: f.source(), Ranges: ranges}
}

func (f File) source() fetch.Source {
	return fetch.Source{At: f.At, Version: f.Info, Lasting: f.Identity != "" || f.WrittenOnce}
}

// Handle is an open file, as an [io.ReaderAt] for as long as the context that opened it lasts.
// That of a remote file is for one goroutine at a time.
type Handle struct {
	ctx    context.Context
	object storage.Object
}

// Open opens the version that was listed, and fails if another has taken its place.
// For a remote file it makes no request, and so it is the reads that fail.
func (f File) Open(ctx context.Context) (*Handle, error) { return f.open(ctx, false) }

// OpenGrowing is Open for a file that may have been added to, as a log is. Only its first Size bytes count.
func (f File) OpenGrowing(ctx context.Context) (*Handle, error) { return f.open(ctx, true) }

func (f File) open(ctx context.Context, mayGrow bool) (*Handle, error) {
	if f.IsRemote() {
		return &Handle{ctx, fetch.Open(ctx, f.source())}, nil
	}
	object, err := f.At.Open(ctx)
	if err != nil {
		return nil, err
	}
	now := object.Info()
	unchanged := now.Size == f.Size && (f.WrittenOnce || now.Modified.Equal(f.Modified))
	grown := now.Size > f.Size && now.Identity == f.Identity
	if unchanged || grown && mayGrow {
		return &Handle{ctx, object}, nil
	}
	return nil, errors.Join(storage.ErrChanged, object.Close())
}

func (h *Handle) ReadAt(p []byte, offset int64) (int, error) {
	return h.object.ReadAt(h.ctx, p, offset)
}

func (h *Handle) Close() error { return h.object.Close() }

// Expect starts to fetch ranges of a remote file, which are about to be read side by side.
func (h *Handle) Expect(ranges ...fetch.Range) {
	if remote, ok := h.object.(*fetch.Object); ok {
		remote.Expect(ranges, false)
	}
}

// ExpectInOrder is Expect for ranges that are read one after the other.
func (h *Handle) ExpectInOrder(ranges ...fetch.Range) {
	if remote, ok := h.object.(*fetch.Object); ok {
		remote.Expect(ranges, true)
	}
}

// Peeking returns a reader for looking ahead in what is read later, which leaves the fetching of that as it is.
func (h *Handle) Peeking() io.ReaderAt { return (*peeking)(h) }

type peeking Handle

func (h *peeking) ReadAt(p []byte, offset int64) (int, error) {
	if remote, ok := h.object.(*fetch.Object); ok {
		return remote.PeekAt(h.ctx, p, offset)
	}
	return h.object.ReadAt(h.ctx, p, offset)
}

// Under makes later reads use another context, as a goroutine must that does not hold the slot of the one that opened it.
func (h *Handle) Under(ctx context.Context) { h.ctx = ctx }

// Head returns the file's first bytes: so many, or all that it has.
func (h *Handle) Head(bytes int) (string, error) {
	head := make([]byte, bytes)
	n, err := h.Peeking().ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(head[:n]), err
}

// aboutTheQuery lists the classes of errors that find no fault with a file, and so keep their class.
var aboutTheQuery = []string{"UNABLE_TO_ACQUIRE_MEMORY", "PARQUET_TYPE_ILLEGAL", "PARQUET_TYPE_NOT_SUPPORTED"}

// Failed returns err as a failure to read the file at path, or nil if err is nil.
func Failed(path string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if e, ok := errors.AsType[*types.Error](err); ok && slices.Contains(aboutTheQuery, e.Class) {
		return types.Errorf(e.Class, "cannot read %s: %s", path, e.Message)
	}
	return types.Errorf("FAILED_READ_FILE.NO_HINT", "cannot read %s: %w", path, storage.CauseAt(path, err))
}
