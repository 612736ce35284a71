package text

import (
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions that measure a string or return a part of it.
func init() {
	builtin.Register("string",
		builtin.Func{
			Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Params: "str",
			Help: "The characters of a string, or the bytes of a binary value.", Bind: plain(types.IntegerType, lengths, stringOrBinary),
		},
		builtin.Func{
			Name: "octet_length", Params: "str", Help: "The bytes of a string or a binary value.",
			Bind: typed(types.IntegerType, expr.Function{
				Strict: true, Total: true, Cheap: true, Borrows: true, New: expr.Stateless(byteLengths),
			}, stringOrBinary),
		},
		builtin.Func{
			Name: "bit_length", Params: "str", Help: "The bits of a string or a binary value.",
			Bind: plain(types.IntegerType, builtin.Map1(func(s string) int32 { return int32(8 * len(s)) }), stringOrBinary),
		},
		builtin.Func{
			Name: "substring", Aliases: []string{"substr"}, Params: "str, pos[, len]",
			Help: "Up to len characters, or bytes, from a position counted from 1, or from the end if negative.",
			Bind: withDefault(2, expr.Int(math.MaxInt32), "2147483647", partOf(substrings, stringOrBinary)),
		},
		builtin.Func{
			Name: "left", Params: "str, len", Help: "The first len characters, or bytes.",
			Bind: partOf(slicing(func(s string, args []*vector.Vector, i int) (from, to int) {
				return 0, unitsOf(args[0].Type).skip(s, int(args[1].Int(i)))
			}), stringOrBinary),
		},
		builtin.Func{
			Name: "right", Params: "str, len", Help: "The last len characters.",
			Bind: nullable(partOf(slicing(func(s string, args []*vector.Vector, i int) (from, to int) {
				return skipChars(s, countChars(s)-int(args[1].Int(i))), len(s)
			}), builtin.String)),
		},
		builtin.Func{
			Name: "substring_index", Params: "str, delim, count",
			Help: "What comes before occurrence number count of the delimiter, or after it if count is negative and so counts from the end.",
			Bind: plain(types.StringType, slicing(substringIndex), builtin.String, builtin.String, builtin.Int),
		},
		builtin.Func{Name: "trim", Params: "[chars, ]str", Help: "The string without spaces, or the given characters, at either end.", Bind: trim("BOTH")},
		builtin.Func{Name: "ltrim", Params: "[chars, ]str", Help: "The string without spaces, or the given characters, at its start.", Bind: trim("LEADING")},
		builtin.Func{Name: "rtrim", Params: "[chars, ]str", Help: "The string without spaces, or the given characters, at its end.", Bind: trim("TRAILING")},
		builtin.Func{
			Name: "btrim", Params: "str[, chars]", Help: "The string without spaces, or the given characters, at either end.",
			Bind: plain(types.StringType, trimming(true, true), builtin.String),
		},
	)
}

func lengths(out *vector.Vector, args []*vector.Vector) error {
	in, result := open(args[0]), vector.Values[int32](out)
	if in.units(unitsOf(args[0].Type)) == inBytes {
		return byteLengths(out, args)
	}
	for i := range result {
		result[i] = int32(countChars(in.at(i)))
	}
	return nil
}

func byteLengths(out *vector.Vector, args []*vector.Vector) error {
	result := vector.Values[int32](out)
	for i, span := range vector.Values[vector.Span](args[0])[:len(result)] {
		result[i] = int32(span.Len)
	}
	return nil
}

// partOf binds a function of a string and integers whose result has the string's type.
func partOf(k expr.Kernel, str builtin.Want) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := c.Expect(str, builtin.Int); err != nil {
			return nil, err
		}
		fn := total(k)
		fn.Cheap, fn.Borrows = true, true
		return c.Apply(c.Type(0), fn), nil
	}
}

// shortRow is the length up to which testing all of a batch for ASCII costs less than counting a part of each row.
const shortRow = 128

func substrings(out *vector.Vector, args []*vector.Vector) error {
	in, u, spans := open(args[0]), unitsOf(args[0].Type), vector.Values[vector.Span](out)
	positions, counts := vector.Values[int32](args[1]), vector.Values[int32](args[2])
	out.Borrow(args[0].Bytes)
	if last := len(spans) - 1; last > 0 && int(in.spans[last].Off+in.spans[last].Len)-int(in.spans[0].Off) <= shortRow*len(spans) {
		u = in.units(u)
	}
	for i := range spans {
		from, to := u.substring(in.at(i), int(positions[i]), int(counts[i]))
		spans[i] = in.part(i, from, to)
	}
	return nil
}

// substring returns the bytes that n units from pos cover. Units before the start count towards n.
func (u units) substring(s string, pos, n int) (from, to int) {
	switch {
	case pos > 1:
		from = u.skip(s, pos-1)
	case pos < 0:
		start := u.count(s) + pos
		from, n = u.skip(s, start), n+min(start, 0)
	}
	if n >= len(s)-from {
		return from, len(s)
	}
	return from, from + u.skip(s[from:], n)
}

// substringIndex lets occurrences overlap, as Spark does.
func substringIndex(s string, args []*vector.Vector, i int) (from, to int) {
	delimiter, count := args[1].Str(i), args[2].Int(i)
	if delimiter == "" || count == 0 {
		return 0, 0
	}
	if count > 0 {
		at := -1
		for range count {
			next := strings.Index(s[at+1:], delimiter)
			if next < 0 {
				return 0, len(s)
			}
			at += 1 + next
		}
		return 0, at
	}
	end := len(s) + 1
	for range -count {
		at := strings.LastIndex(s[:end-1], delimiter)
		if at < 0 {
			return 0, len(s)
		}
		end = at + len(delimiter)
	}
	return end, len(s)
}

func trim(side string) func(*builtin.Call) (expr.Expr, error) {
	bind := plain(types.StringType, trimming(side != "TRAILING", side != "LEADING"), builtin.String)
	return func(c *builtin.Call) (expr.Expr, error) {
		switch len(c.Args) {
		case 0:
			return nil, types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes 1 or 2 arguments, but got none", c.Name)
		case 2:
			c.Text = "TRIM(" + side + " " + c.Texts[0] + " FROM " + c.Texts[1] + ")"
			c.Args[0], c.Args[1] = c.Args[1], c.Args[0]
		}
		return bind(c)
	}
}

// trimming returns the kernel of (str[, chars]).
func trimming(start, end bool) expr.Kernel {
	return slicing(func(s string, args []*vector.Vector, i int) (from, to int) {
		chars := " "
		if len(args) == 2 {
			chars = args[1].Str(i)
		}
		if end {
			s = strings.TrimRight(s, chars)
		}
		if start {
			from = len(s) - len(strings.TrimLeft(s, chars))
		}
		return from, len(s)
	})
}
