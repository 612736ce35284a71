package cast

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Mode says which casts are allowed, and what becomes of a value that does not convert.
type Mode uint8

// The modes.
const (
	Legacy Mode = iota // a number wraps around, and anything else becomes NULL
	ANSI               // it is an error
	Try                // ANSI's casts, with NULL for its errors
)

// ModeOf returns the mode of CAST in a session.
func ModeOf(s conf.Settings) Mode {
	if conf.ANSI.Get(s) {
		return ANSI
	}
	return Legacy
}

// reject deals with row i, which does not convert: it returns err under ANSI, and otherwise makes the row NULL.
func (m Mode) reject(out *vector.Vector, i int, err error) error {
	if m == ANSI {
		return err
	}
	out.SetNull(i)
	return nil
}

// To returns e cast to t in the session's mode, or e itself if it has that type.
func To(e expr.Expr, t types.DataType, s conf.Settings, pos types.Position) (expr.Expr, error) {
	return InMode(e, t, ModeOf(s), s, pos)
}

// Explicit returns CAST(e AS t), or TRY_CAST. CHAR and VARCHAR in t stand for STRING.
func Explicit(e expr.Expr, t types.DataType, try bool, s conf.Settings, pos types.Position) (expr.Expr, error) {
	mode := ModeOf(s)
	if try {
		mode = Try
	}
	t = WithoutLengths(t)
	if !keepsNulls(e.Type(), t, mode) {
		return nil, pos.Locate(refusal(e.Type(), t, mode))
	}
	if _, literal := e.(*expr.Literal); literal && e.Type() == t && t.IsNumeric() {
		// Next to a decimal, a literal has fewer digits than its type; this is one no longer.
		return conversion{kernel: relabel, total: true}.call(e, t, mode, pos), nil
	}
	return InMode(e, t, mode, s, pos)
}

// InMode is [To] in a mode of the caller's choice.
func InMode(e expr.Expr, t types.DataType, mode Mode, s conf.Settings, pos types.Position) (expr.Expr, error) {
	from, t := e.Type(), WithoutLengths(t)
	if from == t {
		return e, nil
	}
	if !Can(from, t, mode) {
		return nil, pos.Locate(refusal(from, t, mode))
	}
	if _, literal := e.(*expr.Literal); literal && from == types.NullType {
		return expr.Null(t), nil
	}
	if special := specialDatetime(e, t, s); special != nil {
		return special, nil
	}
	c, err := plan(from, t, mode, s)
	if err != nil {
		return nil, pos.Locate(err)
	}
	return c.call(e, t, mode, pos), nil
}

// Converter sets out, which has been Reset to as many rows, to the converted rows of
// in, which is flat and may hold NULLs. Out may borrow from in. Goroutines can share it.
type Converter func(out, in *vector.Vector) error

// NewConverter returns a cast for code that has vectors rather than expressions.
func NewConverter(from, to types.DataType, mode Mode, s conf.Settings) (Converter, error) {
	if !Can(from, to, mode) {
		return nil, refusal(from, to, mode)
	}
	c, err := plan(from, to, mode, s)
	return c.convert, err
}

// conversion is a cast between two types in one mode.
type conversion struct {
	kernel   expr.Kernel // keeps no state, and meets no NULL
	total    bool        // it never fails
	nullable bool        // it may give NULL
	cheap    bool        // as in expr.Function
	key      string      // the settings that it depends on
}

func plan(from, to types.DataType, mode Mode, s conf.Settings) (conversion, error) {
	switch {
	case from == types.NullType || from.Kind() != types.KindNull && isRelabeling(from, to):
		return conversion{kernel: relabel, total: true, cheap: from != types.NullType}, nil
	case to.IsString() && to != types.StringType:
		return toBoundedString(from, to, mode, s)
	case from == types.VariantType || to == types.VariantType:
		return variantConversion(from, to, mode, s)
	case to.IsString():
		return toString(from, mode, s), nil
	case from.IsNested():
		return nestedConversion(from, to, mode, s)
	case IsTemporal(from) || IsTemporal(to):
		c, err := temporalConversion(from, to, mode, s)
		if mode == Try && err == nil && !c.total {
			c.kernel, c.total, c.nullable = tolerant(c.kernel), true, true
		}
		return c, err
	case from.IsString():
		return fromString(to, mode), nil
	}
	return numberConversion(from, to, mode), nil
}

func (c conversion) call(e expr.Expr, t types.DataType, mode Mode, pos types.Position) *expr.Call {
	fn := &expr.Function{
		Name: "cast", Key: c.key, Strict: true, Cheap: c.cheap, Total: c.total, New: expr.Stateless(c.kernel),
		Swell: swellOf(e.Type(), t), Borrows: isRelabeling(e.Type(), t),
	}
	lossless := IsLossless(e.Type(), t)
	if !lossless {
		fn.Key += [...]string{Legacy: " legacy", ANSI: "", Try: " try"}[mode]
	}
	call := expr.NewCall(fn, t, e)
	call.Null = call.Null || c.nullable || MayGiveNull(e.Type(), t) || mode == Try && !lossless
	call.Pos = pos
	return call
}

// convert runs the kernel on the rows of in that are not NULL.
func (c conversion) convert(out, in *vector.Vector) error {
	if in.Nulls == nil {
		return c.kernel(out, []*vector.Vector{in})
	}
	var rows []int32
	for i, null := range in.Nulls {
		if !null {
			rows = append(rows, int32(i))
		}
	}
	copy(out.NullMask(), in.Nulls)
	if rows == nil {
		return nil
	}
	present, converted := vector.New(in.Type), vector.Make(out.Type, len(rows))
	present.Gather(in, rows)
	present.Nulls = nil
	if err := c.kernel(converted, []*vector.Vector{present}); err != nil {
		return err
	}
	out.Scatter(rows, converted)
	return nil
}

// relabel is the kernel of a cast that leaves the values as they are.
func relabel(out *vector.Vector, args []*vector.Vector) error {
	if out.Len > 0 {
		out.Slice(args[0], 0, out.Len)
	}
	return nil
}

// tolerant returns a kernel that gives NULL on the rows where k fails.
func tolerant(k expr.Kernel) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		var failure *types.Error
		if err := k(out, args); !errors.As(err, &failure) {
			return err
		}
		out.Reset(out.Len)
		row, result := []*vector.Vector{vector.New(args[0].Type)}, vector.New(out.Type)
		for i := range out.Len {
			row[0].Slice(args[0], i, i+1)
			if result.Reset(1); k(result, row) != nil {
				result.SetNull(0)
			}
			out.CopyRow(i, result, 0)
		}
		return nil
	}
}
