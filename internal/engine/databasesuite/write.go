package databasesuite

import (
	"fmt"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

const sumOfIDs = "SELECT count(*), sum(id) FROM t"

func saveModes(f *fixture) {
	t := f.t
	require.NoError(t, f.save("FROM range(3) SELECT *", table.ErrorIfExists))
	require.ErrorContains(t, f.save("FROM range(9) SELECT *", table.ErrorIfExists), "TABLE_OR_VIEW_ALREADY_EXISTS")
	require.NoError(t, f.save("FROM range(9) SELECT *", table.Ignore))
	require.Equal(t, "3:3", f.ask(sumOfIDs))
	require.NoError(t, f.save("FROM range(1001) SELECT *", table.Append, "batchsize", "7", "numPartitions", "3"))
	require.Equal(t, "1004:500503", f.ask(sumOfIDs))
	require.NoError(t, f.save("SELECT id, 'x' AS s FROM range(0, 70000, 1, 5)", table.Overwrite,
		"batchsize", "100000", "createTableColumnTypes", "s VARCHAR(3)"))
	require.Equal(t, "70000:2449965000", f.ask(sumOfIDs))
	require.ErrorContains(t, f.save("SELECT 1 AS id, 'long' AS s", table.Overwrite, "truncate", "true"), "too long")
	require.ErrorContains(t, f.save("SELECT 1 AS other", table.Append), "no column "+f.Quote("other"))
	require.ErrorContains(t, f.save("SELECT map(1, 2) AS id", table.Overwrite), "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE")
	require.ErrorContains(t, f.save("SELECT 1 AS id", table.Append, "dbtable", "(SELECT 1) q"), "not to a query")
	require.Equal(t, "70000:2449965000", f.ask(sumOfIDs))
	require.Equal(t, "t", f.ask(f.Tables))

	f.ask("CREATE TABLE parent (id INT PRIMARY KEY)",
		"CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)")
	require.ErrorContains(t, f.save("SELECT 1 AS id", table.Overwrite, "dbtable", "parent"), "is named by a foreign key")
}

func upserts(f *fixture) {
	t := f.t
	upsert := func(query string, more ...string) error {
		return f.save(query, table.Append, append(more, "upsert", "true")...)
	}
	require.ErrorContains(t, upsert("SELECT 'a' AS k, 1 AS n"), "primaryKey")
	require.Empty(t, f.ask(f.Tables))
	require.NoError(t, upsert("VALUES ('a', 1), ('b', 2) AS v(k, n)", "primaryKey", "k"))
	for range 2 {
		require.NoError(t, upsert("VALUES ('b', 7), ('A', 4), ('b', 3) AS v(k, n)"))
		require.Equal(t, "a:1,b:3,A:4", f.ask("SELECT * FROM t ORDER BY n"))
	}
	require.ErrorContains(t, upsert("SELECT 1 AS n"), f.Quote("k"))
	require.NoError(t, upsert("SELECT string(id % 3) AS k, id AS n FROM range(0, 9000, 1, 7)"))
	require.Equal(t, "0:8997,1:8998,2:8999", f.ask("SELECT * FROM t WHERE n > 4 ORDER BY n"))

	f.ask("CREATE TABLE u (id INT PRIMARY KEY, mail VARCHAR(9) UNIQUE, n INT)", "INSERT INTO u VALUES (1, 'a', 1)")
	require.ErrorContains(t, upsert("SELECT 2 AS id, 'a' AS mail", "dbtable", "u"), "unique")
	require.NoError(t, upsert("SELECT 1 AS id, 'z' AS mail", "dbtable", "u"))
	require.NoError(t, upsert("VALUES (1), (2) AS v(id)", "dbtable", "u"))
	require.Equal(t, "1:z:1,2::", f.ask("SELECT * FROM u ORDER BY id"))
}

func writesOfNoRows(f *fixture) {
	for _, query := range []string{
		"SELECT id FROM range(9) WHERE false",
		"SELECT id FROM range(9) JOIN (SELECT id FROM range(9) WHERE id * id = 2) USING (id)",
	} {
		f.ask("DROP TABLE IF EXISTS t")
		require.NoError(f.t, f.save(query, table.ErrorIfExists))
		f.ask("INSERT INTO t VALUES (1)")
		require.NoError(f.t, f.save(query, table.Append))
		require.Equal(f.t, "1", f.ask("SELECT count(*) FROM t"))
		require.NoError(f.t, f.save(query, table.Overwrite))
		require.Equal(f.t, "0", f.ask("SELECT count(*) FROM t"))
		f.ask("INSERT INTO t VALUES (1)")
		require.NoError(f.t, f.save("SELECT string(id) AS other FROM ("+query+")", table.Overwrite))
		require.Equal(f.t, "0", f.ask("SELECT count(*) FROM t WHERE other <> 'a' OR other IS NULL"))
	}
}

func severalInsertsActInTurn(f *fixture) {
	f.ask("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "CREATE TABLE other (id INT)")
	f.view("v")
	f.view("up", "upsert", "true")
	f.view("other", "dbtable", "other")
	const all = "SELECT * FROM t ORDER BY id"
	for inserts, want := range map[string]string{
		"INSERT INTO v SELECT 2, n INSERT INTO v SELECT 3, n":                          "1:5,2:5,3:5",
		"INSERT INTO v SELECT 2, n INSERT INTO up SELECT 2, 7":                         "1:5,2:7",
		"INSERT OVERWRITE v SELECT 2, n INSERT INTO v SELECT 3, n":                     "2:5,3:5",
		"INSERT INTO up SELECT 2, n INSERT OVERWRITE v SELECT 3, n":                    "3:5",
		"INSERT OVERWRITE v SELECT 2, n INSERT OVERWRITE up SELECT 3, n":               "3:5",
		"INSERT OVERWRITE v SELECT 2, n INSERT OVERWRITE v SELECT 3, n WHERE false":    "",
		"INSERT OVERWRITE v SELECT 2, n WHERE false INSERT INTO v SELECT 3, n":         "3:5",
		"INSERT INTO v SELECT 2, n WHERE false INSERT INTO v SELECT 3, n WHERE id > 1": "1:5",
	} {
		f.ask("DELETE FROM t", "INSERT INTO t VALUES (1, 5)")
		f.Do("FROM v " + inserts)
		require.Equal(f.t, want, f.ask(all), inserts)
	}
	f.ask("DELETE FROM t", "INSERT INTO t VALUES (1, 5)")
	f.Refuse("FROM v INSERT INTO other SELECT id INSERT INTO v SELECT 2, n INSERT INTO v SELECT 2, n", "uplicate")
	require.Equal(f.t, "1:5", f.ask(all))
	require.Equal(f.t, "0", f.ask("SELECT count(*) FROM other"))
	f.view("stranger", "sessionInitStatement", "SELECT 1")
	f.Refuse("FROM v INSERT OVERWRITE v SELECT 2, n INSERT INTO stranger SELECT 3, n", "two logins")
}

func writesMayReadTheirOwnTable(f *fixture) {
	f.restart("gosql.exec.batchSize=16")
	// The rows are more than the network's buffers hold.
	f.fill("id INT, pad TEXT", 4000, func(i int) string { return fmt.Sprint(i, ", REPEAT('x', 4000)") })
	f.view("v", inRanges...)
	f.Do("INSERT INTO v TABLE v")
	require.Equal(f.t, "8000", f.ask("SELECT count(*) FROM t"))
	f.Do("INSERT OVERWRITE v SELECT * FROM v WHERE id < (SELECT min(id) + 2 FROM v)")
	require.Equal(f.t, "1,1,2,2", f.ask("SELECT id FROM t ORDER BY id"))
	require.NoError(f.t, f.save("SELECT DISTINCT id, length(pad) AS size FROM v", table.Overwrite))
	require.Equal(f.t, "1:4000,2:4000", f.ask("SELECT * FROM t ORDER BY id"))
}

func racingWritesMakeOneTable(f *fixture) {
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() { assert.NoError(f.t, f.save("FROM range(100) SELECT *", table.Append)) })
	}
	running.Wait()
	require.Equal(f.t, "400:19800", f.ask(sumOfIDs))
}

