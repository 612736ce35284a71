package web

import (
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// address is a URL in a form that can be compared.
type address struct {
	whole  string // as it is requested, with the login and the query
	origin string // the scheme and the host
	path   string // escaped
	name   string // the path as a storage's name, which is not escaped
}

// String returns the URL without its login and its query, either of which may be a secret.
func (a address) String() string { return a.origin + a.path }

func (a address) url() *url.URL {
	parsed, _ := url.Parse(a.whole) // parseAddress has made it.
	return parsed
}

func parseAddress(location string) (address, error) {
	u, ok := parseReference(new(url.URL), location)
	if !ok {
		return address{}, types.Errorf("INVALID_URL",
			"a web address takes the form https://host/path; in a login, write / ? # and %% as %%2F %%3F %%23 and %%25")
	}
	return address{u.String(), u.Scheme + "://" + u.Host, u.EscapedPath(), path.Clean("/" + u.Path)}, nil
}

// parseReference returns the URL that a text stands for, on the page at base. It gives no error, which would quote the text.
func parseReference(base *url.URL, text string) (_ *url.URL, ok bool) {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "#")
	start := authority().FindString(text)
	u, err := base.Parse(start + escapeStrays(text[len(start):]))
	return u, err == nil && u.Hostname() != ""
}

var (
	authority = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-zA-Z]+:)?//[^/?]*`) })
	// escapeOrStray matches an escape, or else a character that a URL cannot hold as it is.
	escapeOrStray = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`%[[:xdigit:]]{2}|[^-\w.~!$&'()*+,;=:@/?\[\]]`)
	})
)

// escapeStrays escapes spaces and the like, as a browser does. Package url would spell the whole path anew, and lose a %2F.
func escapeStrays(text string) string {
	return escapeOrStray().ReplaceAllStringFunc(text, func(match string) string {
		if len(match) == 3 && match[0] == '%' {
			return match
		}
		return url.PathEscape(match)
	})
}

// checkPlace refuses a URL that lies outside the allowed prefixes, however a server may read its path.
func checkPlace(allowed storage.Allowed, u *url.URL) error {
	if !allowed.IsConfined() {
		return nil
	}
	if mayClimb(u.Path) {
		return types.Errorf("INSUFFICIENT_PERMISSIONS", "%s://%s%s has a hidden .. that could lead outside %s: %w",
			u.Scheme, u.Host, u.EscapedPath(), conf.AllowedURLs.Name, fs.ErrPermission)
	}
	// To some servers an escaped slash is part of a name, and an empty segment is a folder. So neither matches a prefix.
	var name strings.Builder
	for segment := range strings.SplitSeq(strings.Trim(u.EscapedPath(), "/"), "/") {
		plain, _ := url.PathUnescape(segment) // EscapedPath is well-formed.
		if plain == "" || plain == "." || strings.Contains(plain, "/") || strings.HasPrefix(u.Path, "//") {
			plain = "%2F" + segment
		}
		name.WriteString("/" + plain)
	}
	return allowed.Check(u.Scheme, u.Host, name.String())
}

// mayClimb reports whether any server could find the segment .. in a path that has been unescaped once. Some unescape
// again, take a backslash for a slash, or drop what follows a semicolon, and Windows drops dots and spaces at the end.
func mayClimb(name string) bool {
	const mostEscapings = 4
	unescape := strings.NewReplacer("%25", "%", "%2e", ".", "%2f", "/", "%5c", "/", `\`, "/", "%3b", ";", "%20", " ")
	name = strings.ToLower(name)
	for range mostEscapings {
		name = unescape.Replace(name)
	}
	for segment := range strings.SplitSeq(name, "/") {
		if end := strings.IndexAny(segment, ";?#\x00"); end >= 0 {
			segment = segment[:end]
		}
		if strings.Contains(segment, "..") && strings.Trim(segment, ". \t\r\n") == "" {
			return true
		}
	}
	return false
}
