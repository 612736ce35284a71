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

func TestValuesThatMySQLLacksAreRefused(t *testing.T) {
	s := start(t)
	require.ErrorContains(t, s.save("SELECT array(1) AS id", table.Overwrite), "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE")
	require.ErrorContains(t, s.save("SELECT double('NaN') AS id", table.Overwrite), "NaN")
	require.Empty(t, s.tables())
}

func TestAnUpsertGoesByThePrimaryKeyAlone(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, mail CHAR(9) UNIQUE, n INT); INSERT INTO t VALUES (1, 'a', 1)")
	require.ErrorContains(t, s.save("SELECT 2 AS id, 'a' AS mail, 2 AS n", table.Append, "upsert", "true"), "another primary key")
	for range 2 {
		require.NoError(t, s.save("SELECT 0 AS id, 'z' AS mail, 0 AS n", table.Append, "upsert", "true"))
	}
	require.Equal(t, "0z0,1a1", s.ask("SELECT GROUP_CONCAT(id, mail, n ORDER BY id) FROM t"))
}

func TestAWriteMayReadItsOwnMyISAMTable(t *testing.T) {
	s := start(t, "gosql.exec.batchSize=16")
	// The rows are more than the network's buffers hold. After a DELETE, MyISAM takes no INSERT during a read.
	s.exec("CREATE TABLE t (id INT, pad TEXT) ENGINE MyISAM;" +
		"INSERT INTO t SELECT seq, REPEAT('x', 4000) FROM " + seq(0, 6000) + "; DELETE FROM t WHERE id = 0")
	s.view("v", "dbtable 't'"+inRanges)
	s.Do("INSERT INTO v TABLE v")
	require.Equal(t, "12000", s.ask("SELECT count(*) FROM t"))
	s.Do("INSERT OVERWRITE v SELECT * FROM v WHERE id < (SELECT min(id) + 2 FROM v)")
	require.Equal(t, "1,1,2,2", s.ask("SELECT GROUP_CONCAT(id ORDER BY id) FROM t"))
}

func TestTwoNamesOfATableShareATransaction(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 5)")
	s.view("v", "dbtable 't'")
	s.view("up", "dbtable '"+s.config.DBName+".t', upsert true")
	s.Do("FROM v INSERT OVERWRITE v SELECT 2, n INSERT INTO up SELECT 2, 7")
	s.Want("TABLE v", "2|7")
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
