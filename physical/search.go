package physical

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
)

// Search says how a join can find the pairs that may pass its Residual and Test, without trying all that have
// equal keys. Each such pair lies on at least one of the paths.
//
// It evaluates parts of the condition on single rows, some of which the whole condition would never reach.
// So where one of those fails, the join tries all pairs after all.
type Search struct {
	Paths []Path
	// Rest is the part of Residual that a pair on a path may still fail, or nil.
	Rest expr.Expr
	// FirstDecides means that Test is true only for pairs on the first path. The others find where it is NULL.
	FirstDecides bool
}

// Path is a conjunction that an index of the build rows can answer. The arrays are by Probe and Build.
type Path struct {
	Filters [2]expr.Expr // what a row must pass on its own, or nil
	Keys    []Comparison // with Eq or Same, besides those of the join
	Bounds  []Comparison // with Lt, Le, Gt or Ge
}

// Comparison is Sides[Probe] Op Sides[Build]. In a bound, the sides may be integers or floats of different widths.
type Comparison struct {
	Op    expr.CompareOp
	Sides [2]expr.Expr
}

// swapped returns the search for a join whose inputs have traded places.
func (s *Search) swapped() *Search {
	if s == nil {
		return nil
	}
	flip := func(list []Comparison) (flipped []Comparison) {
		for _, c := range list {
			flipped = append(flipped, Comparison{c.Op.Flip(), [2]expr.Expr{c.Sides[Build], c.Sides[Probe]}})
		}
		return flipped
	}
	other := &Search{Rest: s.Rest, FirstDecides: s.FirstDecides}
	for _, p := range s.Paths {
		filters := [2]expr.Expr{p.Filters[Build], p.Filters[Probe]}
		other.Paths = append(other.Paths, Path{filters, flip(p.Keys), flip(p.Bounds)})
	}
	return other
}

func (c Comparison) String() string {
	return fmt.Sprintf("%s %s %s", c.Sides[Probe], c.Op, c.Sides[Build])
}

func (p Path) String() string {
	var parts []string
	if len(p.Keys) > 0 {
		parts = append(parts, "hash "+list(p.Keys))
	}
	if len(p.Bounds) > 0 {
		parts = append(parts, "range "+list(p.Bounds))
	}
	if filter := expr.AllOf(p.Filters[:]...); filter != nil {
		parts = append(parts, "rows where "+filter.String())
	}
	return strings.Join(parts, " ")
}
