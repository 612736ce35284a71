package sqldb

import (
	"context"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// patience is how long a cursor waits for its reader, before it makes way for another that wants its link.
const patience = 50 * time.Millisecond

// extent is a page in a spill file.
type extent struct {
	rows, size int
	offset     int64
}

// fetchFunc is [Source.Fetch] for one query.
type fetchFunc func(link int, emit func(Page) error) (last Page, err error)

// cursor fetches the rows of a split, on a goroutine of its own, so that a task can end without ending the query.
//
// A link runs one query at a time. If the reader stalls while another cursor waits, perhaps because it needs that one's
// rows first, the cursor moves its remaining rows to a spill file and lets go. So no cursor waits for another's reader.
type cursor struct {
	turns    *Turns
	request  format.Request
	pages    chan Page     // closed when the cursor has let go of its link
	closed   chan struct{} // closed when the reader wants no more
	spilling bool

	// These pass to the reader when pages is closed.
	file    spill.File
	spilled []extent
	last    Page
	err     error
}

func startCursor(r *Relation, request format.Request, fetch fetchFunc) *cursor {
	c := &cursor{turns: r.Turns, request: request, pages: make(chan Page), closed: make(chan struct{})}
	c.turns.cursors.Go(func() {
		c.err = parallel.Guard(func() error { return c.run(r, fetch) })
		close(c.pages)
		select {
		case <-c.closed:
		case <-c.turns.Context.Done():
		}
		c.file.Close()
	})
	return c
}

// next returns the next page, which has no rows at the end.
func (c *cursor) next(ctx context.Context) (Page, error) {
	select {
	case p, ok := <-c.pages:
		if ok {
			return p, nil
		}
	case <-ctx.Done():
		return Page{}, context.Cause(ctx)
	}
	if c.err != nil {
		return Page{}, c.err
	}
	if len(c.spilled) == 0 {
		p := c.last
		c.last = Page{}
		return p, nil
	}
	e := c.spilled[0]
	c.spilled = c.spilled[1:]
	p := Page{e.rows, make([]byte, e.size)}
	return p, c.file.Read(p.Data, e.offset)
}

func (c *cursor) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

func (c *cursor) run(r *Relation, fetch fetchFunc) error {
	l, err := c.turns.acquire(r, c.request.Workers, c.closed)
	if err != nil {
		return err
	}
	defer c.turns.release(l)
	if l.err != nil || c.isClosed() {
		return l.err
	}
	c.spilling = r.HoldsUpWrites && IsWriting() // The reader may be waiting for the INSERT that is held up.
	l.err = parallel.Guard(func() (err error) {
		c.last, err = fetch(l.number, c.pass)
		return err
	})
	return l.err
}

// pass gives a page to the reader or to the file.
func (c *cursor) pass(p Page) error {
	c.spilling = c.spilling || !c.offer(p)
	if err := c.turns.Context.Err(); err != nil || !c.spilling || c.isClosed() {
		return err
	}
	offset, err := c.file.Append(spill.DirOf(c.request.Settings), p.Data)
	c.spilled = append(c.spilled, extent{p.Rows, len(p.Data), offset})
	return err
}

// offer waits for the reader to take a page, and reports whether it did. It gives up if the link is wanted.
func (c *cursor) offer(p Page) bool {
	for {
		select {
		case c.pages <- p:
			return true
		case <-c.turns.Context.Done():
			return false
		case <-time.After(patience):
			if c.turns.waiting.Load() > 0 {
				return false
			}
		}
	}
}
