package sqldb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// remote is a table or a query on the server. Its schema is fixed, and its rows are fetched at each scan.
type remote struct {
	*options
	given   map[string]string
	schema  types.Schema
	columns []mysqltype.Column // one for each of the schema's
	ranges  []condition        // one for each split
	rows    atomic.Int64       // the estimate; 0 until it is asked for
}

// Open asks the server for the columns of the table or query that the options name.
func Open(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, error) {
	if len(spec.Paths) > 0 {
		return nil, invalid("a MySQL table has no path; give the options url and dbtable")
	}
	o, err := readOptions(spec.Options, settings)
	if err != nil {
		return nil, err
	}
	t := &remote{options: o, given: spec.Options}
	c, err := t.connect(ctx)
	if err != nil {
		return nil, t.failed(ctx, "connect", err)
	}
	defer c.close()
	all, err := c.describe(ctx, t.from)
	if err != nil {
		return nil, t.failed(ctx, "read "+t.what(), err)
	}
	if err := t.chooseColumns(all, spec.Schema); err != nil {
		return nil, err
	}
	if t.ranges, err = t.cut(all, settings); err != nil {
		return nil, err
	}
	return t, nil
}

// chooseColumns takes all columns, or those of a user's schema, with the types that the user asks for.
func (t *remote) chooseColumns(all []mysqltype.Column, given types.Schema) error {
	for _, f := range slices.Concat(given, t.customSchema) {
		if indexOf(all, f.Name) < 0 {
			return t.noColumn(all, f.Name)
		}
	}
	if t.schema = slices.Clone(given); given == nil {
		for _, c := range all {
			t.schema = append(t.schema, types.Field{Name: c.Name, Type: t.mapping.Type(c), Nullable: true})
		}
	}
	for i, f := range t.schema {
		t.columns = append(t.columns, all[indexOf(all, f.Name)])
		if custom, ok := fieldOf(t.customSchema, f.Name); ok {
			t.schema[i].Type = cast.WithoutLengths(custom.Type)
		}
	}
	return nil
}

// indexOf finds a column as MySQL does, in any letter case.
func indexOf(columns []mysqltype.Column, name string) int {
	return slices.IndexFunc(columns, func(c mysqltype.Column) bool { return strings.EqualFold(c.Name, name) })
}

func fieldOf(schema types.Schema, name string) (types.Field, bool) {
	for _, f := range schema {
		if strings.EqualFold(f.Name, name) {
			return f, true
		}
	}
	return types.Field{}, false
}

func (s *options) noColumn(all []mysqltype.Column, name string) error {
	names := make([]string, len(all))
	for i, c := range all {
		names[i] = c.Name
	}
	return types.Errorf("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column %s; it has %s", s.what(), quote(name), strings.Join(names, ", "))
}

func (s *options) what() string {
	if s.name == (tableName{}) {
		return "the query"
	}
	return s.from
}

func (t *remote) String() string {
	return fmt.Sprintf("jdbc %s %s", t.server, strings.Join(strings.Fields(t.from), " "))
}

func (t *remote) Schema() types.Schema { return t.schema }

// Stats takes the row count from the server's own plan.
func (t *remote) Stats(ctx context.Context) (format.Stats, error) {
	const guess = 1_000_000
	if t.rows.Load() == 0 {
		c, err := t.connect(ctx)
		if err != nil {
			return format.Stats{}, t.failed(ctx, "connect", err)
		}
		defer c.close()
		counts, err := c.column(ctx, "rows", "EXPLAIN SELECT * FROM "+t.from)
		most := int64(1)
		for _, text := range counts {
			n, _ := strconv.ParseInt(text, 10, 64) // NULL counts as none
			most = max(most, n)
		}
		if err != nil { // explaining a view takes more rights than reading it
			most = guess
		}
		t.rows.Store(most)
	}
	return format.Stats{Rows: t.rows.Load()}, nil
}

func (t *remote) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return t, nil }

func (t *remote) Repeatable() bool { return false }

func (t *remote) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	var filters []condition
	for _, r := range request.Ranges {
		if t.pushDown && t.schema[r.Column].Type == t.mapping.Type(t.columns[r.Column]) {
			filters = append(filters, within(t.columns[r.Column], r)...)
		}
	}
	list := []string{"1"}
	if len(request.Columns) > 0 {
		list = nil
	}
	for _, i := range request.Columns {
		name := quote(t.columns[i].Name)
		if t.columns[i].Kind == "TINYINT" {
			name += " + 0" // or the driver would make true of 2
		}
		list = append(list, name)
	}
	splits := make([]table.Split, len(t.ranges))
	for i, part := range t.ranges {
		s := &split{table: t, request: request.Request, query: "SELECT " + strings.Join(list, ", ") + " FROM " + t.from}
		if where := allOf(append(slices.Clip(filters), part)); where.text != "" {
			s.query, s.args = s.query+" WHERE "+where.text, where.args
		}
		splits[i] = s
	}
	return table.Scan{Splits: splits}, nil
}

// Sink implements [table.Writable]. INSERT OVERWRITE has fitted its rows to the table, so it keeps the definition.
func (t *remote) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	options := map[string]string{"truncate": "true"}
	maps.Copy(options, t.given)
	maps.Copy(options, insert.Options)
	return NewSink(table.Target{Options: options, PartitionBy: insert.PartitionBy}, insert.Settings)
}
