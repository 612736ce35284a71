package mysql_test

import (
	"context"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/event"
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

func TestAWriteMayReadItsOwnTable(t *testing.T) {
	for _, engine := range []string{"InnoDB", "MyISAM"} {
		s := start(t, "gosql.exec.batchSize=16")
		// The rows are more than the network's buffers hold. After a DELETE, MyISAM takes no INSERT during a read.
		s.exec("CREATE TABLE t (id INT, pad TEXT) ENGINE " + engine +
			"; INSERT INTO t SELECT seq, REPEAT('x', 4000) FROM " + seq(0, 6000) + "; DELETE FROM t WHERE id = 0")
		s.view("v", "dbtable 't'"+inRanges)
		s.Do("INSERT INTO v TABLE v")
		require.Equal(t, "12000", s.ask("SELECT count(*) FROM t"))
		s.Do("INSERT OVERWRITE v SELECT * FROM v WHERE id < (SELECT min(id) + 2 FROM v)")
		require.Equal(t, "1,1,2,2", s.ask("SELECT GROUP_CONCAT(id ORDER BY id) FROM t"))
	}
}

func TestSeveralInsertsIntoOneTableActInTurn(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE other (id INT)")
	s.view("v", "dbtable 't'")
	s.view("up", "dbtable '"+s.config.DBName+".t', upsert true")
	s.view("other", "dbtable 'other'")
	all := func() string { return s.ask("SELECT GROUP_CONCAT(id, ':', n ORDER BY id) FROM t") }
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
		s.exec("DELETE FROM t; INSERT INTO t VALUES (1, 5)")
		s.Do("FROM v " + inserts)
		require.Equal(t, want, all(), inserts)
		s.wantNothingLeft()
	}
	s.exec("DELETE FROM t; INSERT INTO t VALUES (1, 5)")
	s.Refuse("FROM v INSERT INTO other SELECT id INSERT INTO v SELECT 2, n INSERT INTO v SELECT 2, n", "Duplicate entry")
	require.Equal(t, "1:5", all())
	require.Equal(t, "0", s.ask("SELECT count(*) FROM other"))
}

func TestAWriteOfNoRows(t *testing.T) {
	s := start(t)
	for _, query := range []string{"SELECT id FROM range(9) WHERE false", "SELECT id FROM range(9) JOIN (SELECT id FROM range(9) WHERE id * id = 2) USING (id)"} {
		s.exec("DROP TABLE IF EXISTS t")
		require.NoError(t, s.save(query, table.ErrorIfExists))
		s.exec("INSERT INTO t VALUES (1)")
		require.NoError(t, s.save(query, table.Append))
		require.Equal(t, "1", s.ask("SELECT count(*) FROM t"))
		require.NoError(t, s.save(query, table.Overwrite))
		require.Equal(t, "0", s.ask("SELECT count(*) FROM t"))
	}
}

func TestABadLastRowCommitsOnNoConnection(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id BIGINT PRIMARY KEY); INSERT INTO t VALUES (999)")
	require.ErrorContains(t, s.save("FROM range(1000) SELECT *", table.Append, "batchsize", "10", "numPartitions", "3"), "Duplicate")
	require.Equal(t, "1", s.ask("SELECT count(*) FROM t"))
}

func TestAConnectionLostAtAnyStepFailsTheJobAndLeavesNothing(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id BIGINT PRIMARY KEY)")
	p := s.proxy()
	s.viewAt(p, "v", "dbtable 't', batchsize 1")
	hasSQL := regexp.MustCompile("SELECT|SHOW|SET|START|BEGIN|INSERT|DELETE|CHECKSUM|COMMIT|CREATE|DROP|RENAME")
	var status event.Status
	defer s.Events().Listen(func(e event.Event) {
		if e.Kind == event.JobEnded {
			status = e.Job.Status
		}
	})()
	for _, c := range [][3]string{{"InnoDB", "INTO", "1,2,3,4"}, {"InnoDB", "OVERWRITE", "3,4"}, {"MyISAM", "OVERWRITE", "3,4"}} {
		s.exec("ALTER TABLE t ENGINE " + c[0])
		verb, written := c[1], c[2]
		lostCommit := false
		for step, reached := 1, true; reached; step++ {
			s.exec("DELETE FROM t; INSERT INTO t VALUES (1), (2)")
			var cut atomic.Pointer[string]
			packets := 0
			p.before(func(packet string) bool {
				if !hasSQL.MatchString(packet) {
					return true
				}
				if packets++; packets == step {
					cut.Store(&packet)
				}
				return packets != step
			})
			status = ""
			_, err := s.Try("INSERT " + verb + " v SELECT id + 2 FROM v")
			s.wantNothingLeft()
			reached = cut.Load() != nil
			rows := s.ask("SELECT GROUP_CONCAT(id ORDER BY id) FROM t")
			if err == nil {
				require.Equal(t, written, rows)
				continue
			}
			require.ErrorContains(t, err, "FAILED_JDBC")
			require.Equal(t, "1,2", rows, *cut.Load())
			require.NotEqual(t, event.Succeeded, status)
			if strings.Contains(*cut.Load(), "COMMIT") || strings.Contains(*cut.Load(), "RENAME") {
				require.Equal(t, event.Failed, status)
				lostCommit = true
			}
		}
		require.True(t, lostCommit)
	}
}

func TestASwapWaitsForReadersAndCanBeCancelled(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id BIGINT) ENGINE MyISAM; INSERT INTO t VALUES (1)")
	s.view("v", "dbtable 't'")
	reader := s.another()
	for _, cancelled := range []bool{true, false} {
		_, err := reader.Exec("BEGIN; SELECT * FROM t")
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := s.SQL(ctx, "INSERT OVERWRITE v VALUES (2)", engine.Args{})
			ended <- err
		}()
		s.await("SELECT count(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE 'RENAME%' AND STATE LIKE 'Waiting%'")
		if cancelled {
			cancel()
			require.ErrorIs(t, <-ended, context.Canceled)
			require.Equal(t, "t", s.tables())
			continue
		}
		require.Equal(t, "1", s.ask("SELECT id FROM t"), "a later reader gets its turn")
		_, err = reader.Exec("COMMIT")
		require.NoError(t, err)
		require.NoError(t, <-ended)
		cancel()
	}
	require.Equal(t, "2", s.ask("SELECT id FROM t"))
}
