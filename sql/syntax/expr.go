package syntax

import "github.com/gosql-engine/gosql/types"

// LiteralKind says how to read a [Literal]'s text.
type LiteralKind uint8

// The kinds of literal. The text of a number includes a leading minus sign and
// leaves out the suffix; the parser has checked that it fits its type.
const (
	NullLiteral         LiteralKind = iota // no text
	BooleanLiteral                         // "true" or "false"
	IntegerLiteral                         // 1: int, else bigint, else decimal, whichever first holds it
	ByteLiteral                            // 1Y
	ShortLiteral                           // 1S
	LongLiteral                            // 1L
	FloatLiteral                           // 1F
	DoubleLiteral                          // 1D, 1e3
	DecimalLiteral                         // 1.5, .5, 1., 1BD, 1e3BD
	StringLiteral                          // the value, with escapes undone and neighbours joined
	BinaryLiteral                          // X'1F': the bytes themselves
	DateLiteral                            // DATE 'text'
	TimeLiteral                            // TIME 'text'
	TimestampLiteral                       // TIMESTAMP 'text'
	TimestampLTZLiteral                    // TIMESTAMP_LTZ 'text'
	TimestampNTZLiteral                    // TIMESTAMP_NTZ 'text'
	IntervalLiteral                        // INTERVAL '1 day 2 hours', with the units inside the string
)

// Literal is a constant. The analyzer evaluates the text of the datetime kinds.
type Literal struct {
	At
	Kind LiteralKind
	Text string
}

// Interval is an interval literal with its units outside the string: INTERVAL
// 1 DAY '2' HOURS has two parts, and INTERVAL '1-2' YEAR TO MONTH one, with To set.
type Interval struct {
	At
	Parts []IntervalPart
}

// IntervalPart is one value and unit of an [Interval].
type IntervalPart struct {
	// Value is the number, or the string's content. A sign written before it is folded in.
	Value string
	// Unit is singular and lower case: year, month, week, day, hour, minute,
	// second, millisecond, microsecond or nanosecond.
	Unit string
	// To is the unit after TO, or empty. The parser has checked the pair.
	To string
}

// Name is a column, variable or lambda parameter, with any qualifiers and
// struct fields: a.b.c. CURRENT_DATE, CURRENT_TIME, CURRENT_TIMESTAMP,
// CURRENT_USER, USER, SESSION_USER and DEFAULT are Names too, since a column wins.
type Name struct {
	At
	Parts []string
}

// Star is *, t.* or s.* EXCEPT (a, b.c).
type Star struct {
	At
	Qualifier []string
	Except    [][]string
	// Pattern, if set, keeps only the columns whose whole names match this Java regular expression.
	Pattern string
}

// Named gives a result column a name: expr AS name, or for a generator expr AS (a, b).
type Named struct {
	At
	Expr  Expr
	Names []string
}

// Call applies a function. Special syntax becomes these plain calls, with lower-case names:
//
//	EXTRACT(YEAR FROM x)                 extract('YEAR', x), the field as written
//	SUBSTRING(s FROM p [FOR n])          substring(s, p [, n]); so does SUBSTR with FROM
//	POSITION(sub IN s)                   locate(sub, s)
//	OVERLAY(s PLACING r FROM p [FOR n])  overlay(s, r, p [, n])
//	TRIM([BOTH] [chars] FROM s)          trim([chars,] s)
//	TRIM(LEADING [chars] FROM s)         ltrim([chars,] s)
//	TRIM(TRAILING [chars] FROM s)        rtrim([chars,] s)
//	TIMESTAMPADD(DAY, n, t)              timestampadd('DAY', n, t), the unit as written;
//	                                     so do DATEADD and DATE_ADD with a unit
//	TIMESTAMPDIFF(DAY, a, b)             timestampdiff('DAY', a, b); so do DATEDIFF,
//	                                     DATE_DIFF and TIMEDIFF with a unit
//	FIRST(x IGNORE NULLS)                first(x) with Nulls set; so do LAST and ANY_VALUE
//	STRUCT(a, b AS c), (a, b AS c)       struct(a, b AS c), where an argument may be a *Named
//
// COUNT(*) keeps its *Star, and COUNT() has no arguments.
type Call struct {
	At
	Name        ObjectName
	Args        []Expr // each *NamedArg stays where it was written
	Row         bool   // a struct written (a, b), without the word STRUCT
	Distinct    bool
	Nulls       NullTreatment
	WithinGroup []SortKey
	Filter      Expr
	Over        *Window
	Function    Payload // if set, a Go function that is called instead of any with this Name
}

