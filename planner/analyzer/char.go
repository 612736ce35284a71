package analyzer

import (
	"slices"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// pad adds spaces to a string that is shorter than length.
func (e *env) pad(x expr.Expr, length int) expr.Expr {
	n := expr.Int(int32(length))
	return expr.If(expr.NewCompare(expr.Lt, e.build("length", x), n), e.build("rpad", x, n), x)
}

// padChars pads the CHAR columns of a table, whose files another program may have written.
func (e *env) padChars(r *relation) {
	var padded []expr.Named
	for i, a := range r.columns {
		if a.declared.Kind() == types.KindChar {
			item := expr.Named{Column: a.Fresh(), Expr: e.pad(a.Column, a.declared.Length())}
			padded, r.columns[i].Column = append(padded, item), item.Column
		}
	}
	r.plan = extend(r.plan, padded...)
}

// padList pads the operands of a comparison or an IN to one length, if each is a
// CHAR column or a constant string, so that the padding of CHAR makes no difference.
func (e *env) padList(operands []value) []value {
	isChar := func(v value) bool { return v.declared.Kind() == types.KindChar }
	if !slices.ContainsFunc(operands, isChar) {
		return operands
	}
	lengths := make([]int, len(operands))
	for i, v := range operands {
		switch {
		case isChar(v):
			lengths[i] = v.declared.Length()
		case v.Type() == types.NullType:
		case v.Type().IsString() && expr.IsConstant(v.Expr):
			if text := e.evaluate(v.Expr); !text.IsNull(0) {
				lengths[i] = utf8.RuneCount(text.BytesAt(0))
			}
		default:
			return operands
		}
	}
	longest := slices.Max(lengths)
	for i, v := range operands {
		if lengths[i] < longest && v.Type() != types.NullType {
			operands[i].Expr = e.build("rpad", v.Expr, expr.Int(int32(longest)))
		}
	}
	return operands
}
