// Package state holds the rows that a streaming query keeps between batches. It is not offered to users and
// may change.
//
// Rows lie in the order of their arrival, in small chunks of encoded columns. A sorted index leads from the hash of
// a key to its rows, and a heap to the chunks that expire first. Chunks and the leaves of the index are pages, which
// lie outside the Go heap while the pool has room, and otherwise in spill files; the chunks go there first.
// Removing a row clears a bit. Each write then frees or joins the chunks that have become thin.
package state

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Layout describes the rows of a store.
type Layout struct {
	// Meaning says in words what the rows are, such as "count(*) by window of 10 minutes". A checkpoint stores it,
	// and fits only a query with the same Meaning, Columns and Keys. It holds no secret, and no column's ID.
	Meaning string
	Columns []types.DataType
	// Keys is how many of the columns, from the first, rows are found by. With 0, every row has the one empty key.
	Keys int
}

// RowID tells a row from the others of its store, from when it is added until the store's changes are next written
// or forgotten.
type RowID int64

// Never is the time of a row that does not expire. No watermark gets so far.
const Never = math.MaxInt64

// Rows are rows of a store, which it lends: flat, with no selection, and at most a few thousand.
type Rows struct {
	*vector.Batch
	IDs   []RowID
	Times []int64
}

// Store is rows that are found by key and expire by time. Any number may have one key. Keys are equal as in
// GROUP BY. A call costs in proportion to the rows that it takes and gives, and not to those of the store.
//
// It is for one goroutine at a time. A yield must not call it. After an error, it can only be closed.
type Store struct {
	layout Layout
	lease  *memory.Lease
	pages  *pager // of the chunks
	chunks directory
	index  *index
	// isUnindexed means that the index is empty, and waits for [Store.Index].
	isUnindexed bool

	rows      int64 // the live ones
	bytes     int64 // of the chunks that have one
	heapBytes int64
	changes   changes
	*scratch
}

// scratch is the memory that a call works in.
type scratch struct {
	encoder
	out     Rows
	keys    *vector.Batch // borrows from whatever was hashed last
	hashes  []uint64
	entries []uint64
	picked  []int32
	matches matches
}

// lentRows is about how many rows are worked on at a time, unless they take vector.BatchBytes.
const lentRows = 2048

// New returns an empty store.
func New(pool *memory.Pool, dir spill.Dir, layout Layout) *Store {
	lease := pool.Lease()
	s := &Store{layout: layout, lease: lease, scratch: newScratch(layout)}
	s.pages = &pager{lease: lease, file: newPageFile(dir)}
	s.index = s.emptyIndex()
	return s
}

func (s *Store) emptyIndex() *index {
	return newIndex(pager{lease: s.lease, lesser: s.pages, file: newPageFile(s.pages.file.dir)})
}

// bulkEntries are inserted at a time by Index, so that several go to one leaf even of a large index.
const bulkEntries = 1 << 18

// Index makes the rows that Apply has left ready to be found. The first call that needs them so does it otherwise.
func (s *Store) Index(ctx context.Context) error {
	if !s.isUnindexed {
		return nil
	}
	s.isUnindexed, s.entries = false, s.entries[:0]
	unread := s.rows
	err := s.All(ctx, func(rows Rows) error {
		for _, id := range rows.IDs {
			s.entries = append(s.entries, uint64(id))
		}
		if unread -= int64(rows.Len); unread > 0 && len(s.entries) < bulkEntries {
			return nil
		}
		if err := s.index.insert(s.entries); err != nil {
			return err
		}
		s.entries = s.entries[:0]
		return s.charge()
	})
	if err != nil {
		return err
	}
	return s.giveBack()
}

func newScratch(layout Layout) *scratch {
	return &scratch{out: newRows(layout), keys: vector.NewBatch(layout.Columns[:layout.Keys])}
}

func newRows(layout Layout) Rows { return Rows{Batch: vector.NewBatch(layout.Columns)} }

func (r *Rows) reset() {
	r.Reset()
	r.IDs, r.Times = r.IDs[:0], r.Times[:0]
}

func (r *Rows) isFull() bool { return r.Len >= lentRows || r.Used() >= vector.BatchBytes }

// Layout returns the layout that the store was made with.
func (s *Store) Layout() Layout { return s.layout }

// hash puts the keys of some rows of a batch in s.keys, and returns their hashes with the bits of the slot cleared.
func (s *Store) hash(b *vector.Batch, rows []int32) []uint64 {
	for k, key := range s.keys.Cols {
		key.Gather(b.Cols[k], rows)
	}
	s.hashes = vector.Resize(s.hashes, len(rows))
	kernel.Hash(s.keys.Cols, s.hashes)
	for i := range s.hashes {
		s.hashes[i] &^= slotBits
	}
	return s.hashes
}

// Add copies the live rows of a batch. Times has one for each of those, or is nil for [Never].
func (s *Store) Add(ctx context.Context, rows *vector.Batch, times []int64) error {
	if err := s.Index(ctx); err != nil {
		return err
	}
	if times == nil {
		times = slices.Repeat([]int64{Never}, rows.Rows())
	}
	s.entries = s.entries[:0]
	if err := s.addChunks(rows, times); err != nil {
		return err
	}
	if err := s.index.insert(s.entries); err != nil {
		return err
	}
	return ctx.Err()
}

