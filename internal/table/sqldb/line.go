package sqldb

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"
)

// Line is a connection that can tell a stalled server from a long query, which are both silent.
type Line struct {
	net.Conn
	closed  context.Context
	close   context.CancelCauseFunc
	moves   atomic.Int64 // goes up at each sign of life
	pending atomic.Int32 // calls of Read and Write
	resting atomic.Bool
}

// The failures of a line that was cut for its silence.
var (
	ErrStalled       = errors.New("the server has stopped answering, and is not at work on the statement")
	ErrSocketTimeout = errors.New("the server did not answer within the socketTimeout")
)

// Dial returns a line with TCP's keep-alives, which is not yet watched.
func Dial(ctx context.Context, address string) (*Line, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	l := &Line{Conn: conn}
	l.closed, l.close = context.WithCancelCause(context.Background())
	return l, nil
}

// Watch cuts the line once it has waited for about its patience, while isStalled was true twice in a row. That asks the
// server on another connection. A positive limit cuts the line after so long a silence, whatever the server does.
func (l *Line) Watch(patience, limit time.Duration, isStalled func(context.Context) bool) {
	interval := patience / 2
	if limit > 0 {
		interval = min(interval, limit/4)
	}
	go func() {
		seen, since, strikes := l.moves.Load(), time.Now(), 0
		isSilent := func() bool { return l.pending.Load() > 0 && !l.resting.Load() && l.moves.Load() == seen }
		for l.sleep(interval) {
			switch silence := time.Since(since); {
			case !isSilent():
				seen, since, strikes = l.moves.Load(), time.Now(), 0
			case limit > 0 && silence >= limit:
				l.cut(ErrSocketTimeout)
			case limit > 0 && limit <= patience || silence < patience/2:
			case !l.ask(patience, isStalled) || !isSilent():
				strikes = 0
			case strikes == 0: // The answer may be on its way.
				strikes++
			default:
				l.cut(ErrStalled)
			}
		}
	}()
}

// sleep reports whether the line is still open after some time.
func (l *Line) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-l.closed.Done():
		return false
	}
}

func (l *Line) ask(patience time.Duration, isStalled func(context.Context) bool) bool {
	ctx, cancel := context.WithTimeout(l.closed, patience)
	defer cancel()
	return isStalled(ctx)
}

// Rest says whether the server has the right to be silent, for a driver that reads when it expects nothing.
func (l *Line) Rest(resting bool) {
	l.moves.Add(1)
	l.resting.Store(resting)
}

func (l *Line) Read(p []byte) (int, error) { return l.move(l.Conn.Read, p) }

// Write sends in pieces, so that a slow line is not taken for a stalled one.
func (l *Line) Write(p []byte) (sent int, err error) {
	const piece = 128 << 10
	for sent < len(p) && err == nil {
		var n int
		n, err = l.move(l.Conn.Write, p[sent:min(sent+piece, len(p))])
		sent += n
	}
	return sent, err
}

func (l *Line) move(transfer func([]byte) (int, error), p []byte) (int, error) {
	l.moves.Add(1)
	l.pending.Add(1)
	n, err := transfer(p)
	l.pending.Add(-1)
	return n, err
}

// Close ends the watch too.
func (l *Line) Close() error {
	l.close(nil)
	return l.Conn.Close()
}

func (l *Line) cut(why error) {
	l.close(why)
	_ = l.Conn.Close() // Whoever waits gets the error.
}

// Cause returns why the watch has cut the line, or nil if it has not.
func (l *Line) Cause() error {
	if cause := context.Cause(l.closed); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}
