package delta

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// saver is the sink of a DataFrame's save or an INSERT. It starts from the latest version, whose columns it may change.
type saver struct {
	*sink
	// known is the definition that the statement was analyzed for, if any.
	known *meta.Definition

	partitionBy                  []string // as the statement has named them
	properties                   map[string]string
	mergeSchema, overwriteSchema bool
	replacesSome                 bool // it has the option ReplaceWhere
}

// ReplaceWhere is the option of an overwrite that replaces only the rows which meet a condition. That is an edit, unless
// there is no table yet.
const ReplaceWhere = "replaceWhere"

// NewSink returns the sink for a target. It touches no storage.
func NewSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	root, err := rolling.Folder(target, settings)
	if err != nil {
		return nil, err
	}
	return NewSinkAt(root, target, settings)
}

// NewSinkAt is NewSink for a folder that takes the place of the target's path.
func NewSinkAt(root storage.Path, target table.Target, settings conf.Settings) (*table.Sink, error) {
	s, err := newSaver(undefined(root, settings), target.Options, settings)
	if err != nil {
		return nil, err
	}
	s.source.Options.Allow("path")
	s.partitionBy = target.PartitionBy
	return &s.Sink, nil
}

func newSaver(t *Table, options map[string]string, settings conf.Settings) (*saver, error) {
	source, err := format.NewSource(options, settings, nil)
	if err != nil {
		return nil, err
	}
	s := &saver{
		mergeSchema:     source.Options.Bool("mergeSchema", conf.DeltaAutoMerge.Get(settings)),
		overwriteSchema: source.Options.Bool("overwriteSchema", false),
		properties:      map[string]string{},
	}
	_, s.replacesSome = source.Options.Lookup(ReplaceWhere)
	for name, value := range options {
		if strings.HasPrefix(strings.ToLower(name), "delta.") {
			source.Options.Allow(name)
			s.properties[name] = value
		}
	}
	s.sink, err = newSink(t, source, s.plan)
	return s, err
}

func (s *saver) plan(ctx context.Context, intent table.Intent) (o outline, err error) {
	if err := cmp.Or(s.source.Options.Err(), checkDistinctFields(intent.Schema)); err != nil {
		return o, err
	}
	o.operation = s.operation(intent.Mode)
	switch o.base, err = s.table.log.Latest(ctx); {
	case errors.Is(err, txlog.ErrNoTable) && s.known == nil:
		properties := WithDefaults(s.properties, s.source.Settings)
		o.definition, err = meta.New(cast.NullableColumns(intent.Schema), s.partitionBy, properties, time.Now())
		return o, cmp.Or(err, folder.CheckUnowned(ctx, s.root))
	case err != nil:
		return o, err
	case intent.Mode == table.Overwrite && s.replacesSome:
		return o, table.Conflict(s.root.String(), "was created")
	case intent.Mode == table.Ignore:
		return o, table.ErrSkipped
	case intent.Mode == table.ErrorIfExists && intent.Schema != nil:
		return o, types.Errorf("DELTA_PATH_EXISTS", "%s is a Delta table already; use the mode overwrite or append", s.root)
	}
	if err := cmp.Or(s.admit(o.base), checkSameColumns(s.root, s.known, o.base.Definition)); err != nil {
		return o, err
	}
	if o.definition = o.base.Definition; intent.Schema != nil {
		o.definition, err = s.define(o.base.Definition, intent)
	}
	return o, err
}

func (s *saver) operation(mode table.SaveMode) table.Operation {
	names := [...]string{table.ErrorIfExists: "ErrorIfExists", table.Append: "Append", table.Overwrite: "Overwrite", table.Ignore: "Ignore"}
	partitionBy := table.Parameter(append([]string{}, s.partitionBy...))
	return table.Operation{Name: "WRITE", Parameters: map[string]string{"mode": names[mode], "partitionBy": partitionBy}}
}

// checkSameColumns refuses a statement that was analyzed for a definition, if rows for that are none for the table now.
func checkSameColumns(root storage.Path, known, now *meta.Definition) error {
	if known == nil || known.ID == now.ID && slices.Equal(known.Physical(), now.Physical()) &&
		slices.Equal(known.Schema(), now.Schema()) && slices.Equal(known.Partitions(), now.Partitions()) {
		return nil
	}
	return table.Conflict(root.String(), "got other columns")
}

