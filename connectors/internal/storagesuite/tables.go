package storagesuite

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

func everyFormat(p *place) {
	s := p.session("spark.sql.files.maxPartitionBytes=64k")
	for i, using := range []string{
		"parquet", "arrow", "json", "csv OPTIONS (header true)", "json OPTIONS (compression 'gzip')", "delta",
	} {
		format, _, _ := strings.Cut(using, " ")
		s.Do(p.sql("CREATE TABLE t%d USING %s LOCATION '$/订单 +%%%d' AS SELECT id, '名 ' || id AS name FROM range(20000)",
			i, using, i))
		const totals = "SELECT count(*), sum(id), max(name) FROM "
		for _, from := range []string{fmt.Sprint("t", i), p.sql("'$/订单 +%%%d'", i)} {
			s.Want(totals+from, "20000|199990000|名 9999")
		}
		if format != "csv" {
			s.Want(p.sql("SELECT name FROM %s.`$/订单 +%%%d` WHERE id = 12345", format, i), "名 12345")
		}
	}
	file := p.put("one file.txt", "a\nb\n")
	s.Want(p.sql("SELECT value, _metadata.file_size FROM text.`$/one file.txt`"), "a|4", "b|4")
	if file.IsRemote() {
		s.Want(p.sql("SELECT DISTINCT _metadata.file_path FROM text.`$/one file.txt`"), p.URL+"/one%20file.txt")
	}
	s.Refuse(p.sql("SELECT * FROM parquet.`$/missing`"), "PATH_NOT_FOUND")
}

func partitionsAndGlobs(p *place) {
	s := p.session()
	keys := slices.Sorted(slices.Values(append([]string{"a/b", "c:d"}, oddNames...)))
	list := `"` + strings.Join(keys, `", "`) + `"`
	for _, format := range []string{"parquet", "delta"} {
		s.Do(p.sql("CREATE TABLE %s USING %[1]s PARTITIONED BY (day, key) LOCATION '$/%[1]s' AS "+
			"SELECT id AS n, id AS day, explode(array(%s)) AS key FROM range(9, 12)", format, list))
		s.Want(p.sql("SELECT key FROM '$/%s' WHERE day = 10 ORDER BY key", format), keys...)
		s.Do("INSERT OVERWRITE " + format + " PARTITION (day = 10, key) SELECT 100, 'a b'")
		s.Do("INSERT INTO " + format + " VALUES (1000, 11, 'a+b')")
		s.Want(p.sql("SELECT day, count(*), max(n) FROM '$/%s' GROUP BY day ORDER BY day", format),
			"9|9|9", "10|1|100", "11|10|1000")
	}
	s.Want(p.sql("SELECT count(*) FROM parquet.`$/parquet/day=1*/key=a b`"), "2")
	s.Want(p.sql("SELECT count(*) FROM parquet.`$/parq?et/day={9,10}/*/*.parquet`"), "10")
	s.Refuse(p.sql("SELECT * FROM parquet.`$/parquet/day=2*`"), "PATH_NOT_FOUND")
	s.Refuse(p.sql("SELECT * FROM parquet.`$/delta`"), "Delta")
}

func emptyFiles(p *place) {
	s := p.session()
	for _, format := range []string{"parquet", "json"} {
		s.Do(p.sql("INSERT OVERWRITE DIRECTORY '$/%s' USING %[1]s SELECT 1L AS n", format))
		p.put(format+"/empty."+format, "")
		s.Want(p.sql("SELECT * FROM %s.`$/%[1]s`", format), "1")
	}
	s.Do(p.sql("INSERT OVERWRITE DIRECTORY '$/parquet' USING parquet SELECT 'x' AS s WHERE false"))
	s.Want(p.sql("SELECT count(s) FROM parquet.`$/parquet`"), "0")
}

func aFailedWriteLeavesNothing(p *place) {
	s := p.session()
	// By its last row it has sent parts of an upload.
	const failing = "SELECT if(id < 399999, sha2(string(id), 512), raise_error('the last row')) AS s FROM range(400000)"
	s.Do(p.sql("INSERT OVERWRITE DIRECTORY '$/old' USING text SELECT 'kept'"))
	before := p.tree(p.top)
	for _, folder := range []string{"old", "new"} {
		s.Refuse(p.sql("INSERT OVERWRITE DIRECTORY '$/%s' USING text %s", folder, failing), "the last row")
	}
	assert.Equal(p, before, p.tree(p.top))
	assert.Empty(p, p.pending())
	s.Want(p.sql("SELECT * FROM text.`$/old`"), "kept")
}

func noFolderIsMadeBelowAFile(p *place) {
	s, file := p.session(), p.put("a.csv", "kept")
	for _, format := range []string{"parquet", "delta"} {
		s.Refuse(p.sql("CREATE TABLE t USING %s LOCATION '$/a.csv/deeper/t' AS SELECT 1 AS n", format), "a.csv")
	}
	assert.Equal(p, "kept", p.content(file))
	assert.Equal(p, []string{"a.csv"}, p.tree(p.top))
}

