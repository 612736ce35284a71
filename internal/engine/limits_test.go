package engine

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func nest(n int, before, inside, after string) string {
	return strings.Repeat(before, n) + inside + strings.Repeat(after, n)
}

func TestLongFlatSQLIsAnswered(t *testing.T) {
	e, _ := limited(t, "256m")
	for _, c := range [][2]string{
		{"5000", "SELECT count(*) FROM range(6000) WHERE " + chain(5000, "id = %[1]d", " OR ")},
		{"100000", "SELECT count(*) FROM range(200000) WHERE id IN (" + chain(100_000, "%[1]d", ",") + ")"},
		{"500500", "SELECT sum(n) FROM (" + chain(1000, "SELECT %[1]d AS n", " UNION ALL ") + ")"},
		{"100", "SELECT count(*) FROM range(100) t0 " + chain(29, "JOIN range(100) t%[1]d ON t%[1]d.id = t%[2]d.id", " ")},
		{"1000", "WITH c0 AS (SELECT 0 AS n), " + chain(1000, "c%[1]d AS (SELECT n + 1 AS n FROM c%[2]d)", ",") + " SELECT * FROM c1000"},
		{"xyd", "SELECT translate('abcd', 'aba' || repeat('_', 300) || 'c', 'xyz')"},
		// Written out, each of these would have 2^40 parts.
		{"1099511627776", "SELECT * FROM " + nest(40, "(SELECT n + n AS n FROM ", "(SELECT id AS n FROM range(2))", ")") + " WHERE n > 0"},
		{"0 NULL", "SELECT " + nest(40, "nullif(", "id", ", 1)") + " AS n FROM range(2)"},
	} {
		assert.Equal(t, c[0], ask(t, e, c[1]), "%.80s", c[1])
	}
}

