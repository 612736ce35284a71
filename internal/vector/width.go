package vector

import "github.com/gosql-engine/gosql/types"

// BatchBytes is about what a batch should hold at most. One of wide rows has fewer of them.
const BatchBytes = 4 << 20

// RowsOfWidth returns how many rows of so many bytes each make a batch: batchSize, or fewer if they are wide.
func RowsOfWidth(width int64, batchSize int) int {
	return int(min(max(BatchBytes/max(width, 1), 1), int64(batchSize)))
}

// RowWidth returns the bytes that a row of the columns takes, if its strings are short and its lists have one element.
func RowWidth(columns []types.DataType) (bytes int64) {
	for _, t := range columns {
		bytes += valueWidth(t)
	}
	return bytes
}

func valueWidth(t types.DataType) int64 {
	const nullFlag, shortString = 1, 16
	layout := LayoutOf(t)
	bytes := int64(layout.Width() + nullFlag)
	if layout == Bytes {
		return bytes + shortString
	}
	for i := range t.NumFields() {
		bytes += valueWidth(t.Field(i).Type)
	}
	return bytes
}
