package csv

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Parser turns batches of records into columns. It first finds the cells, and
// converts a column only when it must. It is for one goroutine.
type Parser struct {
	Splitter
	// Warn, if set, hears of the first record in which data is lost or may be misread.
	Warn func(*record.Fault)

	width  int  // cells in a good record
	counts bool // a wrong number of cells makes a record malformed
	// numbersArePlain says that no option gives a plain number another meaning.
	numbersArePlain bool
	eager           bool            // the result depends on which records are malformed
	columns         []*column       // as requested
	byPlace         []*column       // by place in the record, up to the last wanted; nil for the others
	cells           [][]vector.Span // the cells of byPlace, for the inner loop
	placed          []*column       // byPlace without the gaps
	marks           record.Marks
	usual           int           // the cells of the last record, or more if it lacked a wanted one
	all             []vector.Span // the cells of one record

	text    []byte
	records []vector.Span
	extra   []byte // cells that are no piece of text; their spans count on from its end
	bad     []bool
	kept    []int32       // the rows that DROPMALFORMED leaves; nil for all
	fault   *record.Fault // the batch's first
	faultAt int
	others  []int32 // scratch space for rows
}

type column struct {
	types.Field
	place        int           // in the record; -1 for the corrupt-record column
	set          record.Setter // nil for strings
	cells        []vector.Span
	hasExtra     bool
	values, kept *vector.Vector
}

// NewParser returns a parser for the given columns of schema, which are distinct.
func NewParser(o *Options, schema types.Schema, columns []int) (*Parser, error) {
	corrupt, err := o.CorruptIndex(schema)
	if err != nil {
		return nil, err
	}
	p := &Parser{Splitter: Splitter{Options: o}, width: len(schema), eager: o.Mode != record.Permissive}
	if corrupt >= 0 {
		p.width--
	}
	for _, i := range columns {
		c := &column{Field: schema[i], place: i, values: vector.New(schema[i].Type), kept: vector.New(schema[i].Type)}
		if p.columns = append(p.columns, c); i == corrupt {
			c.place, p.eager = -1, true
			continue
		}
		if corrupt >= 0 && i > corrupt {
			c.place--
		}
		if c.set, err = o.newSetter(c.Type); err != nil {
			return nil, err
		}
		p.byPlace = append(p.byPlace, make([]*column, max(c.place+1-len(p.byPlace), 0))...)
		p.byPlace[c.place], p.placed = c, append(p.placed, c)
	}
	p.cells, p.counts = make([][]vector.Span, len(p.byPlace)), !o.Pruning || len(p.placed) == p.width
	p.usual = max(p.width, 1)
	p.numbersArePlain = !slices.ContainsFunc([]string{o.Null, o.NaN, o.Infinity, o.NegInfinity}, func(text string) bool {
		_, _, ok := record.ShortNumber(text)
		return ok
	})
	return p, nil
}

// Holds reports whether a cell can be read as type t.
func Holds(t types.DataType) bool {
	return !t.IsNested() && t != types.VariantType && t != types.NullType
}

