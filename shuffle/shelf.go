package shuffle

import (
	"runtime"
	"sync"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Shelf keeps rows beyond a query, for caches and session tables: in memory while
// the pool has room, and otherwise in a spill file. The collector frees both once
// nothing refers to them, so a scan may go on reading rows that have been dropped.
type Shelf struct {
	pool    *memory.Pool
	dir     string
	columns []types.DataType
	file    spillFile

	mu     sync.Mutex
	leases []*memory.Lease
}

// NewShelf returns a shelf for rows of the given columns, which spills into dir.
func NewShelf(pool *memory.Pool, dir string, columns []types.DataType) *Shelf {
	return &Shelf{pool: pool, dir: dir, columns: columns}
}

// Kept is a run of rows on a Shelf. Once it is no longer added to, it is safe for many goroutines.
type Kept struct {
	Len int

	shelf  *Shelf
	lease  *memory.Lease
	rows   *vector.Batch // nil if they are in the file,
	offset int64         // here
	size   int
}

// New returns an empty run.
func (s *Shelf) New() *Kept {
	k := &Kept{shelf: s, lease: s.pool.Lease(), rows: vector.NewBatch(s.columns)}
	runtime.AddCleanup(k, (*memory.Lease).Release, k.lease)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leases = append(s.leases, k.lease)
	return k
}

// DiscardOn frees the shelf at once if err is the failure of the statement that was filling it. It returns err.
func (s *Shelf) DiscardOn(err error) error {
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, lease := range s.leases {
			lease.Release()
		}
		s.file.close()
	}
	return err
}

// Shelf returns the shelf that k is on.
func (k *Kept) Shelf() *Shelf { return k.shelf }

// Bytes returns what the rows take, in memory or in the file.
func (k *Kept) Bytes() int64 {
	if k.rows == nil {
		return int64(k.size)
	}
	return k.rows.Used()
}

// IsFull reports whether no more rows should be added.
func (k *Kept) IsFull() bool { return k.rows == nil || k.rows.Used() >= blockBytes }

// Add copies in the live rows of b. The run must not be full.
func (k *Kept) Add(b *vector.Batch) (err error) {
	k.rows.Append(b)
	if k.Len = k.rows.Len; k.lease.Fits(k.rows.Size()) {
		return nil
	}
	segment := appendSegment(nil, k.rows.Encode(nil))
	k.rows, k.size = nil, len(segment)
	k.lease.Release()
	k.offset, err = k.shelf.file.append(k.shelf.dir, segment)
	return err
}

// Load returns the rows as a flat batch that must not be written.
func (k *Kept) Load() (*vector.Batch, error) {
	if k.rows != nil {
		return k.rows, nil
	}
	segment, rows := make([]byte, k.size), vector.NewBatch(k.shelf.columns)
	if err := k.shelf.file.read(segment, k.offset); err != nil {
		return nil, err
	}
	_, err := k.shelf.file.decode(rows, segment, nil)
	return rows, err
}
