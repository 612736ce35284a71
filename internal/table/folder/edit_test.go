package folder_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// lake is a folder of Parquet files, and a session in whose statements $ stands for it.
type lake struct {
	*enginetest.Session
	t    *testing.T
	root string
}

// newLake makes a file with each name, of the rows of its query.
func newLake(t *testing.T, queries options) *lake {
	l := &lake{enginetest.Start(t), t, filepath.ToSlash(t.TempDir())}
	for name, query := range queries {
		scratch := filepath.ToSlash(t.TempDir())
		l.Do("INSERT OVERWRITE DIRECTORY '" + scratch + "' USING parquet " + query)
		made, err := filepath.Glob(scratch + "/part-*")
		require.NoError(t, err)
		require.Len(t, made, 1)
		require.NoError(t, os.Rename(made[0], l.place(name)))
	}
	return l
}

// place makes the folders above a file, and returns its path.
func (l *lake) place(name string) string {
	path := filepath.Join(l.root, name)
	require.NoError(l.t, os.MkdirAll(filepath.Dir(path), 0o750))
	return path
}

func (l *lake) sql(text string) string {
	return strings.NewReplacer("$root", l.root, "$", "parquet.`"+l.root+"`").Replace(text)
}

func (l *lake) do(statements ...string) {
	l.t.Helper()
	for _, text := range statements {
		l.Do(l.sql(text))
	}
}

func (l *lake) want(query string, rows ...string) {
	l.t.Helper()
	assert.ElementsMatch(l.t, rows, l.Do(l.sql(query)), query)
}

// refuse checks too that no file comes or goes.
func (l *lake) refuse(statement string, parts ...string) {
	l.t.Helper()
	before := tree(l.t, l.root)
	l.Refuse(l.sql(statement), parts...)
	assert.Equal(l.t, before, tree(l.t, l.root), statement)
}

// merged defines the table with that name, which has the columns of all files.
func (l *lake) merged() {
	l.do("CREATE OR REPLACE TABLE merged USING parquet OPTIONS (path '$root', mergeSchema true)")
}

// schemas returns the columns that readers find, without mergeSchema and with it.
func (l *lake) schemas() []string {
	l.merged()
	return []string{l.Schema(l.sql("FROM $")), l.Schema("FROM merged")}
}

func (l *lake) folders() []string {
	return slices.DeleteFunc(storagetest.Tree(l.t, l.root), func(name string) bool { return !strings.HasSuffix(name, "/") })
}

func TestAnEditRewritesOnlyTheFilesWithAChangedRow(t *testing.T) {
	l := newLake(t, options{"a.parquet": "FROM range(0, 3, 1, 1)", "b.parquet": "FROM range(3, 6, 1, 1)"})
	l.do("UPDATE $ SET id = 10 WHERE id % 7 = 4")
	assert.Regexp(t, `^_SUCCESS a\.parquet( part-\S+)+$`, strings.Join(tree(t, l.root), " "))
	l.want("FROM $", "0", "1", "2", "3", "10", "5")
}

func TestAnEditKeepsWhatTheTableDoesNotRead(t *testing.T) {
	files := options{
		"a.parquet": "SELECT 1 id, named_struct('x', 1) s, array(named_struct('x', 1)) list",
		"b.parquet": `SELECT id, named_struct('y', id * 10, 'x', id) s, 'b' || id AS extra,
			array(named_struct('x', id, 'y', id * 10)) list FROM VALUES 2, 3 AS v(id)`,
		"c.parquet": "SELECT 4 id, 4.5 late",
	}
	const (
		one   = `1|{"x":1,"y":null}|[{"x":1,"y":null}]|NULL|NULL`
		two   = `2|{"x":2,"y":20}|[{"x":2,"y":20}]|b2|NULL`
		three = `3|{"x":3,"y":30}|[{"x":3,"y":30}]|b3|NULL`
		four  = `4|NULL|NULL|NULL|4.5`
	)
	for statement, rows := range map[string][]string{
		"DELETE FROM $ WHERE id = 1":                         {two, three, four},
		"DELETE FROM $ WHERE s = named_struct('x', 2)":       {one, three, four},
		"DELETE FROM $ WHERE id > 1":                         {one},
		"DELETE FROM $":                                      nil,
		"UPDATE $ SET id = id":                               {one, two, three, four},
		"UPDATE $ SET s.x = 7 WHERE id = 2":                  {one, `2|{"x":7,"y":20}|[{"x":2,"y":20}]|b2|NULL`, three, four},
		"UPDATE $ SET s = NULL, list = array() WHERE id = 2": {one, "2|NULL|[]|b2|NULL", three, four},
		"MERGE INTO $ t USING (SELECT 5 id) n ON t.id = n.id WHEN NOT MATCHED THEN INSERT (id, s) VALUES (5, named_struct('x', 5))": {
			one, two, three, four, `5|{"x":5,"y":null}|NULL|NULL|NULL`,
		},
	} {
		l := newLake(t, files)
		before := l.schemas()
		for range 2 { // The second time meets the files of the first.
			l.do(statement)
			assert.Equal(t, before, l.schemas(), statement)
			l.want("FROM merged", rows...)
		}
	}
	l := newLake(t, files)
	l.refuse("UPDATE $ SET list = array_append(list, named_struct('x', 0))", "`list`", "mergeSchema")
	l.refuse(`MERGE WITH SCHEMA EVOLUTION INTO $ t USING (SELECT 2 id, 'new' extra) n ON t.id = n.id
		WHEN MATCHED THEN UPDATE SET t.extra = n.extra`, "`extra`", "mergeSchema")

	before := l.schemas()
	l.do("CREATE TABLE narrow (ID INT) USING parquet LOCATION '$root'", "UPDATE narrow SET id = id")
	assert.Equal(t, before, l.schemas())
	l.do("UPDATE merged SET extra = 'a' WHERE id = 1")
	assert.Equal(t, before, l.schemas())
	l.want("FROM merged", strings.Replace(one, "NULL", "a", 1), two, three, four)
}

