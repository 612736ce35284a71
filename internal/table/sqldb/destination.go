package sqldb

import (
	"context"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// destination is a table that a statement writes. If it does so more than once, the writes share
// their transactions and their commit, since on connections of their own they would wait for each other's locks.
type destination struct {
	*options
	control   connection
	writes    []*write
	staging   *staging // nil if the rows go straight into the table
	inserters *inserters
	committed bool
}

func openDestination(ctx context.Context, scope *table.Scope, o *options) (*destination, error) {
	control, err := o.connect(ctx)
	if err != nil {
		return nil, err
	}
	d := &destination{options: o, control: control, inserters: newInserters(ctx, o.server)}
	writing.Add(1)
	scope.OnEnd(func() {
		d.inserters.close()
		if d.staging != nil {
			d.staging.discard(context.WithoutCancel(ctx))
		}
		d.control.close()
		writing.Add(-1)
		if !d.committed && d.staging == nil && len(d.writes) > 0 {
			changes.Add(1) // An engine without transactions keeps the rows that it got.
		}
	})
	return d, nil
}

// into returns the table that is loaded.
func (d *destination) into() tableName {
	if d.staging != nil {
		return d.beside("new")
	}
	return d.name
}

// add makes ready for a write, which is the statement's last so far. A new table would have the given definition.
func (d *destination) add(ctx context.Context, w *write, mode table.SaveMode, definition string) error {
	if w.login() != d.login() {
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"the statement writes the MySQL table %s through two logins, which cannot share a transaction", w.from)
	}
	if len(d.writes) == 0 || mode == table.Overwrite {
		if err := d.prepare(ctx, mode, definition, w.truncate); err != nil {
			return err
		}
		for _, earlier := range d.writes {
			earlier.superseded = true
		}
	}
	d.writes = append(d.writes, w)
	return nil
}

func (d *destination) prepare(ctx context.Context, mode table.SaveMode, definition string, keepDefinition bool) error {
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
	case mode == table.Append:
		return nil
	case mode == table.Ignore:
		return table.ErrSkipped
	case mode == table.ErrorIfExists:
		return types.Errorf("TABLE_OR_VIEW_ALREADY_EXISTS",
			"the MySQL table %s exists; use the mode overwrite or append", d.name)
	default:
		if err := d.checkReplaceable(ctx); err != nil {
			return err
		}
		if keepDefinition {
			definition = "LIKE " + d.from
		}
	}
	d.staging = &staging{destination: d, replaces: exists}
	return d.staging.create(ctx, definition)
}

func (d *destination) exists(ctx context.Context) (bool, error) {
	_, err := d.control.describe(ctx, d.from)
	if hasNumber(err, errNoSuchTable) {
		return false, nil
	}
	return true, err
}

// connections returns how many the rows may be inserted on.
func (d *destination) connections() int {
	most := 1
	for _, w := range d.writes {
		if w.upsert {
			return 1 // so that the last row with a key wins
		}
		most = max(most, w.partitions)
	}
	return most
}

// commit commits the first time that it is called.
func (d *destination) commit(ctx context.Context) error {
	if d.committed {
		return nil
	}
	d.committed = true
	defer changes.Add(1) // A commit whose answer is lost may have succeeded.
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
	return d.staging.swap(ctx)
}
