package txlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

const classMemory = "UNABLE_TO_ACQUIRE_MEMORY"

// reading is the reading of the files for one state, whose actions share one bound. It is safe for many goroutines.
type reading struct {
	*Log
	withCommitInfo bool
	most           int64 // bytes for all actions
	longest        int64 // bytes for one line
	held           atomic.Int64
}

func (l *Log) newReading() *reading {
	// The maps in a line take several times the bytes of their text.
	return &reading{Log: l, most: memory.ForPlanning(conf.MemoryLimit.Get(l.source.Settings)), longest: l.source.MostHeld() / 2}
}

func (r *reading) charge(bytes int64) error {
	if r.held.Add(bytes) > r.most {
		return r.tooLarge()
	}
	return nil
}

func (r *reading) tooLarge() error {
	return types.Errorf(classMemory, "the table's log takes more than the %d MiB that %s leaves for it",
		r.most>>20, conf.MemoryLimit.Name)
}

// content is what a file of the log holds.
type content struct {
	actions []Action
	// The rest is for V2 checkpoints.
	sidecars []string
	tags     map[string]string
}

func joined(parts []content) content {
	if len(parts) == 1 {
		return parts[0]
	}
	var all content
	count := 0
	for _, part := range parts {
		count += len(part.actions)
	}
	all.actions = make([]Action, 0, count)
	for _, part := range parts {
		all.actions, all.sidecars = append(all.actions, part.actions...), append(all.sidecars, part.sidecars...)
		if part.tags != nil {
			all.tags = part.tags
		}
	}
	return all
}

// commits returns the actions of each entry.
func (r *reading) commits(ctx context.Context, entries []logFile) ([][]Action, error) {
	commits := make([][]Action, len(entries))
	read := func(ctx context.Context, i int) error {
		path := r.folder.Join(entries[i].Name)
		found, err := r.jsonFile(ctx, path, &entries[i].Info)
		commits[i] = found.actions
		return unreadable(path, err)
	}
	var small, others []int // A small remote entry takes hardly more than its round trip, and little memory.
	for i, entry := range entries {
		if r.root.IsRemote() && entry.Size <= r.longest/parallel.MostRequests {
			small = append(small, i)
		} else {
			others = append(others, i)
		}
	}
	if err := storage.Each(ctx, r.root, small, read); err != nil {
		return nil, err
	}
	return commits, parallel.Each(ctx, len(others), func(ctx context.Context, i int) error { return read(ctx, others[i]) })
}

// pieceBytes is how much of a large JSON file one task reads.
const pieceBytes = 1 << 20

var errNotAFile = errors.New("it is not a file")

// jsonFile reads an entry or a checkpoint. If listed is not nil, the file must still be that one.
func (r *reading) jsonFile(ctx context.Context, path storage.Path, listed *storage.Info) (content, error) {
	if listed != nil && (listed.Kind == storage.Folder || listed.Kind == storage.Device) {
		return content{}, errNotAFile
	}
	open := path.Open
	if listed != nil {
		open = func(ctx context.Context) (storage.Object, error) { return path.OpenListed(ctx, *listed) }
	}
	object, err := open(ctx)
	if err != nil {
		return content{}, err
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	if listed != nil && !sameFile(object.Info(), *listed) {
		return content{}, errReplaced
	}
	// No writer's actions take less than a sixteenth of their text.
	size := object.Info().Size
	if size/16 > r.most {
		return content{}, r.tooLarge()
	}
	var lines, promised atomic.Int64
	pieces := make([]content, (size+pieceBytes-1)/pieceBytes)
	read := func(ctx context.Context, i int) error {
		d := decoders.Get().(*decoder)
		defer d.release()
		text, start, err := r.lines(ctx, object, int64(i)*pieceBytes, &d.buffer)
		if err != nil {
			return err
		}
		if err := d.decode(text, r.withCommitInfo); err != nil {
			if start > 0 {
				return fmt.Errorf("it is damaged in the lines from byte %d on: %w", start+1, err)
			}
			return fmt.Errorf("it is damaged: %w", err)
		}
		pieces[i] = d.content
		lines.Add(d.lines)
		promised.Add(d.promised)
		return r.charge(d.bytes)
	}
	if len(pieces) == 1 {
		err = read(ctx, 0)
	} else {
		err = parallel.Each(ctx, len(pieces), read)
	}
	switch {
	case err != nil:
	case lines.Load() == 0:
		err = errors.New("it is empty")
	case lines.Load() < promised.Load():
		err = fmt.Errorf("it is damaged: it has %d of its %d lines", lines.Load(), promised.Load())
	}
	return joined(pieces), err
}

// lines returns the lines that start within a piece, and where the first does. The text lies in *buffer.
func (r *reading) lines(ctx context.Context, object storage.Object, offset int64, buffer *[]byte) (string, int64, error) {
	size, data := object.Info().Size, (*buffer)[:0]
	start := max(offset-1, 0) // The byte before says whether a line starts at the offset.
	more := func(n int64) error {
		had, at := len(data), start+int64(len(data))
		n = min(n, size-at)
		data = slices.Grow(data, int(n))[:had+int(n)]
		*buffer = data
		if got, err := object.ReadAt(ctx, data[had:], at); got < int(n) {
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}
		return nil
	}
	if err := more(offset + pieceBytes - start); err != nil {
		return "", 0, err
	}
	first, end := 0, len(data)
	if offset > 0 {
		if first = bytes.IndexByte(data, '\n') + 1; first == 0 {
			return "", 0, nil
		}
	} else if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		first = len(byteOrderMark)
	}
	for step := int64(4 << 10); data[end-1] != '\n' && start+int64(end) < size; step = min(2*step, pieceBytes) {
		if int64(end) > pieceBytes+r.longest {
			return "", 0, types.Errorf(classMemory, "it has a line of more than the %d MiB that %s allows",
				r.longest>>20, conf.MemoryLimit.Name)
		}
		if err := more(step); err != nil {
			return "", 0, err
		}
		if i := bytes.IndexByte(data[end:], '\n'); i >= 0 {
			end += i + 1
		} else {
			end = len(data)
		}
	}
	return unsafe.String(unsafe.SliceData(data[first:end]), end-first), start + int64(first), nil
}

const byteOrderMark = "\uFEFF"
