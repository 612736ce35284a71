package collection

import (
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// The functions that apply a lambda to each element of an array or entry of a
// map. It is called once for all the elements of a batch.
func init() {
	const array, entries = types.KindArray, types.KindMap
	builtin.Register("lambda",
		builtin.Func{
			Name: "transform", Params: "array, func", Help: "The array of func(element), or of func(element, index) with the index from 0.",
			Bind: transforming(array, 0),
		},
		builtin.Func{Name: "transform_keys", Params: "map, func", Help: "The map with func(key, value) as each key.", Bind: transforming(entries, 0)},
		builtin.Func{Name: "transform_values", Params: "map, func", Help: "The map with func(key, value) as each value.", Bind: transforming(entries, 1)},
		builtin.Func{Name: "filter", Params: "array, func", Help: "The elements for which func(element), or func(element, index), is true.", Bind: filtering(array)},
		builtin.Func{Name: "map_filter", Params: "map, func", Help: "The entries for which func(key, value) is true.", Bind: filtering(entries)},
		builtin.Func{Name: "exists", Params: "array, func", Help: "Whether func(element) is true for any element.", Bind: quantifier(true)},
		builtin.Func{Name: "forall", Params: "array, func", Help: "Whether func(element) is true for every element.", Bind: quantifier(false)},
		builtin.Func{
			Name: "zip_with", Params: "left, right, func",
			Help: "The array of func(x, y) for the elements at each index; the shorter array is padded with NULLs.", Bind: bindZipWith,
		},
		builtin.Func{
			Name: "map_zip_with", Params: "map1, map2, func",
			Help: "A map with the keys of both maps, and func(key, value1, value2) as each value.", Bind: bindMapZipWith,
		},
	)
}

// lambdaText is how Spark prints a lambda in a column name, given its body with $ for each parameter.
func lambdaText(body string, params int) string {
	return builtin.LambdaText(strings.ReplaceAll(body, "$", builtin.ParamText), params)
}

// overElements closes argument 1 over the key and value of a map, or the element and, if it asks, the index of an array.
func overElements(c *builtin.Call, kind types.Kind) (*expr.Lambda, error) {
	if err := require(c, kind, 0); err != nil {
		return nil, err
	}
	params := c.Type(0).Fields()
	if kind == types.KindArray {
		params = append(params, types.Field{Name: "index", Type: types.IntegerType})
	}
	return c.Lambda(1, c.Type(0).NumFields(), params...)
}

// expectResult checks that the lambda in argument i gives t, or else an untyped NULL.
func expectResult(c *builtin.Call, i int, t types.DataType) error {
	lambda := c.Args[i].(*expr.Lambda)
	if lambda.Type() == types.NullType {
		c.Args[i] = &expr.Lambda{Params: lambda.Params, Body: expr.Null(t)}
	} else if !cast.SameShape(lambda.Type(), t) {
		return c.WrongType(i, "a lambda that gives "+t.SQL())
	}
	return nil
}

// higherOrder returns a strict call that is NULL only if one of its collections, which come before the lambda, is.
func higherOrder(c *builtin.Call, t types.DataType, kernel func(f expr.Closure) expr.Kernel) *expr.Call {
	last := len(c.Args) - 1
	call := c.Apply(t, expr.Function{
		Strict: true, Total: true, Swell: matchSwell,
		New: func(env *expr.Env) expr.Kernel { return kernel(env.Lambdas[last]) },
	})
	call.Null = expr.AnyNullable(c.Args[:last]...)
	return call
}

func newVectors(columns []*expr.Column) []*vector.Vector {
	return vector.NewBatch(expr.Types(columns)).Cols
}

// visit calls a lambda on elements of lists.
type visit struct {
	f      expr.Closure
	params []*vector.Vector
	rows   []int32 // the elements
	owners []int32 // the row of the list that each is in
}

func (v *visit) reset() { v.rows, v.owners = v.rows[:0], v.owners[:0] }

func (v *visit) add(owner, from, to int) {
	for j := from; j < to; j++ {
		v.rows, v.owners = append(v.rows, int32(j)), append(v.owners, int32(owner))
	}
}

// call applies the lambda to the elements that were added.
func (v *visit) call(list *vector.Vector) (*vector.Vector, error) {
	for k, param := range v.params {
		if k < len(list.Kids) {
			gather(param, list.Kids[k], v.rows)
			continue
		}
		param.Reset(len(v.rows))
		for n, row := range v.rows {
			from, _ := list.Range(int(v.owners[n]))
			builtin.Set(param, n, row-int32(from))
		}
	}
	return v.f(v.params, v.owners)
}

// all applies the lambda to every element, and gives each row of out the range of its results.
func (v *visit) all(out, list *vector.Vector) (*vector.Vector, error) {
	spans, results, total := vector.Values[vector.Span](list), vector.Values[vector.Span](out), uint32(0)
	for i, span := range spans {
		results[i], total = vector.Span{Off: total, Len: span.Len}, total+span.Len
	}
	// Where an array ends is as good as random, so each writes a block of elements, which the next may overwrite.
	const block = 8
	rows, owners := vector.Resize(v.rows, int(total)+block), vector.Resize(v.owners, int(total)+block)
	for i, span := range spans {
		owner := int32(i)
		for done := uint32(0); done < span.Len; done += block {
			at, j := results[i].Off+done, int32(span.Off+done)
			*(*[block]int32)(rows[at:]) = [block]int32{j, j + 1, j + 2, j + 3, j + 4, j + 5, j + 6, j + 7}
			*(*[block]int32)(owners[at:]) = [block]int32{owner, owner, owner, owner, owner, owner, owner, owner}
		}
	}
	v.rows, v.owners = rows[:total], owners[:total]
	return v.call(list)
}

// transforming binds the function that replaces one part of each element: the element itself, the key or the value.
func transforming(kind types.Kind, part int) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		lambda, err := overElements(c, kind)
		if err != nil {
			return nil, err
		}
		kernel := func(f expr.Closure) expr.Kernel {
			v := visit{f: f, params: newVectors(lambda.Params)}
			var kids []*vector.Vector
			return func(out *vector.Vector, args []*vector.Vector) (err error) {
				kids = append(kids[:0], v.params[:len(out.Kids)]...)
				if kids[part], err = v.all(out, args[0]); err == nil {
					out.BorrowKids(kids...)
				}
				return err
			}
		}
		switch {
		case kind == types.KindArray:
			return higherOrder(c, types.ArrayType(lambda.Type(), lambda.Nullable()), kernel), nil
		case part == 0:
			return MakeMap(c, higherOrder(c, withFirstPart(c.Type(0), lambda.Type()), kernel))
		}
		return higherOrder(c, types.MapType(c.Type(0).Key(), lambda.Type(), lambda.Nullable()), kernel), nil
	}
}

