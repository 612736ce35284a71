package udf

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// binding matches the parameters of a Go function, one by one, to the arguments of a call.
type binding struct {
	call   *builtin.Call
	next   int
	strict []int // the arguments for which NULL skips the call
	err    error
}

// argument reads one argument. Each goroutine has a copy.
type argument[T any] struct {
	place  int
	reader gotype.Reader[T]
	values []T
}

func parameter[T any](p *binding) argument[T] {
	c, i, t := p.call, p.next, reflect.TypeFor[T]()
	p.next++
	what, zone := fmt.Sprintf("argument %d of %s", i+1, c.Name), conf.TimeZone.Get(c.Settings).Location()
	reader, err := gotype.NewReader[T](c.Type(i), what, zone)
	if want, unknown := gotype.FieldOf(t); err != nil && unknown == nil && converts(c.Type(i), want.Type) {
		wants := make([]builtin.Want, len(c.Args))
		wants[i] = builtin.Is(want.Type)
		if err = c.Expect(wants...); err == nil {
			reader, err = gotype.NewReader[T](c.Type(i), what, zone)
		}
	}
	if !gotype.HoldsNull(t) {
		p.strict = append(p.strict, i)
	}
	p.err = cmp.Or(p.err, err)
	return argument[T]{place: i, reader: reader}
}

// converts leaves out the implicit casts that drop digits, and those that match fields by position.
func converts(from, to types.DataType) bool {
	if from.Kind() == types.KindArray && to.Kind() == types.KindArray {
		return converts(from.Element(), to.Element())
	}
	return !to.IsNested() && (!to.IsIntegral() || from.IsString())
}

// input is the rows of a batch that the function is called for.
type input struct {
	task *expr.Task
	args []*vector.Vector
	rows []int32
	err  error // the first in reading them, or why the task has ended
}

// goesOn reports whether the function should be called again. It also lets a query that waits go first.
func (in *input) goesOn() bool {
	if in.err == nil {
		in.err = in.task.Checkpoint()
	}
	return in.err == nil
}

// load takes the n rows of args, but those that are NULL in a strict argument.
func (in *input) load(args []*vector.Vector, n int, strict []int) {
	in.args, in.rows, in.err = args, append(in.rows[:0], vector.Sequence(n)...), nil
	for _, k := range strict {
		if nulls := args[k].Nulls; nulls != nil {
			in.rows = slices.DeleteFunc(in.rows, func(row int32) bool { return nulls[row] })
		}
	}
}

func (a *argument[T]) read(in *input) []T {
	a.values = vector.Resize(a.values, len(in.rows))
	for k := 0; k < len(in.rows) && in.err == nil; k++ {
		in.err = a.reader.Read(in.args[a.place], int(in.rows[k]), &a.values[k])
	}
	return a.values
}

// batch reads its arguments and, unless that fails, computes a result for each row.
type batch[R any] func(in *input, out []R) error

// scalar returns a function, given what binds its parameters and then makes a batch for each goroutine.
func scalar[R any](arity int, bind func(*binding) func() batch[R]) Function {
	return Function(dsl.NewFunction(builtin.Scalar, arity, func(c *builtin.Call, fn expr.Function) (expr.Expr, error) {
		p, name := &binding{call: c}, c.Name
		newBatch := bind(p)
		writer, err := gotype.NewWriter[R]()
		if err := cmp.Or(p.err, err); err != nil {
			return nil, err
		}
		strict := p.strict
		fn.New = func(env *expr.Env) expr.Kernel {
			compute, in, results := newBatch(), &input{task: env.Task}, []R{}
			return func(out *vector.Vector, args []*vector.Vector) (err error) {
				defer dsl.Recover(name, &err)
				if in.load(args, out.Len, strict); len(in.rows) < out.Len {
					nulls := out.NullMask()
					vector.Fill(nulls, true)
					for _, row := range in.rows {
						nulls[row] = false
					}
				}
				if results = vector.Resize(results, len(in.rows)); len(results) == 0 {
					return nil
				}
				clear(results)
				err = dsl.Failed(name, compute(in, results))
				if !in.goesOn() { // The function may have failed, or left results out, because its context has ended.
					return in.err
				}
				for k := 0; k < len(results) && err == nil; k++ {
					err = writer.Write(out, int(in.rows[k]), &results[k])
				}
				return err
			}
		}
		call := c.Apply(writer.Field.Type, fn)
		call.Null = call.Null || writer.Field.Nullable
		return call, nil
	}))
}
