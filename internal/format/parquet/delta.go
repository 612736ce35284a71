package parquet

import (
	"cmp"
	"errors"
	"unsafe"
)

// The encodings here are decoded a page at a time, into a form that is read like PLAIN.

var (
	errDelta    = errors.New("its delta encoding is garbled")
	errTooLarge = errors.New("its values take more than the limit of 1 GiB")
)

// decodeDelta returns the DELTA_BINARY_PACKED integers at the start of src, at most limit of them, as bytes in out.
func decodeDelta[T int32 | int64](src []byte, limit int, out *buffer) (raw, rest []byte, err error) {
	t, size := thrift{data: src}, uint64(unsafe.Sizeof(T(0)))
	blockSize, miniblocks, count, last := t.uvarint(), t.uvarint(), t.uvarint(), T(t.varint())
	switch {
	case t.err != nil || blockSize == 0 || blockSize > maxPage || miniblocks == 0 || miniblocks > blockSize || blockSize%(8*miniblocks) != 0,
		count > uint64(limit), count > 1+blockSize*uint64(len(t.data)):
		return nil, nil, errDelta
	case count*size > maxPage:
		return nil, nil, errTooLarge
	}
	if raw, err = out.resize(int(count * size)); err != nil {
		return nil, nil, err
	}
	todo, run := view[T](raw), blockSize/miniblocks
	if count > 0 {
		todo[0], todo = last, todo[1:]
	}
	for len(todo) > 0 {
		least, widths := T(t.varint()), t.take(miniblocks)
		if t.err != nil {
			return nil, nil, errDelta
		}
		for _, width := range widths {
			part := todo[:min(run, uint64(len(todo)))]
			if len(part) == 0 {
				break
			}
			if uint64(width) > 8*size || uint64(len(part))*uint64(width) > 8*uint64(len(t.data)) {
				return nil, nil, errDelta
			}
			if width == 0 {
				clear(part)
			} else {
				unpack(part, src[len(src)-len(t.data):], uint(width))
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			todo, t.data = todo[len(part):], t.data[min(run/8*uint64(width), uint64(len(t.data))):]
		}
	}
	return raw, src[len(src)-len(t.data):], nil
}

// decodeLengths reads DELTA_LENGTH_BYTE_ARRAY: the lengths, and then the values side by side.
func decodeLengths(src []byte, limit int, out *buffer) (lengths []int32, values []byte, err error) {
	raw, values, err := decodeDelta[int32](src, limit, out)
	lengths = view[int32](raw)
	var total uint64
	for _, n := range lengths {
		total += uint64(uint32(n))
	}
	if total > uint64(len(values)) {
		return nil, nil, errFewValues
	}
	return lengths, values[:total], err
}

// decodePrefixed reads DELTA_BYTE_ARRAY, in which each value starts with a part of the one before.
func decodePrefixed(src []byte, limit int, lengthsOut, out *buffer) (lengths []int32, values []byte, err error) {
	scratch := buffer{budget: out.budget}
	defer scratch.release()
	raw, src, err := decodeDelta[int32](src, limit, &scratch)
	if err != nil {
		return nil, nil, err
	}
	prefixes := view[int32](raw)
	lengths, suffixes, err := decodeLengths(src, limit, lengthsOut)
	if err != nil || len(lengths) != len(prefixes) {
		return nil, nil, cmp.Or(err, errDelta)
	}
	var total, previous int64
	for i, prefix := range prefixes {
		if prefix < 0 || int64(prefix) > previous {
			return nil, nil, errDelta
		}
		previous = int64(prefix) + int64(lengths[i])
		if total += previous; total > maxPage {
			return nil, nil, errTooLarge
		}
	}
	if values, err = out.resize(int(total)); err != nil {
		return nil, nil, err
	}
	values = values[:0]
	last := values
	for i, prefix := range prefixes {
		start := len(values)
		values = append(append(values, last[:prefix]...), suffixes[:lengths[i]]...)
		last, suffixes = values[start:], suffixes[lengths[i]:]
		lengths[i] += prefix
	}
	return lengths, values, nil
}

// decodeStreams reads BYTE_STREAM_SPLIT: the first bytes of all values, then their second bytes, and so on.
func decodeStreams(src []byte, width int, out *buffer) ([]byte, error) {
	if len(src)%width != 0 {
		return nil, errFewValues
	}
	raw, err := out.resize(len(src))
	n := len(src) / width
	if err != nil || n == 0 {
		return raw, err
	}
	k := 0
	for ; k+4 <= width; k += 4 {
		a, b, c, d := src[k*n:][:n], src[(k+1)*n:][:n], src[(k+2)*n:][:n], src[(k+3)*n:][:n]
		for i := range n {
			*(*[4]byte)(raw[i*width+k:]) = [4]byte{a[i], b[i], c[i], d[i]}
		}
	}
	for ; k < width; k++ {
		for i, b := range src[k*n:][:n] {
			raw[i*width+k] = b
		}
	}
	return raw, nil
}
