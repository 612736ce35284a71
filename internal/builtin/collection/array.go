package collection

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions that make arrays.
func init() {
	builtin.Register("array",
		builtin.Func{Name: "array", Params: "[element...]", Help: "An array of the elements.", Bind: bindArray},
		builtin.Func{Name: "array_repeat", Params: "element, count", Help: "An array that holds the element count times.", Bind: bindRepeat},
		builtin.Func{
			Name: "array_append", Params: "array, element", Help: "The array with the element added at its end.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return insertAtEnd(c, -1) },
		},
		builtin.Func{
			Name: "array_prepend", Params: "array, element", Help: "The array with the element added at its start.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return insertAtEnd(c, 1) },
		},
		builtin.Func{
			Name: "array_insert", Params: "array, index, element",
			Help: "The array with the element put at an index counted from 1, or from the end if negative, padded with NULLs to reach it.",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				return insert(c, conf.NegativeIndexInArrayInsert.Get(c.Settings))
			},
		},
		builtin.Func{Name: "flatten", Params: "arrays", Help: "The elements of an array of arrays, as one array.", Bind: bindFlatten},
		builtin.Func{Name: "arrays_zip", Params: "[array...]", Help: "An array whose nth struct holds the nth element of each array.", Bind: bindZip},
		builtin.Func{
			Name: "slice", Params: "array, start, length",
			Help: "Up to length elements from an index counted from 1, or from the end if negative.", Bind: bindSlice,
		},
	)
}

func bindArray(c *builtin.Call) (expr.Expr, error) {
	t, err := c.Unify()
	if err != nil {
		return nil, err
	}
	return arrayOf(t, c.Args), nil
}

var arrayFunction = &expr.Function{Name: "array", Total: true, Swell: expr.NoSwell, New: func(env *expr.Env) expr.Kernel {
	var columns *vector.Vector // the arguments, one after the other
	var rows []int32
	return func(out *vector.Vector, args []*vector.Vector) error {
		if columns == nil {
			columns = env.Meter.Watch(vector.New(out.Kids[0].Type))
		}
		columns.Reset(0)
		for _, arg := range args {
			columns.AppendRows(arg, nil)
		}
		n := len(args)
		out.Expect(4 * int64(out.Len*n))
		rows = vector.Resize(rows, out.Len*n)
		for i := range out.Len {
			setRange(out, i, i*n, (i+1)*n)
			for k := range n {
				rows[i*n+k] = int32(k*out.Len + i)
			}
		}
		out.Kids[0].Gather(columns, rows)
		return nil
	}
}}

// arrayOf returns the array of elements that all have type t.
func arrayOf(t types.DataType, elements []expr.Expr) expr.Expr {
	return &expr.Call{Fn: arrayFunction, Args: elements, T: types.ArrayType(t, expr.AnyNullable(elements...))}
}

func bindRepeat(c *builtin.Call) (expr.Expr, error) {
	if err := c.ExpectAsIs(nil, builtin.Int); err != nil {
		return nil, err
	}
	call := c.Apply(types.ArrayType(c.Type(0), c.Args[0].Nullable()), expr.Function{Borrows: true, New: func(*expr.Env) expr.Kernel {
		var rows []int32
		return func(out *vector.Vector, args []*vector.Vector) error {
			rows = rows[:0]
			for i, count := range vector.Values[int32](args[1]) {
				if args[1].IsNull(i) {
					out.SetNull(i)
					continue
				}
				count, start := int(max(count, 0)), len(rows)
				if err := checkLength("array_repeat", out, uint64(count), start); err != nil {
					return err
				}
				out.Expect(4 * int64(start+count))
				rows = append(rows, make([]int32, count)...)
				vector.Fill(rows[start:], int32(i))
				setRange(out, i, start, len(rows))
			}
			gather(out.Kids[0], args[0], rows)
			return nil
		}
	}})
	call.Null = c.Args[1].Nullable()
	return call, nil
}

func insertAtEnd(c *builtin.Call, index int32) (expr.Expr, error) {
	c.Args = []expr.Expr{c.Args[0], expr.Int(index), c.Args[1]}
	return insert(c, false)
}

// insert binds (array, index, element). With legacy set, -1 is the place before the last element.
func insert(c *builtin.Call, legacy bool) (expr.Expr, error) {
	if err := require(c, types.KindArray, 0); err != nil {
		return nil, err
	}
	if !c.Type(1).IsIntegral() || c.Type(1) == types.LongType {
		return nil, c.WrongType(1, "INT")
	}
	if err := matchElement(c, 2, tightest); err != nil {
		return nil, err
	}
	kernel := eachRow([]int{0, 1}, func(out *vector.Vector, args []*vector.Vector, i int) error {
		from, to := args[0].Range(i)
		at := int(args[1].Int(i)) - 1 // the elements before the new one; beyond either end, the gap is padded
		switch {
		case at == -1:
			return errIndexZero()
		case at < 0 && legacy:
			at += to - from + 1
		case at < 0:
			at += to - from + 2
		}
		elements, start := out.Kids[0], out.Kids[0].Len
		split := from + min(max(at, 0), to-from)
		before, after := max(at-(to-from), 0), max(-at, 0)
		if err := checkLength("array_insert", out, uint64(to-from+before+after+1), start); err != nil {
			return err
		}
		elements.AppendRange(args[0].Kids[0], from, split)
		appendNulls(elements, before)
		elements.AppendRow(args[2], i)
		appendNulls(elements, after)
		elements.AppendRange(args[0].Kids[0], split, to)
		out.EndList(i, start)
		return nil
	})
	call := c.Apply(types.ArrayType(c.Type(2), true), expr.Function{Key: strconv.FormatBool(legacy), New: expr.Stateless(kernel)})
	call.Null = expr.AnyNullable(c.Args[:2]...)
	return call, nil
}

