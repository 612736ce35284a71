package vector

import (
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/types"
)

// NewRecycled is NewBatch for columns that grow large and whose buffers come from
// package recycle. They are written only by Reset and the Append methods, and
// nothing may borrow from them across an append, or after Recycle.
func NewRecycled(columns []types.DataType) *Batch {
	b := NewBatch(columns)
	for _, v := range b.Cols {
		v.markRecycled()
	}
	return b
}

func (v *Vector) markRecycled() {
	v.recycled = v.Layout != List // whose elements are appended one by one
	if v.Layout == Struct {
		for _, kid := range v.Kids {
			kid.markRecycled()
		}
	}
}

// Recycle empties a batch from NewRecycled, and gives up its buffers. It may be used again.
func (b *Batch) Recycle() {
	b.Reset()
	recycleAll(b.Cols)
}

func recycleAll(columns []*Vector) {
	for _, v := range columns {
		if v.recycled {
			recycle.Put(&v.Data)
			recycle.Put(&v.Bytes)
			recycleAll(v.Kids)
		}
	}
}
