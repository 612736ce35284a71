// Package memory holds running queries to one limit. Rows that wait between
// stages lie in blocks outside the Go heap, or else on disk; operators keep only
// as much on the heap as they can reserve. It is not offered to users and may change.
package memory

import (
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/types"
)

// heapCost is what a byte on the Go heap is charged, since the collector lets the heap grow to twice what is live.
const heapCost = 2

// smallest is what any structure may hold whatever the limit, so that work can always go on a batch at a time.
const smallest = 8 << 20

// inFlight is about what a worker holds without a charge, in the batches between its operators. Blocks leave room for it.
const inFlight = 32 << 20

// mostRecycled bounds the buffers that wait for reuse, which are not charged. A small pool keeps a sixteenth of its limit.
const mostRecycled = 256 << 20

// Pool is a budget that queries share. It is safe for many goroutines.
type Pool struct {
	limit    int64
	used     atomic.Int64
	blocked  atomic.Int64 // the part of used that is blocks
	leased   atomic.Int64 // and the part that is leases
	borrowed atomic.Int64 // and the part that [Account.Borrow] has charged
	blocks   *recycle.Blocks
	spare    atomic.Pointer[Spare]
}

// NewPool returns a pool of limit bytes. For a limit that is not positive it
// returns the process's shared pool: half of the machine's or the container's memory.
func NewPool(limit int64) *Pool {
	if limit <= 0 {
		return shared()
	}
	return newPool(limit)
}

func newPool(limit int64) *Pool { return &Pool{limit: limit, blocks: recycle.NewBlocks()} }

var shared = sync.OnceValue(func() *Pool {
	const unknown = 4 << 30
	if total := systemMemory(); total > 0 {
		return newPool(total / 2)
	}
	return newPool(unknown)
})

// PoolSize returns the bytes of the pool that NewPool gives for a limit.
func PoolSize(limit int64) int64 {
	if limit <= 0 {
		return shared().limit
	}
	return limit
}

// ForPlanning returns the bytes that one step of planning may take beside the pool that NewPool gives for a limit.
// A small limit leaves enough for queries of any usual size.
func ForPlanning(limit int64) int64 { return max(PoolSize(limit)/heapCost, 128<<20) }

// Limit returns the pool's size in bytes.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes that are reserved now.
func (p *Pool) Used() int64 { return p.used.Load() }

// take adds bytes to used, unless that would pass the ceiling.
func (p *Pool) take(bytes, ceiling int64) bool {
	used := p.used.Add(bytes)
	if bytes > 0 && used > ceiling {
		p.used.Add(-bytes)
		return false
	}
	p.trimSpareBlocks()
	p.trimSpare()
	return true
}

// trimSpareBlocks unmaps the blocks that wait for reuse where new ones would not be allowed.
func (p *Pool) trimSpareBlocks() {
	p.blocks.Trim(min(p.limit-p.used.Load(), p.limit/2-p.blocked.Load()))
}

// Account is one query's reservations, so that all end with it however it ends.
type Account struct {
	pool    *Pool
	workers int64
	mu      sync.Mutex
	all     []*Reservation
}

// Open returns an account for a query that runs up to the given number of tasks at once.
func (p *Pool) Open(workers int) *Account {
	recycle.Bound(min(max(p.limit/16, smallest), mostRecycled))
	return &Account{pool: p, workers: int64(workers)}
}

// Limit returns that of its pool.
func (a *Account) Limit() int64 { return a.pool.limit }

// BatchBytes returns the most bytes of strings and list elements in a batch of more than one row. A worker holds
// a dozen batches that are not charged, in its operators and its shuffles, so each is a small part of its share.
func (a *Account) BatchBytes() int64 {
	const least, most, parts = 1 << 20, 16 << 20, 64
	return min(max(a.pool.limit/(parts*a.workers), least), most)
}

// Reserve returns an empty reservation. The owner, such as "a hash join", is named if memory runs out.
func (a *Account) Reserve(owner string) *Reservation {
	r := &Reservation{pool: a.pool, owner: owner, share: a.pool.limit / (4 * a.workers)}
	r.margin = min(a.workers*inFlight, a.pool.limit/4)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.all = append(a.all, r)
	return r
}

