package parser

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Secrets returns the secrets of a statement, whether or not it parses.
func Secrets(text string, opts Options) secret.Found {
	if !secret.MayHold(text) {
		return secret.Found{}
	}
	opts.Argument = func(string, int) (string, bool) { return "1", true } // Only what is written counts here.
	p := &parser{opts: opts, src: text}
	statement, err := run(p, (*parser).singleStatement)
	return p.allSecrets(statement, err)
}

// parseHiding is parse for a text that may have secrets, which neither the tree's positions nor the error then show.
// Only the tree tells where they are, so a text that has one is parsed a second time.
func parseHiding[T syntax.Node](text string, opts Options, production func(*parser) T) (T, error) {
	p := &parser{opts: opts, src: text}
	tree, err := run(p, production)
	if p.tokens == nil || !secret.MayHold(text) { // A text that is too large has no tokens, and its error no excerpt.
		return tree, err
	}
	found := p.allSecrets(tree, err)
	if found.Spans == nil {
		return tree, err
	}
	opts.Secret = slices.Concat(opts.Secret, found.Spans)
	tree, err = parse(text, opts, production)
	return tree, found.HideError(err)
}

// allSecrets takes the outcome of parsing.
func (p *parser) allSecrets(tree syntax.Node, err error) secret.Found {
	tokens := Tokens(p.src, p.opts)
	if err != nil {
		return secret.Unparsed(p.src, tokens)
	}
	p.secrets.AddWithin(p.src, tokens)
	for _, e := range syntax.Secrets(tree) {
		if l, ok := e.(*syntax.Literal); ok {
			p.noteLiteral(l)
		}
	}
	return p.secrets
}

// noteLiteral records where a literal is written: after any sign or prefix, a number or a run of strings.
func (p *parser) noteLiteral(l *syntax.Literal) {
	if l.Kind == syntax.NullLiteral || l.Kind == syntax.BooleanLiteral {
		return
	}
	first, _ := slices.BinarySearchFunc(p.tokens, l.Position, func(t token, at types.Position) int {
		return cmp.Or(cmp.Compare(int(t.line), at.Line), cmp.Compare(int(t.column), at.Column))
	})
	last := first
	if kind := p.token(first).kind; kind != tokString && kind != tokNumber {
		last++
	}
	if kind := p.token(last).kind; kind != tokString && kind != tokNumber {
		return // It is a word, as the YEAR of EXTRACT is.
	}
	for p.token(last).kind == tokString && p.token(last+1).kind == tokString {
		last++
	}
	p.secrets.Add(secret.Span{From: int(p.token(first).start), To: int(p.token(last).end)}, l.Text)
}

// noteSecret records the value of an option, which is written from the token first up to the current one.
// A marker, TRUE and FALSE give nothing away.
func (p *parser) noteSecret(first int, value string) {
	written := p.tokens[first:p.i]
	if slices.ContainsFunc(written, func(t token) bool { return t.kind == tokString || t.kind == tokNumber }) {
		p.secrets.Add(secret.Span{From: int(written[0].start), To: int(written[len(written)-1].end)}, value)
	}
}

// noteSetting records the secrets in the value of SET.
func (p *parser) noteSetting(written secret.Span, set *syntax.Set) {
	isVerbatim := written.To-written.From == len(set.Value)
	for _, part := range secret.InOption(set.Key, set.Value) {
		span := written
		if isVerbatim {
			span = secret.Span{From: written.From + part.From, To: written.From + part.To}
		}
		p.secrets.Add(span, set.Value[part.From:part.To])
	}
}

// Tokens cuts any text into its tokens and comments.
func Tokens(text string, opts Options) iter.Seq[secret.Token] {
	return func(yield func(secret.Token) bool) {
		p, s := parser{opts: opts}, scanner{src: text, opts: opts}
		for i := 0; i < len(text); {
			kind, end := s.scan(i)
			t := secret.Token{Span: secret.Span{From: i, To: end}, Value: text[i:end]}
			i = end
			switch kind {
			case tokWord:
				t.Kind = secret.Word
			case tokQuoted:
				t.Kind, t.Value = secret.QuotedName, t.Value[1:len(t.Value)-1]
			case tokString:
				t.Kind, t.Value = secret.String, p.unquote(t.Value)
			case tokNumber:
				t.Kind = secret.Number
			case tokUnclosed:
				t.Kind = secret.Unclosed
			case tokSpace:
				if !strings.HasPrefix(t.Value, "--") && !strings.HasPrefix(t.Value, "/*") {
					continue
				}
				t.Kind = secret.Comment
			default:
			}
			if !yield(t) {
				return
			}
		}
	}
}
