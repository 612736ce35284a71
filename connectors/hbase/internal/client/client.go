// Package client speaks the few calls of HBase 2 that a table needs: finding regions, scanning and putting. It is
// not offered to users and may change.
//
// The library tsuna/gohbase does not fit, since it logs to standard error through a logger of the whole process, and
// retries without a bound. The ZooKeeper client under it takes no context, and allocates whatever length a server
// names, which is 1.2 GB if the port is a web server's. Messages are numbered as in HBase's .proto files.
package client

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// Config says where a table is.
type Config struct {
	Quorum []string // the host:port of each ZooKeeper server
	Parent string   // the cluster's node in ZooKeeper
	Table  string   // with its namespace, unless that is the default
	User   string
	Policy network.Policy
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client reaches one table for the length of a statement. It is safe for many goroutines, and must be closed.
type Client struct {
	config  Config
	listing chan struct{}              // held by whoever lists the regions
	regions atomic.Pointer[regionList] // nil if they must be listed again

	mu   sync.Mutex
	idle map[string][]*conn // by server, for each that has answered; nil once closed
}

// New returns a client that has not connected yet.
func New(config Config) *Client {
	return &Client{config: config, listing: make(chan struct{}, 1), idle: map[string][]*conn{}}
}

// Close ends the connections. Those in use end with their calls.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conns := range c.idle {
		closeAll(conns)
	}
	c.idle = nil
}

func closeAll(conns []*conn) {
	for _, conn := range conns {
		_ = conn.Close()
	}
}

// call makes one call on a connection of its own.
func (c *Client) call(ctx context.Context, server string, request request, buffer *buffer) (response, error) {
	conn := c.takeIdle(server)
	if conn == nil {
		var err error
		if conn, err = c.connect(ctx, server); err != nil {
			return response{}, err
		}
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	answer, err := conn.call(request, c.config.Policy.Timeout, buffer)
	if keep() && err == nil {
		c.putIdle(server, conn)
		return answer, nil
	}
	_ = conn.Close()
	c.dropIdle(server) // They may be as dead as this one, and each would cost a try.
	if ctx.Err() != nil {
		return response{}, context.Cause(ctx)
	}
	return response{}, onServer(server, err)
}

func (c *Client) takeIdle(server string) *conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	conns := c.idle[server]
	if len(conns) == 0 {
		return nil
	}
	c.idle[server] = conns[:len(conns)-1]
	return conns[len(conns)-1]
}

func (c *Client) putIdle(server string, conn *conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle == nil {
		_ = conn.Close()
		return
	}
	c.idle[server] = append(c.idle[server], conn)
}

func (c *Client) dropIdle(server string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conns, ok := c.idle[server]; ok {
		closeAll(conns)
		c.idle[server] = nil
	}
}

func (c *Client) hasAnswered(server string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, ok := c.idle[server]
	return ok
}

// retry is [network.Retry], except that a region which is on the move or busy is given as long as a silent server.
func (c *Client) retry(ctx context.Context, try func() error) error {
	deadline := time.Now().Add(c.config.Policy.Timeout)
	for {
		var last error
		err := network.Retry(ctx, func() error {
			last = try()
			return last
		})
		if !errors.Is(err, network.ErrGaveUp) || !errors.Is(last, errUnavailable) || time.Now().After(deadline) {
			return err
		}
	}
}
