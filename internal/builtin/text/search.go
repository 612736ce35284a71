package text

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// The functions that look for one string in another, or compare two.
func init() {
	builtin.Register("string",
		builtin.Func{Name: "contains", Params: "str, part", Help: "Whether the string, or binary value, holds the part.", Bind: holds(contains)},
		builtin.Func{Name: "startswith", Params: "str, prefix", Help: "Whether the string, or binary value, starts with the prefix.", Bind: holds(eachPair(strings.HasPrefix))},
		builtin.Func{Name: "endswith", Params: "str, suffix", Help: "Whether the string, or binary value, ends with the suffix.", Bind: holds(eachPair(strings.HasSuffix))},
		builtin.Func{
			Name: "instr", Params: "str, substr", Help: "The position of the first occurrence, counted from 1, or else 0.",
			Bind: plain(types.IntegerType, positions, builtin.String),
		},
		builtin.Func{
			Name: "locate", Aliases: []string{"position"}, Params: "substr, str[, pos]",
			Help: "The position of the first occurrence from pos on, counted from 1, or else 0.", Bind: withDefault(2, expr.Int(1), "1", bindLocate),
		},
		builtin.Func{
			Name: "find_in_set", Params: "str, list", Help: "The place of the string in a list separated by commas, counted from 1, or else 0.",
			Bind: plain(types.IntegerType, builtin.Map2(findInSet), builtin.String),
		},
		builtin.Func{
			Name: "levenshtein", Params: "str1, str2[, threshold]", Swell: 16,
			Help: "The fewest characters to insert, delete or replace to turn one string into the other, or -1 if that is over the threshold.",
			Bind: typed(types.IntegerType, expr.Function{Strict: true, Total: true, New: editDistances}, builtin.String, builtin.String, builtin.Int),
		},
		builtin.Func{
			Name: "soundex", Params: "str", Help: "The Soundex code of a name, such as R163 for Robert.",
			Bind: plain(types.StringType, mapping(soundex), builtin.String),
		},
		builtin.Func{
			Name: "luhn_check", Params: "str", Help: "Whether the string is digits that end in the right Luhn check digit.",
			Bind: nullable(plain(types.BooleanType, builtin.Map1(passesLuhn), builtin.String)),
		},
	)
}

func eachPair(test func(s, part string) bool) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		whole, parts, result := open(args[0]), open(args[1]), vector.Values[bool](out)
		for i := range result {
			result[i] = test(whole.at(i), parts.at(i))
		}
		return nil
	}
}

func contains(out *vector.Vector, args []*vector.Vector) error {
	if !args[1].Const || out.Len == 0 {
		return eachPair(strings.Contains)(out, args)
	}
	markHolders(vector.Values[bool](out), open(args[0]), args[1].Str(0))
	return nil
}

func holds(k expr.Kernel) func(*builtin.Call) (expr.Expr, error) {
	fn := total(k)
	fn.Cheap = true
	return func(c *builtin.Call) (expr.Expr, error) {
		return typed(types.BooleanType, fn, builtin.Is(joinedType(c.Args, false)))(c)
	}
}

func bindLocate(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String, builtin.String, builtin.Int); err != nil {
		return nil, err
	}
	call := c.Apply(types.IntegerType, total(func(out *vector.Vector, args []*vector.Vector) error {
		if out.Len > 0 && args[2].Const && args[2].Int(0) == 1 {
			return positions(out, []*vector.Vector{args[1], args[0]})
		}
		return builtin.Map3(locate)(out, args)
	}))
	if c.Args[2].Nullable() { // As in Hive, a NULL position finds nothing.
		return expr.If(&expr.IsNull{Arg: c.Args[2]}, expr.Int(0), call), nil
	}
	return call, nil
}

// positions is the kernel of instr. Like markHolders, it searches the rows' buffer as a whole where it can.
func positions(out *vector.Vector, args []*vector.Vector) error {
	in, result := open(args[0]), vector.Values[int32](out)
	end, dense := in.extent()
	if !dense || !args[1].Const || args[1].Str(0) == "" {
		return builtin.Map2(func(s, part string) int32 { return locate(part, s, 1) })(out, args)
	}
	part, u := args[1].Str(0), in.units(inChars)
	clear(result)
	found := -1
	for i, span := range in.spans {
		from := int(span.Off)
		if found < from {
			if found = index(in.bytes[from:end], part) + from; found < from {
				break
			}
		}
		if found+len(part) <= from+int(span.Len) {
			result[i] = int32(u.count(in.bytes[from:found])) + 1
		}
	}
	return nil
}

