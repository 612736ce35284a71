package document

import (
	"cmp"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	const getParams, getHelp = "v, path[, type]", "The part of a variant at a path such as $.a[0], cast to a type; NULL if there is none"
	const explodeHelp = "A row of pos, key and value for each element or member of a variant"
	builtin.Register("variant",
		builtin.Func{
			Name: "parse_json", Params: "json", Swell: parseSwell,
			Help: "A JSON text as a variant.", Bind: bindParseJSON(false),
		},
		builtin.Func{
			Name: "try_parse_json", Params: "json", Swell: parseSwell,
			Help: "A JSON text as a variant, or NULL if it is malformed.", Bind: bindParseJSON(true),
		},
		builtin.Func{
			Name: "variant_get", Params: getParams, Swell: expr.NoSwell,
			Help: getHelp + ".", Bind: bindVariantGet(false),
		},
		builtin.Func{
			Name: "try_variant_get", Params: getParams, Swell: expr.NoSwell,
			Help: getHelp + " or it does not convert.", Bind: bindVariantGet(true),
		},
		builtin.Func{Name: "is_variant_null", Params: "v", Help: "Whether a variant is JSON's null, which SQL's NULL is not.", Bind: bindIsVariantNull},
		builtin.Func{Name: "to_variant_object", Params: "value", Help: "An array, map or struct as a variant.", Bind: bindToVariantObject},
		builtin.Func{
			Name: "schema_of_variant", Params: "v", Swell: 32,
			Help: "The type of what a variant holds.", Bind: bindSchemaOfVariant,
		},
		builtin.Func{
			Name: "schema_of_variant_agg", Params: "v", Kind: builtin.Aggregate,
			Help: "The type that holds all the variants of a group.", Bind: bindSchemaOfVariantAgg,
		},
		builtin.Func{
			Name: "variant_explode", Params: "input", Kind: builtin.Generator, Takes: builtin.NamedArguments, NotInSelect: true,
			Help: explodeHelp + ".", Bind: bindVariantExplode(false),
		},
		builtin.Func{
			Name: "variant_explode_outer", Params: "input", Kind: builtin.Generator, Takes: builtin.NamedArguments, NotInSelect: true,
			Help: explodeHelp + ", or one row of NULLs if there is none.", Bind: bindVariantExplode(true),
		},
	)
}

// parseSwell is what making a variant takes for each byte of JSON: a digit becomes nine bytes, and members are sorted.
const parseSwell = 16

func variantAt(v *vector.Vector, i int) variant.Value { return variant.Value(v.Str(i)) }

func bindParseJSON(try bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.ExpectAsIs(builtin.String)
		call := perWorker(c, types.VariantType, "", func() expr.Kernel {
			var s jsontext.Scanner
			b := variant.Builder{AllowDuplicates: conf.VariantDuplicateKeys.Get(c.Settings)}
			return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
				s.Reset(args[0].Str(i))
				grown, err := b.AppendJSON(out.Bytes, &s)
				switch {
				case err == nil && !s.Failed():
					out.EndBytes(i, grown)
					return nil
				case try:
					return builtin.ErrNull
				}
				return types.Errorf("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
					"cannot parse %.100q: %w; try_parse_json gives NULL instead", args[0].Str(i), cmp.Or(s.Err(), err))
			})
		})
		call.Null = try || c.Args[0].Nullable()
		return call, err
	}
}

func bindVariantGet(try bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (_ expr.Expr, err error) {
		t := types.VariantType
		if len(c.Args) == 3 {
			if t, err = typeArgument(c, 2); err != nil {
				return nil, err
			}
			c.Args, c.Texts = c.Args[:2], c.Texts[:2]
		}
		if err := c.ExpectAsIs(builtin.Variant, builtin.String); err != nil {
			return nil, err
		}
		if !cast.Can(types.VariantType, t, cast.ANSI) {
			return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "a variant cannot be cast to %s", t.SQL())
		}
		return perWorker(c, t, conf.TimeZone.Get(c.Settings).ID(), func() expr.Kernel {
			reader, parse := cast.VariantReader{Try: try, Settings: c.Settings}, lastParsed(shortPaths(variant.ParsePath))
			return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
				path, err := parse(args[1].Str(i))
				if err != nil {
					return err
				}
				if part, ok := path.Find(variantAt(args[0], i)); ok {
					return reader.Read(out, i, part)
				}
				return builtin.ErrNull
			})
		}), nil
	}
}

func bindIsVariantNull(c *builtin.Call) (expr.Expr, error) {
	err := c.ExpectAsIs(builtin.Variant)
	call := c.Apply(types.BooleanType, expr.Function{Total: true, New: expr.Stateless(builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		builtin.Set(out, i, !args[0].IsNull(i) && variantAt(args[0], i).Kind() == variant.Null)
		return nil
	}))})
	call.Null = false
	return call, err
}

func bindToVariantObject(c *builtin.Call) (expr.Expr, error) {
	// The types that a variant can be cast to are those that it can be made of.
	if t := c.Type(0); !t.IsNested() || !cast.Can(types.VariantType, t, cast.ANSI) {
		return nil, c.Mismatch("CAST_WITHOUT_SUGGESTION", "%s cannot become a variant object or array", t.SQL())
	}
	call := c.Strict(types.VariantType, cast.ToVariant)
	call.Fn.Swell = cast.PrintSwell(c.Type(0))
	return call, nil
}

func bindVariantExplode(outer bool) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.ExpectAsIs(builtin.Variant)
		fields := types.Schema{
			{Name: "pos", Type: types.IntegerType, Nullable: outer},
			{Name: "key", Type: types.StringType, Nullable: true},
			{Name: "value", Type: types.VariantType, Nullable: outer},
		}
		items := c.Strict(types.ArrayType(types.StructType(fields[1:]...), false), builtin.Rows(listItems))
		return &expr.Generator{Arg: items, Position: true, Spread: true, Outer: outer, Fields: fields}, err
	}
}

// listItems writes the keys and values of an array or object, and none for a scalar.
func listItems(out *vector.Vector, args []*vector.Vector, i int) error {
	items := out.Kids[0]
	start, keys, values := items.Len, items.Kids[0], items.Kids[1]
	if v := variantAt(args[0], i); v.Kind() == variant.Array {
		for element := range v.Elements() {
			at := items.Grow(1)
			keys.SetNull(at)
			values.SetStr(at, string(element))
		}
	} else if v.Kind() == variant.Object {
		for key, member := range v.Members() {
			at := items.Grow(1)
			keys.SetStr(at, key)
			values.SetStr(at, string(member))
		}
	}
	out.EndList(i, start)
	return nil
}
