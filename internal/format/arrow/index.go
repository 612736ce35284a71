package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/format/fetch"
)

const maxMetadata = 64 << 20

var errShort = errors.New("it is cut short")

// entry is where a dictionary or a record batch lies.
type entry struct {
	offset, size int64
	dictionary   bool
	rows         int64
	ranges       []fetch.Range // what a scan of a remote file reads of it
}

// message is the metadata at an offset. Its Kind is 0 at the mark that ends a stream.
type message struct {
	header.Message
	offset, body int64
}

func (m *message) end() int64 { return m.body + m.BodySize }

func (m *message) entry() entry {
	if m.Kind == header.Dictionary {
		return entry{offset: m.offset, size: m.BodySize, dictionary: true}
	}
	return entry{offset: m.offset, size: m.BodySize, rows: m.Rows}
}

func readMetadata(r *io.SectionReader, offset, size int64) ([]byte, error) {
	if offset < 0 || size <= 0 || size > r.Size()-offset {
		return nil, errShort
	}
	if size > maxMetadata {
		return nil, fmt.Errorf("its metadata has %d bytes, and the limit is %d MiB", size, maxMetadata>>20)
	}
	data := make([]byte, size)
	_, err := r.ReadAt(data, offset)
	return data, err
}

func readMessage(r *io.SectionReader, offset int64) (message, error) {
	m := message{offset: offset, body: offset + 8}
	if err := m.read(r); err != nil {
		return m, fmt.Errorf("the message at byte %d: %w", offset, err)
	}
	return m, nil
}

func (m *message) read(r *io.SectionReader) error {
	prefix, err := readMetadata(r, m.offset, 8)
	if err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(prefix) != header.Mark {
		return errors.New("it is not an Arrow file or stream, or is one from before Arrow 0.15")
	}
	size := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if size == 0 {
		return nil
	}
	metadata, err := readMetadata(r, m.body, size)
	if err != nil {
		return err
	}
	if m.Message, err = header.ReadMessage(metadata); err != nil {
		return err
	}
	if m.body += size; m.BodySize < 0 || m.BodySize > r.Size()-m.body {
		return errShort
	}
	return nil
}

// index is a file's schema, with the way to its other messages.
type index struct {
	file   *io.SectionReader
	remote *format.Handle // nil for a local file
	fields []header.Field

	footer                 *header.Footer // nil for a stream
	footerStart, schemaEnd int64
}

func readIndex(handle *format.Handle, file format.File) (index, error) {
	r := io.NewSectionReader(handle, 0, file.Size)
	if !file.IsRemote() {
		return parseIndex(r)
	}
	const end = 64 << 10 // A stream's schema lies at the start, and a file's at the end.
	handle.Expect(fetch.Range{End: end}, fetch.Range{Start: file.Size - end, End: file.Size})
	x, err := parseIndex(r)
	x.remote = handle
	return x, err
}

func parseIndex(r *io.SectionReader) (index, error) {
	start, err := readMetadata(r, 0, 8)
	switch {
	case err != nil:
		return index{}, err
	case bytes.HasPrefix(start, ipc.Magic):
		return readFooter(r)
	case bytes.HasPrefix(start, []byte("FEA1")):
		return index{}, errors.New("it is Feather version 1, which is not supported; save it as version 2")
	}
	m, err := readMessage(r, 0)
	if err == nil && m.Kind != header.Schema {
		err = errors.New("the stream does not start with a schema")
	}
	return index{file: r, fields: m.Fields, schemaEnd: m.end()}, err
}

func readFooter(r *io.SectionReader) (index, error) {
	const tailSize = 10
	tail, err := readMetadata(r, r.Size()-tailSize, tailSize)
	if err != nil || !bytes.HasSuffix(tail, ipc.Magic) {
		return index{}, errors.New("it is cut short: it does not end in ARROW1")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	x := index{file: r, footerStart: r.Size() - tailSize - size, schemaEnd: size} // The footer repeats the schema.
	data, err := readMetadata(r, x.footerStart, size)
	if err != nil {
		return x, fmt.Errorf("its footer: %w", err)
	}
	footer, err := header.ReadFooter(data)
	x.fields, x.footer = footer.Fields, &footer
	return x, err
}

// walk visits the dictionaries and the record batches in the order in which they apply.
func (x index) walk(visit func(*message)) error {
	if x.footer == nil {
		return x.walkStream(visit)
	}
	if x.remote != nil {
		x.expectMessages(x.footer.Dictionaries)
		x.expectMessages(x.footer.Records)
	}
	const smallestMessage, mostPadding = 64, 128
	end := x.schemaEnd
	for i, offset := range append(x.footer.Dictionaries, x.footer.Records...) {
		m, err := readMessage(x.file, offset)
		if err != nil {
			return err
		}
		want := header.Record
		if i < len(x.footer.Dictionaries) {
			want = header.Dictionary
		}
		if m.Kind != want || int64(i) > x.file.Size()/smallestMessage {
			return fmt.Errorf("the message at byte %d: %w", offset, header.ErrGarbled)
		}
		end = max(end, m.end())
		visit(&m)
	}
	if x.footerStart-end > mostPadding {
		return fmt.Errorf("its footer leaves out what follows byte %d", end)
	}
	return nil
}

func (x index) walkStream(visit func(*message)) error {
	for offset := x.schemaEnd; ; {
		m, err := readMessage(x.file, offset)
		switch {
		case err != nil:
			return err
		case m.Kind == header.Schema:
			return fmt.Errorf("a second schema starts at byte %d", offset)
		case m.Kind == 0 && m.end() < x.file.Size():
			return fmt.Errorf("the stream ends at byte %d, before the file does", offset)
		case m.Kind == 0:
			return nil
		}
		offset = m.end()
		visit(&m)
	}
}
