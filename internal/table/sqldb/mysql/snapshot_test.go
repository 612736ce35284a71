package mysql_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/databasesuite"
	"github.com/gosql-engine/gosql/internal/vector"
)

const inRanges = ", partitionColumn 'id', lowerBound 1, upperBound 1000, numPartitions 4"

// makeUniform makes the table t, whose 1000 rows have one value of v after each commit.
func (s *server) makeUniform(engine string) {
	s.exec("CREATE TABLE t (id INT PRIMARY KEY, v INT) ENGINE " + engine + "; INSERT INTO t SELECT seq, 0 FROM " + seq(1, 1000))
}

// changeBeforeEachRead commits a change to t before each scan or aggregate is prepared.
func (s *server) changeBeforeEachRead(p *proxy) {
	other := s.another()
	p.before(func(packet string) bool {
		const prepare = "\x16SELECT "
		if strings.Contains(packet, prepare) && !strings.Contains(packet, "information_schema") {
			_, err := other.Exec("UPDATE t SET v = v + 1")
			assert.NoError(s.t, err)
		}
		return true
	})
}

func TestAStatementReadsOneStateWhileOthersCommit(t *testing.T) {
	const lax = `, sessionInitStatement "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"`
	for name, c := range map[string]struct {
		engine, a, b string
		mayOnlyRead  bool
	}{
		"tables":              {"InnoDB", "dbtable 't'", "dbtable 't', tinyInt1isBit false", false},
		"ranges":              {"InnoDB", "dbtable 't'" + inRanges, "dbtable 't'", false},
		"ranges without lock": {"InnoDB", "dbtable 't'" + inRanges, "dbtable 't'" + inRanges, true},
		"ranges and a query":  {"InnoDB", "dbtable 't'" + inRanges, "query 'SELECT * FROM t'", false},
		"a subquery and view": {"InnoDB", "dbtable '(SELECT * FROM t) x'" + inRanges, "dbtable 'w'", false},
		"a lax session":       {"InnoDB", "dbtable 't'" + inRanges + lax, "dbtable 't'" + lax, false},
		"MyISAM":              {"MyISAM", "dbtable 't'" + inRanges, "dbtable 't'", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			s.makeUniform(c.engine)
			s.exec("CREATE VIEW w AS SELECT * FROM t")
			login := ""
			if c.mayOnlyRead {
				login = ", " + s.reader()
			}
			p := s.proxy()
			s.viewAt(p, "a", c.a+login)
			s.viewAt(p, "b", c.b+login)
			s.changeBeforeEachRead(p)
			for _, query := range databasesuite.TwoReads {
				before := s.ask("SELECT max(v) FROM t")
				s.Want(query, "1000")
				require.NotEqual(t, before, s.ask("SELECT max(v) FROM t"))
			}
		})
	}
}

func TestURLsOfTwoDatabasesShareAState(t *testing.T) {
	s, elsewhere := start(t), start(t)
	s.makeUniform("InnoDB")
	elsewhere.exec("CREATE TABLE t (id INT); INSERT INTO t VALUES (7)")
	p := s.proxy()
	s.viewAt(p, "a", "query 'SELECT * FROM t'")
	s.Do("CREATE TEMP VIEW b " + elsewhere.using(p.address, "sslMode 'DISABLED', dbtable '"+s.config.DBName+".t'"))
	s.Do("CREATE TEMP VIEW c " + elsewhere.using(p.address, "sslMode 'DISABLED', query 'SELECT * FROM t'"))
	s.changeBeforeEachRead(p)
	s.Want("SELECT count(*), (SELECT sum(id) FROM c) FROM a JOIN b USING (id, v)", "1000|7")
}

func TestATopNThatReadsTwiceKeepsItsRows(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (v INT, x TEXT, y TEXT); INSERT INTO t SELECT seq, 'x', 'y' FROM " + seq(1, 300000) + "; ANALYZE TABLE t")
	p := s.proxy()
	s.viewAt(p, "a", "dbtable 't'")
	other := s.another()
	p.before(func(packet string) bool {
		if strings.Contains(packet, "`x`") {
			_, err := other.Exec("DELETE FROM t WHERE v = 300000")
			assert.NoError(t, err)
		}
		return true
	})
	s.Want("SELECT * FROM a ORDER BY v DESC LIMIT 1", "300000|x|y")
	require.Equal(t, 2, p.count("SELECT `v`"))
}

