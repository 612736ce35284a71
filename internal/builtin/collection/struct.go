package collection

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("struct",
		builtin.Func{
			Name: "struct", Params: "[value...]", Help: "A struct of the values, with fields named after them, or else col1, col2 and so on.",
			Bind: func(c *builtin.Call) (expr.Expr, error) { return Struct(c.Names, c.Args), nil },
		},
		builtin.Func{
			Name: "named_struct", Params: "[name, value...]", Help: "A struct of the given field names and values.",
			Bind: bindNamedStruct,
		},
	)
}

// Struct returns a struct of the values. A field whose name is empty or missing is named col1, col2 and so on, by its place.
func Struct(names []string, values []expr.Expr) expr.Expr {
	all := make([]string, len(values))
	copy(all, names)
	for i, name := range all {
		if name == "" {
			all[i] = "col" + strconv.Itoa(i+1)
		}
	}
	return namedStruct(all, values)
}

var structFunction = &expr.Function{Name: "named_struct", Total: true, Borrows: true, New: expr.Stateless(
	func(out *vector.Vector, args []*vector.Vector) error {
		for k, arg := range args {
			out.Kids[k].Gather(arg, nil)
		}
		return nil
	})}

func namedStruct(names []string, values []expr.Expr) expr.Expr {
	fields := make([]types.Field, len(values))
	for i, value := range values {
		fields[i] = types.Field{Name: names[i], Type: value.Type(), Nullable: value.Nullable()}
	}
	return &expr.Call{Fn: structFunction, Args: values, T: types.StructType(fields...)}
}

func checkPairs(c *builtin.Call) error {
	if len(c.Args)%2 != 0 {
		return types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
			"%s takes its arguments in pairs, but got %d", c.Name, len(c.Args))
	}
	return nil
}

func bindNamedStruct(c *builtin.Call) (expr.Expr, error) {
	if err := checkPairs(c); err != nil {
		return nil, err
	}
	var names []string
	var values []expr.Expr
	for i := 0; i < len(c.Args); i += 2 {
		name, err := c.Constant(i)
		switch {
		case err != nil:
			return nil, err
		case name == nil || !c.Type(i).IsString():
			return nil, c.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "argument %d names a field, so it must be a constant string", i+1)
		case name.IsNull(0):
			return nil, c.Mismatch("UNEXPECTED_NULL", "argument %d names a field, so it cannot be NULL", i+1)
		}
		names, values = append(names, string(name.BytesAt(0))), append(values, c.Args[i+1])
	}
	return namedStruct(names, values), nil
}

// Field returns a field of the struct e, or, if e is an array of structs, the array of that field.
// The function's name is "field", and its key is the index.
func Field(e expr.Expr, index int) expr.Expr {
	fn := &expr.Function{Name: "field", Key: strconv.Itoa(index), Strict: true, Cheap: true, Total: true, Borrows: true}
	t := e.Type()
	if t.Kind() == types.KindArray {
		field := t.Element().Field(index)
		fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
			copy(out.Data, args[0].Data)
			gatherField(out.Kids[0], args[0].Kids[0], index)
			return nil
		})
		return expr.NewCall(fn, types.ArrayType(field.Type, field.Nullable || t.ContainsNull()), e)
	}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		gatherField(out, args[0], index)
		return nil
	})
	return &expr.Call{Fn: fn, Args: []expr.Expr{e}, T: t.Field(index).Type, Null: e.Nullable() || t.Field(index).Nullable}
}

func gatherField(out, structs *vector.Vector, index int) {
	out.Gather(structs.Kids[index], nil)
	out.Const = false
	if structs.Nulls != nil {
		nulls := out.NullMask()
		for i, null := range structs.Nulls {
			nulls[i] = nulls[i] || null
		}
	}
}
