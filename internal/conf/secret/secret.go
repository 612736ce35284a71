// Package secret has the one rule for what is secret, and hides what the rule finds. A value is secret if it
// belongs to a secret's name ([IsName]), is the key of an AES function ([KeyArgument]), or is the password inside
// a URL or a connection string ([InValue]). Whoever knows the structure of a statement or a plan applies the rule to it.
//
// It is not offered to users and may change.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Hidden stands for a secret, as in Spark.
const Hidden = "*********(redacted)"

// IsName reports whether the name of a setting, an option, a column or a variable is that of a secret.
func IsName(name string) bool { return nameEnd(name) >= 0 }

// KeyArgument returns which argument of a function is a key, if one is.
func KeyArgument(function string) (index int, ok bool) {
	switch strings.ToLower(function) {
	case "aes_encrypt", "aes_decrypt", "try_aes_decrypt":
		return 1, true
	}
	return 0, false
}

// MayHold reports whether a text has anything that the rule could apply to. It reads the text once and
// allocates nothing, so most statements need no other look.
func MayHold(text string) bool {
	return IsName(text) || cipherEnd(text) >= 0 || strings.Contains(text, "://")
}

// nameEnd returns where the first word of text that marks a secret ends, or -1.
func nameEnd(text string) int {
	for i := range len(text) {
		n, rest := 0, text[i:]
		switch rest[0] | 0x20 {
		case 'a':
			n = prefixLen(rest, "authorization")
		case 'c':
			n = prefixLen(rest, "credential")
		case 'j':
			n = prefixLen(rest, "jaas.config") // Java's login, whose password may hold any character.
		case 'k':
			if n = prefixLen(rest, "key"); n > 0 && !endsInKindOfKey(text[:i]) {
				n = 0
			}
		case 'p':
			n = prefixLen(rest, "password", "passwd", "passphrase", "pwd")
		case 's':
			if n = prefixLen(rest, "secret"); n > 0 && prefixLen(rest, "secretar") > 0 {
				n = 0
			}
		case 't':
			if n = prefixLen(rest, "token"); n > 0 && prefixLen(rest, "tokens", "tokeniz", "tokenis") > 0 {
				n = 0
			}
		}
		if n > 0 {
			return i + n
		}
	}
	return -1
}

// endsInKindOfKey reports whether a "key" after text is a secret one, unlike a sort key or a foreign key.
func endsInKindOfKey(text string) bool {
	text = strings.TrimRight(text, "._-")
	for _, kind := range [...]string{"access", "account", "aes", "api", "encryption", "keystore", "private"} {
		if len(text) >= len(kind) && strings.EqualFold(text[len(text)-len(kind):], kind) {
			return true
		}
	}
	return false
}

// cipherEnd returns where the first name of an AES function in text ends, or -1.
func cipherEnd(text string) int {
	for i := range len(text) {
		if text[i]|0x20 != 'a' {
			continue
		}
		if n := prefixLen(text[i:], "aes_encrypt", "aes_decrypt"); n > 0 {
			return i + n
		}
	}
	return -1
}

// prefixLen returns the length of the first of the words that text starts with, in any letter case, or 0.
func prefixLen(text string, words ...string) int {
	for _, word := range words {
		if len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) {
			return len(word)
		}
	}
	return 0
}

// Span is the bytes of a text from From up to, but not including, To.
type Span struct{ From, To int }

// Overlaps reports whether the two have a byte in common.
func (s Span) Overlaps(other Span) bool { return s.From < other.To && other.From < s.To }

// Replace returns text with [Hidden] in place of the spans.
func Replace(text string, spans []Span) string {
	return rewrite(text, spans, func(string) string { return Hidden })
}

// Mask returns text with a * for each character of the spans, so that lines and columns keep their places.
func Mask(text string, spans []Span) string {
	return rewrite(text, spans, func(part string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return '*'
		}, part)
	})
}

// rewrite takes spans in any order, and joins those that touch.
func rewrite(text string, spans []Span, hide func(part string) string) string {
	if len(spans) == 0 {
		return text
	}
	spans = slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		from, to := spans[i].From, spans[i].To
		for i++; i < len(spans) && spans[i].From <= to; i++ {
			to = max(to, spans[i].To)
		}
		out.WriteString(text[done:from])
		out.WriteString(hide(text[from:to]))
		done = to
	}
	return out.String() + text[done:]
}
