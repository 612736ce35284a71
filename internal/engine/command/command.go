// Package command carries out statements: it analyzes a query, and runs any
// other statement at once. There is a file for each group of commands. It is
// not offered to users and may change.
package command

import (
	"context"
	"log/slog"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Session is the state that statements read and change.
type Session struct {
	Catalog  *catalog.Session
	Settings *conf.Live
	Runtime  *job.Runtime
	Logger   *slog.Logger
	// Concealed has the values of the settings that were used as secrets, in any session that shares the Runtime.
	Concealed *conf.Concealed
}

// Query returns the circumstances of a statement that starts now.
func (s *Session) Query(ctx context.Context) *builtin.QueryContext {
	return &builtin.QueryContext{Context: ctx, Settings: s.Settings.Current(), Now: time.Now(), Database: s.Catalog.CurrentDatabase()}
}

// SQL parses a statement and executes it.
func (s *Session) SQL(ctx context.Context, text string, args catalog.Args) (Result, error) {
	return s.start(ctx, args).sql(text)
}

// Execute analyzes a query, or runs a command.
func (s *Session) Execute(ctx context.Context, statement syntax.Statement, args catalog.Args) (Result, error) {
	return s.start(ctx, args).execute(statement)
}

// execution is one statement being carried out.
type execution struct {
	*Session
	q     *builtin.QueryContext
	names *catalog.Resolver
	args  catalog.Args
	depth int // of EXECUTE IMMEDIATE
	// guesses is set during an attempt that may rest on them.
	guesses *guesses
	// inserted counts the rows that the statement's writes have committed. Copies of the execution share it.
	inserted *int64
}

func (s *Session) start(ctx context.Context, args catalog.Args) *execution {
	return &execution{Session: s, q: s.Query(ctx), names: s.Catalog.Resolver(), args: args, inserted: new(int64)}
}

func (x *execution) analyzer() *analyzer.Analyzer {
	a := x.names.Analyzer(x.q, x.args)
	if x.guesses != nil {
		a.Jobs = sureJobs{a.Jobs, x.guesses}
	}
	return a
}

func (x *execution) run(plan logical.Plan, yield func(*vector.Batch) error) error {
	return x.Runtime.Query(x.q, plan, yield)
}

func (x *execution) sql(text string) (Result, error) {
	statement, err := x.parse(text)
	if err != nil {
		return Result{}, err
	}
	return x.execute(statement)
}

func (x *execution) execute(statement syntax.Statement) (Result, error) {
	result, err := x.answer(statement)
	return result, statement.Pos().Locate(err)
}

// answer carries out the statements that give rows.
func (x *execution) answer(statement syntax.Statement) (Result, error) {
	switch s := statement.(type) {
	case *syntax.Query:
		if x.depth == 0 {
			return x.query(s.Relation)
		}
		plan, err := x.analyzer().Plan(s.Relation)
		return Result{Plan: plan}, err
	case *syntax.Explain:
		return x.explain(s)
	case *syntax.Set:
		return x.set(s)
	case *syntax.SetTimeZone:
		return x.setTimeZone(s)
	case *syntax.Describe:
		return x.describe(s)
	case *syntax.DescribeQuery:
		return x.describeQuery(s)
	case *syntax.DescribeHistory:
		return x.describeHistory(s)
	case *syntax.DescribeDetail:
		return x.describeDetail(s)
	case *syntax.Optimize:
		return x.optimize(s)
	case *syntax.Vacuum:
		return x.vacuum(s)
	case *syntax.Restore:
		return x.restore(s)
	case *syntax.Show:
		return x.show(s)
	case *syntax.Delete, *syntax.Update, *syntax.Merge:
		return x.changeRows(s)
	case *syntax.ExecuteImmediate:
		return x.executeImmediate(s)
	}
	result := nothing()
	err := x.change(statement)
	result.Affected = *x.inserted
	return result, err
}

// change carries out the statements that give no rows.
func (x *execution) change(statement syntax.Statement) error {
	switch s := statement.(type) {
	case *syntax.Reset:
		return x.reset(s)
	case *syntax.Use:
		return x.use(s)
	case *syntax.CreateDatabase:
		return x.createDatabase(s)
	case *syntax.CreateTable:
		return x.createTableGuessing(s, false)
	case *syntax.CreateView:
		return x.createView(s)
	case *syntax.CreateViewUsing:
		return x.createViewUsing(s)
	case *syntax.CreateFunction:
		return x.createFunction(s)
	case *syntax.Drop:
		return x.drop(s)
	case *syntax.Alter:
		return x.alter(s)
	case *syntax.Insert, *syntax.InsertDirectory:
		return x.guessing(func(x *execution) error { return x.insert(s) })
	case *syntax.MultiInsert:
		return x.guessing(func(x *execution) error { return x.insert(s.Inserts...) })
	case *syntax.Truncate:
		return x.truncate(s)
	case *syntax.DeclareVariable:
		return x.declare(s)
	case *syntax.SetVariable:
		return x.setVariables(s)
	case *syntax.Cache:
		return x.cache(s)
	case *syntax.Uncache:
		return x.uncache(s)
	case *syntax.ClearCache:
		return x.resetCaches(false)
	case *syntax.Refresh:
		return x.refresh(s)
	case *syntax.Analyze:
		return x.analyze(s)
	}
	return unsupported("this statement")
}

func (x *execution) drop(s *syntax.Drop) error {
	switch s.Kind {
	case syntax.DatabaseObject:
		return x.Catalog.Freeing(x.q.Context, func() error { return x.dropDatabase(s) })
	case syntax.FunctionObject:
		return x.dropFunction(s)
	case syntax.VariableObject:
		return x.dropVariable(s)
	default:
		return x.dropTable(s)
	}
}

func unsupported(what string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported", what)
}
