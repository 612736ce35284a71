package dataframe

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Column is an expression. Get one from package functions or from [DataFrame.Col].
// Each operand of its methods is a Column, or a Go value, which is a literal.
type Column dsl.Column

func newColumn(build func(*dsl.Builder) syntax.Expr) Column { return Column(dsl.New(build)) }

func (c Column) expr(b *dsl.Builder) syntax.Expr { return b.Expr(dsl.Column(c)) }

func (c Column) unary(op syntax.Op) Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.Unary{Op: op, Operand: c.expr(b)} })
}

// with returns an operator on c and one more operand.
func (c Column) with(other any, node func(left, right syntax.Expr) syntax.Expr) Column {
	operand := dsl.Operand(other)
	return newColumn(func(b *dsl.Builder) syntax.Expr { return node(c.expr(b), b.Expr(operand)) })
}

func (c Column) binary(op syntax.Op, other any) Column {
	return c.with(other, func(left, right syntax.Expr) syntax.Expr { return &syntax.Binary{Op: op, Left: left, Right: right} })
}

func (c Column) call(name string, others ...any) Column {
	args := []dsl.Column{dsl.Column(c)}
	for _, other := range others {
		args = append(args, dsl.Operand(other))
	}
	return Column(dsl.Call(name, args...))
}

// As names the column. A generator that gives several columns takes a name for each.
func (c Column) As(name string, more ...string) Column {
	names := slices.Concat([]string{name}, more)
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.Named{Expr: unnamed(c.expr(b)), Names: names} })
}

// Transform returns fn(c), so that your own steps fit into a chain.
func (c Column) Transform(fn func(Column) Column) Column { return fn(c) }

// Alias is [Column.As].
func (c Column) Alias(name string, more ...string) Column { return c.As(name, more...) }

// Eq is c = other.
func (c Column) Eq(other any) Column { return c.binary(syntax.Equal, other) }

// Ne is c <> other.
func (c Column) Ne(other any) Column { return c.Eq(other).Not() }

// EqNullSafe is c <=> other, in which NULL equals NULL.
func (c Column) EqNullSafe(other any) Column { return c.binary(syntax.NullSafeEqual, other) }

// Lt is c < other.
func (c Column) Lt(other any) Column { return c.binary(syntax.Less, other) }

// Le is c <= other.
func (c Column) Le(other any) Column { return c.binary(syntax.LessOrEqual, other) }

// Gt is c > other.
func (c Column) Gt(other any) Column { return c.binary(syntax.Greater, other) }

// Ge is c >= other.
func (c Column) Ge(other any) Column { return c.binary(syntax.GreaterOrEqual, other) }

// Between is low <= c AND c <= high.
func (c Column) Between(low, high any) Column { return c.Ge(low).And(c.Le(high)) }

// IsIn is c IN (values). A slice stands for its elements, and a lone DataFrame for
// its rows; if that has several columns, c is a struct of as many.
func (c Column) IsIn(values ...any) Column {
	if len(values) == 1 {
		if rows, ok := values[0].(DataFrame); ok {
			return newColumn(func(b *dsl.Builder) syntax.Expr {
				n := &syntax.InSubquery{Values: []syntax.Expr{c.expr(b)}, Query: b.Input(rows.frame())}
				if tuple, ok := n.Values[0].(*syntax.Call); ok && tuple.Name.String() == "struct" {
					n.Values = tuple.Args
				}
				return n
			})
		}
	}
	list := dsl.Operands(values)
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.In{Expr: c.expr(b), List: b.Exprs(list)} })
}

// IsNull is c IS NULL.
func (c Column) IsNull() Column { return c.unary(syntax.IsNull) }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column { return c.unary(syntax.IsNotNull) }

// IsNaN tests whether c is the floating value NaN.
func (c Column) IsNaN() Column { return c.call("isnan") }

// And is c AND other.
func (c Column) And(other any) Column {
	return c.with(other, func(left, right syntax.Expr) syntax.Expr {
		if chain, ok := left.(*syntax.And); ok {
			return &syntax.And{Operands: append(chain.Operands, right)}
		}
		return &syntax.And{Operands: []syntax.Expr{left, right}}
	})
}

// Or is c OR other.
func (c Column) Or(other any) Column {
	return c.with(other, func(left, right syntax.Expr) syntax.Expr {
		if chain, ok := left.(*syntax.Or); ok {
			return &syntax.Or{Operands: append(chain.Operands, right)}
		}
		return &syntax.Or{Operands: []syntax.Expr{left, right}}
	})
}

// Not is NOT c.
func (c Column) Not() Column { return c.unary(syntax.Not) }

