// Package microbatch runs a streaming query as a series of batches. Each takes these steps:
//
//  1. The sources say which rows are new, and the checkpoint stores those ranges.
//  2. The plan takes the rows into its state, and the sink gets the result.
//  3. The checkpoint commits the batch with the changes to the state, and the sources are told.
//
// A run that dies between 1 and 3 leaves the next the same rows, state and batch ID. So a sink that knows
// which IDs it has holds each row exactly once. It is not offered to users and may change.
package microbatch

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/engine/incremental"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/checkpoint"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Spec describes a streaming query, apart from its plan.
type Spec struct {
	Name    string // it may be empty
	Mode    stream.OutputMode
	Trigger Trigger
	// Target has the sink's format and options, with keys in lower case, and the option checkpointLocation.
	Target table.Target
	// Table, if set, names the table that takes the rows.
	Table *syntax.ObjectName
	// ForeachBatch, if set, is the sink.
	ForeachBatch func(ctx context.Context, batch syntax.Relation, id int64) error
	// Report takes the progress of each batch, while Run is under way.
	Report func(event.Progress)
}

// Query is one run of a streaming query.
type Query struct {
	session *command.Session
	spec    Spec
	runID   string

	plan    *incremental.Plan
	sources []stream.Source
	stores  []*state.Store
	journal journal
	sink    sink

	past       checkpoint.Past // as the checkpoint has it now
	positions  []stream.Offset // where the next range of each source starts
	lastLooked time.Time       // when the last batch of this run began
	waiters    waiters
}

// journal is a checkpoint, or what stands in for one.
type journal interface {
	Plan(context.Context, checkpoint.Batch) error
	Commit(ctx context.Context, next stream.Watermarks) error
	Close() error
}

// Open checks a query, takes its checkpoint, and finds where its sources start. The caller must then call Run.
func Open(ctx context.Context, session *command.Session, analyzed logical.Plan, spec Spec) (*Query, error) {
	if !logical.IsStreaming(analyzed) {
		return nil, types.Errorf("WRITE_STREAM_NOT_ALLOWED", "WriteStream needs a DataFrame that reads a stream; use Write")
	}
	q := &Query{session: session, spec: spec, runID: uuid.NewString(), waiters: newWaiters()}
	isOpen := false
	defer func() {
		if !isOpen {
			_ = q.close() // Whatever kept it from opening is what the caller needs to know.
		}
	}()
	if err := q.open(ctx, analyzed); err != nil {
		return nil, err
	}
	isOpen = true
	return q, nil
}

// IDs returns the ID that the query has in every run on its checkpoint, and that of this run.
func (q *Query) IDs() (id, runID string) { return q.past.QueryID, q.runID }

// Describe says what the query reads and writes.
func (q *Query) Describe() (sources []string, sink string) {
	for _, t := range q.plan.Streams() {
		sources = append(sources, t.String())
	}
	return sources, q.sink.String()
}

func (q *Query) settings() conf.Settings { return q.session.Settings.Current() }

func (q *Query) open(ctx context.Context, analyzed logical.Plan) (err error) {
	host := incremental.Host{Runtime: q.session.Runtime, NewStore: q.newStore}
	if q.plan, err = incremental.Prepare(q.session.Query(ctx), host, analyzed, q.spec.Mode); err != nil {
		return err
	}
	lent := stream.Host{
		Settings: q.settings(), Pool: q.session.Runtime.Memory, Logger: q.session.Logger, NewStore: q.newStore,
	}
	for _, t := range q.plan.Streams() {
		source, err := t.NewSource(lent)
		if err != nil {
			return err
		}
		q.sources = append(q.sources, source)
	}
	if err := q.openJournal(ctx); err != nil {
		return err
	}
	if err := q.findPositions(ctx); err != nil {
		return err
	}
	output := stream.Output{
		QueryID: q.past.QueryID, Mode: q.spec.Mode, Schema: logical.Schema(analyzed), FirstBatch: q.nextID(),
		Pool: q.session.Runtime.Memory,
	}
	q.sink, err = openSink(ctx, q.session, q.spec, output)
	return err
}

