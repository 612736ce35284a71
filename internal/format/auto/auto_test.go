package auto_test

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// read returns a file's schema and then its rows, a line each, or else the error. Options are keys and values.
func read(t testing.TB, name, content string, options ...string) string {
	spec := table.Spec{Format: "auto", Paths: []string{filepath.Join(tabletest.Folder(t, map[string]string{name: content}), name)}, Options: map[string]string{}}
	for i := 0; i < len(options); i += 2 {
		spec.Options[options[i]] = options[i+1]
	}
	utc, err := conf.Settings{}.With(conf.TimeZone.Name, "UTC")
	require.NoError(t, err)
	table, err := tables.Open(t.Context(), spec, utc)
	if err != nil {
		return err.Error()
	}
	rows, err := tabletest.Rows(t.Context(), table, tabletest.Everything(table))
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{table.Schema().String()}, rows...), "\n")
}

func utf16Text(text string) string {
	out := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(text)) {
		out = binary.LittleEndian.AppendUint16(out, unit)
	}
	return string(out)
}

// gzipped stores the text as it is, so that the file is no smaller.
func gzipped(t testing.TB, text string) string {
	var out strings.Builder
	w, err := gzip.NewWriterLevel(&out, gzip.NoCompression)
	require.NoError(t, err)
	_, err = w.Write([]byte(text))
	require.NoError(t, errors.Join(err, w.Close()))
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		clean = "zip,name,day,amount,paid\n01067,\"Li, \"\"Al\"\"\",2024-03-04,1234.5,true\n10115,Bo,2024-03-25,-2,false\n20095,,,,\n"
		want  = "struct<zip:string,name:string,day:date,amount:double,paid:boolean>\n" +
			"01067|Li, \"Al\"|2024-03-04|1234.5|true\n10115|Bo|2024-03-25|-2.0|false\n20095|NULL|NULL|NULL|NULL"
	)
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, content := range map[string]string{
		"clean":             clean,
		"Windows":           "\uFEFF" + change("\n", "\r\n"),
		"old Mac":           change("\n", "\r"),
		"no last line end":  strings.TrimSuffix(clean, "\n"),
		"title":             "Sales, March\nby shop\n\n" + clean,
		"padded title":      "Sales,,,,\nExported,2024-04-01,,,\n,,,,\n" + clean,
		"merged cells":      "Who,,What,,\n" + clean,
		"empty rows":        "\n" + change("\n", "\n,,,,\n \n"),
		"trailing comma":    change("\n", ",\n"),
		"comma after rows":  change("true\n", "true,\n", "false\n", "false,\n", ",,,,", ",,,,,"),
		"spaces":            change(", ", ", ", ",", " , "),
		"tabs":              change(", ", ", ", ",", "\t"),
		"bars":              change(", ", ", ", ",", "|"),
		"German":            change(", ", ", ", ",", ";", "1234.5", "1.234,50", "2024-03-04", "4.3.2024", "2024-03-25", "25.03.2024"),
		"Excel's hint":      "sep=;\n" + change(", ", ", ", ",", ";", "1234.5", "1 234,5"),
		"American":          change("1234.5", `"1,234.50"`, "-2,", "(2.00),", "2024-03-04", "3/4/2024", "2024-03-25", "3/25/2024", "true", "TRUE"),
		"British":           change("2024-03-04", "04/03/2024", "2024-03-25", "25/03/2024"),
		"months by name":    change("2024-03-04", `"March 4, 2024"`, "2024-03-25", "25-MAR-2024", "1234.5", "1.2345E+03"),
		"backslashes":       change(`""Al""`, `\"Al\"`),
		"all quoted":        change("01067", `"01067"`, "-2,", `"-2",`, ",,,,", `,"","","",""`),
		"comments":          "# made by \"shop, v2\n#\n# a,\"b\n\n" + clean,
		"commented header":  "## source\n#" + clean,
		"account details":   "Account,DE12\nOwner,Li\nFrom,March\nTo,April\nBank,B\nBranch,C\n\n" + clean,
		"UTF-16":            utf16Text(change(", ", ", ", ",", "\t", "\n", "\r\n")),
		"gzip":              gzipped(t, clean),
		"gzip of UTF-16":    gzipped(t, utf16Text(clean)),
		"header, once more": change("10115", "zip,name,day,amount,paid\n10115"),
	} {
		assert.Equal(t, want, read(t, "sales.csv", content), name)
	}
}

