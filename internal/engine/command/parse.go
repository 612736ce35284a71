package command

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// ParserOptions returns what the settings ask of the parser.
func ParserOptions(s conf.Settings) parser.Options {
	options := parser.OptionsFrom(s.Text)
	options.Memory = memory.ForPlanning(conf.MemoryLimit.Get(s))
	return options
}

func isMySQL(s conf.Settings) bool { return conf.Dialect.Get(s) == "mysql" }

func (x *execution) parse(text string) (syntax.Statement, error) {
	expanded := expand(text, x.q.Settings)
	for _, r := range expanded.references {
		if r.isUnset && !r.isForeign {
			x.Logger.Warn("a reference to a setting that is not set is replaced by nothing", "reference", r.written)
		}
	}
	statement, err := x.parseExpanded(expanded.text, expanded.secrets(x.Concealed).Spans)
	if err != nil || onlyReads(statement) {
		return statement, err
	}
	return statement, expanded.checkAllSet()
}

func (x *execution) parseExpanded(text string, known []secret.Span) (syntax.Statement, error) {
	if isMySQL(x.q.Settings) {
		return mysql.Statement(text, known...)
	}
	opts := ParserOptions(x.q.Settings)
	opts.Argument, opts.Secret = x.argumentText, known
	return parser.Statement(text, opts)
}

// argumentText returns the value bound to a marker, for [parser.Options.Argument].
func (x *execution) argumentText(name string, index int) (string, bool) {
	arg := x.args.Named[name]
	if name == "" && index < len(x.args.Positional) {
		arg = x.args.Positional[index]
	}
	if arg == nil {
		return "", false
	}
	constant, err := x.parameter(arg)
	if err != nil || constant.Value.IsNull(0) || !constant.Type().IsString() && !constant.Type().IsNumeric() {
		return "", false
	}
	return cast.Text(constant.Value, 0, cast.AsString, x.q.Settings), true
}