func (q *Query) newStore(layout state.Layout) *state.Store {
	store := state.New(q.session.Runtime.Memory, spill.DirOf(q.settings()), layout)
	q.stores = append(q.stores, store)
	return store
}

// openJournal takes the checkpoint, and leaves the spec with the options that are the sink's.
func (q *Query) openJournal(ctx context.Context) error {
	folder, err := q.checkpointFolder()
	if err != nil {
		return err
	}
	q.spec.Target.Options = maps.Clone(q.spec.Target.Options)
	delete(q.spec.Target.Options, checkpointOption)
	if folder == nil {
		q.journal, q.past.QueryID = forgetful{q.stores}, uuid.NewString()
		return nil
	}
	if err := checkApartFromSink(*folder, q.spec, q.settings()); err != nil {
		return err
	}
	query := checkpoint.Query{Stores: q.stores}
	for _, t := range q.plan.Streams() {
		query.Sources = append(query.Sources, t.Kind())
	}
	opened, past, err := checkpoint.Open(ctx, *folder, query)
	if err != nil {
		return err
	}
	q.journal, q.past = opened, past
	return nil
}

const checkpointOption = "checkpointlocation"

// checkpointFolder returns nil for a query that needs no checkpoint and was given none.
func (q *Query) checkpointFolder() (*storage.Path, error) {
	if location, ok := q.spec.Target.Options[checkpointOption]; ok {
		if location == "" {
			return nil, types.Errorf("INVALID_EMPTY_LOCATION", "the option checkpointLocation is empty")
		}
		folder, err := storage.Resolve(location, q.settings())
		return &folder, err
	}
	location := conf.CheckpointLocation.Get(q.settings())
	if location == "" {
		return nil, checkNeedsNoCheckpoint(q.spec)
	}
	parent, err := storage.Resolve(location, q.settings())
	if err != nil {
		return nil, err
	}
	if q.spec.Name == "" {
		return new(parent.Join(q.runID)), nil
	}
	folder := parent.Join(q.spec.Name)
	if folder == parent || !parent.Contains(folder) {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE",
			"the query name %q cannot name a folder within %s", q.spec.Name, conf.CheckpointLocation.Name)
	}
	return &folder, nil
}

// findPositions also tells the sources of the last commit, which the run that made it may not have lived to do.
func (q *Query) findPositions(ctx context.Context) (err error) {
	q.positions = make([]stream.Offset, len(q.sources))
	if q.past.Committed != nil {
		return q.moveOn(ctx, q.past.Committed.Ranges)
	}
	for i := 0; i < len(q.sources) && q.past.Pending == nil && err == nil; i++ {
		q.positions[i], err = q.sources[i].Begin(ctx)
	}
	return err
}

// moveOn puts each source behind its range of a committed batch.
func (q *Query) moveOn(ctx context.Context, ranges []stream.Range) error {
	for i, r := range ranges {
		q.positions[i] = r.End
		if r.IsEmpty() && r.Detail == nil {
			continue
		}
		if err := q.sources[i].Commit(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (q *Query) nextID() int64 {
	if q.past.Committed == nil {
		return 0
	}
	return q.past.Committed.ID + 1
}

// close frees what the query holds. The checkpoint goes last, since the next run may start as soon as it has.
func (q *Query) close() error {
	var errs []error
	for _, source := range q.sources {
		errs = append(errs, source.Close())
	}
	if q.sink != nil {
		errs = append(errs, q.sink.Close())
	}
	if q.journal != nil {
		errs = append(errs, q.journal.Close())
	}
	for _, store := range q.stores {
		store.Close()
	}
	return errors.Join(errs...)
}

// forgetful is the journal of a query without a checkpoint.
type forgetful struct{ stores []*state.Store }

func (forgetful) Plan(context.Context, checkpoint.Batch) error { return nil }
func (forgetful) Close() error                                 { return nil }

func (f forgetful) Commit(ctx context.Context, _ stream.Watermarks) error {
	for _, store := range f.stores {
		if err := store.ForgetChanges(ctx); err != nil {
			return err
		}
	}
	return nil
}
