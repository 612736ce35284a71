// Package memtable is the tables whose rows a session holds itself: in memory as far as the limit allows, and
// otherwise in a spill file. A commit replaces the content whole, so a snapshot is just the content that was
// current. It is not offered to users and may change.
package memtable

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Table is a name and columns for rows, which the tables that ALTER TABLE made of it share.
type Table struct {
	*rows
	name   string
	schema types.Schema
}

type rows struct {
	pool        *memory.Pool
	partitionBy []string
	turn        chan struct{} // holds a token while a statement keeps other writes out
	changing    sync.Mutex    // held while content is replaced
	content     atomic.Pointer[content]
	isRetired   atomic.Bool
}

// content is the rows at one moment. It is immutable.
type content struct {
	version    uint64
	schema     types.Schema
	partitions []*partition // in the order of their making; without partition columns there is at most one
}

// chunks gives the rows in order.
func (c *content) chunks(yield func(*chunk) bool) {
	for _, p := range c.partitions {
		for _, next := range p.chunks {
			if !yield(next) {
				return
			}
		}
	}
}

// New returns an empty table. The columns of partitionBy are the last ones of the schema.
func New(pool *memory.Pool, name string, schema types.Schema, partitionBy []string) *Table {
	t := &Table{&rows{pool: pool, partitionBy: partitionBy, turn: make(chan struct{}, 1)}, name, schema}
	t.content.Store(&content{schema: schema})
	return t
}

func newStore(pool *memory.Pool, schema types.Schema, settings conf.Settings) *spill.BlockStore {
	columns := make([]types.DataType, len(schema))
	for i, f := range schema {
		columns[i] = f.Type
	}
	return spill.NewBlockStore(pool, spill.DirOf(settings), columns)
}

func (t *Table) String() string       { return "memory " + t.name }
func (t *Table) Schema() types.Schema { return t.schema }

// Renamed returns a table of the same rows with another name.
func (t *Table) Renamed(name string) *Table { return &Table{t.rows, name, t.schema} }

// Retire refuses all later writes, which the table that was made from this one to replace it would lack.
func (t *Table) Retire() { t.isRetired.Store(true) }

// AddColumns returns the table with more columns ahead of its partition columns. The rows
// that it has get the one-row values there. T itself goes on with the columns that it had.
func (t *Table) AddColumns(fields types.Schema, values []*vector.Vector) *Table {
	t.changing.Lock()
	defer t.changing.Unlock()
	old := t.content.Load()
	at := len(old.schema) - len(t.partitionBy)
	wider := &content{version: old.version + 1, schema: slices.Insert(slices.Clone(old.schema), at, fields...)}
	for _, p := range old.partitions {
		wider.partitions = append(wider.partitions, p.spliced(p.values, splice{from: at, to: at, values: values}))
	}
	t.content.Store(wider)
	return &Table{t.rows, t.name, wider.schema}
}

// Size returns how many rows the table has now, and the bytes that they take.
func (t *Table) Size() (rows, bytes int64) {
	for _, p := range t.content.Load().partitions {
		for _, c := range p.chunks {
			rows += int64(c.Len)
			bytes += c.Bytes()
		}
	}
	return rows, bytes
}

type contentKey struct{ *rows }

func (r *rows) contentIn(scope *table.Scope) (*content, error) {
	return table.Share(scope, contentKey{r}, func() (*content, error) { return r.content.Load(), nil })
}

// Version implements [table.Versioned].
func (t *Table) Version(_ context.Context, scope *table.Scope) (string, error) {
	c, err := t.contentIn(scope)
	return strconv.FormatUint(c.version, 10), err
}

// Snapshot implements [table.Table].
func (t *Table) Snapshot(_ context.Context, scope *table.Scope) (table.Snapshot, error) {
	c, err := t.contentIn(scope)
	s := &snapshot{content: c, fields: t.schema}
	for i, f := range t.schema {
		if len(c.schema) != len(t.schema) { // Columns have been added since.
			i = slices.Index(c.schema.Names(), f.Name)
		}
		s.places = append(s.places, i)
	}
	return s, err
}
