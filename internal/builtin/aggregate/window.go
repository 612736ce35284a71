package aggregate

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("window",
		builtin.Func{Name: "row_number", Kind: builtin.Window, Bind: bindRank(expr.RowNumber, types.IntegerType),
			Help: "Numbers the rows of the partition from 1."},
		builtin.Func{Name: "rank", Kind: builtin.Window, Takes: builtin.SpareArguments, Bind: bindRank(expr.Rank, types.IntegerType),
			Help: "Returns one more than the rows that sort before this one, so ties leave gaps."},
		builtin.Func{Name: "dense_rank", Kind: builtin.Window, Takes: builtin.SpareArguments, Bind: bindRank(expr.DenseRank, types.IntegerType),
			Help: "Is rank without gaps."},
		builtin.Func{Name: "percent_rank", Kind: builtin.Window, Takes: builtin.SpareArguments, Bind: bindRank(expr.PercentRank, types.DoubleType),
			Help: "Returns the rank scaled to run from 0 to 1."},
		builtin.Func{Name: "cume_dist", Kind: builtin.Window, Bind: bindRank(expr.CumeDist, types.DoubleType),
			Help: "Returns the share of the partition's rows that sort before this one or tie with it."},
		builtin.Func{Name: "ntile", Params: "[buckets]", Kind: builtin.Window, Bind: bindNtile,
			Help: "Cuts the partition into even buckets and returns this row's, from 1."},
		builtin.Func{Name: "lag", Params: "input[, offset[, default]]", Kind: builtin.Window, Takes: builtin.IgnoreNulls, Bind: bindShift(-1),
			Help: "Returns the input of the row that is offset rows back, or the default if there is none."},
		builtin.Func{Name: "lead", Params: "input[, offset[, default]]", Kind: builtin.Window, Takes: builtin.IgnoreNulls, Bind: bindShift(1),
			Help: "Returns the input of the row that is offset rows ahead, or the default if there is none."},
		builtin.Func{Name: "nth_value", Params: "input, offset", Kind: builtin.Window, Takes: builtin.IgnoreNulls, Bind: bindNthValue,
			Help: "Returns the input of the frame's row at the offset, counting from 1."},
	)
}

func bindRank(kind expr.AnalyticKind, t types.DataType) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if kind != expr.RowNumber && kind != expr.CumeDist {
			c.Text = strings.ToUpper(c.Name) + "()"
		}
		return &expr.Analytic{Kind: kind, Name: c.Name, T: t}, nil
	}
}

// constantInt returns argument i, a constant int, with NULL as 0.
func constantInt(c *builtin.Call, i int) (int, error) {
	v, err := c.MustConstant(i)
	switch {
	case err != nil:
		return 0, err
	case v.Type != types.IntegerType:
		return 0, c.WrongType(i, "an INT")
	case v.IsNull(0):
		return 0, nil
	}
	return int(vector.Values[int32](v)[0]), nil
}

func positiveInt(c *builtin.Call, i int) (int, error) {
	n, err := constantInt(c, i)
	if err == nil && n <= 0 {
		err = c.Mismatch("VALUE_OUT_OF_RANGE", "argument %d must be above 0", i+1)
	}
	return n, err
}

func bindNtile(c *builtin.Call) (expr.Expr, error) {
	c.Default(0, expr.Int(1), "1")
	buckets, err := positiveInt(c, 0)
	return &expr.Analytic{Kind: expr.Ntile, Name: c.Name, Offset: buckets, T: types.IntegerType}, err
}

func bindShift(direction int) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Default(1, expr.Int(1), "1")
		c.Default(2, expr.Null(c.Type(0)), "NULL")
		if err := c.Expect(nil, builtin.Int, builtin.Is(c.Type(0))); err != nil {
			return nil, err
		}
		offset, err := constantInt(c, 1)
		args := []expr.Expr{c.Args[0], c.Args[2]}
		return &expr.Analytic{
			Kind: expr.Lead, Name: c.Name, Args: args, Offset: direction * offset, IgnoreNulls: c.IgnoreNulls,
			T: c.Type(0), Null: expr.AnyNullable(args...),
		}, err
	}
}

func bindNthValue(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(nil, builtin.Int); err != nil {
		return nil, err
	}
	if c.IgnoreNulls {
		c.Text = "nth_value(" + strings.Join(c.Texts, ", ") + ") ignore nulls"
	}
	offset, err := positiveInt(c, 1)
	return &expr.Analytic{Kind: expr.NthValue, Name: c.Name, Args: c.Args[:1], Offset: offset, IgnoreNulls: c.IgnoreNulls, T: c.Type(0), Null: true}, err
}
