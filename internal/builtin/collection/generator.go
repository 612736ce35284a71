package collection

import (
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	const orNulls = ", or one row of NULLs if there is none."
	builtin.Register("generator",
		generator("explode", expr.Generator{}, "A row for each element of an array or entry of a map."),
		generator("explode_outer", expr.Generator{Outer: true}, "A row for each element of an array or entry of a map"+orNulls),
		generator("posexplode", expr.Generator{Position: true}, "A row for each element or entry, with its position from 0."),
		generator("posexplode_outer", expr.Generator{Position: true, Outer: true}, "A row for each element or entry, with its position from 0"+orNulls),
		generator("inline", expr.Generator{Spread: true}, "A row for each struct of an array."),
		generator("inline_outer", expr.Generator{Spread: true, Outer: true}, "A row for each struct of an array"+orNulls),
		builtin.Func{
			Name: "stack", Params: "n, value...", Kind: builtin.Generator,
			Help: "The values, laid out in n rows.", Bind: bindStack,
		},
	)
}

func generator(name string, shape expr.Generator, help string) builtin.Func {
	params := "collection"
	if shape.Spread {
		params = "input"
	}
	return builtin.Func{
		Name: name, Params: params, Help: help, Kind: builtin.Generator, Takes: builtin.NamedArguments,
		Bind: func(c *builtin.Call) (expr.Expr, error) { return generate(c, shape) },
	}
}

func generate(c *builtin.Call, g expr.Generator) (expr.Expr, error) {
	g.Arg = c.Args[0]
	if g.Position {
		g.Fields = types.Schema{{Name: "pos", Type: types.IntegerType, Nullable: g.Outer}}
	}
	var columns types.Schema
	nullable := g.Outer
	switch t := c.Type(0); {
	case g.Spread && (t.Kind() != types.KindArray || t.Element().Kind() != types.KindStruct):
		return nil, c.WrongType(0, "an array of structs")
	case g.Spread:
		columns, nullable = t.Element().Fields(), nullable || t.ContainsNull()
	case t.Kind() == types.KindArray:
		columns = types.Schema{{Name: "col", Type: t.Element(), Nullable: t.ContainsNull()}}
	case t.Kind() == types.KindMap:
		columns = t.Fields()
	default:
		return nil, c.WrongType(0, "an array or a map")
	}
	for _, column := range columns {
		column.Nullable = column.Nullable || nullable
		g.Fields = append(g.Fields, column)
	}
	return &g, nil
}

// bindStack builds an array with a struct for each row, and unnests it.
func bindStack(c *builtin.Call) (expr.Expr, error) {
	const mostRows = 1 << 16 // each row is an expression of its own
	if c.Type(0) != types.IntegerType {
		return nil, c.WrongType(0, "INT")
	}
	n, err := c.MustConstant(0)
	if err != nil {
		return nil, err
	}
	if n.IsNull(0) || n.Int(0) < 1 || n.Int(0) > mostRows {
		return nil, c.Mismatch("VALUE_OUT_OF_RANGE", "the number of rows must be from 1 to %d", mostRows)
	}
	rows := make([]expr.Expr, n.Int(0))
	columns, err := stackColumns(c, (len(c.Args)-2+len(rows))/len(rows))
	if err != nil {
		return nil, err
	}
	for r := range rows {
		cells := make([]expr.Expr, len(columns))
		for k, column := range columns {
			cells[k] = expr.Null(column.Type)
			if i := 1 + r*len(columns) + k; i < len(c.Args) {
				if err := c.CastArg(i, column.Type); err != nil {
					return nil, err
				}
				cells[k] = c.Args[i]
			}
		}
		rows[r] = &expr.Call{Fn: structFunction, Args: cells, T: types.StructType(columns...)}
	}
	return &expr.Generator{Arg: arrayOf(rows[0].Type(), rows), Spread: true, Fields: columns}, nil
}

// stackColumns gives each column the type of its values, which must agree unless they are an untyped NULL.
func stackColumns(c *builtin.Call, width int) (types.Schema, error) {
	columns := make(types.Schema, width)
	for k := range columns {
		t := types.NullType
		for i := 1 + k; i < len(c.Args); i += width {
			if t == types.NullType {
				t = c.Type(i)
			} else if c.Type(i) != types.NullType && c.Type(i) != t {
				return nil, c.Mismatch("STACK_COLUMN_DIFF_TYPES", "column %d has both %s and %s", k, t.SQL(), c.Type(i).SQL())
			}
		}
		columns[k] = types.Field{Name: "col" + strconv.Itoa(k), Type: t, Nullable: true}
	}
	return columns, nil
}
