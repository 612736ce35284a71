package delta_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

const uncheckedVacuum = "spark.databricks.delta.retentionDurationCheck.enabled=false"

// startOrders returns a session with a table t at version 2, whose partition a has two files and b one.
func startOrders(t *testing.T, settings ...string) (s *enginetest.Session, root string) {
	s, root = enginetest.Start(t, settings...), t.TempDir()
	s.Do("CREATE TABLE t (n INT, p STRING) USING delta PARTITIONED BY (p) LOCATION '"+filepath.ToSlash(root)+"'",
		"INSERT INTO t VALUES (1, 'a'), (2, 'b')", "INSERT INTO t VALUES (3, 'a')")
	return s, root
}

// cells returns some cells of each row.
func cells(rows []string, places ...int) (picked []string) {
	for _, row := range rows {
		all, kept := strings.Split(row, "|"), []string{}
		for _, at := range places {
			kept = append(kept, all[at])
		}
		picked = append(picked, strings.Join(kept, "|"))
	}
	return picked
}

// filesBeside returns the paths of what lies in a table's folder outside its log, with a slash after those of folders.
func filesBeside(t *testing.T, root string) (paths []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == "_delta_log":
			return fs.SkipDir
		case entry.IsDir():
			path += "/"
		}
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

func TestHistoryAndDetailHaveSparksColumns(t *testing.T) {
	s, root := startOrders(t)
	assert.Equal(t, "struct<version:bigint,timestamp:timestamp,userId:string,userName:string,operation:string,"+
		"operationParameters:map<string,string>,job:struct<jobId:string,jobName:string,jobRunId:string,runId:string,"+
		"jobOwnerId:string,triggerType:string>,notebook:struct<notebookId:string>,clusterId:string,readVersion:bigint,"+
		"isolationLevel:string,isBlindAppend:boolean,operationMetrics:map<string,string>,userMetadata:string,engineInfo:string>",
		s.Schema("DESCRIBE HISTORY t"))
	assert.Equal(t, []string{"2|WRITE|1|Serializable|true", "1|WRITE|0|Serializable|true", "0|CREATE TABLE|NULL|Serializable|true"},
		cells(s.Do("DESCRIBE HISTORY t"), 0, 4, 9, 10, 11))
	assert.Equal(t, []string{"2"}, cells(s.Do("DESCRIBE HISTORY '"+filepath.ToSlash(root)+"' LIMIT 1"), 0))

	// Another engine may record anything, or nothing.
	entry := filepath.Join(root, "_delta_log", "0000000000000000000%d.json")
	odd := `{"commitInfo":{"operation":7,"operationParameters":{"a":1,"b":null,"c":["x"]},"job":{"jobId":"j"},"readVersion":"2"}}`
	require.NoError(t, os.WriteFile(fmt.Sprintf(entry, 3), []byte(odd), 0o600))
	require.NoError(t, os.WriteFile(fmt.Sprintf(entry, 4), []byte(`{"txn":{"appId":"x","version":1}}`), 0o600))
	assert.Equal(t, []string{"4|NULL|NULL|NULL", `3|NULL|{"a":"1","b":null,"c":"["x"]"}|NULL`},
		cells(s.Do("DESCRIBE HISTORY t LIMIT 2"), 0, 4, 5, 9))

	assert.Equal(t, "struct<format:string,id:string,name:string,description:string,location:string,createdAt:timestamp,"+
		"lastModified:timestamp,partitionColumns:array<string>,clusteringColumns:array<string>,numFiles:bigint,sizeInBytes:bigint,"+
		"properties:map<string,string>,minReaderVersion:int,minWriterVersion:int,tableFeatures:array<string>>",
		s.Schema("DESCRIBE DETAIL t"))
	assert.Equal(t, []string{`delta|spark_catalog.default.t|["p"]|[]|3|{}|1|2|["appendOnly","invariants"]`},
		cells(s.Do("DESCRIBE DETAIL t"), 0, 2, 7, 8, 9, 11, 12, 13, 14))
}

func TestOtherTablesHaveNoPast(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE plain (n INT) USING parquet", "CREATE TABLE history (n INT) USING parquet")
	for _, statement := range []string{"DESCRIBE HISTORY plain", "OPTIMIZE plain", "VACUUM plain", "RESTORE plain VERSION AS OF 0"} {
		s.Refuse(statement, "DELTA_ONLY_OPERATION")
	}
	assert.Equal(t, []string{"parquet|spark_catalog.default.plain|NULL"}, cells(s.Do("DESCRIBE DETAIL plain"), 0, 2, 9))
	assert.Contains(t, s.Do("DESCRIBE history n"), "data_type|int")
}

