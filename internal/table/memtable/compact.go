package memtable

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/memory/spill"
)

// compacted tidies up after rows were removed. It joins small chunks that have become neighbours, and copies the
// chunks out of each spill file of which most is dead, so that the file can go. It writes to the list.
func (x *transaction) compacted(partitions []*partition) ([]*partition, error) {
	live := map[*spill.BlockStore]int64{}
	for c := range (&content{partitions: partitions}).chunks {
		live[c.Store()] += c.Bytes()
	}
	fresh := x.newStore()
	for i, p := range partitions {
		tidy := &partition{values: p.values, key: p.key}
		for _, c := range p.chunks {
			if c.Store().Spilled() > 2*live[c.Store()] {
				var err error
				if c, err = c.copyTo(fresh); err != nil {
					return nil, err
				}
			}
			tidy.add(c)
		}
		if !slices.Equal(tidy.chunks, p.chunks) {
			partitions[i] = tidy
		}
	}
	return partitions, nil
}

func (c *chunk) copyTo(store *spill.BlockStore) (*chunk, error) {
	rows, err := c.load()
	if err != nil {
		return nil, err
	}
	copied := &chunk{Block: store.New()}
	return copied, copied.Add(rows)
}
