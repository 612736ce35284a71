package postgres_test

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/vector"
)

func TestBadOptionsAreRefusedBeforeConnecting(t *testing.T) {
	s := enginetest.Start(t)
	const url = "url 'jdbc:postgresql://127.0.0.1:0/d', dbtable 't', password 'hunter2'"
	for options, want := range map[string]string{
		"url 'jdbc:postgresql://127.0.0.1:0,127.0.0.1:0/d', dbtable 't'": "one host",
		"url 'jdbc:postgresql://127.0.0.1:0/d%00x', dbtable 't'":         "the option url",
		url:                                      "the option user",
		url + `, user 'u\0database\0other'`:      "NUL",
		url + ", user 'u', sslmode 'allow'":      "verify-full",
		url + ", user 'u', connectTimeout '-1'":  "connectTimeout",
		url + ", user 'u', service 'elsewhere'":  "service is not supported for PostgreSQL",
		url + ", user 'u', tinyInt1isBit true":   "not supported for PostgreSQL",
		url + ", user 'u', query 'SELECT 1'":     "one of the options dbtable and query",
		url + ", user 'u', partitionColumn 'id'": "lowerBound",
	} {
		require.NotContains(t, s.Refuse("CREATE TEMP VIEW v USING jdbc OPTIONS ("+options+")", want), "hunter2")
	}
}

func TestAPasswordInABadURLIsNotShown(t *testing.T) {
	s := enginetest.Start(t)
	for _, url := range []string{
		"127.0.0.1:0/d?user=u&password=a&Hunter2", "127.0.0.1:0/d?password=a&Hunter2=b&user=u",
		"127.0.0.1:0?Hunter2@127.0.0.1:0/d", "127.0.0.1:0?Hunter2&z=@127.0.0.1:0/d",
		"127.0.0.1:0/d;user=u;password=Hunter2", "127.0.0.1:0/d?user=u?password=Hunter2",
	} {
		for _, scheme := range []string{"postgresql", "mysql"} {
			message := s.Refuse("CREATE TEMP VIEW v USING jdbc OPTIONS (dbtable 't', url 'jdbc:"+scheme+"://"+url+"')", "%XX")
			require.NotContains(t, message, "unter2")
		}
	}
	s.Refuse("CREATE TEMP VIEW v USING jdbc OPTIONS (url 'jdbc:postgresql://127.0.0.1:0/d?usr=u&password=p')", "option usr")
}

func TestTheOptionsOfJavasDriverShapeTheSession(t *testing.T) {
	d := start(t)
	d.ask(`CREATE SCHEMA "Shop"; CREATE TABLE "Shop".t AS SELECT 1 AS n; CREATE TABLE t AS SELECT 2 AS n`)
	d.view("v", "url", d.options()["url"]+`?currentSchema=%22Shop%22,public&stringtype=unspecified`)
	d.Want("TABLE v", "1")
	d.view("v", "sessionInitStatement", `SET search_path = "Shop"; SET client_encoding = LATIN1; SET DateStyle = German -- x`,
		"query", "SELECT n, '日本' AS s, DATE '2024-02-03'::text AS day FROM t")
	d.Want("TABLE v", "1|日本|2024-02-03")
	d.view("v", "ApplicationName", "report", "options", "-c work_mem=77kB",
		"query", "SELECT current_setting('application_name') AS a, current_setting('work_mem') AS b")
	d.Want("TABLE v", "report|77kB")

	const encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	d.view("v", "query", encrypted, "sslmode", "")
	d.Want("TABLE v", "true")
	d.view("v", "query", encrypted, "sslmode", "", "ssl", "false")
	d.Want("TABLE v", "false")
	d.Refuse(d.createView("v", "sslmode", "", "ssl", "true"), "sslrootcert")
	d.view("v", "query", "SELECT pg_sleep(600)::text", "socketTimeout", "1")
	d.Refuse("TABLE v", "socketTimeout")
}

func TestAnAddressMayBeInIPv6(t *testing.T) {
	d := start(t)
	_, port, err := net.SplitHostPort(d.via)
	require.NoError(t, err)
	d.view("v", "query", "SELECT 1", "url", "jdbc:postgresql://[::ffff:127.0.0.1]:"+port+"/"+d.config.Database, "sslmode", "")
	d.Want("TABLE v", "1")
}

func TestTheServerComputesInTheSessionsZone(t *testing.T) {
	for zone, want := range map[string]string{"UTC": "12:00", "+05:30": "17:30", "-08:00": "04:00", "PST": "05:00"} {
		d := start(t, "spark.sql.session.timeZone="+zone)
		d.view("v", "query", "SELECT to_char(TIMESTAMPTZ '2024-07-01 12:00Z', 'HH24:MI')")
		d.Want("TABLE v", want)
	}
}

func TestTheEnvironmentLendsNothing(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t AS SELECT 1 AS n")
	home := t.TempDir()
	for name, content := range map[string]string{
		".pgpass":          "*:*:*:*:" + d.config.Password,
		".pg_service.conf": "[s]\nhost=127.0.0.1\nport=1\noptions=-c search_path=none\npassword=" + d.config.Password,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	for name, value := range map[string]string{
		"HOME": home, "PGSERVICE": "s", "PGHOST": "127.0.0.1", "PGPORT": "x", "PGUSER": d.config.User,
		"PGPASSWORD": d.config.Password, "PGDATABASE": "other", "PGOPTIONS": "-c search_path=none", "PGSSLMODE": "odd",
		"PGSSLROOTCERT": "missing", "PGSSLCERT": "missing", "PGTARGETSESSIONATTRS": "standby", "PGREQUIREAUTH": "gss",
		"PGCHANNELBINDING": "require", "PGCONNECT_TIMEOUT": "x", "PGTZ": "nowhere",
	} {
		t.Setenv(name, value)
	}
	d.Refuse(d.createView("v", "password", ""), "password authentication failed")
	d.Refuse(d.createView("v", "user", ""), "the option user")
	d.view("v")
	d.Want("TABLE v", "1")
}

func TestAPauseOutlastsTheServersIdleTimeouts(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t (n int); ALTER DATABASE " + d.config.Database + " SET idle_in_transaction_session_timeout = 100")
	d.view("v")
	d.view("slow", "query", "SELECT 1 FROM pg_sleep(0.5)")
	d.Do("INSERT OVERWRITE v TABLE slow")
	d.Want("TABLE v", "1")
}

func TestACancellationReachesTheServer(t *testing.T) {
	d := start(t)
	d.ask("CREATE TABLE t (id int PRIMARY KEY)")
	d.view("slow", "query", "SELECT 1 FROM pg_sleep(600)", "sslmode", "require")
	d.view("v")
	other := connect(t, d.config)
	other.ask("BEGIN; INSERT INTO t VALUES (1)")
	for _, statement := range []string{
		"TABLE slow", "INSERT INTO v VALUES (1)", "INSERT INTO v FROM range(0, 5e6, 1, 4) SELECT id", "INSERT OVERWRITE v VALUES (1)",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			frame, err := d.SQL(ctx, statement, engine.Args{})
			if err == nil {
				err = frame.Run(ctx, func(*vector.Batch) error { return nil })
			}
			ended <- err
		}()
		d.await("SELECT (" + engineSessions + " AND wait_event_type IN ('Lock', 'Timeout')) = 1")
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled, statement)
		d.await("SELECT (" + engineSessions + ") = 0")
	}
}
