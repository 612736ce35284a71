package header

import "errors"

// Mark comes before the length of a message's metadata.
const Mark = 0xffffffff

// Kind is what a message holds.
type Kind byte

// The kinds of message that a table is made of.
const (
	Schema Kind = iota + 1
	Dictionary
	Record
)

// Codec is how the buffers of a batch are compressed.
type Codec int

// The codecs.
const (
	Uncompressed Codec = iota
	LZ4
	Zstd
)

// Message is the metadata of a message.
type Message struct {
	Kind     Kind
	BodySize int64
	Fields   []Field // of a schema

	// The rest describe a batch. Its lists follow the schema's fields, depth first.
	Rows        int64
	Nodes       []Node
	Buffers     []Buffer
	ViewBuffers []int64 // for each field of views, how many buffers hold their text
	Codec       Codec
	OldUnions   bool // a union has a buffer for NULLs, as before Arrow 1.0

	// A dictionary replaces the one of the same ID, unless it adds to it.
	ID    int64
	Delta bool
}

// Node counts the values of one field in a batch.
type Node struct{ Length, Nulls int64 }

// Buffer is a part of a message's body.
type Buffer struct{ Offset, Length int64 }

// ReadMessage decodes a message's metadata, which the result shares memory with.
func ReadMessage(metadata []byte) (m Message, err error) {
	err = Guard(func() (err error) {
		const version5 = 4
		t := root(metadata)
		m.Kind, m.BodySize = Kind(t.GetByteSlot(slot(1), 0)), t.GetInt64Slot(slot(3), 0)
		m.OldUnions = t.GetInt16Slot(slot(0), 0) < version5
		switch content := t.child(2); m.Kind {
		case Schema:
			m.Fields, err = readSchema(content)
			return err
		case Dictionary:
			m.ID, m.Delta = content.GetInt64Slot(slot(0), 0), content.GetBoolSlot(slot(2), false)
			return m.readBatch(content.child(1))
		case Record:
			return m.readBatch(content)
		default:
			return ErrGarbled
		}
	})
	return m, err
}

func (m *Message) readBatch(t *table) error {
	m.Rows = t.GetInt64Slot(slot(0), 0)
	for _, at := range t.list(1, 16) {
		m.Nodes = append(m.Nodes, Node{t.GetInt64(at), t.GetInt64(at + 8)})
	}
	for _, at := range t.list(2, 16) {
		m.Buffers = append(m.Buffers, Buffer{t.GetInt64(at), t.GetInt64(at + 8)})
	}
	for _, at := range t.list(4, 8) {
		m.ViewBuffers = append(m.ViewBuffers, t.GetInt64(at))
	}
	if t.offset(3) != 0 {
		m.Codec = LZ4 + Codec(t.child(3).GetByteSlot(slot(0), 0))
	}
	switch {
	case m.Rows < 0 || m.Codec > Zstd:
		return ErrGarbled
	case len(m.Nodes) > 0 && m.Nodes[0].Length != m.Rows:
		return errors.New("its first column does not have the batch's length")
	}
	return nil
}

// Footer is the end of a file, with the offsets of its messages.
type Footer struct {
	Fields                []Field
	Dictionaries, Records []int64
}

// ReadFooter decodes a footer, which the result shares memory with.
func ReadFooter(data []byte) (f Footer, err error) {
	err = Guard(func() (err error) {
		const blockSize = 24
		t := root(data)
		for _, at := range t.list(2, blockSize) {
			f.Dictionaries = append(f.Dictionaries, t.GetInt64(at))
		}
		for _, at := range t.list(3, blockSize) {
			f.Records = append(f.Records, t.GetInt64(at))
		}
		f.Fields, err = readSchema(t.child(1))
		return err
	})
	return f, err
}
