// Package text declares the functions of strings and binary values: patterns,
// encodings, formatting, URLs and encryption among them. It is not offered to
// users and may change.
package text

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// MaxBytes is the longest string that a function makes by repeating, padding, replacing or joining.
const MaxBytes = 1 << 30

// reserve is checkSize for a value that is about to be added to out.
func reserve(name string, out *vector.Vector, size int64) error {
	err := checkSize(name, size)
	if err == nil {
		out.Expect(size)
	}
	return err
}

func checkSize(name string, size int64) error {
	if size > MaxBytes {
		return types.Errorf("EXCEED_LIMIT_LENGTH",
			"%s would make a value of %d bytes, and the limit is %d", name, size, MaxBytes)
	}
	return nil
}

// A string need not be valid UTF-8. As in Spark, the first byte of a character
// alone gives its width, and a byte that cannot start one is a character itself.

// charWidth returns the bytes of the first character of s, which is not empty.
func charWidth(s string) int {
	switch b := s[0]; {
	case b < 0xC2 || b > 0xF4:
		return 1
	case b < 0xE0:
		return min(2, len(s))
	case b < 0xF0:
		return min(3, len(s))
	}
	return min(4, len(s))
}

// These have the lowest and the highest bit of each byte.
const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

func wordAt(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at:]) }

// asciiPrefix returns the length of the run of ASCII that s starts with.
func asciiPrefix(s string) int {
	b, i := asBytes(s), 0
	for ; i+32 <= len(b); i += 32 {
		if block := b[i : i+32]; (wordAt(block, 0)|wordAt(block, 8)|wordAt(block, 16)|wordAt(block, 24))&highBits != 0 {
			break
		}
	}
	for i+8 <= len(b) && wordAt(b, i)&highBits == 0 {
		i += 8
	}
	for i < len(b) && b[i] < 0x80 {
		i++
	}
	return i
}

func countChars(s string) int {
	n, at := len(s), 0
	for at+8 <= len(s) {
		word := wordAt(asBytes(s), at)
		starts := word & (word << 1) & highBits                         // bytes from 0xC0 on
		pairs := starts &^ (word << 2) & (word&(0x1e*ones) + 0x7f*ones) // from 0xC2 to 0xDF
		if starts == pairs && pairs&(pairs<<8) == 0 && at+8 < len(s) {  // No character has over two bytes.
			n, at = n-bits.OnesCount64(pairs), at+8+int(pairs>>63)
			continue
		}
		for end := at + 8; at < end; {
			width := charWidth(s[at:])
			n, at = n-width+1, at+width
		}
	}
	for at < len(s) {
		width := charWidth(s[at:])
		n, at = n-width+1, at+width
	}
	return n
}

// skipChars returns the bytes of the first n characters of s, or of all if there are fewer.
func skipChars(s string, n int) int {
	at := asciiPrefix(s[:min(max(n, 0), len(s))])
	for n -= at; n > 0 && at < len(s); n-- {
		at += charWidth(s[at:])
	}
	return at
}

// units is what positions count: the characters of a string, or the bytes of a binary value.
type units bool

const (
	inChars units = false
	inBytes units = true
)

func unitsOf(t types.DataType) units { return t == types.BinaryType }

func (u units) count(s string) int {
	if u == inBytes {
		return len(s)
	}
	return countChars(s)
}

func (u units) skip(s string, n int) int {
	if u == inBytes {
		return min(max(n, 0), len(s))
	}
	return skipChars(s, n)
}

// asBytes and asString share memory with their argument, which must not change meanwhile.
func asBytes(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// column is a vector of strings, opened for a hot loop.
type column struct {
	spans []vector.Span
	bytes string
}

func open(v *vector.Vector) column { return column{vector.Values[vector.Span](v), asString(v.Bytes)} }

func (c column) at(i int) string {
	span := c.spans[i]
	return c.bytes[span.Off : span.Off+span.Len]
}

// units returns what counts the rows' characters fastest: bytes, if one pass over their buffer shows them to be ASCII.
func (c column) units(u units) units {
	if u == inBytes {
		return u
	}
	end, dense := c.extent()
	if dense && isASCII(c.bytes[c.spans[0].Off:end]) {
		return inBytes
	}
	return inChars
}

func isASCII(s string) bool { return asciiPrefix(s) == len(s) }

// part returns the span of the bytes from up to to of row i.
func (c column) part(i, from, to int) vector.Span {
	return vector.Span{Off: c.spans[i].Off + uint32(from), Len: uint32(to - from)}
}

// slicing returns a kernel whose result in row i is a part of s, the first argument. No bytes are copied.
func slicing(part func(s string, args []*vector.Vector, i int) (from, to int)) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		in, spans := open(args[0]), vector.Values[vector.Span](out)
		out.Borrow(args[0].Bytes)
		for i := range spans {
			from, to := part(in.at(i), args, i)
			spans[i] = in.part(i, from, to)
		}
		return nil
	}
}

// appending returns a kernel whose result in row i is what f appends to dst. F may return [builtin.ErrNull].
func appending(f func(dst []byte, args []*vector.Vector, i int) ([]byte, error)) expr.Kernel {
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		grown, err := f(out.Bytes, args, i)
		if err == nil {
			out.EndBytes(i, grown)
		}
		return err
	})
}

// growing is appending for a function that calls reserve. It appends to out.Bytes.
func growing(f func(out *vector.Vector, args []*vector.Vector, i int) ([]byte, error)) expr.Kernel {
	return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
		grown, err := f(out, args, i)
		if err == nil {
			out.EndBytes(i, grown)
		}
		return err
	})
}

// mapping is appending for a function of one string that cannot fail.
func mapping(f func(dst []byte, s string) []byte) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		in := open(args[0])
		for i := range in.spans {
			out.EndBytes(i, f(out.Bytes, in.at(i)))
		}
		return nil
	}
}

// total returns a strict function that cannot fail.
func total(k expr.Kernel) expr.Function {
	return expr.Function{Strict: true, Total: true, New: expr.Stateless(k)}
}

// plain returns the Bind of a strict function with one signature that cannot fail.
func plain(returns types.DataType, k expr.Kernel, wants ...builtin.Want) func(*builtin.Call) (expr.Expr, error) {
	return typed(returns, total(k), wants...)
}

// typed returns the Bind that casts the arguments and applies fn.
func typed(returns types.DataType, fn expr.Function, wants ...builtin.Want) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := c.Expect(wants...); err != nil {
			return nil, err
		}
		return c.Apply(returns, fn), nil
	}
}

// failing returns a strict function that may fail.
func failing(k expr.Kernel) expr.Function { return expr.Function{Strict: true, New: expr.Stateless(k)} }

// nullable returns bind, for a function whose result Spark takes to be nullable whatever its arguments.
func nullable(bind func(*builtin.Call) (expr.Expr, error)) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		e, err := bind(c)
		if call, ok := e.(*expr.Call); ok {
			call.Null = true
		}
		return e, err
	}
}

// withDefault returns bind, for a function whose argument i has a default that shows in its column name.
func withDefault(
	i int, value expr.Expr, text string, bind func(*builtin.Call) (expr.Expr, error),
) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Default(i, value, text)
		return bind(c)
	}
}

var stringOrBinary = builtin.String.Or(builtin.Binary)
