package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// expr analyzes n. Aggregates and windows stay where they were written, for the clause to move or refuse.
func (s *scope) expr(n syntax.Expr) value {
	before := s.beginExpr(n)
	v := s.exprNode(n)
	s.endExpr(v.Expr, before)
	return v
}

// exprStart is the state of the pass before an expression.
type exprStart struct {
	at   syntax.Node
	paid int
}

func (s *scope) beginExpr(n syntax.Expr) exprStart {
	before := exprStart{s.enter(n), s.paid}
	check(s.q.Context.Err())
	s.nodes++
	s.descend()
	return before
}

func (s *scope) endExpr(x expr.Expr, before exprStart) {
	s.height--
	s.spendOnValue(x)
	s.spendOnRepeats(x, before.paid)
	s.at = before.at
}

// repeated analyzes an operand that the result holds so many times. Nested, such operands grow exponentially.
func (s *scope) repeated(n syntax.Expr, times int) value {
	before := s.nodes
	v := s.expr(n)
	copies := (s.nodes - before) * (times - 1)
	if s.nodes, s.copies = s.nodes+copies, s.copies+copies; s.copies > maxCopies {
		fail("QUERY_TOO_COMPLEX",
			"BETWEEN, CASE x WHEN and LIKE ANY repeat their operands, to over %d parts here", maxCopies)
	}
	return v
}

func (s *scope) exprNode(n syntax.Expr) value {
	switch n := n.(type) {
	case *syntax.Literal:
		return s.literal(n)
	case *syntax.Interval:
		return s.interval(n)
	case *syntax.Name:
		return s.name(reference{node: n, parts: n.Parts})
	case *syntax.Identifier:
		v := s.name(reference{node: n, parts: s.identifier(n.Expr)})
		if !v.reference {
			v.name = ""
		}
		return v
	case *syntax.Named:
		return s.named(n)
	case *syntax.Call:
		return s.call(n)
	case *syntax.Unary:
		return s.unary(n)
	case *syntax.Binary:
		return s.binary(n)
	case *syntax.And:
		return s.connect("and", syntax.MapList(n.Operands, s.expr))
	case *syntax.Or:
		return s.connect("or", syntax.MapList(n.Operands, s.expr))
	case *syntax.Cast:
		return s.explicitCast(n)
	case *syntax.Case:
		return s.caseWhen(n)
	case *syntax.In:
		return s.operator("in", s.padList(append([]value{s.expr(n.Expr)}, s.expandAll(n.List)...))...)
	case *syntax.Between:
		return s.between(s.repeated(n.Expr, 2), s.expr(n.Low), s.expr(n.High))
	case *syntax.Like:
		return s.like(n.Kind, s.expr(n.Expr), s.expr(n.Pattern), n.Escape)
	case *syntax.LikeList:
		return s.likeList(n)
	case *syntax.Subquery:
		return s.scalarSubquery(n)
	case *syntax.Exists:
		return s.exists(n)
	case *syntax.InSubquery:
		return s.inSubquery(n)
	case *syntax.Subscript:
		base := *s
		base.subscripted = n.Expr
		return s.subscript(base.expr(n.Expr), s.expr(n.Index))
	case *syntax.Field:
		if name, ok := n.Expr.(*syntax.Name); ok {
			return s.name(reference{node: n, parts: append(slices.Clip(name.Parts), n.Name)})
		}
		return s.field(s.expr(n.Expr), n.Name)
	case *syntax.Path:
		return s.variantPath(n)
	case *syntax.Param:
		return s.marker(n)
	case *syntax.Collate:
		return s.collate(n)
	case *syntax.Opaque:
		return s.opaque(n)
	case *syntax.Star:
		fail("INVALID_USAGE_OF_STAR_OR_REGEX", "a star cannot stand here")
	case *syntax.Lambda:
		fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
			"a lambda can only be an argument of a function that takes one")
	case *syntax.TableArg:
		fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "no function takes a table as an argument")
	}
	fail("UNSUPPORTED_FEATURE", "an expression of type %T is not supported here", n)
	return value{}
}

