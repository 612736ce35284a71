// Package client carries calls to a Spark Connect server: it authenticates,
// retries, resumes broken streams and cancels. It is not offered to users and may change.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/gosql-engine/gosql/internal/connect/wire"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// callTimeout bounds making a connection, and each call that cleans up.
	callTimeout = 5 * time.Second
	// window bounds the bytes in flight. The server keeps only the last 10 MB
	// that it sent, so a wider one could lose more than it can send again.
	window = 2 << 20
	// chunkBytes is the size of the pieces that the server cuts a batch into. One batch can be more than all that it keeps.
	chunkBytes = 1 << 20
	// longestWait bounds a delay that the server asks for, as Spark's own clients do.
	longestWait = 10 * time.Minute
)

// Options are what tests change.
type Options struct {
	Roots     *x509.CertPool // nil for the system's
	FirstWait time.Duration  // before the first retry; 0 for 50 ms
}

// Client is one session on a server. It is safe for many goroutines.
type Client struct {
	address   Address
	conn      *grpc.ClientConn
	firstWait time.Duration
	user      *wire.User
	session   string
	server    atomic.Pointer[string] // the server's name for the session, once it has answered
}

// New returns a client that connects on first use.
func New(a Address, o Options) (*Client, error) {
	security := insecure.NewCredentials()
	if a.TLS {
		security = credentials.NewTLS(&tls.Config{RootCAs: o.Roots, MinVersion: tls.VersionTLS12})
	}
	firstWait := cmp.Or(o.FirstWait, 50*time.Millisecond)
	conn, err := grpc.NewClient("passthrough:///"+a.HostPort, grpc.WithTransportCredentials(security),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(8*window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 6 * time.Minute}), // A server hangs up on more than a ping in 5 minutes.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: firstWait, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}, MinConnectTimeout: callTimeout,
		}))
	c := &Client{address: a, conn: conn, firstWait: firstWait, user: &wire.User{Id: a.User}, session: cmp.Or(a.Session, uuid.NewString())}
	return c, c.failure(context.Background(), err)
}

// NewSession returns a client of another session, on the same connection.
func (c *Client) NewSession() *Client {
	return &Client{address: c.address, conn: c.conn, firstWait: c.firstWait, user: c.user, session: uuid.NewString()}
}

// Release ends the session on the server, and with it whatever it is running.
// A session that the connection string named is left to whoever else uses it.
func (c *Client) Release() error {
	if c.serverSession() == "" || c.session == c.address.Session {
		return nil
	}
	return c.cleanUp("ReleaseSession", &wire.ReleaseSessionRequest{Session: c.session, User: c.user, Client: c.address.UserAgent})
}

// Close closes the connection, for every session on it.
func (c *Client) Close() error { return c.conn.Close() }

// Analyze asks about a plan. It fills in the request's session.
func (c *Client) Analyze(ctx context.Context, r *wire.AnalyzeRequest) (*wire.AnalyzeResponse, error) {
	r.Session, r.User, r.Client, r.ServerSession = c.session, c.user, c.address.UserAgent, c.serverSession()
	response := &wire.AnalyzeResponse{}
	return response, c.call(ctx, "AnalyzePlan", r, response)
}

// Config reads or changes settings. It must be a session's first call: it learns
// the name by which later ones notice that the server has lost the session.
func (c *Client) Config(ctx context.Context, operation *wire.ConfigOperation) (*wire.ConfigResponse, error) {
	response := &wire.ConfigResponse{}
	err := c.call(ctx, "Config", &wire.ConfigRequest{
		Session: c.session, User: c.user, Client: c.address.UserAgent, ServerSession: c.serverSession(), Operation: operation,
	}, response)
	if err == nil {
		c.server.CompareAndSwap(nil, &response.ServerSession)
	}
	return response, err
}

func (c *Client) serverSession() string {
	if name := c.server.Load(); name != nil {
		return *name
	}
	return ""
}

// call makes a call that is safe to repeat. A server that has never answered gets one try, unless it asks for more.
func (c *Client) call(ctx context.Context, method string, request, response proto.Message) error {
	for failures := 0; ; failures++ {
		err := c.conn.Invoke(c.outgoing(ctx), service+method, request, response)
		_, asked := retryDelay(err)
		if !transient(err) || c.serverSession() == "" && !asked || !c.wait(ctx, failures, err) {
			return c.failure(ctx, err)
		}
	}
}

// cleanUp makes a call that must go out even though its caller's context has ended.
func (c *Client) cleanUp(method string, request proto.Message) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return c.failure(context.Background(), c.conn.Invoke(c.outgoing(ctx), service+method, request, &wire.Empty{}, grpc.WaitForReady(true)))
}

func (c *Client) outgoing(ctx context.Context) context.Context {
	headers := metadata.Pairs(c.address.Headers...)
	if c.address.Token != "" {
		headers.Set("authorization", "Bearer "+c.address.Token)
	}
	return metadata.NewOutgoingContext(ctx, headers)
}

// retries is the most in a row. Each waits twice as long as the last: by default some 30 s in all.
const retries = 9

// wait backs off after so many earlier failures, or for as long as the error asks, and reports whether to try again.
func (c *Client) wait(ctx context.Context, failures int, err error) bool {
	if failures >= retries {
		return false
	}
	delay := c.firstWait << failures
	asked, _ := retryDelay(err)
	select {
	case <-ctx.Done():
		return false
	case <-time.After(max(delay, min(asked, longestWait)) + rand.N(delay/4)):
		return true
	}
}
