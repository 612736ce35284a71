package vector

import (
	"sync/atomic"

	"github.com/gosql-engine/gosql/types"
)

// Batch is a run of rows, as columns. It is borrowed for the length of a call.
type Batch struct {
	Cols []*Vector // each has Len rows
	Len  int
	// Sel lists the live rows in ascending order; nil means all. The others
	// hold arbitrary values.
	Sel []int32
}

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(columns []types.DataType) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// Types returns the types of the columns.
func (b *Batch) Types() []types.DataType {
	columns := make([]types.DataType, len(b.Cols))
	for i, col := range b.Cols {
		columns[i] = col.Type
	}
	return columns
}

// Rows returns the number of live rows.
func (b *Batch) Rows() int {
	if b.Sel != nil {
		return len(b.Sel)
	}
	return b.Len
}

// Live returns the live rows as a list, also when Sel is nil. It must not be written.
func (b *Batch) Live() []int32 {
	if b.Sel != nil {
		return b.Sel
	}
	return Sequence(b.Len)
}

// Reset empties b, keeping its buffers.
func (b *Batch) Reset() {
	b.Len, b.Sel = 0, nil
	for _, col := range b.Cols {
		col.Reset(0)
	}
}

// Append adds a deep copy of the live rows of src.
func (b *Batch) Append(src *Batch) {
	for i, col := range b.Cols {
		col.AppendRows(src.Cols[i], src.Sel)
	}
	b.Len += src.Rows()
}

// Clone returns a deep copy of the live rows, flat and with no selection.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Cols: make([]*Vector, len(b.Cols))}
	for i, col := range b.Cols {
		clone.Cols[i] = New(col.Type)
	}
	clone.Append(b)
	return clone
}

// Size returns the bytes of memory that b's columns hold.
func (b *Batch) Size() int64 {
	var size int64
	for _, col := range b.Cols {
		size += col.Size()
	}
	return size
}

var sequence atomic.Pointer[[]int32]

// Sequence returns 0, 1, ... n-1, never nil. The slice is shared and must not be written.
func Sequence(n int) []int32 {
	if s := sequence.Load(); s != nil && len(*s) >= n {
		return (*s)[:n:n]
	}
	const most = 1 << 17 // longer ones are not worth keeping
	s := make([]int32, max(n, min(2*n, most), 4096))
	for i := range s {
		s[i] = int32(i)
	}
	if len(s) <= most {
		sequence.Store(&s)
	}
	return s[:n:n]
}
