package library_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// argument is a value to call functions with.
type argument struct {
	name  string
	value *vector.Vector // one row
}

// kind is the arguments of one type: some that are harmless, and some that can make a function take much memory.
type kind struct{ small, swelling []argument }

// call is a function with a choice of arguments.
type call struct {
	name string
	args []argument
}

func (c call) String() string {
	names := make([]string, len(c.args))
	for i, arg := range c.args {
		names[i] = arg.name
	}
	return c.name + "(" + strings.Join(names, ", ") + ")"
}

// texts returns strings of about size bytes, of the shapes that functions take apart or escape.
func texts(size int) []argument {
	shapes := [][3]string{
		{"", "a", ""}, {"", "a ", ""}, {"", "1", ""}, {"", "a,", ""}, {"", "a:b,", ""}, {"", "\x01", ""}, {"", "\xff", ""},
		{"", "ΐİ", ""}, {"", "%41", ""}, {"", "%1$s", ""}, {"", "$0", ""}, {"", "_", ""}, {"", "(a)", ""}, {"", "y ", ""},
		{"", "A. ", ""}, {"", "9", ""}, {"http://a/?", "a=1&", ""}, {"[", "1,", "1]"}, {"[", "{},", "{}]"},
		{"[", "[],", "[]]"}, {"[", `{"a":1},`, "{}]"}, {"[", "1e99,", "1]"}, {"$", "[0]", ""}, {"$", ".a", ""},
		{"<a>", "<b/>", "</a>"}, {"<a>", "<b>1</b>", "</a>"}, {"", "1+", "1"}, {"", "b|", "b"},
	}
	var list []argument
	for _, s := range shapes {
		text := s[0] + strings.Repeat(s[1], size/len(s[1])) + s[2]
		list = append(list, argument{fmt.Sprintf("%q", s[0]+s[1]+"…"), vector.OfStrings(types.StringType, text)})
	}
	var object strings.Builder
	for i := 0; object.Len() < size; i++ {
		fmt.Fprintf(&object, `,"%x":1`, i)
	}
	return append(list, argument{"wide object", vector.OfStrings(types.StringType, "{"+object.String()[1:]+"}")})
}

// kinds returns arguments of the types that functions take. The swelling ones have about size bytes, or are large counts.
func kinds(t *testing.T, q *builtin.QueryContext, size int) []kind {
	t.Helper()
	of := func(name string, args ...expr.Expr) expr.Expr {
		e, err := q.Build(name, args...)
		require.NoError(t, err)
		return e
	}
	named := func(name string, e expr.Expr) argument {
		value, err := eval.ConstantWithin(t.Context(), e, 1<<32)
		require.NoError(t, err, name)
		return argument{name, value}
	}
	only := func(e expr.Expr) []argument { return []argument{named(e.String(), e)} }
	both := func(make func(n int32) expr.Expr, name string, elementBytes int) kind {
		return kind{[]argument{named("small "+name, make(2))}, []argument{named(name, make(int32(size/elementBytes)))}}
	}
	upTo := func(n int32) expr.Expr { return of("sequence", expr.Int(1), expr.Int(n)) }
	times := func(element expr.Expr) func(int32) expr.Expr {
		return func(n int32) expr.Expr { return of("array_repeat", element, expr.Int(n)) }
	}

	text, binary := kind{swelling: texts(size)}, kind{}
	for _, s := range []string{
		"a", "", " ", ",", "(a)", "(?=(a))", "a*?", "$", "$[*]", "//b", "utf-16", "y", "9", "%s", "%99999999s", "QUERY",
		"array<int>", "array<struct<a:int,b:int,c:int,d:int,e:int,f:int,g:int,h:int>>", "map<string,int>", "a int, b int",
		"variant", "0123456789abcdef", "UTC",
	} {
		text.small = append(text.small, argument{fmt.Sprintf("%q", s), expr.Str(s).Value})
	}
	asBinary := func(list []argument) (converted []argument) {
		for _, arg := range list {
			converted = append(converted, argument{arg.name + "::binary", vector.OfStrings(types.BinaryType, arg.value.Str(0))})
		}
		return converted
	}
	binary.small, binary.swelling = asBinary([]argument{text.small[0], text.small[21]}), asBinary(text.swelling[:8])
	document := func(n int32) expr.Expr {
		return of("parse_json", expr.Str("["+strings.Repeat(`{"`+strings.Repeat("k", 200)+`":1},`, int(n))+"1]"))
	}
	moment := func(micros int64) expr.Expr { return expr.Value(types.TimestampType, micros) }
	return []kind{
		text, binary,
		{slices.Concat(only(expr.Int(1)), only(expr.Int(2)), only(expr.Int(16))),
			slices.Concat(only(expr.Int(int32(size/2))), only(expr.Int(100_000_000)), only(expr.Int(-100_000_000)))},
		{only(expr.Long(1)), slices.Concat(only(expr.Long(int64(size/2))), only(expr.Long(1<<40)))},
		{only(expr.Value(types.DoubleType, 0.5)),
			slices.Concat(only(expr.Value(types.DoubleType, 1e308)), only(expr.Value(types.DoubleType, 1e-5)))},
		{only(moment(0)), only(moment(1 << 57))},
		{small: only(expr.Bool(true))},
		both(upTo, "integers", 8),
		both(times(expr.Str("a")), "strings", 13),
		both(times(expr.Bool(true)), "flags", 5),
		both(times(upTo(1)), "arrays", 20),
		both(times(of("struct", expr.Int(1), expr.Str("a"))), "structs", 17),
		both(func(n int32) expr.Expr { return of("map_from_arrays", upTo(n), upTo(n)) }, "map", 12),
		both(func(n int32) expr.Expr { return of("struct", upTo(n)) }, "struct", 8),
		both(func(n int32) expr.Expr {
			return times(of("named_struct", expr.Str(strings.Repeat("k", 200)), expr.Bool(true)))(n)
		}, "long names", 5),
		both(document, "variant", 10),
	}
}

