package statistic

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
)

// This file has what the accumulators do for the frames of a window.

func (b *blocks[T]) Take(steps []expr.Step, args []*vector.Vector) error {
	nulls := slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Nulls != nil })
	for _, step := range steps {
		state := b.of(int(step.Into))
		if step.Base == expr.NoGroup {
			clear(state)
		} else if step.Base != step.Into {
			copy(state, b.of(int(step.Base)))
		}
		if step.Other != expr.NoGroup {
			b.merge(state, b.of(int(step.Other)))
		}
		for i := int(step.From); i < int(step.To); i++ {
			if nulls && anyNull(args, i) {
				continue
			}
			if err := b.update(state, args, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *extremes) Choice() expr.Choice {
	return expr.Choice{Key: 1, Sign: e.sign, Last: true, SkipNulls: true}
}
