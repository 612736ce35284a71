package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/gosql-engine/gosql/internal/connect/wire"
)

func TestAddresses(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	t.Setenv("SPARK_USER", "me")
	for text, want := range map[string]Address{
		"sc://spark.example":                        {HostPort: "spark.example:15002", User: "me"},
		"sc://[::1]:7/;token=a%3Bb==;user_id=zoë":   {HostPort: "[::1]:7", Token: "a;b==", User: "zoë"},
		"sc://spark.example/;token=t;use_ssl=false": {HostPort: "spark.example:15002", Token: "t", TLS: true, User: "me"},
		"sc://localhost:1/;use_ssl=TRUE;X-Id=4;":    {HostPort: "localhost:1", TLS: true, User: "me", Headers: []string{"x-id", "4"}},
	} {
		got, err := ParseAddress(text)
		require.NoError(t, err, text)
		want.UserAgent = "gosql"
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"sc://", "sc://h:99999", "sc://h:SECRET", "sc://h/SECRET", "sc://u:SECRET@h", "sc://h?token=SECRET",
		"sc://h/;SECRET", "sc://h/;token=SECRET%", "sc://h/;token=SECRET%0A", "sc://h/;use_ssl=SECRET", "sc://h/;session_id=SECRET"} {
		_, err := ParseAddress(text)
		require.ErrorContains(t, err, "INVALID_CONNECT_URL", text)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

// step is the answer to one ExecutePlan or ReattachExecute: so many responses, and then the stream's end.
type step struct {
	responses int
	end       error
}

// mock is a server whose result is five responses, of which the last completes it.
type mock struct {
	steps    []step
	batches  []*wire.Batch // for the first responses
	refusals []error       // the answers to the first calls that are no streams
	mu       sync.Mutex
	calls    []string
}

var broken = status.Error(codes.Unavailable, "broken")

// busy is an error that would end a call, but that it asks for another try.
func busy(delay time.Duration) error {
	s, _ := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})
	return s.Err()
}

func (m *mock) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	method = strings.TrimPrefix(method, service)
	var reattach wire.ReattachRequest
	var request any = &wire.Empty{}
	if method == "ReattachExecute" {
		request = &reattach
	}
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	if token := metadata.ValueFromIncomingContext(stream.Context(), "authorization"); token != nil && token[0] != "Bearer right" {
		return status.Error(codes.Unauthenticated, "no such token: "+token[0])
	}
	now, streams := step{end: broken}, method == "ExecutePlan" || method == "ReattachExecute"
	m.mu.Lock()
	m.calls = append(m.calls, method+reattach.After)
	if streams && len(m.steps) > 0 {
		now, m.steps = m.steps[0], m.steps[1:]
	}
	var refusal error
	if !streams && len(m.refusals) > 0 {
		refusal, m.refusals = m.refusals[0], m.refusals[1:]
	}
	m.mu.Unlock()
	if refusal != nil {
		return refusal
	}
	if !streams {
		return stream.SendMsg(&wire.ConfigResponse{ServerSession: "one"})
	}
	after, _ := strconv.Atoi(reattach.After)
	for n := after + 1; n <= after+now.responses; n++ {
		response := &wire.ExecuteResponse{Id: strconv.Itoa(n)}
		if n <= len(m.batches) {
			response.Batch = m.batches[n-1]
		}
		if n == 5 {
			response.Complete = &wire.Empty{}
		}
		if err := stream.SendMsg(response); err != nil {
			return err
		}
	}
	return now.end
}

func (m *mock) history() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.calls, " ")
}

