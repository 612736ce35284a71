package state

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
)

// This file encodes a run of rows, for memory, spill files and checkpoints. The last makes it a STORED FORMAT.
// Any row can be read without those before it, and equal rows give equal bytes on every machine.
//
//	run      = uvarint(n) integers(the times) column...
//	integers = byte(width) varint(least) and n times: the value minus least, in width bytes, the lowest first
//	column   = (n+7)/8 bytes, in which bit i%8 of byte i/8 says that row i is NULL, and then by its type:
//
//	boolean, void                integers: 1 for true
//	float, double                integers: the bits of IEEE 754
//	decimal of over 18 digits    integers: the low 64 bits; integers: the high ones
//	calendar interval            integers: months; integers: days; integers: microseconds
//	string, binary, variant      integers: where each row ends; the bytes
//	array, map                   integers: where each row ends; a column of all elements, or of keys and one of values
//	struct                       a column for each field, which is not NULL where the struct is
//	any other                    integers: its number, in the unit that [vector.Layout] gives
//
// Under a NULL lies the least value, or an empty one. Every value takes a bit or more, so that few bytes cannot
// claim much memory.

// absent stands for a row that has no value, because it or a struct around it is NULL.
const absent = -1

// encoder appends runs to its data.
type encoder struct {
	data   []byte
	values []int64
	// rows is a stack, with the lists of rows that the columns under way are taken from.
	rows []int32
}

// encode returns a run of some rows of a batch, which is good until the next call.
func (e *encoder) encode(b *vector.Batch, rows []int32, times []int64) []byte {
	e.data = binary.AppendUvarint(e.data[:0], uint64(len(rows)))
	e.integers(times, rows)
	for _, v := range b.Cols {
		e.column(v, rows)
	}
	return e.data
}

// integers takes a value for each of the rows.
func (e *encoder) integers(values []int64, rows []int32) {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for i, x := range values {
		if rows == nil || rows[i] != absent {
			least, most = min(least, x), max(most, x)
		}
	}
	if least > most {
		least, most = 0, 0
	}
	width := (bits.Len64(uint64(most-least)) + 7) / 8
	e.data = binary.AppendVarint(append(e.data, byte(width)), least)
	if width == 0 {
		return
	}
	at := len(e.data)
	e.data = slices.Grow(e.data, width*len(values)+8)[:at+width*len(values)]
	for i, x := range values {
		if rows != nil && rows[i] == absent {
			x = least
		}
		binary.LittleEndian.PutUint64(e.data[at:at+8], uint64(x-least))
		at += width
	}
}

func (e *encoder) column(v *vector.Vector, rows []int32) {
	defer func(depth int) { e.rows = e.rows[:depth] }(len(e.rows))
	v, rows = e.nulls(v, rows)
	switch v.Layout {
	case vector.Bool:
		encodeAs(e, v, rows, func(x bool) int64 {
			if x {
				return 1
			}
			return 0
		})
	case vector.Int8:
		encodeAs(e, v, rows, widen[int8])
	case vector.Int16:
		encodeAs(e, v, rows, widen[int16])
	case vector.Int32:
		encodeAs(e, v, rows, widen[int32])
	case vector.Int64:
		encodeAs(e, v, rows, widen[int64])
	case vector.Float32:
		encodeAs(e, v, rows, func(x float32) int64 { return int64(math.Float32bits(x)) })
	case vector.Float64:
		encodeAs(e, v, rows, func(x float64) int64 { return int64(math.Float64bits(x)) })
	case vector.Int128:
		encodeAs(e, v, rows, func(x decimal.Int128) int64 { return int64(x.Lo) })
		encodeAs(e, v, rows, func(x decimal.Int128) int64 { return x.Hi })
	case vector.Calendar:
		encodeAs(e, v, rows, func(x vector.Interval) int64 { return int64(x.Months) })
		encodeAs(e, v, rows, func(x vector.Interval) int64 { return int64(x.Days) })
		encodeAs(e, v, rows, func(x vector.Interval) int64 { return x.Micros })
	case vector.Bytes:
		e.spans(v, rows, func(s vector.Span) { e.data = append(e.data, v.Bytes[s.Off:s.Off+s.Len]...) })
	case vector.List:
		start := len(e.rows)
		e.spans(v, rows, func(s vector.Span) {
			for j := range s.Len {
				e.rows = append(e.rows, int32(s.Off+j))
			}
		})
		rows = e.rows[start:]
		fallthrough
	case vector.Struct:
		for _, kid := range v.Kids {
			e.column(kid, rows)
		}
	}
}

