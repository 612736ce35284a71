package exec_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/exec"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// The plans of these tests are written by hand, and have one column of bigints.

const roomy = 1 << 30 // a memory limit under which nothing spills

// numbers outputs n multiples of step, from 0.
func numbers(n, step, partitions int) *physical.Node {
	op := &physical.Range{Step: int64(step), Count: uint64(n), Partitions: partitions}
	return physical.NewNode(op, []*expr.Column{expr.NewColumn("id", types.LongType, false)})
}

// multiples returns what numbers outputs.
func multiples(n, step int) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(i * step)
	}
	return values
}

// hooked passes the input's rows on, and calls hook at the start of each task.
func hooked(input *physical.Node, hook func(*expr.Task) error) *physical.Node {
	type emitFunc = func(*vector.Batch) error
	pass := func(task *expr.Task, rows func(emitFunc) error, emit emitFunc) error {
		if err := hook(task); err != nil {
			return err
		}
		return rows(emit)
	}
	return input.Then(&physical.MapPartitions{Name: "Hook", Fn: pass, Args: expr.List(input.Columns)})
}

// hashed returns the stage that spreads body's rows over partitions.
func hashed(id int, body *physical.Node, partitions int) *physical.Stage {
	to := physical.Partitioning{Scheme: physical.Hash, Keys: expr.List(body.Columns), Count: partitions}
	return &physical.Stage{ID: id, Body: body, Exchange: &physical.Exchange{To: to}}
}

func read(s *physical.Stage) *physical.Node {
	return physical.NewNode(&physical.Read{Stage: s.ID, Exchange: s.Exchange}, s.Body.Columns)
}

// broadcastJoin returns an inner join that outputs the build side's column, and the stage that makes its table.
func broadcastJoin(probe, build *physical.Node) (table *physical.Stage, joined *physical.Node) {
	join := &physical.Join{Name: "Inner", Pairs: true, Broadcast: true, NullSafe: []bool{false}}
	join.Sides[physical.Probe].Keys = expr.List(probe.Columns)
	join.Sides[physical.Build].Keys = expr.List(build.Columns)
	x := &physical.Exchange{To: physical.Partitioning{Scheme: physical.Broadcast, Count: 1}, Join: join}
	table = &physical.Stage{Body: build, Exchange: x}
	return table, physical.NewNode(join, build.Columns, probe, read(table))
}

// testJob is a job with a scheduler and a pool of its own.
type testJob struct {
	*exec.Job
	t    *testing.T
	pool *memory.Pool
}

func newJob(t *testing.T, workers int, memoryLimit int64) testJob {
	t.Helper()
	pool := memory.NewPool(memoryLimit)
	account := pool.Open(workers)
	job := exec.NewJob(t.Context(), parallel.NewScheduler(workers), account, conf.Settings{})
	t.Cleanup(account.Close)
	t.Cleanup(job.Close)
	return testJob{job, t, pool}
}

// write runs a shuffle-map stage.
func (j testJob) write(s *physical.Stage) *exec.Figures {
	j.t.Helper()
	figures, err := j.Run(j.t.Context(), s, nil)
	require.NoError(j.t, err)
	return figures
}

// collect runs a result stage.
func (j testJob) collect(body *physical.Node) (rows []int64, figures *exec.Figures) {
	j.t.Helper()
	figures, err := j.Run(j.t.Context(), &physical.Stage{ID: 99, Body: body}, func(b *vector.Batch) error {
		rows = append(rows, vector.Values[int64](b.Cols[0])...)
		return nil
	})
	require.NoError(j.t, err)
	return rows, figures
}
