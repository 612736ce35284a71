package engine

import (
	"context"
	"log/slog"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Backend is where one session's names are looked up and its statements run: in this process, or on a cluster.
// The engine does not ask which it has, so a backend refuses whatever it cannot do.
//
// A backend is safe for many goroutines. The engine cancels a call's context at Stop, and turns a panic into an error.
// A relation that a backend returns may be built on, but means nothing to a backend of another kind.
type Backend interface {
	// Expression returns the tree of an expression that is written in SQL.
	Expression(text string, options parser.Options) (syntax.Expr, error)
	// Table returns the relation of a table or view. A name that is missing fails at an action.
	Table(table *syntax.Table) syntax.Relation

	// SQL analyzes a query and leaves it lazy, or runs a command.
	SQL(ctx context.Context, text string, args Args) (Result, error)
	// Execute is SQL for a statement that is a tree already.
	Execute(ctx context.Context, statement syntax.Statement) (Result, error)
	// DropTempView drops a temporary or global temporary view, and reports whether there was one.
	DropTempView(ctx context.Context, name string, global bool) (found bool, err error)

	// Analyze returns a relation that stands for r with its names looked up, and its columns.
	Analyze(ctx context.Context, r syntax.Relation) (syntax.Relation, types.Schema, error)
	// Run hands over r's columns and rows, as [Frame.Stream] describes.
	Run(ctx context.Context, r syntax.Relation, start func(types.Schema) error, yield func(*vector.Batch) error) error
	// Explain describes how r runs, in a mode of [syntax.Explain].
	Explain(ctx context.Context, r syntax.Relation, mode string) (string, error)
	// Save writes r's rows to a target, as [Frame.Save] describes.
	Save(ctx context.Context, r syntax.Relation, target table.Target) error
	// SaveAsTable writes the rows of create.Query to the table. The mode says what happens if that exists.
	SaveAsTable(ctx context.Context, create syntax.CreateTable, mode table.SaveMode) error

	// IsStreaming reports whether r reads a stream.
	IsStreaming(ctx context.Context, r syntax.Relation) (bool, error)
	// OpenStream checks a streaming query and takes its checkpoint. The caller must then call Run.
	OpenStream(ctx context.Context, r syntax.Relation, spec microbatch.Spec) (StreamRun, error)

	// CheckGoCode returns an error that names the call, unless the backend can run the program's Go code.
	CheckGoCode(call string) error
	// CheckMixing returns an error unless the backend's relations may be combined with those of another session.
	CheckMixing() error

	// Settings returns the settings that the backend's statements follow.
	Settings() *conf.Live
	// NewSession returns the backend of a session that shares tables with this one, and has the given state.
	NewSession(state command.Session) Backend
	// Connection is NewSession for a session that shares temporary views too. A backend that can share
	// them only by sharing its whole session does so, and keeps its own settings.
	Connection(state command.Session) Backend
	// Close ends the session, and those from its NewSession. Closing again returns the same error.
	Close() error
}

// StreamRun is one run of a streaming query on a [Backend].
type StreamRun interface {
	IDs() (id, runID string)
	// Describe says, without secrets, what the query reads and writes, as far as that is known before its first batch.
	Describe() (sources []string, sink string)
	// Run runs batches until the query is done, fails, or ctx ends. It then frees all that the query holds.
	Run(ctx context.Context) error
	// ProcessAllAvailable waits until the rows that have arrived are committed, and their progress is reported.
	// It is called beside Run, and its context ends when that returns.
	ProcessAllAvailable(ctx context.Context) error
}

// Result is what a statement gives: a query that has not run, or the rows of a command that has.
type Result struct {
	Relation syntax.Relation
	Layout   command.Layout
	// Affected counts the rows that a command has inserted, updated or deleted. It may be [Uncounted].
	Affected int64
}

// Uncounted stands for a count that a backend does not know.
const Uncounted = -1

// OpenCluster opens the backend of an sc:// master. Package cluster sets it when it is linked.
var OpenCluster func(master string, settings *conf.Live, logger *slog.Logger) (Backend, error)

func isCluster(master string) bool { return strings.HasPrefix(master, "sc://") }

// openBackend returns the backend that a master names.
func openBackend(master string, state command.Session) (Backend, error) {
	switch {
	case !isCluster(master):
		return &local{state}, nil
	case OpenCluster == nil:
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			`an sc:// master needs this line in the program: import _ "github.com/gosql-engine/gosql/cluster"`)
	}
	return OpenCluster(master, state.Settings, state.Logger)
}
