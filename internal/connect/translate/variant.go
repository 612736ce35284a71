package translate

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// storedSchema returns a schema as Spark sends it, in which a variant is a struct of its two stored parts.
func storedSchema(schema types.Schema) types.Schema {
	stored := slices.Clone(schema)
	for i, f := range schema {
		switch parts := storedSchema(f.Type.Fields()); f.Type.Kind() {
		case types.KindVariant:
			stored[i].Type = types.StructType(types.Field{Name: "value", Type: types.BinaryType}, types.Field{Name: "metadata", Type: types.BinaryType})
		case types.KindArray:
			stored[i].Type = types.ArrayType(parts[0].Type, f.Type.ContainsNull())
		case types.KindMap:
			stored[i].Type = types.MapType(parts[0].Type, parts[1].Type, f.Type.ContainsNull())
		case types.KindStruct:
			stored[i].Type = types.StructType(parts...)
		default:
		}
	}
	return stored
}

// joinVariants makes a vector of the stored form of t one of t.
func joinVariants(v *vector.Vector, t types.DataType) (_ *vector.Vector, err error) {
	if t.Kind() != types.KindVariant {
		v.Type = t
		for k := 0; k < len(v.Kids) && err == nil; k++ {
			v.Kids[k], err = joinVariants(v.Kids[k], t.Field(k).Type)
		}
		return v, err
	}
	joined := vector.Make(t, v.Len)
	for i := range v.Len {
		if v.IsNull(i) {
			joined.SetNull(i)
			continue
		}
		grown, err := variant.Join(joined.Bytes, v.Kids[1].Str(i), v.Kids[0].Str(i))
		if err != nil {
			return nil, err
		}
		joined.EndBytes(i, grown)
	}
	return joined, nil
}
