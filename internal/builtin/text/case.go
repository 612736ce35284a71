package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string",
		builtin.Func{Name: "upper", Aliases: []string{"ucase"}, Params: "str", Help: "The string in upper case.", Bind: recase(upper)},
		builtin.Func{Name: "lower", Aliases: []string{"lcase"}, Params: "str", Help: "The string in lower case.", Bind: recase(lower)},
		builtin.Func{Name: "initcap", Params: "str", Help: "The string in lower case, with a capital at its start and after each space.", Bind: recase(initcap)},
	)
}

// recase binds a mapping of letter case. A cases.Caser has state, so each goroutine makes its own mapping.
func recase(newMapping func() func(dst []byte, s string) []byte) func(*builtin.Call) (expr.Expr, error) {
	return typed(types.StringType, expr.Function{
		Strict: true, Total: true, Swell: repairSwell,
		New: func(*expr.Env) expr.Kernel { return mapping(newMapping()) },
	}, builtin.String)
}

func upper() func([]byte, string) []byte { return caseMapping('a', cases.Upper(language.Und)) }
func lower() func([]byte, string) []byte { return caseMapping('A', cases.Lower(language.Und)) }

// caseMapping flips the case of the 26 ASCII letters from first on, and leaves strings with other characters to full.
func caseMapping(first byte, full cases.Caser) func([]byte, string) []byte {
	var table [256]byte
	for b := range table {
		table[b] = byte(b)
		if byte(b)-first < 26 {
			table[b] ^= 'a' - 'A'
		}
	}
	return func(dst []byte, s string) []byte {
		start, seen := len(dst), byte(0)
		dst = append(dst, s...)
		added := dst[start:]
		for i, b := range added {
			added[i], seen = table[b], seen|b
		}
		if seen < utf8.RuneSelf {
			return dst
		}
		return append(dst[:start], full.String(validUTF8(s))...)
	}
}

func initcap() func([]byte, string) []byte {
	toLower, toTitle := lower(), cases.Title(language.Und)
	var lowered []byte
	return func(dst []byte, s string) []byte {
		lowered = toLower(lowered[:0], s)
		for word := range strings.SplitAfterSeq(asString(lowered), " ") {
			r, width := utf8.DecodeRuneInString(word)
			switch {
			case 'a' <= r && r <= 'z':
				dst, word = append(dst, byte(r)-'a'+'A'), word[1:]
			case width > 1:
				dst, word = append(dst, toTitle.String(word[:width])...), word[width:]
			}
			dst = append(dst, word...)
		}
		return dst
	}
}
