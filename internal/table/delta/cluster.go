package delta

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// We cluster no rows, but keep a table that another engine clusters fit for that.

// clusteringDomain holds the physical paths of the columns that a table with liquid clustering is ordered by.
const clusteringDomain = "delta.clustering"

// clusteringColumns returns the names that a definition has for those of a state, and whether it has them all.
func clusteringColumns(state *txlog.State, d *meta.Definition) (names []string, complete bool) {
	var domain struct{ ClusteringColumns [][]string }
	_ = json.Unmarshal([]byte(state.Domains[clusteringDomain].Configuration), &domain) // Most tables have none.
	names, complete = []string{}, true
	for _, path := range domain.ClusteringColumns {
		fields := d.Fields
		for depth, physical := range path {
			if at := slices.IndexFunc(fields, func(f meta.Field) bool { return f.PhysicalName == physical }); at >= 0 {
				path[depth], fields = fields[at].Name, fields[at].Parts
			} else {
				complete = false
			}
		}
		names = append(names, strings.Join(path, "."))
	}
	return names, complete
}

// checkClustering refuses a new definition that does not go with the way in which a table is clustered.
func checkClustering(base *txlog.State, next *meta.Definition) error {
	if base == nil || next == base.Definition || !base.Has(meta.Clustering) {
		return nil
	}
	if len(next.PartitionColumns) > 0 {
		return types.Errorf("DELTA_CLUSTERING_REPLACE_TABLE_WITH_PARTITIONED_BY", "a clustered table cannot be partitioned")
	}
	had, _ := clusteringColumns(base, base.Definition)
	if _, complete := clusteringColumns(base, next); !complete {
		return types.Errorf("DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN",
			"the table is clustered by %s, so it must keep those columns", strings.Join(had, ", "))
	}
	return nil
}
