package analyzer_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// These tests cover the nodes that only DataFrames build; internal/sqltest covers SQL.

func people(t *testing.T) syntax.Relation {
	return query(t, "VALUES (1, 'ann', NULL), (2, 'bob', 1), (3, 'bob', 1) AS p(id, name, boss)")
}

func col(r syntax.Relation, name ...string) syntax.Expr {
	return &syntax.Opaque{Payload: &analyzer.ColumnOf{Relation: r, Name: name}}
}

func project(r syntax.Relation, list ...syntax.Expr) syntax.Relation {
	return &syntax.Project{Input: r, Exprs: list}
}

func equal(a, b syntax.Expr) syntax.Expr { return &syntax.Binary{Op: syntax.Equal, Left: a, Right: b} }

func TestWithColumnsReplacesInPlaceAndAppends(t *testing.T) {
	r := &syntax.WithColumns{Input: people(t), Exprs: exprs(t, "id + 1 AS next", "id * 10 AS ID", "rank() OVER (ORDER BY name) AS place")}
	requireRows(t, r, "ID name boss next place", "10 ann NULL 2 1", "20 bob 1 3 2", "30 bob 1 4 2")
	requireRows(t, &syntax.WithColumns{Input: query(t, "SELECT 1 AS a"), Exprs: exprs(t, "explode(array(a, 5)) AS e")}, "a e", "1 1", "1 5")
	requireRefused(t, &syntax.WithColumns{Input: people(t), Exprs: exprs(t, "1 AS x", "2 AS X")}, "COLUMN_ALREADY_EXISTS")
	requireRefused(t, &syntax.WithColumns{Input: people(t), Exprs: exprs(t, "sum(id) AS s")}, "MISSING_GROUP_BY")
}

func TestDropAndRenameIgnoreUnknownNames(t *testing.T) {
	p := people(t)
	dropped := &syntax.DropColumns{Input: p, Names: []string{"NAME", "nope"}, Columns: append(exprs(t, "other"), col(p, "boss"))}
	requireRows(t, dropped, "id", "1", "2", "3")
	renamed := &syntax.RenameColumns{Input: dropped, From: []string{"Id", "nope"}, To: []string{"key", "x"}}
	requireRows(t, renamed, "key", "1", "2", "3")
	requireRefused(t, project(renamed, exprs(t, "id")...), "UNRESOLVED_COLUMN.WITH_SUGGESTION")
}

func TestFilterAndSortReachDroppedColumns(t *testing.T) {
	p := people(t)
	names := project(project(p, exprs(t, "name", "boss")...), exprs(t, "upper(name) AS n")...)
	requireRows(t, &syntax.Filter{Input: names, Condition: exprs(t, "id = 1")[0]}, "n", "ANN")
	sorted := &syntax.Sort{Input: names, Keys: []syntax.SortKey{{Expr: col(p, "id"), Descending: true}}}
	requireRows(t, &syntax.Limit{Input: sorted, Count: exprs(t, "1")[0]}, "n", "BOB")
	requireRefused(t, &syntax.Filter{Input: &syntax.Distinct{Input: names}, Condition: exprs(t, "id = 1")[0]}, "UNRESOLVED_COLUMN.WITH_SUGGESTION")
}

func TestColumnOfTellsTheSidesOfAJoinApart(t *testing.T) {
	p := people(t)
	bosses := &syntax.Filter{Input: p, Condition: exprs(t, "boss IS NULL")[0]}
	join := &syntax.Join{Kind: syntax.LeftJoin, Left: p, Right: bosses, On: equal(col(p, "boss"), col(bosses, "id"))}
	requireRows(t, project(join, col(p, "name"), col(bosses, "name")), "name name", "ann NULL", "bob ann", "bob ann")
	requireRows(t, project(join, col(bosses)), "id name boss", "NULL NULL NULL", "1 ann NULL", "1 ann NULL")
	requireRows(t, &syntax.DropColumns{Input: join, Names: []string{"name", "boss"}, Columns: []syntax.Expr{col(bosses, "id")}}, "id", "1", "2", "3")

	using := &syntax.Join{Kind: syntax.FullJoin, Left: p, Right: bosses, Using: []string{"id"}}
	requireRows(t, project(using, col(p, "id"), col(bosses, "id")), "id id", "1 1", "2 NULL", "3 NULL")
}

