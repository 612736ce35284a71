package cluster_test

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// proxy cuts each connection once the server has sent so many bytes on it.
type proxy struct {
	address string
	cuts    atomic.Int32
}

func newProxy(t *testing.T, server string, bytes int64) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{address: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(client, server, bytes)
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, address string, bytes int64) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	if _, err := io.CopyN(client, server, bytes); err == nil {
		p.cuts.Add(1)
	}
}
