package edit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// eachKind runs a test for each kind of table. Using is the clause that CREATE TABLE needs for it.
func eachKind(t *testing.T, settings []string, test func(t *testing.T, s *enginetest.Session, using string)) {
	for _, kind := range []string{"memory", "warehouse", "parquet", "delta"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			own, using := append([]string{"spark.local.dir=" + t.TempDir()}, settings...), ""
			switch kind {
			case "warehouse":
				own = append(own, "spark.sql.warehouse.dir="+t.TempDir())
			case "parquet", "delta":
				using = fmt.Sprintf("USING %s LOCATION '%s'", kind, filepath.ToSlash(t.TempDir()))
			}
			test(t, enginetest.Start(t, own...), using)
		})
	}
}

// Delta Lake refuses most of these subqueries, so the answers are reasoned.
func TestSubqueries(t *testing.T) {
	eachKind(t, nil, func(_ *testing.T, s *enginetest.Session, using string) {
		s.Do("CREATE TABLE t "+using+" AS SELECT int(id) AS k, int(id * 10) AS v FROM range(1, 7)",
			"CREATE TEMP VIEW o AS SELECT * FROM VALUES (1, 5), (1, 6), (2, 7), (NULL, 8) AS o(k, w)")
		s.Want("DELETE FROM t WHERE k NOT IN (SELECT k FROM o)", "0")
		s.Want("WITH most AS (SELECT max(k) AS k FROM t) DELETE FROM t WHERE k IN (SELECT k FROM most)", "1")
		s.Want("UPDATE t SET v = (SELECT sum(w) FROM o WHERE o.k = t.k) WHERE EXISTS (SELECT * FROM o WHERE o.k = t.k)", "2")
		s.Want("UPDATE t a SET v = (SELECT max(v) FROM t b WHERE b.k < a.k) WHERE k > 3", "2")
		s.Want("SELECT * FROM t ORDER BY k", "1|11", "2|7", "3|30", "4|30", "5|40")

		const single = "(SELECT w FROM o WHERE o.k = t.k)"
		s.Refuse("UPDATE t SET v = "+single, "SCALAR_SUBQUERY_TOO_MANY_ROWS")
		s.Want("UPDATE t SET v = "+single+" + 1 WHERE k = 2", "1")
		s.Want(`MERGE INTO t USING (SELECT * FROM range(1, 8)) ON k = id AND id NOT IN (SELECT w - 1 FROM o WHERE w = 6)
			WHEN MATCHED AND k = 1 THEN DELETE
			WHEN MATCHED AND `+single+` = 7 THEN UPDATE SET v = v + `+single+`
			WHEN NOT MATCHED AND id IN (SELECT w FROM o WHERE w > 5) THEN INSERT (k, v) VALUES (id, (SELECT count(*) FROM t))
			WHEN NOT MATCHED BY SOURCE AND NOT EXISTS (SELECT * FROM o WHERE o.k = t.k) THEN UPDATE SET v = 0`, "5|2|1|2")
		s.Want("SELECT * FROM t ORDER BY k", "2|15", "3|30", "4|30", "5|0", "6|5", "7|5")
	})
}

func TestAClauseThatARowDoesNotTakeCannotMakeItFail(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t AS SELECT id AS k, id AS v FROM range(4)")
	s.Want(`MERGE INTO t USING (SELECT * FROM range(1, 6)) ON k = id
		WHEN MATCHED AND k = 1 THEN DELETE
		WHEN MATCHED AND 2 / (k - 1) = 2 THEN UPDATE SET v = 10 / (3 - k)
		WHEN MATCHED AND k > 100 THEN UPDATE SET v = 1 / 0
		WHEN NOT MATCHED AND 1 / (id - 3) = 1 THEN INSERT (k, v) VALUES (id, 8 / (5 - id))
		WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 6 / (2 - k)`, "4|2|1|1")
	s.Want("SELECT * FROM t ORDER BY k", "0|3", "2|10", "3|3", "4|8")
	s.Want(`MERGE INTO t USING (SELECT * FROM range(4, 8)) ON k = id
		WHEN NOT MATCHED AND 1 / (id - 4) = 1 THEN INSERT (k) VALUES (id)
		WHEN NOT MATCHED AND id = 7 THEN INSERT (k, v) VALUES (id, 0)`, "2|0|0|2")
}

