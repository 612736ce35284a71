package streaming_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
)

// fileScene is a folder that a stream follows, with the query's checkpoint and batches.
type fileScene struct {
	*testing.T
	spark               *session.Session
	in, out, checkpoint string
	batches
}

func newFileScene(t *testing.T, settings ...string) *fileScene {
	t.Parallel()
	top := t.TempDir()
	s := &fileScene{T: t, spark: start(t, settings...)}
	s.in, s.out, s.checkpoint = filepath.Join(top, "in"), filepath.Join(top, "out"), filepath.Join(top, "checkpoint")
	require.NoError(t, os.Mkdir(s.in, 0o777))
	return s
}

// put writes a file whose time is so many hours after a day long ago, so that no query waits for more of it.
func (s *fileScene) put(name, content string, hours int) {
	s.Helper()
	path, at := filepath.Join(s.in, name), time.Date(2020, 1, 1, hours, 0, 0, 0, time.UTC)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(s, os.WriteFile(path, []byte(content), 0o666))
	require.NoError(s, os.Chtimes(path, at, at))
}

func (s *fileScene) appendTo(name, content string) {
	s.Helper()
	file, err := os.OpenFile(filepath.Join(s.in, name), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(s, err)
	_, err = file.WriteString(content)
	require.NoError(s, errors.Join(err, file.Close()))
}

// reader returns a reader with options as key=value.
func (s *fileScene) reader(options ...string) dataframe.StreamReader {
	r := s.spark.ReadStream()
	for _, pair := range options {
		key, value, _ := strings.Cut(pair, "=")
		r = r.Option(key, value)
	}
	return r
}

func (s *fileScene) text(options ...string) dataframe.DataFrame {
	return s.reader(options...).Text(s.in)
}

func (s *fileScene) writer(df dataframe.DataFrame) dataframe.StreamWriter {
	return df.WriteStream().Option("checkpointLocation", s.checkpoint)
}

// expect runs a query over what is there, and checks its batches.
func (s *fileScene) expect(df dataframe.DataFrame, want ...string) {
	s.Helper()
	require.NoError(s, runAvailable(s, s.writer(df).ForeachBatch(s.add)))
	assert.Equal(s, want, s.take())
}

// refuse checks that a query fails with a class and some words.
func (s *fileScene) refuse(df dataframe.DataFrame, class, words string) {
	s.Helper()
	s.failsWith(runAvailable(s, s.writer(df).ForeachBatch(s.add)), class, words)
}

func (s *fileScene) failsWith(err error, class, words string) {
	s.Helper()
	require.ErrorContains(s, err, words)
	assert.ErrorContains(s, err, "["+class+"]")
}

// interrupt leaves the next batch planned and not committed.
func (s *fileScene) interrupt(df dataframe.DataFrame) {
	s.Helper()
	failure := errors.New("interrupted")
	fail := func(context.Context, dataframe.DataFrame, int64) error { return failure }
	require.ErrorIs(s, runAvailable(s, s.writer(df).ForeachBatch(fail)), failure)
}

func namesIn(t testing.TB, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestFilesComeInTheOrderOfTheirTimes(t *testing.T) {
	for option, want := range map[string][]string{
		"maxFilesPerTrigger=2":                  {"0: b c", "1: a dddd"},
		"maxBytesPerTrigger=4":                  {"0: b c", "1: dddd", "2: a"},
		"maxFilesPerTrigger=3 latestFirst=true": {"0: a b dddd", "1: c"},
	} {
		t.Run(option, func(t *testing.T) {
			s := newFileScene(t)
			s.put("a", "a\n", 3)
			s.put("b", "b\n", 1)
			s.put("c", "c\n", 1)
			s.put("d", "dddd\n", 2)
			s.put("_hidden", "x\n", 0)
			s.expect(s.text(strings.Fields(option)...), want...)
			s.expect(s.text())
		})
	}
}

func TestFilesArriveWhileAQueryRuns(t *testing.T) {
	s := newFileScene(t)
	s.put("day=1/a.json", `{"n": 1}`, 0)
	events := s.reader().Schema("n INT").JSON(s.in).SelectExpr("*", "_metadata.file_name", "right(input_file_name(), 12)")
	query := run(t, s.writer(events).ForeachBatch(s.add))
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	require.NoError(t, os.MkdirAll(filepath.Join(s.in, "day=2"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(s.in, "day=2", "b.json"), []byte(`{"n": 2}`), 0o666))
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	assert.Equal(t, []string{"0: 1|1|a.json|day=1/a.json", "1: 2|2|b.json|day=2/b.json"}, s.take())
}

func TestFilesOfAGlobAndOfOurOwnWrites(t *testing.T) {
	s := newFileScene(t)
	ids := s.reader().Schema("id BIGINT").Parquet(filepath.Join(s.in, "take*"))
	s.expect(ids)
	for _, name := range []string{"take1", "other"} {
		require.NoError(t, s.spark.Range(2).Write().Parquet(t.Context(), filepath.Join(s.in, name)))
	}
	s.expect(ids, "0: 0 1")
}

func TestFileSourceRefusals(t *testing.T) {
	s := newFileScene(t)
	s.put("a.json", "{\"n\": 1}\n", 0)
	s.refuse(s.reader().JSON(s.in), "_LEGACY_ERROR_TEMP_2048", "needs a schema")
	s.refuse(s.reader().Text(s.in+"-not"), "PATH_NOT_FOUND", "in-not")
	s.refuse(s.reader().Format("text").Load(), "_LEGACY_ERROR_TEMP_2047", "path")
	s.refuse(s.text("maxFilesPerTrigger=0"), "INVALID_OPTIONS", "maxFilesPerTrigger")
	s.refuse(s.text("maxFilesPerTrigger=1", "maxBytesPerTrigger=1k"), "INVALID_OPTIONS", "together")
	s.refuse(s.text("maxFileAge=soon"), "INVALID_OPTIONS", "maxFileAge")
	s.refuse(s.text("cleanSource=archive", "sourceArchiveDir="+s.in+"/old"), "INVALID_OPTIONS", "again")
	s.refuse(s.text("maxFilesPerTriger=1"), "UNSUPPORTED_FEATURE", "maxFilesPerTrigger")
	s.spark = start(t, "spark.sql.streaming.schemaInference=true")
	s.expect(s.reader().JSON(s.in).SelectExpr("n + 1"), "0: 2")
}

func TestAppendedLinesAreReadOnce(t *testing.T) {
	s := newFileScene(t)
	log := s.reader("header=true").Schema("n INT, s STRING").CSV(s.in)
	s.put("log", "", 0)
	s.expect(log)
	s.put("log", "n,s\r\n1,a", 0)
	s.expect(log, "0: 1|a")
	s.appendTo("log", "\r\n2,b\r\n3,c")
	s.interrupt(log)
	s.appendTo("log", "c\r\n")
	s.expect(log, "1: 2|b", "2: 3|cc")
	s.put("log", "n,s\r\n1,a\r\n2,b\r\n3,cc\r\n", 5) // A copy of the folder has other times.
	s.expect(log)
}

func TestChangedFilesAreReported(t *testing.T) {
	for name, test := range map[string]struct{ option, content, words string }{
		"shorter":     {"wholetext=false", "a\n", "rewritten"},
		"same size":   {"wholetext=false", "a\nc", "rewritten"},
		"longer":      {"wholetext=false", "c\nb\nd\n", "rewritten"},
		"longer line": {"wholetext=false", "a\nbb\n", "within its last line"},
		"whole":       {"wholetext=true", "a\nb\nc\n", "has grown since"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFileScene(t)
			s.put("a", "a\nb", 0)
			require.NoError(t, runAvailable(t, s.writer(s.text(test.option)).Format("noop")))
			s.put("a", test.content, 1)
			s.put("b", "new", 2)
			s.refuse(s.text(test.option), "FAILED_READ_FILE.NO_HINT", test.words)
			s.expect(s.text(test.option, "ignoreChanges=true"), "1: new")
			s.expect(s.text(test.option))
		})
	}
}

func TestAFileThatIsNotWholeIsInNoBatch(t *testing.T) {
	s := newFileScene(t)
	require.NoError(t, s.spark.Range(7, 8).Write().Parquet(t.Context(), s.out))
	whole, err := os.ReadFile(filepath.Join(s.out, namesIn(t, s.out)[1]))
	require.NoError(t, err)
	ids := s.reader().Schema("id BIGINT").Parquet(s.in)
	s.put("a", string(whole[:len(whole)/2]), 0)
	s.refuse(ids, "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "cannot read")
	s.put("a", string(whole), 0)
	s.expect(ids, "0: 7")
}

func TestARepeatedBatchHasTheSameFiles(t *testing.T) {
	s := newFileScene(t)
	s.put("k=1/a %.txt", "a\n", 0)
	s.put("k=2/b", "b\n", 0)
	s.put("k=2/c", "c\n", 0)
	s.interrupt(s.text())
	s.put("k=1/d", "d\n", -1)
	s.put("k=2/b", "B\n", 0)
	s.refuse(s.text(), "FAILED_READ_FILE.NO_HINT", "has changed since")
	require.NoError(t, os.Remove(filepath.Join(s.in, "k=2", "c")))
	s.refuse(s.text("ignoreChanges=true"), "FAILED_READ_FILE.FILE_NOT_EXIST", "ignoreMissingFiles")
	s.expect(s.text("ignoreChanges=true", "ignoreMissingFiles=true"), "0: B|2 a|1", "1: d|1")
}

func TestOldFilesAreReadUnlessAnAgeIsGiven(t *testing.T) {
	s := newFileScene(t)
	s.put("new", "new\n", 1000)
	s.expect(s.text("maxFileAge=0"), "0: new")
	s.put("old", "old\n", 0)
	s.put("recent", "recent\n", 999)
	s.expect(s.text("maxFileAge=2h"), "1: recent")
	s.expect(s.text(), "2: old")
}

func TestFileNameOnly(t *testing.T) {
	s := newFileScene(t)
	lines := s.text("fileNameOnly=true", "recursiveFileLookup=true")
	s.put("x/a", "a\n", 0)
	s.expect(lines, "0: a")
	s.put("y/a", "a again\n", 1)
	s.put("y/b", "b\n", 1)
	s.expect(lines, "1: b")
}

func TestACheckpointOnAnotherFolder(t *testing.T) {
	s := newFileScene(t)
	s.put("inner/a", "a\n", 0)
	s.expect(s.text("recursiveFileLookup=true"), "0: a")
	s.refuse(s.reader().Text(filepath.Join(s.in, "inner")), "INVALID_OPTIONS", "a second time")
	require.NoError(t, os.Rename(s.in, s.in+"-moved"))
	s.in += "-moved"
	s.put("b", "b\n", 0)
	s.expect(s.text("recursiveFileLookup=true"), "1: b")
	s.in = t.TempDir()
	s.put("b", "other\n", 0)
	s.refuse(s.text(), "FAILED_READ_FILE.NO_HINT", "replaced")
}

func TestCleanSource(t *testing.T) {
	s := newFileScene(t)
	archived := s.text("cleanSource=archive", "sourceArchiveDir="+s.out)
	s.put("a", "first\n", 0)
	s.expect(archived, "0: first")
	s.put("a", "first\n", 1)
	s.expect(archived, "1: first")
	assert.Empty(t, namesIn(t, s.in))
	assert.Equal(t, []string{"1-a", "a"}, namesIn(t, filepath.Join(s.out, strings.TrimPrefix(s.in, filepath.VolumeName(s.in)))))

	s.put("b", "one\n", 0)
	require.NoError(t, runAvailable(t, s.writer(s.text("cleanSource=delete")).ForeachBatch(
		func(context.Context, dataframe.DataFrame, int64) error {
			s.appendTo("b", "two\n")
			return nil
		})))
	s.expect(s.text("cleanSource=delete"), "3: two")
	assert.Empty(t, namesIn(t, s.in))
}

func TestAnArchiveOutsideTheRootIsRefused(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "in"), 0o700))
	reader := start(t, "gosql.files.root="+root).ReadStream().Option("cleanSource", "archive")
	_, err := reader.Option("sourceArchiveDir", "old").Text("in").Schema(t.Context())
	require.NoError(t, err)
	_, err = reader.Option("sourceArchiveDir", t.TempDir()).Text("in").Schema(t.Context())
	require.ErrorContains(t, err, "INSUFFICIENT_PERMISSIONS")
}
