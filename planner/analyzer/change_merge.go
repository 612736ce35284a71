package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	rowedit "github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const invalidMergeCondition = "INVALID_MERGE_CONDITION."

var (
	onClause   = &clause{name: "the ON of a MERGE", aggregateClass: invalidMergeCondition + "AGGREGATE", predicates: true}
	whenClause = &clause{
		name: "the condition of a WHEN clause", aggregateClass: invalidMergeCondition + "AGGREGATE", subqueries: true, predicates: true,
	}
)

// merge joins the target with the source once, and finds the clause that each row of the join takes.
func (c *change) merge(n *syntax.Merge) *Changes {
	source := c.relation(n.Source).padded(true)
	both := sideBySide(c.rows, source)
	on := c.scope(both, onClause)
	on.sides = []*relation{c.rows, source}
	condition := on.mergeCondition(n.On, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
	c.Condition = condition.text
	if c.evolves = n.Evolve || c.target.Evolves; c.evolves {
		c.evolve(source, slices.Concat(n.Matched, n.NotMatched))
	}
	c.addClauses(Matched, n.Matched, both, source)
	c.addClauses(NotMatched, n.NotMatched, source, source)
	c.addClauses(NotMatchedBySource, n.NotMatchedBySource, c.rows, nil)

	// As in Delta Lake, several matches of a row are an error even if none of them takes a clause, unless the statement
	// only inserts, or deletes whatever matches.
	onlyInserts := len(n.Matched)+len(n.NotMatchedBySource) == 0
	c.MayRepeat = len(n.Matched) == 1 && n.Matched[0].Condition == nil && n.Matched[0].Action == syntax.MergeDelete
	if onlyInserts {
		c.Input = &logical.Join{Type: logical.Anti, Left: source.plan, Right: c.rows.plan, Condition: condition.Expr}
		c.Part, c.Position, c.Old = expr.Null(c.Part.Type()), expr.Null(c.Position.Type()), nil
		c.number(pinned(c.choice(NotMatched, expr.Bool(true))))
	} else {
		if len(n.Matched) == 0 || n.Matched[len(n.Matched)-1].Condition != nil {
			c.skipPartitions(n)
			c.Clauses = append(c.Clauses, Clause{Action: rowedit.Spare, When: Matched})
		}
		c.number(c.pair(n, source, condition.Expr))
	}
	c.chooseValues()
	return &c.Changes
}

// mergeCondition analyzes a condition, which is an error of the class if it is not boolean.
func (s *scope) mergeCondition(n syntax.Expr, class string) value {
	v := s.scalar(n)
	switch {
	case v.Type() != types.BooleanType:
		failAt(n, class, "%s must be BOOLEAN, and %s is %s", s.clause.name, v.text, v.Type().SQL())
	case expr.IsVolatile(v.Expr):
		failAt(n, invalidMergeCondition+"NON_DETERMINISTIC", "%s must be deterministic, and %s is not", s.clause.name, v.text)
	}
	return v
}

// addClauses analyzes the clauses of one kind, which see the columns of a relation.
func (c *change) addClauses(when Match, list []syntax.MergeClause, seen, source *relation) {
	for i := range list {
		n := &list[i]
		before, values := c.enter(n), c.scope(seen, assignmentClause)
		var clause Clause
		switch {
		case n.Action == syntax.MergeDelete:
			clause.Action = rowedit.Delete
		case n.Star:
			clause = c.fromSource(source, n.Action == syntax.MergeInsert)
		case n.Action == syntax.MergeInsert:
			clause = c.insert(values, n.Set)
		default:
			clause = c.update(values, n.Set)
		}
		if clause.When = when; n.Condition != nil {
			v := c.scope(seen, whenClause).mergeCondition(n.Condition, mismatch+"UNEXPECTED_INPUT_TYPE")
			clause.test, clause.Condition = v.Expr, v.text
		}
		c.Clauses, c.at = append(c.Clauses, clause), before
	}
}

// skipPartitions leaves out the partitions in which no row can take a clause, if all clauses are for matched rows.
// Delta Lake does not look for several matches there either.
func (c *change) skipPartitions(n *syntax.Merge) {
	if len(n.NotMatched)+len(n.NotMatchedBySource) > 0 {
		return
	}
	keys := expr.Set{}
	for _, column := range c.target.Table.Keys() {
		keys.Add(c.rows.columns[column].ID)
	}
	var wanted []expr.Expr
	for _, clause := range c.Clauses {
		terms := slices.DeleteFunc(slices.Clone(expr.Conjuncts(clause.test)), func(term expr.Expr) bool {
			return !expr.Free(term).Within(keys) || expr.CanFail(term) || expr.Contains[*logical.Subquery](term)
		})
		if len(terms) == 0 {
			return
		}
		wanted = append(wanted, expr.AllOf(terms...))
	}
	c.rows = c.rows.over(&logical.Filter{Input: c.rows.plan, Condition: expr.AnyOf(wanted...)})
}

// pair sets Input to the join that keeps the rows which some clause is for, and returns the clause that each takes.
func (c *change) pair(n *syntax.Merge, source *relation, on expr.Expr) expr.Expr {
	join := &logical.Join{Type: logical.Inner, Left: c.rows.plan, Right: source.plan, Condition: on}
	var partners [NotMatchedBySource + 1]expr.Expr // each is NULL in the rows of its kind
	if len(n.NotMatched) > 0 {
		join.Type, partners[NotMatched] = logical.RightOuter, c.Part
	}
	if len(n.NotMatchedBySource) > 0 {
		inSource := expr.As(expr.Bool(true), "in_source")
		join.Right, partners[NotMatchedBySource] = extend(join.Right, inSource), inSource.Column.OrNull()
		if join.Type = logical.LeftOuter; len(n.NotMatched) > 0 {
			join.Type = logical.FullOuter
		}
	}
	if source.broadcast {
		join.Broadcast = logical.Right
	}
	c.Input = join
	var cases []expr.Expr
	var isMatched expr.Expr = expr.Bool(true)
	for when, partner := range partners {
		if partner != nil {
			isAlone := &expr.IsNull{Arg: partner}
			cases = append(cases, isAlone, c.choice(Match(when), isAlone))
			isMatched = expr.AllOf(isMatched, expr.IsNotNull(partner))
		}
	}
	return caseOf(cases, c.choice(Matched, isMatched))
}

// choice returns the number of the first clause of a kind whose condition a row meets, or NULL.
// It is for the rows for which applies is true.
func (c *change) choice(when Match, applies expr.Expr) expr.Expr {
	var cases []expr.Expr
	none := expr.Null(types.IntegerType)
	for i, clause := range c.Clauses {
		test, number := clause.test, expr.Int(int32(i))
		switch {
		case clause.When != when:
			continue
		case test == nil:
			return caseOf(cases, number)
		case expr.Contains[*logical.Subquery](test):
			earlier := c.compute(expr.If(applies, caseOf(cases, none), none))
			cases = []expr.Expr{expr.IsNotNull(earlier), earlier}
			test = guardSubqueries(test, expr.AllOf(applies, &expr.IsNull{Arg: earlier}))
		}
		cases = append(cases, test, number)
	}
	return caseOf(cases, none)
}

// pinned keeps the choice of a clause above the join if it can fail. The optimizer would try it on the matched rows too.
func pinned(choice expr.Expr) expr.Expr {
	if !expr.CanFail(choice) {
		return choice
	}
	fn := &expr.Function{Name: "pinned", Volatile: true, Strict: true, Cheap: true, Total: true}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		copy(vector.Values[int32](out), vector.Values[int32](args[0]))
		return nil
	})
	return expr.NewCall(fn, choice.Type(), choice)
}

// compute adds to Input a column with the number of a clause.
func (c *change) compute(number expr.Expr) *expr.Column {
	item := expr.As(number, "clause")
	c.Input = extend(c.Input, item)
	c.spendOnNode(len(c.Input.Output()))
	return item.Column
}

// number adds to Input the clause that each row takes, and drops the rows that take none.
func (c *change) number(choice expr.Expr) {
	if c.Clause = c.compute(choice); choice.Nullable() {
		c.Input = &logical.Filter{Input: c.Input, Condition: expr.IsNotNull(c.Clause)}
	}
}
