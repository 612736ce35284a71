package arrowv17

import (
	"cmp"
	"context"
	"iter"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Func makes a function of one argument or more that works on Arrow arrays. Fn gets
// them uncast and with their NULLs, and returns an array of their length and of the
// type returns, which is released once it has been copied. Many goroutines call fn at once.
func Func(returns arrow.DataType, fn func(args []arrow.Array) (arrow.Array, error)) udf.Function {
	return udf.Function(dsl.NewFunction(builtin.Scalar, dsl.AnyArity, func(c *builtin.Call, identity expr.Function) (expr.Expr, error) {
		fields, name := make(types.Schema, len(c.Args)), c.Name
		for i := range fields {
			fields[i] = types.Field{Type: c.Type(i), Nullable: true}
		}
		schema, argErr := arrowSchema(fields)
		t, resultErr := arrowconv.Type(returns)
		if err := cmp.Or(argErr, resultErr); err != nil {
			return nil, err
		}
		identity.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) (err error) {
			defer dsl.Recover(name, &err)
			record, err := arrowconv.Record(schema, (&vector.Batch{Cols: args, Len: out.Len}).Clone())
			if err != nil {
				return err
			}
			result, err := fn(record.Columns())
			if err != nil {
				return dsl.Failed(name, err)
			}
			if result == nil || result.Len() != out.Len || !arrow.TypeEqual(result.DataType(), returns) {
				return types.Errorf("ARROW_TYPE_MISMATCH",
					"%s must return an array of %s that is as long as its arguments", name, returns)
			}
			defer result.Release()
			out.Reset(0)
			return arrowconv.Append(out, result, 0, result.Len())
		})
		call := c.Apply(t, identity)
		call.Null = true
		return call, nil
	}))
}

// MapPartitions is [dataframe.MapPartitions] on records. Those that fn yields have the schema.
func MapPartitions(df dataframe.DataFrame, schema *arrow.Schema,
	fn func(ctx context.Context, records iter.Seq2[arrow.Record, error], yield func(arrow.Record) bool) error,
) dataframe.DataFrame {
	return dataframe.DataFrame(dsl.Then(engine.Frame(df), func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		columns, err := sqlSchema(schema)
		b.Fail(err)
		return &syntax.Resolved{At: b.At, Payload: partitionFunc{columns, fn}, Inputs: []syntax.Relation{in}}
	}))
}

type partitionFunc struct {
	columns types.Schema
	fn      func(context.Context, iter.Seq2[arrow.Record, error], func(arrow.Record) bool) error
}

func (partitionFunc) String() string { return "MapPartitions" }

func (f partitionFunc) Plan(_ *builtin.QueryContext, inputs []logical.Plan) (logical.Plan, error) {
	schema, err := arrowSchema(logical.Schema(inputs[0]))
	run := dsl.Partitions(f.String(), f.fn, func(b *vector.Batch, yield func(arrow.Record, error) bool) (bool, error) {
		record, err := arrowconv.Record(schema, b.Clone())
		return err == nil && yield(record, nil), err
	}, func(emit func(*vector.Batch) error) (func(arrow.Record) error, func() error) {
		return func(record arrow.Record) error { return copyRecord(record, f.columns, emit) }, func() error { return nil }
	})
	return &logical.MapPartitions{Input: inputs[0], Name: f.String(), Fn: run, Args: expr.List(inputs[0].Output()), Columns: dsl.NewColumns(f.columns)}, err
}
