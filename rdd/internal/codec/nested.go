package codec

import (
	"fmt"
	"reflect"
	"unsafe"
)

func (d deriver) record(t reflect.Type, path string) (coder, error) {
	type field struct {
		*coder
		offset uintptr
	}
	var fields []field
	allFlat := true
	for f := range t.Fields() {
		c, err := d.derive(f.Type, path+"."+f.Name)
		if err != nil {
			return coder{}, err
		}
		if allFlat = allFlat && c.flat; f.Type.Size() > 0 {
			fields = append(fields, field{c, f.Offset})
		}
	}
	if allFlat {
		return flat(t), nil
	}
	return coder{
		encode: func(dst []byte, p unsafe.Pointer, depth int) []byte {
			for _, f := range fields {
				dst = f.encode(dst, unsafe.Add(p, f.offset), depth)
			}
			return dst
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			for _, f := range fields {
				src = f.decode(src, unsafe.Add(p, f.offset))
			}
			return src
		},
		heap: func(p unsafe.Pointer, depth int) (size int) {
			for _, f := range fields {
				size += f.heap(unsafe.Add(p, f.offset), depth)
			}
			return size
		},
	}, nil
}

// run handles elements that lie side by side.
type run struct {
	element *coder
	stride  int
}

func (r run) encode(dst []byte, p unsafe.Pointer, n, depth int) []byte {
	if r.element.flat {
		return append(dst, bytesAt(p, n*r.stride)...)
	}
	for i := range n {
		dst = r.element.encode(dst, unsafe.Add(p, i*r.stride), depth)
	}
	return dst
}

func (r run) decode(src []byte, p unsafe.Pointer, n int) []byte {
	if r.element.flat {
		return src[copy(bytesAt(p, n*r.stride), src):]
	}
	for i := range n {
		src = r.element.decode(src, unsafe.Add(p, i*r.stride))
	}
	return src
}

func (r run) heap(p unsafe.Pointer, n, depth int) (size int) {
	for i := 0; i < n && !r.element.flat; i++ {
		size += r.element.heap(unsafe.Add(p, i*r.stride), depth)
	}
	return size
}

func (d deriver) elements(t reflect.Type, path string) (run, error) {
	element, err := d.derive(t.Elem(), path)
	return run{element, int(t.Elem().Size())}, err
}

func (d deriver) array(t reflect.Type, path string) (coder, error) {
	r, err := d.elements(t, path+"[i]")
	n := t.Len()
	return coder{
		flat:   err == nil && r.element.flat,
		encode: func(dst []byte, p unsafe.Pointer, depth int) []byte { return r.encode(dst, p, n, depth) },
		decode: func(src []byte, p unsafe.Pointer) []byte { return r.decode(src, p, n) },
		heap:   func(p unsafe.Pointer, depth int) int { return r.heap(p, n, depth) },
	}, err
}

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// A slice, a pointer or a map starts with 0 if it is nil, and otherwise with its length plus 1.

func (d deriver) slice(t reflect.Type, path string) (coder, error) {
	r, err := d.elements(t, path+"[i]")
	return coder{
		encode: func(dst []byte, p unsafe.Pointer, depth int) []byte {
			s := (*sliceHeader)(p)
			if s.data == nil {
				return append(dst, 0)
			}
			return r.encode(appendCount(dst, s.len+1), s.data, s.len, deeper(depth))
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			n, src := cutCount(src)
			if n--; n < 0 {
				return src
			}
			data := reflect.MakeSlice(t, n, n).UnsafePointer()
			*(*sliceHeader)(p) = sliceHeader{data, n, n}
			return r.decode(src, data, n)
		},
		heap: func(p unsafe.Pointer, depth int) int {
			s := (*sliceHeader)(p)
			return s.cap*r.stride + r.heap(s.data, s.len, deeper(depth))
		},
	}, err
}

func (d deriver) pointer(t reflect.Type, path string) (coder, error) {
	r, err := d.elements(t, path)
	return coder{
		encode: func(dst []byte, p unsafe.Pointer, depth int) []byte {
			if p = *(*unsafe.Pointer)(p); p == nil {
				return append(dst, 0)
			}
			return r.encode(append(dst, 2), p, 1, deeper(depth))
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			if src[0] == 0 {
				return src[1:]
			}
			target := reflect.New(t.Elem()).UnsafePointer()
			*(*unsafe.Pointer)(p) = target
			return r.decode(src[1:], target, 1)
		},
		heap: func(p unsafe.Pointer, depth int) int {
			if p = *(*unsafe.Pointer)(p); p == nil {
				return 0
			}
			return r.stride + r.heap(p, 1, deeper(depth))
		},
	}, err
}

func (d deriver) table(t reflect.Type, path string) (coder, error) {
	if _, err := keyParts(t.Key(), 0, path+"[key]"); err != nil {
		return coder{}, fmt.Errorf("a copy of a map would have other keys, as %w", err)
	}
	key, err := d.derive(t.Key(), path+"[key]")
	if err != nil {
		return coder{}, err
	}
	value, err := d.derive(t.Elem(), path+"[k]")
	each := func(m reflect.Value, visit func(k, v unsafe.Pointer)) {
		k, v := reflect.New(t.Key()), reflect.New(t.Elem())
		for entries := m.MapRange(); entries.Next(); {
			k.Elem().SetIterKey(entries)
			v.Elem().SetIterValue(entries)
			visit(k.UnsafePointer(), v.UnsafePointer())
		}
	}
	return coder{
		encode: func(dst []byte, p unsafe.Pointer, depth int) []byte {
			m := reflect.NewAt(t, p).Elem()
			if m.IsNil() {
				return append(dst, 0)
			}
			dst = appendCount(dst, m.Len()+1)
			each(m, func(k, v unsafe.Pointer) { dst = value.encode(key.encode(dst, k, depth), v, deeper(depth)) })
			return dst
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			n, src := cutCount(src)
			if n--; n < 0 {
				return src
			}
			m, k, v := reflect.MakeMapWithSize(t, n), reflect.New(t.Key()), reflect.New(t.Elem())
			for range n {
				k.Elem().SetZero()
				v.Elem().SetZero()
				src = value.decode(key.decode(src, k.UnsafePointer()), v.UnsafePointer())
				m.SetMapIndex(k.Elem(), v.Elem())
			}
			reflect.NewAt(t, p).Elem().Set(m)
			return src
		},
		heap: func(p unsafe.Pointer, depth int) int {
			const header, leastSlots = 48, 8
			m := reflect.NewAt(t, p).Elem()
			size := header + max(leastSlots, 2*m.Len())*int(t.Key().Size()+t.Elem().Size()+1)
			if !key.flat || !value.flat {
				each(m, func(k, v unsafe.Pointer) { size += key.heap(k, depth) + value.heap(v, deeper(depth)) })
			}
			return size
		},
	}, err
}
