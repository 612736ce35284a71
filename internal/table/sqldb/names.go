package sqldb

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// IndexOf finds a column's name as it is spelled, or else in any letter case. It returns -1 for none.
func IndexOf(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// HasName reports whether [IndexOf] finds a name.
func HasName(names []string, name string) bool { return IndexOf(names, name) >= 0 }

// FieldOf finds a field as [IndexOf] does.
func FieldOf(schema types.Schema, name string) (types.Field, bool) {
	at := IndexOf(schema.Names(), name)
	if at < 0 {
		return types.Field{}, false
	}
	return schema[at], true
}

// QuoteAll returns a list of names, with commas between.
func (d Dialect) QuoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = d.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// NoColumn returns the error for a name that is not among those of the table's columns.
func (o *Options) NoColumn(all []string, name string) error {
	return types.Errorf("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column %s; it has %s",
		o.What(), o.Quote(name), strings.Join(all, ", "))
}