func locate(part, s string, pos int32) int32 {
	switch {
	case pos < 1:
		return 0
	case part == "":
		return 1
	}
	rest := s
	if pos > 1 {
		rest = s[skipChars(s, int(pos)-1):]
	}
	if at := strings.Index(rest, part); at >= 0 {
		return pos + int32(countChars(rest[:at]))
	}
	return 0
}

func findInSet(s, list string) int32 {
	place := int32(0)
	for item := range strings.SplitSeq(list, ",") {
		if place++; item == s {
			return place
		}
	}
	return 0
}

func editDistances(env *expr.Env) expr.Kernel {
	var a, b []rune
	var row []int32
	var places [256]uint64
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		long, short := args[0].Str(i), args[1].Str(i)
		if len(args) == 2 && 0 < len(short) && len(short) <= 64 && isASCII(long) && isASCII(short) {
			out.SetInt(i, shortEditDistance(long, short, &places))
			return nil
		}
		a, b = appendRunes(a[:0], long), appendRunes(b[:0], short)
		row = append(row[:0], vector.Sequence(len(b)+1)...)
		limit := int64(len(a) + len(b))
		if len(args) == 3 {
			limit = args[2].Int(i)
		}
		for _, x := range a {
			if len(b) > 64 {
				if err := env.Task.Checkpoint(); err != nil {
					return err
				}
			}
			diagonal := row[0]
			row[0]++
			for j, y := range b {
				diagonal, row[j+1] = row[j+1], min(diagonal+int32(kernel.Bit(x != y)), row[j]+1, row[j+1]+1)
			}
			if len(args) == 3 && int64(slices.Min(row)) > limit {
				break
			}
		}
		if out.SetInt(i, int64(row[len(b)])); out.Int(i) > limit {
			out.SetInt(i, -1)
		}
		return nil
	})
}

// shortEditDistance is Myers' algorithm, for a string of 1 to 64 bytes and any other. A column of the table
// of distances is two words, of the rows at which it rises and falls. Places is zero before and after.
func shortEditDistance(long, short string, places *[256]uint64) int64 {
	for k := range len(short) {
		places[short[k]] |= 1 << k
	}
	distance, last := int64(len(short)), (len(short)-1)&63
	rises, falls := ^uint64(0), uint64(0)
	for _, b := range asBytes(long) {
		matches := places[b] | falls
		level := ((matches&rises + rises) ^ rises) | matches // where the diagonal does not grow
		grows, shrinks := falls|^(level|rises), level&rises  // from the column before
		distance += int64(grows>>last&1) - int64(shrinks>>last&1)
		grows = grows<<1 | 1
		rises, falls = shrinks<<1|^(level|grows), level&grows
	}
	for _, b := range asBytes(short) {
		places[b] = 0
	}
	return distance
}

func appendRunes(dst []rune, s string) []rune {
	for _, r := range s {
		dst = append(dst, r)
	}
	return dst
}

func soundex(dst []byte, s string) []byte {
	const codes = "0123012-02245501262301-202" // for A to Z; 0 is a vowel, and H and W do not part equal codes
	letter := func(b byte) byte { return b&^('a'-'A') - 'A' }
	if s == "" || letter(s[0]) >= 26 {
		return append(dst, s...)
	}
	result, n, last := [4]byte{'A' + letter(s[0]), '0', '0', '0'}, 1, codes[letter(s[0])]
	for i := 1; i < len(s) && n < len(result); i++ {
		code := byte('0')
		if letter(s[i]) < 26 {
			code = codes[letter(s[i])]
		}
		if code == '-' {
			continue
		}
		if code != '0' && code != last {
			result[n] = code
			n++
		}
		last = code
	}
	return append(dst, result[:]...)
}

func passesLuhn(s string) bool {
	sum := 0
	for i := range len(s) {
		digit := int(s[i] - '0')
		if digit > 9 {
			return false
		}
		if (len(s)-i)%2 == 0 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return s != "" && sum%10 == 0
}
