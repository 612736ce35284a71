package format

import (
	"context"
	"errors"
	"slices"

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
}

// NewFile returns the version of the file at a path that info describes.
func NewFile(at storage.Path, info storage.Info) File {
	return File{Path: at.String(), At: at, Info: info}
}

// Handle is an open file, as an [io.ReaderAt] for as long as the context that opened it lasts.
type Handle struct {
	ctx    context.Context
	object storage.Object
}

// Open opens the version that was listed, and fails if another has taken its place.
func (f File) Open(ctx context.Context) (*Handle, error) { return f.open(ctx, false) }

// OpenGrowing is Open for a file that may have been added to, as a log is. Only its first Size bytes count.
func (f File) OpenGrowing(ctx context.Context) (*Handle, error) { return f.open(ctx, true) }

func (f File) open(ctx context.Context, mayGrow bool) (*Handle, error) {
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
	return types.Errorf("FAILED_READ_FILE.NO_HINT", "cannot read %s: %w", path, err)
}
