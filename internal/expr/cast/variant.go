package cast

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// variantConversion converts from or to VARIANT. Only TRY_CAST turns a failure into NULL.
func variantConversion(_, to types.DataType, mode Mode, s conf.Settings) (conversion, error) {
	if to == types.VariantType {
		return conversion{kernel: ToVariant, total: true}, nil
	}
	return conversion{total: mode == Try, nullable: true, key: conf.TimeZone.Get(s).ID(), kernel: func(out *vector.Vector, args []*vector.Vector) error {
		r := VariantReader{Try: mode == Try, Settings: s}
		for i := range out.Len {
			if err := r.Read(out, i, variant.Value(args[0].Str(i))); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// ToVariant is the kernel that makes variants of values, with objects for structs and maps.
func ToVariant(out *vector.Vector, args []*vector.Vector) error {
	var b variant.Builder
	for i := range out.Len {
		grown, err := appendVariant(&b, out.Bytes, args[0], i)
		if err != nil {
			return err
		}
		out.EndBytes(i, grown)
	}
	return nil
}

var variantKinds = map[types.Kind]variant.Kind{
	types.KindDate: variant.Date, types.KindTimestamp: variant.Timestamp, types.KindTimestampNTZ: variant.TimestampNTZ,
	types.KindFloat: variant.Float, types.KindDouble: variant.Double, types.KindBinary: variant.Binary,
	types.KindArray: variant.Array, types.KindMap: variant.Object, types.KindStruct: variant.Object,
}

func appendVariant(b *variant.Builder, dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
	t, start := v.Type, len(dst)
	switch kind := variantKinds[t.Kind()]; {
	case v.IsNull(i):
		return variant.AppendNull(dst), nil
	case t == types.VariantType:
		return append(dst, v.BytesAt(i)...), nil
	case t == types.BooleanType:
		return variant.AppendBool(dst, vector.Values[bool](v)[i]), nil
	case IsDecimal(t):
		return variant.AppendDecimal(dst, v.Decimal(i), t.Scale()), nil
	case t.IsFloating():
		return variant.AppendFloat(dst, kind, v.Float(i)), nil
	case v.Layout == vector.Bytes:
		return variant.AppendText(dst, cmp.Or(kind, variant.String), v.Str(i)), nil
	case !t.IsNested():
		return variant.AppendInt(dst, cmp.Or(kind, variant.Long), v.Int(i)), nil
	case v.Layout == vector.Struct:
		dst = variant.Begin(dst, kind)
		for k := 0; k < len(v.Kids) && err == nil; k++ {
			dst, err = appendVariant(b, variant.AppendText(dst, variant.String, t.Field(k).Name), v.Kids[k], i)
		}
	default:
		dst = variant.Begin(dst, kind)
		for j, to := v.Range(i); j < to && err == nil; j++ {
			if kind == variant.Object {
				dst = variant.AppendText(dst, variant.String, v.Kids[0].Str(j))
			}
			dst, err = appendVariant(b, dst, v.Kids[len(v.Kids)-1], j)
		}
	}
	if err != nil {
		return nil, err
	}
	return b.End(dst, start)
}

// VariantReader casts variants to other types. It is for one goroutine.
type VariantReader struct {
	Try      bool // a part that does not convert is NULL, and not an error
	Settings conf.Settings
	scalars  map[[2]types.DataType]*scalarCast
}

// scalarCast converts one value at a time. Its converter is nil if there is no such cast.
type scalarCast struct {
	convert Converter
	in, out *vector.Vector
}

// Read writes v into row i, as out's type.
func (r *VariantReader) Read(out *vector.Vector, i int, v variant.Value) error {
	switch kind, to := v.Kind(), out.Type; {
	case to == types.VariantType:
		out.Expect(int64(len(v)))
		out.SetStr(i, string(v))
	case kind == variant.Null:
		out.SetNull(i)
	case kind == variant.Array && to.Kind() == types.KindArray, kind == variant.Object && to.IsNested() && to.Kind() != types.KindArray:
		return r.readNested(out, i, v)
	case kind >= variant.Array && to.IsString():
		out.Expect(escapeSwell * int64(len(v)))
		out.EndBytes(i, AppendVariant(out.Bytes, v, conf.TimeZone.Get(r.Settings)))
	case kind < variant.Array && r.readScalar(out, i, v):
	case r.Try:
		out.SetNull(i)
	default:
		return types.Errorf("INVALID_VARIANT_CAST",
			"the variant %.100s cannot be cast to %s; try_variant_get gives NULL instead", r.describe(v), to.SQL())
	}
	return nil
}

// describe returns v for a message.
func (r *VariantReader) describe(v variant.Value) []byte {
	const longest = 16 << 10
	if len(v) > longest {
		return fmt.Appendf(nil, "of %d bytes", len(v))
	}
	return AppendVariant(nil, v, conf.TimeZone.Get(r.Settings))
}

func (r *VariantReader) readNested(out *vector.Vector, i int, v variant.Value) (err error) {
	if out.Layout == vector.Struct {
		for k, kid := range out.Kids {
			if member, ok := v.Member(out.Type.Field(k).Name); ok {
				err = cmp.Or(err, r.Read(kid, i, member))
			} else {
				kid.SetNull(i)
			}
		}
		return err
	}
	start, values := out.Kids[0].Len, out.Kids[len(out.Kids)-1]
	if v.Kind() == variant.Array {
		for element := range v.Elements() {
			err = cmp.Or(err, r.Read(values, values.Grow(1), element))
		}
	} else {
		for key, member := range v.Members() {
			out.Kids[0].AppendStr(key)
			err = cmp.Or(err, r.Read(values, values.Grow(1), member))
		}
	}
	out.EndList(i, start)
	return err
}

func (r *VariantReader) readScalar(out *vector.Vector, i int, v variant.Value) bool {
	from, to := v.Type(), out.Type
	switch {
	case from == to, v.Kind() == variant.Long && to == types.IntegerType && v.Int() == int64(int32(v.Int())):
		setScalar(out, i, v)
		return true
	case v.Kind() == variant.Long && to == types.TimestampType: // a cast would stop at the last timestamp
		micros, ok := calendar.MulAdd(v.Int(), calendar.MicrosPerSecond, 0)
		out.SetInt(i, micros)
		return ok
	case v.Kind() == variant.Decimal && to == types.TimestampType:
		if unscaled, scale := v.Decimal(); math.Abs(unscaled.Float64(scale)) >= math.MaxInt64/calendar.MicrosPerSecond {
			return false
		}
	}
	c := r.scalars[[2]types.DataType{from, to}]
	if c == nil {
		c = &scalarCast{in: vector.New(from), out: vector.New(to)}
		if convert, err := NewConverter(from, to, Try, r.Settings); err == nil {
			c.convert = convert
		}
		if r.scalars == nil {
			r.scalars = map[[2]types.DataType]*scalarCast{}
		}
		r.scalars[[2]types.DataType{from, to}] = c
	}
	c.in.Reset(1)
	c.out.Reset(1)
	if setScalar(c.in, 0, v); c.convert == nil || c.convert(c.out, c.in) != nil || c.out.IsNull(0) {
		return false
	}
	out.CopyRow(i, c.out, 0)
	return true
}

// setScalar writes v into a vector of its own type.
func setScalar(out *vector.Vector, i int, v variant.Value) {
	switch v.Kind() {
	case variant.Bool:
		vector.Values[bool](out)[i] = v.Int() != 0
	case variant.Float:
		vector.Values[float32](out)[i] = float32(v.Float())
	case variant.Double:
		vector.Values[float64](out)[i] = v.Float()
	case variant.Decimal:
		unscaled, _ := v.Decimal()
		out.SetDecimal(i, unscaled)
	case variant.String, variant.Binary:
		out.Expect(int64(len(v)))
		out.SetStr(i, v.Text())
	default:
		out.SetInt(i, v.Int())
	}
}
