package mysql_test

import (
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func newEngine(t *testing.T) *engine.Engine {
	t.Helper()
	e, err := engine.New(engine.Options{Master: "local[1]"})
	require.NoError(t, err)
	t.Cleanup(e.Stop)
	run(t, e, "SET gosql.sql.dialect=mysql")
	run(t, e, "SET spark.sql.session.timeZone=UTC")
	return e
}

// run returns the column names, and then the rows.
func run(t *testing.T, e *engine.Engine, sql string, args ...syntax.Expr) [][]string {
	t.Helper()
	frame, err := e.SQL(t.Context(), sql, engine.Args{Positional: args})
	require.NoError(t, err, sql)
	schema, err := frame.Schema(t.Context())
	require.NoError(t, err, sql)
	rows := [][]string{schema.Names()}
	require.NoError(t, frame.Run(t.Context(), func(b *vector.Batch) error {
		for _, i := range b.Live() {
			var row []string
			for _, column := range b.Cols {
				row = append(row, cast.Text(column, int(i), cast.AsHive, e.Settings().Current()))
			}
			rows = append(rows, row)
		}
		return nil
	}), sql)
	return rows
}

// asMariaDB returns want if got is the same value in Spark's type: a boolean
// for 0 or 1, or a number that MariaDB rounds or pads.
func asMariaDB(got, want string) string {
	if got == "true" && want == "1" || got == "false" && want == "0" {
		return want
	}
	g, err1 := strconv.ParseFloat(got, 64)
	w, err2 := strconv.ParseFloat(want, 64)
	if err1 == nil && err2 == nil && strings.Contains(got+want, ".") && math.Abs(g-w) <= 0.00005 {
		return want
	}
	return got
}

// The answers are MariaDB's, recorded by testdata/record.sh.
func TestAnswersAreMariaDBs(t *testing.T) {
	text, err := os.ReadFile("testdata/answers.txt")
	require.NoError(t, err)
	e := newEngine(t)
	for n, block := range strings.Split("\n"+strings.TrimSuffix(string(text), "\n"), "\n> ")[1:] {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			lines := strings.Split(block, "\n")
			got, want := run(t, e, lines[0]), lines[1:]
			if len(want) == 0 {
				require.NotRegexp(t, "^[(]?(SELECT|WITH)", lines[0], "a query needs an answer")
				return
			}
			require.Len(t, got, len(want), lines[0])
			for i, row := range got {
				cells := strings.Split(want[i], "\t")
				for k := range min(len(row), len(cells)) {
					row[k] = asMariaDB(row[k], cells[k])
				}
				assert.Equal(t, want[i], strings.Join(row, "\t"), lines[0])
			}
		})
	}
}

// These follow MySQL 8's manual, where MariaDB lacks the syntax or answers in another shape.
func TestBeyondMariaDB(t *testing.T) {
	e := newEngine(t)
	run(t, e, `CREATE TABLE docs (day DATE, doc JSON)`)
	run(t, e, `INSERT INTO docs VALUES ('2020-01-01', '{"a": ["x"]}'), ('2020-01-02', '{}'), ('2020-01-09', NULL)`)
	run(t, e, `CREATE TABLE dogs_2 LIKE docs`)
	assert.Equal(t, "NULL", run(t, e, "SELECT LOCATE('l', 'hello', NULL)")[1][0])
	assert.Equal(t, [][]string{{"1"}, {"2"}, {"1"}},
		run(t, e, "SELECT COUNT(*) OVER (ORDER BY day RANGE INTERVAL 1 DAY PRECEDING) FROM docs ORDER BY day")[1:])
	assert.Equal(t, [][]string{{"column_0", "column_1"}, {"1", "2"}}, run(t, e, "VALUES ROW(1, 2)"))
	assert.Equal(t, [][]string{{"day", "doc"}, {"2020-01-09", "NULL"}}, run(t, e, "TABLE docs ORDER BY day DESC LIMIT 1"))
	assert.Equal(t, [][]string{{"default", "dogs_2", "false"}}, run(t, e, `SHOW TABLES LIKE 'do_s\_%'`)[1:])
	assert.Equal(t, []string{"day", "date"}, run(t, e, "DESCRIBE docs")[1][:2])

	number := func(text string) syntax.Expr { return &syntax.Literal{Kind: syntax.IntegerLiteral, Text: text} }
	assert.Equal(t, [][]string{{"7", "?", "2020-01-09"}},
		run(t, e, "SELECT ?, '?', day FROM docs ORDER BY day LIMIT ?, ?", number("7"), number("2"), number("1"))[1:])

	run(t, e, "SET time_zone = '+08:00'")
	assert.Equal(t, "1970-01-01 08:00:00", run(t, e, "SELECT FROM_UNIXTIME(0)")[1][0])
	run(t, e, "CREATE VIEW v AS SELECT 1 || 0 AS either")
	run(t, e, "SET gosql.sql.dialect=spark")
	assert.Equal(t, []string{"true", "10"}, run(t, e, "SELECT either, 1 || 0 FROM v")[1])
}

