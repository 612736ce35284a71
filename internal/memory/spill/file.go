// Package spill keeps rows that memory has no room for in temporary files. It is
// not offered to users and may change.
package spill

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// File holds the rows of one shuffle or BlockStore that memory had no room for. It is
// made on first use and has no name in its folder, so it goes when it is closed
// or its process dies, and nobody else can open it.
type File struct {
	mu   sync.Mutex
	dir  string
	file *os.File
	size int64
}

func failed(verb, dir string, err error) error {
	return types.Errorf("SPILL_FAILED",
		"cannot %s a spill file in %s (spark.local.dir): %w", verb, cmp.Or(dir, os.TempDir()), err)
}

// Append writes data at the end, and returns its offset.
func (f *File) Append(dir string, data []byte) (offset int64, err error) {
	f.mu.Lock()
	if f.file == nil {
		f.dir = dir
		f.file, err = createNameless(cmp.Or(dir, os.TempDir()))
	}
	file, offset := f.file, f.size
	f.size += int64(len(data))
	f.mu.Unlock()
	if err == nil {
		_, err = file.WriteAt(data, offset)
	}
	if err != nil {
		return 0, failed("write", dir, err)
	}
	return offset, nil
}

// Read fills data from an offset that Append returned.
func (f *File) Read(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return failed("read", f.dir, err)
	}
	return nil
}

// Close deletes the file.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // Nothing in it is needed any more.
		f.file = nil
	}
}

// AppendSegment adds a checksum and then plain, compressed.
func AppendSegment(dst, plain []byte) []byte {
	dst = slices.Grow(dst, 4+s2.MaxEncodedLen(len(plain)))
	body := s2.Encode(dst[len(dst)+4:cap(dst)], plain)
	return append(binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(body)), body...)
}

// Decode fills rows from a segment. It decompresses into buffer, and returns that for reuse.
func (f *File) Decode(rows *vector.Batch, segment, buffer []byte) (_ []byte, err error) {
	if binary.LittleEndian.Uint32(segment) != crc32.ChecksumIEEE(segment[4:]) {
		err = errors.New("its checksum is wrong")
	} else if buffer, err = s2.Decode(buffer[:cap(buffer)], segment[4:]); err == nil {
		err = rows.Decode(buffer)
	}
	if err != nil {
		return nil, failed("read", f.dir, err)
	}
	return buffer, nil
}