// NullTreatment is a call's IGNORE NULLS or RESPECT NULLS.
type NullTreatment uint8

// The treatments of nulls.
const (
	NullsUnspecified NullTreatment = iota
	IgnoreNulls
	RespectNulls
)

// NamedArg is name => value, as an argument of a [Call] or [TableFunction].
type NamedArg struct {
	At
	Name  string
	Value Expr
}

// TableArg is TABLE(query) or TABLE name, as an argument of a function.
type TableArg struct {
	At
	Query           Relation
	SinglePartition bool
	PartitionBy     []Expr
	OrderBy         []SortKey
}

// Window is what follows OVER: either Ref, the name of a window that an
// enclosing [WithWindows] defines, or the other fields.
type Window struct {
	At
	Ref         string
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       *Frame
}

// Frame is ROWS or RANGE BETWEEN Start AND End.
type Frame struct {
	Range      bool
	Start, End Bound
}

// Bound is one end of a [Frame].
type Bound struct {
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}

// BoundKind tells the ends of a frame apart.
type BoundKind uint8

// The kinds of bound, in the order of the rows.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// SortKey is an item of ORDER BY.
type SortKey struct {
	Expr       Expr
	Descending bool
	Nulls      NullOrder
}

// NullOrder is a sort key's NULLS FIRST or NULLS LAST.
type NullOrder uint8

// The places of nulls. By default they come first when ascending and last when descending.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// NullsComeFirst applies the default to k.Nulls.
func (k SortKey) NullsComeFirst() bool {
	return k.Nulls == NullsFirst || k.Nulls == NullsDefault && !k.Descending
}

// Op is a unary or binary operator, spelled as in SQL.
type Op string

// The operators of a [Unary].
const (
	Not        Op = "NOT"
	Negate     Op = "negative"
	Positive   Op = "positive"
	BitNot     Op = "~"
	IsNull     Op = "IS NULL"
	IsNotNull  Op = "IS NOT NULL"
	IsTrue     Op = "IS TRUE"
	IsNotTrue  Op = "IS NOT TRUE"
	IsFalse    Op = "IS FALSE"
	IsNotFalse Op = "IS NOT FALSE"
	IsUnknown  Op = "IS UNKNOWN"
	// IsNotUnknown, like IsUnknown, differs from the test for NULL in needing a boolean.
	IsNotUnknown Op = "IS NOT UNKNOWN"
)

// The operators of a [Binary]. As in Spark, a <> b is NOT (a = b), a IS
// DISTINCT FROM b is NOT (a <=> b), and NOT IN, NOT LIKE and NOT BETWEEN are a
// NOT around the plain form.
const (
	Add                Op = "+"
	Subtract           Op = "-"
	Multiply           Op = "*"
	Divide             Op = "/"
	Remainder          Op = "%"
	IntDivide          Op = "div"
	Concat             Op = "||"
	BitAnd             Op = "&"
	BitOr              Op = "|"
	BitXor             Op = "^"
	ShiftLeft          Op = "<<"
	ShiftRight         Op = ">>"
	ShiftRightUnsigned Op = ">>>"
	Equal              Op = "="
	NullSafeEqual      Op = "<=>"
	Less               Op = "<"
	LessOrEqual        Op = "<="
	Greater            Op = ">"
	GreaterOrEqual     Op = ">="
)

// Unary applies an operator to one operand.
type Unary struct {
	At
	Op      Op
	Operand Expr
}

// Binary applies an operator to two operands.
type Binary struct {
	At
	Op          Op
	Left, Right Expr
}

