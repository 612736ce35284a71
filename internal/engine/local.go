package engine

import (
	"context"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// local is the [Backend] that plans and runs in this process. Each statement and
// action starts by reading what other processes have changed in the warehouse.
type local struct{ session command.Session }

func (*local) Expression(text string, options parser.Options) (syntax.Expr, error) {
	return parser.Expression(text, options)
}

// Table keeps the temporary views and the current database as they are now, and looks nothing else up.
func (l *local) Table(table *syntax.Table) syntax.Relation {
	input := &syntax.Resolved{At: table.At, Payload: &pinned{table, l.session.Catalog.Resolver()}}
	return &syntax.Alias{At: table.At, Input: input, Name: table.Name.Parts[len(table.Name.Parts)-1]}
}

// pinned is a table's name, with the temporary views among which it is looked up.
type pinned struct {
	table *syntax.Table
	names *catalog.Resolver
}

func (p *pinned) String() string { return "the table " + p.table.Name.String() }

func (p *pinned) Plan(q *builtin.QueryContext, _ []logical.Plan) (logical.Plan, error) {
	then := *q
	then.Database = p.names.Database()
	return p.names.Fresh().Analyzer(&then, Args{}).Plan(p.table)
}

func (l *local) SQL(ctx context.Context, text string, args Args) (Result, error) {
	if err := l.session.Catalog.Refresh(); err != nil {
		return Result{}, err
	}
	result, err := l.session.SQL(ctx, text, args)
	return resultOf(result), err
}

func (l *local) Execute(ctx context.Context, statement syntax.Statement) (Result, error) {
	if err := l.session.Catalog.Refresh(); err != nil {
		return Result{}, err
	}
	result, err := l.session.Execute(ctx, statement, Args{})
	return resultOf(result), err
}

func (l *local) DropTempView(_ context.Context, name string, global bool) (found bool, err error) {
	view := catalog.Name{Object: catalog.Fold(l.session.Settings.Current(), name)}
	if global {
		view.Database = catalog.GlobalTemp
	}
	err = l.session.Catalog.UpdateTable(view, func(old *catalog.Table) (*catalog.Table, error) {
		found = old != nil
		return nil, nil
	})
	return found, err
}

func resultOf(r command.Result) Result {
	if r.Draft != nil {
		return Result{Relation: &syntax.Resolved{Payload: r.Draft}}
	}
	return Result{Relation: analyzer.RelationOf(r.Plan), Layout: r.Layout, Affected: r.Affected}
}

// plan starts an action: it returns r's analyzed plan.
func (l *local) plan(ctx context.Context, r syntax.Relation) (logical.Plan, error) {
	if err := l.session.Catalog.Refresh(); err != nil {
		return nil, err
	}
	return l.session.Plan(ctx, r)
}

func (l *local) Analyze(ctx context.Context, r syntax.Relation) (syntax.Relation, types.Schema, error) {
	plan, err := l.plan(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	return analyzer.RelationOf(plan), logical.Schema(plan), nil
}

func (l *local) Run(
	ctx context.Context, r syntax.Relation, start func(types.Schema) error, yield func(*vector.Batch) error,
) error {
	if err := l.session.Catalog.Refresh(); err != nil {
		return err
	}
	return l.session.Run(ctx, r, start, yield)
}

func (l *local) Explain(ctx context.Context, r syntax.Relation, mode string) (string, error) {
	plan, err := l.plan(ctx, r)
	if err != nil {
		return "", err
	}
	return l.session.Explain(l.session.Query(ctx), plan, mode)
}

func (l *local) IsStreaming(ctx context.Context, r syntax.Relation) (bool, error) {
	plan, err := l.plan(ctx, r)
	return err == nil && logical.IsStreaming(plan), err
}

func (l *local) OpenStream(ctx context.Context, r syntax.Relation, spec microbatch.Spec) (StreamRun, error) {
	plan, err := l.plan(ctx, r)
	if err != nil {
		return nil, err
	}
	return microbatch.Open(ctx, &l.session, plan, spec)
}

func (*local) CheckGoCode(string) error { return nil }

func (*local) CheckMixing() error { return nil }

func (l *local) Settings() *conf.Live { return l.session.Settings }

func (*local) NewSession(state command.Session) Backend { return &local{state} }

func (*local) Connection(state command.Session) Backend { return &local{state} }

// Close has nothing to do: a job frees what it holds when its context ends.
func (*local) Close() error { return nil }
