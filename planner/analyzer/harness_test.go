package analyzer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// oneTable is a catalog that has only the empty table orders(amount).
type oneTable struct{}

func (oneTable) Relation(_ *builtin.QueryContext, name []string) (*analyzer.Relation, error) {
	if len(name) != 1 || name[0] != "orders" {
		return nil, nil
	}
	return &analyzer.Relation{Name: name, Plan: &logical.Values{Columns: []*expr.Column{expr.NewColumn("amount", types.LongType, true)}}}, nil
}

func (oneTable) Read(*builtin.QueryContext, *syntax.Read) (table.Table, error) {
	return nil, types.Errorf("PATH_NOT_FOUND", "there are no files")
}
func (oneTable) RelationNames(*builtin.QueryContext) []string { return []string{"orders"} }
func (oneTable) Variable(string) *expr.Literal                { return nil }
func (oneTable) Function(*builtin.QueryContext, []string) (*analyzer.Function, error) {
	return nil, nil
}
func (oneTable) FunctionNames(*builtin.QueryContext) []string { return nil }

func newAnalyzer(t *testing.T) *analyzer.Analyzer {
	return &analyzer.Analyzer{Query: &builtin.QueryContext{Context: t.Context()}, Catalog: oneTable{}, Jobs: job.NewRuntime(1, 0)}
}

func query(t *testing.T, text string) syntax.Relation {
	t.Helper()
	s, err := parser.Statement(text, parser.Options{})
	require.NoError(t, err)
	return s.(*syntax.Query).Relation
}

func exprs(t *testing.T, texts ...string) (list []syntax.Expr) {
	t.Helper()
	for _, text := range texts {
		e, err := parser.Expression(text, parser.Options{})
		require.NoError(t, err)
		list = append(list, e)
	}
	return list
}

// requireRows runs r and compares its column names and its rows, in any order. Cells are joined by spaces.
func requireRows(t *testing.T, r syntax.Relation, names string, want ...string) {
	t.Helper()
	a := newAnalyzer(t)
	p, err := a.Plan(r)
	require.NoError(t, err)
	require.Equal(t, names, strings.Join(logical.Schema(p).Names(), " "))
	var rows []string
	require.NoError(t, a.Jobs.Query(a.Query, p, func(b *vector.Batch) error {
		for _, i := range b.Live() {
			var cells []string
			for _, col := range b.Cols {
				cells = append(cells, cast.Text(col, int(i), cast.AsShown, a.Query.Settings))
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		return nil
	}))
	require.ElementsMatch(t, want, rows)
}

func requireRefused(t *testing.T, r syntax.Relation, class string) (message string, at types.Position) {
	t.Helper()
	_, err := newAnalyzer(t).Plan(r)
	var e *types.Error
	require.ErrorAs(t, err, &e)
	require.Equal(t, class, e.Class, e.Message)
	return e.Message, e.Position
}
