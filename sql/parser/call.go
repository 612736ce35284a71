package parser

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

func plainCall(at syntax.At, name string, args ...syntax.Expr) *syntax.Call {
	return &syntax.Call{At: at, Name: syntax.ObjectName{At: at, Parts: []string{name}}, Args: args}
}

// call = "(" [["DISTINCT" | "ALL"] argument {"," argument}] ")" ["WITHIN" "GROUP" "(" "ORDER" "BY" sortKeys ")"]
// ["FILTER" "(" "WHERE" expr ")"] [nullTreatment] ["OVER" window] .
func (p *parser) call(name syntax.ObjectName) *syntax.Call {
	call := &syntax.Call{At: name.At, Name: name}
	p.expect("(")
	if p.tok.key != ")" {
		call.Distinct = p.quantifier() == "DISTINCT"
		call.Args = list(p, p.argument)
	}
	p.expect(")")
	if p.accept("WITHIN", "GROUP", "(") {
		p.expect("ORDER", "BY")
		call.WithinGroup = p.sortKeys()
		p.expect(")")
	}
	if p.accept("FILTER", "(", "WHERE") {
		call.Filter = p.expr()
		p.expect(")")
	}
	if p.accept("IGNORE", "NULLS") {
		call.Nulls = syntax.IgnoreNulls
	} else if p.accept("RESPECT", "NULLS") {
		call.Nulls = syntax.RespectNulls
	}
	if p.atInfix(0, "OVER") && p.peek(1).key != "FROM" {
		p.next()
		call.Over = p.window()
	}
	return call
}

// quantifier = ["DISTINCT" | "ALL"] , unless the word is a column.
func (p *parser) quantifier() string {
	next := p.peek(1)
	if p.tok.is("DISTINCT", "ALL") && (next.startsExpr() || next.key == "*") && !next.is("FROM", "AS") {
		return p.next().key
	}
	return ""
}

// argument = [identifier "=>"] (tableArgument | expr) .
func (p *parser) argument() syntax.Expr {
	if p.tok.isName() && p.peek(1).key == "=>" {
		arg := &syntax.NamedArg{At: p.here(), Name: p.word()}
		p.next()
		arg.Value = p.argumentValue()
		return arg
	}
	return p.argumentValue()
}

func (p *parser) argumentValue() syntax.Expr {
	if p.tok.key == "TABLE" && p.queryAt(p.i) {
		return nest(p, p.tableArgument)
	}
	return p.expr()
}

// tableArgument = "TABLE" (objectName | "(" objectName ")" | "(" query ")")
// [("WITH" "SINGLE" "PARTITION" | ("PARTITION" | "DISTRIBUTE") "BY" keys) [("ORDER" | "SORT") "BY" keys]] .
func (p *parser) tableArgument() syntax.Expr {
	arg := &syntax.TableArg{At: p.pos(p.next())}
	switch {
	case p.atSubquery():
		arg.Query = parens(p, p.query)
	case p.tok.key == "(":
		arg.Query = &syntax.Table{At: arg.At, Name: parens(p, p.objectName)}
	default:
		arg.Query = &syntax.Table{At: arg.At, Name: p.objectName()}
	}
	if p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") {
		arg.PartitionBy = oneOrParenList(p, p.expr)
	} else if arg.SinglePartition = p.accept("WITH", "SINGLE", "PARTITION"); !arg.SinglePartition {
		return arg
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		arg.OrderBy = oneOrParenList(p, p.sortKey)
	}
	return arg
}

// oneOrParenList parses item | "(" item {"," item} ")".
func oneOrParenList[T any](p *parser, item func() T) []T {
	if p.tok.key == "(" {
		return parenList(p, item)
	}
	return []T{item()}
}

