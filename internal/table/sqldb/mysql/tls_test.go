package mysql

import (
	"os"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

func serverFor(t *testing.T, host string, options map[string]string) server {
	given := format.NewOptions(options)
	s := newServer(&sqldb.Options{Host: host, Patience: time.Minute}, given, conf.Settings{})
	require.NoError(t, given.Finish("MySQL"))
	return s
}

// Nothing here connects.
func TestTheDefaultVerifiesAllButLoopback(t *testing.T) {
	for _, c := range []struct {
		host    string
		options map[string]string
		want    sqldb.SSLMode
	}{
		{"db.example", nil, sqldb.VerifyIdentity},
		{"192.0.2.1", nil, sqldb.VerifyIdentity},
		{"2001:db8::1", nil, sqldb.VerifyIdentity},
		{"localhost.example", nil, sqldb.VerifyIdentity},
		{"127.0.0.1.example", nil, sqldb.VerifyIdentity},
		{"db.example", map[string]string{"useSSL": "true"}, sqldb.VerifyIdentity},
		{"db.example", map[string]string{"useSSL": "false"}, sqldb.Disabled},
		{"db.example", map[string]string{"sslMode": "required"}, sqldb.Required},
		{"LocalHost", nil, sqldb.Preferred},
		{"127.0.0.2", nil, sqldb.Preferred},
		{"::1", nil, sqldb.Preferred},
		{"localhost", map[string]string{"useSSL": "true"}, sqldb.Required},
	} {
		require.Equal(t, c.want, serverFor(t, c.host, c.options).security.Mode, c)
	}
}

// The test server stands in for another host, which is never looked up.
func TestTheDefaultRefusesAServerThatCannotProveItsName(t *testing.T) {
	dsn := os.Getenv("GOSQL_TEST_MYSQL")
	if dsn == "" {
		t.Skip("set GOSQL_TEST_MYSQL to a server's DSN, or run .ci/mysql")
	}
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	o := &options{server: serverFor(t, "db.example", nil)}
	o.config.Addr, o.config.User, o.config.Passwd = config.Addr, config.User, config.Passwd
	_, err = o.connect(t.Context())
	require.ErrorContains(t, o.Explain(err), "sslMode")
}
