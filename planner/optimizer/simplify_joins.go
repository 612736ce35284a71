package optimizer

import "github.com/gosql-engine/gosql/planner/logical"

// simplifyJoins replaces a join by a simpler one where the number of matches is known.
//
//	Join single on k = key (l, Aggregate by key)  =>  Join left outer
//	Join inner (l, one row of no columns)  =>  l
func simplifyJoins(_ *optimizer, j *logical.Join) logical.Plan {
	switch {
	case j.Type == logical.Single && matchesAtMostOnce(j):
		return retype(j, logical.LeftOuter)
	case j.Type == logical.LeftOuter && j.Condition == nil && exactlyOneRow(j.Right):
		return retype(j, logical.Inner)
	case j.Type == logical.Inner && isOneRow(j.Left):
		return filter(j.Right, j.Condition)
	case j.Type == logical.Inner && isOneRow(j.Right):
		return filter(j.Left, j.Condition)
	case asksExistence(j.Type) && j.Condition == nil && j.Test == nil && maxRows(j.Right) > 1:
		return rejoin(j, j.Left, &logical.Limit{Input: j.Right, Count: 1})
	}
	return j
}

func retype(j *logical.Join, t logical.JoinType) *logical.Join {
	c := *j
	c.Type = t
	return &c
}
