package delta_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/vector"
)

func TestColumnsAreFoundByTheirIDsOrPhysicalNames(t *testing.T) {
	f := sparkTable(t, "ids")
	check := func() {
		f.want("SELECT * FROM $t WHERE id > 3 ORDER BY id",
			`5|{"b":50,"l":[{"x":5,"y":"y5"}],"a":null}|{"k":{"z":-5}}|a b`,
			`6|{"b":60,"l":[{"x":6,"y":"y6"}],"a":7}|{"k":{"z":-6}}|a b`)
		f.want("SELECT s.l.y, s.a FROM $t WHERE s.b = 20", `["y2"]|NULL`)
	}
	check()
	f.want("SELECT s.a FROM $t VERSION AS OF 1 WHERE id = 1", "10")

	byID := f.root
	f = sparkTable(t, "ids")
	rewriteLog(t, f.root, `"delta.columnMapping.mode":"id"`, `"delta.columnMapping.mode":"name"`)
	check()

	// In the log alone, every column gets another physical name.
	f.root = byID + "-renamed"
	require.NoError(t, os.Rename(byID, f.root))
	rewriteLog(t, f.root, `\"col-`, `\"other-`, `{"col-`, `{"other-`)
	check()
}

func TestWidenedColumnsReadTheirOldFiles(t *testing.T) {
	f := sparkTable(t, "widened")
	const row = `-1.0|2.0|3|4.00|1.100000023841858|12.34000|2024-01-02 00:00:00|{"n":5}|[6]|{"k":[1,"x"]}`
	f.want("FROM $t", row)
	f.want("SELECT * FROM $t WHERE b = -1 AND i = 2 AND f = double(1.1F) AND d = 12.34 AND t = '2024-01-02' AND s.n = 5", row)
}

func TestPartitionValuesOfSpark(t *testing.T) {
	f := sparkTable(t, "parts", "spark.sql.session.timeZone=Asia/Tokyo")
	f.want("SELECT ts, ntz, n, hex(bin), dec, f, b, s FROM $t ORDER BY n",
		"2024-01-02 17:04:05.123456|2024-01-02 03:04:05.5|1|0141|-1.50|NaN|true|a/b %20:+é",
		"NULL|NULL|2|NULL|NULL|NULL|NULL|NULL")
	f.want("SELECT n FROM $t WHERE old = '1850-01-01 00:00:00.000999 America/New_York' AND long = repeat('x', 31) || '😀😀z'", "1")
}

func TestPartitionValuesOfOtherWriters(t *testing.T) {
	f := forge(t, "spark.sql.session.timeZone=Europe/Paris")
	f.define("At:timestamp id:integer f:float", nil, "at", "f")
	f.commit(
		action("add", f.file("SELECT 1 id, 9 f"), "partitionValues", object{"at": "2024-01-02 03:04:05.000000", "f": "-inf"}),
		action("add", f.file("SELECT 2 id"), "partitionValues", object{"at": ""}),
	)
	f.want("FROM $t", "2024-01-02 03:04:05|1|-Infinity", "NULL|2|NULL")
	f.want("SELECT at FROM '$path' WITH (timeZone 'UTC') WHERE id = 1", "2024-01-02 04:04:05")
	f.commit(action("add", f.absent(), "partitionValues", object{"at": "noon"}))
	f.refuse("FROM $t", "INVALID_PARTITION_VALUE", "noon", "`At`")
}

func TestFilesMayDifferFromTheSchema(t *testing.T) {
	f := forge(t, "spark.sql.caseSensitive=true")
	f.define("id:long at:timestamp nothing:void later:string", nil)
	f.Do("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MILLIS")
	f.commit(action("add", f.file("SELECT 1 ID, TIMESTAMP'2024-01-02 03:04:05.006' at, 'x' dropped"), "size", 0))
	f.want("FROM $t", "1|2024-01-02 03:04:05.006|NULL|NULL")
	f.want("SELECT _metadata.file_name, _metadata.file_modification_time FROM $t", "1.parquet|1970-01-01 00:00:01")
	f.want("SELECT * FROM $t WHERE later = 'x'")
}

func TestUnsignedFilesAreReadAsFarAsTheyFit(t *testing.T) {
	type row struct {
		I uint32
		L uint64
	}
	f := forge(t)
	f.define("i:integer l:long", nil)
	add := func(rows ...row) {
		file := f.absent()
		require.NoError(t, parquet.WriteFile(f.root+"/"+file["path"].(string), rows))
		f.commit(action("add", file, "size", 0))
	}
	add(row{math.MaxInt32, math.MaxInt64})
	f.want("SELECT * FROM $t WHERE i > 0 AND l > 0", "2147483647|9223372036854775807")
	add(row{1, 1}, row{math.MaxInt32 + 1, math.MaxInt64 + 1})
	f.refuse("SELECT max(i) FROM $t", "2.parquet", "does not fit INT")
	f.refuse("SELECT l FROM $t WHERE l > 5", "2.parquet", "does not fit BIGINT")
}

