package gotype

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// openVariant has the fields of types.Variant.
type openVariant struct{ json, encoded string }

func variantReader() reader {
	return giving(func(v *vector.Vector, i int) openVariant {
		return openVariant{string(cast.AppendVariant(nil, variant.Value(v.Str(i)), calendar.UTC)), strings.Clone(v.Str(i))}
	})
}

func writeVariant(v *vector.Vector, i int, src unsafe.Pointer) error {
	if encoded := (*openVariant)(src).encoded; encoded != "" {
		v.SetStr(i, encoded)
		return nil
	}
	var s jsontext.Scanner
	s.Reset((*types.Variant)(src).String())
	grown, err := new(variant.Builder).AppendJSON(v.Bytes, &s)
	if err != nil || s.Failed() {
		return types.Errorf("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
			"a variant cannot hold this JSON: %w", cmp.Or(s.Err(), err))
	}
	v.EndBytes(i, grown)
	return nil
}
