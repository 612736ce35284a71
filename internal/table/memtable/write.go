package memtable

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Sink implements [table.Writable]. Of the options, the table heeds only partitionOverwriteMode.
func (t *Table) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		x := t.begin(scope, insert.Settings)
		if intent.Exclusive || intent.Mode == table.Overwrite && slices.ContainsFunc(intent.Reads, t.SharesRows) {
			return x, t.takeTurn(ctx, scope)
		}
		return x, nil
	}
	if _, ok := insert.Options["txnappid"]; ok { // To ignore it would write the rows twice.
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "the option txnAppId needs a Delta table, and %s is not one", t)
	}
	sink := t.sink(insert.Settings, begin)
	if mode, ok := insert.Options["partitionoverwritemode"]; ok {
		if sink.Dynamic = strings.EqualFold(mode, "dynamic"); !sink.Dynamic && !strings.EqualFold(mode, "static") {
			return nil, types.Errorf("INVALID_PARAMETER_VALUE", "partitionOverwriteMode takes static or dynamic, not %q", mode)
		}
	}
	return sink, nil
}

func (t *Table) sink(
	settings conf.Settings, begin func(context.Context, *table.Scope, table.Intent) (table.Transaction, error),
) *table.Sink {
	return &table.Sink{
		Location: t.String(), PartitionBy: t.partitionBy, Settings: settings,
		Dynamic: conf.PartitionOverwriteMode.Get(settings) == "DYNAMIC", Begin: begin,
	}
}

func (t *Table) begin(scope *table.Scope, settings conf.Settings) *transaction {
	x := &transaction{Table: t, stored: t.schema, scope: scope, settings: settings}
	scope.OnEnd(x.discard)
	return x
}

// SharesRows reports whether another table is this one, perhaps under another name or with other columns.
func (t *Table) SharesRows(other table.Table) bool {
	held, ok := other.(*Table)
	return ok && held.rows == t.rows
}

// transaction keeps other writes out as late as it may, so that a long INSERT holds up no other.
type transaction struct {
	*Table
	stored   types.Schema // the columns that the table has after the commit
	scope    *table.Scope
	settings conf.Settings

	mu          sync.Mutex
	uncommitted []*spill.BlockStore
}

type turnKey struct{ *rows }

// takeTurn keeps other statements from committing until the scope ends.
func (t *Table) takeTurn(ctx context.Context, scope *table.Scope) error {
	_, err := table.Share(scope, turnKey{t.rows}, func() (held struct{}, err error) {
		select {
		case t.turn <- held:
			scope.OnEnd(func() { <-t.turn })
			return held, nil
		case <-ctx.Done():
			return held, ctx.Err()
		}
	})
	if err == nil && t.isRetired.Load() {
		return table.Conflict(t.name, "was replaced")
	}
	return err
}

// discard frees at once what a failed statement wrote, rather than leave it to the collector.
func (x *transaction) discard() {
	for _, store := range x.uncommitted {
		store.Discard()
	}
}

func (x *transaction) NewWriter(context.Context, int64) (table.Writer, error) {
	keys := make([]int, len(x.partitionBy))
	for k := range keys {
		keys[k] = len(x.stored) - len(keys) + k
	}
	w := &writer{transaction: x, store: x.newStore()}
	w.router = table.NewRouter(x.stored, keys, x.settings, w.open)
	return w, nil
}

func (x *transaction) newStore() *spill.BlockStore {
	store := newStore(x.pool, x.stored, x.settings)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.uncommitted = append(x.uncommitted, store)
	return store
}

