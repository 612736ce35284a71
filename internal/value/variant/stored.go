package variant

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

// This file converts to and from the Parquet variant encoding, version 1, in
// which the keys lie in a dictionary, called metadata, apart from the value.

// The low two bits of a stored value.
const (
	storedPrimitive = iota
	storedShortString
	storedObject
	storedArray
)

// The other six bits of a primitive.
const (
	idNull = iota
	idTrue
	idFalse
	idInt8
	idInt16
	idInt32
	idInt64
	idDouble
	idDecimal4
	idDecimal8
	idDecimal16
	idDate
	idTimestamp
	idTimestampNTZ
	idFloat
	idBinary
	idString
)

// maxStored is the most bytes that a stored variant may come to in memory.
const maxStored = 256 << 20

func appendSized(dst []byte, n int64, size int) []byte {
	for i := range size {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

func sizeFor(n int) int { return max((bits.Len(uint(n))+7)/8, 1) }

// Split appends the two stored parts of v.
func Split(metadata, value []byte, v Value) (_, _ []byte) {
	keys := appendKeys(nil, v)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	total := 0
	for _, key := range keys {
		total += len(key)
	}
	const version, sorted = 1, 1 << 4
	size := sizeFor(max(total, len(keys)))
	metadata = appendSized(appendSized(append(metadata, byte(version|sorted|(size-1)<<6)), int64(len(keys)), size), 0, size)
	total = 0
	for _, key := range keys {
		total += len(key)
		metadata = appendSized(metadata, int64(total), size)
	}
	for _, key := range keys {
		metadata = append(metadata, key...)
	}
	return metadata, appendStored(value, v, keys)
}

func appendKeys(keys []string, v Value) []string {
	if v.Kind() == Array {
		for element := range v.Elements() {
			keys = appendKeys(keys, element)
		}
	} else if v.Kind() == Object {
		for key, member := range v.Members() {
			keys = appendKeys(append(keys, key), member)
		}
	}
	return keys
}

func appendStored(dst []byte, v Value, keys []string) []byte {
	fixed := func(id int, n int64, size int) []byte { return appendSized(append(dst, byte(id<<2)), n, size) }
	switch v.Kind() {
	case Null:
		return fixed(idNull, 0, 0)
	case Bool:
		return fixed(idFalse-int(v.Int()), 0, 0)
	case Long:
		step := bits.Len(uint(bits.Len64(uint64(v.Int()^v.Int()>>63)) / 8)) // 1<<step bytes hold it
		return fixed(idInt8+step, v.Int(), 1<<step)
	case Date:
		return fixed(idDate, v.Int(), 4)
	case Timestamp:
		return fixed(idTimestamp, v.Int(), 8)
	case TimestampNTZ:
		return fixed(idTimestampNTZ, v.Int(), 8)
	case Float:
		return fixed(idFloat, int64(math.Float32bits(float32(v.Float()))), 4)
	case Double:
		return fixed(idDouble, v.Int(), 8)
	case Decimal:
		unscaled, scale := v.Decimal()
		if precision := v.Type().Precision(); precision <= 9 {
			return appendSized(fixed(idDecimal4, int64(scale), 1), v.Int(), 4)
		} else if precision <= decimal.MaxShort {
			return appendSized(fixed(idDecimal8, int64(scale), 1), v.Int(), 8)
		}
		return appendSized(appendSized(fixed(idDecimal16, int64(scale), 1), v.Int(), 8), unscaled.Hi, 8)
	case Binary:
		return append(fixed(idBinary, int64(len(v.Text())), 4), v.Text()...)
	case String:
		if len(v.Text()) < 64 {
			return append(append(dst, byte(len(v.Text())<<2|storedShortString)), v.Text()...)
		}
		return append(fixed(idString, int64(len(v.Text())), 4), v.Text()...)
	default:
		return appendStoredItems(dst, v, keys)
	}
}

// appendStoredItems writes the items first, since their sizes go before them.
func appendStoredItems(dst []byte, v Value, keys []string) []byte {
	start, idSize, offsets := len(dst), sizeFor(len(keys)), []int{0}
	var ids []byte
	if v.Kind() == Array {
		for element := range v.Elements() {
			dst = appendStored(dst, element, keys)
			offsets = append(offsets, len(dst)-start)
		}
	} else {
		for key, member := range v.Members() {
			id, _ := slices.BinarySearch(keys, key)
			dst, ids = appendStored(dst, member, keys), appendSized(ids, int64(id), idSize)
			offsets = append(offsets, len(dst)-start)
		}
	}
	n, size, large := len(offsets)-1, sizeFor(len(dst)-start), 0
	if n > math.MaxUint8 {
		large = 1
	}
	first := (large<<2|(size-1))<<2 | storedArray
	if v.Kind() == Object {
		first = (large<<4|(idSize-1)<<2|(size-1))<<2 | storedObject
	}
	head := append(appendSized([]byte{byte(first)}, int64(n), 1+3*large), ids...)
	for _, offset := range offsets {
		head = appendSized(head, int64(offset), size)
	}
	return slices.Insert(dst, start, head...)
}

var errDamaged = errors.New("a variant is damaged")

// joiner reads one stored variant. Out of bounds it reads zeros, and keeps the error.
type joiner struct {
	Builder
	metadata, value string
	budget          int // each item has a byte of its own, so more items than bytes overlap
	limit           int
	err             error
}

// Join appends the value that two stored parts stand for.
func Join(dst []byte, metadata, value string) ([]byte, error) {
	j := joiner{metadata: metadata, value: value, budget: len(value), limit: len(dst) + maxStored}
	if version := j.number(metadata, 0, 1) & 15; version != 1 {
		return dst, fmt.Errorf("a variant is of version %d, and only 1 is supported", version)
	}
	grown := j.item(dst, 0, 0)
	return grown, j.err
}

func (j *joiner) slice(from string, at, size int) string {
	if at < 0 || size < 0 || at > len(from)-size {
		j.err = errDamaged
		return ""
	}
	return from[at : at+size]
}

func (j *joiner) bits(from string, at, size int) (n int64) {
	for i, b := range []byte(j.slice(from, at, size)) {
		n |= int64(b) << (8 * i)
	}
	return n
}

func (j *joiner) number(from string, at, size int) int { return int(j.bits(from, at, size)) }

func (j *joiner) signed(at, size int) int64 {
	return j.bits(j.value, at, size) << (64 - 8*size) >> (64 - 8*size)
}

func (j *joiner) key(id int) string {
	size := 1 + int(j.metadata[0]>>6)
	n, from, to := j.number(j.metadata, 1, size), j.number(j.metadata, 1+(id+1)*size, size), j.number(j.metadata, 1+(id+2)*size, size)
	if id >= n {
		j.err = errDamaged
	}
	return j.slice(j.metadata, 1+(n+2)*size+from, to-from)
}

func (j *joiner) item(dst []byte, at, depth int) []byte {
	first := j.number(j.value, at, 1)
	if j.budget--; j.budget < 0 || depth > jsontext.MaxDepth || len(dst) > j.limit {
		j.err = fmt.Errorf("%w, or is over %d deep or %d MiB", errDamaged, jsontext.MaxDepth, maxStored>>20)
	}
	kind, info, idSize := Array, first>>2, 0
	large := info >> 2 & 1
	switch first & 3 {
	case storedPrimitive:
		return j.primitive(dst, info, at+1)
	case storedShortString:
		return AppendText(dst, String, j.slice(j.value, at+1, info))
	case storedObject:
		kind, idSize, large = Object, 1+info>>2&3, info>>4&1
	}
	start, size, n, ids := len(dst), 1+info&3, j.number(j.value, at+1, 1+3*large), at+2+3*large
	offsets := ids + n*idSize
	dst = Begin(dst, kind)
	for i := 0; i < n && j.err == nil; i++ {
		if kind == Object {
			dst = AppendText(dst, String, j.key(j.number(j.value, ids+i*idSize, idSize)))
		}
		dst = j.item(dst, offsets+(n+1)*size+j.number(j.value, offsets+i*size, size), depth+1)
	}
	if j.err == nil {
		dst, j.err = j.End(dst, start)
	}
	return dst
}

func (j *joiner) primitive(dst []byte, id, at int) []byte {
	switch id {
	case idNull:
		return AppendNull(dst)
	case idTrue, idFalse:
		return AppendBool(dst, id == idTrue)
	case idInt8, idInt16, idInt32, idInt64:
		return AppendInt(dst, Long, j.signed(at, 1<<(id-idInt8)))
	case idDate:
		return AppendInt(dst, Date, j.signed(at, 4))
	case idTimestamp:
		return AppendInt(dst, Timestamp, j.signed(at, 8))
	case idTimestampNTZ:
		return AppendInt(dst, TimestampNTZ, j.signed(at, 8))
	case idDouble:
		return AppendInt(dst, Double, j.signed(at, 8))
	case idFloat:
		return AppendFloat(dst, Float, float64(math.Float32frombits(uint32(j.signed(at, 4)))))
	case idBinary:
		return AppendText(dst, Binary, j.slice(j.value, at+4, j.number(j.value, at, 4)))
	case idString:
		return AppendText(dst, String, j.slice(j.value, at+4, j.number(j.value, at, 4)))
	case idDecimal4, idDecimal8, idDecimal16:
		scale, unscaled := j.number(j.value, at, 1), decimal.FromInt64(j.signed(at+1, min(4<<(id-idDecimal4), 8)))
		if id == idDecimal16 {
			unscaled.Hi = j.signed(at+9, 8)
		}
		if scale > decimal.MaxDigits || !unscaled.Fits(decimal.MaxDigits) {
			j.err = errDamaged
		}
		return AppendDecimal(dst, unscaled, scale)
	}
	j.err = fmt.Errorf("a variant holds a value of type %d (a time, a timestamp in nanoseconds, a UUID or a later type), which is not supported",
		id)
	return dst
}
