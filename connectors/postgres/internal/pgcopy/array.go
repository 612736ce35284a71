package pgcopy

import (
	"encoding/binary"
	"errors"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// An array is its number of dimensions, a flag for NULLs and its elements' type; then the length and the first index
// of each dimension; then the elements, like the values of a row. An empty array has no dimensions.
const (
	arrayHeader    = 12
	dimensionBytes = 8
)

// arrayDecoder reads arrays as lists of lists, to some depth. As in Spark, the first index is ignored.
type arrayDecoder struct {
	depth   int
	element decodeFunc
	cells   []cell // of the elements
}

func (a *arrayDecoder) decode(out *vector.Vector, data []byte, cells []cell) error {
	a.cells = a.cells[:0]
	for i, c := range cells {
		if c.isNull() {
			out.SetNull(i)
		} else if err := a.open(out, i, data[:c.at+c.size], int(c.at)); err != nil {
			return err
		}
	}
	for range a.depth {
		out = out.Kids[0]
	}
	return a.element(out, data, a.cells)
}

// open gives row i the shape of the array with which data ends, and finds its elements.
func (a *arrayDecoder) open(out *vector.Vector, i int, data []byte, at int) error {
	if len(data)-at < arrayHeader {
		return errDamaged
	}
	dimensions := int(int32Of(data[at:]))
	at += arrayHeader
	switch {
	case dimensions == 0 && at == len(data):
		return nil
	case dimensions <= 0 || dimensions*dimensionBytes > len(data)-at:
		return errDamaged
	case dimensions != a.depth:
		return types.Errorf("COLUMN_ARRAY_ELEMENT_TYPE_MISMATCH", "it is a %d-dimensional array", dimensions)
	}
	// At each level, the rows of the list from the first on get as many elements as the dimension is long.
	list, first, count := out, i, 1
	for range dimensions {
		length := int(int32Of(data[at:]))
		at += dimensionBytes
		if length <= 0 || length > (len(data)-at)/4/count {
			return errDamaged
		}
		start := list.Kids[0].Grow(count * length)
		spans := vector.Values[vector.Span](list)[first:]
		for k := range count {
			spans[k] = vector.Span{Off: uint32(start + k*length), Len: uint32(length)}
		}
		list, first, count = list.Kids[0], start, count*length
	}
	for range count {
		element, next, ok := nextCell(data, at)
		if !ok {
			return errDamaged
		}
		a.cells, at = append(a.cells, element), next
	}
	if at != len(data) {
		return errDamaged
	}
	return nil
}

var errRagged = errors.New("the arrays inside an array must all have one length, and none may be NULL or empty")

// arrayEncoder writes lists of lists, to some depth, as arrays.
type arrayEncoder struct {
	depth   int
	of      Type // the elements
	element writing

	lengths []int // of the dimensions of the array that is being written
}

func arrayWriting(depth int, of Type, element writing) writing {
	a := &arrayEncoder{depth: depth, of: of, element: element}
	w := writing{text: a.appendText}
	if element.binary != nil {
		w.binary = a.appendBinary
	}
	return w
}

// measure sets the lengths of the dimensions of row i from its first elements. An empty array has none.
func (a *arrayEncoder) measure(v *vector.Vector, i int) {
	a.lengths = a.lengths[:0]
	for range a.depth {
		from, to := v.Range(i)
		if from == to || v.IsNull(i) {
			return
		}
		a.lengths = append(a.lengths, to-from)
		v, i = v.Kids[0], from
	}
}

// rangeAt returns the elements of a list at some level of the array, if it fits the array's shape.
func (a *arrayEncoder) rangeAt(level int, v *vector.Vector, i int) (from, to int, err error) {
	from, to = v.Range(i)
	if level > 0 && (v.IsNull(i) || level >= len(a.lengths) || to-from != a.lengths[level]) {
		return 0, 0, errRagged
	}
	return from, to, nil
}

func (a *arrayEncoder) appendBinary(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	a.measure(v, i)
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(a.lengths)))
	dst = binary.BigEndian.AppendUint32(dst, 0) // The server finds the NULLs itself.
	dst = binary.BigEndian.AppendUint32(dst, a.of.OID)
	for _, length := range a.lengths {
		dst = binary.BigEndian.AppendUint32(dst, uint32(length))
		dst = binary.BigEndian.AppendUint32(dst, 1)
	}
	return a.appendElements(dst, 0, v, i)
}

func (a *arrayEncoder) appendElements(dst []byte, level int, v *vector.Vector, i int) ([]byte, error) {
	if level == a.depth {
		return appendCell(dst, a.element.binary, v, i)
	}
	from, to, err := a.rangeAt(level, v, i)
	for k := from; k < to && err == nil; k++ {
		dst, err = a.appendElements(dst, level+1, v.Kids[0], k)
	}
	return dst, err
}

func (a *arrayEncoder) appendText(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	a.measure(v, i)
	return a.appendBraced(dst, 0, v, i)
}

func (a *arrayEncoder) appendBraced(dst []byte, level int, v *vector.Vector, i int) ([]byte, error) {
	if level == a.depth {
		return a.appendQuoted(dst, v, i)
	}
	from, to, err := a.rangeAt(level, v, i)
	dst = append(dst, '{')
	for k := from; k < to && err == nil; k++ {
		if k > from {
			dst = append(dst, a.of.Delimiter...)
		}
		dst, err = a.appendBraced(dst, level+1, v.Kids[0], k)
	}
	return append(dst, '}'), err
}

func (a *arrayEncoder) appendQuoted(dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
	if v.IsNull(i) {
		return append(dst, "NULL"...), nil
	}
	start := len(dst) + 1
	if dst, err = a.element.text(append(dst, '"'), v, i); err != nil {
		return nil, err
	}
	return append(quotedEscapes.apply(dst, start), '"'), nil
}
