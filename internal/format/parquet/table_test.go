package parquet_test

import (
	"math"
	"os"
	"slices"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func field(name string, t types.DataType) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

func TestLogicalTypes(t *testing.T) {
	type row struct {
		I8    int8             `parquet:"i8"`
		U8    uint8            `parquet:"u8"`
		U32   uint32           `parquet:"u32"`
		U64   uint64           `parquet:"u64"`
		D9    int32            `parquet:"d9,decimal(2:9)"`
		D11   [5]byte          `parquet:"d11,decimal(1:11)"`
		D22   [10]byte         `parquet:"d22,decimal(3:22)"`
		Day   int32            `parquet:"day,date"`
		Milli int64            `parquet:"milli,timestamp(millisecond)"`
		Local int64            `parquet:"local,timestamp(microsecond:local)"`
		Old   deprecated.Int96 `parquet:"old"`
	}
	one := row{
		-128, 255, math.MaxUint32, math.MaxUint64, -5, [5]byte{255, 255, 255, 255, 0}, [10]byte{255}, 19723, -1, 1_000_001,
		deprecated.Int96{2000, 0, 5373484},
	}
	spec := table.Spec{Paths: []string{save(t, encode(t, []row{one, one, one}))}}
	table, err := open(t, spec)
	require.NoError(t, err)
	assert.Equal(t, "struct<i8:tinyint,u8:smallint,u32:bigint,u64:decimal(20,0),d9:decimal(9,2),d11:decimal(11,1),d22:decimal(22,3),"+
		"day:date,milli:timestamp,local:timestamp_ntz,old:timestamp>", table.Schema().String())
	rows, err := readAll(t, spec)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]string{"-128|255|4294967295|18446744073709551615|-0.05|-25.6|-4722366482869645213.696|" +
		"2024-01-01|1969-12-31 23:59:59.999|1970-01-01 00:00:01.000001|9999-12-31 00:00:00.000002"}, 3), rows)

	spec.Schema = types.Schema{
		field("I8", types.DoubleType), field("d9", types.DecimalType(30, 4)), field("day", types.TimestampNTZType), field("lacking", types.StringType),
	}
	rows, err = readAll(t, spec)
	require.NoError(t, err)
	assert.Equal(t, "-128.0|-0.0500|2024-01-01 00:00:00|NULL", rows[0])

	for _, lossy := range []types.Field{field("d9", types.DecimalType(9, 3)), field("u32", types.IntegerType), field("u8", types.ByteType), field("day", types.StringType)} {
		spec.Schema = types.Schema{lossy}
		_, err = readAll(t, spec)
		assert.ErrorContains(t, err, "[FAILED_READ_FILE")
		assert.ErrorContains(t, err, "column "+lossy.Name)
	}
}

func TestNanosecondsAreRefusedAsInSpark(t *testing.T) {
	type row struct {
		At int64 `parquet:"at,timestamp(nanosecond)"`
	}
	spec := table.Spec{Paths: []string{save(t, encode(t, []row{{5}}))}}
	_, err := readAll(t, spec)
	assert.ErrorContains(t, err, "[PARQUET_TYPE_ILLEGAL]")
	spec.Schema = types.Schema{field("at", types.LongType)}
	rows, err := readAll(t, spec)
	require.NoError(t, err)
	assert.Equal(t, []string{"5"}, rows)
}

func TestDatesOfSpark2KeepTheirNames(t *testing.T) {
	type row struct {
		Day int32 `parquet:"day,date"`
	}
	// The days that java.sql.Date has for these dates.
	content := encode(t, []row{{-719164}, {-141428}, {-141427}}, pq.KeyValueMetadata("org.apache.spark.version", "2.4.8"))
	rows, err := readAll(t, table.Spec{Paths: []string{save(t, content)}})
	require.NoError(t, err)
	assert.Equal(t, []string{"0001-01-01", "1582-10-04", "1582-10-15"}, rows)
}

