package hbase

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/table"
)

const twoValues = "k STRING :key, a INT f:a, b INT g:b"

func TestNullRemovesTheOlderValue(t *testing.T) {
	f := connect(t).create(twoValues)
	f.peer("put", "string=x f:a int=0 f:other int=9")
	f.Do("INSERT INTO t VALUES ('x', 1, 1)")
	f.peer("flush")
	f.Do("INSERT INTO t VALUES ('x', NULL, 2)")
	want := []string{"string=x f:other int=9 g:b int=2"}
	require.Equal(t, want, f.peer("dump", "string f:a int f:other int g:b int"))
	f.peer("flush")
	require.Equal(t, want, f.peer("dump", "string f:a int f:other int g:b int"))
	for i := range 20 {
		f.Do(fmt.Sprintf("INSERT INTO t (k, a) VALUES ('x', %d)", i))
		f.Want("SELECT * FROM t", fmt.Sprintf("x|%d|NULL", i))
		f.Do(fmt.Sprintf("INSERT INTO t VALUES ('x', NULL, %d)", i))
		f.Want("SELECT * FROM t", fmt.Sprintf("x|NULL|%d", i))
	}
}

func TestTheLastRowOfAKeyWins(t *testing.T) {
	f := connect(t).create(twoValues, "split string=5")
	f.Do("INSERT INTO t SELECT id % 7, if(id % 2 = 0, id, NULL), if(id % 2 = 1, id, NULL) FROM range(0, 350000, 1, 9)")
	f.Want("SELECT * FROM t", "0|NULL|349993", "1|349994|NULL", "2|NULL|349995", "3|349996|NULL", "4|NULL|349997",
		"5|349998|NULL", "6|NULL|349999")
}

func TestAQueryThatFailsStoresNothing(t *testing.T) {
	f := connect(t).create(twoValues)
	last := func(row string) string {
		return "INSERT INTO t SELECT string(id), id, id FROM range(100000) UNION ALL SELECT " + row
	}
	f.Refuse(last("NULL, 1, 1"), "nothing was written", "row key is NULL")
	f.Refuse(last("'', 1, 1"), "row key is empty")
	f.Refuse(last("repeat('k', 32768), 1, 1"), "32,767")
	f.Refuse(last("'bare', NULL, NULL"), `"bare" has only NULL`)
	f.Refuse(last("'x', 1, raise_error('no good')"), "no good")
	f.Refuse(last("'x', 1, 3000000000"), "OVERFLOW")
	f.Refuse("CREATE TABLE u "+f.using(twoValues)+" AS SELECT 'x' AS k, 1L AS a", "`a` is BIGINT here")
	f.Do("CREATE TABLE times " + f.using("k TIMESTAMP :key, d DATE f:d"))
	f.Refuse("INSERT INTO times VALUES (TIMESTAMP '2024-01-01 00:00:00.0001', DATE '2024-01-01')", "finer than a millisecond")
	f.Refuse("INSERT INTO times VALUES (TIMESTAMP '2024-01-01', DATE '0001-01-01')", "`d`", "before 1900")
	require.Empty(t, f.peer("dump", "binary"))
}

func TestSaveModes(t *testing.T) {
	f := connect(t).create(twoValues)
	save := func(query string, mode table.SaveMode) error { return f.save(t.Context(), query, mode) }
	require.NoError(t, save("SELECT 2L AS B, 'x' AS k, 1Y AS a", table.ErrorIfExists))
	require.ErrorContains(t, save("SELECT 'y' AS k, 1 AS a", table.ErrorIfExists), "already has rows")
	require.NoError(t, save("SELECT 'y' AS k, 1 AS a", table.Ignore))
	require.ErrorContains(t, save("SELECT 'y' AS k, 1 AS a", table.Overwrite), "cannot be overwritten")
	require.ErrorContains(t, save("SELECT 'y' AS k, 1 AS c", table.Append), "no column `c`")
	require.ErrorContains(t, save("SELECT 'y' AS k, 1 AS a, 2 AS A", table.Append), "two columns")
	require.ErrorContains(t, save("SELECT 1 AS a, 2 AS b", table.Append), "need its key `k`")
	require.ErrorContains(t, save("SELECT 'y' AS k", table.Append), "another column")
	require.NoError(t, save("SELECT 'y' AS k, 1 AS a WHERE false", table.Append))
	f.Refuse("INSERT OVERWRITE t VALUES ('y', 1, 1)", "cannot be overwritten")
	f.Refuse("CREATE OR REPLACE TABLE t "+f.using(twoValues)+" AS SELECT 'y' AS k, 1 AS a", "cannot be overwritten")
	f.Refuse("TRUNCATE TABLE t", "lie on a server")
	f.Refuse("DELETE FROM t", "cannot be changed")
	f.Refuse("UPDATE t SET a = 5", "cannot be changed")
	f.Refuse("ALTER TABLE t ADD COLUMN c INT", "no column `c`")
	f.Want("SELECT * FROM t", "x|1|2")

	require.NoError(t, save("SELECT 'x' AS k, 7 AS a", table.Append), "a column that a DataFrame lacks is left alone")
	f.Do("DROP TABLE t")
	require.Equal(t, []string{"string=x f:a int=7 g:b int=2"}, f.peer("dump", "string f:a int g:b int"))
}

func TestCreateTableAsFillsAnEmptyTable(t *testing.T) {
	f := connect(t).create(twoValues)
	f.Do("CREATE TABLE u "+f.using(twoValues)+" AS SELECT 'x' AS k, 1 AS a, 2 AS b", "CACHE TABLE u",
		"INSERT INTO u VALUES ('y', 3, 4)", "CREATE TEMP VIEW v "+f.using(twoValues), "INSERT INTO v VALUES ('z', 5, 6)")
	f.Want("SELECT * FROM u WHERE k < 'z'", "x|1|2", "y|3|4")
	f.Want("SELECT * FROM t", "x|1|2", "y|3|4", "z|5|6")
}

func TestAWriteNeverReadsItsOwnRows(t *testing.T) {
	f := connect(t).create("k INT :key, v STRING f:v", "split int=5000", "split int=10000", "split int=15000")
	f.Do("INSERT INTO t SELECT id, repeat('v', 1000) FROM range(5000)", "INSERT INTO t SELECT k + 5000, v FROM t")
	f.Want("SELECT count(*), max(k) FROM t", "10000|9999")
}

// The first lines make the column look like whole numbers, in which 007 would be 7.
func TestNoRowOfAWrongGuessGetsOut(t *testing.T) {
	f := connect(t).create("k STRING :key, v STRING f:v")
	path := filepath.Join(t.TempDir(), "late.csv")
	require.NoError(t, os.WriteFile(path, []byte("code,v\n"+strings.Repeat("007,a\n", 2_000_000)+"x1,b\n"), 0o600))
	f.Do("INSERT INTO t SELECT string(code), max(v) FROM '" + path + "' GROUP BY code")
	f.Want("SELECT * FROM t", "007|a", "x1|b")
}
