package parquet

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// storedVariant is the group that a VARIANT is stored as.
var storedVariant = types.StructType(types.Field{Name: "value", Type: types.BinaryType}, types.Field{Name: "metadata", Type: types.BinaryType})

// bindVariant binds the two parts of a variant, unless its values are spread over typed columns.
func (b binder) bindVariant(n *node) (*binding, error) {
	if len(n.kids) > storedVariant.NumFields() {
		return nil, unsupported("reading the shredded VARIANT column " + n.name + " from Parquet")
	}
	bound, err := b.bind(n, storedVariant)
	if err == nil {
		bound.typ = types.VariantType
	}
	return bound, err
}

// joinVariants sets the part's vector from those of its two parts.
func (p *part) joinVariants() error {
	p.out.Reset(len(p.nulls))
	values, metadata := p.kids[0], p.kids[1]
	for i, null := range p.nulls {
		if null {
			continue
		}
		if values.IsNull(i) || metadata.IsNull(i) {
			return p.source.locate(errors.New("a variant lacks its value or its metadata"))
		}
		grown, err := variant.Join(p.out.Bytes, metadata.Str(i), values.Str(i))
		if err != nil {
			return p.source.locate(err)
		}
		p.out.EndBytes(i, grown)
	}
	return nil
}

// splitVariants returns the given rows of v, where they are not -1, as storedVariant.
func splitVariants(v *vector.Vector, rows []int32) *vector.Vector {
	out := vector.Make(storedVariant, v.Len)
	for _, row := range rows {
		if i := int(row); i >= 0 {
			metadata, value := variant.Split(out.Kids[1].Bytes, out.Kids[0].Bytes, variant.Value(v.Str(i)))
			out.Kids[0].EndBytes(i, value)
			out.Kids[1].EndBytes(i, metadata)
		}
	}
	return out
}
