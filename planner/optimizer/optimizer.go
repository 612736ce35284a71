// Package optimizer rewrites an analyzed plan into a cheaper one with the same
// answer. A rule is a function in a file of its own and a line in rules.go.
//
// Every rule keeps the number, order and types of a plan's output columns. None
// makes an expression that can fail run on rows where Spark would not run it,
// and none repeats or moves a volatile one. A rule may copy a scan where the answer
// needs it: the job then replays a snapshot that is not repeatable. A rule
// that copies one only for speed must leave such a snapshot alone. What rules
// may copy is bounded: see allowance.go.
//
// It is not offered to users and may change.
package optimizer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/estimate"
	"github.com/gosql-engine/gosql/planner/logical"
)

// Optimize returns a plan with p's output columns, by position, and with no
// subquery or lateral join. P's scans must have their snapshots, from [logical.Bind].
func Optimize(q *builtin.QueryContext, p logical.Plan) (logical.Plan, error) {
	if write, ok := p.(*logical.Write); ok { // It takes its input's columns and order, as the caller of a query does.
		input, err := newOptimizer(q).run(write.Input)
		return &logical.Write{Input: input, To: write.To}, err
	}
	return newOptimizer(q).run(p)
}

// optimizer is the state of one call of Optimize.
type optimizer struct {
	query    *builtin.QueryContext
	excluded []string
	sizes    *estimate.Estimator
	settled  map[expr.Expr]bool // expressions that no expression rule changes further
	err      error
	// changed, if set, is told of each plan that a rule makes.
	changed func(rule string, p logical.Plan)
	// infersCalls lets inferFilters carry conditions that may cost more than they save, as it must for a stream.
	infersCalls bool

	foldedBytes int64 // of the large constants made so far
	copied      int   // the part of the allowance that is used
	repeated    int   // the part of maxRepeated that is used
	budget      logical.Budget
}

func newOptimizer(q *builtin.QueryContext) *optimizer {
	return &optimizer{
		query: q, excluded: conf.ExcludedRules.Get(q.Settings),
		sizes: estimate.New(q.Context), settled: map[expr.Expr]bool{}, budget: logical.NewBudget(q.Settings),
	}
}

// rewrite is the body of a rule. It returns p itself if it has nothing to do.
type rewrite func(o *optimizer, p logical.Plan) logical.Plan

type rule struct {
	name  string
	apply rewrite
}

// batch is rules that run in turn until none changes the plan, for at most the given rounds.
type batch struct {
	rules  []rule
	rounds int
	// required rules cannot be excluded.
	required bool
	// then runs afterwards if the plan has changed.
	then *batch
}

func (o *optimizer) run(p logical.Plan) (logical.Plan, error) {
	for _, b := range batches {
		p = o.runBatch(b, p)
		if o.stopped() {
			return nil, o.err
		}
	}
	return p, nil
}

func (o *optimizer) runBatch(b *batch, p logical.Plan) logical.Plan {
	start, idle := p, 0
	for i := 0; i < b.rounds*len(b.rules) && idle < len(b.rules) && !o.stopped(); i++ {
		r := b.rules[i%len(b.rules)]
		if idle++; !b.required && !o.enabled(r.name) {
			continue
		}
		if next := r.apply(o, p); next != p && o.err == nil {
			if p, idle = next, 0; o.changed != nil {
				o.changed(r.name, p)
			}
		}
	}
	if b.then != nil && p != start {
		return o.runBatch(b.then, p)
	}
	return p
}

func (o *optimizer) enabled(rule string) bool {
	return !slices.Contains(o.excluded, rule) && !slices.Contains(o.excluded, "*")
}

// fail ends the optimization after the current rule, whose result is dropped.
func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// stopped reports whether the optimization has failed or been cancelled.
func (o *optimizer) stopped() bool {
	o.fail(o.query.Context.Err())
	return o.err != nil
}

// upward makes a rule that applies f to each node of type N, from the leaves up.
func upward[N logical.Plan](f func(*optimizer, N) logical.Plan) rewrite {
	return func(o *optimizer, p logical.Plan) logical.Plan {
		var visit func(logical.Plan) logical.Plan
		visit = func(p logical.Plan) logical.Plan {
			p = logical.MapChildren(p, visit)
			if n, ok := p.(N); ok && !o.stopped() {
				return f(o, n)
			}
			return p
		}
		return visit(p)
	}
}

// downward makes a rule that applies f to each node of type N, from the root
// down, again and again until it changes nothing there.
func downward[N logical.Plan](f func(*optimizer, N) logical.Plan) rewrite {
	return func(o *optimizer, p logical.Plan) logical.Plan {
		var visit func(logical.Plan) logical.Plan
		visit = func(p logical.Plan) logical.Plan {
			if n, ok := p.(N); ok && !o.stopped() {
				if next := f(o, n); next != p {
					return visit(next)
				}
			}
			return logical.MapChildren(p, visit)
		}
		return visit(p)
	}
}
