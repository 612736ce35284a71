package numeric

import (
	"encoding/hex"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("math",
		builtin.Func{Name: "bin", Params: "n", Help: "The bits of the bigint n, as a string.", Bind: builtin.Overloads(
			builtin.Sig{Args: builtin.Takes(builtin.Long), Returns: types.StringType, Total: true, Kernel: bitDigits(1)},
		)},
		builtin.Func{Name: "hex", Params: "value", Help: "A bigint, or the bytes of a string or binary value, in hexadecimal.", Bind: bindHex},
		builtin.Func{Name: "unhex", Params: "digits", Help: "The bytes that hexadecimal digits stand for, or NULL.", Bind: builtin.Overloads(
			builtin.Sig{Args: builtin.Takes(builtin.String), Returns: types.BinaryType, Kernel: builtin.Lift1(unhex), Nullable: true, Total: true},
		)},
		builtin.Func{
			Name: "conv", Params: "digits, fromBase, toBase", Bind: bindConv,
			Help: "A 64-bit number in another base, from 2 to 36; unsigned unless toBase is negative.",
		},
	)
}

func formatUnsigned(n uint64, base int) string { return strings.ToUpper(strconv.FormatUint(n, base)) }

func bindHex(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Long.Or(builtin.Binary).Or(builtin.String)); err != nil {
		return nil, err
	}
	if c.Type(0) == types.LongType {
		return total(c, types.StringType, bitDigits(4)), nil
	}
	return total(c, types.StringType, hexBytes), nil
}

const hexDigits = "0123456789ABCDEF"

// bitDigits returns the kernel that prints bigints with a digit for so many bits, up to 4.
func bitDigits(width int) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i, n := range vector.Values[int64](args[0]) {
			dst := out.Bytes
			for at := (bits.Len64(uint64(n|1)) - 1) &^ (width - 1); at >= 0; at -= width {
				dst = append(dst, hexDigits[n>>(at&63)&(1<<(width&7)-1)&15])
			}
			out.EndBytes(i, dst)
		}
		return nil
	}
}

func hexBytes(out *vector.Vector, args []*vector.Vector) error {
	for i := range out.Len {
		data := args[0].BytesAt(i)
		out.Expect(2 * int64(len(data)))
		dst := slices.Grow(out.Bytes, 2*len(data))
		for _, b := range data {
			dst = append(dst, hexDigits[b>>4], hexDigits[b&15])
		}
		out.EndBytes(i, dst)
	}
	return nil
}

func unhex(digits string) (string, error) {
	if len(digits)%2 != 0 {
		digits = "0" + digits
	}
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		return "", builtin.ErrNull
	}
	return string(decoded), nil
}

func bindConv(c *builtin.Call) (expr.Expr, error) {
	err, checked := c.Expect(builtin.String, builtin.Int), c.ANSI()
	call := orNull(c.Strict(types.StringType, builtin.Lift3(func(text string, from, to int32) (string, error) {
		text, base := strings.Trim(text, " "), int(max(to, -to))
		if text == "" || min(int(from), base) < 2 || max(int(from), base) > 36 {
			return "", builtin.ErrNull
		}
		digits, negative := strings.CutPrefix(text, "-")
		n, fits := leadingNumber(digits, int(from))
		switch large := n > math.MaxInt64; {
		case !fits && checked:
			return "", overflow(types.LongType, "%.100q in base %d", text, from)
		case to > 0 && negative && large:
			n = math.MaxUint64
		case to > 0 && negative:
			n = -n
		case to < 0 && large:
			return "-" + formatUnsigned(-n, base), nil
		case to < 0 && negative:
			return "-" + formatUnsigned(n, base), nil
		}
		return formatUnsigned(n, base), nil
	})))
	call.Fn.Key = modeKey(cast.ModeOf(c.Settings))
	return call, err
}

// leadingNumber reads digits of the base up to the first byte that is none. On overflow it gives the largest value.
func leadingNumber(text string, base int) (n uint64, fits bool) {
	for i := range len(text) {
		digit, err := strconv.ParseUint(text[i:i+1], base, 64)
		if err != nil {
			break
		}
		hi, lo := bits.Mul64(n, uint64(base))
		if n = lo + digit; hi != 0 || n < lo {
			return math.MaxUint64, false
		}
	}
	return n, true
}
