package collection

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The functions in which each call of the lambda depends on the one before.
func init() {
	builtin.Register("lambda",
		builtin.Func{
			Name: "aggregate", Aliases: []string{"reduce"}, Params: "array, start, merge[, finish]",
			Help: "Folds the array into one value: merge(state, element) for each element in turn, then finish(state).", Bind: bindAggregate,
		},
		builtin.Func{
			Name: "array_sort", Params: "array[, comparator]",
			Help: "The array in order with NULLs last, or in the order of comparator(a, b), which is negative if a comes first.", Bind: bindArraySort,
		},
	)
}

func bindAggregate(c *builtin.Call) (expr.Expr, error) {
	if err := require(c, types.KindArray, 0); err != nil {
		return nil, err
	}
	state := orNullField("state", allowingNulls(c.Type(1)))
	if err := c.CastArg(1, state.Type); err != nil {
		return nil, err
	}
	merge, err := c.Lambda(2, 2, state, c.Type(0).Field(0))
	if err != nil {
		return nil, err
	}
	if err := expectResult(c, 2, state.Type); err != nil {
		return nil, err
	}
	same := expr.NewColumn(state.Name, state.Type, true)
	finish := &expr.Lambda{Params: []*expr.Column{same}, Body: same}
	if len(c.Args) == 3 {
		c.Default(3, finish, lambdaText("$", 1))
	} else if finish, err = c.Lambda(3, 1, state); err != nil {
		return nil, err
	}
	call := c.Apply(finish.Type(), expr.Function{Total: true, New: func(env *expr.Env) expr.Kernel {
		f := &fold{merge: env.Lambdas[2], finish: env.Lambdas[3], params: newVectors(merge.Params)}
		f.spare, f.states, f.final = vector.New(state.Type), vector.New(state.Type), vector.New(state.Type)
		for _, states := range [...]*vector.Vector{f.params[0], f.spare, f.final} {
			env.Meter.Watch(states)
		}
		return f.run
	}})
	call.Null = c.Args[0].Nullable() || finish.Nullable()
	return call, nil
}

// fold merges the first element of every row in one call, then the second, and so on.
type fold struct {
	merge, finish expr.Closure
	params        []*vector.Vector
	spare         *vector.Vector // takes turns with params[0]
	states        *vector.Vector // of the active rows
	final         *vector.Vector // of the finished rows

	active, finished []int32 // rows of the batch
	elements, places []int32
	going, ending    []int32 // rows of states
}

func (f *fold) run(out *vector.Vector, args []*vector.Vector) error {
	list := args[0]
	f.active, f.finished = f.active[:0], f.finished[:0]
	for i := range out.Len {
		if !list.IsNull(i) {
			f.active = append(f.active, int32(i))
		}
	}
	f.final.Reset(0)
	gather(f.states, args[1], f.active)
	for done := 0; f.advance(list, done); done++ {
		gather(f.params[1], list.Kids[0], f.elements)
		merged, err := f.merge(f.params, f.active)
		if err != nil {
			return err
		}
		f.states.Gather(merged, nil)
	}
	results, err := f.finish([]*vector.Vector{f.final}, f.finished)
	if err != nil {
		return err
	}
	f.places = vector.Resize(f.places, out.Len)
	vector.Fill(f.places, none)
	for k, i := range f.finished {
		f.places[i] = int32(k)
	}
	gather(out, results, f.places)
	return nil
}

// advance retires the rows that have only done elements, readies the states of the others, and reports whether there are any.
func (f *fold) advance(list *vector.Vector, done int) bool {
	// The states may borrow from the last parameters, so the next ones go into a vector of their own.
	next, active := f.spare, f.active[:0]
	next.Reset(0)
	f.elements, f.going, f.ending = f.elements[:0], f.going[:0], f.ending[:0]
	for k, i := range f.active {
		if from, to := list.Range(int(i)); from+done < to {
			f.going = append(f.going, int32(k))
			active, f.elements = append(active, i), append(f.elements, int32(from+done))
		} else {
			f.ending = append(f.ending, int32(k))
			f.finished = append(f.finished, i)
		}
	}
	if len(f.going) > 0 {
		next.AppendRows(f.states, f.going)
	}
	if len(f.ending) > 0 {
		f.final.AppendRows(f.states, f.ending)
	}
	f.active, f.params[0], f.spare = active, next, f.params[0]
	return len(active) > 0
}

func bindArraySort(c *builtin.Call) (expr.Expr, error) {
	if err := require(c, types.KindArray, 0); err != nil {
		return nil, err
	}
	if len(c.Args) == 1 {
		const comparator = "(IF((($ IS NULL) AND ($ IS NULL)), 0, (IF(($ IS NULL), 1, (IF(($ IS NULL), -1, (IF(($ < $), -1, (IF(($ > $), 1, 0))))))))))"
		c.Texts = append(c.Texts, lambdaText(comparator, 2))
		return c.Apply(c.Type(0), sorting(func(args []*vector.Vector, _, a, b int) int {
			elements := args[0].Kids[0]
			if elements.IsNull(a) || elements.IsNull(b) {
				a, b = b, a
			}
			return vector.Compare(elements, a, elements, b)
		})), checkOrdered(c, c.Type(0))
	}
	lambda, err := c.Lambda(1, 2, c.Type(0).Field(0), c.Type(0).Field(0))
	if err != nil {
		return nil, err
	}
	if lambda.Type() != types.IntegerType {
		return nil, c.Mismatch("UNEXPECTED_RETURN_TYPE", "the comparator must give an INT, not %s", lambda.Type().SQL())
	}
	call := higherOrder(c, c.Type(0), func(f expr.Closure) expr.Kernel {
		return (&comparatorSort{comparator: f, params: newVectors(lambda.Params)}).run
	})
	call.Fn.Total = !lambda.Nullable()
	return call, nil
}
