// Package spill keeps rows that memory has no room for in temporary files. It is
// not offered to users and may change.
package spill

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// File holds the rows of one shuffle, BlockStore or stream's state that memory had no room for. It is
// made on first use and has no name in its folder, so it goes when it is closed
// or its process dies, and nobody else can open it.
type File struct {
	mu   sync.Mutex
	dir  string
	file *os.File
	size int64
	// claim is the file's part of the folder's limit. Cleanup gives it back if the file is collected unclosed.
	claim   *claim
	cleanup runtime.Cleanup
}

func failed(verb, dir string, err error) error {
	return types.Errorf("SPILL_FAILED", "cannot %s a spill file in %s (spark.local.dir): %w", verb, dir, err)
}

// Append writes data at the end, and returns its offset. It fails if that would pass the folder's limit.
func (f *File) Append(dir Dir, data []byte) (offset int64, err error) {
	file, offset, err := f.extend(dir, int64(len(data)))
	if err != nil {
		return 0, err
	}
	if _, err := file.WriteAt(data, offset); err != nil {
		return 0, failed("write", f.dir, err)
	}
	return offset, nil
}

// extend sets bytes aside at the end of the file, which it makes if need be.
func (f *File) extend(dir Dir, bytes int64) (file *os.File, offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		f.dir = dir.Path
		f.file, err = createNameless(dir.Path)
		if err != nil {
			return nil, 0, failed("write", dir.Path, err)
		}
		f.claim = newClaim(dir.Path)
		f.cleanup = runtime.AddCleanup(f.file, (*claim).release, f.claim)
	}
	if err := f.claim.grow(bytes, dir.Limit); err != nil {
		return nil, 0, err
	}
	offset = f.size
	f.size += bytes
	return f.file, offset, nil
}

// Read fills data from an offset that Append returned.
func (f *File) Read(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return failed("read", f.dir, err)
	}
	return nil
}

// Overwrite puts data in the place of bytes that Append has written.
func (f *File) Overwrite(data []byte, offset int64) error {
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return failed("write", f.dir, err)
	}
	return nil
}

// Close deletes the file.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // Nothing in it is needed any more.
		f.cleanup.Stop()
		f.claim.release()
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
