package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
)

// limits tune the compaction, in bytes. They are no part of the format.
type limits struct {
	// tail is the most that a record holds itself. Each step writes that again, which costs less than a file of its own.
	tail int64
	// slack is the waste that is never worth a rewrite.
	slack int64
	// settled is the size from which a segment is merged no more, so that no commit has much to copy.
	settled int64
}

var usualLimits = limits{tail: 16 << 10, slack: 2 << 10, settled: 16 << 20}

// saveState gives a record, which has the state of the step before, that of the stores.
//
// It writes all their rows once half of what is stored is waste, which the changes that made the waste have paid for.
// Otherwise it adds their changes to the tail. A tail that grows too long becomes a segment, and takes the last
// small segments along.
func (c *Checkpoint) saveState(ctx context.Context, r *record) error {
	var whole, changes int64
	for _, store := range c.stores {
		size := store.Size()
		whole, changes = whole+size.Whole, changes+size.Changes
	}
	fresh := int64(len(r.tail)) + changes
	stored := fresh
	for _, s := range r.Segments {
		stored += s.Size
	}

	write, tail, kept := (*state.Store).WriteChanges, r.tail, len(r.Segments)
	var merged []segment
	if stored > 2*whole+c.limits.slack {
		write, tail, kept = (*state.Store).WriteAll, nil, 0
	} else if fresh > c.limits.tail {
		kept = c.limits.mergeFrom(r.Segments, fresh)
		merged = r.Segments[kept:]
	}
	r.Segments = slices.Clone(r.Segments[:kept])

	w := &segmentWriter{ctx: ctx, folder: c.folder, written: segment{Step: r.Step}}
	err := c.copyFrames(ctx, w, merged, tail)
	for i := 0; i < len(c.stores) && err == nil; i++ {
		frames := &frameWriter{to: w, store: i}
		if err = write(c.stores[i], ctx, frames); err == nil {
			err = frames.flush()
		}
	}
	if err == nil {
		err = w.finish(r, c.limits.tail)
	}
	if err != nil {
		w.abort()
	}
	return err
}

// mergeFrom returns the first of the segments that go into one with some fresh bytes. Each that stays is settled, or
// more than a third of all that follows it. So they are few, and a byte is copied only as its segment grows by a factor.
func (l limits) mergeFrom(segments []segment, fresh int64) int {
	first, after := len(segments), fresh
	for i, s := range slices.Backward(segments) {
		if s.Size >= l.settled {
			break
		}
		if 3*s.Size <= after {
			first = i
		}
		after += s.Size
	}
	return first
}

func (c *Checkpoint) copyFrames(ctx context.Context, to io.Writer, segments []segment, tail []byte) error {
	for _, s := range segments {
		err := s.read(ctx, c.folder, func(from *bufio.Reader) error {
			_, err := from.WriteTo(to)
			return err
		})
		if err != nil {
			return err
		}
	}
	_, err := to.Write(tail)
	return err
}

// load fills the stores with the state of a record.
func (c *Checkpoint) load(ctx context.Context, r record) error {
	for _, s := range r.Segments {
		err := s.read(ctx, c.folder, func(from *bufio.Reader) error { return c.apply(ctx, c.folder.Join(s.name()), from) })
		if err != nil {
			return err
		}
	}
	if err := c.apply(ctx, c.folder.Join(recordName(r.Step)), bufio.NewReader(bytes.NewReader(r.tail))); err != nil {
		return err
	}
	for _, store := range c.stores {
		if err := store.Index(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkpoint) apply(ctx context.Context, file storage.Path, from *bufio.Reader) error {
	frames := &frameReader{from: from, file: file}
	for {
		store, err := frames.next()
		switch {
		case isEnd(err):
			return nil
		case err != nil:
			return err
		case store < 0 || store >= len(c.stores):
			return damaged(file, "it has the state of another query")
		}
		if err := c.stores[store].Apply(ctx, frames); err != nil {
			return cmp.Or(frames.failure, err)
		}
	}
}
