package catalog

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Cache keeps the rows of a view, or of a table on files, in memory. It is
// filled at its first use, and again when a table, view, function or variable
// behind it has changed. As in Spark, it does not notice changed files. The zero
// value is empty.
type Cache struct{ filled atomic.Pointer[cached] }

type cached struct {
	inputs []any
	table  format.Table
}

// serve makes relation read the cache. Inputs identify what its rows depend on.
func (c *Cache) serve(q *builtin.QueryContext, store *Store, relation *analyzer.Relation, inputs []any) error {
	now := c.filled.Load()
	if now == nil || !slices.Equal(now.inputs, inputs) {
		plan := relation.Plan
		if plan == nil {
			plan = logical.NewScan(relation.Table)
		}
		table, err := store.Materialize(q, "cached "+strings.Join(relation.Name, "."), plan)
		if err != nil {
			return err
		}
		now = &cached{slices.Clone(inputs), table}
		c.filled.Store(now)
	}
	relation.Table, relation.Plan = now.table, nil
	return nil
}

// Materialize runs a plan and returns its rows as a table in memory.
func (s *Store) Materialize(q *builtin.QueryContext, name string, plan logical.Plan) (format.Table, error) {
	schema, rows, partition := logical.Schema(plan), NewRows(), &Partition{}
	shelf := s.Shelf(schema, q.Settings)
	if err := shelf.DiscardOn(s.run(q, plan, partition.Appender(shelf))); err != nil {
		return nil, err
	}
	rows.content.Store(&Content{Schema: schema, Partitions: []*Partition{partition}})
	return rows.Table(name, schema), nil
}
