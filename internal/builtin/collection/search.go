package collection

import (
	"math/rand/v2"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/mt19937"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// The functions that search and order the elements of one array.
func init() {
	builtin.Register("array",
		builtin.Func{Name: "array_contains", Params: "array, value", Help: "Whether the array holds the value.", Bind: bindContains},
		builtin.Func{Name: "array_position", Params: "array, value", Help: "The first index of the value, counted from 1, or else 0.", Bind: bindPosition},
		builtin.Func{Name: "array_remove", Params: "array, value", Help: "The array without the elements that equal the value.", Bind: bindRemove},
		builtin.Func{Name: "array_compact", Params: "array", Help: "The array without its NULLs.", Bind: bindCompact},
		builtin.Func{Name: "array_min", Params: "array", Help: "The least element that is not NULL.", Bind: extreme(-1)},
		builtin.Func{Name: "array_max", Params: "array", Help: "The greatest element that is not NULL.", Bind: extreme(1)},
		builtin.Func{Name: "sort_array", Params: "array[, ascending]", Help: "The array in order, with NULL as the least value.", Bind: bindSort},
		builtin.Func{Name: "shuffle", Params: "array[, seed]", Help: "The elements in random order.", Bind: bindShuffle},
	)
}

// containsArgs is searchArgs for the functions that refuse an untyped NULL.
func containsArgs(c *builtin.Call, kind types.Kind) error {
	if c.Type(0) == types.NullType || c.Type(1) == types.NullType {
		return c.Mismatch("NULL_TYPE", "an argument is a NULL with no type")
	}
	return searchArgs(c, kind, wider)
}

// searchArgs checks and casts an array or a map, and a value to look for in it.
func searchArgs(c *builtin.Call, kind types.Kind, widen widening) error {
	if err := require(c, kind, 0); err != nil {
		return err
	}
	if err := matchElement(c, 1, widen); err != nil {
		return err
	}
	return checkOrdered(c, c.Type(1))
}

func bindContains(c *builtin.Call) (expr.Expr, error) {
	if err := containsArgs(c, types.KindArray); err != nil {
		return nil, err
	}
	call := c.Apply(types.BooleanType, total(containsValues))
	call.Null = call.Null || c.Type(0).ContainsNull()
	return call, nil
}

func containsValues(out *vector.Vector, args []*vector.Vector) error {
	elements, results := args[0].Kids[0], vector.Values[bool](out)
	for i, span := range vector.Values[vector.Span](args[0]) {
		results[i] = find(elements, int(span.Off), int(span.Off+span.Len), args[1], i) != none
		if elements.Nulls != nil && !results[i] && hasNull(args[0], i) {
			out.SetNull(i)
		}
	}
	return nil
}

func bindPosition(c *builtin.Call) (expr.Expr, error) {
	if err := searchArgs(c, types.KindArray, tightest); err != nil {
		return nil, err
	}
	return c.Apply(types.LongType, total(func(out *vector.Vector, args []*vector.Vector) error {
		positions := vector.Values[int64](out)
		for i := range positions {
			from, to := args[0].Range(i)
			positions[i] = int64(max(find(args[0].Kids[0], from, to, args[1], i)-from+1, 0))
		}
		return nil
	})), nil
}

// keeping returns the function that keeps each element j of row i for which keep holds.
func keeping(keep func(args []*vector.Vector, i, j int) bool) expr.Function {
	return choosing(func(rows []int32, args []*vector.Vector, i int) []int32 {
		for j, to := args[0].Range(i); j < to; j++ {
			if keep(args, i, j) {
				rows = append(rows, int32(j))
			}
		}
		return rows
	})
}

func bindRemove(c *builtin.Call) (expr.Expr, error) {
	if err := searchArgs(c, types.KindArray, tightest); err != nil {
		return nil, err
	}
	return c.Apply(c.Type(0), keeping(func(args []*vector.Vector, i, j int) bool {
		return vector.Compare(args[0].Kids[0], j, args[1], i) != 0
	})), nil
}

func bindCompact(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Array); err != nil {
		return nil, err
	}
	return c.Apply(types.ArrayType(c.Type(0).Element(), false), keeping(func(args []*vector.Vector, _, j int) bool {
		return !args[0].Kids[0].IsNull(j)
	})), nil
}