func TestMentionsOfAVolatileQueryAgree(t *testing.T) {
	s := start(t)
	s.makeUniform("InnoDB")
	s.exec("CREATE VIEW w AS SELECT id, UUID() AS v FROM t")
	for _, source := range []string{"query 'SELECT id, UUID() AS v FROM t'", "dbtable 'w'"} {
		s.view("a", source)
		s.view("b", source)
		s.Want("SELECT count(*) FROM a x JOIN a y USING (id, v) JOIN b USING (id, v)", "1000")
	}
}

func TestReadsThatCannotAgreeAreRefused(t *testing.T) {
	s := start(t)
	s.makeUniform("MyISAM")
	s.exec("CREATE VIEW w AS SELECT * FROM t; CREATE TABLE u LIKE t; CREATE TABLE i (id INT)")
	s.view("a", "dbtable 't'")
	for _, source := range []string{"query 'SELECT * FROM t'", "dbtable 'w'", "dbtable 't', customSchema 'v BIGINT'"} {
		s.view("b", source)
		s.Refuse("SELECT count(*) FROM a JOIN b USING (id, v)", "`t`", "no snapshots")
		s.Want("SELECT count(*) FROM b", "1000")
	}
	s.view("b", "dbtable 'u'")
	s.Want("SELECT count(*) FROM (TABLE a UNION ALL TABLE b)", "1000")

	s.view("a", "dbtable 'i'")
	s.view("b", "dbtable 'i', "+s.reader())
	s.Refuse("TABLE a UNION TABLE b", "`i`", "two logins")
}

func TestALimitTakesTheSameRowsForAnyColumns(t *testing.T) {
	s := start(t)
	for i, key := range []string{"PRIMARY KEY", "", "UNIQUE"} {
		// The index on down holds that column alone, in the reverse of the table's order.
		s.exec(fmt.Sprintf("CREATE TABLE t%[1]d (id INT %[2]s, down INT, pad CHAR(99), KEY (down));"+
			"INSERT INTO t%[1]d SELECT seq, 1001 - seq, '' FROM "+seq(1, 1000), i, key))
		s.view("a", fmt.Sprintf("dbtable 't%d'", i))
		s.Want("WITH c AS (TABLE a LIMIT 5) SELECT (SELECT sum(down) FROM c) = (SELECT sum(down + length(pad)) FROM c)", "true")
	}
}

func TestATableSwappedInIsNotReadAsEmpty(t *testing.T) {
	s := start(t)
	s.makeUniform("InnoDB")
	s.exec("CREATE TABLE u LIKE t; INSERT INTO u SELECT * FROM t; CREATE TABLE t2 LIKE t; CREATE TABLE u2 LIKE t")
	p := s.proxy()
	s.viewAt(p, "a", "dbtable 't'")
	s.viewAt(p, "b", "dbtable 'u'")
	other := s.another()
	p.before(func(packet string) bool {
		if strings.Contains(packet, "SELECT `id`") && strings.Contains(packet, "`u`") {
			_, err := other.Exec("INSERT INTO u2 SELECT * FROM u; SET lock_wait_timeout = 0; RENAME TABLE u TO old, u2 TO u")
			assert.ErrorContains(t, err, "Lock wait timeout")
		}
		return true
	})
	s.Want("SELECT sum(id) FROM (SELECT id FROM a UNION ALL SELECT id FROM b)", "1001000")
}

func TestRangesAreReadOnSeveralConnectionsWhenTheTableCanBeLocked(t *testing.T) {
	s := start(t)
	s.makeUniform("InnoDB")
	p := s.proxy()
	s.viewAt(p, "a", "dbtable 't'"+inRanges)
	s.Want("SELECT sum(id + v) FROM a", "500500")
	require.Equal(t, 2, p.count("START TRANSACTION"), "one for each worker")

	// A write that is under way when the first transaction begins commits before any second.
	other := s.another()
	_, err := other.Exec("BEGIN; UPDATE t SET v = 1")
	require.NoError(t, err)
	p.before(func(packet string) bool {
		if strings.Contains(packet, "lock_wait_timeout = DEFAULT") {
			_, err := other.Exec("COMMIT")
			assert.NoError(t, err)
		}
		return true
	})
	s.Want("SELECT sum(id + v) FROM a", "500500")
	require.Equal(t, 1, p.count("START TRANSACTION"))
}

