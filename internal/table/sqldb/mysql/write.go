package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// write is the transaction of one query's rows on their way into a table.
type write struct {
	*options
	schema   types.Schema
	settings conf.Settings
	to       *destination
	loader   *loader
	// readsServer means that the rows come from a MySQL server, and so perhaps from the table itself.
	readsServer bool
	// superseded means that the same statement overwrites the table later, so the rows are dropped.
	superseded bool
}

func (s *options) Sink(settings conf.Settings) *table.Sink {
	location := fmt.Sprintf("jdbc %s/%s %s", s.Address, s.fullName().database, quote(s.name.table))
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		w := &write{options: s, schema: intent.Schema, settings: settings}
		w.readsServer = slices.ContainsFunc(intent.Reads, func(t table.Table) bool {
			_, ok := t.(*remote)
			return ok
		})
		if err := w.begin(ctx, scope, location, intent.Mode); err != nil {
			return nil, err
		}
		return w, nil
	}
	return &table.Sink{Location: location, Settings: settings, Ordered: true, Begin: begin}
}

type destinationKey string

func (w *write) begin(ctx context.Context, scope *table.Scope, location string, mode table.SaveMode) error {
	err := w.CheckRows(w.schema)
	if err != nil {
		return err
	}
	w.to, err = table.Share(scope, destinationKey(location), func() (*destination, error) {
		return openDestination(ctx, scope, w.options)
	})
	if err != nil {
		return w.Failed(ctx, "connect", err)
	}
	if err = w.to.add(ctx, w, mode); errors.Is(err, table.ErrSkipped) {
		return err
	}
	if err == nil {
		w.loader, err = w.newLoader(ctx)
	}
	return w.wrap(ctx, err)
}

func (w *write) wrap(ctx context.Context, err error) error {
	return w.Failed(ctx, "write "+w.From, err)
}

// NewWriter is called at most once, as the sink is Ordered.
func (w *write) NewWriter(ctx context.Context, _ int64) (table.Writer, error) {
	w.loader.ctx = ctx
	return w.loader, nil
}

// Parts returns none: an overwrite replaces all rows.
func (w *write) Parts(context.Context, [][]string) ([]table.Part, error) { return nil, nil }

// Commit commits all of the statement's writes to the table, unless one of the others has done so.
func (w *write) Commit(ctx context.Context, _ table.Change) error {
	return w.wrap(ctx, w.to.commit(ctx))
}
