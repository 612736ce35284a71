package streaming_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/streaming"
)

// newDeltaScene has the table t, in the folder that is followed. Each value of k has files of its own.
func newDeltaScene(t *testing.T) *fileScene {
	s := newFileScene(t)
	s.do("CREATE TABLE t (n INT, k STRING) USING delta PARTITIONED BY (k) LOCATION '%s' "+
		"TBLPROPERTIES (delta.enableChangeDataFeed = true)", s.in)
	return s
}

func (s *fileScene) delta(options ...string) dataframe.DataFrame {
	return s.reader(options...).Format("delta").Load(s.in)
}

func (s *fileScene) anew() { s.checkpoint = filepath.Join(s.TempDir(), "checkpoint") }

func TestDeltaSnapshotAndThenCommits(t *testing.T) {
	s := newDeltaScene(t)
	s.do("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (9, 'z')")
	s.do("DELETE FROM t WHERE k = 'z'")
	s.do("INSERT INTO t VALUES (3, 'c')")
	s.interrupt(s.delta("maxFilesPerTrigger=2"))
	s.do("INSERT INTO t VALUES (4, 'c'), (5, 'd')")
	s.expect(s.delta("maxFilesPerTrigger=2"), "0: 1|a 2|b", "1: 3|c 4|c", "2: 5|d")
	s.do("OPTIMIZE t")
	s.do("INSERT INTO t VALUES (6, 'a'), (7, 'b')")
	s.expect(s.delta("maxBytesPerTrigger=1").SelectExpr("n", "_metadata.row_index"), "3: 6|0", "4: 7|0")
}

func TestDeltaStarts(t *testing.T) {
	s := newDeltaScene(t)
	s.do("INSERT INTO t VALUES (1, 'a')")
	s.do("INSERT INTO t VALUES (2, 'a')")
	s.refuse(s.delta("startingVersion=4"), "DELTA_VERSION_NOT_FOUND", "0 to 2")
	s.refuse(s.delta("startingTimestamp=2999-01-01"), "DELTA_TIMESTAMP_GREATER_THAN_COMMIT", "after")
	s.refuse(s.delta("versionAsOf=1"), "DELTA_UNSUPPORTED_TIME_TRAVEL_VIEWS", "startingVersion")
	s.expect(s.delta("startingVersion=2"), "0: 2|a")
	s.anew()
	s.expect(s.delta("startingTimestamp=2000-01-01", "maxFilesPerTrigger=1"), "0: 1|a", "1: 2|a")
	s.anew()
	s.expect(s.delta("startingVersion=latest"), "0:")
	s.do("INSERT INTO t VALUES (3, 'a')")
	s.expect(s.delta("startingVersion=latest"), "1: 3|a")
}

func TestDeltaCommitsThatRemoveRows(t *testing.T) {
	s := newDeltaScene(t)
	s.do("INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b')")
	s.do("DELETE FROM t WHERE k = 'b'")
	s.do("UPDATE t SET n = 10 WHERE n = 1")
	s.do("INSERT INTO t VALUES (4, 'c')")
	s.refuse(s.delta("startingVersion=0"), "DELTA_SOURCE_IGNORE_DELETE", "version 2")
	s.refuse(s.delta("ignoreDeletes=true"), "DELTA_SOURCE_TABLE_IGNORE_CHANGES", "version 3")
	assert.Equal(t, []string{"0: 1|a 2|a 3|b", "1:"}, s.take())
	stuck := s.saveCheckpoint()
	s.expect(s.delta("ignoreChanges=true"), "2: 10|a 2|a 4|c")
	stuck()
	s.interrupt(s.delta("skipChangeCommits=true"))
	s.expect(s.delta("ignoreChanges=true"), "2: 4|c")
}

