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
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// Table is a table or a query on a server. Its schema is fixed, and each statement fetches its rows anew.
type Table[C any] struct {
	options  *Options
	kind     *Kind[C]
	database Database[C]
	given    map[string]string
	schema   types.Schema
	declared types.Schema // the same with CHAR and VARCHAR
	columns  []C          // one for each of the schema's
	ranges   []Condition  // one for each split
	rows     atomic.Int64 // the estimate; 0 until it is asked for
}

func (k *Kind[C]) open(ctx context.Context, u *location, spec table.Spec, settings conf.Settings) (table.Table, error) {
	o, database, err := k.configure(u, settings)
	if err != nil {
		return nil, err
	}
	all, err := database.Describe(ctx)
	if err != nil {
		return nil, o.Failed(ctx, "read "+o.What(), err)
	}
	t := &Table[C]{options: o, kind: k, database: database, given: spec.Options}
	if err := t.chooseColumns(all, spec.Schema); err != nil {
		return nil, err
	}
	if t.ranges, err = t.cut(all, settings); err != nil {
		return nil, err
	}
	return t, nil
}

// chooseColumns takes all columns, or those of a user's schema, with the types that the user asks for.
func (t *Table[C]) chooseColumns(all []C, given types.Schema) error {
	names := t.namesOf(all)
	for _, f := range slices.Concat(given, t.options.customSchema) {
		if !HasName(names, f.Name) {
			return t.options.NoColumn(names, f.Name)
		}
	}
	if t.declared = slices.Clone(given); given == nil {
		for i, c := range all {
			t.declared = append(t.declared, types.Field{Name: names[i], Type: t.database.Column(c).Type, Nullable: true})
		}
	}
	for _, f := range t.declared {
		t.columns = append(t.columns, all[IndexOf(names, f.Name)])
	}
	for _, custom := range slices.Backward(t.options.customSchema) { // The first for a column wins.
		if at := IndexOf(t.declared.Names(), custom.Name); at >= 0 {
			t.declared[at].Type = cast.Nullable(cast.WithoutLengths(custom.Type))
		}
	}
	t.schema = cast.WithoutLengths(types.StructType(t.declared...)).Fields()
	return nil
}

func (t *Table[C]) namesOf(columns []C) (names []string) {
	for _, c := range columns {
		names = append(names, t.database.Column(c).Name)
	}
	return names
}

func (t *Table[C]) String() string {
	o := t.options
	return fmt.Sprintf("jdbc %s/%s %s", o.Address, o.Database, strings.Join(strings.Fields(o.From), " "))
}

// Schema implements [table.Table].
func (t *Table[C]) Schema() types.Schema { return t.schema }

// Declared returns the columns with CHAR and VARCHAR, where Spark keeps those.
func (t *Table[C]) Declared() types.Schema { return t.declared }

// Splits returns the most ranges that a scan of the table has.
func (t *Table[C]) Splits() int { return len(t.ranges) }

// Snapshot adds the table to the state that the statement reads, whose moment is that of the first read.
func (t *Table[C]) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	s, err := t.database.Snapshot(ctx, scope, t)
	return s, t.failed(ctx, err)
}

func (t *Table[C]) failed(ctx context.Context, err error) error {
	return t.options.Failed(ctx, "read "+t.options.What(), err)
}

// Sink implements [table.Writable]. INSERT OVERWRITE has fitted its rows to the table, so it keeps the definition.
func (t *Table[C]) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	options := map[string]string{"truncate": "true"}
	maps.Copy(options, t.given)
	maps.Copy(options, insert.Options)
	return NewSink(table.Target{Options: options, PartitionBy: insert.PartitionBy}, insert.Settings)
}
