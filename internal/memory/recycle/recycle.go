// Package recycle keeps large buffers for the next task or query. The collector
// would soon return them to the system, and each fresh page costs a fault. It is
// not offered to users and may change.
package recycle

import (
	"math/bits"
	"sync"
	"time"
	"unsafe"
)

const (
	smallest = 4 << 10         // the allocator is as quick for less
	keepIdle = 2 * time.Second // how long buffers wait for another query
)

var spare = struct {
	sync.Mutex
	byClass     [bits.UintSize][][]uint64 // class k has buffers of 2^k bytes
	bytes, most int
	idle        *time.Timer
}{most: 8 << 20}

// Bound sets how many bytes are kept, for the whole process.
func Bound(bytes int) {
	spare.Lock()
	defer spare.Unlock()
	spare.most = bytes
	trim(bytes)
}

// Get returns n elements of any value, with room up to a power of two of bytes. T must hold no pointers.
func Get[T any](n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	class := bits.Len(uint(max(n*size, size, 8) - 1))
	words := take(class)
	if words == nil {
		words = make([]uint64, 1<<class/8)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), 1<<class/size)[:n]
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
	if *s = nil; bytes < smallest {
		return
	}
	class := bits.Len(uint(bytes)) - 1
	spare.Lock()
	defer spare.Unlock()
	if 1<<class > spare.most/2 {
		return
	}
	trim(spare.most - 1<<class)
	spare.byClass[class] = append(spare.byClass[class], unsafe.Slice((*uint64)(unsafe.Pointer(first)), 1<<class/8))
	if spare.bytes += 1 << class; spare.idle == nil {
		spare.idle = time.AfterFunc(keepIdle, dropAll)
	}
	spare.idle.Reset(keepIdle)
}

func take(class int) []uint64 {
	if 1<<class < smallest {
		return nil
	}
	spare.Lock()
	defer spare.Unlock()
	return pop(class)
}

func pop(class int) (words []uint64) {
	if list := spare.byClass[class]; len(list) > 0 {
		last := len(list) - 1
		words, list[last], spare.byClass[class] = list[last], nil, list[:last]
		spare.bytes -= 1 << class
	}
	return words
}

// trim drops buffers, from the class that holds most, until they take at most so many bytes.
func trim(most int) {
	for spare.bytes > most {
		fullest := 0
		for class, list := range spare.byClass {
			if len(list)<<class > len(spare.byClass[fullest])<<fullest {
				fullest = class
			}
		}
		pop(fullest)
	}
}

func dropAll() {
	spare.Lock()
	defer spare.Unlock()
	trim(0)
}