// nulls appends the bits of a column, and returns where its values are.
func (e *encoder) nulls(v *vector.Vector, rows []int32) (*vector.Vector, []int32) {
	at := len(e.data)
	e.data = append(e.data, make([]byte, (len(rows)+7)/8)...)
	if v.Nulls == nil && v.Dict == nil {
		return v, rows
	}
	start := len(e.rows)
	for i, row := range rows {
		switch {
		case row == absent:
		case v.IsNull(int(row)):
			e.data[at+i/8] |= 1 << (i % 8)
			row = absent
		case v.Dict != nil:
			row = v.Codes()[row]
		}
		e.rows = append(e.rows, row)
	}
	if v.Dict != nil {
		v = v.Dict
	}
	return v, e.rows[start:]
}

func widen[T vector.Integer](x T) int64 { return int64(x) }

func encodeAs[T vector.Fixed](e *encoder, v *vector.Vector, rows []int32, number func(T) int64) {
	values := vector.Values[T](v)
	e.values = vector.Resize(e.values, len(rows))
	for i, row := range rows {
		if row != absent {
			e.values[i] = number(values[row])
		}
	}
	e.integers(e.values, rows)
}

// spans appends where each row ends, and then calls f for those that have a value.
func (e *encoder) spans(v *vector.Vector, rows []int32, f func(vector.Span)) {
	spans, end := vector.Values[vector.Span](v), int64(0)
	e.values = vector.Resize(e.values, len(rows))
	for i, row := range rows {
		if row != absent {
			end += int64(spans[row].Len)
		}
		e.values[i] = end
	}
	e.integers(e.values, nil)
	for _, row := range rows {
		if row != absent {
			f(spans[row])
		}
	}
}

var errDamaged = errors.New("the stored state of the stream is damaged")

// decoder reads one run. Once that has turned out to be damaged, it reads only zeros.
type decoder struct {
	rest      []byte
	isDamaged bool
	n         int
	times     integers
}

// openRun reads a run up to its columns.
func openRun(data []byte) (decoder, error) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n == 0 || n > mostRunRows {
		return decoder{}, errDamaged
	}
	d := decoder{rest: data[size:], n: int(n)}
	d.times = d.integers(d.n)
	return d, nil
}

// mostRunRows is the format's bound on the rows of a run.
const mostRunRows = 4096

// appendTo adds the rows that are listed, and their times.
func (d *decoder) appendTo(to *Rows, rows []int32) error {
	for _, row := range rows {
		to.Times = append(to.Times, d.times.at(row))
	}
	for _, v := range to.Cols {
		d.column(v, v.Grow(len(rows)), d.n, rows)
	}
	to.Len += len(rows)
	if d.isDamaged || len(d.rest) > 0 {
		return errDamaged
	}
	return nil
}

func (d *decoder) fail() { d.rest, d.isDamaged = nil, true }

