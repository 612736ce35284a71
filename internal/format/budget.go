package format

import (
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Gathered returns the bytes to count for the rows that an [Encoder] gathers in a batch. Its vectors
// grow by doubling, so it counts that room before they take it.
func Gathered(b *vector.Batch) int64 { return max(b.Size(), 2*b.Used()) }

// Budget charges a reader's memory to its query before the reader takes it. A nil Budget charges nothing.
type Budget struct {
	reservation *memory.Reservation
	held        int64
	// assured is what the reader gets even in a full pool, where others spill to make room.
	assured int64
}

// NewBudget returns the budget for one reader of the scan, which must release it.
func (r Request) NewBudget() *Budget {
	if r.Memory == nil {
		return nil
	}
	// The pool counts a byte on the heap twice, so all workers together are assured of half of it.
	const share, least = 4, 32 << 20
	assured := max(r.Memory.Limit()/int64(share*max(r.Workers, 1)), least)
	return &Budget{reservation: r.Memory.Reserve("a scan"), assured: assured}
}

// Take charges more bytes, or fails with UNABLE_TO_ACQUIRE_MEMORY.
func (b *Budget) Take(bytes int64) error {
	if b == nil {
		return nil
	}
	const tooMuch = 1 << 56 // A damaged file may claim any size, and the sum must not overflow.
	held, charge := b.held+min(bytes, tooMuch), b.reservation.Hold
	if held > b.assured {
		charge = b.reservation.Need
	}
	if err := charge(held); err != nil {
		return err
	}
	b.held = held
	return nil
}

// Give returns bytes that were taken. They stay charged until the next Take, as the collector has yet to free them.
func (b *Budget) Give(bytes int64) {
	if b != nil {
		b.held -= bytes
	}
}

// Reach raises the charge for one reusable buffer, which *charged remembers, to at least so many bytes.
func (b *Budget) Reach(charged *int64, bytes int64) error {
	if bytes <= *charged {
		return nil
	}
	if err := b.Take(bytes - *charged); err != nil {
		return err
	}
	*charged = bytes
	return nil
}

// IsTight reports whether the reader, with so many more bytes, holds enough to put memory before speed.
func (b *Budget) IsTight(more int64) bool { return b != nil && b.held+more > b.assured/4 }

// Release gives everything back.
func (b *Budget) Release() {
	if b != nil {
		b.reservation.Release()
		b.held = 0
	}
}
