package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/table"
)

const losAngeles = "spark.sql.session.timeZone=America/Los_Angeles"

func TestAValueWithoutAZoneIsWrittenInTheSessions(t *testing.T) {
	s := start(t, losAngeles)
	s.exec("CREATE TABLE t (ts TIMESTAMP NULL, wall DATETIME, y YEAR); INSERT INTO t (ts) VALUES ('2024-07-01 07:00:00')")
	for _, kind := range []string{"STRING", "DATE", "TIMESTAMP_NTZ", "TIMESTAMP"} {
		s.view("z", "dbtable 't', customSchema 'ts "+kind+"'")
		s.Do("INSERT OVERWRITE z SELECT * FROM z")
		require.Equal(t, "2024-07-01 07:00:00", s.ask("SELECT ts FROM t"), kind)
	}
	for value, want := range map[string]string{
		"'2024-01-01 00:00:00'":               "2024-01-01 08:00:00|2024-01-01 00:00:00",
		"'2024-01-01 00:00:00+02:00'":         "2023-12-31 22:00:00|2023-12-31 14:00:00",
		"DATE '2024-01-01'":                   "2024-01-01 08:00:00|2024-01-01 00:00:00",
		"TIMESTAMP_NTZ '2024-03-10 02:30:00'": "2024-03-10 10:30:00|2024-03-10 02:30:00", // an hour that is skipped
	} {
		s.exec("DELETE FROM t")
		require.NoError(t, s.save("SELECT "+value+" AS ts, "+value+" AS wall", table.Append))
		require.Equal(t, want, s.ask("SELECT CONCAT(ts, '|', wall) FROM t"), value)
	}
	require.ErrorContains(t, s.save("SELECT 'soon' AS ts", table.Append), `cannot hold "soon"`)
	require.ErrorContains(t, s.save("SELECT 2024 AS ts", table.Append), "convert it to a timestamp")
	require.ErrorContains(t, s.save("SELECT DATE '2024-05-06' AS y", table.Append), "write its year")
}

func TestAZoneSetOnTheServerShiftsNoTimestamp(t *testing.T) {
	s := start(t, losAngeles)
	s.setGlobal("time_zone", "'-03:00'")
	s.exec("CREATE TABLE t (id INT, ts TIMESTAMP(1) NULL); INSERT INTO t VALUES (1, '2024-07-01 20:00:00.5'), (2, NULL), (3, 0)")
	const zoned = `, zeroDateTimeBehavior 'CONVERT_TO_NULL', sessionInitStatement "SET time_zone = '+09:00'"`
	s.view("v", "dbtable 't'"+zoned)
	s.view("q", "query 'SELECT *, DATE(ts) AS day FROM t'"+zoned)
	for _, view := range []string{"v", "q"} {
		s.Want("SELECT ts FROM "+view, "2024-07-01 13:00:00.5", "NULL", "NULL")
		s.Want("SELECT id FROM "+view+" WHERE ts = TIMESTAMP '2024-07-01 13:00:00.5'", "1")
	}
	s.Want("SELECT day FROM q JOIN v USING (ts)", "2024-07-02") // The query computes in the zone that was asked for.
	s.Do("INSERT OVERWRITE v SELECT * FROM q WHERE id = 1 |> DROP day")
	require.Equal(t, "2024-07-01 20:00:00.5", s.ask("SELECT ts FROM t"))
}

func TestTheServerComputesInTheZoneThatIsAskedFor(t *testing.T) {
	s := start(t, losAngeles)
	const serversZone = "SET time_zone = DEFAULT"
	s.setGlobal("time_zone", "'-03:30'")
	s.exec("CREATE TABLE t (ts TIMESTAMP NULL, added DATETIME DEFAULT CURRENT_TIMESTAMP); CREATE VIEW w AS SELECT DATE(ts) FROM t")
	require.NoError(t, s.save("SELECT TIMESTAMP '2024-07-01 03:00:00Z' AS ts", table.Append, "sessionInitStatement", serversZone))
	require.Equal(t, "2024-07-01 03:00:00|-7",
		s.ask("SELECT CONCAT(ts, '|', ROUND(TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), added) / 30)) FROM t"))
	s.view("w", "dbtable 'w'")
	s.Want("TABLE w", "2024-07-01")
	s.view("w", "dbtable 'w', sessionInitStatement '"+serversZone+"'")
	s.Want("TABLE w", "2024-06-30")
}

