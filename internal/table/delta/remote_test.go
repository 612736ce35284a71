package delta_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

func newStore(t testing.TB, dir string) *storagetest.Storage {
	return storagetest.NewObjectStore(t, dir, storagetest.StoreOptions{})
}

func parquetFilesBelow(t *testing.T, dir string) (count int) {
	for _, name := range storagetest.Tree(t, dir) {
		if strings.HasPrefix(path.Base(name), "part-") {
			count++
		}
	}
	return count
}

func TestARemoteTableIsWrittenAndMaintained(t *testing.T) {
	for name, kind := range map[string]func(testing.TB, string) *storagetest.Storage{
		"store": newStore, "file system": storagetest.NewRemoteFileSystem,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			s := enginetest.Start(t, "spark.databricks.delta.retentionDurationCheck.enabled=false")
			s.Do(fmt.Sprintf("CREATE TABLE t (n INT, k STRING) USING delta PARTITIONED BY (k) LOCATION '%s' "+
				"TBLPROPERTIES (delta.checkpointInterval = 3)", kind(t, dir).Path("a b+%")))
			for n := range 4 {
				s.Do(fmt.Sprintf("INSERT INTO t VALUES (%d, 'x:%%20 +'), (10, 'y')", n))
			}
			s.Do("DELETE FROM t WHERE k = 'y'", "OPTIMIZE t", "RESTORE t TO VERSION AS OF 5", "OPTIMIZE t", "VACUUM t RETAIN 0 HOURS")
			assert.Equal(t, 1, parquetFilesBelow(t, dir))
			assert.NoDirExists(t, filepath.Join(dir, "a b+%", "k=y"))
			assert.Len(t, s.Do("DESCRIBE HISTORY t"), 11)
			s.Want(fmt.Sprintf("SELECT k, sum(n) FROM '%s' GROUP BY k", kind(t, dir).Path("a b+%")), "x:%20 +|6")
		})
	}
}

func TestAStoreThatIgnoresConditionsTakesNoCommit(t *testing.T) {
	dir := t.TempDir()
	store := storagetest.NewObjectStore(t, dir, storagetest.StoreOptions{IgnoresConditions: true})
	create := fmt.Sprintf("CREATE TABLE t USING delta LOCATION '%s' AS SELECT 1 AS n", store.Path("t"))
	assert.NotContains(t, enginetest.Start(t).Refuse(create, "ignores conditional puts"), "may have been")
	assert.Empty(t, storagetest.Tree(t, dir))
}

func TestAnEntryWithNoAnswerKeepsItsFiles(t *testing.T) {
	dir := t.TempDir()
	store, s := newStore(t, dir), enginetest.Start(t)
	s.Do(fmt.Sprintf("CREATE TABLE t USING delta LOCATION '%s' AS SELECT 1 AS n", store.Path("t")))
	failPuts := func(fault error) {
		store.SetHook(func(c storagetest.Call) error {
			if c.Method == "PutIfAbsent" {
				return fault
			}
			return nil
		})
	}
	failPuts(storagetest.ErrAnswerLost)
	s.Do("INSERT INTO t VALUES (2)")
	failPuts(storagetest.ErrInjected) // The request could still be on its way.
	s.Refuse("INSERT INTO t VALUES (4)", "may have been committed")
	s.Want("SELECT sum(n) FROM t", "3")
	assert.Equal(t, 3, parquetFilesBelow(t, dir))
}

func TestVacuumAbortsTheUploadsOfAKilledWriter(t *testing.T) {
	root := newStore(t, t.TempDir()).Path("t")
	s := enginetest.Start(t, "spark.databricks.delta.retentionDurationCheck.enabled=false")
	s.Do(fmt.Sprintf("CREATE TABLE t USING delta LOCATION '%s' AS SELECT 1 AS n", root))
	store := root.Storage.(storage.Uploader)
	for _, name := range []string{"/t/part-1-gosql.parquet", "/t/part-of-another.parquet"} {
		_, err := store.Upload(t.Context(), name)
		require.NoError(t, err)
	}
	pending := func() (names []string) {
		for upload := range store.Uploads(t.Context(), "/t") {
			names = append(names, upload.Name)
		}
		return names
	}
	s.Do("VACUUM t")
	assert.Len(t, pending(), 2)
	s.Do("VACUUM t RETAIN 0 HOURS")
	assert.Equal(t, []string{"/t/part-of-another.parquet"}, pending())
}

func TestARemoteLogMayNameItsFilesByURL(t *testing.T) {
	dir := t.TempDir()
	store, s := newStore(t, dir), enginetest.Start(t)
	s.Do(fmt.Sprintf("CREATE TABLE t USING delta LOCATION '%s' AS SELECT 7 AS n", store.Path("a b")))
	entry, err := os.ReadFile(filepath.Join(dir, "a b", "_delta_log", "00000000000000000000.json"))
	require.NoError(t, err)
	clone := strings.ReplaceAll(string(entry), `"path":"`, `"path":"`+store.Path("a%20b").String()+"/")
	require.NoError(t, store.Path("clone/_delta_log/00000000000000000000.json").PutIfAbsent(t.Context(), []byte(clone), storage.Usual))
	s.Want(fmt.Sprintf("SELECT n FROM delta.`%s`", store.Path("clone")), "7")
}

func TestAKnownRemoteLogIsOnlyListed(t *testing.T) {
	dir := t.TempDir()
	s := enginetest.Start(t)
	s.Do(fmt.Sprintf("CREATE TABLE t USING delta LOCATION '%s' AS SELECT 1 AS n", newStore(t, dir).Path("t")))
	for range 12 {
		s.Do("INSERT INTO t VALUES (1)")
	}
	reader := newStore(t, dir)
	var mu sync.Mutex
	calls := map[string]int{}
	reader.SetHook(func(c storagetest.Call) error {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(c.Name, "_delta_log") {
			calls[c.Method]++
		}
		return nil
	})
	query := fmt.Sprintf("SELECT sum(n) FROM delta.`%s`", reader.Path("t"))
	s.Want(query, "13")
	assert.LessOrEqual(t, calls["ReadAt"], 5, "the hint, the checkpoint's footer and rows, and two entries")
	delete(calls, "ReadAt")
	assert.Equal(t, map[string]int{"Stat": 1, "ListAfter": 2}, calls)
	clear(calls)
	s.Want(query, "13")
	assert.Equal(t, map[string]int{"ListAfter": 2}, calls)
}
