package parser

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const (
	syntaxError   = "PARSE_SYNTAX_ERROR"
	invalidSyntax = "INVALID_SQL_SYNTAX"
	unsupported   = "UNSUPPORTED_FEATURE"
	tooComplex    = "FAILED_TO_PARSE_TOO_COMPLEX"
)

type token struct {
	// key is a word in upper case, or a symbol. It is empty for other kinds, so
	// that a quoted name or a string never passes for a keyword.
	key          string
	start, end   int32
	line, column int32
	closer       int32 // for "(", the index of its ")", or of the end
	kind         tokenKind
}

type parser struct {
	opts   Options
	src    string
	lines  []string // as errors may show them
	tokens []token  // the last is tokEOF
	i      int
	tok    *token // &tokens[i]

	nesting    int
	height     int  // of the tallest tree finished since the last call of measure
	params     int  // how many ? have been seen
	inItem     bool // within a select list
	plainNames bool // IDENTIFIER is an ordinary name

	secrets secret.Found // among the options and settings so far
}

func (p *parser) lex() {
	const lineBytes, tokenBytes = 16, 320 // A token counts for its part of the tree, and for a literal its vector.
	ofLines := lineBytes * int64(strings.Count(p.src, "\n"))
	p.needMemory(ofLines)
	p.lines = strings.Split(secret.Mask(p.src, p.opts.Secret), "\n")
	p.tokens = make([]token, 0, min(len(p.src)/4, 1<<12)+1)
	s := scanner{src: p.src, opts: p.opts}
	var open []int
	line, column := 1, 1
	for i := 0; i < len(p.src); {
		kind, end := s.scan(i)
		text := p.src[i:end]
		if kind != tokSpace {
			t := token{kind: kind, start: int32(i), end: int32(end), line: int32(line), column: int32(column)}
			if kind == tokSymbol || kind == tokWord && isASCII(text) {
				t.key = strings.ToUpper(text)
			}
			if t.key == "(" {
				if open = append(open, len(p.tokens)); len(open) > MaxNesting {
					p.tooDeep(&t)
				}
			} else if t.key == ")" && len(open) > 0 {
				p.tokens[open[len(open)-1]].closer = int32(len(p.tokens))
				open = open[:len(open)-1]
			}
			p.tokens = append(p.tokens, t)
			p.needMemory(ofLines + tokenBytes*int64(len(p.tokens)))
		}
		if last := strings.LastIndexByte(text, '\n'); last >= 0 {
			line, column, text = line+strings.Count(text, "\n"), 1, text[last+1:]
		}
		column += utf8.RuneCountInString(text)
		i = end
	}
	for _, i := range open {
		p.tokens[i].closer = int32(len(p.tokens))
	}
	end := int32(len(p.src))
	p.tokens = append(p.tokens, token{start: end, end: end, line: int32(line), column: int32(column)})
	p.tok = &p.tokens[0]
}

func (p *parser) needMemory(bytes int64) {
	if p.opts.Memory > 0 && bytes > p.opts.Memory {
		p.tokens = nil
		panic(failure{types.Errorf(tooComplex, "the SQL text has too many words and lines to parse in %d bytes, "+
			"which a larger gosql.memory.limit raises", p.opts.Memory)})
	}
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// token returns the token at index i, or the end.
func (p *parser) token(i int) *token { return &p.tokens[min(i, len(p.tokens)-1)] }

// peek returns the token n places after the current one.
func (p *parser) peek(n int) *token { return p.token(p.i + n) }

// afterParens returns the token after the ")" that closes open.
func (p *parser) afterParens(open *token) *token { return p.token(int(open.closer) + 1) }

// next consumes the current token and returns it.
func (p *parser) next() *token {
	t := p.tok
	p.skip(1)
	return t
}

func (p *parser) skip(n int) {
	p.i = min(p.i+n, len(p.tokens)-1)
	p.tok = &p.tokens[p.i]
}

// is reports whether t is any of the keywords or symbols.
func (t *token) is(keys ...string) bool { return slices.Contains(keys, t.key) }

func (t *token) span() secret.Span { return secret.Span{From: int(t.start), To: int(t.end)} }

func (t *token) isName() bool { return t.kind == tokWord || t.kind == tokQuoted }

// endsItem reports whether nothing more of an expression or clause can start at t.
func (t *token) endsItem() bool { return t.kind == tokEOF || t.is(",", ")", ";", "|>", "]") }

// at reports whether the next tokens are the keywords or symbols, in order.
func (p *parser) at(keys ...string) bool {
	for n, key := range keys {
		if p.peek(n).key != key {
			return false
		}
	}
	return true
}

// accept consumes the keywords or symbols if they all come next.
func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	p.skip(len(keys))
	return true
}

