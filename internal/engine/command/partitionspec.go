package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// partitionSpec is a PARTITION clause, with an entry for each of the table's partition columns.
type partitionSpec struct {
	table  *catalog.Table
	values []*vector.Vector // nil where no value is given
	texts  []string         // as [table.PartitionValue] spells them
}

func (x *execution) partitionSpec(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	switch {
	case clause != nil && t.IsDelta():
		return partitionSpec{}, errDeltaPartitions
	case clause != nil && !t.IsManaged():
		return partitionSpec{}, errFilePartitions
	}
	return x.readPartitionClause(t, clause)
}

func (x *execution) readPartitionClause(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	n := len(t.PartitionBy)
	spec := partitionSpec{t, make([]*vector.Vector, n), make([]string, n)}
	settings := x.q.Settings
	if t.Folder != "" { // as the warehouse names its folders
		settings, _ = settings.With(conf.TimeZone.Name, "UTC")
	}
	for _, item := range clause {
		k := x.index(t.PartitionBy, item.Column)
		if k < 0 {
			return spec, types.Errorf("PARTITIONS_NOT_FOUND",
				"%s is not partitioned by %s", t.Name, syntax.Quote(item.Column))
		}
		if item.Value == nil {
			continue
		}
		value, err := x.constant(item.Value)
		if err != nil {
			return spec, err
		}
		// Spark takes the value as text, whatever the literal's type.
		text := cast.Text(value, 0, cast.AsString, x.q.Settings)
		if value.IsNull(0) || text == "" || text == table.NullPartition {
			value = vector.Null(types.StringType)
		} else {
			value = vector.OfStrings(types.StringType, text)
		}
		column := t.Columns[x.index(t.Schema().Names(), t.PartitionBy[k])]
		if value, err = x.store(value, column.Type, column.Name); err != nil {
			return spec, err
		}
		spec.values[k] = value
		spec.texts[k] = table.PartitionValue(value, settings)
	}
	return spec, nil
}

var errFilePartitions = unsupported("a command on the partitions of a table on files, whose folders are found at each query,")

// fullSpec is partitionSpec for a clause that must name one partition.
func (x *execution) fullSpec(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	spec, err := x.partitionSpec(t, clause)
	if err == nil && !spec.isFull() {
		err = types.Errorf("INVALID_PARTITION_OPERATION",
			"PARTITION must give a value to each of (%s)", strings.Join(t.PartitionBy, ", "))
	}
	return spec, err
}

// existingPartition is fullSpec for a partition that must be there.
func (x *execution) existingPartition(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	spec, err := x.fullSpec(t, clause)
	if err != nil {
		return spec, err
	}
	partitions, err := x.partitions(t)
	if err == nil && !slices.ContainsFunc(partitions, spec.matches) {
		err = spec.notFound()
	}
	return spec, err
}

func isGiven(value *vector.Vector) bool { return value != nil }

func (s partitionSpec) isFull() bool { return !slices.Contains(s.values, nil) }

// valueOf returns the value that s gives to a column, or nil.
func (s partitionSpec) valueOf(column string) *vector.Vector {
	for k, value := range s.values {
		if s.table.PartitionBy[k] == column {
			return value
		}
	}
	return nil
}

func (s partitionSpec) matches(values []string) bool {
	for k, value := range s.values {
		if value != nil && (k >= len(values) || s.texts[k] != values[k]) {
			return false
		}
	}
	return true
}

// among returns the parts that lie in the partitions that s matches.
func (s partitionSpec) among(parts []table.Part) (matched []table.Part) {
	for _, part := range parts {
		if s.matches(part.Partition()) {
			matched = append(matched, part)
		}
	}
	return matched
}

func (s partitionSpec) String() string {
	var pairs []string
	for k, value := range s.values {
		if value != nil {
			pairs = append(pairs, s.table.PartitionBy[k]+"="+s.texts[k])
		}
	}
	return strings.Join(pairs, ", ")
}

func (s partitionSpec) notFound() error {
	return types.Errorf("PARTITIONS_NOT_FOUND", "%s has no partition (%s)", s.table.Name, s)
}

func (s partitionSpec) exists() error {
	return types.Errorf("PARTITIONS_ALREADY_EXIST", "%s has the partition (%s) already", s.table.Name, s)
}
