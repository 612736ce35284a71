package incremental

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Explain describes an analyzed query that reads a stream, as its batches would run it in any output mode.
func Explain(q *builtin.QueryContext, analyzed logical.Plan) (string, error) {
	rewritten, err := rewrite(q, analyzed)
	if err != nil {
		return "", err
	}
	return "== Streaming Plan ==\n" + logical.Format(rewritten), nil
}

// rewrite returns the plan that is cut at the operators with state.
func rewrite(q *builtin.QueryContext, analyzed logical.Plan) (logical.Plan, error) {
	times, defined := eventTimes{}, newDefinitions()
	timed := logical.Rewrite(analyzed, func(p logical.Plan) logical.Plan {
		defined.define(p)
		times.note(p, defined)
		if n, ok := p.(*logical.Deduplicate); ok && n.WithinWatermark {
			own := *n
			own.Times = times.among(n.Input.Output())
			return &own
		}
		return p
	})
	rewritten, err := optimizer.ForStream(q, timed)
	if err != nil {
		return nil, err
	}
	return withColumns(rewritten, analyzed.Output()), nil
}

// mergeStreams returns a plan in which the scans that one Read has led to scan one table.
func mergeStreams(p logical.Plan) logical.Plan {
	opened := map[syntax.Relation]table.Table{}
	return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
		if s.Origin == nil {
			return s
		}
		first := opened[s.Origin]
		// Between two analyses, the files may have got other columns, or a name another table.
		if first == nil || first.String() != s.Table.String() || !slices.Equal(first.Schema(), s.Table.Schema()) {
			opened[s.Origin] = s.Table
			return s
		}
		merged := *s
		merged.Table = first
		return &merged
	})
}

// seeds shifts the seeds of random functions, which would otherwise give each batch the same values.
type seeds struct{ shift atomic.Int64 }

// next draws the shift of a batch.
func (s *seeds) next() { s.shift.Store(rand.Int64N(1 << 62)) } //nolint:gosec // SQL's random functions are not for secrets.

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