func (x *transaction) Parts(ctx context.Context, prefixes [][]string) (parts []table.Part, err error) {
	if err := x.takeTurn(ctx, x.scope); err != nil || len(prefixes) == 0 {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, prefix := range prefixes {
		wanted[table.PartitionKey(prefix)] = true
	}
	for _, p := range x.content.Load().partitions {
		if wanted[table.PartitionKey(p.values[:len(prefixes[0])])] {
			parts = append(parts, p)
		}
	}
	return parts, nil
}

func (x *transaction) Commit(ctx context.Context, change table.Change) error {
	if err := x.takeTurn(ctx, x.scope); err != nil {
		return err
	}
	x.changing.Lock()
	defer x.changing.Unlock()
	old := x.content.Load()
	if err := x.checkColumns(old); err != nil {
		return err
	}
	kept, removed := without(old.partitions, change.Remove)
	if removed != len(change.Remove) {
		return table.Conflict(x.name, "was changed")
	}
	if !slices.Equal(x.stored, x.schema) {
		kept = x.widened(kept)
	}
	partitions := with(kept, change.Add)
	if removed > 0 {
		var err error
		if partitions, err = x.compacted(partitions); err != nil {
			return err
		}
	}
	x.content.Store(&content{version: old.version + 1, schema: x.stored, partitions: partitions})
	x.uncommitted = nil
	return nil
}

// checkColumns fails if columns or fields have been added since t was made.
func (t *Table) checkColumns(now *content) error {
	if !slices.Equal(now.schema, t.schema) {
		return table.Conflict(t.name, "got new columns")
	}
	return nil
}

// widened gives the old rows of some partitions NULL in the columns and fields that are new. It writes to the list.
func (x *transaction) widened(partitions []*partition) []*partition {
	at := len(x.schema) - len(x.partitionBy)
	s := splice{from: at, to: at, shape: x.stored}
	for _, f := range x.stored[at : len(x.stored)-len(x.partitionBy)] {
		s.values = append(s.values, vector.Null(f.Type))
	}
	for i, p := range partitions {
		partitions[i] = p.spliced(p.values, s)
	}
	return partitions
}

// without returns a new list of partitions that lacks some of them, or some of their chunks, and how many of those
// it found. A partition goes with its last chunk.
func without(partitions []*partition, parts []table.Part) (kept []*partition, found int) {
	wholes, chunks := map[*partition]bool{}, map[*chunk]bool{}
	for _, part := range parts {
		if p, ok := part.(*piece); ok {
			chunks[p.chunk] = true
		} else {
			wholes[part.(*partition)] = true
		}
	}
	isGone := func(c *chunk) bool { return chunks[c] }
	for _, p := range partitions {
		switch {
		case wholes[p]:
			found++
		case len(chunks) == 0 || !slices.ContainsFunc(p.chunks, isGone):
			kept = append(kept, p)
		default:
			left := slices.DeleteFunc(slices.Clone(p.chunks), isGone)
			if found += len(p.chunks) - len(left); len(left) > 0 {
				kept = append(kept, &partition{p.values, p.key, left})
			}
		}
	}
	return kept, found
}

// with adds each part to the partition that has its values, or to the end. It writes to the list.
func with(partitions []*partition, added []table.Part) []*partition {
	places := make(map[string]int, len(partitions))
	for i, p := range partitions {
		places[p.key] = i
	}
	for _, part := range added {
		p, ok := part.(*partition)
		if !ok {
			p = newPartition(part.Partition())
		}
		if at, exists := places[p.key]; exists {
			partitions[at] = partitions[at].plus(p)
			continue
		}
		places[p.key] = len(partitions)
		partitions = append(partitions, p)
	}
	return partitions
}

// writer copies one task's rows into partitions of its own.
type writer struct {
	*transaction
	store  *spill.BlockStore
	router *table.Router[*partition]
	parts  []table.Part
}

func (w *writer) open(values []string) (*partition, error) {
	p := newPartition(values)
	w.parts = append(w.parts, p)
	return p, nil
}

func (w *writer) Write(b *vector.Batch) error {
	if end := len(w.schema); len(b.Cols) > end { // The new columns come last.
		keys := end - len(w.partitionBy)
		b = &vector.Batch{Cols: slices.Concat(b.Cols[:keys], b.Cols[end:], b.Cols[keys:end]), Len: b.Len, Sel: b.Sel}
	}
	return w.router.Route(b, func(p *partition, rows *vector.Batch) error { return p.append(w.store, rows) })
}

// Buffered returns 0, since the store charges the pool itself.
func (w *writer) Buffered() int64 { return 0 }

func (w *writer) Finish() ([]table.Part, error) { return w.parts, nil }
