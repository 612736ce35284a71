package incremental

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// seeds shifts the seeds of random functions, which would otherwise give each batch the same values.
type seeds struct{ shift atomic.Int64 }

// next draws the shift of a batch.
func (s *seeds) next() {
	s.shift.Store(rand.Int64N(1 << 62)) //nolint:gosec // SQL's random functions are not for secrets.
}

// applyTo returns p with its volatile calls under the shift.
func (s *seeds) applyTo(p logical.Plan) logical.Plan {
	shifted := func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.Call)
		if !ok || !call.Fn.Volatile {
			return e
		}
		own := *call
		own.Fn = new(*call.Fn)
		own.Fn.New = func(env *expr.Env) expr.Kernel { return s.kernel(call.Fn, env) }
		return &own
	}
	return logical.Rewrite(p, func(n logical.Plan) logical.Plan {
		return logical.MapExprs(n, func(e expr.Expr) expr.Expr { return expr.Rewrite(e, shifted) })
	})
}

func (s *seeds) kernel(fn *expr.Function, env *expr.Env) expr.Kernel {
	own := *env
	own.Task = new(*env.Task)
	kernel := fn.New(&own)
	return func(out *vector.Vector, args []*vector.Vector) error {
		*own.Task = *env.Task
		own.Task.Round += int(s.shift.Load())
		return kernel(out, args)
	}
}
