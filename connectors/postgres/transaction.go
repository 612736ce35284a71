package postgres

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// transaction holds all that one statement writes through one login. On connections of their own,
// the writes could wait for each other's locks. It is the only thing that changes the server, so a kill leaves nothing.
type transaction struct {
	*connection
	server   server
	database string // tells it from all others, on any server
	reads    *reads
	writes   []*write
	ctx      context.Context // ends at the first failure, which is its cause
	fail     context.CancelCauseFunc

	mu        sync.Mutex
	copying   *copying // nil between COPYs
	committed bool
}

// copying is a COPY that is under way.
type copying struct {
	*write
	rows  *io.PipeWriter
	ended chan error
}

type transactionKey server

func transactionOf(ctx context.Context, scope *table.Scope, s server) (*transaction, error) {
	return table.Share(scope, transactionKey(s), func() (*transaction, error) {
		c, err := s.connect(ctx)
		if err != nil {
			return nil, err
		}
		t := &transaction{connection: c, server: s, reads: readsOf(scope)}
		t.ctx, t.fail = context.WithCancelCause(ctx)
		sqldb.NoteWriting(scope)
		scope.OnEnd(t.end)
		return t, t.begin(ctx, scope)
	})
}

// firstKey leads to a statement's first transaction in a database.
type firstKey struct{ database string }

func (t *transaction) begin(ctx context.Context, scope *table.Scope) (err error) {
	// At this level, a statement that has waited for a lock sees what was committed meanwhile.
	if err := t.run(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED"); err != nil {
		return err
	}
	if t.database, err = t.first(ctx, "SELECT "+serverStart+" || ' ' || pg_catalog.current_database()"); err != nil {
		return err
	}
	first, _ := table.Share(scope, firstKey{t.database}, func() (*transaction, error) { return t, nil })
	if first == t {
		return nil
	}
	// A partition, a view, a trigger or a foreign key can make either wait for the other, which the server cannot see.
	if err := t.run(ctx, limitLockWait); err != nil {
		return err
	}
	return first.step(ctx, func() error {
		if err := first.endCopy(); err != nil {
			return err
		}
		return first.run(ctx, limitLockWait)
	})
}

// end rolls back what was not committed.
func (t *transaction) end() {
	t.fail(context.Canceled)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.copying != nil {
		t.copying.rows.CloseWithError(context.Canceled)
		<-t.copying.ended
	}
	t.close()
}

// step runs f with the connection to itself. A failure, or the end of ctx meanwhile, fails all later steps.
func (t *transaction) step(ctx context.Context, f func() error) error {
	defer context.AfterFunc(ctx, func() { t.fail(context.Cause(ctx)) })()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		if err := f(); err != nil {
			t.fail(err)
		}
	}
	return context.Cause(t.ctx)
}

// send adds whole rows to the COPY of a write, which it starts if need be.
func (t *transaction) send(w *write, chunk []byte) error {
	if t.copying != nil && t.copying.write != w {
		if err := t.endCopy(); err != nil {
			return err
		}
	}
	if t.copying == nil {
		t.startCopy(w)
	}
	if _, err := t.copying.rows.Write(chunk); err != nil {
		return cmp.Or(t.endCopy(), err)
	}
	return nil
}

func (t *transaction) startCopy(w *write) {
	reader, writer := io.Pipe()
	c := &copying{write: w, rows: writer, ended: make(chan error, 1)}
	rows := resting{io.MultiReader(bytes.NewReader(w.header), reader), t.line}
	t.copying = c
	go func() {
		err := parallel.Guard(func() error {
			return t.await(func() error {
				_, err := t.conn.CopyFrom(t.ctx, rows, w.copy)
				return err
			})
		})
		reader.CloseWithError(io.ErrClosedPipe)
		c.ended <- err
	}()
}

// resting lets the server be silent while it waits for rows that have yet to be made.
type resting struct {
	rows io.Reader
	line *sqldb.Line
}

func (r resting) Read(p []byte) (int, error) {
	r.line.Rest(true)
	defer r.line.Rest(false)
	return r.rows.Read(p)
}

// endCopy returns once the rows that were sent are in their table, unless that has to be altered first.
func (t *transaction) endCopy() error {
	c := t.copying
	if c == nil {
		return nil
	}
	t.copying = nil
	c.rows.CloseWithError(nil)
	err := <-c.ended
	if err == nil && c.move != nil && c.alterations == nil {
		err = t.run(t.ctx, c.move...)
	}
	return c.wrap(t.ctx, err)
}

// alter changes the columns of a write's table, and moves the rows in. That takes a lock which no reader may hold.
// So it comes last, when the statement has read all that it needs.
func (t *transaction) alter(w *write) error {
	t.reads.end()
	const settleTriggers = "SET CONSTRAINTS ALL IMMEDIATE" // A table with checks to come cannot be altered.
	return w.wrap(t.ctx, t.run(t.ctx, slices.Concat([]string{limitLockWait, settleTriggers}, w.alterations, w.move)...))
}
