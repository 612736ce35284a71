package folder_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// onRemotes runs a test on each kind of storage with no locks. The URL names the folder t within dir.
func onRemotes(t *testing.T, test func(t *testing.T, remote *storagetest.Storage, dir, url string)) {
	for name, kind := range map[string]func(testing.TB, string) *storagetest.Storage{
		"file system": storagetest.NewRemoteFileSystem,
		"store": func(t testing.TB, dir string) *storagetest.Storage {
			return storagetest.NewObjectStore(t, dir, storagetest.StoreOptions{IgnoresConditions: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			remote := kind(t, dir)
			test(t, remote, dir, remote.Path("t").String())
		})
	}
}

func TestStatementsChangeARemoteFolder(t *testing.T) {
	onRemotes(t, func(t *testing.T, _ *storagetest.Storage, dir, url string) {
		s := enginetest.Start(t)
		const all = "SELECT n, a, b FROM t ORDER BY ALL"
		s.Do("CREATE TABLE t (n INT, a INT, b STRING) USING parquet PARTITIONED BY (a, b) LOCATION '" + url + "'")
		s.Want(all)
		s.Do("INSERT INTO t VALUES (1, 1, 'x'), (2, 1, 'y:'), (3, 2, 'x')")
		s.Do("INSERT OVERWRITE t PARTITION (a = 1, b) VALUES (4, 'z')")
		s.Want(all, "3|2|x", "4|1|z")
		s.Do("SET spark.sql.sources.partitionOverwriteMode = dynamic", "INSERT OVERWRITE t VALUES (5, 2, 'x'), (6, 3, 'x')")
		s.Want(all, "4|1|z", "5|2|x", "6|3|x")
		s.Do("UPDATE t SET a = 4 WHERE n = 4", "DELETE FROM t WHERE n = 5")
		s.Do("MERGE INTO t USING (SELECT explode(array(6, 7)) AS n) AS s ON t.n = s.n " +
			"WHEN MATCHED THEN UPDATE SET n = 60 WHEN NOT MATCHED THEN INSERT (n, a, b) VALUES (s.n, 7, 'm')")
		s.Want(all, "4|4|z", "7|7|m", "60|3|x")
		s.Do("FROM range(1) INSERT INTO t SELECT 8, 8, 'p' INSERT INTO t SELECT 9, 8, 'p'")
		s.Refuse("INSERT INTO t SELECT if(id < 2, 1, raise_error('late')), id, 'f' FROM range(0, 3, 1, 3)", "late")
		s.Want(all, "4|4|z", "7|7|m", "8|8|p", "9|8|p", "60|3|x")
		s.Refuse("CREATE TABLE u USING parquet LOCATION '"+url+"' AS SELECT 1 AS n", "PATH_ALREADY_EXISTS")

		s.Do("DELETE FROM t")
		s.Want("SELECT count(n) FROM parquet.`"+url+"`", "0")
		for _, name := range storagetest.Tree(t, dir) {
			assert.NotContains(t, name, "_gosql_")
			assert.NotContains(t, name, "b=x")
		}
	})
}

func TestRemoteFilesSortInTheOrderOfTheRows(t *testing.T) {
	onRemotes(t, func(t *testing.T, _ *storagetest.Storage, _, url string) {
		s := enginetest.Start(t, "spark.sql.files.maxRecordsPerFile=2")
		s.Do("INSERT OVERWRITE DIRECTORY '" + url + "' USING csv SELECT /*+ REPARTITION_BY_RANGE(4, id) */ id FROM range(100) SORT BY id")
		assert.Equal(t, s.Do("SELECT id FROM range(100)"), s.Do("SELECT * FROM csv.`"+url+"`"))
	})
}

func TestARemoteTableThatIsRewrittenFromItselfLosesNoWrite(t *testing.T) {
	onRemotes(t, func(t *testing.T, _ *storagetest.Storage, _, url string) {
		create := "CREATE TABLE t (n INT) USING parquet LOCATION '" + url + "'"
		first := enginetest.Start(t)
		first.Do(create, "INSERT INTO t VALUES (0)")
		var writers sync.WaitGroup
		for _, change := range []string{"INSERT INTO t VALUES (1)", "INSERT OVERWRITE t SELECT int(sum(n)) + 10 FROM t"} {
			s := enginetest.Start(t)
			s.Do(create)
			writers.Go(func() {
				for range 5 {
					_, err := s.Try(change)
					assert.NoError(t, err)
				}
			})
		}
		writers.Wait()
		first.Want("SELECT sum(n) FROM t", "55")
	})
}

func TestAWarehouseKeepsARemoteLocation(t *testing.T) {
	onRemotes(t, func(t *testing.T, remote *storagetest.Storage, _, url string) {
		warehouse := "spark.sql.warehouse.dir=" + filepath.Join(t.TempDir(), "w")
		enginetest.Start(t, warehouse).Do("CREATE TABLE t USING json LOCATION '" + url + "' AS SELECT 1 AS n")
		later := enginetest.Start(t, warehouse)
		later.Do("INSERT INTO t VALUES (2)")
		later.Want("SELECT sum(n) FROM t", "3")
		later.Do("DROP TABLE t")
		later.Want("SELECT count(*) FROM json.`"+url+"`", "2")
	})
}

func TestAQuietRemoteFolderIsListedTwiceAtFirstAndThenOnce(t *testing.T) {
	remote := storagetest.NewObjectStore(t, t.TempDir(), storagetest.StoreOptions{})
	url, s := remote.Path("t").String(), enginetest.Start(t)
	s.Do("CREATE TABLE w USING parquet PARTITIONED BY (id) LOCATION '" + url + "' AS SELECT 1 AS n, id FROM range(3)")
	var mu sync.Mutex
	var calls []string
	remote.SetHook(func(c storagetest.Call) error {
		mu.Lock()
		defer mu.Unlock()
		require.NotContains(t, c.Name, "_gosql_")
		if strings.HasPrefix(c.Method, "List") {
			calls = append(calls, c.Method)
		}
		return nil
	})
	s.Want("SELECT sum(n) FROM parquet.`"+url+"`", "3")
	assert.Equal(t, []string{"ListTree", "ListTree"}, calls)
	s.Do("SELECT * FROM w")
	calls = nil
	s.Want("SELECT sum(n) FROM w", "3")
	assert.Equal(t, []string{"ListTree"}, calls)
}