func TestDeltaChangeFeed(t *testing.T) {
	s := newDeltaScene(t)
	feed := s.delta("readChangeFeed=true", "maxFilesPerTrigger=2").SelectExpr("n", "_change_type", "_commit_version")
	s.do("INSERT INTO t VALUES (1, 'a'), (2, 'a')")
	s.expect(feed, "0: 1|insert|1 2|insert|1")
	s.do("UPDATE t SET n = 10, k = 'b' WHERE n = 1")
	s.do("DELETE FROM t WHERE k = 'a'")
	s.expect(feed, "1: 10|update_postimage|2 1|update_preimage|2", "2: 2|delete|3")
	s.do("INSERT INTO t VALUES (5, 'c')")
	s.do("UPDATE t SET k = 'd' WHERE n = 5") // Its two files have no room beside the one before.
	s.expect(feed, "3: 5|insert|4", "4: 5|update_postimage|5 5|update_preimage|5")
	s.do("ALTER TABLE t SET TBLPROPERTIES (delta.enableChangeDataFeed = false)")
	s.do("INSERT INTO t VALUES (3, 'a')")
	s.refuse(feed, "DELTA_MISSING_CHANGE_DATA", "version 7")
}

func TestDeltaColumnsThatChange(t *testing.T) {
	s := newDeltaScene(t)
	require.NoError(t, s.delta("startingVersion=0").CreateOrReplaceTempView(t.Context(), "old"))
	old := s.do("FROM old")
	s.expect(old, "0:")
	s.do("INSERT INTO t VALUES (1, 'a')")
	s.do("ALTER TABLE t ADD COLUMN m INT")
	s.do("INSERT INTO t VALUES (2, 'a', 20)")
	s.refuse(old, "DELTA_SCHEMA_CHANGED_WITH_VERSION", "more columns")
	s.expect(s.delta(), "1: 1|a", "2: 2|a|20")
	s.do("INSERT INTO t VALUES (3, 'a', 30)")
	s.do("REPLACE TABLE t (n STRING) USING delta")
	s.refuse(s.delta(), "DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE", "version 4")
}

func TestDeltaHistoryThatIsGone(t *testing.T) {
	s := newDeltaScene(t)
	s.do("ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 3)")
	s.expect(s.delta(), "0:")
	s.do("INSERT INTO t VALUES (2, 'a')")
	s.do("INSERT INTO t VALUES (3, 'b')")
	for _, version := range []string{"0", "1", "2"} {
		require.NoError(t, os.Remove(filepath.Join(s.in, "_delta_log", "0000000000000000000"+version+".json")))
	}
	s.refuse(s.delta(), "DELTA_MISSING_FILES_UNEXPECTED_VERSION", "version 2")
	s.expect(s.delta("failOnDataLoss=false"), "1:", "2: 3|b")
	s.do("INSERT INTO t VALUES (4, 'c')")
	require.NoError(t, os.RemoveAll(filepath.Join(s.in, "k=c")))
	s.refuse(s.delta(), "FAILED_READ_FILE.FILE_NOT_EXIST", "VACUUM")
	require.NoError(t, os.RemoveAll(s.in))
	s.do("CREATE TABLE u (n INT, k STRING) USING delta LOCATION '%s'", s.in)
	s.refuse(s.delta(), "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE", "new checkpoint")
}

func TestDeltaSinkInCompleteMode(t *testing.T) {
	s := newFileScene(t)
	s.put("0", "a 1\n", 0)
	s.put("1", "a 2\nb 3\n", 1)
	w := s.sink(s.keyed().GroupBy("k").Count(), "delta")
	s.failsWith(runAvailable(t, w.OutputMode(streaming.Update)), "DELTA_UNSUPPORTED_OUTPUT_MODE", "MERGE")
	s.finish(w.OutputMode(streaming.Complete))
	assert.Equal(t, []string{"a|2", "b|1"}, rowsOf(t, s.do("FROM delta.`%s`", s.out)))
	history := s.do("DESCRIBE HISTORY delta.`%s`", s.out).SelectExpr(
		"operation", "operationParameters.epochId", "operationParameters.outputMode", "operationMetrics.numOutputRows")
	assert.Equal(t, []string{"STREAMING UPDATE|0|Complete|1", "STREAMING UPDATE|1|Complete|2"}, rowsOf(t, history))
}

