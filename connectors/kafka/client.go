package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/types"
)

// client is the connections to one cluster. It is safe for many goroutines.
// The library serves to send requests and to produce. Its consumer is not used, as that allocates for each record.
type client struct {
	*cluster
	kafka  *kgo.Client
	logger *slog.Logger
	tls    *tls.Config // nil without encryption

	// These tell an outage, which is waited out, from wrong addresses, which are not. The cluster
	// first answers at a bootstrap server, and then names the brokers that have the partitions.
	hasAnswered, hasReachedBroker atomic.Bool
	// bytesPerOffset is what the last fetch has found, or 0. It sizes the next.
	bytesPerOffset atomic.Int64
	// refusals tells a writer of a broker that will never take its records, which the library would try for ever.
	refusals chan error
	// connectFailure is that of the last connection, or nil.
	connectFailure atomic.Pointer[error]

	mu    sync.Mutex
	known layout // as last described
}

// connect reads the key files, and dials nothing yet. The logger may be nil.
func (cl *cluster) connect(ctx context.Context, logger *slog.Logger, more ...kgo.Opt) (_ *client, err error) {
	c := &client{cluster: cl, logger: cmp.Or(logger, slog.New(slog.DiscardHandler)), known: layout{}}
	c.refusals = make(chan error, 1)
	if c.tls, err = cl.security.loadTLS(ctx); err != nil {
		return nil, err
	}
	const shortest, longest = 100 * time.Millisecond, 15 * time.Minute // that the library takes
	opts := []kgo.Opt{
		kgo.SeedBrokers(cl.servers...),
		kgo.ClientID(cl.clientID),
		kgo.Dialer(c.dial),
		kgo.WithHooks(c),
		kgo.RequestTimeoutOverhead(min(max(cl.timeout, shortest), longest)),
		kgo.ConnIdleTimeout(5 * time.Minute), // A broker hangs up after ten.
		kgo.RequestRetries(0),
		kgo.AlwaysRetryEOF(),
		kgo.DisableClientMetrics(),
	}
	if cl.security.login != nil {
		opts = append(opts, kgo.SASL(cl.security.login))
	}
	if c.kafka, err = kgo.NewClient(append(opts, more...)...); err != nil {
		return nil, invalid("cannot use the options for Kafka: %w", err)
	}
	return c, nil
}

func (c *client) close() { c.kafka.Close() }

// dial does not use [network.Policy.Dial], which would undo the deadlines by which the library cancels a request.
func (c *client) dial(ctx context.Context, kind, address string) (net.Conn, error) {
	if err := c.checkAllowed(address); err != nil {
		return nil, err
	}
	const longestDial = 4 * time.Second // The library dials twice.
	dialer := &net.Dialer{Timeout: min(c.timeout, longestDial)}
	if c.tls == nil {
		return dialer.DialContext(ctx, kind, address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: c.tls}).DialContext(ctx, kind, address)
}

// OnBrokerConnect implements [kgo.HookBrokerConnect].
func (c *client) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if isBootstrap := broker.NodeID < 0; isBootstrap && (err == nil || mayPass(err)) {
		return
	}
	if err == nil {
		c.hasReachedBroker.Store(true)
		c.connectFailure.Store(nil)
		return
	}
	if c.connectFailure.Store(&err); mayPass(err) {
		return
	}
	select {
	case c.refusals <- c.explain(err):
	default: // An earlier one is there.
	}
}

// longestOutage returns for how long failures that may pass are borne, given how far the client has ever come.
func (c *client) longestOutage() time.Duration {
	switch {
	case !c.hasAnswered.Load():
		return 500 * time.Millisecond
	case !c.hasReachedBroker.Load() && c.connectFailure.Load() != nil:
		return min(c.timeout/4, c.patience)
	}
	return c.patience
}

// retry calls try again while it fails in a way that may pass, and at least once for each bootstrap server.
// Its error is ready for a user.
func (c *client) retry(ctx context.Context, try func() error) error {
	const firstPause, longestPause, worthWarning = 20 * time.Millisecond, time.Second, 3 * time.Second
	began, hasWarned, pause := time.Now(), false, time.Duration(0)
	for tries := 1; ; tries++ {
		err := try()
		if err == nil {
			return nil
		}
		switch waited := time.Since(began); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !mayPass(err):
			return c.explain(err)
		case waited > c.longestOutage() && tries >= len(c.servers):
			return c.explain(fmt.Errorf("gave up after %s: %w", waited.Round(time.Millisecond), err))
		case waited > worthWarning && !hasWarned:
			hasWarned = true
			c.logger.Warn("waiting for Kafka", "servers", c.servers, "cause", err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		pause = min(max(2*pause, firstPause), longestPause)
	}
}

// mayPass is true of most failures, since a broker that restarts shows many. A refusal is no such failure.
func mayPass(err error) bool {
	if _, hasClass := errors.AsType[*types.Error](err); hasClass {
		return false
	}
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted {
		return false
	}
	if answer, ok := errors.AsType[*kerr.Error](err); ok {
		return answer.Retriable || network.IsTransient(err)
	}
	return true
}

// explain gives a failure its class, and advice where there is some.
func (c *client) explain(err error) error {
	if classed, hasClass := errors.AsType[*types.Error](err); hasClass {
		return classed
	}
	var advice string
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isUntrusted:
		advice = "; name the authority that signed it in the option kafka.ssl.truststore.location"
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		advice = "; check the login in the option " + loginOption
	case !c.hasAnswered.Load():
		advice = "; check the address, the option " + protocolOption + " and any login"
	case errors.Is(err, kerr.MessageTooLarge):
		advice = "; the option kafka.max.request.size must cover a record, and the topic's max.message.bytes must cover that"
	case !c.hasReachedBroker.Load() && c.connectFailure.Load() != nil:
		advice = "; the addresses in the brokers' advertised.listeners must be reachable from here"
	}
	// Only the text is kept, since a timeout's kind would be taken for the end of the context.
	return types.Errorf("FAILED_KAFKA", "cannot use Kafka at %s: %s%s",
		strings.Join(c.servers, ","), strings.TrimRight(err.Error(), ".?"), advice)
}

func sleep(ctx context.Context, pause time.Duration) error {
	if pause <= 0 {
		return nil
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
