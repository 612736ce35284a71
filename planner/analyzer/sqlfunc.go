package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxCallDepth bounds SQL functions that call one another.
const maxCallDepth = 100

const badFunction = "USER_DEFINED_FUNCTIONS."

// invocation is one call of a SQL function, whose body is analyzed in place of the call.
type invocation struct {
	function *Function
	caller   *invocation
	depth    int
	// params has what each parameter means in the body: a constant, or else a column that stands in for the argument.
	params []expr.Expr
	args   map[expr.ID]expr.Expr
}

// owns reports whether c stands in for an argument.
func (i *invocation) owns(c *expr.Column) bool { return i != nil && i.args[c.ID] != nil }

func (i *invocation) ownsAll(columns expr.Set) bool {
	for id := range columns {
		if i.args[id] == nil {
			return false
		}
	}
	return true
}

// body returns the environment of a function's body, which sees nothing of the caller.
func (e *env) body(f *Function) *env {
	q := *e.q
	q.Settings, q.Database = f.Settings.WithAccessOf(q.Settings), f.Database
	inner := newEnv(e.pass, &q)
	inner.function = &invocation{function: f, caller: e.function, args: map[expr.ID]expr.Expr{}}
	if e.function != nil {
		inner.function.depth = e.function.depth + 1
	}
	for call := e.function; call != nil; call = call.caller {
		if slices.Equal(call.function.Name, f.Name) {
			fail("CYCLIC_FUNCTION_REFERENCE", "the function %s calls itself", syntax.Quote(f.Name...))
		}
	}
	if inner.function.depth >= maxCallDepth {
		fail("QUERY_TOO_COMPLEX", "SQL functions may call one another at most %d deep", maxCallDepth)
	}
	e.grow(1)
	return inner
}

// pass gives the next parameter its argument.
func (i *invocation) pass(name string, arg expr.Expr) {
	if !expr.IsConstant(arg) {
		standIn := expr.NewColumn(name, arg.Type(), arg.Nullable())
		i.args[standIn.ID], arg = arg, standIn
	}
	i.params = append(i.params, arg)
}

// parameter finds name or function.name among the parameters of the function that is being called.
func (s *scope) parameter(ref reference) (value, bool) {
	if s.function == nil {
		return value{}, false
	}
	f := s.function.function
	for n := min(1, len(ref.parts)-1); n >= 0; n-- {
		for i, x := range s.function.params {
			if name := ref.parts[n]; s.same(f.SQL.Params[i].Name, name) && s.endsWith(f.Name, ref.parts[:n]) {
				return s.fields(value{Expr: x, text: name, name: name, reference: true}, ref.parts[n+1:]), true
			}
		}
	}
	return value{}, false
}

// invoke analyzes the arguments of a call, and returns the environment of the body and the call's text.
func (s *scope) invoke(f *Function, args []syntax.Expr) (*env, string) {
	name, params := strings.Join(f.Name, "."), f.SQL.Params
	args = arrange(name, syntax.MapList(params, func(p syntax.ColumnDef) builtin.Param {
		return builtin.Param{Name: p.Name, Optional: p.Default != nil}
	}), args, s.same)
	var values []value
	for _, arg := range args {
		if arg == nil {
			values = append(values, value{})
		} else {
			values = append(values, s.expand(arg)...)
		}
	}
	if len(values) > len(params) || len(values) < len(params) && params[len(values)].Default == nil {
		fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s takes %d arguments, but got %d", name, len(params), len(values))
	}
	inner := s.body(f)
	var texts []string
	for i, p := range params {
		var arg expr.Expr
		if i < len(values) && values[i].Expr != nil {
			arg, texts = values[i].Expr, append(texts, values[i].text)
		} else {
			arg = inner.defaultOf(p)
		}
		inner.function.pass(p.Name, s.castExplicitly(arg, p.Type, false))
	}
	return inner, name + "(" + strings.Join(texts, ", ") + ")"
}

func (e *env) defaultOf(p syntax.ColumnDef) expr.Expr {
	x := newEnv(e.pass, e.q).scope(oneRow(), loneClause).scalar(p.Default).Expr
	if expr.Contains[*logical.Subquery](x) {
		failAt(p.Default, badFunction+"NOT_A_VALID_DEFAULT_EXPRESSION",
			"the default of %s cannot hold a subquery", syntax.Quote(p.Name))
	}
	return x
}

func (s *scope) sqlCall(f *Function, args []syntax.Expr) value {
	if s.sparkDialect() && (s.clause == argumentClause || s.clause == orderByClause && s.input.groups == nil) {
		fail("UNSUPPORTED_SQL_UDF_USAGE", "%s cannot call a SQL function; call it in a select list first", s.clause.name)
	}
	inner, text := s.invoke(f, args)
	body := inner.scalarBody(f)
	// A volatile argument is evaluated once, as the only element of an array.
	for id, arg := range inner.function.args {
		if expr.IsVolatile(arg) && !expr.Contains[*logical.Subquery](body) {
			delete(inner.function.args, id)
			results := s.transform(s.build("array", arg), func(once *expr.Column) expr.Expr {
				return expr.Substitute(body, map[expr.ID]expr.Expr{id: once})
			})
			body = s.build("get", results, expr.Int(0))
		}
	}
	return value{Expr: expr.Substitute(body, inner.function.args), text: text}
}

