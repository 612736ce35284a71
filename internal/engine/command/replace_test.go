package command_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// place is where a kind of table lies.
type place struct {
	settings []string
	using    string // the clauses that put a table there
}

// eachPlace runs a test for a table in memory, in a warehouse, and in a folder.
func eachPlace(t *testing.T, test func(t *testing.T, s *enginetest.Session, at place)) {
	for _, name := range []string{"memory", "warehouse", "folder"} {
		t.Run(name, func(t *testing.T) {
			at, dir := place{using: " USING parquet "}, filepath.ToSlash(t.TempDir())
			switch name {
			case "warehouse":
				at.settings = []string{conf.WarehouseDir.Name + "=" + dir}
			case "folder":
				at.using += "LOCATION '" + dir + "' "
			}
			test(t, enginetest.Start(t, at.settings...), at)
		})
	}
}

func TestReplaceWhere(t *testing.T) {
	test := func(t *testing.T, s *enginetest.Session, at place) {
		s.Do("CREATE TABLE t (id INT, code CHAR(3), p INT)" + at.using + "PARTITIONED BY (p)")
		s.Do("INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 1), (3, 'c', 2), (4, NULL, NULL)")
		s.Do("INSERT INTO t REPLACE WHERE p = 2 VALUES (5, 'e', 2)")
		s.Do("INSERT INTO t REPLACE WHERE code = 'a' SELECT id * 10, 'a', 3 FROM t WHERE id = 1")
		rows := []string{"2|b  |1", "4|NULL|NULL", "5|e  |2", "10|a  |3"}
		for condition, class := range map[string]string{
			"p = 1":            "DELTA_REPLACE_WHERE_MISMATCH",
			"code <> 'x'":      "DELTA_REPLACE_WHERE_MISMATCH",
			"id IN (SELECT 5)": "UNSUPPORTED_FEATURE.OVERWRITE_BY_SUBQUERY",
			"rand() < 2":       "INVALID_NON_DETERMINISTIC_EXPRESSIONS",
			"nope = 1":         "UNRESOLVED_COLUMN",
		} {
			s.Refuse("INSERT INTO t REPLACE WHERE "+condition+" VALUES (7, 'g', 1), (8, NULL, 2)", class)
		}
		s.Want("FROM t ORDER BY id", rows...)
		s.Do("INSERT OVERWRITE t WITH (replaceWhere = 'id > 4') SELECT 6, 'f', 1")
		s.Want("FROM t ORDER BY id", rows[0], rows[1], "6|f  |1")
		s.Do("INSERT INTO t REPLACE WHERE true SELECT * FROM t WHERE false")
		s.Want("FROM t")
	}
	eachPlace(t, test)
	t.Run("delta", func(t *testing.T) { test(t, enginetest.Start(t), place{using: " USING delta "}) })
}

func TestASaveWithReplaceWhere(t *testing.T) {
	for _, isNamed := range []bool{false, true} {
		s, dir := enginetest.Start(t), filepath.ToSlash(t.TempDir())
		save := func(query string, mode table.SaveMode, options ...string) error {
			frame, err := s.SQL(t.Context(), query, engine.Args{})
			require.NoError(t, err)
			create := syntax.CreateTable{Name: syntax.NameOf("t"), Format: "delta", PartitionBy: []string{"p"}}
			for _, option := range append(options, "path="+dir) {
				key, value, _ := strings.Cut(option, "=")
				create.Options = append(create.Options, syntax.Option{Key: key, Value: value})
			}
			if isNamed {
				return frame.SaveAsTable(t.Context(), create, mode)
			}
			return frame.Save(t.Context(), engine.TargetOf(create, mode))
		}
		const where = "replaceWhere=p = 1"
		all := "FROM delta.`" + dir + "` ORDER BY id"
		// As in Spark, neither a first write nor an append is held to the condition.
		require.NoError(t, save("SELECT 1 id, 2 p", table.Overwrite, where))
		require.NoError(t, save("FROM VALUES (2, 1), (3, 3) v(id, p)", table.Append, where))
		for _, id := range []string{"4", "5"} {
			require.NoError(t, save("SELECT 1 P, "+id+" id", table.Overwrite, where, "txnAppId=load", "txnVersion=1"))
			s.Want(all, "1|2", "3|3", "4|1")
		}
		const wider = "SELECT 'x' more, 6 id, 1 p"
		assert.ErrorContains(t, save("SELECT 6 id, 2 p", table.Overwrite, where), "DELTA_REPLACE_WHERE_MISMATCH")
		assert.ErrorContains(t, save(wider, table.Overwrite, where), "DELTA_METADATA_MISMATCH")
		assert.ErrorContains(t, save(wider, table.Overwrite, where, "partitionOverwriteMode=dynamic"), "WITH_DYNAMIC")
		require.NoError(t, save(wider, table.Overwrite, "replaceWhere=id > 3", "mergeSchema=true"))
		s.Want(all, "1|2|NULL", "3|3|NULL", "6|1|x")
		require.NoError(t, save("SELECT 7 id, 1 p", table.Overwrite, where, "overwriteSchema=true"))
		s.Want(all, "1|2|NULL", "3|3|NULL", "7|1|NULL")
		assert.Regexp(t, `WRITE.*"predicate":"\(p = 1\)".*"numDeletedRows":"1"`, s.Do("DESCRIBE HISTORY delta.`" + dir + "`")[0])

		s.Do("ALTER TABLE delta.`" + dir + "` SET TBLPROPERTIES (delta.enableTypeWidening = true)")
		widening := []string{"replaceWhere=id > 3", "mergeSchema=true"}
		assert.ErrorContains(t, save("SELECT 2L id, 1 p", table.Overwrite, widening...), "DELTA_REPLACE_WHERE_MISMATCH")
		require.NoError(t, save("FROM VALUES (4294967296, 1), (8, 1) v(id, p)", table.Overwrite, widening...))
		s.Want(all, "1|2|NULL", "3|3|NULL", "8|1|NULL", "4294967296|1|NULL")
	}
}