func (s *scope) named(n *syntax.Named) value {
	v := s.expr(n.Expr)
	if len(n.Names) > 1 {
		fail("MULTI_ALIAS_WITHOUT_GENERATOR", "only a generator takes several names, and %s is none", v.text)
	}
	return value{Expr: v.Expr, text: v.text + " AS " + n.Names[0], name: n.Names[0], declared: v.declared}
}

// operator binds a built-in function that SQL has syntax for.
func (e *env) operator(name string, args ...value) value {
	f := builtin.Lookup(name)
	if f == nil {
		fail("UNSUPPORTED_FEATURE", "%s is not supported", name)
	}
	c := &builtin.Call{QueryContext: e.q, Name: name, Args: exprsOf(args), Texts: textsOf(args), Pos: e.at.Pos()}
	x := must(f.Resolve(c))
	return value{Expr: x, text: c.Text}
}

func (s *scope) unary(n *syntax.Unary) value {
	v := s.expr(n.Operand)
	is := func(b bool, text string) value { return s.operator("<=>", v, value{Expr: expr.Bool(b), text: text}) }
	switch n.Op {
	case syntax.Not:
		return s.operator("not", v)
	case syntax.Negate:
		return s.operator("-", v)
	case syntax.Positive:
		return s.operator("+", v)
	case syntax.IsTrue:
		return is(true, "true")
	case syntax.IsFalse:
		return is(false, "false")
	case syntax.IsNotTrue:
		return s.operator("not", is(true, "true"))
	case syntax.IsNotFalse:
		return s.operator("not", is(false, "false"))
	case syntax.IsUnknown, syntax.IsNotUnknown:
		if t := v.Type(); t != types.BooleanType && t != types.NullType {
			fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "%s takes a BOOLEAN, and %s is %s", n.Op, v.text, t.SQL())
		}
	case syntax.IsNull, syntax.IsNotNull:
	default:
		return s.operator(string(n.Op), v)
	}
	if n.Op == syntax.IsNull || n.Op == syntax.IsUnknown {
		return s.operator("isnull", v)
	}
	return s.operator("isnotnull", v)
}

func (e *env) compare(op string, left, right value) value {
	return e.operator(op, e.padList([]value{left, right})...)
}

// connect joins operands by "and" or "or". As in Spark the tree is balanced,
// which shows in the column's name and keeps a long chain from being quadratic.
func (e *env) connect(op string, operands []value) value {
	if len(operands) == 1 {
		return operands[0]
	}
	half := (len(operands) + 1) / 2
	return e.operator(op, e.connect(op, operands[:half]), e.connect(op, operands[half:]))
}

func (e *env) between(v, low, high value) value {
	result := e.operator("between", v, low, high)
	if v.declared.Kind() == types.KindChar {
		result.Expr = expr.AllOf(e.compare(">=", v, low).Expr, e.compare("<=", v, high).Expr)
	}
	return result
}

func (s *scope) caseWhen(n *syntax.Case) value {
	var operand value
	if n.Operand != nil {
		operand = s.repeated(n.Operand, len(n.Whens))
	}
	var args []value
	for _, when := range n.Whens {
		condition := s.expr(when.Condition)
		if n.Operand != nil {
			condition = s.compare("=", operand, condition)
		}
		args = append(args, condition, s.expr(when.Result))
	}
	if n.Else != nil {
		args = append(args, s.expr(n.Else))
	}
	return s.operator("when", args...)
}

