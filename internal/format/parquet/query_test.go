package parquet_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// store makes the view `expected` of a query, and the views `named` and `found` of Parquet files with its rows, which
// are read with and without naming the format.
func store(t *testing.T, query string, rowsInFile int, settings ...string) *enginetest.Session {
	s, folder := enginetest.Start(t, settings...), filepath.ToSlash(filepath.Join(t.TempDir(), "t"))
	s.Do("CREATE TEMP VIEW expected AS "+query,
		fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet OPTIONS (maxRecordsPerFile %d) "+
			"SELECT /*+ COALESCE(1) */ * FROM expected", folder, rowsInFile),
		"CREATE TEMP VIEW named AS SELECT * FROM parquet.`"+folder+"`",
		"CREATE TEMP VIEW found AS SELECT * FROM '"+folder+"'")
	return s
}

// agree checks that a query gives the same rows, in any order, with each of the views for $t.
func agree(t *testing.T, s *enginetest.Session, queries ...string) {
	t.Helper()
	for _, query := range queries {
		rows := func(view string) []string {
			return slices.Sorted(slices.Values(s.Do(strings.ReplaceAll(query, "$t", view))))
		}
		want := rows("expected")
		require.NotEmpty(t, want, query)
		require.Equal(t, want, rows("named"), query)
		require.Equal(t, want, rows("found"), query)
	}
}

func explain(s *enginetest.Session, query string) string {
	return strings.Join(s.Do("EXPLAIN "+query), "\n")
}

const nestedRows = `SELECT id,
	if(id % 7 = 0, NULL, named_struct('a', nullif(id % 5, 0), 'name', 'n' || id % 3,
		'inner', if(id % 4 = 0, NULL, named_struct('x', id, 'tags', if(id % 3 = 0, NULL, array('t' || id, NULL)))))) AS s,
	if(id % 6 = 0, NULL, transform(slice(sequence(0, 5), 1, CAST(id % 5 AS INT)), k -> if(k = 2, NULL,
		named_struct('price', nullif(id + k, 9), 'sku', 's' || k, 'parts', array(named_struct('p', k, 'q', id)))))) AS items,
	map('k', named_struct('u', id, 'v', 'v' || id)) AS m
	FROM range(200)`

func TestPartsOfNestedColumns(t *testing.T) {
	s := store(t, nestedRows, 64, "gosql.exec.batchSize=24")
	agree(t, s,
		"SELECT s.a, S.INNER.X, s.inner.tags FROM $t",
		"SELECT s.inner, s.inner.x, s IS NULL, s.inner IS NULL FROM $t",
		"SELECT * FROM $t WHERE s.inner.x BETWEEN 70 AND 75",
		"SELECT id FROM $t WHERE s.a IS NULL OR s.name IN ('n1', 'zz')",
		"SELECT s.name, count(s.a), min(s.inner.x) FROM $t GROUP BY 1",
		"SELECT min(s.inner.x), max(s.a), count(s.a), count(s.inner.x), count(s) FROM $t",
		"SELECT s.a, n FROM (SELECT s, count(*) AS n FROM $t GROUP BY s)",
		"SELECT DISTINCT s.inner.x FROM (SELECT DISTINCT s FROM $t)",
		"SELECT a.id, b.i.x, b.i.tags FROM $t a LEFT JOIN (SELECT id, s.inner AS i FROM $t) b ON a.s.a = b.id + 1",
		"SELECT id FROM $t a WHERE EXISTS (SELECT 1 FROM $t b WHERE b.s.inner.x = a.s.a)",
		"SELECT u.s.name FROM (SELECT s FROM $t WHERE s.a = 1 UNION ALL SELECT s FROM $t WHERE s.inner.x < 9) u",
		"SELECT s.a, lag(s) OVER (ORDER BY id).name FROM $t",
		"SELECT s.name, s.a, count(*) FROM $t GROUP BY ROLLUP (s.name, s.a)",
		"SELECT s.a FROM (SELECT * FROM $t ORDER BY id DESC LIMIT 9)",
		"WITH RECURSIVE r AS (SELECT s, 0 AS n FROM $t WHERE s.a = 2 UNION ALL SELECT s, n + 1 FROM r WHERE n < s.a) SELECT s.name, n FROM r",
		"SELECT items.price FROM $t",
		"SELECT size(items), items IS NULL, size(m), size(s.inner.tags) FROM $t",
		"SELECT size(items), s.inner IS NULL, items.price FROM $t WHERE id % 64 = 60",
		"SELECT size(items), size(m) FROM $t WHERE id % 64 = 60",
		"SELECT size(items.sku), get(items, 1).price, try_element_at(items, -1).parts.q FROM $t",
		"SELECT id, i.price, i IS NULL FROM $t LATERAL VIEW OUTER explode(items) AS i",
		"SELECT pos, i.sku FROM (SELECT posexplode(items) AS (pos, i) FROM $t)",
		"SELECT sku, part.q FROM (SELECT inline(items) FROM $t) LATERAL VIEW explode(parts) AS part",
		"SELECT count(*) FROM (SELECT explode(items) FROM $t)",
		"SELECT value.v FROM (SELECT explode(m) FROM $t)",
		"SELECT m['k'].u, items[0].sku FROM $t WHERE size(items) > 0",
		"SELECT transform(items, (i, k) -> i.price + k + s.a), exists(items, i -> i.sku = 's3') FROM $t",
		"SELECT filter(items, i -> i.price > 20).sku FROM $t",
		"SELECT transform(items, i -> i).sku, aggregate(items, 0L, (sum, i) -> sum + coalesce(i.price, 0)) FROM $t",
		"SELECT array_distinct(items).price, to_json(s), s.a FROM $t",
	)
	assert.Regexp(t, `Scan .*\[s\.inner\.x#?\d*\]`, explain(s, "SELECT s.inner.x FROM named"))
}

