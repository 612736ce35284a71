package fileset_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// remote is a session, with a folder that it writes locally and reads as an object store.
type remote struct {
	*enginetest.Session
	t     *testing.T
	dir   string
	store *storagetest.Storage
	reads atomic.Int64
}

func newRemote(t *testing.T, settings ...string) *remote {
	r := &remote{t: t, dir: filepath.ToSlash(t.TempDir())}
	r.store = storagetest.NewObjectStore(t, r.dir, storagetest.StoreOptions{})
	r.Session = enginetest.Start(t, append([]string{"gosql.network.cache=0"}, settings...)...)
	return r
}

// write stores the rows of a query in a folder, and makes a view of that name on the store.
func (r *remote) write(name, format, options, query string) {
	r.Do(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s/%s' USING %s %s %s", r.dir, name, format, options, query))
	r.view(name, format)
}

func (r *remote) view(name, format string) {
	r.Do(fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s USING %s OPTIONS (path '%s')", name, format, r.store.Path(name)))
}

// onRead has do called ahead of each read, with its number from 1. Other calls pass.
func (r *remote) onRead(do func(number int64) error) {
	r.reads.Store(0)
	r.store.SetHook(func(c storagetest.Call) error {
		if c.Method != "ReadAt" {
			return nil
		}
		return do(r.reads.Add(1))
	})
}

// cost checks a query's rows, and returns the reads and about the bytes that it took.
func (r *remote) cost(query string, rows ...string) (reads, bytes int) {
	r.onRead(func(int64) error { return nil })
	r.Want(query, rows...)
	assert.Zero(r.t, r.Runtime().Memory.Used())
	return int(r.reads.Load()), r.store.Bulk()
}

func (r *remote) files(name string) []string {
	files, err := filepath.Glob(filepath.Join(r.dir, name, "part-*"))
	require.NoError(r.t, err)
	return files
}

func (r *remote) size(name string) (bytes int) {
	for _, file := range r.files(name) {
		info, err := os.Stat(file)
		require.NoError(r.t, err)
		bytes += int(info.Size())
	}
	return bytes
}

// The table t has so many files, each a row group. Its columns a, b and c take eight bytes a row, and id ascends.
const (
	groups, groupRows = 64, 8192
	allRows           = groups * groupRows
	columnBytes       = 8 * allRows
	idSum             = "137438691328" // allRows * (allRows - 1) / 2
)

func (r *remote) writeGroups() {
	r.write("t", "parquet", "OPTIONS (compression 'none')", fmt.Sprintf(
		"SELECT id, xxhash64(id) AS a, xxhash64(id, 1) AS b, xxhash64(id, 2) AS c FROM range(0, %d, 1, %d)", allRows, groups))
	require.Len(r.t, r.files("t"), groups)
	r.Want("SELECT sum(id) FROM t", idSum) // It reads the footers.
}

func TestALimitDoesNotReadOnWhileItsFirstSplitIsLate(t *testing.T) {
	r := newRemote(t)
	r.writeGroups()
	first := filepath.Base(r.files("t")[0])
	r.store.SetHook(func(c storagetest.Call) error {
		if c.Method == "ReadAt" && filepath.Base(c.Name) == first {
			time.Sleep(200 * time.Millisecond)
		}
		return nil
	})
	r.Want("SELECT id, a = xxhash64(id) FROM t WHERE id % 2 = 1 LIMIT 1", "1|true")
	assert.Less(t, r.store.Bulk(), 2*columnBytes/3)
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	r := newRemote(t)
	r.writeGroups()

	reads, bytes := r.cost("SELECT count(*) FROM t WHERE b = xxhash64(id, 1)", fmt.Sprint(allRows))
	assert.LessOrEqual(t, reads, 2*groups)
	assert.Less(t, bytes, 3*columnBytes+columnBytes/10, "the gap of a may be fetched, and c may not")

	reads, bytes = r.cost("SELECT count(DISTINCT b) FROM t", fmt.Sprint(allRows))
	assert.Equal(t, groups, reads)
	assert.InEpsilon(t, columnBytes, bytes, 0.05)

	reads, _ = r.cost("SELECT count(DISTINCT a, b, c) FROM t", fmt.Sprint(allRows))
	assert.Equal(t, groups, reads, "neighbours share a request")

	for query, want := range map[string]string{
		"SELECT a = xxhash64(id) FROM t WHERE id = 100000":                                       "true",
		"SELECT a = xxhash64(id) FROM t LIMIT 1":                                                 "true",
		"SELECT a = xxhash64(id) FROM t WHERE id % 2 = 1 LIMIT 1":                                "true",
		"SELECT id, a = xxhash64(id) FROM t ORDER BY id DESC LIMIT 1":                            "524287|true",
		"SELECT count(DISTINCT a) FROM t JOIN (SELECT id + 300000 AS k FROM range(5)) ON id = k": "5",
	} {
		_, bytes = r.cost(query, want)
		assert.Less(t, bytes, 2*columnBytes/3, query)
	}

	_, bytes = r.cost("SELECT count(DISTINCT a, b, c) FROM t WHERE id % 1000000 = 500000", "1")
	assert.Less(t, bytes, 2*columnBytes, "columns that no row needs are soon left out")
}

// meet returns a hook under which no read goes on before so many wait at once.
func meet(t *testing.T, reads int64) func(int64) error {
	met := make(chan struct{})
	return func(number int64) error {
		if number == reads {
			close(met)
		}
		select {
		case <-met:
			return nil
		case <-time.After(20 * time.Second):
			t.Errorf("fewer than %d reads were under way at once", reads)
			return errors.New("the reads do not overlap")
		}
	}
}

func TestSmallFilesAreFetchedAtOnce(t *testing.T) {
	const files = 200
	for format, requestsToScan := range map[string]int{"parquet": 1, "json": 1, "csv": 1, "arrow": 4} {
		t.Run(format, func(t *testing.T) {
			r := newRemote(t)
			r.write("t", format, "", fmt.Sprintf("SELECT id FROM range(0, 1000, 1, %d)", files))
			query := "SELECT sum(int(n)) FROM t AS t(n)"

			r.onRead(func(int64) error { return nil })
			r.view("t", format)
			r.Want(query, "499500")
			assert.LessOrEqual(t, int(r.reads.Load()), (requestsToScan+1)*files+5)

			together := meet(t, 32)
			r.onRead(func(number int64) error {
				if number == 1 {
					return nil // It may be the look at the first file's lines.
				}
				return together(number)
			})
			r.Want(query, "499500")
			assert.LessOrEqual(t, int(r.reads.Load()), requestsToScan*files+1)
		})
	}
}

func TestSchemasAreInferredAtOnce(t *testing.T) {
	for _, format := range []string{"parquet", "json", "csv", "arrow"} {
		r := newRemote(t)
		r.write("t", format, "", "SELECT id FROM range(0, 1000, 1, 50)")
		r.onRead(meet(t, 32))
		assert.Len(t, r.Do(fmt.Sprintf("SELECT * FROM '%s'", r.store.Path("t"))), 1000, format)
	}
}

func TestALargeFileTakesFewRequests(t *testing.T) {
	const rows = "SELECT id, xxhash64(id) AS a, md5(string(id)) AS s FROM range(0, 150000, 1, 1)"
	for _, test := range []struct{ format, options string }{
		{"json", ""}, {"json", "OPTIONS (compression 'gzip')"}, {"arrow", ""}, {"parquet", ""},
	} {
		r := newRemote(t)
		r.write("t", test.format, test.options, rows)
		reads, bytes := r.cost("SELECT count(*) FROM t WHERE a = xxhash64(id) AND s = md5(string(id))", "150000")
		assert.Less(t, bytes, r.size("t")*5/4+1<<20, test)
		if test.format != "arrow" { // Its messages are looked at first.
			assert.Less(t, reads, 15, test)
			continue
		}
		_, bytes = r.cost("SELECT count(DISTINCT a) FROM t", "150000")
		assert.Less(t, bytes, r.size("t")/3, "other columns are left out")
	}
}

func TestFetchingKeepsToItsShareOfMemory(t *testing.T) {
	const limit, query = 8 << 20, "SELECT count(*) FROM t WHERE a = xxhash64(id) AND b = xxhash64(id, 1)"
	for format, rows := range map[string]int{"parquet": 500000, "json": 150000} {
		r := newRemote(t, fmt.Sprint("gosql.memory.limit=", limit))
		enginetest.Start(t).Do(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s/t' USING %s "+
			"SELECT id, xxhash64(id) AS a, xxhash64(id, 1) AS b FROM range(0, %d, 1, 1)", r.dir, format, rows))
		require.Greater(t, r.size("t"), limit)
		r.view("t", format)
		pool := r.Runtime().Memory
		r.onRead(func(int64) error {
			if format == "json" { // Parquet's pages alone take more.
				assert.Less(t, pool.Used(), int64(limit*3/2), "the readers take about the limit, and the file twice that")
			}
			return nil
		})
		r.Want(query, fmt.Sprint(rows))
		assert.Less(t, r.store.Bulk(), r.size("t")*11/10+1<<20)
		assert.Zero(t, pool.Used())

		full := pool.Open(1)
		require.NoError(t, full.Reserve("another query").Hold(limit/2))
		r.Want(query, fmt.Sprint(rows))
		full.Close()
	}
}

func TestAFailedRequestFailsOnlyAQueryThatNeedsIt(t *testing.T) {
	r := newRemote(t)
	r.writeGroups()
	last := filepath.Base(r.files("t")[groups-1])
	r.store.SetHook(func(c storagetest.Call) error {
		if c.Method == "ReadAt" && strings.HasSuffix(c.Name, last) {
			return storagetest.ErrInjected
		}
		return nil
	})
	r.Refuse("SELECT sum(id) FROM t", "FAILED_READ_FILE", last, storagetest.ErrInjected.Error())
	assert.Zero(t, r.Runtime().Memory.Used())
	r.Want("SELECT count(a) FROM t JOIN (SELECT max(id) AS k FROM range(5)) ON id = k", "1")
}

func TestAFileThatIsReplacedFailsTheScan(t *testing.T) {
	r := newRemote(t, "gosql.memory.limit=16m")
	r.writeGroups()
	files := r.files("t")
	var once sync.Once
	r.onRead(func(int64) error {
		once.Do(func() { assert.NoError(t, os.Rename(files[1], files[groups-1])) })
		return nil
	})
	_, err := r.Try("SELECT count(DISTINCT a) FROM t WHERE id >= 100000")
	assert.ErrorContains(t, err, "changed while it was being read")
}

func TestTheCacheServesOnlyTheSameVersion(t *testing.T) {
	r := newRemote(t, "gosql.network.cache=1g", "gosql.memory.limit=256m")
	r.write("t", "json", "", "SELECT 1 AS n")
	reads, _ := r.cost("SELECT n FROM t", "1")
	assert.Positive(t, reads)
	reads, _ = r.cost("SELECT n + 1 FROM t", "2")
	assert.Zero(t, reads)

	other := filepath.Join(r.dir, "other")
	require.NoError(t, os.WriteFile(other, []byte("{\"n\":7}\n"), 0o600))
	require.NoError(t, os.Rename(other, r.files("t")[0]))
	r.Want("SELECT n FROM t", "7")

	account := r.Runtime().Memory.Open(1)
	require.NoError(t, account.Reserve("another query").Hold(128<<20))
	account.Close()
	reads, _ = r.cost("SELECT n FROM t", "7")
	assert.Positive(t, reads, "the cache has given way")
}

func TestTablesAreListedAtOnce(t *testing.T) {
	r := newRemote(t)
	for _, name := range []string{"a", "b", "c"} {
		r.write(name, "parquet", "", "SELECT 1 AS id")
	}
	var mu sync.Mutex
	seen, together := map[string]bool{}, meet(t, 3)
	r.store.SetHook(func(c storagetest.Call) error {
		mu.Lock()
		name, _, _ := strings.Cut(strings.TrimPrefix(c.Name, "/"), "/")
		isNew := !seen[name] && len(name) == 1
		if isNew {
			seen[name] = true
			r.reads.Add(1)
		}
		number := r.reads.Load()
		mu.Unlock()
		if !isNew {
			return nil
		}
		return together(number)
	})
	r.Want("SELECT count(*) FROM a JOIN b USING (id) JOIN c USING (id)", "1")
	assert.Len(t, seen, 3)
}
