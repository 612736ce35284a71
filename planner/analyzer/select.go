package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// selection is a select list on its way to a plan. From the input up, that has the
// aggregation, HAVING, generators, windows, a projection for each level of lateral aliases, and the result.
type selection struct {
	*env
	input *relation
	items []*item
	// aliases has, by folded name, the items that later ones may name.
	aliases    map[string][]*item
	uses       []*item // the aliases that the item being analyzed has named
	generators []*generation
	hasStar    bool

	// projections is how many levels of aliases get a projection each.
	projections int

	plan    logical.Plan
	groups  *grouping
	layered bool // something lies between the aggregation and the result, besides projections and HAVING
}

// item is one column of a select list.
type item struct {
	value
	node syntax.Node
	out  attribute
	uses []*item
	// level, in a history, is the length of the longest chain of uses that starts here.
	level int
	// computed means that the plan so far outputs out.
	computed bool
}

// itemBytes is about what an item takes, with its new column.
const itemBytes = 512

func (e *env) newSelection(input *relation) *selection {
	return &selection{env: e, input: input, plan: input.plan, aliases: map[string][]*item{}, projections: maxProjections}
}

func (e *env) project(n *syntax.Project) *relation {
	below := *e
	if n.Pipe {
		below.windows = nil
	}
	return e.projectOn(n, below.relation(n.Input))
}

func (e *env) projectOn(n *syntax.Project, in *relation) *relation {
	exprs := n.Exprs
	list := e.newSelection(e.timeWindows(in, &exprs))
	for _, x := range exprs {
		list.add(x)
	}
	if n.Pipe {
		list.refuseAggregates("SELECT")
		return list.finish().closed()
	}
	return list.finish()
}

// add analyzes the next entry of the list, which may give several columns.
func (l *selection) add(n syntax.Expr) {
	s := l.scope(l.input, selectClause)
	s.selection, s.generator, l.uses = l, n, nil
	if values, ok := s.starValues(n); ok {
		l.hasStar = true
		for _, v := range values {
			l.append(n, v)
		}
		return
	}
	var names []string
	if named, ok := n.(*syntax.Named); ok {
		s.generator, names = named.Expr, named.Names
	}
	v := s.expr(s.generator)
	if g, ok := v.Expr.(*expr.Generator); ok {
		l.addGenerator(n, g, names)
		return
	}
	if len(names) > 1 {
		failAt(n, "MULTI_ALIAS_WITHOUT_GENERATOR", "only a generator takes several names, and %s is none", v.text)
	}
	_, isLiteral := v.Expr.(*expr.Literal)
	if names == nil && v.name == "" && v.castOf == "" && !v.bareCall && !isLiteral {
		l.AutoNamed = true
	}
	source := v.column
	if names != nil {
		v = value{Expr: v.Expr, text: v.text, name: names[0], declared: v.declared}
	}
	it := l.append(n, v)
	if names != nil {
		it.out.Name = names[0]
	}
	if source != nil {
		it.out.comment = source.comment
	}
	if v.name != "" && !v.reference {
		l.offer(it)
	}
}

func (l *selection) append(n syntax.Node, v value) *item {
	if len(l.items) >= len(l.input.columns) { // Stars and pivots can multiply the columns.
		l.spend(itemBytes)
	}
	it := &item{value: v, node: n, uses: l.uses}
	if v.column != nil {
		it.out, it.computed = *v.column, true
	} else {
		it.out = attributeOf(newColumn(v))
		it.out.declared = v.declared
	}
	l.items = append(l.items, it)
	return it
}

// offer lets later items name it.
func (l *selection) offer(it *item) {
	key := l.fold(it.out.Name)
	l.aliases[key] = append(l.aliases[key], it)
}

