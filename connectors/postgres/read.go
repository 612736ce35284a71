package postgres

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

type query = sqldb.Query[pgcopy.Column]

// reading is a source as the statement's tables read it.
type reading struct {
	*source
	view *readView
}

func (o *options) Snapshot(ctx context.Context, scope *table.Scope, t *sqldb.Table[pgcopy.Column]) (table.Snapshot, error) {
	view := readsOf(scope).viewOf(ctx, o.server)
	s, err := view.add(ctx, o.Options, t.Splits())
	if err != nil {
		return nil, err
	}
	return sqldb.NewSnapshot(scope, t, &s.Relation, &reading{s, view}, o.mapping)
}

func (r *reading) Estimate(ctx context.Context) (int64, error) { return r.view.estimate(ctx, r.source) }

func (r *reading) Current(c pgcopy.Column) pgcopy.Column {
	if at := slices.IndexFunc(r.columns, func(now pgcopy.Column) bool { return now.Name == c.Name }); at >= 0 {
		return r.columns[at]
	}
	return c
}

// NoteScan refuses none: all that the server stores has snapshots.
func (r *reading) NoteScan() error { return nil }

func (r *reading) SelectList(answer sqldb.Answer[pgcopy.Column]) string {
	list := make([]string, len(answer.Columns))
	for i, c := range answer.Columns {
		list[i] = pgcopy.Select(c, answer.Types[i])
	}
	return strings.Join(list, ", ")
}

func (r *reading) Fetch(ctx context.Context, link int, q query, emit func(sqldb.Page) error) (sqldb.Page, error) {
	c := r.view.links[link]
	pager := pgcopy.NewPager(q.Request.BatchSize, q.PageBytes(), func(p pgcopy.Page) error {
		c.line.Rest(true)
		defer c.line.Rest(false)
		return emit(sqldb.Page(p))
	})
	c.conn.Frontend().SetMaxBodyLen(longestRow(q))
	err := c.await(func() error {
		_, err := c.conn.CopyTo(ctx, pager, "COPY ("+q.Text+") TO STDOUT (FORMAT binary)")
		return err
	})
	if long, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		err = types.Errorf("UNABLE_TO_ACQUIRE_MEMORY", "a row of %d bytes from PostgreSQL is too large for "+
			"gosql.memory.limit; raise that, or select fewer columns", long.ActualBodyLen)
	}
	if err != nil {
		return sqldb.Page{}, err
	}
	last, err := pager.Finish()
	return sqldb.Page(last), err
}

// longestRow returns a size, or 0 for none, past which a row is refused before the driver makes room for it.
// The driver and the page each hold a copy before the scan is charged for it.
func longestRow(q query) int {
	if q.Request.Memory == nil {
		return 0
	}
	const copies, least = 2, 32 << 20
	return int(min(max(q.Request.Memory.Limit()/copies, least), math.MaxInt32))
}

func (r *reading) NewDecoder(q query) (sqldb.Decoder, error) {
	d, err := pgcopy.NewDecoder(q.Columns, q.Types, q.Request.Settings)
	return decoder{d}, err
}

type decoder struct{ *pgcopy.Decoder }

func (d decoder) Load(p sqldb.Page) error { return d.Decoder.Load(pgcopy.Page(p)) }
