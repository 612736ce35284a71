package streaming_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
)

// keyed reads lines such as "a 1", a file in each batch.
func (s *fileScene) keyed() dataframe.DataFrame {
	return s.reader("sep= ", "maxFilesPerTrigger=1").Schema("k STRING, n INT").CSV(s.in)
}

func (s *fileScene) sink(df dataframe.DataFrame, format string) dataframe.StreamWriter {
	return s.writer(df).Format(format).Option("path", s.out)
}

func (s *fileScene) finish(w dataframe.StreamWriter) {
	s.Helper()
	require.NoError(s, runAvailable(s, w))
}

func (s *fileScene) do(format string, args ...any) dataframe.DataFrame {
	s.Helper()
	df, err := s.spark.SQL(s.Context(), fmt.Sprintf(format, args...))
	require.NoError(s, err)
	return df
}

// saveCheckpoint returns a function that takes the checkpoint back to how it is now.
func (s *fileScene) saveCheckpoint() (restore func()) {
	saved := filepath.Join(s.TempDir(), "saved")
	require.NoError(s, os.CopyFS(saved, os.DirFS(s.checkpoint)))
	return func() {
		require.NoError(s, os.RemoveAll(s.checkpoint))
		require.NoError(s, os.CopyFS(s.checkpoint, os.DirFS(saved)))
	}
}

func (s *fileScene) logEntry(name string) []string {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.out, "_spark_metadata", name))
	require.NoError(s, err)
	return strings.Split(string(data), "\n")
}

func TestSinksTakeEachBatchOnce(t *testing.T) {
	for _, format := range []string{"json", "delta"} {
		t.Run(format, func(t *testing.T) {
			s := newFileScene(t)
			w := s.sink(s.keyed(), format).PartitionBy("k")
			s.put("0", "a 1\nb% 2\n", 0)
			s.finish(w)
			s.put("1", "a 3\n", 1)
			s.interrupt(s.keyed())
			killed := s.saveCheckpoint()
			s.finish(w)
			killed()
			s.put("2", "c 4\n", 2)
			s.finish(w)
			assert.Equal(t, []string{"a|1", "a|3", "b%|2", "c|4"}, rowsOf(t, s.do("SELECT k, n FROM %s.`%s`", format, s.out)))

			current := s.saveCheckpoint()
			killed()
			s.failsWith(runAvailable(t, w), "CONCURRENT_WRITE", "older copy")
			current()
			require.NoError(t, os.RemoveAll(s.out))
			s.failsWith(runAvailable(t, w), "CONCURRENT_WRITE", "lacks the query's batches from 0 to 2")
		})
	}
}

func TestOfTwoRunsOnlyOneWritesABatch(t *testing.T) {
	for format, class := range map[string]string{"json": "CONCURRENT_WRITE", "delta": "DELTA_CONCURRENT_TRANSACTION"} {
		t.Run(format, func(t *testing.T) {
			s := newFileScene(t)
			s.put("0", "a 1\n", 0)
			s.finish(s.sink(s.keyed(), format))
			zombie := &fileScene{T: t, spark: start(t), in: t.TempDir(), out: s.out}
			zombie.anew()
			require.NoError(t, os.CopyFS(zombie.checkpoint, os.DirFS(s.checkpoint)))
			late := run(t, zombie.sink(zombie.keyed(), format))
			s.put("1", "b 2\n", 1)
			s.finish(s.sink(s.keyed(), format))
			zombie.put("1", "b 2\n", 1)
			s.failsWith(late.AwaitTermination(t.Context()), class, "batch 1")
			assert.Equal(t, []string{"a|1", "b|2"}, rowsOf(t, s.do("FROM %s.`%s`", format, s.out)))
		})
	}
}

