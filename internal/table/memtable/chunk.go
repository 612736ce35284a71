package memtable

import (
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const (
	// chunkRows is about how many rows a chunk holds: the unit of pruning, and of work for a task.
	chunkRows = 16 << 10
	// smallChunk is the size below which a chunk is copied to take more rows, so that many small INSERTs make few chunks.
	smallChunk = 512
)

// chunk is a run of a table's rows.
type chunk struct {
	*spill.Block
	splices    []splice // applied in order to the rows as they were kept
	summarized sync.Once
	summaries  []summary
}

// splice replaces the columns from up to to by others that have one value each.
type splice struct {
	from, to int
	values   []*vector.Vector
	shape    types.Schema // if it is set, the columns then get the fields that it has
}

func (c *chunk) load() (*vector.Batch, error) {
	rows, err := c.Load()
	if err != nil {
		return nil, err
	}
	for _, s := range c.splices {
		columns := make([]*vector.Vector, len(s.values))
		for i, value := range s.values {
			columns[i] = vector.New(value.Type)
			columns[i].Repeat(value, 0, rows.Len)
		}
		rows = &vector.Batch{Cols: slices.Concat(rows.Cols[:s.from], columns, rows.Cols[s.to:]), Len: rows.Len}
		for i, f := range s.shape {
			rows.Cols[i] = reshape.Exact.To(rows.Cols[i], f.Type)
		}
	}
	return rows, nil
}

// joined returns one chunk with the rows of two small ones, or nil if they had better stay apart.
func joined(first, second *chunk) *chunk {
	if first.Len >= smallChunk || second.Len >= smallChunk || first.IsFull() || second.IsFull() || second.splices != nil {
		return nil
	}
	both := &chunk{Block: second.Store().New()}
	for _, c := range [...]*chunk{first, second} {
		if rows, err := c.load(); err != nil || both.IsFull() || both.Add(rows) != nil {
			return nil
		}
	}
	return both
}
