package web

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/types"
)

// fetched is a whole file, in a spill file.
type fetched struct {
	file spill.File
	dir  spill.Dir
	size int64
	hash string
}

// Write makes room if need be, by dropping the copies that nobody reads.
func (f *fetched) Write(p []byte) (int, error) {
	_, err := f.file.Append(f.dir, p)
	if types.HasClass(err, "SPILL_FAILED") && copies.dropIdle(0) {
		_, err = f.file.Append(f.dir, p)
	}
	if err != nil {
		return 0, err
	}
	f.size += int64(len(p))
	return len(p), nil
}

// download fetches the file in an answer to its end.
func (r resource) download(answer *http.Response) (*fetched, error) {
	const bufferSize = 64 << 10
	if answer.StatusCode != http.StatusOK {
		return nil, errors.New("the server sent a part of the file when it was asked for all")
	}
	content, err := r.decode(answer)
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	if _, err := head.ReadFrom(io.LimitReader(content, sniffed)); err != nil {
		return nil, err
	}
	if err := r.refusePage(answer, head.Bytes()); err != nil {
		return nil, err
	}
	f, hash := &fetched{dir: r.spill}, sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(f, hash), bufferSize)
	if _, err = out.ReadFrom(io.MultiReader(&head, content)); err == nil {
		err = out.Flush()
	}
	if err != nil {
		f.file.Close()
		return nil, err
	}
	f.hash = fmt.Sprintf("%x", hash.Sum(nil))
	return f, nil
}

// decode undoes the compression that a server has applied for the way, though it was asked for none.
func (r resource) decode(answer *http.Response) (io.Reader, error) {
	switch encoding := encodingOf(answer); encoding {
	case "":
		return answer.Body, nil
	case "gzip", "x-gzip":
	default:
		return nil, fmt.Errorf("the server sends the file with the Content-Encoding %q, which is not supported", encoding)
	}
	packed := bufio.NewReader(answer.Body)
	if strings.HasSuffix(strings.ToLower(r.name), ".gz") {
		// Some servers pack such a file once more, and others only say how it is stored.
		start, err := packed.Peek(packed.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if !holdsGzip(start) {
			return packed, nil
		}
	}
	return gzip.NewReader(packed)
}

// holdsGzip reports whether the start of some gzip data unpacks to the start of more.
func holdsGzip(start []byte) bool {
	unpacked, err := gzip.NewReader(bytes.NewReader(start))
	if err != nil {
		return false
	}
	magic, _ := bufio.NewReader(unpacked).Peek(2) // It is short if it cannot be read.
	return string(magic) == "\x1f\x8b"
}
