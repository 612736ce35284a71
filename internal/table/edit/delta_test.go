package edit_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

func TestTheFeedAndTheHistoryHaveEachChangeOnce(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t "+deltaAt(t)+" TBLPROPERTIES (delta.enableChangeDataFeed = true) "+
		"AS SELECT id AS k, named_struct('a', id) AS s FROM range(5)",
		"DELETE FROM t WHERE k > 100",
		"MERGE INTO t USING (VALUES (0), (0), (9) v(k)) s ON t.k = s.k WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (k) VALUES (k)",
		`MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT id AS k, named_struct('b', 7) AS s, 'new' AS n FROM range(1, 3)) s ON t.k = s.k
			WHEN MATCHED AND s.k < 2 THEN UPDATE SET * WHEN NOT MATCHED BY SOURCE AND k = 4 THEN DELETE`)
	s.Want("SELECT k, _change_type FROM table_changes('t', 1) WHERE _commit_version = 1 ORDER BY k", "0|delete", "9|insert")
	s.Want("SELECT k, s, n, _change_type FROM table_changes('t', 2) ORDER BY k, n",
		`1|{"a":1,"b":null}|NULL|update_preimage`, `1|{"a":1,"b":7}|new|update_postimage`, `4|{"a":4,"b":null}|NULL|delete`)

	history := s.Do("DESCRIBE HISTORY t")
	assert.Len(t, history, 3, "an edit that changes nothing commits nothing")
	for _, part := range []string{
		"|MERGE|", `(k < 2)`, `"numTargetRowsMatchedUpdated":"1"`, `"numTargetRowsNotMatchedBySourceDeleted":"1"`, `"numTargetRowsCopied":"3"`,
	} {
		assert.Contains(t, history[0], part)
	}
}

func TestConstraintsHoldForNewRows(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (k INT NOT NULL, v INT) "+deltaAt(t), "INSERT INTO t VALUES (1, 1), (2, 2)",
		"ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0)")
	s.Refuse("UPDATE t SET v = v - 1", "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES")
	s.Refuse(fmt.Sprintf(upsert, "SELECT NULL AS k, 1 AS v"), "DELTA_NOT_NULL_CONSTRAINT_VIOLATED")
	s.Want("MERGE INTO t USING (VALUES (1, -1), (2, NULL), (3, 3) v(k, v)) s ON t.k = s.k "+
		"WHEN MATCHED AND s.v < 0 THEN DELETE WHEN MATCHED AND s.v > 0 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *", "2|0|1|1")
	s.Want("SELECT * FROM t ORDER BY k", "2|2", "3|3")
}

func TestAutoMergeEvolvesOnlyDeltaTables(t *testing.T) {
	for using, want := range map[string]string{deltaAt(t): "1|2", "": "1"} {
		s := enginetest.Start(t, "spark.databricks.delta.schema.autoMerge.enabled=true")
		s.Do("CREATE TABLE t (k INT) "+using, fmt.Sprintf(upsert, "SELECT 1 AS k, 2 AS v"))
		s.Want("SELECT * FROM t", want)
	}
}

// The types and the rows are those that Spark gave.
func TestEvolutionWidensTypesWhereTheTableAllowsIt(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t (k INT, v TINYINT, f FLOAT, d INT, s STRUCT<a: INT>, p INT) "+deltaAt(t)+
		" PARTITIONED BY (p) TBLPROPERTIES (delta.enableTypeWidening = true, delta.enableChangeDataFeed = true)",
		"INSERT INTO t VALUES (1, 1, 1.5, 1, struct(1), 1), (2, 2, 2.5, 2, struct(2), 1), (3, NULL, NULL, NULL, NULL, 1)",
		`MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1L k, 1000 v, 0.1D f, 1.5 d, named_struct('a', 5L) s, 1L p) o ON t.k = o.k
			WHEN MATCHED THEN UPDATE SET v = o.v, f = o.f, d = o.d, s = o.s, p = o.p`)
	assert.Equal(t, "struct<k:int,v:int,f:double,d:int,s:struct<a:bigint>,p:bigint>", s.Schema("TABLE t"))
	s.Want("SELECT * FROM t ORDER BY k", `1|1000|0.1|1|{"a":5}|1`, `2|2|2.5|2|{"a":2}|1`, "3|NULL|NULL|NULL|NULL|1")
	s.Want("SELECT v, s.a FROM table_changes('t', 2) ORDER BY v", "1|1", "1000|5")
}

func TestATemporaryViewOfAWholeTableStandsForIt(t *testing.T) {
	s, folder := enginetest.Start(t), filepath.ToSlash(t.TempDir())
	s.Do("CREATE TABLE d USING delta LOCATION '"+folder+"' AS SELECT id AS k, 0 AS v FROM range(4)",
		"CREATE TEMP VIEW t AS SELECT * FROM d", "CREATE TEMP VIEW opened USING delta OPTIONS (path '"+folder+"')")
	s.Want(fmt.Sprintf(upsert, "SELECT 1 AS k, 5 AS v"), "1|1|0|0")
	s.Want("DELETE FROM opened WHERE opened.k > 1", "2")
	for _, query := range []string{"k FROM d", "* FROM d WHERE k = 1", "v AS k, k AS v FROM d", "* FROM d VERSION AS OF 0"} {
		s.Do("CREATE OR REPLACE TEMP VIEW other AS SELECT " + query)
		s.Refuse("DELETE FROM other", "is a view")
	}
	s.Refuse("DELETE FROM delta.`"+folder+"@v0`", "past version")
	s.Want("SELECT * FROM d ORDER BY k", "0|0", "1|5")
}

func TestTheHistoryKeepsNoSecret(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t "+deltaAt(t)+" AS SELECT 'opensesame' AS password", "DELETE FROM t WHERE password = 'opensesame'")
	last := s.Do("DESCRIBE HISTORY t")[0]
	assert.Contains(t, last, "(password = ")
	assert.NotContains(t, last, "opensesame")
}
