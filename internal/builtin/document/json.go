package document

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("json",
		builtin.Func{Name: "from_json", Params: "json, schema[, options]", Help: "A JSON text as a struct, array, map or variant of the schema.", Bind: bindFromJSON},
		builtin.Func{Name: "to_json", Params: "value[, options]", Help: "A struct, array, map or variant as JSON.", Bind: bindToJSON},
		builtin.Func{Name: "schema_of_json", Params: "json[, options]", Help: "The type that a constant JSON text is inferred to have.", Bind: bindSchemaOfJSON},
		builtin.Func{Name: "get_json_object", Params: "json, path", Help: "What a JSON text holds at a path such as $.a[0] or $.a[*].b, or NULL.", Bind: bindGetJSONObject},
		builtin.Func{
			Name: "json_tuple", Params: "json, key...", Kind: builtin.Generator,
			Help: "One row with the values of some keys of a JSON object, as strings.", Bind: bindJSONTuple,
		},
		builtin.Func{
			Name: "json_array_length", Params: "json", Help: "The number of elements of a JSON array, or NULL for any other text.",
			Bind: outermost(jsontext.Array, types.IntegerType, countElements),
		},
		builtin.Func{
			Name: "json_object_keys", Params: "json", Help: "The keys of a JSON object, or NULL for any other text.",
			Bind: outermost(jsontext.Object, types.ArrayType(types.StringType, true), listKeys),
		},
	)
}

// hiveSyntax is what the functions that take no options accept.
var hiveSyntax = jsontext.Syntax{SingleQuotes: true, RawControls: true}

func bindFromJSON(c *builtin.Call) (expr.Expr, error) {
	t, err := typeArgument(c, 1)
	if err != nil {
		return nil, err
	}
	o, key, err := readOptions(c, 2, json.NewOptions)
	if err != nil {
		return nil, err
	}
	if !t.IsNested() && t != types.VariantType {
		return nil, c.Mismatch("INVALID_JSON_SCHEMA", "the schema must be a struct, an array, a map or a variant, not %s", t.SQL())
	}
	if _, err := json.NewParser(o, t); err != nil {
		return nil, err
	}
	if err := checkParsing(c, &o.Options); err != nil {
		return nil, err
	}
	if t.Kind() == types.KindMap {
		c.Text = "entries"
	}
	return perWorker(c, t, key, func() expr.Kernel {
		p, _ := json.NewParser(o, t) // it was made above
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error { return p.Value(out, i, args[0].Str(i)) })
	}), nil
}

func bindToJSON(c *builtin.Call) (expr.Expr, error) {
	o, key, err := readOptions(c, 1, json.NewOptions)
	if err != nil {
		return nil, err
	}
	if t := c.Type(0); !t.IsNested() && t != types.VariantType && t != types.NullType {
		return nil, c.Mismatch("INVALID_JSON_SCHEMA", "it takes a struct, an array, a map or a variant, not %s", t.SQL())
	}
	printer, err := json.NewPrinter(o, c.Type(0))
	return printing(c, key, func() expr.Kernel {
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.EndBytes(i, printer(out.Bytes, args[0], i))
			return nil
		})
	}), err
}

func bindSchemaOfJSON(c *builtin.Call) (expr.Expr, error) {
	o, _, err := readOptions(c, 1, json.NewOptions)
	if err != nil {
		return nil, err
	}
	text, err := sample(c)
	if err != nil {
		return nil, err
	}
	inference, err := json.NewInference(o)
	if err != nil {
		return nil, err
	}
	t, err := inference.TypeOf(text)
	if err != nil {
		return nil, types.Errorf("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
			"schema_of_json cannot read its text: %w", err)
	}
	return expr.Str(t.SQL()), nil
}

// outermost binds a function of the items of a JSON array or object. Read starts inside it.
func outermost(
	kind jsontext.Kind, t types.DataType, read func(*jsontext.Scanner, *vector.Vector, int),
) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		err := c.ExpectAsIs(builtin.String)
		return perWorker(c, t, "", func() expr.Kernel {
			s := &jsontext.Scanner{Syntax: hiveSyntax}
			return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
				if s.Reset(args[0].Str(i)); s.Peek() != kind {
					return builtin.ErrNull
				}
				s.Enter()
				if read(s, out, i); s.Failed() {
					return builtin.ErrNull
				}
				return nil
			})
		}), err
	}
}

func countElements(s *jsontext.Scanner, out *vector.Vector, i int) {
	out.SetInt(i, int64(s.SkipRest()))
}

func listKeys(s *jsontext.Scanner, out *vector.Vector, i int) {
	start := out.Kids[0].Len
	for ; s.NextMember(); s.Skip() {
		out.Kids[0].AppendStr(s.Key())
	}
	out.EndList(i, start)
}

// bindJSONTuple builds an array of one struct, and unnests it.
func bindJSONTuple(c *builtin.Call) (expr.Expr, error) {
	var fields types.Schema
	for i := range c.Args {
		if !c.Type(i).IsString() {
			return nil, c.Mismatch("NON_STRING_TYPE", "all arguments must be strings, and argument %d is %s", i+1, c.Type(i).SQL())
		}
		if i > 0 {
			fields = append(fields, types.Field{Name: "c" + strconv.Itoa(i-1), Type: types.StringType, Nullable: true})
		}
	}
	rows := c.Apply(types.ArrayType(types.StructType(fields...), false), expr.Function{Total: true, New: func(*expr.Env) expr.Kernel {
		s := &jsontext.Scanner{Syntax: hiveSyntax}
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			row := out.Kids[0].Grow(1)
			out.EndList(i, row)
			cells := out.Kids[0].Kids
			setNulls(cells, row)
			if s.Reset(args[0].Str(i)); !args[0].IsNull(i) && s.Peek() == jsontext.Object {
				if readTuple(s, args[1:], cells, i); s.Failed() {
					setNulls(cells, row)
				}
			}
			return nil
		})
	}})
	rows.Null = false
	return &expr.Generator{Arg: rows, Spread: true, Fields: fields}, nil
}

func setNulls(cells []*vector.Vector, i int) {
	for _, cell := range cells {
		cell.SetNull(i)
	}
}

// readTuple sets row i of each cell to the object's value for the key of the same place.
func readTuple(s *jsontext.Scanner, keys, cells []*vector.Vector, i int) {
	for s.Enter(); s.NextMember(); {
		key, kind := s.Key(), s.Peek()
		var first *vector.Vector
		for k, cell := range cells {
			if kind == jsontext.Null || keys[k].IsNull(i) || keys[k].Str(i) != key {
				continue
			}
			switch cell.Nulls[i] = false; {
			case first != nil:
				cell.SetBytes(i, first.BytesAt(i))
			case kind == jsontext.String:
				cell.SetStr(i, s.Text())
			default:
				cell.EndBytes(i, json.AppendValue(cell.Bytes, s))
			}
			first, key = cell, keys[k].Str(i) // reading the value may have overwritten key
		}
		if first == nil {
			s.Skip()
		}
	}
}
