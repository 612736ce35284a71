package lines

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Printer adds row i of a struct vector to dst, without a line end. Goroutines share it.
type Printer = func(dst []byte, row *vector.Vector, i int) []byte

// NewEncoding returns the encoding that writes a line for each row, after the
// header unless that is nil. It reads the options lineSep, encoding and compression.
func NewEncoding(source format.Source, ending string, header []byte, printer Printer) format.Encoding {
	o, dialect := source.Options, NewDialect(source)
	if dialect.Separator == nil {
		dialect.Separator = []byte("\n")
	}
	var pack func([]byte) ([]byte, error)
	switch strings.ToLower(o.String("compression", "none")) {
	case "none", "uncompressed":
	case "gzip":
		pack, ending = packGzip, ending+".gz"
	case "zstd":
		pack, ending = packZstd, ending+".zst"
	default:
		o.Invalid("compression", "text files take none, gzip or zstd")
	}
	return format.Encoding{Ending: ending, New: func(ctx context.Context, out io.Writer) format.Encoder {
		e := &encoder{ctx: ctx, out: out, printer: printer, separator: dialect.Separator, pack: pack}
		if dialect.Charset != nil {
			e.charset = transform.NewWriter(&e.converted, dialect.Charset.NewEncoder())
		}
		if header != nil {
			e.text = append(bytes.Clone(header), e.separator...)
		}
		return e
	}}
}

// encoder compresses each block by itself, as a gzip member or a zstd frame, so an idle file holds no compressor.
type encoder struct {
	ctx       context.Context
	out       io.Writer
	printer   Printer
	separator []byte
	pack      func([]byte) ([]byte, error)
	charset   io.Writer // into converted
	converted bytes.Buffer
	text      []byte
	shares    []share // of a batch that several goroutines print
	started   bool
}

// share is some rows of a batch: the text of the first, and those that were left when that was a block long.
type share struct {
	text []byte
	rest []int32
}

// writeBlock is how much text is gathered before it is written.
const writeBlock = 1 << 20

func (e *encoder) Write(b *vector.Batch) error {
	const worthSharing = 4096 // cells
	rows, row := b.Live(), &vector.Vector{Layout: vector.Struct, Len: b.Len, Kids: b.Cols}
	n := min(parallel.Workers(e.ctx), len(rows)*len(b.Cols)/worthSharing)
	if n < 2 {
		return e.writeRows(row, rows)
	}
	e.shares = vector.Resize(e.shares, n)
	var inText atomic.Int64 // the first shares, which need no copy if each starts after the one before has ended
	if err := parallel.Each(e.ctx, n, func(_ context.Context, k int) error {
		s, own := &e.shares[k], rows[k*len(rows)/n:(k+1)*len(rows)/n]
		if s.text = s.text[:0]; inText.Load() != int64(k) {
			s.text, s.rest = e.print(s.text, row, own)
		} else if e.text, s.rest = e.print(e.text, row, own); len(s.rest) == 0 {
			inText.Add(1)
		}
		return nil
	}); err != nil {
		return err
	}
	for _, s := range e.shares {
		e.text = append(e.text, s.text...)
		if err := e.writeRows(row, s.rest); err != nil {
			return err
		}
	}
	return nil
}

// writeRows adds rows to the text, and writes that whenever it is a block long.
func (e *encoder) writeRows(row *vector.Vector, rows []int32) error {
	for {
		if e.text, rows = e.print(e.text, row, rows); len(e.text) < writeBlock {
			return nil
		}
		if err := e.emit(); err != nil {
			return err
		}
	}
}

// print adds rows to dst until that is a block long, and returns the rest of them.
func (e *encoder) print(dst []byte, row *vector.Vector, rows []int32) (_ []byte, rest []int32) {
	for len(rows) > 0 && len(dst) < writeBlock {
		dst = append(e.printer(dst, row, int(rows[0])), e.separator...)
		rows = rows[1:]
	}
	return dst, rows
}

func (e *encoder) emit() (err error) {
	data := e.text
	if e.text = e.text[:0]; len(data) == 0 && e.started {
		return nil
	}
	if e.started = true; e.charset != nil {
		e.converted.Reset()
		if _, err := e.charset.Write(data); err != nil {
			return err
		}
		data = e.converted.Bytes()
	}
	if e.pack != nil {
		if data, err = e.pack(data); err != nil {
			return err
		}
	}
	_, err = e.out.Write(data)
	return err
}

func (e *encoder) Buffered() int64 {
	size := cap(e.text) + e.converted.Cap()
	for _, s := range e.shares {
		size += cap(s.text)
	}
	return int64(size)
}

func (e *encoder) Flush() error {
	err := e.emit()
	e.text, e.shares, e.converted = nil, nil, bytes.Buffer{}
	return err
}

func (e *encoder) Close() error { return e.Flush() }

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func packGzip(data []byte) ([]byte, error) {
	var packed bytes.Buffer
	w := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(&packed)
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	err := w.Close()
	return packed.Bytes(), err
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil, zstd.WithZeroFrames(true)) })

func packZstd(data []byte) ([]byte, error) {
	w, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return w.EncodeAll(data, nil), nil
}
