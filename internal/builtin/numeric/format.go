package numeric

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string",
		builtin.Func{Name: "to_number", Params: "text, format", Help: "The decimal that text holds in a format such as 'S$9,990.00'.", Bind: bindToNumber},
		builtin.Func{Name: "try_to_number", Params: "text, format", Help: "As to_number, but NULL if the text does not match.", Bind: bindToNumber},
		builtin.Func{
			Name: "to_char", Aliases: []string{"to_varchar"}, Params: "value, format", Bind: bindToChar,
			Help: "A number in a format of to_number, a date or time in one of date_format, or binary as 'hex', 'base64' or 'utf-8'.",
		},
	)
}

// constantPicture returns the format in argument 1, or nil if it is NULL.
func constantPicture(c *builtin.Call) (*picture, error) {
	format, err := c.MustConstant(1)
	if err != nil || format.IsNull(0) {
		return nil, err
	}
	p, err := parsePicture(strings.Clone(format.Str(0)))
	return &p, err
}

func bindToNumber(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.String); err != nil {
		return nil, err
	}
	p, err := constantPicture(c)
	if err != nil || p == nil {
		return expr.Null(types.DecimalType(10, 0)), err
	}
	if p.whole+p.scale > types.MaxPrecision {
		return nil, types.Errorf("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"the format has over %d digits", types.MaxPrecision)
	}
	try := c.Name == "try_to_number"
	call := c.Strict(types.DecimalType(p.whole+p.scale, p.scale), builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		switch x, ok := p.read(args[0].Str(i)); {
		case ok:
			out.SetDecimal(i, x)
			return nil
		case try:
			return builtin.ErrNull
		}
		return types.Errorf("INVALID_FORMAT.MISMATCH_INPUT",
			"%.100q does not match the format %q", args[0].Str(i), args[1].Str(i))
	}))
	call.Null, call.Fn.Total = call.Null || try, try
	return call, nil
}

func bindToChar(c *builtin.Call) (expr.Expr, error) {
	switch t := c.Type(0); {
	case cast.IsDatetime(t) || t.Kind() == types.KindTime:
		return delegate(c, "date_format", 2)
	case t == types.BinaryType:
		return binaryToChar(c)
	}
	c.Name = c.Func.Name
	if err := c.Expect(builtin.Decimal, builtin.String); err != nil {
		return nil, err
	}
	p, err := constantPicture(c)
	if err != nil || p == nil {
		return expr.Null(types.StringType), err
	}
	return total(c, types.StringType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.SetStr(i, p.write(args[0].Decimal(i), args[0].Type.Scale()))
		return nil
	})), nil
}

func binaryToChar(c *builtin.Call) (expr.Expr, error) {
	format, err := c.Constant(1)
	if err != nil {
		return nil, err
	}
	if format == nil || !format.Type.IsString() {
		return nil, types.Errorf("NON_FOLDABLE_ARGUMENT", "the format of %s must be a constant string", c.Name)
	}
	switch name := strings.ToLower(strings.TrimSpace(format.Str(0))); name {
	case "hex", "base64":
		return delegate(c, name, 1)
	case "utf-8":
		return delegate(c, "decode", 2)
	default:
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.BINARY_FORMAT",
			"%s writes binary as 'hex', 'base64' or 'utf-8', not as %q", c.Name, name)
	}
}

// delegate makes the call one of another function on its first n arguments, and names its column as Spark does.
func delegate(c *builtin.Call, name string, n int) (expr.Expr, error) {
	if c.Texts = c.Texts[:n]; c.Name == c.Func.Name || c.Type(0) != types.BinaryType {
		c.Name = name
	}
	return c.Build(name, c.Args[:n]...)
}
