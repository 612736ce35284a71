package codec

import (
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Hasher hashes keys so that those which are == agree, in every run. It is safe for many goroutines.
type Hasher[K any] struct{ parts []keyPart }

// keyPart is a number or a string inside a key.
type keyPart struct {
	offset uintptr
	hash   func(unsafe.Pointer) uint64
}

// HasherFor refuses a key whose == compares an address, since a copy of it would be another key.
func HasherFor[K comparable]() (Hasher[K], error) {
	t := reflect.TypeFor[K]()
	parts, err := keyParts(t, 0, "")
	if err != nil {
		return Hasher[K]{}, types.Errorf("UNSUPPORTED_FEATURE.RDD_KEY",
			"a %s cannot be a key, as %v; a key holds no pointer, channel or interface (for a time.Time, use its UnixNano)",
			t, err)
	}
	return Hasher[K]{parts}, nil
}

// Bucket returns one of n buckets. Another seed spreads the keys of one bucket anew.
func (h Hasher[K]) Bucket(key *K, seed, n int) int {
	sum := uint64(seed) + 1
	for _, part := range h.parts {
		sum = kernel.Mix(kernel.Mix(sum) ^ part.hash(unsafe.Add(unsafe.Pointer(key), part.offset)))
	}
	return int(sum >> 32 * uint64(n) >> 32)
}

func keyParts(t reflect.Type, offset uintptr, path string) (parts []keyPart, err error) {
	add := func(t reflect.Type, at uintptr, path string) {
		if err == nil {
			var more []keyPart
			more, err = keyParts(t, offset+at, path)
			parts = append(parts, more...)
		}
	}
	one := func(hash func(unsafe.Pointer) uint64) { parts = []keyPart{{offset, hash}} }
	switch kind, size := t.Kind(), int(t.Size()); {
	case t == addrType:
		one(func(p unsafe.Pointer) uint64 {
			bytes := (*netip.Addr)(p).As16()
			return fnv(bytes[:])
		})
	case reflect.Bool <= kind && kind <= reflect.Uintptr:
		one(func(p unsafe.Pointer) uint64 { return fnv(bytesAt(p, size)) })
	case kind == reflect.Float32:
		one(func(p unsafe.Pointer) uint64 { return hashFloat(float64(*(*float32)(p))) })
	case kind == reflect.Float64:
		one(func(p unsafe.Pointer) uint64 { return hashFloat(*(*float64)(p)) })
	case kind == reflect.Complex64:
		add(reflect.TypeFor[[2]float32](), 0, path)
	case kind == reflect.Complex128:
		add(reflect.TypeFor[[2]float64](), 0, path)
	case kind == reflect.String:
		one(func(p unsafe.Pointer) uint64 { return fnv(*(*string)(p)) })
	case kind == reflect.Array:
		for i := range t.Len() {
			add(t.Elem(), uintptr(i)*t.Elem().Size(), fmt.Sprintf("%s[%d]", path, i))
		}
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				add(f.Type, f.Offset, path+"."+f.Name)
			}
		}
	default:
		err = refuse(t, path)
	}
	return parts, err
}

func hashFloat(f float64) uint64 {
	if f == 0 { // -0 too
		return 0
	}
	return math.Float64bits(f)
}

// fnv is FNV-1a. That of hash/fnv would allocate for each key.
func fnv[S string | []byte](s S) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(s) {
		sum = (sum ^ uint64(s[i])) * 1099511628211
	}
	return sum
}
