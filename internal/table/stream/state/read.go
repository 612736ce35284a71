package state

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
)

// match is a row whose key has the hash of one that was asked for.
type match struct {
	entry uint64
	asked int32 // a row of the store's keys
}

// matches are those that a Find has yet to read and yield.
type matches struct {
	waiting []match
	order   []uint64 // the slot of each, and then its place in waiting
	asked   []int32
}

// Find yields the rows that have each of some keys, in any order. Asked has the row of keys that each was found for.
// The keys have no selection, and may be dictionary-encoded.
func (s *Store) Find(ctx context.Context, keys *vector.Batch, yield func(found Rows, asked []int32) error) error {
	if s.rows == 0 {
		return ctx.Err()
	}
	if err := s.Index(ctx); err != nil {
		return err
	}
	m := &s.matches
	hashes := s.hash(keys, vector.Sequence(keys.Len))
	for i, hash := range hashes {
		if i%warmEntries == 0 {
			s.index.warm(hashes[i:])
		}
		err := s.index.between(hash, hash|slotBits, func(entries []uint64) error {
			for _, entry := range entries {
				m.waiting = append(m.waiting, match{entry, int32(i)})
			}
			if len(m.waiting) < lentRows {
				return nil
			}
			return s.yieldMatches(ctx, yield)
		})
		if err != nil {
			return err
		}
	}
	return s.yieldMatches(ctx, yield)
}

// yieldMatches reads each chunk once for all the matches that wait.
func (s *Store) yieldMatches(ctx context.Context, yield func(Rows, []int32) error) error {
	m := &s.matches
	m.order = m.order[:0]
	for i, found := range m.waiting {
		m.order = append(m.order, found.entry<<32|uint64(i))
	}
	slices.Sort(m.order)
	for rest := m.order; len(rest) > 0; {
		s.out.reset()
		m.asked = m.asked[:0]
		for bytes := 0; len(rest) > 0 && bytes < vector.BatchBytes; {
			c, _ := s.rowAt(rest[0] >> 32)
			s.picked = s.picked[:0]
			// A row that is asked for many times is copied as often.
			for len(rest) > 0 && rest[0]>>32/chunkRows == uint64(c.number) && bytes < vector.BatchBytes {
				found := m.waiting[uint32(rest[0])]
				s.picked = append(s.picked, int32(found.entry%chunkRows))
				s.out.IDs, m.asked = append(s.out.IDs, RowID(found.entry)), append(m.asked, found.asked)
				bytes += int(c.size) / int(c.rows)
				rest = rest[1:]
			}
			if err := s.load(c, s.picked); err != nil {
				return err
			}
		}
		if found, asked := s.dropCollisions(s.out, m.asked); found.Len > 0 {
			if err := yield(found, asked); err != nil {
				return err
			}
		}
	}
	m.waiting = m.waiting[:0]
	return ctx.Err()
}

// dropCollisions leaves out the rows that share only the hash with the key that was asked for.
func (s *Store) dropCollisions(found Rows, asked []int32) (Rows, []int32) {
	equal := s.picked[:0]
	for i := range found.Len {
		if s.hasKey(found.Batch, i, int(asked[i])) {
			n := len(equal)
			found.IDs[n], found.Times[n], asked[n] = found.IDs[i], found.Times[i], asked[i]
			equal = append(equal, int32(i))
		}
	}
	s.picked = equal
	n := len(equal)
	if n == found.Len {
		return found, asked
	}
	kept := (&vector.Batch{Cols: found.Cols, Len: found.Len, Sel: equal}).Clone()
	return Rows{kept, found.IDs[:n], found.Times[:n]}, asked[:n]
}

func (s *Store) hasKey(b *vector.Batch, row, asked int) bool {
	for k, key := range s.keys.Cols {
		if vector.Compare(b.Cols[k], row, key, asked) != 0 {
			return false
		}
	}
	return true
}

func (s *Store) open(c *chunk) (decoder, error) {
	data, err := s.pages.read(&c.page)
	if err != nil {
		return decoder{}, err
	}
	return openRun(data)
}

// load appends some rows of a chunk to s.out, without their IDs.
func (s *Store) load(c *chunk, rows []int32) error {
	run, err := s.open(c)
	if err != nil {
		return err
	}
	return run.appendTo(&s.out, rows)
}

// collect appends some rows of a chunk to s.out, with their slots in the place of their IDs.
func (s *Store) collect(c *chunk, run decoder, rows []int32) error {
	for _, row := range rows {
		s.out.IDs = append(s.out.IDs, RowID(c.slot(int(row))))
	}
	return run.appendTo(&s.out, rows)
}

// collectLive is collect for all the live rows.
func (s *Store) collectLive(c *chunk) error {
	run, err := s.open(c)
	if err != nil {
		return err
	}
	s.picked = c.live.list(s.picked)
	return s.collect(c, run, s.picked)
}

// identify makes IDs of the slots that collect has left, and returns the hashes.
func (s *Store) identify() []uint64 {
	hashes := s.hash(s.out.Batch, vector.Sequence(s.out.Len))
	for i, hash := range hashes {
		s.out.IDs[i] |= RowID(hash)
	}
	return hashes
}

// All yields every row, in any order.
func (s *Store) All(ctx context.Context, yield func(Rows) error) error {
	for rest := s.chunks.ordered; len(rest) > 0 && ctx.Err() == nil; {
		for s.out.reset(); len(rest) > 0 && !s.out.isFull(); rest = rest[1:] {
			if rest[0] == nil {
				continue
			}
			if err := s.collectLive(rest[0]); err != nil {
				return err
			}
		}
		if err := s.lend(yield); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// lend yields the rows that have been collected, if any.
func (s *Store) lend(yield func(Rows) error) error {
	s.identify()
	if s.out.Len == 0 {
		return nil
	}
	return yield(s.out)
}

// Expire removes the rows whose time is at most upTo, and yields them, in any order. Yield may be nil.
// With an upTo of [Never], that is all rows.
func (s *Store) Expire(ctx context.Context, upTo int64, yield func(Rows) error) error {
	if err := s.Index(ctx); err != nil {
		return err
	}
	if upTo == Never {
		return s.All(ctx, func(rows Rows) error { return s.expire(rows, yield) })
	}
	isDue := func() bool { return s.chunks.len() > 0 && s.chunks.byTime[0].earliest <= upTo }
	for isDue() && ctx.Err() == nil {
		for s.out.reset(); isDue() && !s.out.isFull(); {
			if err := s.collectDue(s.chunks.byTime[0], upTo); err != nil {
				return err
			}
		}
		if err := s.lend(func(rows Rows) error { return s.expire(rows, yield) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Store) expire(rows Rows, yield func(Rows) error) error {
	if err := s.remove(rows.IDs); err != nil || yield == nil {
		return err
	}
	return yield(rows)
}

// collectDue collects the rows of a chunk whose time is at most upTo, and notes the earliest time of the others.
func (s *Store) collectDue(c *chunk, upTo int64) error {
	run, err := s.open(c)
	if err != nil {
		return err
	}
	s.picked = c.live.list(s.picked)
	due, earliest := s.picked[:0], int64(Never)
	for _, row := range s.picked {
		if time := run.times.at(row); time <= upTo {
			due = append(due, row)
		} else {
			earliest = min(earliest, time)
		}
	}
	s.chunks.setEarliest(c, earliest)
	return s.collect(c, run, due)
}
