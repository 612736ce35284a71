package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// write is one query's rows on their way into a table, as a part of a transaction.
type write struct {
	*options
	schema   types.Schema
	settings conf.Settings
	in       *transaction
	oid      string // of the table
	isNew    bool   // the transaction has made the table
	layout   *layout
	// alterations are the statements that make the table fit the rows. They wait for the commit.
	alterations []string
	// superseded means that the same statement overwrites the table later, so the rows are dropped.
	superseded bool
	route
	writers atomic.Int32 // that are at work
}

// Sink keeps the order of the rows only for an upsert, in which the last row with a key wins.
func (o *options) Sink(settings conf.Settings) *table.Sink {
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		w := &write{options: o, schema: intent.Schema, settings: settings}
		err := w.CheckRows(w.schema)
		if err != nil {
			return nil, err
		}
		if w.in, err = transactionOf(ctx, scope, o.server); err != nil {
			return nil, w.Failed(ctx, "connect", err)
		}
		switch err := w.begin(ctx, scope, intent.Mode); {
		case errors.Is(err, table.ErrSkipped):
			return nil, err
		case err != nil:
			return nil, w.wrap(ctx, err)
		}
		return w, nil
	}
	location := fmt.Sprintf("jdbc %s/%s %s", o.Address, o.Database, o.From)
	return &table.Sink{Location: location, Settings: settings, Ordered: o.Upsert, Begin: begin}
}

func (w *write) wrap(ctx context.Context, err error) error {
	return w.Failed(ctx, "write "+w.From, err)
}

// tableKey is equal for tables that are one on the server, by whichever address it is reached.
type tableKey struct{ database, oid string }

func (w *write) begin(ctx context.Context, scope *table.Scope, mode table.SaveMode) error {
	kind, err := w.findOrCreate(ctx)
	if err == nil && !w.isNew {
		err = w.CheckMode(mode)
	}
	if err != nil {
		return err
	}
	first, _ := table.Share(scope, tableKey{w.in.database, w.oid}, func() (*transaction, error) { return w.in, nil })
	if first != w.in {
		return w.TwoLogins()
	}
	if mode == table.Overwrite && !w.isNew {
		err = w.overwrite(ctx, kind)
	} else {
		err = w.append(ctx)
	}
	if err != nil {
		return err
	}
	for _, earlier := range w.in.writes {
		if earlier.oid != w.oid {
			continue
		}
		if earlier.alterations != nil || w.alterations != nil {
			return dialect.NotOverwritten(w.From, "the statement writes it twice, and changes its columns; %s", sqldb.FitAdvice)
		}
		earlier.superseded = earlier.superseded || mode == table.Overwrite
	}
	w.in.writes = append(w.in.writes, w)
	return w.chooseRoute(ctx)
}

// findOrCreate makes the table if there is none, and returns its kind.
func (w *write) findOrCreate(ctx context.Context) (kind string, err error) {
	found, err := w.in.first(ctx, "SELECT pg_catalog.to_regclass($1)", w.From)
	if err == nil && found == "" { // Of two writes that would make it, the second waits and finds it made.
		_, err = w.in.first(ctx, "SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext($1))", "gosql "+w.name)
	}
	if err != nil {
		return "", err
	}
	const find = "SELECT oid, relkind FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass($1)"
	rows, err := w.in.rows(ctx, find, w.From)
	if err == nil && len(rows) == 0 {
		if err := w.create(ctx); err != nil {
			return "", err
		}
		rows, err = w.in.rows(ctx, find, w.From)
	}
	if err != nil || len(rows) == 0 {
		return "", cmp.Or(err, errors.New("the table that was made cannot be found"))
	}
	w.oid = rows[0][0]
	return rows[0][1], nil
}

func (w *write) create(ctx context.Context) error {
	definition, err := w.Definition(w.schema, func(f types.Field, _ bool) (string, error) { return w.columnDefinition(f) })
	if err != nil {
		return err
	}
	w.isNew = true
	_, err = w.in.rows(ctx, "CREATE TABLE "+w.From+" "+definition) // This way takes one statement alone.
	return err
}

func (w *write) columnDefinition(f types.Field) (string, error) {
	declared, err := w.columnType(f)
	if !f.Nullable {
		declared += " NOT NULL"
	}
	return pgcopy.Quote(f.Name) + " " + declared, err
}

func (w *write) columnType(f types.Field) (string, error) {
	if custom, ok := sqldb.FieldOf(w.ColumnTypes, f.Name); ok {
		f = custom
	}
	return pgcopy.ColumnType(f)
}

// append takes an INSERT's lock before any weaker one, which an overwrite that is ahead of it might have to wait for.
func (w *write) append(ctx context.Context) (err error) {
	if _, err := w.in.prepare(ctx, "INSERT INTO "+w.From+" DEFAULT VALUES"); err != nil {
		return err
	}
	w.layout, err = w.in.layoutOf(ctx, w.From)
	return err
}

// Parts returns none: an overwrite replaces all rows.
func (w *write) Parts(context.Context, [][]string) ([]table.Part, error) { return nil, nil }

// Commit commits all of the statement's writes through one login, unless one of the others has done so.
func (w *write) Commit(ctx context.Context, _ table.Change) error {
	return w.wrap(ctx, w.in.commit(ctx))
}