func (e *env) scalarBody(f *Function) expr.Expr {
	body, s := f.SQL.Body, e.scope(oneRow(), bodyClause)
	if q, ok := body.(*syntax.Subquery); ok { // RETURN SELECT x is RETURN x.
		if p, ok := q.Query.(*syntax.Project); ok && len(p.Exprs) == 1 {
			if _, ok := p.Input.(*syntax.OneRow); ok {
				if x := e.plainItem(p.Exprs[0]); x != nil {
					return e.returned(f, x)
				}
			}
		}
	}
	x := s.expr(body).Expr
	if !isPlain(x) {
		failAt(body, badFunction+"CANNOT_CONTAIN_COMPLEX_FUNCTIONS",
			"a function's body can hold an aggregate or a window function only inside a query")
	}
	return e.returned(f, x)
}

// plainItem analyzes the only item of a SELECT without FROM, or returns nil if that needs more than an expression.
func (e *env) plainItem(n syntax.Expr) expr.Expr {
	list := e.newSelection(oneRow())
	if list.add(n); len(list.items) != 1 || !slices.ContainsFunc(list.exprs(), isPlain) || len(list.generators) > 0 {
		return nil
	}
	return list.items[0].Expr
}

func isPlain(x expr.Expr) bool {
	return !expr.Any(x, func(x expr.Expr) bool {
		switch x.(type) {
		case *expr.Aggregate, *expr.Generator, *windowCall, *groupingCall:
			return true
		}
		return false
	})
}

func (e *env) returned(f *Function, x expr.Expr) expr.Expr {
	if !f.SQL.HasReturns {
		return x
	}
	return e.castExplicitly(x, f.SQL.Returns, false)
}

func (e *env) sqlTable(f *Function, args []syntax.Expr) *relation {
	s := e.scope(oneRow(), argumentClause)
	inner, _ := s.invoke(f, args)
	r := inner.tableBody(f)
	// The arguments are computed once, in one row that the body is joined to.
	var computed []expr.Named
	for _, param := range inner.function.params {
		if c, ok := param.(*expr.Column); ok {
			arg := inner.function.args[c.ID]
			if s.clause.admit(e.at, arg); expr.IsVolatile(arg) || expr.Contains[*logical.Subquery](arg) {
				computed = append(computed, expr.Named{Column: c, Expr: arg})
				delete(inner.function.args, c.ID)
			}
		}
	}
	if r.plan = logical.Substitute(r.plan, inner.function.args); computed != nil {
		r.plan = &logical.Join{Left: &logical.Project{Input: logical.OneRow(), Items: computed}, Right: r.plan, Lateral: true}
	}
	return r.qualified(f.Name...)
}

func (e *env) tableBody(f *Function) *relation {
	r, want := e.relation(f.SQL.Query), f.SQL.ReturnColumns
	if want == nil {
		if p, ok := f.SQL.Query.(*syntax.Project); ok && !namesAll(p.Exprs) {
			fail(badFunction+"MISSING_COLUMN_NAMES_FOR_SQL_TABLE_UDF",
				"give each column of the query a name, or list the columns after RETURNS TABLE")
		}
		return r.closed()
	}
	if len(want) != len(r.columns) {
		fail(badFunction+"RETURN_COLUMN_COUNT_MISMATCH",
			"RETURNS TABLE lists %d columns, and the query has %d", len(want), len(r.columns))
	}
	items := make([]expr.Named, len(want))
	for i, c := range want {
		items[i] = expr.As(e.castExplicitly(r.columns[i].Column, c.Type, false), c.Name)
	}
	return relationOf(&logical.Project{Input: r.plan, Items: items})
}

func (e *env) checkFunction(f *Function) types.Schema {
	inner := e.body(f)
	for _, p := range f.SQL.Params {
		t := p.Type
		if holds(t, types.KindChar, types.KindVarchar) {
			failAt(p, "UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "a parameter cannot be CHAR or VARCHAR; use STRING")
		}
		if p.Default != nil {
			inner.castExplicitly(inner.defaultOf(p), t, false)
		}
		inner.function.pass(p.Name, expr.NewColumn(p.Name, t, true))
	}
	if f.SQL.Body == nil {
		return inner.tableBody(f).schema()
	}
	x := inner.scalarBody(f)
	return types.Schema{{Name: f.Name[len(f.Name)-1], Type: x.Type(), Nullable: x.Nullable()}}
}

// namesAll reports whether every item of a select list is a name, a star or has an alias.
func namesAll(list []syntax.Expr) bool {
	return !slices.ContainsFunc(list, func(n syntax.Expr) bool {
		switch n.(type) {
		case *syntax.Name, *syntax.Named, *syntax.Star:
			return false
		}
		return true
	})
}
