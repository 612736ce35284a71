package exec

import (
	"context"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/types"
)

// Run runs tasks 0 to n-1 that are no part of a physical plan, and returns the
// first error once all have ended. Workers are numbered from 0 in each call.
func (s *Scheduler) Run(ctx context.Context, account *memory.Account, n int, task func(ctx context.Context, worker, number int) error) error {
	var workers, returned atomic.Int64
	err := (&Job{scheduler: s, memory: account}).runTasks(ctx, n, func(w *worker) taskFunc {
		worker := int(workers.Add(1) - 1)
		return func(number int) error {
			err := task(w.task.Context, worker, number)
			returned.Add(1)
			return err
		}
	})
	if err == nil && returned.Load() < int64(n) {
		return types.Errorf("FAILED_EXECUTE_UDF", "a task ended its goroutine, as runtime.Goexit does")
	}
	return err
}