func TestDefaults(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (k INT, v INT DEFAULT 7, s STRUCT<a: INT>)", "INSERT INTO t VALUES (1, 1, NULL), (2, 2, NULL)",
		"UPDATE t SET v = DEFAULT WHERE k = 1",
		`MERGE INTO t USING (SELECT * FROM range(3, 5)) ON k = id
			WHEN NOT MATCHED AND id = 3 THEN INSERT (k) VALUES (id) WHEN NOT MATCHED THEN INSERT (t.k, v) VALUES (DEFAULT, default)`)
	s.Want("SELECT k, v FROM t ORDER BY k", "NULL|7", "1|7", "2|2", "3|7")
	s.Refuse("UPDATE t SET v = DEFAULT + 1", "DEFAULT_PLACEMENT_INVALID")
	s.Refuse("UPDATE t SET s.a = DEFAULT", "DEFAULT_PLACEMENT_INVALID")
}

func TestEachKindOfClauseSeesItsOwnColumns(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (k INT, v INT)")
	const merge = "MERGE INTO t USING (SELECT 1 AS k, 2 AS w) s ON t.k = s.k WHEN "
	for _, clause := range []string{
		"NOT MATCHED THEN INSERT (k) VALUES (t.k)", "NOT MATCHED AND v > 0 THEN INSERT (k) VALUES (k)",
		"NOT MATCHED BY SOURCE THEN UPDATE SET v = w", "MATCHED THEN UPDATE SET w = 1", "MATCHED THEN UPDATE SET s.k = 1",
		"MATCHED THEN UPDATE SET *", "NOT MATCHED THEN INSERT *", "MATCHED AND _position = 0 THEN DELETE",
	} {
		s.Refuse(merge+clause, "UNRESOLVED_COLUMN")
	}
	s.Refuse(strings.Replace(merge, "INTO", "WITH SCHEMA EVOLUTION INTO", 1)+"MATCHED THEN UPDATE SET other = w", "UNRESOLVED_COLUMN")
}

func TestAnEditCountsAndIsSeenByCachesAndStatistics(t *testing.T) {
	eachKind(t, nil, func(t *testing.T, s *enginetest.Session, using string) {
		s.Do("CREATE TABLE t "+using+" AS SELECT id FROM range(10)", "CACHE TABLE t", "CACHE TABLE total AS SELECT sum(id) FROM t")
		assert.Contains(t, s.Do("EXPLAIN DELETE FROM t WHERE id > 2")[0], "Scan")
		s.Do("EXPLAIN ANALYZE MERGE INTO t USING (SELECT * FROM range(20)) r ON t.id = r.id WHEN MATCHED THEN DELETE")
		s.Want("SELECT * FROM total", "45")
		frame, err := s.SQL(t.Context(), "DELETE FROM t WHERE id > (SELECT avg(id) FROM t)", engine.Args{})
		require.NoError(t, err)
		affected, _ := frame.Affected()
		assert.Equal(t, int64(5), affected)
		s.Want("SELECT count(*), max(id) FROM t", "5|4")
		s.Want("SELECT * FROM total", "10")
	})
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t AS SELECT id FROM range(10)", "ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS")
	require.Contains(t, s.Do("DESCRIBE EXTENDED t id"), "max|9")
	s.Do("UPDATE t SET id = 0")
	assert.NotContains(t, s.Do("DESCRIBE EXTENDED t id"), "max|9")
}

