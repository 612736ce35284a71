package mysqldump_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// shop is laid out as MySQL 8 dumps are. The tests of the package jdbc read dumps that a server makes.
var shop = strings.ReplaceAll(`-- MySQL dump 10.13
/*!40103 SET TIME_ZONE='+00:00' */;
USE ~a~;
CREATE TABLE ~t~ (
  ~id~ int unsigned NOT NULL,
  ~we~~ird~ varchar(9) COLLATE utf8mb4_0900_ai_ci DEFAULT 'a,b)' COMMENT 'x; y',
  ~price~ decimal(6,2), ~flag~ bit(1), ~raw~ blob,
  PRIMARY KEY (~id~), KEY ~k~ (~id~, ~price~)
) ENGINE=InnoDB;
/*!40000 ALTER TABLE ~t~ DISABLE KEYS */;
INSERT INTO ~t~ VALUES (1,'it\'s;',-0.50,_binary '\0',0x41),(2,NULL,3.00,b'1',_binary 'B');
DELIMITER $$
CREATE PROCEDURE p() BEGIN DELETE FROM t; INSERT INTO t VALUES (9); END$$
DELIMITER ;
INSERT INTO ~t~ (~raw~, ~flag~, ~price~, ~we~~ird~, ~id~) VALUES ('',1,1e1,'é',3);
USE ~b~;
CREATE TABLE ~t~ (~n~ int);
-- Dump completed
`, "~", "`")

func read(t testing.TB, dump, name string) ([]string, error) {
	path := filepath.Join(tabletest.Folder(t, map[string]string{"shop.sql": dump}), "shop.sql")
	opened, err := tables.Open(t.Context(), table.Spec{Format: "mysqldump", Paths: []string{path}, Options: map[string]string{"dbtable": name}}, conf.Settings{})
	if err != nil {
		return nil, err
	}
	rows, err := tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
	return append([]string{opened.Schema().String()}, rows...), err
}

func TestATableIsRead(t *testing.T) {
	for _, dump := range []string{shop, "\uFEFF" + strings.ReplaceAll(shop, "\n", "\r\n")} {
		rows, err := read(t, dump, "a.t")
		require.NoError(t, err)
		require.Equal(t, []string{
			"struct<id:bigint,we`ird:string,price:decimal(6,2),flag:boolean,raw:binary>", "1|it's;|-0.50|false|A", "2|NULL|3.00|true|B", "3|é|10.00|true|",
		}, rows)
	}
}

func TestADumpLargerThanTheBuffer(t *testing.T) {
	dump := "CREATE TABLE t (n int, s text);\n"
	for i := range 40 {
		dump += fmt.Sprintf("INSERT INTO t VALUES (%d,'%s');\n", i, strings.Repeat(`;\'`, i*i*10))
	}
	rows, err := read(t, dump, "")
	require.NoError(t, err)
	require.Len(t, rows, 41)
	require.Equal(t, "39|"+strings.Repeat(";'", 15210), rows[40])
}