func TestColumnsAndTypes(t *testing.T) {
	for content, want := range map[string]string{
		"1,a\n2,b":                        "struct<_c0:bigint,_c1:string>\n1|a\n2|b",
		"1,5;2,5\n3,5;4":                  "struct<_c0:double,_c1:double>\n1.5|2.5\n3.5|4.0",
		"price\n1,5\n2,25":                "struct<price:double>\n1.5\n2.25",
		"a,b,c\n x ,y, 1":                 "struct<a:string,b:string,c:bigint>\n x |y|1",
		"a,b\n":                           "struct<a:string,b:string>",
		",a,A\n0,x,y":                     "struct<_c0:bigint,a:string,A_2:string>\n0|x|y",
		"shop,2023,2024\nx,1,2":           "struct<shop:string,2023:bigint,2024:bigint>\nx|1|2",
		"'a','b'\n'x,y','it''s'":          "struct<a:string,b:string>\nx,y|it's",
		"a,b\n\"x\r\ny\",5\" nail":        "struct<a:string,b:string>\nx\ny|5\" nail",
		"n\n9223372036854775808":          "struct<n:decimal(38,0)>\n9223372036854775808",
		"n\n0.1234567890123456789":        "struct<n:decimal(38,19)>\n0.1234567890123456789",
		"a,b\n1.234,192.168.100.200":      "struct<a:double,b:string>\n1.234|192.168.100.200",
		"a;b\n1.234;0,5":                  "struct<a:bigint,b:double>\n1234|0.5",
		"a,b,c\n+4930123456,12E45,1.2.10": "struct<a:string,b:string,c:string>\n+4930123456|12E45|1.2.10",
		"a,b\n03/04/2024,13/04/2024":      "struct<a:date,b:date>\n2024-04-03|2024-04-13",
		"a\n01/01/2024\n2024-03-04":       "struct<a:date>\n2024-01-01\n2024-03-04",
		"at\n2024-03-04T01:02:03.5+01:00\n2024-03-04\n3/25/2024 1:30 PM\n2024/03/04 10:00Z": "struct<at:timestamp>\n" +
			"2024-03-04 00:02:03.5\n2024-03-04 00:00:00\n2024-03-25 13:30:00\n2024-03-04 10:00:00",
	} {
		assert.Equal(t, want, read(t, "t.csv", content), content)
	}
}

func TestDoubtsAndFaultsNameTheirOption(t *testing.T) {
	for _, c := range [][5]string{ // content, the message, and the option and value that give the row
		{"d\n01/01/2024\n03/04/2024", "line 3, the column `d` has 03/04/2024", "dateOrder", "mdy", "2024-03-04"},
		{"d\n03/04/24", "two digits", "dateOrder", "dmy", "2024-04-03"},
		{"a;b\nx;1.234", "decimals or thousands", "decimal", ",", "x|1234"},
		{"a,b\nx,\"1,234\"", "decimals or thousands", "decimal", ".", "x|1234"},
		{"a,b\n\"1\n\",2\n3,4\n5", "line 5: the row has 1 cell", "padRows", "true", "5|NULL"},
		{"a,b\n1,\"w\"\n3,\"x\n4,y", "line 3: a quote is never closed", "quote", "", "3|\"x"},
		{"a,b\n1,2\n3,\"x", "line 3: a quote in the last line", "quote", "", "3|\"x"},
		{"a,b\n1,\"w\"\n3,\"x\"y", "line 3: text follows a closing quote", "quote", "", "3|\"x\"y"},
		{"a,b\n1,\"w\"\n2,\"x\n3,y\"", "line 3: a quote seems to join rows", "quote", `"`, "2|x\n3,y"},
		{"a,b\nAda,\"Main St\nOslo,Norway\"", "could each be a row", "quote", `"`, "Ada|Main St\nOslo,Norway"},
		{"a\tb\n1.000\t15.03.2024", "decimals or thousands", "decimal", ",", "1000|2024-03-15"},
		{"a,b\n1.500,x\n750,y", "decimals or thousands", "decimal", ".", "1.5|x"},
		{"at\n2024-07-01 12:00 BST", "two meanings", "zoneNames", "BST=+01:00", "2024-07-01 11:00:00"},
		{"at\n2024-01-01 12:00:00 IST", "two meanings", "zoneNames", "IST=Asia/Kolkata", "2024-01-01 06:30:00"},
		{"at\n2024-07-01 12:00:00 PST", "two meanings", "zoneNames", "PST=-08:00", "2024-07-01 20:00:00"},
		{"10,20,30\n15,22,31", "may be the header or a row", "header", "false", "10|20|30"},
		{"Region,10,20\nx,12,7", "may be the header or a row", "header", "true", "20:bigint>\nx|12|7"},
		{"drug,0,5,15,30,90\nx,3,9,40,22,8", "may be the header or a row", "header", "true", "90:bigint>\nx|3|9"},
		{"a,1,2\nb,10,20", "may be the header or a row", "header", "true", "2:bigint>\nb|10|20"},
		{"a,b\nx,1\ny,2\n\nc,d,e\nz,3,4\nw,5,6\nv,7,8", "line 5: the row has 3 cells", "sep", ";", "z,3,4"},
		{"a,\"b\n1,x\n2,y\"\n3,z", "line 1: a quote seems to join rows", "quote", "", "1|x"},
		{"Ada,Oslo\nBo,Oslo", "may be the header or a row", "header", "false", "Ada|Oslo"},
		{"Staff,,\nname,city,team\nAda,Oslo,red", "may be the header or a title", "skipRows", "1", "team:string>\nAda"},
		{"a,b\n1,2\n3,4\n5,6,7", "line 4: the row has 3 cells", "sep", ";", "5,6,7"},
		{"a\nK\xf6ln", "line 2 is not UTF-8", "encoding", "windows-1252", "Köln"},
		{"a\n" + strings.Repeat("x\n", 900) + "K\xf6ln", "line 902 is not UTF-8", "encoding", "latin1", "Köln"},
		{"a\x00\n\x001\x00", "line 1 is not UTF-8", "encoding", "UTF-16LE", "\n1"},
	} {
		message := read(t, "t.csv", c[0])
		assert.Contains(t, message, c[1])
		assert.Contains(t, message, "option "+c[2])
		assert.Contains(t, message, "t.csv")
		assert.Contains(t, read(t, "t.csv", c[0], c[2], c[3]), c[4])
	}
	assert.Equal(t, "struct<d:date,n:bigint>\n2024-03-04|NULL\nNULL|1", read(t, "t.csv", "x,y\nd,n\n20240304,-\n-,1", "skipRows", "1", "dateFormat", "yyyyMMdd", "nullValue", "-"))
}

