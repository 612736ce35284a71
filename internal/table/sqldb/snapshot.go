package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// snapshot is a table as a statement's read view has it.
type snapshot struct {
	*remote
	*source
	view *readView
}

// unsteady is the snapshot of what may differ at each read: a query, a view, or a table of an engine such as MyISAM.
type unsteady struct{ *snapshot }

// ReadOnceInAll implements [table.Unsteady].
func (unsteady) ReadOnceInAll() {}

// unsteadyKey is equal for tables that would decode the same rows in the same way.
type unsteadyKey struct {
	source  *source
	mapping mysqltype.Mapping
	schema  string
}

// tableKey is equal for tables that are one on the server.
type tableKey struct {
	address string
	name    tableName
}

// Snapshot adds the table to the statement's read view, whose moment is that of the first read.
func (t *remote) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	view := readViewOf(ctx, scope, t.server)
	source, err := view.add(ctx, t)
	if err != nil {
		return nil, t.failed(ctx, "read "+t.what(), err)
	}
	s := &snapshot{remote: t, source: source, view: view}
	if !source.versioned {
		key := unsteadyKey{source, t.mapping, t.schema.String()}
		return table.Share(scope, key, func() (table.Snapshot, error) { return unsteady{s}, nil })
	}
	first, _ := table.Share(scope, tableKey{t.config.Addr, t.fullName()}, func() (*readView, error) { return view, nil })
	if first != view {
		return nil, types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "the statement reads the MySQL table %s through "+
			"two logins, which cannot share a snapshot; give both the same user, sslMode and sessionInitStatement", t.from)
	}
	return s, nil
}

func (s *snapshot) Repeatable() bool { return s.versioned && s.ordered }

// Stats takes the row count from the server's own plan.
func (s *snapshot) Stats(ctx context.Context) (format.Stats, error) {
	const guess = 1_000_000
	if s.rows.Load() == 0 {
		counts, err := s.view.explain(ctx, s.source)
		if err != nil { // Explaining a view takes more rights than reading it.
			return format.Stats{Rows: guess}, nil
		}
		most := int64(1)
		for _, text := range counts {
			n, _ := strconv.ParseInt(text, 10, 64) // NULL counts as none.
			most = max(most, n)
		}
		s.rows.Store(most)
	}
	return format.Stats{Rows: s.rows.Load()}, nil
}

// Scan sends the server what it can of the ranges, and the limit. No range is Exact,
// since a column's type on the server may have changed since the schema was read.
func (s *snapshot) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	if err := s.view.noteScan(s.source); err != nil {
		return table.Scan{}, err
	}
	scan := table.Scan{Ranges: make([]table.Support, len(request.Ranges))}
	var filters []condition
	for i, r := range request.Ranges {
		if conditions := s.conditions(r); conditions != nil {
			filters = append(filters, conditions...)
			scan.Ranges[i] = table.Inexact
		}
	}
	list := "1"
	if len(request.Columns) > 0 {
		list = s.selectList(request.Columns)
	}
	tail := s.orderBy
	if request.Limit > 0 {
		tail += " LIMIT " + strconv.FormatInt(request.Limit, 10)
	}
	parts := s.ranges
	if !s.versioned { // Each range could see another state.
		parts = []condition{{}}
	}
	for _, part := range parts {
		q := query{text: "SELECT " + list + " FROM " + s.relation}
		if where := allOf(append(slices.Clip(filters), part)); where.text != "" {
			q.text, q.args = q.text+" WHERE "+where.text, where.args
		}
		q.text += tail
		next := &split{snapshot: s, request: request.Request, query: q}
		for _, i := range request.Columns {
			next.columns = append(next.columns, s.columns[i])
			next.types = append(next.types, s.schema[i].Type)
		}
		scan.Splits = append(scan.Splits, next)
	}
	return scan, nil
}

// hasOwnType reports whether a column is read as its own type, and not as one that the user asked for.
func (t *remote) hasOwnType(column int) bool {
	return t.schema[column].Type == t.mapping.Type(t.columns[column])
}

// readsInOwnZone reports whether the source is read in the zone that the set-up statement chose, and not in UTC.
// What a query or a view computes may depend on that.
func (s *snapshot) readsInOwnZone() bool { return s.setUp != "" && !s.versioned }

// conditions returns what the server can test of a range.
func (s *snapshot) conditions(r format.Range) []condition {
	c := s.columns[r.Column]
	isRounded := c.Kind == "DECIMAL" && c.Length > types.MaxPrecision
	if !s.pushDown || !s.hasOwnType(r.Column) || isRounded {
		return nil
	}
	if c.Kind == "TIMESTAMP" && s.readsInOwnZone() {
		c.Kind = "DATETIME" // The server then compares it in a zone that we do not know.
	}
	return within(c, r)
}

// inUTC gives a TIMESTAMP in UTC, whatever the connection's zone. MySQL, unlike MariaDB, passes the column of a view or
// a subquery through that zone, and so loses which of two like hours it means. Such a value becomes text that is refused.
const inUTC = "CASE WHEN %[1]s = 0 THEN '0000-00-00 00:00:00' " +
	"/*!50700 WHEN FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s)) IN " +
	"(FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s) + 1800), FROM_UNIXTIME(UNIX_TIMESTAMP(%[1]s) + 3600)) " +
	"THEN CONCAT(%[1]s, ', which occurs twice in the zone of sessionInitStatement') */ " +
	"ELSE CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(%[1]s) SECOND AS CHAR) END"

func (s *snapshot) selectList(columns []int) string {
	list := make([]string, len(columns))
	for place, i := range columns {
		list[place] = quote(s.columns[i].Name)
		switch kind := s.columns[i].Kind; {
		case kind == "TINYINT":
			list[place] += " + 0" // or the driver would make true of 2
		case kind == "TIMESTAMP" && s.readsInOwnZone():
			list[place] = fmt.Sprintf(inUTC, list[place])
		}
	}
	return strings.Join(list, ", ")
}

// CanAggregate implements [table.Aggregator]. Of a column's values, only whole numbers are surely ordered as here.
func (s *snapshot) CanAggregate(a table.Aggregate) bool {
	if a.Function == table.Count {
		return true
	}
	return s.hasOwnType(a.Column) && s.schema[a.Column].Type.IsIntegral() && s.columns[a.Column].Kind != "YEAR"
}

// Aggregate implements [table.Aggregator].
func (s *snapshot) Aggregate(ctx context.Context, a table.Aggregate, request format.Request) (*vector.Vector, error) {
	call, column, t := "COUNT(*)", mysqltype.Column{Name: "count(*)", Kind: "BIGINT"}, types.LongType
	if a.Function != table.Count {
		column, t = s.columns[a.Column], s.schema[a.Column].Type
		function := map[table.Function]string{table.Min: "MIN", table.Max: "MAX"}[a.Function]
		call = function + "(" + quote(column.Name) + ") + 0" // as in selectList
	}
	one := &split{
		snapshot: s, request: request, query: query{text: "SELECT " + call + " FROM " + s.relation},
		columns: []mysqltype.Column{column}, types: []types.DataType{t},
	}
	r, err := one.Open(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := r.Next(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	value, err := r.Column(0, nil) // Closing this reader leaves its vectors as they are.
	return value, errors.Join(err, r.Close())
}
