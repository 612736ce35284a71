package hbase

import (
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/memory/spill"
)

// chunkBytes is about the most that a chunk holds. A spool keeps as much in memory, so a small write needs no file.
const chunkBytes = 1 << 20

// spool keeps the puts of a write until its commit. It is safe for many goroutines.
type spool struct {
	dir  spill.Dir
	file spill.File
	size atomic.Int64
}

// chunk is some whole rows in a spool. It is a [table.Part].
type chunk struct {
	rows     int64
	inMemory client.Puts
	offset   int64 // in the file, if they are not in memory
	length   int
}

func (chunk) Partition() []string { return nil }

func (s *spool) add(puts client.Puts, rows int64) (chunk, error) {
	if s.size.Add(int64(len(puts))) <= chunkBytes {
		return chunk{rows: rows, inMemory: slices.Clone(puts)}, nil
	}
	offset, err := s.file.Append(s.dir, puts)
	return chunk{rows: rows, offset: offset, length: len(puts)}, err
}

// read appends the puts of a chunk.
func (s *spool) read(dst client.Puts, c chunk) (client.Puts, error) {
	if c.inMemory != nil {
		return append(dst, c.inMemory...), nil
	}
	start := len(dst)
	dst = slices.Grow(dst, c.length)[:start+c.length]
	return dst, s.file.Read(dst[start:], c.offset)
}

func (s *spool) close() { s.file.Close() }
