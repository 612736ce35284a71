package command

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Plan returns a relation's analyzed plan, which rests on no guess.
func (s *Session) Plan(ctx context.Context, r syntax.Relation) (logical.Plan, error) {
	return s.start(ctx, catalog.Args{}).plan(r)
}

func (x *execution) plan(r syntax.Relation) (logical.Plan, error) {
	if resolved, ok := r.(*syntax.Resolved); ok {
		switch done := resolved.Payload.(type) {
		case analyzer.Analyzed:
			return done.Root, nil
		case *Draft:
			return done.root(x.q)
		}
	}
	return x.analyzer().Plan(r)
}

// Run gives a relation's columns to start, once they are certain, and then its rows to yield.
func (s *Session) Run(
	ctx context.Context, r syntax.Relation, start func(types.Schema) error, yield func(*vector.Batch) error,
) error {
	return s.start(ctx, catalog.Args{}).guessing(func(x *execution) error {
		plan, err := x.plan(r)
		if err != nil {
			return err
		}
		if err := x.guesses.admit(plan); err != nil {
			return err
		}
		return x.stream(plan, start, yield)
	})
}

func (x *execution) stream(plan logical.Plan, start func(types.Schema) error, yield func(*vector.Batch) error) error {
	started := false
	begin := func() error {
		if started {
			return nil
		}
		if err := x.guesses.confirm(x.q.Context); err != nil {
			return err
		}
		started = true
		return start(logical.Schema(plan))
	}
	if !x.guesses.isPending() {
		if err := begin(); err != nil {
			return err
		}
		return x.run(plan, yield)
	}
	if batches, ok := x.peek(plan); ok {
		return x.handOver(plan, batches, start, yield)
	}
	err := x.run(plan, func(b *vector.Batch) error {
		if err := begin(); err != nil {
			return err
		}
		return yield(b)
	})
	if err != nil {
		return err
	}
	return begin()
}

// peek returns the rows of a query under a LIMIT, if the start of its one file has all of them.
func (x *execution) peek(plan logical.Plan) (batches []*vector.Batch, ok bool) {
	const mostRows, mostBytes = 100_000, 16 << 20
	guess := x.guesses.made[0]
	wanted := mostRowsOf(plan)
	if len(x.guesses.made) > 1 || wanted == 0 || wanted > mostRows || !keepsPrefix(plan, guess.Table()) {
		return nil, false
	}
	plan = logical.MapScans(plan, func(s *logical.Scan) *logical.Scan {
		first := *s
		first.Table = guess.Start()
		return &first
	})
	var rows, bytes int64
	err := x.run(plan, func(b *vector.Batch) error {
		batches = append(batches, b)
		rows += int64(b.Len)
		if bytes += b.Size(); bytes > mostBytes {
			return errors.New("the rows are too large to hold back")
		}
		return nil
	})
	return batches, err == nil && rows == wanted // A failure that is real will come again.
}

// handOver gives the caller what peek has returned.
func (x *execution) handOver(
	plan logical.Plan, batches []*vector.Batch, start func(types.Schema) error, yield func(*vector.Batch) error,
) error {
	g := x.guesses
	if err := g.made[0].WarnOfStart(x.q.Context); err != nil {
		return err
	}
	for _, d := range g.drafts {
		d.peeked.Store(true)
	}
	g.made = nil // Whatever fails from here on is the caller's, and the query must not start again.
	err := start(logical.Schema(plan))
	for i := 0; i < len(batches) && err == nil; i++ {
		err = yield(batches[i])
	}
	return err
}

// mostRowsOf returns the number of rows that the limits at the top of a plan allow.
func mostRowsOf(p logical.Plan) int64 {
	switch p := p.(type) {
	case *logical.Project:
		return mostRowsOf(p.Input)
	case *logical.Limit:
		if p.Count != logical.NoLimit {
			return min(p.Count, mostRowsOf(p.Input))
		}
	}
	return math.MaxInt64
}

// keepsPrefix reports whether a plan reads only t, and the first rows of t give the first rows of the plan.
func keepsPrefix(p logical.Plan, t table.Table) bool {
	switch p := p.(type) {
	case *logical.Scan:
		return p.Table == t
	case *logical.Project, *logical.Filter, *logical.Generate, *logical.Limit:
		return !slices.ContainsFunc(logical.Exprs(p), expr.Contains[*logical.Subquery]) && keepsPrefix(p.Children()[0], t)
	}
	return false
}
