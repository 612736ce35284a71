package command

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// write is a query's rows on their way into a sink.
type write struct {
	sink   *table.Sink
	intent table.Intent // without what the plan tells
	plan   logical.Plan
	format string // of a target

	// These are for an INSERT, whose plan has been made to fit its table.
	table      *catalog.Table
	static     partitionSpec
	castValues bool     // see syntax.Insert.CastValues
	omitted    []string // the columns that the statement gives no value
}

// Save runs a relation into a target, all or nothing.
func (s *Session) Save(ctx context.Context, r syntax.Relation, target table.Target) error {
	return s.start(ctx, catalog.Args{}).guessing(func(x *execution) error {
		plan, err := x.plan(r)
		if err != nil {
			return err
		}
		w, err := writeTo(x.q, plan, target)
		if err != nil {
			return err
		}
		if tables.IsDelta(w.format) {
			root, _ := rolling.Folder(target, x.q.Settings) // The sink has found it.
			if isDone, err := x.saveReplacing(root, target, plan); isDone {
				return err
			}
		}
		return x.write([]*write{w}, func() error { return nil })
	})
}

// Write runs a plan into a sink, all or nothing, and returns how many rows it wrote.
func (s *Session) Write(ctx context.Context, plan logical.Plan, sink *table.Sink, mode table.SaveMode) (int64, error) {
	x := s.start(ctx, catalog.Args{})
	err := x.write([]*write{{sink: sink, intent: table.Intent{Mode: mode}, plan: plan}}, func() error { return nil })
	return *x.inserted, err
}

func writeTo(q *builtin.QueryContext, plan logical.Plan, target table.Target) (*write, error) {
	target.Format = cmp.Or(target.Format, conf.DefaultFormat.Get(q.Settings))
	sink, err := tables.NewSink(target, q.Settings)
	return &write{sink: sink, intent: table.Intent{Mode: target.Mode}, plan: plan, format: target.Format}, err
}

// write carries out the writes of one statement as one job. It runs every query before it commits
// any, so a query that fails changes nothing. The last step, then, is part of the job too.
func (x *execution) write(writes []*write, then func() error) error {
	q := x.q
	for _, w := range writes {
		if err := logical.RefuseStream(w.plan); err != nil {
			return err
		}
		if err := x.guesses.admit(w.plan); err != nil {
			return err
		}
		if x.guesses.isPending() && w.isOnServer() { // There, even a write that fails may be noticed.
			return errUnsure
		}
	}
	var locks table.Scope
	defer locks.End()
	begun := map[*write]*table.Write{}
	byLocation := func(a, b *write) int { return cmp.Compare(a.sink.Location, b.sink.Location) }
	for _, w := range slices.SortedStableFunc(slices.Values(writes), byLocation) {
		intent := w.intent
		intent.Schema, intent.Reads = logical.Schema(w.plan), withInputs(logical.Tables(w.plan))
		intent.Exclusive = len(writes) > 1
		started, err := table.BeginWrite(q.Context, &locks, w.sink, intent)
		if err != nil && !errors.Is(err, table.ErrSkipped) {
			return err
		}
		begun[w] = started
	}
	writes = slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return begun[w] == nil })
	if len(writes) == 0 {
		if err := x.guesses.confirm(q.Context); err != nil {
			return err
		}
		return then()
	}
	plans := make([]logical.Plan, len(writes))
	for i, w := range writes {
		fitted, err := x.fitWrite(w, begun[w].Shape())
		if err != nil {
			return err
		}
		plans[i] = &logical.Write{Input: fitted, To: begun[w]}
	}
	return x.Runtime.Write(q, plans, func() error {
		if err := x.guesses.confirm(q.Context); err != nil {
			return err
		}
		for _, w := range writes {
			if err := begun[w].Commit(q.Context); err != nil {
				return err
			}
			*x.inserted += begun[w].Rows()
		}
		return then()
	})
}

func (w *write) isOnServer() bool {
	return tables.OnServer(w.format) || w.table != nil && tables.OnServer(w.table.Format)
}

// withInputs returns some tables, and those that their rows come from.
func withInputs(all []table.Table) []table.Table {
	for i := 0; i < len(all); i++ {
		if derived, ok := all[i].(table.Derived); ok {
			all = append(all, derived.Inputs()...)
		}
	}
	return all
}

// sinkOf returns where the rows of a table go.
func (x *execution) sinkOf(t *catalog.Table, options map[string]string) (*table.Sink, error) {
	opened, err := t.Open(x.q.Context, x.q.Settings)
	if err != nil {
		return nil, err
	}
	writable, ok := opened.(table.Writable)
	if !ok {
		return nil, notATable(t, "INSERT")
	}
	return writable.Sink(x.q.Context, table.Insert{PartitionBy: t.PartitionBy, Options: options, Settings: x.q.Settings})
}
