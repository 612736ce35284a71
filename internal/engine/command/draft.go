package command

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Draft is the analyzer.Planner of a query that has been analyzed on guesses. It gives
// that plan only to an action that sees to the guesses, and the exact plan to all others.
type Draft struct {
	guessed logical.Plan
	guesses *guesses
	peeked  atomic.Bool // rows from the start of its file have been handed out

	mu        sync.Mutex
	execution *execution // that analyzed it
	query     syntax.Relation
	exact     logical.Plan
}

// query analyzes a query that is run later.
func (x *execution) query(r syntax.Relation) (result Result, _ error) {
	err := x.guessing(func(attempt *execution) error {
		plan, err := attempt.analyzer().Plan(r)
		result = Result{Plan: plan}
		if g := attempt.guesses; err == nil && g.isPending() {
			result = Result{Draft: &Draft{guessed: plan, guesses: g, execution: x, query: r}}
		}
		return err
	})
	return result, err
}

func (*Draft) String() string { return "a DataFrame" }

// Plan implements analyzer.Planner.
func (d *Draft) Plan(q *builtin.QueryContext, _ []logical.Plan) (logical.Plan, error) {
	plan, err := d.root(q)
	if err != nil {
		return nil, err
	}
	return logical.Reuse(plan), nil
}

// root is Plan without a clone.
func (d *Draft) root(q *builtin.QueryContext) (logical.Plan, error) {
	if g := guessesOf(q.Context); g != nil && !g.closed.Load() && d.guesses.isPending() {
		g.made, g.drafts = append(g.made, d.guesses.made...), append(g.drafts, d)
		return d.guessed, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.exact != nil {
		return d.exact, nil
	}
	x := *d.execution
	x.q = withContext(x.q, q.Context)
	exact, err := x.analyzer().Plan(d.query)
	if err != nil {
		return nil, err
	}
	d.exact = exact
	d.guesses.settled.Store(true)
	if before, now := logical.Schema(d.guessed), logical.Schema(exact); d.peeked.Load() && !slices.Equal(before, now) {
		x.Logger.Warn("the whole file has other columns than its start, from which the rows of a LIMIT were read",
			"start", before.String(), "whole", now.String(), "fix", "ask for the schema first, or give one")
	}
	return exact, nil
}
