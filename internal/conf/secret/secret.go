// Package secret hides passwords and keys in what is shown to people. It is not
// offered to users and may change.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hidden stands for a secret, as in Spark.
const Hidden = "*********(redacted)"

// words mark a name as that of a secret.
var words = []string{
	"secret", "password", "passwd", "pwd", "token", "credential",
	"accesskey", "access.key", "access_key", "account.key", "apikey", "api.key", "api_key", "api-key", "private.key", "private_key",
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// InSetting returns the value of a setting, option or property, or Hidden if the key or the value looks like a secret or a URL.
func InSetting(key, value string) string {
	if both := key + " " + value; mentions(both, words...) || mentions(both, "url") {
		return Hidden
	}
	return InText(value)
}

// patterns each have the secret as their one group.
var patterns = sync.OnceValue(func() (all []*regexp.Regexp) {
	name := `[\w.-]*(?:` + strings.ReplaceAll(strings.Join(words, "|"), ".", `\.`) + `)[\w.#-]*`
	const literal = `'(?:\\.|''|[^'\\])*'?|"(?:\\.|""|[^"\\])*"?`
	for _, pattern := range []string{
		`\A\s*set\s+\x60?` + name + `\x60?\s*=\s*(.+)`,
		`[?&;]` + name + `=([^&;'"\s]+)`,
		`(?:'` + name + `'|"` + name + `")[\s=,:]*(` + literal + `)`,
		`(?:\A|[^'"\w.-])` + name + `\x60?(?:\s*[!<]?=+>?\s*|\s+)(` + literal + `)`,
		`://[^\s:/'"]*:([^\s'"]+)@`,
		`\baes_\w+\((?:[^,()]|\([^()]*\))*,\s*(?:cast\()?x?(` + literal + `)`,
	} {
		all = append(all, regexp.MustCompile(`(?is)`+pattern))
	}
	return all
})

// InText hides, in SQL, a plan or a message, the string that follows a secret's
// name, the password in a URL, and the key of an AES function.
func InText(text string) string {
	text, _ = Find(text)
	return text
}

// Find is InText, and returns the secrets too, without their quotes.
func Find(text string) (hidden string, secrets []string) {
	if !mentions(text, words...) && !mentions(text, "://", "aes_") {
		return text, nil
	}
	for _, pattern := range patterns() {
		var out strings.Builder
		done := 0
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			out.WriteString(text[done:at[2]] + Hidden)
			secrets, done = append(secrets, strings.Trim(text[at[2]:at[3]], `'"`)), at[3]
		}
		text = out.String() + text[done:]
	}
	return text, secrets
}
