package aggregate

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// This file has what the accumulators do for the frames of a window.

// stateOf returns the state of a group, which may be [expr.NoGroup].
func stateOf[T any](states []T, group int32) (empty T) {
	if group == expr.NoGroup {
		return empty
	}
	return states[group]
}

func (c *counter) Take(steps []expr.Step, args []*vector.Vector) error {
	var masks [][]bool
	for _, arg := range args {
		if arg.Nulls != nil {
			masks = append(masks, arg.Nulls)
		}
	}
	for _, step := range steps {
		count := stateOf(c.counts, step.Base) + stateOf(c.counts, step.Other) + int64(step.To-step.From)
		for i := step.From; i < step.To && masks != nil; i++ {
			null := 0
			for _, mask := range masks {
				null |= kernel.Bit(mask[i])
			}
			count -= int64(null)
		}
		c.counts[step.Into] = count
	}
	return nil
}

func (s *exactSum) Take(steps []expr.Step, args []*vector.Vector) error {
	switch v := args[0]; v.Layout {
	case vector.Int8:
		takeIntSteps(s.groups, steps, vector.Values[int8](v), v.Nulls)
	case vector.Int16:
		takeIntSteps(s.groups, steps, vector.Values[int16](v), v.Nulls)
	case vector.Int32:
		takeIntSteps(s.groups, steps, vector.Values[int32](v), v.Nulls)
	case vector.Int64:
		takeIntSteps(s.groups, steps, vector.Values[int64](v), v.Nulls)
	default:
		values := vector.Values[decimal.Int128](v)
		for _, step := range steps {
			g := stateOf(s.groups, step.Base)
			switch other := stateOf(s.groups, step.Other); {
			case other.count < 0:
				g.count = overflowed
			case other.count > 0:
				g.add(other.total, other.count)
			}
			for i := int(step.From); i < int(step.To); i++ {
				if !v.IsNull(i) {
					g.add(values[i], 1)
				}
			}
			s.groups[step.Into] = g
		}
	}
	return nil
}

// takeIntSteps needs no check for overflow, as addInts does not.
func takeIntSteps[T vector.Integer](groups []exactGroup, steps []expr.Step, values []T, nulls []bool) {
	for _, step := range steps {
		base, other := stateOf(groups, step.Base), stateOf(groups, step.Other)
		total, count := base.total.Add(other.total), base.count+other.count
		for i := step.From; i < step.To; i++ {
			if nulls == nil || !nulls[i] {
				total, count = total.Add(decimal.FromInt64(int64(values[i]))), count+1
			}
		}
		groups[step.Into] = exactGroup{total: total, count: count}
	}
}

func (s *floatSum) Take(steps []expr.Step, args []*vector.Vector) error {
	if v := args[0]; v.Layout == vector.Float32 {
		takeFloatSteps(s.groups, steps, vector.Values[float32](v), v.Nulls)
	} else {
		takeFloatSteps(s.groups, steps, vector.Values[float64](v), v.Nulls)
	}
	return nil
}

func takeFloatSteps[T vector.Float](groups []floatGroup, steps []expr.Step, values []T, nulls []bool) {
	for _, step := range steps {
		base, other := stateOf(groups, step.Base), stateOf(groups, step.Other)
		total, count := base.total+other.total, base.count+other.count
		for i := step.From; i < step.To; i++ {
			if nulls == nil || !nulls[i] {
				total, count = total+float64(values[i]), count+1
			}
		}
		groups[step.Into] = floatGroup{total: total, count: count}
	}
}

func (c *chooser) Choice() expr.Choice {
	sign := kernel.Bit(c.prefer == greatest) - kernel.Bit(c.prefer == least)
	return expr.Choice{Sign: sign, Last: c.prefer == latest, SkipNulls: c.skipNulls}
}

func (e *extreme[T]) Choice() expr.Choice {
	return expr.Choice{Sign: 2*kernel.Bit(e.greatest) - 1, SkipNulls: true}
}
