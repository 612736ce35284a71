package arrow

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
)

// convert returns stored values in the form of the field's Type, with no time finer than a microsecond.
func (b *body) convert(f *header.Field, d *array.Data) (*array.Data, error) {
	timed, isTimed := f.Type.(arrow.TemporalWithUnit)
	switch {
	case f.IsUUID:
		return b.uuidText(d)
	case f.DecimalBytes != 0 && f.DecimalBytes != 16:
		return b.decimals128(d, f.DecimalBytes)
	case f.Type.ID() == arrow.INTERVAL_MONTH_DAY_NANO:
		return d, b.toMicros(d, 2, 1000)
	case !isTimed || timed.TimeUnit() != arrow.Nanosecond:
		return d, nil
	}
	inMicros := map[arrow.Type]arrow.DataType{
		arrow.TIMESTAMP: arrow.FixedWidthTypes.Timestamp_us,
		arrow.TIME64:    arrow.FixedWidthTypes.Time64us,
		arrow.DURATION:  arrow.FixedWidthTypes.Duration_us,
	}[f.Type.ID()]
	return withValues(d, inMicros, storedValues(d)), b.toMicros(d, 1, 1)
}

func storedValues(d *array.Data) []byte { return d.Buffers()[1].Bytes() }

// withValues returns an array that has the NULLs of d.
func withValues(d *array.Data, t arrow.DataType, values ...[]byte) *array.Data {
	buffers := []*memory.Buffer{d.Buffers()[0]}
	for _, data := range values {
		buffers = append(buffers, memory.NewBufferBytes(data))
	}
	return array.NewData(t, d.Len(), buffers, nil, d.NullN(), 0)
}

// toMicros rewrites in place the last of each value's words, from nanoseconds to microseconds times a factor.
func (b *body) toMicros(d *array.Data, words int, factor int64) error {
	values := arrow.Int64Traits.CastFromBytes(storedValues(d))
	for i := range d.Len() {
		if d.NullN() > 0 && bitutil.BitIsNotSet(d.Buffers()[0].Bytes(), i) {
			continue
		}
		value := &values[(i+1)*words-1]
		micros, err := b.nanos.Micros(*value)
		if err != nil {
			return err
		}
		*value = micros * factor
	}
	return nil
}

func (b *body) uuidText(d *array.Data) (*array.Data, error) {
	stored := storedValues(d)[:16*d.Len()]
	text, err := b.allocate(arrowconv.UUIDLength * int64(d.Len()))
	if err != nil {
		return nil, err
	}
	offsets, err := b.allocate(4 * int64(d.Len()+1))
	if err != nil {
		return nil, err
	}
	text = text[:0]
	for i := range d.Len() {
		text = arrowconv.AppendUUID(text, stored[16*i:])
		binary.LittleEndian.PutUint32(offsets[4*(i+1):], uint32(len(text)))
	}
	return withValues(d, arrow.BinaryTypes.String, offsets, text), nil
}

// decimals128 gives decimals of another width 128 bits. One that needs more gets a value that fits no precision.
func (b *body) decimals128(d *array.Data, width int) (*array.Data, error) {
	stored := storedValues(d)[:width*d.Len()]
	data, err := b.allocate(16 * int64(d.Len()))
	if err != nil {
		return nil, err
	}
	words := arrow.Int64Traits.CastFromBytes(data)
	for i := range d.Len() {
		value := stored[width*i:][:width]
		word := func(k int) int64 { return int64(binary.LittleEndian.Uint64(value[8*k:])) }
		var low, high int64
		switch width {
		case 4:
			low = int64(int32(binary.LittleEndian.Uint32(value)))
			high = low >> 63
		case 8:
			low, high = word(0), word(0)>>63
		default:
			low, high = word(0), word(1)
			if word(2) != high>>63 || word(3) != high>>63 {
				high = math.MaxInt64
			}
		}
		words[2*i], words[2*i+1] = low, high
	}
	return withValues(d, d.DataType(), data), nil
}
