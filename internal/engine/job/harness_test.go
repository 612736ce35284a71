package job_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// plan analyzes the last statement, after running those before it.
func plan(t *testing.T, statements ...string) logical.Plan {
	t.Helper()
	e, err := engine.New(engine.Options{})
	require.NoError(t, err)
	defer e.Stop()
	var frame engine.Frame
	for _, statement := range statements {
		frame, err = e.SQL(t.Context(), statement, engine.Args{})
		require.NoError(t, err, statement)
	}
	return frame.Relation().(*syntax.Resolved).Payload.(analyzer.Analyzed).Root
}

// outcome is what a job gave.
type outcome struct {
	*job.Report
	rows []string
	err  error
}

func (o outcome) sorted() []string { return slices.Sorted(slices.Values(o.rows)) }

// attempt runs a plan under settings written as key=value, and checks that it gives its memory back.
func attempt(t *testing.T, p logical.Plan, workers int, settings ...string) (o outcome) {
	t.Helper()
	q := &builtin.QueryContext{Context: t.Context(), Now: time.Now()}
	for _, setting := range append([]string{"gosql.memory.limit=1g"}, settings...) {
		key, value, _ := strings.Cut(setting, "=")
		q.Settings, o.err = q.Settings.With(key, value)
		require.NoError(t, o.err)
	}
	runtime := job.NewRuntime(workers, conf.MemoryLimit.Get(q.Settings))
	o.Report, o.err = runtime.Run(q, p, func(b *vector.Batch) error {
		for i := range b.Len {
			var cells []string
			for _, col := range b.Cols {
				cells = append(cells, cast.Text(col, i, cast.AsHive, q.Settings))
			}
			o.rows = append(o.rows, strings.Join(cells, " "))
		}
		return nil
	})
	require.Zero(t, runtime.Memory.Used(), "memory is still reserved")
	return o
}

func run(t *testing.T, p logical.Plan, workers int, settings ...string) outcome {
	t.Helper()
	o := attempt(t, p, workers, settings...)
	require.NoError(t, o.err, "%d workers, %v", workers, settings)
	return o
}

// ops returns the operators of type T in a stage.
func ops[T physical.Op](s *exec.Figures) (found []T) {
	s.Stage.Body.Walk(func(n *physical.Node) {
		if op, ok := n.Op.(T); ok {
			found = append(found, op)
		}
	})
	return found
}

func last[T any](list []T) T { return list[len(list)-1] }
