package analyzer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (s *scope) call(n *syntax.Call) value {
	parts := s.objectName(n.Name)
	name := strings.ToLower(strings.Join(parts, "."))
	if len(parts) > 3 {
		fail("IDENTIFIER_TOO_MANY_NAME_PARTS",
			"a function's name has at most three parts, and %s has %d", syntax.Quote(parts...), len(parts))
	}
	f, defined := s.findFunction(parts)
	if own, ok := n.Function.(GoFunction); ok {
		f, defined = own.Func, nil
	}
	switch {
	case defined != nil && defined.SQL.Body != nil:
		requireClauses(n, name, &builtin.Func{})
		return s.sqlCall(defined, n.Args)
	case defined != nil && !defined.Temporary:
		fail("NOT_A_SCALAR_FUNCTION", "%s returns a table, so it belongs in FROM", syntax.Quote(parts...))
	case f == nil:
		known := append(builtin.Names(), s.Catalog.FunctionNames(s.q)...)
		fail("UNRESOLVED_ROUTINE", "there is no scalar function named %s%s",
			syntax.Quote(parts...), suggest.Phrase(suggest.Near(parts[len(parts)-1], known)))
	}
	requireClauses(n, name, f)
	inner := *s
	inner.inAggregate = s.inAggregate || f.Kind == builtin.Aggregate && n.Over == nil
	inner.inWindow = s.inWindow || n.Over != nil
	c := inner.newCall(name, inner.arguments(f, name, s.countedArgs(n, name)))
	c.Distinct, c.IgnoreNulls, c.OverWindow = n.Distinct, n.Nulls == syntax.IgnoreNulls, n.Over != nil
	for _, key := range n.WithinGroup {
		v := inner.expr(key.Expr)
		c.WithinGroup, c.OrderTexts = append(c.WithinGroup, sortKey(v, key)), append(c.OrderTexts, v.text)
	}
	operands := slices.DeleteFunc(slices.Concat(c.Args, expr.KeyExprs(c.WithinGroup)), func(x expr.Expr) bool { return x == nil })
	if f.Kind == builtin.Aggregate || f.Kind == builtin.Window {
		s.refuseLambdaParameters(operands)
	}
	v := bind(f, c)
	switch f.Kind {
	case builtin.Aggregate:
		return inner.aggregateCall(n, name, v, operands)
	case builtin.Window:
		if n.Over == nil {
			fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "%s needs an OVER clause", name)
		}
		return inner.over(n, name, v, operands)
	case builtin.Generator:
		if f.NotInSelect && s.clause != argumentClause {
			fail("UNRESOLVED_ROUTINE", "%s is a table function, which belongs in FROM", name)
		}
		s.admitGenerator(n, name)
	case builtin.Scalar:
		if n.Row {
			v.text = namedStructText(c)
		} else if field := fileFields[f.Name]; field != "" {
			v.Expr = s.fileField(field, v.Expr)
		}
	}
	return v
}

// namedStructText is how Spark prints (a, b), as opposed to struct(a, b).
func namedStructText(c *builtin.Call) string {
	parts := make([]string, len(c.Args))
	for i, name := range c.Names {
		parts[i] = cmp.Or(name, "col"+strconv.Itoa(i+1)) + ", " + c.Texts[i]
	}
	return "named_struct(" + strings.Join(parts, ", ") + ")"
}

// findFunction returns a function that is built in or written in Go, or else one that is written in SQL.
func (e *env) findFunction(parts []string) (*builtin.Func, *Function) {
	defined := must(e.Catalog.Function(e.q, parts))
	if len(parts) == 1 && (defined == nil || !defined.Temporary) {
		if f := builtin.Lookup(strings.ToLower(parts[0])); f != nil {
			return f, nil
		}
	}
	if defined != nil && defined.Go != nil {
		return defined.Go, nil
	}
	return nil, defined
}

