package text

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions that lengthen a string or replace parts of it.
func init() {
	builtin.Register("string",
		builtin.Func{Name: "lpad", Params: "str, len[, pad]", Help: "The string cut to len characters, or padded to that at its start.", Bind: padding(true)},
		builtin.Func{Name: "rpad", Params: "str, len[, pad]", Help: "The string cut to len characters, or padded to that at its end.", Bind: padding(false)},
		builtin.Func{
			Name: "repeat", Params: "str, n", Help: "The string, n times over.",
			Bind: typed(types.StringType, failing(growing(func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
				return repeat("repeat", out, out.Bytes, args[0].Str(i), args[1].Int(i))
			})), builtin.String, builtin.Int),
		},
		builtin.Func{
			Name: "space", Params: "n", Help: "A string of n spaces.",
			Bind: typed(types.StringType, failing(growing(func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
				return repeat("space", out, out.Bytes, " ", args[0].Int(i))
			})), builtin.Int),
		},
		builtin.Func{
			Name: "replace", Params: "str, search[, replacement]", Help: "The string with each occurrence of search replaced, or removed.",
			Bind: withDefault(2, expr.Str(""), "", typed(types.StringType, failing(growing(replace)), builtin.String)),
		},
		builtin.Func{
			Name: "translate", Params: "str, from, to", Swell: repairSwell,
			Help: "The string with each character of from replaced by that of to at the same place, or else removed.",
			Bind: plain(types.StringType, translating, builtin.String),
		},
		builtin.Func{
			Name: "overlay", Params: "str, replacement, pos[, len]", Help: "The string with the replacement in the place of len characters from pos, or of as many as it has.",
			Bind: withDefault(3, expr.Int(-1), "-1", bindOverlay),
		},
		builtin.Func{
			Name: "quote", Params: "str", Help: "The string in single quotes, with a backslash before each one inside it.",
			Bind: nullable(plain(types.StringType, builtin.Map1(func(s string) string { return "'" + strings.ReplaceAll(s, "'", `\'`) + "'" }), builtin.String)),
		},
		builtin.Func{
			Name: "mask", Params: "str[, upperChar[, lowerChar[, digitChar[, otherChar]]]]", Takes: builtin.NamedArguments,
			Help: "The string with X for capitals, x for small letters and n for digits, or the given characters; NULL leaves a kind as it is.", Bind: bindMask,
		},
	)
}

func repeat(name string, out *vector.Vector, dst []byte, s string, n int64) ([]byte, error) {
	size := int64(len(s)) * max(n, 0)
	if err := reserve(name, out, size); err != nil || size == 0 {
		return dst, err
	}
	start := len(dst)
	dst = slices.Grow(dst, int(size))[:start+int(size)]
	if len(s) == 1 && size <= 32 { // as in most padding
		vector.Fill(dst[start:], s[0])
		return dst, nil
	}
	for done := start + copy(dst[start:], s); done < len(dst); {
		done += copy(dst[done:], dst[start:done])
	}
	return dst, nil
}

func padding(atStart bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if c.Type(0) == types.BinaryType {
			c.Default(2, &expr.Literal{Value: vector.OfStrings(types.BinaryType, "\x00")}, "X'00'")
		}
		c.Default(2, expr.Str(" "), " ")
		t := joinedType([]expr.Expr{c.Args[0], c.Args[2]}, false)
		name, u := c.Name, unitsOf(t)
		return typed(t, failing(growing(func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
			s, n, pad := args[0].Str(i), int(args[1].Int(i)), args[2].Str(i)
			dst, missing := out.Bytes, n-u.count(s)
			if missing <= 0 || pad == "" {
				return append(dst, s[:u.skip(s, n)]...), nil
			}
			if !atStart {
				dst, s = append(dst, s...), ""
			}
			if len(pad) == 1 {
				dst, err := repeat(name, out, dst, pad, int64(missing))
				return append(dst, s...), err
			}
			dst, err := repeat(name, out, dst, pad, int64(missing/u.count(pad)))
			return append(append(dst, pad[:u.skip(pad, missing%u.count(pad))]...), s...), err
		})), builtin.Is(t), builtin.Int, builtin.Is(t))(c)
	}
}

func replace(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error) {
	dst, s, search, replacement := out.Bytes, args[0].Str(i), args[1].Str(i), args[2].Str(i)
	if search == "" {
		return append(dst, s...), nil
	}
	const small = 1 << 20 // not worth a pass to measure
	if int64(len(s))*int64(len(replacement)) > small {
		if err := reserve("replace", out, int64(strings.Count(s, search))*int64(len(replacement))); err != nil {
			return nil, err
		}
	}
	for {
		before, after, found := strings.Cut(s, search)
		if dst, s = append(dst, before...), after; !found {
			return dst, nil
		}
		dst = append(dst, replacement...)
	}
}

