package folder

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
)

// OpenGuessing is [Open] that may read only the start of large text files. It returns either the table or a guess.
func OpenGuessing(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, table.Guess, error) {
	t, err := open(ctx, spec, settings, spec.Schema == nil)
	if err != nil {
		return nil, nil, err
	}
	guessed, ok := t.format.(format.Guess)
	if !ok {
		return t, nil, nil
	}
	g := &guess{Guess: guessed, table: t, opened: t.latest.Load(), spec: spec, settings: settings}
	g.start = t.withFormat(guessed.Start())
	g.start.schema, g.start.inFiles = t.schema, t.inFiles
	t.isGuess, g.start.isGuess = true, true
	if _, err := g.start.newSnapshot(ctx, g.opened.listing, g.opened.partitions); err != nil {
		return nil, nil, err
	}
	return nil, g, nil
}

// withFormat returns a table of the same files that has no columns yet.
func (t *Table) withFormat(f format.Format) *Table {
	return &Table{source: t.source, name: t.name, kind: t.kind, finder: t.finder, key: t.key, commits: t.commits, format: f}
}

type guess struct {
	format.Guess
	table, start *Table
	opened       *Snapshot
	spec         table.Spec
	settings     conf.Settings

	mu sync.Mutex
	// The outcome of Settle:
	exact table.Table
	held  bool
	err   error
}

func (g *guess) Table() table.Table { return g.table }
func (g *guess) Start() table.Table { return g.start }

func (g *guess) Settle(ctx context.Context) (table.Table, bool, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.exact != nil || g.err != nil {
		return g.exact, g.held, g.err
	}
	exact, held, err := g.settle(ctx)
	if err != nil && g.hasChanged(ctx) {
		exact, err = tableOrNil(Open(ctx, g.spec, g.settings))
	}
	if err == nil || ctx.Err() == nil {
		g.exact, g.held, g.err = exact, held, err
	}
	return exact, held, err
}

func tableOrNil(t *Table, err error) (table.Table, error) {
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (g *guess) settle(ctx context.Context) (_ table.Table, held bool, err error) {
	whole, same, err := g.Guess.Settle(ctx)
	if err != nil {
		return nil, false, err
	}
	t := g.table.withFormat(whole)
	if t.schema, err = t.resolveSchema(ctx, nil, g.opened.partitions); err != nil {
		return nil, false, err
	}
	if _, err := t.newSnapshot(ctx, g.opened.listing, g.opened.partitions); err != nil {
		return nil, false, err
	}
	return t, same && slices.Equal(t.schema, g.table.schema) && slices.Equal(t.inFiles, g.table.inFiles), nil
}

// hasChanged reports whether there are other files now than those that the guess was made from.
func (g *guess) hasChanged(ctx context.Context) bool {
	listed, err := g.table.finder.list(ctx, nil)
	return err != nil || !listed.equals(g.opened.listing)
}
