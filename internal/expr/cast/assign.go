package cast

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// AsMySQL converts a value for a column as MySQL does: like CAST, except that a fraction is rounded to an integer.
func AsMySQL(e expr.Expr, t types.DataType, s conf.Settings, pos types.Position) (_ expr.Expr, err error) {
	if from := e.Type(); t.IsIntegral() && from.IsNumeric() && !from.IsIntegral() {
		if e, err = InMode(e, types.DecimalType(types.MaxPrecision, 0), ANSI, s, pos); err != nil {
			return nil, err
		}
	}
	return InMode(e, t, ANSI, s, pos)
}

// Assign returns e as it is stored in the named column or variable of type t.
// Strings are checked against a CHAR's or VARCHAR's length and padded to a CHAR's;
// the result has STRING in their place. Struct fields are matched by position.
func Assign(e expr.Expr, t types.DataType, name string, s conf.Settings, pos types.Position) (expr.Expr, error) {
	from, mode, stored := e.Type(), ANSI, WithoutLengths(t)
	if from == t && t == stored {
		return e, nil
	}
	allowed := isAssignable(from, stored)
	switch conf.StoreAssignment.Get(s) {
	case "LEGACY":
		mode, allowed = Legacy, Can(from, stored, Legacy)
	case "STRICT":
		allowed = allowed && IsLossless(from, stored)
	}
	if !allowed {
		return nil, pos.Locate(types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
			"cannot store %s in %s, which is %s, without a CAST", from.SQL(), name, t.SQL()))
	}
	c, err := plan(from, t, mode, s)
	if err != nil {
		return nil, pos.Locate(err)
	}
	kernel := c.kernel
	c.key += " into " + t.String()
	c.kernel = func(out *vector.Vector, args []*vector.Vector) error {
		err := kernel(out, args)
		if failure, ok := errors.AsType[*types.Error](err); ok && failure.Class != tooLong && from.IsNumeric() {
			return types.Errorf("CAST_OVERFLOW_IN_TABLE_INSERT", "cannot store in %s: %s", name, failure.Message)
		}
		return err
	}
	return c.call(e, stored, mode, pos), nil
}

// isAssignable reports whether ANSI SQL stores a value of one type in a column of the other.
func isAssignable(from, to types.DataType) bool {
	switch {
	case from == to || from == types.NullType:
		return true
	case from.IsNested():
		return everyPart(from, to, func(a, b types.Field) bool { return isAssignable(a.Type, b.Type) })
	}
	return to.IsString() || from.Kind() == to.Kind() || from.IsNumeric() && to.IsNumeric() || IsDatetime(from) && IsDatetime(to)
}

const tooLong = "EXCEED_LIMIT_LENGTH"

// toBoundedString converts to CHAR or VARCHAR, dropping only spaces to make a value fit.
func toBoundedString(from, to types.DataType, mode Mode, s conf.Settings) (conversion, error) {
	c, err := plan(from, types.StringType, mode, s)
	kernel := c.kernel
	c.total, c.cheap = false, false
	c.kernel = func(out *vector.Vector, args []*vector.Vector) error {
		texts := vector.Make(types.StringType, out.Len)
		if err := kernel(texts, args); err != nil {
			return err
		}
		for i := range out.Len {
			text := texts.Str(i)
			switch excess := utf8.RuneCountInString(text) - to.Length(); {
			case texts.IsNull(i):
				out.SetNull(i)
			case excess > len(text)-len(strings.TrimRight(text, " ")):
				return types.Errorf(tooLong, "%.100q is too long for %s", text, to.SQL())
			case excess < 0 && to.Kind() == types.KindChar:
				out.SetStr(i, text+strings.Repeat(" ", -excess))
			default:
				out.SetStr(i, text[:len(text)-max(excess, 0)])
			}
		}
		return nil
	}
	return c, err
}
