package collection

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/types"
)

func checkOrdered(c *builtin.Call, t types.DataType) error {
	if !cast.IsOrderable(t) {
		return c.Mismatch("INVALID_ORDERING_TYPE", "values of type %s cannot be compared", t.SQL())
	}
	return nil
}

func checkKeyType(c *builtin.Call, t types.DataType) error {
	for part := range t.Walk() {
		if part.Kind() == types.KindMap || part.Kind() == types.KindVariant {
			return c.Mismatch("INVALID_MAP_KEY_TYPE", "a map's key cannot be or hold a map or a variant, but is %s", t.SQL())
		}
	}
	return nil
}

// require checks that the listed arguments are of the kind, with no cast, not even of NULL.
func require(c *builtin.Call, kind types.Kind, places ...int) error {
	for _, i := range places {
		if c.Type(i).Kind() != kind {
			return c.WrongType(i, "of type "+strings.ToUpper(kind.String()))
		}
	}
	return nil
}

// Spark widens the arguments of these functions by the same rules whether ANSI mode is on or off.
var withoutANSI, _ = conf.Settings{}.With(conf.ANSI.Name, "false")

// A widening gives the type that holds both a and b. None converts a string.
type widening func(a, b types.DataType) (types.DataType, bool)

func tightest(a, b types.DataType) (types.DataType, bool) { return cast.Tightest(a, b, withoutANSI) }

// wider is tightest, except that it may make a new decimal type.
func wider(a, b types.DataType) (types.DataType, bool) {
	return cast.CommonWithoutStrings([]types.DataType{a, b}, withoutANSI)
}

// allowingNulls returns t with NULL allowed in every part but the keys of maps.
func allowingNulls(t types.DataType) types.DataType {
	switch t.Kind() {
	case types.KindArray:
		return types.ArrayType(allowingNulls(t.Element()), true)
	case types.KindMap:
		return types.MapType(allowingNulls(t.Key()), allowingNulls(t.Value()), true)
	case types.KindStruct:
		fields := t.Fields()
		for i := range fields {
			fields[i].Type, fields[i].Nullable = allowingNulls(fields[i].Type), true
		}
		return types.StructType(fields...)
	default:
		return t
	}
}

// withFirstPart returns an array type with another element type, or a map type with another key type.
func withFirstPart(t, part types.DataType) types.DataType {
	if t.Kind() == types.KindMap {
		return types.MapType(part, t.Value(), t.ContainsNull())
	}
	return types.ArrayType(part, t.ContainsNull())
}

// matchElement gives one type to argument i and to the elements, or keys, of argument 0.
func matchElement(c *builtin.Call, i int, widen widening) error {
	part := c.Type(0).Field(0)
	common, ok := widen(part.Type, c.Type(i))
	if !ok {
		return c.Mismatch(strings.ToUpper(c.Type(0).Kind().String())+"_FUNCTION_DIFF_TYPES",
			"%s does not match the %s type of %s", c.Type(i).SQL(), part.Name, c.Type(0).SQL())
	}
	if err := c.CastArg(0, withFirstPart(c.Type(0), common)); err != nil {
		return err
	}
	return c.CastArg(i, common)
}