func TestWhatCannotBeEditedSaysSo(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TEMP VIEW v AS SELECT 1 AS k", "CREATE TABLE c USING csv LOCATION '"+filepath.ToSlash(t.TempDir())+"' AS SELECT 1 AS k")
	s.Refuse("DELETE FROM v", "DELETE needs a table", "is a view")
	s.Refuse("UPDATE c SET k = 2", "UNSUPPORTED_FEATURE.TABLE_OPERATION", "Parquet")
}

func TestRowsOfOneFileCanBeNamed(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		s, folder := enginetest.Start(t), filepath.ToSlash(t.TempDir())
		s.Do("CREATE TABLE t USING "+format+" LOCATION '"+folder+"' AS SELECT id FROM range(3)", "INSERT INTO t VALUES (3), (4)")
		file := s.Do("SELECT _metadata.file_name FROM t WHERE id = 3")[0]
		s.Want("DELETE FROM "+format+".`"+folder+"` WHERE input_file_name() LIKE '%"+file+"' AND _metadata.row_index = 1", "1")
		s.Want("SELECT id FROM t ORDER BY id", "0", "1", "2", "3")
	}
}

func TestAMergeLargerThanMemorySpills(t *testing.T) {
	eachKind(t, []string{"gosql.memory.limit=8m"}, func(_ *testing.T, s *enginetest.Session, using string) {
		s.Do("CREATE TABLE t " + using + " AS SELECT id AS k, repeat('a', 60) || id AS v FROM range(150000)")
		const merge = `MERGE INTO t USING (SELECT id AS k, repeat('b', 60) || id AS v FROM range(50000, 200000)) s ON t.k = s.k
			WHEN MATCHED AND s.k % 4 = 0 THEN DELETE WHEN MATCHED AND s.k % 4 = 1 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
			WHEN NOT MATCHED BY SOURCE AND k < 10 THEN DELETE`
		s.Do("SET gosql.spill.limit = 1m")
		s.Refuse(merge, "gosql.spill.limit")
		s.Do("RESET gosql.spill.limit")
		s.Want(merge, "100010|25000|25010|50000")
		s.Want(`SELECT count(DISTINCT k), count(*), count_if(k >= 10 AND (k NOT BETWEEN 50000 AND 149999 OR k % 4 <> 0) AND
			v = repeat(if(k >= 150000 OR k >= 50000 AND k % 4 = 1, 'b', 'a'), 60) || k) FROM t`, "174990|174990|174990")
	})
}

func TestAMergeOnFalseHoldsNeitherSide(t *testing.T) {
	s := enginetest.Start(t, "gosql.memory.limit=8m", "spark.local.dir="+t.TempDir())
	s.Do("CREATE TABLE t AS SELECT id AS k, repeat('a', 60) || id AS v FROM range(150000)")
	s.Want(`MERGE INTO t USING (SELECT -k AS k, upper(v) AS v FROM t) s ON false
		WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND v <> repeat('a', 60) || 7 THEN DELETE`, "299999|0|149999|150000")
	s.Want("SELECT count(*), min(k), max(k), count_if(v = repeat('A', 60) || -k) FROM t", "150001|-149999|7|150000")
}

func TestASourceWhoseFirstRowsMisleadIsMergedOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "changes.csv")
	require.NoError(t, os.WriteFile(path, []byte("k,v\n"+strings.Repeat("0,1\n", 400000)+"1,one\n"), 0o600))
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t AS SELECT 1 AS k, 'a' AS v")
	s.Want("MERGE INTO t USING (FROM '"+filepath.ToSlash(path)+"' SELECT DISTINCT *) s ON t.k = s.k "+
		"WHEN MATCHED THEN UPDATE SET v = t.v || s.v WHEN NOT MATCHED THEN INSERT *", "2|1|0|1")
	s.Want("SELECT * FROM t ORDER BY k", "0|1", "1|aone")
}
