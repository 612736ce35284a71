package analyzer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/temporal"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (e *env) literal(n *syntax.Literal) value {
	l := e.readLiteral(n)
	return value{Expr: l, text: e.literalText(l)}
}

func (e *env) interval(n *syntax.Interval) value {
	l := must(temporal.IntervalLiteral(n.Parts))
	return value{Expr: l, text: e.literalText(l)}
}

// readLiteral relies on the parser to have checked that a number fits its type.
func (e *env) readLiteral(n *syntax.Literal) *expr.Literal {
	integer := func(bits int) int64 { return must(strconv.ParseInt(n.Text, 10, bits)) }
	switch n.Kind {
	case syntax.NullLiteral:
		return expr.Null(types.NullType)
	case syntax.BooleanLiteral:
		return expr.Bool(n.Text == "true")
	case syntax.IntegerLiteral:
		i, err := strconv.ParseInt(n.Text, 10, 64)
		if err != nil {
			return decimalLiteral(n.Text)
		}
		if i == int64(int32(i)) {
			return expr.Int(int32(i))
		}
		return expr.Long(i)
	case syntax.ByteLiteral:
		return expr.Value(types.ByteType, int8(integer(8)))
	case syntax.ShortLiteral:
		return expr.Value(types.ShortType, int16(integer(16)))
	case syntax.LongLiteral:
		return expr.Long(integer(64))
	case syntax.FloatLiteral:
		return expr.Value(types.FloatType, float32(must(strconv.ParseFloat(n.Text, 32))))
	case syntax.DoubleLiteral:
		return expr.Value(types.DoubleType, must(strconv.ParseFloat(n.Text, 64)))
	case syntax.DecimalLiteral:
		return decimalLiteral(n.Text)
	case syntax.StringLiteral:
		return expr.Str(n.Text)
	case syntax.BinaryLiteral:
		return &expr.Literal{Value: vector.OfStrings(types.BinaryType, n.Text)}
	default:
		return must(temporal.Literal(e.q, n.Kind, n.Text))
	}
}

func decimalLiteral(text string) *expr.Literal {
	n, ok := decimal.Scan(text)
	scale := max(n.Scale(), 0)
	precision := max(n.Precision()+scale-n.Scale(), scale)
	if !ok || precision > types.MaxPrecision {
		fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "%s is no decimal of at most %d digits", text, types.MaxPrecision)
	}
	v := vector.Make(types.DecimalType(precision, scale), 1)
	unscaled, _ := n.Unscaled(scale)
	v.SetDecimal(0, unscaled)
	return &expr.Literal{Value: v}
}

// literalText returns how a literal prints in a column's name.
func (e *env) literalText(l *expr.Literal) string {
	switch v, t := l.Value, l.Type(); {
	case v.IsNull(0):
		return "NULL"
	case t.IsString():
		return string(v.BytesAt(0))
	case t.IsIntegral():
		return strconv.FormatInt(v.Int(0), 10)
	case t == types.BinaryType:
		return fmt.Sprintf("X'%X'", v.BytesAt(0))
	case cast.IsDecimal(t):
		return string(v.Decimal(0).AppendScientific(nil, t.Scale()))
	case cast.IsTemporal(t):
		return temporal.LiteralText(v, e.q.Settings)
	case t.IsNested():
		return e.sqlText(v, 0)
	default:
		return cast.Text(v, 0, cast.AsString, e.q.Settings)
	}
}

// sqlText returns row i of v as it is written in SQL, which is how a variable's value prints in a column's name.
func (e *env) sqlText(v *vector.Vector, i int) string {
	t := v.Type
	var parts []string
	switch {
	case v.IsNull(i) && t != types.NullType:
		return "CAST(NULL AS " + t.SQL() + ")"
	case t.IsString():
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(v.Str(i)) + "'"
	case cast.IsDecimal(t):
		return v.Decimal(i).Text(t.Scale()) + "BD"
	case t.Kind() == types.KindStruct:
		for k, kid := range v.Kids {
			parts = append(parts, "'"+t.Field(k).Name+"'", e.sqlText(kid, i))
		}
		return "NAMED_STRUCT(" + strings.Join(parts, ", ") + ")"
	case t.IsNested():
		for j, end := v.Range(i); j < end; j++ {
			for _, kid := range v.Kids {
				parts = append(parts, e.sqlText(kid, j))
			}
		}
		return strings.ToUpper(t.Kind().String()) + "(" + strings.Join(parts, ", ") + ")"
	}
	text := e.literalText(&expr.Literal{Value: v.Row(i)})
	if t == types.FloatType {
		return "CAST('" + text + "' AS FLOAT)"
	}
	return text + map[types.DataType]string{types.ByteType: "Y", types.ShortType: "S", types.LongType: "L", types.DoubleType: "D"}[t]
}
