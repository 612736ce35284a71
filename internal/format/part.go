package format

import "github.com/gosql-engine/gosql/types"

// Part is the piece of a nested column that a scan needs. The zero Part is the whole column.
type Part struct {
	// Path leads through structs to the field that stands in for the column. It is NULL where any struct on the way is.
	Path []int
	// Mask says what is needed of that value. Its type stays the same, and the rest may be NULL.
	Mask Mask
}

// Type returns the type of the part of a column.
func (p Part) Type(column types.DataType) types.DataType {
	for _, field := range p.Path {
		column = column.Field(field).Type
	}
	return column
}

// Mask says which parts of a value are needed, by their index among the fields of its type. A nil Mask needs all of
// them. An empty one needs only whether the value is NULL and how many elements it has, or a simple value itself.
type Mask map[int]Mask

// Kid returns the mask of a field, and whether the field is needed at all.
func (m Mask) Kid(field int) (_ Mask, needed bool) {
	kid, needed := m[field]
	return kid, needed || m == nil
}

// Add returns the mask that needs what either does. It may change m, and shares nothing with other.
func (m Mask) Add(other Mask) Mask {
	if m == nil || other == nil {
		return nil
	}
	for field, more := range other {
		kid, needed := m[field]
		if !needed {
			kid = Mask{}
		}
		m[field] = kid.Add(more)
	}
	return m
}

// ReadsParts reports whether a format heeds [Request.Parts] and [Range.Path]. No other is given them.
func ReadsParts(f Format) bool {
	nested, ok := f.(interface{ ReadsParts() bool })
	return ok && nested.ReadsParts()
}
