package job

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// Secrets returns the filter for what the caller is shown of analyzed plans: it hides their secrets, and those of
// their statement. The plans have what that statement's text does not: views, functions, variables and DataFrame calls.
func Secrets(q *builtin.QueryContext, plans ...logical.Plan) *secret.Filter {
	return search(q, plans, false)
}

// search with arguments is for events, which others than the caller read, and hides every bound argument too.
func search(q *builtin.QueryContext, plans []logical.Plan, arguments bool) *secret.Filter {
	s := secretSearch{filter: new(secret.Filter), settings: q.Settings, arguments: arguments, seen: map[logical.Plan]bool{}}
	for _, key := range q.Settings.Keys() {
		if value := q.Settings.Text(key); secret.IsName(key) && secret.IsWorthHiding(value) {
			s.ofSettings = append(s.ofSettings, value)
		}
	}
	for _, p := range plans {
		s.plan(p)
	}
	statement := trace.StatementOf(q.Context)
	if statement != nil {
		statement.AddSecrets(s.filter)
		if arguments {
			statement.AddArguments(s.filter)
		}
	}
	if s.filter.IsEmpty() {
		return s.filter
	}
	s.filter.Allow("0 1 " + strconv.Itoa(conf.ShufflePartitions.Get(q.Settings))) // Operators print these of themselves.
	for _, l := range s.open {
		s.filter.Allow(l.String())
	}
	if statement != nil {
		s.filter.Allow(statement.Shown())
	}
	return s.filter
}

// secretSearch applies the rule of package secret to analyzed plans.
type secretSearch struct {
	filter     *secret.Filter
	settings   conf.Settings
	ofSettings []string // the values of secret settings
	arguments  bool
	seen       map[logical.Plan]bool
	open       []*expr.Literal // those that are no secret
}

func (s *secretSearch) plan(root logical.Plan) {
	logical.Walk(root, func(p logical.Plan) bool {
		if s.seen[p] {
			return false
		}
		s.seen[p] = true
		if project, ok := p.(*logical.Project); ok {
			for _, item := range project.Items {
				s.expr(item.Expr, secret.IsName(item.Column.Name) && !expr.Contains[*expr.Column](item.Expr))
			}
			return true
		}
		if len(p.Children()) == 0 {
			for _, column := range p.Output() {
				s.name(column.Name)
			}
		}
		for _, e := range logical.Exprs(p) {
			s.expr(e, false)
		}
		return true
	})
}

// name looks inside the name of a stored column, which may have been made from an expression.
func (s *secretSearch) name(name string) {
	for _, part := range secret.InValue(name) {
		s.filter.Add(name[part.From:part.To])
	}
}

func (s *secretSearch) expr(e expr.Expr, isSecret bool) {
	if e == nil {
		return
	}
	key, compares := -1, false
	switch e := e.(type) {
	case *expr.Literal:
		s.literal(e, isSecret)
	case *logical.Subquery:
		s.plan(e.Plan)
	case *expr.Compare, *expr.In:
		compares = true
	case *expr.Call:
		compares = e.Type() == types.BooleanType
		if index, ok := secret.KeyArgument(e.Fn.Name); ok {
			key = index
		}
	}
	children := e.Children()
	compares = compares && slices.ContainsFunc(children, readsSecret)
	for i, child := range children {
		s.expr(child, isSecret || i == key || compares && !readsSecret(child) && !isCount(child))
	}
}

func (s *secretSearch) literal(l *expr.Literal, isSecret bool) {
	if l.Type().IsString() && !l.Value.IsNull(0) {
		s.name(l.Value.Str(0))
		isSecret = isSecret || slices.Contains(s.ofSettings, l.Value.Str(0))
	}
	if isSecret || l.IsArgument && s.arguments {
		AddValue(s.filter, l.Value, s.settings)
	} else {
		s.open = append(s.open, l)
	}
}

func readsSecret(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Column:
		return secret.IsName(e.Name)
	case *expr.Call:
		return e.Type() != types.BooleanType && slices.ContainsFunc(e.Args, readsSecret)
	}
	return false
}

// isCount reports whether e is a short whole number, or a cast of one.
func isCount(e expr.Expr) bool {
	if call, ok := e.(*expr.Call); ok && call.Fn.Name == "cast" {
		return isCount(call.Args[0])
	}
	l, ok := e.(*expr.Literal)
	return ok && l.Type().IsIntegral() && secret.IsCount(l.String())
}

// AddValue makes a filter hide each string, number and time in a flat vector.
func AddValue(filter *secret.Filter, v *vector.Vector, settings conf.Settings) {
	if v.Type.IsNested() {
		for _, kid := range v.Kids {
			AddValue(filter, kid, settings)
		}
		return
	}
	for i := range v.Len {
		if v.Type != types.BooleanType && !v.IsNull(i) {
			filter.Add(cast.Text(v, i, cast.AsString, settings))
		}
	}
}