func TestFilesOfAKilledBatchAreNotReadAndGo(t *testing.T) {
	s := newFileScene(t)
	w := s.sink(s.keyed(), "json").PartitionBy("k")
	s.put("0", "a 1\n", 0)
	s.finish(w)
	s.put("1", "b 2\n", 1)
	s.interrupt(s.keyed())
	litter := filepath.Join(s.out, "k=a", "part-0000000001-stream-aaaaaaaaaaaaa-00000.c00000.json")
	require.NoError(t, os.WriteFile(litter, []byte(`{"n": 9}`), 0o666))
	for _, part := range []string{"", "/k=a", "/*/*.json"} {
		assert.Equal(t, []string{"1"}, rowsOf(t, s.do("SELECT n FROM json.`%s`", s.out+part)), part)
	}
	s.finish(w)
	assert.NoFileExists(t, litter)
	assert.Equal(t, []string{"1|a", "2|b"}, rowsOf(t, s.do("FROM json.`%s`", s.out)))
}

// The names and the fields are those that Spark 4.1.2 writes.
func TestTheSinksLogIsSparks(t *testing.T) {
	s := newFileScene(t)
	for n := range 11 {
		s.put(fmt.Sprint(n), fmt.Sprintf("a%% %d\n", n), n)
	}
	s.finish(s.sink(s.keyed().Where("n != 3"), "csv").PartitionBy("k"))
	assert.ElementsMatch(t, strings.Fields("0 1 2 3 4 5 6 7 8 9.compact 10 _gosql_query"), namesIn(t, s.out+"/_spark_metadata"))
	assert.Equal(t, []string{"v1"}, s.logEntry("3"))
	assert.Len(t, s.logEntry("9.compact"), 1+9)
	assert.Regexp(t, `^\{"path":"file:/.*/out/k=a%2525/part-.*\.csv","size":3,"isDir":false,"modificationTime":\d{13},`+
		`"blockReplication":1,"blockSize":33554432,"action":"add"\}$`, s.logEntry("10")[1])

	s.in, s.checkpoint = s.out, s.checkpoint+"-next"
	s.expect(s.reader().Schema("n INT").CSV(s.out).Select("n"), "0: 0 1 10 2 4 5 6 7 8 9")
	s.refuse(s.reader("cleanSource=delete").Schema("n INT").CSV(s.out), "_LEGACY_ERROR_TEMP_2261", "cleanSource")
}

func TestTheSinksLogIsPrunedAndRetained(t *testing.T) {
	s := newFileScene(t)
	var rows journal[int]
	w := s.sink(source.ReadReplayable(s.spark, &rows), "json").Option("retention", "1h")
	rows.put(0)
	s.finish(w)
	log, old := filepath.Join(s.out, "_spark_metadata"), time.Now().Add(-2*time.Hour)
	line := s.logEntry("0")[1]
	at := strings.Index(line, `"modificationTime":`) + len(`"modificationTime":`)
	require.NoError(t, os.WriteFile(log+"/0", fmt.Appendf(nil, "v1\n%s%d%s", line[:at], old.UnixMilli(), line[at+13:]), 0o666))
	require.NoError(t, os.Chtimes(log+"/0", old, old))
	rows.put(1)
	for range 108 {
		rows.put()
	}
	s.finish(w)
	assert.NoFileExists(t, log+"/0")
	assert.FileExists(t, log+"/9.compact")
	assert.Equal(t, []string{"1"}, rowsOf(t, s.do("FROM json.`%s`", s.out)))
}

func TestTheSinksLogIsCharged(t *testing.T) {
	s := newFileScene(t, "gosql.memory.limit=16m")
	var rows journal[int]
	w := s.sink(source.ReadReplayable(s.spark, &rows), "json")
	rows.put(0)
	s.finish(w)
	line := `{"path":"file:/` + strings.Repeat("x", 1<<10) + `","modificationTime":0}` + "\n"
	require.NoError(t, os.WriteFile(s.out+"/_spark_metadata/0", []byte("v1\n"+strings.Repeat(line, 1<<14)), 0o666))
	for range 9 {
		rows.put()
	}
	s.failsWith(runAvailable(t, w), "UNABLE_TO_ACQUIRE_MEMORY", "retention")
	s.finish(w.Option("retention", "1h"))
	assert.Equal(t, []string{"v1"}, s.logEntry("9.compact"))
}