func TestDeltaSinkKeepsToTheTablesRules(t *testing.T) {
	s := newFileScene(t)
	s.do("CREATE TABLE t (n BIGINT) USING delta LOCATION '%s'", s.out)
	s.do("ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0)")
	s.put("0", "a 1\n", 0)
	s.put("1", "b -1\n", 1)
	w := s.sink(s.keyed(), "delta")
	s.failsWith(runAvailable(t, w), "DELTA_METADATA_MISMATCH", "mergeSchema")
	s.failsWith(runAvailable(t, w.Option("mergeSchema", true)), "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", "positive")
	assert.Equal(t, []string{"1|a"}, rowsOf(t, s.do("FROM t")))
}

func (s *fileScene) toTable(w dataframe.StreamWriter, name string) error {
	query, err := w.Trigger(streaming.AvailableNow()).ToTable(s.Context(), name)
	if err != nil {
		return err
	}
	return query.AwaitTermination(s.Context())
}

func TestStreamsToAndFromTables(t *testing.T) {
	for _, format := range []string{"", "delta", "csv"} {
		t.Run(format, func(t *testing.T) {
			s := newFileScene(t)
			w := s.writer(s.keyed()).PartitionBy("k")
			if format != "" {
				w = w.Format(format).Option("path", s.out)
			}
			if format == "csv" {
				w = w.Option("header", true)
			}
			s.anew()
			for i, want := range []string{"0: a|0", "1: a|1"} {
				s.put(want[:1], "a "+want[:1]+"\n", i)
				require.NoError(t, s.toTable(w, "t"))
				s.expect(s.reader("maxFilesPerTrigger=5").Table("t").SelectExpr("t.k", "n"), want)
			}
			assert.Equal(t, []string{"a|0", "a|1"}, rowsOf(t, s.do("SELECT k, n FROM t")))
		})
	}
}

func TestTablesThatTakeOrGiveNoStream(t *testing.T) {
	s := newFileScene(t)
	s.put("0", "a 1\n", 0)
	s.do("CREATE TABLE managed (k STRING, n INT) USING parquet")
	s.do("CREATE TABLE other (n INT, k STRING) USING csv LOCATION '%s'", s.out)
	s.do("CREATE VIEW lasting AS SELECT 1")
	s.do("CREATE TEMPORARY VIEW passing AS SELECT 1")
	w := s.writer(s.keyed())
	s.failsWith(s.toTable(w, "managed"), "_LEGACY_ERROR_TEMP_1193", "delta")
	s.failsWith(s.toTable(w.Format("parquet"), "new"), "_LEGACY_ERROR_TEMP_1193", "delta")
	s.failsWith(s.toTable(w, "other"), "INCOMPATIBLE_DATA_FOR_TABLE", "match")
	s.failsWith(s.toTable(w.Format("json"), "other"), "_LEGACY_ERROR_TEMP_1192", "csv")
	s.failsWith(s.toTable(w.Option("path", s.in), "other"), "INVALID_OPTIONS", "path")
	s.failsWith(s.toTable(w, "lasting"), "_LEGACY_ERROR_TEMP_1191", "view")
	s.failsWith(s.toTable(w, "passing"), "_LEGACY_ERROR_TEMP_1190", "view")
	s.refuse(s.reader().Table("managed"), "UNSUPPORTED_FEATURE.TABLE_OPERATION", "USING delta")
	s.refuse(s.reader().Table("lasting"), "_LEGACY_ERROR_TEMP_1018", "permanent")
	s.refuse(s.reader().Table("passing"), "_LEGACY_ERROR_TEMP_1008", "no stream")

	require.NoError(t, s.keyed().CreateOrReplaceTempView(t.Context(), "passing"))
	require.NoError(t, s.toTable(s.writer(s.reader().Table("passing")), "t"))
	assert.Equal(t, []string{"a|1"}, rowsOf(t, s.do("FROM t")))
	s.spark = start(t) // The table has gone with its session.
	s.failsWith(s.toTable(s.writer(s.keyed()), "t"), "CONCURRENT_WRITE", "lacks the query's batches")
}
