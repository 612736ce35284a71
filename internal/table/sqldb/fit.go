package sqldb

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// alterations returns the clauses of ALTER TABLE that make a table fit the rows of an overwrite. What fits stays.
func (w *write) alterations(l *layout) ([]string, error) {
	if w.truncate {
		return nil, nil
	}
	var clauses []string
	indexes := maps.Clone(l.indexes)
	if key := indexes["PRIMARY"]; w.primaryKey != nil && !slices.EqualFunc(w.primaryKey, key, strings.EqualFold) {
		if key != nil {
			clauses = append(clauses, "DROP PRIMARY KEY")
		}
		clauses = append(clauses, "ADD PRIMARY KEY ("+quoteAll(w.primaryKey)+")")
		indexes["PRIMARY"] = w.primaryKey
	}
	var dropped []string
	for _, c := range l.columns {
		if _, given := fieldOf(w.schema, c.Name); !given && !c.automatic {
			dropped = append(dropped, c.Name)
			clauses = append(clauses, "DROP COLUMN "+quote(c.Name))
		}
	}
	var indexed []string
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		left := slices.DeleteFunc(slices.Clone(indexes[name]), func(column string) bool { return hasName(dropped, column) })
		if len(left) > 0 && len(left) < len(indexes[name]) {
			return nil, refusal(l, "the rows lack a column of its index %s, which would be cut short; %s",
				quote(name), fitAdvice)
		}
		indexed = append(indexed, left...)
	}
	place := " FIRST"
	for _, f := range w.schema {
		c, exists := columnNamed(l.columns, f.Name)
		definition, err := w.columnDefinition(f, hasName(indexed, f.Name), hasName(indexes["PRIMARY"], f.Name))
		switch {
		case err != nil:
			return nil, err
		case !exists:
			clauses = append(clauses, "ADD COLUMN "+definition+place)
		case !w.fits(f, c, !hasName(l.indexes["PRIMARY"], f.Name) && hasName(w.primaryKey, f.Name)):
			clauses = append(clauses, "MODIFY COLUMN "+definition)
		}
		place = " AFTER " + quote(f.Name)
	}
	return clauses, nil
}

const fitAdvice = "alter or drop the table on the server, or set the option truncate to keep its columns as they are"

// displayWidth is the part of int(11) that only MariaDB shows.
var displayWidth = regexp.MustCompile(`(int)\(\d+\)`)

// fits reports whether a column can stay as it is to take a field's values.
func (w *write) fits(f types.Field, c definedColumn, becomesKey bool) bool {
	custom, isCustom := fieldOf(w.columnTypes, f.Name)
	switch {
	case c.generated:
		return true
	case isCustom:
		wanted, _ := w.columnType(custom, hasName(w.primaryKey, f.Name)) // The definition has been checked.
		return strings.EqualFold(strings.Fields(wanted)[0], displayWidth.ReplaceAllString(c.declared, "$1"))
	case becomesKey && (f.Type.IsString() || f.Type == types.BinaryType):
		return false
	}
	return holds(c, w.mapping.Type(c.Column), f.Type)
}

// holds reports whether a column, which is read as one type, is of the kind for values of another.
// A value that is too long or too large for it then fails the write, and none is changed in silence.
func holds(c definedColumn, read, written types.DataType) bool {
	isWhole := strings.HasSuffix(c.Kind, "INT") || c.Kind == "DECIMAL"
	switch {
	case c.Kind == "FLOAT" || c.Kind == "DOUBLE":
		rounds := strings.Contains(c.declared, "(") // as DOUBLE(8,2) does
		return !rounds && (written == read || written == types.FloatType)
	case written == read:
		return true
	case written.IsIntegral():
		return isWhole
	case written.Kind() == types.KindDecimal:
		return isWhole && written.Scale() <= c.Scale
	case written == types.TimestampType || written == types.TimestampNTZType:
		return c.Kind == "TIMESTAMP" || c.Kind == "DATETIME"
	}
	return written.Kind() == read.Kind() || written.IsString() && read.IsString()
}
