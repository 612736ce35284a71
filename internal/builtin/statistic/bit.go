package statistic

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "bit_and", Params: "expr", Help: "The bitwise AND of the integers.", Bind: bitwise(func(a, b int64) int64 { return a & b })},
		{Name: "bit_or", Params: "expr", Help: "The bitwise OR of the integers.", Bind: bitwise(func(a, b int64) int64 { return a | b })},
		{Name: "bit_xor", Params: "expr", Help: "The bitwise XOR of the integers.", Bind: bitwise(func(a, b int64) int64 { return a ^ b })},
		{Name: "bitmap_construct_agg", Params: "position", Help: "The bitmap that has the bits at the positions, from bitmap_bit_position, set.", Bind: constructBitmap},
		{Name: "bitmap_or_agg", Params: "bitmap", Help: "The union of the bitmaps.", Bind: combineBitmaps(0)},
		{Name: "bitmap_and_agg", Params: "bitmap", Help: "The intersection of the bitmaps.", Bind: combineBitmaps(0xff)},
	}...)
}

type folded struct {
	value int64
	some  bool
}

func bitwise(op func(a, b int64) int64) binder {
	fold := func(into *folded, n int64) {
		if into.some {
			n = op(into.value, n)
		}
		*into = folded{n, true}
	}
	fn := block[folded]{
		width: 1,
		update: func(f []folded, args []*vector.Vector, i int) error {
			fold(&f[0], args[0].Int(i))
			return nil
		},
		merge: func(f, other []folded) {
			if other[0].some {
				fold(&f[0], other[0].value)
			}
		},
		final: func(f []folded, out *vector.Vector, i int) error {
			if out.SetInt(i, f[0].value); !f[0].some {
				out.SetNull(i)
			}
			return nil
		},
	}.function("")
	return func(c *builtin.Call) (expr.Expr, error) {
		if t := c.Type(0); !t.IsIntegral() && t != types.NullType {
			return nil, c.WrongType(0, "an integer")
		}
		err := c.Expect(builtin.Integral)
		return aggregate(c, c.Type(0), fn, c.Args...), err
	}
}

const bitmapBytes = 4096

// bitmap returns the union of what update sets, with the bits of flip inverted in each byte.
func bitmap(c *builtin.Call, flip byte, update func(bits []byte, args []*vector.Vector, i int) error) expr.Expr {
	fn := block[byte]{
		width: bitmapBytes, update: update,
		merge: func(bits, other []byte) {
			for k, b := range other {
				bits[k] |= b
			}
		},
		final: func(bits []byte, out *vector.Vector, i int) error {
			out.SetBytes(i, bits)
			for k, b := range bits {
				out.BytesAt(i)[k] = b ^ flip
			}
			return nil
		},
	}.function("")
	fn.IgnoresDuplicates = true
	return neverNull(aggregate(c, types.BinaryType, fn, c.Args...))
}

func constructBitmap(c *builtin.Call) (expr.Expr, error) {
	err := c.Expect(builtin.Long)
	return bitmap(c, 0, func(bits []byte, args []*vector.Vector, i int) error {
		at := args[0].Int(i)
		if at < 0 || at >= 8*bitmapBytes {
			return types.Errorf("INVALID_BITMAP_POSITION",
				"a bitmap has positions from 0 to %d, and no %d", 8*bitmapBytes-1, at)
		}
		bits[at/8] |= 1 << (at % 8)
		return nil
	}), err
}

// combineBitmaps binds the union, or with all bits flipped the intersection: the complement of the union of the complements.
func combineBitmaps(flip byte) binder {
	return func(c *builtin.Call) (expr.Expr, error) {
		if c.Type(0) != types.BinaryType {
			return nil, c.WrongType(0, "BINARY")
		}
		return bitmap(c, flip, func(bits []byte, args []*vector.Vector, i int) error {
			other := args[0].BytesAt(i)
			n := min(len(other), len(bits))
			for k, b := range other[:n] {
				bits[k] |= b ^ flip
			}
			if flip != 0 {
				vector.Fill(bits[n:], flip)
			}
			return nil
		}), nil
	}
}
