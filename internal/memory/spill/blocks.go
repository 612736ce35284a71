package spill

import (
	"runtime"
	"sync"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// fullBytes is the size at which a block takes no more rows.
const fullBytes = 4 << 20

// BlockStore keeps rows beyond a query, for caches and session tables: in memory while
// the pool has room, and otherwise in a spill file. The collector frees both once
// nothing refers to them, so a scan may go on reading rows that have been dropped.
type BlockStore struct {
	pool    *memory.Pool
	dir     Dir
	columns []types.DataType
	file    File

	mu     sync.Mutex
	leases []*memory.Lease
}

// NewBlockStore returns a store for rows of the given columns, which spills into dir.
func NewBlockStore(pool *memory.Pool, dir Dir, columns []types.DataType) *BlockStore {
	return &BlockStore{pool: pool, dir: dir, columns: columns}
}

// Block is a run of rows in a BlockStore. Once it is no longer added to, it is safe for many goroutines.
type Block struct {
	Len int

	store  *BlockStore
	lease  *memory.Lease
	rows   *vector.Batch // nil if they are in the file,
	offset int64         // here
	size   int
}

// New returns an empty block.
func (s *BlockStore) New() *Block {
	k := &Block{store: s, lease: s.pool.Lease(), rows: vector.NewBatch(s.columns)}
	runtime.AddCleanup(k, (*memory.Lease).Release, k.lease)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leases = append(s.leases, k.lease)
	return k
}

// Discard frees the store at once, when nothing will read its blocks again.
func (s *BlockStore) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lease := range s.leases {
		lease.Release()
	}
	s.file.Close()
}

// Spilled returns the bytes of its file, which those of a block do not leave before all blocks have gone.
func (s *BlockStore) Spilled() int64 {
	s.file.mu.Lock()
	defer s.file.mu.Unlock()
	return s.file.size
}

// Store returns the store that holds k.
func (k *Block) Store() *BlockStore { return k.store }

// Bytes returns what the rows take, in memory or in the file.
func (k *Block) Bytes() int64 {
	if k.rows == nil {
		return int64(k.size)
	}
	return k.rows.Used()
}

// IsFull reports whether no more rows should be added.
func (k *Block) IsFull() bool { return k.rows == nil || k.rows.Used() >= fullBytes }

// Add copies in the live rows of b. The block must not be full.
func (k *Block) Add(b *vector.Batch) (err error) {
	k.rows.Append(b)
	if k.Len = k.rows.Len; k.lease.Fits(k.rows.Size()) {
		return nil
	}
	segment := AppendSegment(nil, k.rows.Encode(nil))
	k.rows, k.size = nil, len(segment)
	k.lease.Release()
	k.offset, err = k.store.file.Append(k.store.dir, segment)
	return err
}

// Load returns the rows as a flat batch that must not be written.
func (k *Block) Load() (*vector.Batch, error) {
	if k.rows != nil {
		return k.rows, nil
	}
	segment, rows := make([]byte, k.size), vector.NewBatch(k.store.columns)
	if err := k.store.file.Read(segment, k.offset); err != nil {
		return nil, err
	}
	_, err := k.store.file.Decode(rows, segment, nil)
	return rows, err
}
