package auto_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// longRows is how many rows of a kilobyte reach well past the part of a file that a guess is made from.
const longRows = 600

var padding = strings.Repeat("x", 1000)

func longCSV(cell, last string) string {
	return "a,b,pad\n" + strings.Repeat(cell+",7,"+padding+"\n", longRows) + last + "\n"
}

func longJSON(value, last string) string {
	return strings.Repeat(`{"a":`+value+`,"b":7,"pad":"`+padding+"\"}\n", longRows) + last + "\n"
}

// saved returns the path of a new file as SQL.
func saved(t *testing.T, name, content string) string {
	return "'" + filepath.ToSlash(filepath.Join(tabletest.Folder(t, map[string]string{name: content}), name)) + "'"
}

// inRanges starts a session that cuts those files into several ranges.
func inRanges(t *testing.T) *enginetest.Session {
	return enginetest.Start(t, conf.MaxPartitionBytes.Name+"=200000")
}

func TestALateRowDecidesAsAnEarlyOneDoes(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"same.csv", longCSV("1", "2,7,x"), "bigint|1|2"},
		{"fraction.csv", longCSV("1", "2.5,7,x"), "double|1.0|2.5"},
		{"text.csv", longCSV("1.50", "n/a,7,x"), "string|1.50|n/a"},
		{"code.csv", longCSV("1", "02,7,x"), "string|02|1"},
		{"huge.csv", longCSV("1", "12345678901234567890,7,x"), "decimal(38,0)|1|12345678901234567890"},
		{"sparse.csv", longCSV("", "5,7,x"), "bigint|5|5"},
		{"thousands.csv", longCSV("1.234", `"2.000,5",7,x`), "double|1234.0|2000.5"},
		{"version.csv", longCSV("3.9", "3.10,7,x"), "string|3.10|3.9"},
		{"order.csv", longCSV("03/04/2024", "25/04/2024,7,x"), "date|2024-04-03|2024-04-25"},
		{"habit.csv", longCSV("1.234", `1.235,"7,5",x`), "bigint|1234|1235"},
		{"time.csv", longCSV("2024-03-04", "2024-03-04 05:06:07,7,x"), "timestamp|2024-03-04 00:00:00|2024-03-04 05:06:07"},
		{"lines.csv", longCSV("1", "2,7,\"x\ny\""), "bigint|1|2"},
		{"backslash.csv", longCSV(`"p\\q"`, `"r\"s",7,x`), `string|p\q|r"s`},
		{"fraction.gz", gzipped(t, longCSV("1", "2.5,7,x")), "double|1.0|2.5"},
		{"same.json", longJSON("1", `{"a":2,"b":7}`), "bigint|1|2"},
		{"fraction.json", longJSON("1", `{"a":2.5,"b":7}`), "double|1.0|2.5"},
		{"text.json", longJSON("1.50", `{"a":"n/a","b":7}`), "string|1.50|n/a"},
		{"null.json", longJSON("null", `{"a":5,"b":7}`), "bigint|5|5"},
		{"long.json", longJSON("0.5", `{"a":9007199254740993,"b":7}`), "string|0.5|9007199254740993"},
		{"field.json", longJSON(`{"x":1}`, `{"a":{"x":2,"y":3},"b":7}`), `struct<x:bigint,y:bigint>|{"x":1,"y":null}|{"x":2,"y":3}`},
		{"element.json", longJSON("[1]", `{"a":[2.5],"b":7}`), "array<double>|[1.0]|[2.5]"},
		{"indented.json", longJSON("1", "{\n\"a\":2,\"b\":7\n}"), "bigint|1|2"},
		{"array.json", "[" + longJSON("1", `{"a":2.5,"b":7}]`), "double|1.0|2.5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, file := inRanges(t), saved(t, c.name, c.content)
			kind, _, _ := strings.Cut(c.want, "|")
			s.Want("SELECT any_value(typeof(a)), min(a), max(a) FROM "+file, c.want)
			s.Want("SELECT typeof(a), count(b) FROM "+file+" GROUP BY 1", fmt.Sprintf("%s|%d", kind, longRows+1))
			assert.Equal(t, "struct<a:"+kind+">", s.Schema("SELECT a FROM "+file+" LIMIT 1"))
			s.Do("CREATE TEMPORARY VIEW surveyed USING auto OPTIONS (path " + file + ")")
			s.Want("SELECT a, b FROM "+file, s.Do("SELECT a, b FROM surveyed")...)
			s.Do("CREATE TABLE written AS SELECT a FROM " + file)
			s.Want("SELECT any_value(typeof(a)), min(a), max(a) FROM written", c.want)
		})
	}
}

