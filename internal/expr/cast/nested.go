package cast

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// nestedConversion converts an array, a map or a struct part by part.
func nestedConversion(from, to types.DataType, mode Mode, s conf.Settings) (conversion, error) {
	whole, parts := conversion{total: true}, make([]conversion, from.NumFields())
	for k := range parts {
		var err error
		if parts[k], err = plan(from.Field(k).Type, to.Field(k).Type, mode, s); err != nil {
			return whole, err
		}
		whole.total, whole.key = whole.total && parts[k].total, whole.key+parts[k].key
	}
	nullKeys := to.Kind() == types.KindMap && (parts[0].nullable || from.Key() == types.NullType)
	whole.total = whole.total && !nullKeys
	whole.kernel = func(out *vector.Vector, args []*vector.Vector) error {
		in := args[0]
		if in.Layout == vector.List {
			in = ownElements(out, in)
		}
		for k, part := range parts {
			out.Kids[k].Reset(in.Kids[k].Len)
			if err := part.convert(out.Kids[k], in.Kids[k]); err != nil {
				return err
			}
		}
		if nullKeys && slices.Contains(out.Kids[0].Nulls, true) {
			return types.Errorf("NULL_MAP_KEY",
				"a key of the map does not convert to %s, and keys cannot be NULL", to.Key().SQL())
		}
		return nil
	}
	return whole, nil
}

// ownElements returns a list with the elements of its rows and no others, which must not raise errors. It sets out's spans to match.
func ownElements(out, list *vector.Vector) *vector.Vector {
	own, spans := vector.New(list.Type), vector.Values[vector.Span](list)
	if len(spans) == 0 {
		return own
	}
	first, end := spans[0].Off, spans[0].Off
	for i, span := range spans {
		if span.Off != end {
			own.AppendRows(list, nil)
			copy(out.Data, own.Data)
			return own
		}
		vector.Values[vector.Span](out)[i], end = vector.Span{Off: span.Off - first, Len: span.Len}, end+span.Len
	}
	for k, kid := range own.Kids { // The elements lie in one run.
		kid.Slice(list.Kids[k], int(first), int(end))
	}
	return own
}
