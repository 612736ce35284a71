package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// join is a join of two streams. Each side keeps its rows by key. In a batch, one side after the other matches its new
// rows with those that the other keeps under the same keys, and then keeps them too. So each pair meets exactly once.
//
// All matching is by ordinary joins. The pairs are not held: they are made as the batch's result is read.
type join struct {
	kind    logical.JoinType
	columns []*expr.Column
	sides   [2]*joinSide // left and right
	// condition reads the columns that the sides keep.
	condition expr.Expr
}

func newJoin(s *site, n *logical.Join) (operator, error) {
	terms := splitCondition(n)
	j := &join{kind: n.Type, columns: n.Output()}
	for i, input := range n.Children() {
		eventTime, err := s.times.only(input.Output())
		if err != nil {
			return nil, err
		}
		j.sides[i] = newJoinSide(input.Output(), terms.keys(i), terms.filters[i])
		j.sides[i].eventTime = eventTime
	}
	left, right := j.sides[0], j.sides[1]
	left.isOuter = n.Type == logical.LeftOuter || n.Type == logical.FullOuter
	right.isOuter = n.Type == logical.RightOuter || n.Type == logical.FullOuter

	if err := j.findExpiries(s, terms); err != nil {
		return nil, err
	}
	if len(terms.equalities) == 0 {
		return nil, types.Errorf("_LEGACY_ERROR_TEMP_1181",
			"a join of two streams needs an equality between them in its condition, such as a.id = b.id")
	}
	var sameKeys []expr.Expr
	for i, equality := range terms.equalities {
		sameKeys = append(sameKeys, expr.NewCompare(equality.Op, left.items[i].Column, right.items[i].Column))
	}
	j.condition = expr.AllOf(append(sameKeys, terms.rest...)...)
	if n.Type != logical.Inner && expr.Contains[*logical.Subquery](j.condition) {
		// The jobs that find the pairs and the unmatched rows could see two versions of its table.
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"in a %s join of two streams, a condition on both streams cannot have a subquery", n.Type)
	}
	left.openStore(s, "left side of "+storedJoinTypes[n.Type]+" join")
	right.openStore(s, "right side of "+storedJoinTypes[n.Type]+" join")
	return j, nil
}

// storedJoinTypes has the names that checkpoints hold, which must not change with the wording of plans.
var storedJoinTypes = map[logical.JoinType]string{
	logical.Inner: "inner", logical.Semi: "semi",
	logical.LeftOuter: "left outer", logical.RightOuter: "right outer", logical.FullOuter: "full outer",
}

// joinTerms is the conjuncts of a join's condition, by the sides that they read.
type joinTerms struct {
	equalities []*expr.Compare // each with the left side's operand first
	filters    [2][]expr.Expr  // on one side alone
	rest       []expr.Expr
}

func splitCondition(n *logical.Join) (terms joinTerms) {
	sides := [2]expr.Set{expr.SetOf(n.Left.Output()), expr.SetOf(n.Right.Output())}
	readsOnly := func(e expr.Expr, side int) bool { return expr.Free(e).Within(sides[side]) }
	for _, term := range expr.Conjuncts(n.Condition) {
		c, isEquality := term.(*expr.Compare)
		isEquality = isEquality && (c.Op == expr.Eq || c.Op == expr.Same)
		switch {
		case readsOnly(term, 0) || readsOnly(term, 1):
			for side := range sides {
				if readsOnly(term, side) { // A constant is a filter of both.
					terms.filters[side] = append(terms.filters[side], term)
				}
			}
		case isEquality && readsOnly(c.Left, 0) && readsOnly(c.Right, 1):
			terms.equalities = append(terms.equalities, c)
		case isEquality && readsOnly(c.Left, 1) && readsOnly(c.Right, 0):
			terms.equalities = append(terms.equalities, expr.NewCompare(c.Op, c.Right, c.Left))
		default:
			terms.rest = append(terms.rest, term)
		}
	}
	return terms
}

// joinKey is one side's operand of an equality.
type joinKey struct {
	expr.Expr
	isNullSafe bool
}

func (t joinTerms) keys(side int) (keys []joinKey) {
	for _, c := range t.equalities {
		keys = append(keys, joinKey{c.Children()[side], c.Op == expr.Same})
	}
	return keys
}

func (j *join) name() string { return "symmetricHashJoin" }

func (j *join) evicts() bool { return j.sides[0].expiry != nil || j.sides[1].expiry != nil }

// outputWatermark stays behind the rows that are still kept, as those may yet be output.
func (j *join) outputWatermark(input int64) int64 {
	output := input
	for _, side := range j.sides {
		if side.expiry != nil && side.eventTime != nil {
			output = min(output, side.expiry.upTo(input))
		}
	}
	return output
}

