// Package engine is the state behind a Session, and the lazy relation behind a
// DataFrame. It hands statements and actions to a [Backend]: its own, which joins the parser,
// the catalog, the planner and the jobs, or a cluster's. It is not offered to users and may change.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Options say how an engine starts.
type Options struct {
	// Master is local, local[N], local[*] or sc://host:port. If empty it is the setting spark.master, or else local[*].
	Master   string
	Settings conf.Settings
	Logger   *slog.Logger // nil for slog's default
}

// Engine is one session. It is safe for many goroutines.
type Engine struct {
	backend Backend
	session command.Session // what the session keeps in this process, whatever its backend
	life    context.Context // ends at Stop
	stop    context.CancelCauseFunc
	ui      *webUI
	streams *Streams
}

// Args are the values of a statement's markers, ? and :name.
type Args = catalog.Args

var errStopped = types.Errorf("INVALID_HANDLE.SESSION_CLOSED", "the session has been stopped")

// New returns an engine with workers, memory and a catalog of its own.
func New(o Options) (*Engine, error) {
	master, _ := o.Settings.Lookup("spark.master")
	master, attempts := cutAttempts(cmp.Or(o.Master, master, "local[*]"))
	workers, err := Workers(master)
	if err != nil {
		return nil, err
	}
	jobs, logger := job.NewRuntime(workers, conf.MemoryLimit.Get(o.Settings)), cmp.Or(o.Logger, slog.Default())
	jobs.Attempts = attempts
	store := catalog.NewStore(jobs, logger)
	if folder := conf.WarehouseDir.Get(o.Settings); folder != "" {
		if err := store.Attach(folder, o.Settings); err != nil {
			return nil, err
		}
	}
	state := command.Session{
		Catalog: store.NewSession(), Settings: conf.NewLive(o.Settings), Runtime: jobs, Logger: logger, Concealed: new(conf.Concealed),
	}
	backend, err := openBackend(master, state)
	if err != nil {
		return nil, err
	}
	e := &Engine{backend: backend, session: state, streams: newStreams(new(activeStreams))}
	e.life, e.stop = context.WithCancelCause(context.Background())
	context.AfterFunc(e.life, func() {
		e.streams.all.awaitStopped() // A batch that is under way would write its table's folder anew.
		store.ClearScratch()
	})
	if err := e.setUpUI(); err != nil {
		e.Stop()
		return nil, err
	}
	return e, nil
}

// Workers returns the number of workers that a master asks for.
func Workers(master string) (int, error) {
	const most = 4096
	count, opens := strings.CutPrefix(master, "local[")
	count, closes := strings.CutSuffix(count, "]")
	switch n, err := strconv.Atoi(count); {
	case master == "local" || isCluster(master):
		return 1, nil
	case master == "local[*]":
		return runtime.GOMAXPROCS(0), nil
	case opens && closes && err == nil && 1 <= n && n <= most:
		return n, nil
	}
	return 0, types.Errorf("INVALID_CONF_VALUE",
		"%q is no master: use local, local[*], local[N] or local[N,F] with N from 1 to %d, or sc://host:port",
		secret.HideValue(master), most)
}

// NewSession returns an engine that shares e's workers, memory and tables. It
// starts with the settings that e started with, and nothing temporary. Stopping e stops it too.
func (e *Engine) NewSession() *Engine {
	state := e.session
	state.Catalog = e.session.Catalog.NewSession()
	state.Settings = conf.NewLive(e.Settings().Initial())
	return e.child(e.backend.NewSession(state), state)
}

// Connection is NewSession for an engine that shares e's temporary views and functions too,
// and starts with e's current settings.
func (e *Engine) Connection() *Engine {
	state := e.session
	state.Catalog = e.session.Catalog.Connection()
	state.Settings = conf.NewLive(e.Settings().Current())
	return e.child(e.backend.Connection(state), state)
}

// child returns an engine that stops when e does.
func (e *Engine) child(backend Backend, state command.Session) *Engine {
	state.Settings = backend.Settings()
	child := &Engine{backend: backend, session: state, ui: e.ui, streams: newStreams(e.streams.all)}
	child.life, child.stop = context.WithCancelCause(e.life)
	return child
}

// Stop cancels the running statements, makes later ones fail, waits for the streams to end, and closes the backend.
func (e *Engine) Stop() {
	_ = e.Close() // Whoever wants the error calls Close.
}

