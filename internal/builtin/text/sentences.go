package text

import (
	"regexp"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string", builtin.Func{
		Name: "sentences", Params: "str[, lang[, country]]", Swell: 32,
		Help: "An array of the text's sentences, each an array of its words. Every language has the same rules.", Bind: bindSentences,
	})
}

// sentenceEnd matches the end of a sentence. After a full stop it also takes, as group 1, the first character of the next.
var sentenceEnd = sync.OnceValue(func() *regexp.Regexp {
	const closing, space = `\p{Pe}\p{Pf}"'`, `\t\r\f\n\x{2028}\p{Zs}`
	return regexp.MustCompile(`[!?。！？][!?。！？.．` + closing + `]*[` + space + `]*|[\x{2029}।॥]` +
		`|[.．][.．` + closing + `]*[` + space + `]+([^\p{Ll}\p{N}` + space + `])`)
})

// wordToken matches letters and numbers, with the marks that stay inside them, as in don't, well-known, 1,000 and 50%.
var wordToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		letters = `(?:[^\PL\p{Han}\p{Hiragana}\p{Katakana}]\pM*)+`
		word    = letters + `(?:[\p{Pd}\p{Pc}\x{AD}\x{2027}"'.]` + letters + `)*`
		number  = `\pN+(?:["',.\x{66B}]\pN+)*`
	)
	re := regexp.MustCompile(`\p{Han}+|[\p{Hiragana}ー]+|[\p{Katakana}ー]+|(?:` + word + `|[\p{Sc}#.])?(?:` + number + word + `)*(?:` + number + `[%&¢‰‱]?)?`)
	re.Longest()
	return re
})

func bindSentences(c *builtin.Call) (expr.Expr, error) {
	c.Default(1, expr.Str(""), "")
	c.Default(2, expr.Str(""), "")
	if err := c.Expect(builtin.String); err != nil {
		return nil, err
	}
	c.Args = c.Args[:1]
	t := types.ArrayType(types.ArrayType(types.StringType, false), false)
	return nullable(plain(t, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		first := out.Kids[0].Len
		for s := args[0].Str(i); s != ""; {
			end := len(s)
			if m := sentenceEnd().FindStringSubmatchIndex(s); m != nil {
				end = m[1] - (m[3] - m[2])
			}
			appendWords(out.Kids[0], s[:end])
			s = s[end:]
		}
		out.EndList(i, first)
		return nil
	}), nil))(c)
}

func appendWords(sentences *vector.Vector, sentence string) {
	first := sentences.Kids[0].Len
	for _, token := range wordToken().FindAllString(sentence, -1) {
		if r, _ := utf8.DecodeRuneInString(token); unicode.IsLetter(r) || unicode.IsDigit(r) {
			sentences.Kids[0].AppendStr(token)
		}
	}
	sentences.EndList(sentences.Grow(1), first)
}
