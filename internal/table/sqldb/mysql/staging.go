package mysql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/table"
)

// staging is a new table that is loaded, and then takes its destination's name in one step.
type staging struct {
	*destination
	replaces bool // a table has that name, and gives way
	// checksum is that of the table before the statement read, if the new rows may have been made from its own.
	checksum string
	swapped  bool
}

// beside names a table that belongs to writes of the target, so that the next one can drop what a killed one left.
func (s *options) beside(role string) tableName {
	hash := sha256.Sum256([]byte(s.fullName().database + "\x00" + s.name.table))
	return tableName{s.name.database, fmt.Sprintf("_gosql_%s_%x", role, hash[:10])}
}

func (s *options) dropBeside(ctx context.Context, c connection) error {
	return c.run(ctx, "SET SESSION lock_wait_timeout = 60, foreign_key_checks = 1",
		fmt.Sprintf("DROP TABLE IF EXISTS %s, %s", s.beside("new"), s.beside("old")))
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

func (s *staging) create(ctx context.Context, definition string) error {
	if err := s.dropBeside(ctx, s.control); err != nil {
		return err
	}
	return s.control.run(ctx, fmt.Sprintf("CREATE TABLE %s %s", s.beside("new"), definition))
}

// nextID finds the counter among the options that follow the columns in SHOW CREATE TABLE.
var nextID = regexp.MustCompile(`(?m)^\) ENGINE=\w+ (AUTO_INCREMENT=\d+)`)

// copyDefinition makes the table like its destination, but for some alterations and the options that go with them.
func (s *staging) copyDefinition(ctx context.Context, alterations []string, options string) error {
	if err := s.create(ctx, "LIKE "+s.From); err != nil {
		return err
	}
	var steps []string
	if len(alterations) > 0 {
		steps = append(steps, strings.Join(alterations, ", "), options)
	}
	// LIKE starts the counter again, which would give new rows the ids of old ones.
	shown, err := s.control.column(ctx, "Create Table", "SHOW CREATE TABLE "+s.From)
	if err != nil {
		return err
	}
	if match := nextID.FindStringSubmatch(strings.Join(shown, "")); match != nil {
		steps = append(steps, match[1])
	}
	for _, step := range steps {
		if step == "" {
			continue
		}
		if err := s.control.run(ctx, fmt.Sprintf("ALTER TABLE %s %s", s.beside("new"), step)); err != nil {
			return fmt.Errorf("a copy of the table did not take %s: %w", step, err)
		}
	}
	return nil
}

// commit puts the table in its destination's place, unless that would lose what another write did meanwhile.
func (s *staging) commit(ctx context.Context) error {
	changed, err := s.hasChanged(ctx, s.control, s.name)
	if err != nil {
		return err
	}
	if changed {
		return table.Conflict("the MySQL table "+s.From, "was changed")
	}
	if err := s.swap(ctx); err != nil {
		return err
	}
	s.swapped = true
	if !s.replaces {
		return nil
	}
	var kept tableName
	err = s.tidy(ctx, func(ctx context.Context, c connection) (err error) {
		kept, err = s.retireOld(ctx, c)
		return err
	})
	if err != nil { // It is not wrapped, or a lost connection would be all that is reported.
		return fmt.Errorf("the rows were replaced, but the old ones are left in %s until the next overwrite: %s",
			s.beside("old"), err.Error())
	}
	if kept != (tableName{}) {
		return fmt.Errorf("the rows were replaced, but another write had just changed the old ones, "+
			"so those are kept in %s", kept)
	}
	return nil
}

// retireOld drops the table that gave way. No lock lasts into RENAME TABLE, so a write may have got in just before.
// Then the table is kept, under the name that is returned.
func (s *staging) retireOld(ctx context.Context, c connection) (tableName, error) {
	old := s.beside("old")
	changed, err := s.hasChanged(ctx, c, old)
	if err != nil {
		return tableName{}, err
	}
	if !changed {
		return tableName{}, s.dropBeside(ctx, c)
	}
	kept := tableName{old.database, fmt.Sprintf("_gosql_kept_%d", time.Now().UnixMicro())}
	return kept, c.run(ctx, fmt.Sprintf("RENAME TABLE %s TO %s", old, kept))
}

func (s *staging) hasChanged(ctx context.Context, c connection, name tableName) (bool, error) {
	if s.checksum == "" {
		return false, nil
	}
	now, err := c.checksum(ctx, name)
	return err == nil && now != s.checksum, err
}

func (c connection) checksum(ctx context.Context, name tableName) (string, error) {
	sums, err := c.column(ctx, "Checksum", "CHECKSUM TABLE "+name.String())
	if err != nil {
		return "", err
	}
	if len(sums) != 1 || sums[0] == "" {
		return "", errors.New("the server gave no checksum of " + name.String())
	}
	return sums[0], nil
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

// tidy runs a last step on the tables beside the target, even if the statement is cancelled.
// What it cannot drop, the next overwrite does.
func (s *staging) tidy(ctx context.Context, step func(context.Context, connection) error) error {
	limit := time.Minute
	if s.swapped && s.checksum != "" { // The step reads the whole of the old table.
		limit = time.Hour
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	if err := step(ctx, s.control); err == nil || isFromServer(err) {
		return err
	}
	// The connection was lost or cancelled, and the lock with it. A write that has the lock now has dropped the tables.
	s.control.close()
	c, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	if got, err := s.tryLock(ctx, c); !got {
		return err
	}
	return step(ctx, c)
}