func TestTheRepeatedHourIsNeverMisread(t *testing.T) {
	s := start(t)
	// The zone puts its clocks back from -07:00 to -08:00 at 2024-11-03 09:00 UTC.
	s.exec(`INSERT INTO mysql.time_zone (Use_leap_seconds) VALUES ('N'); SET @z = LAST_INSERT_ID();
		INSERT INTO mysql.time_zone_name VALUES (DATABASE(), @z);
		INSERT INTO mysql.time_zone_transition_type VALUES (@z, 0, -28800, 0, 'W'), (@z, 1, -25200, 1, 'S');
		INSERT INTO mysql.time_zone_transition VALUES (@z, 1710064800, 1), (@z, 1730624400, 0);
		CREATE TABLE t (id INT, ts TIMESTAMP NULL);
		INSERT INTO t VALUES (1, '2024-11-03 07:30:00'), (2, '2024-11-03 08:30:00'), (3, '2024-11-03 09:30:00')`)
	t.Cleanup(func() {
		for _, list := range []string{"", "_name", "_transition_type", "_transition"} {
			s.exec("DELETE FROM mysql.time_zone" + list + " WHERE Time_zone_id = @z")
		}
	})
	all := []string{"2024-11-03 07:30:00", "2024-11-03 08:30:00", "2024-11-03 09:30:00"}
	zoned := `, sessionInitStatement "SET time_zone = '` + s.config.DBName + `'"`
	s.view("v", "dbtable 't'"+zoned)
	s.Do("INSERT OVERWRITE v TABLE v")
	s.Want("SELECT ts FROM v", all...)
	s.view("q", "query 'SELECT * FROM t'"+zoned)
	s.Want("SELECT ts FROM q WHERE id = 1", all[0])
	if s.isMariaDB() {
		s.Want("SELECT ts FROM q", all...)
	} else {
		s.Refuse("SELECT ts FROM q", "2024-11-03 01:30:00, which occurs twice")
	}
}

func TestTextIsUTF8WhateverTheSessionStartsWith(t *testing.T) {
	s := start(t)
	s.setGlobal("init_connect", "'SET NAMES latin1, sql_select_limit = 1, autocommit = 0'")
	login := s.user(noTriggerRight) // since init_connect is not run for an administrator
	for _, setUp := range []string{"", ", sessionInitStatement 'SET NAMES latin1'"} {
		s.exec("DROP TABLE IF EXISTS 表; CREATE TABLE 表 (名 VARCHAR(9)); INSERT INTO 表 VALUES ('日本')")
		s.view("v", "dbtable '表', "+login+setUp)
		s.Do("INSERT INTO v VALUES ('é😀')")
		require.Equal(t, "C3A9F09F9880,E697A5E69CAC", s.ask("SELECT GROUP_CONCAT(HEX(名) ORDER BY HEX(名)) FROM 表"))
		s.Want("SELECT `名` FROM v", "日本", "é😀")
		s.view("v", `query "SELECT '本' AS s", `+login+setUp)
		s.Want("TABLE v", "本")
	}
}

func TestEmptyTextIsNotWrittenAsNull(t *testing.T) {
	s := start(t)
	if !s.isMariaDB() {
		t.Skip("only MariaDB has such a mode")
	}
	s.setGlobal("sql_mode", "'EMPTY_STRING_IS_NULL'")
	s.exec("CREATE TABLE t (s TEXT)")
	require.NoError(t, s.save("SELECT '' AS s", table.Append))
	require.Equal(t, "1", s.ask("SELECT count(s) FROM t"))
	s.view("v", "dbtable 't'")
	s.Want("SELECT count(*) FROM v WHERE s = ''", "1")
}

func TestASlowQueryOutlastsTheServersIdleTimeouts(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT); CREATE TABLE m (id INT) ENGINE MyISAM")
	s.setGlobal("wait_timeout", "1")
	if s.isMariaDB() {
		s.setGlobal("idle_transaction_timeout", "1")
		s.setGlobal("idle_write_transaction_timeout", "1")
	}
	s.exec("CREATE TABLE one (id INT); INSERT INTO one VALUES (1)")
	s.view("slow", "query 'SELECT id FROM one WHERE SLEEP(id * 1.5) = 0'")
	s.view("t", "dbtable 't', sessionInitStatement 'SET wait_timeout = 1'")
	s.view("m", "dbtable 'm'")
	s.Do("FROM slow INSERT OVERWRITE t SELECT id INSERT OVERWRITE m SELECT id")
	require.Equal(t, "1|1", s.ids("t")+"|"+s.ids("m"))
}

func TestConnectTimeoutEndsWithTheLogin(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
	s.setGlobal("init_connect", "'DO SLEEP(1)'")
	login := s.reader()
	s.Refuse("CREATE TEMP VIEW v "+s.using(s.config.Addr, "query 'SELECT 1', connectTimeout 100, "+login), "connectTimeout")
	s.view("v", "query 'SELECT SLEEP(id * 1.2) FROM t', connectTimeout 1000")
	s.Want("TABLE v", "0")
}
