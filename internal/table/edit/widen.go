package edit

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// widener gives the columns of old rows the schema of new ones.
type widener struct {
	schema types.Schema
	flat   []*vector.Vector
}

func newWidener(schema types.Schema) widener {
	return widener{schema: schema, flat: make([]*vector.Vector, len(schema))}
}

// column returns column i of so many rows. The old one is nil if the edit adds it.
func (w widener) column(i int, old *vector.Vector, rows int) (*vector.Vector, error) {
	switch t := w.schema[i].Type; {
	case old == nil:
		return reshape.Nulls(t, rows), nil
	case old.Type == t:
		return old, nil
	default:
		return widened(old.Flat(&w.flat[i]), t)
	}
}

// widened returns a flat vector as a type that has more fields, or wider ones.
func widened(v *vector.Vector, t types.DataType) (_ *vector.Vector, err error) {
	if v.Type == t {
		return v, nil
	}
	if !t.IsNested() {
		convert, err := cast.NewConverter(v.Type, t, cast.Legacy, conf.Settings{}) // No widening depends on a setting.
		if err != nil {
			return nil, err
		}
		wide := vector.Make(t, v.Len)
		return wide, convert(wide, v)
	}
	shaped := reshape.Exact.To(v, t)
	for i := 0; i < len(v.Kids) && err == nil; i++ { // New fields come after these.
		shaped.Kids[i], err = widened(v.Kids[i], t.Field(i).Type)
	}
	return shaped, err
}
