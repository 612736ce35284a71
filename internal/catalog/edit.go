package catalog

import (
	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/planner/analyzer"
)

// edit gives one name the definition of its kind, or none if that is nil.
type edit struct {
	kind     warehouse.Kind
	name     Name // with no Object for a database
	database *Database
	table    *Table
	function *analyzer.Function
}

func databaseEdit(name string, d *Database) edit {
	return edit{kind: warehouse.DatabaseEdit, name: Name{Database: name}, database: d}
}

func tableEdit(name Name, t *Table) edit {
	return edit{kind: warehouse.TableEdit, name: name, table: t}
}

func functionEdit(name Name, f *analyzer.Function) edit {
	return edit{kind: warehouse.FunctionEdit, name: name, function: f}
}

func (s *Store) apply(edits ...edit) {
	for _, e := range edits {
		switch d := s.databases[e.name.Database]; {
		case e.kind == warehouse.TableEdit:
			put(d.tables, e.name.Object, e.table)
		case e.kind == warehouse.FunctionEdit:
			put(d.functions, e.name.Object, e.function)
		case e.database == nil:
			delete(s.databases, e.name.Database)
		case d == nil:
			s.databases[e.name.Database] = newDatabase(*e.database)
		default:
			d.Database = *e.database
		}
	}
}

// put sets a name's definition, or deletes it for nil.
func put[T any](entries map[string]*T, name string, definition *T) {
	if definition == nil {
		delete(entries, name)
	} else {
		entries[name] = definition
	}
}
