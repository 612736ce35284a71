package recycle

import (
	"math/bits"
	"sync/atomic"
	"unsafe"
)

// smallest is the least buffer that is kept. The allocator is as quick for less.
const smallest = 4 << 10

// firstBound is how many bytes of buffers are kept until [Bound] is called.
const firstBound = 8 << 20

// The buffers of the whole process. Each has a power of two of bytes.
var (
	buffers spares
	bound   atomic.Int64
)

func init() { bound.Store(firstBound) }

// Bound sets how many bytes of buffers are kept, for the whole process.
func Bound(bytes int64) {
	bound.Store(bytes)
	buffers.trim(bytes)
}

// Get returns n elements of any value, with room up to a power of two of bytes. T must hold no pointers.
// A buffer that is never put back is left to the collector.
func Get[T any](n int) []T {
	width := int(unsafe.Sizeof(*new(T)))
	size := 1 << bits.Len(uint(max(n*width, width, 8)-1))
	var buffer []byte
	if size >= smallest {
		buffer = buffers.take(size)
	}
	if buffer == nil {
		buffer = allocate(size)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buffer))), size/width)[:n]
}

// Zeroed is Get with all elements zero. They are written even in fresh memory, where reading first would fault twice.
func Zeroed[T any](n int) []T {
	s := Get[T](n)
	clear(s)
	return s
}

// Resize makes *s, which is nil or from Get, n elements of any value.
func Resize[T any](s *[]T, n int) {
	if n > cap(*s) {
		Put(s)
		*s = Get[T](n)
	}
	*s = (*s)[:n]
}

// Grow makes room in *s, which is nil or from Get, for n elements. Other slices of it are bad afterwards.
func Grow[T any](s *[]T, n int) {
	if old := *s; n > cap(old) {
		*s = Get[T](n)[:len(old)]
		copy(*s, old)
		Put(&old)
	}
}

// Put takes *s, which is nil or from Get, and sets it to nil. Nothing else may refer to its memory.
func Put[T any](s *[]T) {
	// Get's room may end in part of an element.
	first, bytes := unsafe.SliceData(*s), (cap(*s)+1)*int(unsafe.Sizeof(*new(T)))-1
	*s = nil
	if bytes < smallest {
		return
	}
	size, most := 1<<(bits.Len(uint(bytes))-1), bound.Load()
	if int64(size) <= most/2 {
		buffers.keep(unsafe.Slice((*byte)(unsafe.Pointer(first)), size), most)
	}
}
