package mysql_test

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/vector"
)

// everyType has a column's declaration, a value for it, and the type and value that it must read as in Berlin.
var everyType = [][4]string{
	{"TINYINT(1)", "2", "boolean", "true"},
	{"BIT(1)", "0", "boolean", "false"},
	{"BIT(16)", "0x4142", "binary", "AB"},
	{"TINYINT", "-128", "tinyint", "-128"},
	{"TINYINT UNSIGNED", "255", "smallint", "255"},
	{"SMALLINT", "-32768", "smallint", "-32768"},
	{"SMALLINT UNSIGNED", "65535", "int", "65535"},
	{"MEDIUMINT UNSIGNED", "16777215", "int", "16777215"},
	{"INT", "-2147483648", "int", "-2147483648"},
	{"INT(5) UNSIGNED ZEROFILL", "42", "bigint", "42"},
	{"BIGINT", "-9223372036854775808", "bigint", "-9223372036854775808"},
	{"BIGINT UNSIGNED", "18446744073709551615", "decimal(20,0)", "18446744073709551615"},
	{"FLOAT", "-1.25", "float", "-1.25"},
	{"DOUBLE", "1.7976931348623157e308", "double", "1.7976931348623157E308"},
	{"DECIMAL(10,2)", "-12345678.90", "decimal(10,2)", "-12345678.90"},
	{"DECIMAL(38,10) UNSIGNED", "1234567890123456789012345678.0123456789", "decimal(38,10)", "1234567890123456789012345678.0123456789"},
	{"DATE", "'1000-01-01'", "date", "1000-01-01"},
	{"YEAR", "2024", "date", "2024-01-01"},
	{"DATETIME(6)", "'2024-07-01 12:00:00.000001'", "timestamp", "2024-07-01 12:00:00.000001"},
	{"TIMESTAMP(3) NULL", "'2024-07-01 12:00:00.5'", "timestamp", "2024-07-01 14:00:00.5"},
	{"TIME(3)", "'23:59:59.25'", "time(6)", "23:59:59.25"},
	{"CHAR(5)", "'ab'", "string", "ab"},
	{"VARCHAR(20) CHARACTER SET latin1", "'Grüße'", "string", "Grüße"},
	{"TEXT", `'it''s; "so"\\ \n -- 😀 /* '`, "string", "it's; \"so\"\\ \n -- 😀 /* "},
	{"ENUM('a,b', 'c)')", "'c)'", "string", "c)"},
	{"SET('x', 'y')", "'x,y'", "string", "x,y"},
	{"JSON", `'{"a": 1}'`, "string", `{"a": 1}`},
	{"UUID", "'123e4567-e89b-12d3-a456-426614174000'", "string", "123e4567-e89b-12d3-a456-426614174000"},
	{"VARBINARY(9)", "''", "binary", ""},
	{"BLOB", "'x'", "binary", "x"},
}

const berlin = "spark.sql.session.timeZone=Europe/Berlin"

// makeEveryType makes the table `every type`, with a row of values and a row of NULLs, and returns the check of a view on it.
func (s *server) makeEveryType() (check func(view string)) {
	var columns, values, fields, cells []string
	for i, c := range everyType {
		if c[0] == "UUID" && !s.isMariaDB() {
			continue
		}
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1])
		fields, cells = append(fields, fmt.Sprintf("c%d:%s", i, c[2])), append(cells, c[3])
	}
	s.exec(fmt.Sprintf("CREATE TABLE `every type` (%s); INSERT INTO `every type` VALUES (%s); INSERT INTO `every type` () VALUES ()",
		strings.Join(columns, ", "), strings.Join(values, ", ")))
	return func(view string) {
		require.Equal(s.t, "struct<"+strings.Join(fields, ",")+">", s.Schema("TABLE "+view))
		s.Want("TABLE "+view, strings.Join(cells, "|"), strings.Repeat("|NULL", len(cells))[1:])
	}
}

func TestEveryTypeIsRead(t *testing.T) {
	s := start(t, berlin)
	check := s.makeEveryType()
	s.view("v", "dbtable 'every type'")
	check("v")

	s.view("v", "dbtable 'every type', preferTimestampNTZ true, tinyInt1isBit false, yearIsDateType false, customSchema 'c8 STRING'")
	require.Equal(t, "struct<c0:tinyint,c8:string,c17:smallint,c18:timestamp_ntz>", s.Schema("SELECT c0, c8, c17, c18 FROM v"))
	s.Want("SELECT c0, c8, c17 FROM v WHERE c8 < '0'", "2|-2147483648|2024")

	s.exec("CREATE TABLE f (f FLOAT); INSERT INTO f VALUES (16777215)") // which has more than the six digits of MySQL's text
	s.view("f", "query 'SELECT f FROM f -- all'")
	s.Want("SELECT CAST(f AS INT) FROM f", "16777215")
}

