package auto_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// wantAll checks what reading each content gives. Its lines are joined by spaces.
func wantAll(t *testing.T, name string, cases map[string]string) {
	t.Helper()
	for content, want := range cases {
		assert.Equal(t, want, strings.ReplaceAll(read(t, name, content), "\n", " "), "%.200q", content)
	}
}

func TestTextStaysText(t *testing.T) {
	wantAll(t, "t.csv", map[string]string{
		"h;ip\na;10.100.200.100\nb;192.168.100.200":   "struct<h:string,ip:string> a|10.100.200.100 b|192.168.100.200",
		"a;b\n0,5;10.100.200.100":                     "struct<a:double,b:string> 0.5|10.100.200.100",
		"a;b\n612 345 678;x\n699 111 222;y":           "struct<a:string,b:string> 612 345 678|x 699 111 222|y",
		"a;b\n612.345.678;x\n1.200;y":                 "struct<a:bigint,b:string> 612345678|x 1200|y",
		"homePhone,Fax no.\n4155552671,555.1234":      "struct<homePhone:string,Fax no.:string> 4155552671|555.1234",
		"a,b\n3.9,(1)\n3.10,(2)":                      "struct<a:string,b:string> 3.9|(1) 3.10|(2)",
		"version,price\n22.04,22.04\n22.10,22.10":     "struct<version:string,price:double> 22.04|22.04 22.10|22.1",
		"version,a\n1,2.5\n10,2.50":                   "struct<version:bigint,a:double> 1|2.5 10|2.5",
		"a,b\n1.10,+1234567\n2.5,+4412345":            "struct<a:string,b:string> 1.10|+1234567 2.5|+4412345",
		"release\n10.11.12":                           "struct<release:string> 10.11.12",
		"a,b\n\"1,2\",0.5":                            "struct<a:string,b:double> 1,2|0.5",
		"a\n1234567890123456789\nNaN":                 "struct<a:string> 1234567890123456789 NaN",
		"a\n1.000000000000000000e+00\nnan":            "struct<a:double> 1.0 NaN",
		"a\n2024-01-02 03:04:05.123456789":            "struct<a:string> 2024-01-02 03:04:05.123456789",
		"a\n2024-01-02 03:04:05.123456000":            "struct<a:timestamp> 2024-01-02 03:04:05.123456",
		"a,b\n1/2/2024 1:30 PM EST,1/25/2024 1:00UTC": "struct<a:timestamp,b:timestamp> 2024-01-02 18:30:00|2024-01-25 01:00:00",
	})
}

