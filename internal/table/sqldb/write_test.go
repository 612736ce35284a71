package sqldb_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/table"
)

// save writes a query's rows to the table t, with more options as keys and values.
func (s *server) save(query string, mode table.SaveMode, more ...string) error {
	options := map[string]string{"url": "jdbc:mysql://" + s.config.Addr + "/" + s.config.DBName, "user": s.config.User, "password": s.config.Passwd, "dbtable": "t"}
	for i := 0; i < len(more); i += 2 {
		options[more[i]] = more[i+1]
	}
	frame, err := s.SQL(s.t.Context(), query, engine.Args{})
	require.NoError(s.t, err)
	return frame.Save(s.t.Context(), table.Target{Format: "jdbc", Mode: mode, Options: options})
}

func TestEveryTypeIsWritten(t *testing.T) {
	s := start(t, berlin)
	s.Do("CREATE TEMP VIEW source AS SELECT true a, -128Y b, 32767S c, 1 d, 9223372036854775807 e, 16777215F f, 0.1D g, 12345678901234567890.123456789012345678 h," +
		` 'it\'s \\ 😀"; --' i, X'' j, X'00FF' k, DATE '2024-02-29' l, TIMESTAMP '2024-07-01 14:00:00.000001' m, TIMESTAMP_NTZ '2024-03-31 02:30:00' n, TIME '01:02:03.000004' o, string(NULL) ` + "`p``; q`")
	s.Do("CREATE TABLE t " + s.using(s.config.Addr, "dbtable '`odd`` name`', preferTimestampNTZ true") + " AS TABLE source")
	s.view("v", "dbtable '`odd`` name`', preferTimestampNTZ true")
	require.Equal(t, s.Schema("TABLE source"), s.Schema("TABLE v"))
	s.Want("TABLE v", s.Do("TABLE source")...)
	require.Equal(t, "2024-07-01 12:00:00.000001|2024-03-31 02:30:00.000000|00FF", s.ask("SELECT CONCAT_WS('|', m, n, HEX(k)) FROM `odd`` name`"))

	check := s.makeEveryType()
	s.view("v", "dbtable 'every type'")
	s.Do("INSERT OVERWRITE v TABLE v")
	check("v")
}

func TestSaveModes(t *testing.T) {
	s := start(t)
	sum := func() string { return s.ask("SELECT CONCAT(count(*), '|', sum(id)) FROM t") }
	require.NoError(t, s.save("FROM range(3) SELECT *", table.ErrorIfExists))
	require.ErrorContains(t, s.save("FROM range(9) SELECT *", table.ErrorIfExists), "TABLE_OR_VIEW_ALREADY_EXISTS")
	require.NoError(t, s.save("FROM range(9) SELECT *", table.Ignore))
	require.Equal(t, "3|3", sum())
	require.NoError(t, s.save("FROM range(1001) SELECT *", table.Append, "batchsize", "7", "numPartitions", "3"))
	require.Equal(t, "1004|500503", sum())
	require.NoError(t, s.save("SELECT id, 'x' AS s FROM range(70000)", table.Overwrite, "batchsize", "100000", "createTableColumnTypes", "s VARCHAR(3)"))
	require.Equal(t, "70000|2449965000", sum())
	require.ErrorContains(t, s.save("SELECT 1 AS id, 'long' AS s", table.Overwrite, "truncate", "true"), "too long")
	require.ErrorContains(t, s.save("SELECT 1 AS other", table.Append), "no column `other`")
	require.ErrorContains(t, s.save("SELECT array(1) AS id", table.Overwrite), "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE")
	require.ErrorContains(t, s.save("SELECT double('NaN') AS id", table.Overwrite), "NaN")
	require.Equal(t, "70000|2449965000", sum())
	require.Equal(t, "t", s.tables())

	s.exec("CREATE TABLE parent (id INT PRIMARY KEY); CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id))")
	require.ErrorContains(t, s.save("SELECT 1 AS id", table.Overwrite, "dbtable", "parent"), "is named by a foreign key")
}

func TestAnUpsertRunTwiceLeavesTheSameTable(t *testing.T) {
	s := start(t)
	all := func() string { return s.ask("SELECT GROUP_CONCAT(k, n ORDER BY k) FROM t") }
	require.ErrorContains(t, s.save("SELECT 'a' AS k, 1 AS n", table.Append, "upsert", "true"), "primaryKey")
	require.Empty(t, s.tables())
	require.NoError(t, s.save("VALUES ('a', 1), ('b', 2) AS v(k, n)", table.Append, "upsert", "true", "primaryKey", "k"))
	for range 2 {
		require.NoError(t, s.save("VALUES ('b', 7), ('A', 4), ('b', 3) AS v(k, n)", table.Append, "upsert", "true"))
		require.Equal(t, "A4,a1,b3", all())
	}
	require.ErrorContains(t, s.save("SELECT 1 AS n", table.Append, "upsert", "true"), "`k`")

	s.exec("CREATE TABLE u (id INT AUTO_INCREMENT PRIMARY KEY, mail CHAR(9) UNIQUE, n INT); INSERT INTO u VALUES (1, 'a', 1)")
	require.ErrorContains(t, s.save("SELECT 2 AS id, 'a' AS mail, 2 AS n", table.Append, "upsert", "true", "dbtable", "u"), "another primary key")
	for range 2 {
		require.NoError(t, s.save("SELECT 0 AS id, 'z' AS mail, 0 AS n", table.Append, "upsert", "true", "dbtable", "u"))
	}
	require.Equal(t, "0z0,1a1", s.ask("SELECT GROUP_CONCAT(id, mail, n ORDER BY id) FROM u"))
}

func TestAFailedWriteKeepsTheOldRows(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT); INSERT INTO t VALUES (1, -1), (20000, -1)")
	p := s.proxy()
	for _, c := range []struct{ options, verb string }{{"upsert false", "INTO"}, {"numPartitions 2", "INTO"}, {"upsert true", "INTO"}, {"upsert false", "OVERWRITE"}} {
		s.Do("CREATE OR REPLACE TEMP VIEW v " + s.using(p.address, "dbtable 't', "+c.options))
		s.Refuse("INSERT "+c.verb+" v SELECT id, 1 DIV (9000 - id) FROM range(2, 9999)", "DIVIDE_BY_ZERO")
		p.cutAt.Store(60_000)
		s.Refuse("INSERT "+c.verb+" v SELECT id, id FROM range(2, 19999)", "FAILED_JDBC", "`t`")
		p.cutAt.Store(1 << 60)
		require.Equal(t, "2|-2", s.ask("SELECT CONCAT(count(*), '|', sum(n)) FROM t"), c)
		require.Equal(t, "t", s.tables())
	}
	s.Refuse("INSERT INTO v SELECT id, id FROM range(15000, 20001)", "Duplicate entry")
	s.Do("INSERT OVERWRITE v SELECT id + 1, n FROM v")
	s.Want("TABLE v", "2|-1", "20001|-1")
	s.Refuse("INSERT INTO v VALUES (2, 0)", "Duplicate entry") // so the key has been kept
}
