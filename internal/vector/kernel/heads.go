package kernel

import (
	"math/bits"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Heads sets out[k] to the first eight bytes of the string in row rows[k]. One string is less than another if
// its head is. The loop has no branch that depends on the strings, so their cache misses overlap.
func Heads(v *vector.Vector, rows []int32, out []uint64) {
	spans, heap := vector.Values[vector.Span](v), v.Bytes
	for k, i := range rows {
		out[k] = bits.ReverseBytes64(head(heap, spans[i]))
	}
}
