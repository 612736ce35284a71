package text

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/builtin/javaregex"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string",
		builtin.Func{
			Name: "split", Params: "str, regexp[, limit]",
			Help: "The parts between the matches of a regular expression; at most limit parts, if that is positive.", Bind: bindSplit,
		},
		builtin.Func{
			Name: "split_part", Params: "str, delimiter, partNum",
			Help: "One of the parts between the delimiters, counted from 1, or from the end if negative.",
			Bind: nullable(typed(types.StringType, failing(builtin.Lift3(splitPart)), builtin.String, builtin.String, builtin.Int)),
		},
	)
	builtin.Register("map", builtin.Func{
		Name: "str_to_map", Params: "text[, pairDelim[, keyValueDelim]]",
		Help: "A map from text such as a:1,b:2; both delimiters are regular expressions.", Bind: bindStrToMap,
	})
}

func bindSplit(c *builtin.Call) (expr.Expr, error) {
	c.Default(2, expr.Int(-1), "-1")
	if err := c.Expect(builtin.String, builtin.String, builtin.Int); err != nil {
		return nil, err
	}
	fn := expr.Function{Strict: true, New: splitting}
	if pattern, ok := c.Args[1].(*expr.Literal); ok {
		re, err := javaregex.Compile(pattern.Value.Str(0), nil)
		fn.Total = err == nil && re.Simple() != javaregex.Simple{}
	}
	return c.Apply(types.ArrayType(types.StringType, false), fn), nil
}

func splitting(env *expr.Env) expr.Kernel {
	patterns := newPatterns(env)
	var parts []vector.Span
	return func(out *vector.Vector, args []*vector.Vector) error {
		in, limits, lists := open(args[0]), vector.Values[int32](args[2]), vector.Values[vector.Span](out)
		parts = parts[:0]
		for i := range lists {
			var err error
			if i == 0 || !args[1].Const {
				if _, err = patterns.get(args[1].Str(i)); err != nil {
					return err
				}
			}
			start := len(parts)
			if parts, err = split(parts, in.at(i), in.spans[i].Off, patterns, int(limits[i])); err != nil {
				return err
			}
			lists[i] = vector.Span{Off: uint32(start), Len: uint32(len(parts) - start)}
		}
		out.Kids[0].Reset(len(parts))
		out.Kids[0].Borrow(args[0].Bytes)
		copy(vector.Values[vector.Span](out.Kids[0]), parts)
		return nil
	}
}

// split appends the parts of s, which lies at the given offset, by the pattern that was last used.
func split(
	parts []vector.Span, s string, offset uint32, pattern *lastUsed[*javaregex.Regexp], limit int,
) ([]vector.Span, error) {
	done, last := 0, len(parts)+limit-1 // no part is cut off once there are last; that never happens without a limit
	switch simple := pattern.value.Simple(); {
	case simple.Class != nil && limit <= 0:
		return splitAtClass(parts, s, offset, simple.Class, simple.Run), nil
	case pattern.text == "":
		for ; done < len(s) && done+charWidth(s[done:]) < len(s) && len(parts) != last; done += charWidth(s[done:]) {
			parts = append(parts, vector.Span{Off: offset + uint32(done), Len: uint32(charWidth(s[done:]))})
		}
	default:
		matches, err := pattern.value.Find(s, -1)
		if err != nil {
			return nil, err
		}
		for _, m := range matches {
			if m[1] > 0 && len(parts) != last { // An empty match at the start cuts nothing off.
				parts, done = append(parts, vector.Span{Off: offset + uint32(done), Len: uint32(m[0] - done)}), m[1]
			}
		}
	}
	return append(parts, vector.Span{Off: offset + uint32(done), Len: uint32(len(s) - done)}), nil
}

// splitAtClass has no branch on the data, since where words end is as good as
// random: it rewrites the current part at every byte, and moves on after a separator.
func splitAtClass(parts []vector.Span, s string, offset uint32, class *[256]bool, run bool) []vector.Span {
	const block = 1 << 10 // the bytes for which there is room at a time
	start, at, inRun, merge := offset, offset, uint32(0), uint32(kernel.Bit(run))
	for ; s != ""; s = s[min(block, len(s)):] {
		parts = slices.Grow(parts, block)
		room, n := (*[block]vector.Span)(parts[len(parts):len(parts)+block]), uint32(0)
		for _, b := range asBytes(s[:min(block, len(s))]) {
			separator := uint32(kernel.Bit(class[b]))
			room[n%block] = vector.Span{Off: start, Len: at - start}
			at++
			n += separator &^ inRun
			start += (at - start) & -separator
			inRun = separator & merge
		}
		parts = parts[:len(parts)+int(n)]
	}
	return append(parts, vector.Span{Off: start, Len: at - start})
}

func splitPart(s, delimiter string, n int32) (string, error) {
	switch {
	case n == 0:
		return "", types.Errorf("INVALID_INDEX_OF_ZERO", "split_part has no part 0: the first is 1, and the last is -1")
	case delimiter == "" && (n == 1 || n == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int32(strings.Count(s, delimiter)) + 2
	}
	for found := true; n > 1 && found; n-- {
		_, s, found = strings.Cut(s, delimiter)
	}
	if n < 1 {
		return "", nil
	}
	s, _, _ = strings.Cut(s, delimiter)
	return s, nil
}

func bindStrToMap(c *builtin.Call) (expr.Expr, error) {
	c.Default(1, expr.Str(","), ",")
	c.Default(2, expr.Str(":"), ":")
	if err := c.ExpectAsIs(builtin.String); err != nil {
		return nil, err
	}
	t := types.MapType(types.StringType, types.StringType, true)
	return collection.MakeMap(c, c.Apply(t, expr.Function{Strict: true, New: splittingEntries}))
}

func splittingEntries(env *expr.Env) expr.Kernel {
	between, within := newPatterns(env), newPatterns(env)
	var entries, halves []vector.Span
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) (err error) {
		if _, err = between.get(args[1].Str(i)); err != nil {
			return err
		}
		if _, err = within.get(args[2].Str(i)); err != nil {
			return err
		}
		s, start := args[0].Str(i), out.Kids[0].Len
		if entries, err = split(entries[:0], s, 0, between, -1); err != nil {
			return err
		}
		for _, entry := range entries {
			if halves, err = split(halves[:0], s[entry.Off:][:entry.Len], entry.Off, within, 2); err != nil {
				return err
			}
			for k, half := range halves {
				out.Kids[k].AppendStr(s[half.Off:][:half.Len])
			}
			if len(halves) == 1 {
				out.Kids[1].AppendNull()
			}
		}
		out.EndList(i, start)
		return nil
	})
}
