package command

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// StreamToTable returns the sink of a streaming query that writes to a table, which it creates if there is none.
func (s *Session) StreamToTable(
	ctx context.Context, name syntax.ObjectName, target table.Target, output stream.Output,
) (stream.Sink, error) {
	x := s.start(ctx, catalog.Args{})
	t, err := x.relation(name)
	if types.HasClass(err, notFound) {
		if err := x.createForStream(name, target, output); err != nil {
			return nil, err
		}
		x = s.start(ctx, catalog.Args{})
		t, err = x.relation(name)
	}
	switch {
	case err != nil:
		return nil, err
	case t.Name.Temporary():
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1190", "a stream cannot be written to the temporary view %s", t.Name)
	case t.IsView():
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1191", "a stream cannot be written to the view %s", t.Name)
	case target.Format != "" && !strings.EqualFold(target.Format, t.Format):
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1192", "%s has the format %s, not %s", t.Name, t.Format, target.Format)
	}
	if err := x.checkSamePlace(t, target.Options); err != nil {
		return nil, err
	}
	if logged, ok := t.Data.(*delta.Table); ok {
		return delta.NewStreamSink(ctx, logged.Root(), target, output, x.q.Settings)
	}
	return x.streamToExternal(t, target, output)
}

// checkSamePlace refuses the option path, unless it says where the table is.
func (x *execution) checkSamePlace(t *catalog.Table, options map[string]string) error {
	location, ok := options["path"]
	if !ok {
		return nil
	}
	given, err := storage.Resolve(location, x.q.Settings)
	if err != nil {
		return err
	}
	if own, err := storage.Resolve(t.Location, x.q.Settings); err != nil || own.Canonical() != given.Canonical() {
		return types.Errorf("INVALID_OPTIONS", "%s exists, and does not lie at the option path, %s", t.Name, given)
	}
	return nil
}

func keepsNoBatches(name string) error {
	return types.Errorf("_LEGACY_ERROR_TEMP_1193", "%s cannot record which batches it has, so a restart could write one twice; "+
		"use the format delta, give the table a path or a LOCATION, or write each batch in ForeachBatch", name)
}

// createForStream makes a table with the columns of a query. With neither a format nor a path that is a Delta table,
// since no other kind that the catalog places can take each batch exactly once.
func (x *execution) createForStream(name syntax.ObjectName, target table.Target, output stream.Output) error {
	location, hasPath := target.Options["path"]
	create := &syntax.CreateTable{Name: name, IfNotExists: true, Format: target.Format, PartitionBy: target.PartitionBy}
	if hasPath {
		create.Format = cmp.Or(create.Format, conf.DefaultFormat.Get(x.q.Settings))
	}
	create.Format = cmp.Or(create.Format, delta.Name)
	isDelta := tables.IsDelta(create.Format)
	for _, key := range slices.Sorted(maps.Keys(target.Options)) {
		// A table of files is read with the options that it is written with.
		if key == "path" || isDelta && strings.HasPrefix(key, "delta.") || !isDelta && key != "retention" {
			create.Options = append(create.Options, syntax.Option{Key: key, Value: target.Options[key]})
		}
	}
	for _, f := range output.Schema {
		create.Columns = append(create.Columns, syntax.ColumnDef{Name: f.Name, Type: cast.Nullable(f.Type)})
	}
	if !isDelta && !hasPath {
		return keepsNoBatches("a new table in the format " + create.Format)
	}
	if !hasPath {
		if err := checkNewTable(name, output); err != nil {
			return err
		}
		return x.createTable(create, false)
	}
	// A sink that would be refused leaves no table behind.
	target.Format = create.Format
	if _, err := tables.NewStreamSink(x.q.Context, target, output, x.q.Settings); err != nil {
		return err
	}
	if isDelta && delta.IsAt(x.q.Context, table.Spec{Paths: []string{location}}, x.q.Settings) {
		create.Columns, create.PartitionBy = nil, nil // It has its own.
	}
	return x.createTable(create, false)
}

// checkNewTable refuses an empty Delta table as the sink of a query that has written its first rows elsewhere.
func checkNewTable(name syntax.ObjectName, output stream.Output) error {
	if err := delta.CheckOutputMode(output.Mode); err != nil || output.Mode == stream.Complete {
		return err
	}
	return stream.CheckProgress("a new table "+name.String(), -1, output.FirstBatch)
}

// streamToExternal returns the sink of a table that lies in a folder or on a server.
func (x *execution) streamToExternal(t *catalog.Table, target table.Target, output stream.Output) (stream.Sink, error) {
	switch {
	case t.IsManaged():
		return nil, keepsNoBatches(t.Name.String())
	case t.Buckets != nil:
		return nil, errWritingBuckets
	case t.PartitionBy == nil: // Its folders may tell of partitions all the same.
	case target.PartitionBy == nil || slices.EqualFunc(target.PartitionBy, t.PartitionBy, strings.EqualFold):
		target.PartitionBy = t.PartitionBy
	default:
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1163",
			"%s is partitioned by %v, not %v", t.Name, t.PartitionBy, target.PartitionBy)
	}
	if t.Location != "" && !x.isSameLayout(catalog.Plain(t.Schema()), output.Schema, target.PartitionBy) {
		return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE",
			"%s has the columns %s, and the stream has %s; select and cast them to match", t.Name, t.Schema(), output.Schema)
	}
	options := catalog.OptionMap(t.Options)
	maps.Copy(options, target.Options)
	delete(options, "path")
	target.Format, target.Path, target.Options = t.Format, t.Location, options
	return tables.NewStreamSink(x.q.Context, target, output, x.q.Settings)
}

// isSameLayout reports whether rows of two schemas make the same files. The order counts, as CSV goes by it.
func (x *execution) isSameLayout(a, b types.Schema, partitionBy []string) bool {
	inFiles := func(schema types.Schema) types.Schema {
		return slices.DeleteFunc(slices.Clone(schema), func(f types.Field) bool { return x.index(partitionBy, f.Name) >= 0 })
	}
	return len(a) == len(b) && slices.EqualFunc(inFiles(a), inFiles(b), func(f, g types.Field) bool {
		return x.fold(f.Name) == x.fold(g.Name) && cast.Nullable(f.Type) == cast.Nullable(g.Type)
	})
}
