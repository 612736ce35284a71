package parquet

import (
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
)

// Mapping says where the columns of a table that has a schema of its own lie in its files.
type Mapping struct {
	// Columns has one for each column of the schema that the format is given.
	Columns []Stored
	// ByID finds fields by their ids rather than by their names, which match in any letter case.
	ByID bool
}

// Stored is what a file calls a column or a part of one.
type Stored struct {
	Name string
	ID   int32 // 0 for one that is always found by its name
	// Parts has one for each field of the type. Elements, keys and values are found by their places.
	Parts []Stored
}

// NewMapped returns the format for such a table. As the table's types count, it reads whatever other writers store
// them as, and drops nanoseconds. It takes no options.
func NewMapped(source format.Source, mapping Mapping) format.Format {
	return &parquetFormat{
		reading: reading{settings: source.Settings, extended: true, nanos: format.Nanos{Truncate: true}, mapping: &mapping},
		footers: footers{most: source.MostHeld() / 2, kept: map[string]*footer{}},
	}
}

// column returns the binder for a column of the schema.
func (b binder) column(i int) binder {
	if b.mapping != nil {
		b.stored, b.same = &b.mapping.Columns[i], strings.EqualFold
	}
	return b
}

// within returns the binder for a field of what b binds.
func (b binder) within(i int) binder {
	if b.stored != nil {
		b.stored = &b.stored.Parts[i]
	}
	return b
}

// byID returns the field of a struct that has an id, or nil.
func byID(parent *node, id int32) (*node, error) {
	if i := slices.IndexFunc(parent.kids, func(kid *node) bool { return kid.id == id }); i >= 0 {
		return parent.kids[i], nil
	}
	if !slices.ContainsFunc(parent.kids, func(kid *node) bool { return kid.id != 0 }) {
		return nil, errors.New("its columns have no field ids, by which the table finds them")
	}
	return nil, nil
}