func TestPlanningBeginsNoTransaction(t *testing.T) {
	s := start(t)
	s.makeUniform("InnoDB")
	p := s.proxy()
	s.viewAt(p, "a", "dbtable 't'"+inRanges)
	s.Do("EXPLAIN SELECT * FROM a x JOIN a y USING (id)", "SELECT * FROM a WHERE false")
	require.Zero(t, p.count("START TRANSACTION")+p.count("LOCK TABLES"))
}

// With small batches, a task of the result waits for the reader long before its split ends.
func TestSplitsTakeTurnsOnOneConnection(t *testing.T) {
	s := start(t, "gosql.exec.batchSize=2")
	s.makeUniform("InnoDB")
	s.view("a", "dbtable 't'"+inRanges+", "+s.reader())
	var ids []string
	for id := range 1000 {
		ids = append(ids, fmt.Sprint(id+1))
	}
	for range 3 {
		s.Want("SELECT id FROM a", ids...)
	}
	s.Want("SELECT count(*) FROM a WHERE id > (SELECT id FROM a WHERE id % 7 = 0 LIMIT 1)", "993")
	s.Want("SELECT id FROM a WHERE id % 7 = 0 LIMIT 1", "7")

	// The reader takes nothing until the second split has had its turn, so the first must have made way.
	p := s.proxy()
	s.viewAt(p, "a", "dbtable 't'"+inRanges+", user '"+s.config.DBName+"', password ''")
	second := make(chan struct{})
	scans := 0
	p.before(func(packet string) bool {
		if strings.Contains(packet, "SELECT `id`") {
			if scans++; scans == 2 {
				close(second)
			}
		}
		return true
	})
	next := int64(1)
	require.NoError(t, s.run(t.Context(), "SELECT id FROM a", func(b *vector.Batch) error {
		<-second
		for row := range b.Len {
			require.Equal(t, next, b.Cols[0].Int(row))
			next++
		}
		return nil
	}))
	require.EqualValues(t, 1001, next)
}

func (s *server) run(ctx context.Context, query string, yield func(*vector.Batch) error) error {
	frame, err := s.SQL(ctx, query, engine.Args{})
	require.NoError(s.t, err)
	return frame.Run(ctx, yield)
}

func TestACancelledReadEndsAtOnce(t *testing.T) {
	s := start(t)
	s.makeUniform("InnoDB")
	s.view("a", "query 'SELECT id, SLEEP(600) AS v FROM t'")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.run(ctx, "TABLE a", func(*vector.Batch) error { return nil }) }()
	s.await("SELECT count(*) FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'")
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	s.exec("KILL " + s.ask("SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'"))
}

func TestLimitsAndAggregatesArePushedDown(t *testing.T) {
	s := start(t)
	s.makeEvents()
	s.exec("CREATE TABLE none (n TINYINT(1), u BIGINT UNSIGNED)")
	p := s.proxy()
	s.viewAt(p, "v", "dbtable 'events', partitionColumn 'id', lowerBound 1, upperBound 3001, numPartitions 3")
	s.viewAt(p, "none", "dbtable 'none', tinyInt1isBit false")
	for query, want := range map[string]string{
		"SELECT id, length(pad) FROM v LIMIT 1":    "1|100",
		"SELECT count(*), min(id), max(id) FROM v": "3001|1|3000",
		"SELECT count(*), max(n) FROM none":        "0|NULL",
	} {
		p.fetched.Store(0)
		s.Want(query, want)
		require.Less(t, p.fetched.Load(), int64(10_000), query)
	}
	s.exec("INSERT INTO none VALUES (2, 18446744073709551615), (-3, 0)")
	s.Want("SELECT min(n), max(n) FROM none", "-3|2")
	s.Want("SELECT max(u) FROM none", "18446744073709551615")
	s.Want("SELECT min(name), max(name) FROM v", "N1|n999") // by bytes
	s.Want("SELECT id FROM v WHERE name >= 'n' AND id > 1 LIMIT 1", "3")
	s.viewAt(p, "v", "dbtable 'events', customSchema 'id STRING'")
	s.Want("SELECT max(id) FROM v", "999")
}
