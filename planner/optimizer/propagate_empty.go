package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// propagateEmpty drops the work that an input without rows makes needless.
//
//	Join inner (l, Filter FALSE (r))  =>  no rows
//	Union (a, no rows)  =>  a
//	Join full outer on FALSE (l, r)  =>  Union (l with NULLs, r with NULLs)
func propagateEmpty(_ *optimizer, p logical.Plan) logical.Plan {
	empty := false
	switch n := p.(type) {
	case *logical.Filter:
		empty = isEmpty(n.Input) || isBool(n.Condition, false)
	case *logical.Limit:
		empty = isEmpty(n.Input) || n.Count == 0
	case *logical.Aggregate:
		empty = isEmpty(n.Input) && len(n.Keys) > 0
	case *logical.Project, *logical.Extend, *logical.Sort, *logical.Window,
		*logical.Generate, *logical.Expand, *logical.Recursive:
		empty = isEmpty(p.Children()[0])
	case *logical.Union:
		return dropEmptyInputs(n)
	case *logical.Join:
		return joinWithEmpty(n)
	}
	if empty {
		return noRows(p)
	}
	return p
}

func noRows(p logical.Plan) logical.Plan { return &logical.Values{Columns: p.Output()} }

func dropEmptyInputs(u *logical.Union) logical.Plan {
	_, inputs := partition(u.Inputs, isEmpty)
	switch len(inputs) {
	case 0:
		return noRows(u)
	case 1:
		return &logical.Project{Input: inputs[0], Items: naming(u.Columns, inputs[0].Output())}
	case len(u.Inputs):
		return u
	}
	return &logical.Union{Inputs: inputs, Columns: u.Columns}
}

func joinWithEmpty(j *logical.Join) logical.Plan {
	var remaining logical.Plan
	switch {
	case isEmpty(j.Left):
		if followsLeft(j.Type) {
			return noRows(j)
		}
		remaining = j.Right
	case isEmpty(j.Right):
		if j.Type == logical.Inner || j.Type == logical.Semi || j.Type == logical.RightOuter {
			return noRows(j)
		}
		remaining = j.Left
	case j.Type == logical.FullOuter && isBool(j.Condition, false):
		return &logical.Union{
			Inputs:  []logical.Plan{logical.Clone(unmatched(j, j.Left)), logical.Clone(unmatched(j, j.Right))},
			Columns: j.Output(),
		}
	default:
		return j
	}
	return unmatched(j, remaining)
}

// unmatched returns what a join gives for the rows of one input, if none of them has a match.
func unmatched(j *logical.Join, remaining logical.Plan) logical.Plan {
	columns, present := j.Output(), outputs(remaining)
	var padding []expr.Named
	for _, c := range columns {
		switch {
		case present.Has(c.ID):
		case c == j.Mark:
			padding = append(padding, expr.Named{Column: c, Expr: expr.Bool(false)})
		default:
			padding = append(padding, expr.Named{Column: c, Expr: expr.Null(c.T)})
		}
		present.Add(c.ID)
	}
	return project(extend(remaining, padding...), columns)
}
