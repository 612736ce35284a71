package translate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func call(name string, args ...*wire.Expr) *wire.Expr {
	return &wire.Expr{Call: &wire.Call{Name: name, Args: args}}
}

var unaryFunctions = map[syntax.Op]string{
	syntax.Not: "not", syntax.Negate: "negative", syntax.Positive: "positive", syntax.BitNot: "~", syntax.IsNull: "isnull", syntax.IsNotNull: "isnotnull",
}

var likeFunctions = map[syntax.LikeKind]string{syntax.PlainLike: "like", syntax.ILike: "ilike", syntax.RLike: "rlike"}

// Expr translates an expression that DataFrame calls built. Nil stays nil.
func (t *Translator) Expr(e syntax.Expr) *wire.Expr {
	if e == nil {
		return nil
	}
	defer t.enter(e)()
	switch e := e.(type) {
	case *syntax.Literal:
		return t.literal(e)
	case *syntax.Name:
		if slices.Contains(t.lambda, e.Parts[0]) {
			return &wire.Expr{Variable: &wire.Variable{Parts: e.Parts}}
		}
		return &wire.Expr{Column: &wire.Column{Name: syntax.Quote(e.Parts...)}}
	case *syntax.Star:
		if e.Qualifier == nil {
			return &wire.Expr{Star: &wire.Star{}}
		}
		return &wire.Expr{Star: &wire.Star{Target: new(syntax.Quote(e.Qualifier...) + ".*")}}
	case *syntax.Named:
		if o, ok := e.Expr.(*syntax.Opaque); ok {
			if sql, ok := o.Payload.(sqlText); ok && slices.Equal(sql.Names, e.Names) {
				return t.Expr(o)
			}
		}
		return &wire.Expr{Named: t.named(e)}
	case *syntax.Call:
		return t.over(t.function(e), e.Over)
	case *syntax.NamedArg:
		return &wire.Expr{NamedArg: &wire.NamedArg{Name: e.Name, Value: t.Expr(e.Value)}}
	case *syntax.Unary:
		if name, ok := unaryFunctions[e.Op]; ok {
			return call(name, t.Expr(e.Operand))
		}
	case *syntax.Binary:
		if e.Op == syntax.Concat {
			return call("concat", t.Expr(e.Left), t.Expr(e.Right))
		}
		return call(string(e.Op), t.Expr(e.Left), t.Expr(e.Right))
	case *syntax.And:
		return chain("and", t.exprs(e.Operands))
	case *syntax.Or:
		return chain("or", t.exprs(e.Operands))
	case *syntax.Cast:
		c := &wire.Cast{Expr: t.Expr(e.Expr), Type: wireType(e.Type)}
		if e.Try {
			c.Mode = wire.Cast_TRY
		}
		return &wire.Expr{Cast: c}
	case *syntax.Case:
		if e.Operand == nil {
			return t.when(e)
		}
	case *syntax.In:
		return call("in", append([]*wire.Expr{t.Expr(e.Expr)}, t.exprs(e.List)...)...)
	case *syntax.Like:
		like := call(likeFunctions[e.Kind], t.Expr(e.Expr), t.Expr(e.Pattern))
		if e.Escape != "" {
			like.Call.Args = append(like.Call.Args, text(e.Escape))
		}
		return like
	case *syntax.Subquery:
		return t.subquery(wire.Subquery_SCALAR, e.Query, nil)
	case *syntax.Exists:
		return t.subquery(wire.Subquery_EXISTS, e.Query, nil)
	case *syntax.InSubquery:
		return t.subquery(wire.Subquery_IN, e.Query, e.Values)
	case *syntax.Lambda:
		outer := t.lambda
		defer func() { t.lambda = outer }()
		t.lambda = slices.Concat(outer, e.Params)
		params := syntax.MapList(e.Params, func(name string) *wire.Variable { return &wire.Variable{Parts: []string{name}} })
		return &wire.Expr{Lambda: &wire.Lambda{Body: t.Expr(e.Body), Params: params}}
	case *syntax.Subscript:
		return &wire.Expr{Extract: &wire.Extract{From: t.Expr(e.Expr), Key: t.Expr(e.Index)}}
	case *syntax.Field:
		return &wire.Expr{Extract: &wire.Extract{From: t.Expr(e.Expr), Key: text(e.Name)}}
	case *syntax.Opaque:
		return t.opaque(e)
	}
	t.refuseNode(e)
	return &wire.Expr{}
}

