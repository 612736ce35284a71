package statistic

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// keeping is an aggregate that keeps its rows, but for those whose first argument is NULL.
type keeping struct {
	// distinct keeps each value of the only argument once. A second column then counts its rows.
	distinct bool
	// final writes row i from a group's rows of the columns. They are in order of arrival, and it may reorder them.
	// If it is nil, the result is the array of the first column's values.
	final func(out *vector.Vector, i int, columns []*vector.Vector, rows []int32) error
}

func (k keeping) function(key string, args ...expr.Expr) expr.AggregateFunction {
	columns := expr.Types(args)
	if k.distinct {
		columns = append(columns, types.LongType)
	}
	fields := make([]types.Field, len(columns))
	for i, t := range columns {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: t, Nullable: true}
	}
	return expr.AggregateFunction{
		Key: key, State: types.ArrayType(types.StructType(fields...), false),
		New: func() expr.Accumulator {
			return &keptRows{keeping: k, columns: vector.NewRecycled(columns).Cols, picked: vector.New(columns[0])}
		},
	}
}

// keptRows holds the rows of all groups together. Those of a group are chained from its last to its first.
type keptRows struct {
	keeping
	columns  []*vector.Vector
	last     []int32            // by group: its last row plus one, or 0
	previous []int32            // by row: the one before it in its group plus one, or 0
	seen     *hashtable.Grouper // if distinct: the row of each group and value

	rows, owners, found []int32
	picked              *vector.Vector
}

func (k *keptRows) Resize(groups int) {
	if groups == 0 {
		k.Recycle()
	}
	k.last = resize(k.last, groups)
}

func (k *keptRows) Recycle() {
	(&vector.Batch{Cols: k.columns}).Recycle()
	recycle.Put(&k.previous)
	if k.seen != nil {
		k.seen.Recycle()
	}
	k.last, k.seen = k.last[:0], nil
}

func (k *keptRows) Size() int64 {
	size := int64(4 * (cap(k.last) + cap(k.previous) + cap(k.rows) + cap(k.owners) + cap(k.found)))
	for _, column := range k.columns {
		size += column.Size()
	}
	if k.seen != nil {
		size += k.seen.Size()
	}
	return size
}

func (k *keptRows) Update(groups []int32, args []*vector.Vector) error {
	if args[0].Nulls == nil {
		k.add(args, nil, groups)
		return nil
	}
	k.rows = kernel.SelectFlags(args[0].Nulls, false, nil, vector.Resize(k.rows, len(groups)))
	k.owners = vector.Resize(k.owners, len(k.rows))
	for i, row := range k.rows {
		k.owners[i] = groups[row]
	}
	k.add(args, k.rows, k.owners)
	return nil
}

func (k *keptRows) Merge(groups []int32, state *vector.Vector) error {
	lists, total := vector.Values[vector.Span](state)[:len(groups)], 0
	for _, list := range lists {
		total += int(list.Len)
	}
	k.rows, k.owners = vector.Resize(k.rows, total), vector.Resize(k.owners, total)
	rows, owners := k.rows, k.owners
	for i, list := range lists {
		for j := range list.Len {
			rows[j], owners[j] = int32(list.Off+j), groups[i]
		}
		rows, owners = rows[list.Len:], owners[list.Len:]
	}
	k.add(state.Kids[0].Kids, k.rows, k.owners)
	return nil
}

// add keeps some rows of the columns, or all if rows is nil, each for its owner.
func (k *keptRows) add(columns []*vector.Vector, rows, owners []int32) {
	switch {
	case len(owners) == 0:
	case k.distinct:
		k.addDistinct(columns, rows, owners)
	default:
		for i, column := range k.columns {
			column.AppendRows(columns[i], rows)
		}
		k.chain(owners)
	}
}

func (k *keptRows) addDistinct(columns []*vector.Vector, rows, owners []int32) {
	if k.seen == nil {
		k.seen = hashtable.NewGrouper([]types.DataType{types.IntegerType, k.picked.Type})
	}
	k.picked.Gather(columns[0], rows)
	k.found = vector.Resize(k.found, len(owners))
	k.seen.Insert([]*vector.Vector{vector.Of(types.IntegerType, owners...), k.picked}, k.found)

	known := len(k.previous)
	k.columns[0].AppendRange(k.seen.Keys[1], known, k.seen.Len())
	k.columns[1].Grow(k.seen.Len() - known)
	k.chain(vector.Values[int32](k.seen.Keys[0])[known:])
	counts := vector.Values[int64](k.columns[1])
	clear(counts[known:])
	if len(columns) == 1 {
		for _, row := range k.found {
			counts[row]++
		}
		return
	}
	merged := vector.Values[int64](columns[1])
	for i, row := range k.found {
		counts[row] += merged[rows[i]]
	}
}

// chain makes each of the next rows the last of its owner.
func (k *keptRows) chain(owners []int32) {
	first := len(k.previous)
	recycle.Grow(&k.previous, first+len(owners))
	k.previous = k.previous[:first+len(owners)]
	last, previous := k.last, k.previous[first:]
	for i, group := range owners {
		previous[i], last[group] = last[group], int32(first+i+1)
	}
}

// appendRows appends a group's rows, in order of arrival.
func (k *keptRows) appendRows(rows []int32, group int) []int32 {
	start, previous := len(rows), k.previous
	for row := k.last[group]; row > 0; row = previous[row-1] {
		rows = append(rows, row-1)
	}
	slices.Reverse(rows[start:])
	return rows
}

func (k *keptRows) State(out *vector.Vector, first int) error {
	k.writeLists(out, first, &vector.Vector{Layout: vector.Struct, Len: len(k.previous), Kids: k.columns})
	return nil
}

func (k *keptRows) Final(out *vector.Vector, first int) error {
	if k.final == nil {
		k.writeLists(out, first, k.columns[0])
		return nil
	}
	for i := range out.Len {
		k.rows = k.appendRows(vector.Resize(k.rows, 0), first+i)
		if err := k.final(out, i, k.columns, k.rows); err != nil {
			return err
		}
	}
	return nil
}

// writeLists makes each row of out the array of a group's rows of v.
func (k *keptRows) writeLists(out *vector.Vector, first int, v *vector.Vector) {
	lists, rows := vector.Values[vector.Span](out), vector.Resize(k.rows, 0)
	for i := range lists {
		start := len(rows)
		rows = k.appendRows(rows, first+i)
		lists[i] = vector.Span{Off: uint32(out.Kids[0].Len + start), Len: uint32(len(rows) - start)}
	}
	k.rows = rows
	out.Kids[0].AppendRows(v, rows)
}
