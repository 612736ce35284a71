package shuffle

import (
	"context"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Concat copies the given columns of all rows, in the order of the map tasks, into those of an empty batch.
// Goroutines may fill different columns at once, and the workers that are free help each of them.
func (o *Output) Concat(ctx context.Context, into *vector.Batch, columns []int) error {
	blocks := slices.Concat(o.tasks...)
	inMemory := !slices.ContainsFunc(blocks, func(b block) bool { return b.rows == nil })
	var appended []int
	for _, i := range columns {
		var parts []*vector.Vector
		bytes := 0
		for _, b := range blocks {
			if b.rows != nil {
				parts, bytes = append(parts, b.rows.Cols[i]), bytes+len(b.rows.Cols[i].Bytes)
			}
		}
		column := into.Cols[i]
		column.Reserve(int(o.Rows()), bytes)
		if !inMemory || len(column.Kids) > 0 || bytes > math.MaxInt32 {
			appended = append(appended, i)
		} else if err := placeParts(ctx, column, parts); err != nil {
			return err
		}
	}
	if len(appended) == 0 {
		return nil
	}
	return o.readAll(ctx, func(b *vector.Batch) {
		for _, i := range appended {
			into.Cols[i].AppendRows(b.Cols[i], nil)
		}
	})
}

// placeParts fills an empty column that has room, and is not nested, with parts that borrow nothing.
// The place of each part is known beforehand, so they are copied side by side.
func placeParts(ctx context.Context, column *vector.Vector, parts []*vector.Vector) error {
	rows, bytes := make([]int, len(parts)+1), make([]int, len(parts)+1)
	for k, part := range parts {
		rows[k+1], bytes[k+1] = rows[k]+part.Len, bytes[k]+len(part.Bytes)
	}
	width := column.Layout.Width()
	column.Len, column.Nulls = rows[len(parts)], nil
	column.Data, column.Bytes = column.Data[:column.Len*width], column.Bytes[:bytes[len(parts)]]
	if slices.ContainsFunc(parts, func(part *vector.Vector) bool { return part.Nulls != nil }) {
		column.NullMask()
	}
	return parallel.Each(ctx, len(parts), func(_ context.Context, k int) error {
		part := parts[k]
		copy(column.Data[rows[k]*width:], part.Data)
		if part.Nulls != nil {
			copy(column.Nulls[rows[k]:], part.Nulls)
		}
		if column.Layout == vector.Bytes {
			copy(column.Bytes[bytes[k]:], part.Bytes)
			spans := vector.Values[vector.Span](column)[rows[k]:rows[k+1]]
			for i := range spans {
				spans[i].Off += uint32(bytes[k])
			}
		}
		return nil
	})
}
