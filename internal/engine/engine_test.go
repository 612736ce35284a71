package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
)

func started(t *testing.T, statements ...string) *Engine {
	e, err := New(Options{Master: "local[2]"})
	require.NoError(t, err)
	t.Cleanup(e.Stop)
	for _, text := range statements {
		frameOf(t, e, text)
	}
	return e
}

func frameOf(t *testing.T, e *Engine, text string) Frame {
	f, err := e.SQL(t.Context(), text, Args{})
	assert.NoError(t, err, text)
	return f
}

// cellsOf runs a frame and joins all its cells with spaces.
func cellsOf(t *testing.T, f Frame) string {
	var cells []string
	assert.NoError(t, f.Run(t.Context(), func(b *vector.Batch) error {
		for i := range b.Len {
			for _, column := range b.Cols {
				cells = append(cells, cast.Text(column, i, cast.AsShown, conf.Settings{}))
			}
		}
		return nil
	}))
	return strings.Join(cells, " ")
}

func ask(t *testing.T, e *Engine, text string) string { return cellsOf(t, frameOf(t, e, text)) }

func refusal(t *testing.T, e *Engine, text string) error {
	f, _ := e.SQL(t.Context(), text, Args{})
	return f.Run(t.Context(), func(*vector.Batch) error { return nil })
}

func TestFramesAreLazyAndKeepTheirViews(t *testing.T) {
	e := started(t, "CREATE TABLE t AS SELECT 1 AS n", "CREATE TEMP VIEW v AS SELECT n FROM t")
	frameOf(t, e, "SELECT 1 / 0")
	query, table := frameOf(t, e, "SELECT sum(n) + 10 AS n FROM v"), e.Table(&syntax.Table{Name: syntax.NameOf("v")})
	require.NoError(t, query.CreateView(t.Context(), syntax.NameOf("v"), syntax.TemporaryView, true))
	frameOf(t, e, "INSERT INTO t VALUES (2)")
	frameOf(t, e, "ALTER TABLE t ADD COLUMN more INT")
	assert.Equal(t, "13", cellsOf(t, query))
	assert.Equal(t, "1 2", cellsOf(t, table))
	assert.Equal(t, "13", ask(t, e, "SELECT * FROM v"))
}

func TestFirstErrorTravels(t *testing.T) {
	f, err := started(t).SQL(t.Context(), "SELECT nope", Args{})
	require.ErrorContains(t, err, "[UNRESOLVED_COLUMN")
	_, later := f.With(&syntax.OneRow{}).Fail(assert.AnError).Schema(t.Context())
	assert.Equal(t, err, later)
	_, err = Frame{}.Schema(t.Context())
	assert.ErrorContains(t, err, "zero value")
}

func TestNewSessionSharesOnlyWhatLasts(t *testing.T) {
	first := started(t, "CREATE TABLE t AS SELECT 1", "CREATE TEMP VIEW v AS SELECT 2", "CREATE GLOBAL TEMP VIEW g AS SELECT 3", "SET spark.sql.ansi.enabled=false")
	second := first.NewSession()
	assert.Equal(t, "1 3", ask(t, second, "SELECT * FROM t, global_temp.g"))
	require.ErrorContains(t, refusal(t, second, "SELECT * FROM v"), "[TABLE_OR_VIEW_NOT_FOUND]")
	require.ErrorContains(t, refusal(t, second, "SELECT 1 / 0"), "[DIVIDE_BY_ZERO]")
	second.Stop()
	assert.Equal(t, "NULL", ask(t, first, "SELECT 1 / 0"))
}

func TestStopEndsRunningJobs(t *testing.T) {
	e := started(t)
	err := frameOf(t, e, "SELECT * FROM range(1000000000000000)").Run(t.Context(), func(*vector.Batch) error {
		e.Stop()
		return nil
	})
	require.ErrorIs(t, err, errStopped)
	assert.ErrorIs(t, refusal(t, e, "SELECT 1"), errStopped)
}

