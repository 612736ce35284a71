package dataframe

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// JoinType says which rows a join gives. Spark's other spellings, such as "left_outer", work too.
type JoinType string

// The join types.
const (
	Inner JoinType = "inner"
	Cross JoinType = "cross"
	Left  JoinType = "left"
	Right JoinType = "right"
	Full  JoinType = "full"
	Semi  JoinType = "semi" // the left rows that have a match
	Anti  JoinType = "anti" // the left rows that have none
)

var joinKinds = map[JoinType]syntax.JoinKind{
	Inner: syntax.InnerJoin, Cross: syntax.CrossJoin, Left: syntax.LeftJoin, Right: syntax.RightJoin,
	Full: syntax.FullJoin, Semi: syntax.SemiJoin, Anti: syntax.AntiJoin,
	"leftouter": syntax.LeftJoin, "rightouter": syntax.RightJoin, "outer": syntax.FullJoin, "fullouter": syntax.FullJoin,
	"leftsemi": syntax.SemiJoin, "leftanti": syntax.AntiJoin,
}

// Join pairs the rows of df and other. On is a Column, or the name or names of
// columns that both have and that the result has once. The type is Inner unless one is given.
func (df DataFrame) Join(other DataFrame, on any, how ...JoinType) DataFrame {
	return df.join(other, on, how, false)
}

// CrossJoin pairs every row of df with every row of other.
func (df DataFrame) CrossJoin(other DataFrame) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Join{At: b.At, Kind: syntax.CrossJoin, Left: in, Right: b.Input(other.frame())}
	})
}

// LateralJoin is Join with an other that may name df's columns, and so has rows
// of its own for each of df's. On is a Column or nil. The type is Inner, Left or Cross.
func (df DataFrame) LateralJoin(other DataFrame, on any, how ...JoinType) DataFrame {
	return df.join(other, on, how, true)
}

func (df DataFrame) join(other DataFrame, on any, how []JoinType, lateral bool) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		join := &syntax.Join{At: b.At, Left: in, Right: b.Input(other.frame()), Lateral: lateral}
		for _, name := range how {
			kind, ok := joinKinds[JoinType(strings.ToLower(strings.ReplaceAll(string(name), "_", "")))]
			if join.Kind = kind; !ok || len(how) > 1 {
				b.Fail(types.Errorf("UNSUPPORTED_JOIN_TYPE",
					"Join takes one of inner, cross, left, right, full, semi and anti, but got %q", how))
			}
		}
		switch on := on.(type) {
		case Column:
			join.On = on.expr(b)
		case string:
			join.Using = []string{on}
		case []string:
			join.Using = slices.Clone(on)
		}
		switch {
		case lateral && join.Kind != syntax.InnerJoin && join.Kind != syntax.LeftJoin && join.Kind != syntax.CrossJoin:
			b.Fail(types.Errorf("UNSUPPORTED_JOIN_TYPE", "LateralJoin takes one of inner, left and cross, but got %q", how))
		case lateral && on != nil && join.On == nil:
			b.Fail(badArgument("LateralJoin is on a Column or nil, but got %#v", on))
		case !lateral && join.On == nil && len(join.Using) == 0:
			b.Fail(badArgument("Join is on a Column, a name or a []string of names, but got %#v", on))
		}
		return join
	})
}

// Union gives the rows of df and then those of other, matching columns by position. As in Spark, it keeps repeated rows.
func (df DataFrame) Union(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Union, All: true})
}

// UnionAll is [DataFrame.Union].
func (df DataFrame) UnionAll(other DataFrame) DataFrame { return df.Union(other) }

// UnionByName is Union that matches columns by name.
func (df DataFrame) UnionByName(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Union, All: true, ByName: true})
}

// UnionByNameAllowMissing is UnionByName in which a column that one side lacks is NULL there.
func (df DataFrame) UnionByNameAllowMissing(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Union, All: true, ByName: true, AllowMissing: true})
}

// Intersect gives the distinct rows that both have.
func (df DataFrame) Intersect(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Intersect})
}

// IntersectAll gives each row as often as both have it.
func (df DataFrame) IntersectAll(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Intersect, All: true})
}

// Except gives the distinct rows of df that other lacks.
func (df DataFrame) Except(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Except})
}

// Subtract is [DataFrame.Except].
func (df DataFrame) Subtract(other DataFrame) DataFrame { return df.Except(other) }

// ExceptAll gives each row as many times more as df has it than other.
func (df DataFrame) ExceptAll(other DataFrame) DataFrame {
	return df.setOp(other, syntax.SetOp{Kind: syntax.Except, All: true})
}

func (df DataFrame) setOp(other DataFrame, op syntax.SetOp) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		op.At, op.Inputs = b.At, []syntax.Relation{in, b.Input(other.frame())}
		return &op
	})
}
