package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

const mostRedirects = 10

// transports has an *http.Transport for each [network.Policy], so that statements share their connections.
var transports sync.Map

func transportOf(policy network.Policy) *http.Transport {
	transport, ok := transports.Load(policy)
	if !ok {
		transport, _ = transports.LoadOrStore(policy, policy.Transport())
	}
	return transport.(*http.Transport)
}

// errNoSuchRange is a server's answer to a range that starts at or after the end of the file.
var errNoSuchRange = errors.New("the server refuses the range")

// get returns an answer with content, whole or in part, whose body the caller closes. It follows redirects itself,
// since an [http.Client] quotes URLs in its errors, and names the last one to the next host.
func (r resource) get(ctx context.Context, header http.Header) (*http.Response, error) {
	home := r.url()
	for at, redirects := home, 0; ; redirects++ {
		answer, err := r.send(ctx, at, header, loginAt(home, at))
		if err != nil {
			return nil, err
		}
		if answer.StatusCode == http.StatusOK || answer.StatusCode == http.StatusPartialContent {
			return answer, nil
		}
		discard(answer)
		if !isRedirect(answer) {
			return nil, statusError(at, answer.StatusCode)
		}
		if redirects == mostRedirects {
			return nil, fmt.Errorf("the server redirects more than %d times", mostRedirects)
		}
		if at, err = redirect(at, answer.Header.Get("Location")); err != nil {
			return nil, err
		}
	}
}

// discard ends an answer that has no content for us. It is not shown, as a page may repeat the request.
func discard(answer *http.Response) {
	const short = 4 << 10
	if 0 < answer.ContentLength && answer.ContentLength <= short {
		_, _ = io.Copy(io.Discard, answer.Body) // That keeps the connection.
	}
	_ = answer.Body.Close()
}

func (r resource) send(ctx context.Context, to *url.URL, header http.Header, login *url.Userinfo) (*http.Response, error) {
	if err := checkPlace(r.allowed, to); err != nil {
		return nil, err
	}
	request := &http.Request{Method: http.MethodGet, URL: to, Header: header.Clone()}
	request.Header.Set("User-Agent", "gosql")
	request.Header.Set("Accept-Encoding", "identity")
	if login != nil {
		password, _ := login.Password()
		request.SetBasicAuth(login.Username(), password)
	}
	answer, err := transportOf(r.policy).RoundTrip(request.WithContext(ctx))
	if err != nil && strings.Contains(err.Error(), "server closed idle connection") { // net/http exports no such error.
		err = network.Transient(err)
	}
	return answer, err
}

// loginAt returns the login of the user's URL, if another URL is on the same server or is its step up to https.
func loginAt(home, at *url.URL) *url.Userinfo {
	if strings.EqualFold(at.Host, home.Host) {
		return home.User
	}
	return nil
}

func isRedirect(answer *http.Response) bool {
	return answer.StatusCode/100 == 3 && answer.Header.Get("Location") != ""
}

// redirect returns where the server at one URL sends us, if we may go there.
func redirect(from *url.URL, location string) (*url.URL, error) {
	to, ok := parseReference(from, location)
	switch {
	case !ok || to.Scheme != "http" && to.Scheme != "https":
		return nil, fmt.Errorf("%s redirects to something that is no web address", from.Host)
	case from.Scheme == "https" && to.Scheme == "http":
		return nil, fmt.Errorf("%s redirects from https to http://%s, which is not encrypted", from.Host, to.Host)
	}
	return to, nil
}

func statusError(at *url.URL, status int) error {
	answered := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", at.Host, status, http.StatusText(status)))
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return fmt.Errorf("%s: %w", answered, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s, so a login or a signature is missing, wrong or out of date: %w", answered, fs.ErrPermission)
	case http.StatusPreconditionFailed:
		return storage.ErrChanged
	case http.StatusRequestedRangeNotSatisfiable:
		return errNoSuchRange
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return network.Transient(errors.New(answered))
	}
	return errors.New(answered)
}
