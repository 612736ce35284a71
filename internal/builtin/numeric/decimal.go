package numeric

import (
	"fmt"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// leastScale is how many digits after the point a result keeps, however many it needs before it.
const leastScale = 6

// decimalOperation is an operator on two decimal types. A bigint operand stays one, as its layout is a short decimal's.
type decimalOperation struct {
	op                  operator
	mode                cast.Mode
	left, right, result types.DataType
	exact               bool // the result type holds every result of +, - or *, unrounded
}

func (op operator) onDecimals(c *builtin.Call, mode cast.Mode, safeDivisor bool) (expr.Expr, error) {
	d := &decimalOperation{op: op, mode: mode}
	left, right := c.Type(0), c.Type(1)
	var err error
	if d.left, err = decimalOperand(c, 0, right); err != nil {
		return nil, err
	}
	if d.right, err = decimalOperand(c, 1, left); err != nil {
		return nil, err
	}
	precision, scale := d.unbounded()
	d.result, d.exact = bound(precision, scale, op, conf.AllowPrecisionLoss.Get(c.Settings)), precision <= types.MaxPrecision
	t, kernel := d.result, d.byRow
	switch op {
	case plus, minus:
		kernel = d.add
	case times:
		kernel = d.multiply
	case over:
		kernel = d.divide
	case modulo:
		kernel = d.remainder
	case intoInt:
		t = types.LongType
	default:
	}
	return op.apply(c, t, mode, d.exact && (!op.divides() || safeDivisor && op != pmod), kernel), nil
}

// decimalOperand makes argument i a decimal or a bigint, and returns the decimal type that it counts as.
func decimalOperand(c *builtin.Call, i int, other types.DataType) (types.DataType, error) {
	t := other
	if c.Type(i) != types.NullType {
		t = cast.DecimalFor(cast.OperandType(c.Args[i], other, c.Settings))
	}
	if literal, ok := c.Args[i].(*expr.Literal); ok && c.Type(i).IsIntegral() && !literal.Nullable() {
		value := vector.Make(t, 1)
		value.SetDecimal(0, literal.Value.Decimal(0))
		c.Args[i] = &expr.Literal{Value: value}
	}
	if c.Type(i) == types.LongType {
		return t, nil
	}
	return t, c.CastArg(i, t)
}

// unbounded returns the result's digits before the limit of 38 is applied.
func (d *decimalOperation) unbounded() (precision, scale int) {
	s1, s2 := d.left.Scale(), d.right.Scale()
	whole1, whole2 := d.left.Precision()-s1, d.right.Precision()-s2
	switch d.op {
	case plus, minus:
		return max(whole1, whole2) + 1 + max(s1, s2), max(s1, s2)
	case times:
		return whole1 + whole2 + 1 + s1 + s2, s1 + s2
	case over:
		scale = max(leastScale, s1+d.right.Precision()+1)
		return whole1 + s2 + scale, scale
	case intoInt:
		return max(whole1+s2, 1), 0
	default:
		return min(whole1, whole2) + max(s1, s2), max(s1, s2)
	}
}

// bound cuts a result type to 38 digits.
func bound(precision, scale int, op operator, loseScale bool) types.DataType {
	const most = types.MaxPrecision
	switch whole := precision - scale; {
	case precision <= most:
	case loseScale:
		scale = max(most-whole, min(scale, leastScale))
	case op == over:
		scale = min(scale, most)
		if excess := min(whole, most) + scale - most; excess > 0 {
			scale -= excess/2 + 1
		}
	}
	return types.DecimalType(min(precision, most), min(scale, most))
}

// byRow is the kernel that suits every operator and all values.
func (d *decimalOperation) byRow(out *vector.Vector, args []*vector.Vector) error {
	for i := range out.Len {
		if err := d.row(out, args, i); err != nil {
			return err
		}
	}
	return nil
}

func (d *decimalOperation) row(out *vector.Vector, args []*vector.Vector, i int) error {
	x, y := args[0].Decimal(i), args[1].Decimal(i)
	if y.IsZero() && d.op.divides() {
		return d.op.zeroDivisor(out, i, d.mode)
	}
	switch r, ok := d.compute(x, y); {
	case ok && r.Fits(d.result.Precision()):
		out.SetDecimal(i, r)
	case d.mode == cast.ANSI:
		return cast.OutOfRange(fmt.Sprintf("%s %s %s", x.Text(d.left.Scale()), d.op, y.Text(d.right.Scale())), d.result)
	default:
		out.SetNull(i)
	}
	return nil
}

// words is the values of a decimal vector as 64-bit words, of which each value has one or two.
type words struct {
	all    []int64
	stride int
}

func wordsOf(v *vector.Vector) words {
	return words{unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(v.Data))), len(v.Data)/8), v.Layout.Width() / 8}
}