func TestADumpCutAnywhereIsAnError(t *testing.T) {
	for n := len("-- MySQL dump "); n < len(shop)-1; n++ {
		_, err := read(t, shop[:n], "a.t")
		require.ErrorContains(t, err, "cut short", n)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	const create = "CREATE TABLE t (n int, s text);\n"
	for _, c := range [][3]string{
		{shop, "", "one of the tables in"},
		{shop, "u", "a.t, b.t"},
		{shop, "t", "line 17: b.t is a second table"},
		{"SELECT 1;", "", "no CREATE TABLE"},
		{create + "UPDATE t SET n = 1;", "", "line 2: only a server can run UPDATE"},
		{create + "DELETE a FROM u a JOIN t USING (n);", "", "run DELETE"},
		{create + "UPDATE u, t SET t.n = 1;", "", "run UPDATE"},
		{create + "ALTER TABLE t ADD KEY (n), DROP COLUMN s;", "", "run ALTER"},
		{create + "ALTER TABLE t ADD m int;", "", "run ALTER"},
		{create + "ALTER TABLE t MODIFY n date;", "", "run ALTER"},
		{create + "ALTER TABLE u EXCHANGE PARTITION p WITH TABLE t;", "", "run ALTER"},
		{create + "/*!50001 DROP TABLE IF EXISTS t*/;", "", "run DROP"},
		{create + "LOAD DATA INFILE 'f' INTO TABLE t;", "", "run LOAD"},
		{create + "CALL fill();", "", "run CALL"},
		{create + "BEGIN; INSERT INTO t VALUES (1, ''); ROLLBACK;", "", "run ROLLBACK"},
		{"CREATE TABLE t (n int) SELECT 1 AS n;", "", "with LIKE or SELECT"},
		{"/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='' */;" + create, "", "cut short"},
		{create + "INSERT INTO t VALUES (1, '') ON DUPLICATE KEY UPDATE n = 2;", "", "literal values"},
		{create + "INSERT INTO t VALUES (1 + 1, '');", "", "literal values"},
		{create + "INSERT INTO t VALUES (1, ''),;", "", "literal values"},
		{create + "INSERT INTO t SELECT 1, '';", "", "literal values"},
		{create + "INSERT INTO t VALUES (1, now());", "", "literal values"},
		{create + "INSERT INTO t VALUES (1);", "", "1 values for 2 columns"},
		{create + "INSERT INTO t (n) VALUES (1);", "", "no values for the column `s`"},
		{create + "INSERT INTO t VALUES (1, '\xe9');", "", "option encoding"},
		{create + "INSERT INTO t VALUES ('x', '');", "", "column `n`"},
		{create + "INSERT INTO t VALUES (" + strings.Repeat("(", 1<<20) + ";", "", "literal values"},
	} {
		_, err := read(t, c[0], c[1])
		require.ErrorContains(t, err, c[2])
		require.ErrorContains(t, err, "shop.sql")
	}
}

func TestWhatLeavesTheRowsAloneIsPassedOver(t *testing.T) {
	rows, err := read(t, `DROP TABLE IF EXISTS t; CREATE TABLE t (n int(11), s text); INSERT INTO t VALUES (1, 'a');
		ALTER TABLE t ADD PRIMARY KEY (n), ADD CONSTRAINT f FOREIGN KEY (n, s) REFERENCES u (a, b);
		ALTER TABLE t MODIFY n int(11) NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=2;
		ALTER TABLE u ADD FOREIGN KEY (a) REFERENCES t (n), DROP COLUMN b;
		UPDATE u SET a = (SELECT max(n) FROM t); DROP TABLE other.t; DROP TRIGGER t;`, "t")
	require.NoError(t, err)
	require.Equal(t, []string{"1|a"}, rows[1:])
}

// The meanings are those in MySQL's manual, under Literal Values.
func TestLiterals(t *testing.T) {
	for literal, want := range map[string]string{
		`'a''b' "c""d" 'e'`: `a'bc"de`, `''''`: `'`, `'\0\b\n\r\t\Z\\\'\x\%\_'`: "\x00\b\n\r\t\x1a\\'x\\%\\_",
		`N'é'`: "é", `_utf8mb4 0x41`: "A", `X'4142'`: "AB", `x''`: "", `0x141`: "\x01A", `b'100000101000010'`: "AB", `0b1000001`: "A",
		`- /* c */ 1.50`: "-1.50", `+.5`: ".5", `-1.5E+2`: "-150", `TRUE`: "1", `null`: "NULL",
	} {
		rows, err := read(t, "CREATE TABLE t (s text); INSERT t VALUE ("+literal+");", "")
		require.NoError(t, err, literal)
		require.Equal(t, []string{want}, rows[1:], literal)
	}
}

func TestTimestampsAreInTheZoneThatTheDumpSets(t *testing.T) {
	const create, insert = "CREATE TABLE t (ts timestamp);", "INSERT INTO t VALUES ('2024-07-01 12:00:00');"
	want, err := read(t, "SET time_zone = '+00:00';"+create+"INSERT INTO t VALUES ('2024-07-01 10:00:00');", "")
	require.NoError(t, err)
	for _, dump := range []string{
		`SET NAMES utf8mb4, time_zone = "+02:00";` + create + insert,
		create + "SET @@session.time_zone = 'Europe/Berlin'; SET GLOBAL time_zone = '+05:00';" + insert,
	} {
		rows, err := read(t, dump, "")
		require.NoError(t, err)
		require.Equal(t, want, rows, dump)
	}
	_, err = read(t, create+insert+"SET time_zone = '+02:00';"+insert, "")
	require.ErrorContains(t, err, "the time zone changes")
}

func FuzzRead(f *testing.F) {
	f.Add(shop)
	f.Fuzz(func(t *testing.T, dump string) {
		if _, err := read(t, dump, "a.t"); err != nil {
			require.ErrorContains(t, err, "shop.sql")
		}
	})
}