func requireClauses(n *syntax.Call, name string, f *builtin.Func) {
	refuse := func(clause string) {
		fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "the function %s does not take %s", name, clause)
	}
	switch {
	case n.Distinct && f.Kind != builtin.Aggregate:
		refuse("DISTINCT")
	case n.Filter != nil && f.Kind != builtin.Aggregate:
		refuse("FILTER")
	case n.Nulls == syntax.IgnoreNulls && f.Takes&builtin.IgnoreNulls == 0:
		refuse("IGNORE NULLS")
	case n.WithinGroup != nil && f.Takes&builtin.WithinGroup == 0:
		refuse("WITHIN GROUP")
	case n.Over != nil && f.Kind != builtin.Aggregate && f.Kind != builtin.Window:
		fail("UNSUPPORTED_EXPR_FOR_WINDOW",
			"%s is neither an aggregate nor a window function, so it takes no OVER clause", name)
	}
}

func (e *env) newCall(name string, args []value) *builtin.Call {
	return &builtin.Call{
		QueryContext: e.q, Name: name, Args: exprsOf(args), Texts: textsOf(args), Pos: e.at.Pos(),
		Spend: e.budget.Spend,
		Names: syntax.MapList(args, func(v value) string { return cmp.Or(v.name, v.key) }),
	}
}

func bind(f *builtin.Func, c *builtin.Call) value {
	given := slices.Clone(c.Args)
	x := must(f.Resolve(c))
	for i, arg := range given {
		if _, ok := arg.(*builtin.OpenLambda); !ok {
			continue
		}
		if !slices.ContainsFunc(c.Args, func(x expr.Expr) bool { _, ok := x.(*expr.Lambda); return ok }) || expr.Contains[*builtin.OpenLambda](x) {
			fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "%s takes no lambda as argument %d", c.Name, i+1)
		}
		if expr.Contains[*logical.Subquery](x) {
			fail(unsupportedSubquery+"HIGHER_ORDER_FUNCTION", "a call of %s with a lambda cannot hold a subquery", c.Name)
		}
	}
	return value{Expr: x, text: c.Text}
}

// arguments analyzes those of a call, in the order of the parameters. One that is skipped has no Expr.
func (s *scope) arguments(f *builtin.Func, name string, args []syntax.Expr) []value {
	if slices.ContainsFunc(args, isNamedArg) {
		if f.Takes&builtin.NamedArguments == 0 {
			fail("NAMED_PARAMETERS_NOT_SUPPORTED", "the function %s takes no named arguments", name)
		}
		args = arrange(name, f.Parameters(), args, func(a, b string) bool { return a == b })
	}
	var values []value
	for _, arg := range args {
		switch arg := arg.(type) {
		case nil:
			values = append(values, value{})
		case *syntax.Lambda:
			values = append(values, s.lambdaArgument(arg))
		default:
			values = append(values, s.expand(arg)...)
		}
	}
	return values
}

// countedArgs returns the arguments of n, with count(*) read as count(1).
func (s *scope) countedArgs(n *syntax.Call, name string) []syntax.Expr {
	if name != "count" || len(n.Args) != 1 {
		return n.Args
	}
	switch star, ok := n.Args[0].(*syntax.Star); {
	case !ok || star.Except != nil || star.Pattern != "":
	case star.Qualifier == nil && !n.Distinct:
		return []syntax.Expr{&syntax.Literal{At: star.At, Kind: syntax.IntegerLiteral, Text: "1"}}
	case len(star.Qualifier) == 1 && len(s.ofTable(s.input, star.Qualifier)) > 0 && !conf.CountOfTableStar.Get(s.q.Settings):
		fail("INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT",
			"write count(*), or list the columns of %s", syntax.Quote(star.Qualifier...))
	}
	return n.Args
}

func isNamedArg(n syntax.Expr) bool { _, ok := n.(*syntax.NamedArg); return ok }

