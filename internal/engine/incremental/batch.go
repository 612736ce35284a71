package incremental

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

// Batch is the input of one batch.
type Batch struct {
	// Snapshots has the new rows of each of the Streams, or nil where there are none.
	Snapshots  []table.Snapshot
	Watermarks stream.Watermarks
	// Scope ends when the batch does.
	Scope *table.Scope
	// IsDrained promises that the plan of Advance runs to its end if it runs at all, which spares a copy of the rows.
	IsDrained bool
}

// batchRun is a batch between Advance and Finish.
type batchRun struct {
	*run
	watermarks stream.Watermarks
	sources    map[table.Table]*lent // by the stream, if that has new rows
	extents    extents
	watched    []*watched // those that are left to run with whatever reads them
	figures    []event.StateOperator
}

// Advance brings the state up to date with a batch, whose time is q.Now. It returns the plan of the rows for the
// sink, which reads no stream and has the query's columns. That may run any number of times, and gives an error once
// the scope has ended.
func (p *Plan) Advance(q *builtin.QueryContext, batch Batch) (logical.Plan, error) {
	b := &batchRun{run: newRun(q, p.runtime, batch.Scope), watermarks: batch.Watermarks, sources: map[table.Table]*lent{}}
	for i, snapshot := range batch.Snapshots {
		if snapshot != nil {
			b.sources[p.streams[i]] = &lent{of: p.streams[i], snapshot: snapshot, run: b.run}
		}
	}
	p.current = b
	p.seeds.next()
	rows, err := b.rows(p.root, batch.IsDrained)
	if err != nil {
		return nil, err
	}
	return optimizer.ReadClock(q, rows), nil
}

// rows returns an ordinary plan for the rows that a node gives in this batch.
// IsDrained says that whatever reads that plan will run it to its end.
func (b *batchRun) rows(n *node, isDrained bool) (_ logical.Plan, err error) {
	if !n.isStreaming {
		return n.plan, nil
	}
	inputs := make([]logical.Plan, len(n.inputs))
	for i, input := range n.inputs {
		if inputs[i], err = b.rows(input, n.drains(isDrained)); err != nil {
			return nil, err
		}
	}
	if n.operator != nil {
		return b.advance(n, inputs)
	}
	switch plan := n.plan.(type) {
	case *logical.Scan:
		return b.scan(plan), nil
	case *logical.Watermark:
		w := b.extents.watch(plan, inputs[0])
		if !isDrained {
			return b.materialize(w.rows)
		}
		b.watched = append(b.watched, w)
		return w.rows, nil
	}
	return logical.MapChildren(n.plan, func(child logical.Plan) logical.Plan {
		return inputs[slices.Index(n.plan.Children(), child)]
	}), nil
}

// drains reports whether n is sure to read all rows of its inputs, given whether all of its own are read.
func (n *node) drains(isDrained bool) bool {
	if n.hasSubquery { // It becomes a join.
		return false
	}
	switch n.plan.(type) {
	case *logical.Watermark:
		return true
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate, *logical.Expand, *logical.Union,
		*logical.Repartition:
		return isDrained
	}
	return n.operator != nil
}

func (b *batchRun) scan(of *logical.Scan) logical.Plan {
	source := b.sources[of.Table]
	if source == nil {
		return &logical.Values{Columns: of.Columns}
	}
	scan := *of
	scan.Table = source
	return &scan
}

func (b *batchRun) advance(n *node, inputs []logical.Plan) (logical.Plan, error) {
	s := &step{run: b.run, late: n.watermark(b.watermarks.Late), evict: n.watermark(b.watermarks.Evict)}
	rows, err := n.operator.advance(s, inputs)
	s.figures.OperatorName = n.operator.name()
	s.figures.NumRowsDroppedByWatermark += s.dropped.Load()
	for _, store := range n.stores {
		size := store.Size()
		s.figures.NumRowsTotal += size.Rows
		s.figures.MemoryUsedBytes += size.Memory
		s.figures.SpilledBytes += size.Spilled
	}
	b.figures = append(b.figures, s.figures)
	return rows, err
}

// Outcome is what a batch has come to.
type Outcome struct {
	// Next has the watermarks of the batch after it.
	Next stream.Watermarks
	// InputRows counts the rows of each of the Streams.
	InputRows []int64
	EventTime event.EventTime
	Operators []event.StateOperator
}

// Finish comes after the sink has taken the rows of Advance, and before the scope ends.
func (p *Plan) Finish(ctx context.Context) (outcome Outcome, err error) {
	b := p.current
	p.current = nil
	b.query = new(*b.query)
	b.query.Context = ctx
	slices.Reverse(b.figures) // Spark lists them from the root down.
	outcome = Outcome{Operators: b.figures, InputRows: make([]int64, len(p.streams))}
	for _, w := range b.watched {
		if w.hasRun.Load() {
			continue
		}
		// The sink had the batch already, or the optimizer found that these rows make no difference to their reader.
		if err := b.each(withColumns(w.rows, nil), func(*vector.Batch) error { return nil }); err != nil {
			return outcome, err
		}
	}
	outcome.Next, outcome.EventTime = b.extents.next(b.watermarks, p.followsFastest), b.extents.report(b.watermarks)
	for i, t := range p.streams {
		if b.sources[t] == nil {
			continue
		}
		if outcome.InputRows[i], err = b.sources[t].count(); err != nil {
			return outcome, err
		}
	}
	return outcome, nil
}
