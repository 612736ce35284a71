package memtable

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Replay makes a snapshot that can be read only once repeatable, by keeping what is read from it.
// It reads no further than some scan asks, so a LIMIT still ends an endless source.
type Replay struct {
	Source  table.Snapshot
	Schema  types.Schema // of the source's table
	Columns []int        // all that any scan will ask for
	Pool    *memory.Pool
	// Context is the statement's. The source is read under it, since one scan may end while another goes on.
	Context context.Context

	started sync.Once
	stop    context.CancelFunc
	store   *spill.BlockStore
	tapes   []*tape
	err     error
}

// tape is the batches of one of the source's splits, as far as they have been read.
type tape struct {
	split  table.Split
	mu     sync.Mutex
	reader format.Reader // nil before the first batch and after the last
	blocks []*spill.Block
	ended  bool
	err    error // why it ended early
}

// Repeatable returns true.
func (r *Replay) Repeatable() bool { return true }

// Stats returns the source's.
func (r *Replay) Stats(ctx context.Context) (format.Stats, error) { return r.Source.Stats(ctx) }

// Scan passes on no range and no limit, since other scans may want other rows.
func (r *Replay) Scan(_ context.Context, request table.Request) (scan table.Scan, err error) {
	r.started.Do(func() { r.err = r.start(request.Request) })
	places := make([]int, len(request.Columns))
	for i, column := range request.Columns {
		places[i] = slices.Index(r.Columns, column)
	}
	for _, t := range r.tapes {
		scan.Splits = append(scan.Splits, player{replay: r, tape: t, places: places})
	}
	return scan, r.err
}

func (r *Replay) start(request format.Request) error {
	var kept types.Schema
	for _, column := range r.Columns {
		kept = append(kept, r.Schema[column])
	}
	r.store = newStore(r.Pool, kept, request.Settings)
	r.Context, r.stop = context.WithCancel(r.Context)
	request.Columns, request.Ranges = r.Columns, nil
	scan, err := r.Source.Scan(r.Context, table.Request{Request: request})
	for _, split := range scan.Splits {
		r.tapes = append(r.tapes, &tape{split: split})
	}
	return err
}

// Close frees the rows, once no scan reads any more.
func (r *Replay) Close() {
	if r.store == nil {
		return
	}
	r.stop()
	for _, t := range r.tapes {
		if t.reader != nil {
			_ = t.reader.Close() // Nobody wanted its remaining rows.
		}
	}
	r.store.Discard()
}

// block returns a tape's batch, or nil after the last. It reads the source if no scan has come so far.
func (r *Replay) block(t *tape, number int) (*spill.Block, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if number == len(t.blocks) && !t.ended {
		t.err = parallel.Guard(func() error { return r.record(t) })
		t.ended = number == len(t.blocks)
	}
	if number < len(t.blocks) {
		return t.blocks[number], nil
	}
	return nil, t.err
}

// record adds the source's next batch to a tape, if there is one.
func (r *Replay) record(t *tape) (err error) {
	if t.reader == nil {
		if t.reader, err = t.split.Open(r.Context); err != nil {
			return err
		}
	}
	b := &vector.Batch{Cols: make([]*vector.Vector, len(r.Columns))}
	if b.Len, err = t.reader.Next(); err != nil {
		return err
	}
	if b.Len == 0 {
		err := t.reader.Close()
		t.reader = nil
		return err
	}
	for i := range b.Cols {
		if b.Cols[i], err = t.reader.Column(i, nil); err != nil {
			return err
		}
	}
	block := r.store.New()
	if err := block.Add(b); err != nil {
		return err
	}
	t.blocks = append(t.blocks, block)
	return nil
}

// player is a split of a replay, and its reader.
type player struct {
	replay *Replay
	tape   *tape
	places []int
	next   int
	batch  *vector.Batch
}

func (p player) Open(context.Context) (format.Reader, error) { return &p, nil }

func (p *player) Next() (int, error) {
	block, err := p.replay.block(p.tape, p.next)
	if block == nil {
		return 0, err
	}
	p.next++
	p.batch, err = block.Load()
	return block.Len, err
}

func (p *player) Column(i int, _ []int32) (*vector.Vector, error) {
	return p.batch.Cols[p.places[i]], nil
}

func (p *player) Close() error { return nil }
