package expr

import "github.com/gosql-engine/gosql/types"

type predicate struct{}

func (predicate) Type() types.DataType { return types.BooleanType }

// CompareOp is a comparison operator.
type CompareOp uint8

// The comparison operators.
const (
	Eq CompareOp = iota
	Ne
	Lt
	Le
	Gt
	Ge
	Same // <=>, which takes NULL as a value
)

// Flip returns the operator that means the same with the operands swapped.
func (op CompareOp) Flip() CompareOp { return [...]CompareOp{Eq, Ne, Gt, Ge, Lt, Le, Same}[op] }

// Negate returns the operator of NOT (a op b). Same has none.
func (op CompareOp) Negate() CompareOp { return [...]CompareOp{Ne, Eq, Ge, Gt, Le, Lt}[op] }

func (op CompareOp) String() string { return [...]string{"=", "<>", "<", "<=", ">", ">=", "<=>"}[op] }

// Compare orders two values of one type as vector.Compare does.
type Compare struct {
	predicate
	Op          CompareOp
	Left, Right Expr
}

// NewCompare returns left op right.
func NewCompare(op CompareOp, left, right Expr) *Compare {
	return &Compare{Op: op, Left: left, Right: right}
}

func (c *Compare) Nullable() bool                { return c.Op != Same && AnyNullable(c.Left, c.Right) }
func (c *Compare) Children() []Expr              { return []Expr{c.Left, c.Right} }
func (c *Compare) WithChildren(args []Expr) Expr { return NewCompare(c.Op, args[0], args[1]) }

// And is the conjunction of Args. Each is evaluated only on the rows that those before it leave open.
type And struct {
	predicate
	Args []Expr
}

func (a *And) Nullable() bool                { return AnyNullable(a.Args...) }
func (a *And) Children() []Expr              { return a.Args }
func (a *And) WithChildren(args []Expr) Expr { return AllOf(args...) }

// Or is the disjunction of Args. Each is evaluated only on the rows that those before it leave open.
type Or struct {
	predicate
	Args []Expr
}

func (o *Or) Nullable() bool                { return AnyNullable(o.Args...) }
func (o *Or) Children() []Expr              { return o.Args }
func (o *Or) WithChildren(args []Expr) Expr { return AnyOf(args...) }

// AllOf returns the flat conjunction of the terms that are not nil, or nil if there are none.
func AllOf(terms ...Expr) Expr {
	return connect(terms, Conjuncts, func(args []Expr) Expr { return &And{Args: args} })
}

// AnyOf returns the flat disjunction of the terms that are not nil, or nil if there are none.
func AnyOf(terms ...Expr) Expr {
	return connect(terms, Disjuncts, func(args []Expr) Expr { return &Or{Args: args} })
}

func connect(terms []Expr, split func(Expr) []Expr, join func([]Expr) Expr) Expr {
	var flat []Expr
	for _, term := range terms {
		flat = append(flat, split(term)...)
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return join(flat)
}

// Conjuncts undoes [AllOf]. The slice must not be written.
func Conjuncts(e Expr) []Expr { return terms[*And](e) }

// Disjuncts undoes [AnyOf]. The slice must not be written.
func Disjuncts(e Expr) []Expr { return terms[*Or](e) }

func terms[Connective Expr](e Expr) []Expr {
	if e == nil {
		return nil
	}
	if c, ok := e.(Connective); ok {
		args := c.Children()
		return args[:len(args):len(args)]
	}
	return []Expr{e}
}

// Not is NOT Arg.
type Not struct {
	predicate
	Arg Expr
}

func (n *Not) Nullable() bool                { return n.Arg.Nullable() }
func (n *Not) Children() []Expr              { return []Expr{n.Arg} }
func (n *Not) WithChildren(args []Expr) Expr { return &Not{Arg: args[0]} }

// IsNull is Arg IS NULL.
type IsNull struct {
	predicate
	Arg Expr
}

// IsNotNull returns e IS NOT NULL.
func IsNotNull(e Expr) Expr { return &Not{Arg: &IsNull{Arg: e}} }

func (n *IsNull) Nullable() bool                { return false }
func (n *IsNull) Children() []Expr              { return []Expr{n.Arg} }
func (n *IsNull) WithChildren(args []Expr) Expr { return &IsNull{Arg: args[0]} }

// In is Args[0] IN (Args[1], ...), all of one type. Literals in the list become a hash set.
type In struct {
	predicate
	Args []Expr
}

func (n *In) Nullable() bool                { return AnyNullable(n.Args...) }
func (n *In) Children() []Expr              { return n.Args }
func (n *In) WithChildren(args []Expr) Expr { return &In{Args: args} }
