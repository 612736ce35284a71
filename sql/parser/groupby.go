package parser

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// maxGroupingIndexes bounds the sum of the sizes of the grouping sets, which short text can make huge.
const maxGroupingIndexes = syntax.MaxGroupingSets * 64

// groupBy = "GROUP" "BY" groupItem {"," groupItem} ["WITH" ("ROLLUP" | "CUBE") | groupingSets] .
// groupItem = analytics | namedExpr .
func (p *parser) groupBy(a *syntax.Aggregate) {
	p.skip(2)
	analytic := false
	items := list(p, func() [][]int {
		if p.atAnalytics() {
			analytic = true
			return p.analytics(a)
		}
		at, key := p.here(), p.namedExpr()
		if _, named := key.(*syntax.Named); named && !a.Pipe {
			p.fail(at, syntaxError, "syntax error: a GROUP BY key takes no alias")
		}
		return [][]int{addKeys(a, key)}
	})
	switch {
	case analytic:
		a.Sets = p.product(items)
	case p.at("WITH", "ROLLUP"), p.at("WITH", "CUBE"):
		p.next()
		a.Sets = p.combine(p.next(), slices.Concat(items...))
	case p.at("GROUPING", "SETS"):
		a.Sets = p.analytics(a)
	case len(a.GroupBy) == 1:
		name, ok := a.GroupBy[0].(*syntax.Name)
		a.All = ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "all")
	}
}

// addKeys appends keys to a.GroupBy and returns their indexes.
func addKeys(a *syntax.Aggregate, keys ...syntax.Expr) []int {
	indexes := make([]int, len(keys))
	for i := range keys {
		indexes[i] = len(a.GroupBy) + i
	}
	a.GroupBy = append(a.GroupBy, keys...)
	return indexes
}

func (p *parser) atAnalytics() bool {
	return p.at("ROLLUP", "(") || p.at("CUBE", "(") || p.at("GROUPING", "SETS", "(")
}

// analytics = ("ROLLUP" | "CUBE") "(" groupingSet {"," groupingSet} ")" | groupingSets .
// groupingSets = "GROUPING" "SETS" "(" (analytics | groupingSet) {"," (analytics | groupingSet)} ")" .
func (p *parser) analytics(a *syntax.Aggregate) [][]int {
	word := p.next()
	if word.key != "GROUPING" {
		return p.combine(word, parenList(p, func() []int { return p.groupingSet(a) }))
	}
	p.next()
	count := 0
	return slices.Concat(parenList(p, func() (sets [][]int) {
		if p.atAnalytics() {
			sets = p.analytics(a)
		} else {
			sets = [][]int{p.groupingSet(a)}
		}
		count += len(sets)
		p.checkSets(count, len(a.GroupBy))
		return sets
	})...)
}

// groupingSet = "(" [exprs] ")" | expr .
func (p *parser) groupingSet(a *syntax.Aggregate) []int {
	if p.tok.key == "(" && p.afterParens(p.tok).endsItem() && !p.atSubquery() {
		return addKeys(a, optionalParenList(p, p.expr)...)
	}
	return addKeys(a, p.expr())
}

// combine returns the sets of a ROLLUP or CUBE whose items are groups of keys.
func (p *parser) combine(word *token, groups [][]int) [][]int {
	keys := 0
	for _, group := range groups {
		if keys += len(group); len(group) == 0 {
			p.fail(p.pos(word), invalidSyntax, "%s takes no empty group", word.key)
		}
	}
	var sets [][]int
	if word.key == "CUBE" {
		p.checkSets(1<<min(len(groups), syntax.MaxCubeKeys+1), keys)
		sets = syntax.CubeSets(len(groups))
	} else {
		p.checkSets(len(groups)+1, keys)
		sets = syntax.RollupSets(len(groups))
	}
	for i, chosen := range sets {
		sets[i] = []int{}
		for _, group := range chosen {
			sets[i] = append(sets[i], groups[group]...)
		}
	}
	return sets
}

// product returns every way to take one set from each item, each as one set.
func (p *parser) product(items [][][]int) [][]int {
	count := 1
	for _, item := range items {
		count *= len(item)
		p.checkSets(count, 0)
	}
	sets, indexes := make([][]int, count), 0
	for n := range sets {
		stride := count
		for _, item := range items {
			stride /= len(item)
			sets[n] = append(sets[n], item[n/stride%len(item)]...)
		}
		indexes += len(sets[n]) + len(items)
		p.checkSets(1, indexes)
	}
	return sets
}

func (p *parser) checkSets(count, keys int) {
	if count > syntax.MaxGroupingSets || int64(count)*int64(keys) > maxGroupingIndexes {
		p.fail(p.here(), "GROUPING_SIZE_LIMIT_EXCEEDED",
			"GROUP BY may have at most %d grouping sets, with %d keys among them",
			syntax.MaxGroupingSets, maxGroupingIndexes)
	}
}