// The answers are those of MySQL 8.4.
func TestUpdateAndDelete(t *testing.T) {
	e := newEngine(t)
	run(t, e, "CREATE TABLE t (id INT, n INT, day DATE)")
	run(t, e, "INSERT INTO t (id, n) VALUES (0, 5), (1, 10), (2, 20), (3, 30)")
	run(t, e, "UPDATE t AS x SET x.day = '2024-01-31', id = n, n = n > 10 WHERE x.id")
	run(t, e, "WITH gone AS (SELECT 20 AS id) DELETE FROM t WHERE id IN (SELECT id FROM gone)")
	assert.Equal(t, [][]string{{"id", "n", "day"}, {"0", "5", "NULL"}, {"10", "0", "2024-01-31"}, {"30", "1", "2024-01-31"}},
		run(t, e, "SELECT * FROM t ORDER BY id"))
	run(t, e, "DELETE FROM t")
	assert.Len(t, run(t, e, "SELECT * FROM t"), 1)
}

func TestAFractionIsRoundedIntoAnIntegerColumn(t *testing.T) {
	e := newEngine(t)
	run(t, e, "CREATE TABLE t (a INT, b BIGINT)")
	run(t, e, "INSERT INTO t VALUES (2.6, -2.5), (4.4, NULL)")
	assert.Equal(t, [][]string{{"3", "-3"}, {"4", "NULL"}}, run(t, e, "SELECT * FROM t ORDER BY a")[1:])
	run(t, e, "UPDATE t SET b = a * 1.2, a = a / 2")
	assert.Equal(t, [][]string{{"2", "4"}, {"2", "5"}}, run(t, e, "SELECT * FROM t ORDER BY b")[1:])
}

func TestJSONTextOperator(t *testing.T) {
	e := newEngine(t)
	run(t, e, `CREATE TABLE docs (doc JSON)`)
	run(t, e, `INSERT INTO docs VALUES ('{"a": ["x", null], "b": null}')`)
	assert.Equal(t, []string{"x", "null", "null", "NULL"},
		run(t, e, `SELECT doc->>'$.a[0]', doc->>'$.a[1]', doc->>'$.b', doc->>'$.c' FROM docs`)[1])
}

func TestBitsAreNeverTakenForANegativeNumber(t *testing.T) {
	e := newEngine(t)
	for _, result := range []string{"~0", "1 << 63", "-1 | 0", "-1 & -2", "-1 ^ 1", "-1 >> 0", "~5 > 0", "BIT_AND(NULL + 1)"} {
		frame, err := e.SQL(t.Context(), "SELECT "+result, engine.Args{})
		require.NoError(t, err)
		assert.ErrorContains(t, frame.Run(t.Context(), func(*vector.Batch) error { return nil }), "AS UNSIGNED", result)
	}
	assert.Equal(t, "1", run(t, e, "SELECT 1"+strings.Repeat(" | 1", 100))[1][0])
}

func failure(t *testing.T, sql string) *types.Error {
	t.Helper()
	_, err := mysql.Statement(sql)
	e, ok := errors.AsType[*types.Error](err)
	require.True(t, ok, "%.80s gave %v", sql, err)
	return e
}

