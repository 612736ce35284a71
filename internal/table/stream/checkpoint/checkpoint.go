package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/types"
)

// Query is what must stay the same from one run on a checkpoint to the next, once it has a batch.
type Query struct {
	// Sources has the Kind of each stream.
	Sources []string
	// Stores are empty. Open fills them, and Commit writes their changes.
	Stores []*state.Store
}

// Batch is all that it takes to run a batch again with the same result.
type Batch struct {
	ID int64 `json:"id"`
	// Time is what current_timestamp gives.
	Time   time.Time      `json:"time"`
	Ranges []stream.Range `json:"ranges"`
}

// Past is what the runs before have left.
type Past struct {
	// QueryID is made up by the first run.
	QueryID string
	// Committed is the last batch that was, if any, and Watermarks are those of the batch after it.
	Committed  *Batch
	Watermarks stream.Watermarks
	// Pending is a batch after that, which was planned and not committed.
	Pending *Batch
}

// Checkpoint is a folder that one run of a query has to itself. It is for one goroutine, and a context may end
// with its call. After an error, it can only be closed.
type Checkpoint struct {
	folder storage.Path
	hold   hold
	stores []*state.Store
	limits limits
	last   record
}

// Open takes a folder, which it makes if need be, and fills the query's stores. It refuses a folder that another
// query is using, that another query or program has written, or that is damaged.
func Open(ctx context.Context, folder storage.Path, query Query) (*Checkpoint, Past, error) {
	if err := checkPlace(ctx, folder); err != nil {
		return nil, Past{}, err
	}
	held, err := take(ctx, folder)
	if err != nil {
		return nil, Past{}, err
	}
	c := &Checkpoint{folder: folder, hold: held, stores: query.Stores, limits: usualLimits}
	if err := c.begin(ctx, shapeOf(query)); err != nil {
		err = c.explain(ctx, err)
		_ = c.Close() // Whatever kept it from opening is what the caller needs to know.
		return nil, Past{}, err
	}
	return c, Past{c.last.QueryID, c.last.Committed, c.last.Watermarks, c.last.Pending}, nil
}

// begin takes the first step of a run. It changes nothing in a checkpoint that it refuses.
func (c *Checkpoint) begin(ctx context.Context, now shape) error {
	found, err := survey(ctx, c.folder)
	if err != nil {
		return err
	}
	if err := c.checkHold(ctx); err != nil {
		return err
	}
	first, err := found.lastRecord(ctx)
	if err != nil {
		return err
	}
	if first.QueryID == "" {
		first.QueryID = uuid.NewString()
	}
	if first.hasBatch() {
		if err := first.Shape.checkFits(now, c.folder); err != nil {
			return err
		}
	}
	if err := c.load(ctx, first); err != nil {
		return err
	}
	first.Step, first.Shape = first.Step+2, now
	if err := c.put(ctx, first); err != nil {
		return err
	}
	c.last = first
	if !found.isMarked {
		if err := mark(ctx, c.folder); err != nil {
			return err
		}
	}
	return found.deleteAllBut(ctx, first.Segments)
}

// Plan stores a new batch, before any of its rows are read.
func (c *Checkpoint) Plan(ctx context.Context, batch Batch) error {
	next := c.last
	next.Step++
	next.Pending = &batch
	return c.explain(ctx, c.advance(ctx, next))
}

// Commit stores in one step that the planned or pending batch is done, what it has changed in the stores, and the
// watermarks of the next. It deletes what no run needs any more.
func (c *Checkpoint) Commit(ctx context.Context, watermarks stream.Watermarks) error {
	next := c.last
	next.Step++
	next.Committed, next.Pending = next.Pending, nil
	next.Watermarks = watermarks
	next.Watermarks.Columns = slices.Clone(watermarks.Columns) // The next step stores them again.
	err := c.saveState(ctx, &next)
	if err == nil {
		err = c.advance(ctx, next)
	}
	return c.explain(ctx, err)
}

// advance puts the record of a step, and deletes what only the one before has needed.
func (c *Checkpoint) advance(ctx context.Context, next record) error {
	if err := c.put(ctx, next); err != nil {
		return err
	}
	before := c.last
	c.last = next
	err := c.folder.Join(recordName(before.Step)).Delete(ctx)
	if errors.Is(err, fs.ErrNotExist) && !c.folder.IsRemote() { // Someone has deleted the lock, and another run has begun.
		return takenOver(c.folder)
	}
	if storage.UnlessMissing(err) != nil {
		return err
	}
	var replaced []storage.Path
	for _, s := range before.Segments {
		if !slices.Contains(next.Segments, s) {
			replaced = append(replaced, c.folder.Join(s.name()))
		}
	}
	return commit.Delete(ctx, replaced)
}

// put succeeds only if every later run will go on from the record, or from one after it.
func (c *Checkpoint) put(ctx context.Context, r record) error {
	content, err := r.encode()
	if err != nil {
		return err
	}
	err = c.folder.Join(recordName(r.Step)).PutIfAbsent(ctx, content, storage.Private)
	if errors.Is(err, fs.ErrExist) {
		return takenOver(c.folder)
	}
	if err != nil {
		return err
	}
	return c.checkHold(ctx)
}

func (c *Checkpoint) checkHold(ctx context.Context) error {
	isHeld, err := c.hold.IsHeld(ctx)
	if err == nil && !isHeld {
		return takenOver(c.folder)
	}
	return err
}

// explain returns the failure of a step, or the takeover that is its cause.
func (c *Checkpoint) explain(ctx context.Context, failure error) error {
	if failure == nil {
		return nil
	}
	if isHeld, err := c.hold.IsHeld(ctx); err == nil && !isHeld {
		return takenOver(c.folder)
	}
	if _, hasClass := errors.AsType[*types.Error](failure); hasClass {
		return failure
	}
	return fmt.Errorf("cannot use the checkpoint %s: %w", c.folder, failure)
}

// Close lets another run take the folder.
func (c *Checkpoint) Close() error { return c.hold.Release() }
