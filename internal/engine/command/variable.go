package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// variableNames returns the keys of variables, each written as v, session.v or system.session.v.
func (x *execution) variableNames(names ...syntax.ObjectName) ([]string, error) {
	keys := make([]string, len(names))
	for i, n := range names {
		parts, err := x.analyzer().Name(n)
		if err != nil {
			return nil, err
		}
		last := len(parts) - 1
		if q := strings.ToLower(strings.Join(parts[:last], ".")); q != "" && q != "session" && q != "system.session" {
			return nil, n.Pos().Locate(unresolvedVariable(parts...))
		}
		keys[i] = strings.ToLower(parts[last])
	}
	return keys, nil
}

func unresolvedVariable(parts ...string) error {
	return types.Errorf("UNRESOLVED_VARIABLE", "there is no variable named %s", syntax.Quote(parts...))
}

func (x *execution) declare(s *syntax.DeclareVariable) error {
	names, err := x.variableNames(s.Names...)
	if err != nil {
		return err
	}
	if name, ok := x.repeated(names); ok {
		return types.Errorf("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE",
			"the variable %s is declared twice", syntax.Quote(name))
	}
	value := vector.Null(types.NullType)
	if s.Default != nil {
		if hasSubquery(s.Default) {
			return badDefault("SUBQUERY_EXPRESSION", names[0], "cannot hold a subquery")
		}
		if value, err = x.constant(s.Default); err != nil {
			return err
		}
	}
	v := catalog.Variable{Type: value.Type, Default: s.Default}
	if s.HasType {
		v.Type = s.Type
		if value, err = x.store(value, v.Type, names[0]); err != nil {
			return err
		}
	}
	v.Value = &expr.Literal{Value: value}
	return x.Catalog.UpdateVariables(func(variables map[string]catalog.Variable) error {
		for _, name := range names {
			if _, exists := variables[name]; exists && !s.Replace {
				return types.Errorf("VARIABLE_ALREADY_EXISTS", "the variable %s exists already", syntax.Quote(name))
			}
			variables[name] = v
		}
		return nil
	})
}

func (x *execution) dropVariable(s *syntax.Drop) error {
	names, err := x.variableNames(s.Name)
	if err != nil {
		return err
	}
	return x.Catalog.UpdateVariables(func(variables map[string]catalog.Variable) error {
		if _, exists := variables[names[0]]; !exists && !s.IfExists {
			return types.Errorf("VARIABLE_NOT_FOUND", "there is no variable named %s", syntax.Quote(names[0]))
		}
		delete(variables, names[0])
		return nil
	})
}

// assignment is the variables that a statement sets.
type assignment struct {
	names     []string
	variables []catalog.Variable
}

func (x *execution) assignment(targets []syntax.ObjectName) (a assignment, err error) {
	if a.names, err = x.variableNames(targets...); err != nil {
		return a, err
	}
	for i, name := range a.names {
		v, ok := x.Catalog.Variable(name)
		if !ok {
			return a, targets[i].Pos().Locate(unresolvedVariable(name))
		}
		if slices.Index(a.names, name) < i {
			return a, types.Errorf("DUPLICATE_ASSIGNMENTS", "the variable %s is set twice", syntax.Quote(name))
		}
		a.variables = append(a.variables, v)
	}
	return a, nil
}

func (a assignment) mismatch(values int) error {
	return types.Errorf("ASSIGNMENT_ARITY_MISMATCH", "%d variable(s) cannot take %d value(s)", len(a.names), values)
}

func (x *execution) setVariables(s *syntax.SetVariable) error {
	a, err := x.assignment(s.Names)
	if err != nil {
		return err
	}
	query := s.Query
	if query == nil {
		// Each value is named for its variable, so a later one reads it as a lateral alias.
		values := &syntax.Project{At: s.At, Input: &syntax.OneRow{}}
		for i, value := range s.Values {
			values.Exprs = append(values.Exprs, &syntax.Named{At: s.At, Expr: value, Names: a.names[i : i+1]})
		}
		query = values
	}
	plan, err := x.planWithDefaults(query, func(place int) (syntax.Expr, error) {
		if place >= len(a.variables) {
			return nil, a.mismatch(place + 1)
		}
		if v := a.variables[place]; v.Default != nil {
			return v.Default, nil
		}
		return &syntax.Literal{Kind: syntax.NullLiteral}, nil
	})
	if err != nil {
		return err
	}
	return x.assign(a, plan)
}

// assign sets variables to the only row of a query, or to NULL if it has none.
func (x *execution) assign(a assignment, query logical.Plan) error {
	if n := len(query.Output()); n != len(a.names) {
		return a.mismatch(n)
	}
	row, err := x.onlyRow(query)
	if err != nil {
		return err
	}
	for i, value := range row {
		if value, err = x.store(value, a.variables[i].Type, a.names[i]); err != nil {
			return err
		}
		a.variables[i].Value = &expr.Literal{Value: value}
	}
	return x.Catalog.UpdateVariables(func(variables map[string]catalog.Variable) error {
		for i, name := range a.names {
			variables[name] = a.variables[i]
		}
		return nil
	})
}

// onlyRow runs a query that gives at most one row. With none, each value is NULL.
func (x *execution) onlyRow(query logical.Plan) ([]*vector.Vector, error) {
	rows := vector.NewBatch(expr.Types(query.Output()))
	err := x.run(query, func(b *vector.Batch) error {
		if rows.Len+b.Rows() > 1 {
			return types.Errorf("ROW_SUBQUERY_TOO_MANY_ROWS",
				"the query gives more than one row, and variables take only one")
		}
		rows.Append(b)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if rows.Len == 0 {
		for _, column := range rows.Cols {
			column.AppendNull()
		}
	}
	return rows.Cols, nil
}