func TestFormatsAreFound(t *testing.T) {
	for _, c := range [][3]string{
		{"t.json", "{\"a\": 1}\n{\"a\": 2}\n", "struct<a:bigint>\n1\n2"},
		{"t.jsonl", "[\n{\"a\": 1}]", "struct<a:bigint>\n1"},
		{"t.dat", "[\n {\"a\": 1},\n {\"a\": 2}\n]\n", "struct<a:bigint>\n1\n2"},
		{"t.txt", "Well, then.\nYes, so.\n", "struct<value:string>\nWell, then.\nYes, so."},
		{"t.txt", "a\tb\n1\t2\n", "struct<a:bigint,b:bigint>\n1|2"},
		{"t.sql", "CREATE TABLE t (a int); INSERT INTO t VALUES (1);", "struct<a:int>\n1"},
	} {
		assert.Equal(t, c[2], read(t, c[0], c[1]))
	}
	assert.Contains(t, read(t, "t.json", "{\"a\": 1}\n{\"a\": \n"), "line 2")
	assert.Contains(t, read(t, "t.json", strings.Repeat("{\"a\": \"x\"}\n", 600)+"{\"a\": \"\xf6\"}\n"), "line 601 is not UTF-8")
	assert.Contains(t, read(t, "t.xlsx", "PK\x03\x04...."), "damaged or cut short")
	assert.Contains(t, read(t, "t.csv", ""), "is empty")
}

func TestFromAFile(t *testing.T) {
	var large strings.Builder
	large.WriteString("Export\nid,code\n")
	for i := range 5000 {
		fmt.Fprintf(&large, "%d,%d\n", i, i)
	}
	t.Chdir(tabletest.Folder(t, map[string]string{
		"large.csv": large.String() + "0.5,n/a\n", "days/y=1/a.csv": "d,n\n03/04/2024,1\n", "days/y=2/b.csv": "n;d\n2,5;13/04/2024\n",
		"prices.csv": "zip,price\n01067,$5", "odd/a.csv": "a\n1", "odd/b.csv": "b\n1",
	}))
	s := enginetest.Start(t, "spark.sql.files.maxPartitionBytes=4k")
	s.Want("SELECT count(code), sum(large.id), max(code) FROM 'large.csv'", "5001|1.24975005E7|n/a")
	require.Contains(t, s.Log.String(), "line=5003 column=code value=n/a")
	require.Contains(t, s.Log.String(), "first=Export")
	s.Want("SELECT * FROM 'prices.csv'", "01067|$5")
	require.Contains(t, s.Log.String(), "column=price value=$5")
	require.NotContains(t, s.Log.String(), "column=zip")
	s.Want("SELECT d, y FROM 'days'", "2024-04-03|1", "2024-04-13|2")
	s.Want("SELECT t.d FROM 'days/y=1/a.csv' WITH (dateOrder 'mdy') AS t", "2024-03-04")
	s.Want("SELECT * FROM 'odd'", "1|NULL", "NULL|1")

	s.Do("INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT 7 AS n", "CREATE TEMP VIEW v USING auto OPTIONS (path 'odd/a.csv')")
	s.Want("SELECT n FROM 'out'", "7")
	require.NoError(t, os.WriteFile("odd/a.csv", []byte("a\n1\nlate\n"), 0o600))
	s.Refuse("TABLE v", "line 3", `"late"`, "BIGINT")
}