func TestValuesThatNoTypeHoldsAreNamed(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (d DATE, span TIME, wide DECIMAL(65,10)); INSERT INTO t VALUES ('0000-00-00', '-100:00:00', 1e40)")
	s.view("v", "dbtable 't'")
	s.Refuse("SELECT d FROM v", "`d`", "zeroDateTimeBehavior")
	s.Refuse("SELECT span FROM v", "`span`", "STRING")
	s.Refuse("SELECT wide FROM v", "`wide`", "STRING")
	s.view("v", "dbtable 't', zeroDateTimeBehavior 'CONVERT_TO_NULL', customSchema 'span STRING, wide STRING'")
	s.Want("TABLE v", "NULL|-100:00:00|10000000000000000000000000000000000000000.0000000000")
}

// Spark takes the digits that are too many from behind the point, and rounds half up.
func TestWideDecimalsKeepTheirWholeDigits(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (a DECIMAL(65,30), b DECIMAL(40,1), c DECIMAL(39,30) UNSIGNED);" +
		"INSERT INTO t VALUES (1.2345, 2.5, 1), (-99999999999999999999999999999999999.0004, NULL, NULL)")
	for _, source := range []string{"dbtable 't'", "query 'SELECT * FROM t'"} {
		s.view("v", source)
		require.Equal(t, "struct<a:decimal(38,3),b:decimal(38,0),c:decimal(38,29)>", s.Schema("TABLE v"))
		s.Want("SELECT a, b FROM v", "1.235|3", "-99999999999999999999999999999999999.000|NULL")
		s.Want("SELECT count(*) FROM v WHERE a = 1.235 AND b >= 3", "1")
	}
}

func (s *server) makeEvents() {
	s.exec(`CREATE TABLE events (id INT, amount DECIMAL(20,2), score DOUBLE, day DATE, stamp TIMESTAMP NULL, wall DATETIME, name VARCHAR(9) CHARACTER SET latin1, pad TEXT);
		INSERT INTO events SELECT seq, 90000000000000000 + seq / 100, seq / 4, DATE '2020-01-01' + INTERVAL seq DAY, TIMESTAMP '2024-03-01 00:00:00' + INTERVAL seq HOUR,
			TIMESTAMP '2024-03-01 00:00:00' + INTERVAL seq HOUR, CONCAT(IF(seq % 2, 'n', 'N'), seq DIV 2), REPEAT('x', 100) FROM ` + seq(1, 3000) + `;
		INSERT INTO events (pad) VALUES ('')`)
}

func TestFiltersAndColumnsArePushedDown(t *testing.T) {
	s := start(t, berlin)
	s.makeEvents()
	p := s.proxy()
	s.Do("CREATE TEMP VIEW v " + s.using(p.address, "dbtable 'events'"))
	for condition, want := range map[string]string{
		"id > 2998":                               "2|2999",
		"id IN (5, 7)":                            "2|5",
		"amount = 90000000000000000.07":           "1|7",
		"score <= 0.5":                            "2|1",
		"day = DATE '2020-01-03'":                 "1|2",
		"stamp = TIMESTAMP '2024-03-01 05:00:00'": "1|4",
		"wall = TIMESTAMP '2024-03-01 05:00:00'":  "1|5",
		"wall = TIMESTAMP '2024-03-31 03:00:00'":  "2|722", // 02:00 is skipped that night, and so means 03:00
		"name = 'n4'":                             "1|9",   // the server finds N4 too
	} {
		p.fetched.Store(0)
		s.Want("SELECT count(pad), min(id) FROM v WHERE "+condition, want)
		require.Less(t, p.fetched.Load(), int64(20_000), condition)
	}
	p.fetched.Store(0)
	s.Want("SELECT count(id) FROM v", "3000")
	require.Less(t, p.fetched.Load(), int64(50_000), "only one column is fetched")

	s.Want("SELECT count(*) FROM v WHERE name >= 'a'", "1500") // by bytes, where the server would count all
	s.Want("SELECT count(*) FROM v WHERE name = '数'", "0")     // which the server cannot compare with latin1
	s.Want("SELECT count(*) FROM v WHERE score < double('NaN') AND day > DATE '0001-01-01'", "3000")
	s.Want("SELECT id FROM v LIMIT 1", "1")
}