func (j *join) advance(s *step, inputs []logical.Plan) (logical.Plan, error) {
	// The side whose matches count goes second, so that a row which is matched in its own batch is stored only once.
	first := 0
	if j.kind == logical.LeftOuter || j.kind == logical.Semi {
		first = 1
	}
	var output joinOutput
	for _, i := range []int{first, 1 - first} {
		if err := j.take(s, j.sides[i], j.sides[1-i], inputs[i], &output); err != nil {
			return nil, err
		}
	}
	for _, side := range j.sides {
		unmatched, err := side.expire(s)
		if err != nil {
			return nil, err
		}
		output.add(unmatched)
	}
	return output.as(j.columns), nil
}

// take matches the new rows of a side with those that the other keeps, and stores them.
func (j *join) take(s *step, side, other *joinSide, input logical.Plan, output *joinOutput) error {
	rows, hopeless, err := side.read(s, input)
	if err != nil || isEmpty(rows) {
		return err
	}
	if side.isOuter {
		output.add(hopeless)
	}
	found, err := other.find(s, side.keysOf(rows))
	if err != nil {
		return err
	}
	if isEmpty(found) {
		return side.add(s, rows, expr.Bool(false))
	}
	if j.kind == logical.Semi {
		return j.takeSemi(s, side, rows, found, output)
	}
	output.add(&logical.Join{Type: logical.Inner, Left: rows, Right: found, Condition: j.condition})
	if other.isOuter {
		if err := other.markMatched(s, j.matching(other.unmatchedOf(found), rows)); err != nil {
			return err
		}
	}
	if !side.isOuter {
		return side.add(s, rows, expr.Bool(false))
	}
	marked := j.marking(rows, found)
	return side.add(s, marked, marked.Mark)
}

// takeSemi is the rest of take for a semi join, which outputs a left row at its first match, and keeps it no longer.
func (j *join) takeSemi(s *step, side *joinSide, rows, found logical.Plan, output *joinOutput) error {
	left := j.sides[0]
	if side != left {
		matched, err := left.remove(s, j.matching(found, rows))
		if err != nil {
			return err
		}
		output.add(matched)
		return side.add(s, rows, expr.Bool(false))
	}
	marking := j.marking(rows, found)
	marked, err := s.materialize(marking)
	if err != nil {
		return err
	}
	output.add(&logical.Filter{Input: marked, Condition: marking.Mark})
	return left.add(s, &logical.Filter{Input: marked, Condition: &expr.Not{Arg: marking.Mark}}, expr.Bool(false))
}

// matching returns those of some rows that match one of the others.
func (j *join) matching(rows, others logical.Plan) logical.Plan {
	return &logical.Join{Type: logical.Semi, Left: rows, Right: others, Condition: j.condition}
}

// marking returns rows with a mark that says whether each matches one of the others.
func (j *join) marking(rows, others logical.Plan) *logical.Join {
	mark := expr.NewColumn("matches", types.BooleanType, false)
	return &logical.Join{Type: logical.Mark, Left: rows, Right: others, Condition: j.condition, Mark: mark}
}

// joinOutput is the parts of a batch's output. Each has the columns of one side or of both.
type joinOutput []logical.Plan

func (o *joinOutput) add(part logical.Plan) {
	if !isEmpty(part) {
		*o = append(*o, part)
	}
}

// as returns the rows of all the parts, with NULL in the columns that a part lacks.
func (o joinOutput) as(columns []*expr.Column) logical.Plan {
	union := &logical.Union{Columns: withoutRepeats(columns)}
	if len(o) == 0 {
		return withColumns(&logical.Values{Columns: union.Columns}, columns)
	}
	for _, part := range o {
		padded, own := &logical.Project{Input: part}, part.Output()
		for _, c := range union.Columns {
			var value expr.Expr = expr.Null(c.T)
			if i := slices.IndexFunc(own, func(other *expr.Column) bool { return other.ID == c.ID }); i >= 0 {
				value = own[i]
			}
			padded.Items = append(padded.Items, expr.As(value, c.Name))
		}
		union.Inputs = append(union.Inputs, logical.Reuse(padded))
	}
	return withColumns(union, columns)
}

func withoutRepeats(columns []*expr.Column) (distinct []*expr.Column) {
	seen := expr.Set{}
	for _, c := range columns {
		if !seen.Has(c.ID) {
			seen.Add(c.ID)
			distinct = append(distinct, c)
		}
	}
	return distinct
}