// specialCall parses a function that has syntax of its own into the plain call
// that [syntax.Call] lists. It returns nil for any other call.
func (p *parser) specialCall() syntax.Expr {
	at := p.here()
	var production func() (string, []syntax.Expr)
	switch key := p.tok.key; {
	case key == "STRUCT":
		p.next()
		return plainCall(at, "struct", optionalParenList(p, p.namedExpr)...)
	case p.tok.is("FIRST", "LAST", "ANY_VALUE") && p.callHas("IGNORE"):
		p.skip(2)
		call := plainCall(at, strings.ToLower(key), p.expr())
		call.Nulls = syntax.IgnoreNulls
		p.expect("IGNORE", "NULLS", ")")
		return call
	case key == "EXTRACT" && p.callHas("FROM"):
		production = p.extract
	case p.tok.is("SUBSTRING", "SUBSTR") && (p.callHas("FROM") || p.callHas("FOR")):
		production = p.substring
	case key == "POSITION" && p.callHas("IN") && !p.callHas(","):
		production = p.position
	case key == "OVERLAY" && p.callHas("PLACING"):
		production = p.overlay
	case key == "TRIM" && p.callHas("FROM"):
		production = p.trim
	case p.tok.is("TIMESTAMPADD", "DATEADD", "DATE_ADD") && p.atUnitArgument():
		production = func() (string, []syntax.Expr) { return "timestampadd", p.unitArguments() }
	case p.tok.is("TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF") && p.atUnitArgument():
		production = func() (string, []syntax.Expr) { return "timestampdiff", p.unitArguments() }
	default:
		return nil
	}
	p.skip(2)
	name, args := production()
	p.expect(")")
	return plainCall(at, name, args...)
}

// callHas reports whether the call that starts here has key between its arguments.
func (p *parser) callHas(key string) bool { return p.callCount(key) > 0 }

// callCount counts key directly inside the call's parentheses, where it is not
// a column and not part of a CASE.
func (p *parser) callCount(key string) int {
	count, cases := 0, 0
	for i := p.i + 2; i < int(p.peek(1).closer); i++ {
		switch t := &p.tokens[i]; {
		case t.key == "(":
			i = int(t.closer)
		case t.key == "CASE" && p.token(i+1).startsExpr():
			cases++
		case t.key == "END" && cases > 0:
			cases--
		case t.key == key && cases == 0 && p.token(i+1).startsExpr():
			count++
		}
	}
	return count
}

// operand is a value inside a special call.
func (p *parser) operand() syntax.Expr { return nest(p, p.value) }

// extract = "EXTRACT" "(" word "FROM" value ")" .
func (p *parser) extract() (string, []syntax.Expr) {
	field := &syntax.Literal{At: p.here(), Kind: syntax.StringLiteral, Text: p.word()}
	p.expect("FROM")
	return "extract", []syntax.Expr{field, p.operand()}
}

// substring = ("SUBSTRING" | "SUBSTR") "(" value ("FROM" | ",") value [("FOR" | ",") value] ")" .
func (p *parser) substring() (string, []syntax.Expr) {
	args := []syntax.Expr{p.operand()}
	p.expectAny("FROM", ",")
	args = append(args, p.operand())
	if p.acceptAny("FOR", ",") {
		args = append(args, p.operand())
	}
	return "substring", args
}

// position = "POSITION" "(" value "IN" value ")" .
func (p *parser) position() (string, []syntax.Expr) {
	needle := p.operand()
	p.expect("IN")
	return "locate", []syntax.Expr{needle, p.operand()}
}

// overlay = "OVERLAY" "(" value "PLACING" value "FROM" value ["FOR" value] ")" .
func (p *parser) overlay() (string, []syntax.Expr) {
	args := []syntax.Expr{p.operand()}
	p.expect("PLACING")
	args = append(args, p.operand())
	p.expect("FROM")
	args = append(args, p.operand())
	if p.accept("FOR") {
		args = append(args, p.operand())
	}
	return "overlay", args
}

// trim = "TRIM" "(" ["BOTH" | "LEADING" | "TRAILING"] [value] "FROM" value ")" .
func (p *parser) trim() (name string, args []syntax.Expr) {
	switch {
	case p.accept("LEADING"):
		name = "ltrim"
	case p.accept("TRAILING"):
		name = "rtrim"
	default:
		p.accept("BOTH")
		name = "trim"
	}
	if p.tok.key != "FROM" {
		args = append(args, p.operand())
	}
	p.expect("FROM")
	return name, append(args, p.operand())
}

// atUnitArgument reports whether the call that starts here has three arguments, the first a unit.
func (p *parser) atUnitArgument() bool {
	unit := p.peek(2)
	known := unit.is("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND")
	return (known || unit.kind == tokString) && p.peek(3).key == "," && p.callCount(",") == 2
}

// unitArguments = unit "," value "," value .
func (p *parser) unitArguments() []syntax.Expr {
	if p.tok.kind == tokString {
		p.fail(p.here(), "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"the unit is a word without quotes, such as DAY, not %s", p.text(p.tok))
	}
	args := []syntax.Expr{&syntax.Literal{At: p.here(), Kind: syntax.StringLiteral, Text: p.word()}}
	for range 2 {
		p.expect(",")
		args = append(args, p.operand())
	}
	return args
}
