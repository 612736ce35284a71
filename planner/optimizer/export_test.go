package optimizer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// OptimizeChecked is Optimize with the plan validated after every rule. It also returns the rules that changed it.
func OptimizeChecked(q *builtin.QueryContext, p logical.Plan) (logical.Plan, []string, error) {
	o, want := newOptimizer(q), expr.Types(p.Output())
	var applied []string
	o.changed = func(rule string, p logical.Plan) {
		applied = append(applied, rule)
		err := validate(p)
		if !slices.Equal(want, expr.Types(p.Output())) {
			err = errors.Join(err, errors.New("the output has other types"))
		}
		if times := len(slices.DeleteFunc(slices.Clone(applied), func(name string) bool { return name != rule })); times >= fixedPoint {
			err = errors.Join(err, errors.New("the rule reaches no fixed point"))
		}
		if err != nil {
			o.fail(fmt.Errorf("after %s: %w\n%s", rule, err, logical.Format(p)))
		}
	}
	p, err := o.run(p)
	return p, applied, err
}

// Pairs returns the pairs of sets that the exact search prices for a graph.
func Pairs(adjacent []uint64) [][2]uint64 {
	e := pairEnumerator{adjacent: adjacent, most: maxPairs}
	e.run()
	return e.pairs
}