func TestColumnOfInAJoinOfAFrameWithItself(t *testing.T) {
	p := people(t)
	same := &syntax.Join{Left: p, Right: p, On: equal(col(p, "id"), col(p, "id"))}
	requireRows(t, project(same, exprs(t, "count(*) AS n")...), "n", "3")
	requireRefused(t, project(same, col(p, "id")), "AMBIGUOUS_COLUMN_REFERENCE")
	requireRefused(t, &syntax.Join{Left: p, Right: p, On: equal(col(p, "id"), col(p, "boss"))}, "AMBIGUOUS_COLUMN_REFERENCE")

	derived := &syntax.Filter{Input: p, Condition: exprs(t, "id > 1")[0]}
	requireRows(t, project(&syntax.Join{Left: p, Right: derived, On: equal(col(p, "id"), col(derived, "id"))}, exprs(t, "count(*) AS n")...), "n", "2")
}

func TestColumnOfSurvivesUnionsAndGroups(t *testing.T) {
	p := people(t)
	twice := &syntax.SetOp{Kind: syntax.Union, All: true, Inputs: []syntax.Relation{p, p}}
	key := col(p, "name")
	counts := &syntax.Aggregate{Input: twice, GroupBy: []syntax.Expr{key}, Sets: syntax.RollupSets(1), Exprs: append(exprs(t, "count(*) AS n"), key)}
	requireRows(t, project(counts, col(p, "name"), col(counts, "n")), "name n", "ann 2", "bob 4", "NULL 6")
	requireRefused(t, project(counts, col(p, "id")), "CANNOT_RESOLVE_DATAFRAME_COLUMN")
	requireRefused(t, project(p, col(people(t), "id")), "CANNOT_RESOLVE_DATAFRAME_COLUMN")
	requireRefused(t, project(p, col(p, "nope")), "UNRESOLVED_COLUMN.WITH_SUGGESTION")
}

func TestDistinctOnSomeColumns(t *testing.T) {
	unique := &syntax.Distinct{Input: people(t), Columns: []string{"NAME"}}
	requireRows(t, project(unique, exprs(t, "name", "boss", "id IN (2, 3) AS late")...), "name boss late", "ann NULL false", "bob 1 true")
	requireRefused(t, &syntax.Distinct{Input: people(t), Columns: []string{"nope"}}, "UNRESOLVED_COLUMN.WITH_SUGGESTION")
}

func TestUnionByName(t *testing.T) {
	union := func(allowMissing bool, a, b string) syntax.Relation {
		return &syntax.SetOp{Kind: syntax.Union, All: true, ByName: true, AllowMissing: allowMissing, Inputs: []syntax.Relation{query(t, a), query(t, b)}}
	}
	requireRows(t, union(false, "SELECT 1 a, 'x' b", "SELECT 'y' B, 2.5 a"), "a b", "1.0 x", "2.5 y")
	requireRows(t, union(true, "SELECT 1 a, 2 b", "SELECT 3 c, 4 a"), "a b c", "1 2 NULL", "4 NULL 3")
	requireRows(t, union(false, "SELECT struct(1 p, 2 q) s", "SELECT struct(3 q, 4 p) s"), "s", "{1, 2}", "{4, 3}")
	requireRows(t, union(true, "SELECT array(struct(1 p)) s", "SELECT array(struct(3 q)) s"), "s", "[{1, NULL}]", "[{NULL, 3}]")
	requireRefused(t, union(false, "SELECT 1 a", "SELECT 1 b"), "UNRESOLVED_COLUMN_AMONG_FIELD_NAMES")
	requireRefused(t, union(false, "SELECT 1 a", "SELECT 1 a, 2 b"), "NUM_COLUMNS_MISMATCH")
	requireRefused(t, union(false, "SELECT 1 a, 2 a", "SELECT 1 a, 2 b"), "COLUMN_ALREADY_EXISTS")
}

