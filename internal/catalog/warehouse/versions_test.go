package warehouse_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// stored returns a copy of the warehouse that testdata keeps for a version of the format.
func stored(t *testing.T, version string) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../../testdata/warehouse/"+version)))
	return folder
}

// contents returns the files below a folder, by their names.
func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	for _, name := range storagetest.Tree(t, folder) {
		if !strings.HasSuffix(name, "/") {
			data, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			files[name] = string(data)
		}
	}
	return files
}

// checkVersion1 requires all that v1.sql made.
func checkVersion1(t *testing.T, s *enginetest.Session) {
	s.Want("SHOW DATABASES", "default", "empty", "shop")
	require.Contains(t, s.Do("DESCRIBE DATABASE EXTENDED shop"), "Properties|((team,sales))")
	require.Equal(t, "struct<bool:boolean,tiny:tinyint,small:smallint,int:int,big:bigint,float:float,double:double,short_decimal:decimal(3,2),"+
		"long_decimal:decimal(22,2),string:string,binary:binary,date:date,ts:timestamp,ntz:timestamp_ntz,time:time(6),months:interval year to month,"+
		"hours:interval day to hour,array:array<int>,map:map<string,array<int>>,struct:struct<a b:int>>", s.Schema("TABLE every_type"))
	s.Want("TABLE every_type", `true|1|2|3|4|1.5|2.5|1.25|12345678901234567890.12|é|A|2024-02-29|2024-03-01 00:00:00.000001|2024-03-01 09:00:00|10:30:00|`+
		`1-2|1 02:00:00.000000000|[1,null]|{"k":[1]}|{"a b":1}`)
	s.Want("TABLE shop.lenient", "NULL|9") // without ANSI and in Tokyo, as it was made
	s.Want("TABLE shop.in_mysql", "3")

	s.Do("USE shop")
	s.Want("SHOW TABLES", "shop|elsewhere|false", "shop|in_mysql|false", "shop|lenient|false", "shop|no_rows|false", "shop|orders|false")
	s.Want("SELECT * FROM orders ORDER BY id", "1|a  |NULL|a/b|2024-03-01 00:00:00", "2|b  |NULL|NULL|NULL", "3|new|late|x|NULL")
	s.Want("SHOW CREATE TABLE orders", "CREATE TABLE spark_catalog.shop.orders (\n  id INT COMMENT 'its number',\n  code CHAR(3) DEFAULT 'new',\n  note VARCHAR(5),\n"+
		"  region STRING,\n  at TIMESTAMP)\nUSING csv\nOPTIONS (\n  'header' = 'true')\nPARTITIONED BY (region, at)\nCOMMENT 'all orders'\nTBLPROPERTIES (\n  'tier' = 'gold')\n")
	require.Contains(t, s.Do("DESCRIBE EXTENDED orders id"), "max|3")
	require.Contains(t, s.Do("SHOW CREATE TABLE no_rows")[0], "CLUSTERED BY (n)\nSORTED BY (n)\nINTO 4 BUCKETS")
	require.Contains(t, s.Do("SHOW CREATE TABLE lenient")[0], "nothing COMMENT 'always NULL'")
	s.Want("TABLE no_rows")
	s.Refuse("TABLE elsewhere", "PATH_NOT_FOUND")
	s.Want("SELECT scaled(id), scaled(id, 2) FROM above(2)", "30|6")
}

// checkVersion2 requires all that v1.sql and v2.sql made.
func checkVersion2(t *testing.T, s *enginetest.Session) {
	s.Want("SHOW TABLES", "default|every_type|false", "default|logged|false", "default|total|false")
	s.Want("SELECT * FROM logged ORDER BY n", "0|0", "1|1", "2|0")
	s.Want("TABLE total", "6")
	s.Refuse("SELECT doomed()", "UNRESOLVED_ROUTINE")
	require.Contains(t, s.Do("DESCRIBE DATABASE EXTENDED empty"), "Properties|((state,logged))")
	checkVersion1(t, s)
}

func TestEachVersionOpensWhole(t *testing.T) {
	require.NotZero(t, count(t, stored(t, "v2"), "catalog-log", "*"))
	for version, check := range map[string]func(*testing.T, *enginetest.Session){"v1": checkVersion1, "v2": checkVersion2} {
		t.Run(version, func(t *testing.T) {
			folder := stored(t, version)
			before := contents(t, folder)
			check(t, open(t, folder))
			require.Equal(t, before, contents(t, folder), "reading changes no file")

			open(t, folder).Do("CREATE VIEW shop.brief AS SELECT 1 AS n", "DROP VIEW shop.brief")
			require.Contains(t, contents(t, folder)["catalog.json"], `"version": 2`)
			s := open(t, folder)
			check(t, s)
			s.Do("DROP TABLE elsewhere", "INSERT INTO orders (id) VALUES (4)")
			open(t, folder).Want("SELECT code FROM shop.orders WHERE id = 4", "new")
		})
	}
}

// A release that reads only version 1 must refuse the warehouse, since it would not see the entry.
func TestALargeVersion1GetsNoEntryBeforeItsUpgrade(t *testing.T) {
	catalog := `{"version": 1, "databases": {"default": {"comment": "` + strings.Repeat(".", large) + `"}}}`
	folder := tabletest.Folder(t, map[string]string{"catalog.json": catalog})
	connect(t, folder).do(database("d", ""))
	require.Contains(t, contents(t, folder)["catalog.json"], `"version": 2`)
	require.NoDirExists(t, filepath.Join(folder, "catalog-log"))
}

func TestAnUpgradeThatIsKilledLosesNothing(t *testing.T) {
	t.Parallel()
	for step, reached := 1, true; reached; step++ {
		folder := stored(t, "v1")
		c := connect(t, folder)
		c.SetHook(storagetest.FailAt(step, storagetest.ErrDied))
		err := c.try(database("empty", "upgraded"))
		reached = c.Calls() >= step
		require.Equal(t, took(err), strings.Contains(contents(t, folder)["catalog.json"], "upgraded"))
		checkVersion1(t, open(t, folder))
	}
}

func TestWhatVersion1LeftAtAKillIsClearedAway(t *testing.T) {
	folder := stored(t, "v1")
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{
		"_gosql_lock": {}, "_gosql_draft": {}, "_gosql_marks/half-made/_gosql_lock": {}, "tables/half-made/_SUCCESS": {},
		"_gosql_marks/shop-draft-t7bvnsxzl6jf": {Mode: fs.ModeDir}, // Its drop was killed ahead of the catalog's change.
	}))
	s := open(t, folder)
	s.Do("ALTER DATABASE empty SET DBPROPERTIES (a = 'b')")
	checkVersion1(t, s)
	require.NoDirExists(t, filepath.Join(folder, "tables", "half-made"))
	require.Zero(t, count(t, folder, "_gosql_[dl]*")+count(t, folder, "_gosql_*", "*"))
}
