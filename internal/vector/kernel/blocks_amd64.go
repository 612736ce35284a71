//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/gosql-engine/gosql/internal/vector"
)

//go:generate go run -C ../../tools/asmgen . -kernel select -out ../../vector/kernel/blocks_amd64.s

// places lists, for each byte, its set bits.
var places = func() (table [256][8]uint8) {
	for mask := range table {
		list := table[mask][:0]
		for bit := range uint8(8) {
			if mask>>bit&1 != 0 {
				list = append(list, bit)
			}
		}
	}
	return table
}()

// integerBlocks selects among the first done values, in blocks of eight: it writes to out the
// n rows that lie in [lo, hi] and, unless words is nil, have bit value-lo set there.
func integerBlocks[T vector.Integer](values []T, lo, hi int64, words []uint64, out []int32) (done, n int) {
	done, size := len(values)&^7, unsafe.Sizeof(*new(T))
	if size == 4 && words == nil {
		lo, hi = max(lo, math.MinInt32), min(hi, math.MaxInt32)
	}
	if !cpu.X86.HasAVX2 || done == 0 || size < 4 || lo > hi || len(words) > 1<<26 || size == 4 && (lo < math.MinInt32 || hi > math.MaxInt32) {
		return 0, 0
	}
	first, rows := unsafe.Pointer(&values[0]), &out[:done][0]
	switch {
	case words == nil && size == 4:
		return done, selectRange32(unsafe.Slice((*int32)(first), done), lo, hi-lo, rows, &places)
	case words == nil:
		return done, selectRange64(unsafe.Slice((*int64)(first), done), lo, hi-lo, rows, &places)
	case size == 4:
		return done, selectMembers32(unsafe.Slice((*int32)(first), done), lo, hi-lo, &words[0], rows, &places)
	}
	return done, selectMembers64(unsafe.Slice((*int64)(first), done), lo, hi-lo, &words[0], rows, &places)
}

// flagBlocks is integerBlocks for the rows whose flag is want.
func flagBlocks(flags []bool, want bool, out []int32) (done, n int) {
	if done = len(flags) &^ 7; !cpu.X86.HasAVX2 || done == 0 {
		return 0, 0
	}
	return done, selectFlags(flags[:done], int64(Bit(want)), &out[:done][0], &places)
}

//go:noescape
func selectRange32(values []int32, lo, span int64, out *int32, places *[256][8]uint8) int

//go:noescape
func selectRange64(values []int64, lo, span int64, out *int32, places *[256][8]uint8) int

//go:noescape
func selectMembers32(values []int32, lo, span int64, words *uint64, out *int32, places *[256][8]uint8) int

//go:noescape
func selectMembers64(values []int64, lo, span int64, words *uint64, out *int32, places *[256][8]uint8) int

//go:noescape
func selectFlags(flags []bool, want int64, out *int32, places *[256][8]uint8) int
