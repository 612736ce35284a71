package pgcopy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const (
	// chunkBytes is large enough to make a call to the network cheap, and small enough to stay in the CPU's cache.
	chunkBytes = 256 << 10
	// maxRowBytes keeps a row inside one message, which the server takes up to 1 GiB of.
	maxRowBytes = 1<<30 - 2*chunkBytes
)

// Encoder makes the rows of a COPY FROM. It is for one goroutine.
type Encoder struct {
	to       []Column
	settings conf.Settings
	isText   bool
	values   []appendFunc
	flat     []*vector.Vector
	scratch  []*vector.Vector
	chunk    []byte
}

// NewEncoder returns an encoder of values of some types for some columns.
func NewEncoder(from []types.DataType, to []Column, settings conf.Settings) (*Encoder, error) {
	writings := make([]writing, len(to))
	for i, c := range to {
		writings[i] = newWriting(from[i], c.Type, settings)
		if writings[i].text == nil {
			return nil, types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
				"%s cannot take values of the type %s; cast them, or use to_json", c, from[i].SQL())
		}
	}
	e := &Encoder{
		to: to, settings: settings, flat: make([]*vector.Vector, len(to)), scratch: make([]*vector.Vector, len(to)),
		isText: slices.ContainsFunc(writings, func(w writing) bool { return w.binary == nil }),
	}
	for _, w := range writings {
		if e.isText {
			e.values = append(e.values, w.text)
		} else {
			e.values = append(e.values, w.binary)
		}
	}
	return e, nil
}

// Format returns COPY's name for the format of the rows. It is binary unless the server has to parse some column.
func (e *Encoder) Format() string {
	if e.isText {
		return "text"
	}
	return "binary"
}

// Header returns what a COPY starts with. Nothing has to end it.
func (e *Encoder) Header() []byte {
	if e.isText {
		return nil
	}
	return []byte(binaryHeader)
}

// Encode lends the live rows of b to flush, in chunks of whole rows.
func (e *Encoder) Encode(b *vector.Batch, flush func([]byte) error) (err error) {
	for c := range e.flat {
		e.flat[c] = b.Cols[c].Flat(&e.scratch[c])
	}
	appendRow := e.appendBinaryRow
	if e.isText {
		appendRow = e.appendTextRow
	}
	rows := b.Live()
	for len(rows) > 0 {
		chunk := e.chunk[:0]
		for ; len(rows) > 0 && len(chunk) < chunkBytes; rows = rows[1:] {
			if chunk, err = appendRow(chunk, int(rows[0])); err != nil {
				return err
			}
		}
		e.chunk = chunk
		if len(chunk) > maxRowBytes {
			return errors.New("a row is larger than the 1 GiB that PostgreSQL takes")
		}
		if err := flush(chunk); err != nil {
			return err
		}
	}
	return nil
}

// BufferedBytes returns the memory that the encoder holds.
func (e *Encoder) BufferedBytes() int64 {
	size := int64(cap(e.chunk))
	for _, v := range e.scratch {
		if v != nil {
			size += v.Size()
		}
	}
	return size
}

func (e *Encoder) appendBinaryRow(dst []byte, row int) (_ []byte, err error) {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.flat)))
	for c, v := range e.flat {
		if dst, err = appendCell(dst, e.values[c], v, row); err != nil {
			return nil, e.failed(c, row, err)
		}
	}
	return dst, nil
}

// appendCell adds a value after its length.
func appendCell(dst []byte, value appendFunc, v *vector.Vector, i int) ([]byte, error) {
	dst = append(dst, 0xff, 0xff, 0xff, 0xff)
	if v.IsNull(i) {
		return dst, nil
	}
	start := len(dst)
	dst, err := value(dst, v, i)
	if err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst, nil
}

func (e *Encoder) appendTextRow(dst []byte, row int) (_ []byte, err error) {
	for c, v := range e.flat {
		if c > 0 {
			dst = append(dst, '\t')
		}
		if v.IsNull(row) {
			dst = append(dst, `\N`...)
			continue
		}
		start := len(dst)
		if dst, err = e.values[c](dst, v, row); err != nil {
			return nil, e.failed(c, row, err)
		}
		dst = rowEscapes.apply(dst, start)
	}
	return append(dst, '\n'), nil
}

func (e *Encoder) failed(column, row int, err error) error {
	v := e.flat[column]
	what := fmt.Sprintf("%s cannot hold %.80q", e.to[column], cast.Text(v, row, cast.AsString, e.settings))
	if !errors.Is(err, errMisfit) {
		return types.Errorf("CAST_INVALID_INPUT", "%s: %w", what, err)
	}
	if element, _ := innermost(v.Type); element.IsString() {
		return types.Errorf("CAST_INVALID_INPUT", "%s", what)
	}
	return types.Errorf("CAST_OVERFLOW_IN_TABLE_INSERT", "%s, which is out of its range", what)
}

// escapes has, for each byte that must be escaped, what follows the backslash.
type escapes [256]byte

var (
	rowEscapes    = escapes{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}
	quotedEscapes = escapes{'\\': '\\', '"': '"'}
)

// apply escapes the text from some place on. It moves the bytes from the last back, so it needs no second buffer.
func (e *escapes) apply(text []byte, start int) []byte {
	more := 0
	for _, b := range text[start:] {
		if e[b] != 0 {
			more++
		}
	}
	end := len(text)
	text = slices.Grow(text, more)[:end+more]
	for from := end - 1; more > 0; from-- {
		b := text[from]
		if e[b] == 0 {
			text[from+more] = b
			continue
		}
		text[from+more] = e[b]
		more--
		text[from+more] = '\\'
	}
	return text
}