func TestAFollowedSinkGivesEachBatchOnce(t *testing.T) {
	s := newFileScene(t)
	var rows journal[int]
	writing := run(t, s.sink(source.ReadReplayable(s.spark, &rows), "json"))
	reading := run(t, s.reader().Schema("value INT").JSON(s.out).WriteStream().ForeachBatch(s.add))
	for n := range 12 {
		rows.put(n)
		require.NoError(t, writing.ProcessAllAvailable(t.Context()))
		require.NoError(t, reading.ProcessAllAvailable(t.Context()))
		assert.Equal(t, []string{fmt.Sprintf("%d: %d", n, n)}, s.take())
	}
}

func TestFileSinkRefusals(t *testing.T) {
	s := newFileScene(t)
	s.put("0", "a 1\n", 0)
	w, counts := s.sink(s.keyed(), "parquet"), s.keyed().GroupBy("k").Count()
	complete := s.sink(counts, "parquet").Option("checkpointLocation", t.TempDir()).OutputMode(streaming.Complete)
	s.failsWith(runAvailable(t, complete), "STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE", "append")
	s.failsWith(runAvailable(t, s.writer(s.keyed())), "_LEGACY_ERROR_TEMP_2047", "path")
	s.failsWith(runAvailable(t, w.Option("path", s.in)), "PATH_ALREADY_EXISTS", "has files")
	s.failsWith(runAvailable(t, w.Option("heder", true)), "UNSUPPORTED_FEATURE", "heder")
	s.finish(w)
	s.failsWith(runAvailable(t, w.Option("checkpointLocation", t.TempDir())), "PATH_ALREADY_EXISTS", "another streaming query")
	s.failsWith(runAvailable(t, w.PartitionBy("k")), "INVALID_OPTIONS", "cannot change")
	s.failsWith(runAvailable(t, w.Option("path", s.out+"/k=1")), "UNSUPPORTED_FEATURE", "output of a stream")
	for _, statement := range []string{
		"INSERT INTO parquet.`%s` VALUES ('b', 2)",
		"INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT 1",
		"DELETE FROM parquet.`%s`",
	} {
		_, err := s.spark.SQL(t.Context(), fmt.Sprintf(statement, s.out))
		assert.ErrorContains(t, err, "_spark_metadata")
	}
	require.NoError(t, os.Remove(s.out+"/_spark_metadata/_gosql_query"))
	s.failsWith(runAvailable(t, w), "PATH_ALREADY_EXISTS", "of Spark's")
	assert.Equal(t, []string{"a|1"}, rowsOf(t, s.do("FROM parquet.`%s`", s.out)))
}

func TestFoldersOnRemoteStorages(t *testing.T) {
	for name, mount := range map[string]func(testing.TB, string) *storagetest.Storage{
		"file system": storagetest.NewRemoteFileSystem,
		"objects": func(t testing.TB, folder string) *storagetest.Storage {
			return storagetest.NewObjectStore(t, folder, storagetest.StoreOptions{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFileScene(t)
			top := filepath.Dir(s.in)
			remote := mount(t, top)
			s.out = remote.Path("out").String()
			reader := s.reader("cleanSource=archive", "sourceArchiveDir="+remote.Path("old").String())
			keyed := reader.Schema("k STRING, n INT").CSV(remote.Path("in").String())
			s.put("a", "a %,1\n", 0)
			s.interrupt(keyed)
			s.finish(s.sink(keyed, "parquet").PartitionBy("k"))
			s.put("a", "b,2\n", 1)
			s.finish(s.sink(keyed, "parquet").PartitionBy("k"))
			assert.Equal(t, []string{"1|a %", "2|b"}, rowsOf(t, s.do("FROM parquet.`%s`", s.out)))
			assert.Equal(t, []string{"1-a", "a"}, namesIn(t, filepath.Join(top, "old", "in")))
			assert.NoFileExists(t, filepath.Join(s.in, "a"))
		})
	}
}
