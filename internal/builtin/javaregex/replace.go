package javaregex

import (
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Replace appends s to dst with its matches replaced. In the replacement, $1 and
// ${name} stand for groups, and a backslash takes the next character as it is.
// As in Java, a bad replacement is an error only if something matches.
func (r *Regexp) Replace(dst []byte, s string, matches []Match, replacement string) ([]byte, error) {
	done := 0
	for _, m := range matches {
		dst, done = append(dst, s[done:m[0]]...), m[1]
		for rest := replacement; rest != ""; {
			c := rest[0]
			switch rest = rest[1:]; {
			case c == '\\' && rest != "":
				dst, rest = append(dst, rest[0]), rest[1:]
			case c == '\\':
				return nil, types.Errorf("INVALID_REGEXP_REPLACE", "the replacement %q ends with a backslash", replacement)
			case c != '$':
				dst = append(dst, c)
			default:
				var group int
				if group, rest = r.cutGroup(rest); group < 0 {
					return nil, types.Errorf("INVALID_REGEXP_REPLACE",
						`a $ in the replacement %q names no group of %q; write \$ for the character`,
						replacement, r.pattern)
				}
				dst = append(dst, m.Group(s, group)...)
			}
		}
	}
	return append(dst, s[done:]...), nil
}

// ReplacedSize returns the most bytes that Replace appends.
func ReplacedSize(s string, matches []Match, replacement string) int64 {
	size := int64(len(s)) + int64(len(matches))*int64(len(replacement))
	references := int64(strings.Count(replacement, "$"))
	if references == 0 {
		return size
	}
	for _, m := range matches {
		longest := 0 // A group in a lookaround may be longer than the match.
		for k := 0; k < len(m); k += 2 {
			longest = max(longest, m[k+1]-m[k])
		}
		size += references * int64(longest)
	}
	return size
}

// cutGroup reads what follows a $: a name in braces, or as many digits as make the number of a group. It gives -1 for none.
func (r *Regexp) cutGroup(text string) (group int, rest string) {
	if inner, ok := strings.CutPrefix(text, "{"); ok {
		name, rest, closed := strings.Cut(inner, "}")
		if group, known := r.traits.names[name]; known && closed {
			return group, rest
		}
	}
	group = -1
	for ; text != "" && isDigit(rune(text[0])); text = text[1:] {
		longer := max(group, 0)*10 + int(text[0]-'0')
		if longer > r.Groups() {
			break
		}
		group = longer
	}
	return group, text
}
