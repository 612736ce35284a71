package hbase

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// column is a column of SQL, and the cell that holds it.
type column struct {
	types.Field
	cell client.Column // without a family for the row key
}

func (c column) isKey() bool { return c.cell.Family == "" }

// mapping is some columns, each with a name and a cell of its own.
type mapping []column

// parseMapping reads a list such as "word STRING :key, price DECIMAL(9, 2) info:price".
func parseMapping(text string) (m mapping, err error) {
	for _, entry := range splitEntries(text) {
		c, err := parseColumn(strings.TrimSpace(entry))
		if err != nil {
			return nil, err
		}
		for _, other := range m {
			switch {
			case strings.EqualFold(other.Name, c.Name):
				return nil, fmt.Errorf("it names the column %s twice", c.Name)
			case other.isKey() && c.isKey():
				return nil, errors.New("a row key of several columns is not supported; map it as one STRING or BINARY")
			case other.cell == c.cell:
				return nil, fmt.Errorf("it maps %s twice", c.cell)
			}
		}
		m = append(m, c)
	}
	if m.key() < 0 {
		return nil, errors.New("one column must be the row key, as in 'word STRING :key'")
	}
	return m, nil
}

// splitEntries cuts at the commas outside brackets.
func splitEntries(text string) (entries []string) {
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '<':
			depth++
		case r == ')' || r == '>':
			depth--
		case r == ',' && depth <= 0:
			entries, start = append(entries, text[start:i]), i+1
		}
	}
	return append(entries, text[start:])
}

func parseColumn(entry string) (column, error) {
	words := strings.Fields(entry)
	last := len(words) - 1
	if len(words) < 3 || !strings.Contains(words[last], ":") {
		return column{}, fmt.Errorf("%q is neither 'name TYPE family:qualifier' nor 'name TYPE :key'", entry)
	}
	if strings.Contains(words[0], "`") {
		return column{}, fmt.Errorf("in %q, the name must be one word without backticks", entry)
	}
	typeName := strings.Join(words[1:last], " ")
	t, err := parser.DataType(typeName, parser.Options{})
	if err != nil || !canStore(t) {
		return column{}, fmt.Errorf("the type %s is not supported; the types are %s", typeName, storedTypes)
	}
	family, qualifier, _ := strings.Cut(words[last], ":")
	if len(family) > math.MaxInt8 {
		return column{}, fmt.Errorf("the name of a column family has at most %d bytes", math.MaxInt8)
	}
	field := types.Field{Name: words[0], Type: t, Nullable: true}
	return column{field, client.Column{Family: family, Qualifier: qualifier}}, nil
}

// key returns the place of the row key, or -1.
func (m mapping) key() int { return slices.IndexFunc(m, column.isKey) }

func (m mapping) schema() (schema types.Schema) {
	for _, c := range m {
		schema = append(schema, c.Field)
	}
	return schema
}

// cells returns those of all columns but the key.
func (m mapping) cells() (cells []client.Column) {
	for _, c := range m {
		if !c.isKey() {
			cells = append(cells, c.cell)
		}
	}
	return cells
}

// pick returns the columns that a schema names, in its order and with its spelling.
func (m mapping) pick(schema types.Schema) (picked mapping, err error) {
	for _, f := range schema {
		named := func(c column) bool { return strings.EqualFold(c.Name, f.Name) }
		at := slices.IndexFunc(m, named)
		if at < 0 {
			return nil, types.Errorf("COLUMN_NOT_DEFINED_IN_TABLE", "the option %s has no column `%s`; it has %s",
				mappingOption, f.Name, strings.Join(m.schema().Names(), ", "))
		}
		if slices.ContainsFunc(picked, named) {
			return nil, types.Errorf("COLUMN_ALREADY_EXISTS", "there are two columns named `%s`", f.Name)
		}
		c := m[at]
		c.Name = f.Name
		picked = append(picked, c)
	}
	return picked, nil
}