var refusals = map[string]string{
	"SELECT * FROM a FULL JOIN b ON 1":                      "FULL JOIN",
	"SELECT * FROM a full /* c */ outer JOIN b ON 1":        "FULL JOIN",
	"SELECT * FROM (SELECT 1) ANTI JOIN b":                  "ANTI JOIN",
	"SELECT * FROM a LEFT SEMI JOIN b":                      "SEMI JOIN",
	"SELECT `convert`()":                                    "CONVERT",
	"SELECT @x":                                             "@x",
	"SELECT 1 FROM t FOR UPDATE":                            "FOR UPDATE",
	"SELECT a COLLATE utf8mb4_general_ci":                   "utf8mb4_general_ci",
	"SELECT SOUNDEX(a)":                                     "SOUNDEX",
	"SELECT CHAR(65)":                                       "CHAR",
	"SELECT a->'$.b'":                                       "JSON_EXTRACT",
	"SELECT DATE_FORMAT(a, b)":                              "DATE_FORMAT",
	"SELECT STR_TO_DATE(a, '%H')":                           "STR_TO_DATE",
	"SELECT REGEXP_LIKE(a, b, 'i')":                         "REGEXP_LIKE with 3",
	"SELECT MATCH (a) AGAINST ('b')":                        "MATCH",
	"SELECT CAST(a AS TIME)":                                "TIME",
	"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a= 1": "ON DUPLICATE KEY UPDATE",
	"CREATE TABLE t (a INT AUTO_INCREMENT)":                 "AUTO_INCREMENT",
	"UPDATE t SET a = 1 LIMIT 1":                            "LIMIT",
	"UPDATE t, u SET a = 1":                                 "several tables",
	"UPDATE t JOIN u USING (k) SET a = 1":                   "a join",
	"UPDATE IGNORE t SET a = 1":                             "IGNORE",
	"UPDATE t SET a = a + 1, b = t.A":                       "reading A in SET",
	"UPDATE t SET a = 1, b = (SELECT max(c + a) FROM u)":    "reading a in SET",
	"DELETE FROM t ORDER BY a":                              "ORDER BY",
	"DELETE t FROM t JOIN u USING (k)":                      "a join",
	"alter table t add a int":                               "ALTER TABLE",
}

func TestRefusalsNameTheFeature(t *testing.T) {
	for sql, name := range refusals {
		e := failure(t, sql)
		assert.Equal(t, "UNSUPPORTED_FEATURE", e.Class, sql)
		assert.Contains(t, e.Message, name, sql)
	}
}

func TestErrorsHavePositions(t *testing.T) {
	for _, tail := range []string{"", strings.Repeat(", 1", 2000)} {
		e := failure(t, "SELECT\n'数据' + FROM t"+tail)
		assert.Equal(t, "PARSE_SYNTAX_ERROR", e.Class)
		assert.Equal(t, []int{2, 8}, []int{e.Position.Line, e.Position.Column})
	}
	assert.Equal(t, types.Position{Line: 2, Column: 7, Text: "'数据', SOUNDEX(a)"}, failure(t, "SELECT\n'数据', SOUNDEX(a)").Position)
	assert.Equal(t, "PARSE_EMPTY_STATEMENT", failure(t, "# nothing").Class)
}

func TestLimits(t *testing.T) {
	for _, sql := range []string{
		"SELECT " + strings.Repeat("(", 100_000),
		"SELECT " + strings.Repeat("!", 1_000_000) + "1",
		"SELECT 1" + strings.Repeat("+1", 20_000),
		"SELECT 1 FROM t" + strings.Repeat(", t", 20_000),
		"SELECT " + strings.Repeat("TRUNCATE(", 50) + "a" + strings.Repeat(", 1)", 50),
		"SELECT " + strings.Repeat("1 > ALL (SELECT ", 50) + "1" + strings.Repeat(")", 50),
	} {
		assert.Equal(t, "FAILED_TO_PARSE_TOO_COMPLEX", failure(t, sql).Class, "%.40s", sql)
	}
	for _, sql := range []string{"SELECT a" + strings.Repeat(" OR a", 20_000), "SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 20_000)} {
		_, err := mysql.Statement(sql)
		assert.NoError(t, err, "%.40s", sql)
	}
}

func TestSplit(t *testing.T) {
	complete, rest := mysql.Split("SELECT 1--1; # it's;\nSELECT '\\';' /* /* ; */;; -- c;\nSELECT `a;")
	assert.Equal(t, []parser.Piece{{Text: "SELECT 1--1", Line: 1}, {Text: `SELECT '\';'`, Line: 2}}, complete)
	assert.Equal(t, parser.Piece{Text: "SELECT `a;", Line: 3}, rest)
}

func FuzzStatement(f *testing.F) {
	text, err := os.ReadFile("testdata/answers.txt")
	require.NoError(f, err)
	for line := range strings.Lines(string(text)) {
		if sql, ok := strings.CutPrefix(line, "> "); ok {
			f.Add(sql)
		}
	}
	for sql := range refusals {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		s, err := mysql.Statement(sql)
		if e, ok := errors.AsType[*types.Error](err); ok {
			require.True(t, e.Position.IsValid(), "%v", err)
			return
		}
		require.NoError(t, err)
		require.NotNil(t, s)
	})
}
