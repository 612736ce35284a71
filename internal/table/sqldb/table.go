package sqldb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// remote is a table or a query on the server. Its schema is fixed, and each statement fetches its rows anew.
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
	return types.Errorf("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column %s; it has %s",
		s.what(), quote(name), strings.Join(names, ", "))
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

// Sink implements [table.Writable]. INSERT OVERWRITE has fitted its rows to the table, so it keeps the definition.
func (t *remote) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	options := map[string]string{"truncate": "true"}
	maps.Copy(options, t.given)
	maps.Copy(options, insert.Options)
	return NewSink(table.Target{Options: options, PartitionBy: insert.PartitionBy}, insert.Settings)
}
