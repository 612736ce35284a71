package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/gosql-engine/gosql/internal/format/inflate"
	"github.com/gosql-engine/gosql/internal/format/snappy"
)

const uncompressed, snappyCodec = 0, 1

type codec struct {
	name string
	// ratio is the most that the codec can expand its input by. A page that claims more gets no memory.
	ratio  int64
	decode func(dst, src []byte) error // fills dst, which has padding
}

var codecs = [...]codec{
	1: {"snappy", 32, snappy.Decode},
	2: {"gzip", 1100, inflate.Gzip},
	3: {name: "LZO"},
	4: {"brotli", 1 << 21, func(dst, src []byte) error { return readExactly(dst, brotli.NewReader(bytes.NewReader(src))) }},
	5: {"LZ4", 256, decodeHadoopLZ4},
	6: {"zstd", 1 << 15, decodeZstd},
	7: {"LZ4", 256, decodeLZ4},
}

var errSize = errors.New("the size is not the one in the page's header")

// decompress returns the size bytes that src stands for, in out.
func decompress(id int32, src []byte, size int, out *buffer) ([]byte, error) {
	if id < 0 || int(id) >= len(codecs) {
		return nil, unsupported(fmt.Sprintf("compression codec %d", id))
	}
	c := codecs[id]
	switch {
	case id == uncompressed && size == len(src):
		return src, nil
	case id != uncompressed && c.decode == nil:
		return nil, unsupported(c.name + " compression")
	case int64(size) > int64(len(src))*c.ratio:
		return nil, errSize
	}
	dst, err := out.resize(size)
	if err != nil || size == 0 {
		return dst, err
	}
	if err := c.decode(dst, src); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	return dst, nil
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderLowmem(false))
})

func decodeZstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if err == nil && len(out) != len(dst) {
		return errSize
	}
	if err == nil && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return err
}

// readExactly fills dst and reads on to the stream's end, where its checksum is.
func readExactly(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	if n, err := r.Read(dst[len(dst):][:1]); n > 0 {
		return errSize
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func decodeLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errSize
	}
	return err
}

// decodeHadoopLZ4 reads the old LZ4 codec, which some writers took for a bare
// block. Hadoop's has frames, each its size and then blocks that start with their length.
func decodeHadoopLZ4(dst, src []byte) error {
	to, from, frame := dst, src, 0
	for len(from) > 4 {
		n := int(min(binary.BigEndian.Uint32(from), maxPage))
		if from = from[4:]; frame == 0 {
			frame = n
			continue
		}
		if n > len(from) || frame > len(to) {
			break
		}
		size, err := lz4.UncompressBlock(from[:n], to[:frame])
		if err != nil {
			break
		}
		if to, from, frame = to[size:], from[n:], frame-size; len(to) == 0 {
			return nil
		}
	}
	return decodeLZ4(dst, src)
}
