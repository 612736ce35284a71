package eval_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The columns of every batch in these tests.
var (
	a     = expr.NewColumn("a", types.LongType, true)
	b     = expr.NewColumn("b", types.LongType, true)
	s     = expr.NewColumn("s", types.StringType, true)
	input = []*expr.Column{a, b, s}
)

// null is the text of a NULL. Values are written as text, so that one slice can hold any column.
const null = "NULL"

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// longs makes a vector with 0 under each NULL, which a careless division would trip over.
func longs(values ...string) *vector.Vector {
	v := vector.Make(types.LongType, len(values))
	for i, value := range values {
		v.SetInt(i, number(value))
		if value == null {
			v.SetNull(i)
		}
	}
	return v
}

// encoded makes a vector of codes into a dictionary. A code of -1 is NULL.
func encoded(dictionary *vector.Vector, codes ...int32) *vector.Vector {
	v := vector.New(dictionary.Type)
	stored := v.ResetCodes(dictionary, len(codes))
	for i, code := range codes {
		stored[i] = max(code, 0)
		if code < 0 {
			v.NullMask()[i] = true
		}
	}
	return v
}

// batchOf makes a batch of the input's columns. Those that are nil must not be read.
func batchOf(columns ...*vector.Vector) *vector.Batch {
	batch := &vector.Batch{Cols: make([]*vector.Vector, len(input))}
	for i, v := range columns {
		if v != nil {
			batch.Cols[i], batch.Len = v, v.Len
		}
	}
	return batch
}

func texts(v *vector.Vector) []string {
	var scratch *vector.Vector
	v = v.Flat(&scratch)
	values := make([]string, v.Len)
	for i := range values {
		switch {
		case v.IsNull(i):
			values[i] = null
		case v.Type == types.BooleanType:
			values[i] = strconv.FormatBool(vector.Values[bool](v)[i])
		case v.Type.IsString():
			values[i] = string(v.BytesAt(i))
		default:
			values[i] = strconv.FormatInt(v.Int(i), 10)
		}
	}
	return values
}

func taskOf(t *testing.T) *expr.Task { return &expr.Task{Context: t.Context()} }

func compile(t *testing.T, e expr.Expr) *eval.Program {
	return eval.New([]expr.Expr{e}, input, taskOf(t))
}

func run(t *testing.T, p *eval.Program, batch *vector.Batch) []string {
	t.Helper()
	results, err := p.Run(batch)
	require.NoError(t, err)
	return texts(results[0])
}

// divide returns x / y, which fails where y is 0.
func divide(x, y expr.Expr, cheap bool) *expr.Call {
	kernel := func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			if args[1].Int(i) == 0 {
				return types.Errorf("DIVIDE_BY_ZERO", "division by zero")
			}
			out.SetInt(i, args[0].Int(i)/args[1].Int(i))
		}
		return nil
	}
	fn := &expr.Function{Name: "divide", Strict: true, Cheap: cheap, New: expr.Stateless(kernel)}
	return expr.NewCall(fn, types.LongType, x, y)
}

// spy returns a call that gives its argument, and appends to seen every value that its kernel meets.
func spy(fn expr.Function, arg expr.Expr, seen *[]string) *expr.Call {
	fn.Name = "spy"
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		*seen = append(*seen, texts(args[0])...)
		out.Gather(args[0], nil)
		return nil
	})
	return expr.NewCall(&fn, arg.Type(), arg)
}

// failing returns a call that gives its argument, but fails with err if that is ever the given value.
func failing(arg expr.Expr, value string, err error) *expr.Call {
	kernel := func(out *vector.Vector, args []*vector.Vector) error {
		for _, text := range texts(args[0]) {
			if text == value {
				return err
			}
		}
		out.Gather(args[0], nil)
		return nil
	}
	return expr.NewCall(&expr.Function{Name: "failing", Strict: true, New: expr.Stateless(kernel)}, arg.Type(), arg)
}
