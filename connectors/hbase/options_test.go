package hbase

import (
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table"
)

// closedPort returns an address on loopback at which nobody listens.
func closedPort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// offline returns a fixture with no cluster behind it.
func offline(t *testing.T, quorum string, settings ...string) *fixture {
	return &fixture{Session: enginetest.Start(t, settings...), t: t, quorum: quorum, name: "words"}
}

func TestBadOptionsAreNamed(t *testing.T) {
	f := offline(t, closedPort(t))
	for mapping, problem := range map[string]string{
		"":                                   "neither",
		"k STRING":                           "neither",
		"k STRING :key, v INT v":             `"v INT v" is neither`,
		"`k` STRING :key":                    "without backticks",
		"v INT f:v":                          "one column must be the row key",
		"a INT :key, b INT :key2":            "several columns",
		"k INT :key, K INT f:k":              "column K twice",
		"k INT :key, a INT f:a, b INT f:a":   "f:a twice",
		"k INT :key, m MAP<STRING, INT> f:m": "MAP<STRING, INT> is not supported",
		"k INT :key, v TIMESTAMP_NTZ f:v":    "TIMESTAMP_NTZ is not supported",
		"k VARCHAR(3) :key":                  "VARCHAR(3) is not supported",
		"k INT :key, v NUMBERISH f:v":        "NUMBERISH is not supported",
	} {
		f.Refuse("CREATE TABLE t "+f.using(mapping), mappingOption, problem)
	}
	for option, problem := range map[string]string{
		"'hbase.security.authentication' 'kerberos'":   "Kerberos",
		"'hbase.spark.query.timestamp' '5'":            "hbase.spark.query.timestamp is not supported",
		"'hbase.zookeeper.property.clientPort' 'many'": "port number",
		"'zookeeper.znode.parent' 'hbase'":             "such as /hbase",
		"'hbase.spark.use.hbasecontext' 'maybe'":       "true or false",
		"path 'words'":                                 "has no path",
	} {
		f.Refuse("CREATE TEMP VIEW t "+f.using("k INT :key", option), problem)
	}
	f.Refuse("CREATE TABLE t USING hbase OPTIONS ('hbase.table' 'words')", "needs the option hbase.zookeeper.quorum")
	for _, f.name = range []string{"", "a,b", "../a", "a:b:c", "a b"} {
		f.Refuse("CREATE TABLE t "+f.using("k INT :key"), "option hbase.table")
	}
	f.name = "words"
	for _, f.quorum = range []string{"", "127.0.0.1:x", "127.0.0.1:1/hbase", "hbase://127.0.0.1"} {
		f.Refuse("CREATE TABLE t "+f.using("k INT :key"), "hosts with commas")
	}
}

func TestNoZooKeeperThere(t *testing.T) {
	f := offline(t, closedPort(t))
	f.Refuse("CREATE TABLE t "+f.using("k INT :key"), "cannot open the HBase table words", "ZooKeeper "+f.quorum, "refused")

	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	web.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew { // It answers as servers do that take the first odd byte for a bad request.
			_, _ = conn.Write([]byte("HTTP/1.1 400 Bad Request\r\n\r\n"))
		}
	}
	web.Start()
	defer web.Close()
	f.quorum = web.Listener.Addr().String()
	f.Refuse("CREATE TABLE t "+f.using("k INT :key"), "ZooKeeper "+f.quorum, "not in the expected protocol")
}

func TestConfinement(t *testing.T) {
	allowed, other := closedPort(t), closedPort(t)
	root := "gosql.files.root=" + t.TempDir()
	f := offline(t, allowed, root)
	f.Refuse("CREATE TEMP VIEW t "+f.using("k INT :key"), "INSUFFICIENT_PERMISSIONS")

	f = offline(t, allowed, root, "gosql.files.allowedUrls=hbase://"+allowed+"/words")
	f.Refuse("CREATE TEMP VIEW t "+f.using("k INT :key"), "refused") // It has got as far as connecting.
	f.Refuse("CREATE TEMP VIEW t "+f.using("k INT :key", "'zookeeper.znode.parent' '/other'"), "lies outside")
	for _, f.name = range []string{"words2", "ns:words"} {
		f.Refuse("CREATE TEMP VIEW t "+f.using("k INT :key"), "lies outside")
	}
	f.name, f.quorum, f.mapping = "words", allowed+","+other, "k INT :key, v INT f:v"
	f.Refuse("CREATE TEMP VIEW t "+f.using(f.mapping), other+"/words lies outside")
	require.ErrorContains(t, f.save(t.Context(), "SELECT 1 AS k, 2 AS v", table.Append), "lies outside")
}
