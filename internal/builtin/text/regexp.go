package text

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/javaregex"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("predicate", builtin.Func{
		Name: "rlike", Aliases: []string{"regexp", "regexp_like"}, Params: "str, regexp",
		Help: "Whether any part of the string matches a regular expression in Java's dialect.",
		Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Text = strings.ToUpper(c.Name) + "(" + strings.Join(c.Texts, ", ") + ")"
			return matching(types.BooleanType, rlike, builtin.String)(c)
		},
	})
	withIndex := builtin.Takes(builtin.String, builtin.String, builtin.Int)
	builtin.Register("string",
		builtin.Func{
			Name: "regexp_extract", Params: "str, regexp[, idx]", Help: "Group idx of the first match, or the empty string; group 0 is the whole match.",
			Bind: withDefault(2, expr.Int(1), "1", matching(types.StringType, extract, withIndex...)),
		},
		builtin.Func{
			Name: "regexp_extract_all", Params: "str, regexp[, idx]", Help: "An array of group idx of every match.",
			Bind: withDefault(2, expr.Int(1), "1", matching(stringArray, extractAll, withIndex...)),
		},
		builtin.Func{
			Name: "regexp_substr", Params: "str, regexp", Help: "The first match, or NULL if there is none or it is empty.",
			Bind: nullable(matching(types.StringType, firstMatch, builtin.String)),
		},
		builtin.Func{
			Name: "regexp_count", Params: "str, regexp", Help: "The number of matches.",
			Bind: matching(types.IntegerType, countMatches, builtin.String),
		},
		builtin.Func{
			Name: "regexp_instr", Params: "str, regexp[, idx]", Help: "The position of the first match, counted from 1, or else 0.",
			Bind: withDefault(2, expr.Int(0), "0", matching(types.IntegerType, matchPosition, withIndex...)),
		},
		builtin.Func{
			Name: "regexp_replace", Params: "str, regexp, replacement[, position]",
			Help: "The string with each match from the position on replaced; $1 in the replacement stands for group 1.", Bind: bindReplaceMatches,
		},
	)
}

// newPatterns returns a cache whose patterns, and the matches of those, are charged to a kernel.
func newPatterns(env *expr.Env) *lastUsed[*javaregex.Regexp] {
	c := &patternCache{watch: watcherOf(env)}
	return &lastUsed[*javaregex.Regexp]{make: c.compile}
}

// patternCache keeps patterns that take turns, as they do after a join with a table of them.
type patternCache struct {
	known map[string]*javaregex.Regexp
	bytes int64 // the most that each has held, added up
	watch javaregex.Watcher
}

func (c *patternCache) compile(text string) (*javaregex.Regexp, error) {
	const mostBytes, overhead = 2 << 20, 2 << 10
	re := c.known[text]
	if re != nil && c.bytes <= mostBytes {
		return re, nil
	}
	if c.bytes > mostBytes {
		c.known, c.bytes = nil, 0
	}
	var held int64
	re, err := javaregex.Compile(text, func(bytes int64) error {
		if bytes += overhead; bytes > held {
			c.bytes, held = c.bytes+bytes-held, bytes
		}
		return c.watch(c.bytes)
	})
	if err != nil {
		return nil, err
	}
	if c.known == nil {
		c.known = map[string]*javaregex.Regexp{}
	}
	c.known[text] = re
	return re, nil
}

func watcherOf(env *expr.Env) javaregex.Watcher {
	held := env.Scratch.NewAllowance()
	return func(bytes int64) error {
		held.Need(bytes)
		return env.Task.Checkpoint()
	}
}

// matchFunc writes row i of a function whose first arguments are the string s and the pattern re.
type matchFunc func(out *vector.Vector, args []*vector.Vector, i int, s string, re *javaregex.Regexp) error

