package delta_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/scratch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// newPlace returns a folder that does not exist, and its name as a Delta table.
func newPlace(t *testing.T) (root, name string) {
	root = filepath.ToSlash(t.TempDir()) + "/Events"
	return root, "delta.`" + root + "`"
}

func TestTheLogIsTheTruthUnderEveryName(t *testing.T) {
	root, byPath := newPlace(t)
	warehouse := conf.WarehouseDir.Name + "=" + t.TempDir()
	s, other := enginetest.Start(t, warehouse), enginetest.Start(t)
	other.Do("CREATE TABLE " + byPath + " PARTITIONED BY (p) AS SELECT 'x' p, 1 a")
	s.Do("CREATE TABLE named USING delta LOCATION '"+root+"'", "CREATE VIEW lasting AS SELECT a FROM named",
		"CREATE TEMPORARY VIEW brief USING delta OPTIONS (path '"+root+"')", "CACHE TABLE named",
		"CREATE TEMPORARY VIEW old USING delta OPTIONS (path '"+root+"', versionAsOf 0)")
	other.Do("ALTER TABLE "+byPath+" ADD COLUMN b INT FIRST", "INSERT INTO "+byPath+" VALUES (7, 'y', 2)",
		"ALTER TABLE "+byPath+" SET TBLPROPERTIES (team = 'data')")

	s.Want("SELECT * FROM named ORDER BY a", "NULL|x|1", "7|y|2")
	s.Want("SELECT * FROM named VERSION AS OF 0", "x|1")
	s.Want("SELECT sum(a) FROM lasting", "3")
	s.Want("SELECT * FROM old", "x|1")
	s.Want("SHOW TBLPROPERTIES named ('team')", "team|data")
	s.Do("INSERT INTO brief VALUES (8, 'y', 3)")
	s.Refuse("INSERT INTO old VALUES ('z', 4)", "EXPECT_TABLE_NOT_VIEW")
	enginetest.Start(t, warehouse).Want("SELECT sum(b) FROM named", "15")

	s.Do("DROP TABLE named")
	s.Want("SELECT count(*) FROM "+byPath, "3")
}

func TestNamingATableChecksWhatTheStatementSays(t *testing.T) {
	root, byPath := newPlace(t)
	s, at := enginetest.Start(t), " LOCATION '"+root+"'"
	s.Refuse("CREATE TABLE t USING delta"+at, "DELTA_CREATE_EXTERNAL_TABLE_WITHOUT_TXN_LOG")
	s.Refuse("REPLACE TABLE "+byPath+" (a INT)", "TABLE_OR_VIEW_NOT_FOUND")
	s.Refuse("DESCRIBE "+byPath, "TABLE_OR_VIEW_NOT_FOUND")
	assert.NoDirExists(t, root)
	s.Do("CREATE TABLE t (`a b` INT NOT NULL COMMENT 'c', p CHAR(2)) USING delta PARTITIONED BY (p)" + at +
		" COMMENT 'said' TBLPROPERTIES (k = 'v', delta.columnMapping.mode = 'name', 'delta.constraints.c' = '`a b` > 0')")

	s.Refuse("CREATE TABLE "+byPath+" (a INT)", "TABLE_OR_VIEW_ALREADY_EXISTS")
	s.Refuse("CREATE TABLE u (`a b` INT, p STRING) USING delta PARTITIONED BY (p)"+at, "DELTA_CREATE_TABLE_SCHEME_MISMATCH")
	s.Refuse("CREATE TABLE u (`a b` INT NOT NULL, p STRING) USING delta"+at, "DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING")
	s.Refuse("CREATE TABLE u USING delta"+at+" TBLPROPERTIES (k = 'w')", "DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY")
	s.Refuse("CREATE TABLE u USING delta"+at+" AS SELECT 1 a", "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION")
	s.Refuse("REPLACE TABLE t (a INT) LOCATION '"+root+"2'", "DELTA_TABLE_LOCATION_MISMATCH")
	s.Refuse("CREATE TABLE u (a INT) USING delta TBLPROPERTIES ('delta.constraints.c' = 'b > 0')", "UNRESOLVED_COLUMN")
	for _, statement := range []string{"DROP TABLE $", "ALTER TABLE $ RENAME TO u", "CACHE TABLE $"} {
		s.Refuse(strings.ReplaceAll(statement, "$", byPath), "path")
	}

	// What SHOW CREATE TABLE gives names the same table again, and without its LOCATION makes an equal one.
	shown := s.Do("SHOW CREATE TABLE t")[0]
	unplaced := strings.Replace(shown, "LOCATION '"+root+"'\n", "", 1)
	s.Do("CREATE TABLE IF NOT EXISTS "+byPath+" (z INT)", "DROP TABLE t", shown, "DROP TABLE t", unplaced)
	s.Want("SHOW CREATE TABLE t", unplaced)
	assert.Len(t, s.Do("DESCRIBE HISTORY "+byPath), 1)

	s.Do("CREATE TABLE gone USING delta"+at, "CREATE TABLE moved USING delta"+at, "CREATE TABLE delta.`"+root+"3` (z INT)")
	s.Refuse("REPLACE TABLE gone USING parquet"+at+" AS SELECT 1 a", "_delta_log")
	s.Refuse("ALTER TABLE moved SET LOCATION '"+root+"3'", "DELTA_SET_LOCATION_SCHEMA_MISMATCH")
	require.NoError(t, os.Rename(root, root+"2"))
	s.Do("ALTER TABLE moved SET LOCATION '" + root + "2'")
	s.Want("SHOW COLUMNS IN moved", "a b", "p")
	s.Refuse("SELECT * FROM gone", root)
	s.Do("ALTER TABLE gone RENAME TO lost", "SHOW TABLE EXTENDED LIKE 'lost'", "DROP TABLE lost")
}

