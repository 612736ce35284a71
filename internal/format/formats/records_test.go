package formats_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

type options = map[string]string

// recordCase is a CSV or JSON file, and what reading all of it gives.
type recordCase struct {
	name, format, text string
	options            options
	given              string // the schema, if it is not inferred
	schema, rows       string // rows are joined by spaces
	warning, failure   string // patterns
}

var recordCases = []recordCase{
	{name: "mark, CRLF and blank lines", format: "csv", text: "\uFEFFa,b\r\n\r\n1,x\r\n  \r\n2,y", options: options{"header": "true", "inferSchema": "true"}, schema: "a:int,b:string", rows: "1|x 2|y"},
	{name: "names", format: "csv", text: "a,A,,b\n1,2,3,4\n", options: options{"header": "true"}, schema: "a0:string,A1:string,_c2:string,b:string", rows: "1|2|3|4"},
	{name: "widening", format: "csv", text: "1,1,2024-01-02,true\n3000000000,0.5,x,\n", options: options{"inferSchema": "true"}, schema: "_c0:bigint,_c1:double,_c2:string,_c3:boolean", rows: "1|1.0|2024-01-02|true 3000000000|0.5|x|NULL"},
	{name: "comments", format: "csv", text: "#\"\na\n#x\n1\n", options: options{"header": "true", "comment": "#", "multiLine": "true"}, rows: "1"},
	{name: "several lines", format: "csv", text: "\"a\r\nb\",\"\"\"\"\r\nc,d\"\r\n", options: options{"multiLine": "true", "escape": `"`}, rows: "a\nb|\" c|d\""},
	{name: "semicolons", format: "csv", text: "a;b\n1;2\n", options: options{"header": "true"}, rows: "1;2", warning: `line=1 .*sep to ';'`},
	{name: "nulled", format: "csv", text: "1,2\n\n3,x\n", given: "a INT, b INT", rows: "1|2 3|NULL", warning: `f.csv line=3 .*column .b. is no INT`},
	{name: "dropped", format: "csv", text: "1,2\n3\n5,6\n", given: "a INT, b INT", options: options{"mode": "dropMalformed"}, rows: "1|2 5|6", warning: `dropped.*line=2 .*1 cells`},
	{name: "kept", format: "csv", text: "1,2\n3,4,5\n", given: "a INT, _corrupt_record STRING, b INT", rows: "1|NULL|2 3|3,4,5|4", warning: `line=2`},
	{name: "first failure", format: "csv", text: "1,2\n3,x\ny,4\n", given: "a INT, b INT", options: options{"mode": "FAILFAST"}, failure: `f.csv: line 2: .*"x"`},
	{name: "open quote", format: "csv", text: "\"a\nb\"\n", rows: `a b"`, warning: `line=1 .*multiLine`},
	{name: "Latin-1", format: "csv", text: "a\n\xe9\n", rows: "a \uFFFD", warning: `line=2 .*encoding`},
	{name: "Latin-1 and a failure", format: "csv", text: "\xe9,1\n\nb,x\n", given: "a STRING, b INT", options: options{"mode": "FAILFAST"}, warning: `line=1`, failure: `line 3`},
	{name: "Latin-1 named", format: "csv", text: "\xe9\n", options: options{"encoding": "ISO-8859-1"}, rows: "é"},
	{name: "other header", format: "csv", text: "b,a\n1,2\n", given: "a INT, b INT", options: options{"header": "true", "enforceSchema": "false"}, failure: `line 1: the header`},
	{name: "long cell", format: "csv", text: "ab\nabc\n", options: options{"maxCharsPerColumn": "2"}, failure: `line 2: .*maxCharsPerColumn`},
	{name: "unknown option", format: "csv", options: options{"divider": ";"}, failure: `option divider is not supported`},
	{name: "arrays of rows", format: "json", text: "[{\"b\":1},{\"a\":[1.5]}]\n\n[]\n{\"b\":{\"c\": 1}}", schema: "a:array<double>,b:string", rows: `NULL|1 [1.5]|NULL NULL|{"c": 1}`},
	{name: "broken line", format: "json", text: "{\"a\":1}\n{\"z\":2,\n", schema: "_corrupt_record:string,a:bigint", rows: `NULL|1 {"z":2,|NULL`, warning: `f.json line=2 .*option mode`},
	{name: "indented", format: "json", text: "{\n\"a\":1\n}", options: options{"mode": "FAILFAST"}, failure: `line 1: .*multiLine`},
	{name: "dropped", format: "json", text: "[{\"a\":1},{\"a\":\"x\"}]\n{}\n{\"a\":3}", given: "a INT", options: options{"mode": "DROPMALFORMED"}, rows: "NULL 3", warning: `line=1 .*field .a. is no INT`},
	{name: "failure", format: "json", text: "{}\n{\"a\":1.5}", given: "a INT", options: options{"mode": "FAILFAST"}, failure: `f.json: line 2`},
	{name: "failure in inference", format: "json", text: "{}\n{", options: options{"mode": "FAILFAST"}, failure: `f.json: line 2`},
	{name: "second value", format: "json", text: "{\n\"a\":1}\n{\"a\":2}", options: options{"multiLine": "true"}, rows: "1", warning: `after the first JSON value`},
	{name: "one variant", format: "json", text: "{\"b\":1,\"a\":2}\n[3]", options: options{"singleVariantColumn": "v"}, schema: "v:variant", rows: `{"a":2,"b":1} [3]`},
}

