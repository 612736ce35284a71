package statistic

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

// keeping is an aggregate that keeps its rows, but for those whose first argument is NULL.
type keeping struct {
	// distinct keeps each value of the only argument once. A second column then counts its rows.
	distinct bool
	// final writes row i from a group's rows of the columns. They are in order of arrival, and it may reorder them.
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
			kept := &keptRows{keeping: k, picked: vector.NewBatch(columns).Cols}
			kept.Resize(0)
			return kept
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
	picked              []*vector.Vector
}

func (k *keptRows) Resize(groups int) {
	if k.last = resize(k.last, groups); groups > 0 {
		return
	}
	k.previous, k.columns = k.previous[:0], nil
	for _, v := range k.picked {
		k.columns = append(k.columns, vector.New(v.Type))
	}
	if k.distinct {
		k.seen = hashtable.NewGrouper([]types.DataType{types.IntegerType, k.picked[0].Type})
	}
}

func (k *keptRows) Size() int64 {
	size := int64(4 * (cap(k.last) + cap(k.previous) + cap(k.rows) + cap(k.owners) + cap(k.found)))
	for _, column := range k.columns {
		size += column.Size()
	}
	if k.distinct {
		size += k.seen.Size()
	}
	return size
}

func (k *keptRows) Update(groups []int32, args []*vector.Vector) error {
	k.rows, k.owners = k.rows[:0], k.owners[:0]
	for i, group := range groups {
		if !args[0].IsNull(i) {
			k.rows, k.owners = append(k.rows, int32(i)), append(k.owners, group)
		}
	}
	k.add(args)
	return nil
}

func (k *keptRows) Merge(groups []int32, state *vector.Vector) error {
	k.rows, k.owners = k.rows[:0], k.owners[:0]
	for i, group := range groups {
		for row, end := state.Range(i); row < end; row++ {
			k.rows, k.owners = append(k.rows, int32(row)), append(k.owners, group)
		}
	}
	k.add(state.Kids[0].Kids)
	return nil
}

// add keeps k.rows of the columns, for the groups in k.owners.
func (k *keptRows) add(columns []*vector.Vector) {
	if len(k.rows) == 0 {
		return
	}
	if !k.distinct {
		for i, column := range k.columns {
			column.AppendRows(columns[i], k.rows)
		}
		for _, group := range k.owners {
			k.chain(group)
		}
		return
	}
	k.picked[0].Gather(columns[0], k.rows)
	k.found = vector.Resize(k.found, len(k.rows))
	k.seen.Insert([]*vector.Vector{vector.Of(types.IntegerType, k.owners...), k.picked[0]}, k.found)
	values, counts := k.columns[0], k.columns[1]
	values.AppendRange(k.seen.Keys[1], values.Len, k.seen.Len())
	for _, group := range vector.Values[int32](k.seen.Keys[0])[counts.Len:] {
		vector.Append(counts, int64(0))
		k.chain(group)
	}
	for i, row := range k.found {
		n := int64(1)
		if len(columns) > 1 {
			n = columns[1].Int(int(k.rows[i]))
		}
		vector.Values[int64](counts)[row] += n
	}
}

// chain makes the next row the last of a group.
func (k *keptRows) chain(group int32) {
	k.previous = append(k.previous, k.last[group])
	k.last[group] = int32(len(k.previous))
}

// rowsOf returns a group's rows, never nil, in scratch space.
func (k *keptRows) rowsOf(group int) []int32 {
	k.rows = vector.Resize(k.rows, 0)
	for row := k.last[group]; row > 0; row = k.previous[row-1] {
		k.rows = append(k.rows, row-1)
	}
	slices.Reverse(k.rows)
	return k.rows
}

func (k *keptRows) State(out *vector.Vector, first int) error {
	all := &vector.Vector{Layout: vector.Struct, Len: len(k.previous), Kids: k.columns}
	for i := range out.Len {
		appendList(out, i, all, k.rowsOf(first+i))
	}
	return nil
}

func (k *keptRows) Final(out *vector.Vector, first int) error {
	for i := range out.Len {
		if err := k.final(out, i, k.columns, k.rowsOf(first+i)); err != nil {
			return err
		}
	}
	return nil
}

// appendList makes row i of out the array of some rows of v.
func appendList(out *vector.Vector, i int, v *vector.Vector, rows []int32) {
	start := out.Kids[0].Len
	out.Kids[0].AppendRows(v, rows)
	out.EndList(i, start)
}