func TestRestoreBringsBackRowsAndColumns(t *testing.T) {
	s, _ := startOrders(t, uncheckedVacuum)
	s.Do("ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')", "ALTER TABLE t ADD COLUMN note STRING",
		"INSERT OVERWRITE t VALUES (9, 'c', 'bad')")
	assert.Equal(t, []string{"3|1|3"}, cells(s.Do("RESTORE TABLE t TO VERSION AS OF 3"), 1, 2, 3))
	s.Want("SELECT * FROM t ORDER BY n", "1|a", "2|b", "3|a")
	s.Want("SELECT * FROM t VERSION AS OF 5", "9|c|bad")
	s.Do("ALTER TABLE t ADD COLUMN other INT") // It must not get the id that note had.
	s.Want("SHOW TBLPROPERTIES t ('delta.columnMapping.maxColumnId')", "delta.columnMapping.maxColumnId|4")

	first := cells(s.Do("DESCRIBE HISTORY t"), 1)[6]
	s.Do("RESTORE t TIMESTAMP AS OF '" + first + "'")
	s.Want("SELECT * FROM t ORDER BY n", "1|a", "2|b")

	s.Refuse("RESTORE t VERSION AS OF 99", "DELTA_CANNOT_RESTORE_TABLE_VERSION")
	s.Refuse("RESTORE t TIMESTAMP AS OF '2000-01-01'", "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER")
	s.Refuse("RESTORE t TIMESTAMP AS OF '2200-01-01'", "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER")
	s.Do("VACUUM t RETAIN 0 HOURS")
	s.Refuse("RESTORE t VERSION AS OF 5", "version 5 cannot be restored", "p=c")
	s.Want("SELECT * FROM t ORDER BY n", "1|a", "2|b")
}

func TestVacuumDeletesOnlyWhatNoKeptVersionNeeds(t *testing.T) {
	s, root := startOrders(t)
	s.Do("INSERT OVERWRITE t PARTITION (p = 'b') VALUES (4)")
	longAgo := time.Now().AddDate(0, -1, 0)
	for _, name := range []string{"orphan.parquet", ".orphan.parquet.crc", "notes.txt", "_mine/x.parquet", "inner/_delta_log/x", "inner/x.parquet"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), nil, 0o600))
	}
	for _, name := range filesBeside(t, root) {
		require.NoError(t, os.Chtimes(filepath.Join(root, name), longAgo, longAgo))
	}
	require.NoError(t, os.WriteFile(filepath.Join(root, "uncommitted.parquet"), nil, 0o600))
	before := filesBeside(t, root)

	s.Refuse("VACUUM t RETAIN 167 HOURS", "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT", "168 hours")
	s.Want("VACUUM t RETAIN 1000 HOURS DRY RUN")
	s.Want("VACUUM t DRY RUN", filepath.Join(root, "orphan.parquet"))
	assert.Equal(t, before, filesBeside(t, root))
	s.Want("VACUUM t", root)
	assert.Len(t, filesBeside(t, root), len(before)-2)
	s.Want("SELECT sum(n) FROM t VERSION AS OF 2", "6")
	assert.Equal(t, []string{"VACUUM END", "VACUUM START"}, cells(s.Do("DESCRIBE HISTORY t LIMIT 2"), 4))

	s.Do("SET "+uncheckedVacuum, "INSERT OVERWRITE t VALUES (5, 'a')", "VACUUM t RETAIN 0 HOURS")
	left := filesBeside(t, root)
	assert.Equal(t, []string{"_mine/", "_mine/x.parquet", "inner/", "inner/_delta_log/", "inner/_delta_log/x", "inner/x.parquet", "notes.txt", "p=a/"},
		left[:len(left)-1])
	s.Want("SELECT * FROM t", "5|a")
	s.Refuse("SELECT sum(n) FROM t VERSION AS OF 2", "VACUUM")
}

func TestVacuumKeepsWhatTheLogNamesThroughALink(t *testing.T) {
	f := forge(t, uncheckedVacuum)
	f.define("n:integer", nil)
	byFolder, byFile := f.file("SELECT 1 AS n"), f.file("SELECT 2 AS n")
	f.file("SELECT 4 AS n")
	if err := errors.Join(os.Symlink(".", f.root+"/_here"), os.Symlink("2.parquet", f.root+"/link.parquet")); err != nil {
		t.Skip(err)
	}
	f.commit(action("add", byFolder, "path", "_here/1.parquet"), action("add", byFile, "path", "link.parquet"))
	f.Do(f.sql("VACUUM $t RETAIN 0 HOURS"))
	f.want("SELECT sum(n) FROM $t", "3")
	assert.NoFileExists(t, f.root+"/3.parquet")
}