func TestAnEditKeepsValuesOfEveryType(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		l, schema := newLake(t, nil), tabletest.RandomSchema(r, 2)
		sink, err := folder.NewSink(table.Target{Format: "parquet", Path: l.root}, conf.Settings{})
		require.NoError(t, err)
		intent := table.Intent{Schema: schema, Mode: table.Append}
		require.NoError(t, tabletest.Write(t.Context(), sink, intent, tabletest.RandomBatch(r, schema, 50)))
		rows, columns := l.Do(l.sql("FROM $")), l.schemas()
		l.do("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MILLIS")
		l.do("CREATE TABLE other (n INT) USING parquet LOCATION '$root'")
		l.do("UPDATE other SET n = 1 WHERE _metadata.row_index % 2 = 0")
		assert.Equal(t, columns[0], l.schemas()[0])
		l.want("FROM $", rows...)
	}
}

func TestAnEditRefusesFilesThatItWouldAlter(t *testing.T) {
	for reason, write := range map[string]func(path string) error{
		"unsigned": writerOf(struct{ ID, V uint32 }{1, 2}),
		"nanoseconds": writerOf(struct {
			ID int32
			V  int64 `parquet:"V,timestamp(nanosecond)"`
		}{1, 2}),
		"with nanoseconds": writerOf(struct {
			ID int32
			V  deprecated.Int96
		}{1, deprecated.Int96{1001, 0, 2440588}}),
		"FIXED_LEN_BYTE_ARRAY": writerOf(struct {
			ID int32
			V  [3]byte
		}{}),
		"JSON": writerOf(struct {
			ID int32
			V  string `parquet:"V,json"`
		}{1, "{}"}),
	} {
		l := newLake(t, nil)
		require.NoError(t, write(l.place("a.parquet")))
		l.refuse("UPDATE $ SET id = 2", "cannot be changed", "a.parquet", reason)
	}

	l := newLake(t, nil)
	require.NoError(t, writerOf(struct {
		ID int32
		V  deprecated.Int96
	}{1, deprecated.Int96{1000, 0, 2440588}})(l.place("a.parquet")))
	l.do("UPDATE $ SET id = 2")
	l.want("FROM $", "2|1970-01-01 00:00:00.000001")

	l = newLake(t, options{"a.parquet": "SELECT 1 id"})
	l.do("CREATE TABLE wide (id BIGINT) USING parquet LOCATION '$root'")
	l.refuse("UPDATE wide SET id = 2", "`id` is INT rather than BIGINT", "INSERT OVERWRITE")

	for reason, files := range map[string]options{
		"partition column `k`":          {"k=1/a.parquet": "SELECT 1 id, 1 k"},
		"`v` is STRING rather than INT": {"a.parquet": "SELECT 1 id", "b.parquet": "SELECT 1 v", "c.parquet": "SELECT '' v"},
		"a folder of its own":           {"deep/k=1/a.parquet": "SELECT 1 id"},
	} {
		newLake(t, files).refuse("UPDATE $ SET id = 2", reason)
	}
}

func writerOf[T any](row T) func(path string) error {
	return func(path string) error { return pq.WriteFile(path, []T{row}) }
}

func TestOnlyAWholeFolderOfParquetIsEdited(t *testing.T) {
	l := newLake(t, options{"a.parquet": "SELECT 1 id", "stream/a.parquet": "SELECT 1 id"})
	require.NoError(t, os.WriteFile(l.place("stream/_spark_metadata/0"), []byte(logged("stream/a.parquet")), 0o600))
	l.do("INSERT OVERWRITE DIRECTORY '$root/json' USING json SELECT 1 id")
	l.refuse("DELETE FROM parquet.`$root/a.parquet`", "name the folder")
	l.refuse("DELETE FROM parquet.`$root/*.parquet`", "name the folder")
	l.refuse("DELETE FROM json.`$root/json`", "USING parquet")
	l.refuse("DELETE FROM parquet.`$root/stream`", "stream", "copy the rows")
	if os.Symlink(l.place("a.parquet"), l.place("links/a.parquet")) == nil {
		l.refuse("DELETE FROM parquet.`$root/links`", "is a link")
	}
}