// addChunks leaves the index as it is, and appends the entries that it needs to s.entries.
func (s *Store) addChunks(rows *vector.Batch, times []int64) error {
	// Encoding leaves about half of the width of a row.
	most := int(min(2*chunkBytes/(vector.RowWidth(s.layout.Columns)+1)+1, chunkRows))
	for rest, n := rows.Live(), most; len(rest) > 0; {
		n = min(len(rest), most, 2*n+1) // Measuring many more rows than will fit is wasted.
		if vector.ReachOf(rows.Cols, int(rest[0]), int(rest[n-1])+1) > chunkBytes {
			n, _ = vector.FirstWithin(rows.Cols, rest[:n], chunkBytes)
		}
		if err := s.addChunk(rows, rest[:n], times[:n]); err != nil {
			return err
		}
		rest, times = rest[n:], times[n:]
	}
	return nil
}

func (s *Store) addChunk(b *vector.Batch, rows []int32, times []int64) error {
	if err := s.charge(); err != nil {
		return err
	}
	c := s.chunks.add(slices.Min(times))
	if c == nil {
		return types.Errorf("EXCEED_LIMIT_LENGTH", "the state of a stream is too large, with %d rows", s.rows)
	}
	if err := s.fill(c, b, rows, times); err != nil {
		return err
	}
	s.touch(c)
	s.changes.added += int64(len(rows))
	s.changes.bytes += int64(c.size)
	if s.isUnindexed {
		return nil
	}
	for row, hash := range s.hash(b, rows) {
		s.entries = append(s.entries, hash|c.slot(row))
	}
	return nil
}

// fill gives rows to a chunk that has no live ones.
func (s *Store) fill(c *chunk, b *vector.Batch, rows []int32, times []int64) error {
	run := s.encode(b, rows, times)
	if len(run) > mostRunBytes {
		return types.Errorf("EXCEED_LIMIT_LENGTH", "a row of a stream's state would take over %d bytes", mostRunBytes)
	}
	c.rows, c.live = int16(len(rows)), firstRows(len(rows))
	s.rows += int64(len(rows))
	s.bytes += int64(len(run))
	return s.pages.write(&c.page, run)
}

// Remove removes rows that are there. To change a row, remove it and add another.
func (s *Store) Remove(ctx context.Context, ids []RowID) error {
	if err := s.Index(ctx); err != nil {
		return err
	}
	for part := range slices.Chunk(ids, lentRows) {
		if err := s.remove(part); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Store) remove(ids []RowID) error {
	s.entries = s.entries[:0]
	for _, id := range ids {
		c, row := s.rowAt(uint64(id))
		if c == nil || !c.live.has(row) {
			return errors.New("a row that is not in a stream's state was removed from it")
		}
		s.touch(c)
		s.removeRow(c, row)
		s.entries = append(s.entries, uint64(id))
	}
	return s.index.remove(s.entries)
}

func (s *Store) removeRow(c *chunk, row int) {
	c.live.remove(row)
	s.rows--
	var freed int64
	if c.live == (rowSet{}) {
		freed = int64(c.size)
	}
	s.bytes -= freed
	if c.written.has(row) {
		s.changes.removed++
	} else {
		s.changes.added--
		s.changes.bytes -= freed
	}
}

// rowAt returns where the slot of an entry is. The chunk is nil if there is none.
func (s *Store) rowAt(entry uint64) (*chunk, int) {
	number := int(entry & slotBits / chunkRows)
	if number >= len(s.chunks.numbered) {
		return nil, 0
	}
	return s.chunks.numbered[number], int(entry % chunkRows)
}

// What each chunk and leaf takes on the heap, with its part of the lists that it is in.
const (
	chunkOverhead = 176
	leafOverhead  = 80
)

// charge pays for what cannot spill, and spills pages if the store then has more than its share of the pool.
func (s *Store) charge() error {
	s.heapBytes = chunkOverhead*int64(s.chunks.len()) + leafOverhead*int64(len(s.index.leaves)) + s.scratchBytes()
	for _, p := range []*pager{s.pages, &s.index.pager} {
		for p.held > 0 && s.lease.IsCrowding() {
			if err := p.shed(); err != nil {
				return err
			}
		}
	}
	return s.lease.Need("the state of a stream", s.heapBytes)
}

func (s *Store) scratchBytes() int64 {
	words := cap(s.values) + cap(s.hashes) + cap(s.entries) + cap(s.pages.buffer) + 2*cap(s.out.Times)
	return s.out.Size() + int64(cap(s.data)+4*cap(s.encoder.rows)+8*words)
}

// Size is how much a store holds.
type Size struct {
	Rows            int64
	Memory, Spilled int64
	// Whole is about the bytes that WriteAll would write now, and Changes about those of WriteChanges.
	// They may still count removed rows.
	Whole, Changes int64
}

// Size takes constant time.
func (s *Store) Size() Size {
	return Size{
		Rows: s.rows, Memory: s.heapBytes + s.pages.held + s.index.held, Spilled: s.pages.file.size + s.index.file.size,
		Whole: s.bytes, Changes: s.changes.bytes + 2*s.changes.removed,
	}
}

// Close frees the memory and the spill files.
func (s *Store) Close() {
	s.pages.close()
	s.index.close()
	s.lease.Release()
	// Whoever still uses the store must not get to memory that has been freed.
	*s = Store{layout: s.layout, lease: s.lease, pages: s.pages, index: newIndex(s.index.pager)}
}
