package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// partitions returns the values of each partition of a managed table.
func (x *execution) partitions(t *catalog.Table) ([][]string, error) {
	var scope table.Scope
	defer scope.End()
	snapshot, err := scope.Snapshot(x.q.Context, t.Data)
	if err != nil {
		return nil, err
	}
	return snapshot.(table.Partitioned).Partitions(), nil
}

// changeParts commits what decide makes of a managed table's parts under some prefixes, while no other write can.
func (x *execution) changeParts(
	t *catalog.Table, prefixes [][]string, decide func([]table.Part) (table.Change, error),
) error {
	sink, err := x.sinkOf(t, nil)
	if err != nil {
		return err
	}
	return x.Catalog.Freeing(x.q.Context, func() error {
		var locks table.Scope
		defer locks.End()
		transaction, err := sink.Begin(x.q.Context, &locks, table.Intent{Mode: table.Append, Exclusive: true})
		if err != nil {
			return err
		}
		parts, err := transaction.Parts(x.q.Context, prefixes)
		if err != nil {
			return err
		}
		change, err := decide(parts)
		if err != nil {
			return err
		}
		return transaction.Commit(x.q.Context, change)
	})
}

func (x *execution) showPartitions(s *syntax.Show) (Result, error) {
	t, err := x.table(s.Table, "SHOW PARTITIONS")
	switch {
	case err != nil:
		return Result{}, err
	case !t.IsManaged() && !t.IsDelta():
		return Result{}, errFilePartitions
	case len(t.PartitionBy) == 0:
		return Result{}, types.Errorf("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY",
			"%s is not partitioned", t.Name)
	case t.IsDelta():
		return x.showDeltaPartitions(t, s.Partition)
	}
	spec, err := x.partitionSpec(t, s.Partition)
	if err != nil {
		return Result{}, err
	}
	partitions, err := x.partitions(t)
	if err != nil {
		return Result{}, err
	}
	var paths []string
	for _, values := range partitions {
		if spec.matches(values) {
			paths = append(paths, table.PartitionName(t.PartitionBy, values))
		}
	}
	slices.Sort(paths)
	return list("partition", paths), nil
}

func (x *execution) addPartitions(t *catalog.Table, action *syntax.AddPartitions) error {
	if slices.ContainsFunc(action.Locations, func(location string) bool { return location != "" }) {
		return unsupported("a partition with a LOCATION of its own")
	}
	var specs []partitionSpec
	var wanted [][]string
	for _, clause := range action.Partitions {
		spec, err := x.fullSpec(t, clause)
		if err != nil {
			return err
		}
		specs, wanted = append(specs, spec), append(wanted, spec.texts)
	}
	return x.changeParts(t, wanted, func(parts []table.Part) (change table.Change, err error) {
		for _, spec := range specs {
			switch {
			case spec.among(parts) == nil && spec.among(change.Add) == nil:
				change.Add = append(change.Add, table.EmptyPartition(spec.texts))
			case !action.IfNotExists:
				return change, spec.exists()
			}
		}
		return change, nil
	})
}

func (x *execution) dropPartitions(t *catalog.Table, action *syntax.DropPartitions) error {
	var specs []partitionSpec
	for _, clause := range action.Partitions {
		spec, err := x.partitionSpec(t, clause)
		if err != nil {
			return err
		}
		specs = append(specs, spec)
	}
	return x.changeParts(t, table.Everything(), func(parts []table.Part) (change table.Change, err error) {
		for _, spec := range specs {
			if !action.IfExists && spec.among(parts) == nil {
				return change, spec.notFound()
			}
		}
		for _, part := range parts {
			if slices.ContainsFunc(specs, func(spec partitionSpec) bool { return spec.matches(part.Partition()) }) {
				change.Remove = append(change.Remove, part)
			}
		}
		return change, nil
	})
}

func (x *execution) renamePartition(t *catalog.Table, action *syntax.RenamePartition) error {
	if t.InMemory() == nil {
		return unsupported("renaming a partition in a warehouse")
	}
	from, err := x.fullSpec(t, action.From)
	if err != nil {
		return err
	}
	to, err := x.fullSpec(t, action.To)
	if err != nil {
		return err
	}
	return x.changeParts(t, [][]string{from.texts, to.texts}, func(parts []table.Part) (table.Change, error) {
		change := table.Change{Remove: from.among(parts)}
		switch {
		case change.Remove == nil:
			return change, from.notFound()
		case to.among(parts) != nil:
			return change, to.exists()
		}
		for _, part := range change.Remove {
			change.Add = append(change.Add, t.InMemory().Moved(part, to.texts, to.values))
		}
		return change, nil
	})
}
