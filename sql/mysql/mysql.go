// Package mysql reads the MySQL dialect: the TiDB parser parses the text, and
// this package translates its tree into a [syntax] tree. What it cannot
// translate it refuses by name. docs/mysql-dialect.md describes the dialect.
//
// It is not offered to users and may change.
package mysql

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	tidb "github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const (
	syntaxError = "PARSE_SYNTAX_ERROR"
	unsupported = "UNSUPPORTED_FEATURE"
	tooComplex  = "FAILED_TO_PARSE_TOO_COMPLEX"
)

// Statement parses one statement, which may end in semicolons.
// Neither its positions nor its error show a secret, or the parts of the text that are known to be secret.
func Statement(text string, known ...secret.Span) (syntax.Statement, error) {
	if isSetting(text) {
		return parser.Statement(text, parser.Options{Secret: known})
	}
	statement, err := translate(text, known)
	found := secretsOf(text, statement, err)
	if found.Spans == nil {
		return statement, err
	}
	statement, err = translate(text, slices.Concat(known, found.Spans))
	return statement, found.HideError(err)
}

func translate(text string, hidden []secret.Span) (statement syntax.Statement, err error) {
	if len(text) > parser.MaxBytes {
		return nil, types.Errorf(tooComplex, "the SQL text has %d bytes, and the limit is %d", len(text), parser.MaxBytes)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			statement, err = nil, r.err
		default:
			panic(r)
		}
	}()
	t := newTranslator(text, hidden...)
	t.screen()
	return t.statement(t.parse()), nil
}

// isSetting reports whether text is SET or RESET of gosql's settings, whose
// keys have more parts than MySQL's grammar takes.
func isSetting(text string) bool {
	var words []string
	for token := range tokens(text) {
		if token.text == ";" || len(words) == 3 {
			break
		}
		words = append(words, strings.ToLower(token.text))
	}
	if len(words) == 0 || words[0] != "set" && words[0] != "reset" {
		return false
	}
	return len(words) == 1 || len(words) == 3 && (words[1] == "spark" || words[1] == "gosql") && words[2] == "."
}

// failure carries an error up the translator's stack.
type failure struct{ err error }

type translator struct {
	src     string
	hidden  []secret.Span // of src
	shown   []string      // the lines, as errors may show them
	lines   []int         // the offset at which each line starts
	markers []int         // the offset of each ?
	at      syntax.At
	cursor  types.Position // where moveTo last went
	offset  int            // of cursor

	depth  int
	size   int                 // of the tree so far, counting a repeated operand each time
	sizes  map[syntax.Expr]int // of each translated operand that has operands itself
	budget int                 // what repeating operands may still add to size

	signed map[syntax.Expr]syntax.Expr // from each checked result of a bit operator to the unchecked one

	windows    []ast.WindowSpec // the WINDOW clause of the SELECT in hand
	aggregates int              // how many aggregate calls it has shown
}

func newTranslator(text string, hidden ...secret.Span) *translator {
	t := &translator{src: text, hidden: hidden, sizes: map[syntax.Expr]int{}, budget: maxRepeated}
	t.shown = strings.Split(secret.Mask(text, hidden), "\n")
	t.signed = map[syntax.Expr]syntax.Expr{}
	offset := 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		t.lines = append(t.lines, offset)
		offset += len(line)
	}
	t.moveTo(0)
	return t
}

// moveTo makes offset the position of new nodes and of errors.
func (t *translator) moveTo(offset int) {
	offset = min(offset, len(t.src))
	line, exact := slices.BinarySearch(t.lines, offset)
	if exact {
		line++
	}
	p := &t.cursor
	if line != p.Line {
		t.offset = t.lines[line-1]
		p.Line, p.Column = line, 1
		p.Text = t.shown[line-1]
	}
	// Counting from the last position keeps a very long line cheap.
	if offset >= t.offset {
		p.Column += utf8.RuneCountInString(t.src[t.offset:offset])
	} else {
		p.Column -= utf8.RuneCountInString(t.src[offset:t.offset])
	}
	t.offset, t.at.Position = offset, *p
}

func (t *translator) fail(class, format string, args ...any) {
	panic(failure{t.at.Position.Locate(types.Errorf(class, format, args...))})
}

func (t *translator) refuse(feature string) {
	t.fail(unsupported, "%s is not supported in the MySQL dialect", feature)
}

func (t *translator) refuseIf(used bool, feature string) {
	if used {
		t.refuse(feature)
	}
}

// enter counts one more level of the tree, until leave.
func (t *translator) enter() {
	t.size++
	if t.depth++; t.depth > parser.MaxHeight {
		t.fail(tooComplex, "the SQL chains more than %d operators", parser.MaxHeight)
	}
}

func (t *translator) leave() { t.depth-- }

func (t *translator) parse() ast.StmtNode {
	statements, err := parseAll(tidb.New(), t.src)
	switch {
	case err != nil:
		t.syntaxFailure(err.Error())
	case len(statements) == 0:
		t.fail("PARSE_EMPTY_STATEMENT", "there is no statement in the text")
	case len(statements) > 1:
		t.fail(syntaxError, "the text holds %d statements: run them one at a time", len(statements))
	}
	return statements[0]
}

func parseAll(p *tidb.Parser, text string) (statements []ast.StmtNode, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = types.Errorf(syntaxError, "the MySQL parser gave up: %v", r)
		}
	}()
	statements, _, err = p.ParseSQL(text)
	return statements, err
}

// syntaxFailure rewords the TiDB parser's error, which reads
// line 1 column 8 near "REST OF THE TEXT"DETAIL (total length 3000).
func (t *translator) syntaxFailure(message string) {
	_, near, found := strings.Cut(message, ` near "`)
	end := strings.LastIndexByte(near, '"')
	if !found || end < 0 {
		_, detail, _ := strings.Cut(message, "]")
		t.fail(syntaxError, "syntax error: %s", strings.TrimSpace(detail))
	}
	remaining := end
	if _, total, ok := strings.Cut(near[end:], "(total length "); ok {
		total, _, _ = strings.Cut(total, ")")
		remaining, _ = strconv.Atoi(total)
	}
	t.moveTo(max(len(t.src)-remaining, 0))
	for token := range tokens(t.src[t.offset:]) {
		token.offset += t.offset
		if slices.ContainsFunc(t.hidden, token.span().Overlaps) {
			t.fail(syntaxError, "syntax error in the MySQL dialect at a part that may be secret")
		}
		t.fail(syntaxError, "syntax error in the MySQL dialect at %.40q", token.text)
	}
	t.fail(syntaxError, "syntax error in the MySQL dialect at the end of the text")
}
