package numeric

import (
	"os"
	"os/user"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("misc",
		builtin.Func{Name: "typeof", Params: "value", Help: "The name of the value's type.", Bind: bindTypeOf},
		builtin.Func{Name: "raise_error", Params: "message", Help: "Fails the query with the message.", Bind: bindRaiseError},
		builtin.Func{Name: "assert_true", Params: "condition[, message]", Help: "NULL if the condition is true; otherwise it fails the query.", Bind: bindAssertTrue},
		builtin.Func{Name: "version", Help: "The version of Spark whose answers these are, then the word gosql.", Bind: fixedText("4.1.2 gosql")},
		builtin.Func{Name: "current_catalog", Help: "The name of the catalog.", Bind: fixedText("spark_catalog")},
		builtin.Func{Name: "current_schema", Aliases: []string{"current_database"}, Help: "The name of the current database.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			c.Name = c.Func.Name
			return expr.Str(c.Database), nil
		}},
		builtin.Func{Name: "current_user", Aliases: []string{"user", "session_user"}, Help: "$SPARK_USER, or else the name of the user that the process runs as.", Bind: bindUser},
		builtin.Func{Name: "spark_partition_id", Help: "The number of the row's partition.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			capitalize(c)
			return perPartition(c, types.IntegerType, func(partition int64) int64 { return partition },
				func(partition int64, out *vector.Vector, i int) { out.SetInt(i, partition) }), nil
		}},
		builtin.Func{Name: "monotonically_increasing_id", Help: "A unique bigint: the row's partition times 2^33, plus its place there.", Bind: func(c *builtin.Call) (expr.Expr, error) {
			return perPartition(c, types.LongType, func(partition int64) *int64 { return new(partition << 33) },
				func(next *int64, out *vector.Vector, i int) { out.SetInt(i, *next); *next++ }), nil
		}},
	)
	for _, t := range []types.DataType{
		types.BooleanType, types.ByteType, types.ShortType, types.IntegerType, types.LongType, types.FloatType, types.DoubleType,
		types.DecimalType(10, 0), types.StringType, types.BinaryType, types.DateType, types.TimestampType, types.TimeType(6),
	} {
		builtin.Register("conversion", builtin.Func{
			Name: t.Kind().String(), Params: "value", Help: "The value cast to " + t.SQL() + ".",
			Bind: func(c *builtin.Call) (expr.Expr, error) {
				c.Text, c.ExactText = c.Texts[0], true
				return cast.Explicit(c.Args[0], t, false, c.Settings, c.Pos)
			},
		})
	}
}

func fixedText(text string) func(*builtin.Call) (expr.Expr, error) {
	return func(*builtin.Call) (expr.Expr, error) { return expr.Str(text), nil }
}

func bindTypeOf(c *builtin.Call) (expr.Expr, error) {
	name := expr.Str(c.Type(0).String())
	if expr.IsConstant(c.Args[0]) {
		return name, nil
	}
	// The argument is never evaluated, but an aggregate in it still makes the query one.
	return &expr.Coalesce{Args: []expr.Expr{name, expr.If(&expr.IsNull{Arg: c.Args[0]}, name, name)}}, nil
}

func bindRaiseError(c *builtin.Call) (expr.Expr, error) {
	const class = "USER_RAISED_EXCEPTION"
	c.Text = "raise_error(" + class + ", map(errorMessage, " + c.Texts[0] + "))"
	err := c.Expect(builtin.String)
	return orNull(c.Apply(types.NullType, expr.Function{New: expr.Stateless(builtin.Rows(func(_ *vector.Vector, args []*vector.Vector, i int) error {
		if args[0].IsNull(i) {
			return types.Errorf(class, "null")
		}
		return types.Errorf(class, "%s", args[0].Str(i))
	}))})), err
}

func bindAssertTrue(c *builtin.Call) (expr.Expr, error) {
	message := "'" + c.Texts[0] + "' is not true!"
	c.Default(1, expr.Str(message), message)
	failure, err := c.Build("raise_error", c.Args[1])
	if err != nil {
		return nil, err
	}
	return c.Build("if", c.Args[0], expr.Null(types.NullType), failure)
}

func bindUser(*builtin.Call) (expr.Expr, error) {
	if name := os.Getenv("SPARK_USER"); name != "" {
		return expr.Str(name), nil
	}
	current, err := user.Current()
	if err != nil {
		return nil, types.Errorf("INTERNAL_ERROR", "cannot tell the current user; set SPARK_USER: %w", err)
	}
	return expr.Str(current.Username), nil
}