// translating looks bytes up in a table, if the characters to translate are the same for all rows and are ASCII.
func translating(out *vector.Vector, args []*vector.Vector) error {
	if out.Len == 0 || !args[1].Const || !args[2].Const || !isASCII(args[1].Str(0)) || !isASCII(args[2].Str(0)) {
		return appending(translate)(out, args)
	}
	var becomes, stays [256]byte
	for b := range becomes {
		becomes[b], stays[b] = byte(b), 1
	}
	from, to := args[1].Str(0), args[2].Str(0)
	for k := len(from) - 1; k >= 0; k-- { // The first mention counts.
		stays[from[k]] = 0
		if k < len(to) && to[k] != 0 {
			becomes[from[k]], stays[from[k]] = to[k], 1
		}
	}
	return mapping(func(dst []byte, s string) []byte {
		end := len(dst)
		dst = append(dst, validUTF8(s)...)
		for _, b := range dst[end:] {
			dst[end] = becomes[b]
			end += int(stays[b])
		}
		return dst[:end]
	})(out, args)
}

func translate(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
	from, to := args[1].Str(i), args[2].Str(i)
	if len(from) > 256 {
		return translateByMap(dst, args[0].Str(i), from, to), nil
	}
	for _, r := range args[0].Str(i) {
		if at := strings.IndexRune(from, r); at < 0 {
			dst = utf8.AppendRune(dst, r)
		} else if rest := to[skipChars(to, countChars(from[:at])):]; rest != "" && rest[0] != 0 { // Spark marks removal with U+0000.
			dst = append(dst, rest[:charWidth(rest)]...)
		}
	}
	return dst, nil
}

// translateByMap is translate for so many characters that searching them for each one would take too long.
func translateByMap(dst []byte, s, from, to string) []byte {
	replacements := map[rune]rune{}
	for _, r := range from {
		var replacement rune
		if to != "" {
			replacement, _ = utf8.DecodeRuneInString(to)
			to = to[charWidth(to):]
		}
		if _, known := replacements[r]; !known {
			replacements[r] = replacement
		}
	}
	for _, r := range s {
		if replacement, known := replacements[r]; !known {
			dst = utf8.AppendRune(dst, r)
		} else if replacement != 0 {
			dst = utf8.AppendRune(dst, replacement)
		}
	}
	return dst
}

func bindOverlay(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(stringOrBinary, stringOrBinary, builtin.Int); err != nil {
		return nil, err
	}
	u := unitsOf(c.Type(0))
	if u != unitsOf(c.Type(1)) {
		return nil, c.Mismatch("DATA_DIFF_TYPES", "the value and its replacement must both be strings or both be binary")
	}
	return c.Apply(c.Type(0), total(appending(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		s, replacement, pos, n := args[0].Str(i), args[1].Str(i), int(args[2].Int(i)), int(args[3].Int(i))
		if n < 0 {
			n = u.count(replacement)
		}
		from, to := u.substring(s, pos+n, math.MaxInt32)
		return append(append(append(dst, s[:u.skip(s, pos-1)]...), replacement...), s[from:to]...), nil
	}))), nil
}

func bindMask(c *builtin.Call) (expr.Expr, error) {
	for k, char := range []string{"X", "x", "n"} {
		c.Default(k+1, expr.Str(char), char)
	}
	c.Default(4, expr.Null(types.StringType), "NULL")
	if err := c.ExpectAsIs(builtin.String); err != nil {
		return nil, err
	}
	var masks [4]string // empty for a kind that stays as it is
	for k := range masks {
		char, err := c.MustConstant(k + 1)
		if err != nil {
			return nil, err
		}
		if !char.IsNull(0) {
			if masks[k] = string(char.BytesAt(0)); countChars(masks[k]) != 1 {
				return nil, c.Mismatch("INPUT_SIZE_NOT_ONE", "argument %d must be one character, or NULL", k+2)
			}
		}
	}
	c.Args = c.Args[:1]
	fn := total(mapping(func(dst []byte, s string) []byte {
		for _, r := range s {
			if mask := masks[maskKind(r)]; mask == "" {
				dst = utf8.AppendRune(dst, r)
			} else {
				for range utf16.RuneLen(r) {
					dst = append(dst, mask...)
				}
			}
		}
		return dst
	}))
	fn.Key = strings.Join(masks[:], "||")
	return nullable(typed(types.StringType, fn, nil))(c)
}

// maskKind tells capitals, small letters, digits and the rest apart. Spark looks at UTF-16 units, of which a surrogate is no letter.
func maskKind(r rune) int {
	switch {
	case utf16.RuneLen(r) > 1:
	case unicode.IsUpper(r):
		return 0
	case unicode.IsLower(r):
		return 1
	case unicode.IsDigit(r):
		return 2
	}
	return 3
}