func TestReplaceWhereTakesAViewOfASource(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		s, folder := enginetest.Start(t), filepath.ToSlash(t.TempDir())
		s.Do("CREATE TABLE t USING "+format+" LOCATION '"+folder+"' AS SELECT id FROM range(3)",
			"CREATE TEMPORARY VIEW v USING "+format+" OPTIONS (path '"+folder+"')", "CREATE TEMPORARY VIEW q AS SELECT * FROM t WHERE id > 0",
			"INSERT INTO v REPLACE WHERE id > 1 VALUES (7)", "DELETE FROM v WHERE id = 0")
		s.Refuse("INSERT INTO q REPLACE WHERE id > 1 VALUES (8)", "is a view")
		s.Want("FROM t ORDER BY id", "1", "7")
	}
}

func TestReplaceWhereIsNotAboutFiles(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t USING delta AS SELECT 1 id")
	for _, condition := range []string{"_metadata.row_index = 0", "input_file_name() <> ''"} {
		s.Refuse("INSERT INTO t REPLACE WHERE "+condition+" VALUES (2)", "UNSUPPORTED_FEATURE", "no file yet")
	}
}

func TestReplaceWhereNeverReplacesAWholeTable(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t AS SELECT 1 id")
	for _, format := range []string{"parquet", "delta"} {
		s.Refuse("CREATE OR REPLACE TABLE t USING "+format+" OPTIONS (replaceWhere 'id = 2') AS SELECT 2 id", "replaceWhere")
	}
	s.Want("FROM t", "1")
}

func TestReplaceTable(t *testing.T) {
	eachPlace(t, func(t *testing.T, s *enginetest.Session, at place) {
		s.Refuse("REPLACE TABLE t"+at.using+"AS SELECT 1 n", "TABLE_OR_VIEW_NOT_FOUND")
		s.Do("SET spark.sql.sources.partitionOverwriteMode = dynamic")
		s.Do("CREATE OR REPLACE TABLE t" + at.using + "PARTITIONED BY (p) COMMENT 'old' AS SELECT id n, int(id) p FROM range(3)")
		s.Do("REPLACE TABLE t" + at.using + "PARTITIONED BY (p) AS SELECT n * 10 m, p FROM t WHERE n > 0")
		s.Want("SELECT m, p FROM t ORDER BY m", "10|1", "20|2")
		assert.NotContains(t, strings.Join(s.Do("SHOW CREATE TABLE t"), ""), "'old'")

		s.Refuse("REPLACE TABLE t"+at.using+"AS SELECT 1 / (m - 20) q FROM t", "DIVIDE_BY_ZERO")
		s.Want("FROM t ORDER BY m", "10|1", "20|2")
		s.Do("CREATE OR REPLACE TABLE t" + at.using + "AS SELECT sum(m) total FROM t")
		s.Want("FROM t", "30")

		s.Do("REPLACE TABLE t (total BIGINT, more INT)" + at.using)
		if strings.Contains(at.using, "LOCATION") {
			s.Want("FROM t", "30|NULL") // Only a query takes the place of the user's files.
		} else {
			s.Want("FROM t")
		}
		s.Do("CREATE VIEW v AS SELECT 1 n")
		s.Refuse("CREATE OR REPLACE TABLE v"+at.using+"AS SELECT 2 n", "EXPECT_TABLE_NOT_VIEW")
	})
}

func TestATableThatIsReplacedFromItselfLosesNoWrite(t *testing.T) {
	eachPlace(t, func(t *testing.T, s *enginetest.Session, at place) {
		s.Do("CREATE TABLE t" + at.using + "AS SELECT 0 n")
		var all sync.WaitGroup
		var taken [3]int
		for i, text := range []string{
			"CREATE OR REPLACE TABLE t" + at.using + "AS FROM t", "INSERT INTO t VALUES (-1)", "UPDATE t SET n = n + 1 WHERE n >= 0",
		} {
			all.Go(func() {
				for range 20 {
					if _, err := s.Try(text); err == nil {
						taken[i]++
					} else {
						assert.ErrorContains(t, err, "CONCURRENT_WRITE")
					}
				}
			})
		}
		all.Wait()
		assert.Equal(t, 20, taken[0])
		s.Want("SELECT count_if(n < 0), max(n) FROM t", fmt.Sprint(taken[1], "|", taken[2]))
	})
}
