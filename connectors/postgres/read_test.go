package postgres_test

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/databasesuite"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

var inRanges = []string{"partitionColumn", "id", "lowerBound", "1", "upperBound", "1000", "numPartitions", "4"}

// makeUniform makes the table t, whose 1000 rows have one value of v after each commit.
func (d *database) makeUniform() {
	d.ask("CREATE TABLE t AS SELECT id, 0 AS v FROM generate_series(1, 1000) AS id")
}

// scans returns what gives the COPY statements that have been sent since it was last called.
func (d *database) scans() (take func() string) {
	var mu sync.Mutex
	var sent string
	d.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
		if c.ToServer && bytes.Contains(c.Data, []byte("COPY (")) {
			mu.Lock()
			defer mu.Unlock()
			sent += string(c.Data)
		}
		return networktest.Pass
	})
	return func() (all string) {
		mu.Lock()
		defer mu.Unlock()
		all, sent = sent, ""
		return all
	}
}

func TestDbtableIsAnythingThatMayFollowFrom(t *testing.T) {
	d := start(t)
	d.ask(`CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS a, 2 AS "A"; CREATE TABLE s."T" AS SELECT 3 AS a`)
	for dbtable, want := range map[string]string{
		"S.T": "1|2", `s."T"`: "3", d.config.Database + ".s.t": "1|2", `s."T" x`: "3", "(SELECT 4) q": "4",
		`s.t LEFT JOIN s."T" USING (a)`: "1|2", "generate_series(5, 5)": "5",
	} {
		d.Do("SET spark.sql.caseSensitive=true")
		d.view("v", "dbtable", dbtable)
		d.Want("TABLE v", want)
	}
	d.Refuse(d.createView("v", "dbtable", "s.t) x; DROP TABLE s.t; SELECT FROM (SELECT"), "multiple commands")
	d.ask("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM s.t RETURNING 1'")
	d.view("v", "query", "SELECT wipe()")
	d.Refuse("TABLE v", "read-only transaction")
}