// acceptAny consumes one of the keywords or symbols if it comes next.
func (p *parser) acceptAny(keys ...string) bool {
	if !p.tok.is(keys...) {
		return false
	}
	p.skip(1)
	return true
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.unexpected(key)
		}
	}
}

// expectAny consumes one of the keywords or symbols and returns it.
func (p *parser) expectAny(keys ...string) string {
	if !p.tok.is(keys...) {
		p.unexpected(strings.Join(keys, " or "))
	}
	return p.next().key
}

func (p *parser) text(t *token) string { return p.src[t.start:t.end] }

// textFrom returns the source from the start of t to the end of the last token consumed.
func (p *parser) textFrom(t *token) string { return p.src[t.start:p.tokens[p.i-1].end] }

func (p *parser) pos(t *token) syntax.At {
	return syntax.At{Position: types.Position{Line: int(t.line), Column: int(t.column), Text: p.lines[t.line-1]}}
}

func (p *parser) here() syntax.At { return p.pos(p.tok) }

func (p *parser) fail(at syntax.At, class, format string, args ...any) {
	panic(failure{at.Position.Locate(types.Errorf(class, format, args...))})
}

// refuse fails on a feature of Spark's that gosql lacks.
func (p *parser) refuse(feature string) {
	p.fail(p.here(), unsupported, "%s is not supported", feature)
}

// unexpected fails at the current token, saying what was wanted unless that is empty.
func (p *parser) unexpected(wanted string) {
	text := p.text(p.tok)
	found := fmt.Sprintf("at %.40q", text)
	switch {
	case p.tok.kind == tokEOF:
		found = "at the end of the text"
	case p.tok.kind == tokUnclosed && text[0] == '/':
		p.fail(p.here(), "UNCLOSED_BRACKETED_COMMENT", "this comment is never closed with */")
	case p.tok.kind == tokUnclosed:
		p.fail(p.here(), syntaxError, "this quote is never closed")
	case slices.ContainsFunc(p.opts.Secret, p.tok.span().Overlaps):
		found = "at a part that may be secret"
	}
	if wanted != "" {
		found += ": expected " + wanted
	}
	p.fail(p.here(), syntaxError, "syntax error %s", found)
}

func (p *parser) tooDeep(t *token) {
	p.fail(p.pos(t), tooComplex, "the SQL is nested more than %d levels deep", MaxNesting)
}

// nest runs a production that can contain itself.
func nest[T any](p *parser, production func() T) T {
	if p.nesting++; p.nesting > MaxNesting {
		p.tooDeep(p.tok)
	}
	before := p.measure()
	result := production()
	p.grow()
	p.measured(before)
	p.nesting--
	return result
}

// measure starts on a new subtree. Its result goes to measured when that is finished.
func (p *parser) measure() (before int) {
	before, p.height = p.height, 0
	return before
}

func (p *parser) measured(before int) { p.height = max(p.height, before) }

// grow records that the subtree being measured got a new root.
func (p *parser) grow() {
	if p.height++; p.height > MaxHeight {
		p.fail(p.here(), tooComplex, "the SQL chains more than %d operators", MaxHeight)
	}
}

// list parses item {"," item}.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// parens parses "(" inner ")".
func parens[T any](p *parser, inner func() T) T {
	p.expect("(")
	result := inner()
	p.expect(")")
	return result
}

// parenList parses "(" item {"," item} ")".
func parenList[T any](p *parser, item func() T) []T {
	return parens(p, func() []T { return list(p, item) })
}

// optionalParenList parses "(" [item {"," item}] ")".
func optionalParenList[T any](p *parser, item func() T) []T {
	if p.accept("(", ")") {
		return nil
	}
	return parenList(p, item)
}
