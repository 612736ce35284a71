package collection

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("collection",
		builtin.Func{
			Name: "element_at", Params: "collection, key",
			Help: "The array's element at an index counted from 1, or from the end if negative; or the map's value for a key.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return elementAt(c, c.ANSI()) },
		},
		builtin.Func{
			Name: "try_element_at", Params: "collection, key", Help: "Like element_at, but NULL for an index past the end.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return elementAt(c, false) },
		},
		builtin.Func{
			Name: "size", Aliases: []string{"cardinality"}, Params: "collection", Help: "The number of elements of an array or a map.",
			Bind: bindSize,
		},
	)
	builtin.Register("array",
		builtin.Func{
			Name: "get", Params: "array, index", Help: "The element at an index counted from 0, or NULL if there is none.",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				if err := c.Expect(nil, builtin.Integral.Or(builtin.Int)); err != nil {
					return nil, err
				}
				return arrayItem(c, false)
			},
		},
		builtin.Func{
			Name: "array_size", Params: "array", Help: "The number of elements of an array.",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				if err := c.Expect(builtin.Array); err != nil {
					return nil, err
				}
				return c.Apply(types.IntegerType, borrowing(sizes)), nil
			},
		},
	)
}

// Subscript binds array[index] or map[key], the two arguments of c, and names the column if c has Texts.
func Subscript(c *builtin.Call) (expr.Expr, error) {
	c.Name, c.Func = "subscript", &builtin.Func{Name: "subscript"}
	if len(c.Texts) == 2 {
		c.Text = c.Texts[0] + "[" + c.Texts[1] + "]"
	}
	e, err := subscript(c)
	return e, c.Pos.Locate(err)
}

func subscript(c *builtin.Call) (expr.Expr, error) {
	switch t := c.Type(0); t.Kind() {
	case types.KindArray:
		return arrayItem(c, c.ANSI())
	case types.KindMap:
		if err := c.Expect(nil, builtin.Is(t.Key())); err != nil {
			return nil, err
		}
		return mapValue(c)
	default:
		return nil, types.Errorf("INVALID_EXTRACT_BASE_FIELD_TYPE",
			"only a struct, an array or a map has parts, and this is %s", t.SQL())
	}
}

func arrayItem(c *builtin.Call, mustExist bool) (expr.Expr, error) {
	if err := require(c, types.KindArray, 0); err != nil {
		return nil, err
	}
	if !c.Type(1).IsIntegral() && c.Type(1) != types.NullType {
		return nil, c.WrongType(1, "an integer")
	}
	return element(c, mustExist, func(args []*vector.Vector, i int) (int, error) {
		from, to := args[0].Range(i)
		index := int(int32(args[1].Int(i))) // Spark, too, drops the high bits of a bigint.
		switch {
		case index >= 0 && from+index < to:
			return from + index, nil
		case mustExist:
			return 0, types.Errorf("INVALID_ARRAY_INDEX",
				"an array of %d elements has no index %d; get() gives NULL instead", to-from, index)
		}
		return none, nil
	}), nil
}

func element(c *builtin.Call, mustExist bool, choose func(args []*vector.Vector, i int) (int, error)) *expr.Call {
	fn := choosingOne(choose)
	fn.Key, fn.Borrows = strconv.FormatBool(mustExist), true
	call := c.Apply(c.Type(0).Element(), fn)
	call.Null = call.Null || !mustExist || c.Type(0).ContainsNull()
	return call
}

func elementAt(c *builtin.Call, mustExist bool) (expr.Expr, error) {
	switch {
	case c.Type(0).Kind() == types.KindMap:
		if err := matchElement(c, 1, tightest); err != nil {
			return nil, err
		}
		return mapValue(c)
	case c.Type(0).Kind() != types.KindArray:
		return nil, c.WrongType(0, "an array or a map")
	case !c.Type(1).IsIntegral() || c.Type(1) == types.LongType:
		return nil, c.WrongType(1, "INT")
	}
	return element(c, mustExist, func(args []*vector.Vector, i int) (int, error) {
		from, to := args[0].Range(i)
		switch index := int(args[1].Int(i)); {
		case index == 0:
			return 0, errIndexZero()
		case index > 0 && index <= to-from:
			return from + index - 1, nil
		case index < 0 && -index <= to-from:
			return to + index, nil
		case mustExist:
			return 0, types.Errorf("INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
				"an array of %d elements has no index %d; try_element_at() gives NULL instead", to-from, index)
		}
		return none, nil
	}), nil
}

func errIndexZero() error {
	return types.Errorf("INVALID_INDEX_OF_ZERO", "0 is no index: the first element is 1, and the last is -1")
}

func mapValue(c *builtin.Call) (expr.Expr, error) {
	fn := choosingOne(func(args []*vector.Vector, i int) (int, error) {
		from, to := args[0].Range(i)
		return find(args[0].Kids[0], from, to, args[1], i), nil
	})
	fn.Total, fn.Swell = true, expr.NoSwell
	return orNull(c.Apply(c.Type(0).Value(), fn)), checkOrdered(c, c.Type(0).Key())
}

func bindSize(c *builtin.Call) (expr.Expr, error) {
	if kind := c.Type(0).Kind(); kind != types.KindArray && kind != types.KindMap && kind != types.KindNull {
		return nil, c.WrongType(0, "an array or a map")
	}
	size := c.Apply(types.IntegerType, borrowing(sizes))
	if size.Null && !c.ANSI() && conf.SizeOfNull.Get(c.Settings) {
		return &expr.Coalesce{Args: []expr.Expr{size, expr.Int(-1)}}, nil
	}
	return size, nil
}

func sizes(out *vector.Vector, args []*vector.Vector) error {
	result := vector.Values[int32](out)
	for i, span := range vector.Values[vector.Span](args[0]) {
		result[i] = int32(span.Len)
	}
	return nil
}
