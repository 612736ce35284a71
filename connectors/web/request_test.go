package web

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// redirecting sends a request to its parameter "to", and otherwise serves a file.
func redirecting(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
		return
	}
	fileOf("n\n1\n").handler(habits{})(w, r)
}

func via(from, to string) string { return from + "?to=" + url.QueryEscape(to) }

func TestAURLIsSentAsItIsGiven(t *testing.T) {
	s := serve(t, redirecting)
	for given, sent := range map[string]string{
		"/a%2Fb/c+d%2b.csv?x=%2F+y&z=*#part": "/a%2Fb/c+d%2b.csv?x=%2F+y&z=*",
		"/a%2Fb/数 据 100%.csv?q=a b":          "/a%2Fb/%E6%95%B0%20%E6%8D%AE%20100%25.csv?q=a%20b",
		"//a//[1]*(2)!.csv":                  "//a//[1]*(2)!.csv",
		"/a/../b/./c/":                       "/b/c/",
		"?id=3":                              "/?id=3",
	} {
		_, err := contentAt(t, s.URL+given)
		require.NoError(t, err, given)
		assert.Equal(t, []string{sent}, s.targets(), given)
	}
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	for _, location := range []string{"http://me:hunter/2@127.0.0.1:1/x", "http:/hunter", "http://me:hunter%@127.0.0.1:1/"} {
		_, err := contentAt(t, location)
		require.ErrorContains(t, err, "https://host/path")
		assert.NotContains(t, err.Error(), "hunter")
	}
}

func TestALoginGoesOnlyToItsOwnServer(t *testing.T) {
	home, other := serve(t, redirecting), serve(t, redirecting)
	_, err := contentAt(t, via("http://me:p%40ss@"+home.host()+"/a", via("/b", other.URL+"/c")))
	require.NoError(t, err)
	atHome, _ := home.take()
	require.Len(t, atHome, 4)
	for _, r := range atHome {
		user, password, _ := r.BasicAuth()
		assert.Equal(t, "me p@ss", user+" "+password)
	}
	elsewhere, _ := other.take()
	require.Len(t, elsewhere, 2)
	for _, r := range elsewhere {
		assert.Empty(t, r.Header.Get("Authorization")+r.Referer())
	}
}

func TestRedirectsAreBoundedAndStayOnTheWeb(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", http.StatusFound) })
	_, err := contentAt(t, s.URL+"/a")
	require.ErrorContains(t, err, "redirects more than 10 times")
	s = serve(t, redirecting)
	_, err = contentAt(t, via(s.URL+"/a", "file://"+s.host()+"/a"))
	require.ErrorContains(t, err, "no web address")
}

func TestCertificatesAreVerifiedAndHTTPSIsNeverLeft(t *testing.T) {
	secure, plain := unstarted(t, redirecting), serve(t, redirecting)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	_, err := contentAt(t, secure.URL+"/a")
	require.ErrorContains(t, err, "certificate")
	assert.Empty(t, secure.targets())

	const trusting = "gosql.network.timeout=21s" // has a transport of its own
	policy := network.PolicyOf(settingsOf(t, trusting))
	transport := policy.Transport()
	transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
	transport.TLSClientConfig.RootCAs.AddCert(secure.Certificate())
	transports.Store(policy, transport)
	got, err := contentAt(t, via(plain.URL+"/a", secure.URL+"/b"), trusting)
	require.NoError(t, err)
	assert.Equal(t, "n\n1\n", got)
	plain.take()
	_, err = contentAt(t, via(secure.URL+"/a", plain.URL+"/b"), trusting)
	require.ErrorContains(t, err, "from https to http")
	assert.Empty(t, plain.targets())
}

func TestNoURLOrRedirectLeavesTheAllowedPrefixes(t *testing.T) {
	s, other := serve(t, redirecting), serve(t, redirecting)
	root := "gosql.files.root=" + t.TempDir()
	confined := []string{root, "gosql.files.allowedUrls=" + s.URL + "/open data/"}
	const open = "/open%20data"
	for _, inside := range []string{open + "/a.csv", open + "/x/../a..b%2Fc.csv", open + "//a;b.csv"} {
		_, err := contentAt(t, via(s.URL+open+"/r", inside), confined...)
		require.NoError(t, err, inside)
	}
	s.take()
	outside := []string{other.URL + open + "/a.csv", "http://" + s.host() + "@" + other.host() + open + "/a.csv"}
	for _, path := range []string{
		"/a.csv", "$x/a.csv", "$/../a.csv", "$/%2e%2e/a.csv", "$/.%2E/a.csv", "$/..%2fa.csv", "$/%252e%252e/a.csv",
		`$/..\a.csv`, "$/..%5Ca.csv", "$/..;/a.csv", "$/..%20/a.csv", "$/..%00/a.csv", "$%2Fa.csv", "/$/a.csv",
		"/%2e$/a.csv", "/x/%2e%2e$/a.csv", "$;x/a.csv",
	} {
		outside = append(outside, s.URL+strings.Replace(path, "$", open, 1))
	}
	for _, location := range outside {
		_, err := contentAt(t, location, confined...)
		require.ErrorIs(t, err, fs.ErrPermission, location)
		assert.Empty(t, s.targets(), location)
		_, err = contentAt(t, via(s.URL+open+"/r", location), confined...)
		require.ErrorIs(t, err, fs.ErrPermission, location)
		assert.Len(t, s.targets(), 1, location)
	}
	_, err := contentAt(t, s.URL+open+"/a.csv", root)
	require.ErrorIs(t, err, fs.ErrPermission)
	assert.Empty(t, append(s.targets(), other.targets()...))
}

func TestOnlyABusyServerIsAskedAgain(t *testing.T) {
	for status, want := range map[int]error{404: fs.ErrNotExist, 410: fs.ErrNotExist, 401: fs.ErrPermission, 403: fs.ErrPermission} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		_, err := contentAt(t, s.URL+"/a")
		require.ErrorIs(t, err, want)
		requests, _ := s.take()
		assert.Len(t, requests, 1)
	}
	var count atomic.Int64
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status := map[int64]int{1: 429, 2: 503, 4: 500}[count.Add(1)]; status != 0 {
			w.WriteHeader(status)
			return
		}
		redirecting(w, r)
	})
	got, err := contentAt(t, s.URL+"/a")
	require.NoError(t, err)
	assert.Equal(t, "n\n1\n", got)
}
