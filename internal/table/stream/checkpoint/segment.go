package checkpoint

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/gosql-engine/gosql/internal/storage"
)

// segment is a file of frames, which is never changed.
type segment struct {
	Step     int64  `json:"step"` // of the commit that wrote it
	Size     int64  `json:"size"`
	Checksum uint32 `json:"checksum"`
}

func (s segment) name() string { return numbered(segmentPrefix, s.Step) }

// blockSize is how much one call of the storage moves.
const blockSize = 1 << 20

// read lends the bytes of a segment, which must be read to their end. That end is an error if they are the wrong ones.
func (s segment) read(ctx context.Context, folder storage.Path, use func(*bufio.Reader) error) error {
	file := folder.Join(s.name())
	object, err := file.Open(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return missing(folder, s.name())
	}
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	if size := object.Info().Size; size != s.Size {
		return damaged(file, fmt.Sprintf("it has %d bytes, and should have %d", size, s.Size))
	}
	return use(bufio.NewReaderSize(&segmentReader{ctx: ctx, file: file, object: object, want: s}, int(min(s.Size, blockSize))))
}

type segmentReader struct {
	ctx      context.Context
	file     storage.Path
	object   storage.Object
	want     segment
	offset   int64
	checksum uint32
}

func (r *segmentReader) Read(p []byte) (int, error) {
	if r.offset == r.want.Size {
		if r.checksum != r.want.Checksum {
			return 0, damaged(r.file, wrongChecksum)
		}
		return 0, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	p = p[:min(int64(len(p)), r.want.Size-r.offset)]
	if n, err := r.object.ReadAt(r.ctx, p, r.offset); n < len(p) {
		return 0, fmt.Errorf("cannot read %s: %w", r.file, storage.CauseAt(r.file.String(), err))
	}
	r.offset, r.checksum = r.offset+int64(len(p)), checksum(r.checksum, p)
	return len(p), nil
}

// segmentWriter gathers frames, and makes a file of them only if they are too many for the tail of a record.
type segmentWriter struct {
	ctx     context.Context
	folder  storage.Path
	written segment
	unsent  []byte
	file    storage.Writer // nil until it is needed
}

func (w *segmentWriter) Write(p []byte) (int, error) {
	w.unsent = append(w.unsent, p...)
	if len(w.unsent) < blockSize {
		return len(p), nil
	}
	return len(p), w.send()
}

func (w *segmentWriter) send() error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if w.file == nil {
		file, err := w.folder.Join(w.written.name()).Create(w.ctx, storage.Private)
		if err != nil {
			return err
		}
		w.file = file
	}
	w.written.Size += int64(len(w.unsent))
	w.written.Checksum = checksum(w.written.Checksum, w.unsent)
	_, err := w.file.Write(w.unsent)
	w.unsent = w.unsent[:0]
	return err
}

// finish adds the frames to a record: as its tail if they are at most so long, or else as a segment.
func (w *segmentWriter) finish(r *record, longestTail int64) error {
	if w.file == nil && int64(len(w.unsent)) <= longestTail {
		r.tail = w.unsent
		return nil
	}
	if err := w.send(); err != nil {
		return err
	}
	if err := w.file.Finish(w.ctx); err != nil {
		return err
	}
	r.Segments, r.tail = append(r.Segments, w.written), nil
	if !w.folder.HasFolders() {
		return nil
	}
	return w.folder.SyncFolder(w.ctx) // No power cut may keep the record's name and lose this one.
}

func (w *segmentWriter) abort() {
	if w.file != nil {
		_ = w.file.Abort() // The next run deletes what this leaves.
	}
}
