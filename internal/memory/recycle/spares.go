// Package recycle keeps large pieces of memory for the next task or query, because each fresh page costs
// a fault. Buffers lie in the Go heap, and [Blocks] outside it. It is not offered to users and may change.
package recycle

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// keepIdle is how long memory waits for another query.
const keepIdle = 2 * time.Second

// spares holds the memory that waits for reuse, until it is trimmed or none has come back for keepIdle.
// It is safe for many goroutines, which meet only if they want pieces of one size.
type spares struct {
	free  func([]byte) // gives up a piece that is dropped; nil leaves that to the collector
	bytes atomic.Int64
	piles [4 * (bits.UintSize + 1)]pile

	lastKept atomic.Int64 // in Unix nanoseconds
	watched  atomic.Bool  // a timer is set to drop the pieces
}

// pile has the pieces of one size.
type pile struct {
	mu     sync.Mutex
	pieces [][]byte
	bytes  atomic.Int64
	_      [24]byte // fills a cache line
}

// pileOf returns the pile for a size, of which there are four for each power of two.
func (s *spares) pileOf(size int) *pile {
	length := bits.Len(uint(size))
	return &s.piles[4*length+size>>max(length-3, 0)&3]
}

// take returns the piece of the given size that came back last, or nil if there is none.
func (s *spares) take(size int) []byte { return s.pop(s.pileOf(size)) }

// keep adds a piece. It first drops others, so that with the piece about so many bytes are kept at most.
func (s *spares) keep(piece []byte, most int64) {
	size := int64(len(piece))
	s.trim(most - size)
	p := s.pileOf(len(piece))
	p.mu.Lock()
	p.pieces = append(p.pieces, piece)
	p.bytes.Add(size)
	s.bytes.Add(size)
	p.mu.Unlock()

	s.lastKept.Store(time.Now().UnixNano())
	if !s.watched.Load() && s.watched.CompareAndSwap(false, true) {
		time.AfterFunc(keepIdle, s.dropIfIdle)
	}
}

func (s *spares) dropIfIdle() {
	if idle := time.Since(time.Unix(0, s.lastKept.Load())); 0 <= idle && idle < keepIdle {
		time.AfterFunc(keepIdle-idle, s.dropIfIdle)
		return
	}
	s.watched.Store(false)
	s.trim(0)
}

// trim drops pieces until at most so many bytes are kept. It takes from the size that holds most, so that
// one size cannot crowd out the rest.
func (s *spares) trim(most int64) {
	for s.bytes.Load() > max(most, 0) {
		fullest, held := &s.piles[0], int64(0)
		for i := range s.piles {
			if bytes := s.piles[i].bytes.Load(); bytes > held {
				fullest, held = &s.piles[i], bytes
			}
		}
		if piece := s.pop(fullest); piece != nil && s.free != nil {
			s.free(piece)
		}
	}
}

func (s *spares) pop(p *pile) []byte {
	if p.bytes.Load() == 0 {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.pieces) == 0 {
		return nil
	}
	last := len(p.pieces) - 1
	piece := p.pieces[last]
	p.pieces[last], p.pieces = nil, p.pieces[:last]
	s.bytes.Add(-int64(len(piece)))
	p.bytes.Add(-int64(len(piece)))
	return piece
}

// allocate returns a multiple of 8 bytes from the Go heap, aligned for any value.
func allocate(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8)))), size)
}
