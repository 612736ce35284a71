package optimizer

import "github.com/gosql-engine/gosql/planner/logical"

// pushLimits tells what lies below a limit how many rows are enough.
//
//	Limit 10 (Project (Sort))  =>  Project (Limit 10 (Sort top=10))
//	Limit 10 (Union (a, b))  =>  Limit 10 (Union (Limit 10 (a), Limit 10 (b)))
func pushLimits(_ *optimizer, l *logical.Limit) logical.Plan {
	if l.Count == logical.NoLimit && l.Offset == 0 {
		return l.Input
	}
	switch n := l.Input.(type) {
	case *logical.Limit:
		return mergeLimits(l, n)
	case *logical.Project, *logical.Extend:
		if !hasVolatile(n) {
			return withInput(n, withInput(l, n.Children()[0]))
		}
	}
	wanted := l.Offset + l.Count
	if l.Count <= 0 || wanted < 0 {
		return l
	}
	return withInput(l, shorten(l.Input, wanted))
}

func mergeLimits(outer, inner *logical.Limit) logical.Plan {
	merged := &logical.Limit{Input: inner.Input, Offset: inner.Offset + outer.Offset, Count: outer.Count}
	if merged.Offset < 0 {
		return outer
	}
	if left := max(inner.Count-outer.Offset, 0); inner.Count != logical.NoLimit && (outer.Count == logical.NoLimit || left < outer.Count) {
		merged.Count = left
	}
	return merged
}

// shorten returns a plan with the same first rows as p.
func shorten(p logical.Plan, rows int64) logical.Plan {
	limited := func(input logical.Plan) logical.Plan {
		if maxRows(input) <= rows {
			return input
		}
		return &logical.Limit{Input: input, Count: rows}
	}
	switch n := p.(type) {
	case *logical.Sort:
		if !n.Local && (n.Top == 0 || n.Top > rows) {
			return &logical.Sort{Input: n.Input, Keys: n.Keys, Top: rows}
		}
	case *logical.Recursive:
		if n.Enough == 0 || n.Enough > rows {
			c := *n
			c.Enough = rows
			return &c
		}
	case *logical.Project, *logical.Extend:
		return withInput(n, shorten(n.Children()[0], rows))
	case *logical.Union:
		return logical.MapChildren(n, limited)
	case *logical.Join:
		if n.Type == logical.LeftOuter || keepsEachLeftRowOnce(n) {
			if left := limited(n.Left); left != n.Left {
				return rejoin(n, left, n.Right, n.Condition)
			}
		}
	}
	return p
}