func TestTheHeaderIsFound(t *testing.T) {
	wantAll(t, "t.csv", map[string]string{
		"a,202401,202402\nx,10,20":  "struct<a:string,202401:bigint,202402:bigint> x|10|20",
		"a,2024\nx,10\ny,7":         "struct<a:string,2024:bigint> x|10 y|7",
		"a,2023,2024\nx,1950,2000":  "struct<a:string,2023:bigint,2024:bigint> x|1950|2000",
		"a,4711,4790\nx,10,20":      "struct<a:string,4711:bigint,4790:bigint> x|10|20",
		"size,36,38,40\nx,5,2,0":    "struct<size:string,36:bigint,38:bigint,40:bigint> x|5|2|0",
		"0,1,2\n7,1,9\n0,1,2":       "struct<0:bigint,1:bigint,2:bigint> 7|1|9 0|1|2",
		",0,1\n0,5,6":               "struct<_c0:bigint,0:bigint,1:bigint> 0|5|6",
		"0,1\n0.5,2.5":              "struct<0:double,1:double> 0.5|2.5",
		",0\n0,5\n1,7":              "struct<_c0:bigint,0:bigint> 0|5 1|7",
		"a,01,02\nx,10,20":          "struct<a:string,01:bigint,02:bigint> x|10|20",
		"a,4790,4711,5000\nx,1,2,3": "struct<a:string,4790:bigint,4711:bigint,5000:bigint> x|1|2|3",
		"Account:;DE12;\n\nFrom:;01.03.2024;\nTo:;31.03.2024;\n\na;b;c\nx;1;2": "struct<a:string,b:bigint,c:bigint> x|1|2",
		"0,1,2\n3,4,5":                            "struct<_c0:bigint,_c1:bigint,_c2:bigint> 0|1|2 3|4|5",
		"x,10,20\ny,11,21":                        "struct<_c0:string,_c1:bigint,_c2:bigint> x|10|20 y|11|21",
		"x,2020,2023\ny,1999,2001":                "struct<_c0:string,_c1:bigint,_c2:bigint> x|2020|2023 y|1999|2001",
		"age,18,65\nsize,36,44":                   "struct<_c0:string,_c1:bigint,_c2:bigint> age|18|65 size|36|44",
		"1,NA\n2,5":                               "struct<_c0:bigint,_c1:string> 1|NA 2|5",
		"a@x.org\nb@x.org":                        "struct<_c0:string> a@x.org b@x.org",
		"a,b,,\nx,y,p,q\nv,w,,":                   "struct<a:string,b:string,_c2:string,_c3:string> x|y|p|q v|w|NULL|NULL",
		"a,b,,\nv,w,,\nx,y,p,q":                   "struct<a:string,b:string,_c2:string,_c3:string> v|w|NULL|NULL x|y|p|q",
		"a,b,,\nx,old,p,q\nv,1,,":                 "struct<a:string,b:string,_c2:string,_c3:string> x|old|p|q v|1|NULL|NULL",
		"a,\nx,y\nv,w":                            "struct<a:string,_c1:string> x|y v|w",
		"My list,,\na,b,c\nx,y,z":                 "struct<a:string,b:string,c:string> x|y|z",
		"My list,,,\n\na,b,,\nx,1,p,q":            "struct<a:string,b:bigint,_c2:string,_c3:string> x|1|p|q",
		"name\nLi, Al\nWu, Bo":                    "struct<name:string> Li, Al Wu, Bo",
		"a\n1\n\"\"\n2":                           "struct<a:bigint> 1 NULL 2",
		"# x,y\n1,2":                              "struct<x:bigint,y:bigint> 1|2",
		"# made by logger, v2\n1,2":               "struct<_c0:bigint,_c1:bigint> 1|2",
		"# made by logger, v2\na,b\nx,y":          "struct<a:string,b:string> x|y",
		"#,name\n1,x":                             "struct<#:bigint,name:string> 1|x",
		"#a,b\nx,y":                               "struct<a:string,b:string> x|y",
		"Ada\x01\"x\nBo\x01\\N":                   "struct<_c0:string,_c1:string> Ada|\"x Bo|NULL",
		strings.Repeat("##x\n", 600) + "a,b\n1,2": "struct<a:bigint,b:bigint> 1|2",
	})
	late := read(t, "t.csv", "a,b,\n"+strings.Repeat("1,2,\n", 600)+"3,4,late")
	assert.True(t, strings.HasSuffix(late, "1|2|NULL\n3|4|late"), "%.200s", late)
}

func TestAStrayQuoteJoinsNoRows(t *testing.T) {
	wantAll(t, "t.csv", map[string]string{
		"a\tb\nx\t\"Big\ny\t2\"":                    "struct<a:string,b:string> x|\"Big y|2\"",
		"a,b,c\n1,\"Big,3\n2,2\",5":                 "struct<a:bigint,b:string,c:bigint> 1|\"Big|3 2|2\"|5",
		"a, b\n1, \"Big\n2, y\"":                    "struct<a:bigint,b:string> 1|\"Big 2|y\"",
		"a,b\n1,\"Big\n2,y":                         "struct<a:bigint,b:string> 1|\"Big 2|y",
		"a\tb\n1\t\"Big\" one\n2\t\"Hi\"\n3\tx":     "struct<a:bigint,b:string> 1|\"Big\" one 2|\"Hi\" 3|x",
		"a,b\n1,\"Hello\nworld,again\"":             "struct<a:bigint,b:string> 1|Hello world,again",
		"a,b\nAda,\"Main St\nOslo, Norway\"":        "struct<a:string,b:string> Ada|Main St Oslo, Norway",
		"\"a\",\"b\"\n\"1\",\"x\n2,y\"\n\"3\",\"\"": "struct<a:bigint,b:string> 1|x 2,y 3|NULL",
	})
}

func TestWarningsNameWhatWasTakenForGranted(t *testing.T) {
	header, row := sheetRow(texts("a", "b")), sheetRow(texts("x"), styled(0, "1"))
	merged := "<worksheet><sheetData>" + header + row + row + `</sheetData><mergeCell ref="A2:A3"/></worksheet>`
	for content, warning := range map[string]string{
		"a,b\nx,1\nTotal,1":      "row of totals",
		"orderDate\n45376":       "serial dates",
		"a,2023,2024\nx,1,2":     "taken for the header",
		"a\tb\n1\t\"x\n2\ty":     "quotes are read as plain text",
		workbook(t, header, nil): "others=Notes",
		workbook(t, "", map[string]string{"xl/a.xml": merged}): "cells=A2:A3",
	} {
		t.Chdir(tabletest.Folder(t, map[string]string{"t": content}))
		s := enginetest.Start(t)
		s.Do("FROM 't'")
		assert.Contains(t, s.Log.String(), warning)
	}
}

