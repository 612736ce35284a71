package arrowconv

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// Reach returns about how many bytes [Append] takes for the rows of a from up to to. Rows that share a value each
// count it. It stops counting at more than a vector can hold.
func Reach(a arrow.Array, from, to int) int64 {
	const spanAndFlag, tooMuch = 8 + 1, 1 << 32
	size := int64(max(to-from, 0)) * spanAndFlag
	var reach func(i int) int64
	switch a := a.(type) {
	case array.ExtensionArray:
		return Reach(a.Storage(), from, to)
	case *array.Struct:
		for k := range a.NumField() {
			size += Reach(a.Field(k), from, to)
		}
		return size
	case interface{ ValueLen(int) int }:
		for i := from; i < to; i++ {
			size += int64(max(a.ValueLen(i), 0))
		}
		return size
	case *array.Dictionary:
		words := a.Dictionary()
		reach = func(i int) int64 { return Reach(words, a.GetValueIndex(i), a.GetValueIndex(i)+1) }
	case *array.RunEndEncoded:
		reach = func(i int) int64 {
			run := a.GetPhysicalIndex(i)
			return Reach(a.Values(), run, run+1)
		}
	case array.ListLike:
		reach = func(i int) int64 {
			first, end := a.ValueOffsets(i)
			return Reach(a.ListValues(), int(first), int(end))
		}
	default:
		if fixed, ok := a.DataType().(arrow.FixedWidthDataType); ok {
			return int64(max(to-from, 0)) * int64(max(fixed.Bytes(), 1)+1)
		}
		return size
	}
	for i := from; i < to && size < tooMuch; i++ {
		if !a.IsNull(i) {
			size += reach(i)
		}
	}
	return size
}
