package hdfs_test

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	_ "github.com/gosql-engine/gosql/connectors/hdfs"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

// nameNode returns the address of the cluster that .ci/hadoop starts, and makes the test a user without privileges.
func nameNode(t *testing.T) string {
	address, ok := strings.CutPrefix(os.Getenv("GOSQL_TEST_HDFS"), "hdfs://")
	if !ok {
		t.Skip("set GOSQL_TEST_HDFS and GOSQL_TEST_HDFS_ADMIN, as .ci/hadoop does")
	}
	t.Setenv("HADOOP_USER_NAME", "alice")
	t.Setenv("HADOOP_CONF_DIR", "")
	return address
}

// admin gives an order to .ci/HdfsCluster.java.
func admin(t *testing.T, order, argument string) string {
	target := os.Getenv("GOSQL_TEST_HDFS_ADMIN") + "/" + order + "?" + url.PathEscape(argument)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Post(target, "", nil)
	require.NoError(t, err)
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode, string(answer))
	return string(answer)
}

func freshURL(authority string) string { return "hdfs://" + authority + "/test-" + rand.Text() }

// settingsOf takes key=value.
func settingsOf(t *testing.T, pairs ...string) (settings conf.Settings) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		var err error
		settings, err = settings.With(key, value)
		require.NoError(t, err)
	}
	return settings
}

func resolve(t *testing.T, location string, pairs ...string) storage.Path {
	path, err := storage.Resolve(location, settingsOf(t, pairs...))
	require.NoError(t, err)
	return path
}

func newFolder(t *testing.T, authority string, pairs ...string) storage.Path {
	folder := resolve(t, freshURL(authority), pairs...)
	require.NoError(t, folder.MakeFolder(t.Context()))
	return folder
}

// behind returns the address of a name node behind a proxy, whose clients find the data nodes behind it too.
// For that, a relay changes the data nodes' ports in what the name node says, and back in what it is told.
func behind(t *testing.T, proxy *networktest.Proxy, nameNode string) string {
	var direct, proxied [][]byte
	for node := range strings.FieldsSeq(admin(t, "data-nodes", "")) {
		direct = append(direct, portField(t, node))
		proxied = append(proxied, portField(t, proxy.Forward(t, node)))
	}
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = relay.Close() })
	go func() {
		for {
			client, err := relay.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", nameNode)
			if err != nil {
				_ = client.Close()
				continue
			}
			go copyFrames(client, server, direct, proxied)
			go func() {
				_, _ = io.CopyN(server, client, int64(len("hrpc")+3))
				copyFrames(server, client, proxied, direct)
			}()
		}
	}()
	return proxy.Forward(t, relay.Addr().String())
}

// portField returns the fourth field of a DatanodeIDProto, and the tag of the fifth.
func portField(t *testing.T, address string) []byte {
	_, text, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(text, 10, 16)
	require.NoError(t, err)
	require.GreaterOrEqual(t, port, uint64(1<<14), "every port must take three bytes")
	return append(binary.AppendUvarint([]byte{4 << 3}, port), 5<<3)
}

func copyFrames(to, from net.Conn, old, fresh [][]byte) {
	defer func() { _, _ = to.Close(), from.Close() }()
	for {
		var size uint32
		if binary.Read(from, binary.BigEndian, &size) != nil {
			return
		}
		frame := make([]byte, size)
		if _, err := io.ReadFull(from, frame); err != nil {
			return
		}
		for i := range old {
			frame = bytes.ReplaceAll(frame, old[i], fresh[i])
		}
		if _, err := to.Write(append(binary.BigEndian.AppendUint32(nil, size), frame...)); err != nil {
			return
		}
	}
}