func matching(returns types.DataType, f matchFunc, wants ...builtin.Want) func(*builtin.Call) (expr.Expr, error) {
	return typed(returns, expr.Function{Strict: true, New: func(env *expr.Env) expr.Kernel {
		patterns := newPatterns(env)
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			if i == 0 || !args[1].Const {
				if _, err := patterns.get(args[1].Str(i)); err != nil {
					return err
				}
			}
			if err := env.Task.Checkpoint(); err != nil {
				return err
			}
			return f(out, args, i, args[0].Str(i), patterns.value)
		})
	}}, wants...)
}

func rlike(out *vector.Vector, _ []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	found, err := re.Matches(s)
	builtin.Set(out, i, found)
	return err
}

// findGroup is Find, for a caller that will read a group, which must exist if anything matches.
func findGroup(re *javaregex.Regexp, s string, n, group int) ([]javaregex.Match, error) {
	matches, err := re.Find(s, n)
	if len(matches) > 0 && (group < 0 || group > re.Groups()) {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
			"the group index must be from 0 to %d, but is %d", re.Groups(), group)
	}
	return matches, err
}

func extract(out *vector.Vector, args []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	group := int(args[2].Int(i))
	matches, err := findGroup(re, s, 1, group)
	for _, m := range matches {
		out.SetStr(i, m.Group(s, group))
	}
	return err
}

func extractAll(out *vector.Vector, args []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	group, start := int(args[2].Int(i)), out.Kids[0].Len
	matches, err := findGroup(re, s, -1, group)
	for _, m := range matches {
		out.Kids[0].AppendStr(m.Group(s, group))
	}
	out.EndList(i, start)
	return err
}

func firstMatch(out *vector.Vector, _ []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	matches, err := re.Find(s, 1)
	if len(matches) == 0 || matches[0].Group(s, 0) == "" {
		out.SetNull(i)
	} else {
		out.SetStr(i, matches[0].Group(s, 0))
	}
	return err
}

func countMatches(out *vector.Vector, _ []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	matches, err := re.Find(s, -1)
	out.SetInt(i, int64(len(matches)))
	return err
}

// matchPosition counts in UTF-16 units, as Spark does here and in regexp_replace. Spark ignores the group index.
func matchPosition(out *vector.Vector, _ []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	matches, err := re.Find(s, 1)
	out.SetInt(i, 0)
	for _, m := range matches {
		out.SetInt(i, int64(countUnits(s[:m[0]])+1))
	}
	return err
}

func countUnits(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// skipUnits returns the bytes of the first n UTF-16 units of s, or of all if there are fewer.
func skipUnits(s string, n int) int {
	for at, r := range s {
		if n <= 0 {
			return at
		}
		n -= utf16.RuneLen(r)
	}
	return len(s)
}

func bindReplaceMatches(c *builtin.Call) (expr.Expr, error) {
	c.Default(3, expr.Int(1), "1")
	call, err := matching(types.StringType, replaceMatches, builtin.String, builtin.String, builtin.String, builtin.Int)(c)
	if err != nil {
		return nil, err
	}
	position, err := c.MustConstant(3)
	if err == nil && !position.IsNull(0) && position.Int(0) < 1 {
		err = c.Mismatch("VALUE_OUT_OF_RANGE", "the position must be 1 or more, but is %d", position.Int(0))
	}
	return call, err
}

func replaceMatches(out *vector.Vector, args []*vector.Vector, i int, s string, re *javaregex.Regexp) error {
	at := skipUnits(s, int(args[3].Int(i))-1)
	if at == len(s) && args[3].Int(i) > 1 {
		out.SetStr(i, s)
		return nil
	}
	matches, err := re.Find(s[at:], -1)
	size := javaregex.ReplacedSize(s, matches, args[2].Str(i))
	if err := cmp.Or(err, reserve("regexp_replace", out, size)); err != nil {
		return err
	}
	grown, err := re.Replace(append(out.Bytes, s[:at]...), s[at:], matches, args[2].Str(i))
	if err == nil {
		out.EndBytes(i, grown)
	}
	return err
}
