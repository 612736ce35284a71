package text

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions between characters and their codes.
func init() {
	builtin.Register("string",
		builtin.Func{
			Name: "ascii", Params: "str", Help: "The code point of the first character, or 0 if there is none.",
			Bind: plain(types.IntegerType, builtin.Map1(func(s string) int32 {
				for _, r := range s {
					return r
				}
				return 0
			}), builtin.String),
		},
		builtin.Func{
			Name: "chr", Aliases: []string{"char"}, Params: "n", Help: "The character with the code point n % 256, or the empty string if n is negative.",
			Bind: plain(types.StringType, characters, builtin.Long),
		},
		builtin.Func{
			Name: "encode", Params: "str, charset", Help: "The string's bytes in a charset: " + charsetNames + ".",
			Bind: coding(builtin.String, types.BinaryType, (*charset).encode),
		},
		builtin.Func{
			Name: "decode", Params: "value, charsetOrSearch[, result...]",
			Help: "With two arguments, the string that bytes in a charset stand for. With more, the result after the first search value that equals the value, or else a last default.",
			Bind: bindDecode,
		},
	)
}

const charsetNames = "US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32"

func bindDecode(c *builtin.Call) (expr.Expr, error) {
	if len(c.Args) == 2 {
		return coding(builtin.Binary, types.StringType, (*charset).decode)(c)
	}
	var branches []expr.Expr
	rest := c.Args[1:]
	for ; len(rest) >= 2; rest = rest[2:] {
		found, err := c.Build("<=>", c.Args[0], rest[0])
		if err != nil {
			return nil, err
		}
		branches = append(branches, found, rest[1])
	}
	if len(rest) == 0 {
		rest = []expr.Expr{expr.Null(types.StringType)}
	}
	return c.Build("when", append(branches, rest[0])...)
}

// coding binds a function of a value and the name of a charset. Convert reports whether it had to replace nothing.
func coding(
	from builtin.Want, to types.DataType, convert func(*charset, string) (string, bool),
) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		name, anyCharset, lenient := c.Name, conf.JavaCharsets.Get(c.Settings), conf.ReplaceBadCoding.Get(c.Settings)
		key := strconv.FormatBool(anyCharset) + strconv.FormatBool(lenient)
		return nullable(typed(to, expr.Function{Key: key, Strict: true, New: func(*expr.Env) expr.Kernel {
			charsets := lastUsed[*charset]{make: func(name string) (*charset, error) { return findCharset(name, anyCharset) }}
			return builtin.Lift2(func(value, charsetName string) (string, error) {
				set, err := charsets.get(charsetName)
				if err != nil {
					return "", err
				}
				result, exact := convert(set, value)
				if !exact && !lenient {
					return "", types.Errorf("MALFORMED_CHARACTER_CODING",
						"cannot %s %.200q with the charset %s", name, value, charsetName)
				}
				return result, nil
			})
		}}, from, builtin.String))(c)
	}
}

// charset is an encoding, for use by one goroutine.
type charset struct {
	encoder *encoding.Encoder
	decoder *encoding.Decoder
	// UTF-16 and UTF-32 are big-endian unless a byte order mark says otherwise. Java writes one for UTF-16 only.
	mark, littleMark string
	writesMark       bool
	little           *charset
	isUTF8           bool
}

func newCharset(e encoding.Encoding) *charset {
	return &charset{encoder: e.NewEncoder(), decoder: e.NewDecoder(), isUTF8: e == unicode.UTF8}
}

func findCharset(name string, anyCharset bool) (*charset, error) {
	switch builtin.Keyword(name) {
	case "UTF-16":
		return withMark(newCharset(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), true), nil
	case "UTF-32":
		return withMark(newCharset(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)), utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), false), nil
	case "US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE", "UTF-16LE":
		anyCharset = true
	}
	if e, err := ianaindex.IANA.Encoding(name); anyCharset && err == nil && e != nil {
		return newCharset(e), nil
	}
	return nil, types.Errorf("INVALID_PARAMETER_VALUE.CHARSET", "the charset must be %s, but is %q", charsetNames, name)
}

func withMark(big *charset, little encoding.Encoding, written bool) *charset {
	big.little = newCharset(little)
	big.mark, _ = big.encode("\ufeff")
	big.littleMark, _ = big.little.encode("\ufeff")
	big.writesMark = written
	return big
}

func (c *charset) encode(s string) (string, bool) {
	if c.isUTF8 {
		return validUTF8(s), true
	}
	if s = validUTF8(s); c.writesMark && s != "" {
		s = "\ufeff" + s
	}
	encoded, err := c.encoder.String(s)
	if err != nil {
		encoded, _ = c.encoder.String(strings.Map(func(r rune) rune {
			if _, err := c.encoder.String(string(r)); err != nil {
				return '?'
			}
			return r
		}, s))
	}
	return encoded, err == nil
}

func (c *charset) decode(encoded string) (string, bool) {
	if c.isUTF8 && utf8.ValidString(encoded) {
		return encoded, true
	}
	if c.little != nil {
		if rest, ok := strings.CutPrefix(encoded, c.littleMark); ok {
			return c.little.decode(rest)
		}
		encoded = strings.TrimPrefix(encoded, c.mark)
	}
	s, err := c.decoder.String(encoded)
	if err != nil || !strings.ContainsRune(s, utf8.RuneError) {
		return s, err == nil
	}
	// The decoder writes U+FFFD for bad input, but the input may have held that very character.
	again, err := c.encoder.String(s)
	return s, err == nil && again == encoded
}

func characters(out *vector.Vector, args []*vector.Vector) error {
	for i, n := range vector.Values[int64](args[0]) {
		if n >= 0 {
			out.EndBytes(i, utf8.AppendRune(out.Bytes, rune(n%256)))
		}
	}
	return nil
}
