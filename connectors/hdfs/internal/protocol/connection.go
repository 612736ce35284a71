package protocol

import (
	"bufio"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

const (
	// A data node closes a connection that has been idle for four seconds.
	longestIdle = 3 * time.Second
	mostIdle    = 32 // for each route
)

// route says which connections can stand in for each other.
type route struct {
	address string
	user    string // for a name node, which is told once for each connection
	policy  network.Policy
}

// connection serves one goroutine at a time.
type connection struct {
	net.Conn
	route  route
	in     *bufio.Reader
	packet []byte      // room for one packet of a block
	used   bool        // whether it has been idle before
	expiry *time.Timer // while it is idle
}

// idle holds the connections that wait to be used again. Each closes by itself.
var idle = struct {
	sync.Mutex
	byRoute map[route][]*connection
}{byRoute: map[route][]*connection{}}

func (r route) dial(ctx context.Context) (*connection, error) {
	conn, err := r.policy.Dial(ctx, "tcp", r.address)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, route: r, in: bufio.NewReader(conn)}, nil
}

// exchange runs one exchange on an idle connection or a new one, and keeps that if all went well.
func (r route) exchange(ctx context.Context, talk func(*connection) error) (err error) {
	c := r.takeIdle()
	if c == nil {
		if c, err = r.dial(ctx); err != nil {
			return err
		}
	}
	if err := c.during(ctx, func() error { return talk(c) }); err != nil {
		c.close()
		r.closeIdle() // They have probably met the same fate.
		return err
	}
	c.keep()
	return nil
}

// during runs a function, and breaks off its waiting when the context ends.
func (c *connection) during(ctx context.Context, talk func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	stop := context.AfterFunc(ctx, c.close)
	err := talk()
	if !stop() {
		return context.Cause(ctx)
	}
	return err
}

func (c *connection) close() { _ = c.Close() }

func (c *connection) send(data []byte) error {
	_, err := c.Write(data)
	return err
}

func (c *connection) keep() {
	idle.Lock()
	defer idle.Unlock()
	if len(idle.byRoute[c.route]) == mostIdle {
		c.close()
		return
	}
	c.used = true
	c.expiry = time.AfterFunc(longestIdle, c.expire)
	idle.byRoute[c.route] = append(idle.byRoute[c.route], c)
}

func (c *connection) expire() {
	idle.Lock()
	defer idle.Unlock()
	if at := slices.Index(idle.byRoute[c.route], c); at >= 0 {
		c.route.remove(at).close()
	}
}

func (r route) takeIdle() *connection {
	idle.Lock()
	defer idle.Unlock()
	if count := len(idle.byRoute[r]); count > 0 {
		return r.remove(count - 1)
	}
	return nil
}

func (r route) closeIdle() {
	idle.Lock()
	defer idle.Unlock()
	for len(idle.byRoute[r]) > 0 {
		r.remove(0).close()
	}
}

// remove takes a connection from among the idle ones, whose lock is held.
func (r route) remove(at int) *connection {
	c := idle.byRoute[r][at]
	c.expiry.Stop()
	idle.byRoute[r] = slices.Delete(idle.byRoute[r], at, at+1)
	if len(idle.byRoute[r]) == 0 {
		delete(idle.byRoute, r)
	}
	return c
}