func TestReadingRecords(t *testing.T) {
	for _, c := range recordCases {
		t.Run(c.format+" "+c.name, func(t *testing.T) {
			var log bytes.Buffer
			spec := table.Spec{Format: c.format, Options: c.options, Logger: slog.New(slog.NewTextHandler(&log, nil))}
			spec.Paths = []string{tabletest.Folder(t, options{"f." + c.format: c.text})}
			if c.given != "" {
				spec.Schema = parseSchema(t, c.given)
			}
			table, err := tables.Open(t.Context(), spec, conf.Settings{})
			var rows []string
			if err == nil {
				rows, err = tabletest.Rows(t.Context(), table, tabletest.Everything(table))
			}
			require.Equal(t, c.warning != "", log.Len() > 0, log.String())
			require.Regexp(t, c.warning, log.String())
			if c.failure != "" {
				require.Regexp(t, c.failure, err)
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.rows, strings.Join(rows, " "))
			if c.schema != "" {
				require.Equal(t, "struct<"+c.schema+">", table.Schema().String())
			}
		})
	}
}

func parseSchema(t *testing.T, text string) types.Schema {
	schema, err := parser.Schema(text, parser.Options{})
	require.NoError(t, err)
	return schema
}

func TestRecordsAreReadOnceAcrossRanges(t *testing.T) {
	settings, err := conf.Settings{}.With(conf.MaxPartitionBytes.Name, "97")
	require.NoError(t, err)
	csvText, jsonText, want := "n\n", "", []string(nil)
	for i := range 300 {
		n := fmt.Sprint(float64(i) + 0.5*float64(i/299)) // only the last range has a fraction
		csvText, jsonText, want = csvText+n+"\n", jsonText+`{"n":`+n+"}\n", append(want, fmt.Sprintf("%d.%d", i, 5*(i/299)))
	}
	for name, text := range (options{"csv": csvText, "json": jsonText}) {
		spec := table.Spec{Format: name, Paths: []string{tabletest.Folder(t, options{"f": text})}}
		if name == "csv" {
			spec.Options = options{"header": "true", "inferSchema": "true"}
		}
		table, err := tables.Open(t.Context(), spec, settings)
		require.NoError(t, err)
		request := tabletest.Everything(table)
		request.Settings = settings
		got, err := tabletest.Rows(t.Context(), table, request)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestRecordsSurviveARoundTrip(t *testing.T) {
	const flat = "k BIGINT, s STRING, b BOOLEAN, y TINYINT, f FLOAT, d DOUBLE, n DECIMAL(9, 2), w DECIMAL(30, 7), day DATE, span INTERVAL YEAR TO MONTH"
	lossless := func(more ...string) options {
		o := options{"multiLine": "true", "nullValue": "NULL!", "ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false", "lineSep": "\n", "header": "true"}
		for i := 0; i < len(more); i += 2 {
			o[more[i]] = more[i+1]
		}
		return o
	}
	for _, c := range []recordCase{
		{format: "csv", given: flat, options: lossless()},
		{format: "csv", given: flat, options: lossless("escape", `"`, "sep", ";", "compression", "gzip")},
		{format: "json", given: flat + ", x BINARY, l ARRAY<STRUCT<m: MAP<STRING, INT>>>", options: options{"compression": "zstd"}},
	} {
		schema := parseSchema(t, c.given)
		tabletest.Check(t, func(rt *rapid.T) {
			texts := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a,;\"\\#'\n\r\t é😀"))), 1, 40).Draw(rt, "texts")
			batch := tabletest.RandomBatch(rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0)), schema, len(texts))
			batch.Cols[1] = vector.OfStrings(types.StringType, texts...)
			target := table.Target{Format: c.format, Path: filepath.Join(t.TempDir(), "out"), Options: c.options}
			require.NoError(rt, write(t, target, schema, batch))
			table, err := tables.Open(t.Context(), table.Spec{Format: c.format, Paths: []string{target.Path}, Options: c.options, Schema: schema}, conf.Settings{})
			require.NoError(rt, err)
			request := tabletest.Everything(table)
			got, err := tabletest.Rows(t.Context(), table, request)
			require.NoError(rt, err)
			require.Equal(rt, tabletest.Print(batch, request.Settings), got)
		})
	}
}

