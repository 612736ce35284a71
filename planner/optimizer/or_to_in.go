package optimizer

import "github.com/gosql-engine/gosql/internal/expr"

// orToIn turns equalities of one expression with literals into a set lookup.
//
//	a = 1 OR p OR a IN (2, 3)  =>  a IN (1, 2, 3) OR p
func orToIn(_ *optimizer, e expr.Expr) expr.Expr {
	or, ok := e.(*expr.Or)
	if !ok {
		return e
	}
	var (
		subjects expr.Numbering
		terms    []expr.Expr
		places   []int         // for each subject, its place in terms
		lists    [][]expr.Expr // and its literals
	)
	for _, term := range or.Args {
		subject, values := membership(term)
		if subject == nil {
			terms = append(terms, term)
		} else if i, isNew := subjects.Add(subject); isNew {
			places, lists = append(places, len(terms)), append(lists, append([]expr.Expr{subject}, values...))
			terms = append(terms, term)
		} else {
			lists[i] = append(lists[i], values...)
		}
	}
	if len(terms) == len(or.Args) {
		return e
	}
	for i, place := range places {
		terms[place] = &expr.In{Args: lists[i]}
	}
	return expr.AnyOf(terms...)
}

// membership returns x and the literals if e is x = literal or x IN (literals).
func membership(e expr.Expr) (subject expr.Expr, values []expr.Expr) {
	c, compares := e.(*expr.Compare)
	if _, in := e.(*expr.In); !in && (!compares || c.Op != expr.Eq) {
		return nil, nil
	}
	operands := e.Children()
	if !all(operands[1:], isLiteral) || expr.IsVolatile(operands[0]) {
		return nil, nil
	}
	return operands[0], operands[1:]
}
