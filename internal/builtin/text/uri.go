package text

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/expr/cast"
)

// uri is a URI as Java reads one: by RFC 2396, with IPv6 addresses, and with
// characters beyond ASCII wherever an escape may stand. Package net/url accepts
// other texts and undoes escapes, so it cannot stand in.
type uri struct {
	scheme, authority, user, host, path, query, fragment string

	hasUser, hasPath, hasQuery, hasFragment bool
}

func (u uri) part(name string) (text string, present bool) {
	switch name {
	case "PROTOCOL":
		return u.scheme, u.scheme != ""
	case "AUTHORITY":
		return u.authority, u.authority != ""
	case "USERINFO":
		return u.user, u.hasUser
	case "HOST":
		return u.host, u.host != ""
	case "PATH":
		return u.path, u.hasPath
	case "FILE":
		if u.hasQuery {
			return u.path + "?" + u.query, true
		}
		return u.path, u.hasPath
	case "QUERY":
		return u.query, u.hasQuery
	case "REF":
		return u.fragment, u.hasFragment
	}
	return "", false
}

// The marks that each part may hold, beside letters and digits. A % stands for escapes and characters beyond ASCII.
const (
	userMarks      = "%_-!.~'()*;:&=+$,"
	authorityMarks = userMarks + "@"
	pathMarks      = authorityMarks + "/"
	queryMarks     = pathMarks + "?[]"
)

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }

func consistsOf(s, marks string) bool {
	for at, r := range s {
		if isLetter(r) || isDigit(r) {
			continue
		}
		ok := strings.ContainsRune(marks, r)
		switch {
		case r == '%':
			_, err := strconv.ParseUint(s[at+1:min(at+3, len(s))], 16, 8)
			ok = ok && err == nil && at+3 <= len(s)
		case r > unicode.MaxASCII:
			ok = strings.HasPrefix(marks, "%") && !unicode.In(r, unicode.Cc, unicode.Z)
		}
		if !ok {
			return false
		}
	}
	return true
}

func parseURI(s string) (u uri, valid bool) {
	if s, u.fragment, u.hasFragment = strings.Cut(s, "#"); !consistsOf(u.fragment, queryMarks) {
		return u, false
	}
	if at := strings.IndexAny(s, ":/?"); at >= 0 && s[at] == ':' {
		if !isLetter(rune(s[0])) || !consistsOf(s[:at], "+-.") {
			return u, false
		}
		if u.scheme, s = s[:at], s[at+1:]; !strings.HasPrefix(s, "/") { // such as mailto:a@b
			return u, s != "" && consistsOf(s, queryMarks)
		}
	}
	u.path, u.query, u.hasQuery = strings.Cut(s, "?")
	u.hasPath = true
	if rest, ok := strings.CutPrefix(u.path, "//"); ok {
		u.authority, _, _ = strings.Cut(rest, "/")
		u.path = rest[len(u.authority):]
		if rest == "" && !u.hasQuery && !u.hasFragment || !u.parseServer() && !consistsOf(u.authority, authorityMarks) {
			return u, false
		}
	}
	return u, consistsOf(u.path, pathMarks) && consistsOf(u.query, queryMarks)
}

// parseServer reads the authority as [user@]host[:port]. If it is anything else, the URI has no user or host.
func (u *uri) parseServer() bool {
	user, host, hasUser := strings.Cut(u.authority, "@")
	if !hasUser {
		user, host = "", user
	}
	if at := strings.LastIndexAny(host, ":]"); at >= 0 && host[at] == ':' {
		if _, err := strconv.ParseUint("0"+host[at+1:], 10, 31); err != nil {
			return false
		}
		host = host[:at]
	}
	if !consistsOf(user, userMarks) || !isHost(host) {
		return false
	}
	u.user, u.hasUser, u.host = user, hasUser, host
	return true
}

func isHost(host string) bool {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		address, err := netip.ParseAddr(inner)
		return closed && err == nil && address.Is6()
	}
	var labels, octets int
	var last string
	for label := range strings.SplitSeq(strings.TrimSuffix(host, "."), ".") {
		if label == "" || !consistsOf(label, "-") || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
		if n, ok := cast.ParseInt(label, 16); ok && n <= math.MaxUint8 {
			octets++
		}
		labels, last = labels+1, label
	}
	isIPv4 := octets == 4 && strings.Count(host, ".") == 3
	return isIPv4 || labels == 1 || isLetter(rune(last[0]))
}
