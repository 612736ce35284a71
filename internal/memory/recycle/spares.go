// Package recycle keeps large pieces of memory for the next task or query, because each fresh page costs
// a fault. Buffers lie in the Go heap, and [Blocks] outside it. It is not offered to users and may change.
package recycle

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// keepIdle is how long memory waits for another query.
const keepIdle = 2 * time.Second

// spares holds the memory that waits for reuse, until it is trimmed or none has come back for keepIdle.
// It is safe for many goroutines.
type spares struct {
	free  func([]byte) // gives up a piece that is dropped; nil leaves that to the collector
	bytes atomic.Int64

	mu     sync.Mutex
	bySize map[int][][]byte
	idle   *time.Timer
}

// take returns the piece of the given size that came back last, or nil if there is none.
func (s *spares) take(size int) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pop(size)
}

// keep adds a piece. It first drops others, so that with the piece at most so many bytes are kept.
func (s *spares) keep(piece []byte, most int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySize == nil {
		s.bySize = map[int][][]byte{}
		s.idle = time.AfterFunc(keepIdle, func() { s.trim(0) })
	}
	s.dropDownTo(most - int64(len(piece)))
	s.bySize[len(piece)] = append(s.bySize[len(piece)], piece)
	s.bytes.Add(int64(len(piece)))
	s.idle.Reset(keepIdle)
}

// trim drops pieces until at most so many bytes are kept. It takes no lock if that is so already.
func (s *spares) trim(most int64) {
	if s.bytes.Load() <= max(most, 0) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropDownTo(most)
}

// dropDownTo takes from the size that holds most, so that one size cannot crowd out the rest.
func (s *spares) dropDownTo(most int64) {
	for s.bytes.Load() > max(most, 0) {
		fullest, held := 0, 0
		for size, pieces := range s.bySize {
			if size*len(pieces) > held {
				fullest, held = size, size*len(pieces)
			}
		}
		piece := s.pop(fullest)
		if s.free != nil {
			s.free(piece)
		}
	}
}

func (s *spares) pop(size int) []byte {
	pieces := s.bySize[size]
	if len(pieces) == 0 {
		return nil
	}
	last := len(pieces) - 1
	piece := pieces[last]
	pieces[last] = nil
	s.bySize[size] = pieces[:last]
	s.bytes.Add(-int64(size))
	return piece
}

// allocate returns a multiple of 8 bytes from the Go heap, aligned for any value.
func allocate(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8)))), size)
}
