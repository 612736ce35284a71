package json

import (
	"encoding/base64"
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// NewPrinter returns the printer of flat vectors of type t as JSON.
func NewPrinter(o *Options, t types.DataType) (cast.Printer, error) {
	compact, err := o.newPrinter(t)
	if !o.Pretty && !o.ASCII {
		return compact, err
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		text := compact(nil, v, i)
		if o.Pretty {
			var s jsontext.Scanner
			s.Reset(record.View(text))
			text = indent(nil, &s, 0)
		}
		if o.ASCII {
			return jsontext.AppendASCII(dst, record.View(text))
		}
		return append(dst, text...)
	}, err
}

func (o *Options) newPrinter(t types.DataType) (cast.Printer, error) {
	present, err := o.newValuePrinter(t)
	return func(dst []byte, v *vector.Vector, i int) []byte {
		if v.IsNull(i) {
			return append(dst, "null"...)
		}
		return present(dst, v, i)
	}, err
}

func (o *Options) newValuePrinter(t types.DataType) (cast.Printer, error) {
	switch {
	case t.Kind() == types.KindStruct:
		return o.structPrinter(t)
	case t.IsNested():
		return o.listPrinter(t)
	case t.IsString():
		return func(dst []byte, v *vector.Vector, i int) []byte { return jsontext.AppendQuoted(dst, v.Str(i)) }, nil
	case t == types.BinaryType:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.BytesAt(i)), '"')
		}, nil
	}
	plain, err := o.NewPrinter(t)
	_, hasPattern := o.Patterns[t.Kind()]
	switch {
	case cast.IsTemporal(t) && !hasPattern: // It has nothing to escape.
		return func(dst []byte, v *vector.Vector, i int) []byte { return append(plain(append(dst, '"'), v, i), '"') }, err
	case cast.IsTemporal(t):
		return func(dst []byte, v *vector.Vector, i int) []byte { return quoteFrom(plain(dst, v, i), len(dst)) }, err
	case t.IsFloating():
		return func(dst []byte, v *vector.Vector, i int) []byte {
			grown := plain(dst, v, i)
			if grown[len(grown)-1] > '9' { // NaN or Infinity
				return quoteFrom(grown, len(dst))
			}
			return grown
		}, err
	}
	return plain, err
}

// quoteFrom makes a JSON string of what dst holds from start on.
func quoteFrom(dst []byte, start int) []byte {
	grown := jsontext.AppendQuoted(dst, record.View(dst[start:]))
	return append(grown[:start], grown[len(dst):]...)
}

func (o *Options) structPrinter(t types.DataType) (cast.Printer, error) {
	keys, parts := make([][]byte, t.NumFields()), make([]cast.Printer, t.NumFields())
	for k, f := range t.Fields() {
		keys[k] = append(jsontext.AppendQuoted(nil, f.Name), ':')
		var err error
		if parts[k], err = o.newValuePrinter(f.Type); err != nil {
			return nil, err
		}
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, '{')
		for k, kid := range v.Kids {
			if !kid.IsNull(i) {
				dst = append(parts[k](append(dst, keys[k]...), kid, i), ',')
			} else if !o.IgnoreNullFields {
				dst = append(append(dst, keys[k]...), "null,"...)
			}
		}
		return closeList(dst, '}')
	}, nil
}

func (o *Options) listPrinter(t types.DataType) (cast.Printer, error) {
	last, brackets := t.NumFields()-1, "[]"
	element, err := o.newPrinter(t.Field(last).Type)
	var key cast.Printer
	if t.Kind() == types.KindMap {
		key, brackets = o.keyPrinter(t.Key()), "{}"
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, brackets[0])
		for j, to := v.Range(i); j < to; j++ {
			if key != nil {
				dst = append(quoteFrom(key(dst, v.Kids[0], j), len(dst)), ':')
			}
			dst = append(element(dst, v.Kids[last], j), ',')
		}
		return closeList(dst, brackets[1])
	}, err
}

// keyPrinter prints a map's key as Spark holds it in memory: a date is its days, and a struct [1,2].
func (o *Options) keyPrinter(t types.DataType) cast.Printer {
	plain := cast.NewPrinter(t, cast.AsString, o.Settings)
	var parts []cast.Printer
	for _, f := range t.Fields() {
		parts = append(parts, o.keyPrinter(f.Type))
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		switch {
		case v.IsNull(i):
			return append(dst, "null"...)
		case cast.IsTemporal(t) && v.Layout.IsInteger():
			return strconv.AppendInt(dst, v.Int(i), 10)
		case t.Kind() == types.KindStruct:
			dst = append(dst, '[')
			for k, part := range parts {
				dst = append(part(dst, v.Kids[k], i), ',')
			}
		case t.Kind() == types.KindArray:
			dst = append(dst, '[')
			for j, to := v.Range(i); j < to; j++ {
				dst = append(parts[0](dst, v.Kids[0], j), ',')
			}
		default:
			return plain(dst, v, i)
		}
		return closeList(dst, ']')
	}
}