func (s *scope) lateralAlias(ref reference) (value, bool) {
	if s.selection == nil || !conf.LateralAliases.Get(s.q.Settings) {
		return value{}, false
	}
	const class = "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_"
	name := ref.parts[0]
	found := s.selection.aliases[s.fold(name)]
	switch {
	case len(found) == 0:
		return value{}, false
	case len(found) > 1:
		fail("AMBIGUOUS_LATERAL_COLUMN_ALIAS",
			"%d earlier items of the select list are named %s", len(found), syntax.Quote(name))
	case found[0].computed: // a generator's column
		return s.fields(value{Expr: found[0].Expr, text: name, name: name, reference: true}, ref.parts[1:]), true
	case s.inAggregate:
		fail(class+"AGGREGATE_FUNC", "an aggregate cannot name the alias %s of the same select list", syntax.Quote(name))
	case s.inWindow:
		fail(class+"WINDOW", "a window function cannot name the alias %s of the same select list", syntax.Quote(name))
	}
	s.selection.uses = append(s.selection.uses, found[0])
	v := value{Expr: found[0].out.Column, text: "lateralAliasReference(" + name + ")", name: name, reference: true, declared: found[0].declared}
	return s.fields(v, ref.parts[1:]), true
}

// exprs returns everything that the list computes.
func (l *selection) exprs() []expr.Expr {
	list := syntax.MapList(l.items, func(it *item) expr.Expr { return it.Expr })
	for _, g := range l.generators {
		list = append(list, g.generator)
	}
	return list
}

func (l *selection) hasAggregates() bool {
	return slices.ContainsFunc(l.exprs(), expr.Contains[*expr.Aggregate])
}

func (l *selection) refuseAggregates(operator string) {
	if l.hasAggregates() {
		fail("PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION", "|> %s cannot hold an aggregate; use |> AGGREGATE", operator)
	}
}

// finish plans what is left of the list, an aggregation without keys included.
func (l *selection) finish() *relation {
	if l.groups == nil && l.hasAggregates() {
		l.group(nil, nil)
	}
	for _, it := range l.items {
		if expr.Contains[*groupingCall](it.Expr) {
			refuseGroupingCall(it.node)
		}
	}
	for _, g := range l.generators {
		l.generate(g)
	}
	l.computeWindows(l.items)
	var named []*item
	for _, it := range l.items {
		named = append(named, it.uses...)
	}
	l.compute(named)

	r := &relation{columns: l.output(), below: l.input, broadcast: l.input.broadcast}
	r.plan = &logical.Project{Input: l.plan, Items: syntax.MapList(l.items, (*item).named)}
	if l.groups != nil {
		l.groups.sealed = l.layered && l.sparkDialect()
		r.below, r.groups = l.groups.keyColumns(), l.groups
	}
	return r
}

func (l *selection) output() []attribute {
	return syntax.MapList(l.items, func(it *item) attribute { return it.out })
}

func (it *item) named() expr.Named {
	if it.computed {
		return expr.Named{Column: it.out.Column, Expr: it.out.Column}
	}
	return expr.Named{Column: it.out.Column, Expr: it.Expr}
}

// maxProjections is how many levels of aliases get a projection each, which is the form that most rules know.
const maxProjections = 16

// compute makes the plan output the items, and first the aliases that they name.
func (l *selection) compute(items []*item) {
	var levels [][]*item
	depth := map[*item]int{}
	var place func(*item) int
	place = func(it *item) int {
		if d, ok := depth[it]; ok || it.computed {
			return d
		}
		level := 0
		for _, used := range it.uses {
			level = max(level, place(used))
		}
		if level == len(levels) {
			levels = append(levels, nil)
		}
		levels[level], depth[it] = append(levels[level], it), level+1
		return level + 1
	}
	for _, it := range items {
		place(it)
	}
	var deep *logical.Extend
	for i, level := range levels {
		l.computeWindows(level)
		named := syntax.MapList(level, (*item).named)
		switch {
		case i < l.projections || slices.ContainsFunc(expr.Exprs(named), expr.Contains[*logical.Subquery]):
			l.spendOnNode(len(l.plan.Output()) + len(level))
			l.plan = extend(l.plan, named...)
		case l.plan == logical.Plan(deep):
			deep.Items = append(deep.Items, named...)
		default:
			l.spendOnNode(len(l.plan.Output()))
			deep = &logical.Extend{Input: l.plan, Items: named}
			l.plan = deep
		}
		for _, it := range level {
			it.computed = true
		}
	}
}

func (l *selection) computeWindows(items []*item) {
	for i, x := range l.planWindows(syntax.MapList(items, func(it *item) expr.Expr { return it.Expr })) {
		items[i].Expr = x
	}
}