func (o *Options) newSetter(t types.DataType) (record.Setter, error) {
	switch {
	case !Holds(t):
		return nil, types.Errorf("UNSUPPORTED_DATATYPE", "a CSV cell cannot be read as %s", t.SQL())
	case vector.LayoutOf(t) == vector.Bytes:
		return nil, nil
	case t == types.BooleanType:
		return func(out *vector.Vector, i int, text string) (ok bool) {
			vector.Values[bool](out)[i], ok = parseBool(text)
			return ok
		}, nil
	case t.IsFloating():
		bits := 8 * vector.LayoutOf(t).Width()
		return func(out *vector.Vector, i int, text string) bool {
			f, ok := o.parseFloat(text, bits)
			record.SetFloat(out, i, f)
			return ok
		}, nil
	}
	return o.NewSetter(t)
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

func (o *Options) parseFloat(text string, bits int) (float64, bool) {
	switch text {
	case o.NaN:
		return math.NaN(), true
	case o.NegInfinity:
		return math.Inf(-1), true
	case o.Infinity:
		return math.Inf(1), true
	}
	return record.ParseFloat(text, bits)
}

// Parse moves to the given records, which lie in text in order, and returns how many rows they give.
// Both must stay as they are until the next call. An error about one record wraps a *record.Fault.
func (p *Parser) Parse(text []byte, records []vector.Span) (int, error) {
	p.text, p.records, p.kept, p.fault, p.err = text, records, nil, nil, nil
	if len(p.byPlace) == 0 && !p.counts && !p.eager {
		return len(records), nil
	}
	p.bad = vector.Resize(p.bad, len(records))
	clear(p.bad)
	if err := p.split(); err != nil || !p.eager {
		return len(records), err
	}
	for _, c := range p.byPlace {
		if c != nil {
			p.convert(c, nil)
		}
	}
	switch {
	case p.Mode == record.Permissive || !slices.Contains(p.bad, true):
		return len(records), nil
	case p.Mode == record.FailFast:
		return 0, p.fault.Err()
	}
	p.kept = slices.DeleteFunc(slices.Clone(vector.Sequence(len(records))), func(row int32) bool { return p.bad[row] })
	return len(p.kept), nil
}

// Column returns the requested column i. Only the rows in sel, or all if it is nil, are sure to be filled.
func (p *Parser) Column(i int, sel []int32) *vector.Vector {
	c := p.columns[i]
	if c.place < 0 {
		c.values.Reset(len(p.records))
		copy(vector.Values[vector.Span](c.values), p.records)
		c.values.Borrow(p.text)
		for row, bad := range p.bad {
			c.values.NullMask()[row] = !bad
		}
	} else if !p.eager {
		p.convert(c, sel)
	}
	if p.kept == nil {
		return c.values
	}
	c.kept.Gather(c.values, p.kept)
	return c.kept
}

func (p *Parser) convert(c *column, sel []int32) {
	out, text := c.values, record.View(p.text)
	out.Reset(len(c.cells))
	borrows := c.set == nil && !c.hasExtra
	if borrows {
		copy(vector.Values[vector.Span](out), c.cells)
		out.Borrow(p.text)
	}
	if sel == nil {
		sel = vector.Sequence(out.Len)
	}
	if p.numbersArePlain && !c.hasExtra {
		sel = p.convertNumbers(c, sel)
	}
	for _, row := range sel {
		var value string
		if from, n := int(c.cells[row].Off), int(c.cells[row].Len); from > len(text) {
			value = record.View(p.extra[from-len(text):][:n])
		} else if value = text[from : from+n]; n == 0 {
			value = p.Null
		}
		switch {
		case value == p.Null:
			out.SetNull(int(row))
		case borrows:
		case c.set == nil:
			out.SetStr(int(row), value)
		case !c.set(out, int(row), value):
			out.SetNull(int(row))
			if p.bad[row] = true; p.wantsFault(int(row)) {
				p.note(int(row), fmt.Sprintf("%.60q in the column `%s` is no %s",
					value, c.Name, c.Type.SQL()), record.FixFor(c.Type)+"; or set nullValue")
			}
		}
	}
}

// convertNumbers converts the plain cells of an INT, a BIGINT or a DOUBLE, and returns the other rows.
func (p *Parser) convertNumbers(c *column, sel []int32) (others []int32) {
	out, kind := c.values, c.Type.Kind()
	if kind != types.KindInteger && kind != types.KindLong && kind != types.KindDouble {
		return sel
	}
	p.others = p.others[:0]
	for _, row := range sel {
		cell := c.cells[row]
		n, scale, ok := record.NumberAt(p.text, cell)
		switch {
		case ok && kind == types.KindDouble:
			*vector.At[float64](out, int(row)), ok = record.ShortFloat(record.View(p.text[cell.Off:][:cell.Len]), n, scale)
		case kind == types.KindLong:
			*vector.At[int64](out, int(row)), ok = n, ok && scale == 0
		case kind == types.KindInteger:
			*vector.At[int32](out, int(row)), ok = int32(n), ok && scale == 0 && n == int64(int32(n))
		}
		if !ok {
			p.others = append(p.others, row)
		}
	}
	return p.others
}

// wantsFault reports whether anyone will hear what is wrong with a row.
func (p *Parser) wantsFault(row int) bool {
	if p.Mode == record.FailFast && p.bad[row] {
		return p.fault == nil || row < p.faultAt
	}
	return p.Warn != nil
}

func (p *Parser) note(row int, cause, fix string) {
	if p.Mode == record.FailFast && p.bad[row] {
		p.fault, p.faultAt = &record.Fault{Record: p.records[row], Cause: cause, Fix: fix}, row
	} else {
		p.warn(row, cause, fix)
	}
}

func (p *Parser) warn(row int, cause, fix string) {
	if p.Warn != nil {
		p.Warn(&record.Fault{Record: p.records[row], Cause: cause, Fix: fix})
		p.Warn = nil
	}
}