// Each column has the values of the rows 1, 2, ..., and conditions with the rows that pass them in Spark.
// A condition that starts with ! must not reach the server.
func TestPushedFiltersKeepSparksAnswers(t *testing.T) {
	d := start(t, "spark.sql.session.timeZone=Europe/Berlin")
	d.ask(`CREATE TYPE mood AS ENUM ('sad', 'happy'); ALTER DATABASE ` + d.config.Database + ` SET standard_conforming_strings = off;
		CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`)
	const uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	take := d.scans()
	for _, c := range []struct {
		declared, values string
		conditions       map[string]string
	}{
		{"bigint", "-9223372036854775808, 0, 7", map[string]string{
			"c = -9223372036854775808": "1", "c IN (0, 7)": "2,3", "c > 0": "3"}},
		{"bool", "true, false", map[string]string{"c >= true": "1"}},
		{"float8", "'NaN', 'Infinity', '-0', 0, '-Infinity', 5e-324", map[string]string{
			"c > 1": "1,2", "c = 0": "3,4", "c = double('NaN')": "1", "c <= double('-inf')": "5", "c <= 5e-324D": "3,4,5,6"}},
		{"float4", "0.1, 'NaN'", map[string]string{"c = 0.1F": "1", "c > 0.1F": "2"}},
		{"numeric(38,2)", "90000000000000000.07, 90000000000000000.08", map[string]string{"c = 90000000000000000.07": "1"}},
		{"numeric", "1.0000000000000000004, 2", map[string]string{"!c = 1": "1"}},
		{"numeric(40,3)", "1.04, 2", map[string]string{"!c = 1": "1"}},
		{"text", `'a', 'B', 'é', 'it''s', E'\\''; --', '😀', U&'\FFFD'`, map[string]string{
			"c >= 'a'": "1,3,4,6,7", "c < 'a'": "2,5", "c = 'é'": "3", `c IN ('it\'s', '\\\'; --')`: "4,5",
			`c > '\uFFFD'`: "6", `!c = 'a\0'`: "", `!c = string(X'FF')`: ""}},
		{"varchar(9) COLLATE blind", "'a', 'A', 'a ', 'b'", map[string]string{"c = 'a'": "1", "c > 'a'": "3,4"}},
		{"char(3)", "'a', 'a b'", map[string]string{"!c = 'a'": "1", "!c = 'a  '": "1"}},
		{"mood", "'sad', 'happy'", map[string]string{"!c > 'i'": "1", "!c = 'none'": ""}},
		{"jsonb", `'{"a":1}', '1'`, map[string]string{`!c = '{"a": 1}'`: "1", "!c = 'x'": ""}},
		{"uuid", "'" + uuid + "', '" + strings.Repeat("0", 32) + "'", map[string]string{
			"c = '" + uuid + "'": "1", "c < '" + uuid + "'": "2", "!c = '" + strings.ToUpper(uuid) + "'": "", "!c > '1'": "1"}},
		{"date", "'2024-02-29', 'infinity', '-infinity'", map[string]string{
			"c >= DATE '2024-02-29'": "1,2", "!c = DATE '9999-12-31'": "2", "c < DATE '2000-01-01'": "3"}},
		{"timestamptz", "'2024-07-01 12:00Z', 'infinity'", map[string]string{
			"c = TIMESTAMP '2024-07-01 14:00:00'": "1", "c > TIMESTAMP '2024-07-01 14:00:00'": "2"}},
		{"timestamp", "'2024-07-01 14:00', '2024-03-31 02:30'", map[string]string{ // The second is skipped that night.
			"c = TIMESTAMP '2024-07-01 12:00:00Z'": "1", "c = TIMESTAMP '2024-03-31 03:30:00'": "2",
			"c IN (TIMESTAMP '2024-07-01 14:00:00', TIMESTAMP '2024-03-31 03:30:00')": "1,2"}},
	} {
		d.ask("DROP TABLE IF EXISTS t; CREATE TABLE t (id serial, c " + c.declared + ");" +
			"INSERT INTO t (c) VALUES (" + strings.ReplaceAll(c.values, ", ", "), (") + "), (NULL)")
		d.view("v")
		for condition, want := range c.conditions {
			condition, isKept := strings.CutPrefix(condition, "!")
			got := d.Do("SELECT id FROM v WHERE " + condition + " ORDER BY id")
			assert.Equal(t, want, strings.Join(got, ","), "%s %s", c.declared, condition)
			assert.Equal(t, !isKept, strings.Contains(take(), "WHERE"), "%s %s", c.declared, condition)
		}
	}
}

func TestTextIsComparedAsSparkDoesInAnyEncoding(t *testing.T) {
	d := startWith(t, "TEMPLATE template0 ENCODING WIN1252 LOCALE_PROVIDER libc LOCALE 'C'")
	d.ask("CREATE TABLE t AS VALUES ('€'), ('é'), ('a')") // The first has the lesser byte there.
	d.view("v")
	d.Want("SELECT * FROM v WHERE column1 > 'é'", "€")
	d.Want("SELECT * FROM v WHERE column1 IN ('数', 'a')", "a")
}

func TestLimitsAndAggregatesArePushedDown(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t AS SELECT id::int2, 'x' AS pad FROM generate_series(1, 1000) AS id; ANALYZE t")
	take := d.scans()
	d.view("v")
	d.Want("SELECT count(*), min(id), max(id) FROM v", "1000|1|1000")
	require.Regexp(t, `(?s)COUNT\(\*\).*MIN\("id"\).*MAX\("id"\)`, take())
	d.view("q", "query", "SELECT id FROM t WHERE random() < 0.5")
	d.Want("SELECT (SELECT count(*) FROM q) = (SELECT sum(sign(id)) FROM q)", "true")
	require.NotContains(t, take(), "COUNT")
	d.Want("WITH c AS (TABLE v) SELECT (SELECT count(*) FROM c), (SELECT sum(id) FROM c), (SELECT max(pad) FROM c)",
		"1000|500500|x")
	d.Want("SELECT pad FROM v LIMIT 2", "x", "x")
	require.Contains(t, take(), `SELECT "pad" FROM "t" LIMIT 2`)
	d.view("v", "pushDownPredicate", "false")
	d.Want("SELECT id FROM v WHERE id > 999", "1000")
	require.NotContains(t, take(), "WHERE")
	d.Want("SELECT sum(1) FROM v", "1000")
}

