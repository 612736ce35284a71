package analyzer

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// aggregate analyzes a select list with GROUP BY, and its HAVING if it has one.
func (e *env) aggregate(n *syntax.Aggregate, having syntax.Expr) *relation {
	n = new(*n)
	input := e.timeWindows(e.relation(n.Input), &n.GroupBy, &n.Exprs)
	// Above grouping sets any key may be NULL, and the types of expressions on the keys must say so.
	list := e.newSelection(input.padded(n.Sets != nil))
	if n.Pipe {
		return list.pipeAggregate(n)
	}
	for _, x := range n.Exprs {
		list.add(x)
	}
	if n.All && len(e.called(list.input, "all")) == 0 && len(list.aliases[e.fold("all")]) == 0 {
		list.group(list.inferKeys(), nil)
	} else {
		list.group(list.keys(n), n.Sets)
	}
	if having != nil {
		list.having(having)
	}
	return list.finish()
}

func (l *selection) pipeAggregate(n *syntax.Aggregate) *relation {
	for _, key := range n.GroupBy {
		if i, ok := l.position(key, conf.GroupByOrdinal, "GROUP_BY_POS_OUT_OF_RANGE", len(l.input.columns)); ok {
			l.append(key, columnValue(l.input.columns[i]))
		} else {
			l.add(key)
		}
	}
	keys := syntax.MapList(l.items, l.itemKey)
	for _, x := range n.Exprs {
		first := len(l.items)
		l.add(x)
		for _, it := range l.items[first:] {
			if !expr.Contains[*expr.Aggregate](it.Expr) {
				failAt(x, "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
					"%s holds no aggregate; a key belongs after GROUP BY", it.text)
			}
		}
	}
	l.group(keys, nil)
	return l.finish().closed()
}

// position returns the index that an integer literal stands for among so many columns.
func (e *env) position(n syntax.Expr, enabled conf.Key[bool], class string, columns int) (int, bool) {
	l, ok := n.(*syntax.Literal)
	if !ok || l.Kind != syntax.IntegerLiteral || !enabled.Get(e.q.Settings) {
		return 0, false
	}
	i, err := strconv.ParseInt(l.Text, 10, 32)
	if err == nil && (i < 1 || i > int64(columns)) {
		failAt(n, class, "position %d is not among the columns, which are 1 to %d", i, columns)
	}
	return int(i - 1), err == nil
}

// keys analyzes GROUP BY, where a name is a column of the input before it is an alias.
func (l *selection) keys(n *syntax.Aggregate) []expr.Expr {
	written := map[syntax.Node]*item{} // A DataFrame has the very same node in both lists.
	aliases := map[string]*item{}
	for _, it := range l.items {
		if name := l.fold(it.out.Name); !it.computed && aliases[name] == nil {
			aliases[name] = it
		}
		written[it.node] = it
		if named, ok := it.node.(*syntax.Named); ok {
			written[named.Expr] = it
		}
	}
	s := l.scope(l.input, groupByClause)
	s.resolve = func(s *scope, ref reference) (value, bool) {
		if v, ok := s.find(l.input, ref); ok || s.fromSubquery || len(ref.parts) > 1 || !conf.GroupByAliases.Get(s.q.Settings) {
			return v, ok
		}
		if it := aliases[s.fold(ref.parts[0])]; it != nil {
			return value{Expr: l.itemKey(it), text: ref.parts[0]}, true
		}
		return value{}, false
	}
	var keys []expr.Expr
	for _, key := range n.GroupBy {
		if i, ok := l.position(key, conf.GroupByOrdinal, "GROUP_BY_POS_OUT_OF_RANGE", len(l.items)); ok {
			keys = append(keys, l.positionKey(key, l.items[i]))
			continue
		}
		if it := written[key]; it != nil && expr.IsVolatile(it.Expr) {
			keys = append(keys, it.Expr)
			continue
		}
		keys = append(keys, s.scalar(key).Expr)
	}
	return keys
}

func (l *selection) positionKey(n syntax.Expr, it *item) expr.Expr {
	switch {
	case l.hasStar:
		failAt(n, "STAR_GROUP_BY_POS", "GROUP BY cannot take a position when the select list has a star")
	case expr.Contains[*expr.Aggregate](it.Expr):
		failAt(n, "GROUP_BY_POS_AGGREGATE", "this position in GROUP BY is that of the aggregate %s", it.text)
	}
	return l.itemKey(it)
}

// itemKey returns an item of the select list as a key.
func (l *selection) itemKey(it *item) expr.Expr {
	if len(it.uses) > 0 {
		fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY",
			"a key cannot name an alias of the select list, as %s does", syntax.Quote(it.out.Name))
	}
	for _, g := range l.generators {
		if expr.Free(it.Expr).Meets(expr.SetOf(g.columns)) {
			fail("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "a generator's column cannot be a key of its own select list")
		}
	}
	groupByClause.admit(it.node, it.Expr)
	return it.Expr
}

// inferKeys returns the keys of GROUP BY ALL: the items without an aggregate.
func (l *selection) inferKeys() []expr.Expr {
	var keys []expr.Expr
	for _, it := range l.items {
		if !expr.Contains[*expr.Aggregate](it.Expr) {
			keys = append(keys, l.itemKey(it))
		}
	}
	for _, it := range l.items {
		if keys == nil && len(l.newGrouping(l.input, nil, nil).lift(it.node, it.Expr).strays) > 0 {
			failAt(it.node, "UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL cannot tell the keys from %s; list them", it.text)
		}
	}
	return keys
}

// group plans the aggregation, and makes the items read its output.
func (l *selection) group(keys []expr.Expr, sets [][]int) {
	refuseRecursive(l.input, "below an aggregation")
	l.refuseOuter("an aggregation", append(l.exprs(), keys...)...)
	g := l.newGrouping(l.input, keys, sets)
	lift := func(n syntax.Node, x expr.Expr) expr.Expr {
		lifted := g.lift(n, x)
		switch {
		case lifted.subquery && l.sparkDialect():
			failAt(n, "SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
				"a correlated scalar subquery here must be a key, or inside an aggregate")
		case len(lifted.strays) > 0 && len(keys) == 0 && sets == nil:
			failAt(n, "MISSING_GROUP_BY",
				"%s is outside any aggregate, and there is no GROUP BY", syntax.Quote(lifted.strays[0].Name))
		case len(lifted.strays) > 0:
			failAt(n, "MISSING_AGGREGATION",
				"%s is neither in GROUP BY nor inside an aggregate such as any_value", syntax.Quote(lifted.strays[0].Name))
		}
		return lifted.Expr
	}
	for _, it := range l.items {
		it.Expr = lift(it.node, it.Expr)
		if key, ok := it.Expr.(*expr.Column); ok && it.computed {
			it.out.Column = attributeOf(key).named(it.out.Name).Column
		} else {
			it.out.Null = it.Nullable()
		}
	}
	for _, gen := range l.generators {
		gen.generator = lift(gen.node, gen.generator)
	}
	l.groups, l.plan = g, g.node
}
