// Package aggregate declares the everyday aggregates, which have loops of their
// own, and the window functions. It is not offered to users and may change.
package aggregate

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

const family = "aggregate"

func init() {
	builtin.Register(family,
		builtin.Func{Name: "count", Params: "[expr...]", Kind: builtin.Aggregate, Bind: bindCount,
			Help: "Counts the rows in which no argument is NULL; count(*) counts all."},
		builtin.Func{Name: "count_if", Params: "condition", Kind: builtin.Aggregate, Bind: bindCountIf,
			Help: "Counts the rows for which the condition is true."},
	)
}

var countFunction = &expr.AggregateFunction{Name: "count", State: types.LongType, New: func() expr.Accumulator { return &counter{} }}

func bindCount(c *builtin.Call) (expr.Expr, error) {
	if len(c.Args) == 0 {
		if !conf.ParameterlessCount.Get(c.Settings) {
			return nil, types.Errorf("WRONG_NUM_ARGS.WITH_SUGGESTION", "count needs an argument; count(*) counts rows")
		}
		return &expr.Aggregate{Fn: countFunction, Args: []expr.Expr{expr.Null(types.IntegerType)}, T: types.LongType}, nil
	}
	if l, ok := c.Args[0].(*expr.Literal); ok && len(c.Args) == 1 && !l.Nullable() && !c.Distinct {
		c.Args = nil
	}
	return &expr.Aggregate{Fn: countFunction, Args: c.Args, T: types.LongType}, nil
}

func bindCountIf(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Boolean); err != nil {
		return nil, err
	}
	arg := expr.If(c.Args[0], expr.Bool(true), expr.Null(types.BooleanType))
	return &expr.Aggregate{Fn: countFunction, Args: []expr.Expr{arg}, T: types.LongType}, nil
}

// resized returns s with n elements, of which the new ones are zero. Its memory is from package recycle.
func resized[T any](s []T, n int) []T {
	if n > len(s) {
		recycle.Grow(&s, n)
		clear(s[len(s):n])
	}
	return s[:n]
}

type counter struct {
	counts []int64
	rows   []int32
}

func (c *counter) Recycle()          { recycle.Put(&c.counts) }
func (c *counter) Resize(groups int) { c.counts = resized(c.counts, groups) }
func (c *counter) Size() int64       { return int64(8 * cap(c.counts)) }

// complete returns the rows that have no NULL, or nil if that is all n.
func (c *counter) complete(n int, args []*vector.Vector) (rows []int32) {
	for _, arg := range args {
		if arg.Nulls != nil {
			c.rows = vector.Resize(c.rows, n)
			rows = kernel.SelectFlags(arg.Nulls, false, rows, c.rows)
		}
	}
	return rows
}

func (c *counter) Update(groups []int32, args []*vector.Vector) error {
	counts, rows := c.counts, c.complete(len(groups), args)
	if rows == nil {
		for _, g := range groups {
			counts[g]++
		}
	}
	for _, i := range rows {
		counts[groups[i]]++
	}
	return nil
}

func (c *counter) UpdateAll(n int, args []*vector.Vector) error {
	if rows := c.complete(n, args); rows != nil {
		n = len(rows)
	}
	c.counts[0] += int64(n)
	return nil
}

func (c *counter) Merge(groups []int32, state *vector.Vector) error {
	for i, count := range vector.Values[int64](state) {
		c.counts[groups[i]] += count
	}
	return nil
}

func (c *counter) State(out *vector.Vector, first int) error { return c.Final(out, first) }

func (c *counter) Final(out *vector.Vector, first int) error {
	copy(vector.Values[int64](out), c.counts[first:])
	return nil
}
