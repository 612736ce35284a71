package text

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions that put strings together.
func init() {
	builtin.Register("collection",
		builtin.Func{Name: "concat", Params: "[value...]", Help: "The strings, binary values or arrays, one after another.", Bind: bindConcat},
		builtin.Func{Name: "reverse", Params: "value", Help: "The characters of a string, or the elements of an array, in reverse order.", Bind: bindReverse},
	)
	builtin.Register("string",
		builtin.Func{
			Name: "concat_ws", Params: "sep[, value...]",
			Help: "The strings, and those of arrays, with the separator between them; NULLs are left out.", Bind: bindConcatWS,
		},
		builtin.Func{Name: "elt", Params: "n, value...", Help: "Value number n, counted from 1.", Bind: bindElt},
	)
	builtin.Register("array",
		builtin.Func{
			Name: "array_join", Params: "array, delimiter[, nullReplacement]",
			Help: "The elements with the delimiter between them; NULLs are left out unless they have a replacement.", Bind: bindArrayJoin,
		},
	)
}

var stringArray = types.ArrayType(types.StringType, true)

// joinedType returns binary if the values all are, unless asString is set, and otherwise string.
func joinedType(values []expr.Expr, asString bool) types.DataType {
	if asString || len(values) == 0 || slices.ContainsFunc(values, func(e expr.Expr) bool { return e.Type() != types.BinaryType }) {
		return types.StringType
	}
	return types.BinaryType
}

func bindConcat(c *builtin.Call) (expr.Expr, error) {
	if slices.ContainsFunc(c.Args, func(e expr.Expr) bool { return e.Type().Kind() == types.KindArray }) {
		return collection.Concat(c)
	}
	t := joinedType(c.Args, conf.ConcatBinaryAsString.Get(c.Settings))
	if err := c.Expect(builtin.Is(t)); err != nil {
		return nil, err
	}
	var flat []expr.Expr // a || b || c copies each part once
	for _, arg := range c.Args {
		if inner, ok := arg.(*expr.Call); ok && inner.Fn.Name == "concat" {
			flat = append(flat, inner.Args...)
		} else {
			flat = append(flat, arg)
		}
	}
	c.Args = flat
	return c.Apply(t, expr.Function{Strict: true, Total: true, New: concatenating}), nil
}

func concatenating(*expr.Env) expr.Kernel {
	var parts []column
	return func(out *vector.Vector, args []*vector.Vector) error {
		parts = parts[:0]
		var size int64
		for _, arg := range args {
			parts, size = append(parts, open(arg)), size+arg.Reach(0, out.Len)
		}
		out.Expect(size)
		out.Bytes = slices.Grow(out.Bytes, int(size)+shortCopy)
		for i := range out.Len {
			dst := out.Bytes
			for k := range parts {
				dst = appendSpan(dst, parts[k].bytes, parts[k].spans[i])
			}
			out.EndBytes(i, dst)
		}
		return nil
	}
}

// shortCopy is the length up to which a string is moved as one block, which may run past its end.
const shortCopy = 16

// appendSpan adds a span of bytes to dst, which has room for it and for a shortCopy more.
func appendSpan(dst []byte, bytes string, span vector.Span) []byte {
	from := asBytes(bytes[span.Off:])
	if span.Len > shortCopy || len(from) < shortCopy {
		return append(dst, from[:span.Len]...)
	}
	*(*[shortCopy]byte)(dst[len(dst):][:shortCopy]) = [shortCopy]byte(from)
	return dst[:len(dst)+int(span.Len)]
}

func bindReverse(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0).Kind() == types.KindArray {
		return collection.Reverse(c), nil
	}
	return plain(types.StringType, mapping(func(dst []byte, s string) []byte {
		if dst = append(dst, s...); isASCII(s) {
			slices.Reverse(dst[len(dst)-len(s):])
			return dst
		}
		for end := len(dst); s != ""; {
			width := charWidth(s)
			end -= width
			copy(dst[end:], s[:width])
			s = s[width:]
		}
		return dst
	}), builtin.String)(c)
}

