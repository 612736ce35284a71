package parquet

import (
	"math/bits"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
)

// padding is the spare capacity after any page's bytes, which lets unpacking read whole words past their end.
const padding = 64

// buffer is memory that is charged to a budget. It is recycled, at the price of rounding its size up to a
// power of two, unless the budget is tight.
type buffer struct {
	budget   *format.Budget
	held     []byte
	recycled bool
}

// resize returns n bytes of any value, with padding. What the buffer held is lost.
func (b *buffer) resize(n int) ([]byte, error) {
	size := n + padding
	if size <= cap(b.held) && (2*size > cap(b.held) || !b.budget.IsTight(0)) {
		return b.held[:n], nil
	}
	b.release()
	if b.recycled = !b.budget.IsTight(int64(size)); b.recycled {
		size = 1 << bits.Len(uint(size-1))
	} else {
		size += size / 16 // The next page may be a little larger.
	}
	if err := b.budget.Take(int64(size)); err != nil {
		return nil, err
	}
	if b.recycled {
		b.held = recycle.Get[byte](size)
	} else {
		b.held = make([]byte, size)
	}
	return b.held[:n], nil
}

func (b *buffer) release() {
	b.budget.Give(int64(cap(b.held)))
	if b.recycled {
		recycle.Put(&b.held)
	}
	b.held = nil
}