func (e *env) like(kind syntax.LikeKind, v, pattern value, escape string) value {
	args := []value{v, pattern}
	if escape != "" {
		args = append(args, value{Expr: expr.Str(escape), text: escape})
	}
	result := e.operator([...]string{syntax.PlainLike: "like", syntax.ILike: "ilike", syntax.RLike: "rlike"}[kind], args...)
	switch kind {
	case syntax.PlainLike:
		if result.text = v.text + " LIKE " + pattern.text; escape != "" && escape != `\` {
			result.text += " ESCAPE '" + escape + "'"
		}
	case syntax.ILike:
		result.text = "ilike(" + v.text + ", " + pattern.text + ")"
	case syntax.RLike:
		result.text = "RLIKE(" + v.text + ", " + pattern.text + ")"
	}
	return result
}

func (s *scope) likeList(n *syntax.LikeList) value {
	v, constant := s.repeated(n.Expr, len(n.Patterns)), true
	tests := syntax.MapList(n.Patterns, func(p syntax.Expr) value {
		pattern := s.expr(p)
		constant = constant && pattern.Type().IsString() && expr.IsConstant(pattern.Expr)
		test := s.like(n.Kind, v, pattern, "")
		if n.Not {
			return s.operator("not", test)
		}
		return test
	})
	op, name := "or", "likeany"
	if n.All {
		op, name = "and", "likeall"
	}
	result := s.connect(op, tests)
	if constant {
		if n.Not {
			name = "not" + name
		}
		if n.Kind == syntax.ILike {
			v.text = "lower(" + v.text + ")"
		}
		result.text = name + "(" + v.text + ")"
	}
	return result
}

func (s *scope) explicitCast(n *syntax.Cast) value {
	v, t, word := s.expr(n.Expr), cast.WithoutLengths(n.Type), "CAST("
	if n.Try {
		word = "TRY_CAST("
	}
	result := value{Expr: s.castExplicitly(v.Expr, t, n.Try), text: word + v.text + " AS " + t.SQL() + ")"}
	if t.IsNested() {
		result.text = v.text
	}
	if v.reference {
		result.castOf = v.name
	}
	return result
}

func (s *scope) variantPath(n *syntax.Path) value {
	v := s.expr(n.Expr)
	if v.Type() != types.VariantType {
		fail("COLUMN_IS_NOT_VARIANT_TYPE", "the operator : takes a VARIANT, and %s is %s", v.text, v.Type().SQL())
	}
	result := s.operator("variant_get", v, value{Expr: expr.Str(n.Path), text: n.Path})
	if n.Name == "" {
		return result
	}
	return value{Expr: result.Expr, text: result.text + " AS " + n.Name, name: n.Name, reference: true}
}

// collate accepts the one collation that strings have here.
func (s *scope) collate(n *syntax.Collate) value {
	v := s.expr(n.Expr)
	switch {
	case !strings.EqualFold(n.Collation, "UTF8_BINARY"):
		fail("UNSUPPORTED_FEATURE.COLLATION", "the collation %s is not supported", n.Collation)
	case !v.Type().IsString():
		fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "COLLATE takes a STRING, and %s is %s", v.text, v.Type().SQL())
	}
	return value{Expr: v.Expr, text: "collate(" + v.text + ", " + n.Collation + ")"}
}

// marker returns the value of ? or :name.
func (s *scope) marker(n *syntax.Param) value {
	arg := s.Named[n.Name]
	switch {
	case n.Name == "" && n.Index >= len(s.Positional):
		fail("UNBOUND_SQL_PARAMETER", "this is parameter %d, and only %d were given", n.Index+1, len(s.Positional))
	case n.Name == "":
		arg = s.Positional[n.Index]
	case arg == nil:
		fail("UNBOUND_SQL_PARAMETER", "no value was given for the parameter :%s", n.Name)
	}
	v := newEnv(s.pass, s.q).scope(oneRow(), loneClause).scalar(arg)
	marked := expr.Rewrite(v.Expr, func(e expr.Expr) expr.Expr {
		if l, ok := e.(*expr.Literal); ok {
			return &expr.Literal{Value: l.Value, IsArgument: true}
		}
		return e
	})
	return value{Expr: marked, text: v.text}
}

func (s *scope) opaque(n *syntax.Opaque) value {
	if c, ok := n.Payload.(givenColumn); ok {
		return columnValue(c.attribute)
	}
	if c, ok := n.Payload.(*ColumnOf); ok {
		if c.Name == nil {
			fail("INVALID_USAGE_OF_STAR_OR_REGEX", "a star cannot stand here")
		}
		return s.columnOf(n, c)
	}
	name := n.Payload.String()
	c := s.newCall(name, s.expandAll(n.Args))
	c.Func = &builtin.Func{Name: name}
	x := must(n.Payload.(Binder).Bind(c))
	if l, ok := x.(*expr.Literal); ok && c.Text == "" {
		c.Text = s.literalText(l)
	} else if c.Text == "" {
		c.Text = name + "(" + strings.Join(c.Texts, ", ") + ")"
	}
	return value{Expr: x, text: c.Text}
}
