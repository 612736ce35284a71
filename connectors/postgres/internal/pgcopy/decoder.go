package pgcopy

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const cellBytes = 8

// Decoder makes vectors of pages, a column at a time.
type Decoder struct {
	columns []columnDecoder
	page    Page
	cells   []cell
}

type columnDecoder struct {
	Column
	want    types.DataType
	decode  decodeFunc
	arrays  *arrayDecoder // if that is what decodes
	decoded *vector.Vector
	// If the decoded values are not of the type that is wanted, they are cast.
	convert   cast.Converter
	converted *vector.Vector
}

// NewDecoder returns a decoder of the rows that have each column as [Select] gives it for the type that is wanted.
func NewDecoder(columns []Column, want []types.DataType, settings conf.Settings) (*Decoder, error) {
	d := &Decoder{columns: make([]columnDecoder, len(columns))}
	for i, c := range columns {
		var err error
		if d.columns[i], err = newColumnDecoder(c, want[i], settings); err != nil {
			return nil, fmt.Errorf("%s cannot be read as %s: %w", c, want[i].SQL(), err)
		}
	}
	return d, nil
}

func newColumnDecoder(c Column, want types.DataType, settings conf.Settings) (d columnDecoder, err error) {
	want = cast.WithoutLengths(want)
	r, depth := columnReading(c, want, conf.TimeZone.Get(settings))
	d = columnDecoder{Column: c, want: want, decode: r.decode}
	decoded := r.gives
	if depth > 0 {
		d.arrays = &arrayDecoder{depth: depth, element: r.decode}
		d.decode = d.arrays.decode
	}
	for range depth {
		decoded = types.ArrayType(decoded, true)
	}
	switch {
	case c.Element != nil && depth == 0 && !want.IsString():
		return d, errors.New("it is an array")
	case depth > maxDimensions || want != cast.Nullable(want):
		return d, errors.New("no array on the server is bound to be of that shape")
	case decoded != want:
		d.converted = vector.New(want)
		d.convert, err = cast.NewConverter(decoded, want, cast.ANSI, settings)
	}
	d.decoded = vector.New(decoded)
	return d, err
}

// Load moves to a page. The vectors borrow its bytes.
func (d *Decoder) Load(p Page) error {
	if p.Rows*(2+4*len(d.columns)) > len(p.Data) {
		return errDamaged
	}
	d.page = p
	d.cells = vector.Resize(d.cells, p.stride()*len(d.columns))
	return p.split(len(d.columns), d.cells)
}

// Column returns a column of the page. It is good until the next Load.
func (d *Decoder) Column(i int) (*vector.Vector, error) {
	c, rows := &d.columns[i], d.page.Rows
	c.decoded.Reset(rows)
	if err := c.decode(c.decoded, d.page.Data, d.cells[i*d.page.stride():][:rows]); err != nil {
		return nil, c.failed(err)
	}
	if c.convert == nil {
		return c.decoded, nil
	}
	c.converted.Reset(rows)
	if err := c.convert(c.converted, c.decoded); err != nil {
		return nil, c.failed(err)
	}
	return c.converted, nil
}

func (c *columnDecoder) failed(err error) error {
	e, ok := errors.AsType[*types.Error](err)
	if !ok {
		return fmt.Errorf("%w in %s", err, c.Column)
	}
	cause, _, _ := strings.Cut(e.Message, "; ") // The rest is advice on casts in SQL.
	return types.Errorf(e.Class, "%s has a value that %s cannot hold (%s); give it another type, such as STRING, "+
		"in the option customSchema", c.Column, c.want.SQL(), cause)
}

// BufferedBytes returns the memory of the page and of the vectors.
func (d *Decoder) BufferedBytes() int64 {
	size := int64(cap(d.page.Data) + cellBytes*cap(d.cells))
	for _, c := range d.columns {
		size += c.decoded.Size()
		if c.converted != nil {
			size += c.converted.Size()
		}
		if c.arrays != nil {
			size += int64(cellBytes * cap(c.arrays.cells))
		}
	}
	return size
}