func (d *decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.rest)) {
		d.fail()
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// integers are encoded numbers. The zero value has any number of zeros.
type integers struct {
	data  []byte
	width int
	least int64
}

func (d *decoder) integers(n int) integers {
	if len(d.rest) == 0 || d.rest[0] > 8 {
		d.fail()
		return integers{}
	}
	width := int(d.rest[0])
	least, size := binary.Varint(d.rest[1:])
	if size <= 0 {
		d.fail()
		return integers{}
	}
	d.rest = d.rest[1+size:]
	data := d.take(int64(n) * int64(width))
	if d.isDamaged {
		return integers{}
	}
	return integers{data, width, least}
}

func (s integers) at(row int32) int64 {
	data := s.data[int(row)*s.width:]
	if len(data) >= 8 {
		return s.least + int64(binary.LittleEndian.Uint64(data)&(1<<(8*uint(s.width))-1))
	}
	var x uint64
	for i, b := range data[:s.width] {
		x |= uint64(b) << (8 * i)
	}
	return s.least + int64(x)
}

// column reads one of n rows, and sets the rows of v from at on to those that are listed.
func (d *decoder) column(v *vector.Vector, at, n int, rows []int32) {
	nulls := d.take(int64(n+7) / 8)
	if d.isDamaged {
		return
	}
	for i, row := range rows {
		if nulls[row/8]>>(row%8)&1 != 0 {
			v.SetNull(at + i)
		}
	}
	c := target{v, at, rows}
	switch v.Layout {
	case vector.Bool:
		decodeAs(c, d.integers(n), func(to *bool, x int64) { *to = x != 0 })
	case vector.Int8:
		decodeAs(c, d.integers(n), narrow[int8])
	case vector.Int16:
		decodeAs(c, d.integers(n), narrow[int16])
	case vector.Int32:
		decodeAs(c, d.integers(n), narrow[int32])
	case vector.Int64:
		decodeAs(c, d.integers(n), narrow[int64])
	case vector.Float32:
		decodeAs(c, d.integers(n), func(to *float32, x int64) { *to = math.Float32frombits(uint32(x)) })
	case vector.Float64:
		decodeAs(c, d.integers(n), func(to *float64, x int64) { *to = math.Float64frombits(uint64(x)) })
	case vector.Int128:
		decodeAs(c, d.integers(n), func(to *decimal.Int128, x int64) { to.Lo = uint64(x) })
		decodeAs(c, d.integers(n), func(to *decimal.Int128, x int64) { to.Hi = x })
	case vector.Calendar:
		decodeAs(c, d.integers(n), func(to *vector.Interval, x int64) { to.Months = int32(x) })
		decodeAs(c, d.integers(n), func(to *vector.Interval, x int64) { to.Days = int32(x) })
		decodeAs(c, d.integers(n), func(to *vector.Interval, x int64) { to.Micros = x })
	case vector.Bytes:
		d.strings(c, n)
	case vector.List:
		d.lists(c, n)
	case vector.Struct:
		for _, kid := range v.Kids {
			d.column(kid, at, n, rows)
		}
	}
}

// target says that the rows of v from at on get the listed rows of a column.
type target struct {
	v    *vector.Vector
	at   int
	rows []int32
}

func narrow[T vector.Integer](to *T, x int64) { *to = T(x) }

func decodeAs[T vector.Fixed](c target, from integers, set func(*T, int64)) {
	values := vector.Values[T](c.v)[c.at:]
	for i, row := range c.rows {
		set(&values[i], from.at(row))
	}
}

// ends reads where each of n rows ends, and returns that of the last too.
func (d *decoder) ends(n int) (ends integers, total int64) {
	ends = d.integers(n)
	if n > 0 {
		total = ends.at(int32(n - 1))
	}
	return ends, total
}

// span returns the part of total bytes or elements that is a row's.
func (d *decoder) span(ends integers, row int32, total int64) (from, to int64) {
	if row > 0 {
		from = ends.at(row - 1)
	}
	to = ends.at(row)
	if d.isDamaged || from < 0 || from > to || to > total {
		d.fail()
		return 0, 0
	}
	return from, to
}

func (d *decoder) strings(c target, n int) {
	ends, total := d.ends(n)
	bytes := d.take(total)
	for i, row := range c.rows {
		from, to := d.span(ends, row, total)
		c.v.SetBytes(c.at+i, bytes[from:to])
	}
}

func (d *decoder) lists(c target, n int) {
	ends, total := d.ends(n)
	if total < 0 || total > min(8*int64(len(d.rest)), math.MaxInt32-8) {
		d.fail()
		return
	}
	var elements []int32
	spans, start := vector.Values[vector.Span](c.v)[c.at:], c.v.Kids[0].Len
	for i, row := range c.rows {
		from, to := d.span(ends, row, total)
		spans[i] = vector.Span{Off: uint32(start + len(elements)), Len: uint32(to - from)}
		for j := from; j < to; j++ {
			elements = append(elements, int32(j))
		}
	}
	for _, kid := range c.v.Kids {
		d.column(kid, kid.Grow(len(elements)), int(total), elements)
	}
}
