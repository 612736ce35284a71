package optimizer_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	_ "github.com/gosql-engine/gosql/internal/builtin/library"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// catalog holds tables and views by name.
type catalog map[string]*analyzer.Relation

func (c catalog) Relation(_ *builtin.QueryContext, name []string) (*analyzer.Relation, error) {
	return c[name[0]], nil
}
func (catalog) RelationNames(*builtin.QueryContext) []string { return nil }
func (catalog) FunctionNames(*builtin.QueryContext) []string { return nil }
func (catalog) Variable(string) *expr.Literal                { return nil }
func (catalog) Read(*builtin.QueryContext, *syntax.Read) (table.Table, error) {
	return nil, errors.ErrUnsupported
}
func (catalog) Function(*builtin.QueryContext, []string) (*analyzer.Function, error) { return nil, nil }

// statistics is a table of int columns that can be planned for but not read.
type statistics struct {
	name   string
	schema types.Schema
	stats  format.Stats
	once   bool // it can be read only once
}

func (s *statistics) String() string                                                 { return s.name }
func (s *statistics) Schema() types.Schema                                           { return s.schema }
func (s *statistics) Stats(context.Context) (format.Stats, error)                    { return s.stats, nil }
func (s *statistics) Repeatable() bool                                               { return !s.once }
func (s *statistics) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return s, nil }
func (s *statistics) Scan(context.Context, table.Request) (table.Scan, error) {
	return table.Scan{}, errors.ErrUnsupported
}

// table adds a table whose columns are written as name:most, for values from 1 to most.
func (c catalog) table(name string, rows int64, columns string) catalog {
	s := &statistics{name: name, stats: format.Stats{Rows: rows}}
	for column := range strings.FieldsSeq(columns) {
		label, text, _ := strings.Cut(column, ":")
		most, _ := strconv.Atoi(text)
		s.schema = append(s.schema, types.Field{Name: label, Type: types.IntegerType, Nullable: true})
		s.stats.Columns = append(s.stats.Columns, format.ColumnStats{Min: expr.Int(1).Value, Max: expr.Int(int32(most)).Value})
	}
	c[name] = &analyzer.Relation{Name: []string{name}, Table: s}
	return c
}

func newQuery(t testing.TB, excludedRules string) *builtin.QueryContext {
	settings, err := conf.Settings{}.With(conf.ExcludedRules.Name, excludedRules)
	require.NoError(t, err)
	return &builtin.QueryContext{Context: t.Context(), Settings: settings}
}

func (c catalog) analyze(q *builtin.QueryContext, sql string) (logical.Plan, error) {
	statement, err := parser.Statement(sql, parser.Options{})
	if err != nil {
		return nil, err
	}
	p, err := (&analyzer.Analyzer{Query: q, Catalog: c}).Plan(statement.(*syntax.Query).Relation)
	if err != nil {
		return nil, err
	}
	return logical.Bind(q.Context, &table.Scope{}, p)
}

func (c catalog) optimize(t testing.TB, sql, excludedRules string) logical.Plan {
	t.Helper()
	q := newQuery(t, excludedRules)
	p, err := c.analyze(q, sql)
	require.NoError(t, err)
	p, _, err = optimizer.OptimizeChecked(q, p)
	require.NoError(t, err)
	return p
}

var columnID = regexp.MustCompile(`#\d+`)

// sketch prints a plan on one line, without IDs and without projections that only pick columns.
func sketch(p logical.Plan) string {
	text := columnID.ReplaceAllString(p.String(), "")
	switch n := p.(type) {
	case *logical.Scan:
		return n.Table.String()
	case *logical.Project:
		if !slices.ContainsFunc(n.Items, func(item expr.Named) bool { return !item.IsKept() }) {
			return sketch(n.Input)
		}
	}
	var inputs []string
	for _, input := range p.Children() {
		inputs = append(inputs, sketch(input))
	}
	if inputs == nil {
		return text
	}
	return text + " {" + strings.Join(inputs, "; ") + "}"
}

// rows runs a plan and returns its rows as sorted text.
func rows(q *builtin.QueryContext, p logical.Plan) ([]string, error) {
	var lines []string
	_, err := job.NewRuntime(1, 0).Run(q, p, func(b *vector.Batch) error {
		for i := range b.Len {
			var cells []string
			for _, column := range b.Cols {
				cells = append(cells, (&expr.Literal{Value: column.Row(i)}).String())
			}
			lines = append(lines, strings.Join(cells, " "))
		}
		return nil
	})
	slices.Sort(lines)
	return lines, err
}