func TestRowsStayInPartitionsThatAreSpelledOtherwise(t *testing.T) {
	l := newLake(t, options{
		"month=01/day=01/a.parquet": "FROM VALUES 1, 2, 3 AS v(id)", "month=02/day=01/a.parquet": "FROM VALUES 4, 5 AS v(id)",
	})
	l.do("UPDATE $ SET month = 2 WHERE id = 1", "UPDATE $ SET day = 9 WHERE id = 2", "DELETE FROM $ WHERE id = 4")
	assert.Equal(t, []string{"month=01/", "month=01/day=01/", "month=01/day=9/", "month=02/", "month=02/day=01/"}, l.folders())
	l.want("FROM $", "1|2|1", "2|1|9", "3|1|1", "5|2|1")

	l = newLake(t, options{"k=007/a.parquet": "FROM VALUES 1, 2 AS v(id)", "k=7/a.parquet": "FROM VALUES 3, 4, 5 AS v(id)"})
	l.do("UPDATE $ SET id = -id WHERE id % 2 = 0", "UPDATE $ SET k = 8 WHERE id = 5")
	l.do("SET spark.sql.sources.partitionColumnTypeInference.enabled = false")
	l.want("FROM $", "1|007", "-2|007", "3|7", "-4|7", "5|8")
}

func TestAnErasedRowLeavesNoTraceAndTheColumnsStay(t *testing.T) {
	l := newLake(t, options{
		"name=alice/day=2024-01-01/a.parquet": "SELECT 'alice' secret", "name=007/day=2024-01-02/a.parquet": "SELECT 'bond' secret",
	})
	for _, name := range []string{
		"_metadata", "._metadata.crc", "_common_metadata", "name=alice/day=2024-01-01/.a.parquet.crc",
		"name=alice/day=2024-01-01/_SUCCESS", "name=alice/day=2024-01-01/._SUCCESS.crc",
	} {
		require.NoError(t, os.WriteFile(l.place(name), []byte("alice"), 0o600))
	}
	columns := l.schemas()
	checkGone := func(texts ...string) {
		assert.Equal(t, columns, l.schemas())
		for _, name := range tree(t, l.root) {
			content, _ := os.ReadFile(l.place(name)) // A folder has none.
			for _, text := range texts {
				assert.NotContains(t, name+string(content), text, name)
			}
		}
	}
	l.do("DELETE FROM $ WHERE name = 'alice'")
	checkGone("alice")
	l.want("FROM $", "bond|007|2024-01-02")
	l.do("DELETE FROM $")
	checkGone("bond", "name=007", "day=2024")
	l.want("FROM $")
	l.do("CREATE TABLE t USING parquet LOCATION '$root'", "INSERT INTO t VALUES ('q', 'q', DATE '2025-01-01'), ('r', 'r', NULL)")
	l.do("DELETE FROM t WHERE name = 'r'")
	assert.Equal(t, []string{"name=q/", "name=q/day=2025-01-01/"}, l.folders())
}

func TestEditsAndInsertsAtOnceLoseNothing(t *testing.T) {
	l := newLake(t, options{"k=0/a.parquet": "SELECT 0 id, 0 n"})
	const writers, rounds = 3, 8
	sessions := make([]*enginetest.Session, writers)
	for w := range sessions {
		sessions[w] = enginetest.Start(t)
		sessions[w].Do(l.sql("CREATE TABLE t USING parquet LOCATION '$root'"))
	}
	var all sync.WaitGroup
	for w, s := range sessions {
		all.Go(func() {
			for round := range rounds {
				for _, text := range []string{
					"UPDATE t SET n = n + 1, k = 1 - k WHERE id = 0", fmt.Sprintf("INSERT INTO t VALUES (1, %d, %d)", round, w),
				} {
					_, err := s.Try(text)
					assert.NoError(t, err)
				}
			}
		})
	}
	all.Wait()
	l.want("SELECT n, k FROM $ WHERE id = 0", fmt.Sprint(writers*rounds, "|0"))
	l.want("SELECT count(*), count(DISTINCT n, k) FROM $ WHERE id = 1", fmt.Sprint(writers*rounds, "|", writers*rounds))
}

func TestAnEditOfAPartitionConflictsWithOneOfTheWholeFolder(t *testing.T) {
	l := newLake(t, options{"k=1/a.parquet": "FROM VALUES 1, 2 AS v(id)"})
	whole, err := folder.Open(t.Context(), table.Spec{Format: "parquet", Paths: []string{l.root}}, conf.Settings{})
	require.NoError(t, err)
	scope := tabletest.Scope(t)
	editor, err := whole.Edit(t.Context(), scope, table.Insert{})
	require.NoError(t, err)
	edit, err := editor.Sink().Begin(t.Context(), scope, table.Intent{Mode: table.Append, Schema: editor.Schema()})
	require.NoError(t, err)

	l.do("DELETE FROM parquet.`$root/k=1` WHERE id = 1")
	err = edit.Commit(t.Context(), table.Change{Remove: []table.Part{editor.Part(0)}})
	require.ErrorContains(t, err, "CONCURRENT_WRITE")
	l.want("FROM $", "2|1")
}
