package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// patience is how long a cursor waits for its reader, before it makes way for another that wants its link.
const patience = 50 * time.Millisecond

// query is a statement that gives rows, with the values of its markers.
type query struct {
	text string
	args []any
}

// page is a batch of rows in MySQL's text form. Each value is its length plus one, or 0 for NULL, and then its bytes.
type page struct {
	rows int
	data []byte
}

// extent is a page in a spill file.
type extent struct {
	rows, size int
	offset     int64
}

// cursor fetches the rows of a split, on a goroutine of its own, so that a task can end without ending the query.
//
// A link runs one query at a time. If the reader stalls while another cursor waits, perhaps because it needs that one's
// rows first, the cursor moves its remaining rows to a spill file and lets go. So no cursor waits for another's reader.
type cursor struct {
	*split
	pages  chan page     // closed when the cursor has let go of its link
	closed chan struct{} // closed when the reader wants no more

	// These pass to the reader when pages is closed.
	file    spill.File
	spilled []extent
	last    page
	err     error
}

func (s *split) startCursor() *cursor {
	c := &cursor{split: s, pages: make(chan page), closed: make(chan struct{})}
	c.view.cursors.Go(func() {
		c.err = parallel.Guard(c.run)
		close(c.pages)
		select {
		case <-c.closed:
		case <-c.view.ctx.Done():
		}
		c.file.Close()
	})
	return c
}

// next returns the next page, which has no rows at the end.
func (c *cursor) next(ctx context.Context) (page, error) {
	select {
	case p, ok := <-c.pages:
		if ok {
			return p, nil
		}
	case <-ctx.Done():
		return page{}, context.Cause(ctx)
	}
	if c.err != nil {
		return page{}, c.err
	}
	if len(c.spilled) == 0 {
		p := c.last
		c.last = page{}
		return p, nil
	}
	e := c.spilled[0]
	c.spilled = c.spilled[1:]
	p := page{e.rows, make([]byte, e.size)}
	return p, c.file.Read(p.data, e.offset)
}

func (c *cursor) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

func (c *cursor) run() error {
	l, err := c.view.acquire(c.source, c.request.Workers, c.closed)
	if err != nil {
		return err
	}
	defer c.view.release(l)
	if l.err == nil && !c.isClosed() {
		l.err = parallel.Guard(func() error { return c.fetch(c.view.ctx, l) })
	}
	return l.err
}

func (c *cursor) fetch(ctx context.Context, l *link) (err error) {
	if err := l.use(ctx, c.database); err != nil {
		return err
	}
	if err := l.useZone(ctx, c.readsInOwnZone()); err != nil {
		return err
	}
	// A prepared statement answers in binary. As text, a FLOAT would be cut to six digits.
	statement, err := l.PrepareContext(ctx, c.query.text)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, statement.Close()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := statement.QueryContext(ctx, c.query.args...)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			cancel() // or Close would fetch the rows that are left
		}
		err = cmp.Or(err, rows.Close())
	}()
	return c.pass(rows)
}

// pass gives rows to the reader or to the file, until there are no more.
func (c *cursor) pass(rows *sql.Rows) error {
	// While a table without snapshots is read, an INSERT into it waits, and the reader may be waiting for that INSERT.
	spilling := len(c.unversioned) > 0 && writing.Load() > 0
	size := 0
	for {
		p, more, err := c.fill(rows, size)
		if err != nil || !more {
			c.last = p
			return err
		}
		size = len(p.data)
		spilling = spilling || !c.offer(p)
		if !spilling || c.isClosed() {
			continue
		}
		offset, err := c.file.Append(spill.DirOf(c.request.Settings), p.data)
		if err != nil {
			return err
		}
		c.spilled = append(c.spilled, extent{p.rows, len(p.data), offset})
	}
}

// offer waits for the reader to take a page, and reports whether it did. It gives up if the link is wanted.
func (c *cursor) offer(p page) bool {
	for {
		select {
		case c.pages <- p:
			return true
		case <-c.view.ctx.Done():
			return false
		case <-time.After(patience):
			if c.view.waiting.Load() > 0 {
				return false
			}
		}
	}
}

// fill fetches a page, which is likely to be of some size, and reports whether rows may follow it.
func (c *cursor) fill(rows *sql.Rows, size int) (_ page, more bool, err error) {
	p := &pageWriter{page: page{data: make([]byte, 0, size+size/8)}}
	cells := slices.Repeat([]any{p}, len(c.types))
	most := mysqltype.BatchBytes(c.request.Workers)
	for ; p.rows < c.request.BatchSize && len(p.data) < most; p.rows++ {
		if !rows.Next() {
			return p.page, false, rows.Err()
		}
		if len(cells) == 0 {
			continue
		}
		if err := rows.Scan(cells...); err != nil {
			return page{}, false, err
		}
	}
	return p.page, true, c.view.ctx.Err()
}

// pageWriter takes values from the driver.
type pageWriter struct {
	page
	scratch [32]byte
}

func (p *pageWriter) Scan(value any) error {
	var text []byte
	switch v := value.(type) {
	case nil:
		p.data = append(p.data, 0)
		return nil
	case []byte:
		text = v
	case int64:
		text = strconv.AppendInt(p.scratch[:0], v, 10)
	case float32:
		text = strconv.AppendFloat(p.scratch[:0], float64(v), 'g', -1, 32)
	case float64:
		text = strconv.AppendFloat(p.scratch[:0], v, 'g', -1, 64)
	default:
		return fmt.Errorf("the driver gave a value of the unexpected type %T", value)
	}
	p.data = binary.AppendUvarint(p.data, uint64(len(text))+1)
	p.data = append(p.data, text...)
	return nil
}
