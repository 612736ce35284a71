package mysql

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	tidbmysql "github.com/pingcap/tidb/pkg/parser/mysql"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	"github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// CutStatement returns the bytes that the first statement of a dump takes, its
// delimiter included, or 0 if it may go on past the text. DELIMITER ends with its line.
func CutStatement(text, delimiter string) int {
	first := true
	for token := range tokens(text) {
		rest := text[token.offset:]
		switch {
		case first && token.is("DELIMITER"):
			if end := strings.IndexByte(rest, '\n'); end >= 0 {
				return token.offset + end + 1
			}
			return 0
		case strings.HasPrefix(rest, delimiter):
			return token.offset + len(delimiter)
		case isWordByte(token.text[0]) && strings.HasSuffix(token.text, delimiter): // END$$
			return token.offset + len(token.text)
		}
		first = false
	}
	return 0
}

// Words returns up to n tokens from the start of a statement, and where the
// first lies. It leaves out comments, and the marks around /*!40101 ... */.
func Words(statement string, n int) (words []string, offset int) {
	skipTo := 0
	for token := range tokens(statement) {
		switch rest := statement[token.offset:]; {
		case token.offset < skipTo:
		case strings.HasPrefix(rest, "/*!"):
			skipTo = len(statement) - len(strings.TrimLeft(rest[3:], "0123456789"))
		case strings.HasPrefix(rest, "*/"):
			skipTo = token.offset + 2
		case len(words) == n:
			return words, offset
		default:
			if words == nil {
				offset = token.offset
			}
			words = append(words, token.text)
		}
	}
	return words, offset
}

// Cell is a value of an INSERT: a number as text, or the bytes of any other literal.
type Cell struct {
	Text   string
	Null   bool
	Number bool
}

// Literals parses INSERT ... VALUES. The columns are nil unless it lists them.
func Literals(statement string) (columns []string, rows [][]Cell, err error) {
	depth := 0
	for token := range tokens(statement) { // the parser walks its tree recursively
		switch token.text {
		case ",":
			depth = 0
		case "(", "-", "+", "~", "!":
			if depth++; depth > parser.MaxNesting {
				return nil, nil, errNotLiteral
			}
		}
	}
	p := tidb.New()
	if at := strings.IndexAny(statement, "\"`("); at >= 0 && statement[at] == '"' { // mysqldump --compatible=ansi
		p.SetSQLMode(tidbmysql.ModeANSIQuotes)
	}
	statements, err := parseAll(p, statement)
	if err != nil {
		return nil, nil, fmt.Errorf("the INSERT is not valid: %.120s", err.Error())
	}
	var insert *ast.InsertStmt
	if len(statements) == 1 {
		insert, _ = statements[0].(*ast.InsertStmt)
	}
	if insert == nil || insert.Select != nil || insert.OnDuplicate != nil {
		return nil, nil, errNotLiteral
	}
	for _, list := range insert.Lists {
		row := make([]Cell, len(list))
		for i, e := range list {
			if row[i], err = cellOf(e); err != nil {
				return nil, nil, err
			}
		}
		rows = append(rows, row)
	}
	return syntax.MapList(insert.Columns, func(c *ast.ColumnName) string { return c.Name.O }), rows, nil
}

var errNotLiteral = errors.New("the INSERT is more than a list of literal values, so only a server can run it")

func cellOf(e ast.ExprNode) (Cell, error) {
	sign := ""
	if minus, ok := e.(*ast.UnaryOperationExpr); ok && minus.Op == opcode.Minus {
		sign, e = "-", minus.V
	}
	value, ok := e.(*test_driver.ValueExpr)
	if !ok {
		return Cell{}, errNotLiteral
	}
	var cell Cell
	switch v := value.GetValue().(type) {
	case int64:
		return Cell{Text: sign + strconv.FormatInt(v, 10), Number: true}, nil
	case uint64:
		return Cell{Text: sign + strconv.FormatUint(v, 10), Number: true}, nil
	case float64:
		return Cell{Text: sign + strconv.FormatFloat(v, 'g', -1, 64), Number: true}, nil
	case *test_driver.MyDecimal:
		return Cell{Text: sign + v.String(), Number: true}, nil
	case nil:
		cell.Null = true
	case string:
		cell.Text = v
	case test_driver.BinaryLiteral:
		cell.Text = string(v)
	default:
		return cell, errNotLiteral
	}
	if sign != "" {
		return cell, errNotLiteral
	}
	return cell, nil
}
