package catalog

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// expand analyzes a view's query as things stand now, and fits its columns to the view's.
func (r *Resolver) expand(q *builtin.QueryContext, t *Table) (*analyzer.Relation, error) {
	if most := conf.MaxViewDepth.Get(q.Settings); len(r.chain) >= most {
		return nil, types.Errorf("VIEW_EXCEED_MAX_NESTED_DEPTH",
			"the view %s lies more than %d views deep; %s sets that limit", t.Name, most, conf.MaxViewDepth.Name)
	}
	inner := &Resolver{session: r.session, own: r.own, within: t, chain: append(slices.Clip(r.chain), t.Name)}
	inner.found = r.known()
	asDefined := *q
	asDefined.Settings, asDefined.Database = t.View.Settings.WithAccessOf(q.Settings), t.View.Database
	analysis := inner.Analyzer(&asDefined, t.View.Args)
	plan, schema, err := analysis.Describe(t.View.Query)
	r.Used.inputs = append(r.Used.inputs, inner.Used.inputs...)
	if err == nil && t.View.Mode != SchemaEvolution {
		plan, schema, err = fit(t, plan, schema)
	}
	if err != nil {
		return nil, err
	}
	if t.View.Mode == SchemaEvolution || t.View.Mode == SchemaTypeEvolution {
		r.evolve(t, schema)
	}
	return &analyzer.Relation{Name: t.Name.Parts(), Plan: plan, Cost: &analysis.Cost, Declared: schema}, nil
}

// fit picks the view's columns by name from those of its query.
func fit(t *Table, plan logical.Plan, found types.Schema) (logical.Plan, types.Schema, error) {
	view, output := t.View, plan.Output()
	now, then := places(view.Settings, found.Names()), places(view.Settings, view.QueryColumns)
	project, schema := &logical.Project{Input: plan}, t.Schema()
	for i, name := range view.QueryColumns {
		key := Fold(view.Settings, name)
		if len(now[key]) != len(then[key]) {
			return nil, nil, types.Errorf("INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
				"the query of the view %s had %d column(s) named %s and now has %d; create the view again",
				t.Name, len(then[key]), syntax.Quote(name), len(now[key]))
		}
		at := now[key][slices.Index(then[key], i)]
		var value expr.Expr = output[at]
		if view.Mode == SchemaTypeEvolution {
			schema[i].Type = found[at].Type
		} else if want := cast.WithoutLengths(schema[i].Type); cast.Nullable(want) != cast.Nullable(value.Type()) {
			var err error
			if value, err = convert(t, output[at], cast.Nullable(want)); err != nil {
				return nil, nil, err
			}
		}
		schema[i].Nullable = value.Nullable()
		project.Items = append(project.Items, expr.As(value, schema[i].Name))
	}
	return project, schema, nil
}

func places(s conf.Settings, names []string) map[string][]int {
	at := make(map[string][]int, len(names))
	for i, name := range names {
		key := Fold(s, name)
		at[key] = append(at[key], i)
	}
	return at
}

// convert casts a column whose type has changed since the view was defined.
func convert(t *Table, column *expr.Column, want types.DataType) (expr.Expr, error) {
	if t.View.Mode == SchemaBinding && !cast.IsLossless(column.T, want) {
		return nil, types.Errorf("CANNOT_UP_CAST_DATATYPE",
			"the view %s has %s as %s, but its query now gives %s; create the view again",
			t.Name, syntax.Quote(column.Name), want.SQL(), column.T.SQL())
	}
	return cast.InMode(column, want, cast.ANSI, t.View.Settings, types.Position{})
}

// evolve records the columns that a view has turned out to have, for DESCRIBE.
func (r *Resolver) evolve(t *Table, schema types.Schema) {
	if slices.Equal(t.Schema(), schema) {
		return
	}
	// It fails only if the database has been dropped meanwhile.
	_ = r.session.UpdateTable(t.Name, func(old *Table) (*Table, error) {
		if old != t {
			return old, nil
		}
		evolved := t.Copy()
		evolved.Columns = ColumnsOf(schema)
		if view := *t.View; view.Mode == SchemaEvolution {
			view.QueryColumns, evolved.View = schema.Names(), &view
		}
		return evolved, nil
	})
}