func TestALongerRetentionOutlastsTheTombstones(t *testing.T) {
	s, root := startOrders(t)
	s.Do("ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '0 seconds', 'delta.checkpointInterval' = '1')",
		"INSERT OVERWRITE t VALUES (5, 'a')", "INSERT INTO t VALUES (6, 'a')")
	for _, name := range filesBeside(t, root) {
		require.NoError(t, os.Chtimes(filepath.Join(root, name), time.Unix(0, 0), time.Unix(0, 0)))
	}
	fresh := "delta.`" + storagetest.New(t, root).Path("").String() + "`" // It knows only what the checkpoint has.
	s.Want("VACUUM " + fresh + " RETAIN 1 HOURS DRY RUN")
	assert.Len(t, s.Do("VACUUM "+fresh+" DRY RUN"), 3)
}

// Wherever a write falls among the steps of a VACUUM that keeps nothing, it fails or its rows can be read.
func TestVacuumBreaksNoWriteThatSucceeds(t *testing.T) {
	for call, isReached := 1, true; isReached; call++ {
		s, root := startOrders(t, uncheckedVacuum)
		disk := storagetest.New(t, root)
		isReached = false
		disk.SetHook(storagetest.RunAt(call, func() {
			isReached = true
			other := enginetest.Start(t, uncheckedVacuum)
			other.Do("VACUUM '" + filepath.ToSlash(root) + "' RETAIN 0 HOURS")
		}))
		want := "10"
		if _, err := s.Try("INSERT INTO delta.`" + disk.Path("").String() + "` VALUES (4, 'c')"); err != nil {
			want = "6"
		}
		s.Want("SELECT sum(n) FROM t", want)
	}
}

func TestOptimizeJoinsTheSmallFilesOfEachPartition(t *testing.T) {
	s, _ := startOrders(t)
	s.Do("INSERT INTO t VALUES (4, 'b'), (5, NULL)", "INSERT INTO t VALUES (6, NULL)")
	files := func() []string {
		return s.Do("SELECT p, count(DISTINCT _metadata.file_name) FROM t GROUP BY p ORDER BY p")
	}
	s.Refuse("OPTIMIZE t WHERE n = 1", "DELTA_NON_PARTITION_COLUMN_REFERENCE")
	assert.Contains(t, s.Do("OPTIMIZE t WHERE upper(p) = 'A' OR p IS NULL")[0], `{"numFilesAdded":2,"numFilesRemoved":4,`)
	assert.Equal(t, []string{"NULL|1", "a|1", "b|2"}, files())
	s.Do("SET spark.databricks.delta.optimize.maxFileSize=10", "OPTIMIZE t", "RESET spark.databricks.delta.optimize.maxFileSize")
	assert.Equal(t, []string{"NULL|1", "a|1", "b|2"}, files())
	s.Do("OPTIMIZE t")
	assert.Contains(t, s.Do("OPTIMIZE t")[0], `{"numFilesAdded":0,"numFilesRemoved":0,`)
	assert.Equal(t, []string{"NULL|1", "a|1", "b|1"}, files())
	s.Want("SELECT * FROM t ORDER BY n", "1|a", "2|b", "3|a", "4|b", "5|NULL", "6|NULL")
	assert.Equal(t, []string{"6|OPTIMIZE|SnapshotIsolation"}, cells(s.Do("DESCRIBE HISTORY t LIMIT 1"), 0, 4, 10))
}

func TestZOrderNarrowsEachFileInEveryKey(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE grid USING delta AS SELECT id % 64 AS x, named_struct('y', lpad(id DIV 64, 2, '0')) AS s FROM range(4096)")
	s.Refuse("OPTIMIZE grid ZORDER BY (z)", "DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST")
	s.Refuse("OPTIMIZE grid ZORDER BY (s)", "DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS")
	s.Do("SET spark.sql.files.maxRecordsPerFile=256", "OPTIMIZE grid ZORDER BY (x, s.y)")
	s.Want("SELECT count(DISTINCT x, s.y), count(*) FROM grid", "4096|4096")
	// Sixteen squares of 16 by 16 would be perfect, and a sort by one key gives 4 by 64.
	s.Want(`SELECT count(*), avg(xs) < 32, avg(ys) < 32 FROM
		(SELECT count(DISTINCT x) AS xs, count(DISTINCT s.y) AS ys FROM grid GROUP BY _metadata.file_name)`, "16|true|true")
}