func TestLateKeysFaultsAndWarnings(t *testing.T) {
	s := inRanges(t)
	s.Want("SELECT max(late) FROM "+saved(t, "f.json", longJSON("1", `{"late":4}`)), "4")
	s.Refuse("SELECT nothing FROM "+saved(t, "f.json", longJSON("1", `{"late":4}`)), "UNRESOLVED_COLUMN", "late")
	s.Refuse("SELECT max(a) FROM "+saved(t, "f.json", longJSON("1", `{"a":1,"a":2}`)), "line 601", "twice")
	s.Refuse("SELECT count(*) FROM "+saved(t, "f.json", longJSON("1", `{"a":}`)), "line 601")
	s.Refuse("SELECT count(*) FROM "+saved(t, "f.csv", longCSV("1", "1,2")), "line 602", "padRows")
	s.Refuse("SELECT count(*) FROM "+saved(t, "f.csv", longCSV("1", "1,2,\xff")), "line 602", "encoding")
	s.Refuse("SELECT max(a) FROM "+saved(t, "f.csv", longCSV("03/04/2024", "")), "AMBIGUOUS_FILE_CONTENT")
	s.Want("SELECT * FROM (SELECT a FROM "+saved(t, "f.csv", longCSV("1", "2.5,7,x"))+") PIVOT (count(*) FOR a IN (1, 2.5))", "600|1")

	s.Log.Reset()
	s.Want("SELECT sum(b) FROM "+saved(t, "f.csv", longCSV("1", "Total,4200,")), "8400")
	assert.Equal(t, 1, strings.Count(s.Log.String(), "row of totals"))
	assert.Equal(t, 1, strings.Count(s.Log.String(), "a column is text"))
	assert.Equal(t, 2, strings.Count(s.Log.String(), "line=602"))

	// This cell lies in the start of the file, but not in its first range.
	early := "a,b,pad\n" + strings.Repeat("1,7,"+padding+"\n", 230) + "n/a,7,x\n" + strings.Repeat("1,7,"+padding+"\n", 400)
	s.Want("SELECT max(a) FROM "+saved(t, "f.csv", early), "n/a")
	assert.Contains(t, s.Log.String(), "line=232")
}

func TestALimitShowsTheStartOfAFile(t *testing.T) {
	s, file := inRanges(t), saved(t, "f.csv", "Title\n\n"+longCSV("1", "2.5,8,x"))
	s.Want("SELECT a FROM "+file+" LIMIT 2", "1", "1")
	assert.Equal(t, 1, strings.Count(s.Log.String(), "taken for a title"))
	s.Want("SELECT a FROM "+saved(t, "f.json", longJSON("1", "broken"))+" LIMIT 1", "1")
	s.Want("SELECT a FROM "+file+" WHERE b = 8 LIMIT 2", "2.5")
	s.Want("SELECT a FROM "+file+" LIMIT 1 OFFSET 500", "1.0")
	s.Want("SELECT a FROM "+file+" ORDER BY b LIMIT 1", "1.0")
	s.Want("SELECT a FROM "+saved(t, "f.csv", longCSV("1.234", `"2.000,5",7,x`))+" LIMIT 1", "1234.0")
	s.Do("CREATE TABLE first AS SELECT a FROM " + file + " LIMIT 1")
	s.Want("FROM first", "1.0")

	frame, err := s.SQL(t.Context(), "SELECT a FROM "+file+" LIMIT 1", engine.Args{})
	require.NoError(t, err)
	streamed := func() (columns string) {
		require.NoError(t, frame.Stream(t.Context(), func(schema types.Schema) error {
			columns += schema.String()
			return nil
		}, func(*vector.Batch) error { return nil }))
		return columns
	}
	assert.Equal(t, "struct<a:bigint>", streamed())
	schema, err := frame.Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "struct<a:double>", schema.String())
	assert.Contains(t, s.Log.String(), "the whole file has other columns than its start")
	assert.Equal(t, "struct<a:double>", streamed())
}

