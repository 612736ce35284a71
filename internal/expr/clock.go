package expr

import (
	"time"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// NewClockCall returns a call, such as current_date(), whose value depends only on the time. Name and key are as in
// [Function]. Read gives the value of type t, which is stored as an integer, for a timestamp in microseconds.
//
// The call is a constant. The optimizer replaces it by its value at the time of the action. What evaluates it before
// that, as LIMIT and the commands do, gets its value at the time of the analysis.
func NewClockCall(name, key string, t types.DataType, analyzed time.Time, read func(now int64) int64) *Call {
	at := func(now time.Time) *Literal {
		v := vector.Make(t, 1)
		v.SetInt(0, read(now.UnixMicro()))
		return &Literal{Value: v}
	}
	kernel := func(out *vector.Vector, _ []*vector.Vector) error {
		value := read(analyzed.UnixMicro())
		for i := range out.Len {
			out.SetInt(i, value)
		}
		return nil
	}
	return NewCall(&Function{Name: name, Key: key, Total: true, At: at, New: Stateless(kernel)}, t)
}

// ReadsClock reports whether e's value depends on the time. Such a constant may differ from one action to the next,
// so the analyzer must not put its value in its place merely to save work. It does not look inside subqueries.
func ReadsClock(e Expr) bool {
	return Any(e, func(n Expr) bool { c, ok := n.(*Call); return ok && c.Fn.At != nil })
}
