package parallel

import (
	"context"
	"time"
)

// Outlast returns a context for what should be finished or undone even after ctx has ended.
// It ends the time of grace after ctx does, or after this call if ctx has ended already.
func Outlast(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
