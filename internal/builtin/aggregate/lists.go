package aggregate

import (
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// This file has the updates of counts and sums from rows that are listed by group.

func (c *counter) UpdateGroup(group int, rows []int32, args []*vector.Vector) {
	for _, arg := range args {
		rows = withoutNulls(arg, rows, &c.rows)
	}
	c.counts[group] += int64(len(rows))
}

// withoutNulls returns the rows that are not NULL in v. They may lie in *scratch, as may the given ones.
func withoutNulls(v *vector.Vector, rows []int32, scratch *[]int32) []int32 {
	if v.Nulls == nil {
		return rows
	}
	*scratch = vector.Resize(*scratch, v.Len)
	return kernel.SelectFlags(v.Nulls, false, rows, *scratch)
}

func (s *exactSum) UpdateGroup(group int, rows []int32, args []*vector.Vector) {
	v, g := args[0], &s.groups[group]
	rows = withoutNulls(v, rows, &s.rows)
	switch count := int64(len(rows)); v.Layout {
	case vector.Int8:
		g.add(totalAt(vector.Values[int8](v), rows), count)
	case vector.Int16:
		g.add(totalAt(vector.Values[int16](v), rows), count)
	case vector.Int32:
		g.add(totalAt(vector.Values[int32](v), rows), count)
	case vector.Int64:
		g.add(totalAt(vector.Values[int64](v), rows), count)
	default:
		*g = g.plusWide(vector.Values[decimal.Int128](v), rows)
	}
}

// totalAt is totalOf for some rows.
func totalAt[T vector.Integer](values []T, rows []int32) decimal.Int128 {
	var high, wrapped int64
	for _, i := range rows {
		x := int64(values[i])
		high, wrapped = high+x>>32, wrapped+x
	}
	return fromHalves(high, wrapped)
}

func (g exactGroup) plusWide(values []decimal.Int128, rows []int32) exactGroup {
	total, overflow := g.total, int64(0)
	for _, i := range rows {
		x := values[i]
		next := total.Add(x)
		total, overflow = next, overflow|(next.Hi^x.Hi)&(next.Hi^total.Hi)
	}
	if overflow < 0 {
		return exactGroup{total, overflowed}
	}
	return exactGroup{total, g.count + int64(len(rows))}
}

func (s *floatSum) UpdateGroup(group int, rows []int32, args []*vector.Vector) {
	v, g := args[0], &s.groups[group]
	rows = withoutNulls(v, rows, &s.rows)
	if g.count += int64(len(rows)); v.Layout == vector.Float32 {
		g.total = plusFloats(g.total, vector.Values[float32](v), rows)
	} else {
		g.total = plusFloats(g.total, vector.Values[float64](v), rows)
	}
}

func (s *floatSum) UpdateAll(n int, args []*vector.Vector) error {
	s.UpdateGroup(0, vector.Sequence(n), args)
	return nil
}

// plusFloats adds in the order of the rows, as Spark does.
func plusFloats[T vector.Float](total float64, values []T, rows []int32) float64 {
	for _, i := range rows {
		total += float64(values[i])
	}
	return total
}