func appendNulls(v *vector.Vector, n int) {
	if n > 0 {
		at := v.Grow(n)
		vector.Fill(v.NullMask()[at:], true)
	}
}

// Concat binds concat for arguments of which one or more is an array.
func Concat(c *builtin.Call) (expr.Expr, error) {
	for i := range c.Args {
		if c.Type(i).Kind() != types.KindArray {
			return nil, c.Mismatch("DATA_DIFF_TYPES", "argument %d is %s, but another is an array", i+1, c.Type(i).SQL())
		}
	}
	t, err := c.Unify()
	if err != nil {
		return nil, err
	}
	return c.Apply(t, total(concatLists)), nil
}

func concatLists(out *vector.Vector, args []*vector.Vector) error {
	for i := range out.Len {
		start := out.Kids[0].Len
		for _, list := range args {
			from, to := list.Range(i)
			for k, kid := range out.Kids {
				kid.AppendRange(list.Kids[k], from, to)
			}
		}
		out.EndList(i, start)
	}
	return nil
}

// Reverse binds reverse for an array.
func Reverse(c *builtin.Call) expr.Expr {
	return c.Apply(c.Type(0), choosing(func(rows []int32, args []*vector.Vector, i int) []int32 {
		from, to := args[0].Range(i)
		for j := to - 1; j >= from; j-- {
			rows = append(rows, int32(j))
		}
		return rows
	}))
}

func bindFlatten(c *builtin.Call) (expr.Expr, error) {
	t := c.Type(0)
	if t.Kind() != types.KindArray || t.Element().Kind() != types.KindArray {
		return nil, c.WrongType(0, "an array of arrays")
	}
	call := c.Apply(t.Element(), expr.Function{Strict: true, New: flattening})
	call.Null = call.Null || t.ContainsNull()
	return call, nil
}

func flattening(*expr.Env) expr.Kernel {
	var rows []int32
	return func(out *vector.Vector, args []*vector.Vector) error {
		inner := args[0].Kids[0]
		rows = rows[:0]
		for i := range out.Len {
			if hasNull(args[0], i) {
				out.SetNull(i)
				continue
			}
			start, n := len(rows), 0
			for j, end := args[0].Range(i); j < end; j++ {
				n += length(inner, j)
			}
			if err := checkLength("flatten", out, uint64(n), start); err != nil {
				return err
			}
			for j, end := args[0].Range(i); j < end; j++ {
				from, to := inner.Range(j)
				rows = appendRange(rows, from, to)
			}
			setRange(out, i, start, len(rows))
		}
		gather(out.Kids[0], inner.Kids[0], rows)
		return nil
	}
}

func bindZip(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Array); err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(c.Args))
	for i := range fields {
		fields[i] = types.Field{Name: strconv.Itoa(i), Type: c.Type(i).Element(), Nullable: true}
		if i < len(c.Names) && c.Names[i] != "" {
			fields[i].Name = c.Names[i]
		}
	}
	return c.Apply(types.ArrayType(types.StructType(fields...), false), total(
		func(out *vector.Vector, args []*vector.Vector) error {
			structs := out.Kids[0]
			structs.Grow(len(zipSpans(out, args, nil)))
			var rows []int32
			for k, list := range args {
				rows = alignedRows(rows[:0], out, list)
				gather(structs.Kids[k], list.Kids[0], rows)
			}
			return nil
		})), nil
}

// zipSpans makes each row of out as long as the longest of the lists, and appends to owners the row of each element.
func zipSpans(out *vector.Vector, lists []*vector.Vector, owners []int32) []int32 {
	for i := range out.Len {
		longest, start := 0, len(owners)
		for _, list := range lists {
			longest = max(longest, length(list, i))
		}
		for range longest {
			owners = append(owners, int32(i))
		}
		setRange(out, i, start, len(owners))
	}
	return owners
}

// alignedRows appends, for each element of zipped, the element of list at the same place, or none.
func alignedRows(rows []int32, zipped, list *vector.Vector) []int32 {
	for i := range zipped.Len {
		from, to := list.Range(i)
		rows = appendRange(rows, from, to)
		for range length(zipped, i) - (to - from) {
			rows = append(rows, none)
		}
	}
	return rows
}

func bindSlice(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Array, builtin.Int); err != nil {
		return nil, err
	}
	call := c.Strict(c.Type(0), builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.BorrowKids(args[0].Kids...)
		from, to := args[0].Range(i)
		index, n := int(args[1].Int(i)), int(args[2].Int(i))
		start := from + index - 1
		switch {
		case index == 0:
			return types.Errorf("INVALID_PARAMETER_VALUE.START",
				"slice cannot start at 0: the first element is 1, and the last is -1")
		case n < 0:
			return types.Errorf("INVALID_PARAMETER_VALUE.LENGTH", "slice cannot take a length of %d", n)
		case index < 0:
			start = to + index
		}
		if from <= start && start < to {
			setRange(out, i, start, min(start+n, to))
		}
		return nil
	}))
	call.Fn.Borrows = true
	return call, nil
}
