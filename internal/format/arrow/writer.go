package arrow

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// A record batch ends once it has either.
const (
	batchRows  = 64 << 10
	batchBytes = 32 << 20
)

// NewEncoding is the [format.NewEncoding] for Arrow.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	if err := (arrowFormat{}).Check(schema); err != nil {
		return format.Encoding{}, err
	}
	format.NewNanos(source.Options) // A table's options serve its reads too.
	fields, err := arrowconv.ArrowFields(schema)
	target := arrow.NewSchema(fields, nil)
	options := []ipc.Option{ipc.WithSchema(target)}
	switch strings.ToLower(source.Options.String("compression", "none")) {
	case "none", "uncompressed":
	case "lz4":
		options = append(options, ipc.WithLZ4())
	case "zstd":
		options = append(options, ipc.WithZstd())
	default:
		source.Options.Invalid("compression", "Arrow takes none, lz4 or zstd")
	}
	columns := make([]types.DataType, len(schema))
	for i, f := range schema {
		columns[i] = f.Type
	}
	return format.Encoding{Ending: ".arrow", New: func(ctx context.Context, out io.Writer) format.Encoder {
		return &writer{
			schema: target, options: options, columns: columns,
			pending: vector.NewBatch(columns), encoded: spool{out: out},
		}
	}}, err
}

type writer struct {
	schema  *arrow.Schema
	options []ipc.Option
	columns []types.DataType
	pending *vector.Batch
	file    *ipc.FileWriter
	encoded spool
}

const spoolBytes = 1 << 20

// spool gathers the library's many small writes, and tells it the position in the file.
type spool struct {
	bytes.Buffer
	out  io.Writer
	sent int64
}

// Write passes a large buffer straight on.
func (s *spool) Write(data []byte) (int, error) {
	if s.Len()+len(data) > spoolBytes {
		if err := s.send(); err != nil {
			return 0, err
		}
	}
	if len(data) <= spoolBytes {
		return s.Buffer.Write(data)
	}
	n, err := s.out.Write(data)
	s.sent += int64(n)
	return n, err
}

func (s *spool) send() error {
	n, err := s.WriteTo(s.out)
	s.sent += n
	return err
}

func (s *spool) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.sent + int64(s.Len()), nil
}

func (w *writer) Write(b *vector.Batch) error {
	if w.pending.Append(b); w.pending.Len < batchRows && w.pending.Used() < batchBytes {
		return nil
	}
	return w.Flush()
}

func (w *writer) Buffered() int64 { return format.Gathered(w.pending) }

func (w *writer) Flush() (err error) {
	if w.file == nil {
		if w.file, err = ipc.NewFileWriter(&w.encoded, w.options...); err != nil {
			return err
		}
	}
	if w.pending.Len == 0 {
		return nil
	}
	record, err := arrowconv.Record(w.schema, w.pending)
	if err == nil {
		err = w.file.Write(record)
	}
	if w.pending = vector.NewBatch(w.columns); err != nil {
		return err
	}
	return w.send()
}

func (w *writer) send() error {
	err := w.encoded.send()
	w.encoded.Buffer = bytes.Buffer{} // A write may have thousands of files open.
	return err
}

func (w *writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return err
	}
	return w.send()
}
