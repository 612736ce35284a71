package analyzer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// maxPartitions is the most partitions that a query may ask for, as for spark.sql.shuffle.partitions.
const maxPartitions = 1 << 16

const badHint = "INVALID_HINT"

func (e *env) repartition(in *relation, n *syntax.Repartition) *relation {
	if n.Count < 0 || n.Count > maxPartitions {
		fail("INVALID_PARAMETER_VALUE", "the number of partitions must be from 1 to %d, and is %d", maxPartitions, n.Count)
	}
	node := &logical.Repartition{Input: in.plan, Partitions: n.Count, Narrow: n.Coalesce}
	if n.ByRange != nil {
		node.Input, node.Order = e.sortKeys(in, n.ByRange, spreadClause)
	} else if n.By != nil {
		above := e.above(in, spreadClause)
		for _, key := range n.By {
			v := above.expr(key)
			spreadClause.admit(key, v.Expr)
			node.Hash = append(node.Hash, e.sortMaps(v.Expr))
		}
		node.Input = above.plan(node.Hash)
	}
	e.refuseOuter("a partitioning", append(expr.KeyExprs(node.Order), node.Hash...)...)
	return in.sealed(node)
}

// hint applies a hint that we know. As in Spark, any other is ignored.
func (e *env) hint(n *syntax.Hint) *relation {
	switch name := strings.ToUpper(n.Name); name {
	case "BROADCAST", "BROADCASTJOIN", "MAPJOIN":
		inner := *e
		inner.broadcast = slices.Concat(e.broadcast, syntax.MapList(n.Args, hintedRelation))
		r := *inner.relation(n.Input)
		r.broadcast = r.broadcast || len(n.Args) == 0
		return &r
	case "COALESCE", "REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE":
		return e.repartition(e.relation(n.Input), partitionHint(name, n))
	default:
		return e.relation(n.Input)
	}
}

func hintedRelation(arg syntax.Expr) []string {
	if name, ok := arg.(*syntax.Name); ok {
		return name.Parts
	}
	text, ok := arg.(*syntax.Literal)
	if !ok || text.Kind != syntax.StringLiteral {
		failAt(arg, badHint, "a join hint takes the names of tables")
	}
	return strings.Split(text.Text, ".")
}

// markBroadcast notes whether a hint names the relation.
func (e *env) markBroadcast(r *relation, name ...string) *relation {
	r.broadcast = r.broadcast || slices.ContainsFunc(e.broadcast, func(hinted []string) bool { return e.endsWith(name, hinted) })
	return r
}

// partitionHint reads the arguments ([count,] columns) of a hint.
func partitionHint(name string, n *syntax.Hint) *syntax.Repartition {
	r := &syntax.Repartition{At: n.At, Coalesce: name == "COALESCE"}
	for i, arg := range n.Args {
		l, isLiteral := arg.(*syntax.Literal)
		switch {
		case isLiteral && i == 0 && slices.Contains([]syntax.LiteralKind{syntax.IntegerLiteral, syntax.ByteLiteral, syntax.ShortLiteral}, l.Kind):
			var err error
			if r.Count, err = strconv.Atoi(l.Text); err != nil || r.Count < 1 {
				failAt(arg, badHint, "the number of partitions must be from 1 to %d, and is %s", maxPartitions, l.Text)
			}
			continue
		case isLiteral && l.Kind == syntax.StringLiteral:
			arg = &syntax.Name{At: l.At, Parts: []string{l.Text}}
		case isLiteral:
			failAt(arg, badHint, "%s takes a number of partitions and then columns", name)
		}
		if name == "REPARTITION_BY_RANGE" {
			r.ByRange = append(r.ByRange, syntax.SortKey{Expr: arg})
		} else {
			r.By = append(r.By, arg)
		}
	}
	if r.Coalesce && (r.Count == 0 || r.By != nil) {
		fail(badHint, "COALESCE takes a number of partitions and nothing else")
	}
	return r
}
