// Package state holds the rows that a streaming query keeps between batches. They are columnar, charged to the
// pool, and spilled where that is full. It is not offered to users and may change.
package state

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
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

// Never is the time of a row that does not expire.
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
type Store struct{ layout Layout }

// New returns an empty store.
func New(pool *memory.Pool, dir spill.Dir, layout Layout) *Store { return &Store{layout} }

// Layout returns the layout that the store was made with.
func (s *Store) Layout() Layout { return s.layout }

// Find yields the rows that have each of some keys, in any order. Asked has the row of keys that each was found for.
// The keys have no selection, and may be dictionary-encoded.
func (s *Store) Find(ctx context.Context, keys *vector.Batch, yield func(found Rows, asked []int32) error) error {
	return errors.ErrUnsupported
}

// Add copies the live rows of a batch. Times has one for each of those, or is nil for [Never].
func (s *Store) Add(ctx context.Context, rows *vector.Batch, times []int64) error {
	return errors.ErrUnsupported
}

// Remove removes rows that are there. To change a row, remove it and add another.
func (s *Store) Remove(ctx context.Context, ids []RowID) error { return errors.ErrUnsupported }

// Expire removes the rows whose time is at most upTo, and yields them, in any order. Yield may be nil.
func (s *Store) Expire(ctx context.Context, upTo int64, yield func(Rows) error) error {
	return errors.ErrUnsupported
}

// All yields every row, in any order.
func (s *Store) All(ctx context.Context, yield func(Rows) error) error { return errors.ErrUnsupported }

// Size is how much a store holds.
type Size struct {
	Rows            int64
	Memory, Spilled int64
	// Whole is about the bytes that WriteAll would write now, and Changes about those of WriteChanges.
	Whole, Changes int64
}

// Size takes constant time.
func (s *Store) Size() Size { return Size{} }

// WriteChanges writes what has changed since the last write, Apply or ForgetChanges. That may be no bytes.
// The bytes are a stored format.
func (s *Store) WriteChanges(ctx context.Context, w io.Writer) error { return errors.ErrUnsupported }

// WriteAll is WriteChanges for all the changes since the store was empty.
func (s *Store) WriteAll(ctx context.Context, w io.Writer) error { return errors.ErrUnsupported }

// ForgetChanges stands in for WriteChanges in a query that has no checkpoint.
func (s *Store) ForgetChanges(ctx context.Context) error { return errors.ErrUnsupported }

// Apply makes the changes of one write, which it reads to the end. Applied in order to an empty store, a WriteAll
// and the writes after it give the store that made them, whose later writes follow on from those.
func (s *Store) Apply(ctx context.Context, r io.Reader) error { return errors.ErrUnsupported }

// Close frees the memory and the spill file.
func (s *Store) Close() {}
