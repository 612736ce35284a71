package catalog

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const (
	// chunkRows is about how many rows a chunk holds: the unit of pruning, and of work for a task.
	chunkRows = 16 << 10
	// smallChunk is the size below which a chunk is copied to take more rows, so that many small INSERTs make few chunks.
	smallChunk = 512
)

// Rows holds a table's rows for the Session, in memory as far as its limit allows. A change replaces the content whole, and a scan keeps the content that it started on.
type Rows struct {
	changing sync.Mutex
	content  atomic.Pointer[Content]
}

// Content is the rows of a table at one moment. It is immutable.
type Content struct {
	Schema types.Schema
	// Partitions are in the order of their making. A table that is not partitioned has at most one, with no values.
	Partitions []*Partition
}

// Partition is the rows that have the same values in the partition columns, which they also hold.
type Partition struct {
	Values []string // as text, with NullPartition for NULL
	chunks []*chunk
}

// NullPartition is how Spark spells NULL as the value of a partition column.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// NewRows returns a holder with no columns and no rows.
func NewRows() *Rows {
	r := &Rows{}
	r.content.Store(&Content{})
	return r
}

// Content returns the rows as they are now.
func (r *Rows) Content() *Content { return r.content.Load() }

// Update keeps what change does to a copy of the content, unless it fails. It
// may write the list of partitions, but no partition.
func (r *Rows) Update(change func(*Content) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	c := *r.content.Load()
	c.Partitions = slices.Clone(c.Partitions)
	err := change(&c)
	if err == nil {
		r.content.Store(&c)
	}
	return err
}

// Index returns the place of the partition with these values, or -1.
func (c *Content) Index(values []string) int {
	return slices.IndexFunc(c.Partitions, func(p *Partition) bool { return slices.Equal(p.Values, values) })
}

// Shelf returns a place for the rows that one statement writes.
func (s *Store) Shelf(schema types.Schema, settings conf.Settings) *spill.BlockStore {
	columns := make([]types.DataType, len(schema))
	for i, f := range schema {
		columns[i] = f.Type
	}
	return spill.NewBlockStore(s.memory, conf.LocalDir.Get(settings), columns)
}

// Appender returns a function that copies batches into p, which must not be in a table yet.
func (p *Partition) Appender(shelf *spill.BlockStore) func(*vector.Batch) error {
	return func(b *vector.Batch) error {
		if b.Rows() == 0 {
			return nil
		}
		if n := len(p.chunks); n == 0 || p.chunks[n-1].Len >= chunkRows || p.chunks[n-1].IsFull() {
			p.chunks = append(p.chunks, &chunk{Block: shelf.New()})
		}
		return p.chunks[len(p.chunks)-1].Add(b)
	}
}

// Plus returns a partition with the rows of p and then those of more.
func (p *Partition) Plus(more *Partition) *Partition {
	chunks := slices.Concat(p.chunks, more.chunks)
	if n := len(p.chunks); n > 0 && n < len(chunks) {
		if both := joined(chunks[n-1], chunks[n]); both != nil {
			chunks = slices.Replace(chunks, n-1, n+1, both)
		}
	}
	return &Partition{p.Values, chunks}
}

// Splice returns p with the columns from up to to replaced by others that have one value each.
func (p *Partition) Splice(from, to int, values []*vector.Vector) *Partition {
	spliced := &Partition{Values: p.Values}
	for _, c := range p.chunks {
		spliced.chunks = append(spliced.chunks, &chunk{Block: c.Block, splices: append(slices.Clip(c.splices), splice{from, to, values})})
	}
	return spliced
}
