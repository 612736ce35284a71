package collection

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Rearrange gives each struct in e, at any depth, the fields that it has in the wanted type, matched by name.
// A field that e lacks is NULL, and one that is not wanted is left out. The values keep their types.
func Rearrange(e expr.Expr, want types.DataType, sameName func(a, b string) bool) expr.Expr {
	a := arrange(e.Type(), want, sameName)
	if a.parts == nil {
		return e
	}
	fn := &expr.Function{Name: "rearrange", Key: a.t.String(), Strict: true, Cheap: true, Total: true}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		a.apply(out, args[0])
		return nil
	})
	return expr.NewCall(fn, a.t, e)
}

// arrangement says how a value is made from one whose structs have other fields.
type arrangement struct {
	t     types.DataType
	from  int           // the place of the source among the parts of its parent, or -1 if there is none
	parts []arrangement // nil if the source is taken as it is
}

func arrange(have, want types.DataType, sameName func(a, b string) bool) arrangement {
	if !have.IsNested() || have.Kind() != want.Kind() {
		return arrangement{t: have}
	}
	sources, fields := have.Fields(), slices.Clone(want.Fields())
	parts, isSame := make([]arrangement, len(fields)), len(sources) == len(fields)
	for k, f := range fields {
		from := k
		if have.Kind() == types.KindStruct {
			from = slices.IndexFunc(sources, func(source types.Field) bool { return sameName(source.Name, f.Name) })
		}
		if parts[k].t = types.NullType; from >= 0 {
			parts[k] = arrange(sources[from].Type, f.Type, sameName)
		}
		parts[k].from = from
		fields[k] = types.Field{Name: f.Name, Type: parts[k].t, Nullable: true}
		isSame = isSame && from == k && parts[k].parts == nil
	}
	if isSame {
		return arrangement{t: have}
	}
	return arrangement{t: cast.WithParts(have, fields), parts: parts}
}

// apply fills out, which has been reset to as many rows as in has.
func (a arrangement) apply(out, in *vector.Vector) {
	if a.parts == nil {
		out.Gather(in, nil)
		return
	}
	copy(out.Data, in.Data)
	if in.Nulls != nil {
		copy(out.NullMask(), in.Nulls)
	}
	for k, part := range a.parts {
		if part.from < 0 {
			out.Kids[k].Reset(in.Len)
			continue
		}
		out.Kids[k].Reset(in.Kids[part.from].Len)
		part.apply(out.Kids[k], in.Kids[part.from])
	}
}