// Add is c + other.
func (c Column) Add(other any) Column { return c.binary(syntax.Add, other) }

// Sub is c - other.
func (c Column) Sub(other any) Column { return c.binary(syntax.Subtract, other) }

// Mul is c * other.
func (c Column) Mul(other any) Column { return c.binary(syntax.Multiply, other) }

// Div is c / other, which gives a fraction even for integers.
func (c Column) Div(other any) Column { return c.binary(syntax.Divide, other) }

// Mod is c % other.
func (c Column) Mod(other any) Column { return c.binary(syntax.Remainder, other) }

// Neg is -c.
func (c Column) Neg() Column { return c.call("negative") }

// BitwiseAnd is c & other.
func (c Column) BitwiseAnd(other any) Column { return c.binary(syntax.BitAnd, other) }

// BitwiseOr is c | other.
func (c Column) BitwiseOr(other any) Column { return c.binary(syntax.BitOr, other) }

// BitwiseXor is c ^ other.
func (c Column) BitwiseXor(other any) Column { return c.binary(syntax.BitXor, other) }

func (c Column) like(kind syntax.LikeKind, pattern any) Column {
	return c.with(pattern, func(left, right syntax.Expr) syntax.Expr { return &syntax.Like{Kind: kind, Expr: left, Pattern: right} })
}

// Like is c LIKE pattern.
func (c Column) Like(pattern any) Column { return c.like(syntax.PlainLike, pattern) }

// ILike is Like in any letter case.
func (c Column) ILike(pattern any) Column { return c.like(syntax.ILike, pattern) }

// RLike tests for a match of a regular expression in Java's dialect.
func (c Column) RLike(pattern any) Column { return c.like(syntax.RLike, pattern) }

// Contains tests whether the string c has other in it.
func (c Column) Contains(other any) Column { return c.call("contains", other) }

// StartsWith tests whether the string c starts with prefix.
func (c Column) StartsWith(prefix any) Column { return c.call("startswith", prefix) }

// EndsWith tests whether the string c ends with suffix.
func (c Column) EndsWith(suffix any) Column { return c.call("endswith", suffix) }

// Substr is length characters of the string c, from start, which counts from 1.
func (c Column) Substr(start, length any) Column { return c.call("substr", start, length) }

// GetItem is c[key]: an array's element, from 0, or a map's value.
func (c Column) GetItem(key any) Column {
	return c.with(key, func(left, right syntax.Expr) syntax.Expr { return &syntax.Subscript{Expr: left, Index: right} })
}

// GetField is a field of the struct c.
func (c Column) GetField(name string) Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr { return &syntax.Field{Expr: c.expr(b), Name: name} })
}

// Cast converts c to a type: a [types.DataType], or its name in SQL, such as "decimal(10,2)".
func (c Column) Cast(to any) Column { return c.cast(to, false) }

// TryCast is Cast that gives NULL for a value that does not convert.
func (c Column) TryCast(to any) Column { return c.cast(to, true) }

func (c Column) cast(to any, try bool) Column {
	return newColumn(func(b *dsl.Builder) syntax.Expr {
		n := &syntax.Cast{Expr: c.expr(b), Try: try}
		var err error
		switch to := to.(type) {
		case types.DataType:
			n.Type = to
		case string:
			n.Type, err = parser.DataType(to, b.Options)
		default:
			err = types.Errorf("INVALID_PARAMETER_VALUE", "Cast takes a types.DataType or its name, but got a %T", to)
		}
		b.Fail(err)
		return n
	})
}

func (c Column) ordered(descending bool, nulls syntax.NullOrder) Column {
	return Column(dsl.Column(c).Ordered(descending, nulls))
}

// Asc sorts by c, least first, after the NULLs.
func (c Column) Asc() Column { return c.ordered(false, syntax.NullsDefault) }

// AscNullsFirst is [Column.Asc].
func (c Column) AscNullsFirst() Column { return c.ordered(false, syntax.NullsFirst) }

// AscNullsLast sorts by c, least first, before the NULLs.
func (c Column) AscNullsLast() Column { return c.ordered(false, syntax.NullsLast) }

// Desc sorts by c, greatest first, before the NULLs.
func (c Column) Desc() Column { return c.ordered(true, syntax.NullsDefault) }

// DescNullsFirst sorts by c, greatest first, after the NULLs.
func (c Column) DescNullsFirst() Column { return c.ordered(true, syntax.NullsFirst) }

// DescNullsLast is [Column.Desc].
func (c Column) DescNullsLast() Column { return c.ordered(true, syntax.NullsLast) }