func TestMergedSchemasFillInNulls(t *testing.T) {
	type old struct {
		S *struct{ A int32 }
	}
	type newer struct {
		N int64
		S struct{ B string }
	}
	root := tabletest.Folder(t, map[string]string{
		"1": string(encode(t, []old{{}, {&struct{ A int32 }{1}}})),
		"2": string(encode(t, []newer{{2, struct{ B string }{"b"}}})),
	})
	rows, err := readAll(t, table.Spec{Paths: []string{root}, Options: map[string]string{"mergeschema": "true"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"NULL|NULL", `{"A":1,"B":null}|NULL`, `{"A":null,"B":"b"}|2`}, rows)
	rows, err = readAll(t, table.Spec{Paths: []string{root}})
	require.NoError(t, err)
	assert.Equal(t, []string{"NULL", `{"A":1}`, `{"A":null}`}, rows)
}

func TestRangesPruneOnlyWhatCannotMatch(t *testing.T) {
	type row struct {
		N *int64
		F float64
		U uint32
		S string
	}
	content := encode(t, []row{
		{new(int64(1)), 1, 1, "a"}, {new(int64(2)), math.NaN(), math.MaxUint32, "é"},
		{new(int64(3)), 3, 5, "b"}, {nil, 4, 6, "c"},
		{nil, 5, 7, "d"}, {nil, 6, 8, "e"},
	}, pq.MaxRowsPerRowGroup(2))
	table, err := open(t, table.Spec{Paths: []string{save(t, content)}})
	require.NoError(t, err)
	long := func(n int64) *vector.Vector { return vector.Of(types.LongType, n) }
	double := func(f float64) *vector.Vector { return vector.Of(types.DoubleType, f) }
	for i, c := range []struct {
		within format.Range
		want   []string
	}{
		{format.Range{Column: 0, Min: long(3)}, []string{"b", "c"}},
		{format.Range{Column: 0, Max: long(1)}, []string{"a", "é"}},
		{format.Range{Column: 0, Min: long(4)}, nil},
		{format.Range{Column: 1, Min: double(100)}, []string{"a", "é", "b", "c", "d", "e"}},
		{format.Range{Column: 2, Min: long(1 << 31)}, []string{"a", "é"}},
		{format.Range{Column: 3, Min: vector.OfStrings(types.StringType, "z")}, []string{"a", "é"}},
	} {
		rows, err := tabletest.Rows(t.Context(), table, format.Request{Columns: []int{3}, Ranges: []format.Range{c.within}, BatchSize: 10})
		require.NoError(t, err)
		assert.Equal(t, c.want, rows, "case %d", i)
	}
}

func TestStats(t *testing.T) {
	type row struct {
		Cycle  int64 `parquet:",dict"`
		Sorted int32 `parquet:",dict"`
		Half   *string
	}
	rows := make([]row, 4000)
	for i := range rows {
		if rows[i] = (row{Cycle: int64(i % 20 * 7), Sorted: int32(i / 10 * 3)}); i%2 == 0 {
			rows[i].Half = new("0123456789")
		}
	}
	table, err := open(t, table.Spec{Paths: []string{save(t, encode(t, rows, pq.MaxRowsPerRowGroup(1000)))}})
	require.NoError(t, err)
	stats, err := tabletest.Stats(t, table)
	require.NoError(t, err)
	cycle, sorted, half := stats.Columns[0], stats.Columns[1], stats.Columns[2]
	assert.Equal(t, []int64{4000, 0, 133, 20, 400, 2000}, []int64{stats.Rows, cycle.Min.Int(0), cycle.Max.Int(0), cycle.Distinct, sorted.Distinct, half.Nulls})
	assert.InDelta(t, 18, half.Width, 1)
}

func TestARewrittenFileIsReadAnew(t *testing.T) {
	type row struct{ N int64 }
	path := save(t, encode(t, []row{{1}}))
	table, err := open(t, table.Spec{Paths: []string{path}})
	require.NoError(t, err)
	request := tabletest.Everything(table)
	splits, err := tabletest.Splits(t, table, request)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(path, encode(t, []row{{2}}), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Minute)))
	rows, err := tabletest.Rows(t.Context(), table, request)
	require.NoError(t, err)
	assert.Equal(t, []string{"2"}, rows)

	stale, err := splits[0].Open(t.Context())
	require.NoError(t, err)
	_, err = stale.Next()
	require.NoError(t, err)
	_, err = stale.Column(0, nil)
	assert.ErrorContains(t, err, "changed while it was being read")
	assert.NoError(t, stale.Close())
}