// define returns the definition that a table has once the rows of an intent are written to it.
func (s *saver) define(d *meta.Definition, intent table.Intent) (*meta.Definition, error) {
	if err := s.checkProperties(d); err != nil {
		return nil, err
	}
	if s.overwriteSchema && intent.Mode == table.Overwrite && s.known == nil {
		if s.Dynamic && len(s.partitionBy) > 0 {
			return nil, types.Errorf("DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE",
				"overwriteSchema replaces the whole table, so it does not go with the partitionOverwriteMode dynamic")
		}
		return d.Replaced(cast.NullableColumns(intent.Schema), s.partitionBy, nil)
	}
	if len(s.partitionBy) > 0 && !slices.EqualFunc(s.partitionBy, d.PartitionColumns, strings.EqualFold) {
		return nil, types.Errorf("DELTA_METADATA_MISMATCH",
			"%s is partitioned by (%s), not by (%s); only an overwrite with the option overwriteSchema changes that",
			s.root, strings.Join(d.PartitionColumns, ", "), strings.Join(s.partitionBy, ", "))
	}
	merged, err := d.WithSchema(intent.Schema)
	switch {
	case err != nil:
		return nil, err
	case merged != d && !s.mergeSchema:
		return nil, types.Errorf("DELTA_METADATA_MISMATCH", "%s has the columns %s, which cannot hold %s; the option "+
			"mergeSchema adds columns, and an overwrite with overwriteSchema replaces them", s.root, d.Schema(), intent.Schema)
	}
	return merged, checkNoneMissing(merged, intent.Schema)
}

// checkProperties refuses options that would be properties of a new table, unless this one has them too.
func (s *saver) checkProperties(d *meta.Definition) error {
	if len(s.properties) == 0 {
		return nil
	}
	draft := d.Draft()
	if err := draft.SetProperties(s.properties); err != nil {
		return err
	}
	with, err := draft.Finish()
	if err == nil && !maps.EqualFunc(with.Configuration, d.Configuration, strings.EqualFold) {
		return types.Errorf("DELTA_CANNOT_MODIFY_TABLE_PROPERTY",
			"options that start with delta. define a new table, and %s has other properties; set them with ALTER TABLE", s.root)
	}
	return err
}

// WithDefaults returns the properties of a new table: those that are given, and else the session's defaults.
func WithDefaults(given map[string]string, settings conf.Settings) map[string]string {
	properties := map[string]string{}
	for _, key := range settings.Keys() {
		if name, ok := strings.CutPrefix(key, "spark.databricks.delta.properties.defaults."); ok {
			properties["delta."+name] = settings.Text(key)
		}
	}
	for key, value := range given {
		maps.DeleteFunc(properties, func(other, _ string) bool { return strings.EqualFold(other, key) })
		properties[key] = value
	}
	return properties
}

// checkDistinctFields refuses two columns, or two fields of a struct, whose names differ at most in case.
func checkDistinctFields(schema types.Schema) error {
	for t := range types.StructType(schema...).Walk() {
		seen := map[string]bool{}
		for _, f := range t.Fields() {
			name := strings.ToLower(f.Name)
			if seen[name] {
				return types.Errorf("DELTA_DUPLICATE_COLUMNS_FOUND.DATA", "the data to write has %s twice", f.Name)
			}
			seen[name] = true
		}
	}
	return nil
}

// checkNoneMissing refuses rows that lack a column which cannot be left NULL.
func checkNoneMissing(d *meta.Definition, given types.Schema) error {
	has := map[string]bool{}
	for _, f := range given {
		has[strings.ToLower(f.Name)] = true
	}
	for _, rule := range d.Generated() {
		has[strings.ToLower(rule.Name)] = true
	}
	for i, f := range d.Fields {
		switch {
		case has[strings.ToLower(f.Name)], f.Default() != "":
		case isPartition(d, i):
			return types.Errorf("DELTA_PARTITION_COLUMN_NOT_FOUND", "the data to write lacks the partition column %s", f.Name)
		case !f.Nullable:
			return types.Errorf("DELTA_MISSING_NOT_NULL_COLUMN_VALUE", "the data to write lacks %s, which is NOT NULL", f.Name)
		}
	}
	return nil
}

// checkVacant refuses to start a table in a folder that has files of something else, which VACUUM would delete.
// Those of another first write of ours, running or killed, do no harm.
func checkVacant(ctx context.Context, root storage.Path) (exists bool, err error) {
	info, err := root.Stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, rolling.Failed(root, root.CheckNoFileAbove(ctx))
	case err != nil:
		return false, rolling.Failed(root, err)
	case info.Kind != storage.Folder:
		return true, types.Errorf("PATH_ALREADY_EXISTS", "%s is a file, and a Delta table is a folder", root)
	}
	other, err := firstForeignFile(ctx, root)
	if other != nil {
		return true, types.Errorf("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
			"%s is no Delta table, but holds %s; a new table needs a folder of its own", root, root.Relative(*other))
	}
	return true, rolling.Failed(root, err)
}

func firstForeignFile(ctx context.Context, folder storage.Path) (*storage.Path, error) {
	for entry, err := range folder.List(ctx) {
		at := folder.Join(entry.Name)
		switch isHidden := strings.HasPrefix(entry.Name, "_") || strings.HasPrefix(entry.Name, "."); {
		case err != nil:
			return nil, storage.UnlessMissing(err)
		case isHidden && !strings.Contains(entry.Name, "="), ourFile.MatchString(entry.Name):
		case entry.Kind != storage.Folder:
			return &at, nil
		default:
			if other, err := firstForeignFile(ctx, at); other != nil || err != nil {
				return other, err
			}
		}
	}
	return nil, nil
}
