package collection

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions that take arrays as sets. Elements keep the order in which they first occur.
func init() {
	builtin.Register("array",
		builtin.Func{
			Name: "array_distinct", Params: "array", Help: "The array without repeated elements.",
			Bind: setOperation(func(_, _ bool) bool { return true }),
		},
		builtin.Func{
			Name: "array_union", Params: "array1, array2", Help: "The distinct elements of either array.",
			Bind: setOperation(func(left, right bool) bool { return left || right }),
		},
		builtin.Func{
			Name: "array_intersect", Params: "array1, array2", Help: "The distinct elements that both arrays hold.",
			Bind: setOperation(func(left, right bool) bool { return left && right }),
		},
		builtin.Func{
			Name: "array_except", Params: "array1, array2", Help: "The distinct elements of the first array that the second lacks.",
			Bind: setOperation(func(left, right bool) bool { return left && !right }),
		},
		builtin.Func{
			Name: "arrays_overlap", Params: "array1, array2",
			Help: "Whether the arrays share an element; NULL if they share none, but a NULL in them might be one.", Bind: bindOverlap,
		},
	)
}

// matchArrays gives the one or two arrays of a call the same element type.
func matchArrays(c *builtin.Call) error {
	if len(c.Args) == 1 {
		return expectOrderedArray(c)
	}
	a, b := c.Type(0), c.Type(1)
	common, ok := tightest(a, b)
	if !ok || a.Kind() != types.KindArray || b.Kind() != types.KindArray {
		return c.Mismatch("BINARY_ARRAY_DIFF_TYPES", "it takes two arrays of one element type, not %s and %s", a.SQL(), b.SQL())
	}
	for i := range c.Args {
		if err := c.CastArg(i, withFirstPart(c.Type(i), common.Element())); err != nil {
			return err
		}
	}
	return checkOrdered(c, common)
}

// pairing matches up the elements, or keys, of two lists.
type pairing struct {
	pool   *vector.Vector // each row's elements of the first list, then those of the second
	equals equals
	pairs  []pair
}

// pair is a distinct value: its row in the pool, and its first row in the elements of each list, or none.
type pair struct{ pooled, left, right int32 }

// newPairing returns a pairing in which, as in Spark's sets, 0.0 and -0.0 differ unless they are inside a nested value.
func newPairing(element types.DataType) *pairing {
	return &pairing{pool: vector.New(element), equals: equals{signedZeros: element.IsFloating()}}
}

// match returns the distinct values in row i of one or two lists, good until the next call.
func (p *pairing) match(lists []*vector.Vector, i int) []pair {
	start := p.pool.Len
	var from [2]int
	for k, list := range lists {
		from[k], _ = list.Range(i)
		p.pool.AppendRange(list.Kids[0], from[k], from[k]+length(list, i))
	}
	leftLength := length(lists[0], i)
	p.pairs = vector.Resize(p.pairs, p.pool.Len-start)
	for k, first := range p.equals.firsts(p.pool, start, p.pool.Len) {
		p.pairs[k] = pair{int32(start + k), none, none}
		if leader := &p.pairs[int(first)-start]; k < leftLength && leader.left == none {
			leader.left = int32(from[0] + k)
		} else if k >= leftLength && leader.right == none {
			leader.right = int32(from[1] + k - leftLength)
		}
	}
	distinct := p.pairs[:0]
	for _, x := range p.pairs {
		if x.left != none || x.right != none {
			distinct = append(distinct, x)
		}
	}
	return distinct
}

// setOperation binds the function that keeps a value if keep holds for whether each array has it.
func setOperation(keep func(left, right bool) bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := matchArrays(c); err != nil {
			return nil, err
		}
		element := c.Type(0).Element()
		left, right := c.Type(0).ContainsNull(), len(c.Args) == 2 && c.Type(1).ContainsNull()
		mayKeepNull := left && keep(true, false) || right && keep(false, true) || left && right && keep(true, true)
		t := types.ArrayType(element, mayKeepNull)
		return c.Apply(t, expr.Function{Strict: true, Total: true, Swell: matchSwell, New: func(*expr.Env) expr.Kernel {
			p := newPairing(element)
			var rows []int32
			return func(out *vector.Vector, args []*vector.Vector) error {
				p.pool.Reset(0)
				rows = rows[:0]
				for i := range out.Len {
					start := len(rows)
					for _, x := range p.match(args, i) {
						if keep(x.left != none, x.right != none) {
							rows = append(rows, x.pooled)
						}
					}
					setRange(out, i, start, len(rows))
				}
				gather(out.Kids[0], p.pool, rows)
				return nil
			}
		}}), nil
	}
}

func bindOverlap(c *builtin.Call) (expr.Expr, error) {
	if err := matchArrays(c); err != nil {
		return nil, err
	}
	element := c.Type(0).Element()
	call := c.Apply(types.BooleanType, expr.Function{Strict: true, Total: true, Swell: matchSwell, New: func(*expr.Env) expr.Kernel {
		p := newPairing(element)
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			shared := p.overlap(args, i)
			builtin.Set(out, i, shared)
			if !shared && length(args[0], i) > 0 && length(args[1], i) > 0 && (hasNull(args[0], i) || hasNull(args[1], i)) {
				return builtin.ErrNull
			}
			return nil
		})
	}})
	call.Null = call.Null || c.Type(0).ContainsNull() || c.Type(1).ContainsNull()
	return call, nil
}

// overlap reports whether row i of two lists has an element in common that is not NULL.
func (p *pairing) overlap(lists []*vector.Vector, i int) bool {
	left, right := lists[0].Kids[0], lists[1].Kids[0]
	if from, to := lists[1].Range(i); !p.equals.signedZeros && min(to-from, length(lists[0], i)) <= few {
		for j, end := lists[0].Range(i); j < end; j++ {
			if !left.IsNull(j) && find(right, from, to, left, j) != none {
				return true
			}
		}
		return false
	}
	p.pool.Reset(0)
	return slices.ContainsFunc(p.match(lists, i), func(x pair) bool {
		return x.left != none && x.right != none && !p.pool.IsNull(int(x.pooled))
	})
}
