package jsontext_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

func valid(text string) bool {
	var s jsontext.Scanner
	s.Reset(text)
	s.Skip()
	return s.AtEnd() && !s.Failed()
}

func FuzzStrictSyntaxAgreesWithGo(f *testing.F) {
	for _, seed := range []string{
		``, `{}`, ` [1, -2.5e+3, "a\u00e9\n", true, null] `, `[1,]`, `[,1]`, `{"a":1,}`, `{"a" 1}`, `01`, `-`, `1.`, `1e`, `"\x"`, `"a`, "\"\t\"",
		`nul`, `truex`, `[[]}`, `{"a":{"b":[{}]}}`, `'a'`, `NaN`, `+1`, `"\u12"`, "1\x00", `"a long string, of more than eight bytes\\"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) < jsontext.MaxDepth {
			require.Equal(t, json.Valid([]byte(text)), valid(text))
		}
	})
}

func FuzzQuotedTextReadsBack(f *testing.F) {
	f.Add("a\"b\\c\x00\x1f\n é 😀 and a tail that is longer than a word")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		quoted := jsontext.AppendQuoted(nil, text)
		for _, written := range [][]byte{quoted, jsontext.AppendASCII(nil, string(quoted))} {
			var byGo string
			require.NoError(t, json.Unmarshal(written, &byGo))
			require.Equal(t, text, byGo)
			var s jsontext.Scanner
			s.Reset(string(written))
			require.Equal(t, text, s.Text())
		}
	})
}

func TestNestingIsLimited(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	require.True(t, valid(nest(jsontext.MaxDepth)))
	require.False(t, valid(nest(jsontext.MaxDepth+1)))
	require.False(t, valid(nest(1<<20)))
}
