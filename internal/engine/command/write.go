package command

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/logical"
)

// write is a query's rows on their way into a sink.
type write struct {
	sink   *table.Sink
	intent table.Intent // without what the plan tells
	plan   logical.Plan

	// These are for an INSERT, whose plan has been made to fit its table.
	table      *catalog.Table
	static     partitionSpec
	castValues bool // see syntax.Insert.CastValues
}

// Save runs a plan into a target, all or nothing.
func (s *Session) Save(q *builtin.QueryContext, plan logical.Plan, target table.Target) error {
	w, err := writeTo(q, plan, target)
	if err != nil {
		return err
	}
	return s.write(q, []*write{w}, func() error { return nil })
}

func writeTo(q *builtin.QueryContext, plan logical.Plan, target table.Target) (*write, error) {
	target.Format = cmp.Or(target.Format, conf.DefaultFormat.Get(q.Settings))
	sink, err := tables.NewSink(target, q.Settings)
	return &write{sink: sink, intent: table.Intent{Mode: target.Mode}, plan: plan}, err
}

// write carries out the writes of one statement as one job. It runs every query before it commits
// any, so a query that fails changes nothing. The last step, then, is part of the job too.
func (s *Session) write(q *builtin.QueryContext, writes []*write, then func() error) error {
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
		return then()
	}
	plans := make([]logical.Plan, len(writes))
	for i, w := range writes {
		plans[i] = &logical.Write{Input: w.plan, To: begun[w]}
	}
	return s.Runtime.Write(q, plans, func() error {
		for _, w := range writes {
			if err := begun[w].Commit(q.Context); err != nil {
				return err
			}
		}
		return then()
	})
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
