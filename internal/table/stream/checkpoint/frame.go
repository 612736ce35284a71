package checkpoint

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Each write of a store is kept as frames, so that it can be streamed, and so that no byte reaches a store unchecked.
// A frame is the store's number, the payload's length, the payload, and the checksum of those. The three numbers
// take four bytes each, the lowest first. Every frame of a write is full but the last. A write of nothing has none.
const (
	headerSize   = 8
	checksumSize = 4
	fullPayload  = 64 << 10
)

// frameWriter takes one write of a store.
type frameWriter struct {
	to    io.Writer
	store int
	frame []byte // the one being filled; nil before the first byte
}

func (w *frameWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if w.frame == nil {
			w.frame = make([]byte, headerSize)
		}
		n := min(len(rest), headerSize+fullPayload-len(w.frame))
		w.frame, rest = append(w.frame, rest[:n]...), rest[n:]
		if len(w.frame) < headerSize+fullPayload {
			break
		}
		if err := w.flush(); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// flush ends the frame, and with that the write unless the frame is full.
func (w *frameWriter) flush() error {
	if w.frame == nil {
		return nil
	}
	binary.LittleEndian.PutUint32(w.frame, uint32(w.store))
	binary.LittleEndian.PutUint32(w.frame[4:], uint32(len(w.frame)-headerSize))
	whole := binary.LittleEndian.AppendUint32(w.frame, checksum(0, w.frame))
	w.frame = whole[:headerSize]
	_, err := w.to.Write(whole)
	return err
}

// frameReader gives the writes in a file one after the other. Read ends with each.
type frameReader struct {
	from *bufio.Reader
	file storage.Path

	frame   []byte
	store   int
	unread  []byte
	isFinal bool  // whether the frame ends its write
	failure error // of Read, which its caller may have put in other words
}

// next moves to the next write, and returns the number of its store or io.EOF.
func (r *frameReader) next() (store int, _ error) {
	if _, err := r.from.Peek(1); err != nil {
		return 0, err
	}
	err := r.readFrame()
	return r.store, err
}

func (r *frameReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && !r.isFinal && r.failure == nil {
		r.failure = r.readFrame()
	}
	if r.failure != nil {
		return 0, r.failure
	}
	if len(r.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *frameReader) readFrame() error {
	r.frame = r.frame[:0]
	if err := r.readMore(headerSize); err != nil {
		return err
	}
	length := binary.LittleEndian.Uint32(r.frame[4:])
	if length > fullPayload {
		return damaged(r.file, "a frame is too long")
	}
	if err := r.readMore(int(length) + checksumSize); err != nil {
		return err
	}
	end := headerSize + length
	if checksum(0, r.frame[:end]) != binary.LittleEndian.Uint32(r.frame[end:]) {
		return damaged(r.file, wrongChecksum)
	}
	r.store = int(binary.LittleEndian.Uint32(r.frame))
	r.unread, r.isFinal = r.frame[headerSize:end], length < fullPayload
	return nil
}

func (r *frameReader) readMore(n int) error {
	had := len(r.frame)
	r.frame = slices.Grow(r.frame, n)[:had+n]
	_, err := io.ReadFull(r.from, r.frame[had:])
	if isEnd(err) {
		return damaged(r.file, "it ends within a frame")
	}
	return err
}

// isEnd reports whether a read has met the end of its file. The failure of a network may wrap the same errors.
func isEnd(err error) bool {
	return err == io.EOF || err == io.ErrUnexpectedEOF //nolint:errorlint // See above.
}