// low returns row i, if that fits an int64.
func (w words) low(i int) int64 { return w.all[i*w.stride] }

func (w words) set(i int, x decimal.Int128) {
	w.all[i*w.stride+w.stride-1] = x.Hi
	w.all[i*w.stride] = int64(x.Lo)
}

func (d *decimalOperation) divide(out *vector.Vector, args []*vector.Vector) error {
	shift, precision := d.result.Scale()+d.right.Scale()-d.left.Scale(), d.result.Precision()
	if shift < 0 || shift > decimal.MaxDigits || !allShort(args[0]) || !allShort(args[1]) {
		return d.byRow(out, args)
	}
	r, a, b := wordsOf(out), wordsOf(args[0]), wordsOf(args[1])
	for i := range out.Len {
		if q, ok := decimal.DivShort(a.low(i), b.low(i), shift, precision); ok {
			r.set(i, q)
		} else if err := d.row(out, args, i); err != nil {
			return err
		}
	}
	return nil
}

func (d *decimalOperation) remainder(out *vector.Vector, args []*vector.Vector) error {
	leftShift, rightShift := d.result.Scale()-d.left.Scale(), d.result.Scale()-d.right.Scale()
	if max(d.left.Precision()+leftShift, d.right.Precision()+rightShift) > decimal.MaxShort {
		return d.byRow(out, args)
	}
	r, a, b := operands[int64](out, args)
	f, g := decimal.ShortPow10(leftShift), decimal.ShortPow10(rightShift)
	for i, y := range b {
		if y != 0 {
			r[i] = a[i] * f % (y * g)
		} else if err := d.op.zeroDivisor(out, i, d.mode); err != nil {
			return err
		}
	}
	return nil
}

func (d *decimalOperation) compute(x, y decimal.Int128) (decimal.Int128, bool) {
	s1, s2, scale := d.left.Scale(), d.right.Scale(), d.result.Scale()
	switch d.op {
	case plus:
		return decimal.Add(x, s1, y, s2, scale)
	case minus:
		return decimal.Add(x, s1, y.Neg(), s2, scale)
	case times:
		return decimal.Mul(x, y, s1+s2-scale)
	case over:
		return decimal.Div(x, y, scale+s2-s1)
	case intoInt:
		return decimal.DivRound(x, y, s2-s1, decimal.Down)
	default:
	}
	rest := decimal.Rem(x, s1, y, s2)
	if d.op == pmod && rest.Sign() < 0 && y.Sign() > 0 {
		return decimal.Add(rest, scale, y, s2, scale)
	}
	return rest, true
}

func (d *decimalOperation) add(out *vector.Vector, args []*vector.Vector) error {
	leftShift, rightShift := d.result.Scale()-d.left.Scale(), d.result.Scale()-d.right.Scale()
	if leftShift == -1 && rightShift == -1 && args[0].Layout == vector.Int128 && args[1].Layout == vector.Int128 {
		return d.addAndRound(out, args)
	}
	// Two int64s, each times at most 10^18, sum to under 10^38.
	if !d.exact && (min(leftShift, rightShift) < 0 || max(leftShift, rightShift) > decimal.MaxShort || !allShort(args[0]) || !allShort(args[1])) {
		return d.byRow(out, args)
	}
	f, g := decimal.Pow10(leftShift), decimal.Pow10(rightShift)
	if d.op == minus {
		g = g.Neg()
	}
	if out.Layout == vector.Int64 {
		r, a, b := operands[int64](out, args)
		combineShort(r, a, b, int64(f.Lo), int64(g.Lo))
		return nil
	}
	r := vector.Values[decimal.Int128](out)
	clear(r)
	addMultiple(r, args[0], f)
	addMultiple(r, args[1], g)
	return nil
}

