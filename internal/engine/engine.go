// Package engine is the state behind a Session, and the lazy relation behind a
// DataFrame. It joins the parser, the catalog, the planner and the jobs. It is
// not offered to users and may change.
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
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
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
	session command.Session
	life    context.Context // ends at Stop
	stop    context.CancelCauseFunc
	ui      *webUI
	remote  Remote // nil unless the master is a cluster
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
	store := catalog.NewStore(func(q *builtin.QueryContext, p logical.Plan, yield func(*vector.Batch) error) error {
		_, err := jobs.Run(q, p, yield)
		return err
	}, jobs.Memory, logger)
	if folder := conf.WarehouseDir.Get(o.Settings); folder != "" {
		if err := store.Attach(folder, o.Settings); err != nil {
			return nil, err
		}
	}
	e := &Engine{session: command.Session{Catalog: store.NewSession(), Settings: conf.NewLive(o.Settings), Runtime: jobs, Logger: logger}}
	if err := e.connect(master); err != nil {
		return nil, err
	}
	e.life, e.stop = context.WithCancelCause(context.Background())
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
	return 0, types.Errorf("INVALID_CONF_VALUE", "%q is no master: use local, local[*], local[N] or local[N,F] with N from 1 to %d, or sc://host:port", WithoutSecrets(master), most)
}

// NewSession returns an engine that shares e's workers, memory and tables. It
// starts with the settings that e started with, and nothing temporary. Stopping e stops it too.
func (e *Engine) NewSession() *Engine {
	child := &Engine{session: e.session, ui: e.ui}
	child.session.Catalog, child.session.Settings = e.session.Catalog.NewSession(), conf.NewLive(e.session.Settings.Initial())
	if e.IsRemote() {
		child.remote = e.remote.NewSession(child.session.Settings)
	}
	child.life, child.stop = context.WithCancelCause(e.life)
	return child
}

// Connection is NewSession for an engine that shares e's temporary views and functions too, and starts with e's current settings.
func (e *Engine) Connection() *Engine {
	if e.IsRemote() {
		return e.remoteConnection()
	}
	child := e.NewSession()
	child.session.Catalog, child.session.Settings = e.session.Catalog.Connection(), conf.NewLive(e.session.Settings.Current())
	return child
}

// Stop cancels the running statements, and makes later ones fail.
func (e *Engine) Stop() {
	e.stop(errStopped)
	_ = e.Disconnect() // Whoever wants its error calls it too.
}

// Stopped reports whether the engine has been stopped.
func (e *Engine) Stopped() bool { return e.life.Err() != nil }

// Settings returns the session's settings, to read or change.
func (e *Engine) Settings() *conf.Live { return e.session.Settings }

// Catalog returns the session's catalog.
func (e *Engine) Catalog() *catalog.Session { return e.session.Catalog }

// Query returns the circumstances of a statement that starts now.
func (e *Engine) Query(ctx context.Context) *builtin.QueryContext { return e.session.Query(ctx) }

// Logger returns where warnings go.
func (e *Engine) Logger() *slog.Logger { return e.session.Logger }

// ParserOptions returns how the session's settings have SQL text parsed.
func (e *Engine) ParserOptions() parser.Options {
	return command.ParserOptions(e.session.Settings.Current())
}

// Register adds a Go function as a temporary function, in place of any of its name.
func (e *Engine) Register(f *builtin.Func) error {
	if e.IsRemote() {
		return CannotTravel("Register of the Go function " + f.Name)
	}
	name := catalog.Name{Object: strings.ToLower(f.Name)}
	return e.session.Catalog.UpdateFunction(name, func(*analyzer.Function) (*analyzer.Function, error) {
		return &analyzer.Function{Name: name.Parts(), Temporary: true, Go: f}, nil
	})
}

// SQL analyzes a query and leaves it lazy, or runs a command. The frame carries the error too.
func (e *Engine) SQL(ctx context.Context, text string, args Args) (Frame, error) {
	if e.IsRemote() {
		return e.remoteSQL(ctx, text, args)
	}
	frame, err := e.result(trace.WithSQL(ctx, text), func(ctx context.Context) (command.Result, error) { return e.session.SQL(ctx, text, args) })
	frame.sql = text
	return frame, err
}

// Execute is [Engine.SQL] for a statement that is a tree already. Its relations may be those of frames.
func (e *Engine) Execute(ctx context.Context, statement syntax.Statement) (Frame, error) {
	if e.IsRemote() {
		return e.remoteExecute(ctx, statement)
	}
	return e.result(ctx, func(ctx context.Context) (command.Result, error) { return e.session.Execute(ctx, statement, Args{}) })
}

func (e *Engine) result(ctx context.Context, execute func(context.Context) (command.Result, error)) (Frame, error) {
	var result command.Result
	err := e.guard(ctx, func(ctx context.Context) (err error) {
		result, err = execute(ctx)
		return err
	})
	if err != nil {
		return Frame{engine: e, err: err}, err
	}
	return Frame{engine: e, relation: &syntax.Resolved{Payload: analyzer.Analyzed{Root: result.Plan}}, layout: result.Layout}, nil
}

// guard runs one statement or action. Stop cancels it, and a panic becomes its error.
func (e *Engine) guard(ctx context.Context, work func(context.Context) error) (err error) {
	if e.Stopped() {
		return errStopped
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.life, cancel)()
	defer func() {
		switch r := recover().(type) {
		case nil:
			if e.Stopped() && errors.Is(err, context.Canceled) {
				err = errStopped
			}
		case *types.Error: // a limit met deep inside a vector
			err = r
		default:
			err = types.Errorf("INTERNAL_ERROR", "panic: %v\n%s", r, debug.Stack())
		}
	}()
	if err := e.session.Catalog.Refresh(); err != nil {
		return err
	}
	return work(ctx)
}
