package cast

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Style is one of Spark's ways to write a value.
type Style uint8

// The styles.
const (
	AsString Style = iota // as a cast to string gives it: {1, a}
	AsShown               // as Show prints it: the same, but with NULL in capitals and binary in hexadecimal
	AsHive                // as the spark-sql command prints it: {"n":1,"s":"a"}
)

// Printer adds row i of v to dst. Goroutines can share it.
type Printer func(dst []byte, v *vector.Vector, i int) []byte

// NewPrinter returns the printer for vectors of type t, which may hold NULLs and be dictionary-encoded.
func NewPrinter(t types.DataType, style Style, s conf.Settings) Printer {
	p := printing{style: style, settings: s, plain: style != AsString || conf.ANSI.Get(s)}
	return p.orNull(p.value(t), "NULL")
}

// Text returns row i of v. For many rows, use [NewPrinter].
func Text(v *vector.Vector, i int, style Style, s conf.Settings) string {
	return string(NewPrinter(v.Type, style, s)(nil, v, i))
}

func toString(from types.DataType, mode Mode, s conf.Settings) conversion {
	if from == types.BooleanType {
		return conversion{total: true, kernel: booleanToString}
	}
	write := printing{style: AsString, settings: s, plain: mode != Legacy}.value(from)
	return conversion{total: true, kernel: func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			out.EndBytes(i, write(out.Bytes, args[0], i))
		}
		return nil
	}}
}

func booleanToString(out *vector.Vector, args []*vector.Vector) error {
	out.Bytes = append(out.Bytes, "falsetrue"...)
	start, spans := uint32(len(out.Bytes)-len("falsetrue")), vector.Values[vector.Span](out)
	words := [2]vector.Span{{Off: start, Len: 5}, {Off: start + 5, Len: 4}}
	for i, flag := range args[0].Data[:len(spans)] {
		spans[i] = words[flag&1]
	}
	return nil
}

type printing struct {
	style    Style
	settings conf.Settings
	plain    bool // small decimals have no exponent
}

func (printing) orNull(write Printer, null string) Printer {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		switch {
		case v.IsNull(i):
			return append(dst, null...)
		case v.Dict != nil:
			return write(dst, v.Dict, int(v.Codes()[i]))
		}
		return write(dst, v, i)
	}
}

// value returns the printer for flat rows that are not NULL.
func (p printing) value(t types.DataType) Printer {
	switch {
	case t.IsNested():
		return p.nested(t)
	case IsTemporal(t):
		return temporalPrinter(t, p.style, p.settings)
	case t == types.VariantType:
		return printVariant
	case t == types.BinaryType && p.style != AsString:
		return p.binary()
	case t.IsIntegral():
		return func(dst []byte, v *vector.Vector, i int) []byte { return decimal.AppendInt(dst, v.Int(i)) }
	case t.IsFloating():
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return appendFloat(dst, v.Float(i), 8*v.Layout.Width())
		}
	case IsDecimal(t) && p.plain:
		return func(dst []byte, v *vector.Vector, i int) []byte { return v.Decimal(i).Append(dst, t.Scale()) }
	case IsDecimal(t):
		return func(dst []byte, v *vector.Vector, i int) []byte { return v.Decimal(i).AppendScientific(dst, t.Scale()) }
	case t == types.BooleanType:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return strconv.AppendBool(dst, vector.Values[bool](v)[i])
		}
	}
	return appendBytes
}

func appendBytes(dst []byte, v *vector.Vector, i int) []byte { return append(dst, v.BytesAt(i)...) }

func (p printing) binary() Printer {
	switch style := conf.BinaryOutputStyle.Get(p.settings); {
	case style == "UTF8" || style == "DEFAULT" && p.style == AsHive:
		return appendBytes
	case style == "BASE64":
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return base64.RawStdEncoding.AppendEncode(dst, v.BytesAt(i))
		}
	case style == "HEX":
		return func(dst []byte, v *vector.Vector, i int) []byte { return fmt.Appendf(dst, "%X", v.BytesAt(i)) }
	case style == "BASIC":
		return func(dst []byte, v *vector.Vector, i int) []byte {
			dst = append(dst, '[')
			for k, b := range v.BytesAt(i) {
				dst = strconv.AppendInt(p.separate(dst, k, ", "), int64(int8(b)), 10)
			}
			return append(dst, ']')
		}
	}
	return func(dst []byte, v *vector.Vector, i int) []byte { return fmt.Appendf(dst, "[% X]", v.BytesAt(i)) }
}

// separate adds what goes before item k of a list.
func (printing) separate(dst []byte, k int, comma string) []byte {
	if k == 0 {
		return dst
	}
	return append(dst, comma...)
}

// part returns the printer for an element, key, value or field.
func (p printing) part(t types.DataType) Printer {
	switch {
	case p.style == AsShown:
		return p.orNull(p.value(t), "NULL")
	case p.style == AsHive && t.IsString():
		return p.orNull(func(dst []byte, v *vector.Vector, i int) []byte {
			return append(appendBytes(append(dst, '"'), v, i), '"')
		}, "null")
	}
	return p.orNull(p.value(t), "null")
}

func (p printing) nested(t types.DataType) Printer {
	parts, comma := make([]Printer, t.NumFields()), ", "
	for k := range parts {
		parts[k] = p.part(t.Field(k).Type)
	}
	if p.style == AsHive {
		comma = ","
	}
	switch {
	case t.Kind() == types.KindStruct:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			dst = append(dst, '{')
			for k, write := range parts {
				if dst = p.separate(dst, k, comma); p.style == AsHive {
					dst = append(append(append(dst, '"'), t.Field(k).Name...), `":`...)
				}
				dst = write(dst, v.Kids[k], i)
			}
			return append(dst, '}')
		}
	case t.Kind() == types.KindMap && p.style == AsHive:
		return sortedMap(parts[0], parts[1])
	}
	brackets := "[]"
	if t.Kind() == types.KindMap {
		brackets = "{}"
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, brackets[0])
		from, to := v.Range(i)
		for j := from; j < to; j++ {
			dst = p.separate(dst, j-from, comma)
			for k, write := range parts {
				dst = write(p.separate(dst, k, " -> "), v.Kids[k], j)
			}
		}
		return append(dst, brackets[1])
	}
}

// sortedMap prints a map with its entries in the order of their text.
func sortedMap(key, value Printer) Printer {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		var entries [][]byte
		for j, end := v.Range(i); j < end; j++ {
			entries = append(entries, value(append(key(nil, v.Kids[0], j), ':'), v.Kids[1], j))
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(append(append(dst, '{'), bytes.Join(entries, []byte{','})...), '}')
	}
}
