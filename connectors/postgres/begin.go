package postgres

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
)

const beginReading = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"

var errRedefined = errors.New("a table was emptied or altered as the statement began; run it again")

// begin starts the transactions: several if a table is read in ranges and the server allows it, and otherwise one.
func (v *readView) begin(workers int) (int, error) {
	v.mu.Lock()
	v.sealed = true
	v.mu.Unlock()
	ctx, first, leads := v.turns.Context, v.links[0], false
	v.snapshot.taken.Do(func() {
		leads = true
		v.snapshot.name, v.snapshot.err = v.lead(ctx, first)
	})
	if v.snapshot.err != nil {
		return 0, v.snapshot.err
	}
	if !leads {
		if err := v.follow(ctx, first, limitLockWait, v.sources); err != nil {
			return 0, err
		}
	}
	if err := v.checkColumns(ctx, first); err != nil {
		return 0, err
	}
	v.addLinks(ctx, workers)
	return len(v.links), nil
}

// lead takes the snapshot, and exports it. It locks the tables first, where it can, as LOCK takes no snapshot.
func (v *readView) lead(ctx context.Context, c *connection) (snapshot string, err error) {
	const mostTries = 5
	steps := []string{beginReading}
	for _, s := range v.sources {
		if s.lockable {
			steps = append(steps, "LOCK TABLE "+s.From+" IN ACCESS SHARE MODE")
		}
	}
	err = c.hold(ctx, steps, v.sources)
	for try := 1; try < mostTries && errors.Is(err, errRedefined); try++ {
		err = c.hold(ctx, append([]string{"ROLLBACK"}, steps...), v.sources)
	}
	if err != nil {
		return "", err
	}
	return c.first(ctx, "SELECT pg_catalog.pg_export_snapshot()")
}

// follow starts a transaction on the snapshot that has been exported, after a statement that bounds its wait for locks.
func (v *readView) follow(ctx context.Context, c *connection, bound string, sources []*source) error {
	if err := c.run(ctx, bound); err != nil {
		return err
	}
	return c.hold(ctx, []string{beginReading, "SET TRANSACTION SNAPSHOT " + literal(v.snapshot.name)}, sources)
}

// redefinedQuery finds a table that the transaction has locked, and that has other storage or more columns now than in
// its snapshot. The table pg_class is read as of the snapshot, and the functions tell of the present.
const redefinedQuery = `
SELECT 1 FROM pg_catalog.pg_locks l
WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND NOT EXISTS (
	SELECT FROM pg_catalog.pg_class c
	WHERE c.oid = l.relation AND c.relfilenode IN (0, pg_relation_filenode(c.oid))
		AND has_column_privilege(c.oid, (c.relnatts + 1)::int2, 'SELECT') IS NULL)`

// hold begins a transaction by some steps, and opens the sources, which keeps TRUNCATE and ALTER TABLE waiting until it
// ends. Those heed no snapshots: if one came between the snapshot and the lock, the table would be read as empty.
func (c *connection) hold(ctx context.Context, begin []string, sources []*source) error {
	steps := slices.Clone(begin)
	for _, s := range sources {
		list := "*" // which a query needs to open all that it may read
		if s.Versioned {
			list = "" // The user may have the right to some columns only.
		}
		steps = append(steps, "SELECT "+list+" FROM "+s.From+" LIMIT 0")
	}
	if err := c.run(ctx, steps...); err != nil {
		return err
	}
	found, err := c.first(ctx, redefinedQuery)
	if found != "" {
		return errRedefined
	}
	return err
}

// checkColumns makes sure that the types are those that were planned with, since binary rows do not name theirs.
func (v *readView) checkColumns(ctx context.Context, c *connection) error {
	isSame := func(f pgconn.FieldDescription, c pgcopy.Column) bool {
		return f.Name == c.Name && f.DataTypeOID == c.OID && f.TypeModifier == c.Modifier
	}
	for _, s := range v.sources {
		fields, err := c.prepare(ctx, "SELECT * FROM "+s.From)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(fields, s.columns, isSame) {
			return errRedefined
		}
	}
	return nil
}

// addLinks opens as many more links as the ranges and the workers can use, and as the server grants at once.
// It may have too few connections, or an ALTER TABLE may be waiting for the first link, with all others queued behind it.
func (v *readView) addLinks(ctx context.Context, workers int) {
	var shared []*source
	links := 1
	for _, s := range v.sources {
		if s.IsShared() {
			shared = append(shared, s)
			links = max(links, min(s.Splits, workers))
		}
	}
	added := make([]*connection, links-1)
	var opening sync.WaitGroup
	for i := range added {
		opening.Go(func() {
			c, err := v.connect(ctx)
			if err != nil {
				return
			}
			if err := v.follow(ctx, c, set("lock_timeout", "1s"), shared); err != nil {
				c.close()
				return
			}
			added[i] = c
		})
	}
	opening.Wait()
	v.links = append(v.links, slices.DeleteFunc(added, func(c *connection) bool { return c == nil })...)
}
