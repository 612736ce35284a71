package command

import (
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// ParserOptions returns what the settings ask of the parser.
func ParserOptions(s conf.Settings) parser.Options {
	return parser.OptionsFrom(s.Text)
}

func (x *execution) parse(text string) (syntax.Statement, error) {
	if conf.SubstituteVariables.Get(x.q.Settings) && strings.Contains(text, "${") {
		text = reference.ReplaceAllStringFunc(text, x.substitute)
	}
	if conf.Dialect.Get(x.q.Settings) == "mysql" {
		return mysql.Statement(text)
	}
	opts := ParserOptions(x.q.Settings)
	opts.Argument = x.argumentText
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

// reference matches ${key} and ${source:key}.
var reference = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)

// substitute returns the setting that a reference names. Spark also reads the
// environment and Java's properties; SQL text gets no such reach here.
func (x *execution) substitute(match string) string {
	parts := reference.FindStringSubmatch(match)
	switch parts[1] {
	case "", "spark", "sparkconf", "hivevar", "hiveconf":
		text, ok := x.q.Settings.Lookup(parts[2])
		if !ok {
			x.Logger.Warn("a reference to a setting that is not set is replaced by nothing", "reference", match)
		}
		return text
	}
	return match
}