func TestAWriteThatStartsAgainLeavesOnlyItsSecondAttempt(t *testing.T) {
	s, file := inRanges(t), saved(t, "f.csv", longCSV("1", "2.5,7,x"))
	out := filepath.ToSlash(filepath.Join(t.TempDir(), "out"))
	frame, _ := s.SQL(t.Context(), "SELECT a FROM "+file, engine.Args{})
	require.NoError(t, frame.Save(t.Context(), table.Target{Format: "parquet", Path: out, Mode: table.ErrorIfExists}))
	s.Want("SELECT count(a), sum(a) FROM '"+out+"'", "601|602.5")
	s.Do("CREATE TABLE t (a DOUBLE)", "INSERT INTO t SELECT a FROM "+file)
	s.Want("SELECT count(a), sum(a) FROM t", "601|602.5")
}

func TestAFileThatChangesAfterTheGuess(t *testing.T) {
	s, file := inRanges(t), saved(t, "f.csv", longCSV("1", ""))
	frame, err := s.SQL(t.Context(), "SELECT max(a) FROM "+file, engine.Args{})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(strings.Trim(file, "'"), []byte("a,b\n2.5,1\n"), 0o600))
	var rows []string
	require.NoError(t, frame.Run(t.Context(), func(b *vector.Batch) error {
		rows = append(rows, tabletest.Print(b, conf.Settings{})...)
		return nil
	}))
	assert.Equal(t, []string{"2.5"}, rows)
}

func TestAScanSettlesAGuessWithoutASecondPass(t *testing.T) {
	for name, content := range map[string]string{
		"f.csv": longCSV("1", ""), "f.csv.gz": gzipped(t, longCSV("1", "")), "f.json": longJSON("1", ""),
	} {
		path := strings.Trim(saved(t, name, content), "'")
		_, guess, err := folder.OpenGuessing(t.Context(), table.Spec{Format: "auto", Paths: []string{path}}, conf.Settings{})
		require.NoError(t, err)
		rows, err := tabletest.Rows(t.Context(), guess.Table(), tabletest.Everything(guess.Table()))
		require.NoError(t, err)
		assert.Len(t, rows, longRows)
		require.NoError(t, os.Remove(path))
		_, held, err := guess.Settle(t.Context())
		require.NoError(t, err, name)
		assert.True(t, held, name)
	}
}

func TestCellsThatSpanLinesAreReadInRanges(t *testing.T) {
	// The lines within the second kind of cell look like rows, so the file is cut at a wrong place.
	for _, cell := range []string{"p\r\n" + padding, strings.Repeat("1,x\n", 300) + "a, b"} {
		const rows = 1000
		s := inRanges(t)
		file := saved(t, "f.csv", "n,note\n"+strings.Repeat(`7,"`+cell+"\"\n", rows))
		want := fmt.Sprintf("%d|%d", 7*rows, len(strings.ReplaceAll(cell, "\r", "")))
		s.Do("CREATE TEMPORARY VIEW surveyed USING auto OPTIONS (path " + file + ")")
		s.Want("SELECT sum(n), min(length(note)) FROM surveyed", want)
		s.Want("SELECT sum(n), min(length(note)) FROM "+file, want)
		s.Want("SELECT max(p) > 2 FROM (SELECT spark_partition_id() AS p FROM "+file+")", "true")
		assert.Len(t, s.Do("SELECT n FROM "+file), rows)
	}
}

func TestALongCompressedFileIsReadAhead(t *testing.T) {
	const rows = 5000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d,%s\n", i, padding)
	}
	s, packed := enginetest.Start(t), gzipped(t, text.String())
	s.Want("SELECT count(*), sum(_c0), min(length(_c1)) FROM "+saved(t, "f.csv.gz", packed), "5000|12497500|1000")
	s.Want("SELECT _c0 FROM csv.`"+strings.Trim(saved(t, "f.csv.gz", packed), "'")+"` LIMIT 1 OFFSET 3000", "3000")
	s.Refuse("SELECT count(*) FROM "+saved(t, "f.csv.gz", packed[:len(packed)-1000]), "unexpected EOF")
}
