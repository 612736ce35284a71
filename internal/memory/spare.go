package memory

// Spare is heap memory that outlasts queries and only saves time, so that it can give way to any charge.
type Spare interface {
	// Trim drops what is past so many bytes. It is quick if nothing is, and must not use the pool.
	Trim(most int64)
}

// Spare returns the one Spare of the account's pool, which create makes at the first call.
func (a *Account) Spare(create func() Spare) Spare {
	if a.pool.spare.Load() == nil {
		a.pool.spare.CompareAndSwap(nil, new(create()))
	}
	return *a.pool.spare.Load()
}

// SpareRoom returns how many bytes the pool's Spare may hold now.
func (a *Account) SpareRoom() int64 { return a.pool.spareRoom() }

// spareRoom is half of what is free, as the blocks that wait for reuse want the rest.
func (p *Pool) spareRoom() int64 { return max(p.limit-p.used.Load(), 0) / (2 * heapCost) }

func (p *Pool) trimSpare() {
	if spare := p.spare.Load(); spare != nil {
		(*spare).Trim(p.spareRoom())
	}
}
