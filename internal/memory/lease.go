package memory

import "sync"

// Lease is heap memory that outlasts queries, such as a cache's.
type Lease struct {
	pool    *Pool
	mu      sync.Mutex
	charged int64
}

// Lease returns an empty lease.
func (p *Pool) Lease() *Lease { return &Lease{pool: p} }

// Fits sets the lease's bytes, or reports false if they should go to disk
// instead. Leases take at most a third of the pool.
func (l *Lease) Fits(bytes int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, change := l.pool, heapCost*bytes-l.charged
	if p.leased.Add(change) > p.limit/3 && change > 0 || !p.take(change, p.limit) {
		p.leased.Add(-change)
		return false
	}
	l.charged += change
	return true
}

// Release gives everything back.
func (l *Lease) Release() { l.Fits(0) }
