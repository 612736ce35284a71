package text

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func randomText(r *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(most + 1) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestIndexAgreesWithStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		s, part := randomText(r, 300, "a", "b", "c", "dddddddd"), "a"+randomText(r, 7, "a", "b", "c")
		require.Equal(t, strings.Index(s, part), index(s, part), "%q in %q", part, s)
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 1000 {
		rows := vector.New(types.StringType)
		for range 40 {
			rows.AppendStr(randomText(r, 8, "a", "b", "é"))
		}
		if round%3 == 0 { // out of order, and with gaps
			picked := vector.New(types.StringType)
			picked.Gather(rows, []int32{30, 2, 2, 17})
			rows = picked
		}
		pattern := randomText(r, 6, "a", "b", "é", "%", "%", "_")
		like, err := compileLike(pattern, `\`)
		require.NoError(t, err)
		want := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		got := make([]bool, rows.Len)
		like.matchAll(got, open(rows))
		for i := range got {
			require.Equal(t, want.MatchString(rows.Str(i)), got[i], "%q LIKE %q", rows.Str(i), pattern)
		}
	}
}

func TestSplitAtClassAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	class := &[256]bool{' ': true, ',': true}
	for range 200 {
		s := randomText(r, 2500, "a", "é", " ", ",")
		for pattern, run := range map[string]bool{"[ ,]": false, "[ ,]+": true} {
			var got []string
			for _, part := range splitAtClass(nil, s, 5, class, run) {
				got = append(got, s[part.Off-5:][:part.Len])
			}
			require.Equal(t, regexp.MustCompile(pattern).Split(s, -1), got)
		}
	}
}

func TestHotKernelsDoNotAllocate(t *testing.T) {
	column := expr.NewColumn("s", types.StringType, false)
	batch := vector.NewBatch([]types.DataType{types.StringType})
	for batch.Len = 0; batch.Len < 100; batch.Len++ {
		batch.Cols[0].AppendStr(" carefully special packages, final requests ")
	}
	for name, rest := range map[string][]expr.Expr{
		"like": {expr.Str("%special%requests%")}, "split": {expr.Str(`\s+`)}, "substring": {expr.Int(2), expr.Int(3)},
		"concat": {column}, "trim": nil, "upper": nil, "length": nil,
	} {
		e, err := (&builtin.QueryContext{Context: t.Context()}).Build(name, append([]expr.Expr{column}, rest...)...)
		require.NoError(t, err)
		assert.False(t, expr.CanFail(e), name)
		program := eval.New([]expr.Expr{e}, []*expr.Column{column}, &expr.Task{Context: t.Context()})
		assert.Zero(t, testing.AllocsPerRun(5, func() { _, err = program.Run(batch) }), name)
		require.NoError(t, err)
	}
}

func TestValuesPastTheLimitAreRefused(t *testing.T) {
	const huge = 2_000_000_000
	long, q := expr.Str(strings.Repeat("a", 1<<16)), &builtin.QueryContext{Context: t.Context()}
	many, err := q.Build("array_repeat", long, expr.Int(1<<15))
	require.NoError(t, err)
	for name, args := range map[string][]expr.Expr{
		"repeat": {expr.Str("ab"), expr.Int(huge)}, "space": {expr.Int(huge)},
		"lpad": {expr.Str("a"), expr.Int(huge)}, "rpad": {expr.Str("a"), expr.Int(huge), expr.Str("é")},
		"replace": {long, expr.Str("a"), long}, "regexp_replace": {long, expr.Str("a"), long},
		"array_join": {many, long}, "concat_ws": {long, many},
		"format_string": {expr.Str("%2000000000s"), expr.Str("a")},
	} {
		e, err := q.Build(name, args...)
		require.NoError(t, err)
		_, err = eval.Constant(t.Context(), e)
		assert.ErrorContains(t, err, "EXCEED_LIMIT_LENGTH", name)
	}
}

// results runs a kernel on rows of strings and then on constants.
func results(t *testing.T, k expr.Kernel, result types.DataType, rows *vector.Vector, constants ...*vector.Vector) *vector.Vector {
	t.Helper()
	out, args := vector.Make(result, rows.Len), []*vector.Vector{rows}
	for _, constant := range constants {
		repeated := vector.New(constant.Type)
		repeated.Repeat(constant, 0, rows.Len)
		args = append(args, repeated)
	}
	require.NoError(t, k(out, args))
	return out
}

func TestShortcutsForASCIIAgreeWithTheGeneralWays(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	distances := editDistances(&expr.Env{Task: &expr.Task{Context: t.Context()}})
	for range 200 {
		rows := vector.New(types.StringType)
		for range 20 {
			rows.AppendStr(randomText(r, 80, "a", "b", "c") + randomText(r, 1, "", "", "é", "\xff"))
		}
		other := vector.OfStrings(types.StringType, randomText(r, 66, "a", "b", "c"))
		require.Equal(t, results(t, distances, types.IntegerType, rows, other, vector.Of[int32](types.IntegerType, 1000)).Data,
			results(t, distances, types.IntegerType, rows, other).Data)

		part := vector.OfStrings(types.StringType, randomText(r, 5, "a", "b", "é"))
		for i, got := range vector.Values[int32](results(t, positions, types.IntegerType, rows, part)) {
			require.Equal(t, locate(part.Str(0), rows.Str(i), 1), got)
		}

		from := vector.OfStrings(types.StringType, randomText(r, 4, "a", "b", "c"))
		to := vector.OfStrings(types.StringType, randomText(r, 4, "x", "a", "\x00"))
		want, got := results(t, appending(translate), types.StringType, rows, from, to), results(t, translating, types.StringType, rows, from, to)
		require.Equal(t, string(want.Bytes), string(got.Bytes))
		require.Equal(t, want.Data, got.Data)
	}
}

func TestPlainFormatsAgreeWithTheGeneralWays(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	taken := 0
	for range 10_000 {
		n, decimals := (r.Int64N(2e15)-1e15)>>r.IntN(52), r.IntN(5)
		v := []*vector.Vector{
			vector.Of(types.LongType, n), vector.Of(types.DecimalType(18, 3), n), vector.Of(types.DoubleType, float64(n)/1000),
		}[r.IntN(3)]
		if got, ok := appendGrouped(nil, v, 0, decimals); ok {
			taken++
			require.Equal(t, withDecimals(decimals).format(v, 0), string(got))
		}
		directives, err := parseFormat([]string{"%d", "%07d", "%.0f", "%.2f", "%f"}[r.IntN(5)])
		require.NoError(t, err)
		if got, ok := directives[0].appendPlain(nil, []*vector.Vector{nil, v}, 0); ok {
			taken++
			want, err := directives[0].format([]*vector.Vector{nil, v}, 0)
			require.NoError(t, err)
			require.Equal(t, want, string(got))
		}
	}
	assert.Greater(t, taken, 10_000)
}