func TestBatchesOfLargeValuesEndEarly(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (s LONGTEXT); INSERT INTO t SELECT REPEAT('x', 262144) FROM " + seq(1, 40))
	s.view("live", "dbtable 't'")
	path := filepath.ToSlash(filepath.Join(t.TempDir(), "t.sql"))
	rows := strings.Repeat(",('"+strings.Repeat("x", 262144)+"')", 40)
	require.NoError(t, os.WriteFile(path, []byte("CREATE TABLE t (s longtext); INSERT INTO t VALUES "+rows[1:]+";"), 0o600))
	s.Do("CREATE TEMP VIEW dumped USING mysqldump OPTIONS (path '" + path + "')")
	for _, view := range []string{"live", "dumped"} {
		total := 0
		require.NoError(t, s.run(t.Context(), "SELECT length(s) FROM "+view, func(b *vector.Batch) error {
			require.LessOrEqual(t, b.Rows(), vector.BatchBytes/262144, view)
			total += b.Rows()
			return nil
		}))
		require.Equal(t, 40, total)
	}
}

func TestBadOptionsAreRefusedBeforeConnecting(t *testing.T) {
	s := enginetest.Start(t)
	const url = "url 'jdbc:mysql://127.0.0.1:0/d', "
	for options, want := range map[string]string{
		"dbtable 't'": "the option url",
		"url 'jdbc:sqlserver://u:hunter2@h/d', dbtable 't'":  "no other kind of database",
		"url 'jdbc:mysql://u:hunter2%zz@h/d', dbtable 't'":   "%XX",
		"url 'jdbc:mysql://u:12/hunter2@h/d', dbtable 't'":   "%XX",
		"url 'jdbc:postgresql://u:hunter2@h/d', dbtable 't'": "connectors/postgres",
		url + "user 'u'":                                      "one of the options dbtable and query",
		url + "dbtable 't', query 'SELECT 1'":                 "one of the options dbtable and query",
		url + "dbtable 'a.b.c'":                               "database.table",
		url + "dbtable 't', partitionColumn 'id'":             "lowerBound",
		url + "dbtable 't', batchsize 0":                      "batchsize",
		url + "dbtable 't', sslMode 'maybe'":                  "VERIFY_IDENTITY",
		url + "dbtable 't', keytab 'k', password = 'hunter2'": "keytab is not supported",
	} {
		require.NotContains(t, s.Refuse("CREATE TEMP VIEW v USING jdbc OPTIONS ("+options+")", want), "hunter2")
	}
}

func TestADumpByTheServerReadsAsItsTables(t *testing.T) {
	s := start(t, berlin)
	check := s.makeEveryType()
	s.makeEvents()
	s.exec(`CREATE TABLE bytes (n INT PRIMARY KEY, b BLOB, CHECK (n >= 0)); INSERT INTO bytes SELECT seq, CONCAT(CHAR(seq), CHAR(255 - seq), CHAR(92)) FROM ` + seq(0, 255) + `;
		CREATE TABLE none (n INT); CREATE VIEW a_view AS SELECT 1;
		CREATE TRIGGER a_trigger AFTER INSERT ON none FOR EACH ROW BEGIN DELETE FROM bytes; INSERT INTO events (id) VALUES (1); END;
		CREATE PROCEDURE a_procedure() BEGIN DELETE FROM bytes; INSERT INTO events (id) VALUES (1); END`)
	host, port, err := net.SplitHostPort(s.config.Addr)
	require.NoError(t, err)
	for _, flags := range []string{"--routines", "--compact", "--hex-blob --complete-insert --skip-extended-insert --databases", "--compatible=ansi --default-character-set=utf8mb4"} {
		command := exec.Command(cmp.Or(os.Getenv("GOSQL_TEST_MYSQLDUMP"), "mysqldump"), append([]string{"--no-defaults", "-h", host, "-P", port, "-u", s.config.User}, append(strings.Fields(flags), s.config.DBName)...)...)
		command.Env = append(os.Environ(), "MYSQL_PWD="+s.config.Passwd)
		dump, err := command.Output()
		require.NoError(t, err)
		path := filepath.ToSlash(filepath.Join(t.TempDir(), "shop.sql"))
		require.NoError(t, os.WriteFile(path, dump, 0o600))
		open := func(table string) {
			s.Do(fmt.Sprintf("CREATE OR REPLACE TEMP VIEW dumped USING mysqldump OPTIONS (path '%s', dbtable '%s')", path, table))
		}
		open("every type")
		check("dumped")
		for _, table := range []string{"events", "bytes", "none"} {
			open(table)
			s.view("live", "dbtable '"+table+"'")
			s.Want("(TABLE dumped EXCEPT ALL TABLE live) UNION ALL (TABLE live EXCEPT ALL TABLE dumped)")
			s.Want("SELECT count(*) FROM dumped", s.ask("SELECT count(*) FROM "+table))
		}
	}
}
