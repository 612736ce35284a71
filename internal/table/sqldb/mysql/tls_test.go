package mysql

import (
	"os"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
)

func optionsFor(t *testing.T, url string) *options {
	o, err := readOptions(map[string]string{"url": "jdbc:mysql://" + url, "dbtable": "t"}, conf.Settings{})
	require.NoError(t, err)
	return o
}

// Nothing here connects.
func TestTheDefaultVerifiesAllButLoopback(t *testing.T) {
	for url, want := range map[string]sslMode{
		"db.example/d":                  sslVerifyIdentity,
		"192.0.2.1/d":                   sslVerifyIdentity,
		"[2001:db8::1]/d":               sslVerifyIdentity,
		"localhost.example/d":           sslVerifyIdentity,
		"127.0.0.1.example/d":           sslVerifyIdentity,
		"db.example/d?useSSL=true":      sslVerifyIdentity,
		"db.example/d?useSSL=false":     sslDisabled,
		"db.example/d?sslMode=required": sslRequired,
		"LocalHost/d":                   sslPreferred,
		"127.0.0.2:3307/d":              sslPreferred,
		"[::1]/d":                       sslPreferred,
		"localhost/d?useSSL=true":       sslRequired,
	} {
		require.Equal(t, want, optionsFor(t, url).security.mode, url)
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
	o := optionsFor(t, "db.example/")
	o.config.Addr, o.config.User, o.config.Passwd = config.Addr, config.User, config.Passwd
	_, err = o.connect(t.Context())
	require.ErrorContains(t, o.failed(t.Context(), "connect", err), "sslMode")
}
