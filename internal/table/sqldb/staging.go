package sqldb

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/types"
)

// staging is a new table that is loaded, and then takes its destination's name in one step.
type staging struct {
	*destination
	replaces bool // a table has that name, and gives way
}

// beside names a table that belongs to writes of the target, so that the next one can drop what a killed one left.
func (s *options) beside(role string) tableName {
	hash := sha256.Sum256([]byte(s.fullName().database + "\x00" + s.name.table))
	return tableName{s.name.database, fmt.Sprintf("_gosql_%s_%x", role, hash[:10])}
}

// lock waits for other writes that use the tables beside the target. The server releases it with the connection.
func (d *destination) lock(ctx context.Context) error {
	for {
		if got, err := d.tryLock(ctx, d.control); got || err != nil {
			return err
		}
	}
}

// tryLock is lock on any connection, for a few seconds at most.
func (d *destination) tryLock(ctx context.Context, c connection) (bool, error) {
	got, err := c.column(ctx, "got", "SELECT GET_LOCK(?, 3) AS got", d.beside("lock").table)
	return slices.Equal(got, []string{"1"}), err
}

// checkReplaceable refuses a target that has what RENAME TABLE would carry off with the old rows.
func (d *destination) checkReplaceable(ctx context.Context) error {
	for _, check := range []struct{ reason, list, database, table string }{
		{"is a view", "VIEWS", "TABLE_SCHEMA", "TABLE_NAME"},
		{"has a trigger", "TRIGGERS", "EVENT_OBJECT_SCHEMA", "EVENT_OBJECT_TABLE"},
		{"has a foreign key", "REFERENTIAL_CONSTRAINTS", "CONSTRAINT_SCHEMA", "TABLE_NAME"},
		{"is named by a foreign key", "REFERENTIAL_CONSTRAINTS", "UNIQUE_CONSTRAINT_SCHEMA", "REFERENCED_TABLE_NAME"},
	} {
		text := fmt.Sprintf("SELECT 1 FROM information_schema.%s WHERE %s = %s AND %s = ?",
			check.list, check.database, namedOrCurrent, check.table)
		found, err := d.control.records(ctx, text, d.name.database, d.name.table)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
				"%s %s, so another table cannot take its place; append or upsert instead", d.name, check.reason)
		}
	}
	return nil
}

func (s *staging) create(ctx context.Context, definition string) error {
	return s.control.run(ctx, s.drop(), fmt.Sprintf("CREATE TABLE %s %s", s.beside("new"), definition))
}

func (s *staging) drop() string {
	return fmt.Sprintf("DROP TABLE IF EXISTS %s, %s", s.beside("new"), s.beside("old"))
}

// swap renames the table, which has to wait for the statements that read the old one.
//
// Meanwhile the server holds back all who come later, and one of those may be the other connection
// of a statement that is waited for. So it steps aside now and then, and waits longer each time so as not to starve.
func (s *staging) swap(ctx context.Context) error {
	const longest = 3600
	rename := fmt.Sprintf("%s TO %s", s.beside("new"), s.name)
	if s.replaces {
		rename = fmt.Sprintf("%s TO %s, %s", s.name, s.beside("old"), rename)
	}
	for seconds := 1; ; seconds *= 2 {
		err := s.control.run(ctx, fmt.Sprintf("SET SESSION lock_wait_timeout = %d", seconds), "RENAME TABLE "+rename)
		if !hasNumber(err, errLockTimeout) || seconds > longest {
			return err
		}
	}
}

// discard drops the tables beside the target. What it cannot drop, the next overwrite does.
func (s *staging) discard(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if s.control.run(ctx, "SET SESSION lock_wait_timeout = 60", s.drop()) == nil {
		return
	}
	// The connection was lost or cancelled, and the lock with it. A write that has the lock now has dropped the tables.
	s.control.close()
	c, err := s.connect(ctx)
	if err != nil {
		return
	}
	defer c.close()
	if got, _ := s.tryLock(ctx, c); got {
		_ = c.run(ctx, s.drop())
	}
}
