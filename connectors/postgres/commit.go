package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/gosql-engine/gosql/internal/storage/network"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// commit commits the first time that it is called.
func (t *transaction) commit(ctx context.Context) error {
	if t.committed {
		return nil
	}
	var mark [][]string
	err := t.step(ctx, func() (err error) {
		if err := t.endCopy(); err != nil {
			return err
		}
		for _, w := range t.writes {
			if w.alterations == nil {
				continue
			}
			if err := t.alter(w); err != nil {
				return err
			}
		}
		mark, err = t.rows(t.ctx, "SELECT pg_catalog.txid_current(), "+serverStart)
		return err
	})
	if err != nil {
		return err
	}
	defer sqldb.NoteChange() // A commit whose answer is lost may have succeeded.
	err = t.run(ctx, "COMMIT")
	if err != nil && t.conn.IsClosed() {
		err = t.settle(ctx, mark[0][0], mark[0][1], err)
	}
	t.committed = err == nil
	t.fail(errors.New("the transaction has ended"))
	return err
}

// serverStart tells one run of a server from any other, in which a transaction's number may mean another transaction.
const serverStart = "EXTRACT(epoch FROM pg_catalog.pg_postmaster_start_time())::text"

// settle asks the server what has become of a transaction whose COMMIT got no answer.
// It returns nil if that has committed, and the COMMIT's failure if it never will.
func (t *transaction) settle(ctx context.Context, id, started string, failure error) error {
	limit := 2 * t.server.patience
	if ctx.Err() != nil { // The user is waiting for a cancellation to end.
		limit = 2 * time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	var status string
	err := network.Retry(ctx, func() (err error) {
		status, err = t.server.outcome(ctx, id, started)
		return err
	})
	switch {
	case err == nil && status == "committed":
		return nil
	case err == nil && status == "aborted":
		return failure
	}
	return types.Errorf("FAILED_JDBC.UNCLASSIFIED", "PostgreSQL at %s/%s gave no answer to COMMIT, so the write may have "+
		"succeeded whole; on that server, SELECT txid_status(%s) tells", t.server.address, t.server.database, id)
}

// outcome returns the status of a transaction of ours, or "" if the server cannot know it.
// If the transaction is still open, it ends its session and asks to be called again.
func (s server) outcome(ctx context.Context, id, started string) (string, error) {
	c, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	defer c.close()
	status, err := c.first(ctx, "SELECT pg_catalog.txid_status($1) WHERE "+serverStart+" = $2", id, started)
	if err != nil || status != "in progress" {
		return status, err
	}
	_, err = c.rows(ctx, "SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity"+
		" WHERE backend_xid::text = ($1::int8 % 4294967296)::text", id)
	return "", cmp.Or(err, network.Transient(errors.New("the transaction is still open")))
}
