// Package source lets queries read rows that your own code produces: from an
// API, a queue, a key-value store or a file format of your own.
//
// A [Source] has one method. It gains further abilities by also implementing
// [Partitioned], [Estimated], [Described], or [fmt.Stringer] for its name in plans.
//
// Rows that keep arriving are a stream. [Channel] and [ReadStream] make one of rows that can
// be read only once, and [ReadReplayable] of rows that can be read again after a crash.
package source

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// Source gives rows of type T: a struct, whose exported fields are the columns;
// a single value, which is the column "value"; or, if it is [Described], a Row or a []any.
type Source[T any] interface {
	// Rows is called at most once for each partition and each mention in a query, from
	// many goroutines at once. An error ends the query. Each row is copied before yield returns.
	Rows(ctx context.Context, scan Scan) iter.Seq2[T, error]
}

// Scan says which rows a query needs. A source may ignore Columns and Ranges.
type Scan struct {
	// Partition counts from 0. It is always 0 unless the source is [Partitioned].
	Partition int
	// Columns names those that the query reads. The others may hold any value of their type.
	Columns []string
	// Ranges tell of rows that the source may leave out. The engine still filters what it gets.
	Ranges []Range

	_ struct{} // Later releases may add fields, so literals must name theirs.
}

// Range says that no row is wanted whose value in a column is NULL, or outside Min to Max inclusive.
type Range struct {
	Column string
	// Min and Max have the Go types that [types.Row] lists. Nil is no bound.
	Min, Max any

	_ struct{}
}

// Partitioned is a source whose parts can be read in parallel.
type Partitioned interface {
	// Partitions returns how many there are now, at most 65,536. Rows keep the partitions' order.
	Partitions(ctx context.Context) (int, error)
}

// Estimated is a source that knows its size, by which joins are planned. Without it a source counts as very large.
type Estimated interface {
	// EstimateRows need not be exact: it never changes an answer.
	EstimateRows(ctx context.Context) (int64, error)
}

// Described is a source whose columns are known only at run time. Its rows are Row or []any.
type Described interface {
	Schema() types.Schema
}

// Read returns a source's rows as a DataFrame. Each action reads them again.
func Read[T any](spark *session.Session, s Source[T]) dataframe.DataFrame {
	table, err := tableOf(s)
	return dataframe.DataFrame(dsl.Leaf((*engine.Engine)(spark), dsl.Source{Table: table}, err))
}

// Spec is what a query says when it names a registered format.
type Spec struct {
	// Paths are those given to Load.
	Paths []string
	// Options have their keys in lower case. In SQL a path is the option "path".
	Options map[string]string
	// Schema is the one that the query gave, or nil. If there is one, the source must have its names and types.
	Schema types.Schema

	_ struct{}
}

// Register adds a format, for Read().Format(name) and for USING name in SQL, to
// a Session and those that share its tables. Open is called when a query is analyzed, and should be quick.
func Register[T any](
	spark *session.Session, name string, open func(ctx context.Context, spec Spec) (Source[T], error),
) error {
	if err := (*engine.Engine)(spark).CheckGoCode("source.Register of " + name); err != nil {
		return err
	}
	return (*engine.Engine)(spark).Catalog().RegisterFormat(name, opener(name, open, tableOf[T]))
}

// opener returns what opens a registered format, whose sources have the type S.
func opener[S any, T table.Table](
	name string, open func(context.Context, Spec) (S, error), tableOf func(S) (T, error),
) catalog.Opener {
	return func(ctx context.Context, spec table.Spec, _ conf.Settings) (table.Table, error) {
		s, err := open(ctx, Spec{Paths: slices.Clone(spec.Paths), Options: maps.Clone(spec.Options), Schema: spec.Schema})
		if err != nil {
			return nil, dsl.SourceFailed(name, err)
		}
		t, err := tableOf(s)
		if err == nil && spec.Schema != nil && spec.Schema.String() != t.Schema().String() {
			err = types.Errorf("DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
				"%s has the columns %s, not %s", name, t.Schema(), spec.Schema)
		}
		return t, err
	}
}

// describe returns the name in plans of a source of any kind, and what copies its rows.
func describe[T any](s any) (name string, writer gotype.RowWriter, err error) {
	if s == nil {
		return "", writer, types.Errorf("INVALID_PARAMETER_VALUE.NULL", "the source is nil")
	}
	name = fmt.Sprintf("%T", s)
	if named, ok := s.(fmt.Stringer); ok {
		name = named.String()
	}
	var columns types.Schema
	if described, ok := s.(Described); ok {
		columns = catalog.Plain(described.Schema())
	}
	writer, err = gotype.NewRowWriter(reflect.TypeFor[T](), columns)
	return name, writer, err
}

func tableOf[T any](s Source[T]) (*custom.Table, error) {
	name, writer, err := describe[T](s)
	t := &custom.Table{Name: name, Columns: writer.Schema}
	if estimated, ok := s.(Estimated); ok {
		t.Estimate = estimated.EstimateRows
	}
	if partitioned, ok := s.(Partitioned); ok {
		t.Partitions = func(ctx context.Context) (int, error) {
			n, err := partitioned.Partitions(ctx)
			return n, dsl.SourceFailed(t.Name, err)
		}
	}
	t.Read = func(ctx context.Context, request format.Request, partition int, emit func(*vector.Batch) error) error {
		scan := scanOf(t.Columns, request)
		scan.Partition = partition
		return dsl.Pump(ctx, t.Name, writer, func() iter.Seq2[T, error] { return s.Rows(ctx, scan) }, emit)
	}
	return t, err
}

func scanOf(schema types.Schema, request format.Request) (scan Scan) {
	for _, i := range request.Columns {
		scan.Columns = append(scan.Columns, schema[i].Name)
	}
	zone := conf.TimeZone.Get(request.Settings).Location()
	for _, r := range request.Ranges {
		scan.Ranges = append(scan.Ranges, Range{Column: schema[r.Column].Name, Min: bound(r.Min, zone), Max: bound(r.Max, zone)})
	}
	return scan
}

// bound returns nil, which is always safe, for a value that Go cannot hold.
func bound(v *vector.Vector, zone *time.Location) (value any) {
	if v == nil {
		return nil
	}
	if reader, err := gotype.NewReader[any](v.Type, "a bound", zone); err != nil || reader.Read(v, 0, &value) != nil {
		return nil
	}
	return value
}
