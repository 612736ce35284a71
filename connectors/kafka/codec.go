package kafka

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/snappy"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
)

// The codecs, as a batch's attributes number them.
const (
	uncompressed = iota
	gzipCodec
	snappyCodec
	lz4Codec
	zstdCodec
)

// expander decompresses record batches into one buffer, and charges that before it grows.
type expander struct {
	budget  *format.Budget
	charged int64
	plain   []byte
	source  bytes.Reader
}

// decoders are kept between readers, since a small batch would spend most of its time in making one.
type decoders struct {
	gzip gzip.Reader
	lz4  *lz4.Reader
	zstd *zstd.Decoder
}

var spareDecoders = sync.Pool{New: func() any { return new(decoders) }}

// records returns those of a batch, which are good until the next call.
func (e *expander) records(batch recordBatch) ([]byte, error) {
	var err error
	e.plain = e.plain[:0]
	switch codec, stored := batch.attributes()&codecBits, batch[recordsAt:]; codec {
	case uncompressed:
		return stored, nil
	case snappyCodec:
		err = e.addSnappy(stored)
	default:
		err = e.addStream(codec, stored)
	}
	return e.plain, err
}

func (e *expander) reserve(more int) error {
	size := len(e.plain) + more
	if size >= pastEnd {
		return errors.New("a record batch expands to over 2 GiB")
	}
	if err := e.budget.Reach(&e.charged, 2*int64(size)); err != nil { // The buffer grows by doubling.
		return err
	}
	recycle.Grow(&e.plain, size)
	return nil
}

func (e *expander) addStream(codec uint16, stored []byte) error {
	d := spareDecoders.Get().(*decoders)
	defer spareDecoders.Put(d)
	e.source.Reset(stored)
	defer e.source.Reset(nil) // The decoder keeps it.
	decoder, err := d.open(codec, &e.source)
	if err != nil {
		return err
	}
	for err == nil {
		const step = 32 << 10
		if err := e.reserve(step); err != nil {
			return err
		}
		var n int
		n, err = decoder.Read(e.plain[len(e.plain):cap(e.plain)])
		e.plain = e.plain[:len(e.plain)+n]
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (d *decoders) open(codec uint16, source io.Reader) (_ io.Reader, err error) {
	switch codec {
	case gzipCodec:
		return &d.gzip, d.gzip.Reset(source)
	case lz4Codec:
		if d.lz4 == nil {
			d.lz4 = lz4.NewReader(nil)
		}
		d.lz4.Reset(source)
		return d.lz4, nil
	case zstdCodec:
		if d.zstd != nil {
			return d.zstd, d.zstd.Reset(source)
		}
		const largestWindow = 128 << 20 // that of the highest level
		d.zstd, err = zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
		return d.zstd, err
	}
	return nil, fmt.Errorf("they are compressed by the unknown codec %d", codec)
}

// addSnappy takes one block, or Java's framing: a header, and then blocks that follow their lengths.
func (e *expander) addSnappy(stored []byte) error {
	const magic, headerSize, lengthSize = "\x82SNAPPY\x00", 16, 4
	if len(stored) < headerSize || string(stored[:len(magic)]) != magic {
		return e.addSnappyBlock(stored)
	}
	for rest := stored[headerSize:]; len(rest) > 0; {
		if len(rest) < lengthSize || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-lengthSize) {
			return errMalformed
		}
		end := lengthSize + int(binary.BigEndian.Uint32(rest))
		if err := e.addSnappyBlock(rest[lengthSize:end]); err != nil {
			return err
		}
		rest = rest[end:]
	}
	return nil
}

func (e *expander) addSnappyBlock(block []byte) error {
	size, n := binary.Uvarint(block)
	if n <= 0 || size >= pastEnd {
		return errMalformed
	}
	if err := e.reserve(int(size)); err != nil {
		return err
	}
	start := len(e.plain)
	e.plain = e.plain[:start+int(size)]
	return snappy.Decode(e.plain[start:], block)
}

func (e *expander) close() { recycle.Put(&e.plain) }
