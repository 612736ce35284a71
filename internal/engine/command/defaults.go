package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// constant evaluates an expression that reads no column and holds no subquery.
func (x *execution) constant(e syntax.Expr) (*vector.Vector, error) {
	bound, err := x.analyzer().Expr(e)
	if err != nil {
		return nil, err
	}
	return eval.Constant(x.q.Context, bound)
}

// store casts a value by ANSI rules to a declared type, CHAR and VARCHAR included.
func (x *execution) store(value *vector.Vector, t types.DataType, name string) (*vector.Vector, error) {
	e, err := cast.InMode(&expr.Literal{Value: value}, cast.Nullable(cast.WithoutLengths(t)), cast.ANSI, x.q.Settings, types.Position{})
	if err != nil {
		return nil, err
	}
	if e, err = cast.Assign(e, cast.Nullable(t), name, x.q.Settings, types.Position{}); err != nil {
		return nil, err
	}
	return eval.Constant(x.q.Context, e)
}

// literal puts a value into a syntax tree.
type literal struct{ value *vector.Vector }

func literalOf(value *vector.Vector) syntax.Expr { return &syntax.Opaque{Payload: literal{value}} }

func (literal) String() string { return "a constant" }

func (l literal) Bind(c *builtin.Call) (expr.Expr, error) {
	if l.value.IsNull(0) && l.value.Type != types.NullType {
		c.Text = "CAST(NULL AS " + l.value.Type.SQL() + ")"
	}
	return &expr.Literal{Value: l.value}, nil
}

func hasSubquery(e syntax.Expr) bool {
	for part := range syntax.Walk(e) {
		switch part.(type) {
		case *syntax.Subquery, *syntax.Exists, *syntax.InSubquery:
			return true
		}
	}
	return false
}

func badDefault(subclass, name, reason string) error {
	return types.Errorf("INVALID_DEFAULT_VALUE."+subclass, "the DEFAULT of %s %s", syntax.Quote(name), reason)
}

// defaultValue evaluates a column's default, which is NULL if it has none.
func (x *execution) defaultValue(c catalog.Column) (*vector.Vector, error) {
	want := cast.WithoutLengths(c.Type)
	if c.Default == nil {
		return vector.Null(want), nil
	}
	if hasSubquery(c.Default) {
		return nil, badDefault("SUBQUERY_EXPRESSION", c.Name, "cannot hold a subquery")
	}
	names := x.names.Fresh()
	e, err := names.Analyzer(x.q, x.args).Expr(c.Default)
	switch {
	case err != nil:
		return nil, types.Errorf("INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION",
			"the DEFAULT of %s is not valid: %w", syntax.Quote(c.Name), err)
	case names.Used.Variables != nil || names.Used.Functions != nil:
		return nil, badDefault("UNRESOLVED_EXPRESSION", c.Name, "can use only literals and built-in functions")
	case !expr.IsConstant(e):
		return nil, badDefault("NOT_CONSTANT", c.Name, "must be a constant")
	}
	value, err := eval.Constant(x.q.Context, e)
	if err != nil {
		return nil, err
	}
	exact := func(t types.DataType) bool { return t.IsNested() || t == types.BooleanType }
	if cast.IsLossless(cast.Nullable(value.Type), want) || !exact(value.Type) && !exact(want) {
		if stored, err := x.store(value, c.Type, c.Name); err == nil || types.HasClass(err, "EXCEED_LIMIT_LENGTH") {
			return stored, err
		}
	}
	return nil, badDefault("DATA_TYPE", c.Name, "is "+c.DefaultText+", which does not fit "+c.Type.SQL())
}

// planWithDefaults analyzes a query in which the word DEFAULT may stand for a value. A column of that name wins.
func (x *execution) planWithDefaults(
	query syntax.Relation, value func(place int) (syntax.Expr, error),
) (logical.Plan, error) {
	plan, err := x.analyzer().Plan(query)
	if err == nil {
		return plan, nil
	}
	filler := &defaultFiller{value: value}
	switch query = filler.relation(query); {
	case !filler.found:
		return nil, err
	case filler.err != nil:
		return nil, filler.err
	}
	return x.analyzer().Plan(query)
}

// defaultFiller replaces the word DEFAULT, where it is a whole item of VALUES
// or of the select list, by what value gives for its place.
type defaultFiller struct {
	value func(place int) (syntax.Expr, error)
	found bool
	err   error
}

func (f *defaultFiller) relation(r syntax.Relation) syntax.Relation {
	switch r := r.(type) {
	case *syntax.Values:
		c := *r
		c.Rows = slices.Clone(r.Rows)
		for i, row := range c.Rows {
			c.Rows[i] = f.row(row)
		}
		return &c
	case *syntax.Project:
		c := *r
		c.Exprs = f.row(r.Exprs)
		return &c
	case *syntax.Alias:
		c := *r
		c.Input = f.relation(r.Input)
		return &c
	case *syntax.With:
		c := *r
		c.Input = f.relation(r.Input)
		return &c
	case *syntax.Limit:
		c := *r
		c.Input = f.relation(r.Input)
		return &c
	case *syntax.Sort:
		c := *r
		c.Input = f.relation(r.Input)
		return &c
	}
	return r
}

func (f *defaultFiller) row(items []syntax.Expr) []syntax.Expr {
	items = slices.Clone(items)
	for i, item := range items {
		if named, ok := item.(*syntax.Named); ok {
			item = named.Expr
		}
		if _, isStar := item.(*syntax.Star); isStar || f.err != nil {
			break // the places of further items are not known
		}
		if analyzer.IsDefault(item) {
			f.found = true
			items[i], f.err = f.value(i)
			continue
		}
		for part := range syntax.Walk(item) {
			if analyzer.IsDefault(part) {
				f.found = true
				f.err = part.Pos().Locate(types.Errorf("DEFAULT_PLACEMENT_INVALID",
					"DEFAULT must stand alone, not inside an expression"))
			}
		}
	}
	return items
}

// omitted returns the value of a column that an INSERT leaves out.
func (x *execution) omitted(t *catalog.Table, c catalog.Column) (*vector.Vector, error) {
	if c.Default == nil && !conf.NullsForMissingDefaults.Get(x.q.Settings) {
		return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA",
			"the column %s of %s has no value and no DEFAULT", syntax.Quote(c.Name), t.Name)
	}
	return x.defaultValue(c)
}