func TestReplacingATable(t *testing.T) {
	for name, settings := range map[string][]string{"scratch": nil, "warehouse": {conf.WarehouseDir.Name + "=" + t.TempDir()}} {
		t.Run(name, func(t *testing.T) {
			s := enginetest.Start(t, settings...)
			s.Do("CREATE TABLE t AS SELECT 1 a", "CREATE OR REPLACE TABLE t USING delta AS SELECT a + 1 AS a FROM t")
			s.Refuse("REPLACE TABLE t AS SELECT 1 DIV (a - 2) AS b FROM t", "DIVIDE_BY_ZERO")
			s.Do("REPLACE TABLE t AS SELECT a + 1 AS b FROM t", "ALTER TABLE t RENAME TO u")
			s.Want("SELECT * FROM u, u VERSION AS OF 0", "3|2")
			s.Do("TRUNCATE TABLE u")
			s.Want("SELECT count(*) FROM u", "0")
			assert.Equal(t, []string{"TRUNCATE", "REPLACE TABLE AS SELECT", "CREATE OR REPLACE TABLE AS SELECT"},
				cells(s.Do("DESCRIBE HISTORY u"), 4))
			s.Do("REPLACE TABLE u USING parquet AS SELECT * FROM u VERSION AS OF 1")
			s.Want("SELECT b FROM u", "3")
			s.Refuse("DESCRIBE HISTORY u", "DELTA_ONLY_OPERATION")
		})
	}
}

func TestATableInTheWarehouseIsWholeOrGone(t *testing.T) {
	folder := t.TempDir()
	settings := []string{conf.WarehouseDir.Name + "=" + folder, conf.FilesRoot.Name + "=" + t.TempDir()}
	folders := func() []string {
		found, err := filepath.Glob(filepath.Join(folder, "tables", "*"))
		require.NoError(t, err)
		return found
	}
	s := enginetest.Start(t, append(settings, conf.DefaultFormat.Name+"=delta")...)
	s.Refuse("CREATE TABLE t AS SELECT 1 DIV (id - 9000) AS a FROM range(10000)", "DIVIDE_BY_ZERO")
	assert.Empty(t, folders())
	s.Do("CREATE TABLE t PARTITIONED BY (p) AS SELECT id % 2 AS p, id FROM range(4)", "INSERT OVERWRITE t VALUES (1, 9)")

	later := enginetest.Start(t, settings...)
	later.Do("CREATE TABLE sweeps (a INT)", "DROP TABLE sweeps")
	later.Want("SELECT count(*) FROM t VERSION AS OF 0", "4")
	require.Len(t, folders(), 1)
	assert.DirExists(t, folders()[0]+"/_delta_log")

	var scope table.Scope
	defer scope.End()
	logged := openNamed(t, s, "t")
	sink, err := logged.Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	transaction, err := sink.Begin(t.Context(), &scope, table.Intent{Mode: table.Append})
	require.NoError(t, err)
	parts, err := transaction.Parts(t.Context(), table.Everything())
	require.NoError(t, err)
	later.Do("DROP TABLE t")
	assert.Error(t, transaction.Commit(t.Context(), table.Change{Remove: parts}))
	assert.Error(t, logged.Root().Join("p=1").MakeFolders(t.Context()))
	assert.Empty(t, folders())
}