func TestDeepOrExplodingSQLIsRefused(t *testing.T) {
	e, _ := limited(t, "256m")
	for _, c := range [][2]string{
		{"TOO_COMPLEX", "SELECT " + nest(100_000, "(", "1", ")")},
		{"TOO_COMPLEX", nest(100_000, "SELECT * FROM (", "SELECT 1", ")")},
		{"TOO_COMPLEX", "SELECT CAST(NULL AS " + nest(100_000, "ARRAY<", "INT", ">") + ")"},
		{"TOO_COMPLEX", "WITH c0 AS (SELECT 0), " + chain(40, "c%[1]d AS (FROM c%[2]d UNION ALL FROM c%[2]d)", ",") + " SELECT * FROM c40"},
		{"TOO_COMPLEX", "SELECT hash(n) FROM " + nest(40, "(SELECT struct(n, n AS m) AS n FROM ", "(SELECT id AS n FROM range(2))", ")")},
		{"TOO_COMPLEX", "WITH c0 AS (SELECT id AS n FROM range(2)), " + chain(30, "c%[1]d AS (SELECT "+nest(100, "array(", "n", ")")+" AS n FROM c%[2]d)", ",") + " FROM c30"},
		{"TOO_COMPLEX", "SELECT 1 IN (" + strings.Repeat("1,", 1_000_000) + "1)"},
		{"TOO_COMPLEX", "SELECT 1" + strings.Repeat("\n", 10_000_000)},
		{"TOO_COMPLEX", "SELECT * FROM VALUES " + chain(100, "(repeat('a', 30000000))", ",")},
		{"TOO_COMPLEX", "SELECT " + chain(100, "listagg('a', repeat('a', 30000000 + %[1]d))", ",")},
		{"UNABLE_TO_ACQUIRE_MEMORY", "SELECT count(*) FROM range(2000) a JOIN range(2000) b" +
			" ON repeat(string(a.id), 100000) = repeat(string(b.id), 100000)"},
		{"TOO_COMPLEX", "SELECT schema_of_csv(repeat(',', 20000000))"},
		{"COLLECTION_SIZE_LIMIT_EXCEEDED", "SELECT sequence(1, 9000000000000)"},
		{"UNABLE_TO_ACQUIRE_MEMORY", "SELECT listagg(string(id), repeat('x', 1000000)) FROM range(4000)"},
		{"EXCEED_LIMIT_LENGTH", "SELECT * FROM range(length(repeat('x', 1000000000)))"},
	} {
		assert.ErrorContains(t, refusal(t, e, c[1]), c[0], "%.80s", c[1])
	}
	assert.Equal(t, "1", ask(t, e, "SELECT 1"))
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAValueThatIsTooLargeIsRefusedBeforeItIsMade(t *testing.T) {
	e, _ := limited(t, "64m")
	for _, value := range []string{
		"repeat('x', 1000000000 + int(id))",
		"lpad(string(id), 100000000, 'x')",
		"replace(repeat('x', 20000 + int(id)), 'x', repeat('y', 20000))",
		"sequence(1, 10000000 + id)",
		"array_join(array_repeat(string(id), 1000), repeat('x', 500000))",
		"transform(sequence(1, 1000), x -> sequence(id, 100000 + x))",
		"aggregate(sequence(1, 40), string(id), (s, x) -> s || s)",
		"aggregate(sequence(1, 40), array(id), (a, x) -> concat(a, a))",
		"format_string('%900000000d', id)",
		"array_repeat(repeat('x', 1000000 + int(id)), 100000)",
		"regexp_extract_all(repeat('a ', 4000000 + int(id)), '(a)')",
		"regexp_replace(repeat('a', 100000 + int(id)), '.+', repeat('$0', 10000))",
		"to_json(array_repeat(named_struct(repeat('k', 10000), id), 1000000))",
	} {
		var err error
		bytes := allocatedBy(func() { err = refusal(t, e, "SELECT "+value+" FROM range(0, 2048, 1, 1)") })
		assert.ErrorContains(t, err, "gosql.memory.limit", "%.80s", value)
		assert.Less(t, bytes, uint64(600<<20), "%.80s", value) // garbage included
	}
}

// Each of these takes several times the limit if a whole batch is computed at once.
func TestABatchOfLargeValuesIsComputedInPieces(t *testing.T) {
	e, _ := limited(t, "16m")
	const rows, long = " FROM range(0, 2048, 1, 1)", "repeat('x', 40000 + int(id))"
	const lengths = "84016128" // 2048 * 40000 + 2047 * 2048 / 2
	for _, c := range [][2]string{
		{lengths, "SELECT sum(length(" + long + "))" + rows},
		{lengths, "SELECT sum(length(s)) FROM (SELECT " + long + " AS s" + rows + " DISTRIBUTE BY id)"},
		{lengths, "SELECT sum(length(s)) FROM (SELECT max(" + long + ") AS s" + rows + " GROUP BY id)"},
		{"1024", "SELECT count(*)" + rows + " WHERE length(" + long + ") % 2 = 0"},
		{"2048", "SELECT count(*)" + rows + " a JOIN range(40000, 50000) b ON length(repeat('x', 40000 + int(a.id))) = b.id"},
		{"42047", "SELECT length(s) FROM (SELECT id, " + long + " AS s" + rows + " ORDER BY s DESC LIMIT 1)"},
		{"10240000", "SELECT count(*) FROM (SELECT explode(sequence(id, id + 4999))" + rows + ")"},
		{"8388608", "SELECT sum(size(flatten(transform(a, x -> transform(a, y -> x * y)))))" +
			" FROM (SELECT sequence(id, id + 63) AS a" + rows + ")"},
		// The values are large only from the middle of the batch on.
		{"81920000", "SELECT sum(length(repeat('x', if(id < 1024, 0, 80000))))" + rows},
		{"12502500", "SELECT sum(size(l)) FROM (SELECT collect_list(id) OVER (ORDER BY id) AS l FROM range(5000))"},
		{"8002000", "SELECT sum(size(collected)) FROM (SELECT collect_list(id) OVER" +
			" (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS collected FROM range(4000))"},
		{"81920000", "SELECT sum(length(s)) FROM (SELECT nth_value(repeat('x', if(id = 0, 40000, 0)), 1)" +
			" OVER (ORDER BY id) AS s" + rows + ")"},
		{"300", "SELECT sum(n) FROM (SELECT approx_count_distinct(id, 0.003) AS n FROM range(300) GROUP BY id)"},
	} {
		assert.Equal(t, c[0], ask(t, e, c[1]), c[1])
	}
}

func TestAVolatileFunctionSeesEachRowOfACutBatchOnce(t *testing.T) {
	e, _ := limited(t, "16m")
	const numbered = "SELECT id, monotonically_increasing_id() + length(repeat('x', 40000 + int(id))) AS n FROM range(0, 2048, 1, 1)"
	assert.Equal(t, "2048", ask(t, e, "SELECT count_if(n = 2 * id + 40000) FROM ("+numbered+")"))
}

func TestOneLargeValueInManyRowsIsCopiedAFewRowsAtATime(t *testing.T) {
	e, _ := limited(t, "64m")
	const rows = "(SELECT s, explode(sequence(1, 200)) AS n FROM (SELECT repeat('x', 1000000 + int(id)) AS s FROM range(1)))"
	assert.Equal(t, "200000492", ask(t, e, "SELECT sum(length(s || n)) FROM "+rows))
}

func TestAPanicInATaskIsTheQuerysError(t *testing.T) {
	e, _ := limited(t, "64m")
	hook(t, e, func(int) { panic("a user's bug") })
	err := refusal(t, e, "SELECT hook(id) AS n FROM range(100000) ORDER BY n")
	assert.ErrorContains(t, err, "a user's bug")
	assert.ErrorContains(t, err, "limits_test.go")
	assert.Equal(t, "45", ask(t, e, "SELECT sum(id) FROM range(10)"))
}
