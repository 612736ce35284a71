package postgres_test

import (
	"bytes"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
)

// columns returns the columns of the table t, as the server has them.
func (d *database) columns() string {
	return d.ask("SELECT attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN '!' ELSE '' END" +
		" FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum")
}

func TestANewTableHasTheOptionsThatAreGiven(t *testing.T) {
	d := start(t)
	require.NoError(t, d.save("SELECT 1 AS Id, string(NULL) AS s", table.Append, "dbtable", "Public.T", "primaryKey", "id",
		"createTableColumnTypes", "S VARCHAR(3)", "createTableOptions", "WITH (fillfactor = 70)"))
	require.Equal(t, "Id integer!,s character varying(3)", d.columns())
	require.Equal(t, "{fillfactor=70}", d.ask("SELECT reloptions FROM pg_class WHERE relname = 't'"))
	require.ErrorContains(t, d.save("SELECT 2 AS id, 'long' AS s", table.Append), "in the column s")
	require.ErrorContains(t, d.save("SELECT 1 AS id", table.Append), `Key ("Id")=(1) already exists`)
	require.ErrorContains(t, d.save("SELECT 1 AS id", table.Append, "dbtable", "two words"), `"my table"`)
	require.ErrorContains(t, d.save("SELECT 1 AS id", table.Append, "dbtable", "u", "createTableOptions", "; COMMIT"), "multiple")
}

func TestTheServerFillsTheColumnsThatAreItsOwn(t *testing.T) {
	d := start(t)
	d.ask(`CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, k serial, n int, s text DEFAULT 'd',
		twice int GENERATED ALWAYS AS (2 * n) STORED)`)
	require.NoError(t, d.save("SELECT 1 AS n", table.Append))
	require.NoError(t, d.save("SELECT 2 AS n", table.Overwrite))
	d.view("v")
	d.Do("INSERT INTO v VALUES (NULL, 9, 3, 'x', NULL)")
	d.Want("TABLE v ORDER BY id", "2|2|2|d|4", "3|9|3|x|6")
	d.Refuse("INSERT INTO v VALUES (7, 9, 3, 'x', NULL)", `generated column "id"`)
	d.Refuse("INSERT INTO v VALUES (NULL, 9, 3, 'x', 6)", `generated column "twice"`)
}

func TestAnOverwriteKeepsAllThatHangsOnTheTable(t *testing.T) {
	d := start(t)
	d.ask(`CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t, old text UNIQUE CHECK (old <> ''),
			n int DEFAULT 1 NOT NULL);
		CREATE VIEW w AS SELECT id FROM t; CREATE INDEX by_parent ON t (parent); INSERT INTO t VALUES (1, NULL), (2, 1)`)
	d.user("SELECT", "p")
	// Each row's parent comes in a later task.
	require.NoError(t, d.save("SELECT id, (id + 300) % 900 AS parent, string(id) AS old FROM range(0, 900, 1, 9)", table.Overwrite))
	require.Equal(t, "id integer!,parent integer,old text,n integer!", d.columns())
	d.view("v")
	require.NoError(t, d.save("SELECT id, parent, old AS n, 1.5 AS added FROM v", table.Overwrite))
	require.Equal(t, "id integer!,parent integer,n text,added numeric(2,1)!", d.columns())
	require.Equal(t, "900:t:by_parent", d.ask("SELECT count(*), has_table_privilege('"+d.config.Database+"', 't', 'SELECT'),"+
		" to_regclass('by_parent') FROM w"))

	d.ask("DROP TABLE t CASCADE; CREATE TABLE t (a int, b int, PRIMARY KEY (a, b))")
	require.NoError(t, d.save("VALUES (1, 1), (1, 2) AS v(A, c)", table.Overwrite, "primaryKey", "a", "upsert", "true"))
	require.Equal(t, "1:2", d.ask("TABLE t"))
}

func TestAnOverwriteThatWouldLoseSomethingIsRefused(t *testing.T) {
	d := start(t)
	for setUp, want := range map[string]string{
		"CREATE INDEX both_ ON t (a, b)":                                    "index both_",
		"ALTER TABLE t ADD CONSTRAINT ordered CHECK (a < b)":                "constraint ordered",
		"CREATE VIEW w AS SELECT b FROM t":                                  "view w",
		"ALTER TABLE t ALTER a TYPE text; CREATE VIEW w AS SELECT a FROM t": "view w",
		"ALTER TABLE t ADD g int GENERATED ALWAYS AS (b) STORED":            "column g",
		"ALTER TABLE t ADD FOREIGN KEY (b) REFERENCES p":                    "t_b_fkey",
		"CREATE TABLE heir () INHERITS (t)":                                 "heir inherits",
		"CREATE RULE keep AS ON DELETE TO t DO INSTEAD NOTHING":             "keeps some of its rows",
		"ALTER TABLE t RENAME TO behind; CREATE VIEW t AS TABLE behind":     "it is a view",
	} {
		d.ask("DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE t AS SELECT 1 AS a, 2 AS b")
		d.ask("CREATE TABLE p (b int PRIMARY KEY); INSERT INTO p VALUES (2); " + setUp)
		require.ErrorContains(t, d.save("SELECT 5 AS a", table.Overwrite), want)
		require.Equal(t, "1:2", d.ask("SELECT a, b FROM t"))
	}
}

