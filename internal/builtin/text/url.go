package text

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/javaregex"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("url",
		builtin.Func{
			Name: "url_encode", Params: "str", Swell: 3 * repairSwell, Help: "The string as a web form sends it, with + for a space and % escapes.",
			Bind: nullable(plain(types.StringType, mapping(urlEncode), builtin.String)),
		},
		builtin.Func{
			Name: "url_decode", Params: "str", Swell: repairSwell, Help: "The string that url_encode was given.",
			Bind: nullable(typed(types.StringType, failing(builtin.Lift1(urlDecode)), builtin.String)),
		},
		builtin.Func{
			Name: "try_url_decode", Params: "str", Swell: repairSwell, Help: "Like url_decode, but NULL where that fails.",
			Bind: nullable(plain(types.StringType, builtin.Lift1(func(s string) (string, error) {
				if decoded, err := urlDecode(s); err == nil {
					return decoded, nil
				}
				return "", builtin.ErrNull
			}), builtin.String)),
		},
		builtin.Func{
			Name: "parse_url", Params: "url, part[, key]",
			Help: "A part of a URL: PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF; with a key, its value in the QUERY.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return parseURL(c, c.ANSI()) },
		},
		builtin.Func{
			Name: "try_parse_url", Params: "url, part[, key]", Help: "Like parse_url, but NULL for a URL that is not valid.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return parseURL(c, false) },
		},
	)
}

// urlEncode follows Java, which unlike package url keeps * and escapes ~.
func urlEncode(dst []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range asBytes(validUTF8(s)) {
		switch {
		case (b|0x20)-'a' < 26, b-'0' < 10, b == '.', b == '-', b == '_', b == '*':
			dst = append(dst, b)
		case b == ' ':
			dst = append(dst, '+')
		default:
			dst = append(dst, '%', digits[b>>4], digits[b&15])
		}
	}
	return dst
}

func urlDecode(s string) (string, error) {
	decoded, err := url.QueryUnescape(s)
	if err != nil {
		return "", types.Errorf("CANNOT_DECODE_URL", "%.200q has a %% that two hexadecimal digits do not follow", s)
	}
	return validUTF8(decoded), nil
}

func parseURL(c *builtin.Call, mustBeValid bool) (expr.Expr, error) {
	if err := c.ExpectAsIs(builtin.String); err != nil {
		return nil, err
	}
	key := strconv.FormatBool(mustBeValid)
	return nullable(typed(types.StringType, expr.Function{Key: key, Strict: true, New: func(env *expr.Env) expr.Kernel {
		// In Spark, too, the key is a regular expression.
		watch := watcherOf(env)
		keys := lastUsed[*javaregex.Regexp]{make: func(key string) (*javaregex.Regexp, error) {
			return javaregex.Compile("(&|^)"+key+"=([^&]*)", watch)
		}}
		return appending(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
			if len(args) == 3 && args[1].Str(i) != "QUERY" {
				return nil, builtin.ErrNull
			}
			u, valid := parseURI(args[0].Str(i))
			if !valid && mustBeValid {
				return nil, types.Errorf("INVALID_URL",
					"%.200q is not a valid URL; try_parse_url gives NULL instead", args[0].Str(i))
			}
			part, present := u.part(args[1].Str(i))
			if !valid || !present {
				return nil, builtin.ErrNull
			}
			if len(args) == 2 {
				return append(dst, part...), nil
			}
			key, err := keys.get(args[2].Str(i))
			if err != nil {
				return nil, err
			}
			matches, err := key.Find(part, 1)
			if len(matches) == 0 {
				return nil, cmp.Or(err, builtin.ErrNull)
			}
			return append(dst, matches[0].Group(part, 2)...), nil
		})
	}}, nil))(c)
}
