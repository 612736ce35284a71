package microbatch

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// sink is where the rows of a query go.
type sink interface {
	String() string
	// add runs the plan of a batch, and returns how many rows it has taken, or uncounted.
	add(ctx context.Context, rows logical.Plan, id int64) (int64, error)
	Close() error
}

const uncounted = -1

// The sinks that store nothing beyond the process.
const (
	foreachBatch = "foreachBatch"
	console      = "console"
	inMemory     = "memory"
	noop         = "noop"
)

// passingSink returns which of those a spec names, or "".
func passingSink(spec Spec) string {
	switch name := strings.ToLower(spec.Target.Format); {
	case spec.Table != nil:
		return ""
	case spec.ForeachBatch != nil:
		return foreachBatch
	case name == console || name == inMemory || name == noop:
		return name
	}
	return ""
}

func checkNeedsNoCheckpoint(spec Spec) error {
	if passingSink(spec) != "" {
		return nil
	}
	return types.Errorf("_LEGACY_ERROR_TEMP_1298",
		"this sink needs a checkpoint; give the option checkpointLocation, or set %s", conf.CheckpointLocation.Name)
}

// checkApartFromSink refuses a checkpoint that the sink would take for files of its own.
func checkApartFromSink(folder storage.Path, spec Spec, settings conf.Settings) error {
	location, ok := spec.Target.Options["path"]
	if !ok || passingSink(spec) != "" {
		return nil
	}
	root, err := storage.Resolve(location, settings)
	if err != nil || !root.Contains(folder) {
		return err
	}
	below := "/" + root.Relative(folder)
	isHidden := strings.Contains(below, "/_") || strings.Contains(below, "/.")
	isDelta := tables.IsDelta(cmp.Or(spec.Target.Format, conf.DefaultFormat.Get(settings)))
	if below == "/." || isDelta && !isHidden {
		return types.Errorf("INVALID_OPTIONS",
			"the checkpoint %s would lie among the sink's files; give it a folder elsewhere, or one such as %s",
			folder, root.Join("_checkpoint"))
	}
	return nil
}

func openSink(ctx context.Context, session *command.Session, spec Spec, output stream.Output) (sink, error) {
	if name := passingSink(spec); name != "" {
		return openPassingSink(ctx, session, spec, output, name)
	}
	to, err := openStoringSink(ctx, session, spec, output)
	if err != nil {
		return nil, err
	}
	return writing{to, session}, nil
}

func openStoringSink(ctx context.Context, session *command.Session, spec Spec, output stream.Output) (stream.Sink, error) {
	if spec.Table != nil {
		return session.StreamToTable(ctx, *spec.Table, spec.Target, output)
	}
	settings := session.Settings.Current()
	spec.Target.Format = cmp.Or(spec.Target.Format, conf.DefaultFormat.Get(settings))
	return tables.NewStreamSink(ctx, spec.Target, output, settings)
}

func openPassingSink(
	ctx context.Context, session *command.Session, spec Spec, output stream.Output, name string,
) (sink, error) {
	if spec.Target.PartitionBy != nil {
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "the sink %s takes no PartitionBy", name)
	}
	options := format.NewOptions(spec.Target.Options)
	options.Allow("checkpointLocation", "queryName") // An error lists them.
	if name == console {
		return openConsole(session, options)
	}
	if err := options.Finish("the sink " + name); err != nil {
		return nil, err
	}
	switch name {
	case foreachBatch:
		return calling(spec.ForeachBatch), nil
	case inMemory:
		return openMemory(ctx, session, spec.Name, output)
	}
	return discarding{session}, nil
}

// writing is a sink that is a table.
type writing struct {
	stream.Sink
	session *command.Session
}

func (w writing) add(ctx context.Context, rows logical.Plan, id int64) (int64, error) {
	to, mode, err := w.Batch(ctx, id)
	if err != nil {
		return 0, err
	}
	return w.session.Write(ctx, rows, to, mode)
}

// discarding is the sink noop.
type discarding struct{ session *command.Session }

func (discarding) String() string { return noop }
func (discarding) Close() error   { return nil }

func (d discarding) add(ctx context.Context, rows logical.Plan, _ int64) (count int64, err error) {
	err = d.session.Runtime.Query(d.session.Query(ctx), rows, func(b *vector.Batch) error {
		count += int64(b.Len)
		return nil
	})
	return count, err
}

// calling is the sink of ForeachBatch.
type calling func(ctx context.Context, batch syntax.Relation, id int64) error

func (calling) String() string { return foreachBatch }
func (calling) Close() error   { return nil }

func (call calling) add(ctx context.Context, rows logical.Plan, id int64) (_ int64, err error) {
	const class = "FOREACH_BATCH_USER_FUNCTION_ERROR"
	defer func() {
		if r := recover(); r != nil {
			err = types.Errorf(class, "the function of ForeachBatch panicked in batch %d: %v\n%s", id, r, debug.Stack())
		}
	}()
	if err := call(ctx, analyzer.RelationOf(rows), id); err != nil {
		return 0, types.Errorf(class, "the function of ForeachBatch failed in batch %d: %w", id, err)
	}
	return uncounted, nil
}
