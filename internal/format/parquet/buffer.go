package parquet

import "github.com/gosql-engine/gosql/internal/memory/recycle"

// padding is the spare capacity after any page's bytes, which lets unpacking read whole words past their end.
const padding = 64

// buffer is recycled memory. The zero value holds none.
type buffer struct{ held []byte }

// resize returns n bytes of any value, with padding. What the buffer held is lost.
func (b *buffer) resize(n int) []byte {
	recycle.Resize(&b.held, n+padding)
	return b.held[:n]
}

func (b *buffer) size() int64 { return int64(cap(b.held)) }

func (b *buffer) release() { recycle.Put(&b.held) }