// Close releases every reservation. Nothing may read their blocks afterwards.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range a.all {
		r.Release()
	}
	a.all = nil
}

// Reservation is what one structure holds. Block is safe for many goroutines; the rest is for one.
type Reservation struct {
	pool  *Pool
	owner string
	// share is the size past which one task's structure spills. It finds that out when it has just
	// doubled, so the structures of all workers then take the half of the pool that blocks leave.
	share  int64
	margin int64 // what blocks leave free, of their half of the pool and of the whole
	heap   int64 // as charged

	mu     sync.Mutex
	blocks [][]byte
	beside int64 // charged for what describes the blocks
}

func (r *Reservation) charge(bytes, ceiling int64) bool {
	if change := heapCost*bytes - r.heap; change != 0 && !r.pool.take(change, ceiling) {
		return false
	}
	r.heap = heapCost * bytes
	return true
}

const noCeiling = 1 << 62

// Fits sets the heap bytes of one task's structure. If it reports false nothing has changed, and the structure should spill.
func (r *Reservation) Fits(bytes int64) bool {
	if heapCost*bytes <= r.share/4 {
		return r.charge(bytes, noCeiling) // Even in a full pool, or spilling would crawl.
	}
	return heapCost*bytes <= r.share && r.charge(bytes, r.pool.limit)
}

// FitsShared is Fits for a structure that all tasks share, and that leaves them room to work.
func (r *Reservation) FitsShared(bytes int64) bool {
	return r.charge(bytes, r.pool.limit-r.pool.limit/8+r.pool.borrowed.Load())
}

// Need sets the heap bytes of a structure that cannot spill, or fails.
func (r *Reservation) Need(bytes int64) error {
	ceiling := r.pool.limit + r.pool.borrowed.Load()
	if bytes <= smallest {
		ceiling = noCeiling
	}
	if r.charge(bytes, ceiling) {
		return nil
	}
	return r.refuse(bytes)
}

// Hold is Need for memory that work cannot go on without, and that will not keep growing. It may
// overdraw the pool, which makes others spill, and fails only if it alone is more than the limit.
func (r *Reservation) Hold(bytes int64) error {
	if bytes > max(r.pool.limit, 8*smallest) {
		return r.refuse(bytes)
	}
	r.charge(bytes, noCeiling)
	return nil
}

func (r *Reservation) refuse(bytes int64) error {
	return types.Errorf("UNABLE_TO_ACQUIRE_MEMORY",
		"%s cannot spill any further and needs %d bytes, but gosql.memory.limit is %d and %d are in use",
		r.owner, heapCost*bytes, r.pool.limit, r.pool.Used()-r.heap)
}

// Block returns size bytes of any value that stay good until Release, or nil if they should go to disk instead.
// It also charges the heap bytes that are kept beside them. Blocks take less than half of the pool.
func (r *Reservation) Block(size int, beside int64) []byte {
	p, rounded := r.pool, recycle.BlockSize(size)
	charged := int64(rounded) + heapCost*beside
	if p.blocked.Add(charged) > p.limit/2-r.margin || !p.take(charged, p.limit-r.margin) {
		p.blocked.Add(-charged)
		return nil
	}
	block := p.blocks.Get(rounded)
	if block == nil {
		p.giveBack(charged)
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blocks, r.beside = append(r.blocks, block), r.beside+heapCost*beside
	return block[:size]
}

func (p *Pool) giveBack(blockBytes int64) {
	p.blocked.Add(-blockBytes)
	p.used.Add(-blockBytes)
}

// Release gives everything back. The reservation may be used again.
func (r *Reservation) Release() {
	r.charge(0, noCeiling)
	for _, block := range r.blocks {
		r.pool.giveBack(int64(len(block)))
		r.pool.blocks.Put(block)
	}
	if r.beside > 0 {
		r.pool.giveBack(r.beside)
	}
	r.blocks, r.beside = nil, 0
}
