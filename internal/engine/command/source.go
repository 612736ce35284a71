package command

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Source is a statement as the user gave it. It looks for its secrets only when something is to be shown.
type Source struct {
	text      string
	args      catalog.Args
	settings  conf.Settings
	concealed *conf.Concealed
}

// Source returns the source of a statement that starts now.
func (s *Session) Source(text string, args catalog.Args) *Source {
	return &Source{text, args, s.Settings.Current(), s.Concealed}
}

func tokensOf(text string, s conf.Settings) iter.Seq[secret.Token] {
	if isMySQL(s) {
		return mysql.Tokens(text)
	}
	return parser.Tokens(text, ParserOptions(s))
}

func secretsOf(text string, s conf.Settings) secret.Found {
	if isMySQL(s) {
		return mysql.Secrets(text)
	}
	return parser.Secrets(text, ParserOptions(s))
}

// Admit comes before the statement runs. It conceals from now on each setting that
// the statement puts in a secret's place, and refuses an argument that has no marker.
func (s *Source) Admit() error {
	e := expand(s.text, s.settings)
	if e.references != nil {
		places := secretsOf(e.text, s.settings).Spans
		for _, r := range e.references {
			if !r.isUnset && (secret.IsName(r.key) || slices.ContainsFunc(places, r.span.Overlaps)) {
				s.concealed.Add(r.key, r.value)
			}
		}
	}
	if len(s.args.Positional)+len(s.args.Named) == 0 {
		return nil
	}
	return s.checkMarkers(e.text)
}

func (s *Source) checkMarkers(text string) error {
	markers, unused, afterColon := 0, maps.Clone(s.args.Named), false
	for t := range tokensOf(text, s.settings) {
		switch {
		case t.Kind == secret.Unclosed:
			return nil // The parser says what is wrong.
		case t.Kind == secret.Comment:
			continue
		case t.Kind == secret.Symbol && t.Value == "?":
			markers++
		case afterColon:
			delete(unused, t.Value)
		}
		afterColon = t.Kind == secret.Symbol && t.Value == ":"
	}
	const class = "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"
	if given := len(s.args.Positional); given > markers {
		return types.Errorf(class,
			"the statement has %d marker(s) ?, but %d argument(s) without a name; a ? inside quotes is no marker", markers, given)
	}
	if len(unused) > 0 {
		return types.Errorf(class, "the statement has no marker :%s for the argument of that name",
			slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

// CheckWrite refuses to write the rows of a query that refers to a setting that was not set.
func (s *Source) CheckWrite() error { return expand(s.text, s.settings).checkSettingsSet() }

// written returns where the text itself has secrets. What its references stand for may decide that.
func (s *Source) written() []secret.Span {
	e := expand(s.text, s.settings)
	spans := secretsOf(e.text, s.settings).Spans
	if e.references == nil {
		return spans
	}
	return e.asWritten(spans)
}

// HasSecret reports whether the text holds a secret, or sets something that has since been used as one.
func (s *Source) HasSecret() bool {
	if s.written() != nil {
		return true
	}
	if !s.startsWith("SET") {
		return false
	}
	statement, _ := parser.Statement(s.text, ParserOptions(s.settings))
	set, ok := statement.(*syntax.Set)
	return ok && s.concealed.Has(set.Key, set.Value)
}

// startsWith reports whether the first word of the statement is one of these.
func (s *Source) startsWith(words ...string) bool {
	for t := range tokensOf(s.text, s.settings) {
		if t.Kind != secret.Comment {
			return slices.Contains(words, strings.ToUpper(t.Value))
		}
	}
	return false
}

// Shown returns the text without its secrets. That includes what it gives to a
// variable, or to a setting that we only keep, since a later statement may use that as a password.
func (s *Source) Shown() string {
	found := secret.Found{Spans: s.written()}
	if s.startsWith("SET", "DECLARE") {
		statement, _ := parser.Statement(s.text, ParserOptions(s.settings))
		switch statement := statement.(type) {
		case *syntax.Set:
			if statement.HasValue && !conf.IsDeclared(statement.Key) {
				return "SET " + statement.Key + "=" + secret.Hidden
			}
		case *syntax.DeclareVariable, *syntax.SetVariable, nil:
			found.AddLiterals(tokensOf(s.text, s.settings))
		}
	}
	return secret.Replace(s.text, found.Spans)
}

// AddSecrets makes a filter hide the statement's secrets. If it names one, its arguments count too.
func (s *Source) AddSecrets(filter *secret.Filter) {
	e := expand(s.text, s.settings)
	filter.Add(e.secrets(s.concealed).Values...)
	filter.Add(secretsOf(e.text, s.settings).Values...)
	if secret.MayHold(e.text) {
		s.AddArguments(filter)
	}
}

// AddArguments makes a filter hide the values that are bound to markers.
func (s *Source) AddArguments(filter *secret.Filter) {
	for _, arg := range slices.AppendSeq(slices.Clone(s.args.Positional), maps.Values(s.args.Named)) {
		AddConstants(filter, slices.Collect(syntax.Walk(arg)), s.settings)
	}
}

// AddConstants makes a filter hide the values of the literals and the Go values among some expressions.
func AddConstants(filter *secret.Filter, exprs []syntax.Expr, settings conf.Settings) {
	for _, e := range exprs {
		switch e := e.(type) {
		case *syntax.Literal:
			if e.Kind != syntax.BooleanLiteral {
				filter.Add(e.Text)
			}
		case *syntax.Opaque:
			if value, ok := e.Payload.(interface{ Constant() *vector.Vector }); ok && value.Constant() != nil {
				job.AddValue(filter, value.Constant(), settings)
			}
		}
	}
}

// HidePosition returns a position in the statement with its secrets masked. Our own parsers'
// positions are so already, but not one that is made from a cluster's message.
func (s *Source) HidePosition(p types.Position) types.Position {
	if lines := strings.Split(s.text, "\n"); 1 <= p.Line && p.Line <= len(lines) && lines[p.Line-1] == p.Text {
		p.Text = strings.Split(secret.Mask(s.text, s.written()), "\n")[p.Line-1]
	}
	return p
}
