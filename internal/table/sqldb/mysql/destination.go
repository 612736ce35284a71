package mysql

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// destination is a table that a statement writes. If it does so more than once, the writes share
// their transactions and their commit, since on connections of their own they would wait for each other's locks.
type destination struct {
	*options
	control   connection
	writes    []*write
	staging   *staging // nil if the rows go straight into the table
	inPlace   bool     // the one inserter's transaction has deleted the old rows
	inserters *inserters
	committed bool
	// exactCollation tells all texts apart. Even utf8mb4_bin takes 'a' and 'a ' for one.
	exactCollation string
}

func openDestination(ctx context.Context, scope *table.Scope, o *options) (*destination, error) {
	control, err := o.connect(ctx)
	if err != nil {
		return nil, err
	}
	d := &destination{options: o, control: control, inserters: newInserters(ctx, o.server)}
	sqldb.NoteWriting(scope)
	scope.OnEnd(func() {
		d.inserters.close()
		if d.staging != nil && !d.staging.swapped {
			_ = d.staging.tidy(ctx, d.dropBeside) // The statement is reporting why it failed.
		}
		d.control.close()
		if !d.committed && d.staging == nil && len(d.writes) > 0 {
			sqldb.NoteChange() // An engine without transactions keeps the rows that it got.
		}
	})
	collations, err := control.column(ctx, "Collation",
		"SHOW COLLATION WHERE Collation IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin')")
	if err != nil {
		return nil, err
	}
	d.exactCollation = append(collations, "utf8mb4_bin")[0]
	if err := control.run(ctx, limitLockWait); err != nil {
		return nil, err
	}
	if o.setUp != "" {
		d.inserters.offset, err = control.currentOffset(ctx)
	}
	return d, err
}

// currentOffset returns the offset that the session's own zone has now. At that offset, defaults and triggers get
// the NOW() that the set-up statement asked for, and yet no hour occurs twice.
func (c connection) currentOffset(ctx context.Context) (time.Duration, error) {
	const utc = "UTC_TIMESTAMP()"
	found, err := c.column(ctx, "minutes",
		"SELECT TIMESTAMPDIFF(MINUTE, "+utc+", CONVERT_TZ("+utc+", '+00:00', "+ownZone+")) AS minutes")
	if err != nil {
		return 0, err
	}
	minutes, err := strconv.ParseInt(strings.Join(found, ""), 10, 64)
	const most = 13 * time.Hour // that MariaDB takes
	return min(time.Duration(minutes)*time.Minute, most), err
}

// limitLockWait is for the other connections of a statement that writes. If an ALTER TABLE waits for the write,
// and they queue behind that, the server cannot see that all wait for each other.
const limitLockWait = "SET SESSION lock_wait_timeout = CAST(LEAST(@@lock_wait_timeout, 120) AS SIGNED)"

// into returns the table that is loaded.
func (d *destination) into() tableName {
	if d.staging != nil {
		return d.beside("new")
	}
	return d.name
}

// add makes ready for a write, which is the statement's last so far.
func (d *destination) add(ctx context.Context, w *write, mode table.SaveMode) error {
	if w.login() != d.login() {
		return w.TwoLogins()
	}
	definition, err := w.definition()
	if err != nil {
		return err
	}
	if len(d.writes) == 0 || mode == table.Overwrite {
		if err := d.prepare(ctx, w, mode, definition); err != nil {
			return err
		}
		for _, earlier := range d.writes {
			earlier.superseded = true
		}
	}
	d.writes = append(d.writes, w)
	return nil
}

// prepare decides where the rows go. A new table would have the given definition.
func (d *destination) prepare(ctx context.Context, w *write, mode table.SaveMode, definition string) error {
	exists, err := d.exists(ctx)
	if err != nil {
		return err
	}
	if !exists || mode == table.Overwrite {
		if err := d.lock(ctx); err != nil {
			return err
		}
		if exists, err = d.exists(ctx); err != nil { // Another write may have made it meanwhile.
			return err
		}
	}
	switch {
	case !exists:
		d.staging = &staging{destination: d}
		return d.staging.create(ctx, definition)
	case mode == table.Overwrite:
		return d.overwrite(ctx, w)
	}
	return d.CheckMode(mode)
}

func (d *destination) exists(ctx context.Context) (bool, error) {
	_, err := d.control.describe(ctx, d.From)
	if hasNumber(err, errNoSuchTable) {
		return false, nil
	}
	return true, err
}

// connections returns how many the rows may be inserted on.
func (d *destination) connections() int {
	if d.inPlace {
		return 1
	}
	most := 1
	for _, w := range d.writes {
		if w.Upsert {
			return 1 // so that the last row with a key wins
		}
		most = max(most, w.Partitions)
	}
	return most
}

// commit commits the first time that it is called.
func (d *destination) commit(ctx context.Context) error {
	if d.committed {
		return nil
	}
	d.committed = true
	defer sqldb.NoteChange() // A commit whose answer is lost may have succeeded.
	if d.staging == nil {
		return d.inserters.commit()
	}
	// If the lock went with its connection, the staging table may by now be another write's.
	if err := d.control.PingContext(ctx); err != nil {
		return err
	}
	if err := d.inserters.commit(); err != nil {
		return err
	}
	return d.staging.commit(ctx)
}
