package ui

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// morePorts is how many ports after a busy one are tried, as in Spark.
const morePorts = 16

// Server is the UI's own listener.
type Server struct {
	URL    string
	server *http.Server
	done   chan struct{}
}

// ParseAddress reads HOST:PORT, :PORT or PORT. Without a host it is loopback.
func ParseAddress(address string) (host string, port int, err error) {
	digits := address
	if strings.Contains(address, ":") {
		host, digits, err = net.SplitHostPort(address)
	}
	n, bad := strconv.ParseUint(digits, 10, 16)
	if err != nil || bad != nil {
		return "", 0, fmt.Errorf("%q is no address for the web UI: write HOST:PORT or PORT", address)
	}
	return cmp.Or(host, "127.0.0.1"), int(n), nil
}

// Serve serves the handler on the address or the next free port. Port 0 is any that is free.
func Serve(handler http.Handler, address string) (*Server, error) {
	host, port, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	var listener net.Listener
	for last := min(port+morePorts, math.MaxUint16); ; port++ {
		if listener, err = net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			break
		}
		if port == 0 || port == last {
			return nil, fmt.Errorf("the web UI cannot listen on %s or the next %d ports: %w", address, morePorts, err)
		}
	}
	s := &Server{
		URL:    "http://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) + "/",
		server: &http.Server{Handler: ownHostOnly(handler, host), ReadHeaderTimeout: 10 * time.Second},
		done:   make(chan struct{}),
	}
	go func() {
		defer close(s.done)
		_ = s.server.Serve(listener) // It returns at Close.
	}()
	return s, nil
}

// Close drops the connections and frees the port.
func (s *Server) Close() {
	_ = s.server.Close() // Nothing is being written that could be lost.
	<-s.done
}

// ownHostOnly keeps out pages of other sites that have pointed their names at this machine.
func ownHostOnly(next http.Handler, own string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		ip, local := net.ParseIP(name), r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if strings.EqualFold(name, "localhost") || strings.EqualFold(name, own) || ip.IsLoopback() || ip.Equal(local.IP) {
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, "the UI answers only to localhost and its own address", http.StatusForbidden)
	})
}
