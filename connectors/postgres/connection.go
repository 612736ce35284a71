package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// connection is one session on the server. It never reconnects and repeats a statement.
type connection struct {
	conn *pgconn.PgConn
	line *sqldb.Line
}

func newConnection(conn *pgconn.PgConn) *connection {
	raw := conn.Conn()
	if encrypted, ok := raw.(*tls.Conn); ok {
		raw = encrypted.NetConn()
	}
	c := &connection{conn, raw.(*sqldb.Line)}
	c.line.Rest(true)
	return c
}

// close ends the session, which makes the server roll back what was not committed.
// A statement that was given up is cancelled, since the server would notice only when it has something to send.
func (c *connection) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.conn.IsClosed() {
		_ = c.conn.CancelRequest(ctx) // If it cannot get through, nothing more can be done.
	}
	_ = c.conn.Close(ctx) // Whatever mattered has been confirmed or has failed by now.
	_ = c.line.Close()
}

// await runs a call of the driver, during which the server must not stall.
func (c *connection) await(call func() error) error {
	c.line.Rest(false)
	defer c.line.Rest(true)
	if err := call(); err != nil {
		return cmp.Or(c.line.Cause(), err)
	}
	return nil
}

// run executes statements in one round trip, up to the first that fails.
func (c *connection) run(ctx context.Context, statements ...string) error {
	return c.await(func() error { return c.conn.Exec(ctx, strings.Join(statements, "; ")).Close() })
}

// rows returns the small answer of one statement, as text. NULL is empty.
func (c *connection) rows(ctx context.Context, statement string, args ...string) (all [][]string, err error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	err = c.await(func() error {
		result := c.conn.ExecParams(ctx, statement, values, nil, nil, nil).Read()
		for _, row := range result.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = string(cell)
			}
			all = append(all, cells)
		}
		return result.Err
	})
	return all, err
}

// first returns the first value of a statement's answer, or "" if it has no row.
func (c *connection) first(ctx context.Context, statement string, args ...string) (string, error) {
	all, err := c.rows(ctx, statement, args...)
	if len(all) == 0 || len(all[0]) == 0 {
		return "", err
	}
	return all[0][0], err
}

// decode reads the one value of a statement's answer, which is JSON.
func decode[T any](ctx context.Context, c *connection, statement string, args ...string) (value T, err error) {
	text, err := c.first(ctx, statement, args...)
	if err != nil || text == "" {
		return value, err
	}
	err = json.Unmarshal([]byte(text), &value)
	return value, err
}

// prepare returns the fields of a statement without running it. In a transaction, it takes the statement's locks.
func (c *connection) prepare(ctx context.Context, statement string) (fields []pgconn.FieldDescription, err error) {
	err = c.await(func() error {
		prepared, err := c.conn.Prepare(ctx, "", statement, nil)
		if err == nil {
			fields = prepared.Fields
		}
		return err
	})
	return fields, err
}

// describe returns the columns of a table or a subquery.
func (c *connection) describe(ctx context.Context, from string) (columns []pgcopy.Column, err error) {
	err = c.await(func() (err error) {
		columns, err = pgcopy.Describe(ctx, c.conn, from)
		return err
	})
	return columns, err
}

// limitLockWait is for a connection that may wait for a lock while another of the statement's holds one.
// If an ALTER TABLE waits for that one, and this one queues behind it, the server cannot see that all wait for each other.
const limitLockWait = "SELECT pg_catalog.set_config('lock_timeout', '2min', false)" +
	" WHERE pg_catalog.current_setting('lock_timeout') = '0'"

// isFromServer tells an error that the server answered with from a failure to reach it.
func isFromServer(err error) bool {
	_, ok := errors.AsType[*pgconn.PgError](err)
	return ok
}

func (o *options) Explain(err error) error {
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverError{answer}
	}
	failure, isNetwork := errors.AsType[*net.OpError](err)
	if isNetwork && (failure.Op == "read" || failure.Op == "write") ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) {
		return errors.New("the connection was lost")
	}
	return err
}

// serverError adds what the server tells beside its message, such as the key that clashed or the column that is too short.
type serverError struct{ *pgconn.PgError }

func (e serverError) Error() string {
	text := e.Message
	if _, column, ok := strings.Cut(e.Where, ", column "); ok && strings.HasPrefix(e.Where, "COPY ") {
		text += fmt.Sprintf(", in the column %.100s", column)
	}
	if e.Detail != "" {
		text += fmt.Sprintf(": %.300s", e.Detail)
	}
	return text + " (SQLSTATE " + e.Code + ")"
}

func (e serverError) Unwrap() error { return e.PgError }
