package engine

import (
	"context"
	"log/slog"
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Remote is a session on a cluster, which takes the place of an engine's catalog
// and workers. Its methods are as those of [Engine] and [Frame].
type Remote interface {
	SQL(ctx context.Context, text string, args Args) (syntax.Relation, error)
	Execute(ctx context.Context, statement syntax.Statement) (syntax.Relation, error)
	Analyze(ctx context.Context, r syntax.Relation) (syntax.Relation, types.Schema, error)
	Run(ctx context.Context, r syntax.Relation, yield func(*vector.Batch) error) error
	Explain(ctx context.Context, r syntax.Relation, mode string) (string, error)
	// Save writes to the target's path, or if a table is named, to that.
	Save(ctx context.Context, r syntax.Relation, target format.Target, table syntax.ObjectName) error
	DropTempView(ctx context.Context, name string, global bool) (found bool, err error)
	NewSession(settings *conf.Live) Remote
	// Close ends the session, and those from its NewSession. Closing again does nothing.
	Close() error
}

// Connect opens the session of an sc:// master. Package cluster sets it when it is linked.
var Connect func(master string, settings *conf.Live, logger *slog.Logger) (Remote, error)

func isCluster(master string) bool { return strings.HasPrefix(master, "sc://") }

// connect gives the engine its Remote, if the master names a cluster.
func (e *Engine) connect(master string) (err error) {
	switch {
	case !isCluster(master):
		return nil
	case Connect == nil:
		return types.Errorf("UNSUPPORTED_FEATURE", `an sc:// master needs this line in the program: import _ "github.com/gosql-engine/gosql/cluster"`)
	}
	e.remote, err = Connect(master, e.session.Settings, e.session.Logger)
	return err
}

// WithoutSecrets returns a master without its parameters, which may hold a token.
func WithoutSecrets(master string) string {
	return regexp.MustCompile(`(?s);.*`).ReplaceAllString(master, ";...")
}

// IsRemote reports whether the engine's queries run on a cluster.
func (e *Engine) IsRemote() bool { return e != nil && e.remote != nil }

// CannotTravel returns the error for a call that a cluster cannot carry out.
func CannotTravel(call string) error {
	return types.Errorf("UNSUPPORTED_FEATURE.ON_CLUSTER", "%s cannot run on a cluster; cluster.Into brings a result to a local Session, where it can", call)
}

// NeedsLocal returns [CannotTravel] if the engine is remote.
func (e *Engine) NeedsLocal(call string) error {
	if e.IsRemote() {
		return CannotTravel(call)
	}
	return nil
}

// Disconnect ends the engine's session on the cluster, if it has one.
func (e *Engine) Disconnect() error {
	if e.remote == nil {
		return nil
	}
	return e.remote.Close()
}

// borrowed is a Remote that someone else closes.
type borrowed struct{ Remote }

func (borrowed) Close() error { return nil }

// remoteConnection shares e's whole session, since a server has no other way to share temporary views.
func (e *Engine) remoteConnection() *Engine {
	child := &Engine{session: e.session, ui: e.ui, remote: borrowed{e.remote}}
	child.life, child.stop = context.WithCancelCause(e.life)
	return child
}

// OnCluster runs work on a remote engine's session, as one action.
func (e *Engine) OnCluster(ctx context.Context, work func(context.Context, Remote) error) error {
	return e.guard(ctx, func(ctx context.Context) error { return work(ctx, e.remote) })
}

func (e *Engine) remoteSQL(ctx context.Context, text string, args Args) (Frame, error) {
	f := Frame{engine: e, layout: e.layoutOf(text)}
	f.err = e.OnCluster(ctx, func(ctx context.Context, r Remote) (err error) {
		f.relation, err = r.SQL(ctx, text, args)
		return err
	})
	return f, f.err
}

func (e *Engine) remoteExecute(ctx context.Context, statement syntax.Statement) (Frame, error) {
	f := Frame{engine: e}
	f.err = e.OnCluster(ctx, func(ctx context.Context, r Remote) (err error) {
		f.relation, err = r.Execute(ctx, statement)
		return statement.Pos().Locate(err)
	})
	return f, f.err
}

// layoutOf returns the layout that a statement's result would have here. Only the server judges whether it is valid.
func (e *Engine) layoutOf(text string) command.Layout {
	statement, _ := parser.Statement(text, e.ParserOptions())
	switch s := statement.(type) {
	case *syntax.Explain:
		return command.Document
	case *syntax.DescribeQuery:
		return command.Description
	case *syntax.Describe:
		if s.Kind == syntax.TableObject && !s.JSON {
			return command.Description
		}
	case *syntax.Show:
		if s.Kind == syntax.ShowTables || s.Kind == syntax.ShowViews {
			return command.Listing
		}
	case *syntax.Set:
		if s.HasValue {
			return command.Echo
		}
	}
	return command.Rows
}

// onCluster is act for the frame of a remote engine.
func (f Frame) onCluster(ctx context.Context, work func(context.Context, Remote) error) error {
	if err := f.Err(); err != nil {
		return err
	}
	return f.relation.Pos().Locate(f.engine.OnCluster(ctx, work))
}

func (f Frame) remoteAnalyze(ctx context.Context) (Frame, types.Schema, error) {
	var schema types.Schema
	analyzed := f
	err := f.onCluster(ctx, func(ctx context.Context, r Remote) (err error) {
		analyzed.relation, schema, err = r.Analyze(ctx, f.relation)
		return err
	})
	return analyzed.Fail(err), schema, err
}

func (f Frame) remoteRun(ctx context.Context, yield func(*vector.Batch) error) error {
	var panicked any
	err := f.onCluster(ctx, func(ctx context.Context, r Remote) error {
		return r.Run(ctx, f.relation, func(b *vector.Batch) (err error) {
			defer func() {
				if panicked = recover(); panicked != nil {
					err = context.Canceled
				}
			}()
			return yield(b)
		})
	})
	if panicked != nil {
		panic(panicked)
	}
	return err
}

func (f Frame) remoteExplain(ctx context.Context, mode string) (text string, err error) {
	err = f.onCluster(ctx, func(ctx context.Context, r Remote) (err error) {
		text, err = r.Explain(ctx, f.relation, mode)
		return err
	})
	return text, err
}

// SaveOnCluster is [Remote.Save] for the frame of a remote engine.
func (f Frame) SaveOnCluster(ctx context.Context, target format.Target, table syntax.ObjectName) error {
	return f.onCluster(ctx, func(ctx context.Context, r Remote) error { return r.Save(ctx, f.relation, target, table) })
}
