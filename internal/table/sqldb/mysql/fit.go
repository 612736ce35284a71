package mysql

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// alterations returns the clauses of ALTER TABLE that make a table fit the rows of an overwrite. What fits stays.
func (w *write) alterations(l *layout) ([]string, error) {
	if w.Truncate {
		return nil, nil
	}
	var clauses []string
	indexes := maps.Clone(l.indexes)
	if key := indexes["PRIMARY"]; w.PrimaryKey != nil && !slices.EqualFunc(w.PrimaryKey, key, strings.EqualFold) {
		if key != nil {
			clauses = append(clauses, "DROP PRIMARY KEY")
		}
		clauses = append(clauses, "ADD PRIMARY KEY ("+dialect.QuoteAll(w.PrimaryKey)+")")
		indexes["PRIMARY"] = w.PrimaryKey
	}
	var dropped []string
	for _, c := range l.columns {
		if _, given := sqldb.FieldOf(w.schema, c.Name); !given && !c.automatic {
			dropped = append(dropped, c.Name)
			clauses = append(clauses, "DROP COLUMN "+quote(c.Name))
		}
	}
	isDropped := func(column string) bool { return sqldb.HasName(dropped, column) }
	var indexed []string
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		left := slices.DeleteFunc(slices.Clone(indexes[name]), isDropped)
		if len(left) > 0 && len(left) < len(indexes[name]) {
			return nil, refusal(l, "the rows lack a column of its index %s, which would be cut short; %s",
				quote(name), sqldb.FitAdvice)
		}
		indexed = append(indexed, left...)
	}
	place := " FIRST"
	for _, f := range w.schema {
		c, exists := columnNamed(l.columns, f.Name)
		definition, err := w.columnDefinition(f, sqldb.HasName(indexed, f.Name), sqldb.HasName(indexes["PRIMARY"], f.Name))
		switch {
		case err != nil:
			return nil, err
		case !exists:
			clauses = append(clauses, "ADD COLUMN "+definition+place)
		case !w.fits(f, c, !sqldb.HasName(l.indexes["PRIMARY"], f.Name) && sqldb.HasName(w.PrimaryKey, f.Name)):
			clauses = append(clauses, "MODIFY COLUMN "+definition)
		}
		place = " AFTER " + quote(f.Name)
	}
	return clauses, nil
}

// displayWidth is the part of int(11) that only MariaDB shows.
var displayWidth = regexp.MustCompile(`(int)\(\d+\)`)

// fits reports whether a column can stay as it is to take a field's values.
func (w *write) fits(f types.Field, c definedColumn, becomesKey bool) bool {
	custom, isCustom := sqldb.FieldOf(w.ColumnTypes, f.Name)
	switch {
	case c.generated:
		return true
	case isCustom:
		wanted, _ := w.columnType(custom, sqldb.HasName(w.PrimaryKey, f.Name)) // The definition has been checked.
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
