package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// admitNewColumns lets an INSERT that merges schemas fill columns, and by name also fields, that its Delta table lacks.
// It adds them to the write's copy of the table, and returns the targets with them. The sink adds them to the log.
func admitNewColumns(w *write, s *syntax.Insert, query types.Schema, targets []string, settings conf.Settings) []string {
	t, isDelta := w.table.Data.(*delta.Table)
	merges := format.NewOptions(catalog.OptionMap(s.Options)).Bool("mergeSchema", conf.DeltaAutoMerge.Get(settings))
	if !isDelta || !merges || s.Columns != nil {
		return targets
	}
	if !s.ByName {
		query = query[min(len(targets), len(query)):]
	}
	columns := slices.Clone(w.table.Columns)
	for _, f := range query {
		switch at := slices.IndexFunc(columns, func(c catalog.Column) bool { return strings.EqualFold(c.Name, f.Name) }); {
		case at < 0:
			added := catalog.Column{Field: types.Field{Name: f.Name, Type: cast.Nullable(f.Type), Nullable: true}}
			columns, targets = append(columns, added), append(targets, f.Name)
		case s.ByName && f.Type.IsNested() && at < len(w.table.Columns):
			if merged, err := t.Definition().WithSchema(types.Schema{f}); err == nil { // Otherwise a cast may still do.
				columns[at].Type = merged.Schema()[at].Type
			}
		}
	}
	w.table.Columns = columns
	return targets
}
