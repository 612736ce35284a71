package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// partitionSpec is a PARTITION clause, with an entry for each of the table's partition columns.
type partitionSpec struct {
	table  *catalog.Table
	values []*vector.Vector // nil where no value is given
	texts  []string         // as in [catalog.Partition]
}

func (x *execution) partitionSpec(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	if clause != nil && !t.IsManaged() {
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
			return spec, types.Errorf("PARTITIONS_NOT_FOUND", "%s is not partitioned by %s", t.Name, catalog.Quote(item.Column))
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
		if value.IsNull(0) || text == "" || text == catalog.NullPartition {
			value = vector.Null(types.StringType)
		} else {
			value = vector.OfStrings(types.StringType, text)
		}
		column := t.Columns[x.index(t.Schema().Names(), t.PartitionBy[k])]
		if value, err = x.store(value, column.Type, column.Name); err != nil {
			return spec, err
		}
		spec.values[k] = value
		spec.texts[k] = string(appendPartitionText(nil, cast.NewPrinter(value.Type, cast.AsString, settings), value, 0))
	}
	return spec, nil
}

var errFilePartitions = unsupported("a command on the partitions of a table on files, whose folders are found at each query,")

// fullSpec is partitionSpec for a clause that must name one partition.
func (x *execution) fullSpec(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	spec, err := x.partitionSpec(t, clause)
	if err == nil && !spec.isFull() {
		err = types.Errorf("INVALID_PARTITION_OPERATION", "PARTITION must give a value to each of (%s)", strings.Join(t.PartitionBy, ", "))
	}
	return spec, err
}

// existingPartition is fullSpec for a partition that must be there.
func (x *execution) existingPartition(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	spec, err := x.fullSpec(t, clause)
	if err != nil {
		return spec, err
	}
	c, err := x.partitions(t)
	if err == nil && c.Index(spec.texts) < 0 {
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

func (s partitionSpec) matches(p *catalog.Partition) bool {
	for k, value := range s.values {
		if value != nil && s.texts[k] != p.Values[k] {
			return false
		}
	}
	return true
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

// partitionPath returns the folder that Spark would give a partition, such as year=2024/area=A%2FB.
func partitionPath(t *catalog.Table, values []string) string {
	var path []byte
	escape := func(text string) {
		for _, c := range []byte(text) {
			if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
				path = fmt.Appendf(path, "%%%02X", c)
			} else {
				path = append(path, c)
			}
		}
	}
	for k, value := range values {
		if k > 0 {
			path = append(path, '/')
		}
		escape(t.PartitionBy[k])
		path = append(path, '=')
		escape(value)
	}
	return string(path)
}

func (x *execution) showPartitions(s *syntax.Show) (Result, error) {
	t, err := x.table(s.Table, "SHOW PARTITIONS")
	switch {
	case err != nil:
		return Result{}, err
	case !t.IsManaged():
		return Result{}, errFilePartitions
	case len(t.PartitionBy) == 0:
		return Result{}, types.Errorf("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "%s is not partitioned", t.Name)
	}
	spec, err := x.partitionSpec(t, s.Partition)
	if err != nil {
		return Result{}, err
	}
	c, err := x.partitions(t)
	if err != nil {
		return Result{}, err
	}
	var paths []string
	for _, p := range c.Partitions {
		if spec.matches(p) {
			paths = append(paths, partitionPath(t, p.Values))
		}
	}
	slices.Sort(paths)
	return list("partition", paths), nil
}

func (x *execution) addPartitions(t *catalog.Table, action *syntax.AddPartitions, c *catalog.Content) error {
	if slices.ContainsFunc(action.Locations, func(location string) bool { return location != "" }) {
		return unsupported("a partition with a LOCATION of its own")
	}
	for _, clause := range action.Partitions {
		switch spec, err := x.fullSpec(t, clause); {
		case err != nil:
			return err
		case c.Index(spec.texts) < 0:
			c.Partitions = append(c.Partitions, &catalog.Partition{Values: spec.texts})
		case !action.IfNotExists:
			return spec.exists()
		}
	}
	return nil
}

func (x *execution) dropPartitions(t *catalog.Table, action *syntax.DropPartitions, c *catalog.Content) error {
	before := slices.Clone(c.Partitions)
	for _, clause := range action.Partitions {
		spec, err := x.partitionSpec(t, clause)
		if err != nil {
			return err
		}
		if !action.IfExists && !slices.ContainsFunc(before, spec.matches) {
			return spec.notFound()
		}
		c.Partitions = slices.DeleteFunc(c.Partitions, spec.matches)
	}
	return nil
}

func (x *execution) renamePartition(t *catalog.Table, action *syntax.RenamePartition, c *catalog.Content) error {
	if t.Rows == nil {
		return unsupported("renaming a partition in a warehouse")
	}
	from, err := x.fullSpec(t, action.From)
	if err != nil {
		return err
	}
	to, err := x.fullSpec(t, action.To)
	at := c.Index(from.texts)
	switch {
	case err != nil:
		return err
	case at < 0:
		return from.notFound()
	case c.Index(to.texts) >= 0:
		return to.exists()
	}
	renamed := c.Partitions[at].Splice(len(c.Schema)-len(to.values), len(c.Schema), to.values)
	renamed.Values, c.Partitions[at] = to.texts, renamed
	return nil
}
