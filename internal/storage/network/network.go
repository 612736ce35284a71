// Package network is how connectors wait for a server: connections that fail when they stall, and retries with
// a bound. It is not offered to users and may change.
package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
)

const (
	longestDial = 5 * time.Second
	// A server that throttles or drops connections gets about six seconds in all. One that cannot be
	// reached gets under one, and one that is silent gets two timeouts.
	mostTries, mostDials, mostTimeouts = 9, 4, 2
	firstPause, longestPause           = 50 * time.Millisecond, 2 * time.Second
)

// Policy is a session's patience with servers. It is comparable.
type Policy struct {
	Timeout time.Duration // how long a server may be silent
}

// PolicyOf returns the policy that some settings give.
func PolicyOf(settings conf.Settings) Policy { return Policy{conf.NetworkTimeout.Get(settings)} }

// Dial returns a connection on which a Read or a Write fails once nothing has passed either way for the timeout.
// It replaces any deadline that its user sets.
func (p Policy) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: min(p.Timeout, longestDial)}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &watched{conn, p.Timeout}, nil
}

type watched struct {
	net.Conn
	timeout time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	if err := w.SetDeadline(time.Now().Add(w.timeout)); err != nil {
		return 0, err
	}
	return w.Conn.Read(p)
}

// Write sends in pieces, so that a slow line is not taken for a stalled one.
func (w *watched) Write(p []byte) (sent int, err error) {
	const piece = 256 << 10
	for sent < len(p) && err == nil {
		if err := w.SetDeadline(time.Now().Add(w.timeout)); err != nil {
			return sent, err
		}
		var n int
		n, err = w.Conn.Write(p[sent:min(sent+piece, len(p))])
		sent += n
	}
	return sent, err
}

// Transport returns a transport over [Policy.Dial] that verifies certificates, and leaves content as it is stored.
// It speaks HTTP/1.1, where each of many parallel requests has a connection of its own.
func (p Policy) Transport() *http.Transport {
	const mostIdle = 256
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         p.Dial,
		DisableCompression:  true,
		MaxIdleConnsPerHost: mostIdle,
		IdleConnTimeout:     p.Timeout / 2, // The connection's deadline would end it anyway.
	}
}

// Transient marks an error, such as a server's plea to slow down, after which [Retry] tries again.
func Transient(err error) error { return transient{err} }

type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// Retry calls try again, after growing pauses and a bounded number of times, for as long as it fails with
// a [Transient] error or that of a connection. Whoever passes a call that changes something must make it repeatable.
func Retry(ctx context.Context, try func() error) error {
	pause := firstPause
	var tries, dials, timeouts int
	for {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !IsTransient(err) {
			return err
		}
		tries++
		if isDial(err) {
			dials++
		}
		if isTimeout(err) {
			timeouts++
		}
		if tries == mostTries || dials == mostDials || timeouts == mostTimeouts {
			return gaveUp(err, tries)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause)): // The jitter keeps parallel requests from coming back together.
		}
		pause = min(2*pause, longestPause)
	}
}

// gaveUp keeps only the text of the last failure. Its kind would be taken for the end of a file or of the
// context, and an outer Retry would start all over.
func gaveUp(last error, tries int) error {
	return fmt.Errorf("%w after %d tries: %s", ErrGaveUp, tries, last.Error())
}

// ErrGaveUp marks the failure of a [Retry] that has reached its bound.
var ErrGaveUp = errors.New("gave up")

// IsTransient reports whether [Retry] would try again after an error.
func IsTransient(err error) bool {
	if _, ok := errors.AsType[transient](err); ok {
		return true
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op != "remote error" // That is a refusal in TLS.
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || isTimeout(err)
}

func isDial(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}
