package memtable

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// partition is rows that have the same values in the partition columns, which they also hold.
// It is the [table.Part] of this kind of table, and is immutable once it has been handed to a commit.
type partition struct {
	values []string
	key    string
	chunks []*chunk
}

func newPartition(values []string) *partition {
	return &partition{values: values, key: table.PartitionKey(values)}
}

func (p *partition) Partition() []string { return p.values }

// append copies in the live rows of a batch.
func (p *partition) append(store *spill.BlockStore, b *vector.Batch) error {
	if b.Rows() == 0 {
		return nil
	}
	if n := len(p.chunks); n == 0 || p.chunks[n-1].Len >= chunkRows || p.chunks[n-1].IsFull() {
		p.chunks = append(p.chunks, &chunk{Block: store.New()})
	}
	return p.chunks[len(p.chunks)-1].Add(b)
}

// add puts a chunk at the end, or joins it to the last one if both are small.
func (p *partition) add(c *chunk) {
	if n := len(p.chunks); n > 0 {
		if both := joined(p.chunks[n-1], c); both != nil {
			p.chunks[n-1] = both
			return
		}
	}
	p.chunks = append(p.chunks, c)
}

// plus returns a partition with the rows of p and then those of more.
func (p *partition) plus(more *partition) *partition {
	sum := &partition{p.values, p.key, slices.Clone(p.chunks)}
	for _, c := range more.chunks {
		sum.add(c)
	}
	return sum
}

// spliced returns p's rows, with some columns replaced, as the partition with the given values.
func (p *partition) spliced(values []string, s splice) *partition {
	spliced := newPartition(values)
	for _, c := range p.chunks {
		spliced.chunks = append(spliced.chunks, &chunk{Block: c.Block, splices: append(slices.Clip(c.splices), s)})
	}
	return spliced
}

// Moved returns a part of t as a part of another partition, whose values are given as text and as one row each.
func (t *Table) Moved(part table.Part, texts []string, values []*vector.Vector) table.Part {
	return part.(*partition).spliced(texts, splice{from: len(t.schema) - len(values), to: len(t.schema), values: values})
}
