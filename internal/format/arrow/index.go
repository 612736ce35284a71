package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// The library believes every length in a file, so we find and check the messages ourselves.
// The slots are the fields' places in Arrow's Message.fbs, File.fbs and Schema.fbs.

const (
	maxMetadata = 64 << 20
	maxBody     = 2<<30 - 1
	maxDepth    = 200
)

var errGarbled = errors.New("its metadata is garbled")

// message is a dictionary or a record batch.
type message struct {
	metadata   []byte
	body, size int64
	dictionary bool
	rows       int64
}

// index lists a file's messages in the order in which they apply.
type index struct {
	schema   []byte
	messages []message
}

// table is a FlatBuffers table. Its methods panic at a bad offset, which [guard] reports.
type table struct{ *flatbuffers.Table }

func root(data []byte) table {
	return table{&flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

func (t table) at(pos flatbuffers.UOffsetT) table {
	return table{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pos)}}
}

func (t table) child(n int) table {
	if t.Offset(slot(n)) == 0 {
		panic(errGarbled)
	}
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(n))))
}

// list returns the position of each element of a vector.
func (t table) list(n int, width flatbuffers.UOffsetT) (positions []flatbuffers.UOffsetT) {
	field := flatbuffers.UOffsetT(t.Offset(slot(n)))
	if field == 0 {
		return nil
	}
	if uint64(t.VectorLen(field))*uint64(width) > uint64(len(t.Bytes)) {
		panic(errGarbled)
	}
	for i := range flatbuffers.UOffsetT(t.VectorLen(field)) {
		positions = append(positions, t.Vector(field)+i*width)
	}
	return positions
}

// checkFields walks the fields in a slot, followed by that of their metadata, and returns what is left of a budget of them.
func (t table) checkFields(n, depth, budget int) int {
	budget -= len(t.list(n+1, 4))
	for _, pos := range t.list(n, 4) {
		if budget--; budget < 0 || depth > maxDepth {
			panic(errGarbled)
		}
		budget = t.at(pos).checkFields(5, depth+1, budget)
	}
	return budget
}

// guard turns a panic of the library, its way to report damage, into an error.
func guard(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it is damaged: %v", r)
		}
	}()
	return work()
}

func readAt(r *io.SectionReader, offset, size, limit int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > r.Size()-offset {
		return nil, errors.New("it is cut short")
	}
	if size > limit {
		return nil, fmt.Errorf("a part has %d bytes, and the limit is %d", size, limit)
	}
	data := make([]byte, size)
	if size == 0 {
		return data, nil
	}
	_, err := r.ReadAt(data, offset)
	return data, err
}

// readMessage returns the message at an offset, or one without metadata at the mark that ends a stream.
func readMessage(r *io.SectionReader, offset int64) (m message, err error) {
	prefix, err := readAt(r, offset, 8, 8)
	if err != nil {
		return m, err
	}
	if binary.LittleEndian.Uint32(prefix) != 0xffffffff {
		return m, errors.New("it is not an Arrow file or stream, or is one from before Arrow 0.15")
	}
	size := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if size == 0 {
		return m, nil
	}
	if m.metadata, err = readAt(r, offset+8, size, maxMetadata); err != nil {
		return m, err
	}
	t := root(m.metadata)
	m.body, m.size = offset+8+size, t.GetInt64Slot(slot(3), 0)
	switch ipc.MessageType(t.GetByteSlot(slot(1), 0)) {
	case ipc.MessageRecordBatch:
		batch := t.child(2)
		m.rows = batch.GetInt64Slot(slot(0), 0)
		if nodes := batch.list(1, 16); len(nodes) > 0 && batch.GetInt64(nodes[0]) != m.rows {
			return m, errors.New("its first column does not have the batch's length")
		}
	case ipc.MessageDictionaryBatch:
		m.dictionary = true
	default:
		if offset > 0 {
			return m, errGarbled
		}
	}
	if m.rows < 0 || m.size < 0 || m.size > r.Size()-m.body {
		return m, errors.New("it is cut short")
	}
	return m, nil
}

func readIndex(r *io.SectionReader) (x index, err error) {
	err = guard(func() error {
		start, err := readAt(r, 0, 8, 8)
		switch {
		case err != nil:
		case bytes.HasPrefix(start, ipc.Magic):
			err = x.readFooter(r)
		default:
			err = x.readStream(r)
		}
		if err == nil {
			root(x.schema).child(2).checkFields(1, 0, len(x.schema)/4)
		}
		return err
	})
	return x, err
}

func (x *index) readStream(r *io.SectionReader) error {
	for offset := int64(0); ; {
		m, err := readMessage(r, offset)
		switch {
		case err != nil:
			return fmt.Errorf("the message at byte %d: %w", offset, err)
		case m.metadata == nil && offset+8 < r.Size():
			return fmt.Errorf("the stream ends at byte %d, before the file does", offset)
		case m.metadata == nil:
			return nil
		case offset == 0:
			x.schema = m.metadata
		default:
			x.messages = append(x.messages, m)
		}
		offset = m.body + m.size
	}
}

func (x *index) readFooter(r *io.SectionReader) error {
	const tailSize, blockSize, mostPadding = 10, 24, 128
	tail, err := readAt(r, r.Size()-tailSize, tailSize, tailSize)
	if err != nil || !bytes.HasSuffix(tail, ipc.Magic) {
		return errors.New("it is cut short: it does not end in ARROW1")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	data, err := readAt(r, r.Size()-tailSize-size, size, maxMetadata)
	if err != nil {
		return fmt.Errorf("its footer: %w", err)
	}
	footer := root(data)
	dictionaries := footer.list(2, blockSize)
	end := size // a guess at where the first message ends: the schema, which the footer repeats
	for i, block := range append(dictionaries, footer.list(3, blockSize)...) {
		offset := footer.GetInt64(block)
		m, err := readMessage(r, offset)
		if err == nil && (m.metadata == nil || m.dictionary != (i < len(dictionaries)) || int64(i) > r.Size()/64) {
			err = errGarbled
		}
		if err != nil {
			return fmt.Errorf("the message at byte %d: %w", offset, err)
		}
		x.messages, end = append(x.messages, m), max(end, m.body+m.size)
	}
	if r.Size()-tailSize-size-end > mostPadding {
		return fmt.Errorf("its footer leaves out what follows byte %d", end)
	}
	// Wrap the footer's schema in a message, so that a file is read like a stream.
	b := flatbuffers.NewBuilder(len(data) + 64)
	schema := b.CreateByteVector(data) - flatbuffers.SizeUOffsetT - footer.child(1).Pos
	b.StartObject(4)
	b.PrependInt16Slot(0, footer.GetInt16Slot(slot(0), 0), 0)
	b.PrependByteSlot(1, byte(ipc.MessageSchema), 0)
	b.PrependUOffsetTSlot(2, schema, 0)
	b.Finish(b.EndObject())
	x.schema = b.FinishedBytes()
	return nil
}
