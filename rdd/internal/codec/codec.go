// Package codec derives from a Go type how to copy its values to bytes and back,
// unexported fields included, and how much memory they hold. The bytes never
// leave the process. It is not offered to users and may change.
package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/types"
)

// Codec copies values of T. It is safe for many goroutines. Its methods raise a
// failure as a panic with a *types.Error, which a task makes its error.
type Codec[T any] struct{ *coder }

// For returns the codec of T, or names the part of T that cannot make the round trip.
func For[T any]() (Codec[T], error) {
	t := reflect.TypeFor[T]()
	c, err := deriver{}.derive(t, "")
	if err != nil {
		return Codec[T]{}, types.Errorf("ENCODER_NOT_FOUND",
			"a %s cannot be shuffled or cached: %v; change the type, or give it a codec with rdd.RegisterCodec", t, err)
	}
	return Codec[T]{c}, nil
}

// Append adds the bytes of *v to dst.
func (c Codec[T]) Append(dst []byte, v *T) []byte { return c.encode(dst, unsafe.Pointer(v), 0) }

// Decode overwrites *v with a value that shares no memory with src.
func (c Codec[T]) Decode(src []byte, v *T) {
	var zero T
	*v = zero
	c.decode(src, unsafe.Pointer(v))
}

// Size estimates the bytes of *v and of all that it points to.
func (c Codec[T]) Size(v *T) int { return int(unsafe.Sizeof(*v)) + c.heap(unsafe.Pointer(v), 0) }

// Flat reports whether all values have one size.
func (c Codec[T]) Flat() bool { return c.flat }

// coder handles the values of one type by address.
type coder struct {
	flat   bool // it holds no pointers, so its memory is its encoding
	encode func(dst []byte, p unsafe.Pointer, depth int) []byte
	decode func(src []byte, p unsafe.Pointer) (rest []byte) // into a zero value
	heap   func(p unsafe.Pointer, depth int) int            // the bytes that it points to
}

// maxDepth stops a value that contains itself before it overflows the stack.
const maxDepth = 10_000

func deeper(depth int) int {
	if depth >= maxDepth {
		panic(types.Errorf("CANNOT_ENCODE_VALUE", "an element contains itself, or is nested more than %d deep", maxDepth))
	}
	return depth + 1
}

// deriver has the coders under way, so that a type may refer to itself.
type deriver map[reflect.Type]*coder

func (d deriver) derive(t reflect.Type, path string) (*coder, error) {
	if c, ok := d[t]; ok {
		return c, nil
	}
	if c, ok := registered.Load(t); ok {
		return c.(*coder), nil
	}
	c := &coder{}
	d[t] = c
	var err error
	switch kind := t.Kind(); {
	case hasIdentity(t):
		err = refuse(t, path)
	case reflect.Bool <= kind && kind <= reflect.Complex128:
		*c = flat(t)
	case kind == reflect.String:
		*c = text
	case kind == reflect.Struct:
		*c, err = d.record(t, path)
	case kind == reflect.Array:
		*c, err = d.array(t, path)
	case kind == reflect.Slice:
		*c, err = d.slice(t, path)
	case kind == reflect.Pointer:
		*c, err = d.pointer(t, path)
	case kind == reflect.Map:
		*c, err = d.table(t, path)
	default:
		err = refuse(t, path)
	}
	return c, err
}

// hasIdentity reports whether a type's meaning lies in an address, so that a copy would be something else.
func hasIdentity(t reflect.Type) bool {
	return t.PkgPath() == "unique" || t.PkgPath() == "weak" || t.PkgPath() == "time" && t.Name() == "Location"
}

func refuse(t reflect.Type, path string) error {
	if path == "" {
		return fmt.Errorf("it is a %s", t)
	}
	return fmt.Errorf("its %s is a %s", strings.TrimPrefix(path, "."), t)
}

func bytesAt(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }

func flat(t reflect.Type) coder {
	size := int(t.Size())
	return coder{
		flat:   true,
		encode: func(dst []byte, p unsafe.Pointer, _ int) []byte { return append(dst, bytesAt(p, size)...) },
		decode: func(src []byte, p unsafe.Pointer) []byte { return src[copy(bytesAt(p, size), src):] },
		heap:   func(unsafe.Pointer, int) int { return 0 },
	}
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func cutCount(src []byte) (n int, rest []byte) {
	count, size := binary.Uvarint(src)
	return int(count), src[size:]
}

var text = coder{
	encode: func(dst []byte, p unsafe.Pointer, _ int) []byte {
		s := *(*string)(p)
		return append(appendCount(dst, len(s)), s...)
	},
	decode: func(src []byte, p unsafe.Pointer) []byte {
		n, src := cutCount(src)
		*(*string)(p) = string(src[:n])
		return src[n:]
	},
	heap: func(p unsafe.Pointer, _ int) int { return (len(*(*string)(p)) + 7) &^ 7 },
}
