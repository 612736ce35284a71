package engine

import (
	"cmp"
	"context"

	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Frame is a relation that has not run, or the first error met in building it.
// It is a small immutable value.
type Frame struct {
	engine   *Engine
	relation syntax.Relation
	err      error
	layout   command.Layout
	affected int64           // as in [Result]
	source   *command.Source // the statement that it was built on, which labels its jobs; may be nil
}

// Frame returns a frame of a relation, whose names are looked up at each
// action, unlike that of [Engine.Table].
func (e *Engine) Frame(r syntax.Relation) Frame { return Frame{engine: e, relation: r} }

// Engine returns the frame's engine, which is nil for the zero Frame.
func (f Frame) Engine() *Engine { return f.engine }

// Relation returns the frame's tree. It means nothing if there is an error.
func (f Frame) Relation() syntax.Relation { return f.relation }

// Layout says how a shell prints the frame.
func (f Frame) Layout() command.Layout { return f.layout }

// Affected returns how many rows the statement that gave the frame has inserted, updated or deleted, if that is known.
func (f Frame) Affected() (count int64, known bool) { return f.affected, f.affected != Uncounted }

var errNoSession = types.Errorf("NO_ACTIVE_SESSION", "this DataFrame is a zero value; get one from a Session")

// Err returns the first error met in building the frame.
func (f Frame) Err() error {
	if f.err == nil && f.engine == nil {
		return errNoSession
	}
	return f.err
}

// With returns a frame of a relation built on f's, or f if that has an error.
func (f Frame) With(r syntax.Relation) Frame {
	if f.Err() != nil {
		return f
	}
	return Frame{engine: f.engine, relation: r, source: f.source}
}

// Fail returns f with an error, unless it has one already or err is nil.
func (f Frame) Fail(err error) Frame {
	f.err = cmp.Or(f.Err(), err)
	return f
}

// act runs an action on the backend, unless the frame has an error.
func (f Frame) act(ctx context.Context, action func(context.Context, Backend) error) error {
	if err := f.Err(); err != nil {
		return err
	}
	err := f.engine.guard(labelled(ctx, f.source), func(ctx context.Context) error {
		return action(ctx, f.engine.backend)
	})
	return f.engine.hideSecrets(err, f.source, f.relation)
}

// write is act for an action that keeps the frame's rows or its query.
func (f Frame) write(ctx context.Context, action func(context.Context, Backend) error) error {
	return f.refusedWrite(ctx, f.Fail(f.checkWrite()).act(ctx, action))
}

// refusedWrite gives the error of a write the class that Spark has for that of a stream, if the frame is one.
// Asking first would have every write analyze its query twice.
func (f Frame) refusedWrite(ctx context.Context, err error) error {
	if !types.HasClass(err, "_LEGACY_ERROR_TEMP_3102") {
		return err
	}
	if is, _ := f.IsStreaming(ctx); !is { // If that fails too, the write's own error says more.
		return err
	}
	return types.Errorf("CALL_ON_STREAMING_DATASET_UNSUPPORTED", "this DataFrame reads a stream, so it takes WriteStream")
}

// checkWrite returns the frame's error, or the reason why its rows or its query may not be kept.
func (f Frame) checkWrite() error {
	if f.Err() != nil || f.source == nil {
		return f.Err()
	}
	return f.source.CheckWrite()
}

// Analyze returns a frame that keeps the outcome of analyzing f, so that
// several actions, such as Schema and then Run, agree and share the work.
// Columns lose their qualifiers.
func (f Frame) Analyze(ctx context.Context) (Frame, error) {
	analyzed := f
	err := f.act(ctx, func(ctx context.Context, b Backend) (err error) {
		analyzed.relation, _, err = b.Analyze(ctx, f.relation)
		return err
	})
	return analyzed.Fail(err), err
}

// Schema returns the frame's columns.
func (f Frame) Schema(ctx context.Context) (schema types.Schema, err error) {
	err = f.act(ctx, func(ctx context.Context, b Backend) (err error) {
		_, schema, err = b.Analyze(ctx, f.relation)
		return err
	})
	return schema, err
}

// Run runs a job and hands over its rows in order, on the caller's goroutine.
// Each batch is flat, has no selection, and is yield's to keep. An
// error from yield stops the job and is returned. A panic in yield is the
// caller's own, as the body of a loop is: it goes on once the job has stopped.
func (f Frame) Run(ctx context.Context, yield func(*vector.Batch) error) error {
	return f.Stream(ctx, func(types.Schema) error { return nil }, yield)
}

// Stream is Run that first gives the columns to start, even if there are no rows.
// Unlike Schema and then Run, it need not read a file of text twice.
func (f Frame) Stream(ctx context.Context, start func(types.Schema) error, yield func(*vector.Batch) error) error {
	var panicked any
	err := f.act(ctx, func(ctx context.Context, b Backend) error {
		return b.Run(ctx, f.relation, start, func(batch *vector.Batch) (err error) {
			defer func() {
				panicked = recover()
				if panicked != nil {
					err = context.Canceled
				}
			}()
			return yield(batch)
		})
	})
	if panicked != nil {
		panic(panicked)
	}
	return err
}

// Explain describes how the frame runs, in a mode of [syntax.Explain]. With "analyze" it runs it.
func (f Frame) Explain(ctx context.Context, mode string) (text string, err error) {
	err = f.act(ctx, func(ctx context.Context, b Backend) (err error) {
		text, err = b.Explain(ctx, f.relation, mode)
		return err
	})
	return text, err
}

// Save writes the frame's rows to a folder, all or nothing. It fills in the target's format if that is empty.
func (f Frame) Save(ctx context.Context, target table.Target) error {
	return f.write(ctx, func(ctx context.Context, b Backend) error { return b.Save(ctx, f.relation, target) })
}

// SaveAsTable writes the frame's rows to a table, whose definition has a name and a layout but no columns or query.
// The mode says what happens if the table exists.
func (f Frame) SaveAsTable(ctx context.Context, create syntax.CreateTable, mode table.SaveMode) error {
	create.Query = f.relation
	return f.write(ctx, func(ctx context.Context, b Backend) error { return b.SaveAsTable(ctx, create, mode) })
}

// CreateView makes the frame a temporary or global temporary view. The view
// keeps the views that the frame was built on, so it may replace one of them.
func (f Frame) CreateView(ctx context.Context, name syntax.ObjectName, scope syntax.ViewScope, replace bool) error {
	_, err := f.Store(ctx, &syntax.CreateView{At: name.At, Name: name, Scope: scope, Replace: replace, Query: f.relation})
	return err
}

// Store executes a statement whose query is the frame's relation, such as an INSERT, and returns its result.
func (f Frame) Store(ctx context.Context, statement syntax.Statement) (Frame, error) {
	if err := f.checkWrite(); err != nil {
		return Frame{err: err}, err
	}
	result, err := f.engine.result(ctx, f.source, statement, func(ctx context.Context) (Result, error) {
		return f.engine.backend.Execute(ctx, statement)
	})
	return result, f.refusedWrite(ctx, err)
}

// Cached returns a frame whose first action keeps its rows for later ones.
func (f Frame) Cached() Frame {
	if f.Err() != nil || f.Cache() != nil {
		return f
	}
	return f.With(&syntax.Resolved{Payload: f.engine.newFrameCache(), Inputs: []syntax.Relation{f.relation}})
}

// Cache returns the cache of a frame that Cached returned, or nil if it has none or that has been dropped.
func (f Frame) Cache() *cache.Frame {
	if r, ok := f.relation.(*syntax.Resolved); ok {
		if held, ok := r.Payload.(*cache.Frame); ok && !held.Dropped() {
			return held
		}
	}
	return nil
}

// Table returns the frame of a table or view.
func (e *Engine) Table(table *syntax.Table) Frame { return e.Frame(e.backend.Table(table)) }
