package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("predicate",
		builtin.Func{
			Name: "like", Params: "str, pattern[, escape]",
			Help: "Whether the whole string fits a pattern in which _ is any character and % is any run of them.", Bind: bindLike,
		},
		builtin.Func{Name: "ilike", Params: "str, pattern[, escape]", Help: "Like like, but letter case makes no difference.", Bind: bindLike},
	)
}

// bindLike makes a call named "like", of the string and the pattern, whose key is the escape character.
func bindLike(c *builtin.Call) (expr.Expr, error) {
	escape, err := takeEscape(c)
	if err != nil {
		return nil, err
	}
	if err := c.Expect(builtin.String); err != nil {
		return nil, err
	}
	if c.Name == "ilike" {
		for i, arg := range c.Args {
			if c.Args[i], err = c.Build("lower", arg); err != nil {
				return nil, err
			}
		}
	} else if c.Text = c.Texts[0] + " LIKE " + c.Texts[1]; escape != `\` {
		c.Text += " ESCAPE '" + strings.ReplaceAll(escape, "'", `\'`) + "'"
	}
	fn := expr.Function{Name: "like", Key: escape, Strict: true, Cheap: true}
	fn.New = func(env *expr.Env) expr.Kernel { return liking(escape, env.Scratch.NewAllowance()) }
	// An error is for the rows that reach the call, and so is the memory of a long pattern.
	if pattern, err := c.Constant(1); err == nil && pattern != nil && len(pattern.Str(0)) <= 4<<10 {
		_, err = compileLike(pattern.Str(0), escape)
		fn.Total = err == nil
	}
	return c.Apply(types.BooleanType, fn), nil
}

// takeEscape removes the third argument, if there is one, and returns the escape character.
func takeEscape(c *builtin.Call) (string, error) {
	if len(c.Args) == 2 {
		return `\`, nil
	}
	literal, ok := c.Args[2].(*expr.Literal)
	if !ok || !c.Type(2).IsString() || literal.Nullable() || countChars(literal.Value.Str(0)) != 1 {
		return "", types.Errorf("INVALID_ESCAPE_CHAR", "the escape of %s must be a string literal of one character", c.Name)
	}
	c.Args, c.Texts = c.Args[:2], c.Texts[:2]
	return literal.Value.Str(0), nil
}

func liking(escape string, held vector.Allowance) expr.Kernel {
	// Patterns take turns after a join with a table of them, so some are kept.
	known, knownBytes := map[string]*likePattern{}, 0
	patterns := lastUsed[*likePattern]{make: func(text string) (*likePattern, error) {
		const segmentBytes, overhead, mostBytes = 64, 256, 4 << 20 // Each byte of a pattern may start a segment.
		if p := known[text]; p != nil {
			return p, nil
		}
		if knownBytes > mostBytes {
			known, knownBytes = map[string]*likePattern{}, 0
		}
		knownBytes += overhead + segmentBytes*len(text)
		held.Need(int64(knownBytes))
		p, err := compileLike(text, escape)
		if err == nil {
			known[text] = p
		}
		return p, err
	}}
	return func(out *vector.Vector, args []*vector.Vector) error {
		in, result := open(args[0]), vector.Values[bool](out)
		for i := range result {
			p, err := patterns.get(args[1].Str(i))
			if err != nil {
				return err
			}
			if args[1].Const {
				p.matchAll(result, in)
				return nil
			}
			result[i] = p.match(in.at(i))
		}
		return nil
	}
}

// lastUsed keeps what was made from the last text, such as a compiled pattern, as the next row most often has the same.
type lastUsed[T any] struct {
	make  func(text string) (T, error)
	text  string
	value T
	known bool
}

func (l *lastUsed[T]) get(text string) (T, error) {
	var err error
	if !l.known || text != l.text {
		l.text = strings.Clone(text)
		l.value, err = l.make(l.text)
		l.known = err == nil
	}
	return l.value, err
}

// likePattern is the segments between a pattern's % signs. The first is tied
// to the start of the string, the last to its end, and the others are searched
// for in turn. The leftmost place is always best, so there is no backtracking.
type likePattern struct {
	segments []segment
	literal  bool   // there is no _
	longest  string // of the texts between the first segment and the last; most strings are ruled out by lacking it
}

// segment is literal texts with any one character between each two.
type segment []string

func compileLike(pattern, escape string) (*likePattern, error) {
	p := &likePattern{literal: true}
	var current segment
	var text []byte
	for rest := pattern; rest != ""; {
		char := rest[:charWidth(rest)]
		rest = rest[len(char):]
		switch char {
		case escape:
			if rest == "" {
				return nil, types.Errorf("INVALID_FORMAT.ESC_AT_THE_END",
					"the pattern %q ends with its escape character", pattern)
			}
			char = rest[:charWidth(rest)]
			if char != "_" && char != "%" && char != escape {
				return nil, types.Errorf("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
					"the pattern %q escapes %q, but only _, %% and the escape character itself may be escaped",
					pattern, char)
			}
			text, rest = append(text, char...), rest[len(char):]
		case "_":
			current, text, p.literal = append(current, string(text)), text[:0], false
		case "%":
			p.segments, current, text = append(p.segments, append(current, string(text))), nil, text[:0]
		default:
			text = append(text, char...)
		}
	}
	p.segments = append(p.segments, append(current, string(text)))
	for _, text := range slices.Concat(p.segments[1:max(len(p.segments)-1, 1)]...) {
		if len(text) > len(p.longest) {
			p.longest = text
		}
	}
	return p, nil
}

func (p *likePattern) matchAll(result []bool, in column) {
	first, last := p.segments[0][0], p.segments[len(p.segments)-1][0]
	switch {
	case p.literal && len(p.segments) == 1:
		for i := range result {
			result[i] = in.at(i) == first
		}
	case p.literal && len(p.segments) == 2:
		for i := range result {
			s := in.at(i)
			result[i] = len(s) >= len(first)+len(last) && s[:len(first)] == first && s[len(s)-len(last):] == last
		}
	default:
		markHolders(result, in, p.longest)
		if p.literal && len(p.segments) == 3 && first == "" && last == "" {
			return
		}
		for i, holds := range result {
			result[i] = holds && p.match(in.at(i))
		}
	}
}

func (p *likePattern) match(s string) bool {
	s, ok := p.segments[0].cutPrefix(s)
	if !ok || len(p.segments) == 1 {
		return ok && s == ""
	}
	last := len(p.segments) - 1
	s, ok = p.segments[last].cutSuffix(s)
	for k := 1; ok && k < last; k++ {
		s, ok = p.segments[k].cutThrough(s)
	}
	return ok
}

func (g segment) cutPrefix(s string) (string, bool) {
	s, ok := strings.CutPrefix(s, g[0])
	for _, text := range g[1:] {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutPrefix(s[charWidth(s):], text)
	}
	return s, ok
}

func (g segment) cutSuffix(s string) (string, bool) {
	s, ok := strings.CutSuffix(s, g[len(g)-1])
	for k := len(g) - 2; k >= 0; k-- {
		if !ok || s == "" {
			return "", false
		}
		_, width := utf8.DecodeLastRuneInString(s)
		s, ok = strings.CutSuffix(s[:len(s)-width], g[k])
	}
	return s, ok
}

// cutThrough returns what follows the first place where g fits.
func (g segment) cutThrough(s string) (string, bool) {
	for {
		at := strings.Index(s, g[0])
		if at < 0 {
			return "", false
		}
		if rest, ok := g.cutPrefix(s[at:]); ok || at == len(s) {
			return rest, ok
		}
		s = s[at+charWidth(s[at:]):]
	}
}
