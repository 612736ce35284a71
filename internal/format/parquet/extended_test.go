package parquet_test

import (
	"slices"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const uuid = "0a1b2c3d-0000-4000-8000-00000000002a"

// written returns one of the files that testdata/make.py writes, with some options set to true.
func written(name string, options ...string) table.Spec {
	spec := table.Spec{Paths: []string{"testdata/" + name + ".parquet"}, Options: map[string]string{}}
	for _, option := range options {
		spec.Options[option] = "true"
	}
	return spec
}

func readColumn(t *testing.T, spec table.Spec, name string) (types.DataType, []string, error) {
	opened, err := open(t, spec)
	require.NoError(t, err)
	request := tabletest.Everything(opened)
	request.Columns = []int{slices.IndexFunc(opened.Schema(), func(f types.Field) bool { return f.Name == name })}
	rows, err := tabletest.Rows(t.Context(), opened, request)
	return opened.Schema()[request.Columns[0]].Type, rows, err
}

func TestTheTypesOfOtherWriters(t *testing.T) {
	for _, c := range []struct{ file, column, typ, first, second string }{
		{"pyarrow", "seen", "timestamp_ntz", "2024-03-01 08:15:00.123456", "NULL"},
		{"pyarrow", "berlin", "timestamp", "2024-03-01 07:15:00.123456", "NULL"},
		{"pyarrow", "took", "interval day to second", "1 00:00:01.500000000", "NULL"},
		{"pyarrow", "kind", "string", "a", "NULL"},
		{"pyarrow", "nothing", "void", "NULL", "NULL"},
		{"pyarrow", "half", "float", "1.5", "-2.0"},
		{"pyarrow", "uuid", "string", uuid, "NULL"},
		{"pyarrow", "clock", "time(6)", "23:59:59.999", "NULL"},
		{"pyarrow", "wide", "decimal(38,2)", "-1.50", "NULL"},
		{"pyarrow", "laps", "map<string,array<interval day to second>>", `{"a":[0 00:01:30.000000000]}`, "NULL"},
		{"int96", "seen", "timestamp", "2024-03-01 08:15:00.123456", "NULL"},
		{"fastparquet", "seen", "timestamp_ntz", "2024-03-01 08:15:00.123456", "NULL"},
		{"fastparquet", "took", "interval day to second", "1 00:00:01.500000000", "NULL"},
		{"polars", "clock", "time(6)", "01:02:03.000004", "NULL"},
		{"polars", "took", "interval day to second", "1 00:00:02.000003000", "NULL"},
		{"polars", "kinds", "array<string>", `["b","a"]`, "NULL"},
		{"polars", "pair", "array<bigint>", "[1,2]", "NULL"},
		{"polars", "big", "decimal(38,0)", "1267650600228229401496703205376", "-1"},
		{"duckdb", "uuid", "string", uuid, "NULL"},
		{"duckdb", "span", "interval", "1 years 2 months 3 days 4.005 seconds", "NULL"},
		{"duckdb", "zoned", "time(6)", "23:02:03", "NULL"},
		{
			"duckdb", "nested", "struct<ids:array<string>,seen:timestamp_ntz>",
			`{"ids":["` + uuid + `"],"seen":2024-01-01 01:02:03.000004}`, "NULL",
		},
	} {
		typ, rows, err := readColumn(t, written(c.file, "extendedTypes"), c.column)
		require.NoError(t, err, c)
		assert.Equal(t, []string{c.typ, c.first, c.second}, []string{typ.String(), rows[0], rows[1]}, c)
	}
}

func TestNanosecondsAreDroppedOnlyOnRequest(t *testing.T) {
	for _, file := range []string{"pyarrow", "fastparquet", "int96"} {
		_, _, err := readColumn(t, written(file, "extendedTypes"), "fine")
		assert.ErrorContains(t, err, "column fine")
		assert.ErrorContains(t, err, "truncateNanos")
		_, rows, err := readColumn(t, written(file, "truncateNanos"), "fine")
		require.NoError(t, err)
		assert.Equal(t, []string{"1969-12-31 23:59:59.999999", "NULL"}, rows)
	}
}

func TestAColumnThatCannotBeReadFailsAlone(t *testing.T) {
	for _, c := range []struct {
		spec            table.Spec
		column, refusal string
	}{
		{written("pyarrow"), "seen", "[PARQUET_TYPE_ILLEGAL]"},
		{written("pyarrow"), "half", "extendedTypes"},
		{written("duckdb"), "uuid", "[PARQUET_TYPE_ILLEGAL]"},
		{written("duckdb"), "nested", "[PARQUET_TYPE_ILLEGAL]"},
		{written("duckdb"), "span", "[PARQUET_TYPE_NOT_SUPPORTED]"},
		{written("duckdb"), "midnight", "no time of day"},
		{written("pyarrow", "extendedTypes"), "huge", "more digits"},
		{written("pyarrow", "extendedTypes"), "tiny", "DECIMAL(50,45)"},
	} {
		_, _, err := readColumn(t, c.spec, c.column)
		assert.ErrorContains(t, err, c.refusal)
		assert.ErrorContains(t, err, "column "+c.column)
		_, rows, err := readColumn(t, c.spec, "id")
		require.NoError(t, err)
		assert.Equal(t, []string{"1", "2"}, rows[:2])
	}
}

func TestSparksReaderPassesOverArrowsNote(t *testing.T) {
	for column, want := range map[string][]string{"took": {"bigint", "86401500000000"}, "nothing": {"int", "NULL"}} {
		typ, rows, err := readColumn(t, written("pyarrow"), column)
		require.NoError(t, err)
		assert.Equal(t, want, []string{typ.String(), rows[0]})
	}
}

func TestStatisticsOfExtendedTypesPruneRightly(t *testing.T) {
	opened, err := open(t, written("duckdb", "extendedTypes"))
	require.NoError(t, err)
	for least, want := range map[string]int{uuid: 3, "0a1b2c3e": 0} {
		within := format.Range{Column: 1, Min: vector.OfStrings(types.StringType, least)}
		request := format.Request{Columns: []int{0}, Ranges: []format.Range{within}, BatchSize: 10}
		rows, err := tabletest.Rows(t.Context(), opened, request)
		require.NoError(t, err)
		assert.Len(t, rows, want, least)
	}
}

func TestShreddedVariants(t *testing.T) {
	_, rows, err := readColumn(t, written("duckdb"), "shredded")
	require.NoError(t, err)
	assert.Equal(t, []string{
		`{"day":"2024-01-01","n":1,"price":1.25,"tags":["x",null]}`, `{"extra":true,"n":"one"}`, "2.5",
	}, rows)
}

func TestCollatedColumnsAreRefused(t *testing.T) {
	type row struct {
		C, Plain string
		A        []string `parquet:"A,list"`
		S        struct{ X string }
	}
	// The note is in the form that Spark 4.1.2 writes.
	note := pq.KeyValueMetadata("org.apache.spark.sql.parquet.row.metadata", `{"type":"struct","fields":[
		{"name":"C","type":"string","metadata":{"__COLLATIONS":{"C":"spark.UTF8_LCASE"}}},
		{"name":"Plain","type":"string","metadata":{"comment":"none"}},
		{"name":"A","type":{"type":"array","elementType":"string"},"metadata":{"__COLLATIONS":{"A.element":"icu.de"}}},
		{"name":"S","type":{"type":"struct","fields":[
			{"name":"X","type":"string","metadata":{"__COLLATIONS":{"X":"icu.UNICODE_CI"}}}]},"metadata":{}}]}`)
	spec := table.Spec{Paths: []string{save(t, encode(t, []row{{C: "a", Plain: "b"}}, note))}}
	for column, collation := range map[string]string{"C": "UTF8_LCASE", "A": "icu.de", "S": "UNICODE_CI"} {
		_, _, err := readColumn(t, spec, column)
		assert.ErrorContains(t, err, collation)
	}
	spec.Schema = types.Schema{field("C", types.BinaryType), field("Plain", types.StringType)}
	rows, err := readAll(t, spec)
	require.NoError(t, err)
	assert.Equal(t, []string{"a|b"}, rows)
}
