// Package parser turns Spark SQL text into a [syntax] tree, by recursive
// descent with precedence climbing.
//
// As in Spark, nearly every keyword may also be a name. The parser decides by
// looking a token or two ahead, or past a pair of parentheses, and never
// backtracks, so its time is linear in the text.
//
// It is not offered to users and may change.
package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// The limits on one statement. Past them it fails with FAILED_TO_PARSE_TOO_COMPLEX.
const (
	// MaxBytes bounds the text.
	MaxBytes = 16 << 20
	// MaxNesting bounds how deeply expressions, queries and types are written inside each other.
	MaxNesting = 1000
	// MaxHeight bounds the tree, which a chain such as 1+1+1 or a JOIN b JOIN c
	// makes taller without nesting. Lists, AND, OR and UNION are flat and do not count.
	MaxHeight = 10000
)

// Options are the settings that change parsing. The zero value is Spark's default.
type Options struct {
	DoubleQuotedIdentifiers bool // "a" is a name, not a string
	TimestampNTZ            bool // the type TIMESTAMP means TIMESTAMP_NTZ
	RelationPrecedence      bool // JOIN binds tighter than a comma
	EscapedStringLiterals   bool // a backslash in a string stands for itself
	ConsecutiveStrings      bool // 'a''b' is two strings, not one with a quote in it
	BangEqualsNot           bool // ! may stand for NOT in NOT IN, IS NOT and the like
	FlatSetOperations       bool // INTERSECT binds no tighter than UNION
	HavingAsWhere           bool // HAVING without GROUP BY filters rows
	ExponentAsDecimal       bool // 1e3 is a decimal, not a double
	RegexColumns            bool // in a select list, a quoted name with punctuation is a pattern

	// Memory, unless it is 0, is about the most bytes that the tokens and the tree may take.
	Memory int64

	// Argument, if set, returns the text of the string or number bound to :name,
	// or with no name to the ? at index. It serves markers that are no
	// expression, as in DECIMAL(?, 2) and COMMENT :note.
	Argument func(name string, index int) (text string, ok bool)
	// Secret has the parts of the text that are known to be secret, wherever they stand.
	Secret []secret.Span
}

// OptionsFrom reads the Options from Spark's settings. The function returns a
// setting's value, or "" for one that is not set.
func OptionsFrom(setting func(key string) string) Options {
	is := func(key, value string) bool { return strings.EqualFold(strings.TrimSpace(setting(key)), value) }
	ansi := !is("spark.sql.ansi.enabled", "false")
	return Options{
		DoubleQuotedIdentifiers: ansi && is("spark.sql.ansi.doubleQuotedIdentifiers", "true"),
		RelationPrecedence:      ansi && is("spark.sql.ansi.relationPrecedence", "true"),
		TimestampNTZ:            is("spark.sql.timestampType", "TIMESTAMP_NTZ"),
		EscapedStringLiterals:   is("spark.sql.parser.escapedStringLiterals", "true"),
		ConsecutiveStrings:      is("spark.sql.legacy.consecutiveStringLiterals.enabled", "true"),
		BangEqualsNot:           is("spark.sql.legacy.bangEqualsNot", "true"),
		FlatSetOperations:       is("spark.sql.legacy.setopsPrecedence.enabled", "true"),
		HavingAsWhere:           is("spark.sql.legacy.parser.havingWithoutGroupByAsWhere", "true"),
		ExponentAsDecimal:       is("spark.sql.legacy.exponentLiteralAsDecimal.enabled", "true"),
		RegexColumns:            is("spark.sql.parser.quotedRegexColumnNames", "true"),
	}
}

// Statement parses one statement, which may end in semicolons.
func Statement(text string, opts Options) (syntax.Statement, error) {
	return parseHiding(text, opts, (*parser).singleStatement)
}

// Expression parses an expression. With an alias, the result is a [*syntax.Named].
func Expression(text string, opts Options) (syntax.Expr, error) {
	return parseHiding(text, opts, (*parser).namedExpr)
}

// DataType parses a type, such as ARRAY<INT>.
func DataType(text string, opts Options) (types.DataType, error) {
	return parse(text, opts, (*parser).dataType)
}

// Schema parses columns, such as "a INT, b STRING NOT NULL", or a struct type.
func Schema(text string, opts Options) (types.Schema, error) {
	return parse(text, opts, (*parser).schema)
}

// Name parses a name of one or more parts, such as db.`my table`.
func Name(text string, opts Options) ([]string, error) {
	return parse(text, opts, func(p *parser) []string {
		p.plainNames = true
		return p.multipartName()
	})
}

// failure carries an error up the parser's stack.
type failure struct{ err error }

func parse[T any](text string, opts Options, production func(*parser) T) (T, error) {
	return run(&parser{opts: opts, src: text}, production)
}

func run[T any](p *parser, production func(*parser) T) (result T, err error) {
	if len(p.src) > MaxBytes {
		return result, types.Errorf(tooComplex, "the SQL text has %d bytes, and the limit is %d", len(p.src), MaxBytes)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	p.lex()
	parsed := production(p)
	if p.tok.kind != tokEOF {
		p.unexpected("")
	}
	return parsed, nil
}
