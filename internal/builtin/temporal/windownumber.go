package temporal

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Windows are those of one call of window, in microseconds. Window number n starts at n*Slide + Offset.
// A number is a far cheaper key than the window itself: neighbours differ by one, so it can index an array.
type Windows struct {
	Length, Slide int64
	Offset        int64 // from 0 up to Slide
}

func (w Windows) key() string { return fmt.Sprint(w.Length, w.Slide, w.Offset) }

// Tumble reports whether each time is in exactly one window.
func (w Windows) Tumble() bool { return w.Length == w.Slide }

// Panes returns the longest tumbling windows in each of which all times are in the same windows of w.
func (w Windows) Panes() Windows {
	length := w.Slide
	for rest := w.Length; rest != 0; {
		length, rest = rest, length%rest
	}
	return Windows{Length: length, Slide: length, Offset: w.Offset % length}
}

// last returns the number of the last window that holds a time, and how far into that window the time is.
func (w Windows) last(micros int64) (number, into int64) {
	number, into = calendar.FloorDiv(micros, w.Slide), calendar.FloorMod(micros, w.Slide)-w.Offset
	return number + into>>63, into + w.Slide&(into>>63)
}

// holding returns the number of the last window that holds a time, and how many do.
func (w Windows) holding(micros int64) (last int64, count int) {
	last, into := w.last(micros)
	return last, int((w.Length-into-1)/w.Slide) + 1
}

func (w Windows) bounds(number int64) (start, end int64, ok bool) {
	start, hasStart := calendar.MulAdd(number, w.Slide, w.Offset)
	end, hasEnd := calendar.Add(start, w.Length)
	return start, end, hasStart && hasEnd
}

// Number returns the number of the last window that holds a time.
func (w Windows) Number(time expr.Expr) expr.Expr {
	fn := w.function("window_number", func(out *vector.Vector, args []*vector.Vector) error {
		numbers := vector.Values[int64](out)
		for i, micros := range vector.Values[int64](args[0]) {
			numbers[i], _ = w.last(micros)
		}
		return nil
	})
	fn.Cheap, fn.Total = true, true
	return expr.NewCall(fn, types.LongType, time)
}

// Numbers returns a generator of the numbers of all the windows that hold a time.
func (w Windows) Numbers(time expr.Expr) *expr.Generator {
	fn := w.function("window_numbers", builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		last, count := w.holding(args[0].Int(i))
		first := out.Kids[0].Grow(count)
		numbers := vector.Values[int64](out.Kids[0])[first:]
		for k := range numbers {
			numbers[k] = last - int64(k)
		}
		out.EndList(i, first)
		return nil
	}))
	return &expr.Generator{
		Arg:    expr.NewCall(fn, types.ArrayType(types.LongType, false), time),
		Fields: types.Schema{{Name: "number", Type: types.LongType}},
	}
}

// At returns the window that has a number, as a struct of type t.
func (w Windows) At(number expr.Expr, t types.DataType) expr.Expr {
	fn := w.function("window_at", func(out *vector.Vector, args []*vector.Vector) error {
		starts, ends := vector.Values[int64](out.Kids[0]), vector.Values[int64](out.Kids[1])
		for i, number := range vector.Values[int64](args[0]) {
			var ok bool
			if starts[i], ends[i], ok = w.bounds(number); !ok {
				return errTimestampOverflow
			}
		}
		return nil
	})
	return expr.NewCall(fn, t, number)
}

func (w Windows) function(name string, kernel expr.Kernel) *expr.Function {
	return &expr.Function{Name: name, Key: w.key(), Strict: true, New: expr.Stateless(kernel)}
}
