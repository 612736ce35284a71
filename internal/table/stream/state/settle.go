package state

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
)

// changes are what has happened since the last write.
type changes struct {
	touched []*chunk
	// removed counts the written rows that have gone, and added the live ones that are new.
	removed, added int64
	bytes          int64 // of the chunks that have new rows
}

func (s *Store) touch(c *chunk) {
	if !c.isTouched {
		c.isTouched = true
		s.changes.touched = append(s.changes.touched, c)
	}
}

// ForgetChanges stands in for WriteChanges in a query that has no checkpoint.
func (s *Store) ForgetChanges(ctx context.Context) error {
	touched := s.changes.touched
	s.changes = changes{}
	for _, c := range touched {
		s.chunks.setWritten(c, c.live)
		c.isTouched = false
		if c.live.count() == 0 {
			s.dropChunk(c)
		}
	}
	for _, c := range touched {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.tidy(c); err != nil {
			return err
		}
	}
	return s.giveBack()
}

// dropChunk frees a chunk. The entries of its live rows, if it has any, are left to the caller.
func (s *Store) dropChunk(c *chunk) {
	s.empty(c)
	s.pages.drop(&c.page)
	s.chunks.remove(c)
}

func (s *Store) empty(c *chunk) {
	if live := c.live.count(); live > 0 {
		s.rows -= int64(live)
		s.bytes -= int64(c.size)
		c.live = rowSet{}
	}
}

// tidy joins a chunk to the neighbours that fit in one with it, or else rewrites it if most of its rows have gone.
// So chunks are half full on average, and at least half of their rows are live.
func (s *Store) tidy(c *chunk) error {
	rows, weight := c.live.count(), c.weight()
	if rows == 0 {
		return nil
	}
	group, first := []*chunk{c}, s.chunks.before(int(c.place))
	takes := func(other *chunk) bool {
		return other != nil && rows+other.live.count() <= chunkRows && weight+other.weight() <= chunkBytes
	}
	for {
		if before, _ := s.chunks.holding(first - 1); takes(before) {
			group = slices.Insert(group, 0, before)
			first -= int64(before.live.count())
			rows, weight = rows+before.live.count(), weight+before.weight()
		} else if after, _ := s.chunks.holding(first + int64(rows)); takes(after) {
			group = append(group, after)
			rows, weight = rows+after.live.count(), weight+after.weight()
		} else {
			break
		}
	}
	if len(group) == 1 && 2*rows > int(c.rows) {
		return nil
	}
	return s.rewrite(group)
}

// rewrite puts the live rows of neighbouring chunks into the first.
func (s *Store) rewrite(group []*chunk) error {
	s.out.reset()
	for _, c := range group {
		if err := s.collectLive(c); err != nil {
			return err
		}
	}
	c := group[0]
	for _, other := range group[1:] {
		s.dropChunk(other)
	}
	s.empty(c)
	if err := s.fill(c, s.out.Batch, vector.Sequence(s.out.Len), s.out.Times); err != nil {
		return err
	}
	s.chunks.setWritten(c, c.live)
	s.chunks.setEarliest(c, slices.Min(s.out.Times))
	if s.isUnindexed {
		return nil
	}

	// The entries of the rows that have moved take the place of the hashes.
	hashes := s.identify()
	stale, fresh := s.entries[:0], hashes[:0]
	for row, hash := range hashes {
		if old, entry := uint64(s.out.IDs[row]), hash|c.slot(row); old != entry {
			stale, fresh = append(stale, old), append(fresh, entry)
		}
	}
	s.entries = stale
	if err := s.index.remove(stale); err != nil {
		return err
	}
	return s.index.insert(fresh)
}

// mostScratch is the scratch memory that a store keeps from batch to batch.
const mostScratch = 1 << 20

// giveBack frees the memory and disk that the store no longer needs.
func (s *Store) giveBack() error {
	if s.scratchBytes() > mostScratch {
		s.scratch, s.pages.buffer = newScratch(s.layout), nil
	}
	s.keys.Reset() // It may borrow from a batch of the caller's.
	if err := s.pages.file.compact(); err != nil {
		return err
	}
	if err := s.index.file.compact(); err != nil {
		return err
	}
	return s.charge()
}