func (m *mock) listen(t *testing.T, options ...grpc.ServerOption) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(append(options, grpc.UnknownServiceHandler(m.serve))...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// meet returns a client and the outcome of its first call.
func meet(t *testing.T, a Address, roots *x509.CertPool) (*Client, error) {
	c, err := New(a, Options{Roots: roots, FirstWait: 50 * time.Microsecond})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	_, err = c.Config(t.Context(), &wire.ConfigOperation{})
	return c, err
}

func TestStreamsResumeAndPlansRunOnce(t *testing.T) {
	refusal := func(class string) error { return status.Error(codes.Internal, "["+class+"] no") }
	unknown := refusal("INVALID_HANDLE.OPERATION_NOT_FOUND")
	for title, c := range map[string]struct {
		steps             []step
		got, calls, class string
	}{
		"broken, then ended early": {[]step{{2, broken}, {0, broken}, {1, nil}, {2, nil}}, "12345", "ExecutePlan ReattachExecute2 ReattachExecute2 ReattachExecute3", ""},
		"the answer was lost":      {[]step{{0, broken}, {5, nil}}, "12345", "ExecutePlan ReattachExecute", ""},
		"the plan was lost":        {[]step{{0, broken}, {0, unknown}, {5, nil}}, "12345", "ExecutePlan ReattachExecute ExecutePlan", ""},
		"the plan was late": {[]step{{0, broken}, {0, unknown}, {0, refusal("INVALID_HANDLE.OPERATION_ALREADY_EXISTS")}, {5, nil}},
			"12345", "ExecutePlan ReattachExecute ExecutePlan ReattachExecute", ""},
		"forgotten midway": {[]step{{1, broken}, {0, unknown}}, "1", "ExecutePlan ReattachExecute1 Interrupt", "OPERATION_NOT_FOUND"},
		"server restarted": {[]step{{0, broken}, {0, refusal("INVALID_HANDLE.SESSION_NOT_FOUND")}}, "", "ExecutePlan ReattachExecute Interrupt", "SESSION_NOT_FOUND"},
		"query failed":     {[]step{{1, refusal("DIVIDE_BY_ZERO")}}, "1", "ExecutePlan Interrupt", "[DIVIDE_BY_ZERO] no"},
		"a proxy is busy": {[]step{{0, busy(0)}, {0, unknown}, {2, busy(0)}, {3, nil}},
			"12345", "ExecutePlan ReattachExecute ExecutePlan ReattachExecute2", ""},
		"always broken": {nil, "", "ExecutePlan" + strings.Repeat(" ReattachExecute", retries) + " Interrupt", "SERVER_UNREACHABLE"},
	} {
		t.Run(title, func(t *testing.T) {
			m, got := &mock{steps: c.steps}, ""
			client, err := meet(t, Address{HostPort: m.listen(t)}, nil)
			require.NoError(t, err)
			err = client.Execute(t.Context(), &wire.Plan{}, func(r *wire.ExecuteResponse) error {
				got += r.Id
				return nil
			})
			if c.class == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.class)
			}
			assert.Equal(t, c.got, got)
			assert.Equal(t, "Config "+c.calls+" ReleaseExecute", m.history())
		})
	}
}

func TestTheChunksOfABatchAreJoinedAcrossBreaks(t *testing.T) {
	chunk := func(data string, index, of int64) *wire.Batch {
		return &wire.Batch{Rows: 7, FirstRow: new(int64(0)), Arrow: []byte(data), Chunk: &index, Chunks: &of}
	}
	next := &wire.Batch{Rows: 1, FirstRow: new(int64(7)), Arrow: []byte("d")}
	for want, batches := range map[string][]*wire.Batch{
		"abc d":          {chunk("a", 0, 3), chunk("b", 1, 3), chunk("c", 2, 3), next},
		"piece 1 was":    {chunk("a", 0, 3), chunk("c", 2, 3)},
		"inside a batch": {chunk("a", 0, 2)},
	} {
		m := &mock{steps: []step{{1, broken}, {1, broken}, {3, nil}}, batches: batches}
		client, err := meet(t, Address{HostPort: m.listen(t)}, nil)
		require.NoError(t, err)
		var got []string
		err = client.Execute(t.Context(), &wire.Plan{}, func(r *wire.ExecuteResponse) error {
			if r.Batch != nil {
				got = append(got, string(r.Batch.Arrow))
			}
			return nil
		})
		if len(batches) < 4 {
			require.ErrorContains(t, err, want)
			want = ""
		} else {
			require.NoError(t, err)
		}
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestAServerThatAsksForAnotherTryGetsItAfterItsDelay(t *testing.T) {
	m := &mock{refusals: []error{busy(0), busy(0)}}
	client, err := meet(t, Address{HostPort: m.listen(t)}, nil)
	require.NoError(t, err)
	assert.Equal(t, "Config Config Config", m.history())

	synctest.Test(t, func(t *testing.T) {
		for asked, want := range map[time.Duration]time.Duration{time.Minute: time.Minute, time.Hour: longestWait} {
			start := time.Now()
			require.True(t, client.wait(t.Context(), 0, busy(asked)))
			assert.Equal(t, want, time.Since(start).Truncate(time.Second))
		}
	})
}

func TestCancelInterruptsAndReleaseEndsTheSession(t *testing.T) {
	m := &mock{steps: []step{{1, broken}}}
	client, err := meet(t, Address{HostPort: m.listen(t)}, nil)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.ErrorIs(t, client.Execute(ctx, &wire.Plan{}, func(*wire.ExecuteResponse) error {
		cancel()
		return nil
	}), context.Canceled)
	require.NoError(t, client.Release())
	assert.Equal(t, "Config ExecutePlan Interrupt ReleaseExecute ReleaseSession", m.history())
}

func TestCertificatesAndTokens(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	server := (&mock{}).listen(t, grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: lender.TLS.Certificates})))

	_, err := meet(t, Address{HostPort: server, TLS: true, Token: "right"}, roots)
	require.NoError(t, err)
	_, err = meet(t, Address{HostPort: server, TLS: true, Token: "right"}, nil)
	require.ErrorContains(t, err, "certificate")
	_, err = meet(t, Address{HostPort: server, TLS: true, Token: "SECRET"}, roots)
	require.ErrorContains(t, err, "ACCESS_DENIED")
	assert.NotContains(t, err.Error(), "SECRET")
}
