package text

import (
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string",
		builtin.Func{
			Name: "is_valid_utf8", Params: "str", Help: "Whether the string is valid UTF-8.",
			Bind: nullable(plain(types.BooleanType, builtin.Map1(utf8.ValidString), builtin.String)),
		},
		builtin.Func{
			Name: "make_valid_utf8", Params: "str", Swell: repairSwell, Help: "The string with U+FFFD in the place of each sequence that is not UTF-8.",
			Bind: nullable(plain(types.StringType, builtin.Map1(validUTF8), builtin.String)),
		},
		builtin.Func{
			Name: "validate_utf8", Params: "str", Help: "The string, or an error if it is not valid UTF-8.",
			Bind: nullable(typed(types.StringType, failing(builtin.Lift1(func(s string) (string, error) {
				if !utf8.ValidString(s) {
					return "", types.Errorf("INVALID_UTF8_STRING", "%.200q is not valid UTF-8", s)
				}
				return s, nil
			})), builtin.String)),
		},
		builtin.Func{
			Name: "try_validate_utf8", Params: "str", Help: "The string, or NULL if it is not valid UTF-8.",
			Bind: nullable(plain(types.StringType, builtin.Lift1(func(s string) (string, error) {
				if !utf8.ValidString(s) {
					return "", builtin.ErrNull
				}
				return s, nil
			}), builtin.String)),
		},
	)
}

// repairSwell is the swell of a function that calls validUTF8, which may make three bytes of one.
const repairSwell = 12

// validUTF8 replaces each bad sequence of s by U+FFFD. As Unicode recommends,
// the start of a character that is cut short is one sequence, and any other bad byte is one too.
func validUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var valid []byte
	for s != "" {
		r, width := utf8.DecodeRuneInString(s)
		for r == utf8.RuneError && width < len(s) && !utf8.FullRuneInString(s[:width+1]) {
			width++
		}
		valid, s = utf8.AppendRune(valid, r), s[width:]
	}
	return asString(valid)
}
