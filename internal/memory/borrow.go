package memory

// Borrow charges heap bytes that serve only speed, such as those that are fetched ahead, unless the pool is getting
// full. They make others spill, but never fail: what cannot spill may have their room as well.
// Unlike a reservation they must be given back, with Return. Both methods are safe for many goroutines.
func (a *Account) Borrow(bytes int64) bool {
	p, charge := a.pool, heapCost*bytes
	if p.borrowed.Add(charge) > p.limit/4 || !p.take(charge, p.limit-p.limit/4) {
		p.borrowed.Add(-charge)
		return false
	}
	return true
}

// Return gives back bytes that were borrowed.
func (a *Account) Return(bytes int64) {
	a.pool.used.Add(-heapCost * bytes)
	a.pool.borrowed.Add(-heapCost * bytes)
}
