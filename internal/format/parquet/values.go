package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// values decodes the values of one page after another, NULLs left out.
type values struct {
	leaf    *leaf
	convert converter
	dict    *vector.Vector // the chunk's, once a page has needed it

	// A page has either codes into dict, or values side by side in data.
	coded   bool
	codes   hybrid
	data    []byte
	lengths []int32 // of the byte arrays in data, or nil if each starts with its own
	// The page's stream has more of data, if any of it is left.
	stream     pageStream
	valueBytes int // about what a byte array has taken in it

	budget                  *format.Budget
	decoded, decodedLengths buffer
	*scratch
}

// booleans is the dictionary that turns bits into booleans.
var booleans = vector.Of(types.BooleanType, false, true)

var errCode = errors.New("a code lies outside its dictionary")

// start begins a page of at most count values.
func (v *values) start(encoding int, data []byte, count int) (err error) {
	v.coded, v.data, v.lengths = false, data, nil
	switch physical, width := v.leaf.physical, v.leaf.width(); {
	case len(data) == 0: // all NULL, or else reading fails
	case isDictionary(encoding):
		if v.coded, v.codes = true, (hybrid{data: data[1:], width: uint(data[0])}); data[0] > 32 {
			return errCode
		}
	case encoding == encPlain && physical == physBoolean:
		v.coded, v.dict, v.codes = true, booleans, packedRun(data, 1)
	case encoding == encRLE && physical == physBoolean:
		v.coded, v.dict, v.codes = true, booleans, hybrid{width: 1}
		v.codes.data, _, err = cutPrefixed(data)
	case encoding == encPlain:
	case encoding == encDelta && physical == physInt32:
		v.data, _, err = decodeDelta[int32](data, count, &v.decoded)
	case encoding == encDelta && physical == physInt64:
		v.data, _, err = decodeDelta[int64](data, count, &v.decoded)
	case encoding == encDeltaLength && physical == physBytes:
		v.lengths, v.data, err = decodeLengths(data, count, &v.decodedLengths)
	case encoding == encDeltaBytes && physical >= physBytes:
		v.lengths, v.data, err = decodePrefixed(data, count, &v.decodedLengths, &v.decoded)
		if physical == physFixed && slices.ContainsFunc(v.lengths, func(n int32) bool { return int(n) != width }) {
			return errDelta
		}
	case encoding == encStreamSplit && width > 0:
		v.data, err = decodeStreams(data, width, &v.decoded)
	default:
		return unsupported(fmt.Sprintf("encoding %d of %s", encoding, physical))
	}
	return err
}

// setDictionary decodes a dictionary page. Strings get memory of their own, as a dictionary may outlive its reader.
func (v *values) setDictionary(h pageHeader, data []byte, t types.DataType) error {
	if h.encoding != encPlain && h.encoding != encPlainDictionary || v.leaf.physical == physBoolean {
		return unsupported(fmt.Sprintf("a dictionary of %s in encoding %d", v.leaf.physical, h.encoding))
	}
	if h.values > len(data) {
		return errFewValues
	}
	dict := v.vector(dictionarySlot, t)
	size := int64(h.values) * valueBytes(v.leaf, t)
	if dict.Layout == vector.Bytes {
		size += int64(len(data))
	}
	if err := v.budget.Take(size); err != nil {
		return err
	}
	if dict.Layout == vector.Bytes {
		dict, data = vector.New(t), slices.Clone(data)
	}
	v.dict, v.data, v.lengths = dict, data, nil
	if err := v.readPlain(dict, h.values); err != nil || dict.Layout != vector.Bytes {
		return err
	}
	for _, word := range vector.Values[vector.Span](dict) {
		dict.Longest = max(dict.Longest, word.Len)
	}
	return nil
}

// read makes dst the next n rows, of which valid have a value; nulls may be nil if all do.
// Only the rows in sel need be right. The result may borrow from the page.
func (v *values) read(dst *vector.Vector, n int, nulls []bool, valid int, sel []int32) (err error) {
	switch {
	case valid == 0:
		dst.Reset(n)
		clear(dst.Data)
	case v.coded:
		err = v.readCoded(dst, n, nulls, valid, sel)
	default:
		if err = v.readPlain(dst, valid); err == nil && valid < n {
			dst.Grow(n - valid)
			spread(dst.Data, dst.Layout.Width(), nulls, valid)
		}
	}
	if valid < n {
		dst.Nulls = nulls
	}
	return err
}

func (v *values) readCoded(dst *vector.Vector, n int, nulls []bool, valid int, sel []int32) error {
	var codes []int32
	if dst.Layout == vector.Bytes {
		codes = dst.ResetCodes(v.dict, n)
	} else {
		dst.Reset(n)
		v.unpacked = vector.Resize(v.unpacked, n)
		codes = v.unpacked
	}
	if err := v.codes.read(codes[:valid]); err != nil {
		return err
	}
	if valid < n {
		spread32(codes, nulls, valid)
	}
	if dst.Dict != nil && !allBelow(codes, v.dict.Len) || dst.Dict == nil && !gather(dst, v.dict, codes, sel) {
		return errCode
	}
	return nil
}

func (v *values) readPlain(dst *vector.Vector, n int) error {
	raw, spans, err := v.cut(n)
	if err != nil {
		return err
	}
	dst.Reset(n)
	return v.convert(dst, raw, spans)
}

// cut takes the next n values off data, as a converter wants them.
func (v *values) cut(n int) (raw []byte, spans []vector.Span, err error) {
	size := -1
	if v.leaf.physical == physBytes {
		v.spans = vector.Resize(v.spans, n)
		spans = v.spans
	}
	switch width := v.leaf.width(); {
	case width > 0:
		if v.data, err = v.stream.extend(v.data, int(min(int64(n)*int64(width), maxPage))); n <= len(v.data)/width {
			size = n * width
		}
	case spans == nil:
	case v.lengths == nil:
		size, err = v.cutByteArrays(spans)
	case n <= len(v.lengths):
		size = 0
		for i, length := range v.lengths[:n] {
			spans[i] = vector.Span{Off: uint32(size), Len: uint32(length)}
			size += int(length)
		}
		v.lengths = v.lengths[n:]
	}
	if size < 0 || err != nil {
		return nil, nil, cmp.Or(err, errFewValues)
	}
	raw, v.data = v.data[:size], v.data[size:]
	return raw, spans, nil
}

// cutByteArrays is cutPlain of the page's data, which it extends as far as need be.
func (v *values) cutByteArrays(spans []vector.Span) (size int, err error) {
	const longestGuess = 1 << 10
	for want := len(spans) * min(v.valueBytes, longestGuess); ; want = len(v.data) + len(v.data)/2 + 1 {
		if v.data, err = v.stream.extend(v.data, want); err != nil {
			return -1, err
		}
		if size = cutPlain(spans, v.data); size >= 0 || v.stream.left == 0 {
			v.valueBytes = (size+size/16)/(len(spans)+1) + 1
			return size, nil
		}
	}
}

func (v *values) skip(n int) error {
	if n == 0 || v.convert == nil {
		return nil
	}
	if v.coded {
		return v.codes.skip(n)
	}
	_, _, err := v.cut(n)
	return err
}