// addAndRound adds decimals of one scale and so many digits that the result has to lose the last.
func (d *decimalOperation) addAndRound(out *vector.Vector, args []*vector.Vector) error {
	r, a, b := operands[decimal.Int128](out, args)
	subtracts := d.op == minus
	for i, y := range b {
		if subtracts {
			y = y.Neg()
		}
		// Values of 38 digits cannot wrap around to a sum that is short.
		if sum := a[i].Add(y); sum.IsInt64() && sum.Lo+1<<62 < 1<<63 {
			r[i] = decimal.FromInt64((int64(sum.Lo) + (sum.Hi|1)*5) / 10)
		} else if err := d.row(out, args, i); err != nil {
			return err
		}
	}
	return nil
}

func combineShort(r, a, b []int64, f, g int64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		r[i] = a[i]*f + b[i]*g
	}
}

// addMultiple adds v times factor to r, wrapping around.
func addMultiple(r []decimal.Int128, v *vector.Vector, factor decimal.Int128) {
	if v.Layout == vector.Int64 {
		for i, x := range vector.Values[int64](v)[:len(r)] {
			r[i] = r[i].Add(decimal.FromInt64(x).MulWrap(factor))
		}
		return
	}
	for i, x := range vector.Values[decimal.Int128](v)[:len(r)] {
		r[i] = r[i].Add(x.MulWrap(factor))
	}
}

// allShort reports whether every value of v fits an int64.
func allShort(v *vector.Vector) bool {
	var excess int64
	if v.Layout == vector.Int128 {
		for _, x := range vector.Values[decimal.Int128](v) {
			excess |= x.Hi ^ int64(x.Lo)>>63
		}
	}
	return excess == 0
}

// multiply takes both operands as int64s, whose product is under 10^38, and starts again if one was not.
func (d *decimalOperation) multiply(out *vector.Vector, args []*vector.Vector) error {
	if d.result.Scale() != d.left.Scale()+d.right.Scale() {
		return d.byRow(out, args)
	}
	a, b, short := args[0], args[1], true
	if b.Layout == vector.Int128 {
		a, b = b, a
	}
	switch {
	case out.Layout == vector.Int64:
		multiplyShort(operands[int64](out, args))
	case a.Layout == vector.Int64:
		multiplyWidening(vector.Values[decimal.Int128](out), vector.Values[int64](a), vector.Values[int64](b))
	case b.Layout == vector.Int64:
		short = multiplyMixed(vector.Values[decimal.Int128](out), vector.Values[decimal.Int128](a), vector.Values[int64](b))
	default:
		short = multiplyWide(operands[decimal.Int128](out, args))
	}
	if short {
		return nil
	}
	return d.byRow(out, args)
}

func multiplyShort(r, a, b []int64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		r[i] = a[i] * b[i]
	}
}

func multiplyWidening(r []decimal.Int128, a, b []int64) {
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		r[i] = decimal.Mul64(a[i], b[i])
	}
}

func multiplyMixed(r, a []decimal.Int128, b []int64) (short bool) {
	var excess int64
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x := int64(a[i].Lo)
		excess |= a[i].Hi ^ x>>63
		r[i] = decimal.Mul64(x, b[i])
	}
	return excess == 0
}

func multiplyWide(r, a, b []decimal.Int128) (short bool) {
	var excess int64
	a, b = a[:len(r)], b[:len(r)]
	for i := range r {
		x, y := int64(a[i].Lo), int64(b[i].Lo)
		excess |= (a[i].Hi ^ x>>63) | (b[i].Hi ^ y>>63)
		r[i] = decimal.Mul64(x, y)
	}
	return excess == 0
}
