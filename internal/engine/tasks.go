package engine

import (
	"context"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine/job"
)

// Runtime returns the workers and the memory, for jobs that are not queries.
func (e *Engine) Runtime() *job.Runtime { return e.session.Runtime }

// Guard runs an action that is not a query. Stop cancels it, and a panic becomes its error.
func (e *Engine) Guard(ctx context.Context, work func(context.Context) error) error {
	return e.guard(ctx, work)
}

// AfterStop calls f on a goroutine of its own once e has stopped, unless cancel comes first.
func (e *Engine) AfterStop(f func()) (cancel func() bool) { return context.AfterFunc(e.life, f) }

// cutAttempts takes the F out of local[N,F]. Any other master stays as it is, with one attempt.
func cutAttempts(master string) (rest string, attempts int) {
	workers, count, _ := strings.Cut(master, ",")
	count, closes := strings.CutSuffix(count, "]")
	if n, err := strconv.Atoi(strings.TrimSpace(count)); closes && err == nil && n >= 1 {
		return strings.TrimSpace(workers) + "]", n
	}
	return master, 1
}