func TestOtherSpellingsOfTimestampNTZ(t *testing.T) {
	f := forge(t)
	f.define("at:timestampNtz", nil)
	f.commit(action("add", f.file("SELECT TIMESTAMP_NTZ'2024-01-02 03:04:05' at")))
	rewriteLog(t, f.root, `"timestampNtz"`, `"timestampWithoutTimezone"`)
	f.want("SELECT at, typeof(at) FROM $t", "2024-01-02 03:04:05|timestamp_ntz")
}

func TestTheLogAnswersWhatNeedsNoColumnOfAFile(t *testing.T) {
	f := forge(t)
	f.define("p:integer id:long", nil, "p")
	var adds []object
	for n := range 100 {
		stats := fmt.Sprintf(`{"numRecords":%d}`, n%10*1000)
		adds = append(adds, action("add", f.absent(), "partitionValues", object{"p": fmt.Sprint(n % 10)}, "stats", stats))
	}
	f.commit(append(adds, action("add", f.file("FROM range(3)"), "partitionValues", object{"p": "11"}))...)
	f.want("SELECT count(*), min(p), max(p) FROM $t", "450003|1|11")
	f.want("SELECT count(*) FROM $t WHERE p > 8", "90003")
	f.want("SELECT p, count(*) FROM $t WHERE p IN (0, 2, 11) GROUP BY p ORDER BY p", "2|20000", "11|3")
	f.want("SELECT sum(a.id) FROM $t a JOIN $t b USING (id) WHERE a.p = 11 AND b.p = 11", "3")
	f.refuse("SELECT sum(id) FROM $t WHERE p = 2", "FAILED_READ_FILE.FILE_NOT_EXIST", "/3.parquet", "VACUUM")
}

func TestAQueryOutlivesOnlyChangesThatKeepItsColumns(t *testing.T) {
	f := forge(t)
	f.define("a:integer b:string", nil)
	f.commit(action("add", f.file("SELECT 1 a, 'x' b")))
	frame, err := f.SQL(t.Context(), f.sql("SELECT b FROM $t"), engine.Args{})
	require.NoError(t, err)
	run := func() (values []string, err error) {
		err = frame.Run(t.Context(), func(b *vector.Batch) error {
			for i := range b.Len {
				values = append(values, string(b.Cols[0].BytesAt(i)))
			}
			return nil
		})
		return values, err
	}
	f.define("first:string a:integer b:string", nil)
	f.commit(action("add", f.file("SELECT 'new' first, 2 a, 'y' b")))
	values, err := run()
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "y"}, values)

	for columns, reason := range map[string]string{"a:long b:string": "`a` went from INT to BIGINT", "b:string": "`a` was dropped"} {
		f.define(columns, nil)
		_, err = run()
		require.ErrorContains(t, err, "DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS")
		require.ErrorContains(t, err, reason)
	}
	f.define("a:integer b:string", nil, "b")
	_, err = run()
	require.ErrorContains(t, err, "partitioned by other columns")
}

func TestATableIsFoundByItsPathAlone(t *testing.T) {
	f := forge(t)
	f.define("id:long", nil)
	old := f.file("SELECT 1 id")
	f.commit(action("add", old))
	f.commit(action("remove", old), action("add", f.file("SELECT 2 id")))
	f.want("FROM '$path'", "2")
	f.want("FROM '$path@v1'", "1")
	f.refuse("FROM parquet.`$path`", "name it as "+f.String())
	f.refuse("FROM '$path' WITH (header true)", "the option header is not supported")
	f.refuse("FROM delta.`$path/none`", "PATH_NOT_FOUND")
	f.refuse("FROM delta.`$path/_delta_log`", "DELTA_TABLE_NOT_FOUND")
}

func TestALogCannotLeadOutOfTheFilesRoot(t *testing.T) {
	outside := forge(t)
	file := outside.file("SELECT 1 id")
	whole := outside.root + "/1.parquet"
	for _, path := range []string{whole, "file://" + whole, "../../../../../../../.." + whole} {
		f := forge(t)
		f.define("id:long", nil)
		f.commit(action("add", file, "path", path))
		f.want("FROM $t", "1")
		forge(t, "gosql.files.root="+filepath.FromSlash(f.root)).refuse(f.sql("FROM $t"), "gosql.files.root")
	}
}

func TestCharColumnsArePaddedHoweverTheTableIsNamed(t *testing.T) {
	f := forge(t)
	f.Do(f.sql("CREATE TABLE $t (c CHAR(3)) USING delta TBLPROPERTIES (delta.enableChangeDataFeed = true)"))
	f.Do(f.sql("INSERT INTO $t VALUES ('a')"))
	for _, from := range []string{"$t", "$t VERSION AS OF 1", "'$path'", "table_changes_by_path('$path', 0)"} {
		f.want("SELECT c FROM "+from+" WHERE c = 'a'", "a  ")
	}
}
