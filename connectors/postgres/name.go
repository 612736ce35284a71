package postgres

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
)

// namePart matches an identifier, in double quotes or bare, and the dot after it or the end.
var namePart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.|$)`)
})

// splitName returns the parts of [[database.]schema.]table as the server reads them, or nil for any other text.
func splitName(text string) (parts []string) {
	for len(parts) < 3 {
		match := namePart().FindStringSubmatch(text)
		if match == nil {
			return nil
		}
		quoted, bare, dot := match[1], match[2], match[3]
		parts = append(parts, strings.ReplaceAll(quoted, `""`, `"`)+strings.Map(lowerASCII, bare))
		if dot == "" {
			return parts
		}
		text = text[len(match[0]):]
	}
	return nil
}

// lowerASCII folds a letter as the server does in UTF-8.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

func joinName(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = pgcopy.Quote(part)
	}
	return strings.Join(quoted, ".")
}

// literal returns text as a constant, whatever standard_conforming_strings is. The text must have no NUL.
func literal(text string) string {
	return "E'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}
