package command

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// statisticNames lists what [catalog.Column.Statistics] holds.
var statisticNames = []string{"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len"}

// analyze computes the column statistics that DESCRIBE shows. The optimizer
// takes its own from the tables, so the other forms only check their names.
func (x *execution) analyze(s *syntax.Analyze) error {
	if s.Tables {
		_, err := x.existingDatabase(s.Name)
		return err
	}
	t, err := x.relation(s.Name)
	switch {
	case err != nil:
		return err
	case t.IsDelta() && !t.IsView():
		return notForDelta(t, "ANALYZE TABLE")
	case t.Name.Temporary() && t.Cache == nil && (s.AllColumns || s.Columns != nil):
		return types.Errorf("UNSUPPORTED_FEATURE.ANALYZE_UNCACHED_TEMP_VIEW",
			"%s is a temporary view that is not cached, so it keeps no statistics", t.Name)
	case t.IsView() && t.Cache == nil:
		return types.Errorf("UNSUPPORTED_FEATURE.ANALYZE_VIEW", "%s is a view, so it keeps no statistics", t.Name)
	}
	if _, err := x.partitionSpec(t, s.Partition); err != nil {
		return err
	}
	names := s.Columns
	if s.AllColumns {
		names = t.Schema().Names()
	}
	found := map[string][]string{}
	for _, name := range names {
		at, err := x.column(t, name, "COLUMN_NOT_FOUND")
		if err != nil {
			return err
		}
		if found[t.Columns[at].Name], err = x.measure(t, t.Columns[at]); err != nil {
			return err
		}
	}
	return x.edit(t, func(t *catalog.Table) error {
		for i, c := range t.Columns {
			if statistics, ok := found[c.Name]; ok {
				t.Columns[i].Statistics = statistics
			}
		}
		return nil
	})
}

func (x *execution) measure(t *catalog.Table, c catalog.Column) ([]string, error) {
	name, layout := syntax.Quote(c.Name), vector.LayoutOf(c.Type)
	width := strconv.Itoa(layout.Width())
	bounds, lengths := fmt.Sprintf("min(%[1]s), max(%[1]s)", name), width+", "+width
	switch {
	case c.Type.IsString() || c.Type == types.BinaryType:
		guess := 20 // Spark's, for a column that has no values
		if c.Type == types.BinaryType {
			guess = 100
		}
		bounds, lengths = "NULL, NULL", fmt.Sprintf("coalesce(ceil(avg(length(%[1]s))), %[2]d), coalesce(max(length(%[1]s)), %[2]d)",
			name, guess)
	case !layout.IsFixed():
		return nil, types.Errorf("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE",
			"no statistics are kept for %s, which is %s", name, c.Type.SQL())
	}
	query, err := parser.Statement(fmt.Sprintf("SELECT %s, count(*) - count(%[2]s), count(DISTINCT %[2]s), %s FROM %s",
		bounds, name, lengths, t.Name), parser.Options{})
	if err != nil {
		return nil, err
	}
	result, err := x.answer(query)
	if err != nil {
		return nil, err
	}
	row, err := x.onlyRow(result.Plan)
	statistics := make([]string, len(row))
	for i, value := range row {
		statistics[i] = cast.Text(value, 0, cast.AsShown, x.q.Settings)
	}
	return statistics, err
}

// forgetStatistics drops what ANALYZE TABLE found, once the rows have changed.
func (x *execution) forgetStatistics(t *catalog.Table) error {
	if !slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.Statistics != nil }) {
		return nil
	}
	return x.edit(t, func(t *catalog.Table) error {
		t.Columns = withoutStatistics(t.Columns)
		return nil
	})
}

func withoutStatistics(columns []catalog.Column) []catalog.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Statistics = nil
	}
	return columns
}
