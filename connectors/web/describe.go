package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

const (
	// sniffed is how many bytes show whether a file is a web page.
	sniffed = 512
	// worthWaiting is the size from which a file that is [tooFresh] is waited for. A smaller one is copied.
	worthWaiting = 64 << 10
)

// describe finds the file's size and version. It asks for the first bytes, since a signed URL is good only for GET and
// a server shows only so whether it has ranges. A file that cannot be read safely by ranges is copied.
func (r resource) describe(ctx context.Context) (storage.Info, error) {
	info, err := r.probe(ctx)
	if errors.Is(err, errTooFresh) {
		select {
		case <-ctx.Done():
			return info, context.Cause(ctx)
		case <-time.After(time.Second):
		}
		info, err = r.probe(ctx)
	}
	if !errors.Is(err, errTooFresh) && !errors.Is(err, errNeedsCopy) && !errors.Is(err, errNoSuchRange) {
		return info, err
	}
	answer, err := r.get(ctx, http.Header{})
	if err != nil {
		return info, err
	}
	defer answer.Body.Close() //nolint:errcheck // It is only read.
	return r.describeWhole(answer)
}

// The reasons for which a probe does not describe a file.
var (
	errTooFresh  = errors.New("the file was written within this second")
	errNeedsCopy = errors.New("the file cannot be read by ranges")
)

func (r resource) probe(ctx context.Context) (storage.Info, error) {
	answer, err := r.get(ctx, version{}.rangeHeader(0, sniffed))
	if err != nil {
		return storage.Info{}, err
	}
	defer answer.Body.Close() //nolint:errcheck // It is only read.
	if answer.StatusCode == http.StatusOK {
		if trustOf(answer) == tooFresh && answer.ContentLength > worthWaiting {
			return storage.Info{}, errTooFresh
		}
		return r.describeWhole(answer)
	}
	head, err := io.ReadAll(io.LimitReader(answer.Body, sniffed))
	if err != nil {
		return storage.Info{}, err
	}
	switch first, ok := partOf(answer); {
	case ok && trustOf(answer) == trusted:
		return r.info(answer, first.size, versionOf(answer)), r.refusePage(answer, head)
	case ok && trustOf(answer) == tooFresh && first.size > worthWaiting:
		return storage.Info{}, errTooFresh
	}
	return storage.Info{}, errNeedsCopy
}

// describeWhole keeps a copy of the file in an answer, unless there is one of that version.
func (r resource) describeWhole(answer *http.Response) (storage.Info, error) {
	isKnown := trustOf(answer) == trusted && answer.ContentLength >= 0 && encodingOf(answer) == ""
	if isKnown {
		info := r.info(answer, answer.ContentLength, versionOf(answer))
		if kept := copies.take(r.keyOf(info)); kept != nil {
			copies.release(kept)
			return info, nil
		}
	}
	fetched, err := r.download(answer)
	if err != nil {
		return storage.Info{}, err
	}
	v := version{hash: fetched.hash}
	if isKnown {
		v = versionOf(answer)
	}
	info := r.info(answer, fetched.size, v)
	copies.release(copies.add(r.keyOf(info), fetched))
	return info, nil
}

func (r resource) info(answer *http.Response, size int64, v version) storage.Info {
	return storage.Info{Name: path.Base(r.name), Size: size, Modified: modifiedOf(answer), Identity: v.String()}
}

// refusePage fails if an answer that starts with head is a web page, unless the URL names one. Its lines would pass for rows.
func (r resource) refusePage(answer *http.Response, head []byte) error {
	const html = "text/html"
	isDeclared := strings.HasPrefix(strings.ToLower(answer.Header.Get("Content-Type")), html)
	isPage := isDeclared && strings.HasPrefix(http.DetectContentType([]byte(strings.TrimPrefix(string(head), "\uFEFF"))), html)
	if !isPage || strings.Contains(strings.ToLower(path.Base(r.name)), ".htm") {
		return nil
	}
	return fmt.Errorf("%s sent a web page in place of data, such as a login form, a preview, or the index of a folder, "+
		"which is not supported; use the link that downloads the file", answer.Request.URL.Host)
}
