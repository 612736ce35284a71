package optimizer

import "github.com/gosql-engine/gosql/planner/logical"

// mergeUnions makes one union of nested ones.
//
//	Union (Union (a, b), c)  =>  Union (a, b, c)
func mergeUnions(_ *optimizer, u *logical.Union) logical.Plan {
	var inputs []logical.Plan
	nested := false
	var gather func(*logical.Union)
	gather = func(u *logical.Union) {
		for _, input := range u.Inputs {
			if inner, ok := input.(*logical.Union); ok {
				nested = true
				gather(inner)
			} else {
				inputs = append(inputs, input)
			}
		}
	}
	if gather(u); !nested {
		return u
	}
	return &logical.Union{Inputs: inputs, Columns: u.Columns}
}
