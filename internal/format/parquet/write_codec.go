package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// compressor is a codec for writing.
type compressor struct {
	id     int32
	ending string
	encode func(scratch, src []byte) ([]byte, error) // may use the memory of scratch for its result
}

var compressors = map[string]compressor{
	"none":         {uncompressed, "", store},
	"uncompressed": {uncompressed, "", store},
	"snappy":       {1, ".snappy", func(scratch, src []byte) ([]byte, error) { return s2.EncodeSnappy(scratch[:cap(scratch)], src), nil }},
	"gzip":         {2, ".gz", encodeGzip},
	"brotli":       {4, ".br", encodeBrotli},
	"zstd":         {6, ".zstd", encodeZstd},
	"lz4_raw":      {7, ".lz4raw", encodeLZ4},
}

func store(scratch, src []byte) ([]byte, error) { return append(scratch[:0], src...), nil }

func encodeWith(w io.WriteCloser, out *bytes.Buffer, src []byte) ([]byte, error) {
	_, err := w.Write(src)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func encodeGzip(scratch, src []byte) ([]byte, error) {
	w, out := gzipWriters.Get().(*gzip.Writer), bytes.NewBuffer(scratch[:0])
	defer gzipWriters.Put(w)
	w.Reset(out)
	return encodeWith(w, out, src)
}

func encodeBrotli(scratch, src []byte) ([]byte, error) {
	const level = 4 // the higher ones are many times slower for a few percent
	out := bytes.NewBuffer(scratch[:0])
	return encodeWith(brotli.NewWriterLevel(out, level), out, src)
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false))
})

func encodeZstd(scratch, src []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(src, scratch[:0]), nil
}

func encodeLZ4(scratch, src []byte) ([]byte, error) {
	dst := slices.Grow(scratch[:0], lz4.CompressBlockBound(len(src)))
	n, err := lz4.CompressBlock(src, dst[:cap(dst)], nil)
	return dst[:n], err
}
