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

func FuzzRead(f *testing.F) {
	f.Add(shop)
	f.Fuzz(func(t *testing.T, dump string) {
		if _, err := read(t, dump, "a.t"); err != nil {
			require.ErrorContains(t, err, "shop.sql")
		}
	})
}
