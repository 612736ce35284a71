// Package networktest is a proxy on loopback that cuts, stalls and slows the connections to a test's own server.
// It is not offered to users and may change.
package networktest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Chunk is some bytes on their way through a proxy.
type Chunk struct {
	Connection int // from 1
	ToServer   bool
	Offset     int64  // how many bytes have gone this way on the connection before
	Data       []byte // valid during the call
}

// Action is what becomes of a chunk.
type Action uint8

// The actions.
const (
	Pass  Action = iota
	Cut          // drops it, and closes both ends
	Stall        // drops it and all that follow it this way, and leaves the connection open
)

// Rule decides on each chunk. It may sleep, and is called from many goroutines.
type Rule func(Chunk) Action

// Every returns a rule that takes an action whenever so many more bytes have passed in all, whichever way.
func Every(bytes int64, action Action) Rule {
	var passed atomic.Int64
	return func(c Chunk) Action {
		size := int64(len(c.Data))
		if after := passed.Add(size); after/bytes > (after-size)/bytes {
			return action
		}
		return Pass
	}
}

// Always returns a rule that takes one action on every chunk.
func Always(action Action) Rule { return func(Chunk) Action { return action } }

// Throttle returns a rule that holds each connection to a rate.
func Throttle(bytesPerSecond int) Rule {
	return func(c Chunk) Action {
		time.Sleep(time.Second * time.Duration(len(c.Data)) / time.Duration(bytesPerSecond))
		return Pass
	}
}

// Proxy forwards connections until its test ends.
type Proxy struct {
	rule     atomic.Pointer[Rule]
	accepted atomic.Int64
	running  sync.WaitGroup

	mu   sync.Mutex
	open map[net.Conn]bool // nil once the test has ended
}

// New returns a proxy that passes everything.
func New(t testing.TB) *Proxy {
	p := &Proxy{open: map[net.Conn]bool{}}
	p.SetRule(nil)
	t.Cleanup(func() {
		p.CutAll()
		p.mu.Lock()
		p.open = nil
		p.mu.Unlock()
		p.running.Wait()
	})
	return p
}

// Forward returns a new address that leads to a server. The servers of one cluster can share a proxy and its rule.
func (p *Proxy) Forward(t testing.TB, server string) (address string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(t, client, server) })
		}
	})
	return listener.Addr().String()
}

// SetRule replaces the rule, for open connections too. Nil passes everything.
func (p *Proxy) SetRule(rule Rule) {
	if rule == nil {
		rule = Always(Pass)
	}
	p.rule.Store(&rule)
}

// CutAll closes the connections that are open.
func (p *Proxy) CutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.open {
		_ = conn.Close()
	}
}

func (p *Proxy) serve(t testing.TB, client net.Conn, address string) {
	defer p.track(client)()
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		return
	}
	defer p.track(server)()
	number := int(p.accepted.Add(1))
	ended := make(chan struct{}, 2)
	p.running.Go(func() { p.copy(server, client, Chunk{Connection: number, ToServer: true}); ended <- struct{}{} })
	p.running.Go(func() { p.copy(client, server, Chunk{Connection: number}); ended <- struct{}{} })
	<-ended
}

// track notes an open connection, and returns what closes it.
func (p *Proxy) track(conn net.Conn) (end func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == nil {
		_ = conn.Close()
		return func() {}
	}
	p.open[conn] = true
	return func() {
		_ = conn.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, conn)
	}
}

// copy returns when the connection should end.
func (p *Proxy) copy(to, from net.Conn, chunk Chunk) {
	buffer := make([]byte, 32<<10)
	for stalled := false; ; chunk.Offset += int64(len(chunk.Data)) {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if chunk.Data = buffer[:n]; stalled {
			continue
		}
		switch (*p.rule.Load())(chunk) {
		case Cut:
			return
		case Stall:
			stalled = true
		case Pass:
			if _, err := to.Write(chunk.Data); err != nil {
				return
			}
		}
	}
}