func openNamed(t *testing.T, s *enginetest.Session, name string) *delta.Table {
	entry := s.Catalog().Table(catalog.Name{Database: catalog.DefaultDatabase, Object: name})
	now, err := entry.Current(t.Context(), s.Settings().Current())
	require.NoError(t, err)
	return now.Data.(*delta.Table)
}

func TestScratchSpaceGoesWithItsTable(t *testing.T) {
	s := enginetest.Start(t, conf.FilesRoot.Name+"="+t.TempDir(), conf.LocalDir.Name+"="+t.TempDir())
	s.Do("CREATE TABLE kept USING delta AS SELECT 1 a", "CREATE TABLE t (p INT, a INT) USING delta PARTITIONED BY (p)")
	for range 10 { // The last one makes a checkpoint.
		s.Do("INSERT INTO t VALUES (1, 2)")
	}
	s.Do("OPTIMIZE t", "SET spark.databricks.delta.retentionDurationCheck.enabled = false", "VACUUM t RETAIN 0 HOURS")
	s.Want("SELECT sum(a), count(DISTINCT _metadata.file_path) FROM t", "20|1")

	space := weak.Make(openNamed(t, s, "t").Root().Storage.(*scratch.Space))
	s.Do("DROP TABLE t")
	assert.Eventually(t, func() bool { runtime.GC(); return space.Value() == nil }, 10*time.Second, time.Millisecond)

	root := openNamed(t, s, "kept").Root()
	s.Stop()
	assert.Eventually(t, func() bool { exists, _ := root.Exists(t.Context()); return !exists }, 10*time.Second, time.Millisecond)
}

func TestSaveAsTableSavesToTheTableThatIsThere(t *testing.T) {
	root, byPath := newPlace(t)
	s := enginetest.Start(t)
	save := func(name, format string, mode table.SaveMode, query string, options ...syntax.Option) error {
		statement, err := parser.Statement(query, parser.Options{})
		require.NoError(t, err)
		frame := s.Frame(statement.(*syntax.Query).Relation)
		return frame.SaveAsTable(t.Context(), syntax.CreateTable{Name: syntax.NameOf(name), Format: format, Options: options}, mode)
	}
	s.Do("CREATE TABLE t (a INT, d STRING DEFAULT 'none') USING delta TBLPROPERTIES (k = 'v', delta.feature.allowColumnDefaults = 'supported')")
	require.NoError(t, save("t", "", table.Append, "SELECT 1 a"))
	require.NoError(t, save("t", "delta", table.Ignore, "SELECT 2 a"))
	assert.ErrorContains(t, save("t", "delta", table.ErrorIfExists, "SELECT 2 a"), "TABLE_OR_VIEW_ALREADY_EXISTS")
	assert.ErrorContains(t, save("t", "delta", table.Overwrite, "SELECT 2 b"), "overwriteSchema")
	require.NoError(t, save("t", "delta", table.Append, "SELECT 3 b", syntax.Option{Key: "mergeSchema", Value: "true"}))
	s.Want("SELECT * FROM t ORDER BY b", "1|none|NULL", "NULL|none|3")
	require.NoError(t, save("t", "", table.Overwrite, "SELECT 4 z", syntax.Option{Key: "overwriteSchema", Value: "true"}))
	s.Want("SELECT * FROM t", "4")
	s.Want("SHOW TBLPROPERTIES t ('k')", "k|v")

	path := syntax.Option{Key: "path", Value: root}
	require.NoError(t, save("first", "delta", table.Overwrite, "SELECT 1 a", path))
	require.NoError(t, save("second", "delta", table.Append, "SELECT 2 a", path))
	s.Want("SELECT sum(a) FROM "+byPath, "3")
	s.Want("SELECT sum(a) FROM second", "3")
}

func TestAPathNamesAFolderOfAnyFormat(t *testing.T) {
	s, root := enginetest.Start(t), filepath.ToSlash(t.TempDir())+"/t"
	s.Do("INSERT OVERWRITE DIRECTORY '"+root+"' USING parquet SELECT 1 a", "INSERT INTO parquet.`"+root+"` VALUES (2)")
	s.Want("SELECT sum(a) FROM parquet.`"+root+"`", "3")
	s.Want("SHOW COLUMNS IN parquet.`"+root+"`", "a")
	s.Refuse("ALTER TABLE parquet.`"+root+"` ADD COLUMN b INT", "is a path")

	s.Do("CREATE DATABASE delta", "CREATE TABLE delta.t (a INT)")
	s.Refuse("DESCRIBE HISTORY delta.t", "DELTA_ONLY_OPERATION")
}