func TestADoubtFailsOnlyTheQueriesThatReadItsColumn(t *testing.T) {
	t.Chdir(tabletest.Folder(t, map[string]string{"t.csv": "id,day\n1,03/04/2024\n"}))
	s := enginetest.Start(t)
	s.Want("SELECT id FROM 't.csv'", "1")
	s.Refuse("SELECT id FROM 't.csv' WHERE day > '2024-01-01'", "[AMBIGUOUS_FILE_CONTENT]", "line 2")
}

func TestJSONValuesLieAnywhere(t *testing.T) {
	const three = "struct<a:bigint> 1 2 3"
	wantAll(t, "t.json", map[string]string{
		`{"a":1}{"a":2} {"a":3}`:                         three,
		"{\"a\":1}\n{\"a\":2}{\"a\":3}\n":                three,
		"{\n \"a\": 1\n}\n{\n \"a\": 2\n}\r\n{\"a\":3}":  three,
		"{\"a\":1},\n{\"a\":2},\n{\"a\":3}":              three,
		"[{\"a\":1},{\"a\":2}][]\n[{\"a\":3}]":           three,
		utf16Text("{\"a\":1}\n{\"a\":2}\n{\"a\":3}"):     three,
		gzipped(t, "{\"a\":1}\n{\"a\":2}\n{\"a\":3}"):    three,
		`{"n":5,"o":{"x":1}}{"n":"","o":""}`:             `struct<n:bigint,o:struct<x:bigint>> 5|{"x":1} NULL|NULL`,
		`{"e":{},"_corrupt_record":"x"}`:                 "struct<_corrupt_record:string,e:string> x|{}",
		`{"a":9007199254740993}{"a":0.5}`:                "struct<a:string> 9007199254740993 0.5",
		`{"a":0.30000000000000004,"b":9007199254740993}`: "struct<a:double,b:bigint> 0.30000000000000004|9007199254740993",
	})
	for content, want := range map[string]string{
		"[{\"a\":1},\n{\"a\":2},":                                   "cut short",
		"[\n{\"a\":1},\n{\n\"a\":x\n}]":                             "line 4",
		"{\"a\":1}\n{\"a\":2} x\n{\"a\":3}":                         "line 2",
		"{\"a\":1}\nnot JSON\n{\"a\":3}":                            "option mode",
		`{"a":1,"a":2}`:                                             "key `a` twice",
		"[" + strings.Repeat(`{"a":true},`, 99_999) + "\n{\"a\":}]": "line 2",
	} {
		assert.Contains(t, read(t, "t.json", content), want)
	}
	assert.Equal(t, "struct<a:bigint>\n1\n3", read(t, "t.json", "{\"a\":1}\n{\"a\":\n{\"a\":3}", "mode", "DROPMALFORMED"))
	assert.Equal(t, "struct<a:bigint>\n1", read(t, "t.json", "// note\n[/* x */{\"a\":1}]", "allowComments", "true"))
}

func TestALargeFileInDisguiseIsReadOnce(t *testing.T) {
	var csv, json strings.Builder
	csv.WriteString("n\n")
	for i := range 100_000 {
		fmt.Fprintln(&csv, i)
		fmt.Fprintf(&json, "{\"n\":%d}\n", i)
	}
	t.Chdir(tabletest.Folder(t, map[string]string{
		"a.csv": gzipped(t, csv.String()), "b.csv": utf16Text(csv.String()), "c.json": gzipped(t, json.String()),
		"d.json": strings.ReplaceAll(json.String(), "\n", ""), "e.csv.gz": csv.String(),
	}))
	s := enginetest.Start(t, "spark.sql.files.maxPartitionBytes=100k")
	for _, name := range []string{"a.csv", "b.csv", "c.json", "d.json", "e.csv.gz"} {
		s.Want("SELECT count(*), sum(n) FROM '"+name+"'", "100000|4999950000")
	}
}