// exprs translates a list, in which a ColRegex stands for the columns that it matches.
func (t *Translator) exprs(list []syntax.Expr) (all []*wire.Expr) {
	for _, e := range list {
		var of *analyzer.ColumnOf
		if o, ok := e.(*syntax.Opaque); ok {
			of, _ = o.Payload.(*analyzer.ColumnOf)
		}
		if of == nil || of.Only == nil {
			all = append(all, t.Expr(e))
			continue
		}
		r := t.Relation(of.Relation)
		for _, f := range t.schema(r) {
			if of.Only(f.Name) {
				all = append(all, &wire.Expr{Column: &wire.Column{Name: syntax.Quote(f.Name), PlanId: r.Common.PlanId}})
			}
		}
	}
	return all
}

func (t *Translator) named(e *syntax.Named) *wire.Named {
	return &wire.Named{Expr: t.Expr(e.Expr), Names: e.Names}
}

func (t *Translator) literal(e *syntax.Literal) *wire.Expr {
	switch n, err := strconv.ParseInt(e.Text, 10, 64); {
	case e.Kind == syntax.StringLiteral:
		return text(e.Text)
	case e.Kind == syntax.NullLiteral:
		return &wire.Expr{Literal: &wire.Literal{Null: wireType(types.NullType)}}
	case e.Kind == syntax.BooleanLiteral:
		return &wire.Expr{Literal: &wire.Literal{Boolean: new(e.Text == "true")}}
	case e.Kind != syntax.IntegerLiteral || err != nil:
		t.refuseNode(e)
		return &wire.Expr{}
	case n < math.MinInt32 || n > math.MaxInt32:
		return &wire.Expr{Literal: &wire.Literal{Long: &n}}
	default:
		return integer(int32(n))
	}
}

// chain joins operands from the left, which Spark's column names show. A long one is halved, as a server limits a plan's depth.
func chain(name string, operands []*wire.Expr) *wire.Expr {
	cut := len(operands) - 1
	if cut == 0 {
		return operands[0]
	}
	if cut > 32 {
		cut /= 2
	}
	return call(name, chain(name, operands[:cut]), chain(name, operands[cut:]))
}

func (t *Translator) when(e *syntax.Case) *wire.Expr {
	var args []*wire.Expr
	for _, w := range e.Whens {
		args = append(args, t.Expr(w.Condition), t.Expr(w.Result))
	}
	if e.Else != nil {
		args = append(args, t.Expr(e.Else))
	}
	return call("when", args...)
}

func (t *Translator) subquery(kind wire.Subquery_Kind, query syntax.Relation, values []syntax.Expr) *wire.Expr {
	r := t.Relation(query)
	t.subqueries = append(t.subqueries, r)
	return &wire.Expr{Subquery: &wire.Subquery{PlanId: r.Common.GetPlanId(), Kind: kind, Values: t.exprs(values)}}
}

func (t *Translator) opaque(e *syntax.Opaque) *wire.Expr {
	switch p := e.Payload.(type) {
	case dsl.Literal:
		return t.value(p.Value, 0)
	case sqlText:
		return &wire.Expr{Sql: &wire.Text{Text: p.Text}}
	case *analyzer.ColumnOf:
		switch id := t.Relation(p.Relation).Common.PlanId; {
		case p.Only != nil:
			t.refuse("ColRegex as an operand")
		case p.Name == nil:
			return &wire.Expr{Star: &wire.Star{PlanId: id}}
		default:
			return &wire.Expr{Column: &wire.Column{Name: syntax.Quote(p.Name...), PlanId: id}}
		}
	case interface{ OnlyNames() }:
		return t.Expr(e.Args[0])
	case interface{ FieldPath() []string }:
		edit := &wire.UpdateField{Struct: t.Expr(e.Args[0]), Path: syntax.Quote(p.FieldPath()...)}
		if len(e.Args) > 1 {
			edit.Value = t.Expr(e.Args[1])
		}
		return &wire.Expr{UpdateField: edit}
	default:
		t.refuse(p.String() + ", which runs Go code,")
	}
	return &wire.Expr{}
}

