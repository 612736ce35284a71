// Package parallel keeps the work of a session within local[N]. A [Scheduler] has N slots. The tasks of
// SQL and RDD jobs wait for one in a [Queue], and [Each] spreads other work, such as listing files,
// over those that are free. It is not offered to users and may change.
package parallel

import (
	"context"
	"runtime/debug"

	"github.com/gosql-engine/gosql/types"
)

// ErrGoexit is the failure of a task that neither returned nor panicked.
var ErrGoexit error = types.Errorf("FAILED_EXECUTE_UDF", "a task ended its goroutine, as runtime.Goexit does")

// Guard turns a panic in f into an error.
func Guard(f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *types.Error:
			err = cause
		default:
			err = types.Errorf("INTERNAL_ERROR", "a task panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

// cancelOnFailure calls f, and cancels with the reason if f fails, panics or ends its goroutine.
func cancelOnFailure(cancel context.CancelCauseFunc, f func() error) {
	returned := false
	defer func() {
		if !returned {
			cancel(ErrGoexit)
		}
	}()
	if err := Guard(f); err != nil {
		cancel(err)
	}
	returned = true
}
