package statistic

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/numeric"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "collect_list", Aliases: []string{"array_agg"}, Params: "expr", Help: "An array of the values that are not NULL.", Bind: collect(false)},
		{Name: "collect_set", Params: "expr", Help: "An array of the distinct values that are not NULL.", Bind: collect(true)},
		{Name: "listagg", Aliases: []string{"string_agg"}, Params: "expr[, delimiter]", Takes: builtin.WithinGroup,
			Help: "The strings or binary values that are not NULL, joined by a delimiter.", Bind: listagg},
		{Name: "mode", Params: "[col[, deterministic]]", Takes: builtin.WithinGroup,
			Help: "The most frequent value. Of several it is any, the least if deterministic, or the first WITHIN GROUP.", Bind: mode},
	}...)
}

func collect(distinct bool) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		for t := range c.Type(0).Walk() {
			if distinct && t.Kind() == types.KindMap {
				return nil, c.Mismatch("UNSUPPORTED_INPUT_TYPE", "maps cannot be compared")
			}
		}
		c.Name = c.Func.Name
		fn := keeping{distinct: distinct}.function("", c.Args...)
		fn.Ordered, fn.IgnoresDuplicates = true, distinct
		return neverNull(aggregate(c, types.ArrayType(c.Type(0), false), fn, c.Args...)), nil
	}
}

func withinGroupError(c *builtin.Call, subclass, problem string) error {
	return types.Errorf("INVALID_WITHIN_GROUP_EXPRESSION."+subclass, "%s %s", c.Name, problem)
}

// oneOrdering checks that the call has WITHIN GROUP with one key, and no DISTINCT.
func oneOrdering(c *builtin.Call) error {
	switch {
	case len(c.WithinGroup) == 0:
		return withinGroupError(c, "WITHIN_GROUP_MISSING", "needs WITHIN GROUP (ORDER BY ...)")
	case c.Distinct:
		return withinGroupError(c, "DISTINCT_UNSUPPORTED", "cannot have both DISTINCT and WITHIN GROUP")
	case len(c.WithinGroup) > 1:
		return withinGroupError(c, "WRONG_NUM_ORDERINGS", "takes one key in WITHIN GROUP")
	}
	return nil
}

func withinGroupText(key string, descending bool) string {
	if descending {
		key += " DESC"
	}
	return " WITHIN GROUP (ORDER BY " + key + ")"
}

func listagg(c *builtin.Call) (expr.Expr, error) {
	c.Default(1, expr.Null(types.NullType), "NULL")
	if err := c.Expect(builtin.String.Or(builtin.Binary), nil); err != nil {
		return nil, err
	}
	delimiter, err := c.MustConstant(1)
	if err != nil {
		return nil, err
	}
	t, between := c.Type(0), ""
	if !delimiter.IsNull(0) {
		if delimiter.Type != t {
			return nil, c.Mismatch("DATA_DIFF_TYPES", "the delimiter must be %s, like the values", t.SQL())
		}
		between = delimiter.Str(0)
	}
	args, orders, texts := []expr.Expr{c.Args[0]}, []kernel.Order{}, []string{}
	for k, key := range c.WithinGroup {
		if c.Distinct && !expr.Equal(key.Expr, args[0]) {
			return nil, withinGroupError(c, "MISMATCH_WITH_DISTINCT_INPUT", "with DISTINCT can be ordered only by its own string argument")
		}
		if !cast.IsOrderable(key.Expr.Type()) {
			return nil, c.Mismatch("INVALID_ORDERING_TYPE", "%s has no order", key.Expr.Type().SQL())
		}
		args, orders = append(args, key.Expr), append(orders, kernel.Order{Descending: key.Descending, NullsFirst: key.NullsFirst})
		texts = append(texts, c.OrderTexts[k]+[]string{" ASC", " DESC"}[kernel.Bit(key.Descending)]+[]string{" NULLS LAST", " NULLS FIRST"}[kernel.Bit(key.NullsFirst)])
	}
	if len(orders) > 0 {
		c.Text = callText(c, c.Func.Name, c.Texts...) + withinGroupText(strings.Join(texts, ", "), false)
	}
	fn := keeping{final: func(out *vector.Vector, i int, columns []*vector.Vector, rows []int32) error {
		if len(rows) == 0 {
			out.SetNull(i)
			return nil
		}
		slices.SortStableFunc(rows, func(a, b int32) int { return kernel.CompareRows(orders, columns[1:], int(a), columns[1:], int(b)) })
		size := len(between) * len(rows)
		for _, row := range rows {
			size += len(columns[0].BytesAt(int(row)))
		}
		out.Expect(2 * int64(size)) // The buffer is copied as it grows.
		joined := slices.Grow(out.Bytes, size)
		for k, row := range rows {
			if k > 0 {
				joined = append(joined, between...)
			}
			joined = append(joined, columns[0].BytesAt(int(row))...)
		}
		out.EndBytes(i, joined)
		return nil
	}}.function(fmt.Sprint(orders, between), args...)
	fn.Ordered = true
	return aggregate(c, t, fn, args...), nil
}

