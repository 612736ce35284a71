package command

import (
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// A Delta table has the partitions that its rows have, and no others.

var errDeltaPartitions = types.Errorf("INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED",
	"the partitions of a Delta table come and go with its rows: use SELECT, INSERT, DELETE or UPDATE")

// showDeltaPartitions has a column for each partition column, as in delta-spark.
func (x *execution) showDeltaPartitions(t *catalog.Table, clause []syntax.PartitionValue) (Result, error) {
	spec, err := x.readPartitionClause(t, clause)
	if err != nil {
		return Result{}, err
	}
	rows := logical.NewScan(t.Data)
	conditions := []expr.Expr{expr.Bool(true)}
	var columns []*expr.Column
	for k, name := range t.PartitionBy {
		columns = append(columns, rows.Output()[x.index(t.Schema().Names(), name)])
		if value := spec.values[k]; value != nil {
			conditions = append(conditions, expr.NewCompare(expr.Same, columns[k], &expr.Literal{Value: value}))
		}
	}
	matching := &logical.Filter{Input: rows, Condition: expr.AllOf(conditions...)}
	values := &logical.Project{Input: matching, Items: expr.Keep(columns...)}
	plan, err := x.analyzer().Plan(&syntax.Distinct{Input: analyzer.RelationOf(values)})
	return Result{Plan: plan}, err
}

// truncateDelta makes a version without rows. It deletes no file, so it also takes a table that has a LOCATION.
func (x *execution) truncateDelta(t *catalog.Table, s *syntax.Truncate) error {
	if s.Partition != nil {
		return types.Errorf("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED",
			"TRUNCATE takes no PARTITION for a Delta table: use DELETE with a WHERE")
	}
	return x.changeParts(t, table.Everything(), func(parts []table.Part) (table.Change, error) {
		return table.Change{Remove: parts, Operation: table.Operation{Name: "TRUNCATE"}}, nil
	})
}
