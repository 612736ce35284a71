package recycle

import (
	"math"
	"math/bits"
)

// mapFrom is the smallest block that is mapped. A smaller one comes from the Go heap, which costs less.
const mapFrom = 32 << 10

// Blocks hands out memory that the collector does not manage, so each block must be put back.
// It is safe for many goroutines.
type Blocks struct{ spare spares }

// NewBlocks returns a source that has no blocks yet.
func NewBlocks() *Blocks { return &Blocks{spare: spares{free: unmapBlock}} }

// BlockSize rounds up to one of four sizes for each power of two, so that blocks can be reused.
func BlockSize(size int) int {
	step := max(1<<bits.Len(uint(size))/8, 8)
	return (size/step + 1) * step
}

// Get returns a block of any value, aligned for any type, or nil if the system has none. Size is from [BlockSize].
func (b *Blocks) Get(size int) []byte {
	if size < mapFrom {
		return allocate(size)
	}
	if block := b.spare.take(size); block != nil {
		return block
	}
	return mapBlock(size)
}

// Put takes a whole block back. Nothing else may refer to its memory.
func (b *Blocks) Put(block []byte) {
	if len(block) >= mapFrom {
		b.spare.keep(block, math.MaxInt64)
	}
}

// Trim returns spare blocks to the system until they take at most so many bytes.
func (b *Blocks) Trim(most int64) { b.spare.trim(most) }

// Spare returns the bytes in the blocks that wait for reuse.
func (b *Blocks) Spare() int64 { return b.spare.bytes.Load() }
