package network_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
)

func TestRetriesHaveABound(t *testing.T) {
	for name, test := range map[string]struct {
		failure error
		tries   int
	}{
		"throttled":   {network.Transient(errors.New("slow down")), 9},
		"cut":         {io.ErrUnexpectedEOF, 9},
		"unreachable": {&net.OpError{Op: "dial", Err: errors.New("refused")}, 4},
		"silent":      {&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}, 2},
		"unknown":     {&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}, 1},
		"refused":     {errors.New("access denied"), 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries, start := 0, time.Now()
			err := network.Retry(t.Context(), func() error { tries++; return test.failure })
			assert.ErrorContains(t, err, test.failure.Error(), name)
			assert.Equal(t, test.tries, tries, name)
			assert.False(t, network.IsTransient(err), name)
			assert.Less(t, time.Since(start), 11*time.Second, name) // The clock is the test's own.
		})
	}
}

func TestARetryEndsWithSuccessOrTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := []error{io.EOF, io.EOF, nil}
		assert.NoError(t, network.Retry(t.Context(), func() (err error) {
			err, failures = failures[0], failures[1:]
			return err
		}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.ErrorIs(t, network.Retry(ctx, func() error { return io.EOF }), context.DeadlineExceeded)
	})
}

func TestAStalledConnectionFails(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	proxy := networktest.New(t)
	proxy.SetRule(networktest.Always(networktest.Stall))
	address := proxy.Forward(t, server.Listener.Addr().String())
	conn, err := network.Policy{Timeout: 200 * time.Millisecond}.Dial(t.Context(), "tcp", address)
	require.NoError(t, err)
	_, err = io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n")
	require.NoError(t, err)
	_, err = conn.Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.NoError(t, conn.Close())
}