func TestAFolderLosesNothing(t *testing.T) {
	t.Chdir(tabletest.Folder(t, map[string]string{
		"csv/a.csv": "id,v\n1,2\n", "csv/b.csv": "w,ID,v\nx,2,2.5\n", "csv/c.csv": "", "csv/d.csv": "id,v,z\n", "csv/~$a.csv": "\x00",
		"tree/a.csv": "n\n0", "tree/x/a.csv": "n\n1", "tree/x/x/b.csv": "n\n2", "tree/x/_tmp/c.csv": "n\n9",
		"hive/z=01067/c=Z%C3%BCrich/a.csv": "n\n1", "hive/z=1067/c=/a.csv": "n\n2", "hive/z=1.10/a.csv": "n\n3", "hive/a.csv": "n\n4",
		"years/y=2024/a.csv": "n\n1", "inner/d=2024-03-01/a.csv": "d\n2024-03-01 10:00", "inner/d=2024-03-02/a.csv": "d\n2024-03-02 11:00",
		"half/k=1/a.csv": "n\n1", "half/b.csv": "n,k\n2,2",
		"parts/a.csv": "Ada,Oslo\nBo,Lima", "parts/b.csv": "Cy,Pune\nDi,Rome", "mixed/a.csv": "a\n1", "mixed/b.json": `{"a":1}`,
	}))
	s := enginetest.Start(t)
	s.Want("SELECT * FROM 'csv'", "1|2.0|NULL", "2|2.5|x")
	for _, path := range []string{"tree", "tree/**", "tree/**/*.csv", "tree/**.csv", "tree/**/*", "tree/*"} {
		s.Want("SELECT n FROM '"+path+"' ORDER BY n", "0", "1", "2")
	}
	s.Want("SELECT _c0 FROM csv.`tree/**/a.csv`", "n", "1")
	for _, path := range []string{"hive", "hive/**/*.csv"} {
		s.Want("SELECT * FROM '"+path+"' ORDER BY n", "1|01067|Zürich", "2|1067|", "3|1.10|NULL", "4|NULL|NULL")
	}
	require.Equal(t, "struct<n:bigint,y:int>", s.Schema("SELECT * FROM 'years'"))
	s.Want("SELECT * FROM 'inner'", "2024-03-01 10:00:00", "2024-03-02 11:00:00")
	s.Do("CREATE TEMP VIEW given (d TIMESTAMP) USING auto OPTIONS (path 'inner')")
	s.Want("TABLE given", "2024-03-01 10:00:00", "2024-03-02 11:00:00")
	s.Refuse("SELECT * FROM 'half'", "`k` is a column of some files")
	s.Refuse("SELECT * FROM 'parts'", "option header")
	s.Want("SELECT count(*) FROM 'parts' WITH (header 'false')", "4")
	s.Refuse("SELECT * FROM 'mixed'", "different formats")
	s.Do("CREATE TEMP VIEW v (id INT, typo INT) USING auto OPTIONS (path 'csv')")
	s.Refuse("TABLE v", "no column `typo`")
}

func TestFilesWithSchemasAreUnited(t *testing.T) {
	for _, format := range []string{"parquet", "arrow"} {
		t.Chdir(tabletest.Folder(t, map[string]string{"t/0/empty." + format: ""}))
		s := enginetest.Start(t)
		for i, query := range []string{
			"SELECT 'x' id, 1 unused WHERE false",
			"SELECT 1 id, 1L n, 1.5 d, int(NULL) day, named_struct('a', 1) s, array(1) l, array(int(NULL)) e, 7 code, 1 odd, 9007199254740993 big",
			"SELECT 'late' note, 2L ID, 0.5D n, 22.25 d, DATE'2024-03-25' day, named_struct('b', 'x', 'a', 2L) s, " +
				"array(2.5D) l, array(array(1)) e, 'A7' code, array(1) odd, 0.5D big",
		} {
			s.Do(fmt.Sprintf("INSERT OVERWRITE DIRECTORY 't/%d' USING %s %s", i+1, format, query))
		}
		const columns = "SELECT * EXCEPT (odd, big) FROM 't'"
		require.Equal(t, "struct<id:bigint,n:double,d:decimal(4,2),day:date,s:struct<a:bigint,b:string>,"+
			"l:array<double>,e:array<array<int>>,code:string,note:string>", s.Schema(columns))
		s.Want(columns, `1|1.0|1.50|NULL|{"a":1,"b":null}|[1.0]|[null]|7|NULL`, `2|0.5|22.25|2024-03-25|{"a":2,"b":"x"}|[2.5]|[[1]]|A7|late`)
		s.Want("SELECT id FROM 't' WHERE n = 1 AND code = '7'", "1")
		s.Want("SELECT count(*) FROM 't'", "2")
		s.Refuse("SELECT odd FROM 't'", "odd", "cannot be read as INT")
		s.Refuse("SELECT big FROM 't'", "9007199254740993")
	}
}
