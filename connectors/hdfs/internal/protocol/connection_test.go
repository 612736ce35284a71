package protocol

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

func TestAnIdleConnectionIsUsedAgainAndThenClosesByItself(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	way := route{address: listener.Addr().String(), policy: network.Policy{Timeout: time.Hour}}
	for _, word := range []string{"one ", "two"} {
		require.NoError(t, way.exchange(t.Context(), func(c *connection) error { return c.send([]byte(word)) }))
	}
	server, err := listener.Accept()
	require.NoError(t, err)
	require.NoError(t, server.SetDeadline(time.Now().Add(time.Minute)))
	received, err := io.ReadAll(server)
	require.NoError(t, err)
	require.Equal(t, "one two", string(received))
	require.NoError(t, server.Close())
	require.Nil(t, way.takeIdle())
}