// signatures returns the lists of kinds that a function takes with the fewest casts, for each number of arguments.
func signatures(q *builtin.QueryContext, f *builtin.Func, all []kind) (found [][]kind) {
	params := f.Parameters()
	most := len(params)
	if most > 0 && params[most-1].Repeated {
		most = max(most, 3)
	}
	for n := 1; n <= most; n++ {
		var best [][]kind
		fewest := n + 1
		for _, signature := range candidates(all, n) {
			casts, ok := countCasts(q, f.Name, signature)
			if ok && casts < fewest {
				best, fewest = nil, casts
			}
			if ok && casts == fewest {
				best = append(best, signature)
			}
		}
		found = append(found, best...)
	}
	return found
}

// candidates returns lists of n kinds. From the third on, they are like the one before, or of the first few kinds.
func candidates(all []kind, n int) [][]kind {
	if n == 0 {
		return [][]kind{nil}
	}
	var longer [][]kind
	for _, start := range candidates(all, n-1) {
		choices := all
		if n == 3 {
			choices = append(slices.Clip(all[:5]), start[1])
		} else if n > 3 {
			choices = []kind{start[n-2], all[2]}
		}
		for _, k := range choices {
			longer = append(longer, append(slices.Clip(start), k))
		}
	}
	return longer
}

// countCasts binds a function to small arguments. A string may have to be a schema or a format, so several are tried.
func countCasts(q *builtin.QueryContext, name string, signature []kind) (casts int, ok bool) {
	for _, choice := range []int{0, 12, 16, 19} {
		args := make([]expr.Expr, len(signature))
		for i, k := range signature {
			args[i] = &expr.Literal{Value: k.small[choice%len(k.small)].value}
		}
		bound, err := q.Build(name, args...)
		if err != nil && strings.Contains(err.Error(), "UNEXPECTED_INPUT_TYPE") {
			break
		} else if err != nil {
			continue
		}
		expr.Walk(bound, func(e expr.Expr) bool {
			if c, ok := e.(*expr.Call); ok && c.Fn.Name == "cast" && e != bound && slices.Contains(args, c.Args[0]) {
				casts++
			}
			return true
		})
		return casts, true
	}
	return 0, false
}

// swellingCalls returns up to count different calls of a function, in each of which one or two arguments swell.
func swellingCalls(q *builtin.QueryContext, name string, signatures [][]kind, count int) (calls []call) {
	random, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for try := 0; len(signatures) > 0 && try < 20*count && len(calls) < count; try++ {
		signature := signatures[random.IntN(len(signatures))]
		first, second := random.IntN(len(signature)), random.IntN(3*len(signature))
		c := call{name: name}
		for i, k := range signature {
			choices := k.small
			if (i == first || i == second) && k.swelling != nil {
				choices = k.swelling
			}
			c.args = append(c.args, choices[random.IntN(len(choices))])
		}
		if seen[c.String()] {
			continue
		}
		seen[c.String()] = true
		if bound, _, _ := c.bind(q, 1); bound != nil {
			calls = append(calls, c)
		}
	}
	return calls
}