type wideItem struct {
	Price  int64 `parquet:"price"`
	Unread int64 `parquet:"unread"`
}

// spoil overwrites the pages of the leaves that have a name, so that reading one fails.
func spoil(t *testing.T, content []byte, name string) {
	for _, group := range openWithParquetGo(t, content).Metadata().RowGroups {
		for _, c := range group.Columns {
			if path := c.MetaData.PathInSchema; path[len(path)-1] == name {
				clear(content[c.MetaData.DataPageOffset:][:c.MetaData.TotalCompressedSize])
			}
		}
	}
}

func TestOtherFieldsAreNotRead(t *testing.T) {
	type row struct {
		S     wideItem   `parquet:"s"`
		Items []wideItem `parquet:"items,list"`
	}
	content := encode(t, []row{{wideItem{1, 2}, []wideItem{{3, 4}, {5, 6}}}, {S: wideItem{7, 8}}})
	spoil(t, content, "unread")
	s := enginetest.Start(t)
	s.Do("CREATE TEMP VIEW v AS SELECT * FROM '" + filepath.ToSlash(save(t, content)) + "'")
	s.Want("SELECT s.price, items.price, size(items) FROM v", "1|[3,5]|2", "7|[]|0")
	s.Want("SELECT sum(i.price + a.s.price) FROM (SELECT s, explode(items) AS i FROM v) a JOIN v b ON a.s.price = b.s.price", "10")
	s.Want("SELECT s.unread FROM v WHERE s.price = 99")
	s.Refuse("SELECT items FROM v", "FAILED_READ_FILE")
}

