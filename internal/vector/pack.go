package vector

import (
	"encoding/binary"
	"errors"
)

// The functions here take flat batches that borrow nothing.

const packSlack = 24 // for each buffer: alignment, and the block that adoptBytes may write past the end

// PackedSize returns the bytes that Pack needs for b.
func (b *Batch) PackedSize() int { return int(b.Used()) + 3*packSlack*countVectors(b.Cols) }

func countVectors(columns []*Vector) int {
	n := len(columns)
	for _, v := range columns {
		n += countVectors(v.Kids)
	}
	return n
}

// Pack is Clone into the given memory, which is aligned to 8 bytes. Sel may be in any order.
func (b *Batch) Pack(memory []byte) *Batch {
	packed := &Batch{Cols: make([]*Vector, len(b.Cols))}
	for i, col := range b.Cols {
		packed.Cols[i] = New(col.Type)
		memory = packed.Cols[i].furnish(col, memory)
	}
	packed.Append(b)
	return packed
}

// furnish gives v buffers for as much as src holds, and returns the rest of memory.
func (v *Vector) furnish(src *Vector, memory []byte) []byte {
	carve := func(n int) []byte {
		n = (n + packSlack - 1) &^ 7
		part := memory[:n:n]
		memory = memory[n:]
		return part
	}
	v.Data, v.Bytes, v.ownNulls = carve(len(src.Data))[:0], carve(len(src.Bytes))[:0], reinterpret[bool](carve(len(src.Nulls)))
	for k, kid := range v.Kids {
		memory = kid.furnish(src.Kids[k], memory)
	}
	return memory
}

// Encode appends b, which has no selection, in a form that Decode in the same process reads.
func (b *Batch) Encode(dst []byte) []byte {
	return encode(binary.AppendUvarint(dst, uint64(b.Len)), b.Cols)
}

func encode(dst []byte, columns []*Vector) []byte {
	for _, v := range columns {
		dst = binary.AppendUvarint(dst, uint64(v.Len))
		for _, buffer := range [...][]byte{v.Data, flagBytes(v.Nulls), v.Bytes} {
			dst = append(binary.AppendUvarint(dst, uint64(len(buffer))), buffer...)
		}
		dst = encode(dst, v.Kids)
	}
	return dst
}

// Decode makes b, whose columns have the right types, a copy of what Encode wrote.
func (b *Batch) Decode(src []byte) error {
	d := decoder{rest: src}
	b.Len, b.Sel = d.number(), nil
	if d.vectors(b.Cols); d.short || len(d.rest) > 0 {
		return errors.New("the batch has the wrong length")
	}
	return nil
}

type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.rest)
	d.rest, d.short = d.rest[max(size, 0):], d.short || size <= 0
	return int(n)
}

func (d *decoder) buffer() []byte {
	n := d.number()
	if n < 0 || n > len(d.rest) {
		d.short = true
		return nil
	}
	buffer := d.rest[:n]
	d.rest = d.rest[n:]
	return buffer
}

func (d *decoder) vectors(columns []*Vector) {
	for _, v := range columns {
		v.release()
		v.Len = d.number()
		data := d.buffer()
		v.Data = extend(v.Data, len(data))
		copy(v.Data, data)
		if nulls := d.buffer(); len(nulls) > 0 {
			copy(flagBytes(v.NullMask()), nulls)
		}
		v.Bytes = append(v.Bytes[:0], d.buffer()...)
		d.vectors(v.Kids)
	}
}
