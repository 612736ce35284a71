package numeric

import (
	"crypto/subtle"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("bitwise",
		builtin.Func{Name: "&", Params: "a, b", Help: "The bits set in both.", Bind: onBytes(andBytes)},
		builtin.Func{Name: "|", Params: "a, b", Help: "The bits set in either.", Bind: onBytes(orBytes)},
		builtin.Func{Name: "^", Params: "a, b", Help: "The bits set in just one.", Bind: onBytes(func(r, a, b []byte) { subtle.XORBytes(r, a, b) })},
		builtin.Func{Name: "~", Params: "n", Help: "N with every bit flipped.", Bind: bindComplement},
		shift("shiftleft", "<<", "N with its bits moved left.", shiftLeft[int32], shiftLeft[int64]),
		shift("shiftright", ">>", "N with its bits moved right, keeping its sign.", shiftRight[int32], shiftRight[int64]),
		shift("shiftrightunsigned", ">>>", "N with its bits moved right, bringing in zeros.",
			shiftUnsigned[int32, uint32], shiftUnsigned[int64, uint64]),
		builtin.Func{Name: "bit_count", Params: "n", Help: "How many bits of n, as a bigint, are set.", Bind: bindBitCount},
		builtin.Func{Name: "bit_get", Aliases: []string{"getbit"}, Params: "n, position", Help: "One bit of n, counting from 0 at the lowest.", Bind: bindBitGet},
	)
	builtin.Register("misc",
		bitmapPlace("bitmap_bucket_number", "Which bitmap holds n.", func(n int64) int64 {
			if n > 0 {
				return 1 + (n-1)/bitmapBits
			}
			return n / bitmapBits
		}),
		bitmapPlace("bitmap_bit_position", "Which bit of its bitmap stands for n.", func(n int64) int64 {
			if n > 0 {
				return (n - 1) % bitmapBits
			}
			return -n % bitmapBits
		}),
		builtin.Func{Name: "bitmap_count", Params: "bitmap", Help: "How many bits of a binary value are set.", Bind: bindBitmapCount},
	)
}

// bitmapBits is the size of the bitmaps that bitmap_construct_agg makes.
const bitmapBits = 1 << 15

// onBytes binds an operator that treats every bit alike, so that one loop serves all widths.
func onBytes(combine func(r, a, b []byte)) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Text = infix(c, c.Name)
		t, err := operandType(c, types.IntegerType)
		if err != nil {
			return nil, err
		}
		if !t.IsIntegral() {
			return nil, c.Mismatch("BINARY_OP_WRONG_TYPE", "it takes integers, not %s", t.SQL())
		}
		err = castAll(c, t)
		return total(c, t, func(out *vector.Vector, args []*vector.Vector) error {
			combine(out.Data, args[0].Data[:len(out.Data)], args[1].Data[:len(out.Data)])
			return nil
		}), err
	}
}

func andBytes(r, a, b []byte) {
	for i := range r {
		r[i] = a[i] & b[i]
	}
}

func orBytes(r, a, b []byte) {
	for i := range r {
		r[i] = a[i] | b[i]
	}
}

func bindComplement(c *builtin.Call) (expr.Expr, error) {
	c.Text = "~" + c.Texts[0]
	err := c.Expect(builtin.Integral)
	return total(c, c.Type(0), func(out *vector.Vector, args []*vector.Vector) error {
		for i, b := range args[0].Data[:len(out.Data)] {
			out.Data[i] = ^b
		}
		return nil
	}), err
}

func shiftLeft[T int32 | int64](r, values []T, distances []int32, mask int32) {
	for i, n := range values {
		r[i] = n << (distances[i] & mask & 63)
	}
}

func shiftRight[T int32 | int64](r, values []T, distances []int32, mask int32) {
	for i, n := range values {
		r[i] = n >> (distances[i] & mask & 63)
	}
}

func shiftUnsigned[T int32 | int64, U uint32 | uint64](r, values []T, distances []int32, mask int32) {
	for i, n := range values {
		r[i] = T(U(n) >> (distances[i] & mask & 63))
	}
}

// shifter moves values by the bits of their distances that are in the mask.
type shifter[T int32 | int64] func(r, values []T, distances []int32, mask int32)

func (s shifter[T]) kernel(out *vector.Vector, args []*vector.Vector) error {
	s(vector.Values[T](out), vector.Values[T](args[0]), vector.Values[int32](args[1]), int32(8*out.Layout.Width()-1))
	return nil
}

// shift declares a shift, which as in Java uses only the low bits of the distance.
func shift(name, symbol, help string, narrow shifter[int32], wide shifter[int64]) builtin.Func {
	return builtin.Func{Name: name, Aliases: []string{symbol}, Params: "n, distance", Help: help, Bind: func(c *builtin.Call) (expr.Expr, error) {
		if c.Name == symbol {
			c.Text = infix(c, symbol)
		}
		err := c.Expect(builtin.Int.Or(builtin.Long), builtin.Int)
		if c.Type(0) == types.LongType {
			return total(c, types.LongType, wide.kernel), err
		}
		return total(c, types.IntegerType, narrow.kernel), err
	}}
}

func bindBitCount(c *builtin.Call) (expr.Expr, error) {
	if t := c.Type(0); !t.IsIntegral() && t != types.BooleanType && t != types.NullType {
		return nil, c.WrongType(0, "an integer or BOOLEAN")
	}
	err := c.CastArg(0, types.LongType)
	return total(c, types.IntegerType, builtin.Map1(func(n int64) int32 { return int32(bits.OnesCount64(uint64(n))) })), err
}

func bindBitGet(c *builtin.Call) (expr.Expr, error) {
	err := c.Expect(builtin.Integral, builtin.Int)
	return c.Strict(types.ByteType, builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		position, size := args[1].Int(i), 8*int64(args[0].Layout.Width())
		if position < 0 || position >= size {
			return types.Errorf("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
				"%s has bits 0 to %d, not %d", args[0].Type.SQL(), size-1, position)
		}
		out.SetInt(i, args[0].Int(i)>>position&1)
		return nil
	})), err
}

func bitmapPlace(name, help string, f func(int64) int64) builtin.Func {
	return builtin.Func{Name: name, Params: "n", Help: help, Bind: builtin.Overloads(
		builtin.Sig{Args: builtin.Takes(builtin.Long), Returns: types.LongType, Kernel: builtin.Map1(f), Total: true},
	)}
}

func bindBitmapCount(c *builtin.Call) (expr.Expr, error) {
	if c.Type(0) != types.BinaryType {
		return nil, c.WrongType(0, "BINARY")
	}
	return total(c, types.LongType, builtin.Map1(func(bitmap string) (count int64) {
		for i := range len(bitmap) {
			count += int64(bits.OnesCount8(bitmap[i]))
		}
		return count
	})), nil
}