// modeTies reads the call's arguments, and returns which of several most frequent values wins: 1 the least, -1 the greatest, 0 any.
func modeTies(c *builtin.Call) (int, error) {
	switch {
	case len(c.Args) == 0:
		if err := oneOrdering(c); err != nil {
			return 0, err
		}
		c.Args, c.Texts = []expr.Expr{c.WithinGroup[0].Expr}, c.OrderTexts
		return 1 - 2*kernel.Bit(c.WithinGroup[0].Descending), nil
	case len(c.WithinGroup) > 0 || c.Distinct:
		return 0, withinGroupError(c, "WRONG_NUM_ORDERINGS", "with an argument takes neither DISTINCT nor WITHIN GROUP")
	case len(c.Args) == 1:
		return 0, nil
	case !expr.IsConstant(c.Args[1]):
		return 0, types.Errorf("NON_FOLDABLE_ARGUMENT", "the second argument of mode must be a constant")
	case c.Type(1) != types.BooleanType && c.Type(1) != types.NullType:
		return 0, types.Errorf("UNEXPECTED_INPUT_TYPE",
			"the second argument of mode must be BOOLEAN, but is %s", c.Type(1).SQL())
	}
	deterministic, err := setting(c, 1)
	if err != nil {
		return 0, err
	}
	return kernel.Bit(vector.Values[bool](deterministic)[0]), nil
}

func mode(c *builtin.Call) (expr.Expr, error) {
	ties, err := modeTies(c)
	if err != nil {
		return nil, err
	}
	if c.Text = callText(c, "mode", c.Texts[0]); ties != 0 {
		c.Text = "mode()" + withinGroupText(c.Texts[0], ties > 0) // Spark prints the direction reversed.
	}
	fn := keeping{true, func(out *vector.Vector, i int, columns []*vector.Vector, rows []int32) error {
		if len(rows) == 0 {
			out.SetNull(i)
			return nil
		}
		values, counts := columns[0], vector.Values[int64](columns[1])
		out.CopyRow(i, values, int(slices.MinFunc(rows, func(a, b int32) int {
			if counts[a] != counts[b] {
				return cmp.Compare(counts[b], counts[a])
			}
			order := vector.Compare(values, int(a), values, int(b))
			if ties != 0 {
				return ties * order
			}
			return cmp.Or(tableSlot(values, int(a), len(rows))-tableSlot(values, int(b), len(rows)), order)
		})))
		return nil
	}}.function(strconv.Itoa(ties), c.Args[0])
	t := c.Type(0)
	fn.NewSliding = func() expr.SlidingAccumulator { return newSlidingMode(t, ties) }
	return aggregate(c, t, fn, c.Args[0]), nil
}

// tableSlot returns the slot at which Spark's hash table of n values first tries to put an integer or a string.
//
// Spark's mode may return any of the most frequent values. It counts them in an open-addressed table, which starts with
// 64 slots and doubles when it is over 70% full, and returns the one in the lowest slot. A slot is the low bits of
// Murmur3 of Java's hashCode. Where values collide, Spark's slots depend on the order of the rows, and ours do not.
func tableSlot(v *vector.Vector, i, n int) int { return int(tableHash(v, i)) & (tableSlots(n) - 1) }

func tableHash(v *vector.Vector, i int) int32 {
	var code int32
	switch {
	case v.Layout == vector.Int64:
		code = int32(v.Int(i) ^ v.Int(i)>>32)
	case v.Layout.IsInteger():
		code = int32(v.Int(i))
	case v.Type.IsString():
		code = numeric.Murmur3(v.BytesAt(i), 42)
	}
	return numeric.Murmur3(binary.LittleEndian.AppendUint32(nil, uint32(code)), 0)
}

func tableSlots(n int) int {
	slots := 64
	for 10*n > 7*slots {
		slots *= 2
	}
	return slots
}
