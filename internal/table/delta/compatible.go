package delta

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
)

func isPartition(definition *meta.Definition, column int) bool {
	return slices.Contains(definition.Partitions(), column)
}

// breakingChange describes what keeps a later definition from having every column of an earlier one, under the same
// name, in the same place of the files and with the same type or, if it may widen, a wider one. It is "" for nothing.
func breakingChange(earlier, later *meta.Definition, mayWiden bool) string {
	switch {
	case earlier == later:
		return ""
	case !slices.Equal(earlier.PartitionColumns, later.PartitionColumns):
		return "it is partitioned by other columns"
	case (earlier.Mapping() == meta.MapByID) != (later.Mapping() == meta.MapByID):
		return "its columns are mapped in another way"
	}
	c := comparison{byID: later.Mapping() == meta.MapByID, mayWiden: mayWiden}
	return c.fields("", earlier.Fields, later.Fields)
}

type comparison struct{ byID, mayWiden bool }

func (c comparison) fields(within string, earlier, later []meta.Field) string {
	named := make(map[string]*meta.Field, len(later))
	for i := range later {
		named[later[i].Name] = &later[i]
	}
	for i := range earlier {
		was := &earlier[i]
		path, is := within+was.Name, named[was.Name]
		if is == nil || is.PhysicalName != was.PhysicalName || c.byID && is.ID != was.ID {
			return fmt.Sprintf("the column `%s` was dropped or renamed", path)
		}
		from, to := cast.WithoutLengths(was.Type), cast.WithoutLengths(is.Type)
		switch {
		case from.IsNested() && from.Kind() == to.Kind():
			if change := c.fields(path+".", was.Parts, is.Parts); change != "" {
				return change
			}
		case from != to && (!c.mayWiden || !meta.Widens(from, to)):
			return fmt.Sprintf("the column `%s` went from %s to %s", path, from.SQL(), to.SQL())
		}
	}
	return ""
}
