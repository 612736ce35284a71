package mysql

import (
	"iter"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Secrets returns the secrets of a statement, whether or not it parses.
func Secrets(text string) secret.Found {
	switch {
	case !secret.MayHold(text):
		return secret.Found{}
	case isSetting(text):
		return parser.Secrets(text, parser.Options{})
	}
	statement, err := translate(text, nil)
	return secretsOf(text, statement, err)
}

// secretsOf takes the outcome of parsing. The TiDB parser does not place every literal,
// so in a statement that has a secret, all literals are taken for secrets.
func secretsOf(text string, statement syntax.Statement, err error) secret.Found {
	var found secret.Found
	switch {
	case len(text) > parser.MaxBytes || !secret.MayHold(text):
		return found
	case err != nil:
		return secret.Unparsed(text, Tokens(text))
	}
	found.AddWithin(text, Tokens(text))
	constants := syntax.Secrets(statement)
	for _, e := range constants {
		if l, ok := e.(*syntax.Literal); ok {
			found.Values = append(found.Values, l.Text)
		}
	}
	if slices.ContainsFunc(found.Values, secret.IsWorthHiding) {
		found.AddLiterals(Tokens(text))
	}
	return found
}

func (k token) span() secret.Span { return secret.Span{From: k.offset, To: k.offset + len(k.text)} }

// Tokens is [parser.Tokens] by MySQL's rules. The value of a string keeps its escapes.
func Tokens(text string) iter.Seq[secret.Token] {
	return func(yield func(secret.Token) bool) {
		for i := 0; i < len(text); {
			n, skip := tokenLen(text[i:])
			t := secret.Token{Span: secret.Span{From: i, To: i + n}, Value: text[i : i+n]}
			i += n
			switch c := t.Value[0]; {
			case c <= ' ':
				continue
			case skip:
				t.Kind = secret.Comment
			case c == '/' && n > 1, strings.IndexByte("'\"`", c) >= 0 && (n == 1 || t.Value[n-1] != c):
				t.Kind = secret.Unclosed
			case c == '`':
				t.Kind, t.Value = secret.QuotedName, t.Value[1:n-1]
			case c == '\'' || c == '"':
				t.Kind, t.Value = secret.String, t.Value[1:n-1]
			case '0' <= c && c <= '9':
				t.Kind = secret.Number
			case isWordByte(c):
				t.Kind = secret.Word
			}
			if !yield(t) {
				return
			}
		}
	}
}
