package optimizer

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// fetchLate finds the winning keys of a top-N over a wide table first. The join
// sends them into the scan, which then reads the other columns for those rows only.
//
//	Sort [k, ...] top=n (Scan)  =>  Sort [k, ...] top=n (Join semi on k <=> k' (Scan, Sort [k'] top=n (Scan of k' alone)))
//
// It would be wrong if the second read could give other rows than the first: from a snapshot that
// is not repeatable, or under a volatile expression.
func fetchLate(o *optimizer, s *logical.Sort) logical.Plan {
	// Each winner may cost a row group, so a table must have many more than there are winners.
	const rowsPerWinner, narrower = 1 << 18, 4
	if s.Top <= 0 || s.Local || hasVolatile(s) || !isFilteredScan(s.Input) {
		return s
	}
	first := s.Keys[0]
	at := expr.Index(s.Input.Output(), first.Expr)
	if at < 0 || !vector.LayoutOf(first.Expr.Type()).IsInteger() {
		return s
	}
	again := logical.Clone(s.Input)
	key := again.Output()[at]
	again, first.Expr = pruneColumns(o, project(again, []*expr.Column{key})), key
	wide, narrow := scanBelow(s.Input), scanBelow(again)
	if o.sizes.Rows(wide) < rowsPerWinner*float64(s.Top) || o.sizes.Bytes(wide) < narrower*o.sizes.Bytes(narrow) {
		return s
	}
	winners := &logical.Sort{Input: again, Keys: []expr.SortKey{first}, Top: s.Top}
	return withInput(s, newJoin(logical.Semi, s.Input, winners, expr.NewCompare(expr.Same, s.Keys[0].Expr, key)))
}

// isFilteredScan reports whether p is a scan under filters and projections that give the same rows every time.
func isFilteredScan(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Scan:
		return n.Snapshot.Repeatable()
	case *logical.Filter, *logical.Project, *logical.Extend:
		return !hasVolatile(p) && isFilteredScan(p.Children()[0])
	}
	return false
}

func scanBelow(p logical.Plan) logical.Plan {
	for len(p.Children()) > 0 {
		p = p.Children()[0]
	}
	return p
}