func failedWritesKeepTheOldRows(f *fixture) {
	f.ask("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT)", "INSERT INTO t VALUES (1, -1), (20000, -1)")
	for _, c := range [][3]string{
		{"INTO", "upsert", "false"}, {"INTO", "numPartitions", "2"}, {"INTO", "upsert", "true"}, {"OVERWRITE", "upsert", "false"},
	} {
		f.view("v", c[1], c[2])
		f.Refuse("INSERT "+c[0]+" v SELECT id, 1 DIV (9000 - id) FROM range(2, 9999, 1, 3)", "DIVIDE_BY_ZERO")
		f.proxy.SetRule(after(60_000, true, networktest.Cut))
		f.Refuse("INSERT "+c[0]+" v SELECT id, id FROM range(2, 19999, 1, 3)", "FAILED_JDBC", f.Quote("t"), "connection was lost")
		f.proxy.SetRule(nil)
		require.Equal(f.t, "2:20001", f.ask(sumOfIDs), c)
	}
	f.view("v", "batchsize", "100", "numPartitions", "3")
	f.Refuse("INSERT INTO v SELECT id, id FROM range(15000, 20001)", "uplicate") // The last row is the bad one.
	f.Do("INSERT OVERWRITE v SELECT id + 1, n FROM v")
	f.Want("TABLE v ORDER BY id", "2|-1", "20001|-1")
	f.Refuse("INSERT INTO v VALUES (2, 0)", "uplicate") // So the key has been kept.
	require.Equal(f.t, "t", f.ask(f.Tables))
}
