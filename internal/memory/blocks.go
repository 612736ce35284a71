package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	mapFrom  = 32 << 10        // a smaller block comes from the Go heap, as mapping it would cost more than it saves
	keepIdle = 2 * time.Second // how long spare blocks wait for another query
)

// blockSize rounds up to one of four sizes for each power of two, so that blocks can be reused.
func blockSize(size int) int {
	step := max(1<<bits.Len(uint(size))/8, 8)
	return (size/step + 1) * step
}

// spareBlocks keeps mapped blocks for reuse, because fresh pages cost a fault each.
type spareBlocks struct {
	bytes  atomic.Int64
	mu     sync.Mutex
	bySize map[int][][]byte
	idle   *time.Timer
}

// get returns a block aligned for any value, or nil if the system has none.
func (s *spareBlocks) get(size int) []byte {
	if size < mapFrom {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8)))), size)
	}
	s.mu.Lock()
	block := s.pop(size)
	s.mu.Unlock()
	if block == nil {
		return mapBlock(size)
	}
	return block
}

func (s *spareBlocks) pop(size int) []byte {
	list := s.bySize[size]
	if len(list) == 0 {
		return nil
	}
	s.bySize[size] = list[:len(list)-1]
	s.bytes.Add(-int64(size))
	return list[len(list)-1]
}

func (s *spareBlocks) put(block []byte) {
	if len(block) < mapFrom {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySize == nil {
		s.bySize, s.idle = map[int][][]byte{}, time.AfterFunc(keepIdle, func() { s.trim(0) })
	}
	s.bySize[len(block)] = append(s.bySize[len(block)], block)
	s.bytes.Add(int64(len(block)))
	s.idle.Reset(keepIdle)
}

// trim returns blocks to the system until they take at most the given bytes.
func (s *spareBlocks) trim(most int64) {
	if most = max(most, 0); s.bytes.Load() <= most {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for size := range s.bySize {
		for len(s.bySize[size]) > 0 && s.bytes.Load() > most {
			unmapBlock(s.pop(size))
		}
	}
}
