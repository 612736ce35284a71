package memtable

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Builder gathers the rows of a new table. It is for one goroutine.
type Builder struct {
	table *Table
	store *spill.BlockStore
	all   *partition
}

// NewBuilder returns a builder that has no rows yet.
func NewBuilder(pool *memory.Pool, name string, schema types.Schema, settings conf.Settings) *Builder {
	b := &Builder{table: New(pool, name, schema, nil), store: newStore(pool, schema, settings), all: newPartition(nil)}
	b.table.content.Store(&content{schema: schema, partitions: []*partition{b.all}})
	return b
}

// Add copies the live rows of a batch.
func (b *Builder) Add(rows *vector.Batch) error { return b.all.append(b.store, rows) }

// Size is [Table.Size] of the rows so far.
func (b *Builder) Size() (rows, bytes int64) { return b.table.Size() }

// Table returns the table. No row may be added afterwards.
func (b *Builder) Table() *Table { return b.table }

// Discard frees the rows at once, rather than leave that to the collector. A later scan of them may fail.
func (b *Builder) Discard() { b.store.Discard() }

// Fill returns a table of the batches that produce lends to its argument.
func Fill(
	pool *memory.Pool, name string, schema types.Schema, settings conf.Settings,
	produce func(add func(*vector.Batch) error) error,
) (*Table, error) {
	b := NewBuilder(pool, name, schema, settings)
	if err := produce(b.Add); err != nil {
		b.Discard()
		return nil, err
	}
	return b.Table(), nil
}
