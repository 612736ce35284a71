package memtable

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Sink implements [table.Writable]. The table takes no options.
func (t *Table) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	settings := insert.Settings
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		x := &transaction{Table: t, scope: scope, settings: settings}
		scope.OnEnd(x.discard)
		if intent.Exclusive || intent.Mode == table.Overwrite && slices.ContainsFunc(intent.Reads, t.SharesRows) {
			return x, x.takeTurn(ctx)
		}
		return x, nil
	}
	return &table.Sink{
		Location: t.String(), PartitionBy: t.partitionBy, Settings: settings,
		Dynamic: conf.PartitionOverwriteMode.Get(settings) == "DYNAMIC", Begin: begin,
	}, nil
}

// SharesRows reports whether another table is this one, perhaps under another name or with other columns.
func (t *Table) SharesRows(other table.Table) bool {
	held, ok := other.(*Table)
	return ok && held.rows == t.rows
}

// transaction keeps other writes out as late as it may, so that a long INSERT holds up no other.
type transaction struct {
	*Table
	scope    *table.Scope
	settings conf.Settings

	mu          sync.Mutex
	uncommitted []*spill.BlockStore
}

type turnKey struct{ *rows }

// takeTurn keeps other statements from committing until the scope ends.
func (x *transaction) takeTurn(ctx context.Context) error {
	_, err := table.Share(x.scope, turnKey{x.rows}, func() (held struct{}, err error) {
		select {
		case x.turn <- held:
			x.scope.OnEnd(func() { <-x.turn })
			return held, nil
		case <-ctx.Done():
			return held, ctx.Err()
		}
	})
	return err
}

// discard frees at once what a failed statement wrote, rather than leave it to the collector.
func (x *transaction) discard() {
	for _, store := range x.uncommitted {
		store.Discard()
	}
}

func (x *transaction) NewWriter(context.Context, int64) (table.Writer, error) {
	w := &writer{store: newStore(x.pool, x.schema, x.settings)}
	keys := make([]int, len(x.partitionBy))
	for k := range keys {
		keys[k] = len(x.schema) - len(keys) + k
	}
	w.router = table.NewRouter(x.schema, keys, x.settings, w.open)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.uncommitted = append(x.uncommitted, w.store)
	return w, nil
}

func (x *transaction) Parts(ctx context.Context, prefixes [][]string) (parts []table.Part, err error) {
	if err := x.takeTurn(ctx); err != nil || len(prefixes) == 0 {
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
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	x.changing.Lock()
	defer x.changing.Unlock()
	old := x.content.Load()
	if len(old.schema) != len(x.schema) {
		return table.Conflict(x.name, "got new columns")
	}
	kept := without(old.partitions, change.Remove)
	if len(kept)+len(change.Remove) != len(old.partitions) {
		return table.Conflict(x.name, "was changed")
	}
	x.content.Store(&content{version: old.version + 1, schema: old.schema, partitions: with(kept, change.Add)})
	x.uncommitted = nil
	return nil
}

// without returns a new list of the partitions that are not removed.
func without(partitions []*partition, removed []table.Part) []*partition {
	gone := make(map[table.Part]bool, len(removed))
	for _, part := range removed {
		gone[part] = true
	}
	return slices.DeleteFunc(slices.Clone(partitions), func(p *partition) bool { return gone[p] })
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
	return w.router.Route(b, func(p *partition, rows *vector.Batch) error { return p.append(w.store, rows) })
}

// Buffered returns 0, since the store charges the pool itself.
func (w *writer) Buffered() int64 { return 0 }

func (w *writer) Finish() ([]table.Part, error) { return w.parts, nil }