func filtering(kind types.Kind) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		lambda, err := overElements(c, kind)
		if err != nil {
			return nil, err
		}
		if err := expectResult(c, 1, types.BooleanType); err != nil {
			return nil, err
		}
		return higherOrder(c, c.Type(0), func(f expr.Closure) expr.Kernel {
			v := visit{f: f, params: newVectors(lambda.Params)}
			return func(out *vector.Vector, args []*vector.Vector) error {
				verdicts, err := v.all(out, args[0])
				if err != nil {
					return err
				}
				// The owners have served, and make room for how many elements before each are kept.
				counts, kept := v.owners[:verdicts.Len+1], 0
				for n, flag := range vector.Values[bool](verdicts) {
					counts[n], v.rows[kept] = int32(kept), v.rows[n]
					kept += kernel.Bit(flag) &^ kernel.Bit(verdicts.IsNull(n))
				}
				counts[verdicts.Len] = int32(kept)
				for i := range out.Len {
					from, to := out.Range(i)
					setRange(out, i, int(counts[from]), int(counts[to]))
				}
				for k, kid := range out.Kids {
					gather(kid, args[0].Kids[k], v.rows[:kept])
				}
				return nil
			}
		}), nil
	}
}

// quantifier binds exists or forall: the result is decisive as soon as the lambda gives that for one element.
func quantifier(decisive bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := require(c, types.KindArray, 0); err != nil {
			return nil, err
		}
		lambda, err := c.Lambda(1, 1, c.Type(0).Field(0))
		if err != nil {
			return nil, err
		}
		if err := expectResult(c, 1, types.BooleanType); err != nil {
			return nil, err
		}
		stride := math.MaxInt32
		if expr.CanFail(lambda) { // The elements after the decisive one must raise no error.
			stride = 1
		}
		call := higherOrder(c, types.BooleanType, func(f expr.Closure) expr.Kernel {
			v := &visit{f: f, params: newVectors(lambda.Params)}
			return func(out *vector.Vector, args []*vector.Vector) error {
				return v.quantify(out, args[0], decisive, stride)
			}
		})
		call.Null = call.Null || lambda.Nullable()
		return call, nil
	}
}

