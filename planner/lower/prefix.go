package lower

import (
	"bytes"
	"errors"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

// prefixBounds returns the bounds that follow from a test of how a string starts.
//
//	a.s LIKE b.p || '%'  =>  a.s >= b.p AND a.s < the first string after all that start with b.p
func (s sides) prefixBounds(test *expr.Call) []physical.Comparison {
	if len(test.Args) != 2 || test.Args[0].Type() != types.StringType {
		return nil
	}
	prefix, wildcards := test.Args[1], ""
	switch pattern, _ := prefix.(*expr.Call); {
	case test.Fn.Name == "startswith":
	case test.Fn.Name == "like" && pattern != nil && pattern.Fn.Name == "concat" && len(pattern.Args) == 2:
		prefix, wildcards = pattern.Args[0], "%_"+test.Fn.Key // The key is the escape character.
	default:
		return nil
	}
	from, ok := s.across(expr.Ge, test.Args[0], prefixEnd(prefix, wildcards, false))
	if !ok {
		return nil
	}
	to, _ := s.across(expr.Lt, test.Args[0], prefixEnd(prefix, wildcards, true))
	return []physical.Comparison{from, to}
}

// errNoEnd makes the join try all pairs, so no user sees it.
var errNoEnd = errors.New("no string comes after all that have the prefix")

// prefixEnd returns the least string that has a prefix or, if after is set, the least that is above all of those.
// The prefix ends before its first wildcard.
func prefixEnd(prefix expr.Expr, wildcards string, after bool) expr.Expr {
	fn := &expr.Function{Name: "prefix", Key: wildcards, Strict: true}
	if after {
		fn.Name = "after_prefix"
	}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			text := args[0].BytesAt(i)
			if end := bytes.IndexAny(text, wildcards); end >= 0 {
				text = text[:end]
			}
			for after && len(text) > 0 && text[len(text)-1] == 0xff {
				text = text[:len(text)-1]
			}
			if after && len(text) == 0 {
				return errNoEnd
			}
			if out.SetBytes(i, text); after {
				out.BytesAt(i)[len(text)-1]++
			}
		}
		return nil
	})
	return expr.NewCall(fn, types.StringType, prefix)
}
