package command

import (
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// This file has the statements on the past of a Delta table.

func (x *execution) describeHistory(s *syntax.DescribeHistory) (Result, error) {
	t, err := x.deltaTable(s.Table, "DESCRIBE HISTORY")
	if err != nil {
		return x.describeInstead(s.Otherwise, err)
	}
	limit := int64(math.MaxInt64)
	if s.Limit != nil {
		limit = *s.Limit
	}
	events, err := t.History(x.q.Context, limit)
	if err != nil {
		return Result{}, err
	}
	return recordsOf(events...)
}

// describeInstead reads DESCRIBE history x as Spark without Delta does, if there is a table of that name.
// Otherwise it returns the failure.
func (x *execution) describeInstead(s *syntax.Describe, failure error) (Result, error) {
	if s != nil {
		if result, err := x.describe(s); err == nil {
			return result, nil
		}
	}
	return Result{}, failure
}

func (x *execution) describeDetail(s *syntax.DescribeDetail) (Result, error) {
	named, err := x.table(s.Table, "DESCRIBE DETAIL")
	if err != nil {
		return x.describeInstead(s.Otherwise, err)
	}
	detail := delta.Detail{
		Format: named.Format, Description: &named.Comment, CreatedAt: &named.Created,
		PartitionColumns: append([]string{}, named.PartitionBy...), Properties: withProperties(named.Properties, nil),
	}
	if t, ok := named.Data.(*delta.Table); ok {
		if detail, err = t.Detail(x.q.Context); err != nil {
			return Result{}, err
		}
	}
	if named.Location != "" && detail.Location == nil {
		detail.Location = new(shownLocation(named))
	}
	if !named.Name.IsPath {
		detail.Name = new(strings.Join(named.Name.Parts(), "."))
	}
	return recordsOf(detail)
}

// pathRow is a row of VACUUM's result.
type pathRow struct {
	Path string `gosql:"path"`
}

func (x *execution) vacuum(s *syntax.Vacuum) (Result, error) {
	t, err := x.deltaTable(s.Table, "VACUUM")
	if err != nil {
		return Result{}, err
	}
	var retain *time.Duration
	if s.RetainHours != nil {
		const mostHours = 200 * 366 * 24 // A Duration holds little more.
		retain = new(time.Duration(max(-1, min(*s.RetainHours, mostHours)) * float64(time.Hour)))
	}
	plan, err := t.PlanVacuum(x.q.Context, retain, x.q.Settings)
	if err != nil {
		return Result{}, err
	}
	if s.DryRun {
		return recordsOf(syntax.MapList(plan.Garbage(), func(path string) pathRow { return pathRow{path} })...)
	}
	if err := plan.Run(x.q.Context); err != nil {
		return Result{}, err
	}
	return recordsOf(pathRow{t.Root().String()})
}

func (x *execution) restore(s *syntax.Restore) (Result, error) {
	t, err := x.deltaTable(s.Table, "RESTORE")
	if err != nil {
		return Result{}, err
	}
	option, err := x.analyzer().AsOf(&s.AsOf)
	if err != nil {
		return Result{}, err
	}
	restored, err := t.Restore(x.q.Context, catalog.OptionMap([]syntax.Option{option}), x.q.Settings)
	if err != nil {
		return Result{}, err
	}
	return recordsOf(restored)
}

// recordsOf returns a result with a column for each field of a struct.
func recordsOf[T any](rows ...T) (Result, error) {
	writer, err := gotype.NewRowWriter(reflect.TypeFor[T](), nil)
	if err != nil {
		return Result{}, err
	}
	values := &logical.Values{}
	for _, f := range writer.Schema {
		values.Columns = append(values.Columns, expr.NewColumn(f.Name, f.Type, f.Nullable))
	}
	values.Batches, err = writer.Batches(reflect.ValueOf(rows))
	return Result{Plan: values}, err
}