// quantify visits the next stride elements of each undecided row, until there are none.
func (v *visit) quantify(out, list *vector.Vector, decisive bool, stride int) error {
	result, unknown := vector.Values[bool](out), out.NullMask()
	vector.Fill(result, !decisive)
	for done := 0; ; done += stride {
		v.reset()
		for i := range result {
			if from, to := list.Range(i); result[i] != decisive {
				v.add(i, from+done, min(from+done+stride, to))
			}
		}
		if len(v.rows) == 0 {
			return nil
		}
		verdicts, err := v.call(list)
		if err != nil {
			return err
		}
		flags := vector.Values[bool](verdicts)
		for n, i := range v.owners {
			if verdicts.IsNull(n) {
				unknown[i] = result[i] != decisive
			} else if flags[n] == decisive {
				result[i], unknown[i] = decisive, false
			}
		}
	}
}

func orNullField(name string, t types.DataType) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

func bindZipWith(c *builtin.Call) (expr.Expr, error) {
	if err := require(c, types.KindArray, 0, 1); err != nil {
		return nil, err
	}
	lambda, err := c.Lambda(2, 2, orNullField("left", c.Type(0).Element()), orNullField("right", c.Type(1).Element()))
	if err != nil {
		return nil, err
	}
	return higherOrder(c, types.ArrayType(lambda.Type(), lambda.Nullable()), func(f expr.Closure) expr.Kernel {
		params := newVectors(lambda.Params)
		var owners, rows []int32
		return func(out *vector.Vector, args []*vector.Vector) error {
			owners = zipSpans(out, args[:2], owners[:0])
			for k, param := range params {
				rows = alignedRows(rows[:0], out, args[k])
				gather(param, args[k].Kids[0], rows)
			}
			results, err := f(params, owners)
			if err == nil {
				out.BorrowKids(results)
			}
			return err
		}
	}), nil
}

// matchKeys gives the two maps of a call one key type, and returns it.
func matchKeys(c *builtin.Call) (types.DataType, error) {
	if err := require(c, types.KindMap, 0, 1); err != nil {
		return types.NullType, err
	}
	key, ok := cast.Common([]types.DataType{c.Type(0).Key(), c.Type(1).Key()}, c.Settings)
	for i := range 2 {
		t := withFirstPart(c.Type(i), key)
		if !ok || cast.MayGiveNull(c.Type(i).Key(), key) {
			return key, c.Mismatch("MAP_ZIP_WITH_DIFF_TYPES", "keys of type %s and %s do not match", c.Type(0).Key().SQL(), c.Type(1).Key().SQL())
		}
		if err := c.CastArg(i, t); err != nil {
			return key, err
		}
	}
	return key, checkOrdered(c, key)
}

func bindMapZipWith(c *builtin.Call) (expr.Expr, error) {
	key, err := matchKeys(c)
	if err != nil {
		return nil, err
	}
	lambda, err := c.Lambda(2, 3, c.Type(0).Field(0), orNullField("value1", c.Type(0).Value()), orNullField("value2", c.Type(1).Value()))
	if err != nil {
		return nil, err
	}
	return higherOrder(c, types.MapType(key, lambda.Type(), lambda.Nullable()), func(f expr.Closure) expr.Kernel {
		params, p := newVectors(lambda.Params), pairing{pool: vector.New(key)}
		var owners, keys, left, right []int32
		return func(out *vector.Vector, args []*vector.Vector) error {
			p.pool.Reset(0)
			owners, keys, left, right = owners[:0], keys[:0], left[:0], right[:0]
			for i := range out.Len {
				start := len(keys)
				for _, x := range p.match(args[:2], i) {
					owners, keys, left, right = append(owners, int32(i)), append(keys, x.pooled), append(left, x.left), append(right, x.right)
				}
				setRange(out, i, start, len(keys))
			}
			gather(params[0], p.pool, keys)
			gather(params[1], args[0].Kids[1], left)
			gather(params[2], args[1].Kids[1], right)
			values, err := f(params, owners)
			if err == nil {
				out.BorrowKids(params[0], values)
			}
			return err
		}
	}), nil
}