func TestPivotFindsItsValues(t *testing.T) {
	pivot := &syntax.Pivot{Input: people(t), Grouped: true, GroupBy: exprs(t, "name"), Column: exprs(t, "boss")[0], Aggregates: exprs(t, "sum(id)")}
	requireRows(t, pivot, "name null 1", "ann 1 NULL", "bob NULL 5")

	a := newAnalyzer(t)
	var err error
	a.Query.Settings, err = a.Query.Settings.With("spark.sql.pivotMaxValues", "1")
	require.NoError(t, err)
	_, err = a.Plan(pivot)
	require.ErrorContains(t, err, "PIVOT_TOO_MANY_VALUES")
}

func TestUnpivotWithIDs(t *testing.T) {
	wide := query(t, "SELECT 'k' AS id, 1 AS a, CAST(NULL AS BIGINT) AS b")
	rest := syntax.Unpivot{Input: wide, HasIDs: true, IDs: exprs(t, "id"), NameColumn: "n", ValueColumns: []string{"v"}, IncludeNulls: true}
	requireRows(t, &rest, "id n v", "k a 1", "k b NULL")
	listed := rest
	listed.IDs, listed.Groups = exprs(t, "upper(id) AS u"), []syntax.UnpivotGroup{{Columns: exprs(t, "a + 1 AS next")}}
	requireRows(t, &listed, "u n v", "K next 2")
	none := rest
	none.IDs = exprs(t, "*")
	requireRefused(t, &none, "UNPIVOT_REQUIRES_VALUE_COLUMNS")
}

func TestSamplesSplitRowsAndRepeatThem(t *testing.T) {
	numbers := query(t, "SELECT * FROM range(0, 10000, 1, 2)")
	part := func(lower, upper float64) syntax.Relation {
		return &syntax.Sample{Input: numbers, Lower: lower, Upper: upper, Seed: 1, HasSeed: true}
	}
	both := &syntax.SetOp{Kind: syntax.Union, All: true, Inputs: []syntax.Relation{part(0, 0.3), part(0.3, 1)}}
	requireRows(t, project(both, exprs(t, "count(*) AS n", "count(DISTINCT id) AS d")...), "n d", "10000 10000")

	// With a mean of 2, about 1 - e^-2 = 86.5% of the rows are drawn at least once.
	repeated := &syntax.Sample{Input: numbers, Upper: 2, WithReplacement: true, Seed: 1, HasSeed: true}
	requireRows(t, project(repeated, exprs(t, "round(count(*), -3) AS n", "round(count(DISTINCT id), -3) AS d")...), "n d", "20000 9000")
	requireRefused(t, part(0, 1.5), "INVALID_PARAMETER_VALUE")
}

func TestRepartitionKeepsTheRows(t *testing.T) {
	ids := project(people(t), exprs(t, "id")...)
	requireRows(t, &syntax.Repartition{Input: ids, Count: 2, ByRange: []syntax.SortKey{{Expr: exprs(t, "name")[0]}}}, "id", "1", "2", "3")
	spread := &syntax.Repartition{Input: ids, Count: 3}
	requireRows(t, project(spread, exprs(t, "count(*) AS n")...), "n", "3")
	requireRefused(t, &syntax.Repartition{Input: ids, Count: -1}, "INVALID_PARAMETER_VALUE")
}

type seven struct{}

func (seven) String() string                        { return "seven" }
func (seven) Bind(*builtin.Call) (expr.Expr, error) { return expr.Int(7), nil }

func TestPayloads(t *testing.T) {
	p, err := newAnalyzer(t).Plan(query(t, "SELECT 1 AS a"))
	require.NoError(t, err)
	analyzed := &syntax.Resolved{Payload: analyzer.Analyzed{Root: p}}
	join := &syntax.Join{Left: analyzed, Right: analyzed}
	requireRows(t, project(join, &syntax.Star{}, &syntax.Opaque{Payload: seven{}}), "a a 7", "1 1 7")

	joined, err := newAnalyzer(t).Plan(join)
	require.NoError(t, err)
	require.Len(t, expr.SetOf(joined.Output()), 2, "each use has columns of its own")
	require.Empty(t, logical.OuterColumns(joined))
}
