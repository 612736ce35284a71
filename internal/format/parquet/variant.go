package parquet

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// storedVariant is the group that a VARIANT is written as.
var storedVariant = types.StructType(types.Field{Name: "value", Type: types.BinaryType}, types.Field{Name: "metadata", Type: types.BinaryType})

// shredding says which fields of a group hold a variant. Its value is encoded in the one, or lies in the other as
// plain columns, or is an object whose members are spread over both. A field that the group lacks is -1.
type shredding struct {
	value, typed int
	metadata     int         // of the outermost group
	parts        []shredding // of the elements or the members in typed
}

func newShredding(group types.DataType) (s shredding, ok bool) {
	if group.Kind() != types.KindStruct {
		return s, false
	}
	fields := group.Fields()
	find := func(name string) int {
		return slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name })
	}
	s = shredding{value: find("value"), typed: find("typed_value"), metadata: find("metadata")}
	for i, f := range fields {
		if i != s.typed && (f.Type != types.BinaryType || i != s.value && i != s.metadata) {
			return s, false
		}
	}
	if s.typed < 0 {
		return s, s.value >= 0
	}
	for _, f := range fields[s.typed].Type.Fields() {
		part, ok := newShredding(f.Type)
		if !ok {
			return s, false
		}
		s.parts = append(s.parts, part)
	}
	return s, fields[s.typed].Type.Kind() != types.KindMap
}

// bindVariant binds the parts of a variant as they are stored, whatever the settings say of other columns.
func (b binder) bindVariant(n *node) (*binding, error) {
	b.reading, b.stored, b.same = reading{}, nil, func(a, b string) bool { return a == b }
	group := *n
	group.variant = false
	stored := group.dataType(&sparkType{}, b.reading)
	s, ok := newShredding(stored)
	if !ok || s.metadata < 0 {
		return nil, mismatch(n.name, stored.SQL(), types.VariantType)
	}
	bound, err := b.bind(n, stored, nil)
	if err == nil {
		bound.typ, bound.shredding = types.VariantType, &s
	}
	return bound, err
}

// joinVariants sets the part's vector from those of its stored parts.
func (p *part) joinVariants() error {
	p.out.Reset(len(p.nulls))
	var j joiner
	metadata := p.kids[p.shredding.metadata]
	for i, null := range p.nulls {
		if null {
			continue
		}
		if metadata.IsNull(i) {
			return p.source.locate(errors.New("a variant lacks its metadata"))
		}
		j.metadata = metadata.Str(i)
		grown, err := j.join(p.out.Bytes, p.shredding, p.kids, i)
		if err != nil {
			return p.source.locate(err)
		}
		p.out.EndBytes(i, grown)
		if err := p.source.budget.Reach(&p.variantBytes, int64(cap(grown))); err != nil {
			return err
		}
	}
	return nil
}

// joiner puts variants together.
type joiner struct {
	variant.Builder
	metadata string
	rest     []byte // the members of an object that have no columns of their own
}

func has(fields []*vector.Vector, field, row int) bool {
	return field >= 0 && !fields[field].IsNull(row)
}

// join appends the variant in a row of a group's fields. One that is missing is the variant null.
func (j *joiner) join(dst []byte, s *shredding, fields []*vector.Vector, row int) ([]byte, error) {
	switch {
	case !has(fields, s.typed, row) && !has(fields, s.value, row):
		return variant.AppendNull(dst), nil
	case !has(fields, s.typed, row):
		return variant.Join(dst, j.metadata, fields[s.value].Str(row))
	case fields[s.typed].Layout == vector.Struct:
		return j.joinObject(dst, s, fields, row)
	case has(fields, s.value, row):
		return nil, errors.New("a variant has two values")
	case fields[s.typed].Layout == vector.List:
		return j.joinArray(dst, &s.parts[0], fields[s.typed], row)
	default:
		return appendScalar(dst, fields[s.typed], row)
	}
}

func (j *joiner) joinArray(dst []byte, element *shredding, lists *vector.Vector, row int) (_ []byte, err error) {
	start := len(dst)
	dst = variant.Begin(dst, variant.Array)
	for from, to := lists.Range(row); from < to; from++ {
		if dst, err = j.join(dst, element, lists.Kids[0].Kids, from); err != nil {
			return nil, err
		}
	}
	return j.End(dst, start)
}

func (j *joiner) joinObject(dst []byte, s *shredding, fields []*vector.Vector, row int) (_ []byte, err error) {
	start, typed := len(dst), fields[s.typed]
	dst = variant.Begin(dst, variant.Object)
	for k, member := range typed.Kids {
		part := &s.parts[k]
		if !has(member.Kids, part.value, row) && !has(member.Kids, part.typed, row) {
			continue
		}
		dst = variant.AppendText(dst, variant.String, typed.Type.Field(k).Name)
		if dst, err = j.join(dst, part, member.Kids, row); err != nil {
			return nil, err
		}
	}
	if !has(fields, s.value, row) {
		return j.End(dst, start)
	}
	if j.rest, err = variant.Join(j.rest[:0], j.metadata, fields[s.value].Str(row)); err != nil {
		return nil, err
	}
	rest := variant.Value(j.rest)
	if rest.Kind() != variant.Object {
		return nil, errors.New("a variant is an object and something else")
	}
	for key, member := range rest.Members() {
		dst = append(variant.AppendText(dst, variant.String, key), member...)
	}
	return j.End(dst, start)
}

func appendScalar(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	switch v.Type.Kind() {
	case types.KindBoolean:
		return variant.AppendBool(dst, vector.Values[bool](v)[row]), nil
	case types.KindByte, types.KindShort, types.KindInteger, types.KindLong:
		return variant.AppendInt(dst, variant.Long, v.Int(row)), nil
	case types.KindDate:
		return variant.AppendInt(dst, variant.Date, v.Int(row)), nil
	case types.KindTimestamp:
		return variant.AppendInt(dst, variant.Timestamp, v.Int(row)), nil
	case types.KindTimestampNTZ:
		return variant.AppendInt(dst, variant.TimestampNTZ, v.Int(row)), nil
	case types.KindFloat:
		return variant.AppendFloat(dst, variant.Float, float64(vector.Values[float32](v)[row])), nil
	case types.KindDouble:
		return variant.AppendFloat(dst, variant.Double, vector.Values[float64](v)[row]), nil
	case types.KindDecimal:
		return variant.AppendDecimal(dst, v.Decimal(row), v.Type.Scale()), nil
	case types.KindString:
		return variant.AppendText(dst, variant.String, v.Str(row)), nil
	case types.KindBinary:
		return variant.AppendText(dst, variant.Binary, v.Str(row)), nil
	default:
		return nil, unsupported("a variant that holds " + v.Type.SQL())
	}
}

// splitVariants returns the given rows of v, where they are not -1, as storedVariant.
func splitVariants(v *vector.Vector, rows []int32) *vector.Vector {
	out := vector.Make(storedVariant, v.Len)
	for _, row := range rows {
		metadata, value := variant.Split(out.Kids[1].Bytes, out.Kids[0].Bytes, variant.Value(v.Str(int(row))))
		out.Kids[0].EndBytes(int(row), value)
		out.Kids[1].EndBytes(int(row), metadata)
	}
	return out
}
