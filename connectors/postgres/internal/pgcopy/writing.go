package pgcopy

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// appendFunc adds row i of v, which is flat and not NULL there, to dst.
type appendFunc func(dst []byte, v *vector.Vector, i int) ([]byte, error)

// writing is how values of one type go to a column of another, in each of COPY's formats. Without binary the server
// has to parse them, and without text they cannot go there.
type writing struct{ binary, text appendFunc }

// valueFunc returns row i of v as a column takes it, and whether the column can hold it.
type valueFunc[T any] func(v *vector.Vector, i int) (T, bool)

var (
	errMisfit  = errors.New("the value is not one of that type's")
	errNUL     = errors.New("text in PostgreSQL cannot have the character NUL; remove it, or write bytes")
	errNotUTF8 = errors.New("the text is not UTF-8; use make_valid_utf8, or write bytes")
)

// newWriting converts values as the server does for an INSERT. It also lets the server parse text as any type.
func newWriting(from types.DataType, to Type, settings conf.Settings) writing {
	if to.Element != nil && from.Kind() == types.KindArray {
		from, depth := innermost(from)
		element := newWriting(from, *to.Element, settings)
		if element.text == nil || depth > maxDimensions {
			return writing{}
		}
		return arrayWriting(depth, *to.Element, element)
	}
	if from == types.NullType {
		return writing{appendBytes, appendBytes} // It has no values.
	}
	w := typedWriting(from, to, settings)
	if w.text == nil && from.IsString() && to.Kind != "bytea" { // A bytea would take a backslash for an escape.
		w.text = appendString
	}
	return w
}

func typedWriting(from types.DataType, to Type, settings conf.Settings) writing {
	isExact := from.IsIntegral() || from.Kind() == types.KindDecimal
	switch kind := to.Kind; {
	case kind == "bool" && from == types.BooleanType:
		return writingOf(booleans, boolsAs(0, 1), boolsAs('f', 't'))
	case kind == "int2" && from.IsNumeric():
		return integerWriting(from, math.MaxInt16, appendInt16)
	case kind == "int4" && from.IsNumeric():
		return integerWriting(from, math.MaxInt32, appendInt32)
	case kind == "int8" && from.IsNumeric():
		return integerWriting(from, math.MaxInt64, appendInt64)
	case kind == "float4" && from.IsNumeric():
		return writingOf(floats(from), appendFloat32, cast.AppendFloat)
	case kind == "float8" && from.IsNumeric():
		return writingOf(doubles(from), appendFloat64, cast.AppendDouble)
	case kind == "numeric" && isExact:
		return numericWriting(from)
	case kind == "money" && isExact:
		return moneyWriting(from, to)
	case kind == "oid" && isExact:
		return writing{text: integerWriting(from, math.MaxInt64, appendInt64).text}
	case kind == "numeric" && from.IsFloating(), kind == "other" && (from.IsNumeric() || from == types.BooleanType):
		return writing{text: printed(from, settings)}
	case (kind == "bit" || kind == "varbit") && from == types.BooleanType:
		return writingOf(booleans, nil, boolsAs('0', '1'))
	case (kind == "bit" || kind == "varbit") && from == types.BinaryType:
		return writing{text: appendString} // Spark reads bits as the bytes of their text.
	case kind == "bytea" && from == types.BinaryType:
		return writing{appendBytes, appendHex}
	case from.IsString() && kind == "uuid":
		return writing{appendUUID, appendString}
	case from.IsString() && kind == "jsonb":
		return writing{appendJSONB, appendString}
	case from.IsString() && (isText(kind) || kind == "json" || kind == "enum"):
		return writing{appendString, appendString}
	case isText(kind) && (from.IsNumeric() || from == types.BooleanType || cast.IsTemporal(from)):
		text := printed(from, settings)
		return writing{text, text}
	}
	return datetimeWriting(from, to.Kind, conf.TimeZone.Get(settings))
}

func isText(kind string) bool {
	return kind == "text" || kind == "varchar" || kind == "bpchar" || kind == "name"
}

// writingOf joins the making of a value with its two forms, of which the binary one may be nil.
func writingOf[T any](value valueFunc[T], binary, text func([]byte, T) []byte) writing {
	with := func(form func([]byte, T) []byte) appendFunc {
		if form == nil {
			return nil
		}
		return func(dst []byte, v *vector.Vector, i int) ([]byte, error) {
			x, ok := value(v, i)
			if !ok {
				return nil, errMisfit
			}
			return form(dst, x), nil
		}
	}
	return writing{with(binary), with(text)}
}

// then converts the values of a valueFunc further.
func then[T, U any](value valueFunc[T], next func(T) (U, bool)) valueFunc[U] {
	return func(v *vector.Vector, i int) (converted U, ok bool) {
		x, ok := value(v, i)
		if !ok {
			return converted, false
		}
		return next(x)
	}
}

