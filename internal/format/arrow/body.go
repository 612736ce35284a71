package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
)

const maxBuffer = math.MaxInt32

// place counts the nodes, buffers and fields of views that come before a field in a batch.
type place struct{ node, buffer, view int }

// body reads single columns of a message. Its methods may panic at damage, which [header.Guard] reports.
type body struct {
	*reader
	message
	at    place
	taken int64 // the bytes charged for what it has read
}

// next returns the node and the buffers of a field's own values, and moves on to its first kid.
func (b *body) next(f *header.Field) (header.Node, []header.Buffer) {
	n := f.Buffers
	switch {
	case f.Codes != nil:
		n = 2
	case f.IsView:
		n += int(b.ViewBuffers[b.at.view])
		b.at.view++
	case f.IsUnion && b.OldUnions:
		n++
	}
	node, buffers := b.Nodes[b.at.node], b.Buffers[b.at.buffer:len(b.Buffers):len(b.Buffers)][:n]
	b.at.node, b.at.buffer = b.at.node+1, b.at.buffer+n
	return node, buffers
}

func (b *body) skip(f *header.Field) error {
	if f.Codes == nil && f.Buffers < 0 {
		return fmt.Errorf("the columns after %s cannot be found, as its %s is not known", f.Name, f.Unread)
	}
	if b.next(f); f.Codes != nil {
		return nil
	}
	for k := range f.Kids {
		if err := b.skip(&f.Kids[k]); err != nil {
			return err
		}
	}
	return nil
}

// read returns the values of the next field, which has a Type.
func (b *body) read(f *header.Field) (_ *array.Data, err error) {
	node, stored := b.next(f)
	if node.Length < 0 || node.Length > math.MaxInt32 || node.Nulls < 0 || node.Nulls > node.Length {
		return nil, header.ErrGarbled
	}
	length, nulls := int(node.Length), int(node.Nulls)
	buffers := make([]*memory.Buffer, max(len(stored), 1)) // The library wants a place for NULLs in every type.
	for i, buffer := range stored {
		if i == 0 && nulls == 0 {
			continue
		}
		data, err := b.readBuffer(buffer)
		if err != nil {
			return nil, err
		}
		if i == 0 && 8*len(data) < length {
			return nil, errors.New("it has NULLs, and does not say which")
		}
		buffers[i] = memory.NewBufferBytes(data)
	}
	if f.Codes != nil {
		words := b.dictionaries[f.DictionaryID].words
		t := &arrow.DictionaryType{IndexType: f.Codes, ValueType: words.DataType()}
		return array.NewDataWithDictionary(t, length, buffers, nulls, 0, words), nil
	}
	kids := make([]arrow.ArrayData, len(f.Kids))
	for k := range kids {
		if kids[k], err = b.read(&f.Kids[k]); err != nil {
			return nil, err
		}
	}
	return b.convert(f, array.NewData(f.Type, length, buffers, kids, nulls, 0))
}

func (b *body) allocate(size int64) ([]byte, error) {
	if size > maxBuffer {
		return nil, fmt.Errorf("a column of it has %d bytes, and the limit is 2 GiB", size)
	}
	if err := b.budget.Take(size); err != nil {
		return nil, err
	}
	b.taken += size
	return make([]byte, size), nil
}

func (b *body) readBuffer(buffer header.Buffer) ([]byte, error) {
	if buffer.Offset < 0 || buffer.Length < 0 || buffer.Length > b.BodySize-buffer.Offset {
		return nil, errors.New("a buffer lies outside it")
	}
	data, err := b.allocate(buffer.Length)
	if err != nil || len(data) == 0 {
		return data, err
	}
	if _, err := b.index.file.ReadAt(data, b.body+buffer.Offset); err != nil || b.Codec == header.Uncompressed {
		return data, err
	}
	const asItIs, bestRatio = -1, 1 << 15 // zstd's
	size, packed := int64(binary.LittleEndian.Uint64(data)), data[8:]
	if size == asItIs {
		return packed, nil
	}
	if size < 0 || size > buffer.Length*bestRatio {
		return nil, fmt.Errorf("a buffer of %d bytes claims to hold %d", buffer.Length, size)
	}
	plain, err := b.allocate(size)
	if err != nil || size == 0 {
		return plain, err
	}
	b.budget.Give(buffer.Length)
	b.taken -= buffer.Length
	return plain, b.codecs.decode(b.Codec, plain, packed)
}

// codecs decompresses the buffers of one reader.
type codecs struct{ lz4 *lz4.Reader }

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func (c *codecs) decode(codec header.Codec, dst, src []byte) error {
	if codec == header.LZ4 {
		if c.lz4 == nil {
			c.lz4 = lz4.NewReader(nil)
		}
		c.lz4.Reset(bytes.NewReader(src))
		_, err := io.ReadFull(c.lz4, dst)
		return err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if err == nil && copy(dst, out) < len(dst) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// dictionary is the words that the codes of some field stand for.
type dictionary struct {
	field header.Field // of the words
	words *array.Data
	taken int64
}

// wantDictionaries notes those that a field needs. Until its message comes, a dictionary has no words.
func (r *reader) wantDictionaries(f *header.Field) {
	if f.Codes != nil {
		d := &dictionary{field: *f, words: array.NewNull(0).Data().(*array.Data)}
		d.field.Codes = nil
		r.dictionaries[f.DictionaryID] = d
	}
	for k := range f.Kids {
		r.wantDictionaries(&f.Kids[k])
	}
}

func (d *dictionary) update(b *body, budget *format.Budget) error {
	words, err := b.read(&d.field)
	if err != nil {
		return err
	}
	if !b.Delta || d.words.Len() == 0 {
		budget.Give(d.taken)
		d.words, d.taken = words, b.taken
		return nil
	}
	d.taken += b.taken
	if err := budget.Take(d.taken); err != nil { // for the copy
		return err
	}
	defer budget.Give(d.taken)
	both := []arrow.Array{array.MakeFromData(d.words), array.MakeFromData(words)}
	all, err := array.Concatenate(both, memory.DefaultAllocator)
	if err == nil {
		d.words = all.Data().(*array.Data)
	}
	return err
}
