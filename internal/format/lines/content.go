package lines

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/types"
)

// codecs holds the decompressor for each ending of a file's name, and nil for those that we refuse.
var codecs = map[string]func(io.Reader) (io.ReadCloser, error){
	".gz":      func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	".deflate": zlib.NewReader,
	".bz2":     func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
	".zst":     newZstd,
	".zstd":    newZstd,
	".snappy":  nil, ".lz4": nil, ".xz": nil, ".zip": nil,
}

// magics gives the usual ending for the first bytes of each compression that has such.
var magics = map[string]string{"\x1f\x8b": ".gz", "\x28\xb5\x2f\xfd": ".zst", "\xfd7zXZ": ".xz", "\x04\x22\x4d\x18": ".lz4"}

func newZstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

func ending(file format.File) string { return strings.ToLower(filepath.Ext(file.Path)) }

func compressed(file format.File) bool {
	_, ok := codecs[ending(file)]
	return ok
}

// packingOf returns the ending that stands for the compression of a file that starts with head.
func packingOf(file format.File, head string) string {
	for magic, packing := range magics {
		if strings.HasPrefix(head, magic) {
			return packing
		}
	}
	if ending(file) == ".gz" {
		return "" // A browser has unpacked it on the way.
	}
	return ending(file)
}

func hasUTF16Mark(head string) bool {
	return strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff")
}

// readSize is how much a decompressor or a decoder is given at a time.
const readSize = 64 << 10

// content is a file's text in UTF-8.
type content struct {
	io.Reader
	file  *format.Handle
	codec io.Closer
	ahead *ahead // of the codec
	// whole is set if the first bytes show that the file can be read only from its start.
	// It then has all its text at offset 0, and none at any other.
	whole bool
}

// magicBytes is how much of a file's start tells how it is stored.
const magicBytes = 8

// offsetOf returns where the reading of a range starts. One separator early shows whether a line starts exactly at From.
func (d Dialect) offsetOf(r Range) int64 { return max(r.From-int64(max(len(d.Separator), 1)), 0) }

// needs returns what is read for a range, unless a line is longer than a block or the first bytes hold a surprise.
func (d Dialect) needs(r Range) fetch.Needs {
	ranges := []fetch.Range{{Start: d.offsetOf(r), End: r.To + blockSize}}
	if d.Lossless {
		ranges = append(ranges, fetch.Range{End: magicBytes})
	}
	return r.File.Needs(ranges)
}

// openContent returns the text of a file from where a range starts, which is at 0 unless [Dialect.CanCut] holds.
func (d Dialect) openContent(ctx context.Context, within Range) (*content, error) {
	file, offset := within.File, d.offsetOf(within)
	f, err := file.OpenGrowing(ctx)
	if err != nil {
		return nil, err
	}
	if file.IsRemote() {
		f.Expect(d.needs(within).Ranges...)
	}
	c := &content{file: f, Reader: &exact{io.NewSectionReader(f, offset, file.Size-offset), file.Size - offset}}
	packing := ending(file)
	if d.Lossless {
		head, err := f.Head(magicBytes)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		packing = packingOf(file, head)
		_, packed := codecs[packing]
		c.whole = packed || hasUTF16Mark(head)
	}
	if c.whole && offset > 0 {
		c.Reader = strings.NewReader("")
		return c, nil
	}
	if err := c.unpack(ctx, packing); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	switch {
	case d.Charset != nil:
		c.Reader = d.Charset.NewDecoder().Reader(c.Reader)
	case c.whole:
		text := bufio.NewReaderSize(c.Reader, readSize)
		c.Reader = text
		if mark, _ := text.Peek(2); hasUTF16Mark(string(mark)) { // A fault shows when the text is read.
			c.Reader = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
		}
	}
	return c, nil
}

// unpack puts the decompressor for an ending, if there is one, before the file.
func (c *content) unpack(ctx context.Context, packing string) error {
	codec, packed := codecs[packing]
	if !packed {
		return nil
	}
	if codec == nil {
		return types.Errorf("UNSUPPORTED_FEATURE",
			"%s compression is not supported for text files; gzip, zstd, bzip2 and deflate are", packing)
	}
	r, err := codec(bufio.NewReaderSize(c.Reader, readSize))
	if err != nil {
		return fmt.Errorf("it is not in the compression that %s stands for: %w", packing, err)
	}
	c.codec, c.ahead = r, newAhead(ctx, r, c.file)
	c.Reader = c.ahead
	return nil
}

func (c *content) Close() error {
	if c.codec != nil {
		c.ahead.stop()
		_ = c.codec.Close() // it can only repeat what Read has reported
	}
	return c.file.Close()
}

// Head returns the start of a file's text, which may end within a line, and whether that is all of it.
func (d Dialect) Head(ctx context.Context, file format.File) (text string, whole bool, err error) {
	r, err := d.Open(ctx, All(file))
	if err != nil {
		return "", false, err
	}
	text, whole = string(r.buf[r.at:]), r.done
	return text, whole, r.Close()
}

// exact fails if a file ends before the size that it was listed with.
type exact struct {
	r    io.Reader
	left int64
}

func (e *exact) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if e.left -= int64(n); errors.Is(err, io.EOF) && e.left > 0 {
		err = errors.New("the file shrank while it was being read")
	}
	return n, err
}