func expectOrderedArray(c *builtin.Call) error {
	if err := c.Expect(builtin.Array, nil); err != nil {
		return err
	}
	return checkOrdered(c, c.Type(0))
}

func extreme(sign int) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := expectOrderedArray(c); err != nil {
			return nil, err
		}
		fn := choosingOne(func(args []*vector.Vector, i int) (int, error) {
			best, elements := none, args[0].Kids[0]
			switch from, to := args[0].Range(i); {
			case elements.Nulls != nil || from == to:
			case elements.Layout == vector.Int32:
				return from + extremeAt(vector.Values[int32](elements)[from:to], sign), nil
			case elements.Layout == vector.Int64:
				return from + extremeAt(vector.Values[int64](elements)[from:to], sign), nil
			}
			for j, to := args[0].Range(i); j < to; j++ {
				if !elements.IsNull(j) && (best == none || sign*vector.Compare(elements, j, elements, best) > 0) {
					best = j
				}
			}
			return best, nil
		})
		fn.Total, fn.Swell = true, expr.NoSwell
		return orNull(c.Apply(c.Type(0).Element(), fn)), nil
	}
}

// extremeAt returns the index of the greatest value or, for a negative sign, of the least.
func extremeAt[T vector.Integer](values []T, sign int) (at int) {
	flip := int64(sign) >> 63 // It reverses the order.
	best := int64(values[0]) ^ flip
	for k, x := range values {
		key := int64(x) ^ flip
		at += (k - at) & -kernel.Bit(key > best)
		best = max(best, key)
	}
	return at
}

// sorting returns the function that orders the elements of row i, stably, by compare.
func sorting(compare func(args []*vector.Vector, i, a, b int) int) expr.Function {
	return choosing(func(rows []int32, args []*vector.Vector, i int) []int32 {
		from, to := args[0].Range(i)
		rows = appendRange(rows, from, to)
		slices.SortStableFunc(rows[len(rows)-(to-from):], func(a, b int32) int { return compare(args, i, int(a), int(b)) })
		return rows
	})
}

func bindSort(c *builtin.Call) (expr.Expr, error) {
	c.Default(1, expr.Bool(true), "true")
	if err := expectOrderedArray(c); err != nil {
		return nil, err
	}
	if err := c.ExpectAsIs(nil, builtin.Boolean); err != nil {
		return nil, err
	}
	if _, err := c.MustConstant(1); err != nil {
		return nil, err
	}
	return c.Apply(c.Type(0), sorting(func(args []*vector.Vector, i, a, b int) int {
		if !builtin.Get[bool](args[1], i) {
			a, b = b, a
		}
		return vector.Compare(args[0].Kids[0], a, args[0].Kids[0], b)
	})), nil
}

func bindShuffle(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Array, nil); err != nil {
		return nil, err
	}
	seed := rand.Int64()
	if len(c.Args) == 2 {
		given, err := c.Constant(1)
		if err != nil {
			return nil, err
		}
		if given == nil || !given.Type.IsIntegral() || given.IsNull(0) {
			return nil, types.Errorf("SEED_EXPRESSION_IS_UNFOLDABLE", "the seed of shuffle must be a constant integer")
		}
		seed, c.Args, c.Texts = given.Int(0), c.Args[:1], c.Texts[:1]
	}
	return c.Apply(c.Type(0), expr.Function{Strict: true, Total: true, Volatile: true, New: func(env *expr.Env) expr.Kernel {
		var random *mt19937.Source
		partition := -1
		return choosing(func(rows []int32, args []*vector.Vector, i int) []int32 {
			if partition != env.Task.Partition {
				partition = env.Task.Partition
				random = mt19937.New(seed + int64(partition+env.Task.Round))
			}
			from, to := args[0].Range(i)
			rows = appendRange(rows, from, to)
			own := rows[len(rows)-(to-from):]
			for a := range own {
				b := random.Below(int32(a + 1))
				own[a], own[b] = own[b], own[a]
			}
			return rows
		}).New(env)
	}}), nil
}