func TestFormulasAreEscaped(t *testing.T) {
	batch := &vector.Batch{Len: 3, Cols: []*vector.Vector{vector.OfStrings(types.StringType, "=1+1", ` @a"`, "a-b"), vector.Of[int32](types.IntegerType, -1, 0, 1)}}
	target := table.Target{Format: "csv", Path: filepath.Join(t.TempDir(), "out")}
	schema := parseSchema(t, "`+s` STRING, n INT")
	target.Options = options{"escapeFormulas": "true", "header": "true", "escape": `"`}
	require.NoError(t, write(t, target, schema, batch))
	names, err := filepath.Glob(filepath.Join(target.Path, "*.csv"))
	require.NoError(t, err)
	text, err := os.ReadFile(names[0])
	require.NoError(t, err)
	require.Equal(t, "\"'+s\",n\n\"'=1+1\",-1\n\"'@a\"\"\",0\na-b,1\n", string(text))
}

func TestVariantsSurviveParquet(t *testing.T) {
	const text = `{"v":{"b":[1.5,null],"a":"x"},"l":[1,null,{}]}` + "\n{}\n" + `{"v":null,"l":[]}`
	spec := table.Spec{Format: "json", Paths: []string{tabletest.Folder(t, options{"f": text})}, Schema: parseSchema(t, "v VARIANT, l ARRAY<VARIANT>")}
	table, err := tables.Open(t.Context(), spec, conf.Settings{})
	require.NoError(t, err)
	splits, err := tabletest.Splits(t, table, tabletest.Everything(table))
	require.NoError(t, err)
	r, err := splits[0].Open(t.Context())
	require.NoError(t, err)
	batch := &vector.Batch{Cols: make([]*vector.Vector, 2)}
	batch.Len, err = r.Next()
	for i := 0; i < 2 && err == nil; i++ {
		batch.Cols[i], err = r.Column(i, nil)
	}
	require.NoError(t, err)
	require.Equal(t, []string{`{"a":"x","b":[1.5,null]}|[1,null,{}]`, "NULL|NULL", "null|[]"}, tabletest.Print(batch, conf.Settings{}))
	roundTrip(t, t, "parquet", "snappy", table.Schema(), batch)
	require.NoError(t, r.Close())
}