func TestFieldsOfFilesThatDiffer(t *testing.T) {
	s, folder := enginetest.Start(t), filepath.ToSlash(t.TempDir())
	for name, value := range map[string]string{
		"a": "named_struct('n', 1, 'w', 'a') AS s", "b": "named_struct('extra', 2, 'N', 5000000000) AS s",
		"c": "1 AS other", "d": "if(false, named_struct('n', 1), NULL) AS s",
	} {
		s.Do(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s/%s' USING parquet SELECT %s", folder, name, value))
	}
	from := " FROM '" + folder + "/*/*.parquet'"
	s.Want("SELECT s.n, s.w, s.extra"+from, "1|a|NULL", "5000000000|NULL|2", "NULL|NULL|NULL", "NULL|NULL|NULL")
	s.Want("SELECT s.w"+from+" WHERE s.n = 1", "a")
	s.Want("SELECT min(s.n), max(s.n), count(s.extra)"+from, "1|5000000000|1")
}

func TestAggregatesFromStatistics(t *testing.T) {
	s := store(t, `SELECT id, nullif(id % 40, 3) AS n, if(id < 100, NULL, 'w' || id) AS w, CAST(id / 8 AS DECIMAL(30, 2)) AS d,
		if(id = 130, double('NaN'), id - 60D) AS f, if(id = 5, repeat('z', 2000), 'a') AS long, id > 90 AS b,
		date_add(DATE '1500-01-01', CAST(id AS INT)) AS day, CAST(NULL AS INT) AS nothing FROM range(300)`, 50)
	all := "min(id), max(id), count(*), count(n), max(n), min(w), max(w), count(w), max(d), min(b), min(day), max(nothing), count(nothing)"
	for _, filter := range []string{"", "WHERE id > 49", "WHERE id >= 49 AND id < 250", "WHERE id <= 149", "WHERE n > -1",
		"WHERE w IS NOT NULL", "WHERE b = true", "WHERE id > 900", "WHERE f > 0", "WHERE f < 200", "WHERE id <> 70"} {
		agree(t, s, "SELECT "+all+" FROM $t "+filter, "SELECT min(f), max(f), max(long), count(*) FROM $t "+filter)
	}
	assert.NotContains(t, explain(s, "SELECT "+all+" FROM found"), "Scan")
	assert.NotContains(t, explain(s, "SELECT "+all+" FROM named WHERE id >= 100"), "Scan")
}

func TestBoundsThatAreNotValues(t *testing.T) {
	type row struct {
		N int64   `parquet:"n"`
		F float64 `parquet:"f"`
		S string  `parquet:"s"`
	}
	s := enginetest.Start(t)
	content := encode(t, []row{{1, 0, "middle"}, {2, math.NaN(), "shortened"}, {3, 5, "middle"}})
	footer := len(content) - len(openWithParquetGo(t, content).Metadata().CreatedBy) - 400
	require.Contains(t, string(content[footer:]), "shortened")
	copy(content[footer:], strings.ReplaceAll(string(content[footer:]), "shortened", "shortf\x00\x00\x00"))
	from := " FROM '" + filepath.ToSlash(save(t, content)) + "'"
	s.Want("SELECT max(f)"+from, "NaN")
	s.Want("SELECT min(f)"+from, "0.0")
	s.Want("SELECT max(s)"+from, "shortened")
	spoil(t, content, "n")
	s.Want("SELECT min(n), max(n), count(n) FROM '"+filepath.ToSlash(save(t, content))+"'", "1|3|3")
}

func TestTopNReadsTheBestRowGroupsFirst(t *testing.T) {
	s := store(t, "SELECT id, nullif(id, 120) AS k, if(id < 50, NULL, id % 110) AS j FROM range(300)", 50)
	for _, order := range []string{"k", "k DESC", "k NULLS LAST", "k DESC NULLS FIRST", "j NULLS LAST, id", "j DESC, id", "j, id"} {
		agree(t, s, "SELECT id FROM $t WHERE id % 2 = 0 ORDER BY "+order+" LIMIT 7")
	}
}

func TestOneRowGroupIsShared(t *testing.T) {
	type row struct {
		ID   int64   `parquet:"id"`
		List []int32 `parquet:"list,list"`
	}
	rows := make([]row, 140_000)
	for i := range rows {
		rows[i] = row{int64(i), slices.Repeat([]int32{int32(i)}, i%3)}
	}
	path := filepath.Join(tabletest.Folder(t, nil), "a.parquet")
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, pq.Write(file, rows))
	require.NoError(t, file.Close())
	enginetest.Start(t).Want("SELECT count(DISTINCT spark_partition_id), count(*), count_if(id = n AND list = array_repeat(int(id), int(id % 3))) "+
		"FROM (SELECT *, _metadata.row_index AS n, spark_partition_id() AS spark_partition_id FROM parquet.`"+filepath.ToSlash(path)+"`)",
		"2|140000|140000")
}
