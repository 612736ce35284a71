package arrow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// messageReader hands the library an index's messages, and the memory for their content.
type messageReader struct {
	index
	file      *io.SectionReader
	last      message
	allocated int64 // for the last message's content
	memory.GoAllocator
}

func (f *messageReader) Retain()  {}
func (f *messageReader) Release() {}

func (f *messageReader) Message() (*ipc.Message, error) {
	switch {
	case f.last.metadata == nil:
		f.last.metadata = f.schema
	case len(f.messages) == 0:
		return nil, io.EOF
	default:
		f.last, f.messages, f.allocated = f.messages[0], f.messages[1:], 0
	}
	var body []byte
	var err error
	if f.last.size > 0 {
		body, err = readAt(f.file, f.last.body, f.last.size, maxBody)
	}
	return ipc.NewMessage(memory.NewBufferBytes(f.last.metadata), memory.NewBufferBytes(body)), err
}

// Allocate refuses a buffer that no codec could have made from the current message.
func (f *messageReader) Allocate(size int) []byte {
	const bestRatio = 1 << 15 // zstd's
	if size < 0 || int64(size) > min(f.last.size*bestRatio, maxBody) {
		panic(fmt.Sprintf("a buffer claims %d bytes", size))
	}
	f.allocated += int64(size)
	return f.GoAllocator.Allocate(size)
}

func (f *messageReader) Reallocate(size int, old []byte) []byte {
	b := f.Allocate(size)
	copy(b, old)
	return b
}

func newRecords(f *messageReader) (*ipc.Reader, error) {
	return ipc.NewReaderFromMessageReader(f, ipc.WithAllocator(f))
}

type reader struct {
	file          *format.Handle
	messageReader *messageReader
	records       *ipc.Reader
	places        []int // of each column in a record, or -1
	vectors       []*vector.Vector
	batchSize     int

	record   arrow.Record
	from, to int
}

func (a arrowFormat) newReader(
	ctx context.Context, file format.File, part index, columns types.Schema, batchSize int,
) (format.Reader, error) {
	f, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	messages := &messageReader{index: part, file: io.NewSectionReader(f, 0, file.Size)}
	r := &reader{file: f, messageReader: messages, batchSize: batchSize}
	if r.records, err = newRecords(r.messageReader); err == nil {
		err = r.bind(columns, a.same)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return r, nil
}

func (r *reader) bind(columns types.Schema, same func(a, b string) bool) error {
	fields := r.records.Schema().Fields()
	for _, column := range columns {
		place := slices.IndexFunc(fields, func(f arrow.Field) bool { return same(f.Name, column.Name) })
		if place >= 0 {
			if t, err := arrowconv.Type(fields[place].Type); err != nil || t.String() != column.Type.String() {
				return fmt.Errorf("its column %s is %s, which cannot be read as %s",
					column.Name, fields[place].Type, column.Type.SQL())
			}
		}
		r.places, r.vectors = append(r.places, place), append(r.vectors, vector.New(column.Type))
	}
	return nil
}

func (r *reader) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the batch at byte %d: %w", r.messageReader.last.body, err)
}

func (r *reader) Next() (int, error) {
	for r.record == nil || int64(r.to) == r.record.NumRows() {
		if !slices.ContainsFunc(r.messageReader.messages, func(m message) bool { return !m.dictionary }) {
			return 0, nil
		}
		if !r.records.Next() || r.records.Record().NumRows() != r.messageReader.last.rows {
			return 0, r.locate(errors.Join(errors.New("it is damaged"), r.records.Err()))
		}
		r.record, r.to = r.records.Record(), 0
	}
	r.from, r.to = r.to, int(min(int64(r.to+r.batchSize), r.record.NumRows()))
	return r.to - r.from, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	v := r.vectors[i]
	if r.places[i] < 0 {
		v.Repeat(vector.Null(v.Type), 0, r.to-r.from)
		return v, nil
	}
	v.Reset(0)
	return v, r.locate(guard(func() error { return arrowconv.Append(v, r.record.Column(r.places[i]), r.from, r.to) }))
}

func (r *reader) BufferedBytes() int64 { return r.messageReader.last.size + r.messageReader.allocated }

func (r *reader) Close() error { return r.file.Close() }
