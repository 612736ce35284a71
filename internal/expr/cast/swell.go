package cast

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// escapeSwell is what printing takes for each byte, which may become an escape of six in a buffer that grows.
const escapeSwell = 12

// swellOf returns the [expr.Function.Swell] of a cast.
func swellOf(from, to types.DataType) int {
	const rewriteSwell = 16 // An interval is cut into words, and a decimal's digits may be of any script.
	switch {
	case from.IsNested():
		return PrintSwell(from) // Its parts may be printed, even if the whole is not.
	case from.IsString() && (to == types.CalendarIntervalType || IsDecimal(to)):
		return rewriteSwell
	}
	return 0
}

// PrintSwell returns the [expr.Function.Swell] of printing values of type t.
// The names of the fields in a list are not in its bytes, but are printed for each element.
func PrintSwell(t types.DataType) int { return escapeSwell + nameSwell(t, false) }

func nameSwell(t types.DataType, inList bool) (swell int) {
	layout := vector.LayoutOf(t)
	for k := range t.NumFields() {
		field, own := t.Field(k), 0
		if inList && layout == vector.Struct {
			own = 2 * len(field.Name) / max(vector.LayoutOf(field.Type).Width(), 1)
		}
		swell = max(swell, own+nameSwell(field.Type, inList || layout == vector.List))
	}
	return swell
}
