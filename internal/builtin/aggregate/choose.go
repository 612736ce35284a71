package aggregate

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register(family,
		builtin.Func{Name: "min", Params: "expr", Kind: builtin.Aggregate, Bind: bindExtreme(least, builtin.Anything),
			Help: "Returns the least value that is not NULL."},
		builtin.Func{Name: "max", Params: "expr", Kind: builtin.Aggregate, Bind: bindExtreme(greatest, builtin.Anything),
			Help: "Returns the greatest value that is not NULL."},
		builtin.Func{Name: "bool_and", Aliases: []string{"every"}, Params: "expr", Kind: builtin.Aggregate, Bind: bindExtreme(least, builtin.Boolean),
			Help: "Reports whether every value that is not NULL is true."},
		builtin.Func{Name: "bool_or", Aliases: []string{"any", "some"}, Params: "expr", Kind: builtin.Aggregate, Bind: bindExtreme(greatest, builtin.Boolean),
			Help: "Reports whether any value is true."},
		builtin.Func{Name: "first", Aliases: []string{"first_value"}, Params: "expr[, ignoreNulls]", Kind: builtin.Aggregate, Takes: builtin.IgnoreNulls,
			Bind: bindByOrder(earliest), Help: "Returns the value of the first row, or with ignoreNulls the first that is not NULL."},
		builtin.Func{Name: "last", Aliases: []string{"last_value"}, Params: "expr[, ignoreNulls]", Kind: builtin.Aggregate, Takes: builtin.IgnoreNulls,
			Bind: bindByOrder(latest), Help: "Returns the value of the last row, or with ignoreNulls the last that is not NULL."},
		builtin.Func{Name: "any_value", Params: "expr[, ignoreNulls]", Kind: builtin.Aggregate, Takes: builtin.IgnoreNulls,
			Bind: bindByOrder(earliest), Help: "Returns the value of some row, or with ignoreNulls one that is not NULL."},
	)
}

// preference says which of a group's values is kept.
type preference uint8

const (
	least preference = iota
	greatest
	earliest
	latest
)

func bindExtreme(p preference, want builtin.Want) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := c.Expect(want); err != nil {
			return nil, err
		}
		t := c.Type(0)
		if !cast.IsOrderable(t) {
			return nil, c.Mismatch("INVALID_ORDERING_TYPE", "values of %s have no order", t.SQL())
		}
		fn := chooserFunction([...]string{"min", "max"}[p], t, p, true)
		switch fn.IgnoresDuplicates = true; vector.LayoutOf(t) {
		case vector.Bool, vector.Int8:
			fn.State, fn.New = t, newExtreme[int8](p)
		case vector.Int16:
			fn.State, fn.New = t, newExtreme[int16](p)
		case vector.Float32:
			fn.State, fn.New = t, newExtreme[float32](p)
		case vector.Int32:
			fn.State, fn.New = t, newExtreme[int32](p)
		case vector.Int64:
			fn.State, fn.New = t, newExtreme[int64](p)
		case vector.Float64:
			fn.State, fn.New = t, newExtreme[float64](p)
		default:
		}
		return &expr.Aggregate{Fn: fn, Args: c.Args, T: t, Null: true}, nil
	}
}

func bindByOrder(p preference) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if len(c.Args) > 1 {
			flag, ok := c.Args[1].(*expr.Literal)
			if !ok || flag.Type() != types.BooleanType || flag.Nullable() {
				return nil, c.WrongType(1, "TRUE or FALSE")
			}
			c.IgnoreNulls = c.IgnoreNulls || vector.Values[bool](flag.Value)[0]
		}
		c.Texts = c.Texts[:1]
		fn := chooserFunction(c.Func.Name, c.Type(0), p, c.IgnoreNulls)
		fn.Ordered = true
		return &expr.Aggregate{Fn: fn, Args: c.Args[:1], T: c.Type(0), Null: true}, nil
	}
}

func chooserFunction(name string, t types.DataType, p preference, skipNulls bool) *expr.AggregateFunction {
	return &expr.AggregateFunction{
		Name: name, Key: fmt.Sprint(skipNulls),
		// A group that has chosen nothing is a NULL struct; one that chose NULL is not.
		State: types.StructType(types.Field{Name: "value", Type: t, Nullable: true}),
		New:   func() expr.Accumulator { return &chooser{prefer: p, skipNulls: skipNulls, values: vector.New(t)} },
	}
}

// chooser keeps one value of any type for each group.
type chooser struct {
	prefer    preference
	skipNulls bool
	values    *vector.Vector
	chosen    []bool
	compacted int64 // the size of values when it last held no replaced strings or lists
	rows      []int32
	words     []uint64
	screen    screen
	screened  []int32
}

func (c *chooser) Resize(groups int) {
	if groups == 0 {
		c.values.Reset(0)
		c.screen.dict = nil
	}
	c.values.Grow(groups - c.values.Len)
	c.chosen = resized(c.chosen, groups)
}

func (c *chooser) Size() int64 { return c.values.Size() + int64(cap(c.chosen)+cap(c.screen.mayBeat)) }