func TestPanics(t *testing.T) {
	e := started(t)
	require.NoError(t, e.Register(&builtin.Func{Name: "broken", Bind: func(*builtin.Call) (expr.Expr, error) { panic("in a function") }}))
	require.ErrorContains(t, refusal(t, e, "SELECT broken()"), "in a function")
	assert.PanicsWithValue(t, "in the caller", func() {
		_ = frameOf(t, e, "SELECT 1").Run(t.Context(), func(*vector.Batch) error { panic("in the caller") })
	})
	assert.Equal(t, "1", ask(t, e, "SELECT 1"))
}

func TestConcurrentInsertsAreWholeAndAllKept(t *testing.T) {
	e := started(t, "CREATE TABLE t (n BIGINT, k BIGINT) PARTITIONED BY (k)")
	var all sync.WaitGroup
	for g := range 8 {
		all.Go(func() {
			for range 10 {
				frameOf(t, e, "INSERT INTO t SELECT id, id % 3 FROM range(100)")
				frameOf(t, e, fmt.Sprintf("CREATE OR REPLACE TEMP VIEW v%d AS SELECT count(*) %% 100 AS n FROM t", g))
				assert.Equal(t, "0", ask(t, e, fmt.Sprintf("SELECT n FROM v%d", g)))
			}
		})
	}
	all.Wait()
	assert.Equal(t, "8000 396000", ask(t, e, "SELECT count(*), sum(n) FROM t"))
}

func TestCacheKeepsRowsUntilRefreshed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lines.txt")
	require.NoError(t, os.WriteFile(path, []byte("old\n"), 0o600))
	e := started(t, "CACHE TABLE c AS SELECT * FROM text.`"+path+"`")
	require.NoError(t, os.WriteFile(path, []byte("newer\n"), 0o600))
	assert.Equal(t, "old", ask(t, e, "SELECT * FROM c"))
	frameOf(t, e, "REFRESH TABLE c")
	assert.Equal(t, "newer", ask(t, e, "SELECT * FROM c"))
	require.NoError(t, os.WriteFile(path, []byte("newest\n"), 0o600))
	frameOf(t, e, "CLEAR CACHE")
	assert.Equal(t, "newest", ask(t, e, "SELECT * FROM c"))
}

// These have no answer of Spark's to record: they are our own text, or differ as docs/commands.md says.
func TestCommandsOfOurOwn(t *testing.T) {
	e := started(t, "CREATE TABLE p PARTITIONED BY (a, b) AS SELECT id, id % 2 AS a, id % 3 AS b FROM range(6)",
		"ALTER TABLE p DROP PARTITION (a = 0)", "INSERT OVERWRITE p SELECT id * 10, a, b FROM p",
		"CREATE TEMP FUNCTION f(x INT DEFAULT 1) RETURN x + 1L", "SET my.password=hush", "DECLARE again = 'EXECUTE IMMEDIATE again'")
	assert.Equal(t, "10 30 50", ask(t, e, "SELECT id FROM p ORDER BY id"))
	assert.Equal(t, "Function: f Usage: f(x INT DEFAULT 1) RETURNS BIGINT", ask(t, e, "DESCRIBE FUNCTION f"))
	assert.Contains(t, ask(t, e, "DESCRIBE FUNCTION upper"), builtin.Lookup("upper").Help)
	assert.Contains(t, ask(t, e, "DESCRIBE EXTENDED p"), "Type MANAGED")
	assert.Equal(t, "my.password *********(redacted)", ask(t, e, "SET"))
	assert.Contains(t, ask(t, e, "EXPLAIN SELECT id / 0 FROM p"), "memory p")
	require.ErrorContains(t, refusal(t, e, "EXPLAIN ANALYZE SELECT id / 0 FROM p"), "[DIVIDE_BY_ZERO]")
	require.ErrorContains(t, refusal(t, e, "EXECUTE IMMEDIATE again"), "[NESTED_EXECUTE_IMMEDIATE]")
	assert.ErrorContains(t, refusal(t, e, "SET gosql.memory.limit=1g"), "[CANNOT_MODIFY_STATIC_CONFIG]")
}
