package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// insertForm is an INSERT without its rows.
type insertForm struct {
	into        tableName
	columns     []string
	onDuplicate string // empty unless it is an upsert
}

// insert is one statement.
type insert struct {
	*insertForm
	args []any
}

func (i insert) text() string {
	row := "," + markers(len(i.columns))
	rows := strings.Repeat(row, len(i.args)/len(i.columns))[1:]
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s%s", i.into, dialect.QuoteAll(i.columns), rows, i.onDuplicate)
}

// inserters run statements in the background, in one transaction on each of their connections.
// They connect as they are needed, and are for one goroutine at a time.
type inserters struct {
	server
	offset  time.Duration   // from UTC, of the zone that the connections are in
	ctx     context.Context // ends at the first failure, which is its cause
	fail    context.CancelCauseFunc
	all     []*inserter
	idle    chan *inserter
	running sync.WaitGroup
}

// inserter is a connection, and the statement that it last prepared.
type inserter struct {
	connection
	prepared *sql.Stmt
	form     *insertForm
	values   int
}

func newInserters(ctx context.Context, s server) *inserters {
	p := &inserters{server: s, idle: make(chan *inserter, sqldb.MaxConnections)}
	p.ctx, p.fail = context.WithCancelCause(ctx)
	return p
}

func (p *inserters) count() int { return len(p.all) }

// start runs a statement once one of at most so many connections is free. It returns the failure of any earlier one.
func (p *inserters) start(statement insert, connections int) error {
	if len(p.idle) == 0 && len(p.all) < connections {
		if err := p.grow("BEGIN"); err != nil {
			p.fail(err)
		}
	}
	select {
	case free := <-p.idle:
		p.running.Go(func() {
			if err := parallel.Guard(func() error { return free.insert(p.ctx, statement) }); err != nil {
				p.fail(err)
			}
			p.idle <- free
		})
	case <-p.ctx.Done():
	}
	return context.Cause(p.ctx)
}

// beginWith opens the first transaction, and runs some statements in it.
func (p *inserters) beginWith(statements ...string) error {
	// At this level a DELETE also locks the gaps between rows, which keeps new ones out.
	return p.grow(append([]string{"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "BEGIN"}, statements...)...)
}

// grow adds a connection, whose transaction some statements begin.
func (p *inserters) grow(begin ...string) error {
	// Unless it is strict, MySQL cuts a value to fit and carries on.
	const strict = "SET SESSION sql_mode = " +
		"CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')"
	c, err := p.connect(p.ctx)
	if err != nil {
		return err
	}
	added := &inserter{connection: c}
	p.all = append(p.all, added)
	zone := time.Time{}.In(time.FixedZone("", int(p.offset.Seconds()))).Format("-07:00")
	if err := c.run(p.ctx, append([]string{strict + ", time_zone = '" + zone + "'"}, begin...)...); err != nil {
		return err
	}
	p.idle <- added
	return nil
}

// wait returns when every statement has run, with the first failure.
func (p *inserters) wait() error {
	p.running.Wait()
	return context.Cause(p.ctx)
}

// commit commits no transaction unless all statements have succeeded.
func (p *inserters) commit() error {
	if err := p.wait(); err != nil {
		return err
	}
	for _, c := range p.all {
		if err := c.run(p.ctx, "COMMIT"); err != nil {
			return err
		}
	}
	return nil
}

// close rolls back what was not committed.
func (p *inserters) close() {
	p.fail(context.Canceled)
	p.running.Wait()
	for _, c := range p.all {
		c.close()
	}
}

func (c *inserter) insert(ctx context.Context, statement insert) (err error) {
	if statement.insertForm != c.form || len(statement.args) != c.values {
		if c.prepared != nil {
			_ = c.prepared.Close() // A lost connection fails the next step too.
		}
		c.form = nil
		if c.prepared, err = c.PrepareContext(ctx, statement.text()); err != nil {
			return err
		}
		c.form, c.values = statement.insertForm, len(statement.args)
	}
	_, err = c.prepared.ExecContext(ctx, statement.args...)
	if statement.onDuplicate != "" && hasNumber(err, errOverflow) {
		return errors.New("a row to upsert shares a unique key with a row that has another primary key")
	}
	return err
}