func booleans(v *vector.Vector, i int) (bool, bool)  { return vector.Values[bool](v)[i], true }
func integers(v *vector.Vector, i int) (int64, bool) { return v.Int(i), true }

func boolsAs(no, yes byte) func([]byte, bool) []byte {
	return func(dst []byte, b bool) []byte {
		if b {
			return append(dst, yes)
		}
		return append(dst, no)
	}
}

func appendInt16(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint16(dst, uint16(n)) }
func appendInt32(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }
func appendInt64(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

func appendFloat32(dst []byte, f float32) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(f))
}

func appendFloat64(dst []byte, f float64) []byte {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(f))
}

// integerWriting rounds as the server does: half of a decimal goes away from zero, and half of a float to the even.
func integerWriting(from types.DataType, most int64, form func([]byte, int64) []byte) writing {
	whole := integers
	if from.IsFloating() {
		whole = func(v *vector.Vector, i int) (int64, bool) {
			f := math.RoundToEven(v.Float(i))
			return int64(f), f >= math.MinInt64 && f < -math.MinInt64
		}
	} else if from.Kind() == types.KindDecimal {
		whole = func(v *vector.Vector, i int) (int64, bool) {
			n, _ := v.Decimal(i).Rescale(-from.Scale(), decimal.HalfUp)
			return int64(n.Lo), n.IsInt64()
		}
	}
	return writingOf(func(v *vector.Vector, i int) (int64, bool) {
		n, ok := whole(v, i)
		return n, ok && -most-1 <= n && n <= most
	}, form, decimal.AppendInt)
}

func floats(from types.DataType) valueFunc[float32] {
	if !from.IsFloating() {
		scale := scaleOf(from)
		return then(unscaled(from), func(n decimal.Int128) (float32, bool) { return n.Float32(scale), true })
	}
	return func(v *vector.Vector, i int) (float32, bool) {
		wide := v.Float(i)
		narrow := float32(wide)
		return narrow, (narrow == 0) == (wide == 0) && math.IsInf(float64(narrow), 0) == math.IsInf(wide, 0)
	}
}

func doubles(from types.DataType) valueFunc[float64] {
	if !from.IsFloating() {
		scale := scaleOf(from)
		return then(unscaled(from), func(n decimal.Int128) (float64, bool) { return n.Float64(scale), true })
	}
	return func(v *vector.Vector, i int) (float64, bool) { return v.Float(i), true }
}

// unscaled gives integers and decimals alike.
func unscaled(from types.DataType) valueFunc[decimal.Int128] {
	if from.IsIntegral() {
		return func(v *vector.Vector, i int) (decimal.Int128, bool) { return decimal.FromInt64(v.Int(i)), true }
	}
	return func(v *vector.Vector, i int) (decimal.Int128, bool) { return v.Decimal(i), true }
}

// numericWriting sends all digits. The server rounds them to the column's, and refuses a value that is too large.
func numericWriting(from types.DataType) writing {
	scale := scaleOf(from)
	return writingOf(unscaled(from),
		func(dst []byte, n decimal.Int128) []byte { return appendNumeric(dst, n, scale) },
		func(dst []byte, n decimal.Int128) []byte { return n.Append(dst, scale) })
}

// moneyWriting has no binary form, which would depend on the digits of the server's currency.
func moneyWriting(from types.DataType, to Type) writing {
	scale := scaleOf(from)
	return writingOf(unscaled(from), nil, func(dst []byte, n decimal.Int128) []byte {
		dst = n.Append(dst, scale)
		if to.DecimalComma && scale > 0 {
			dst[len(dst)-scale-1] = ','
		}
		return dst
	})
}

func printed(from types.DataType, settings conf.Settings) appendFunc {
	printer := cast.NewPrinter(from, cast.AsString, settings)
	return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return printer(dst, v, i), nil }
}

func appendBytes(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	return append(dst, v.BytesAt(i)...), nil
}

func appendHex(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	return hex.AppendEncode(append(dst, `\x`...), v.BytesAt(i)), nil
}

func appendString(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	text := v.BytesAt(i)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errNUL
	}
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	return append(dst, text...), nil
}

func appendJSONB(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	const version = 1
	return appendString(append(dst, version), v, i)
}

// appendUUID takes what the server does: 32 hexadecimal digits, perhaps in braces, with a hyphen after any four.
func appendUUID(dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
	text := v.BytesAt(i)
	if len(text) > 2 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	var digits [32]byte
	for at := 0; at < len(digits); at += 4 {
		if at > 0 && len(text) > 0 && text[0] == '-' {
			text = text[1:]
		}
		if len(text) < 4 {
			return nil, errMisfit
		}
		*(*[4]byte)(digits[at:]), text = [4]byte(text), text[4:]
	}
	if dst, err = hex.AppendDecode(dst, digits[:]); err != nil || len(text) > 0 {
		return nil, errMisfit
	}
	return dst, nil
}