func rowsAreChanged(p *place) {
	s := p.session("spark.databricks.delta.retentionDurationCheck.enabled=false")
	for _, format := range []string{"parquet", "delta"} {
		s.Do(p.sql("CREATE TABLE %s USING %[1]s LOCATION '$/%[1]s' AS SELECT id, id AS n FROM range(3)", format))
		for i := range 10 { // That passes a checkpoint.
			s.Do(fmt.Sprintf("INSERT INTO %s VALUES (%d, 0)", format, 10+i))
		}
		s.Do("DELETE FROM "+format+" WHERE id > 10 OR id = 0", "UPDATE "+format+" SET n = -1 WHERE id = 1",
			"MERGE INTO "+format+" t USING (SELECT id, id * 10 AS n FROM range(2, 4)) s ON t.id = s.id "+
				"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
		p.session().Want(p.sql("SELECT * FROM '$/%s' ORDER BY id", format), "1|-1", "2|20", "3|30", "10|0")
	}
	s.Want("SELECT count(*) FROM delta VERSION AS OF 10", "13")
	s.Do("OPTIMIZE delta", "VACUUM delta RETAIN 0 HOURS")
	s.Want("SELECT sum(n) FROM delta", "49")
}

func readersSeeWholeCommits(p *place) {
	writer, reader := p.session(), p.session()
	writer.Do(p.sql("CREATE TABLE t USING parquet PARTITIONED BY (k) LOCATION '$/t' AS %s", generation(0)))
	var done atomic.Bool
	var writing sync.WaitGroup
	writing.Go(func() {
		defer done.Store(true)
		for n := 1; n <= 15; n++ {
			assert.NoError(p, second(writer.Try("INSERT OVERWRITE t "+generation(n))))
		}
	})
	for !done.Load() {
		rows, err := reader.Try(p.sql("SELECT count(*), count(DISTINCT n) FROM parquet.`$/t`"))
		if err != nil { // A folder keeps no old files for its readers.
			assert.ErrorContains(p, err, "FAILED_READ_FILE")
		} else {
			assert.Equal(p, []string{"6|1"}, rows)
		}
	}
	writing.Wait()
	reader.Want(p.sql("SELECT count(*), min(n) FROM parquet.`$/t`"), "6|15")
}

// generation returns a query of six rows in three partitions, all with one number.
func generation(n int) string {
	return fmt.Sprintf("SELECT %d AS n, int(id %% 3) AS k FROM range(6)", n)
}

func racingAppendsAllLand(p *place) {
	const writers, appends = 3, 4
	for _, format := range []string{"parquet", "delta"} {
		create := p.sql("CREATE TABLE t (n INT) USING %s LOCATION '$/%[1]s'", format)
		first := p.session()
		first.Do(create, "INSERT INTO t VALUES (0)")
		require.NoError(p, parallel.Overlap(p.Context(), writers, func(_ context.Context, w int) error {
			s := p.session()
			_, err := s.Try(create)
			for i := 1; i <= appends && err == nil; i++ {
				_, err = s.Try(fmt.Sprintf("INSERT INTO t VALUES (%d)", w*appends+i))
			}
			return err
		}))
		first.Want("SELECT count(*), count(DISTINCT n), max(n) FROM t", "13|13|12")
	}
}

func confinement(p *place) {
	if !p.top.IsRemote() {
		p.Skip("the root itself confines local files")
	}
	p.put("open/in/a.txt", "public")
	p.put("opener/a.txt", "private")
	root := conf.FilesRoot.Name + "=" + p.TempDir()
	p.session(root).Refuse(p.sql("SELECT * FROM text.`$/open/in`"), "INSUFFICIENT_PERMISSIONS")

	confined := []string{root, conf.AllowedURLs.Name + "=" + p.URL + "/open"}
	s := p.session(confined...)
	s.Want(p.sql("SELECT * FROM text.`$/open/*/a.txt`"), "public")
	for _, format := range []string{"parquet", "delta"} {
		s.Do(p.sql("CREATE TABLE %s USING %[1]s LOCATION '$/open/%[1]s' AS SELECT 1 AS n", format))
		s.Want(p.sql("SELECT * FROM '$/open/%s'", format), "1")
	}
	for _, name := range []string{"opener", "opener/a.txt", "open/../opener", "open*/a.txt", "open/{in,../opener}"} {
		rows, err := s.Try(p.sql("SELECT * FROM text.`$/%s`", name))
		assert.Error(p, err, "%s gave %s", name, rows)
	}
	s.Refuse(p.sql("INSERT OVERWRITE DIRECTORY '$/other' USING json SELECT 1 AS n"), conf.AllowedURLs.Name)
	s.Refuse("SET "+conf.AllowedURLs.Name+" = "+p.URL, "CANNOT_MODIFY")
	s.Refuse("SET spark.hadoop.fs.s3a.endpoint = http://127.0.0.1:1", "CANNOT_MODIFY")

	// A table's log may name any file, so each method checks for itself.
	ctx, inside := p.Context(), p.resolve(p.URL+"/open/in/a.txt", confined...)
	outside := storage.Path{Storage: inside.Storage, Name: path.Join(p.top.Name, "opener/a.txt")}
	failures := []error{
		second(outside.Stat(ctx)), second(outside.Open(ctx)), second(outside.Parent().Entries(ctx)), outside.Delete(ctx),
		second(outside.Join("../b").Create(ctx, storage.Usual)), outside.Join("../b").PutIfAbsent(ctx, nil, storage.Usual),
		second(outside.Storage.(storage.Remote).OpenKnown(ctx, outside.Name, storage.Info{Size: 7})),
	}
	if outside.HasFolders() {
		failures = append(failures, outside.Rename(ctx, inside), inside.Rename(ctx, outside), outside.Join("../c").MakeFolder(ctx))
	}
	for i, err := range failures {
		assert.ErrorIs(p, err, fs.ErrPermission, "call %d", i)
	}
	assert.Equal(p, []string{"a.txt"}, p.tree(p.top.Join("opener")))
}