// arrange puts named arguments at the places of their parameters, with nil for an optional one that they skip.
func arrange(function string, params []builtin.Param, args []syntax.Expr, same func(a, b string) bool) []syntax.Expr {
	positional := slices.IndexFunc(args, isNamedArg)
	if positional < 0 {
		return args
	}
	placed := slices.Clone(args[:positional])
	for _, arg := range args[positional:] {
		named, ok := arg.(*syntax.NamedArg)
		if !ok {
			failAt(arg, "UNEXPECTED_POSITIONAL_ARGUMENT",
				"in a call of %s, an argument without a name follows one with a name", function)
		}
		i := slices.IndexFunc(params, func(p builtin.Param) bool { return same(p.Name, named.Name) })
		if i < 0 {
			failAt(arg, "UNRECOGNIZED_PARAMETER_NAME", "%s has no parameter %s%s", function, syntax.Quote(named.Name),
				suggest.Phrase(suggest.Closest(named.Name, syntax.MapList(params, func(p builtin.Param) string { return p.Name }))))
		}
		for len(placed) <= i {
			placed = append(placed, nil)
		}
		if placed[i] != nil {
			subclass := "DOUBLE_NAMED_ARGUMENT_REFERENCE"
			if i < positional {
				subclass = "BOTH_POSITIONAL_AND_NAMED"
			}
			failAt(arg, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT."+subclass,
				"the parameter %s of %s is given twice", syntax.Quote(named.Name), function)
		}
		placed[i] = named.Value
	}
	for i, p := range params {
		if !p.Optional && (i >= len(placed) || placed[i] == nil) {
			fail("REQUIRED_PARAMETER_NOT_FOUND", "%s needs a value for its parameter %s", function, syntax.Quote(p.Name))
		}
	}
	return placed
}

// aggregateCall applies DISTINCT, FILTER and OVER to a bound aggregate.
func (s *scope) aggregateCall(n *syntax.Call, name string, v value, operands []expr.Expr) value {
	if n.Distinct && !strings.Contains(v.text, "(DISTINCT ") {
		v.text = strings.Replace(v.text, "(", "(DISTINCT ", 1)
	}
	if n.Over != nil {
		return s.over(n, name, v, operands)
	}
	for _, x := range operands {
		switch {
		case expr.Contains[*windowCall](x):
			fail("WINDOW_FUNCTION_IN_AGGREGATE", "an aggregate cannot hold a window function; compute that in a subquery")
		case expr.Contains[*expr.Aggregate](x):
			fail("NESTED_AGGREGATE_FUNCTION", "an aggregate cannot hold another; compute the inner one in a subquery")
		case expr.Contains[*groupingCall](x):
			refuseGroupingCall(n)
		case expr.IsVolatile(x):
			fail("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION",
				"the arguments of %s must be deterministic; compute them in a subquery", name)
		}
	}
	if reads := expr.Free(operands...); s.function != nil && len(reads) > 0 && s.function.ownsAll(reads) {
		fail(badFunction+"CANNOT_CONTAIN_COMPLEX_FUNCTIONS", "%s aggregates nothing but the function's parameters", v.text)
	}
	v.Expr = mapAggregates(v.Expr, func(a expr.Aggregate) expr.Expr {
		a.Distinct = a.Distinct || n.Distinct
		return &a
	})
	if n.Filter != nil {
		condition := s.aggregateFilter(n.Filter)
		v.Expr, v.text = filtered(v.Expr, condition.Expr), v.text+" FILTER (WHERE "+condition.text+")"
	}
	return s.outerAggregate(v)
}

func (s *scope) aggregateFilter(n syntax.Expr) value {
	const class = "INVALID_AGGREGATE_FILTER."
	v := s.expr(n)
	switch {
	case expr.IsVolatile(v.Expr):
		failAt(n, class+"NON_DETERMINISTIC", "an aggregate's FILTER must be deterministic")
	case v.Type() != types.BooleanType:
		failAt(n, class+"NOT_BOOLEAN", "an aggregate's FILTER must be BOOLEAN, and %s is %s", v.text, v.Type().SQL())
	case expr.Contains[*expr.Aggregate](v.Expr):
		failAt(n, class+"CONTAINS_AGGREGATE", "an aggregate's FILTER cannot hold an aggregate")
	case expr.Contains[*windowCall](v.Expr):
		failAt(n, class+"CONTAINS_WINDOW_FUNCTION", "an aggregate's FILTER cannot hold a window function")
	}
	return v
}

// mapAggregates replaces each aggregate in x by f of a copy of it.
func mapAggregates(x expr.Expr, f func(expr.Aggregate) expr.Expr) expr.Expr {
	if a, ok := x.(*expr.Aggregate); ok {
		return f(*a)
	}
	return expr.MapChildren(x, func(child expr.Expr) expr.Expr { return mapAggregates(child, f) })
}

// filtered makes the aggregates in x see only the rows that pass a condition.
func filtered(x, condition expr.Expr) expr.Expr {
	return mapAggregates(x, func(a expr.Aggregate) expr.Expr {
		a.Filter = expr.AllOf(condition, a.Filter)
		return &a
	})
}
