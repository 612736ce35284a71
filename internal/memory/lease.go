package memory

import (
	"sync"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/types"
)

// Lease is memory that outlasts queries, such as a cache's or a stream's state.
type Lease struct {
	pool    *Pool
	mu      sync.Mutex
	charged int64 // for the heap
	blocks  int64
}

// Lease returns an empty lease.
func (p *Pool) Lease() *Lease { return &Lease{pool: p} }

// Fits sets the lease's heap bytes, or reports false if they should go to disk
// instead. They do once leases take a third of the pool.
func (l *Lease) Fits(bytes int64) bool { return l.charge(bytes, l.pool.limit/3, l.pool.limit) }

// Need sets the heap bytes of what cannot spill. It may overdraw the pool, which makes others spill,
// and fails once leases take three quarters of it. The owner is named then.
func (l *Lease) Need(owner string, bytes int64) error {
	share := l.pool.limit - l.pool.limit/4
	if bytes <= smallest {
		share = noCeiling
	}
	if l.charge(bytes, share, noCeiling) {
		return nil
	}
	return types.Errorf("UNABLE_TO_ACQUIRE_MEMORY",
		"%s cannot spill any further and needs %d bytes, but gosql.memory.limit is %d and caches and streams hold %d",
		owner, heapCost*bytes, l.pool.limit, l.pool.leased.Load())
}

func (l *Lease) charge(bytes, share, ceiling int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.pool.takeLeased(heapCost*bytes-l.charged, share, ceiling) {
		return false
	}
	l.charged = heapCost * bytes
	return true
}

// takeLeased is take for bytes that must also keep all leases within a share.
func (p *Pool) takeLeased(bytes, share, ceiling int64) bool {
	if p.leased.Add(bytes) > share && bytes > 0 || !p.take(bytes, ceiling) {
		p.leased.Add(-bytes)
		return false
	}
	return true
}

// Block returns over size bytes outside the heap, of any value, or nil if they should go to disk instead.
// The caller must give each block to Free.
func (l *Lease) Block(size int) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, bytes := l.pool, int64(recycle.BlockSize(size))
	if !p.takeLeased(bytes, l.share(bytes), p.limit-p.limit/8) {
		return nil
	}
	block := p.blocks.Get(int(bytes))
	if block == nil {
		p.takeLeased(-bytes, noCeiling, noCeiling)
		return nil
	}
	l.blocks += bytes
	return block
}

// share returns what all leases may take if this one has more bytes of blocks. That is half of the pool, less a
// part of its own blocks. So the largest is refused first, and leases that keep asking end up with the same.
func (l *Lease) share(more int64) int64 { return l.pool.limit/2 - (l.blocks+more)/16 }

// IsCrowding reports whether the lease should free a block, to leave room for others.
func (l *Lease) IsCrowding() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.blocks > 0 && l.pool.leased.Load() > l.share(0)
}

// Free takes back a whole block. Nothing else may refer to its memory.
func (l *Lease) Free(block []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.blocks -= int64(len(block))
	l.pool.blocks.Put(block)
	l.pool.takeLeased(-int64(len(block)), noCeiling, noCeiling)
}

// Release gives the heap bytes back.
func (l *Lease) Release() { l.Fits(0) }
