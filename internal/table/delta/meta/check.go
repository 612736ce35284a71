package meta

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// FeedColumns follow the table's own in a change feed. They are never written.
var FeedColumns = types.Schema{
	{Name: "_change_type", Type: types.StringType, Nullable: true},
	{Name: "_commit_version", Type: types.LongType, Nullable: true},
	{Name: "_commit_timestamp", Type: types.TimestampType, Nullable: true},
}

func (t *Draft) checkNames() error {
	if len(t.row.Parts) == 0 {
		return types.Errorf("DELTA_EMPTY_DATA", "a Delta table needs a column")
	}
	mapped := modeOf(t.metadata.Configuration) != MapNone
	seen := map[string]bool{}
	for path, f := range named(t.row.Parts) {
		key := strings.ToLower(strings.Join(path, "\x00"))
		if seen[key] {
			return types.Errorf("DELTA_DUPLICATE_COLUMNS_FOUND", "the Delta table would have %s twice", dotted(path))
		}
		seen[key] = true
		if !mapped && strings.ContainsAny(f.Name, " ,;{}()\n\t=") && !t.had(path) {
			return types.Errorf("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
				"the name %q has white space or one of ,;{}()= in it, which needs the table property %s = 'name'",
				dotted(path), propertyMapping)
		}
	}
	for _, name := range FeedColumns.Names() {
		if t.metadata.isOn(propertyFeed) && indexOf(t.row.Parts, name) >= 0 {
			return types.Errorf("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS",
				"a table with a change feed cannot have a column %s, which the feed adds", name)
		}
	}
	return nil
}

// had reports whether a field was there before. Other writers allow more than we do, which must not stop a change.
func (t *Draft) had(path []string) bool {
	return !t.fresh && find(t.base.Fields, path) != nil
}

// find returns the field at a path, in which element, key and value name the parts of arrays and maps, or nil.
func find(fields []Field, path []string) (f *Field) {
	for _, name := range path {
		i := indexOf(fields, name)
		if i < 0 {
			return nil
		}
		f = &fields[i]
		fields = f.Parts
	}
	return f
}

func (t *Draft) checkTypes() error {
	unsupported := []types.Kind{
		types.KindTime, types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval,
	}
	for _, f := range t.row.Parts {
		for part := range f.Type.Walk() {
			if slices.Contains(unsupported, part.Kind()) {
				return types.Errorf("DELTA_UNSUPPORTED_DATA_TYPES", "a Delta table cannot hold the %s of %s", part.SQL(), f.Name)
			}
		}
	}
	for path, f := range named(t.row.Parts) {
		if f.Nullable || t.had(path) && !find(t.base.Fields, path).Nullable {
			continue
		}
		if p, _ := t.locate(path); len(p.spoken) < len(path) {
			return nestedNotNull(path)
		}
	}
	return nil
}

func nestedNotNull(path []string) error {
	return types.Errorf("DELTA_NESTED_NOT_NULL_CONSTRAINT",
		"%s cannot be NOT NULL, since it lies in an array or a map", dotted(path))
}

// checkPartitions also spells the partition columns as the schema does.
func (t *Draft) checkPartitions() error {
	names := t.metadata.PartitionColumns
	for i, name := range names {
		f := find(t.row.Parts, []string{name})
		switch {
		case f == nil:
			return types.Errorf("DELTA_PARTITION_COLUMN_NOT_FOUND", "the partition column %s is not in the schema", name)
		case slices.Contains(names[:i], f.Name):
			return types.Errorf("DELTA_DUPLICATE_COLUMNS_FOUND", "the table is partitioned by %s twice", name)
		case f.Type.IsNested() || f.Type == types.NullType || f.Type == types.VariantType:
			return types.Errorf("INVALID_PARTITION_COLUMN_DATA_TYPE",
				"%s is of the type %s, so it cannot be a partition column", name, f.Type.SQL())
		}
		names[i] = f.Name
	}
	if len(names) == len(t.row.Parts) {
		return types.Errorf("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "a table cannot be partitioned by all its columns")
	}
	return nil
}

func (t *Draft) checkStatsColumns() error {
	list := t.metadata.Configuration[propertyStatsColumns]
	if !t.fresh && list == t.base.Configuration[propertyStatsColumns] {
		return nil
	}
	paths, _ := parseColumnList(list)
	for _, path := range paths {
		switch f := find(t.row.Parts, path); {
		case f == nil:
			return types.Errorf("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA",
				"%s names %s, which is no column", propertyStatsColumns, dotted(path))
		case len(path) == 1 && slices.Contains(t.metadata.PartitionColumns, f.Name):
			return types.Errorf("DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_PARTITIONED_COLUMN",
				"%s names %s, which is a partition column", propertyStatsColumns, f.Name)
		}
	}
	return nil
}
