package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

type query = sqldb.Query[mysqltype.Column]

// reading is a source as one table reads it.
type reading struct {
	*source
	view    *readView
	mapping mysqltype.Mapping
}

func (r *reading) Estimate(ctx context.Context) (most int64, err error) {
	counts, err := r.view.explain(ctx, r.source)
	for _, text := range counts {
		n, _ := strconv.ParseInt(text, 10, 64) // NULL counts as none.
		most = max(most, n)
	}
	return most, err
}

// Current need not ask, as values come as text whatever their type.
func (r *reading) Current(c mysqltype.Column) mysqltype.Column { return c }

func (r *reading) NoteScan() error { return r.view.noteScan(r.source) }

// isInOwnZone reports whether the source is read in the zone that the set-up statement chose, and not in UTC.
// What a query or a view computes may depend on that.
func (r *reading) isInOwnZone() bool { return r.view.setUp != "" && !r.Versioned }

func (r *reading) Within(c mysqltype.Column, wanted format.Range) []sqldb.Condition {
	if isRounded := c.Kind == "DECIMAL" && c.Length > types.MaxPrecision; isRounded {
		return nil
	}
	if c.Kind == "TIMESTAMP" && r.isInOwnZone() {
		c.Kind = "DATETIME" // The server then compares it in a zone that we do not know.
	}
	return within(c, wanted)
}

// inUTC gives a TIMESTAMP in UTC, whatever the connection's zone. MySQL, unlike MariaDB, passes the column of a view or
// a subquery through that zone, and so loses which of two like hours it means. Such a value becomes text that is refused.
const inUTC = "CASE WHEN %[1]s = 0 THEN '0000-00-00 00:00:00' " +
	"/*!50700 WHEN FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s)) IN " +
	"(FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s) + 1800), FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s) + 3600)) " +
	"THEN CONCAT(%[1]s, ', which occurs twice in the zone of sessionInitStatement') */ " +
	"ELSE CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(%[1]s) SECOND AS CHAR) END"

func (r *reading) SelectList(answer sqldb.Answer[mysqltype.Column]) string {
	list := make([]string, len(answer.Columns))
	for i, c := range answer.Columns {
		list[i] = quote(c.Name)
		switch {
		case c.Kind == "TINYINT":
			list[i] += " + 0" // or the driver would make true of 2
		case c.Kind == "TIMESTAMP" && r.isInOwnZone():
			list[i] = fmt.Sprintf(inUTC, list[i])
		}
	}
	return cmp.Or(strings.Join(list, ", "), "1")
}

func (r *reading) Fetch(ctx context.Context, link int, q query, emit func(sqldb.Page) error) (last sqldb.Page, err error) {
	l := r.view.links[link]
	if err := l.use(ctx, r.database); err != nil {
		return last, err
	}
	if err := l.useZone(ctx, r.isInOwnZone()); err != nil {
		return last, err
	}
	// A prepared statement answers in binary. As text, a FLOAT would be cut to six digits.
	statement, err := l.PrepareContext(ctx, q.Text)
	if err != nil {
		return last, err
	}
	defer func() { err = cmp.Or(err, statement.Close()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := statement.QueryContext(ctx, q.Args...)
	if err != nil {
		return last, err
	}
	defer func() {
		if err != nil {
			cancel() // or Close would fetch the rows that are left
		}
		err = cmp.Or(err, rows.Close())
	}()
	for size := 0; ; {
		p, more, err := fill(rows, q, size)
		if err != nil || !more {
			return p, err
		}
		size = len(p.Data)
		if err := emit(p); err != nil {
			return last, err
		}
	}
}