// And is a AND b AND c, flat however long.
type And struct {
	At
	Operands []Expr
}

// Or is a OR b OR c, flat however long.
type Or struct {
	At
	Operands []Expr
}

// Cast is CAST(x AS t), x::t or TRY_CAST(x AS t).
type Cast struct {
	At
	Expr Expr
	Type types.DataType
	Try  bool
}

// Case is CASE [Operand] WHEN ... THEN ... [ELSE ...] END.
type Case struct {
	At
	Operand Expr // may be nil
	Whens   []When
	Else    Expr // may be nil
}

// When is a branch of a [Case].
type When struct {
	Condition, Result Expr
}

// In is x IN (a, b).
type In struct {
	At
	Expr Expr
	List []Expr
}

// Between is x BETWEEN Low AND High.
type Between struct {
	At
	Expr, Low, High Expr
}

// LikeKind tells the pattern operators apart.
type LikeKind uint8

// The pattern operators. REGEXP is RLIKE.
const (
	PlainLike LikeKind = iota
	ILike
	RLike
)

// Like is x LIKE pattern [ESCAPE 'c'].
type Like struct {
	At
	Kind          LikeKind
	Expr, Pattern Expr
	Escape        string // one character, or empty for the default
}

// LikeList is x [NOT] LIKE ANY|SOME|ALL (patterns), where NOT applies to each pattern.
type LikeList struct {
	At
	Kind     LikeKind
	Not, All bool
	Expr     Expr
	Patterns []Expr
}

// Subquery is a query used as a value.
type Subquery struct {
	At
	Query Relation
}

// Exists is EXISTS (query).
type Exists struct {
	At
	Query Relation
}

// InSubquery is x IN (query), or with several Values (x, y) IN (query).
type InSubquery struct {
	At
	Values []Expr
	Query  Relation
}

// Lambda is (x, y) -> body.
type Lambda struct {
	At
	Params []string
	Body   Expr
}

// Subscript is x[index].
type Subscript struct {
	At
	Expr, Index Expr
}

// Field is x.name, where x is not a [Name].
type Field struct {
	At
	Expr Expr
	Name string
}

// Path reads inside a variant: x:a.b[0].
type Path struct {
	At
	Expr Expr
	Path string // as variant_get takes it: $.a.b[0]
	Name string // the result column's name: the last field of the path, or empty if it has none
}

// Param is a parameter marker: :name, or ? when Name is empty.
type Param struct {
	At
	Name  string
	Index int // of a ?, from 0, in the order of the text
}

// Identifier is IDENTIFIER(expr) in the place of a [Name]. The parser expands
// plain string literals itself.
type Identifier struct {
	At
	Expr Expr
}

// Collate is x COLLATE name.
type Collate struct {
	At
	Expr      Expr
	Collation string
}

// Opaque is an expression that SQL cannot spell, such as a Go value, a Go
// function applied to Args, or a column of one particular DataFrame.
type Opaque struct {
	At
	Payload Payload
	Args    []Expr
}

func (*Literal) expr()    {}
func (*Interval) expr()   {}
func (*Name) expr()       {}
func (*Star) expr()       {}
func (*Named) expr()      {}
func (*Call) expr()       {}
func (*NamedArg) expr()   {}
func (*TableArg) expr()   {}
func (*Unary) expr()      {}
func (*Binary) expr()     {}
func (*And) expr()        {}
func (*Or) expr()         {}
func (*Cast) expr()       {}
func (*Case) expr()       {}
func (*In) expr()         {}
func (*Between) expr()    {}
func (*Like) expr()       {}
func (*LikeList) expr()   {}
func (*Subquery) expr()   {}
func (*Exists) expr()     {}
func (*InSubquery) expr() {}
func (*Lambda) expr()     {}
func (*Subscript) expr()  {}
func (*Field) expr()      {}
func (*Path) expr()       {}
func (*Param) expr()      {}
func (*Identifier) expr() {}
func (*Collate) expr()    {}
func (*Opaque) expr()     {}