// joining returns a kernel that joins the parts that collect appends for row i, by the separator in an argument.
// Elements may share their bytes, so a result can be far larger than its input, and is measured first.
func joining(
	name string, separator int, collect func(parts []string, args []*vector.Vector, i int) []string,
) func(*expr.Env) expr.Kernel {
	return func(*expr.Env) expr.Kernel {
		var parts []string
		return growing(func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
			if args[separator].IsNull(i) {
				return nil, builtin.ErrNull
			}
			parts = collect(parts[:0], args, i)
			between, size := args[separator].Str(i), 0
			for _, part := range parts {
				size += len(between) + len(part)
			}
			if err := reserve(name, out, int64(size)); err != nil {
				return nil, err
			}
			dst := out.Bytes
			for k, part := range parts {
				if k > 0 {
					dst = append(dst, between...)
				}
				dst = append(dst, part...)
			}
			return dst, nil
		})
	}
}

func bindConcatWS(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, builtin.Is(stringArray).Or(builtin.String)); err != nil {
		return nil, err
	}
	call := c.Apply(types.StringType, expr.Function{New: joining("concat_ws", 0, presentStrings)})
	call.Null = c.Args[0].Nullable()
	return call, nil
}

// presentStrings appends the strings in and among the arguments after the first.
func presentStrings(parts []string, args []*vector.Vector, i int) []string {
	for _, values := range args[1:] {
		if values.IsNull(i) {
			continue
		}
		from, to := i, i+1
		if values.Layout == vector.List {
			from, to = values.Range(i)
			values = values.Kids[0]
		}
		for j := from; j < to; j++ {
			if !values.IsNull(j) {
				parts = append(parts, values.Str(j))
			}
		}
	}
	return parts
}

func bindArrayJoin(c *builtin.Call) (expr.Expr, error) {
	if err := c.ExpectAsIs(nil, builtin.String); err != nil {
		return nil, err
	}
	return typed(types.StringType, expr.Function{Strict: true, New: joining("array_join", 1, func(parts []string, args []*vector.Vector, i int) []string {
		for j, to := args[0].Range(i); j < to; j++ {
			if elements := args[0].Kids[0]; !elements.IsNull(j) {
				parts = append(parts, elements.Str(j))
			} else if len(args) == 3 {
				parts = append(parts, args[2].Str(i))
			}
		}
		return parts
	})}, builtin.Is(stringArray), nil)(c)
}

// bindElt makes a CASE, so that only the chosen value is evaluated.
func bindElt(c *builtin.Call) (expr.Expr, error) {
	t := joinedType(c.Args[1:], conf.EltOutputAsString.Get(c.Settings))
	if err := c.Expect(builtin.Int, builtin.Is(t)); err != nil {
		return nil, err
	}
	index, values, ansi := c.Args[0], c.Args[1:], c.ANSI()
	outOfRange := func(n int32) error {
		if ansi {
			return types.Errorf("INVALID_ARRAY_INDEX", "elt has %d values, so none with the number %d", len(values), n)
		}
		return builtin.ErrNull
	}
	fn := expr.Function{Key: strconv.Itoa(len(values)) + strconv.FormatBool(ansi), Total: !ansi}
	if expr.IsVolatile(index) { // It must be evaluated once.
		fn.New = expr.Stateless(appending(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
			switch n := builtin.Get[int32](args[0], i); {
			case args[0].IsNull(i):
			case n < 1 || int(n) >= len(args):
				return nil, outOfRange(n)
			case !args[n].IsNull(i):
				return append(dst, args[n].Str(i)...), nil
			}
			return nil, builtin.ErrNull
		}))
		return nullable(typed(t, fn, nil))(c)
	}
	var branches []expr.Expr
	for k, value := range values {
		branches = append(branches, expr.NewCompare(expr.Eq, index, expr.Int(int32(k+1))), value)
	}
	c.Args, fn.Strict = c.Args[:1], true
	fn.New = expr.Stateless(builtin.Lift1(func(n int32) (string, error) { return "", outOfRange(n) }))
	otherwise := c.Apply(t, fn)
	otherwise.Null = true
	return &expr.Case{Args: append(branches, otherwise)}, nil
}
