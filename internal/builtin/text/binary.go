package text

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// The functions between binary values and text that spells them.
func init() {
	builtin.Register("string",
		builtin.Func{Name: "base64", Params: "bin", Help: "The bytes in Base64, in lines of 76 characters.", Bind: bindBase64},
		builtin.Func{
			Name: "unbase64", Params: "str", Help: "The bytes that Base64 text stands for; characters outside its alphabet are skipped.",
			Bind: typed(types.BinaryType, failing(builtin.Lift1(func(s string) (string, error) { return fromBase64(s, false) })), builtin.String),
		},
		builtin.Func{
			Name: "to_binary", Params: "str[, fmt]", Help: "The bytes that the string stands for in the format hex (the default), base64 or utf-8.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return toBinary(c, false) },
		},
		builtin.Func{
			Name: "try_to_binary", Params: "str[, fmt]", Help: "Like to_binary, but NULL where that fails.",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				e, err := toBinary(c, true)
				return &expr.Try{Arg: e}, err
			},
		},
	)
}

func bindBase64(c *builtin.Call) (expr.Expr, error) {
	const lineBytes = 76 / 4 * 3
	chunked := conf.ChunkBase64.Get(c.Settings)
	fn := total(mapping(func(dst []byte, s string) []byte {
		for ; chunked && len(s) > lineBytes; s = s[lineBytes:] {
			dst = append(base64.StdEncoding.AppendEncode(dst, asBytes(s[:lineBytes])), "\r\n"...)
		}
		return base64.StdEncoding.AppendEncode(dst, asBytes(s))
	}))
	fn.Key = strconv.FormatBool(chunked)
	return typed(types.StringType, fn, builtin.Binary)(c)
}

// fromBase64 skips white space before the padding and, unless strict is set, anything else outside the alphabet. Padding may be left out.
func fromBase64(s string, strict bool) (string, error) {
	if decoded, err := base64.StdEncoding.DecodeString(s); err == nil && base64.StdEncoding.EncodedLen(len(decoded)) == len(s) {
		return asString(decoded), nil
	}
	padded := false
	keep := func(r rune) rune {
		padded = padded || r == '='
		inAlphabet := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) || r == '+' || r == '/' || r == '='
		switch {
		case inAlphabet:
			return r
		case strict && (padded || !unicode.IsSpace(r) || r == '\u00a0'):
			return '?'
		}
		return -1
	}
	kept, codec := strings.Map(keep, s), base64.RawStdEncoding
	if padded {
		codec = base64.StdEncoding
	}
	decoded, err := codec.DecodeString(kept)
	return asString(decoded), malformed(err, s, "Base64")
}

func fromHex(s string) (string, error) {
	decoded, err := hex.DecodeString("0"[:len(s)%2] + s)
	return asString(decoded), malformed(err, s, "hexadecimal")
}

func malformed(err error, s, format string) error {
	if err == nil {
		return nil
	}
	return types.Errorf("CONVERSION_INVALID_INPUT", "%.200q is not valid %s; try_to_binary gives NULL instead", s, format)
}

func toBinary(c *builtin.Call, try bool) (expr.Expr, error) {
	if err := c.Expect(builtin.String); err != nil {
		return nil, err
	}
	format := "hex"
	if len(c.Args) == 2 {
		given, err := c.MustConstant(1)
		if err != nil || given.IsNull(0) {
			return expr.Null(types.BinaryType), err
		}
		format, c.Args = strings.ToLower(string(given.BytesAt(0))), c.Args[:1]
	}
	var decode func(string) (string, error)
	switch format {
	case "hex":
		decode = fromHex
	case "base64":
		decode = func(s string) (string, error) { return fromBase64(s, true) }
	case "utf-8", "utf8":
		decode = func(s string) (string, error) { return validUTF8(s), nil }
	default:
		if try {
			return expr.Null(types.BinaryType), nil
		}
		return nil, c.Mismatch("INVALID_ARG_VALUE", "the format must be hex, base64, utf-8 or utf8, but is %q", format)
	}
	fn := failing(builtin.Lift1(decode))
	fn.Key = format
	return nullable(typed(types.BinaryType, fn, nil))(c)
}
