package document

import (
	"math"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/xpath"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	double := xpathFunc("xpath_double", types.DoubleType, "as a double, which is NaN for no match")
	double.Aliases = []string{"xpath_number"}
	builtin.Register("xml",
		xpathFunc("xpath", types.ArrayType(types.StringType, true), "as an array with the value of each node, which is NULL for an element"),
		xpathFunc("xpath_boolean", types.BooleanType, "as a boolean, which is true for any match"),
		xpathFunc("xpath_string", types.StringType, "as a string: the text of the first match"),
		xpathFunc("xpath_short", types.ShortType, "as a smallint, which is 0 for no match"),
		xpathFunc("xpath_int", types.IntegerType, "as an int, which is 0 for no match"),
		xpathFunc("xpath_long", types.LongType, "as a bigint, which is 0 for no match"),
		xpathFunc("xpath_float", types.FloatType, "as a float, which is NaN for no match"),
		double,
	)
	refuse("xml", "XML is read only by the xpath functions", "from_xml", "to_xml", "schema_of_xml")
	refuse("avro", "there is no Avro", "from_avro", "to_avro", "schema_of_avro")
	refuse("protobuf", "there are no protocol buffers", "from_protobuf", "to_protobuf")
}

func refuse(family, reason string, names ...string) {
	for _, name := range names {
		builtin.Register(family, builtin.Func{Name: name, Params: "[value...]", Help: "Not supported: " + reason + ".", Bind: func(*builtin.Call) (expr.Expr, error) {
			return nil, types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported: %s", name, reason)
		}})
	}
}

func xpathFunc(name string, t types.DataType, result string) builtin.Func {
	const treeSwell = 100 // A document of empty elements takes 85 bytes for each of its own, and an evaluation 16.
	help := "What an XPath 1.0 expression gives on a document, " + result + "."
	return builtin.Func{Name: name, Params: "xml, xpath", Swell: treeSwell, Help: help, Bind: func(c *builtin.Call) (expr.Expr, error) {
		if _, err := c.MustConstant(1); err != nil {
			return nil, err
		}
		err := c.ExpectAsIs(builtin.String)
		call := c.Apply(t, expr.Function{Strict: true, New: func(env *expr.Env) expr.Kernel {
			checkpoint := env.Task.Checkpoint
			compile := lastParsed(xpath.Compile)
			return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
				if args[0].Str(i) == "" || args[1].Str(i) == "" {
					return builtin.ErrNull
				}
				path, err := compile(args[1].Str(i))
				if err != nil {
					return err
				}
				value, err := path.Evaluate(args[0].Str(i), checkpoint)
				if err != nil {
					return err
				}
				return setXPath(out, i, value)
			})
		}})
		call.Null = true
		return call, err
	}}
}

func setXPath(out *vector.Vector, i int, value xpath.Value) error {
	switch t := out.Type; {
	case t == types.BooleanType:
		builtin.Set(out, i, value.Bool())
	case t == types.StringType:
		out.SetStr(i, value.String())
	case t.IsFloating():
		record.SetFloat(out, i, value.Number())
	case t == types.LongType:
		out.SetInt(i, cast.Truncate(value.Number(), math.MaxInt64))
	case t.IsIntegral():
		out.SetInt(i, cast.Truncate(value.Number(), math.MaxInt32)) // a smallint wraps around, as in Java
	default:
		nodes, ok := value.(xpath.Nodes)
		if !ok {
			return types.Errorf("INVALID_PARAMETER_VALUE.XPATH",
				"xpath takes an expression that gives nodes, not %.100q", value.String())
		}
		start := out.Kids[0].Len
		for _, node := range nodes {
			if text, ok := node.Value(); ok {
				out.Kids[0].AppendStr(text)
			} else {
				out.Kids[0].AppendNull()
			}
		}
		out.EndList(i, start)
	}
	return nil
}
