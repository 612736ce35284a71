package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// version is what tells one content of a URL from another. It is what a server says, or else a hash of the content.
type version struct {
	tag, modified string // the headers ETag and Last-Modified
	hash          string
	// target is the path that any redirects have led to, since a server's version counts only for one path. It keeps
	// the caches of two files apart. An answer need not have the same, as some hosts make a path for each request.
	target string
}

// versionOf returns what an answer says of its version.
func versionOf(answer *http.Response) version {
	return version{
		tag: answer.Header.Get("ETag"), modified: answer.Header.Get("Last-Modified"), target: answer.Request.URL.EscapedPath(),
	}
}

// String returns the version as a file's identity. No header has a line break.
func (v version) String() string {
	return strings.Join([]string{v.tag, v.modified, v.hash, v.target}, "\n")
}

func parseVersion(identity string) (v version) {
	v.tag, identity, _ = strings.Cut(identity, "\n")
	v.modified, identity, _ = strings.Cut(identity, "\n")
	v.hash, v.target, _ = strings.Cut(identity, "\n")
	return v
}

// hasStrongTag reports whether the tag changes with every byte. A weak one starts with W/.
func (v version) hasStrongTag() bool { return strings.HasPrefix(v.tag, `"`) }

// admits reports whether an answer is of this version, which must be a server's. Servers ignore conditions.
func (v version) admits(answer *http.Response) bool {
	now := versionOf(answer)
	if v.hasStrongTag() && now.tag != "" {
		return now.tag == v.tag
	}
	return now.modified == v.modified && v.modified != "" && cmp.Or(now.tag, v.tag) == cmp.Or(v.tag, now.tag)
}

// rangeHeader asks for some bytes, from a server that still has this version.
func (v version) rangeHeader(offset, length int64) http.Header {
	header := http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)}}
	if v.hasStrongTag() {
		header.Set("If-Match", v.tag)
	} else if v.modified != "" {
		header.Set("If-Unmodified-Since", v.modified)
	}
	return header
}

// trust is how far the version in an answer tells its content from any other.
type trust uint8

const (
	untrusted trust = iota
	// tooFresh is a time in the current second, within which the file could change again (RFC 9110, 8.8.2.2).
	// A strong tag does not help, since nginx makes its tags of that second and the size.
	tooFresh
	trusted
)

func trustOf(answer *http.Response) trust {
	v := versionOf(answer)
	modified, err := http.ParseTime(v.modified)
	hasTime := err == nil && modified.Unix() > 0 // The year 1970 stands for no time.
	now, err := http.ParseTime(answer.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	switch {
	case hasTime && now.Unix() == modified.Unix():
		return tooFresh
	case hasTime || v.hasStrongTag():
		return trusted
	}
	return untrusted
}

// modifiedOf returns the time of an answer's file, or the start of 1970 if it has none.
func modifiedOf(answer *http.Response) time.Time {
	if modified, err := http.ParseTime(answer.Header.Get("Last-Modified")); err == nil {
		return modified
	}
	return time.Unix(0, 0).UTC()
}

// encodingOf returns how an answer is compressed for the way, or "".
func encodingOf(answer *http.Response) string {
	encoding := strings.ToLower(answer.Header.Get("Content-Encoding"))
	if encoding == "identity" {
		return ""
	}
	return encoding
}

// part is the bytes that an answer has, of a file of some size.
type part struct{ offset, length, size int64 }

// partOf returns the part in an answer, if it is a part of the plain file and the file's size is known.
func partOf(answer *http.Response) (p part, ok bool) {
	var last int64
	_, err := fmt.Sscanf(answer.Header.Get("Content-Range"), "bytes %d-%d/%d", &p.offset, &last, &p.size)
	p.length = last - p.offset + 1
	isSound := err == nil && 0 <= p.offset && p.offset <= last && last < p.size
	return p, isSound && answer.StatusCode == http.StatusPartialContent && encodingOf(answer) == ""
}
