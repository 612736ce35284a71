package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCellsAgreeStrictly(t *testing.T) {
	for _, c := range []struct {
		ours, duck cell
		want       bool
	}{
		{cell{}, cell{}, true},
		{cell{}, cell{verbatim, ""}, false},
		{cell{integer, "0"}, cell{}, false},
		{cell{verbatim, "a"}, cell{verbatim, "a "}, false},
		{cell{verbatim, "1"}, cell{integer, "1"}, false},
		{cell{integer, "9007199254740993"}, cell{integer, "9007199254740992"}, false},
		{cell{integer, "2"}, cell{double, "2.4"}, false},
		{cell{integer, "2"}, cell{decimal, "2.00"}, true},
		{cell{decimal, "1.24"}, cell{decimal, "1.235"}, true},
		{cell{decimal, "1.23"}, cell{decimal, "1.235"}, false},
		{cell{decimal, "-1.24"}, cell{decimal, "-1.235"}, true},
		{cell{decimal, "56586554400.73"}, cell{decimal, "56586554400.74"}, false},
		{cell{decimal, "25.522006"}, cell{double, "25.522005853257337"}, true},
		{cell{decimal, "25.522005"}, cell{double, "25.522005853257337"}, false},
		{cell{decimal, "0.15"}, cell{double, "0.14499999999999999"}, true},
		{cell{double, "1.0000000001"}, cell{double, "1"}, true},
		{cell{double, "1.00000001"}, cell{double, "1"}, false},
		{cell{double, "NaN"}, cell{double, "NaN"}, true},
		{cell{double, "NaN"}, cell{double, "1"}, false},
	} {
		assert.Equal(t, c.want, agrees(c.ours, c.duck), "%v and %v", c.ours, c.duck)
	}
}

// pairs makes a result of rows such as "a1", a cell for each character.
func pairs(rows string) result {
	r := result{columns: []string{"k", "v"}}
	for row := range strings.FieldsSeq(rows) {
		r.rows = append(r.rows, []cell{{verbatim, row[:1]}, {integer, row[1:]}})
	}
	return r
}

func TestOnlyTiedRowsMayChangePlaces(t *testing.T) {
	duck, byK := pairs("a1 b2 b3 c4 c5"), []int{0}
	assert.NoError(t, compare(pairs("a1 b3 b2 c4 c5"), duck, 5, byK))
	assert.NoError(t, compare(pairs("c5 b3 a1 c4 b2"), duck, 5, nil))
	assert.NoError(t, compare(pairs("a1 b2 b3 c5"), duck, 4, byK), "a limit may cut through a tie")
	assert.Error(t, compare(pairs("a1 b2 b3 c6"), duck, 4, byK))
	assert.Error(t, compare(pairs("b2 a1 b3 c4 c5"), duck, 5, byK))
	assert.Error(t, compare(pairs("a1 b2 b2 c4 c5"), duck, 5, byK))
	assert.Error(t, compare(pairs("a1 b2 b3 c4"), duck, 5, byK))
}

func TestSortKeys(t *testing.T) {
	columns := []string{"a", "b c", "d", "e", "e"}
	for text, want := range map[string][]int{
		"SELECT rank() OVER (ORDER BY a) FROM (SELECT ')' ORDER BY d)": nil,
		`SELECT 1 ORDER BY t.D DESC NULLS LAST, "b c", 1 LIMIT 10`:     {2, 1, 0},
		"SELECT 1 ORDER BY a, sum(d)":                                  {0, 1, 2, 3, 4},
		"SELECT 1 ORDER BY e":                                          {0, 1, 2, 3, 4},
	} {
		assert.Equal(t, want, sortKeys(text, columns), text)
	}
}

// tampered is an engine whose answer has one cell changed.
type tampered struct {
	engine
	row, column int
}

func (e tampered) run(ctx context.Context, text string) (func() (result, error), error) {
	cells, err := e.engine.run(ctx, text)
	return func() (result, error) {
		r, err := cells()
		c := &r.rows[e.row][e.column]
		last := len(c.text) - 1
		c.text = c.text[:last] + string(c.text[last]^1)
		return r, err
	}, err
}

func TestOneChangedCellIsCaught(t *testing.T) {
	c := config{suite: suites["tpch"], scale: 0.01, data: t.TempDir(), repeats: 1, threads: 2, timeout: time.Minute}
	tables, err := c.suite.tables(t.Context(), c.data, c.scale)
	require.NoError(t, err)
	duck, err := openDuckDB(t.Context(), tables, 2)
	require.NoError(t, err)
	ours, err := openGosql(t.Context(), tables, 2, nil)
	require.NoError(t, err)
	queries, err := c.suite.queries(t.Context(), duck.db)
	require.NoError(t, err)
	// Between them these have strings, dates, integers, sums, averages and a LIMIT.
	for number, size := range map[int]struct{ rows, columns int }{1: {4, 10}, 3: {10, 4}} {
		q := queries[slices.IndexFunc(queries, func(q query) bool { return q.number == number })]
		for column := range size.columns {
			changed := tampered{ours, size.rows - 1, column}
			assert.ErrorContains(t, measure(t.Context(), c, q, changed, duck).err, "where the other engine has", "query %d, column %d", number, column)
		}
	}
	assert.NoError(t, duck.Close())
	assert.NoError(t, ours.Close())
}
