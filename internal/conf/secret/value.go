package secret

import (
	"regexp"
	"strings"
	"sync"
)

// InOption returns the secret parts of the value of a setting, an option or a property.
func InOption(key, value string) []Span {
	if IsName(key) && IsWorthHiding(value) {
		return []Span{{0, len(value)}}
	}
	return InValue(value)
}

// HideOption returns the value of a setting, an option or a property as it may be shown.
func HideOption(key, value string) string { return Replace(value, InOption(key, value)) }

// HideValue returns a value that has no name, such as a URL, as it may be shown.
func HideValue(value string) string { return Replace(value, InValue(value)) }

// IsWorthHiding reports whether a value in a secret's place tells anything. A blank does not, nor does ${name}.
func IsWorthHiding(value string) bool {
	name, isReference := strings.CutPrefix(value, "${")
	isReference = isReference && strings.IndexByte(name, '}') == len(name)-1
	return !isReference && strings.TrimSpace(value) != ""
}

// IsCount reports whether a whole number that is compared with a secret's name is too short to be that
// secret, as in token_count = 0 or length(password) = 12.
func IsCount(digits string) bool { return len(digits) < 4 }

// InValue returns the secret parts of one string, which may be a URL, a connection string, JSON or SQL. Its
// grammar is not known, so a part runs on for as long as it could: spaces and quotes do not end it.
func InValue(value string) []Span {
	var spans []Span
	add := func(from, to int) {
		if IsWorthHiding(value[from:to]) {
			spans = append(spans, Span{from, to})
		}
	}
	if login, ok := loginPassword(value); ok {
		add(login.From, login.To)
	}
	for _, part := range webKeys(value) {
		add(part.From, part.To)
	}
	if at := strings.IndexByte(value, ';'); at >= 0 && strings.HasPrefix(value, "sc://") {
		add(at+1, len(value)) // Any parameter of a cluster's address is sent as a header, and so may be a login.
	}
	if end := cipherEnd(value); end >= 0 && strings.HasPrefix(strings.TrimSpace(value[end:]), "(") {
		add(end, len(value))
	}
	for at := 0; ; {
		end := nameEnd(value[at:])
		if end < 0 {
			return spans
		}
		at += end
		at += len(value[at:]) - len(strings.TrimLeftFunc(value[at:], isNameRune))
		match := assignment().FindStringSubmatchIndex(value[at:])
		if match == nil {
			continue
		}
		from, to := at+match[1], len(value)
		if isParameter := match[3] > match[2]; isParameter {
			if next := nextParameter().FindStringIndex(value[from:]); next != nil {
				to = from + next[0]
			}
		}
		add(from, to)
		at = to
	}
}

var (
	// assignment matches what leads from a name to its value. The group is the = of a parameter.
	assignment    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A(?:(=)|\\?['"\x60]?\s*(?:[=:]|r?\\?['"]))`) })
	nextParameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[&;][\w.-]+=`) })
)

func isNameRune(r rune) bool { return r == '.' || r == '-' || r < 0x80 && isWordByte(byte(r)) }

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// loginPassword finds the password of scheme://user:password@host. It ends at the last @, as it may have one itself.
func loginPassword(value string) (Span, bool) {
	scheme, rest, _ := strings.Cut(value, "://")
	colon, at := strings.IndexByte(rest, ':'), strings.LastIndexByte(rest, '@')
	if colon < 0 || at < colon || strings.Contains(rest[:colon], "/") {
		return Span{}, false
	}
	start := len(scheme) + len("://")
	return Span{start + colon + 1, start + at}, true
}

// webKeys finds what opens a web URL and has no secret's name: the login's name, which may be a token,
// and the parameters that sign the URL.
func webKeys(value string) (spans []Span) {
	if prefixLen(value, "http://", "https://") == 0 {
		return nil
	}
	for _, pattern := range webKeyPatterns() {
		for _, match := range pattern.FindAllStringSubmatchIndex(value, -1) {
			spans = append(spans, Span{match[2], match[3]})
		}
	}
	return spans
}

var webKeyPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\A\w+://([^/?#:@]+)(?::[^/]*)?@`),
		regexp.MustCompile(`(?i)[?&](?:[\w.-]*(?:signature|hmac|accesskeyid)|sig|code|key|rlkey|auth|authkey|jwt)=([^&#]*)`),
	}
})