// Close is Stop that returns the backend's error.
func (e *Engine) Close() error {
	e.stop(errStopped)
	e.streams.all.awaitStopped()
	return e.backend.Close()
}

// Stopped reports whether the engine has been stopped.
func (e *Engine) Stopped() bool { return e.life.Err() != nil }

// Settings returns the session's settings, to read or change.
func (e *Engine) Settings() *conf.Live { return e.session.Settings }

// Catalog returns the session's catalog.
func (e *Engine) Catalog() *catalog.Session { return e.session.Catalog }

// Logger returns where warnings go.
func (e *Engine) Logger() *slog.Logger { return e.session.Logger }

// ParserOptions returns how the session's settings have SQL text parsed.
func (e *Engine) ParserOptions() parser.Options {
	return command.ParserOptions(e.session.Settings.Current())
}

// Expression returns the tree of an expression that is written in SQL.
func (e *Engine) Expression(text string, options parser.Options) (syntax.Expr, error) {
	return e.backend.Expression(text, options)
}

// CheckGoCode returns an error that names the call, unless the engine can run the program's Go code.
func (e *Engine) CheckGoCode(call string) error { return e.backend.CheckGoCode(call) }

// CheckInput returns an error unless e's relations may be built on the frame, which may be another engine's.
func (e *Engine) CheckInput(f Frame) error {
	if f.Err() != nil || f.engine == e {
		return f.Err()
	}
	return cmp.Or(e.backend.CheckMixing(), f.engine.backend.CheckMixing())
}

// Register adds a Go function as a temporary function, in place of any of its name.
func (e *Engine) Register(f *builtin.Func) error {
	if err := e.CheckGoCode("Register of the Go function " + f.Name); err != nil {
		return err
	}
	name := catalog.Name{Object: strings.ToLower(f.Name)}
	return e.session.Catalog.UpdateFunction(name, func(*analyzer.Function) (*analyzer.Function, error) {
		return &analyzer.Function{Name: name.Parts(), Temporary: true, Go: f}, nil
	})
}

// SQL analyzes a query and leaves it lazy, or runs a command. The frame carries the error too.
func (e *Engine) SQL(ctx context.Context, text string, args Args) (Frame, error) {
	source := e.session.Source(text, args)
	return e.result(ctx, source, nil, func(ctx context.Context) (Result, error) {
		if err := source.Admit(); err != nil {
			return Result{}, err
		}
		return e.backend.SQL(ctx, text, args)
	})
}

// Execute is [Engine.SQL] for a statement that is a tree already. Its relations may be those of frames.
func (e *Engine) Execute(ctx context.Context, statement syntax.Statement) (Frame, error) {
	return e.result(ctx, nil, statement, func(ctx context.Context) (Result, error) { return e.backend.Execute(ctx, statement) })
}

// result executes a statement, which has a source, a tree or both.
func (e *Engine) result(
	ctx context.Context, source *command.Source, tree syntax.Node, execute func(context.Context) (Result, error),
) (Frame, error) {
	var result Result
	err := e.guard(labelled(ctx, source), func(ctx context.Context) (err error) {
		result, err = execute(ctx)
		return err
	})
	if err != nil {
		err = e.hideSecrets(err, source, tree)
		return Frame{engine: e, err: err}, err
	}
	return Frame{engine: e, relation: result.Relation, layout: result.Layout, affected: result.Affected, source: source}, nil
}

// DropTempView drops a temporary or global temporary view, and reports whether there was one.
func (e *Engine) DropTempView(ctx context.Context, name string, global bool) (found bool, err error) {
	err = e.guard(ctx, func(ctx context.Context) (err error) {
		found, err = e.backend.DropTempView(ctx, name, global)
		return err
	})
	return found, err
}

// guard runs one statement or action. Stop cancels it, and a panic becomes its error.
func (e *Engine) guard(ctx context.Context, work func(context.Context) error) error {
	if e.Stopped() {
		return errStopped
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.life, cancel)()
	err := e.shield(ctx, work)
	if e.Stopped() && errors.Is(err, context.Canceled) {
		return errStopped
	}
	return err
}

// shield runs work on the engine's workers, and makes a panic its error.
func (e *Engine) shield(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *types.Error: // a limit met deep inside a vector
			err = r
		default:
			err = types.Errorf("INTERNAL_ERROR", "panic: %v\n%s", r, debug.Stack())
		}
	}()
	return work(parallel.WithScheduler(ctx, e.Runtime().Scheduler()))
}