func TestARowTooLargeForTheMemoryLimitIsNotFetched(t *testing.T) {
	d := start(t, "gosql.memory.limit=32m")
	d.ask("CREATE TABLE t AS SELECT n, repeat('x', n) AS s FROM unnest(ARRAY[2000000, 40000000]) AS n")
	d.view("v")
	d.Want("SELECT length(s) FROM v WHERE n = 2000000", "2000000")
	d.Refuse("SELECT length(s) FROM v", "UNABLE_TO_ACQUIRE_MEMORY", "a row of 40000")
}

func TestAViewFollowsAChangeOfTypeOrFails(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t AS SELECT generate_series(9, 10) AS n")
	d.view("v")
	d.ask("ALTER TABLE t ALTER n TYPE text")
	d.Want("SELECT max(n) FROM v", "10")
	d.Want("SELECT n FROM v WHERE n > 9", "10")
	d.ask("ALTER TABLE t ALTER n TYPE int USING n::int")
	d.before("BEGIN", func() { d.ask("ALTER TABLE t ALTER n TYPE float4") }) // which has as many bytes
	d.Refuse("TABLE v", "run it again")
}

func TestAllLoginsToADatabaseShareASnapshot(t *testing.T) {
	d := start(t)
	d.makeUniform()
	d.view("a", inRanges...)
	d.view("b", append(d.user("SELECT", "p"), inRanges...)...)
	var imports atomic.Int32
	d.before("SET TRANSACTION SNAPSHOT", func() {
		imports.Add(1)
		d.ask("UPDATE t SET v = v + 1")
	})
	d.Want("SELECT sum(id + v) FROM a", "500500")
	require.EqualValues(t, 1, imports.Load(), "for the second worker")
	for _, query := range databasesuite.TwoReads {
		d.Want(query, "1000")
	}
}

func TestRangesTakeTurnsIfTheServerGrantsNoMore(t *testing.T) {
	d := start(t, "gosql.exec.batchSize=2")
	d.makeUniform()
	d.view("a", append(d.user("SELECT (id)", "p"), inRanges...)...)
	d.ask("ALTER ROLE " + d.config.Database + " CONNECTION LIMIT 1")
	d.await("SELECT (" + engineSessions + ") = 0")
	require.Len(t, d.Do("SELECT id FROM a"), 1000)

	d.view("a", inRanges...)
	other, altered := connect(t, d.config), make(chan string, 1)
	d.before("pg_export_snapshot", func() {
		go func() { altered <- other.ask("ALTER TABLE t DROP v") }()
		d.await("SELECT count(*) = 1 FROM pg_stat_activity WHERE query LIKE 'ALTER TABLE t DROP v' AND wait_event_type = 'Lock'")
	})
	d.Want("SELECT sum(id + v) FROM a", "500500")
	<-altered
}

func TestATableThatIsRefilledAsTheReadBeginsIsNotReadAsEmpty(t *testing.T) {
	d := start(t)
	d.makeUniform()
	d.ask("CREATE VIEW w AS TABLE t")
	other := connect(t, d.config)
	for _, source := range [][]string{{"dbtable", "t"}, {"dbtable", "w"}, {"query", "TABLE t"}} {
		d.view("a", source...)
		var once sync.Once
		committed := make(chan string, 1)
		d.before("BEGIN", func() {
			once.Do(func() {
				other.ask("BEGIN; TRUNCATE t; INSERT INTO t SELECT generate_series(1, 1000), 0")
				go func() {
					d.await("SELECT (" + engineSessions + " AND wait_event_type = 'Lock') = 1")
					committed <- other.ask("COMMIT")
				}()
			})
		})
		d.Want("SELECT sum(id) FROM a", "500500")
		<-committed
	}
}