func (t *Translator) function(e *syntax.Call) *wire.Expr {
	sql, written := e.Function.(sqlText)
	switch {
	case e.Function != nil && !written:
		t.refuse(e.Function.String())
	case e.WithinGroup != nil || e.Filter != nil:
		t.fail(types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
			"Spark Connect has no WithinGroup or filter on a call; write the whole call as SQL text, with Expr"))
	case written && (e.Distinct || e.Nulls != syntax.NullsUnspecified):
		t.fail(types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER",
			"on a cluster, Distinct and IgnoreNulls cannot follow SQL text; write them in the text"))
	}
	if written {
		return &wire.Expr{Sql: &wire.Text{Text: sql.Text}}
	}
	c := &wire.Call{Name: e.Name.String(), Args: t.exprs(e.Args), Distinct: e.Distinct}
	if len(e.Name.Parts) > 1 {
		c.Name, c.ParseName = syntax.Quote(e.Name.Parts...), true
	}
	if e.Nulls == syntax.IgnoreNulls {
		t.ignoreNulls(c)
	}
	return &wire.Expr{Call: c}
}

// ignoreNulls spells IGNORE NULLS as the protocol does: as a last argument.
func (t *Translator) ignoreNulls(c *wire.Call) {
	before := 1
	switch strings.ToLower(c.Name) {
	case "first", "last", "first_value", "last_value", "any_value":
	case "nth_value":
		before = 2
	case "lag", "lead":
		before = 3
		if len(c.Args) == 1 {
			c.Args = append(c.Args, integer(1))
		}
		if len(c.Args) == 2 {
			c.Args = append(c.Args, t.literal(&syntax.Literal{Kind: syntax.NullLiteral}))
		}
	default:
		t.fail(types.Errorf("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s takes no IgnoreNulls", c.Name))
	}
	c.Args = append(c.Args[:min(before, len(c.Args))], &wire.Expr{Literal: &wire.Literal{Boolean: new(true)}})
}

func (t *Translator) over(function *wire.Expr, w *syntax.Window) *wire.Expr {
	if w == nil {
		return function
	}
	window := &wire.Window{Function: function, PartitionBy: t.exprs(w.PartitionBy), OrderBy: syntax.MapList(w.OrderBy, t.sortKey)}
	if f := w.Frame; f != nil {
		window.Frame = &wire.Frame{Kind: wire.Frame_ROWS, Start: t.bound(f.Start), End: t.bound(f.End)}
		if f.Range {
			window.Frame.Kind = wire.Frame_RANGE
		}
		if f.Start.Kind == syntax.UnboundedFollowing || f.End.Kind == syntax.UnboundedPreceding { // The server would read it as the other end.
			t.fail(types.Errorf("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
				"a window's frame ends before it starts"))
		}
	}
	return &wire.Expr{Window: window}
}

func (t *Translator) bound(b syntax.Bound) *wire.Bound {
	switch b.Kind {
	case syntax.CurrentRow:
		return &wire.Bound{CurrentRow: true}
	case syntax.Following:
		return &wire.Bound{Offset: t.Expr(b.Offset)}
	case syntax.Preceding:
		if n, ok := b.Offset.(*syntax.Literal); ok && n.Kind == syntax.IntegerLiteral {
			return &wire.Bound{Offset: t.literal(&syntax.Literal{Kind: n.Kind, Text: "-" + n.Text})}
		}
		return &wire.Bound{Offset: call("negative", t.Expr(b.Offset))}
	default:
		return &wire.Bound{Unbounded: true}
	}
}

func (t *Translator) sortKey(k syntax.SortKey) *wire.SortKey {
	key := &wire.SortKey{Expr: t.Expr(k.Expr), Direction: wire.SortKey_ASCENDING, Nulls: wire.SortKey_LAST}
	if k.Descending {
		key.Direction = wire.SortKey_DESCENDING
	}
	if k.NullsComeFirst() {
		key.Nulls = wire.SortKey_FIRST
	}
	return key
}