func TestAnyCellsSurviveQuoting(t *testing.T) {
	tabletest.Check(t, func(rt *rapid.T) {
		separator, end := rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(rt, "separator"), rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(rt, "end")
		content, want := "a"+separator+"b"+separator+"c"+end, "struct<a:string,b:string,c:string>"
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`[x,;|"'\\ \t\né]{0,6}x`), 3, 3), 1, 9).Draw(rt, "rows") {
			want += "\n" + strings.Join(row, "|")
			for i, cell := range row {
				row[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			content += strings.Join(row, separator) + end
		}
		require.Equal(rt, want, read(t, "t.csv", content))
	})
}

func FuzzRead(f *testing.F) {
	f.Add("Title\na;b;c\n\"x\"\"\";1.234,5;3/25/2024 1:30 PM\n")
	f.Add("# note\n#id\tv\t\n1\t\"x\n2\t1.10\"\t2024-07-01 12:00 BST\n")
	f.Add("Sales,,\n\n,2023,2024\nx,1.000,(2)\n")
	f.Add("[{\"a\":1,\"b\":\"\"},\n{\"b\":[{}]}]{\"a\":2.5}")
	f.Fuzz(func(t *testing.T, content string) { checkReadsOrRefuses(t, t, content) })
}

// checkReadsOrRefuses fails unless some content, as delimited text and as JSON, gives rows or an error that names the file.
func checkReadsOrRefuses(t *testing.T, check require.TestingT, content string) {
	for _, name := range []string{"t.csv", "t.json"} {
		if got := read(t, name, content); !strings.HasPrefix(got, "struct<") {
			require.Regexp(check, name+"|UNABLE_TO_INFER_SCHEMA", got)
			require.NotRegexp(check, "panic|goroutine|INTERNAL_ERROR", got)
		}
	}
}

func TestAnyTextIsReadOrRefused(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		",", ",", ",", "\n", "\n", "\n", "\r", ";", "\t", "\x01", " ", `"`, `""`, `\"`, "'", "#", "# ", "sep=;", "a", "b c", "NA",
		"0", "1", "2", "01", "2024", "1.10", "1.000", "(1)", "NaN", "25.03.2024", " 1:00 BST", `{"a":`, "{", "}", "[", "]",
	})
	tabletest.Check(t, func(rt *rapid.T) {
		checkReadsOrRefuses(t, rt, strings.Join(rapid.SliceOfN(pieces, 1, 30).Draw(rt, "pieces"), ""))
	})
}

func TestALargeFileIsSurveyedInParts(t *testing.T) {
	const rows = 30_000
	body := "Export\n\nn,day,note\n" + strings.Repeat("12,01/01/2024,plain\n", rows)
	for last, want := range map[string]string{
		"1.5,25/03/2024,x":         "struct<n:double,day:date,note:string>\n12.0|2024-01-01|plain",
		"007,,x":                   "struct<n:string,day:date,note:string>",
		"1,,\"two\n3,01/01/2024\"": "12|2024-01-01|plain\n1|NULL|two\n3,01/01/2024",
		"1,03/04/2024,x":           fmt.Sprintf("line %d, the column `day`", rows+4),
		"1,,x,y":                   fmt.Sprintf("line %d: the row has 4 cells", rows+4),
	} {
		got := read(t, "large.csv", body+last)
		assert.True(t, strings.Contains(got, want), "%q gave %.200s", last, got)
	}
	got := read(t, "large.csv", "\"net\nprice\",day\n"+strings.Repeat("12,2024-01-01\n", 2*rows))
	assert.True(t, strings.Contains(got, "bigint,day:date>\n12|"), "a header of two lines gave %.200s", got)
}
