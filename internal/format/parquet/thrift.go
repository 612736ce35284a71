package parquet

import (
	"encoding/binary"
	"errors"
	"iter"
)

// The wire types of Thrift's compact protocol.
const (
	wireTrue = iota + 1
	wireFalse
	wireByte
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

// maxDepth limits the nesting of Thrift values and of a schema.
const maxDepth = 200

var (
	errShort   = errors.New("it ends too soon")
	errGarbled = errors.New("it is garbled")
)

// thrift reads the compact protocol from memory. It allocates nothing, so no
// length in the input can cost memory. After an error it returns zeros.
type thrift struct {
	data  []byte
	wire  byte // the type of the value that is next, or 0 once it has been read
	depth int
	err   error
}

func newThrift(data []byte) thrift { return thrift{data: data, wire: wireStruct} }

func (t *thrift) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.data = nil
}

func (t *thrift) take(n uint64) []byte {
	if n > uint64(len(t.data)) {
		t.fail(errShort)
		return nil
	}
	taken := t.data[:n:n]
	t.data = t.data[n:]
	return taken
}

func (t *thrift) byte() byte {
	if b := t.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (t *thrift) uvarint() uint64 {
	v, n := binary.Uvarint(t.data)
	switch {
	case n == 0:
		t.fail(errShort)
	case n < 0:
		t.fail(errGarbled)
	default:
		t.data = t.data[n:]
	}
	return v
}

func (t *thrift) varint() int64 {
	u := t.uvarint()
	return int64(u>>1) ^ -int64(u&1)
}

// expect claims the next value, whose type must lie in [first, last].
func (t *thrift) expect(first, last byte) byte {
	wire := t.wire
	if t.wire = 0; wire < first || wire > last {
		t.fail(errGarbled)
	}
	return wire
}

func (t *thrift) bool() bool { return t.expect(wireTrue, wireFalse) == wireTrue }

func (t *thrift) int64() int64 {
	if t.expect(wireByte, wireI64) == wireByte {
		return int64(int8(t.byte()))
	}
	return t.varint()
}

// int reads an i32.
func (t *thrift) int() int {
	n := t.int64()
	if n != int64(int32(n)) {
		t.fail(errGarbled)
		return 0
	}
	return int(n)
}

func (t *thrift) bytes() []byte {
	t.expect(wireBinary, wireBinary)
	return t.take(t.uvarint())
}

// fields yields the id of each field of a struct. It skips a value that the loop does not read.
func (t *thrift) fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(wireStruct, wireStruct)
		for id := t.nextField(0); t.wire != 0 && yield(id); {
			id = t.nextField(id)
		}
	}
}

func (t *thrift) nextField(last int) int {
	t.skip()
	b := t.byte()
	if t.wire = b & 15; b>>4 == 0 && b != 0 {
		return int(t.varint())
	}
	return last + int(b>>4)
}

// list yields the index of each element, and skips one that the loop does not read.
func (t *thrift) list() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(wireList, wireSet)
		b := t.byte()
		n := uint64(b >> 4)
		if n == 15 {
			n = t.uvarint()
		}
		for i := 0; uint64(i) < n && t.element(b&15) && yield(i); i++ {
			t.skip()
		}
	}
}

// element announces a member of a list or a map, where a boolean takes a byte.
func (t *thrift) element(wire byte) bool {
	if wire == 0 {
		t.fail(errGarbled)
	}
	if t.err != nil {
		return false
	}
	t.wire = max(wire, wireByte)
	return true
}

// skip passes over the next value, unless it has been read.
func (t *thrift) skip() {
	if t.wire == 0 {
		return
	}
	if t.depth++; t.depth > maxDepth {
		t.fail(errGarbled)
	}
	switch t.wire {
	case wireTrue, wireFalse:
	case wireByte, wireI16, wireI32, wireI64:
		t.int64()
	case wireDouble:
		t.take(8)
	case wireUUID:
		t.take(16)
	case wireBinary:
		t.bytes()
	case wireList, wireSet:
		t.list()(func(int) bool { return true })
	case wireStruct:
		t.fields()(func(int) bool { return true })
	case wireMap:
		t.skipMap()
	default:
		t.fail(errGarbled)
	}
	t.wire = 0
	t.depth--
}

func (t *thrift) skipMap() {
	n := t.uvarint()
	if n == 0 {
		return
	}
	for wires := t.byte(); n > 0 && t.element(wires>>4); n-- {
		if t.skip(); t.element(wires & 15) {
			t.skip()
		}
	}
}
