package command

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

type optimized struct {
	Path    string                  `gosql:"path"`
	Metrics delta.CompactionMetrics `gosql:"metrics"`
}

func (x *execution) optimize(s *syntax.Optimize) (Result, error) {
	t, err := x.deltaTable(s.Table, "OPTIMIZE")
	if err != nil {
		return Result{}, err
	}
	c, err := t.NewCompaction(x.q.Context)
	if err != nil {
		return Result{}, err
	}
	rows := logical.NewScan(c)
	keys, err := x.zOrderKeys(c, rows, s.ZOrderBy)
	if err != nil {
		return Result{}, err
	}
	files, err := x.filesWhere(c, s.Where)
	if err != nil {
		return Result{}, err
	}
	if bins := c.Choose(files, keys != nil, x.q.Settings); bins > 0 {
		var plan logical.Plan = &logical.Repartition{Input: rows, Narrow: true, Partitions: bins}
		if keys != nil {
			if plan, err = x.zOrdered(c, rows, keys); err != nil {
				return Result{}, err
			}
		}
		if err := x.compact(c, plan, s); err != nil {
			return Result{}, err
		}
	}
	return recordsOf(optimized{t.Root().String(), c.Metrics()})
}

func (x *execution) compact(c *delta.Compaction, plan logical.Plan, s *syntax.Optimize) error {
	predicates, columns := []string{}, []string{}
	if s.Where != nil {
		predicates = append(predicates, s.WhereText)
	}
	for _, path := range s.ZOrderBy {
		columns = append(columns, strings.Join(path, "."))
	}
	sink, err := c.Sink(map[string]string{"predicate": table.Parameter(predicates), "zOrderBy": table.Parameter(columns)}, x.q.Settings)
	if err != nil {
		return err
	}
	return x.write([]*write{{sink: sink, intent: table.Intent{Mode: table.Append}, plan: plan}}, func() error { return nil })
}

// filesWhere returns the numbers of the files whose partitions meet a condition, which may be nil.
func (x *execution) filesWhere(c *delta.Compaction, condition syntax.Expr) (files []int, err error) {
	all := fileset.All(c.Files())
	if condition == nil {
		return all, nil
	}
	number := expr.NewColumn("", types.IntegerType, false)
	batch := &vector.Batch{Len: len(all), Cols: []*vector.Vector{vector.Of(types.IntegerType, vector.Sequence(len(all))...)}}
	values := &logical.Values{Columns: []*expr.Column{number}}
	var others types.Schema
	for i, f := range c.Schema() {
		if column := c.PartitionValues()[i]; column != nil {
			values.Columns, batch.Cols = append(values.Columns, expr.NewColumn(f.Name, f.Type, true)), append(batch.Cols, column)
		} else {
			others = append(others, f)
		}
	}
	for e := range syntax.Walk(condition) {
		if name, ok := e.(*syntax.Name); ok && x.index(others.Names(), name.Parts[0]) >= 0 {
			return nil, types.Errorf("DELTA_NON_PARTITION_COLUMN_REFERENCE",
				"OPTIMIZE chooses whole partitions, and %s is no partition column", syntax.Quote(name.Parts[0]))
		}
	}
	for from, size := 0, conf.BatchSize.Get(x.q.Settings); from < batch.Len; from += size {
		piece := vector.NewBatch(batch.Types())
		piece.View(batch, from, min(from+size, batch.Len))
		values.Batches = append(values.Batches, piece)
	}
	plan, err := x.analyzer().Plan(&syntax.Filter{Input: analyzer.RelationOf(values), Condition: condition})
	if err != nil {
		return nil, err
	}
	err = x.run(plan, func(b *vector.Batch) error {
		for _, n := range vector.Values[int32](b.Cols[0]) {
			files = append(files, int(n))
		}
		return nil
	})
	return files, err
}