func (c *chooser) Update(groups []int32, args []*vector.Vector) error {
	var skip []bool
	if c.skipNulls {
		skip = args[0].Nulls
	}
	c.offer(groups, args[0], skip)
	return nil
}

func (c *chooser) Merge(groups []int32, state *vector.Vector) error {
	c.offer(groups, state.Kids[0], state.Nulls)
	return nil
}

func (c *chooser) offer(groups []int32, v *vector.Vector, skip []bool) {
	for _, i := range c.contenders(groups, v) {
		if g := groups[i]; (skip == nil || !skip[i]) && (!c.chosen[g] || c.beats(v, int(i), int(g))) {
			c.values.CopyRow(int(g), v, int(i))
			c.chosen[g] = true
		}
	}
	const slack = 1 << 16
	if !c.values.Layout.IsFixed() && c.values.Size() > 4*c.compacted+slack {
		live := vector.New(c.values.Type)
		live.AppendRows(c.values, nil)
		c.values, c.compacted = live, live.Size()
	}
}

// contenders returns the rows that may be chosen, having left out at little cost many that cannot.
func (c *chooser) contenders(groups []int32, v *vector.Vector) []int32 {
	all := vector.Sequence(len(groups))
	c.rows = vector.Resize(c.rows, len(groups))
	rows, chosen, n := c.rows, c.chosen, 0
	switch {
	case c.prefer == earliest:
		for i, g := range groups {
			rows[n] = int32(i)
			n += kernel.Bit(!chosen[g])
		}
	case c.prefer != latest && v.Layout == vector.Bytes:
		c.words = vector.Resize(c.words, 2*len(groups))
		low, high := c.words[:len(groups)], c.words[len(groups):]
		kernel.Words(v, kernel.Order{}, all, low)
		kernel.Words(c.values, kernel.Order{}, groups, high)
		if c.prefer == greatest {
			low, high = high, low
		}
		for i, g := range groups {
			rows[n] = int32(i)
			n += kernel.Bit(low[i] <= high[i]) | kernel.Bit(!chosen[g])
		}
	default:
		return all
	}
	return rows[:n]
}

func (c *chooser) beats(v *vector.Vector, i, group int) bool {
	switch c.prefer {
	case least:
		return vector.Compare(v, i, c.values, group) < 0
	case greatest:
		return vector.Compare(v, i, c.values, group) > 0
	default:
		return c.prefer == latest
	}
}

func (c *chooser) State(out *vector.Vector, first int) error {
	c.write(out.Kids[0], out, first)
	return nil
}

func (c *chooser) Final(out *vector.Vector, first int) error {
	c.write(out, out, first)
	return nil
}

// write copies the chosen values to one vector, and marks the other groups NULL in another.
func (c *chooser) write(values, absent *vector.Vector, first int) {
	for i, chosen := range c.chosen[first : first+values.Len] {
		if chosen {
			values.CopyRow(i, c.values, first+i)
		} else {
			absent.SetNull(i)
		}
	}
}

// extreme is min or max of numbers and booleans.
type extreme[T vector.Number] struct {
	greatest bool
	values   []T
	chosen   []bool
}

func newExtreme[T vector.Number](p preference) func() expr.Accumulator {
	return func() expr.Accumulator { return &extreme[T]{greatest: p == greatest} }
}

func (e *extreme[T]) Resize(groups int) {
	e.values, e.chosen = resized(e.values, groups), resized(e.chosen, groups)
}

func (e *extreme[T]) Size() int64 { return int64(9 * cap(e.values)) }

func (e *extreme[T]) Update(groups []int32, args []*vector.Vector) error {
	return e.Merge(groups, args[0])
}

func (e *extreme[T]) UpdateAll(n int, args []*vector.Vector) error {
	best, chosen, nulls := e.values[0], e.chosen[0], args[0].Nulls
	for i, x := range vector.Values[T](args[0])[:n] {
		lo, hi := x, best
		if e.greatest {
			lo, hi = hi, lo
		}
		if (lo < hi || !chosen || vector.IsNaN(hi)) && (nulls == nil || !nulls[i]) {
			best, chosen = x, true
		}
	}
	e.values[0], e.chosen[0] = best, chosen
	return nil
}

func (e *extreme[T]) Merge(groups []int32, v *vector.Vector) error {
	values, chosen, nulls := e.values, e.chosen, v.Nulls
	for i, x := range vector.Values[T](v)[:len(groups)] {
		if nulls != nil && nulls[i] {
			continue
		}
		g := groups[i]
		lo, hi := x, values[g]
		if e.greatest {
			lo, hi = hi, lo
		}
		if !chosen[g] || lo < hi || vector.IsNaN(hi) {
			values[g], chosen[g] = x, true
		}
	}
	return nil
}

func (e *extreme[T]) State(out *vector.Vector, first int) error { return e.Final(out, first) }

func (e *extreme[T]) Final(out *vector.Vector, first int) error {
	copy(vector.Values[T](out), e.values[first:])
	for i, chosen := range e.chosen[first : first+out.Len] {
		if !chosen {
			out.SetNull(i)
		}
	}
	return nil
}
