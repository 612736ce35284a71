package command

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/managed"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// This file is about statements that are analyzed on a guess at the columns of their files. The guess is settled
// before a row or a schema leaves and before a write commits. If it has not held, the statement starts again.

// guesses has the files that one statement has opened without options. Only its analysis changes it, on one goroutine.
type guesses struct {
	opened  map[*syntax.Read]openedFiles
	made    []table.Guess // those of its drafts too
	drafts  []*Draft      // that it is built on
	closed  atomic.Bool   // it takes no more guesses
	settled atomic.Bool
}

// openedFiles has a table or a guess.
type openedFiles struct {
	table table.Table
	guess table.Guess
}

type guessesKey struct{}

// guessesOf returns those of the statement that a context belongs to, or nil.
func guessesOf(ctx context.Context) *guesses {
	g, _ := ctx.Value(guessesKey{}).(*guesses)
	return g
}

// errUnsure ends an attempt that cannot go on with its guesses.
var errUnsure = errors.New("the statement starts again, with the columns of the whole files")

// isPending reports whether the statement rests on a guess. Like admit and confirm, it takes nil for no guesses.
func (g *guesses) isPending() bool { return g != nil && len(g.made) > 0 && !g.settled.Load() }

// open opens files for the analyzer. The second attempt gets what the first has found.
func (g *guesses) open(ctx context.Context, read *syntax.Read, spec table.Spec, settings conf.Settings) (table.Table, error) {
	files, ok := g.opened[read]
	if !ok {
		if g.closed.Load() {
			return tables.Open(ctx, spec, settings)
		}
		var err error
		if files.table, files.guess, err = folder.OpenGuessing(ctx, spec, settings); err != nil {
			return nil, err
		}
		g.add(read, files)
	}
	switch {
	case files.guess == nil:
		return files.table, nil
	case !g.closed.Load():
		return files.guess.Table(), nil
	}
	exact, _, err := files.guess.Settle(ctx)
	return exact, err
}

func (g *guesses) add(read *syntax.Read, files openedFiles) {
	if g.opened == nil {
		g.opened = map[*syntax.Read]openedFiles{}
	}
	g.opened[read] = files
	if files.guess != nil {
		g.made = append(g.made, files.guess)
	}
}

// settle reports whether all the guesses have held.
func (g *guesses) settle(ctx context.Context) (held bool, _ error) {
	g.closed.Store(true)
	held = true
	for _, guess := range g.made {
		_, same, err := guess.Settle(ctx)
		if err != nil {
			return false, err
		}
		held = held && same
	}
	g.settled.Store(true)
	for _, d := range g.drafts {
		d.guesses.settled.Store(true)
	}
	return held, nil
}

// admit ends the analysis. It fails if plans that rest on a guess would be noticed running twice.
func (g *guesses) admit(plans ...logical.Plan) error {
	if g == nil {
		return nil
	}
	g.closed.Store(true)
	for _, p := range plans {
		if g.isPending() && !canRunTwice(p) {
			return errUnsure
		}
	}
	return nil
}

// confirm fails unless what has been computed on the guesses may be used.
func (g *guesses) confirm(ctx context.Context) error {
	if !g.isPending() {
		return nil
	}
	held, err := g.settle(ctx)
	if err == nil && !held {
		return errUnsure
	}
	return err
}

// canRunTwice reports whether a plan calls none of the user's Go code, reads from no server and fills no cache.
func canRunTwice(root logical.Plan) bool {
	can := true
	logical.Walk(root, func(p logical.Plan) bool {
		switch p := p.(type) {
		case *logical.MapPartitions:
			can = false
		case *logical.Scan:
			switch p.Table.(type) {
			case *folder.Table, *managed.Table, *memtable.Table, *edit.Target, delta.View:
			default:
				can = false
			}
		}
		for _, e := range logical.Exprs(p) {
			expr.Walk(e, func(e expr.Expr) bool {
				can = can && canEvaluateTwice(e)
				return can
			})
		}
		return can
	})
	return can
}

func canEvaluateTwice(e expr.Expr) bool {
	const goPrefix = "go:" // of the names of the user's functions
	switch e := e.(type) {
	case *logical.Subquery:
		return canRunTwice(e.Plan)
	case *expr.Call:
		return !strings.HasPrefix(e.Fn.Name, goPrefix)
	case *expr.Aggregate:
		return !strings.HasPrefix(e.Fn.Name, goPrefix)
	}
	return true
}

// guessing makes an attempt at a statement, on guesses. If one of those may be why it fails, it makes a second without.
func (x *execution) guessing(attempt func(*execution) error) error {
	ctx, g, guessing := x.q.Context, &guesses{}, *x
	defer g.closed.Store(true)
	guessing.guesses, guessing.q = g, withContext(x.q, context.WithValue(ctx, guessesKey{}, g))
	x.names.OpenFiles = g.open
	err := attempt(&guessing)
	if err == nil || len(g.made) == 0 || ctx.Err() != nil {
		return err
	}
	held, unsettled := g.settle(ctx)
	if unsettled == nil && held && !errors.Is(err, errUnsure) && !errors.Is(err, table.ErrStaleGuess) {
		return err
	}
	return attempt(x) // If the files have a fault, the analyzer now meets it, and gives its place in the statement.
}

func withContext(q *builtin.QueryContext, ctx context.Context) *builtin.QueryContext {
	changed := *q
	changed.Context = ctx
	return &changed
}

// sureJobs runs the jobs of an analysis, such as that for the values of a PIVOT. They must not rest on a guess.
type sureJobs struct {
	analyzer.Jobs
	guesses *guesses
}

func (j sureJobs) check() error {
	j.guesses.closed.Store(true)
	if j.guesses.isPending() {
		return errUnsure
	}
	return nil
}

func (j sureJobs) Query(q *builtin.QueryContext, p logical.Plan, yield func(*vector.Batch) error) error {
	if err := j.check(); err != nil {
		return err
	}
	return j.Jobs.Query(q, p, yield)
}

func (j sureJobs) Keep(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error) {
	if err := j.check(); err != nil {
		return nil, err
	}
	return j.Jobs.Keep(q, p)
}
