package web

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
)

// server is net/http's server on loopback, which notes what it is asked and how much it sends.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
	sent     int
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	s := unstarted(t, handle)
	s.Start()
	return s
}

func unstarted(t *testing.T, handle http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		s.mu.Unlock()
		handle(counting{w, s}, r)
	}))
	t.Cleanup(s.Close)
	t.Cleanup(func() { copies.dropIdle(0) })
	return s
}

type counting struct {
	http.ResponseWriter
	server *server
}

func (c counting) Write(p []byte) (int, error) {
	c.server.mu.Lock()
	c.server.sent += len(p)
	c.server.mu.Unlock()
	return c.ResponseWriter.Write(p)
}

func (c counting) Unwrap() http.ResponseWriter { return c.ResponseWriter }

// take returns the requests and the bytes sent since the last call.
func (s *server) take() (requests []*http.Request, sent int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, sent = s.requests, s.sent
	s.requests, s.sent = nil, 0
	return requests, sent
}

// targets returns the distinct targets of the requests since the last call, as they were sent.
func (s *server) targets() (targets []string) {
	requests, _ := s.take()
	for _, r := range requests {
		targets = append(targets, r.RequestURI)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (s *server) host() string { return s.Listener.Addr().String() }

var longAgo = time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)

// file is a content that a test may change, with the versions that a server could give it.
type file struct {
	mu      sync.Mutex
	content []byte
	number  int
}

func fileOf(content string) *file { return &file{content: []byte(content)} }

func (f *file) set(content string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.content = []byte(content)
	f.number++
}

func (f *file) get() (content []byte, tag string, modified time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.content, fmt.Sprintf(`"v%d"`, f.number), longAgo.Add(time.Duration(f.number) * time.Hour)
}

// habits say how a server differs from one that has everything.
type habits struct{ noTag, weakTag, noTime, noRanges, noConditions, noLength bool }

func (f *file) handler(h habits) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		content, tag, modified := f.get()
		if h.weakTag {
			tag = "W/" + tag
		}
		if !h.noTag {
			w.Header().Set("ETag", tag)
		}
		if h.noTime {
			modified = time.Time{}
		}
		if h.noRanges {
			r.Header.Del("Range")
		}
		if h.noConditions {
			r.Header.Del("If-Match")
			r.Header.Del("If-Unmodified-Since")
		}
		if h.noLength {
			_ = http.NewResponseController(w).Flush()
			_, _ = w.Write(content)
			return
		}
		http.ServeContent(w, r, "data.bin", modified, bytes.NewReader(content))
	}
}

func pathAt(t *testing.T, location string, pairs ...string) storage.Path {
	path, err := storage.Resolve(location, settingsOf(t, pairs...))
	require.NoError(t, err)
	return path
}

func settingsOf(t *testing.T, pairs ...string) (settings conf.Settings) {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		var err error
		settings, err = settings.With(key, value)
		require.NoError(t, err)
	}
	return settings
}

func contentAt(t *testing.T, location string, pairs ...string) (string, error) {
	path, err := storage.Resolve(location, settingsOf(t, pairs...))
	if err != nil {
		return "", err
	}
	data, err := path.ReadAll(t.Context())
	return string(data), err
}

// numbers returns a CSV file of the column n, from 1 to a count.
func numbers(count int) string {
	text := []byte("n\n")
	for n := 1; n <= count; n++ {
		text = fmt.Appendln(text, n)
	}
	return string(text)
}