func TestRowsGoWhereAnInsertWouldPutThem(t *testing.T) {
	d := start(t)
	d.ask(`CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY HASH (id);
		CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		CREATE VIEW w AS TABLE t; CREATE TABLE ruled (LIKE t);
		CREATE RULE pass AS ON INSERT TO ruled DO INSTEAD INSERT INTO t VALUES (NEW.id, -NEW.n)`)
	require.NoError(t, d.save("SELECT 9 AS id, 9 AS n", table.Append))
	require.NoError(t, d.save("SELECT id, 0 AS n FROM range(2)", table.Overwrite))
	require.NoError(t, d.save("SELECT 1 AS id, 1 AS n", table.Append, "upsert", "true"))
	require.NoError(t, d.save("SELECT 2 AS id, 2 AS n", table.Append, "dbtable", "w"))
	require.NoError(t, d.save("SELECT 3 AS id, 3 AS n", table.Append, "dbtable", "ruled"))
	d.view("v", inRanges...)
	d.Want("TABLE v ORDER BY id", "0|0", "1|1", "2|2", "3|-3")

	login := d.user("INSERT, DELETE", "p")
	require.NoError(t, d.save("SELECT 4 AS id, 4 AS n", table.Append, login...))
	d.ask("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON t USING (n > 4)")
	require.NoError(t, d.save("SELECT 5 AS id, 5 AS n", table.Append, login...))
	require.ErrorContains(t, d.save("SELECT 6 AS id, 0 AS n", table.Append, login...), "row-level security")
	require.ErrorContains(t, d.save("SELECT 6 AS id, 6 AS n", table.Overwrite, login...), "row security may hide")
	require.Equal(t, "6", d.ask("SELECT count(*) FROM t"))
}

func TestAStatementsWritesCommitTogether(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t (id int); CREATE TABLE u (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	d.view("a")
	d.view("b", "dbtable", "u")
	d.Refuse("FROM range(2) INSERT INTO a SELECT id INSERT INTO b SELECT 1", "duplicate key")
	d.Do("FROM range(0, 50000, 1, 4) INSERT INTO a SELECT id INSERT OVERWRITE b SELECT -id")
	require.Equal(t, "100000:0", d.ask("SELECT count(*), sum(id) FROM (TABLE t UNION ALL TABLE u) x"))
}

func TestWritesThroughTwoLoginsDoNotWaitForEachOtherForever(t *testing.T) {
	d := start(t)
	d.ask(`CREATE TABLE t (id int); CREATE TABLE u (id int, bound text DEFAULT current_setting('lock_timeout'));
		CREATE TABLE w (LIKE u INCLUDING DEFAULTS); CREATE VIEW u_id AS SELECT id FROM u; CREATE VIEW w_id AS SELECT id FROM w`)
	direct := "jdbc:postgresql://" + d.address + "/" + d.config.Database
	d.view("a")
	d.view("b", "url", direct, "options", "-c lock_timeout=5s")
	d.Refuse("FROM range(1) INSERT OVERWRITE a SELECT id INSERT INTO b SELECT id", "two logins")

	d.view("a", "dbtable", "u_id")
	d.view("b", "dbtable", "w_id", "url", direct)
	d.Do("FROM range(1) INSERT INTO a SELECT 1 INSERT INTO b SELECT 2")
	d.Do("INSERT INTO a VALUES (3)")
	require.Equal(t, "1:2min,2:2min,3:0", d.ask("TABLE u UNION ALL TABLE w ORDER BY id"))
}

func TestALostAnswerToCommitIsSettledOrSaid(t *testing.T) {
	d := start(t, "gosql.network.timeout=1s")
	d.ask("CREATE TABLE t (id bigint)")
	// lose loses the COMMIT or its answer, and then perhaps all that follows.
	lose := func(toServer bool, action networktest.Action, staysDown bool) error {
		var isLost atomic.Bool
		d.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
			if c.ToServer == toServer && bytes.Contains(c.Data, []byte("COMMIT\x00")) && !isLost.Swap(true) {
				return action
			}
			if staysDown && isLost.Load() {
				return networktest.Cut
			}
			return networktest.Pass
		})
		d.ask("DELETE FROM t")
		return d.save("FROM range(1) SELECT *", table.Append)
	}
	for _, action := range []networktest.Action{networktest.Cut, networktest.Stall} {
		require.NoError(t, lose(false, action, false))
		require.Equal(t, "0", d.ask("TABLE t"))
		require.Regexp(t, "connection was lost|stopped answering", lose(true, action, false))
		require.Empty(t, d.ask("TABLE t"))
	}
	err := lose(false, networktest.Cut, true)
	require.ErrorContains(t, err, "may have succeeded whole")
	require.Equal(t, "committed", d.ask(regexp.MustCompile(`SELECT txid_status\(\d+\)`).FindString(err.Error())))
}
